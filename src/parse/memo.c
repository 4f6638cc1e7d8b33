/* A small hash table that stops growing when it is half full. */
#include "postgres.h"

#include "common/hashfn.h"

#include "parse/memo.h"

#define SLOT_COUNT 2048

typedef struct Entry
{
	const void *purpose;
	Slice key;
	uint32 hash;
	Datum value[FLEXIBLE_ARRAY_MEMBER];
} Entry;

struct Memo
{
	int count;
	Entry *slots[SLOT_COUNT];
};

Memo *
NewMemo(void)
{
	return palloc0(sizeof(Memo));
}

/*
 * Space for what the key gives: as the caller filled it before, or else zeros. Any address that is
 * the caller's own serves as the purpose. New entries go into the current memory context, and the
 * memo must be cleared with it.
 */
void *
Recall(Memo *memo, const void *purpose, Slice key, Size size, bool *found)
{
	uint32 hash = hash_bytes((const unsigned char *) key.data, key.len);
	uint32 slot = hash % SLOT_COUNT;
	Entry *entry;

	*found = true;
	for (; (entry = memo->slots[slot]) != NULL; slot = (slot + 1) % SLOT_COUNT)
	{
		if (entry->hash == hash && entry->purpose == purpose && SlicesEqual(entry->key, key))
			return entry->value;
	}

	*found = false;
	entry = palloc0(offsetof(Entry, value) + size + key.len);
	entry->purpose = purpose;
	entry->hash = hash;
	entry->key = (Slice){memcpy((char *) entry->value + size, key.data, key.len), key.len};
	if (!MemoIsFull(memo))
	{
		memo->slots[slot] = entry;
		memo->count++;
	}
	return entry->value;
}

bool
MemoIsFull(const Memo *memo)
{
	return memo->count >= SLOT_COUNT / 2;
}

void
ClearMemo(Memo *memo)
{
	memset(memo, 0, sizeof(Memo));
}
