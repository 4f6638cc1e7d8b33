/*
 * Finds the Pareto front. In lexicographic order a point can be beaten only by an earlier one, so
 * one pass asks of each whether the front so far holds a point as good in the remaining costs.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stats/pareto.h"

typedef struct Costs
{
	const double *values; /* point after point */
	int width;
} Costs;

/* Up to this many costs, a tree answers the question in logarithmic time. */
#define TREE_WIDTH 3

/* A point with fewer costs than the tree's has 0 for the rest. */
static double
Cost(const Costs *costs, int point, int which)
{
	return which < costs->width ? costs->values[(Size) point * costs->width + which] : 0;
}

static int
CompareCost(const Costs *costs, int a, int b, int which)
{
	return (Cost(costs, a, which) > Cost(costs, b, which)) -
		   (Cost(costs, a, which) < Cost(costs, b, which));
}

static int
CompareAllCosts(const void *a, const void *b, void *costs)
{
	int order = 0;

	for (int which = 0; which < ((Costs *) costs)->width && order == 0; which++)
		order = CompareCost(costs, *(const int *) a, *(const int *) b, which);
	return order;
}

static int
CompareSecondCost(const void *a, const void *b, void *costs)
{
	return CompareCost(costs, *(const int *) a, *(const int *) b, 1);
}

static int *
SortedPoints(Costs *costs, int n, qsort_arg_comparator compare)
{
	int *order = palloc(n * sizeof(int));

	for (int i = 0; i < n; i++)
		order[i] = i;
	qsort_interruptible(order, n, sizeof(int), compare, costs);
	return order;
}

/* Each point's place by its second cost, from 1. Equal costs share a place. */
static int *
PlacesBySecondCost(Costs *costs, int n)
{
	int *order = SortedPoints(costs, n, CompareSecondCost);
	int *places = palloc(n * sizeof(int));

	for (int i = 0, place = 0; i < n; i++)
	{
		place += i == 0 || CompareCost(costs, order[i - 1], order[i], 1) != 0;
		places[order[i]] = place;
	}
	return places;
}

/*
 * Adds a point to a Fenwick tree of the least third cost up to each place, unless the tree holds
 * one that is as good. An empty node is NaN.
 */
static bool
JoinsTree(double *tree, int n, int place, double cost)
{
	for (int node = place; node > 0; node -= node & -node)
		if (tree[node - 1] <= cost)
			return false;
	for (int node = place; node <= n; node += node & -node)
		tree[node - 1] = fmin(tree[node - 1], cost);
	return true;
}

/* Adds a point to a list, unless the list holds one that is as good. */
static bool
JoinsList(const Costs *costs, int *list, int *length, int point)
{
	for (int i = 0; i < *length; i++)
	{
		int which = 1;

		while (which < costs->width && CompareCost(costs, list[i], point, which) <= 0)
			which++;
		if (which == costs->width)
			return false;
	}
	list[(*length)++] = point;
	return true;
}

/* Which of n points, of "width" costs each and none NaN, are on the front. Equals share a fate. */
bool *
ParetoFront(const double *values, int n, int width)
{
	Costs costs = {values, width};
	int *order = SortedPoints(&costs, n, CompareAllCosts);
	int *places = PlacesBySecondCost(&costs, n);
	double *tree = palloc(n * sizeof(double));
	int *list = palloc(n * sizeof(int));
	bool *on_front = palloc(n * sizeof(bool));
	int length = 0;

	for (int i = 0; i < n; i++)
		tree[i] = NAN;
	for (int i = 0; i < n; i++)
	{
		int point = order[i];

		CHECK_FOR_INTERRUPTS();
		if (i > 0 && CompareAllCosts(&order[i - 1], &point, &costs) == 0)
			on_front[point] = on_front[order[i - 1]];
		else if (width <= TREE_WIDTH)
			on_front[point] = JoinsTree(tree, n, places[point], Cost(&costs, point, 2));
		else
			on_front[point] = JoinsList(&costs, list, &length, point);
	}
	return on_front;
}
