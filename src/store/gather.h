/* From a source's measurements to its parts and results. */
#ifndef BENCHLOG_GATHER_H
#define BENCHLOG_GATHER_H

#include "utils/array.h"

#include "input/problems.h"
#include "store/tables.h"

typedef struct Gatherer Gatherer;

typedef struct Gathered
{
	int64 results;
	int64 measurements;
	int64 last_line;
	ArrayBuildState *part_ids;
} Gathered;

/* The results up to this line were there at this time. */
typedef struct Pause
{
	int64 last_line;
	TimestampTz time;
} Pause;

/* The times of results that have none of their own. */
typedef struct DefaultTimes
{
	const Pause *pauses; /* by line */
	int pause_count;
	TimestampTz latest;
} DefaultTimes;

extern Gatherer *NewGatherer(Store *store);

/* Bad labels fail the source. */
extern void StartSource(Gatherer *gatherer, int64 source_id, DefaultTimes times,
						Problems *problems);
extern void GatherRows(Gatherer *gatherer, const RowQueue *measurements);
extern Gathered FinishSource(Gatherer *gatherer);

#endif
