/* The window function that numbers jobs. */
#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "windowapi.h"

#include "history/jobs.h"
#include "history/readings.h"

/* Where the two differ, a day is all that is known, and the file's time tells jobs apart. */
typedef struct Instant
{
	TimestampTz moment;
	TimestampTz written_at;
} Instant;

typedef struct SeenSeries
{
	int32 series_id;
	int32 job;
	Instant first;
	Instant last;
} SeenSeries;

typedef struct Jobs
{
	int32 number;
	TimestampTz last_moment;
	HTAB *series;
} Jobs;

static int64
Between(Instant earlier, Instant later)
{
	return Max(later.moment - earlier.moment, later.written_at - earlier.written_at);
}

static bool
StartsJob(const Jobs *jobs, Instant now, const int32 *series_ids, int count)
{
	if (jobs->number == 0 || now.moment - jobs->last_moment >= PAUSE_BETWEEN_JOBS)
		return true;
	for (int i = 0; i < count; i++)
	{
		const SeenSeries *seen = hash_search(jobs->series, &series_ids[i], HASH_FIND, NULL);

		if (seen && seen->job == jobs->number &&
			(Between(seen->last, now) >= PAUSE_BETWEEN_REPEATS ||
			 Between(seen->first, now) >= LONGEST_REPEATING))
			return true;
	}
	return false;
}

PG_FUNCTION_INFO_V1(benchlog_run_number);

/* Each row is the results of one instant. Its series may be NULL if it is its partition's only one.
 */
Datum
benchlog_run_number(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	Jobs *jobs = WinGetPartitionLocalMemory(window, sizeof(Jobs));
	bool nulls[3];
	Instant now = {DatumGetTimestampTz(WinGetFuncArgCurrent(window, 0, &nulls[0])),
				   DatumGetTimestampTz(WinGetFuncArgCurrent(window, 1, &nulls[1]))};
	Datum given = WinGetFuncArgCurrent(window, 2, &nulls[2]);
	ArrayType *array;
	const int32 *series_ids;

	if (nulls[0] || nulls[1] || nulls[2])
		PG_RETURN_INT32(++jobs->number);
	if (jobs->series == NULL)
		jobs->series = hash_create("benchlog series", 64,
								   &(HASHCTL){.keysize = sizeof(int32),
											  .entrysize = sizeof(SeenSeries),
											  .hcxt = GetMemoryChunkContext(jobs)},
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	array = DatumGetArrayTypeP(given);
	series_ids = (const int32 *) ARR_DATA_PTR(array);
	jobs->number += StartsJob(jobs, now, series_ids, DenseLength(array));
	jobs->last_moment = now.moment;
	for (int i = 0, count = DenseLength(array); i < count; i++)
	{
		bool found;
		SeenSeries *seen = hash_search(jobs->series, &series_ids[i], HASH_ENTER, &found);

		if (!found || seen->job != jobs->number)
			*seen = (SeenSeries){series_ids[i], jobs->number, now, now};
		seen->last = now;
	}
	PG_RETURN_INT32(jobs->number);
}
