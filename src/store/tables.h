/* The tables that loads write to, with their columns in order, and a buffer for each. */
#ifndef BENCHLOG_TABLES_H
#define BENCHLOG_TABLES_H

#include "store/query.h"

typedef enum StoreTable
{
	SOURCE_TABLE,
	CHUNK_TABLE,
	FILE_TABLE,
	PART_TABLE,
	RESULT_TABLE,
	TABLE_COUNT
} StoreTable;

enum
{
	SOURCE_ID,
	SOURCE_SIZE,
	SOURCE_MODIFIED_AT,
	SOURCE_LOADED_AT,
	SOURCE_PATH,
	SOURCE_NAME,
	SOURCE_LABELS,
	SOURCE_HASH,
	SOURCE_STATUS,
	SOURCE_PROBLEMS,
	SOURCE_FORMAT,
	SOURCE_NAMED_FORMAT,
	SOURCE_ENCODING,
	SOURCE_LAST_LINE
};

enum
{
	CHUNK_SOURCE_ID,
	CHUNK_ORDINAL,
	CHUNK_CONTENT
};

enum
{
	FILE_SOURCE_ID,
	FILE_SIZE,
	FILE_MODIFIED_AT,
	FILE_KEY,
	FILE_OPTIONS
};

enum
{
	PART_ID,
	PART_SOURCE_ID,
	PART_RUN_ID,
	PART_TIME,
	PART_OBSERVED_AT,
	PART_LABELS,
	PART_CONTEXT,
	PART_PAUSES_BEFORE
};

enum
{
	RESULT_SERIES_ID,
	RESULT_ORDINAL,
	RESULT_PART_ID,
	RESULT_LINE,
	RESULT_FIRST_STEP,
	RESULT_VALUE,
	RESULT_RUN_IN_FILE,
	RESULT_POINTS,
	RESULT_STATUS,
	RESULT_POINT_VALUES,
	RESULT_POINT_STEPS,
	RESULT_POINT_LINES,
	RESULT_SAMPLES,
	RESULT_DETAIL
};

enum
{
	SERIES_ID,
	SERIES_SCORED,
	SERIES_WEIGHT,
	SERIES_SUITE,
	SERIES_TESTBED,
	SERIES_FORMAT,
	SERIES_BENCHMARK,
	SERIES_PARAMS,
	SERIES_METRIC,
	SERIES_UNIT,
	SERIES_BETTER,
	SERIES_SUMMARY
};

#define MAX_TABLE_WIDTH 24

/* A row being made: NULL wherever it is not set. */
typedef struct NewRow
{
	Datum values[MAX_TABLE_WIDTH];
	bool is_set[MAX_TABLE_WIDTH];
} NewRow;

static inline void
Put(NewRow *row, int column, Datum value)
{
	row->values[column] = value;
	row->is_set[column] = true;
}

/* For a type that is passed by reference, 0 is NULL. */
static inline void
PutPointer(NewRow *row, int column, Datum value)
{
	row->values[column] = value;
	row->is_set[column] = value != 0;
}

/* One statement's changes to the store. */
typedef struct Store Store;

extern Store *NewStore(void);
extern void LockStore(Store *store);
extern int64 NextSourceId(Store *store);
extern int64 NextPartId(Store *store);
extern void BufferRow(Store *store, StoreTable table, const NewRow *row);
extern bool StoreIsFull(const Store *store);
extern void FlushStore(Store *store);
extern void FinishStore(Store *store);
extern QueryArgument RowArgument(const char *table, const NewRow *row);

#endif
