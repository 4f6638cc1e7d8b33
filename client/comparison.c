/* Asks benchlog_compare, and says what its verdicts mean for a CI job. */
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "comparison.h"
#include "messages.h"

const char *const verdict_names[VERDICT_COUNT] = {"regression",		 "missing", "improvement",
												  "too few samples", "new",		"unchanged"};

/* A name takes only those parameters that tell its benchmark's series apart. */
static const char query[] =
	"WITH compared AS ("
	"  SELECT *, count(*) OVER (PARTITION BY benchmark) AS namesakes"
	"  FROM (SELECT c.*, to_json(c) AS whole, row_number() OVER () AS n"
	"   FROM @.benchlog_compare($1, $2, $3) AS c) AS numbered"
	"), params AS ("
	"  SELECT n, key, value, count(*) OVER (PARTITION BY benchmark, key, value) < namesakes AS telling"
	"  FROM compared, jsonb_each_text(params)"
	"), names AS ("
	"  SELECT n, string_agg(concat(key, '=', value), ' ' ORDER BY key COLLATE \"C\") AS params"
	"  FROM params WHERE telling GROUP BY n)"
	" SELECT verdict, significant, change, low, high,"
	"  @.benchlog_pretty(baseline, unit), @.benchlog_pretty(contender, unit),"
	"  suite, testbed, metric, concat_ws(' ', benchmark, names.params), whole"
	" FROM compared LEFT JOIN names USING (n) ORDER BY n";

Verdict
VerdictAt(const Comparison *comparison, int row)
{
	const char *name = PQgetvalue(comparison->rows, row, FIELD_VERDICT);

	for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
	{
		if (strcmp(name, verdict_names[verdict]) == 0)
			return verdict;
	}
	Fatal("the server gave the unknown verdict \"%s\"", name);
}

void
Compare(Comparison *comparison)
{
	char *baseline = LabelsAsJson(&comparison->baseline);
	char *contender = LabelsAsJson(&comparison->contender);

	comparison->rows = Query(query, baseline, contender, comparison->min_size);
	for (int row = 0; row < PQntuples(comparison->rows); row++)
		comparison->counts[VerdictAt(comparison, row)]++;
	free(baseline);
	free(contender);
}

int
ExitStatusOf(const Comparison *comparison)
{
	const int *counts = comparison->counts;

	if (counts[REGRESSION] + counts[MISSING] > 0)
		return EXIT_FINDING;
	return counts[IMPROVEMENT] + counts[UNCHANGED] > 0 ? EXIT_SUCCESS : EXIT_NOTHING;
}
