/*
 * A shared runner has a speed, which moves every series alike, and a kind, which suits some series
 * more than others. The speed of a run is the median shift of its series. Its kind is read from the
 * past runs in which the series stood most like they do in this one.
 *
 * All figures are logarithms of costs, so more is worse. NaN stands for no value.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "stats/kinds.h"
#include "stats/median.h"
#include "stats/runner.h"
#include "stats/sample.h"
#include "stats/shifts.h"

/* A shorter history cannot show whether a series follows its runner. */
#define MIN_RUNS 6

/* A series follows its runner if taking that out leaves less than this share of its jitter. */
#define FOLLOWS 0.8

typedef struct Grid
{
	const Runs *runs;
	int count;
	int *members;	 /* each row's place among the tracks */
	double **rows;	 /* for each series and run, the distance from the series' level */
	double *speeds;	 /* for each run */
	double *scratch; /* with room for a row or a column */
} Grid;

/* The median of a run's values, as each of them sees the others. */
typedef struct Middle
{
	double median;
	double without_lower;
	double without_higher;
} Middle;

/* Whether a series can say anything of its runner. One that never varies cannot. */
static bool
IsMember(const Track *track)
{
	bool varies = false;

	if (track->exact || track->worse == 0 || track->history < MIN_RUNS)
		return false;
	for (int i = 0; i < track->n; i++)
	{
		if (track->values[i] <= 0)
			return false;
		varies |= i > 1 && i < track->history && track->values[i] != track->values[i - 1];
	}
	return varies;
}

/* A series' costs, less their recent median. */
static double *
NewRow(const Grid *grid, const Track *track)
{
	double *row = palloc(grid->runs->count * sizeof(double));
	int recent = Min(track->history, RECENT_RUNS);
	double centre;

	memcpy(grid->scratch, track->values + track->history - recent, recent * sizeof(double));
	centre = log(Median(grid->scratch, recent));
	for (int run = 0; run < grid->runs->count; run++)
		row[run] = NAN;
	for (int i = 0; i < track->n; i++)
		row[track->runs[i]] = track->worse * (log(track->values[i]) - centre);
	return row;
}

/* It is NaN for a run with too few series. */
static Middle
MiddleOfRun(const Grid *grid, int run)
{
	double *column = grid->scratch;
	double below, median, above;
	int n = 0;

	CHECK_FOR_INTERRUPTS();
	for (int row = 0; row < grid->count; row++)
		if (!isnan(grid->rows[row][run]))
			column[n++] = grid->rows[row][run];
	if (n < MIN_SERIES)
		return (Middle){NAN, NAN, NAN};

	/* The middle pair, or the two beside the middle value. */
	median = NthSmallest(column, n, n / 2);
	below = Largest(column, n / 2);
	if (n % 2 == 0)
		return (Middle){(below + median) / 2, median, below};
	above = Smallest(column + n / 2 + 1, n / 2);
	return (Middle){median, (median + above) / 2, (below + median) / 2};
}

/* Sets the level of a row at each run. The contender's runs get the last one. */
static void
FindRowLevels(const Grid *grid, const double *row, double *levels)
{
	int n = CopyPresent(row, grid->runs->history, grid->scratch);
	Levels found;

	memset(levels, 0, grid->runs->count * sizeof(double));
	if (n == 0)
		return;
	found = FindLevels(grid->scratch, n);
	for (int run = 0, point = 0, level = 0; run < grid->runs->count; run++)
	{
		if (!isnan(row[run]) && point < n && point++ == found.starts[level + 1])
			level++;
		levels[run] = found.medians[level] * HEADROOM;
	}
}

/* Takes each series' own steps out of its row, or the runs before a step would pass for a kind. */
static void
RemoveSteps(const Grid *grid)
{
	int count = grid->runs->count;
	double *levels = palloc(count * sizeof(double));
	MemoryContext work = AllocSetContextCreate(CurrentMemoryContext, "benchlog runner levels",
											   ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(work);

	for (int row = 0; row < grid->count; row++)
	{
		FindRowLevels(grid, grid->rows[row], levels);
		for (int run = 0; run < count; run++)
			grid->rows[row][run] -= levels[run];
		MemoryContextReset(work);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(work);
}

/* Only extremes need the costly test. */
static bool
IsNormalWithout(double value, double effect)
{
	return (value > 1e-100 && value < 1e100 && fabs(effect) < 100) ||
		   isnormal(value * exp(-effect));
}

/* Whether taking effects out of a track brings its recent values closer together. */
static bool
Follows(const Track *track, const double *effects)
{
	double before = 0;
	double after = 0;
	int first = Max(1, track->history - RECENT_RUNS);
	double previous = log(track->values[first - 1]);

	for (int i = 0; i < track->n; i++)
		if (!IsNormalWithout(track->values[i], effects[i]))
			return false;
	for (int i = first; i < track->history; i++)
	{
		double current = log(track->values[i]);
		double step = current - previous;

		previous = current;
		before += fabs(step);
		after += fabs(step - effects[i] + effects[i - 1]);
	}
	return after < FOLLOWS * before;
}

/*
 * Turns a row of effects into one for each value of a track, or NULL. They are measured from those
 * of the baseline's runs at the suite's current level, so that its values stay what they were.
 */
static double *
EffectsOn(const Grid *grid, const Track *track, const double *row, const double *suite_levels)
{
	double *effects = palloc(track->n * sizeof(double));
	double level = NAN;
	double centre;
	int n = 0;

	for (int i = track->history - 1; i >= 0; i--)
	{
		int run = track->runs[i];

		if (!grid->runs->in_baseline[run] || isnan(row[run]))
			continue;
		if (n > 0 && suite_levels[run] != level)
			break;
		level = suite_levels[run];
		grid->scratch[n++] = row[run];
	}
	if (n == 0)
		return NULL;
	centre = Median(grid->scratch, n);
	for (int i = 0; i < track->n; i++)
		effects[i] = isnan(row[track->runs[i]]) ? 0 : track->worse * (row[track->runs[i]] - centre);
	return Follows(track, effects) ? effects : NULL;
}

/* The speed of each run, less what its kind of runner explains. */
static Track *
SuiteTrack(const Grid *grid, const Kinds *kinds, const double *levels)
{
	int count = grid->runs->count;
	double *row = palloc(count * sizeof(double));
	double *removed = palloc(count * sizeof(double));
	Track *suite = palloc(sizeof(Track));

	for (int run = 0; run < count; run++)
		row[run] = grid->speeds[run] - levels[run];
	RemoveKinds(kinds, -1, row, removed);

	*suite = (Track){.runs = palloc(count * sizeof(int)), .values = row, .worse = 1};
	for (int run = 0; run < count; run++)
	{
		double cost = exp(row[run] + levels[run]);

		if (!isnormal(cost))
			continue;
		suite->history += run < grid->runs->history;
		suite->runs[suite->n] = run;
		suite->values[suite->n++] = cost;
	}
	return suite;
}

static Grid
NewGrid(const Runs *runs, const Track *tracks, int count)
{
	Grid grid = {.runs = runs,
				 .members = palloc(count * sizeof(int)),
				 .rows = palloc(count * sizeof(double *)),
				 .speeds = palloc0(runs->count * sizeof(double)),
				 .scratch = palloc(Max(count, runs->count) * sizeof(double))};

	for (int i = 0; i < count; i++)
	{
		if (!IsMember(&tracks[i]))
			continue;
		grid.rows[grid.count] = NewRow(&grid, &tracks[i]);
		grid.members[grid.count++] = i;
	}
	return grid;
}

/* Moves what the series of each run share into its speed. */
static void
RemoveSpeeds(const Grid *grid)
{
	for (int run = 0; run < grid->runs->count; run++)
	{
		double shift = MiddleOfRun(grid, run).median;

		grid->speeds[run] += shift;
		for (int row = 0; row < grid->count; row++)
			grid->rows[row][run] -= shift;
	}
}

/* For each series and run: the speed, the kind, and the shift that the other series then share. */
static double **
RowsOfEffects(const Grid *grid, const Kinds *kinds)
{
	double **effects = palloc(grid->count * sizeof(double *));

	for (int row = 0; row < grid->count; row++)
	{
		effects[row] = palloc(grid->runs->count * sizeof(double));
		RemoveKinds(kinds, row, grid->rows[row], effects[row]);
	}
	for (int run = 0; run < grid->runs->count; run++)
	{
		Middle rest = MiddleOfRun(grid, run);

		for (int row = 0; row < grid->count; row++)
			effects[row][run] +=
				grid->speeds[run] +
				(grid->rows[row][run] > rest.median ? rest.without_higher : rest.without_lower);
	}
	return effects;
}

Track *
ExplainRunners(const Runs *runs, const Track *tracks, int count, double **effects)
{
	Grid grid = NewGrid(runs, tracks, count);
	double *suite_levels;
	const Kinds *kinds;
	double **rows;

	if (grid.count < MIN_SERIES)
		return NULL;

	/* Steps blur the speeds, and the speeds hide steps. */
	RemoveSpeeds(&grid);
	RemoveSteps(&grid);
	RemoveSpeeds(&grid);
	suite_levels = palloc(runs->count * sizeof(double));
	FindRowLevels(&grid, grid.speeds, suite_levels);

	kinds = MatchRuns(runs, grid.rows, grid.count);
	rows = RowsOfEffects(&grid, kinds);
	for (int row = 0; row < grid.count; row++)
	{
		int member = grid.members[row];

		effects[member] = EffectsOn(&grid, &tracks[member], rows[row], suite_levels);
	}
	return SuiteTrack(&grid, kinds, suite_levels);
}
