/* The result files of vLLM's serving benchmark. */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "formats/vllm.h"
#include "parse/names.h"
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

/* What a result records beside its figures. Sorting its keys can put these after run_number. */
static const char *const *const bookkeeping =
	KEYS("tokenizer_id", "total_input_tokens", "total_output_tokens", "max_concurrent_requests",
		 "ttfts");

typedef struct SweptRun
{
	uint64 content; /* both are hashes */
	uint64 file;
} SweptRun;

#define LATENCY_KEY \
	"\\A((mean|median|std|p[\\d.]+)_(ttft|tpot|itl|e2el|[a-z\\d]+(?=_ms)))(?:_ms)?\\z"
#define OWN_SETTING \
	"\\A(?:num_prompts|request_rate|burstiness|max_concurrency|best_of|use_beam_search|" \
	"ramp_up_\\w+|max_num_\\w+|\\w+_(?:len|size|range_ratio))\\z"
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

static bool
MatchLatency(Slice key, Groups *groups)
{
	static Regex *regex;

	return key.len > 0 && strchr("mps", key.data[0]) &&
		   MatchConstant(&regex, LATENCY_KEY, key, groups);
}

/* The members that become measurements, the benchmark or the time. */
static bool
IsReadElsewhere(Slice key)
{
	Groups groups;

	return SliceEndsWith(key, "throughput") || SliceEndsWith(key, "goodput") ||
		   IsAmong(key, KEYS("date", "model_id", "endpoint_type",
							 "request_goodput:", "max_output_tokens_per_s")) ||
		   MatchLatency(key, &groups);
}

/* A user's metadata is text. It names an experiment, unless it names a build or a machine. */
static bool
IsSetting(const Json *member)
{
	static Regex *own, *changing;
	Groups groups;

	return MatchConstant(&own, OWN_SETTING, member->key, &groups) ||
		   (member->kind == JSON_IS_STRING &&
			!MatchConstant(&changing, CHANGING_METADATA, member->key, &groups));
}

/* A sweep takes max-num-seqs and max_num_seqs alike. */
static Json *
WithUnderscores(const Json *setting)
{
	Json *copy = CopyJson(setting);
	char *key = SliceToString(setting->key);

	for (char *dash = key; (dash = strchr(dash, '-')) != NULL;)
		*dash = '_';
	copy->key = SliceOf(key);
	return copy;
}

/* A sweep appends run_number to each result, and then the settings that it varied. */
static void
Identify(Parser *parser, const Json *result, double completed)
{
	Json *params = NewJsonObject();
	Json *context = NewJsonObject();
	bool is_swept = false;

	foreach_json(member, result)
	{
		if (IsReadElsewhere(member->key))
			continue;
		if (is_swept && !IsAmong(member->key, bookkeeping))
			AddServingSetting(params, WithUnderscores(member));
		else if (member->text.data && IsSetting(member))
			AddServingSetting(params, member);
		else if (member->text.data)
			AppendJsonCopy(context, NULL, member);
		is_swept |= SliceIs(member->key, "run_number");
	}
	if (!JsonMember(params, "backend"))
		PickJson(params, result, KEYS("backend=endpoint_type"));
	AddHost(context,
			JsonText(JsonMember(context, JsonMember(context, "host") ? "host" : "hostname")));
	AddMeasuredLengths(params, context,
					   (TokenTotals){completed,
									 JsonFloatOr(JsonMember(result, "total_input_tokens"), 0),
									 JsonFloatOr(JsonMember(result, "total_output_tokens"), 0)});
	SetObject(parser, JSON_PARAMS, params);
	SetObject(parser, JSON_CONTEXT, context);
}

/* The raw latencies are always in seconds, and so are the others in forks whose keys lack _ms. */
static void
EmitLatency(Parser *parser, const Json *result, const Json *member)
{
	Figure figure = {0};
	Groups key;
	Slice kind;
	const char *suffix;

	if (SliceStartsWith(member->key, "std_") || !MatchLatency(member->key, &key) ||
		!JsonFloat(member, &figure.value))
		return;
	figure.metric = GroupText(&key, 1);
	suffix = figure.metric.len < member->key.len ? "_ms" : "";
	if (!*suffix && JsonMember(result, psprintf("%s_ms", SliceToString(figure.metric))))
		return;
	kind = GroupText(&key, 3);
	figure.unit = SliceOf(*suffix ? "ms" : "s");
	figure.flags = LatencyFlags(&figure);

	if (SliceIs(GroupText(&key, 2), "mean") && parser->wanted_output[MEASURED_DETAIL])
		figure.detail = PickJson(NewJsonObject(), result,
								 KEYS(psprintf("stddev=std_%.*s%s", kind.len, kind.data, suffix)));
	if (SliceIs(GroupText(&key, 2), "median") && parser->wanted_output[MEASURED_SAMPLES])
	{
		figure.samples = JsonFloats(JsonMember(result, psprintf("%.*ss", kind.len, kind.data)),
									&figure.sample_count);
		figure.value = ToBaseUnit(&(Unit){"s", 1, 1, .thousands = *suffix ? -1 : 0}, figure.value);
		figure.unit = SliceOf("s");
	}
	EmitFigure(parser, &figure);
}

static uint64
HashSlice(Slice text, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) text.data, text.len, seed);
}

/*
 * A sweep writes each run to run=N.json, and again to summary.json. Of the files that are read
 * together, the first gives the run. So either kind can be read alone, and a file can be read
 * again.
 */
static bool
WasReadElsewhere(Parser *parser, const Json *result)
{
	SweptRun run = {.file = HashSlice(BaseName(SliceOf(parser->name)), 0)};
	SweptRun *first;
	bool found;

	if (parser->name == NULL || !JsonMember(result, "run_number"))
		return false;
	if (parser->lasting_state == NULL)
		parser->lasting_state = hash_create("benchlog swept runs", 64,
											&(HASHCTL){.keysize = sizeof(uint64),
													   .entrysize = sizeof(SweptRun),
													   .hcxt = GetMemoryChunkContext(parser)},
											HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	/* Whether a list was read depends on the columns, so only single values count. */
	foreach_json(member, result)
		run.content += HashSlice(member->text, HashSlice(member->key, 0));
	first = hash_search(parser->lasting_state, &run.content, HASH_ENTER, &found);
	if (!found)
		*first = run;
	return first->file != run.file;
}

static bool
ReadResult(Parser *parser, const Json *result)
{
	double completed = JsonFloatOr(JsonMember(result, "completed"), NAN);
	double prompts = JsonFloatOr(JsonMember(result, "num_prompts"), NAN);

	if (!JsonMember(result, "model_id") || !JsonMember(result, "request_throughput"))
		return false;
	if (WasReadElsewhere(parser, result))
	{
		parser->log->repeats_others = true;
		return true;
	}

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
