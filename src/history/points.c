/* What benchlog_run_values does, for one series at a time and without a join. */
#include "postgres.h"

#include <math.h>

#include "history/points.h"
#include "stats/median.h"

static inline int
CompareIds(int64 a, int64 b)
{
	return (a > b) - (a < b);
}

static inline int
ComparePlaces(RunPlace a, RunPlace b)
{
	return a.time != b.time ? CompareIds(a.time, b.time) : CompareIds(a.run_id, b.run_id);
}

static int
CompareReadings(const void *a, const void *b)
{
	const BlockReading *first = a;
	const BlockReading *second = b;
	int order = ComparePlaces(first->place, second->place);

	return order != 0 ? order : CompareIds(first->part_id, second->part_id);
}

int
SortReadings(Readings readings)
{
	int runs = 0;

	qsort(readings.blocks, readings.count, sizeof(BlockReading), CompareReadings);
	for (int i = 0; i < readings.count; i++)
		runs += i == 0 || readings.blocks[i].place.run_id != readings.blocks[i - 1].place.run_id;
	return runs;
}

/* Takes the median of each run's finite values. */
RunPoints
GetRunPoints(Readings readings, int slot, RunPlace start)
{
	RunPoints points = {.runs = palloc_extended(readings.count * sizeof(RunPoint), MCXT_ALLOC_HUGE),
						.values = palloc(readings.count * sizeof(double))};
	const BlockReading *block = readings.blocks;
	const BlockReading *end = block + readings.count;

	while (block < end && ComparePlaces(block->place, start) < 0)
		block++;
	while (block < end)
	{
		int64 run_id = block->place.run_id;
		double *values = points.values + points.n;
		int count = 0;

		for (; block < end && block->place.run_id == run_id; block++)
		{
			if (!FindValue(block->values, slot, &values[count]) || !isfinite(values[count]))
				continue;
			if (count++ == 0)
				points.runs[points.n] = (RunPoint){block->place, block->part_id};
		}
		if (count > 1)
			values[0] = Median(values, count);
		points.n += count > 0;
	}
	return points;
}
