/* Order statistics. Every function here reorders its values, none of which may be NaN. */
#ifndef BENCHLOG_MEDIAN_H
#define BENCHLOG_MEDIAN_H

extern void SortValues(double *values, int n);
extern double NthSmallest(double *values, int n, int rank);

/* The median of five values, which stay in their order. */
static inline double
MedianOfFive(const double *v)
{
	double a = Max(Min(v[0], v[1]), Min(v[2], v[3]));
	double b = Min(Max(v[0], v[1]), Max(v[2], v[3]));

	return Max(Min(a, b), Min(Max(a, b), v[4]));
}

extern double Smallest(const double *values, int n);
extern double Largest(const double *values, int n);
extern double Median(double *values, int n);
extern void MedianInterval(double *values, int n, double confidence, double *low, double *high);

#endif
