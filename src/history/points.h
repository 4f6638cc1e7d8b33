/* Turns the stored results of a series into one point per run. */
#ifndef BENCHLOG_POINTS_H
#define BENCHLOG_POINTS_H

#include "datatype/timestamp.h"
#include "fmgr.h"
#include "utils/array.h"

/* Where a run stands in history. */
typedef struct RunPlace
{
	TimestampTz time;
	int64 run_id;
} RunPlace;

typedef struct RunPoint
{
	RunPlace place;
	int64 first_part_id; /* of the results that it sums up */
	int64 last_part_id;
} RunPoint;

/* Oldest first. */
typedef struct RunPoints
{
	int n;
	RunPoint *runs;
	double *values;
} RunPoints;

/* Which results count. Those of excluded runs and those that are not finite never do. */
typedef struct ResultFilter
{
	const char *branch;	 /* NULL for any */
	ArrayType *part_ids; /* ascending, or NULL for any */
	RunPlace start;
} ResultFilter;

#define START_OF_HISTORY ((RunPlace){DT_NOBEGIN, 0})

/* The function's first two arguments are the part ids and the values of the results. */
extern RunPoints GetRunPoints(FunctionCallInfo fcinfo, ResultFilter filter);

/* Refuses an array that has a NULL, so that its data can be read in place. */
extern int DenseLength(ArrayType *array);

#endif
