/* What a comparison's table does not show: the runner, the whole suite, and what to do next. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check_notes.h"
#include "table.h"
#include "text.h"

/* Without --all, each list of names or notes stops at about this length. */
#define MAX_LIST_BYTES 2000

/* Less is not worth a note. */
#define MIN_SLOWDOWN 0.005

static void
AppendName(Buffer *out, const char *name, bool as_markdown)
{
	Buffer printable = {0};

	AppendPrintable(&printable, name);
	if (as_markdown)
		AppendCodeSpan(out, printable.data, false);
	else
		Append(out, printable.data);
	free(printable.data);
}

static bool
HasRoom(const Comparison *comparison, const Buffer *list, size_t more)
{
	return comparison->show_all || list->len + more <= MAX_LIST_BYTES;
}

static void
AppendPlace(Buffer *out, const PGresult *rows, int row, bool as_markdown)
{
	AppendName(out, PQgetvalue(rows, row, FIELD_SUITE), as_markdown);
	if (*PQgetvalue(rows, row, FIELD_TESTBED) == '\0')
		return;
	Append(out, " on ");
	AppendName(out, PQgetvalue(rows, row, FIELD_TESTBED), as_markdown);
}

static void
AppendSlowdown(Buffer *out, double slowdown)
{
	AppendFormat(out, "%.1f%% %s", 100 * fabs(slowdown), slowdown > 0 ? "slower" : "faster");
}

static void
AppendSuiteNote(Buffer *notes, const PGresult *rows, int row, bool as_markdown)
{
	double slowdown = strtod(PQgetvalue(rows, row, FIELD_SUITE_SLOWDOWN), NULL);

	if (fabs(slowdown) < MIN_SLOWDOWN)
		return;
	Append(notes, "\nThe whole suite ");
	AppendPlace(notes, rows, row, as_markdown);
	Append(notes, " ran ");
	AppendSlowdown(notes, slowdown);
	Append(notes, ".\n");
}

static void
AppendRunnerNote(Buffer *notes, const PGresult *rows, int row, bool as_markdown)
{
	double slowdown = strtod(PQgetvalue(rows, row, FIELD_RUNNER_SLOWDOWN), NULL);

	if (fabs(slowdown) < MIN_SLOWDOWN)
		return;
	Append(notes, "\nThe changes in ");
	AppendPlace(notes, rows, row, as_markdown);
	Append(notes, " allow for a runner that was ");
	AppendSlowdown(notes, slowdown);
	Append(notes, " than usual.\n");
}

static void
PrintSlowdowns(const Comparison *comparison, bool as_markdown)
{
	Buffer notes = {0};

	Append(&notes, "");
	for (int row = 0; row < PQntuples(comparison->rows) && HasRoom(comparison, &notes, 0); row++)
	{
		AppendSuiteNote(&notes, comparison->rows, row, as_markdown);
		AppendRunnerNote(&notes, comparison->rows, row, as_markdown);
	}
	fputs(notes.data, stdout);
	free(notes.data);
}

static int
CompareNames(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

/* Sorted, and each once. Returns how many there are. */
static int
FindSuspects(const Comparison *comparison, const char ***names)
{
	int count = 0;
	int distinct = 0;

	*names = Reallocate(NULL, (comparison->counts[SUSPECT] + 1) * sizeof(char *));
	for (int row = 0; row < PQntuples(comparison->rows); row++)
	{
		if (VerdictAt(comparison, row) == SUSPECT)
			(*names)[count++] = PQgetvalue(comparison->rows, row, FIELD_BENCHMARK);
	}
	qsort(*names, count, sizeof(char *), CompareNames);
	for (int i = 0; i < count; i++)
	{
		if (i == 0 || strcmp((*names)[i], (*names)[distinct - 1]) != 0)
			(*names)[distinct++] = (*names)[i];
	}
	return distinct;
}

char *
SuspectsAsJson(const Comparison *comparison)
{
	const char **names;
	int count = FindSuspects(comparison, &names);
	Buffer json = {0};

	Append(&json, "");
	for (int i = 0; i < count; i++)
	{
		Append(&json, i > 0 ? ", " : "");
		AppendJsonString(&json, names[i]);
	}
	free(names);
	return json.data;
}

static void
PrintSuspects(const Comparison *comparison, bool as_markdown)
{
	const char **names;
	int count = FindSuspects(comparison, &names);
	Buffer list = {0};
	int shown = 0;

	Append(&list, "");
	for (; shown < count && HasRoom(comparison, &list, strlen(names[shown])); shown++)
	{
		Append(&list, shown > 0 ? ", " : "");
		AppendName(&list, names[shown], as_markdown);
	}
	if (shown < count)
		AppendFormat(&list, shown > 0 ? " and %d more" : "%d in all", count - shown);
	if (count > 0)
		printf("\nRun these again as a new run, best on another runner: %s\n", list.data);
	free(list.data);
	free(names);
}

/* A gate's table is enough. Whoever compares two setups also wants one figure for each metric. */
static void
PrintGeomeans(const Comparison *comparison, bool as_markdown)
{
	const PGresult *rows = comparison->rows;
	Buffer list = {0};
	int metrics = 0;

	if (PQntuples(rows) == 0 || PQgetisnull(rows, 0, FIELD_THRESHOLD))
		return;
	for (int row = 0; row < PQntuples(rows) && HasRoom(comparison, &list, 0); row++)
	{
		int pairs = atoi(PQgetvalue(rows, row, FIELD_METRIC_PAIRS));

		if (pairs == 0)
			continue;
		metrics++;
		AppendFormat(&list, as_markdown ? "- %#.4gx " : "  %#7.4gx  ",
					 strtod(PQgetvalue(rows, row, FIELD_METRIC_RATIO), NULL));
		AppendName(&list, PQgetvalue(rows, row, FIELD_METRIC), as_markdown);
		AppendFormat(&list, " (%d pair%s)\n", pairs, pairs > 1 ? "s" : "");
	}
	if (metrics > 0)
		printf("\nGeometric mean of contender / baseline:\n%s", list.data);
	if (metrics > 1 && !PQgetisnull(rows, 0, FIELD_SPEEDUP))
		printf("\nOver all metrics, the contender is %#.4gx as good as the baseline.\n",
			   strtod(PQgetvalue(rows, 0, FIELD_SPEEDUP), NULL));
	free(list.data);
}

char *
GeomeansAsJson(const Comparison *comparison)
{
	const PGresult *rows = comparison->rows;
	Buffer json = {0};

	Append(&json, "");
	for (int row = 0; row < PQntuples(rows); row++)
	{
		if (PQgetisnull(rows, row, FIELD_METRIC_PAIRS))
			continue;
		Append(&json, json.len > 0 ? ", {\"metric\": " : "{\"metric\": ");
		AppendJsonString(&json, PQgetvalue(rows, row, FIELD_METRIC));
		AppendFormat(&json, ", \"pairs\": %s, \"ratio\": %s}",
					 PQgetvalue(rows, row, FIELD_METRIC_PAIRS),
					 PQgetvalue(rows, row, FIELD_METRIC_RATIO));
	}
	return json.data;
}

static void
PrintThreshold(const PGresult *rows)
{
	int count = 0;

	for (int row = 0; row < PQntuples(rows); row++)
		count += strcmp(PQgetvalue(rows, row, FIELD_NOISE_FROM), "threshold") == 0;
	if (count > 0)
		printf(
			"\n%d series had too few runs to show the noise, so a change of %g%% counted; --threshold sets that.\n",
			count, 100 * strtod(PQgetvalue(rows, 0, FIELD_THRESHOLD), NULL));
}

static void
PrintUnpaired(const Comparison *comparison, bool as_markdown)
{
	const PGresult *rows = comparison->rows;
	Buffer list = {0};

	for (int row = 0; row < PQntuples(rows) && HasRoom(comparison, &list, 0); row++)
	{
		if (PQgetisnull(rows, row, FIELD_KEPT_APART_COUNT))
			continue;
		AppendFormat(&list, "%s %s series kept apart by ", as_markdown ? "-" : " ",
					 PQgetvalue(rows, row, FIELD_KEPT_APART_COUNT));
		AppendName(&list, PQgetvalue(rows, row, FIELD_KEPT_APART_BY), as_markdown);
		Append(&list, "\n");
	}
	if (list.len > 0)
		printf("\nNot paired (--ignore leaves a parameter out of the pairing):\n%s", list.data);
	free(list.data);
}

static void
PrintNoMatch(const char *reason, bool as_markdown)
{
	Buffer text = {0};

	AppendName(&text, reason, as_markdown);
	printf("\n%s\n", text.data);
	free(text.data);
}

/* What to do where there is no verdict, or NULL. */
static const char *
Advice(const Comparison *comparison)
{
	if (PQntuples(comparison->rows) == 0)
		return "No stored result has the contender's labels. Push its logs with those labels first.";
	if (!HasBaseline(comparison) && !comparison->no_match)
		return "The baseline has no results in the contender's suites and testbeds.";
	if (comparison->counts[TOO_FEW_SAMPLES] > 0)
		return "To settle those with too few samples, measure either side again as a new run, or give --threshold. A baseline's runs count up to the merge base.";
	return NULL;
}

void
PrintNotes(const Comparison *comparison, bool as_markdown)
{
	PrintSlowdowns(comparison, as_markdown);
	PrintGeomeans(comparison, as_markdown);
	PrintThreshold(comparison->rows);
	PrintUnpaired(comparison, as_markdown);
	PrintSuspects(comparison, as_markdown);
	if (comparison->no_match)
		PrintNoMatch(comparison->no_match, as_markdown);
	if (Advice(comparison))
		printf("\n%s\n", Advice(comparison));
}
