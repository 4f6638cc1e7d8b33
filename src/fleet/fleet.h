/*
 * Finding the hosts, links and devices that are worse than their peers.
 *
 * Each stored result becomes a Reading, which says who did what work (readings.c). Those of one
 * kind of test make a Panel, with a Trial for each team that took it (speeds.c, failures.c). The
 * bad trials are then laid at the door of as few members as possible (blame.c).
 *
 * Text is in the server's encoding, and interned: equal texts have equal Datums.
 */
#ifndef BENCHLOG_FLEET_H
#define BENCHLOG_FLEET_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "stats/crowd.h"
#include "store/key_map.h"

/* Tests this close in time are repeats. A later one may show a repair. */
#define REPEAT_SPAN (5 * USECS_PER_MINUTE)

/* Tests this close are of one pass over the fleet. */
#define ROUND_SPAN (12 * USECS_PER_HOUR)

/* A team that has missed its peers' tests for this long has left the fleet. */
#define RETIRED_SPAN (30 * USECS_PER_DAY)

/* The chance that one of our tests names something in a healthy fleet. */
#define RISK 0.004

typedef struct Host
{
	Datum name; /* 0 if only its devices are known */
	int devices;
	int blamed_devices; /* these two count within one panel */
	bool is_blamed;
	bool is_in_finding; /* as its first host */
} Host;

/* A host, or one of its GPUs, ranks or adapters. */
typedef struct Member
{
	Host *host;
	Datum device;			 /* such as "gpu 3", or 0 */
	struct Suspect *suspect; /* within one panel */
} Member;

/* Those who took a test together, in the log's order, so that each direction is a team. */
typedef struct Team
{
	int number;
	List *hosts;
	List *members;
	uint64 position; /* a hash of its devices, or 0 */
	const struct Reading *last_reading;
} Team;

/* The hosts that some parameters or labels name. */
typedef struct Naming
{
	List *hosts;
	bool has_own_host; /* and not only the other end, as with peer=b */
} Naming;

typedef struct Series
{
	Datum suite, testbed, format, benchmark, params, metric, unit;
	int direction; /* 1 if higher is better, -1 if lower, 0 if it is not compared */
	Naming named;
	List *guessed_hosts;
	Datum variant;
	Datum devices[2];
	uint64 test; /* a hash of the metric and settings, less hosts, devices and the size */
	uint64 size; /* a hash of what varies within one test */
} Series;

typedef struct Part
{
	Naming named;
	List *logged_hosts;
	List *guessed_hosts;
	Datum device;
	Datum source_file;
	int64 source_id;
	TimestampTz time;
	uint64 hardware;
	uint64 code; /* a hash of the branch and commit */
} Part;

/* Hashes of a series' names, without the hosts that they may hold. */
typedef struct Names
{
	uint64 tool;	  /* of the suite and format */
	uint64 benchmark; /* and of the benchmark too */
	uint64 testbed;
	uint64 variant;
} Names;

typedef struct Reading
{
	const Series *series;
	const Part *part;
	const Team *team;
	Names names;
	uint64 test; /* a hash of all that makes work equal, but for the size and the variant */
	double value;
	int run_in_file;
	bool has_failed;
} Reading;

/* How a team did in one kind of test. */
typedef struct Trial
{
	const Reading *example;
	TimestampTz time;
	double score;	 /* the logarithm of its speed over its peers'; for failures, -1 or 0 */
	double expected; /* what the peers have for the example */
	bool is_bad;
	bool is_sure; /* it is too bad to be chance, even if nothing explains it */
	bool is_explained;
} Trial;

typedef struct Panel
{
	Trial *trials;
	int count;
	bool is_of_failures;
	Crowd crowd;
	double risk;
} Panel;

/* One run of one benchmark. */
typedef struct Attempt
{
	const Reading *reading; /* a failed one, if there is any */
	bool counts_as_failure; /* it has not passed since, and most others pass */
} Attempt;

typedef struct Fleet
{
	List *readings;
	KeyMap *texts, *hosts, *host_lists, *members, *teams, *series, *parts;
	int team_count;
} Fleet;

/* readings.c */
extern Fleet *NewFleet(void);
extern void TakeResult(Fleet *fleet, Datum result);

/* speeds.c and failures.c give lists of Panel. */
extern List *CompareSpeeds(const Fleet *fleet);
extern List *ListAttempts(const Fleet *fleet);
extern List *CompareFailures(List *attempts);

/* Returns from a comparison function unless the two are equal. */
#define ORDER_BY(a, b) \
	do \
	{ \
		if ((a) != (b)) \
			return (a) < (b) ? -1 : 1; \
	} while (0)

#endif
