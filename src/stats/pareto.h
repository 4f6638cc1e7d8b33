/* The Pareto front: the points that no other beats in every respect. */
#ifndef BENCHLOG_PARETO_H
#define BENCHLOG_PARETO_H

extern bool *ParetoFront(const double *costs, int n, int width);

#endif
