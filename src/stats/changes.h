/* Where the level of a history changes, and what its noise is. All values must be finite. */
#ifndef BENCHLOG_CHANGES_H
#define BENCHLOG_CHANGES_H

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
	int degrees; /* of freedom; if it is 0, the figures below are unknown */
	double deviation;
	double relative;
	double detectable; /* the smallest relative change that ten more points would reveal */
} Noise;

/* Both need at least one value, and leave their working memory in the current context. */
extern Change *FindChanges(const double *values, int n, int *count);
extern Noise MeasureNoise(const double *values, int n);

#endif
