/* The SQL function behind benchlog_compare: it reads the series of a suite, and returns verdicts.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"
#include "utils/typcache.h"

#include "catalog.h"
#include "stats/gate.h"
#include "stats/median.h"

/* The columns of benchlog_internal.contestant. */
enum
{
	IN_SERIES_ID,
	IN_BASELINE_SERIES_ID,
	IN_FAMILY,
	IN_WORSE,
	IN_EXACT,
	IN_LOOKS_EXACT,
	IN_TIMER,
	IN_MIN_SIZE,
	IN_BASELINE_REPEATS,
	IN_CONTENDER_REPEATS,
	IN_KEPT_APART_BY,
	IN_WIDTH
};

/* The columns of benchlog_internal.series_results. */
enum
{
	RESULTS_SERIES_ID,
	RESULTS_RUNS,
	RESULTS_VALUES,
	RESULTS_WIDTH
};

/* The columns of benchlog_internal.outcome. */
enum
{
	OUT_SERIES_ID,
	OUT_BASELINE_SERIES_ID,
	OUT_MIN_SIZE,
	OUT_BASELINE_RUNS,
	OUT_CONTENDER_RUNS,
	OUT_BASELINE,
	OUT_CONTENDER,
	OUT_CHANGE,
	OUT_LOW,
	OUT_HIGH,
	OUT_P_VALUE,
	OUT_NOISE_FROM,
	OUT_UNDECIDED,
	OUT_SUSPECT,
	OUT_SIGNIFICANT,
	OUT_RUNNER_CHANGE,
	OUT_SUITE_CHANGE,
	OUT_KEPT_APART_BY,
	OUT_WIDTH
};

typedef struct Contestant
{
	Datum values[IN_WIDTH];
	bool nulls[IN_WIDTH];
} Contestant;

typedef struct Results
{
	int32 series_id;
	int n;
	const int32 *runs;
	const double *values;
} Results;

/* In order of series_id. */
typedef struct Side
{
	Results *results;
	int count;
} Side;

typedef struct OutcomeRow
{
	Datum values[OUT_WIDTH];
	bool nulls[OUT_WIDTH];
} OutcomeRow;

static const char *const noise_names[] = {
	[NOISE_RUNS] = "runs", [NOISE_REPEATS] = "repeats", [NOISE_NONE] = "exact"};

static int
DenseCount(ArrayType *array)
{
	if (array_contains_nulls(array))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("array must not contain nulls")));
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

static Datum *
RowsOf(ArrayType *array, int *count)
{
	Datum *rows;

	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_DOUBLE, &rows, NULL, count);
	return rows;
}

/* A NULL column reads as 0 or false. */
static void
ReadRow(Datum row, int width, Datum *values, bool *nulls)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(row);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	TupleDesc columns =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));

	if (columns->natts != width)
		elog(ERROR, "a row has %d columns instead of %d", columns->natts, width);
	heap_deform_tuple(&tuple, columns, values, nulls);
	ReleaseTupleDesc(columns);
}

static ArrayType *
ArrayOrEmpty(Datum array, bool is_null, Oid type)
{
	return is_null ? construct_empty_array(type) : DatumGetArrayTypeP(array);
}

static Results
ReadResults(Datum row)
{
	Datum columns[RESULTS_WIDTH];
	bool nulls[RESULTS_WIDTH];
	ArrayType *runs, *values;

	ReadRow(row, RESULTS_WIDTH, columns, nulls);
	runs = ArrayOrEmpty(columns[RESULTS_RUNS], nulls[RESULTS_RUNS], INT4OID);
	values = ArrayOrEmpty(columns[RESULTS_VALUES], nulls[RESULTS_VALUES], FLOAT8OID);
	if (DenseCount(runs) != DenseCount(values))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("%d runs were given for %d values", DenseCount(runs), DenseCount(values))));
	return (Results){DatumGetInt32(columns[RESULTS_SERIES_ID]), DenseCount(runs),
					 (const int32 *) ARR_DATA_PTR(runs), (const double *) ARR_DATA_PTR(values)};
}

static int
CompareSeries(const void *a, const void *b)
{
	int32 left = ((const Results *) a)->series_id;
	int32 right = ((const Results *) b)->series_id;

	return (left > right) - (left < right);
}

static Side
ReadSide(ArrayType *array)
{
	Side side;
	Datum *rows = RowsOf(array, &side.count);

	side.results = palloc(side.count * sizeof(Results));
	for (int i = 0; i < side.count; i++)
		side.results[i] = ReadResults(rows[i]);
	qsort(side.results, side.count, sizeof(Results), CompareSeries);
	return side;
}

/* Empty if the side lacks the series that this column names. */
static Results
FindResults(Side side, const Contestant *contestant, int column)
{
	Results wanted = {.series_id = DatumGetInt32(contestant->values[column])};
	const Results *found =
		bsearch(&wanted, side.results, side.count, sizeof(Results), CompareSeries);

	return found && !contestant->nulls[column] ? *found : wanted;
}

/* The finite values of a column. */
static Sample
ReadSample(const Contestant *contestant, int column)
{
	ArrayType *array =
		ArrayOrEmpty(contestant->values[column], contestant->nulls[column], FLOAT8OID);
	const double *values = (const double *) ARR_DATA_PTR(array);
	int count = DenseCount(array);
	Sample sample = {palloc(count * sizeof(double)), 0};

	for (int i = 0; i < count; i++)
		if (isfinite(values[i]))
			sample.values[sample.n++] = values[i];
	return sample;
}

/* Sorts results by their run, by counting. Those of run r, counted from 1, end at ends[r]. */
static void
SortByRun(Results results, int runs, int *ends, double *sorted)
{
	memset(ends, 0, (runs + 2) * sizeof(int));
	for (int i = 0; i < results.n; i++)
	{
		if (results.runs[i] < 1 || results.runs[i] > runs || !isfinite(results.values[i]))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("%g in run %d is no finite value of runs 1 to %d",
								   results.values[i], results.runs[i], runs)));
		ends[results.runs[i] + 1]++;
	}
	for (int run = 1; run <= runs; run++)
		ends[run] += ends[run - 1];
	for (int i = 0; i < results.n; i++)
		sorted[ends[results.runs[i]]++] = results.values[i];
}

/*
 * Adds the values of the runs from "first" up to "end". The results of one run share a machine and
 * a moment, so their median is the run's one value.
 */
static void
AddValues(Track *track, Results results, int first, int end, int *ends)
{
	double *sorted = track->values + track->n;

	SortByRun(results, end, ends, sorted);
	for (int run = first; run < end; run++)
	{
		int count = ends[run + 1] - ends[run];

		if (count == 0)
			continue;
		track->runs[track->n] = run;
		track->values[track->n++] =
			count > 1 ? Median(sorted + ends[run], count) : sorted[ends[run]];
	}
}

static Track
ReadTrack(const Contestant *contestant, Side baseline, Side contender, const Runs *runs, int *ends)
{
	Results before = FindResults(baseline, contestant, IN_BASELINE_SERIES_ID);
	Results after = FindResults(contender, contestant, IN_SERIES_ID);
	const Datum *values = contestant->values;
	int worse = DatumGetInt32(values[IN_WORSE]);
	Track track = {.baseline_repeats = ReadSample(contestant, IN_BASELINE_REPEATS),
				   .contender_repeats = ReadSample(contestant, IN_CONTENDER_REPEATS),
				   .family = DatumGetInt32(values[IN_FAMILY]),
				   .worse = (worse > 0) - (worse < 0),
				   .exact = DatumGetBool(values[IN_EXACT]),
				   .looks_exact = DatumGetBool(values[IN_LOOKS_EXACT]),
				   .timer = DatumGetBool(values[IN_TIMER]),
				   .min_size =
					   contestant->nulls[IN_MIN_SIZE] ? 0 : DatumGetFloat8(values[IN_MIN_SIZE])};

	track.runs = palloc((before.n + after.n) * sizeof(int));
	track.values = palloc((before.n + after.n) * sizeof(double));
	AddValues(&track, before, 0, runs->history, ends);
	track.history = track.n;
	AddValues(&track, after, runs->history, runs->count, ends);
	return track;
}

static Runs
ReadRuns(ArrayType *in_baseline, ArrayType *of_newest_commit, bool same_runners)
{
	const bool *newest = (const bool *) ARR_DATA_PTR(of_newest_commit);
	Runs runs = {.history = DenseCount(in_baseline),
				 .in_baseline = (bool *) ARR_DATA_PTR(in_baseline),
				 .same_runners = same_runners};

	runs.count = runs.newest_commit = runs.history + DenseCount(of_newest_commit);
	while (runs.newest_commit > runs.history && newest[runs.newest_commit - runs.history - 1])
		runs.newest_commit--;
	return runs;
}

static void
Set(OutcomeRow *row, int column, Datum value, bool known)
{
	row->values[column] = value;
	row->nulls[column] = !known;
}

static void
PassOn(OutcomeRow *row, int column, const Contestant *contestant, int from)
{
	Set(row, column, contestant->values[from], !contestant->nulls[from]);
}

static OutcomeRow
RowOf(const Contestant *contestant, const Verdict *verdict)
{
	const Outcome *outcome = &verdict->outcome;
	const Difference *difference = &outcome->difference;
	bool before = outcome->baseline_runs > 0;
	bool after = outcome->contender_runs > 0;
	OutcomeRow row;

	PassOn(&row, OUT_SERIES_ID, contestant, IN_SERIES_ID);
	PassOn(&row, OUT_BASELINE_SERIES_ID, contestant, IN_BASELINE_SERIES_ID);
	PassOn(&row, OUT_MIN_SIZE, contestant, IN_MIN_SIZE);
	PassOn(&row, OUT_KEPT_APART_BY, contestant, IN_KEPT_APART_BY);
	Set(&row, OUT_BASELINE_RUNS, Int32GetDatum(outcome->baseline_runs), true);
	Set(&row, OUT_CONTENDER_RUNS, Int32GetDatum(outcome->contender_runs), true);
	Set(&row, OUT_BASELINE, Float8GetDatum(difference->baseline), before);
	Set(&row, OUT_CONTENDER, Float8GetDatum(difference->contender), after);
	Set(&row, OUT_CHANGE, Float8GetDatum(difference->change), before && after);
	Set(&row, OUT_LOW, Float8GetDatum(difference->low), difference->tested);
	Set(&row, OUT_HIGH, Float8GetDatum(difference->high), difference->tested);
	Set(&row, OUT_P_VALUE, Float8GetDatum(difference->p_value), difference->tested);
	Set(&row, OUT_NOISE_FROM, CStringGetTextDatum(noise_names[outcome->noise_from]),
		difference->tested);
	Set(&row, OUT_UNDECIDED, BoolGetDatum(!difference->tested || verdict->proof == PROOF_UNDECIDED),
		true);
	Set(&row, OUT_SUSPECT, BoolGetDatum(verdict->proof == PROOF_SUSPECT), true);
	Set(&row, OUT_SIGNIFICANT, BoolGetDatum(verdict->proof == PROOF_SIGNIFICANT), true);
	Set(&row, OUT_RUNNER_CHANGE, Float8GetDatum(outcome->runner_change), outcome->follows_runner);
	Set(&row, OUT_SUITE_CHANGE, Float8GetDatum(verdict->suite_change), verdict->by_suite);
	return row;
}

static void
PutOutcomes(ReturnSetInfo *result, ArrayType *series, Side baseline, Side contender, Runs runs,
			double rate)
{
	int count;
	Datum *rows = RowsOf(series, &count);
	int *ends = palloc((runs.count + 2) * sizeof(int));
	Contestant *contestants = palloc(count * sizeof(Contestant));
	Track *tracks = palloc(count * sizeof(Track));
	Verdict *verdicts;

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		ReadRow(rows[i], IN_WIDTH, contestants[i].values, contestants[i].nulls);
		tracks[i] = ReadTrack(&contestants[i], baseline, contender, &runs, ends);
	}

	verdicts = JudgeSuite(&runs, tracks, count, rate);
	for (int i = 0; i < count; i++)
	{
		OutcomeRow row = RowOf(&contestants[i], &verdicts[i]);

		tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.nulls);
	}
}

PG_FUNCTION_INFO_V1(benchlog_contest);
Datum
benchlog_contest(PG_FUNCTION_ARGS)
{
	/* Another version's function has other arguments. */
	CheckInstalledVersion();
	InitMaterializedSRF(fcinfo, 0);
	PutOutcomes((ReturnSetInfo *) fcinfo->resultinfo, PG_GETARG_ARRAYTYPE_P(0),
				ReadSide(PG_GETARG_ARRAYTYPE_P(1)), ReadSide(PG_GETARG_ARRAYTYPE_P(2)),
				ReadRuns(PG_GETARG_ARRAYTYPE_P(3), PG_GETARG_ARRAYTYPE_P(4), PG_GETARG_BOOL(5)),
				PG_GETARG_FLOAT8(6));
	return (Datum) 0;
}
