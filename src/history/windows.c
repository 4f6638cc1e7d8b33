/*
 * Finds the changes of a stored series, a window at a time. Where a window starts depends only on
 * the points before it, so a load can resume at the last one and still agree with a fresh start.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "history/points.h"
#include "stats/changes.h"

#define WINDOW_POINTS 400

/* Later changes are left to the next window, which sees more of what follows them. */
#define LAST_SETTLED 300

/* The next window starts at the last settled change, but within these positions. */
#define EARLIEST_RESTART 200
#define LATEST_RESTART 360

/* New points may move a change about this far. */
#define NEARBY_POINTS 5

/* A branch of so few runs is not searched: see benchlog_internal.can_have_changes. */
#define TOO_FEW_POINTS 3

/* The columns of benchlog_scan_windows. */
enum
{
	SERIES_ID,
	FIRST_WINDOW,
	WINDOW_NUMBER,
	WINDOW_START_TIME,
	WINDOW_START_RUN,
	WINDOW_CLOSED_AT,
	WINDOW_FIRST_PART,
	WINDOW_LEVEL,
	WINDOW_LEVEL_POINTS,
	WINDOW_NOISE,
	WINDOW_RELATIVE_NOISE,
	WINDOW_DETECTABLE,
	CHANGE_TIME,
	CHANGE_RUN,
	CHANGE_PART,
	CHANGE_RUN_BEFORE,
	CHANGE_PART_BEFORE,
	CHANGE_END_RUN,
	CHANGE_NEAR_FROM_TIME,
	CHANGE_NEAR_FROM_RUN,
	CHANGE_NEAR_TO_TIME,
	CHANGE_NEAR_TO_RUN,
	CHANGE_LEVEL_BEFORE,
	CHANGE_LEVEL_AFTER,
	CHANGE_SIZE,
	CHANGE_CONFIDENCE,
	CHANGE_PROVISIONAL,
	CHANGE_GRADUAL,
	SCAN_WIDTH
};

/* The columns of benchlog_internal.resumption. */
enum
{
	RESUMED_SERIES,
	RESUMED_SLOT,
	RESUMED_WINDOW,
	RESUMED_TIME,
	RESUMED_RUN,
	RESUMED_PART,
	RESUMED_WIDTH
};

typedef struct Window
{
	int32 series_id;
	int first_number;
	bool is_wanted; /* even if it has no changes */
	TimestampTz forked_at;

	int number;
	RunPlace start;
	const RunPoint *runs;
	const double *values;
	int n;
	bool closed;
	Change *changes;
	int change_count;
} Window;

typedef struct ScanRow
{
	Datum values[SCAN_WIDTH];
	bool nulls[SCAN_WIDTH];
} ScanRow;

static void
Set(ScanRow *row, int column, Datum value)
{
	row->values[column] = value;
	row->nulls[column] = false;
}

/* Sets a time and the run id in the column after it. */
static void
SetPlace(ScanRow *row, int column, RunPlace place)
{
	Set(row, column, TimestampTzGetDatum(place.time));
	Set(row, column + 1, Int64GetDatum(place.run_id));
}

/* A row that only says which window it is of. */
static ScanRow
NewScanRow(const Window *window)
{
	ScanRow row = {0};

	memset(row.nulls, true, sizeof(row.nulls));
	Set(&row, SERIES_ID, Int32GetDatum(window->series_id));
	Set(&row, FIRST_WINDOW, Int32GetDatum(window->first_number));
	Set(&row, WINDOW_NUMBER, Int32GetDatum(window->number));
	return row;
}

static void
SetNoise(ScanRow *row, Noise noise)
{
	Set(row, WINDOW_LEVEL, Float8GetDatum(noise.level));
	Set(row, WINDOW_LEVEL_POINTS, Int32GetDatum(noise.level_points));
	if (noise.degrees == 0)
		return;
	Set(row, WINDOW_NOISE, Float8GetDatum(noise.deviation));
	Set(row, WINDOW_RELATIVE_NOISE, Float8GetDatum(noise.relative));
	Set(row, WINDOW_DETECTABLE, Float8GetDatum(noise.detectable));
}

/* Reports a window. The noise is that of an open one. */
static void
PutWindow(ReturnSetInfo *result, const Window *window, const Levels *levels)
{
	ScanRow row = NewScanRow(window);

	/* While its branch is not searched, an edit may bring it older parts unnoticed. */
	int64 first_part_id = window->n <= TOO_FEW_POINTS ? 1 : PG_INT64_MAX;

	for (int i = 0; i < window->n; i++)
		first_part_id = Min(first_part_id, window->runs[i].first_part_id);
	SetPlace(&row, WINDOW_START_TIME, window->start);
	Set(&row, WINDOW_FIRST_PART, Int64GetDatum(first_part_id));
	if (window->closed)
		Set(&row, WINDOW_CLOSED_AT, TimestampTzGetDatum(window->runs[window->n - 1].place.time));
	else
		SetNoise(&row, MeasureNoise(levels));
	tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.nulls);
}

/* Reports a change, with the runs that are near it and nearer to no other. */
static void
PutChange(ReturnSetInfo *result, const Window *window, int index)
{
	const Change *change = &window->changes[index];
	const RunPoint *run = &window->runs[change->position];
	int from = Max(change->position - NEARBY_POINTS, 1);
	int to = Min(change->end_position + NEARBY_POINTS, window->n - 1);
	ScanRow row = NewScanRow(window);

	if (index > 0)
		from = Max(from, (change[-1].end_position + change->position) / 2 + 1);
	if (index + 1 < window->change_count)
		to = Min(to, (change->end_position + change[1].position) / 2);

	SetPlace(&row, CHANGE_TIME, run->place);
	Set(&row, CHANGE_PART, Int64GetDatum(run->first_part_id));
	Set(&row, CHANGE_RUN_BEFORE, Int64GetDatum(run[-1].place.run_id));
	Set(&row, CHANGE_PART_BEFORE, Int64GetDatum(run[-1].first_part_id));
	Set(&row, CHANGE_END_RUN, Int64GetDatum(window->runs[change->end_position].place.run_id));
	SetPlace(&row, CHANGE_NEAR_FROM_TIME, window->runs[Min(from, change->position)].place);
	SetPlace(&row, CHANGE_NEAR_TO_TIME, window->runs[Max(to, change->position)].place);
	Set(&row, CHANGE_LEVEL_BEFORE, Float8GetDatum(change->level_before));
	Set(&row, CHANGE_LEVEL_AFTER, Float8GetDatum(change->level_after));
	Set(&row, CHANGE_SIZE, Float8GetDatum(change->size));
	Set(&row, CHANGE_CONFIDENCE, Float8GetDatum(change->confidence));
	Set(&row, CHANGE_PROVISIONAL, BoolGetDatum(change->provisional));
	Set(&row, CHANGE_GRADUAL, BoolGetDatum(change->gradual));
	tuplestore_putvalues(result->setResult, result->setDesc, row.values, row.nulls);
}

/* Reports a window and its changes. Returns the position at which the next one starts. */
static int
ScanWindow(ReturnSetInfo *result, Window *window)
{
	Levels levels = FindLevels(window->values, window->n);
	int restart = EARLIEST_RESTART;

	window->changes = FindChanges(&levels, &window->change_count);
	for (int i = 0; i < window->change_count; i++)
	{
		if (window->closed && window->changes[i].position > LAST_SETTLED)
			break;
		restart = Max(restart, window->changes[i].end_position);
		if (window->runs[window->changes[i].position].place.time <= window->forked_at)
			continue;
		PutChange(result, window, i);
		window->is_wanted = true;
	}
	if (window->is_wanted)
		PutWindow(result, window, &levels);
	return Min(restart, LATEST_RESTART);
}

static void
ScanSeries(ReturnSetInfo *result, Window window, RunPoints points)
{
	for (int start = 0; start < points.n; window.number++)
	{
		CHECK_FOR_INTERRUPTS();
		window.runs = points.runs + start;
		window.values = points.values + start;
		window.closed = points.n - start >= WINDOW_POINTS;
		window.n = window.closed ? WINDOW_POINTS : points.n - start;
		start += ScanWindow(result, &window);
		if (!window.closed)
			break;
		window.start = points.runs[start].place;
	}
}

PG_FUNCTION_INFO_V1(benchlog_scan_windows);

/*
 * The changes of some series of a band on one branch. A window is reported if it was stored before,
 * has a change, or spares the next load reading a long history. Most branches thus store none.
 */
Datum
benchlog_scan_windows(PG_FUNCTION_ARGS)
{
	static const Oid types[] = {INT4OID, INT4OID, INT4OID, TIMESTAMPTZOID, INT8OID, INT8OID};
	Readings readings = GetReadings(PG_GETARG_ARRAYTYPE_P(0));
	bool wants_all = SortReadings(readings) >= WINDOW_POINTS || PG_GETARG_BOOL(3);
	int count;
	const Datum *row = GetRows(PG_GETARG_ARRAYTYPE_P(1), types, RESUMED_WIDTH, &count);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog series", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	caller = MemoryContextSwitchTo(memory);
	for (int i = 0; i < count; i++, row += RESUMED_WIDTH)
	{
		Window window = {
			.series_id = DatumGetInt32(row[RESUMED_SERIES]),
			.first_number = DatumGetInt32(row[RESUMED_WINDOW]),
			.number = DatumGetInt32(row[RESUMED_WINDOW]),
			.is_wanted = wants_all || DatumGetInt64(row[RESUMED_PART]) > 0,
			.forked_at = PG_GETARG_TIMESTAMPTZ(2),
			.start = {DatumGetTimestampTz(row[RESUMED_TIME]), DatumGetInt64(row[RESUMED_RUN])}};

		ScanSeries((ReturnSetInfo *) fcinfo->resultinfo, window,
				   GetRunPoints(readings, DatumGetInt32(row[RESUMED_SLOT]), window.start));
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return (Datum) 0;
}
