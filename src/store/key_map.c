/* Keys of any length, on the server's simplehash. */
#include "postgres.h"

#include "common/hashfn.h"

#include "input/server_text.h"
#include "store/key_map.h"

typedef struct Slot
{
	Slice key;
	void *value;
	uint32 hash;
	char status;
} Slot;

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE Slice
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).data, (key).len)
#define SH_EQUAL(table, a, b) SlicesEqual(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct KeyMap
{
	slots_hash *slots;
	Size value_size;
	StringInfoData key; /* the one being put together */
};

KeyMap *
NewKeyMap(MemoryContext memory, Size value_size)
{
	MemoryContext caller = MemoryContextSwitchTo(memory);
	KeyMap *map = palloc(sizeof(KeyMap));

	map->slots = slots_create(memory, 16, NULL);
	map->value_size = value_size;
	initStringInfo(&map->key);
	MemoryContextSwitchTo(caller);
	return map;
}

void
AddNumberToKey(KeyMap *map, int64 number)
{
	appendBinaryStringInfo(&map->key, (char *) &number, sizeof(number));
}

void
AddValueToKey(KeyMap *map, Datum varlena_or_zero)
{
	Slice bytes = varlena_or_zero ? DatumGetBytes(varlena_or_zero) : SliceOf("");

	AddNumberToKey(map, bytes.len);
	appendBinaryStringInfo(&map->key, bytes.data, bytes.len);
}

/* The value for the key that was put together since the last call; zeros if the key is new. */
void *
LookUpKey(KeyMap *map, bool *found)
{
	Slice key = {map->key.data, map->key.len};
	Slot *slot = slots_insert(map->slots, key, found);

	if (!*found)
	{
		slot->value = MemoryContextAllocZero(map->slots->ctx, map->value_size + key.len);
		slot->key.data = memcpy((char *) slot->value + map->value_size, key.data, key.len);
	}
	resetStringInfo(&map->key);
	return slot->value;
}
