/* The level and noise of peers, of which up to half may have fallen behind. */
#ifndef BENCHLOG_CROWD_H
#define BENCHLOG_CROWD_H

/* Scores are logarithms of speeds. A peer within this much of the level has not fallen behind. */
#define LEAST_LAG 0.05

/* Of two that differ, neither is the odd one. */
#define FEWEST_PEERS 3

typedef struct Crowd
{
	double level;
	double noise; /* the standard deviation of one more peer from the level */
	int size;	  /* without those that stand apart */
} Crowd;

extern Crowd FindCrowd(double *scores, int n);
extern double NoiseBelow(const double *scores, int n);
extern double NoisesByChance(Crowd crowd, double risk);
extern double BinomialTail(int hits, int tries, double chance);

#endif
