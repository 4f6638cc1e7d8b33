#ifndef BENCHLOG_CLIENT_COMPARISON_H
#define BENCHLOG_CLIENT_COMPARISON_H

#include "connection.h"
#include "labels.h"

/* In the order of the report. */
typedef enum Verdict
{
	REGRESSION,
	MISSING,
	IMPROVEMENT,
	TOO_FEW_SAMPLES,
	NEW,
	UNCHANGED,
	VERDICT_COUNT
} Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

/* The columns of Comparison.rows. */
enum
{
	FIELD_VERDICT,
	FIELD_SIGNIFICANT,
	FIELD_CHANGE,
	FIELD_LOW,
	FIELD_HIGH,
	FIELD_BASELINE,
	FIELD_CONTENDER,
	FIELD_SUITE,
	FIELD_TESTBED,
	FIELD_METRIC,
	FIELD_NAME,
	FIELD_JSON
};

typedef struct Comparison
{
	Labels baseline;
	Labels contender;
	const char *min_size; /* NULL for the store's own settings */

	PGresult *rows; /* worst first */
	int counts[VERDICT_COUNT];
} Comparison;

extern void Compare(Comparison *comparison);
extern Verdict VerdictAt(const Comparison *comparison, int row);
extern int ExitStatusOf(const Comparison *comparison);

#endif
