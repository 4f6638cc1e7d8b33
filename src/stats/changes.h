/* Where the level of a history changes, and what its noise is. All values must be finite. */
#ifndef BENCHLOG_CHANGES_H
#define BENCHLOG_CHANGES_H

#include "stats/shifts.h"

typedef struct Change
{
	int position;	  /* 0-based, of the first point of the new level */
	int end_position; /* where a drift reaches its last level; otherwise the same */
	double level_before;
	double level_after;
	double size;
	double confidence;
	bool provisional;
	bool gradual;
} Change;

typedef struct Noise
{
	int level_start; /* the current level; provisional points after it are not part of it */
	int level_points;
	double level;
	double *residuals; /* of the recent points from their levels, with headroom */
	int count;
	int degrees; /* of freedom; if it is 0, the figures below are unknown */
	double deviation;
	double correlation; /* between neighbours; not negative */
	double relative;
	double detectable; /* the smallest relative change that ten more points would reveal */
} Noise;

/* Both leave their working memory in the current context. */
extern Change *FindChanges(const Levels *levels, int *count);
extern Noise MeasureNoise(const Levels *levels);

#endif
