/*
 * A test of whole levels can change its mind: a later return to the old level counts against a
 * short new one. These steps rest only on the points up to the first few of the new level, so no
 * later point takes them back.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stats/candidates.h"
#include "stats/clear_steps.h"
#include "stats/sample.h"

/* The points of the old level that must be flat, unless another clear step starts it. */
#define POINTS_BEFORE 6

/* The empty band between the two levels is this many times as wide as either. */
#define CLEARANCE 3

/* Each brief visit to the other side among so many points before the step asks for one more after.
 */
#define LOOK_BACK 40

static Bounds
RangeOf(const double *values, int n)
{
	Bounds range = {values[0], values[0]};

	for (int i = 1; i < n; i++)
		range = (Bounds){Min(range.low, values[i]), Max(range.high, values[i])};
	return range;
}

/* How often the values cross a border and are back too soon to have made a level. */
static int
ShortVisits(const double *values, int n, double border)
{
	int visits = 0;
	int crossed = 0;

	for (int i = 1; i < n; i++)
	{
		if ((values[i] > border) == (values[i - 1] > border))
			continue;
		visits += i - crossed < MIN_LEVEL_POINTS;
		crossed = i;
	}
	return visits;
}

static bool
AreApart(const double *step, int points_before, int points_after)
{
	Bounds before = RangeOf(step - points_before, points_before);
	Bounds after = RangeOf(step, points_after);
	double band = Max(after.low - before.high, before.low - after.high);

	return band > CLEARANCE * Max(before.high - before.low, after.high - after.low);
}

static bool
IsClearStep(const double *values, int n, int position, int points_before)
{
	const double *step = values + position;
	int seen = Min(position, LOOK_BACK);
	int points_after;

	/* These two tests rule out most points cheaply. */
	if (fabs(step[0] - step[-1]) <=
			CLEARANCE * Max(fabs(step[1] - step[0]), fabs(step[-1] - step[-2])) ||
		!AreApart(step, points_before, MIN_LEVEL_POINTS))
		return false;

	points_after = MIN_LEVEL_POINTS + ShortVisits(step - seen, seen, step[-1] / 2 + step[0] / 2);
	return position + points_after <= n && AreApart(step, points_before, points_after);
}

int
FindClearSteps(const double *values, int n, int *positions)
{
	int count = 0;

	for (int position = POINTS_BEFORE; position <= n - MIN_LEVEL_POINTS; position++)
	{
		int since = count > 0 ? position - positions[count - 1] : position;

		CHECK_FOR_INTERRUPTS();
		if (since >= MIN_LEVEL_POINTS &&
			IsClearStep(values, n, position, Min(since, POINTS_BEFORE)))
			positions[count++] = position;
	}
	return count;
}
