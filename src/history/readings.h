/* The values of blocks, which SQL hands over as an array of benchlog_internal.reading. */
#ifndef BENCHLOG_READINGS_H
#define BENCHLOG_READINGS_H

#include "datatype/timestamp.h"
#include "fmgr.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"

/* So many series share a block: one for each bit of a bigint, bar its sign. */
#define BAND_WIDTH 63

/* Where a run stands in history. */
typedef struct RunPlace
{
	TimestampTz time;
	int64 run_id;
} RunPlace;

/* An array of float8 that is indexed by slot, from 1. */
typedef struct SlotValues
{
	uint64 slots;		  /* a bit for each that has a value */
	const double *values; /* of those alone */
} SlotValues;

typedef struct BlockReading
{
	RunPlace place;
	int64 part_id;
	SlotValues values;
} BlockReading;

typedef struct Readings
{
	int count;
	BlockReading *blocks;
} Readings;

extern SlotValues GetSlotValues(Datum array);
extern Readings GetReadings(ArrayType *array);

/* The columns of each row of an array, one row after another. A NULL is 0. Checks their types. */
extern Datum *GetRows(ArrayType *array, const Oid *types, int width, int *count);

/* Refuses an array that has a NULL, so that its data can be read in place. */
extern int DenseLength(ArrayType *array);

static inline bool
FindValue(SlotValues block, int slot, double *value)
{
	uint64 bit = slot >= 1 && slot <= BAND_WIDTH ? UINT64CONST(1) << (slot - 1) : 0;
	uint64 before = block.slots & (bit - 1);

	if (!(block.slots & bit))
		return false;
	*value = block.values[before == bit - 1 ? slot - 1 : pg_popcount64(before)];
	return true;
}

#endif
