/* Order statistics. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/float.h"

#include "stats/median.h"

/* So few values are quicker to sort than to partition. */
#define FEW_VALUES 8

#define ST_SORT SortDoubles
#define ST_ELEMENT_TYPE double
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Sorts in ascending order. */
void
SortValues(double *values, int n)
{
	SortDoubles(values, n);
}

/* Puts two values in order without a branch. */
static inline void
Order(double *a, double *b)
{
	double low = Min(*a, *b);

	*b = Max(*a, *b);
	*a = low;
}

/* Insertion that always goes all the way, which costs less than a mispredicted end. */
static void
SortFew(double *values, int n)
{
	for (int i = 1; i < n; i++)
	{
		double value = values[i];

		for (int j = 0; j < i; j++)
			Order(&values[j], &value);
		values[i] = value;
	}
}

/* Moves the values below a limit to the front and counts them. It has no branch to mispredict. */
static int
MoveSmallerToFront(double *values, int n, double limit, bool or_equal)
{
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		double value = values[i];

		values[i] = values[count];
		values[count] = value;
		count += or_equal ? value <= limit : value < limit;
	}
	return count;
}

/* The value at a 0-based rank, in O(n). It ends up at that index, with the smaller ones before it.
 */
double
NthSmallest(double *values, int n, int rank)
{
	/* An order that defeats the choice of pivot uses up the rounds, and is sorted instead. */
	for (int rounds = 3 * pg_leftmost_one_pos32(n); rounds > 0 && n > FEW_VALUES; rounds--)
	{
		double a = values[n / 4];
		double b = values[n / 2];
		double c = values[n - 1 - n / 4];
		double pivot = Max(Min(a, b), Min(Max(a, b), c));
		int settled = MoveSmallerToFront(values, n, pivot, false);

		CHECK_FOR_INTERRUPTS();
		if (rank < settled)
		{
			n = settled;
			continue;
		}
		if (settled == 0)
		{
			settled = MoveSmallerToFront(values, n, pivot, true);
			if (rank < settled)
				return pivot;
		}
		values += settled;
		n -= settled;
		rank -= settled;
	}
	if (n > FEW_VALUES)
		SortValues(values, n);
	else
		SortFew(values, n);
	return values[rank];
}

/* The smallest of one or more values. */
double
Smallest(const double *values, int n)
{
	double smallest = values[0];

	for (int i = 1; i < n; i++)
		smallest = Min(smallest, values[i]);
	return smallest;
}

/* The largest of one or more values. */
double
Largest(const double *values, int n)
{
	double largest = values[0];

	for (int i = 1; i < n; i++)
		largest = Max(largest, values[i]);
	return largest;
}

/* The median, in O(n). It is NaN if there are no values. */
double
Median(double *values, int n)
{
	double lower, upper;

	if (n == 0)
		return get_float8_nan();

	upper = NthSmallest(values, n, n / 2);
	if (n % 2 == 1)
		return upper;

	lower = Largest(values, n / 2);
	return isinf(lower + upper) ? lower / 2 + upper / 2 : (lower + upper) / 2;
}

/* The chance that exactly k of n values lie below the true median. */
static double
ChanceOfBelow(int k, int n)
{
	return exp(lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0) - n * M_LN2);
}

/*
 * The narrowest pair of values that holds the true median with the given confidence, whatever the
 * distribution. A side for which there are too few values is infinite.
 */
void
MedianInterval(double *values, int n, double confidence, double *low, double *high)
{
	/* 1-based ranks, where 0 and n + 1 stand for the infinities. */
	int left = n / 2;
	int right = left + 1;
	double coverage = ChanceOfBelow(left, n);

	/* The allowance for rounding lets 2 values reach a confidence of exactly 0.5. */
	while (coverage < confidence - 1e-12 && (left > 0 || right <= n))
	{
		CHECK_FOR_INTERRUPTS();
		if (left - 1 >= n - right)
			coverage += ChanceOfBelow(--left, n);
		else
			coverage += ChanceOfBelow(right++, n);
	}
	*low = left > 0 ? NthSmallest(values, n, left - 1) : -get_float8_infinity();
	*high = right <= n ? NthSmallest(values, n, right - 1) : get_float8_infinity();
}
