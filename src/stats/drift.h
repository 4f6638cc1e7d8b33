/* Tells a slope, which flat levels can only follow as stairs, from real steps. */
#ifndef BENCHLOG_DRIFT_H
#define BENCHLOG_DRIFT_H

#include "stats/shifts.h"

extern int FollowDrift(const Levels *levels, int first, bool *gradual);
extern int PointsUnderWay(const Levels *levels, int level, int step, double other);
extern double SlopeMargin(const double *values, int n);

#endif
