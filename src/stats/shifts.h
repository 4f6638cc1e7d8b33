/* The second stage of change detection: the shifts that stand up to a test. */
#ifndef BENCHLOG_SHIFTS_H
#define BENCHLOG_SHIFTS_H

/* A shift is judged by at most this many points on each side. */
#define REACH 200

/* A series cut into flat levels. Level i runs from starts[i] up to starts[i + 1]. */
typedef struct Levels
{
	const double *values; /* with headroom */
	int n;
	int count;
	int *starts;
	double *medians;
	double *confidences; /* in the shift that starts each level */
	double inflation;	 /* what correlated noise multiplies the variance of a mean by */
} Levels;

extern Levels FindLevels(const double *values, int n);
extern double Confidence(double margin);
extern double VarianceInflation(double correlation);
extern double SmallestShift(int before, int after, int n, double inflation);

#endif
