/* Asks benchlog_compare, and says what its verdicts mean for a CI job. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "comparison.h"
#include "messages.h"

const char *const verdict_names[VERDICT_COUNT] = {
	"regression", "missing", "suspect", "improvement", "too few samples", "new", "unchanged"};

/*
 * A name takes only those parameters that tell its benchmark's series apart. The first row of each
 * suite and testbed has their median slowdowns, for which a rate's change is turned into a time's.
 * A gate is told what kept series apart only where that left some on both sides.
 */
static const char query[] =
	"WITH compared AS ("
	"  SELECT *, count(*) OVER (PARTITION BY benchmark) AS namesakes"
	"  FROM (SELECT c.*, to_json(c) AS whole, row_number() OVER () AS n"
	"   FROM @.benchlog_compare($1, $2, $3, ignore => string_to_array($4, ','), threshold => $5,"
	"    allow_empty => true) AS c) AS numbered"
	"), params AS ("
	"  SELECT n, key, value, count(*) OVER (PARTITION BY benchmark, key, value) < namesakes AS telling"
	"  FROM compared, jsonb_each_text(params)"
	"), names AS ("
	"  SELECT n, string_agg(concat(key, '=', value), ' ' ORDER BY key COLLATE \"C\") AS params"
	"  FROM params WHERE telling GROUP BY n"
	"), slowdowns AS ("
	"  SELECT min(n) AS n,"
	"   percentile_cont(0.5) WITHIN GROUP (ORDER BY (1 + runner_change) ^ worse - 1) AS of_runner,"
	"   percentile_cont(0.5) WITHIN GROUP (ORDER BY (1 + suite_change) ^ worse - 1) AS of_suite"
	"  FROM compared JOIN (VALUES ('lower', 1), ('higher', -1)) AS ways (better, worse) USING (better)"
	"  WHERE coalesce(runner_change, 0) > -1 AND coalesce(suite_change, 0) > -1 GROUP BY suite, testbed)"
	" SELECT verdict, significant, change, low, high,"
	"  @.benchlog_pretty(baseline, unit), @.benchlog_pretty(contender, unit),"
	"  suite, testbed, metric, concat_ws(' ', benchmark, names.params),"
	"  benchmark, of_runner, of_suite, threshold, noise_from, array_to_string(kept_apart_by, ','),"
	"  CASE WHEN n = min(n) OVER apart AND kept_apart_by <> '{}'"
	"   AND (threshold IS NOT NULL OR min(verdict) OVER apart <> max(verdict) OVER apart)"
	"   THEN count(*) OVER apart END,"
	"  CASE n WHEN min(n) OVER metric THEN nullif(count(ratio) OVER metric, 0) END,"
	"  @.benchlog_geomean(ratio) OVER metric, @.benchlog_geomean(speedup) OVER (),"
	"  speedup < 1 AND abs(change) >= min_size, whole"
	" FROM compared LEFT JOIN names USING (n) LEFT JOIN slowdowns USING (n)"
	" WINDOW apart AS (PARTITION BY kept_apart_by), metric AS (PARTITION BY metric) ORDER BY n";

static const char no_match_query[] =
	"SELECT coalesce('The contender matches no results. ' || @.benchlog_why_no_match($2),"
	" 'The baseline matches no results. ' || @.benchlog_why_no_match($1))";

/* A bare 5 would be 500% to the server, and the gate would let everything through. */
static char *
ReadSize(const char *option, const char *text)
{
	char *end;
	double size = strtod(text, &end);
	bool is_percent = strcmp(end, "%") == 0;

	if (end == text || !isfinite(size) || size < 0 || !(is_percent || (*end == '\0' && size < 1)))
		UsageError("%s is written as 5%% or 0.05, not \"%s\"", option, text);
	return Format("%.15g", is_percent ? size / 100 : size);
}

bool
SetComparisonOption(Comparison *comparison, int option, char *value)
{
	if (option == 'b')
		AddLabelArgument(&comparison->baseline, value);
	else if (option == OPTION_MIN_SIZE)
		comparison->min_size = ReadSize("--min-size", value);
	else if (option == OPTION_THRESHOLD)
		comparison->threshold = ReadSize("--threshold", value);
	else if (option == OPTION_IGNORE)
		AppendFormat(&comparison->ignored, "%s,", value);
	else if (option == OPTION_ALLOW_MISSING)
		comparison->allow_missing = true;
	else if (option == OPTION_ALL)
		comparison->show_all = true;
	else
		return false;
	return true;
}

void
RequireBaseline(const Comparison *comparison)
{
	if (comparison->baseline.count == 0)
		UsageError("no baseline given, such as --baseline branch=main");
}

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

bool
HasBaseline(const Comparison *comparison)
{
	for (int row = 0; row < PQntuples(comparison->rows); row++)
	{
		if (!PQgetisnull(comparison->rows, row, FIELD_BASELINE))
			return true;
	}
	return false;
}

/* NULL if both sides match something. */
static char *
ExplainNoMatch(const char *baseline, const char *contender)
{
	PGresult *result = Query(no_match_query, baseline, contender);
	char *reason = PQgetisnull(result, 0, 0) ? NULL : Format("%s", PQgetvalue(result, 0, 0));

	PQclear(result);
	return reason;
}

void
Compare(Comparison *comparison)
{
	char *baseline = LabelsAsJson(&comparison->baseline);
	char *contender = LabelsAsJson(&comparison->contender);

	PQclear(comparison->rows);
	memset(comparison->counts, 0, sizeof(comparison->counts));
	comparison->rows = Query(query, baseline, contender, comparison->min_size,
							 comparison->ignored.data, comparison->threshold);
	for (int row = 0; row < PQntuples(comparison->rows); row++)
		comparison->counts[VerdictAt(comparison, row)]++;
	free(comparison->no_match);
	comparison->no_match = HasBaseline(comparison) ? NULL : ExplainNoMatch(baseline, contender);
	free(baseline);
	free(contender);
}

/* One run shows that a count of allocations is the same, which says nothing of a slower time. */
static bool
IsJudged(const Comparison *comparison)
{
	bool has_exact_verdict = false;
	bool has_doubt = false;

	for (int row = 0; row < PQntuples(comparison->rows); row++)
	{
		Verdict verdict = VerdictAt(comparison, row);

		if (verdict == TOO_FEW_SAMPLES)
			has_doubt |= *PQgetvalue(comparison->rows, row, FIELD_LOOKS_WORSE) == 't';
		if (verdict != IMPROVEMENT && verdict != UNCHANGED)
			continue;
		if (strcmp(PQgetvalue(comparison->rows, row, FIELD_NOISE_FROM), "exact") != 0)
			return true;
		has_exact_verdict = true;
	}
	return has_exact_verdict && !has_doubt;
}

int
ExitStatusOf(const Comparison *comparison)
{
	const int *counts = comparison->counts;

	if (counts[REGRESSION] > 0 || (counts[MISSING] > 0 && !comparison->allow_missing))
		return EXIT_FINDING;
	if (counts[SUSPECT] > 0)
		return EXIT_SUSPECT;
	return IsJudged(comparison) ? EXIT_SUCCESS : EXIT_NOTHING;
}
