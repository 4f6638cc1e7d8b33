/* Sums up a result's points, and packs them into arrays. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/float.h"
#include "utils/jsonb.h"

#include "compat.h"
#include "stats/median.h"
#include "store/result.h"

static int
CompareSteps(const void *a, const void *b)
{
	int64 first = ((const Point *) a)->step;
	int64 second = ((const Point *) b)->step;

	return (first > second) - (first < second);
}

/* NaN has no place in an order, and counts only if there is nothing else. */
static double
MedianOfNumbers(double *values, int count)
{
	int numbers = 0;

	for (int i = 0; i < count; i++)
	{
		if (!isnan(values[i]))
			values[numbers++] = values[i];
	}
	return numbers > 0 ? Median(values, numbers) : get_float8_nan();
}

static void
SortBySteps(OpenResult *result)
{
	for (int i = 1; i < result->count; i++)
	{
		if (result->points[i].step < result->points[i - 1].step)
		{
			qsort(result->points, result->count, sizeof(Point), CompareSteps);
			return;
		}
	}
}

/* A step that a resumed job took again counts by its later reading alone. */
static void
DropRedoneSteps(OpenResult *result)
{
	int kept = 0;
	int next = 0;

	for (int i = 0; i < result->count; i++)
	{
		if (next < list_length(result->resumes) && list_nth_int(result->resumes, next) == i)
		{
			while (kept > 0 && result->points[kept - 1].step >= result->points[i].step)
				kept--;
			next++;
		}
		result->points[kept++] = result->points[i];
	}
	result->count = kept;
}

/* Ranks that print the same step give one value. The first step is warm-up. Reorders the points. */
static double
Summarise(OpenResult *result, double *values)
{
	const Point *points = result->points;
	int steps = 0;

	if (result->resumes != NIL)
		DropRedoneSteps(result);
	if (result->has_steps)
		SortBySteps(result);
	for (int i = 0; i < result->count; i++)
		values[i] = points[i].value;
	if (!result->has_steps)
		return result->last_step_counts ? values[result->count - 1] :
										  MedianOfNumbers(values, result->count);

	for (int start = 0, end = 1; start < result->count; start = end++)
	{
		while (end < result->count && points[end].step == points[start].step)
			end++;
		values[steps++] =
			end - start == 1 ? values[start] : MedianOfNumbers(values + start, end - start);
	}
	return result->last_step_counts || steps == 1 ? values[steps - 1] :
													MedianOfNumbers(values + 1, steps - 1);
}

/* One field of every point. With or_none, 0 if the field just counts up. */
static Datum
PackField(const OpenResult *result, Size offset, Oid type, bool or_none, Datum *elements)
{
	bool counts_up = or_none;

	for (int i = 0; i < result->count; i++)
	{
		memcpy(&elements[i], (char *) &result->points[i] + offset, sizeof(Datum));
		counts_up &= elements[i] == elements[0] + i;
	}
	if (counts_up)
		return 0;
	return PointerGetDatum(
		construct_array(elements, result->count, type, sizeof(Datum), true, TYPALIGN_DOUBLE));
}

static Datum
PackDetails(const OpenResult *result)
{
	JsonbParseState *state = NULL;
	ListCell *cell;

	if (result->details == NIL || result->count == 1)
		return result->details ? PointerGetDatum(linitial(result->details)) : 0;

	pushJsonbValue(&state, WJB_BEGIN_ARRAY, NULL);
	foreach(cell, result->details)
	{
		JsonbValue detail = {.type = jbvNull};

		if (lfirst(cell))
			JsonbToJsonbValue(lfirst(cell), &detail);
		pushJsonbValue(&state, WJB_ELEM, &detail);
	}
	return JsonbPGetDatum(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_ARRAY, NULL)));
}

/* 0 unless every step has a time, and they differ. */
static Datum
PackTimes(const OpenResult *result, Datum *elements)
{
	for (int i = 0; i < result->count; i++)
	{
		if (result->points[i].time == NONE)
			return 0;
	}
	if (result->points[0].time == result->points[result->count - 1].time)
		return 0;
	return PackField(result, offsetof(Point, time), TIMESTAMPTZOID, false, elements);
}

static PackedResult
Pack(OpenResult *result)
{
	void *scratch = palloc(result->count * sizeof(Datum));
	PackedResult packed = {.kind = result->kind,
						   .part = result->part,
						   .line = result->has_lines ? result->points[0].line : NONE,
						   .first_step = result->has_steps ? result->points[0].step : NONE,
						   .run_in_file = result->run_in_file,
						   .points = result->count,
						   .has_value = result->has_value,
						   .status = result->status,
						   .samples = result->samples,
						   .detail = PackDetails(result)};

	if (result->count > 1)
		packed.point_values = PackField(result, offsetof(Point, value), FLOAT8OID, false, scratch);
	if (result->has_lines)
		packed.point_lines = PackField(result, offsetof(Point, line), INT8OID, true, scratch);
	if (result->has_steps)
	{
		packed.point_steps = PackField(result, offsetof(Point, step), INT8OID, true, scratch);
		packed.point_times = PackTimes(result, scratch);
	}
	if (result->has_value)
		packed.value = Summarise(result, scratch);
	pfree(scratch);
	return packed;
}

/* The struct is one record, and each value that it points to another. */
void
SavePackedResult(Scratch *file, const PackedResult *result)
{
	const Datum *extras[] = EXTRAS_OF(result);

	AppendRecord(file, (Slice){(const char *) result, sizeof(PackedResult)});
	for (size_t i = 0; i < lengthof(extras); i++)
	{
		if (*extras[i])
			AppendRecord(file, DatumGetBytes(*extras[i]));
	}
}

void
SaveResult(Scratch *file, OpenResult *result, int32 ordinal)
{
	PackedResult packed = Pack(result);

	packed.ordinal = ordinal;
	SavePackedResult(file, &packed);
}

PackedResult *
RestoreResult(Scratch *file, int64 *position)
{
	bytea *record = ReadRecord(file, position);
	PackedResult *packed = memmove(record, VARDATA(record), sizeof(PackedResult));
	Datum *extras[] = EXTRAS_OF(packed);

	for (size_t i = 0; i < lengthof(extras); i++)
	{
		if (*extras[i])
			*extras[i] = PointerGetDatum(ReadRecord(file, position));
	}
	return packed;
}
