/* One result: the points that a series has in one run of a log, and their summary. */
#ifndef BENCHLOG_RESULT_H
#define BENCHLOG_RESULT_H

#include "input/input_limits.h"
#include "store/reading.h"
#include "store/scratch.h"

typedef struct Point
{
	double value;
	int64 step;
	int64 line;
	TimestampTz time;
} Point;

/* While its points are gathered. */
typedef struct OpenResult
{
	Kind *kind;
	Part *part;
	int32 run_in_file;
	Datum status;
	bool last_step_counts;
	bool has_value;
	bool has_steps;
	bool has_lines;

	Point *points;
	int count;
	int capacity;
	int restarts;  /* of a job that was resumed, so far */
	List *resumes; /* the indexes of the points at which it took steps again */
	Datum samples; /* or 0 */
	List *details; /* of jsonb or NULL, for the first so many points */

	struct OpenResult *earlier; /* of the same series and labels */
} OpenResult;

/* A row of benchlog_result, once the ids are filled in. */
typedef struct PackedResult
{
	Kind *kind;
	Part *part;
	int64 part_id;
	int32 series_id;
	int32 ordinal;
	int64 line;
	int64 first_step;
	double value;
	int32 run_in_file;
	int32 points;
	bool has_value;
	Datum status;

	Datum point_values;
	Datum point_steps;
	Datum point_lines;
	Datum point_times;
	Datum samples;
	Datum detail;
} PackedResult;

/* In the order of benchlog_internal.extras. */
#define EXTRAS_OF(result) \
	{ \
		&(result)->point_values, &(result)->point_steps, &(result)->point_lines, \
			&(result)->point_times, &(result)->samples, &(result)->detail \
	}

/* So many bytes of results are written at once. */
#define RESULT_BATCH_SIZE (4 * MEGABYTE)

/* These work within one process: the file holds pointers. */
extern void SaveResult(Scratch *file, OpenResult *result, int32 ordinal);
extern void SavePackedResult(Scratch *file, const PackedResult *result);
extern PackedResult *RestoreResult(Scratch *file, int64 *position);

#endif
