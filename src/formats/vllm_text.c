/* The block that the serving benchmarks of vLLM and SGLang print. */
#include "postgres.h"

#include "formats/vllm.h"
#include "parse/fields.h"
#include "parse/held.h"
#include "parse/python.h"

enum
{
	VLLM_MODEL = FIRST_OWN_COLUMN,
	VLLM_ARGUMENTS,
	VLLM_BACKEND,
	VLLM_PROMPTS,
	VLLM_RATE,
	VLLM_UNLIMITED_RATE,
	VLLM_BURSTINESS,
	VLLM_CONCURRENCY,
	VLLM_INPUT_LENGTH,
	VLLM_OUTPUT_LENGTH,
	VLLM_COMPLETED,
	VLLM_FAILED,
	VLLM_DURATION,
	VLLM_INPUT_TOKENS,
	VLLM_OUTPUT_TOKENS,
	VLLM_COLUMN_COUNT
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[VLLM_MODEL] = {"model", TEXTOID, .roles = IS_BENCHMARK},
	[VLLM_ARGUMENTS] = {"arguments", JSONBOID, .roles = IS_PARAM},
	[VLLM_BACKEND] = {"backend", TEXTOID, .roles = IS_PARAM},
	[VLLM_PROMPTS] = {"num_prompts", INT4OID, .roles = IS_PARAM},
	[VLLM_RATE] = {"request_rate", FLOAT8OID, .roles = IS_PARAM},
	[VLLM_UNLIMITED_RATE] = {"unlimited_rate", TEXTOID, IS_PARAM, .alias = "request_rate"},
	[VLLM_BURSTINESS] = {"burstiness", FLOAT8OID, .roles = IS_PARAM},
	[VLLM_CONCURRENCY] = {"max_concurrency", INT4OID, .roles = IS_PARAM},
	[VLLM_INPUT_LENGTH] = {"approx_input_len", FLOAT8OID, .roles = IS_PARAM},
	[VLLM_OUTPUT_LENGTH] = {"approx_output_len", FLOAT8OID, .roles = IS_PARAM},
	[VLLM_COMPLETED] = {"completed", INT4OID, .roles = IS_CONTEXT},
	[VLLM_FAILED] = {"failed", INT4OID, .roles = IS_CONTEXT},
	[VLLM_DURATION] = {"duration", FLOAT8OID, .roles = IS_CONTEXT},
	[VLLM_INPUT_TOKENS] = {"total_input_tokens", INT8OID, .roles = IS_CONTEXT},
	[VLLM_OUTPUT_TOKENS] = {"total_output_tokens", INT8OID, .roles = IS_CONTEXT},
};

#define IN_BLOCK 2

/* A label is padded to this width, which tells one that we do not know from another's line. */
#define LABEL_WIDTH 40

/* The labels that describe the workload, and the rates that the JSON names otherwise. */
static const struct
{
	const char *label;
	int column;
	const char *metric;
} known[] = {
	{"successful_requests", .column = VLLM_COMPLETED},
	{"failed_requests", .column = VLLM_FAILED},
	{"benchmark_duration", .column = VLLM_DURATION},
	{"total_input_tokens", .column = VLLM_INPUT_TOKENS},
	{"total_generated_tokens", .column = VLLM_OUTPUT_TOKENS},
	{"backend", .column = VLLM_BACKEND},
	{"traffic_request_rate", .column = VLLM_RATE},
	{"request_rate_configured", .column = VLLM_RATE},
	{"maximum_request_concurrency", .column = VLLM_CONCURRENCY},
	{"max_request_concurrency", .column = VLLM_CONCURRENCY},
	{"max_reqeuest_concurrency", .column = VLLM_CONCURRENCY}, /* as SGLang spelled it */
	{"output_token_throughput", .metric = "output_throughput"},
	{"peak_output_token_throughput", .metric = "peak_output_throughput"},
};

/* What a label means: a column, or else a figure. */
typedef struct Meaning
{
	int column;
	Figure figure;
} Meaning;

static Meaning
FindMeaning(Label label)
{
	Meaning meaning = {.figure = {label.name, label.unit}};
	Figure *figure = &meaning.figure;

	for (size_t i = 0; i < lengthof(known); i++)
	{
		if (!SliceIs(label.name, known[i].label) || SliceIs(label.unit, "retokenized"))
			continue;
		meaning.column = known[i].column;
		figure->metric = SliceOf(known[i].metric);
	}
	if (SliceEndsWith(label.name, "_e2e_latency"))
		figure->metric = SliceOf(psprintf("%.*s_e2el", label.name.len - 12, label.name.data));
	if (SliceIs(label.unit, "ms"))
		figure->flags = LOWER_IS_BETTER;
	else if (SliceEndsWith(label.unit, "/s"))
		figure->flags =
			HIGHER_IS_BETTER | (SliceIs(figure->metric, "output_throughput") ? 0 : UNSCORED);
	return meaning;
}

static void
SetLength(Parser *parser, int column, int total)
{
	double length;

	if (ApproximateLength((double) IntegerAt(parser, total),
						  (double) IntegerAt(parser, VLLM_COMPLETED), &length))
		SetFloat(parser, column, length);
}

/* Old versions show failures only as fewer successes than prompts. */
static void
FinishBlock(Parser *parser, Status status)
{
	int64 completed = IntegerAt(parser, VLLM_COMPLETED);
	int64 failed = IsSet(parser, VLLM_FAILED) ? IntegerAt(parser, VLLM_FAILED) :
												IntegerAt(parser, VLLM_PROMPTS) - completed;

	if (parser->scope != IN_BLOCK)
		return;
	if (IsSet(parser, VLLM_COMPLETED) && TooManyFailed((double) completed, (double) failed))
		status = RESULT_FAILED;
	ReleaseRows(parser, status);
	for (int column = VLLM_MODEL; column < VLLM_COLUMN_COUNT; column++)
		SetNull(parser, column);
	parser->scope = FIRST_SCOPE;
}

static void
FinishLog(Parser *parser)
{
	FinishBlock(parser, RESULT_INCOMPLETE);
}

static void
ReadRule(Parser *parser, const Match *match)
{
	FinishBlock(parser, RESULT_OK);
}

static void
ReadBanner(Parser *parser, const Match *match)
{
	FinishLog(parser);
	parser->scope = IN_BLOCK;
}

static void
SetRate(Parser *parser, Slice rate)
{
	bool is_unlimited = SliceIs(rate, "inf");

	SetFromText(parser, VLLM_RATE, is_unlimited ? NO_SLICE : rate);
	SetText(parser, VLLM_UNLIMITED_RATE, is_unlimited ? rate : NO_SLICE);
}

/* Every data set's options are listed, but only those of the one in use mean anything. */
static Json *
ChooseArguments(const Json *arguments)
{
	Json *chosen = PickJson(NewJsonObject(), arguments,
							KEYS("label", "dataset_name", "input_len", "output_len"));
	char *dataset = SliceToString(JsonText(JsonMember(arguments, "dataset_name")));

	foreach_json(argument, dataset ? arguments : NULL)
	{
		if (SliceStartsWith(argument->key, dataset) &&
			(SliceEndsWith(argument->key, "_len") || SliceEndsWith(argument->key, "_ratio")) &&
			!SliceHas(argument->key, "_mm_"))
			AppendJsonCopy(chosen, NULL, argument);
	}
	return chosen;
}

/* The server prints its arguments too, but has no prompts. */
static void
ReadArguments(Parser *parser, const Match *match)
{
	const Json *arguments = ParsePythonArguments(AfterMatch(match));

	if (JsonMember(arguments, "num_prompts") == NULL)
		return;
	FinishLog(parser);
	SetFromJson(parser, VLLM_MODEL, JsonMember(arguments, "model"));
	SetFromJson(parser, VLLM_ARGUMENTS, ChooseArguments(arguments));
	for (int column = VLLM_BACKEND; column <= VLLM_CONCURRENCY; column++)
		SetFromJson(parser, column, JsonMember(arguments, columns[column].name));
	SetRate(parser, JsonText(JsonMember(arguments, "request_rate")));
}

/* The tag is the column. */
static void
ReadSetting(Parser *parser, const Match *match)
{
	if (match->rule->tag == VLLM_RATE)
		SetRate(parser, Captured(match, 1));
	else
		SetFromText(parser, match->rule->tag, Captured(match, 1));
}

/* The workload is described before the first figure. */
static void
DeriveParameters(Parser *parser)
{
	if (!IsSet(parser, VLLM_PROMPTS) && IsSet(parser, VLLM_COMPLETED))
		SetInteger(parser, VLLM_PROMPTS,
				   IntegerAt(parser, VLLM_COMPLETED) + IntegerAt(parser, VLLM_FAILED));
	SetLength(parser, VLLM_INPUT_LENGTH, VLLM_INPUT_TOKENS);

	/* A model may stop early, so the length that was asked for is steadier. */
	if (!IsSet(parser, VLLM_ARGUMENTS))
		SetLength(parser, VLLM_OUTPUT_LENGTH, VLLM_OUTPUT_TOKENS);
}

static void
ReadLabelled(Parser *parser, const Match *match)
{
	Slice label = Captured(match, 1);
	Slice value = AfterMatch(match);
	bool found;
	Meaning *meaning = Recall(parser->memo, known, label, sizeof(Meaning), &found);
	Figure figure;

	if (!found)
		*meaning = FindMeaning(ReadLabel(parser, label));
	figure = meaning->figure;
	if (match->stops_short && (value.len == 0 || SliceEnd(value) == SliceEnd(match->line)) &&
		CountDecimals(value) != 2)
		NoteMalformed(parser);
	else if (meaning->column == VLLM_RATE)
	{
		if (!IsSet(parser, VLLM_RATE))
			SetRate(parser, value);
	}
	else if (meaning->column)
		SetFromText(parser, meaning->column, value);
	else if ((figure.flags || value.data - label.data > LABEL_WIDTH) &&
			 ParseFloat(value, &figure.value))
	{
		if (figure.flags == LOWER_IS_BETTER)
			figure.flags = LatencyFlags(&figure);
		if (figure.flags && parser->held.count == 0)
			DeriveParameters(parser);
		if (figure.flags || parser->held.count > 0)
			EmitFigure(parser, &figure);
	}
}

#define BANNER "= Serving Benchmark Result ="
#define SETTING(column) .within = FIRST_SCOPE, .hook = ReadSetting, .tag = (column)

static const Rule rules[] = {
	{BANNER, .starts_run = true, .hook = ReadBanner},
	{"Namespace\\(", .hook = ReadArguments},
	{LINE_START "==========++\\h*$", .within = IN_BLOCK, .hook = ReadRule},
	{"Traffic request rate: (\\S++)", SETTING(VLLM_RATE)},
	{"Burstiness factor: (\\S++)", SETTING(VLLM_BURSTINESS)},
	{"Maximum request concurrency: (\\S++)", SETTING(VLLM_CONCURRENCY)},
	{LABELLED_LINE, .within = IN_BLOCK, .hook = ReadLabelled},
};

Format vllm_text_format = {
	.name = "vllm_text",
	.description = "vLLM's serving benchmark as printed: throughput and latency",
	.signatures = {BANNER},
	COLUMNS(columns),
	RULES(rules),
	.start_log = HoldRows,
	.finish_log = FinishLog,
};
