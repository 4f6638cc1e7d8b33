/* The rows of a foreign table, for the executor and for ANALYZE. */
#ifndef BENCHLOG_TABLE_SCAN_H
#define BENCHLOG_TABLE_SCAN_H

#include "fdw/file_filter.h"
#include "fdw/file_queue.h"
#include "reader/detect.h"
#include "reader/scan.h"

/* A position in the scan's tuple, and what fills it. */
typedef struct Field
{
	int position;
	Origin origin;
} Field;

typedef struct TableScan
{
	LogTable *table;
	TupleTableSlot *slot;
	FileFilter *filter; /* or NULL */
	FileQueue *queue;	/* listed on first use, unless the owner has set it */
	MemoryContext memory;

	Field *fields;
	int field_count;
	bool file_wanted[FILE_WIDTH];
	Datum file_values[FILE_WIDTH]; /* of the current file; none is NULL */

	LogScan logs;
	RowQueue *rows; /* the current batch, all from one file */
	bool file_has_rows;
	RowQueue report;
	LineReader *lines; /* these two tell whose log a file is */
	Detector *detector;
} TableScan;

extern TableScan *NewTableScan(LogTable *table, List *attributes, TupleTableSlot *slot);
extern FileQueue *TableFiles(TableScan *scan);
extern bool NextBatch(TableScan *scan);
extern void StopTableScan(TableScan *scan);

static inline NullableDatum
ValueFrom(const TableScan *scan, Row row, Origin origin)
{
	if (origin.row_column == NO_COLUMN)
		return (NullableDatum){scan->file_values[origin.file_column], false};
	return (NullableDatum){row.values[origin.row_column], row.nulls[origin.row_column]};
}

static inline TupleTableSlot *
StoreRow(TableScan *scan, Row row)
{
	TupleTableSlot *slot = ExecClearTuple(scan->slot);

	for (int i = 0; i < scan->field_count; i++)
	{
		NullableDatum field = ValueFrom(scan, row, scan->fields[i].origin);

		slot->tts_values[scan->fields[i].position] = field.value;
		slot->tts_isnull[scan->fields[i].position] = field.isnull;
	}
	return ExecStoreVirtualTuple(slot);
}

/* The slot is empty at the end. */
static inline TupleTableSlot *
NextTableRow(TableScan *scan)
{
	if (unlikely(scan->rows == NULL || scan->rows->fetched == scan->rows->count) &&
		!NextBatch(scan))
		return ExecClearTuple(scan->slot);
	return StoreRow(scan, RowAt(scan->rows, scan->rows->fetched++));
}

#endif
