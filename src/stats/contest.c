/* Picks the runs that stand for each side, and the noise to judge their difference by. */
#include "postgres.h"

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

/* That is only a guess, which a few runs outweigh. */
#define REPEAT_DEGREES 6

/* A standard deviation with headroom, and its degrees of freedom. */
typedef struct Scatter
{
	double deviation;
	double degrees;
} Scatter;

/* The end of a history. */
typedef struct Recent
{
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

	return (Recent){noise,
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

/* The newest runs of a branch may show its newest commit. Those of one commit can only be spikes.
 */
static Sample
CurrentRuns(const Recent *contender, bool one_commit)
{
	return contender->provisional.n > 0 && !one_commit ? contender->provisional : contender->level;
}

/*
 * The baseline's newest runs may be a spike, or a change that the contender has inherited. Neither
 * is the contender's doing, so it is held against the nearer of the two levels.
 */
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

/* What a history tells of the noise, beyond what one side's own runs do. */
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

/* What the repeats of one run suggest of the noise between runs. */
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

/* The start of the stretch of residuals that all lie furthest out on one side, or -1. */
static int
FurthestStretch(const double *residuals, int n, int length)
{
	double furthest = 0;
	int found = -1;

	for (int start = 0; start + length <= n; start++)
	{
		double side = copysign(1, residuals[start]);
		double distance = INFINITY;

		for (int i = start; i < start + length; i++)
			distance = Min(distance, side * residuals[i]);
		if (distance > furthest)
		{
			furthest = distance;
			found = start;
		}
	}
	return found;
}

/* Judges the most outlying past runs as if they were the contender, to show what spikes can do. */
static void
TrySpikes(Outcome *outcome, const Noise *noise, int runs, double min_size)
{
	int n = noise->count;
	double level = noise->level / HEADROOM;
	double untried[REACH];
	double values[REACH + FEW_RUNS];

	if (noise->degrees < 3 * runs)
		return;
	memcpy(untried, noise->residuals, n * sizeof(double));
	outcome->trials = n - runs + 1;
	while (outcome->spike_count < MAX_SPIKES)
	{
		int start = FurthestStretch(untried, n, runs);

		if (start < 0)
			return;

		/* The stretch goes first. Others fill in for it, so that it faces as many as the contender.
		 */
		for (int i = 0; i < n; i++)
			values[i] = level + noise->residuals[(start + i) % n];
		memcpy(values + n, values + runs, runs * sizeof(double));
		if (fabs(RelativeChange(level, Median(values, runs))) < min_size)
			return;
		outcome->spike_p_values[outcome->spike_count++] =
			CompareSamples(values + runs, n, values, runs, (KnownNoise){0}).p_value;
		memset(untried + start, 0, runs * sizeof(double));
	}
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

/* Without noise there are no spikes, and the newest run of each side says it all. */
static Outcome
JudgeExactly(Sample baseline, Sample contender)
{
	return (Outcome){.baseline_runs = 1,
					 .contender_runs = 1,
					 .noise_from = "exact",
					 .difference = CompareSamples(&baseline.values[baseline.n - 1], 1,
												  &contender.values[contender.n - 1], 1,
												  (KnownNoise){.degrees = MIN_DEGREES})};
}

Outcome
JudgeContest(const Contest *contest)
{
	Recent before = RecentOf(contest->baseline);
	Recent after = RecentOf(contest->contender);
	Noise past =
		contest->history.n > contest->baseline.n ? RecentOf(contest->history).noise : before.noise;
	bool contender_knows_more = after.noise.degrees > past.degrees;
	const Noise *noise = contender_knows_more ? &after.noise : &past;
	Sample contender = CurrentRuns(&after, contest->one_commit);
	Sample baseline = NearerLevel(&before, contender);
	int fewer_runs = Min(baseline.n, contender.n);
	Scatter runs = HistoryScatter(noise, contender_knows_more ? contender : baseline, fewer_runs);
	Scatter repeats =
		Pool(RepeatScatter(contest->baseline_repeats), RepeatScatter(contest->contender_repeats));
	double run_degrees = runs.degrees + baseline.n + contender.n - 2;
	Outcome outcome = {.baseline_runs = baseline.n,
					   .contender_runs = contender.n,
					   .few_runs = fewer_runs <= FEW_RUNS};
	Scatter known;

	if (contest->simulated || (contest->looks_exact && IsSteady(noise, repeats)))
		return JudgeExactly(contest->baseline, contest->contender);

	repeats.degrees = Max(0, Min(repeats.degrees, REPEAT_DEGREES - run_degrees));
	known = Pool(runs, repeats);

	outcome.difference =
		CompareSamples(baseline.values, baseline.n, contender.values, contender.n,
					   (KnownNoise){known.deviation * HEADROOM, known.degrees, noise->correlation});
	if (outcome.difference.low == outcome.difference.high)
		outcome.noise_from = "exact";
	else
		outcome.noise_from = repeats.degrees > run_degrees ? "repeats" : "runs";

	/* With many runs the newest could have been a spike too, as it is in other series. */
	TrySpikes(&outcome, noise, outcome.few_runs ? fewer_runs : 1, contest->min_size);
	return outcome;
}
