/* Finds the crowd among peers by clipping, and says how far one may stray from it by chance. */
#include "postgres.h"

#include <math.h>

#include "stats/crowd.h"
#include "stats/median.h"
#include "stats/student.h"

/* A few peers may agree by luck, so the noise starts from two imagined ones that differ by 2%. */
#define USUAL_NOISE 0.02
#define IMAGINED_PEERS 2

/* The noise of a few is uncertain, so they are clipped further out. */
#define CLIPPED_NOISES(size) (3.5 + 8.0 / Max(size, 1))

/* From the median of normal noise to its lowest fifth. */
#define QUINTILE 0.842

#define MOST_PASSES 20

/* Takes the mean and noise of the scores near the level, until these are the same scores. */
static Crowd
Settle(const double *scores, int n, Crowd crowd)
{
	for (int pass = 0; pass < MOST_PASSES; pass++)
	{
		double reach = Max(CLIPPED_NOISES(crowd.size) * crowd.noise, LEAST_LAG);
		double sum = 0, squares = 0;
		int size = 0;

		for (int i = 0; i < n; i++)
		{
			double deviation = scores[i] - crowd.level;

			if (fabs(deviation) > reach)
				continue;
			sum += deviation;
			squares += deviation * deviation;
			size++;
		}
		if (size == crowd.size)
			break;
		squares += IMAGINED_PEERS * USUAL_NOISE * USUAL_NOISE - sum * sum / size;
		crowd = (Crowd){crowd.level + sum / size,
						sqrt(squares / (size - 1 + IMAGINED_PEERS) * (1 + 1.0 / size)), size};
	}
	return crowd;
}

/*
 * Sorts the scores. One slow host slows every group that it is in, which may be half of them, so
 * the search starts among the faster half. If only a few are there, it starts again at the median.
 */
Crowd
FindCrowd(double *scores, int n)
{
	Crowd crowd;
	int middle = n / 2, upper = (int) (n * 0.75);

	SortValues(scores, n);
	crowd = Settle(scores, n,
				   (Crowd){.level = scores[upper],
						   .noise = (scores[(int) (n * 0.9)] - scores[(int) (n * 0.6)]) / 4});
	if (2 * crowd.size >= n)
		return crowd;
	return Settle(
		scores, n,
		(Crowd){.level = scores[middle],
				.noise = Min(scores[middle] - scores[n / 4], scores[upper] - scores[middle]) / 4});
}

/* The noise of sorted scores by their slower half, since partners hold the faster back. */
double
NoiseBelow(const double *scores, int n)
{
	return (scores[n / 2] - scores[n / 5]) / QUINTILE;
}

/* By how many times its noise a peer falls behind the crowd, with no more than this chance. */
double
NoisesByChance(Crowd crowd, double risk)
{
	return StudentLimit(2 * risk, crowd.size - 1 + IMAGINED_PEERS);
}

/* The chance of at least so many hits. It is 1 for no more hits than are to be expected. */
double
BinomialTail(int hits, int tries, double chance)
{
	double term, sum = 0;

	if (hits <= tries * chance)
		return 1;
	term = exp(lgamma(tries + 1) - lgamma(hits + 1) - lgamma(tries - hits + 1) +
			   hits * log(chance) + (tries - hits) * log1p(-chance));
	for (int k = hits; k <= tries && term > sum * 1e-6; k++)
	{
		sum += term;
		term *= (tries - k) / (k + 1.0) * chance / (1 - chance);
	}
	return sum;
}
