/*
 * What benchlog_run_values does, for one series at a time. Thousands of series share the same
 * parts, so the run of each part is looked up once in a query, and not joined to every result.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "history/points.h"
#include "stats/median.h"
#include "store/query.h"

/* With more than this remembered, series hardly share their parts. */
#define MAX_KNOWN_PARTS 500000

typedef struct KnownPart
{
	int64 part_id;
	RunPlace place;
	const char *branch; /* NULL if the part does not count */
} KnownPart;

typedef struct KnownParts
{
	MemoryContext memory;
	HTAB *table;
} KnownParts;

typedef struct Reading
{
	const KnownPart *part;
	double value;
} Reading;

int
DenseLength(ArrayType *array)
{
	if (array_contains_nulls(array))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("array must not contain nulls")));
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

/* The parts that this call site has met during the query. */
static KnownParts *
GetKnownParts(FmgrInfo *function)
{
	KnownParts *known = function->fn_extra;

	if (known == NULL)
	{
		known = function->fn_extra = MemoryContextAllocZero(function->fn_mcxt, sizeof(KnownParts));
		known->memory =
			AllocSetContextCreate(function->fn_mcxt, "benchlog parts", ALLOCSET_DEFAULT_SIZES);
	}
	if (known->table == NULL || hash_get_num_entries(known->table) > MAX_KNOWN_PARTS)
	{
		HASHCTL options = {
			.keysize = sizeof(int64), .entrysize = sizeof(KnownPart), .hcxt = known->memory};

		MemoryContextReset(known->memory);
		known->table =
			hash_create("benchlog parts", 256, &options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	}
	return known;
}

/* Fills in the runs of parts that have just been met. */
static void
LookUpParts(KnownParts *known, const Datum *part_ids, int count)
{
	static StoreQuery find = {
		.sql = "SELECT part_id, run.* FROM unnest($1) AS given (part_id), LATERAL ("
			   " SELECT run.time, run_id, branch"
			   " FROM @.benchlog_part AS part JOIN @.benchlog_run AS run USING (run_id)"
			   " WHERE part.part_id = given.part_id AND NOT excluded OFFSET 0) AS run",
		.read_only = true};
	List *rows = RunQuery(&find, ArrayArgument(INT8OID, part_ids, count));
	ListCell *cell;

	foreach(cell, rows)
	{
		const Datum *row = ((Row *) lfirst(cell))->values;
		int64 part_id = DatumGetInt64(row[0]);
		KnownPart *part = hash_search(known->table, &part_id, HASH_FIND, NULL);

		part->place = (RunPlace){DatumGetTimestampTz(row[1]), DatumGetInt64(row[2])};
		part->branch = MemoryContextStrdup(known->memory, TextDatumGetCString(row[3]));
	}
}

static int
CompareIds(const void *a, const void *b)
{
	return (*(const int64 *) a > *(const int64 *) b) - (*(const int64 *) a < *(const int64 *) b);
}

static int
ComparePlaces(RunPlace a, RunPlace b)
{
	return a.time != b.time ? CompareIds(&a.time, &b.time) : CompareIds(&a.run_id, &b.run_id);
}

static int
CompareReadings(const void *a, const void *b)
{
	const KnownPart *first = ((const Reading *) a)->part;
	const KnownPart *second = ((const Reading *) b)->part;
	int order = ComparePlaces(first->place, second->place);

	return order != 0 ? order : CompareIds(&first->part_id, &second->part_id);
}

/* Pairs the finite values of the wanted parts with their runs. Returns how many there are. */
static int
PlaceResults(KnownParts *known, const int64 *part_ids, const double *values, int n,
			 ArrayType *wanted, Reading *readings)
{
	int wanted_count = wanted ? DenseLength(wanted) : 0;
	Datum *unknown = palloc(n * sizeof(Datum));
	int unknown_count = 0;
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		KnownPart *part;
		bool found;

		if (!isfinite(values[i]) || (wanted && !bsearch(&part_ids[i], ARR_DATA_PTR(wanted),
														wanted_count, sizeof(int64), CompareIds)))
			continue;
		part = hash_search(known->table, &part_ids[i], HASH_ENTER, &found);
		if (!found)
		{
			part->branch = NULL;
			unknown[unknown_count++] = Int64GetDatum(part_ids[i]);
		}
		readings[count++] = (Reading){part, values[i]};
	}
	if (unknown_count > 0)
		LookUpParts(known, unknown, unknown_count);
	return count;
}

/* Takes the median of each run's readings, which are in order. */
static RunPoints
SumUpRuns(const Reading *readings, int count)
{
	RunPoints points = {.runs = palloc_extended(count * sizeof(RunPoint), MCXT_ALLOC_HUGE),
						.values = palloc(count * sizeof(double))};

	for (int first = 0, end; first < count; first = end)
	{
		const KnownPart *part = readings[first].part;
		double *values = points.values + points.n;

		for (end = first; end < count && readings[end].part->place.run_id == part->place.run_id;
			 end++)
			values[end - first] = readings[end].value;
		if (end - first > 1)
			values[0] = Median(values, end - first);
		points.runs[points.n++] =
			(RunPoint){part->place, part->part_id, readings[end - 1].part->part_id};
	}
	return points;
}

RunPoints
GetRunPoints(FunctionCallInfo fcinfo, ResultFilter filter)
{
	ArrayType *part_ids = PG_GETARG_ARRAYTYPE_P(0);
	ArrayType *values = PG_GETARG_ARRAYTYPE_P(1);
	int n = DenseLength(part_ids);
	Reading *readings = palloc_extended(n * sizeof(Reading), MCXT_ALLOC_HUGE);
	int count = 0;

	if (DenseLength(values) != n)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("there must be as many values as part ids")));

	n = PlaceResults(GetKnownParts(fcinfo->flinfo), (int64 *) ARR_DATA_PTR(part_ids),
					 (double *) ARR_DATA_PTR(values), n, filter.part_ids, readings);
	for (int i = 0; i < n; i++)
	{
		const KnownPart *part = readings[i].part;

		if (part->branch && (!filter.branch || strcmp(part->branch, filter.branch) == 0) &&
			ComparePlaces(part->place, filter.start) >= 0)
			readings[count++] = readings[i];
	}
	qsort(readings, count, sizeof(Reading), CompareReadings);
	return SumUpRuns(readings, count);
}

/* One value for each run of the given parts, oldest first. */
PG_FUNCTION_INFO_V1(benchlog_values_by_run);
Datum
benchlog_values_by_run(PG_FUNCTION_ARGS)
{
	RunPoints points = GetRunPoints(
		fcinfo, (ResultFilter){.part_ids = PG_GETARG_ARRAYTYPE_P(2), .start = START_OF_HISTORY});
	Datum *elements = palloc(points.n * sizeof(Datum));

	for (int i = 0; i < points.n; i++)
		elements[i] = Float8GetDatum(points.values[i]);
	return ArrayArgument(FLOAT8OID, elements, points.n).value;
}
