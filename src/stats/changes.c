/* Reads changes and noise off the levels of a history. */
#include "postgres.h"

#include <math.h>

#include "stats/candidates.h"
#include "stats/changes.h"
#include "stats/drift.h"
#include "stats/flips.h"
#include "stats/median.h"
#include "stats/sample.h"
#include "stats/shifts.h"
#include "stats/student.h"

/* A current level with fewer points borrows the noise of the levels before it. */
#define ENOUGH_FOR_NOISE 40

/* The points that a change is given to show itself in, for Noise.detectable. */
#define POINTS_TO_DETECT 10

/* Two as a rule. Among many spikes, a few more points may still fall short of a level. */
#define MAX_PROVISIONAL_POINTS 5

/* A provisional change is at least this many deviations, and at most this likely to be noise. */
#define PROVISIONAL_DEVIATIONS 6
#define PROVISIONAL_CHANCE 0.001

/* The recent points' distances from their levels. */
typedef struct Residuals
{
	double level; /* the current one */
	int n;
	int degrees;
	double values[REACH];
	double deviation;
	double inflation;
} Residuals;

/* A change between two levels that have headroom. */
static Change
NewChange(int position, int end_position, double before, double after)
{
	return (Change){.position = position,
					.end_position = end_position,
					.level_before = before * HEADROOM,
					.level_after = after * HEADROOM,
					.size = RelativeChange(before, after)};
}

/* Sets the deviation and inflation, with spikes cut off. */
static void
MeasureResiduals(Residuals *residuals)
{
	int n = residuals->n;
	double scratch[REACH];
	double limit;
	Moments moments;

	for (int i = 0; i < n; i++)
		scratch[i] = fabs(residuals->values[i]);

	/* A coarse timer repeats one value more than half of the time, and yet has noise. */
	limit = 3 * MAD_TO_DEVIATION * NthSmallest(scratch, n, n / 2);
	limit = fmax(limit, NthSmallest(scratch, n, (n - 1) * 9 / 10));

	Clip(residuals->values, n, (Bounds){-limit, limit}, scratch);
	moments = MomentsOf(scratch, n);
	residuals->deviation = 0;
	residuals->inflation = 1;
	if (moments.squares > 0)
	{
		residuals->deviation = 2 * limit * sqrt(moments.squares / residuals->degrees);
		residuals->inflation = VarianceInflation(moments.lagged / moments.squares);
	}
}

/* The residuals of the history without some of its newest points. */
static void
RecentResiduals(const Levels *levels, int left_out, Residuals *residuals)
{
	int current = levels->count - 1;
	int end = levels->n - left_out;
	int start = Max(levels->starts[current], end - REACH);

	memcpy(residuals->values, levels->values + start, (end - start) * sizeof(double));
	residuals->level = left_out == 0 && start == levels->starts[current] ?
						   levels->medians[current] :
						   Median(residuals->values, end - start);
	residuals->n = residuals->degrees = 0;
	for (int level = current; level >= 0 && residuals->n < ENOUGH_FOR_NOISE; level--)
	{
		double centre = level == current ? residuals->level : levels->medians[level];

		/* Noise mostly grows with the level. Around zero, the ratio of levels means nothing. */
		double ratio = residuals->level / centre;
		double scale = ratio > 0 ? Min(ratio, 4) : 1;

		while (end > levels->starts[level] && residuals->n < REACH)
			residuals->values[residuals->n++] = scale * (levels->values[--end] - centre);
		residuals->degrees = residuals->n - (current - level + 1);
	}
	MeasureResiduals(residuals);
}

/* The chance that noise and spikes put the newest points so far out, or 1 if they are not far. */
static double
ChanceOfNewest(const Levels *levels, int points, const Residuals *residuals)
{
	const double *newest = levels->values + levels->n - points;
	double direction = copysign(1, newest[0] - residuals->level);
	double gap = INFINITY;
	int spikes = 0;

	for (int i = 0; i < points; i++)
		gap = Min(gap, direction * (newest[i] - residuals->level));
	if (gap <= PROVISIONAL_DEVIATIONS * residuals->deviation)
		return 1;

	/* Spikes vary a lot in size, so a far smaller one is a precedent. */
	for (int i = 0; i < residuals->n; i++)
		spikes += fabs(residuals->values[i]) > gap * 0.4;
	return pow((double) spikes / residuals->n, points) +
		   StudentTails(gap / residuals->deviation * sqrt(EffectivePoints(residuals->n, points)),
						residuals->degrees);
}

/*
 * Whether over a tenth of the recent points lie beyond the newest on each side. It is then within
 * four of RecentResiduals' deviations, however many points that leaves out, and counting costs far
 * less.
 */
static bool
NewestIsOrdinary(const Levels *levels)
{
	int last = levels->n - 1;
	int start = Max(levels->starts[levels->count - 1], last - REACH);
	int end = levels->n - MAX_PROVISIONAL_POINTS;
	int below = 0;
	int above = 0;

	if (levels->count > 1 && end - start < ENOUGH_FOR_NOISE)
		return false;
	for (int i = start; i < end; i++)
	{
		below += levels->values[i] <= levels->values[last];
		above += levels->values[i] >= levels->values[last];
	}
	return Min(below, above) > (last - start) / 10 + 2;
}

/* Looks for a shift that is too new to have made a level. */
static bool
FindProvisional(const Levels *levels, Change *change)
{
	int spare = levels->n - levels->starts[levels->count - 1] - MIN_LEVEL_POINTS;
	double scratch[MAX_PROVISIONAL_POINTS];
	Residuals residuals;

	if (NewestIsOrdinary(levels))
		return false;
	for (int points = Min(spare, MAX_PROVISIONAL_POINTS); points > 0; points--)
	{
		int position = levels->n - points;
		double chance;

		RecentResiduals(levels, points, &residuals);
		chance = ChanceOfNewest(levels, points, &residuals);
		if (chance < PROVISIONAL_CHANCE)
		{
			*change = NewChange(position, position, residuals.level,
								Summarize(levels->values + position, points, scratch).median);
			change->confidence = 1 - chance;
			change->provisional = true;
			return true;
		}
	}
	return false;
}

/* The change that leads into level "first" and goes on to level "last". */
static Change
ChangeAcross(const Levels *levels, int first, int last, bool gradual)
{
	double before = levels->medians[first - 1];
	double after = levels->medians[last];
	int leaving = PointsUnderWay(levels, first - 1, -1, after);
	int arriving = PointsUnderWay(levels, last, 1, before);
	Change change = NewChange(levels->starts[first], levels->starts[last], before, after);

	if (gradual || leaving + arriving > MIN_LEVEL_POINTS)
	{
		change.gradual = true;
		change.position -= leaving;
		change.end_position += arriving;
	}
	for (int level = first; level <= last; level++)
		change.confidence = Max(change.confidence, levels->confidences[level]);
	return change;
}

/* Looks for a drift through the whole of a short history, which has no flat level to leave. */
static bool
FindSteadySlope(const Levels *levels, Change *change)
{
	int n = levels->n;
	int edge = Max(MIN_LEVEL_POINTS, n / 8);
	double scratch[REACH];
	double margin;

	if (levels->count > 1 || n < 2 * edge || n > REACH)
		return false;

	margin = SlopeMargin(levels->values, n);
	if (margin < 0)
		return false;

	*change = NewChange(edge, n - edge, Summarize(levels->values, edge, scratch).median,
						Summarize(levels->values + n - edge, edge, scratch).median);
	change->confidence = Confidence(margin);
	change->gradual = true;
	return change->size != 0;
}

/*
 * Drops the changes that only flip between levels, and returns how many are left. The home is the
 * level of the last change that was kept. A series that settles elsewhere has changed after all.
 */
static int
DropFlips(Change *changes, int count, int n)
{
	double *levels = palloc_extended((count + 1) * sizeof(double), MCXT_ALLOC_HUGE);
	double home = levels[0] = changes[0].level_before;
	int confirmed = count - changes[count - 1].provisional;
	bool away = false;
	int kept = 0;

	for (int i = 0; i < count; i++)
		levels[i + 1] = changes[i].level_after;
	for (int i = 0; i < count; i++)
	{
		double level = levels[i + 1];
		int stay = (i + 1 < count ? changes[i + 1].position : n) - changes[i].position;
		int known = changes[i].provisional ? count : confirmed;

		if (away && fabs(level - home) < fabs(level - levels[i]) / 3)
			away = false;
		else if (stay <= MAX_VISIT_POINTS &&
				 CountFlips(levels, known + 1, i + 1, home, level) >= MIN_FLIPS)
			away = true;
		else
		{
			changes[kept++] = changes[i];
			home = level;
			away = false;
		}
	}
	return kept;
}

/* The changes of a history, oldest first. */
Change *
FindChanges(const Levels *levels, int *count)
{
	Change *changes = palloc_extended(levels->count * sizeof(Change), MCXT_ALLOC_HUGE);

	*count = 0;
	for (int first = 1, last; first < levels->count; first = last + 1)
	{
		bool gradual;

		last = FollowDrift(levels, first, &gradual);
		for (int from = first, to; from <= last; from = to + 1)
		{
			to = gradual ? last : from;
			if (levels->medians[from - 1] != levels->medians[to])
				changes[(*count)++] = ChangeAcross(levels, from, to, gradual);
		}
	}
	if (FindProvisional(levels, &changes[*count]) || FindSteadySlope(levels, &changes[*count]))
		(*count)++;
	if (*count >= MIN_FLIPS)
		*count = DropFlips(changes, *count, levels->n);
	return changes;
}

/* The current level of a history, and the noise around it. */
Noise
MeasureNoise(const Levels *levels)
{
	Change provisional;
	int end = FindProvisional(levels, &provisional) ? provisional.position : levels->n;
	Noise noise = {.level_start = levels->starts[levels->count - 1]};
	Residuals residuals;

	RecentResiduals(levels, levels->n - end, &residuals);
	noise.level_points = end - noise.level_start;
	noise.level = residuals.level * HEADROOM;
	noise.count = residuals.n;
	noise.residuals = palloc(residuals.n * sizeof(double));
	memcpy(noise.residuals, residuals.values, residuals.n * sizeof(double));
	noise.degrees = residuals.degrees;
	noise.deviation = residuals.deviation * HEADROOM;
	noise.correlation = (residuals.inflation - 1) / (residuals.inflation + 1);
	if (residuals.deviation > 0)
		noise.relative = residuals.deviation / fabs(residuals.level);
	noise.detectable =
		noise.relative * SmallestShift(Min(noise.level_points, REACH), POINTS_TO_DETECT,
									   end + POINTS_TO_DETECT, residuals.inflation);
	return noise;
}
