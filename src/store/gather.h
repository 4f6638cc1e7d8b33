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
	ArrayBuildState *part_ids;
} Gathered;

extern Gatherer *NewGatherer(Store *store);

/* Results with no time of their own get the default. Bad labels fail the source. */
extern void StartSource(Gatherer *gatherer, int64 source_id, TimestampTz default_time,
						Problems *problems);
extern void GatherRows(Gatherer *gatherer, const RowQueue *measurements);
extern Gathered FinishSource(Gatherer *gatherer);

#endif
