/* The window function benchlog_is_efficient. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "windowapi.h"

#include "stats/pareto.h"

typedef enum Verdict
{
	NOT_JUDGED_YET = 0,
	UNKNOWN,
	BEATEN,
	EFFICIENT
} Verdict;

/* The figures in one argument of one row. */
typedef struct Figures
{
	const double *values;
	int count;
	double scalar;
} Figures;

/* False if any figure is NULL or NaN. */
static bool
GetFigures(FunctionCallInfo fcinfo, int argument, int row, Figures *figures)
{
	bool is_null;
	Datum datum = WinGetFuncArgInPartition(PG_WINDOW_OBJECT(), argument, row, WINDOW_SEEK_HEAD,
										   false, &is_null, NULL);

	if (is_null)
		return false;
	if (get_fn_expr_argtype(fcinfo->flinfo, argument) == FLOAT8OID)
		*figures = (Figures){&figures->scalar, 1, DatumGetFloat8(datum)};
	else
	{
		/* A copy, since fetching the next argument may free this row. */
		ArrayType *array = DatumGetArrayTypePCopy(datum);

		if (array_contains_nulls(array))
			return false;
		figures->values = (double *) ARR_DATA_PTR(array);
		figures->count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	}
	for (int i = 0; i < figures->count; i++)
		if (isnan(figures->values[i]))
			return false;
	return true;
}

static void
CheckCount(const char *argument, int count, int expected)
{
	if (count != expected)
		ereport(ERROR, (errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
						errmsg("\"%s\" has %d figures in one row and %d in another", argument,
							   expected, count),
						errhint("Give NULL for a figure that is missing.")));
}

static void
JudgePartition(FunctionCallInfo fcinfo, char *verdicts, int rows)
{
	int *judged = palloc(rows * sizeof(int));
	double *costs = NULL;
	int n = 0, more_count = 0, width = 0;
	bool *on_front;

	memset(verdicts, UNKNOWN, rows);
	for (int row = 0; row < rows; row++)
	{
		Figures more, less;
		double *point;

		CHECK_FOR_INTERRUPTS();
		if (!GetFigures(fcinfo, 0, row, &more) || !GetFigures(fcinfo, 1, row, &less))
			continue;
		if (costs == NULL)
		{
			more_count = more.count;
			width = more.count + less.count;
			costs = palloc_extended((Size) rows * width * sizeof(double), MCXT_ALLOC_HUGE);
		}
		CheckCount("more", more.count, more_count);
		CheckCount("less", less.count, width - more_count);

		point = costs + (Size) n * width;
		for (int i = 0; i < more.count; i++)
			point[i] = -more.values[i];
		memcpy(point + more.count, less.values, less.count * sizeof(double));
		judged[n++] = row;
	}

	on_front = ParetoFront(costs, n, width);
	for (int i = 0; i < n; i++)
		verdicts[judged[i]] = on_front[i] ? EFFICIENT : BEATEN;
}

/* The first row of a partition judges them all. */
PG_FUNCTION_INFO_V1(benchlog_is_efficient);
Datum
benchlog_is_efficient(PG_FUNCTION_ARGS)
{
	WindowObject window = PG_WINDOW_OBJECT();
	int64 rows = WinGetPartitionRowCount(window);
	int64 row = WinGetCurrentPosition(window);
	char *verdicts;

	if (rows > (int64) (MaxAllocSize / sizeof(double)))
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("a partition of %lld rows is too large for benchlog_is_efficient",
							   (long long) rows)));
	verdicts = WinGetPartitionLocalMemory(window, rows);
	if (verdicts[row] == NOT_JUDGED_YET)
		JudgePartition(fcinfo, verdicts, (int) rows);
	if (verdicts[row] == UNKNOWN)
		PG_RETURN_NULL();
	PG_RETURN_BOOL(verdicts[row] == EFFICIENT);
}
