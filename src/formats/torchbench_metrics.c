/* The metrics files of TorchBench's userbenchmarks. */
#include "postgres.h"

#include "formats/torchbench.h"
#include "parse/json_figures.h"
#include "parse/names.h"

/* The three ways to write a key. A group named after a parameter gives it. */
#define NIGHTLY_KEY \
	"test_(?<test>train|eval)\\[(?<model>[^-]+)-(?<device>[^-\\]]+)(?:-(?<mode>[^\\]]+))?\\]_"
#define SETTINGS_KEY \
	"model=(?<model>[^,]+), test=(?<test>\\w+), device=(?<device>[^,]+), (?:bs=(?:None|(?<bs>[^,]+)), )?" \
	"(?:extra_args=(?:\\[\\]|(?<extra_args>.+))?, )?metric="
#define CPU_KEY "(?<model>.+)-(?<test>train|eval)_"
#define KEY_PATTERN "(?J)\\A(?:" NIGHTLY_KEY "|" SETTINGS_KEY "|" CPU_KEY ")(?=\\w+\\z)"

/* TorchBench says GB, and divides by 2^30. */
static const JsonFigure metrics[] = {
	{"latency", "latency", "ms", .flags = LOWER_IS_BETTER},
	{"latency", "latencies", "ms", .flags = LOWER_IS_BETTER},
	{"cpu_peak_mem", "cmem", "GiB", .flags = LOWER_IS_BETTER | UNSCORED},
	{"cpu_peak_mem", "cpu_peak_mem", "GiB", .flags = LOWER_IS_BETTER | UNSCORED},
	{"gpu_peak_mem", "gmem", "GiB", .flags = LOWER_IS_BETTER | UNSCORED},
	{"gpu_peak_mem", "gpu_peak_mem", "GiB", .flags = LOWER_IS_BETTER | UNSCORED},
	{"throughput", "throughput", "samples/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"throughput", "throughputs", "samples/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"iter_throughputs", "iter_throughputs", "samples/s", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"accuracy", "accuracy", .flags = HIGHER_IS_BETTER | UNSCORED},
	{"memleak", "memleak", .flags = LOWER_IS_BETTER | UNSCORED},
	{"v3_score", "v3_score", .flags = HIGHER_IS_BETTER | UNSCORED},
};

/* Sets the benchmark and parameters, and returns the part of the key that comes before the metric.
 */
static Slice
ReadKey(Parser *parser, const Json *userbenchmark, Slice key)
{
	static Regex *regex;
	Json *params = NewJsonObject();
	Slice benchmark = JsonText(userbenchmark);
	Groups groups;
	int count = MatchConstant(&regex, KEY_PATTERN, key, &groups) ? GroupCount(regex) : 0;

	AppendJsonCopy(params, "userbenchmark", userbenchmark);
	for (int group = 1; group <= count; group++)
	{
		Slice text = GroupText(&groups, group);
		Slice name = text.data ? SliceOf(GroupName(regex, group)) : NO_SLICE;

		if (SliceIs(name, "model"))
			benchmark = text;
		else if (text.data && parser->wanted[JSON_PARAMS])
			AppendJson(params, name, NewJsonScalar(text));
	}
	SetText(parser, JSON_BENCHMARK, benchmark);
	SetObject(parser, JSON_PARAMS, params);
	return count > 0 ? (Slice){key.data, GroupText(&groups, 0).len} : SliceOf("");
}

/* Text stands for the outcome of a check, a test that does not apply, or else a failure. */
static void
EmitMetric(Parser *parser, Slice metric, const Json *member)
{
	Figure figure = {.metric = metric};

	if (IsAmong(member->text, KEYS("not_implemented", "NotImplemented", "skip")) ||
		member->kind == JSON_IS_OBJECT)
		return;

	for (size_t i = 0; i < lengthof(metrics); i++)
	{
		if (SliceIs(figure.metric, metrics[i].path))
		{
			figure = (Figure){SliceOf(metrics[i].metric), SliceOf(metrics[i].unit),
							  .flags = metrics[i].flags};
			break;
		}
	}

	if (IsAmong(member->text, KEYS("pass", "True", "true", "False", "false")))
		figure.value = !IsAmong(member->text, KEYS("False", "false"));
	else if (member->kind != JSON_IS_ARRAY)
		figure.has_no_value = !JsonFloat(member, &figure.value);

	/* Some userbenchmarks write 0 or -1 for a test that did not run. */
	BeginResult(parser, member,
				figure.has_no_value || (member->kind == JSON_IS_NUMBER && !(figure.value > 0) &&
										SliceIs(figure.metric, "latency")));
	if (member->kind == JSON_IS_ARRAY)
		EmitMeanOf(parser, member, figure);
	else
		EmitFigure(parser, &figure);
}

/* As for TorchBench's other results, a nightly build's date comes before the time of the run. */
static void
SetTime(Parser *parser, Slice version)
{
	static Regex *regex;
	Groups groups;

	if (!SetFromText(parser, JSON_TIME, NightlyBuildDate(version)) &&
		MatchConstant(&regex, "metrics-(\\d{8})(\\d{6})", FileStem(parser->name), &groups))
		SetFromText(
			parser, JSON_TIME,
			SliceOf(psprintf("%.8s %.6s", GroupText(&groups, 1).data, GroupText(&groups, 2).data)));
}

static bool
ReadMetrics(Parser *parser, const Json *document)
{
	const Json *environment = JsonMember(document, "environ");
	const Json *members = JsonMember(document, "metrics");
	const Json *name = JsonMember(document, "name");
	Slice test = SliceOf("");

	if (!JsonIs(environment, JSON_IS_OBJECT) || !JsonIs(members, JSON_IS_OBJECT))
		return false;

	StartRun(parser);
	SetTime(parser, JsonText(JsonMember(environment, "pytorch_version")));
	SetFromJson(parser, JSON_COMMIT, JsonMember(environment, "pytorch_git_version"));
	SetFromJson(parser, JSON_TESTBED, JsonMember(environment, "device"));
	SetObject(parser, JSON_CONTEXT, environment);
	foreach_json(member, members)
	{
		Slice key = member->key;

		/* A test's metrics stand together. */
		if (test.len == 0 || key.len <= test.len || !SlicesEqual((Slice){key.data, test.len}, test))
			test = ReadKey(parser, name, key);
		EmitMetric(parser, (Slice){key.data + test.len, key.len - test.len}, member);
	}
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadMetrics}};

Format torchbench_metrics_format = {
	.name = "torchbench_metrics",
	.description = "TorchBench userbenchmark metrics files",
	.signatures = {"\"environ\"\\h*:\\h*\\{"},
	COLUMNS(json_columns),
	RULES(rules),
};
