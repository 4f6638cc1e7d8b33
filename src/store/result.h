/* One result: the points that a series has in one run of a log, and their summary. */
#ifndef BENCHLOG_RESULT_H
#define BENCHLOG_RESULT_H

#include "store/tables.h"

typedef struct Point
{
	double value;
	int64 step;
	int64 line;
} Point;

typedef struct OpenResult
{
	int32 series_id;
	int64 part_id;
	int32 run_in_file;
	Datum status;
	bool last_step_counts;
	bool has_value;
	bool has_steps;
	bool has_lines;
	TimestampTz observed_at;
	int pauses_before;

	Point *points;
	int count;
	int capacity;
	Datum samples; /* or 0 */
	List *details; /* of jsonb or NULL, for the first so many points */

	struct OpenResult *earlier; /* of the same series and labels */
} OpenResult;

extern void StoreResult(Store *store, OpenResult *result, int32 ordinal);

#endif
