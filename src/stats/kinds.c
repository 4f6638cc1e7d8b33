/* Matches each run with its nearest neighbours among the recent runs of the history. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "stats/kinds.h"
#include "stats/median.h"
#include "stats/sample.h"

/* The past runs that stand for a kind. */
#define NEIGHBOURS 5

/* No series counts for more than this many of its usual distances. */
#define MAX_SAY 2

/* So many series are enough to match runs. */
#define WITNESSES 200

typedef struct Neighbours
{
	int n;
	int runs[NEIGHBOURS];
} Neighbours;

typedef struct Candidate
{
	int run;
	double distance;
} Candidate;

struct Kinds
{
	const Runs *runs;
	int stride;			 /* every so many rows, one is a witness */
	double **testimony;	 /* for each witness and run, where it stood */
	int candidate_count; /* the recent runs that have values, newest first */
	int candidates[RECENT_RUNS];
	Candidate (*ranking)[RECENT_RUNS]; /* for each run, the candidates, nearest first */
	Neighbours *neighbours;			   /* of each run, by all witnesses */
};

/* A row in units of its usual distance. A run without a value is at the level. */
static double *
Testimony(const Runs *runs, const double *row)
{
	double *testimony = palloc(runs->count * sizeof(double));
	int n = CopyPresent(row, runs->history, testimony);
	double usual;

	for (int i = 0; i < n; i++)
		testimony[i] = fabs(testimony[i]);
	usual = n > 0 ? fmax(NthSmallest(testimony, n, n * 3 / 4), 1e-9) : 1;
	for (int run = 0; run < runs->count; run++)
		testimony[run] = isnan(row[run]) ? 0 : Max(-MAX_SAY, Min(row[run] / usual, MAX_SAY));
	return testimony;
}

static void
ChooseCandidates(Kinds *kinds, double *const *rows, int count)
{
	for (int run = kinds->runs->history - 1; run >= 0 && kinds->candidate_count < RECENT_RUNS;
		 run--)
	{
		int row = 0;

		while (row < count && isnan(rows[row][run]))
			row++;
		if (row < count)
			kinds->candidates[kinds->candidate_count++] = run;
	}
}

/* The inner loop has a fixed length, so that the compiler vectorizes it. */
static void
AddDistances(const Kinds *kinds, const double *testimony, double (*distances)[RECENT_RUNS])
{
	double at_candidates[RECENT_RUNS] = {0};

	for (int i = 0; i < kinds->candidate_count; i++)
		at_candidates[i] = testimony[kinds->candidates[i]];
	for (int run = 0; run < kinds->runs->count; run++)
	{
		double at_run = testimony[run];

		for (int i = 0; i < RECENT_RUNS; i++)
			distances[run][i] += fabs(at_run - at_candidates[i]);
	}
}

/* Of two that are as near, the newer one wins. */
static inline bool
IsNearer(Candidate a, Candidate b)
{
	return a.distance < b.distance || (a.distance == b.distance && a.run > b.run);
}

/* Puts a candidate into a sorted list, whose last place is free. */
static inline void
Insert(Candidate candidate, Candidate *list, int n)
{
	int place = n - 1;

	for (; place > 0 && IsNearer(candidate, list[place - 1]); place--)
		list[place] = list[place - 1];
	list[place] = candidate;
}

static void
RankCandidates(const Kinds *kinds, const double *distances, Candidate *ranking)
{
	for (int i = 0; i < kinds->candidate_count; i++)
		Insert((Candidate){kinds->candidates[i], distances[i]}, ranking, i + 1);
}

/*
 * The candidates nearest to a run, other than itself, without one witness's testimony. A witness
 * has little say, so the search can end early in the ranking by all of them.
 */
static Neighbours
NearestRuns(const Kinds *kinds, int run, const double *without)
{
	int wanted = Max(1, Min(NEIGHBOURS, kinds->candidate_count / 2));
	double most_say = without ? fabs(without[run]) + MAX_SAY : 0;
	Candidate best[NEIGHBOURS];
	Neighbours nearest = {0};

	for (int i = 0; i < kinds->candidate_count; i++)
	{
		Candidate other = kinds->ranking[run][i];
		bool is_full = nearest.n == wanted;

		if (is_full && other.distance - most_say > best[wanted - 1].distance)
			break;
		if (without)
			other.distance -= fabs(without[run] - without[other.run]);
		if (other.run == run || (is_full && !IsNearer(other, best[wanted - 1])))
			continue;
		nearest.n += !is_full;
		Insert(other, best, nearest.n);
	}
	for (int i = 0; i < nearest.n; i++)
		nearest.runs[i] = best[i].run;
	return nearest;
}

const Kinds *
MatchRuns(const Runs *runs, double *const *rows, int count)
{
	Kinds *kinds = palloc(sizeof(Kinds));
	double(*distances)[RECENT_RUNS] = palloc0(runs->count * sizeof(*distances));

	*kinds = (Kinds){.runs = runs,
					 .stride = (count + WITNESSES - 1) / WITNESSES,
					 .testimony = palloc(WITNESSES * sizeof(double *)),
					 .ranking = palloc(runs->count * sizeof(*kinds->ranking)),
					 .neighbours = palloc(runs->count * sizeof(Neighbours))};
	ChooseCandidates(kinds, rows, count);

	for (int row = 0; row < count; row += kinds->stride)
	{
		const double *testimony = kinds->testimony[row / kinds->stride] =
			Testimony(runs, rows[row]);

		CHECK_FOR_INTERRUPTS();
		AddDistances(kinds, testimony, distances);
	}
	for (int run = 0; run < runs->count; run++)
	{
		RankCandidates(kinds, distances[run], kinds->ranking[run]);
		kinds->neighbours[run] = NearestRuns(kinds, run, NULL);
	}
	return kinds;
}

void
RemoveKinds(const Kinds *kinds, int number, double *row, double *removed)
{
	bool is_witness = number >= 0 && number % kinds->stride == 0;

	CHECK_FOR_INTERRUPTS();
	for (int run = 0; run < kinds->runs->count; run++)
	{
		Neighbours neighbours =
			is_witness ? NearestRuns(kinds, run, kinds->testimony[number / kinds->stride]) :
						 kinds->neighbours[run];
		double values[NEIGHBOURS];
		int n = 0;

		for (int i = 0; i < neighbours.n; i++)
			if (!isnan(row[neighbours.runs[i]]))
				values[n++] = row[neighbours.runs[i]];
		removed[run] = n == 5 ? MedianOfFive(values) : n > 0 ? Median(values, n) : 0;
	}
	for (int run = 0; run < kinds->runs->count; run++)
		row[run] -= removed[run];
}
