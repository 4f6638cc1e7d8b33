/* What a foreign table reads, and where each of its columns comes from. */
#ifndef BENCHLOG_TABLE_H
#define BENCHLOG_TABLE_H

#include "fdw/options.h"
#include "reader/reader.h"

#define NO_COLUMN (-1)

/* The columns that come from a file's name and status. */
typedef enum FileColumn
{
	FILE_NAME,
	FILE_SIZE,
	FILE_MODIFIED_AT,
	FILE_LABELS,
	FILE_STEM,
	FILE_WIDTH
} FileColumn;

/* The columns that a table of files gets by parsing one. */
typedef enum ReportColumn
{
	REPORT_FORMAT,
	REPORT_MEASUREMENTS,
	REPORT_PROBLEMS,
	REPORT_WIDTH
} ReportColumn;

/* Only the labels of measurements have both: the log's content may add to those of its folders. */
typedef struct Origin
{
	int row_column;
	int file_column;
} Origin;

typedef struct LogTable
{
	TableOptions options;
	RowShape *parsed; /* what the reader gives */
	RowShape *rows;	  /* the same, or else a report on each file */
	Oid oid;
	int attribute_count;
	Origin *origins; /* for each attribute */
} LogTable;

extern LogTable *DescribeLogTable(TableOptions options);
extern List *OfferedColumns(const LogTable *table);
extern LogTable *OpenLogTable(Oid oid);
extern bool MaySeeFileNames(const LogTable *table);
extern List *AllAttributes(const LogTable *table);

static inline Origin
OriginOf(const LogTable *table, int attribute)
{
	return attribute > 0 ? table->origins[attribute - 1] : (Origin){NO_COLUMN, NO_COLUMN};
}

#endif
