/* Picks the runs that stand for each side, and the noise to judge their difference by. */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "stats/changes.h"
#include "stats/contest.h"
#include "stats/median.h"
#include "stats/sample.h"

/*
 * Repeats within a run share its machine and its moment, so their mean is less certain than their
 * number suggests. Runs are taken to differ by this share of the deviation between repeats.
 */
#define RUN_SHARE 0.7

/* A newest commit that lies this many deviations from those before it is judged without them. */
#define DISAGREEMENT 4

/* A longer level of the contender shows its own newest change. */
#define SHORT_LEVEL 10

/* The end of a history. */
typedef struct Recent
{
	Levels levels;
	Noise noise;
	Sample level;
	Sample provisional; /* the points after the level, if they have left it */
} Recent;

static Recent
RecentOf(Sample history)
{
	Levels levels = FindLevels(history.values, history.n);
	Noise noise = MeasureNoise(&levels);
	int end = noise.level_start + noise.level_points;

	return (Recent){levels,
					noise,
					{history.values + noise.level_start, noise.level_points},
					{history.values + end, history.n - end}};
}

/* With headroom. */
static Summary
SummaryOf(Sample sample)
{
	return Summarize(WithHeadroom(sample.values, sample.n), sample.n,
					 palloc(sample.n * sizeof(double)));
}

static Scatter
Pool(Scatter a, Scatter b)
{
	double degrees = a.degrees + b.degrees;

	if (degrees == 0)
		return a;
	return (Scatter){
		hypot(a.deviation * sqrt(a.degrees / degrees), b.deviation * sqrt(b.degrees / degrees)),
		degrees};
}

/* What a history tells of the noise, with headroom, beyond what one side's own runs do. */
static Scatter
HistoryScatter(const Noise *noise, Sample side, int fewer_runs)
{
	double ratio = SummaryOf(side).median / (noise->level / HEADROOM);
	double deviation = Max(noise->deviation / HEADROOM,
						   SpikeDeviation(noise->residuals, noise->count, 0, fewer_runs));

	if (ratio > 0)
		deviation *= Min(ratio, 4);
	return (Scatter){deviation, Max(0, noise->degrees - (side.n - 1))};
}

/* What the repeats of one run suggest of the noise between runs, with headroom. */
static Scatter
RepeatScatter(Sample repeats)
{
	double *values = WithHeadroom(repeats.values, repeats.n);
	Summary summary;
	Bounds bounds;
	double deviation;

	if (repeats.n < 2)
		return (Scatter){0};

	/* Most readings of a coarse timer are equal, and the others are then no spikes. */
	summary = SummaryOf(repeats);
	for (int i = 0; i < repeats.n && summary.spread == 0; i++)
		summary.spread = fabs(values[i] - summary.median);

	bounds = CommonBounds(summary, summary);
	Clip(values, repeats.n, bounds, values);
	deviation =
		(bounds.high - bounds.low) * sqrt(MomentsOf(values, repeats.n).squares / (repeats.n - 1));
	return (Scatter){deviation * sqrt(RUN_SHARE * RUN_SHARE + 1.0 / repeats.n), repeats.n - 1};
}

/* Whether the runs and repeats of a series have shown no scatter at all. */
static bool
IsSteady(const Noise *noise, Scatter repeats)
{
	for (int i = 0; i < noise->count; i++)
		if (noise->residuals[i] != 0)
			return false;
	return repeats.deviation == 0;
}

/* A series' values on each side. */
typedef struct Sides
{
	Sample history;
	Sample baseline;
	Sample contender;
	int newest_commit; /* how many of the contender's values are of its newest commit */
} Sides;

static Sides
SplitTrack(const Runs *runs, const Track *track, const double *effects)
{
	double *values = palloc(track->n * sizeof(double));
	Sides sides = {.history = {values, track->history},
				   .baseline = {palloc(track->history * sizeof(double)), 0},
				   .contender = {values + track->history, track->n - track->history}};

	for (int i = 0; i < track->n; i++)
	{
		values[i] = effects ? track->values[i] * exp(-effects[i]) : track->values[i];
		if (i < track->history && runs->in_baseline[track->runs[i]])
			sides.baseline.values[sides.baseline.n++] = values[i];
		sides.newest_commit += track->runs[i] >= runs->newest_commit;
	}
	return sides;
}

static Sample
Newest(Sample sample, int n)
{
	return (Sample){sample.values + sample.n - n, n};
}

/* Whether the newest values of a level have left the others by more than noise is known to explain.
 */
static bool
NewestDisagree(const Track *track, const Straying *straying, Sample level, int newest,
			   double baseline)
{
	double older = MedianOf(level.values, level.n - newest);
	double newer = MedianOf(Newest(level, newest).values, newest);
	double before = Distance(straying, baseline, older);
	double after = Distance(straying, baseline, newer);

	if (fabs(after - before) <= Max(fabs(before), fabs(after)) / 2)
		return false;
	if (straying->scatter.degrees < MIN_DEGREES)
		return fabs(RelativeChange(older / HEADROOM, newer / HEADROOM)) > track->min_size;
	return fabs(after - before) > DISAGREEMENT * straying->scatter.deviation;
}

/* All runs of one commit stand for it. A branch stands for its newest commit, and those like it. */
static Sample
CurrentRuns(const Track *track, const Sides *sides, const Recent *contender,
			const Straying *straying, double baseline)
{
	int newest = sides->newest_commit;

	if (newest == sides->contender.n)
		return sides->contender;
	if (contender->provisional.n > 0)
		return Newest(sides->contender, Max(newest, contender->provisional.n));
	if (newest > 0 && newest < contender->level.n && contender->level.n < SHORT_LEVEL &&
		NewestDisagree(track, straying, contender->level, newest, baseline))
		return Newest(contender->level, newest);
	return contender->level;
}

/* The baseline's newest runs may be spikes, or a change that the contender has inherited. */
static Sample
NearerLevel(const Recent *baseline, Sample contender)
{
	double target;

	if (baseline->provisional.n == 0)
		return baseline->level;
	target = SummaryOf(contender).median;
	return fabs(SummaryOf(baseline->provisional).median - target) <
				   fabs(baseline->noise.level / HEADROOM - target) ?
			   baseline->provisional :
			   baseline->level;
}

/* An outcome with only the medians and the change. */
static Outcome
Untested(Sample baseline, Sample contender)
{
	Outcome outcome = {.baseline_runs = baseline.n, .contender_runs = contender.n};
	Difference *difference = &outcome.difference;

	difference->baseline = MedianOf(baseline.values, baseline.n);
	difference->contender = MedianOf(contender.values, contender.n);
	difference->change =
		RelativeChange(difference->baseline / HEADROOM, difference->contender / HEADROOM);
	return outcome;
}

/* Without noise there are no spikes, and the newest run of each side says it all. */
static Outcome
JudgeExactly(Sample baseline, Sample contender)
{
	return (Outcome){.baseline_runs = 1,
					 .contender_runs = 1,
					 .noise_from = NOISE_NONE,
					 .difference =
						 CompareSamples(Newest(baseline, 1).values, 1, Newest(contender, 1).values,
										1, (KnownNoise){.degrees = MIN_DEGREES})};
}

/* The repeats give only a guess, so they just make up for the runs that a short history lacks. */
static Scatter
WithRepeats(Outcome *outcome, Scatter runs, double run_degrees, Scatter repeats)
{
	repeats.degrees = Max(0, Min(repeats.degrees, SHORT_HISTORY - run_degrees));
	outcome->noise_from = repeats.degrees > run_degrees ? NOISE_REPEATS : NOISE_RUNS;
	return Pool(runs, repeats);
}

/* Measures one or two runs. They are tested once the noise of the other series is known. */
static void
MeasureFewRuns(Outcome *outcome, const Sides *sides, Sample baseline, Sample contender,
			   Straying straying, Scatter repeats)
{
	const Difference *medians = &outcome->difference;
	Scatter own = {0, contender.n - 1};

	if (straying.scatter.degrees < MIN_DEGREES)
	{
		for (int i = 0; i < contender.n; i++)
			own.deviation =
				hypot(own.deviation, Distance(&straying, medians->contender, contender.values[i]));
		own.deviation /= sqrt(Max(1, own.degrees));
		straying.scatter = Pool(straying.scatter, own);
	}
	if (straying.relative)
		repeats.deviation /= sqrt(medians->baseline) * sqrt(medians->contender) / HEADROOM;
	straying.scatter = WithRepeats(outcome, straying.scatter, straying.scatter.degrees, repeats);

	outcome->few_runs = true;
	outcome->single = MeasureSingleRuns(&straying, medians->baseline, baseline.n, contender,
										Newest(sides->baseline, 1).values[0]);
}

/* Tests the means of the two sides, with the noise of the longer history. */
static void
TestManyRuns(Outcome *outcome, Sample baseline, Sample contender, const Noise *past,
			 const Noise *after, Scatter repeats)
{
	bool contender_knows_more = after->degrees > past->degrees;
	const Noise *noise = contender_knows_more ? after : past;
	Scatter runs = HistoryScatter(noise, contender_knows_more ? contender : baseline,
								  Min(baseline.n, contender.n));
	Scatter known =
		WithRepeats(outcome, runs, runs.degrees + baseline.n + contender.n - 2, repeats);
	Difference *difference = &outcome->difference;

	*difference = CompareSamples(
		baseline.values, baseline.n, contender.values, contender.n,
		(KnownNoise){fmin(known.deviation * HEADROOM, DBL_MAX), known.degrees, noise->correlation});
	if (difference->low == difference->high)
		outcome->noise_from = NOISE_NONE;
}

/* A series that only one side has, or neither. */
static Outcome
OneSided(const Sides *sides)
{
	Outcome outcome = {0};

	if (sides->baseline.n > 0)
	{
		Noise noise = RecentOf(sides->baseline).noise;

		outcome.baseline_runs = noise.level_points;
		outcome.difference.baseline = noise.level;
	}
	if (sides->contender.n > 0)
	{
		Noise noise = RecentOf(sides->contender).noise;

		outcome.contender_runs = noise.level_points;
		outcome.difference.contender = noise.level;
	}
	return outcome;
}

static Outcome
JudgeSides(const Track *track, const Sides *sides)
{
	Recent before = RecentOf(sides->baseline);
	Recent after = RecentOf(sides->contender);
	Recent past = sides->history.n > sides->baseline.n ? RecentOf(sides->history) : before;
	Scatter repeats =
		Pool(RepeatScatter(track->baseline_repeats), RepeatScatter(track->contender_repeats));
	const Recent *longer = after.noise.degrees > past.noise.degrees ? &after : &past;
	bool borrows = past.noise.degrees < MIN_DEGREES && sides->contender.n > MAX_SINGLE_RUNS;
	int untried = Max(after.provisional.n,
					  sides->newest_commit < sides->contender.n ? sides->newest_commit : 0);
	Straying straying = borrows ? MeasureStraying(track, &after.levels, after.levels.n - untried) :
								  MeasureStraying(track, &past.levels, past.levels.n);
	Sample contender = CurrentRuns(track, sides, &after, &straying, before.noise.level);
	Sample baseline = NearerLevel(&before, contender);
	Outcome outcome = Untested(baseline, contender);

	if (track->looks_exact && IsSteady(&longer->noise, repeats))
		return JudgeExactly(sides->baseline, sides->contender);

	outcome.single.straying = straying;

	if (contender.n <= MAX_SINGLE_RUNS)
		MeasureFewRuns(&outcome, sides, baseline, contender, straying, repeats);
	else
		TestManyRuns(&outcome, baseline, contender, &past.noise, &after.noise, repeats);
	return outcome;
}

Outcome
JudgeContest(const Runs *runs, const Track *track, const double *effects)
{
	Sides sides = SplitTrack(runs, track, effects);
	Outcome outcome;

	if (sides.baseline.n == 0 || sides.contender.n == 0)
		return OneSided(&sides);
	if (track->exact)
		return JudgeExactly(sides.baseline, sides.contender);

	outcome = JudgeSides(track, &sides);
	if (effects)
	{
		double measured =
			MedianOf(track->values + track->n - outcome.contender_runs, outcome.contender_runs);

		outcome.follows_runner = true;
		outcome.runner_change = measured / outcome.difference.contender - 1;
		outcome.difference.contender = measured;
	}
	return outcome;
}
