/* A against B for one stored series, using whatever is known of its noise. */
#ifndef BENCHLOG_CONTEST_H
#define BENCHLOG_CONTEST_H

#include "stats/difference.h"

#define MAX_SPIKES 3

/* Finite values. */
typedef struct Sample
{
	const double *values;
	int n;
} Sample;

typedef struct Contest
{
	Sample baseline; /* these three have a value per run, oldest first */
	Sample contender;
	Sample history;			 /* the baseline's runs and those around them; may be empty */
	Sample baseline_repeats; /* within one run; may be empty */
	Sample contender_repeats;
	bool one_commit;  /* the contender's runs are all of the same code */
	bool simulated;	  /* it has no noise, whatever its history */
	bool looks_exact; /* it has none unless it has shown some */
	double min_size;
} Contest;

typedef struct Outcome
{
	Difference difference;
	int baseline_runs;
	int contender_runs;
	const char *noise_from;

	/* How many past runs were tried in the contender's place, and the worst of them. */
	bool few_runs; /* on a side, so that spikes could explain the difference */
	int trials;
	int spike_count;
	double spike_p_values[MAX_SPIKES];
} Outcome;

/* Each side needs a run. */
extern Outcome JudgeContest(const Contest *contest);

#endif
