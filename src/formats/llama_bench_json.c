/* llama-bench's JSON and JSON lines. */
#include "postgres.h"

#include <math.h>

#include "formats/llama_bench.h"
#include "parse/json_figures.h"
#include "parse/names.h"

static const JsonFigure rate = {
	"tokens_per_second",	"avg_ts", "tokens/s", HIGHER_IS_BETTER, KEYS("stddev=stddev_ts"),
	.samples = "samples_ts"};
static const JsonFigure duration = {"time", "avg_ns", "ns", LOWER_IS_BETTER | UNSCORED,
									.samples = "samples_ns"};

static const char *const *const context = KEYS("build_number", "cpu=cpu_info", "gpu=gpu_info",
											   "model_filename", "model_size", "model_n_params");

static const char *const *const not_settings =
	KEYS("build_commit", "build_number", "cpu_info", "gpu_info", "model_filename", "model_type",
		 "model_size", "model_n_params", "n_prompt", "n_gen", "n_depth", "test_time", "avg_ns",
		 "stddev_ns", "avg_ts", "stddev_ts");

/* Settings are named as in the Markdown table, which also leaves out those at their defaults. */
static const struct
{
	const char *key;
	const char *name;
	const char *usual; /* if NULL, whatever means "off" */
} settings[] = {
	{"backends", "backend", ""},	 {"n_gpu_layers", "ngl", ""},
	{"n_threads", "threads", ""},	 {"n_batch", "n_batch", "2048"},
	{"n_ubatch", "n_ubatch", "512"}, {"poll", "poll", "50"},
	{"type_k", "type_k", "f16"},	 {"type_v", "type_v", "f16"},
	{"split_mode", "sm", "layer"},	 {"no_kv_offload", "nkvo", NULL},
	{"flash_attn", "fa", NULL},		 {"use_mmap", "mmap", "1"},
	{"load_mode", "lm", "mmap"},	 {"use_direct_io", "dio", NULL},
	{"embeddings", "embd", NULL},	 {"no_op_offload", "nopo", NULL},
	{"no_host", "noh", NULL},		 {"devices", "dev", NULL},
	{"tensor_split", "ts", NULL},	 {"tensor_buft_overrides", "ot", NULL},
	{"fit_target", "fitt", NULL},	 {"fit_min_ctx", "fitc", NULL},
};

/* Flags have changed from booleans to numbers, and use_mmap has become load_mode. */
void
AddLlamaSetting(Json *params, Slice key, Slice value)
{
	const char *usual = NULL;
	int64 whole;

	if (IsAmong(key, KEYS("load_mode", "lm")) && SliceIs(value, "none"))
	{
		key = SliceOf("use_mmap");
		value = SliceOf("false");
	}
	if (IsAmong(value, KEYS("true", "false")))
		value = SliceOf(SliceIs(value, "true") ? "1" : "0");
	if (SliceEndsWith(value, ".0") && ParseInteger(value, &whole))
		value.len -= 2;
	for (size_t i = 0; i < lengthof(settings); i++)
	{
		if (IsAmong(key, KEYS(settings[i].key, settings[i].name)))
		{
			key = SliceOf(settings[i].name);
			usual = settings[i].usual;
			break;
		}
	}
	if (usual ? !SliceIs(value, usual) : !IsAmong(value, KEYS("0", "0x0", "0.00", "none", "auto")))
		AppendJson(params, key, NewJsonScalar(value));
}

/* As in "pp512", "tg128 @ d4096" and "pp512+tg128". */
static Slice
TestName(const Json *test)
{
	double prompt = JsonFloatOr(JsonMember(test, "n_prompt"), 0);
	double generated = JsonFloatOr(JsonMember(test, "n_gen"), 0);
	double depth = JsonFloatOr(JsonMember(test, "n_depth"), 0);
	char *name = generated == 0 ? psprintf("pp%.0f", prompt) :
				 prompt == 0	? psprintf("tg%.0f", generated) :
								  psprintf("pp%.0f+tg%.0f", prompt, generated);

	return SliceOf(depth > 0 ? psprintf("%s @ d%.0f", name, depth) : name);
}

/* Different files can share a description, so the file's name counts too, but not its folder. */
static Json *
Params(const Json *test)
{
	Json *params = NewJsonObject();
	Slice file = BaseName(JsonText(JsonMember(test, "model_filename")));
	const char *backslash = file.len > 0 ? memrchr(file.data, '\\', file.len) : NULL;

	AppendJson(params, SliceOf("test"), NewJson(JSON_IS_STRING, TestName(test)));
	if (file.len > 0)
		AppendJson(params, SliceOf("model_file"),
				   NewJson(JSON_IS_STRING,
						   backslash ? SliceBetween(backslash + 1, SliceEnd(file)) : file));
	foreach_json(member, test)
	{
		if (member->text.len > 0 && !IsAmong(member->key, not_settings))
			AddLlamaSetting(params, member->key, member->text);
	}
	return params;
}

/* llama-bench's own stddev_ns overflows when a test takes seconds. */
static Json *
Deviation(const Json *samples)
{
	Json *detail = NewJsonObject();
	int count;
	double *values = JsonFloats(samples, &count);
	double mean = 0;
	double squares = 0;

	for (int i = 0; i < count; i++)
		mean += values[i] / count;
	for (int i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	if (count > 1)
		AppendJson(detail, SliceOf("stddev"), NewJsonFloat(sqrt(squares / (count - 1))));
	return detail;
}

static bool
ReadTest(Parser *parser, const Json *test)
{
	Slice commit = JsonText(JsonMember(test, "build_commit"));
	Figure figure;

	if (commit.data == NULL || !ReadJsonFigure(parser, test, &rate, &figure))
		return false;

	StartRun(parser);
	BeginResult(parser, test, !(figure.value > 0 && isfinite(figure.value)));
	SetFromJson(parser, JSON_BENCHMARK, JsonMember(test, "model_type"));
	SetFromJson(parser, JSON_TIME, JsonMember(test, "test_time"));
	SetText(parser, JSON_COMMIT, commit.len == 0 || SliceIs(commit, "unknown") ? NO_SLICE : commit);
	SetPicked(parser, JSON_CONTEXT, test, context);
	if (parser->wanted[JSON_PARAMS])
		SetObject(parser, JSON_PARAMS, Params(test));
	EmitFigure(parser, &figure);

	if (ReadJsonFigure(parser, test, &duration, &figure))
	{
		if (parser->wanted_output[MEASURED_DETAIL])
			figure.detail = Deviation(JsonMember(test, "samples_ns"));
		EmitFigure(parser, &figure);
	}
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadTest}};

Format llama_bench_json_format = {
	.name = "llama_bench_json",
	.description = "llama-bench JSON and JSON lines",
	.signatures = {"\"avg_ts\"\\h*:"},
	COLUMNS(json_columns),
	RULES(rules),
};
