/* A against B, from one finite value per independent run. */
#ifndef BENCHLOG_DIFFERENCE_H
#define BENCHLOG_DIFFERENCE_H

typedef struct Difference
{
	double baseline; /* the medians */
	double contender;
	double change; /* relative */
	bool tested;   /* false if there are too few values for the figures below */
	double low;	   /* the 95% interval of the change */
	double high;
	double p_value;
} Difference;

/*
 * Each side needs a value. "noise" is a standard deviation known from other runs, which counts as
 * much as its degrees of freedom say; with 0 of them it is ignored.
 */
extern Difference CompareSamples(const double *baseline, int n_baseline, const double *contender,
								 int n_contender, double noise, double noise_degrees);
extern double SpikeDeviation(const double *history, int n, double level, int runs);

#endif
