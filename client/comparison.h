#ifndef BENCHLOG_CLIENT_COMPARISON_H
#define BENCHLOG_CLIENT_COMPARISON_H

#include "command.h"
#include "connection.h"
#include "labels.h"

/* In the order of the report. */
typedef enum Verdict
{
	REGRESSION,
	MISSING,
	SUSPECT,
	IMPROVEMENT,
	TOO_FEW_SAMPLES,
	NEW,
	UNCHANGED,
	VERDICT_COUNT
} Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

/* The columns of Comparison.rows. A figure of a group of rows is NULL in all but its first. */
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
	FIELD_BENCHMARK,
	FIELD_RUNNER_SLOWDOWN,
	FIELD_SUITE_SLOWDOWN,
	FIELD_THRESHOLD,
	FIELD_NOISE_FROM,
	FIELD_KEPT_APART_BY,
	FIELD_KEPT_APART_COUNT,
	FIELD_METRIC_PAIRS,
	FIELD_METRIC_RATIO,
	FIELD_SPEEDUP,
	FIELD_LOOKS_WORSE,
	FIELD_JSON
};

typedef struct Comparison
{
	Labels baseline;
	Labels contender;
	const char *min_size;  /* NULL for the store's own settings */
	const char *threshold; /* NULL for the server's default */
	Buffer ignored;		   /* parameters, each followed by a comma */
	bool allow_missing;
	bool show_all; /* or else a long table leaves out what is of least interest */

	PGresult *rows; /* worst first */
	int counts[VERDICT_COUNT];
	char *no_match; /* what the store has instead, if a side matches nothing */
} Comparison;

/* The options that check and run share. */
/* clang-format off */
#define COMPARISON_OPTIONS \
	{"baseline", required_argument, NULL, 'b'}, \
	{"min-size", required_argument, NULL, OPTION_MIN_SIZE}, \
	{"threshold", required_argument, NULL, OPTION_THRESHOLD}, \
	{"ignore", required_argument, NULL, OPTION_IGNORE}, \
	{"allow-missing", no_argument, NULL, OPTION_ALLOW_MISSING}, \
	{"all", no_argument, NULL, OPTION_ALL}

#define COMPARISON_HELP \
	"  -b, --baseline=KEY=VALUE  a label, parameter or host to compare with; may be repeated\n" \
	"      --min-size=SIZE       ignore smaller changes, as in 5% (default: 2%)\n" \
	"      --threshold=SIZE      the change that counts where there is one run a side\n" \
	"      --ignore=PARAMETER    pair series that differ in it; may be repeated\n" \
	"      --allow-missing       do not fail on results that only the baseline has\n" \
	"      --all                 list every series, however many\n"
/* clang-format on */

extern bool SetComparisonOption(Comparison *comparison, int option, char *value);
extern void RequireBaseline(const Comparison *comparison);
extern void Compare(Comparison *comparison);
extern Verdict VerdictAt(const Comparison *comparison, int row);
extern bool HasBaseline(const Comparison *comparison);
extern int ExitStatusOf(const Comparison *comparison);

#endif
