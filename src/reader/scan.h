/* Rows from a series of logs, one at a time, with their problems reported on the way. */
#ifndef BENCHLOG_SCAN_H
#define BENCHLOG_SCAN_H

#include "input/unpack.h"
#include "reader/reader.h"

typedef struct LogScan
{
	/* Fills in the next file or bytes, which start as zeros. Returns false if there is none. */
	bool (*next_source)(void *owner, LogSource *source);

	/* If set, this says whether a source may be opened to see if it is an archive. */
	bool (*may_be_archive)(const char *name);

	/* If set, this says whether to read a log. */
	bool (*is_wanted)(void *owner, LogSource *log);

	/* If set, this says whether the problems of the log just closed are to go unreported. */
	bool (*is_excused)(void *owner, List *problems);
	void *owner;
	int failure_level; /* ERROR, or WARNING to go on with the next log */
	int problem_level; /* for what does not stop a source from being read, as a bad member */
	bool hides_names;  /* from messages */

	LogReader *reader;
	Unpacker *unpacker;
	MemoryContext source_memory; /* current during next_source, and emptied before it */
	MemoryContext log_memory;	 /* the same for is_wanted */
	LogSource source;			 /* of the current log */
	bool is_open;
	RowQueue *rows;
} LogScan;

extern void InitLogScan(LogScan *scan, const RowShape *shape,
						bool (*next_source)(void *owner, LogSource *source), void *owner);
extern bool ScanNextLog(LogScan *scan);
extern bool ScanMoreRows(LogScan *scan);
extern void StopLogScan(LogScan *scan);
extern LogSource FileSource(const LogFile *file, const char *encoding);

/* The row is valid until the next call. */
static inline bool
ScanNextRow(LogScan *scan, Row *row)
{
	if (unlikely(scan->rows == NULL || scan->rows->fetched == scan->rows->count) &&
		!ScanMoreRows(scan))
		return false;
	*row = RowAt(scan->rows, scan->rows->fetched++);
	return true;
}

#endif
