/* The Mann-Whitney U test. */
#ifndef BENCHLOG_MANN_WHITNEY_H
#define BENCHLOG_MANN_WHITNEY_H

/* The two-sided p-value. Each sample needs a value, none may be NaN, and both end up sorted. */
extern double MannWhitney(double *a, int n_a, double *b, int n_b);

#endif
