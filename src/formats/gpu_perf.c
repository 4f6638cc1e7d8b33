/* GPU performance logs: a title, a Namespace(...) line for each run, and one for each iteration. */
#include "postgres.h"

#include "parse/ending.h"
#include "parse/json_figures.h"
#include "parse/python.h"
#include "parse/steady.h"

enum
{
	GPU_HARDWARE_MODEL = FIRST_OWN_COLUMN,
	GPU_ID,
	GPU_FRAMEWORK,
	GPU_BENCHMARK,
	GPU_MODEL,
	GPU_PRECISION,
	GPU_TRAIN,
	GPU_DEVICE,
	GPU_PARAMS,
	GPU_SETTINGS,
	GPU_PASSING,
	GPU_ITERATION,
	GPU_IMAGES_PER_SECOND,
	GPU_SECONDS
};

/* The columns from the model to the iteration come from the Namespace line. */
#define ARGUMENT_COUNT (GPU_ITERATION - GPU_MODEL)

static const Column columns[] = {
	COMMON_COLUMNS,
	[GPU_HARDWARE_MODEL] = {"hardware_model", TEXTOID, .roles = IS_CONTEXT, .label = "testbed"},
	[GPU_ID] = {"gpu_id", TEXTOID, .roles = PER_FILE, .label = "testbed"},
	[GPU_FRAMEWORK] = {"framework", TEXTOID, .roles = IS_CONTEXT},
	[GPU_BENCHMARK] = {"benchmark", TEXTOID, .roles = IS_BENCHMARK},
	[GPU_MODEL] = {"model", TEXTOID, .roles = IS_BENCHMARK},
	[GPU_PRECISION] = {"precision", .type = TEXTOID},
	[GPU_TRAIN] = {"train", .type = BOOLOID},
	[GPU_DEVICE] = {"device", .type = TEXTOID},
	[GPU_PARAMS] = {"params", .type = JSONBOID},
	[GPU_SETTINGS] = {"settings", JSONBOID, .roles = IS_PARAM | HIDDEN},
	[GPU_PASSING] = {"passing", JSONBOID, .roles = IS_CONTEXT | HIDDEN},
	[GPU_ITERATION] = {"iteration", INT4OID, .roles = IS_STEP},
	[GPU_IMAGES_PER_SECOND] = {"images_per_second", FLOAT8OID, HIGHER_IS_BETTER,
							   .unit = "images/s"},
	[GPU_SECONDS] = {"seconds", FLOAT8OID, LOWER_IS_BETTER | UNSCORED, .unit = "s"},
};

#define BEFORE_ITERATIONS 2

typedef struct State
{
	int64 next_iteration;	  /* the lowest that continues the run */
	StringInfoData arguments; /* of the last Namespace line */

	/* The run that a Namespace line has just ended, in case that line is another program's. */
	StringInfoData interrupted_arguments;
	int64 interrupted_before; /* its next iteration, or 0 */
} State;

typedef struct Arguments
{
	bool malformed;
	Datum values[ARGUMENT_COUNT];
	bool nulls[ARGUMENT_COUNT];
} Arguments;

static void
StartLog(Parser *parser)
{
	State *state = parser->state;
	MemoryContext caller = MemoryContextSwitchTo(parser->log_memory);

	initStringInfo(&state->arguments);
	initStringInfo(&state->interrupted_arguments);
	MemoryContextSwitchTo(caller);
}

static void
ClearArguments(Parser *parser, const Match *match)
{
	State *state = parser->state;

	state->next_iteration = state->interrupted_before = 0;
	resetStringInfo(&state->arguments);
	for (int column = GPU_MODEL; column < GPU_ITERATION; column++)
		SetNull(parser, column);
}

/* These, and the made-up parts of a path, differ from one night to the next. */
#define PASSING_ARGUMENTS KEYS("job_id", "run_id", "master_addr", "master_port", "dist_url")

static void
SetSettings(Parser *parser, const Json *params)
{
	Json *settings = NewJsonObject();
	Json *passing = NewJsonObject();

	foreach_json(param, params)
	{
		bool is_path = param->kind == JSON_IS_STRING && SliceStartsWith(param->text, "/");
		Slice steady = is_path ? WithoutDates(WithoutTemporaryNames(param->text)) : param->text;

		if (IsAmong(param->key, PASSING_ARGUMENTS))
			AppendJsonCopy(passing, NULL, param);
		else if (SlicesEqual(steady, param->text))
			AppendJsonCopy(settings, NULL, param);
		else
		{
			AppendJsonCopy(passing, NULL, param);
			AppendJson(settings, param->key,
					   NewJson(JSON_IS_STRING, steady.data ? steady : SliceOf("")));
		}
	}
	SetFromJson(parser, GPU_SETTINGS, settings->count > 0 ? settings : NULL);
	SetFromJson(parser, GPU_PASSING, passing->count > 0 ? passing : NULL);
}

static void
ParseArguments(Parser *parser, Slice text, Arguments *arguments)
{
	const Json *params = ParsePythonArguments(text);

	for (int column = GPU_MODEL; column < GPU_PARAMS; column++)
		SetFromJson(parser, column, JsonMember(params, columns[column].name));
	SetFromJson(parser, GPU_PARAMS, params);
	SetSettings(parser, parser->gives_measurements ? params : NULL);

	arguments->malformed = params == NULL;
	memcpy(arguments->values, &parser->values[GPU_MODEL], sizeof(arguments->values));
	memcpy(arguments->nulls, &parser->nulls[GPU_MODEL], sizeof(arguments->nulls));
}

/* Returns whether they could be read. */
static bool
SetArguments(Parser *parser, Slice text)
{
	State *state = parser->state;
	bool found;
	Arguments *arguments = Recall(parser->memo, columns, text, sizeof(Arguments), &found);

	if (!found)
		ParseArguments(parser, text, arguments);
	for (int i = 0; i < ARGUMENT_COUNT; i++)
		SetColumn(parser, GPU_MODEL + i, arguments->values[i], arguments->nulls[i]);
	resetStringInfo(&state->arguments);
	appendBinaryStringInfo(&state->arguments, text.data, text.len);
	return !arguments->malformed;
}

/* A line that cannot be read still ends the earlier run, whose arguments must not carry over. */
static void
ReadArguments(Parser *parser, const Match *match)
{
	State *state = parser->state;
	Slice text = SliceBetween(SliceEnd(GroupText(&match->groups, 0)), SliceEnd(match->line));

	if (state->next_iteration > 0)
	{
		StringInfoData spare = state->interrupted_arguments;

		state->interrupted_arguments = state->arguments;
		state->arguments = spare;
		state->interrupted_before = state->next_iteration;
		state->next_iteration = 0;
	}
	if (!SetArguments(parser, text))
		NoteMalformed(parser);
	parser->scope = IsSet(parser, GPU_MODEL) ? BEFORE_ITERATIONS : FIRST_SCOPE;
	YieldToOtherTool(parser, match->line);
}

/*
 * The count of iterations has gone on across a Namespace line. One program always prints the same
 * names, so a line that lacks some of the run's was another program's, and the run goes on.
 */
static pg_noinline void
ResumeAfterForeignArguments(Parser *parser)
{
	State *state = parser->state;
	Slice earlier_text = {state->interrupted_arguments.data, state->interrupted_arguments.len};
	const Json *earlier = ParsePythonArguments(earlier_text);
	const Json *later = ParsePythonArguments((Slice){state->arguments.data, state->arguments.len});

	if (earlier == NULL || later == NULL)
		return;
	foreach_json(argument, earlier)
	{
		if (JsonMemberNamed(later, argument->key) == NULL)
		{
			SetArguments(parser, earlier_text);
			parser->run_is_new = false;
			return;
		}
	}
}

/* The line has no lead-in, so it counts only if it says nothing before the version. */
static void
ReadFramework(Parser *parser, const Match *match)
{
	Slice text = SliceBetween(GroupText(&match->groups, 0).data, SliceEnd(match->line));

	if (WithoutPrefixes(match->line).data == text.data)
		SetFromText(parser, GPU_FRAMEWORK, text);
}

/* Without Namespace lines, only the count starting again shows a new run. */
static bool
FinishIteration(Parser *parser)
{
	State *state = parser->state;

	if (IntegerAt(parser, GPU_ITERATION) < state->next_iteration)
		StartRun(parser);
	else if (state->interrupted_before > 0 &&
			 IntegerAt(parser, GPU_ITERATION) == state->interrupted_before)
		ResumeAfterForeignArguments(parser);
	state->interrupted_before = 0;
	state->next_iteration = IntegerAt(parser, GPU_ITERATION) + 1;
	return true;
}

#define FIGURES " (?<images_per_second>" NUMBER ") images/s in (?<seconds>" NUMBER ")s"

/* Other programs count iterations too. This is how far one of ours may have got. */
#define BROKEN_FIGURES "(?<malformed>)(?:$|,? ?[\\d.]*+(?: ?$| i[mages/]*+$)|,.{0,40} images/s)"

/* A version, and any further ones, without the sentence that may go on after them. */
#define FRAMEWORK \
	"(?<framework>[A-Za-z][\\w-]*+ ?(?:==?|v?(?=\\d))[!-~]++(?: [!-~]++)*+(?: [^ ]{1,30}$)?|[!-~][ -~]*+$)"

/* Python's prompt and conda's markers look the same. */
#define TITLE "(?!import |from \\S+ import |\\w+ = |.*>>>)(?<benchmark>[^>\\s].*)"

static const Rule rules[] = {
	{"Iteration (?<iteration>\\d++)(?:," FIGURES "|" BROKEN_FIGURES ")", RULE_EMIT,
	 .enters = FIRST_SCOPE},
	{"Namespace\\(", .starts_run = true, .hook = ReadArguments},
	{"(?<![^\\s:\\]?])>>>\\h*+" TITLE, .starts_run = true, .hook = ClearArguments},
	{"具体型号为\\h*(?:：|:)\\h*(?<hardware_model>\\S.*)", .action = RULE_SET},
	{"使用\\h*" FRAMEWORK, .action = RULE_SET},
	{"PyTorch=(?:=)?\\d", .hook = ReadFramework},
};

Format gpu_perf_format = {
	.name = "gpu_perf",
	.description = "GPU performance logs: images per second for each iteration",
	.signatures = {" images/s in " NUMBER "s"},
	COLUMNS(columns),
	RULES(rules),
	.has_own_rows = true,
	.state_size = sizeof(State),
	.start_log = StartLog,
	.finish_record = FinishIteration,
	.busy_scopes = BEFORE_ITERATIONS,
	.shares_headings = true,
};
