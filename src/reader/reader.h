/* From one log to rows. Functions, foreign scans and the loader all pull from this. */
#ifndef BENCHLOG_READER_H
#define BENCHLOG_READER_H

#include "parse/measurements.h"

typedef struct LogReader LogReader;

/* The rows to give. */
typedef struct RowShape
{
	Format *format;	   /* NULL to detect it in each log */
	bool measurements; /* or else the format's own rows */
	const Column *columns;
	int width;
	bool *wanted; /* none at first; a column that is not wanted may hold anything */
} RowShape;

extern RowShape *NewRowShape(Format *format, bool measurements);
extern int FindShapeColumn(const RowShape *shape, const char *name);

/* A reader takes one log after another, and lets go of everything with its memory context. */
extern LogReader *NewLogReader(const RowShape *shape);
extern void TraceLines(LogReader *reader, struct Tracer *tracer);
extern void OpenLog(LogReader *reader, const LogSource *source);
extern RowQueue *NextRows(LogReader *reader);
extern List *CloseLog(LogReader *reader);
extern const Format *RecognisedFormat(const LogReader *reader);

#endif
