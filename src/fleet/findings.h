/* The rows of benchlog_outliers and benchlog_host_pairs. */
#ifndef BENCHLOG_FINDINGS_H
#define BENCHLOG_FINDINGS_H

#include "fleet/fleet.h"

/* The tests of something, each counted once however many results it gave. */
typedef struct Count
{
	int count;
	const Reading *last;
} Count;

typedef struct Finding
{
	List *hosts;   /* in order of name */
	List *devices; /* likewise */
	bool is_link;
	const Trial *slow_trial; /* either may be NULL */
	const Trial *failed_trial;
	Count tests;
	Count failures;
} Finding;

extern List *FindOutliers(const Fleet *fleet);
extern List *FindPairs(const Fleet *fleet);

#endif
