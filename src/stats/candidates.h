/* The first stage of change detection: a generous guess at where the level shifts. */
#ifndef BENCHLOG_CANDIDATES_H
#define BENCHLOG_CANDIDATES_H

/* The fewest points that make a level. Anything shorter is a spike. */
#define MIN_LEVEL_POINTS 3

extern int ProposeShifts(const double *values, int n, int *positions);

#endif
