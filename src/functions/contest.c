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
	IN_RUNS,
	IN_VALUES,
	IN_BASELINE_REPEATS,
	IN_CONTENDER_REPEATS,
	IN_KEPT_APART_BY,
	IN_WIDTH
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

/* A NULL column reads as 0 or false. */
static Contestant
ReadContestant(Datum row)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(row);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	TupleDesc columns =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
	Contestant contestant;

	if (columns->natts != IN_WIDTH)
		elog(ERROR, "a contestant has %d columns instead of %d", columns->natts, IN_WIDTH);
	heap_deform_tuple(&tuple, columns, contestant.values, contestant.nulls);
	ReleaseTupleDesc(columns);
	return contestant;
}

static ArrayType *
ArrayColumn(const Contestant *contestant, int column, Oid type)
{
	return contestant->nulls[column] ? construct_empty_array(type) :
									   DatumGetArrayTypeP(contestant->values[column]);
}

/* The finite values of a column. */
static Sample
ReadSample(const Contestant *contestant, int column)
{
	ArrayType *array = ArrayColumn(contestant, column, FLOAT8OID);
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
SortByRun(const int32 *numbers, Sample results, int runs, int *ends, double *sorted)
{
	memset(ends, 0, (runs + 2) * sizeof(int));
	for (int i = 0; i < results.n; i++)
	{
		if (numbers[i] < 1 || numbers[i] > runs)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("run %d is not between 1 and %d", numbers[i], runs)));
		ends[numbers[i] + 1]++;
	}
	for (int run = 1; run <= runs; run++)
		ends[run] += ends[run - 1];
	for (int i = 0; i < results.n; i++)
		sorted[ends[numbers[i]]++] = results.values[i];
}

/* The results of one run share a machine and a moment, so their median is the run's one value. */
static void
ReadValues(const Contestant *contestant, const Runs *runs, int *ends, Track *track)
{
	ArrayType *numbers = ArrayColumn(contestant, IN_RUNS, INT4OID);
	Sample results = ReadSample(contestant, IN_VALUES);

	if (DenseCount(numbers) != results.n)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%d runs were given for %d finite values", DenseCount(numbers),
							   results.n)));
	track->runs = palloc(results.n * sizeof(int));
	track->values = palloc(results.n * sizeof(double));
	SortByRun((const int32 *) ARR_DATA_PTR(numbers), results, runs->count, ends, track->values);
	pfree(results.values);

	for (int run = 0; run < runs->count; run++)
	{
		int count = ends[run + 1] - ends[run];

		if (count == 0)
			continue;
		track->history += run < runs->history;
		track->runs[track->n] = run;
		track->values[track->n++] = count > 1 ? Median(track->values + ends[run], count) : track->values[ends[run]];
	}
}

static Track
ReadTrack(const Contestant *contestant, const Runs *runs, int *ends)
{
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

	ReadValues(contestant, runs, ends, &track);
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
PutOutcomes(ReturnSetInfo *result, ArrayType *series, Runs runs, double rate)
{
	int count = DenseCount(series);
	int *ends = palloc((runs.count + 2) * sizeof(int));
	Contestant *contestants = palloc(count * sizeof(Contestant));
	Track *tracks = palloc(count * sizeof(Track));
	Datum *rows;
	Verdict *verdicts;

	deconstruct_array(series, ARR_ELEMTYPE(series), -1, false, TYPALIGN_DOUBLE, &rows, NULL,
					  &count);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		contestants[i] = ReadContestant(rows[i]);
		tracks[i] = ReadTrack(&contestants[i], &runs, ends);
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
				ReadRuns(PG_GETARG_ARRAYTYPE_P(1), PG_GETARG_ARRAYTYPE_P(2), PG_GETARG_BOOL(3)),
				PG_GETARG_FLOAT8(4));
	return (Datum) 0;
}
