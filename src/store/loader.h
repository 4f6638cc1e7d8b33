/* Loads whole logs into the store, each once. */
#ifndef BENCHLOG_LOADER_H
#define BENCHLOG_LOADER_H

#include "input/source.h"
#include "store/earlier.h"
#include "store/tables.h"

typedef enum Outcome
{
	OUTCOME_LOADED,
	OUTCOME_REPLACED,
	OUTCOME_UNCHANGED,
	OUTCOME_SKIPPED, /* not a log that we know */
	OUTCOME_FAILED,
	OUTCOME_COUNT
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

typedef struct NewLog
{
	LogSource source; /* its labels are an object, never 0 */
	const char *format;
	bool has_modified_at;
	TimestampTz modified_at;
} NewLog;

/* What became of a log. It lasts until the next is loaded. */
typedef struct Load
{
	const char *name;
	Outcome outcome;
	int64 source_id;
	const char *format;
	int64 results;
	int64 measurements;
	int64 last_line;
	Datum problems; /* text[] */
	bool may_pass;	/* it failed for a reason that can end without the file changing */
} Load;

typedef struct Loader Loader;

extern Loader *NewLoader(Store *store, int64 expected_logs);
extern Load LoadLog(Loader *loader, const NewLog *log);
extern Load ReparseLog(Loader *loader, const Earlier *stored, const NewLog *log);
extern void FinishLoader(Loader *loader);

#endif
