/* Keys of any length, on the server's simplehash. */
#include "postgres.h"

#include "common/hashfn.h"
#include "port/pg_crc32c.h"

#include "compat.h"
#include "input/server_text.h"
#include "store/key_map.h"

typedef struct Slot
{
	Slice key;
	void *value;
	uint32 hash;
	char status;
} Slot;

/* Processors have an instruction for this, which makes it several times as fast as hash_bytes. */
static inline uint32
HashKey(Slice key)
{
	pg_crc32c crc;

	INIT_CRC32C(crc);
	COMP_CRC32C(crc, key.data, key.len);
	return murmurhash32(crc);
}

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE Slice
#define SH_KEY key
#define SH_HASH_KEY(table, key) HashKey(key)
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

static inline void
AddToKey(KeyMap *map, const void *bytes, int length)
{
	if (unlikely(length >= map->key.maxlen - map->key.len))
		enlargeStringInfo(&map->key, length);
	memcpy(map->key.data + map->key.len, bytes, length);
	map->key.len += length;
}

void
AddNumberToKey(KeyMap *map, int64 number)
{
	AddToKey(map, &number, sizeof(number));
}

/* The value must not be toasted. */
void
AddValueToKey(KeyMap *map, Datum varlena_or_zero)
{
	const char *value = DatumGetPointer(varlena_or_zero);
	int32 length = value ? (int32) VARSIZE_ANY_EXHDR(value) : 0;

	AddToKey(map, &length, sizeof(length));
	if (value)
		AddToKey(map, VARDATA_ANY(value), length);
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
	map->key.len = 0;
	return slot->value;
}
