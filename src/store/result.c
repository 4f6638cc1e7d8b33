/* Sums up a result's points, and packs them into arrays. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/float.h"
#include "utils/jsonb.h"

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

/* Ranks that print the same step give one value. The first step is warm-up. Reorders the points. */
static double
Summarise(OpenResult *result, double *values)
{
	const Point *points = result->points;
	int steps = 0;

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

void
StoreResult(Store *store, OpenResult *result, int32 ordinal)
{
	void *scratch = palloc(result->count * sizeof(Datum));
	NewRow row = {0};

	Put(&row, RESULT_SERIES_ID, Int32GetDatum(result->series_id));
	Put(&row, RESULT_ORDINAL, Int32GetDatum(ordinal));
	Put(&row, RESULT_PART_ID, Int64GetDatum(result->part_id));
	Put(&row, RESULT_RUN_IN_FILE, Int32GetDatum(result->run_in_file));
	Put(&row, RESULT_POINTS, Int32GetDatum(result->count));
	Put(&row, RESULT_STATUS, result->status);
	PutPointer(&row, RESULT_SAMPLES, result->samples);
	PutPointer(&row, RESULT_DETAIL, PackDetails(result));
	if (result->has_lines)
		Put(&row, RESULT_LINE, Int64GetDatum(result->points[0].line));
	if (result->has_steps)
		Put(&row, RESULT_FIRST_STEP, Int64GetDatum(result->points[0].step));

	if (result->count > 1)
		Put(&row, RESULT_POINT_VALUES,
			PackField(result, offsetof(Point, value), FLOAT8OID, false, scratch));
	if (result->has_steps)
		PutPointer(&row, RESULT_POINT_STEPS,
				   PackField(result, offsetof(Point, step), INT8OID, true, scratch));
	if (result->has_lines)
		PutPointer(&row, RESULT_POINT_LINES,
				   PackField(result, offsetof(Point, line), INT8OID, true, scratch));
	if (result->has_value)
		Put(&row, RESULT_VALUE, Float8GetDatum(Summarise(result, scratch)));
	BufferRow(store, RESULT_TABLE, &row);
}
