/* TorchBench's results. formats/pytest_benchmark.format reads other files of this layout. */
#include "postgres.h"

#include "formats/torchbench.h"
#include "parse/json_figures.h"
#include "parse/names.h"

enum
{
	TEST_MODEL = FIRST_OWN_COLUMN,
	TEST_NAME,
	TEST_KIND,
	TEST_DEVICE,
	TEST_MODE,
	TEST_SETTINGS,

	/* These are named as in "stats". */
	TEST_MEAN,
	TEST_MEDIAN,
	TEST_MIN,
	TEST_MAX,
	TEST_STDDEV,
	TEST_Q1,
	TEST_Q3,
	TEST_IQR,
	TEST_LD15IQR,
	TEST_HD15IQR,
	TEST_TOTAL,
	TEST_OPS,
	TEST_ROUNDS,
	TEST_ITERATIONS,
	TEST_IQR_OUTLIERS,
	TEST_STDDEV_OUTLIERS,
	TEST_DATA,

	FILE_BUILD_DATE,
	FILE_RUN_AT,
	FILE_PYTORCH_VERSION,
	FILE_PYTORCH_COMMIT,
	FILE_MACHINE,
	FILE_FOLDER
};

#define DETAIL(name) name, FLOAT8OID, .roles = IS_DETAIL

static const Column columns[] = {
	COMMON_COLUMNS,
	[TEST_MODEL] = {"model", TEXTOID, .roles = IS_BENCHMARK | PER_RECORD},
	[TEST_NAME] = {"name", TEXTOID, .roles = IS_BENCHMARK | PER_RECORD},
	[TEST_KIND] = {"test", TEXTOID, .roles = IS_PARAM | PER_RECORD},
	[TEST_DEVICE] = {"device", TEXTOID, .roles = IS_PARAM | PER_RECORD},
	[TEST_MODE] = {"mode", TEXTOID, .roles = IS_PARAM | PER_RECORD},
	[TEST_SETTINGS] = {"settings", JSONBOID, .roles = IS_CONTEXT | PER_RECORD | HIDDEN},
	[TEST_MEAN] = {"mean", FLOAT8OID, LOWER_IS_BETTER, "s", .alias = "time"},
	[TEST_MEDIAN] = {DETAIL("median")},
	[TEST_MIN] = {DETAIL("min")},
	[TEST_MAX] = {DETAIL("max")},
	[TEST_STDDEV] = {DETAIL("stddev")},
	[TEST_Q1] = {DETAIL("q1")},
	[TEST_Q3] = {DETAIL("q3")},
	[TEST_IQR] = {DETAIL("iqr")},
	[TEST_LD15IQR] = {"ld15iqr", FLOAT8OID, .roles = PER_RECORD},
	[TEST_HD15IQR] = {"hd15iqr", FLOAT8OID, .roles = PER_RECORD},
	[TEST_TOTAL] = {"total", FLOAT8OID, .roles = PER_RECORD},
	[TEST_OPS] = {"ops", FLOAT8OID, .roles = PER_RECORD},
	[TEST_ROUNDS] = {"rounds", INT8OID, .roles = PER_RECORD},
	[TEST_ITERATIONS] = {"iterations", INT8OID, .roles = PER_RECORD},
	[TEST_IQR_OUTLIERS] = {"iqr_outliers", INT8OID, .roles = PER_RECORD},
	[TEST_STDDEV_OUTLIERS] = {"stddev_outliers", INT8OID, .roles = PER_RECORD},
	[TEST_DATA] = {"data", FLOAT8ARRAYOID, .roles = IS_SAMPLES | HIDDEN},
	[FILE_BUILD_DATE] = {"build_date", DATEOID, .roles = IS_TIME},
	[FILE_RUN_AT] = {"run_at", TIMESTAMPTZOID, .roles = IS_TIME},
	[FILE_PYTORCH_VERSION] = {"pytorch_version", TEXTOID, .roles = IS_CONTEXT},
	[FILE_PYTORCH_COMMIT] = {"pytorch_git_version", TEXTOID, IS_CONTEXT, .label = "commit"},
	[FILE_MACHINE] = {"machine", JSONBOID, .roles = IS_CONTEXT | HIDDEN},
	[FILE_FOLDER] = {"folder", TEXTOID, HIDDEN, .label = "testbed"},
};

#define TEST_NAME_PATTERN "\\Atest_(train|eval)\\[([^-]+)(?:-freeze)?-([^-]+)(?:-([^-]+))?\\]\\z"

/* Until 2021, names longer than 24 characters were cut. */
static Slice
FullModelName(Slice model)
{
	if (SliceIs(model, "attention_is_all_you_nee..."))
		return SliceOf("attention_is_all_you_need_pytorch");
	if (SliceIs(model, "pytorch_CycleGAN_and_pix..."))
		return SliceOf("pytorch_CycleGAN_and_pix2pix");
	return model;
}

static void
NameTorchBenchTest(Parser *parser, const Json *test)
{
	static Regex *regex;
	Groups name;

	if (!MatchConstant(&regex, TEST_NAME_PATTERN, JsonText(JsonMember(test, "name")), &name))
		return;
	SetText(parser, TEST_KIND, GroupText(&name, 1));
	SetText(parser, TEST_MODEL, FullModelName(GroupText(&name, 2)));
	SetText(parser, TEST_DEVICE, GroupText(&name, 3));
	SetText(parser, TEST_MODE, GroupText(&name, 4).data ? GroupText(&name, 4) : SliceOf("eager"));
}

static void
ReadTests(Parser *parser, const Json *document)
{
	StartRun(parser);
	foreach_json(test, JsonMember(document, "benchmarks"))
	{
		const Json *stats = JsonMember(test, "stats");
		const Json *extra = JsonMember(test, "extra_info");

		parser->line = test->line;
		if (!SetFromJson(parser, TEST_NAME, JsonMember(test, "name")) ||
			!SetFromJson(parser, TEST_MEAN, JsonMember(stats, "mean")))
		{
			NoteMalformed(parser);
			ClearRecord(parser);
			continue;
		}

		NameTorchBenchTest(parser, test);
		for (int column = TEST_MEDIAN; column <= TEST_DATA; column++)
		{
			if (parser->wanted[column])
				SetFromJson(parser, column, JsonMember(stats, columns[column].name));
		}
		if (parser->wanted[TEST_SETTINGS] && JsonIs(extra, JSON_IS_OBJECT))
		{
			Json *settings = NewJsonObject();

			foreach_json(member, extra)
				AppendJsonCopy(settings, NULL, member);
			SetObject(parser, TEST_SETTINGS, settings);
		}
		EmitRecord(parser);
	}
}

/* The first files had no PyTorch version, and are known by their tests' names. */
static bool
IsTorchBench(const Json *document)
{
	const Json *first = JsonFirst(JsonMember(document, "benchmarks"));

	return JsonAt(document, "machine_info.pytorch_version") ||
		   SliceStartsWith(JsonText(JsonMember(first, "fullname")),
						   "test_bench.py::TestBenchNetwork::");
}

/* "1.10.0.dev20210612+cu111" gives "20210612". */
Slice
NightlyBuildDate(Slice pytorch_version)
{
	static Regex *regex;
	Groups date;

	return MatchConstant(&regex, "\\.dev(\\d{8})", pytorch_version, &date) ? GroupText(&date, 1) :
																			 NO_SLICE;
}

/* The raw times are most of a file's bytes. */
static void
ChooseKeys(Parser *parser)
{
	static const OptionalKey keys[] = {
		{"data", MEASURED_SAMPLES},		  {"options", NEVER_NEEDED},
		{"machine_state", NEVER_NEEDED},  {"params", MEASURED_PARAMS},
		{"extra_info", MEASURED_CONTEXT}, {"flags", NEVER_NEEDED},
	};

	SkipUnwantedKeys(parser, keys, lengthof(keys));
}

/* The context that machine_info gives. */
static Json *
MachineContext(const Json *document)
{
	Json *machine =
		PickJson(NewJsonObject(), JsonMember(document, "machine_info"),
				 KEYS("host=node", "cpu=cpu.brand", "cpu=cpu.brand_raw", "python_version",
					  "release", "cuda_version", "torchvision_version"));

	AddHost(machine, JsonText(JsonMember(machine, "host")));
	return machine;
}

/* The commit that matters is PyTorch's: commit_info describes the benchmarks' own repository. */
static bool
ReadTorchBench(Parser *parser, const Json *document)
{
	Slice version = JsonText(JsonAt(document, "machine_info.pytorch_version"));

	if (!JsonIs(JsonMember(document, "benchmarks"), JSON_IS_ARRAY) ||
		(parser->log->is_detected && !IsTorchBench(document)))
		return false;

	SetFromJson(parser, FILE_RUN_AT, JsonMember(document, "datetime"));
	if (parser->wanted[FILE_MACHINE])
		SetObject(parser, FILE_MACHINE, MachineContext(document));
	SetText(parser, FILE_PYTORCH_VERSION, version);
	SetFromJson(parser, FILE_PYTORCH_COMMIT, JsonAt(document, "machine_info.pytorch_git_version"));
	SetFromText(parser, FILE_BUILD_DATE, NightlyBuildDate(version));
	if (parser->wanted[FILE_FOLDER])
		SetText(parser, FILE_FOLDER, TellingFolder(parser->name, NULL));
	ReadTests(parser, document);
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadTorchBench}};

Format torchbench_format = {
	.name = "torchbench",
	.description = "TorchBench result files",
	.signatures = {"\"pytorch_version\"(?![^}]{0,2000}+\\}[^\"]{0,400}+\"metrics\")",
				   "\"test_bench\\.py::TestBenchNetwork::"},
	COLUMNS(columns),
	RULES(rules),
	.has_own_rows = true,
	.start_log = ChooseKeys,
};
