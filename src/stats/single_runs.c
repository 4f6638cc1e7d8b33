/*
 * One or two runs cannot be averaged out of a spike, so nothing is clipped here. The noise is that
 * of the recent runs with their spikes, and each of two runs must stand out from it by itself.
 */
#include "postgres.h"

#include <math.h>

#include "stats/flips.h"
#include "stats/median.h"
#include "stats/sample.h"
#include "stats/single_runs.h"
#include "stats/student.h"
#include "stats/tick.h"

/* One freak must not blind a series. It counts as this many times the next largest distance. */
#define FREAK 3

/* Single runs have tails at least as heavy as Student's t with so many degrees of freedom. */
#define HEAVY_TAILS 7

/* The second value's distance from the first. */
double
Distance(const Straying *straying, double from, double to)
{
	return straying->relative ? log(to) - log(from) : to / HEADROOM - from / HEADROOM;
}

/* The root of the sum of squares of distances that end in the largest, without overflow. */
static double
Length(const double *distances, int n)
{
	double squares = 0;

	if (n == 0 || distances[n - 1] == 0)
		return 0;
	for (int i = 0; i < n; i++)
		squares += (distances[i] / distances[n - 1]) * (distances[i] / distances[n - 1]);
	return distances[n - 1] * sqrt(squares);
}

/* Sets the scatter, and the furthest run, from the sizes of the distances. */
static void
MeasureDistances(Straying *straying, double *distances, int n, int degrees)
{
	double rest, largest;

	straying->scatter.degrees = degrees;
	straying->furthest_chance = 1;
	if (degrees == 0)
		return;

	/* This leaves the largest two at the end. */
	NthSmallest(distances, n, Max(0, n - 2));
	rest = Length(distances, n - 1);
	largest = straying->furthest = distances[n - 1];
	if (degrees > MIN_DEGREES && largest > 0)
	{
		straying->furthest_chance = StudentTails(largest / rest * sqrt(degrees - 1), degrees - 1);
		if (rest > 0)
			largest = Min(largest, FREAK * distances[n - 2]);
	}
	straying->scatter.deviation = hypot(rest, largest) / sqrt(degrees);
}

/* A level that the series keeps flipping to is noise around the current one. */
static double
CentreOf(const Levels *history, int level)
{
	int last = history->count - 1;
	double current = history->medians[last];
	double own = history->medians[level];

	/* The contender would make one more flip. */
	if (CountFlips(history->medians, history->count, last, current, own) + 1 >= MIN_FLIPS)
		return current * HEADROOM;
	return own * HEADROOM;
}

/* From the recent points before "end" of a track's history, out of which the runners were taken. */
Straying
MeasureStraying(const Track *track, const Levels *history, int end)
{
	Straying straying = {.relative = true, .tick = FindTick(track)};
	int start = Max(0, end - RECENT_RUNS);
	int n = end - start;
	int degrees = n;
	double distances[RECENT_RUNS];

	for (int i = 0; i < track->n; i++)
		straying.relative &= track->values[i] / HEADROOM > 0;

	for (int level = 0; level < history->count; level++)
	{
		int from = Max(history->starts[level], start);
		int to = Min(history->starts[level + 1], end);
		double centre = from < to ? CentreOf(history, level) : 0;

		degrees -= from < to;
		for (int i = from; i < to; i++)
			distances[i - start] = fabs(Distance(&straying, centre, history->values[i] * HEADROOM));
	}
	MeasureDistances(&straying, distances, n, degrees);

	memcpy(distances, history->values + start, n * sizeof(double));
	straying.reach[0] = NthSmallest(distances, n, Min(1, n - 1)) * HEADROOM;
	straying.reach[1] = NthSmallest(distances, n, Max(0, n - 2)) * HEADROOM;
	return straying;
}

/*
 * The baseline's newest value may be a spike, or a change that the contender has inherited. Neither
 * is the contender's doing, so only what goes beyond that value proves anything.
 */
SingleRuns
MeasureSingleRuns(const Straying *straying, double level, int baseline_runs, Sample contender,
				  double newest)
{
	SingleRuns single = {.straying = *straying, contender.n, baseline_runs, level};
	double middle = MedianOf(contender.values, contender.n);
	double side = middle > single.level ? 1 : -1;
	double from = side * newest > side * single.level ? newest : single.level;
	double agreed =
		side * Min(side * contender.values[0], side * contender.values[contender.n - 1]);

	single.gap = Distance(straying, single.level, middle);
	from += side * straying->tick;
	if (side * agreed > side * from)
		single.proof = fabs(Distance(straying, from, agreed));
	return single;
}

/* The relative change that a distance from the baseline's level stands for. */
static double
ChangeAt(const SingleRuns *single, double distance)
{
	if (single->straying.relative)
		return expm1(distance);
	return distance == 0 ? 0 : distance / fabs(single->level / HEADROOM);
}

/* Sets the p-values and the interval. The shared noise is relative, and adds to the series' own. */
void
TestSingleRuns(SingleRuns *single, double shared_noise, Difference *difference)
{
	Scatter scatter = single->straying.scatter;
	double deviation = hypot(scatter.deviation, single->straying.relative ? shared_noise : 0);
	double degrees = Min(scatter.degrees, HEAVY_TAILS);
	double t, radius;

	difference->tested = scatter.degrees >= MIN_DEGREES;
	if (!difference->tested)
		return;

	t = single->proof == 0 ? 0 : single->proof / deviation / sqrt(1 + 1.0 / single->baseline_runs);
	difference->p_value = StudentTails(t, degrees);
	single->normal_p_value = StudentTails(t, scatter.degrees);

	radius = StudentLimit(INTERVAL_TAILS, degrees) * deviation *
			 sqrt(1.0 / single->runs + 1.0 / single->baseline_runs);
	difference->low = difference->high = difference->change;
	if (radius == 0)
		return;
	difference->low = Min(difference->change, ChangeAt(single, single->gap - radius));
	difference->high = Max(difference->change, ChangeAt(single, single->gap + radius));
}

/* Whether the runs are at double or half the level, and further than the series has a habit of. */
bool
IsFarOut(const SingleRuns *single)
{
	const Straying *straying = &single->straying;

	return straying->relative && single->proof >= M_LN2 &&
		   single->proof >
			   fabs(Distance(straying, single->level, straying->reach[single->gap > 0]));
}
