/* The result files of vLLM's serving benchmark. */
#include "postgres.h"

#include <math.h>

#include "formats/vllm.h"
#include "parse/units.h"

static const JsonFigure rates[] = {
	{"output_throughput", "output_throughput", "tokens/s", .flags = HIGHER_IS_BETTER},
	{"request_throughput", "request_throughput", "req/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"request_goodput", "request_goodput", "req/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"request_goodput", "request_goodput:", "req/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"total_token_throughput", "total_token_throughput", "tokens/s",
	 .flags = HIGHER_IS_BETTER | UNSCORED},
	{"peak_output_throughput", "max_output_tokens_per_s", "tokens/s",
	 .flags = HIGHER_IS_BETTER | UNSCORED},
};

#define LATENCY_KEY "\\A((mean|median|std|p[\\d.]+)_([a-z\\d]+))_ms\\z"
#define NUMERIC_SETTING \
	"\\A(?:num_prompts|request_rate|burstiness|max_concurrency|max_num_\\w+|\\w+_(?:len|size))\\z"
#define CHANGING_METADATA \
	"(?i)(?:\\A|[-_ ])(?:build|commit|date|git|hash|host|hostname|id|image|job|node|pod|rev|" \
	"revision|run|sha|tag|time|timestamp|url|uuid|version|branch)(?:\\z|[-_ ])"

static void
ChooseKeys(Parser *parser)
{
	static const OptionalKey keys[] = {
		{"ttfts", MEASURED_SAMPLES},   {"itls", MEASURED_SAMPLES},
		{"errors", NEVER_NEEDED},	   {"input_lens", NEVER_NEEDED},
		{"output_lens", NEVER_NEEDED}, {"generated_texts", NEVER_NEEDED},
		{"start_times", NEVER_NEEDED},
	};

	SkipUnwantedKeys(parser, keys, lengthof(keys));
}

static void
AddLength(Json *params, const char *name, const Json *total, double requests)
{
	double length;

	if (ApproximateLength(JsonFloatOr(total, 0), requests, &length))
		AppendJson(params, SliceOf(name), NewJsonFloat(length));
}

/* A user's metadata is text. It names an experiment, unless it names a build or a machine. */
static bool
IsSetting(const Json *member)
{
	static Regex *numeric, *changing;
	Groups groups;

	return MatchConstant(&numeric, NUMERIC_SETTING, member->key, &groups) ||
		   (member->kind == JSON_IS_STRING &&
			!MatchConstant(&changing, CHANGING_METADATA, member->key, &groups));
}

static void
Identify(Parser *parser, const Json *result, double completed)
{
	Json *params = NewJsonObject();
	Json *context = NewJsonObject();

	foreach_json(member, result)
	{
		if (member->text.data == NULL || SliceEndsWith(member->key, "_ms") ||
			SliceEndsWith(member->key, "put") ||
			IsAmong(member->key, KEYS("date", "model_id", "endpoint_type",
									  "request_goodput:", "max_output_tokens_per_s")))
			continue;
		if (SliceIs(member->key, "request_rate") && SliceIs(member->text, "Infinity"))
			AppendJson(params, member->key, NewJson(JSON_IS_STRING, SliceOf("inf")));
		else
			AppendJsonCopy(IsSetting(member) ? params : context, NULL, member);
	}
	if (!JsonMember(params, "backend"))
		PickJson(params, result, KEYS("backend=endpoint_type"));
	AddLength(params, "approx_input_len", JsonMember(result, "total_input_tokens"), completed);
	AddLength(params, "approx_output_len", JsonMember(result, "total_output_tokens"), completed);
	SetObject(parser, JSON_PARAMS, params);
	SetObject(parser, JSON_CONTEXT, context);
}

/* Beside latencies in milliseconds, the raw ones are in seconds. */
static void
EmitLatency(Parser *parser, const Json *result, const Json *member)
{
	static Regex *regex;
	Figure figure = {.unit = SliceOf("ms")};
	Groups key;
	Slice kind;

	if (!SliceEndsWith(member->key, "_ms") || SliceStartsWith(member->key, "std_") ||
		!MatchConstant(&regex, LATENCY_KEY, member->key, &key) || !JsonFloat(member, &figure.value))
		return;
	figure.metric = GroupText(&key, 1);
	kind = GroupText(&key, 3);
	figure.flags = LatencyFlags(&figure);

	if (SliceIs(GroupText(&key, 2), "mean") && parser->wanted_output[MEASURED_DETAIL])
		figure.detail = PickJson(NewJsonObject(), result,
								 KEYS(psprintf("stddev=std_%.*s_ms", kind.len, kind.data)));
	if (SliceIs(GroupText(&key, 2), "median") && parser->wanted_output[MEASURED_SAMPLES])
	{
		figure.samples = JsonFloats(JsonMember(result, psprintf("%.*ss", kind.len, kind.data)),
									&figure.sample_count);
		figure.value = ConvertUnit(&(Unit){"s", 1, 1, .thousands = -1}, figure.value);
		figure.unit = SliceOf("s");
	}
	EmitFigure(parser, &figure);
}

static bool
ReadResult(Parser *parser, const Json *result)
{
	double completed = JsonFloatOr(JsonMember(result, "completed"), NAN);
	double prompts = JsonFloatOr(JsonMember(result, "num_prompts"), NAN);

	if (!JsonMember(result, "model_id") || !JsonMember(result, "request_throughput"))
		return false;

	StartRun(parser);
	BeginResult(
		parser, result,
		TooManyFailed(completed, JsonFloatOr(JsonMember(result, "failed"), prompts - completed)));
	SetFromJson(parser, JSON_BENCHMARK, JsonMember(result, "model_id"));
	SetFromJson(parser, JSON_TIME, JsonMember(result, "date"));
	SetFromJson(parser, JSON_COMMIT, JsonMember(result, "commit"));
	if (parser->wanted[JSON_PARAMS] || parser->wanted[JSON_CONTEXT])
		Identify(parser, result, completed);

	for (size_t i = 0; i < lengthof(rates); i++)
		EmitJsonFigure(parser, result, &rates[i]);
	foreach_json(member, result)
		EmitLatency(parser, result, member);
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadResult}};

Format vllm_json_format = {
	.name = "vllm_json",
	.description = "vLLM serving benchmark JSON",
	.signatures = {"\"request_throughput\"\\h*:"},
	COLUMNS(json_columns),
	RULES(rules),
	.start_log = ChooseKeys,
};
