/* Tells a slope, which flat levels can only follow as stairs, from real steps. */
#include "postgres.h"

#include <math.h>

#include "stats/drift.h"
#include "stats/sample.h"

/* A step that fits better than a slope by this chi-square is a step, even amid a drift. */
#define CLEAR_STEP 20

/* Shifts are placed where they look most like steps, which is worth about this much. */
#define PLACEMENT_BIAS 8

/* From the fourth on, each faint step in one direction is a less and less likely coincidence. */
#define STAIR_BIAS 3

/* The lead that a slope needs over the steps that it replaces. */
#define CLEAR_SLOPE 14

/* The chi-square that a slope through a whole series needs. */
#define SLOPE_THRESHOLD 16

/* The sum of the squared distances of n positions from their middle. */
static double
PositionSquares(double n)
{
	return n * (n * n - 1) / 12;
}

/* How much better a slope fits the start of a level than a step does, as a chi-square. */
static double
SlopeAdvantage(const Levels *levels, int level)
{
	const int *start = &levels->starts[level];

	/* A long flat stretch on one side would hide a short slope. */
	int reach = Min(REACH, (int) (1.5 * Min(start[0] - start[-1], start[1] - start[0])));
	int before = Min(reach, start[0] - start[-1]);
	int after = Min(reach, start[1] - start[0]);
	int n = before + after;
	const double *window = levels->values + *start - before;
	double clipped[2 * REACH];
	Summary left = Summarize(window, before, clipped);
	Summary right = Summarize(window + before, after, clipped);
	Moments a, b, all;
	double step, slope, both;

	Clip(window, n, CommonBounds(left, right), clipped);
	a = MomentsOf(clipped, before);
	b = MomentsOf(clipped + before, after);
	all = MomentsOf(clipped, n);

	/* What each model leaves unexplained. */
	step = a.squares + b.squares;
	slope = all.squares - all.trend * all.trend / PositionSquares(n);
	both = step - pow(a.trend + b.trend, 2) / (PositionSquares(before) + PositionSquares(after));
	return (step - slope) / (Max(both / (n - 3), 1e-12) * levels->inflation);
}

/* Whether a level lies above the one before it. */
static bool
Rises(const Levels *levels, int level)
{
	return levels->medians[level] > levels->medians[level - 1];
}

/*
 * Follows the shifts that go the same way as the one into level "first" and are not clearly steps.
 * Returns the last level of that stretch, and whether it is one drift or so many steps.
 */
int
FollowDrift(const Levels *levels, int first, bool *gradual)
{
	double lead = 0;
	int level;

	for (level = first; level < levels->count; level++)
	{
		double advantage;

		if (Rises(levels, level) != Rises(levels, first))
			break;
		advantage = SlopeAdvantage(levels, level);
		if (advantage < -CLEAR_STEP)
			break;
		lead += advantage + PLACEMENT_BIAS + STAIR_BIAS * Max(0, level - first - 2);
	}
	*gradual = lead > CLEAR_SLOPE;
	return Max(first, level - 1);
}

/* The evidence that 3 to REACH points follow a slope, less what is needed. */
double
SlopeMargin(const double *values, int n)
{
	double clipped[REACH];
	Summary summary = Summarize(values, n, clipped);
	Moments all, rest;
	double slope, unexplained;

	Clip(values, n, CommonBounds(summary, summary), clipped);
	all = MomentsOf(clipped, n);
	slope = all.trend / PositionSquares(n);
	for (int i = 0; i < n; i++)
		clipped[i] -= slope * i;
	rest = MomentsOf(clipped, n);
	unexplained = Max(rest.squares, 1e-12);
	unexplained *= VarianceInflation(rest.lagged / unexplained + 2.0 / n);
	return (n - 2) * log1p(slope * all.trend / unexplained) - SLOPE_THRESHOLD;
}

/*
 * Counts the points at the start (step 1) or the end (step -1) of a level that lie clearly between
 * it and another level. A steep ramp leaves such points, since none of its stairs is flat.
 */
int
PointsUnderWay(const Levels *levels, int level, int step, double other)
{
	int n = Min(REACH, levels->starts[level + 1] - levels->starts[level]);
	const double *edge =
		levels->values + (step > 0 ? levels->starts[level] : levels->starts[level + 1] - 1);
	double own = levels->medians[level];
	double scratch[REACH];
	double noise = 3 * Summarize(step > 0 ? edge : edge - (n - 1), n, scratch).spread;
	int count = 0;

	while (count < n / 2 && edge[count * step] > Min(own, other) + noise &&
		   edge[count * step] < Max(own, other) - noise)
		count++;
	return count;
}
