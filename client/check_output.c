/* Prints a comparison as text, Markdown or JSON. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check_output.h"
#include "check_notes.h"
#include "table.h"
#include "text.h"

/* A comparison of this many series is shown whole. */
#define FEW_SERIES 20
#define MAX_FAILING_ROWS 100
#define MAX_OTHER_ROWS 10

/* GitHub refuses a comment of over 65,536 characters, and the notes need some. */
#define MAX_MARKDOWN_BYTES 55000

static const char *
Outcome(const Comparison *comparison)
{
	static const char *const outcomes[] = {[EXIT_SUCCESS] = "passed",
										   [EXIT_FINDING] = "failed",
										   [EXIT_NOTHING] = "nothing to compare",
										   [EXIT_SUSPECT] = "suspect"};

	return outcomes[ExitStatusOf(comparison)];
}

static void
PrintCounts(const Comparison *comparison)
{
	const char *separator = ": ";

	for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
	{
		int count = comparison->counts[verdict];

		if (count == 0)
			continue;
		printf("%s%d %s%s%s%s", separator, count, verdict == TOO_FEW_SAMPLES ? "with " : "",
			   verdict_names[verdict],
			   count > 1 && (verdict == REGRESSION || verdict == IMPROVEMENT) ? "s" : "",
			   verdict == MISSING && comparison->allow_missing ? " (allowed)" : "");
		separator = ", ";
	}
	putchar('\n');
}

static void
PrintLabels(const Labels *labels, bool as_markdown)
{
	for (int i = 0; i < labels->count; i++)
	{
		Buffer label = {0};
		Buffer span = {0};

		AppendPrintable(&label, labels->items[i].key);
		Append(&label, "=");
		AppendPrintable(&label, labels->items[i].value);
		AppendCodeSpan(&span, label.data, false);
		printf("%s%s", i > 0 ? " " : "", as_markdown ? span.data : label.data);
		free(label.data);
		free(span.data);
	}
}

static void
PrintSides(const Comparison *comparison, bool as_markdown)
{
	PrintLabels(&comparison->contender, as_markdown);
	printf(" against ");
	PrintLabels(&comparison->baseline, as_markdown);
	putchar('\n');
}

/* A column that says the same in every row gets no title, and so is left out. */
static const char *
TitleIfVaries(const PGresult *rows, int field, const char *title)
{
	for (int row = 1; row < PQntuples(rows); row++)
	{
		if (strcmp(PQgetvalue(rows, row, field), PQgetvalue(rows, 0, field)) != 0)
			return title;
	}
	return NULL;
}

static char *
Percent(const PGresult *rows, int row, int field)
{
	double percent = 100 * strtod(PQgetvalue(rows, row, field), NULL);

	if (fabs(percent) < 0.05)
		return Format("%s", PQgetisnull(rows, row, field) ? "" : "0.0%");
	return Format(fabs(percent) < 1e6 ? "%+.1f%%" : "%+.2g%%", percent);
}

/* An exact metric's interval would only repeat its change. */
static void
AddChangeCells(Table *table, const PGresult *rows, int row)
{
	char *change = Percent(rows, row, FIELD_CHANGE);
	char *low = Percent(rows, row, FIELD_LOW);
	char *high = Percent(rows, row, FIELD_HIGH);
	char *interval = Format("%s to %s", low, high);

	AddCell(table, change);
	AddCell(table, strcmp(low, high) != 0 ? interval : "");
	free(change);
	free(low);
	free(high);
	free(interval);
}

/* A metric with no better direction stays "unchanged" when it moves, which is still worth a row. */
static bool
HasShifted(const Comparison *comparison, int row)
{
	return VerdictAt(comparison, row) == UNCHANGED &&
		   *PQgetvalue(comparison->rows, row, FIELD_SIGNIFICANT) == 't';
}

static const char *
VerdictText(const Comparison *comparison, int row)
{
	return HasShifted(comparison, row) ? "unchanged (shifted)" :
										 verdict_names[VerdictAt(comparison, row)];
}

static int
RowLimit(const Comparison *comparison, int row)
{
	Verdict verdict = VerdictAt(comparison, row);

	if (verdict == REGRESSION || verdict == MISSING || verdict == SUSPECT)
		return MAX_FAILING_ROWS;
	return verdict != UNCHANGED || HasShifted(comparison, row) ? MAX_OTHER_ROWS : 0;
}

static Table
MakeTable(const Comparison *comparison)
{
	const PGresult *rows = comparison->rows;
	const Column columns[] = {
		{.title = "verdict"},
		{"change", .align_right = true},
		{"interval", .align_right = true},
		{"baseline", .align_right = true, .from_logs = true},
		{"contender", .align_right = true, .from_logs = true},
		{TitleIfVaries(rows, FIELD_SUITE, "suite"), .from_logs = true},
		{TitleIfVaries(rows, FIELD_TESTBED, "testbed"), .from_logs = true},
		{"metric", .from_logs = true},
		{"benchmark", .from_logs = true},
	};
	Table table = NewTable(columns, lengthof(columns));
	int shown[VERDICT_COUNT] = {0};

	for (int row = 0; row < PQntuples(rows); row++)
	{
		Verdict verdict = VerdictAt(comparison, row);

		if (!comparison->show_all && PQntuples(rows) > FEW_SERIES &&
			shown[verdict] >= RowLimit(comparison, row))
			continue;
		shown[verdict]++;
		AddCell(&table, VerdictText(comparison, row));
		AddChangeCells(&table, rows, row);
		for (int field = FIELD_BASELINE; field <= FIELD_NAME; field++)
			AddCell(&table, PQgetvalue(rows, row, field));
	}
	HideEmptyColumns(&table);
	return table;
}

/* Prints the table and the notes below it, each after an empty line. */
static void
PrintBody(const Comparison *comparison, bool as_markdown)
{
	Table table = MakeTable(comparison);
	int shown = RowCount(&table);

	if (shown > 0)
	{
		putchar('\n');
		if (as_markdown)
			shown =
				PrintMarkdownTable(&table, comparison->show_all ? SIZE_MAX : MAX_MARKDOWN_BYTES);
		else
			PrintTextTable(&table);
	}
	if (shown > 0 && shown < PQntuples(comparison->rows))
		printf("\nShowing %d of %d series; --all lists them all.\n", shown,
			   PQntuples(comparison->rows));
	PrintNotes(comparison, as_markdown);
	FreeTable(&table);
}

/* The outcome comes last, where the eye falls in a terminal or a job's log. */
void
PrintAsText(const Comparison *comparison)
{
	PrintSides(comparison, false);
	PrintBody(comparison, false);
	printf("\n%s", Outcome(comparison));
	PrintCounts(comparison);
}

void
PrintAsMarkdown(const Comparison *comparison)
{
	int status = ExitStatusOf(comparison);

	if (status == EXIT_SUSPECT)
		printf("### Benchmarks need another run");
	else
		printf("### Benchmarks %s%s", status == EXIT_NOTHING ? "had " : "", Outcome(comparison));
	PrintCounts(comparison);
	putchar('\n');
	PrintSides(comparison, true);
	PrintBody(comparison, true);
}

static void
PrintSummaryAsJson(const Comparison *comparison)
{
	const PGresult *rows = comparison->rows;
	bool has_speedup = PQntuples(rows) > 0 && !PQgetisnull(rows, 0, FIELD_SPEEDUP);
	char *geomeans = GeomeansAsJson(comparison);
	Buffer no_match = {0};

	if (comparison->no_match)
		AppendJsonString(&no_match, comparison->no_match);
	printf("  \"geomeans\": [%s],\n  \"speedup\": %s,\n  \"no_match\": %s,\n", geomeans,
		   has_speedup ? PQgetvalue(rows, 0, FIELD_SPEEDUP) : "null",
		   no_match.data ? no_match.data : "null");
	free(no_match.data);
	free(geomeans);
}

/* Always has every series. */
void
PrintAsJson(const Comparison *comparison)
{
	char *baseline = LabelsAsJson(&comparison->baseline);
	char *contender = LabelsAsJson(&comparison->contender);
	char *suspects = SuspectsAsJson(comparison);
	Buffer line = {0};

	printf("{\n  \"outcome\": \"%s\",\n  \"baseline\": %s,\n  \"contender\": %s,\n  \"counts\": {",
		   Outcome(comparison), baseline, contender);
	for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		printf("%s\"%s\": %d", verdict > 0 ? ", " : "", verdict_names[verdict],
			   comparison->counts[verdict]);
	printf("},\n  \"run_again\": [%s],\n", suspects);
	PrintSummaryAsJson(comparison);
	printf("  \"series\": [");
	for (int row = 0; row < PQntuples(comparison->rows); row++)
	{
		/* The server leaves some control characters in strings, and our escapes are JSON's. */
		line.len = 0;
		AppendPrintable(&line, PQgetvalue(comparison->rows, row, FIELD_JSON));
		printf("%s\n    %s", row > 0 ? "," : "", line.data);
	}
	printf("\n  ]\n}\n");
	free(line.data);
	free(suspects);
	free(baseline);
	free(contender);
}
