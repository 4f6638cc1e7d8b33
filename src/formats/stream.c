/* STREAM: a table of four kernels, and then the result of checking them. */
#include "postgres.h"

#include <math.h>

#include "parse/fields.h"
#include "parse/held.h"

enum
{
	STREAM_KERNEL = FIRST_OWN_COLUMN,
	STREAM_ARRAY_SIZE,
	STREAM_THREADS,
	STREAM_REPETITIONS
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[STREAM_KERNEL] = {"kernel", TEXTOID, .roles = IS_BENCHMARK},
	[STREAM_ARRAY_SIZE] = {"array_size", INT8OID, .roles = IS_PARAM},
	[STREAM_THREADS] = {"threads", INT4OID, .roles = IS_PARAM},
	[STREAM_REPETITIONS] = {"repetitions", INT4OID, .roles = IS_PARAM},
	{"bytes_per_element", INT4OID, .roles = IS_PARAM},
	{"version", TEXTOID, .roles = IS_CONTEXT},
};

#define IN_TABLE 2

typedef struct State
{
	const char *rate_unit;
} State;

/* Results that were never checked are incomplete. */
static void
FinishLog(Parser *parser)
{
	ReleaseRows(parser, RESULT_INCOMPLETE);
}

static void
ClearSettings(Parser *parser, const Match *match)
{
	for (int column = STREAM_ARRAY_SIZE; column <= STREAM_REPETITIONS; column++)
		SetNull(parser, column);
}

static void
StartTable(Parser *parser, const Match *match)
{
	FinishLog(parser);
	((State *) parser->state)->rate_unit = SliceIs(Captured(match, 1), "G") ? "GB/s" : "MB/s";
}

/* An array too small for the clock gives an infinite rate. */
static void
ReadKernel(Parser *parser, const Match *match)
{
	Figure rate = {SliceOf("rate"), SliceOf(((State *) parser->state)->rate_unit),
				   .flags = HIGHER_IS_BETTER};
	Json *detail = NewDetail(parser);

	if (MayBeCutOff(match, Captured(match, 5), 6) || !ParseFloat(Captured(match, 2), &rate.value))
	{
		NoteMalformed(parser);
		return;
	}
	parser->status = isfinite(rate.value) ? RESULT_OK : RESULT_FAILED;
	EmitFigure(parser, &rate);
	AddPrintedDetail(detail, SliceOf("min"), Captured(match, 4));
	AddPrintedDetail(detail, SliceOf("max"), Captured(match, 5));
	EmitPrinted(
		parser, match, Captured(match, 3),
		(Figure){SliceOf("time"), SliceOf("s"), LOWER_IS_BETTER | UNSCORED, .detail = detail});
}

static void
ReadVerdict(Parser *parser, const Match *match)
{
	ReleaseRows(parser, match->rule->tag);
}

#define CELL "\\h*+(" NUMBER ")"
#define HEADER "Function\\h++(?:Best )?Rate \\(?([MG])B/s\\)?\\h++(?:Avg|RMS) time\\h++Min time"

static const Rule rules[] = {
	{WORD_START "(?<kernel>Copy|Scale|Add|Triad):(?=\\h*+" NUMBER
				")" MUST_FOLLOW(CELL CELL CELL CELL),
	 .within = IN_TABLE, .hook = ReadKernel},
	{HEADER, .starts_run = true, .enters = IN_TABLE, .hook = StartTable},
	{"Solution Validates", .enters = FIRST_SCOPE, .hook = ReadVerdict, .tag = RESULT_OK},
	{"Failed Validation", .enters = FIRST_SCOPE, .hook = ReadVerdict, .tag = RESULT_FAILED},
	{"STREAM version \\$Revision: (?<version>[\\d.]++)", .action = RULE_SET},
	{"This system uses +(?<bytes_per_element>\\d++) bytes per", .hook = ClearSettings},
	{"Array size = *(?<array_size>\\d++)", .action = RULE_SET},
	{"Number of Threads (?:requested |counted )?= *(?<threads>\\d++)", .action = RULE_SET},
	{"Each kernel will be executed (?<repetitions>\\d++) times", .action = RULE_SET},
	{"Each test is run +(?<repetitions>\\d++) times", .action = RULE_SET},
};

Format stream_format = {
	.name = "stream",
	.description = "STREAM: memory bandwidth of four kernels",
	.signatures = {HEADER, "STREAM version \\$Revision"},
	COLUMNS(columns),
	RULES(rules),
	.state_size = sizeof(State),
	.start_log = HoldRows,
	.finish_log = FinishLog,
};
