/* Turns the stored results of a series into one point per run. */
#ifndef BENCHLOG_POINTS_H
#define BENCHLOG_POINTS_H

#include "history/readings.h"

typedef struct RunPoint
{
	RunPlace place;
	int64 first_part_id; /* of the results that it sums up */
} RunPoint;

/* Oldest first. */
typedef struct RunPoints
{
	int n;
	RunPoint *runs;
	double *values;
} RunPoints;

/* Puts them in the order of history, which GetRunPoints needs, and counts their runs. */
extern int SortReadings(Readings readings);

extern RunPoints GetRunPoints(Readings readings, int slot, RunPlace start);

#endif
