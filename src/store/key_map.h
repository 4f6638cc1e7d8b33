/* A hash table whose keys are several values joined, of any length. */
#ifndef BENCHLOG_KEY_MAP_H
#define BENCHLOG_KEY_MAP_H

#include "lib/stringinfo.h"

typedef struct KeyMap KeyMap;

extern KeyMap *NewKeyMap(MemoryContext memory, Size value_size);
extern void AddValueToKey(KeyMap *map, Datum varlena_or_zero);
extern void AddNumberToKey(KeyMap *map, int64 number);
extern void *LookUpKey(KeyMap *map, bool *found);

#endif
