/* Order statistics. Every function here reorders its values, none of which may be NaN. */
#ifndef BENCHLOG_MEDIAN_H
#define BENCHLOG_MEDIAN_H

extern void SortValues(double *values, int n);
extern double NthSmallest(double *values, int n, int rank);
extern double Median(double *values, int n);
extern void MedianInterval(double *values, int n, double confidence, double *low, double *high);

#endif
