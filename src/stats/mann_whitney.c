/*
 * The Mann-Whitney U test. U counts the pairs in which the first sample has the larger value. A tie
 * counts half, so the code works with twice U.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stats/mann_whitney.h"
#include "stats/median.h"

/* The most pairs for which the p-value is exact. */
#define EXACT_PAIRS (50 * 50)
#define EXACT_PAIRS_WITH_TIES (25 * 25)

typedef struct Ranking
{
	int m; /* the size of the first sample, which is the smaller */
	int n;
	int groups; /* of equal values, in order */
	int *sizes;
	int64 twice_u;
} Ranking;

/* Walks through two sorted samples at once. */
static Ranking
RankSamples(const double *a, int m, const double *b, int n)
{
	Ranking ranking = {.m = m, .n = n, .sizes = palloc(sizeof(int) * (m + n))};

	for (int i = 0, j = 0; i < m || j < n;)
	{
		double value = j == n || (i < m && a[i] < b[j]) ? a[i] : b[j];
		int first_i = i;
		int first_j = j;

		CHECK_FOR_INTERRUPTS();
		while (i < m && a[i] == value)
			i++;
		while (j < n && b[j] == value)
			j++;
		ranking.twice_u += (int64) (i - first_i) * (first_j + j);
		ranking.sizes[ranking.groups++] = i - first_i + j - first_j;
	}
	return ranking;
}

/* Reverses the order of the values if that brings U into the lower tail, which is less to count. */
static void
TurnToLowerTail(Ranking *ranking)
{
	int64 pairs = (int64) ranking->m * ranking->n;

	if (ranking->twice_u <= pairs)
		return;
	ranking->twice_u = 2 * pairs - ranking->twice_u;
	for (int i = 0, j = ranking->groups - 1; i < j; i++, j--)
	{
		int size = ranking->sizes[i];

		ranking->sizes[i] = ranking->sizes[j];
		ranking->sizes[j] = size;
	}
}

/* The smaller tail, from the ways to reach each U up to the observed one, which is the last. */
static double
SmallerTail(const Ranking *ranking, const double *ways, int last)
{
	double total = 1;
	double below = 0;

	for (int i = 1; i <= ranking->m; i++)
		total = total * (ranking->n + i) / i;
	for (int u = 0; u < last; u++)
		below += ways[u];
	return Min(below + ways[last], total - below) / total;
}

/* With no ties, the ways are the coefficients of the product of (1 - q^(n+i)) / (1 - q^i). */
static double
ExactTail(const Ranking *ranking)
{
	int last = ranking->twice_u / 2;
	double *ways = palloc0(sizeof(double) * (last + 1));

	ways[0] = 1;
	for (int i = 1; i <= ranking->m; i++)
	{
		for (int u = last; u >= ranking->n + i; u--)
			ways[u] -= ways[u - ranking->n - i];
		for (int u = i; u <= last; u++)
			ways[u] += ways[u - i];
	}
	return SmallerTail(ranking, ways, last);
}

/* Deals out each group of equal values. Row k holds the ways that give k to the first sample. */
static double
ExactTailWithTies(const Ranking *ranking)
{
	int width = ranking->twice_u + 1;
	double *ways = palloc0(sizeof(double) * (ranking->m + 1) * width);
	int dealt = 0;

	ways[0] = 1;
	for (int group = 0; group < ranking->groups; group++)
	{
		int size = ranking->sizes[group];

		for (int k = Min(dealt, ranking->m - 1); k >= Max(0, dealt - ranking->n); k--)
		{
			int others = dealt - k;
			double choices = 1;

			for (int taken = 1; taken <= Min(size, ranking->m - k); taken++)
			{
				int added = taken * (2 * others + size - taken);

				/* Each value still to be taken will beat all the others dealt so far. */
				int to_come = 2 * (ranking->m - k - taken) * (others + size - taken);
				int last = Min(2 * k * others, width - 1 - added - to_come);

				choices = choices * (size - taken + 1) / taken;
				for (int u = 0; u <= last; u++)
					ways[(k + taken) * width + u + added] += choices * ways[k * width + u];
			}
		}
		dealt += size;
	}
	return SmallerTail(ranking, ways + ranking->m * width, width - 1);
}

/* The normal approximation, corrected for ties and for continuity. */
static double
ApproximateTail(const Ranking *ranking)
{
	double pairs = (double) ranking->m * ranking->n;
	double all = ranking->m + ranking->n;
	double ties = 0;
	double variance;

	for (int group = 0; group < ranking->groups; group++)
	{
		double size = ranking->sizes[group];

		ties += size * (size * size - 1);
	}
	variance = pairs / 12 * (all + 1 - ties / (all * (all - 1)));
	return erfc((pairs - ranking->twice_u - 1) / 2 / sqrt(2 * variance)) / 2;
}

/* Twice the smaller tail, which does not depend on the order of the samples. */
double
MannWhitney(double *a, int n_a, double *b, int n_b)
{
	int64 pairs = (int64) n_a * n_b;
	Ranking ranking;
	double tail;

	SortValues(a, n_a);
	SortValues(b, n_b);
	ranking = n_a <= n_b ? RankSamples(a, n_a, b, n_b) : RankSamples(b, n_b, a, n_a);
	TurnToLowerTail(&ranking);

	if (ranking.groups == 1)
		return 1;
	if (ranking.groups == n_a + n_b && pairs <= EXACT_PAIRS)
		tail = ExactTail(&ranking);
	else if (pairs <= EXACT_PAIRS_WITH_TIES)
		tail = ExactTailWithTies(&ranking);
	else
		tail = ApproximateTail(&ranking);
	return Min(1, 2 * tail);
}
