/*
 * Proposes level shifts in linear time. Every point starts as a piece of its own, and neighbours
 * are joined, the most alike first, until all that remain differ by more than their noise.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stats/candidates.h"
#include "stats/median.h"
#include "stats/sample.h"

/* Noise is measured in blocks of about this many points, because it changes with the level. */
#define NOISE_BLOCK 48

/* How far a point may lie from the running median, in deviations. */
#define SPIKE_LIMIT 4

/* Pieces stay apart if their squared difference exceeds this many squared standard errors. */
#define DISTINCT 8
#define PASSES 6

typedef struct Piece
{
	double n;
	double mean;
	double noise;
} Piece;

/* The median of the five points around a position, or of the five at that end. */
static double
RunningMedian(const double *values, int n, int position)
{
	return MedianOfFive(values + Max(0, Min(position - 2, n - 5)));
}

/* The deviation of a block, from the steps between neighbours, few of which are level shifts. */
static double
BlockNoise(const double *values, int n, int start)
{
	double steps[NOISE_BLOCK];
	int count = Min(NOISE_BLOCK, n - 1);

	/* The last block overlaps the one before it, so as to be as long. */
	values += Min(start, n - 1 - count);
	for (int i = 0; i < count; i++)
		steps[i] = fabs(values[i + 1] - values[i]);
	return MAD_TO_DEVIATION * M_SQRT1_2 * Median(steps, count);
}

/* One piece for each point, with the spikes cut off. */
static Piece *
SinglePoints(const double *values, int n)
{
	Piece *pieces = palloc_extended(n * sizeof(Piece), MCXT_ALLOC_HUGE);
	double own = BlockNoise(values, n, 0);
	double previous = own;

	for (int start = 0; start < n; start += NOISE_BLOCK)
	{
		double next =
			start + NOISE_BLOCK < n - 1 ? BlockNoise(values, n, start + NOISE_BLOCK) : own;

		/* A block may hold the end of a far quieter level, whose shifts its noise would drown. */
		double noise = Min(own, 2 * Min(previous, next));

		for (int i = start; i < Min(n, start + NOISE_BLOCK); i++)
		{
			double centre = RunningMedian(values, n, i);
			double value = Max(values[i], centre - SPIKE_LIMIT * noise);

			pieces[i] = (Piece){1, Min(value, centre + SPIKE_LIMIT * noise), noise};
		}
		previous = own;
		own = next;
	}
	return pieces;
}

/* How much two pieces differ. With no noise, any difference is infinite. */
static inline double
Contrast(Piece left, Piece right)
{
	double gap;

	if (left.mean == right.mean)
		return 0;
	gap = 2 * (left.mean - right.mean) / (left.noise + right.noise);
	return gap * gap * left.n * right.n / (left.n + right.n);
}

static inline Piece
Joined(Piece left, Piece right)
{
	double share = right.n / (left.n + right.n);

	return (Piece){left.n + right.n, left.mean + share * (right.mean - left.mean),
				   left.noise + share * (right.noise - left.noise)};
}

/* Joins neighbours whose contrast is within a limit. Returns the number of pieces left. */
static int
JoinAlike(Piece *pieces, int count, double limit)
{
	double behind = INFINITY;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		Piece piece = pieces[i];
		double ahead;

		CHECK_FOR_INTERRUPTS();
		for (;;)
		{
			/* The piece may fit better with the one to come. */
			ahead = i + 1 < count ? Contrast(piece, pieces[i + 1]) : INFINITY;
			if (behind > Min(ahead, limit))
				break;
			piece = Joined(pieces[--kept], piece);
			behind = kept > 0 ? Contrast(pieces[kept - 1], piece) : INFINITY;
		}
		pieces[kept++] = piece;
		behind = ahead;
	}
	return kept;
}

/*
 * Fills in the positions at which a new level may start, at least MIN_LEVEL_POINTS apart and from
 * the ends, and counts them.
 */
int
ProposeShifts(const double *values, int n, int *positions)
{
	Piece *pieces;
	int count = n;
	int found = 0;
	int position = 0;

	if (n < 2 * MIN_LEVEL_POINTS)
		return 0;

	pieces = SinglePoints(values, n);
	for (int pass = PASSES - 1; pass >= 0; pass--)
		count = JoinAlike(pieces, count, ldexp(DISTINCT, -pass));

	for (int i = 0; i < count - 1; i++)
	{
		int earliest = (found > 0 ? positions[found - 1] : 0) + MIN_LEVEL_POINTS;

		position += (int) pieces[i].n;
		if (position >= earliest && position <= n - MIN_LEVEL_POINTS)
			positions[found++] = position;
	}
	pfree(pieces);
	return found;
}
