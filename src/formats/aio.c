/*
 * DeepNVMe sweep logs. The result is in the body; the settings are in the file's name and, more
 * truthfully, in the args line where there is one.
 */
#include "postgres.h"

#include <math.h>

#include "common/int.h"

#include "parse/defaults.h"
#include "parse/ending.h"
#include "parse/names.h"
#include "parse/python.h"

enum
{
	AIO_STATUS = FIRST_OWN_COLUMN,
	AIO_OPERATION,
	AIO_BUFFER,
	AIO_SINGLE_SUBMIT,
	AIO_OVERLAP,
	AIO_THREADS,
	AIO_PROCESSES,
	AIO_UNCLEAR,
	AIO_QUEUE_DEPTH,
	AIO_BLOCK_SIZE,
	AIO_IO_SIZE,
	AIO_LOOPS,
	AIO_ENGINE,
	AIO_SPEED,
	AIO_LATENCY,
	AIO_TASK_SPEED,
	AIO_TASK_LATENCY,
	AIO_SWEEP,
	AIO_OPTIONS
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[AIO_STATUS] = {"status", TEXTOID, .roles = IS_STATUS},
	[AIO_OPERATION] = {"operation", TEXTOID, .roles = IS_BENCHMARK},
	[AIO_BUFFER] = {"buffer", TEXTOID, .roles = IS_PARAM},
	[AIO_SINGLE_SUBMIT] = {"single_submit", BOOLOID, .roles = IS_PARAM},
	[AIO_OVERLAP] = {"overlap_events", BOOLOID, .roles = IS_PARAM},
	[AIO_THREADS] = {"num_threads", INT4OID, .roles = IS_PARAM},
	[AIO_PROCESSES] = {"num_processes", INT4OID, .roles = IS_PARAM},
	[AIO_UNCLEAR] = {"parallelism", TEXTOID, .roles = IS_PARAM | HIDDEN},
	[AIO_QUEUE_DEPTH] = {"queue_depth", INT4OID, .roles = IS_PARAM},
	[AIO_BLOCK_SIZE] = {"block_size", INT8OID, .roles = IS_PARAM},
	[AIO_IO_SIZE] = {"io_size", INT8OID, .roles = IS_PARAM},
	[AIO_LOOPS] = {"loops", INT4OID, .roles = IS_PARAM},
	[AIO_ENGINE] = {"engine", TEXTOID, .roles = IS_CONTEXT},

	/* The tool prints "GB/sec", and divides by 2^30. */
	[AIO_SPEED] = {"speed", FLOAT8OID, HIGHER_IS_BETTER, .unit = "GiB/s"},
	[AIO_LATENCY] = {"latency", FLOAT8OID, LOWER_IS_BETTER | UNSCORED, .unit = "s"},
	[AIO_TASK_SPEED] = {"task_speed", FLOAT8OID, HIGHER_IS_BETTER | UNSCORED, .unit = "GiB/s"},
	[AIO_TASK_LATENCY] = {"task_latency", FLOAT8OID, LOWER_IS_BETTER | UNSCORED, .unit = "s"},
	[AIO_SWEEP] = {"sweep", TEXTOID, .label = "testbed"},
	[AIO_OPTIONS] = {"options", JSONBOID, .roles = IS_PARAM | HIDDEN},
};

typedef struct State
{
	bool has_arguments; /* for the open record */

	/* The t and p of a name that does not say which is which, or 0. */
	int64 name_t;
	int64 name_p;
} State;

#define SWEEP_NAME \
	"\\A(read|write)_(?:(cpu|gpu|gds)_|(\\d+M)B_)?(single|block|)_(overlap|sequential)_" \
	"(?:t(\\d+)_p(\\d+)_d(\\d+)_bs(\\w+)|ftd(\\d+)_d(\\d+)_bs([^_]+)_p(\\d+))\\b"

enum
{
	NAME_OPERATION = 1,
	NAME_BUFFER,
	NAME_IO_SIZE,
	NAME_SUBMIT,
	NAME_OVERLAP,
	NAME_T,
	NAME_P,
	NAME_DEPTH,
	NAME_BLOCK_SIZE,
	FTD_PROCESSES,
	FTD_DEPTH,
	FTD_BLOCK_SIZE,
	FTD_THREADS
};

/* A number of bytes, with K, M or G for a power of 1024. */
static void
SetSize(Parser *parser, int column, Slice text)
{
	static const char suffixes[] = "KMG";
	const char *suffix = text.data && text.len > 0 ?
							 strchr(suffixes, pg_ascii_toupper(text.data[text.len - 1])) :
							 NULL;
	int64 factor = suffix ? INT64CONST(1024) << (10 * (suffix - suffixes)) : 1;
	int64 size;

	text.len -= suffix != NULL;
	if (ParseInteger(text, &size) && !pg_mul_s64_overflow(size, factor, &size))
		SetInteger(parser, column, size);
}

static void
ReadSweepName(Parser *parser, const Groups *name)
{
	bool has_ftd = GroupText(name, FTD_PROCESSES).data != NULL;
	Slice buffer = GroupText(name, NAME_BUFFER);

	SetText(parser, AIO_OPERATION, GroupText(name, NAME_OPERATION));
	SetText(parser, AIO_BUFFER, buffer.data ? buffer : SliceOf("cpu"));
	if (GroupText(name, NAME_SUBMIT).len > 0)
		SetBoolean(parser, AIO_SINGLE_SUBMIT, SliceIs(GroupText(name, NAME_SUBMIT), "single"));
	SetBoolean(parser, AIO_OVERLAP, SliceIs(GroupText(name, NAME_OVERLAP), "overlap"));
	SetSize(parser, AIO_IO_SIZE, GroupText(name, NAME_IO_SIZE));
	SetSize(parser, AIO_BLOCK_SIZE, GroupText(name, has_ftd ? FTD_BLOCK_SIZE : NAME_BLOCK_SIZE));
	SetFromText(parser, AIO_QUEUE_DEPTH, GroupText(name, has_ftd ? FTD_DEPTH : NAME_DEPTH));

	/* Names that give the buffer have t for threads, where the others have it for processes. */
	SetFromText(parser, AIO_THREADS,
				GroupText(name, has_ftd		? FTD_THREADS :
								buffer.data ? NAME_T :
											  NAME_P));
	SetFromText(parser, AIO_PROCESSES,
				buffer.data ? SliceOf("1") : GroupText(name, has_ftd ? FTD_PROCESSES : NAME_T));
}

/* The shell sweep's writes have had t for threads since 0.15.0, and before that for processes. */
static void
DoubtWriteName(Parser *parser, const Groups *name)
{
	State *state = parser->state;

	if (!SliceIs(GroupText(name, NAME_OPERATION), "write") || GroupText(name, NAME_BUFFER).data ||
		GroupText(name, NAME_IO_SIZE).data ||
		SlicesEqual(GroupText(name, NAME_T), GroupText(name, NAME_P)) ||
		strstr(parser->name, "_aio_bench_write_logs"))
		return;
	state->name_t = IntegerAt(parser, AIO_PROCESSES);
	state->name_p = IntegerAt(parser, AIO_THREADS);
	SetNull(parser, AIO_THREADS);
	SetNull(parser, AIO_PROCESSES);
}

static void
SettleWriteName(Parser *parser, int column_of_t)
{
	const State *state = parser->state;

	if (state->name_t == 0 || IsSet(parser, AIO_THREADS))
		return;
	SetInteger(parser, column_of_t, state->name_t);
	SetInteger(parser, column_of_t == AIO_THREADS ? AIO_PROCESSES : AIO_THREADS, state->name_p);
}

/* A line that only one generation prints. The tag is the column that t stands for. */
static void
ReadGeneration(Parser *parser, const Match *match)
{
	SettleWriteName(parser, match->rule->tag);
}

/*
 * A result outside the shell sweep's folder is of the older kind. Otherwise t and p stay as they
 * are in the name, so that two experiments do not join.
 */
static void
FinishWriteName(Parser *parser)
{
	const State *state = parser->state;

	SetNull(parser, AIO_UNCLEAR);
	if (state->name_t && IsSet(parser, AIO_SPEED) && !strstr(parser->name, "aio_perf_sweep"))
		SettleWriteName(parser, AIO_PROCESSES);
	if (state->name_t && !IsSet(parser, AIO_THREADS))
		SetText(
			parser, AIO_UNCLEAR,
			SliceOf(psprintf("t" INT64_FORMAT "_p" INT64_FORMAT, state->name_t, state->name_p)));
}

static bool
IsSweepsOwnFolder(Slice folder)
{
	static Regex *regex;
	Groups groups;

	return MatchConstant(
		&regex, "\\A(?:_aio_bench_\\w*logs|aio_perf_sweep|(?:read|write)(?:[-_]?logs?)?)\\z",
		folder, &groups);
}

static void
StartLog(Parser *parser)
{
	static Regex *regex;
	Groups name;

	if (MatchConstant(&regex, SWEEP_NAME, BaseName(SliceOf(parser->name)), &name))
	{
		ReadSweepName(parser, &name);
		DoubtWriteName(parser, &name);
		OpenRecord(parser);
	}
	if (parser->wanted[AIO_SWEEP])
		SetText(parser, AIO_SWEEP, TellingFolder(parser->name, IsSweepsOwnFolder));
}

static bool
IsTrue(const Json *arguments, const char *key)
{
	return SliceIs(JsonText(JsonMember(arguments, key)), "true");
}

/* Before there were engines to name, --handle chose the one that is now the default. */
static void
SetOptions(Parser *parser, const Json *arguments)
{
	Json *options = PickJson(NewJsonObject(), arguments,
							 KEYS("engine", "validate", "slow_bounce_buffer", "torch_legacy_save",
								  "use_accelerator_pin_memory", "include_warmup_time",
								  "different_file_each_iteration", "fast_io_size"));

	if (SliceIs(JsonText(JsonMember(arguments, "handle")), "false"))
		AppendJson(options, SliceOf("engine"), NewJson(JSON_IS_STRING, SliceOf("aio_basic")));
	SetObject(parser, AIO_OPTIONS,
			  WithoutDefaults(KEYS("engine=aio_handle", "validate=false",
								   "slow_bounce_buffer=false", "torch_legacy_save=false",
								   "use_accelerator_pin_memory=false", "include_warmup_time=false",
								   "different_file_each_iteration=false", "fast_io_size=64M"),
							  options));
}

static void
SetArguments(Parser *parser, const Json *arguments)
{
	const Json *devices = JsonMember(arguments, "folder_to_device_mapping");
	bool is_old = JsonMember(arguments, "overlap_events") != NULL;
	bool reads = is_old ? JsonIs(JsonMember(arguments, "read_file"), JSON_IS_STRING) :
						  IsTrue(arguments, "read");

	SetText(parser, AIO_OPERATION, SliceOf(reads ? "read" : "write"));
	SetText(parser, AIO_BUFFER,
			SliceOf(IsTrue(arguments, "use_gds") ? "gds" :
					IsTrue(arguments, "gpu")	 ? "gpu" :
												   "cpu"));
	SetBoolean(parser, AIO_SINGLE_SUBMIT, IsTrue(arguments, "single_submit"));
	SetBoolean(parser, AIO_OVERLAP,
			   is_old ? IsTrue(arguments, "overlap_events") :
						!IsTrue(arguments, "sequential_requests"));
	SetSize(parser, AIO_BLOCK_SIZE, JsonText(JsonMember(arguments, "block_size")));
	SetSize(parser, AIO_IO_SIZE,
			JsonText(JsonMember(arguments, is_old ? "write_size" : "io_size")));
	SetFromJson(parser, AIO_QUEUE_DEPTH, JsonMember(arguments, "queue_depth"));
	SetFromJson(parser, AIO_LOOPS, JsonMember(arguments, "loops"));
	SetFromJson(parser, AIO_ENGINE, JsonMember(arguments, "engine"));
	SetOptions(parser, arguments);

	if (!SetFromJson(parser, AIO_THREADS, JsonMember(arguments, "io_parallel")))
		SetInteger(parser, AIO_THREADS, 1);
	if (JsonFirst(devices))
		SetInteger(parser, AIO_PROCESSES, devices->count);
	else if (!SetFromJson(parser, AIO_PROCESSES,
						  JsonMember(arguments, is_old ? "threads" : "multi_process")))
		SetInteger(parser, AIO_PROCESSES, 1);
}

static void
ReadArguments(Parser *parser, const Match *match)
{
	State *state = parser->state;
	const Json *arguments = ParsePythonArguments(GroupText(&match->groups, 1));

	if (arguments == NULL && parser->record_line)
		NoteMalformed(parser);
	if (!JsonMember(arguments, "queue_depth") || !JsonMember(arguments, "single_submit"))
		return;

	if (state->has_arguments || IsSet(parser, AIO_SPEED))
		FinishRecord(parser);
	OpenRecord(parser);
	NoteProgress(parser);
	state->has_arguments = true;
	SetArguments(parser, arguments);
}

/* A row points at its speed. */
static void
ReadResult(Parser *parser, const Match *match)
{
	SetText(parser, AIO_OPERATION,
			SliceOf(SliceIs(GroupText(&match->groups, 1), "Read") ? "read" : "write"));
	if (match->rule->tag == AIO_SPEED)
		parser->record_line = parser->line;
}

static void
ReadBanner(Parser *parser, const Match *match)
{
	if (IsSet(parser, AIO_SPEED) || ((State *) parser->state)->has_arguments)
		FinishRecord(parser);
	OpenRecord(parser);
}

static bool
FinishBenchmark(Parser *parser)
{
	State *state = parser->state;
	double speed = FloatAt(parser, AIO_SPEED);

	FinishWriteName(parser);
	if (!IsSet(parser, AIO_SPEED) || !isfinite(speed) || speed <= 0)
		SetStatus(parser, UnfinishedStatus(parser));
	state->has_arguments = false;
	EndRun(parser);
	StartRun(parser);
	return true;
}

#define RESULT(timer, quantity, column, name, unit) \
	timer " (Read|Write) " quantity " =" MUST_FOLLOW(" (?<" name ">" NUMBER ") " unit), RULE_FILL, \
		.hook = ReadResult, .tag = (column)
#define BANNER "Testing (?:deepspeed_aio|DeepNVMe) python frontend"

static const Rule rules[] = {
	{RESULT("E2E", "Speed", AIO_SPEED, "speed", "GB/sec")},
	{RESULT("E2E", "Latency", AIO_LATENCY, "latency", "sec")},
	{RESULT("Task", "Speed", AIO_TASK_SPEED, "task_speed", "GB/sec")},
	{RESULT("Task", "Latency", AIO_TASK_LATENCY, "task_latency", "sec")},
	{"args = Namespace\\((.*)", .hook = ReadArguments},
	{BANNER, .hook = ReadBanner},
	{" process to folder mapping", .hook = ReadGeneration, .tag = AIO_THREADS},
	{"/_aio_write_\\d", .hook = ReadGeneration, .tag = AIO_THREADS},
	{"/ds_aio_write_\\d", .hook = ReadGeneration, .tag = AIO_PROCESSES},
	{"validation errors?", .hook = ReadSignOfDeath},
};

Format aio_format = {
	.name = "aio",
	.description = "DeepNVMe (DeepSpeed aio) sweep logs",
	.signatures = {BANNER, "E2E Read Speed =", "E2E Write Speed ="},
	COLUMNS(columns),
	RULES(rules),
	.has_own_rows = true,
	.state_size = sizeof(State),
	.start_log = StartLog,
	.finish_record = FinishBenchmark,
	.judges_runs = true,
};
