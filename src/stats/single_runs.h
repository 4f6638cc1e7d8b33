/* The test of one or two runs, each of which may be a spike. */
#ifndef BENCHLOG_SINGLE_RUNS_H
#define BENCHLOG_SINGLE_RUNS_H

#include "stats/difference.h"
#include "stats/shifts.h"
#include "stats/track.h"

#define MAX_SINGLE_RUNS 2

/* A standard deviation and its degrees of freedom. */
typedef struct Scatter
{
	double deviation;
	double degrees;
} Scatter;

/* How far single runs stray from their level. */
typedef struct Straying
{
	bool relative;	 /* distances are logarithms of ratios; otherwise differences with headroom */
	Scatter scatter; /* spikes included */
	double tick;	 /* see FindTick */
	double furthest; /* the largest distance */
	double furthest_chance; /* that normal noise would put a run there */
	double reach[2];		/* how far down and up the runs have gone more than once */
} Straying;

/* What the runs show, before the other series are known. */
typedef struct SingleRuns
{
	Straying straying;
	int runs;
	int baseline_runs;
	double level; /* the baseline's */
	double gap;	  /* the distance of the runs' median from it */
	double proof; /* how much of that all runs agree on, beyond ticks and what they inherited */
	double normal_p_value; /* if the noise has no heavy tails */
} SingleRuns;

extern double Distance(const Straying *straying, double from, double to);
extern Straying MeasureStraying(const Track *track, const Levels *history, int end);
extern SingleRuns MeasureSingleRuns(const Straying *straying, double level, int baseline_runs,
									Sample contender, double newest);
extern void TestSingleRuns(SingleRuns *single, double shared_noise, Difference *difference);
extern bool IsFarOut(const SingleRuns *single);

#endif
