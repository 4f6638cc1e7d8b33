/* MaxText training logs: a "completed step" line of key: value items for each step. */
#include "postgres.h"

#include "formats/maxtext_config.h"
#include "formats/maxtext_writers.h"
#include "parse/ending.h"
#include "parse/fields.h"

enum
{
	TRAIN_MODEL = FIRST_OWN_COLUMN,
	TRAIN_CONFIG,
	TRAIN_STEP,
	TRAIN_RANK,
	TRAIN_SECONDS,
	TRAIN_TFLOPS,
	TRAIN_TOKENS,
	TRAIN_LOSS,
	TRAIN_EXTRA,
	TRAIN_HARDWARE,
	TRAIN_RESTARTS
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[TRAIN_MODEL] = {"model", TEXTOID, .roles = IS_BENCHMARK},
	[TRAIN_CONFIG] = {"config", JSONBOID, .roles = IS_PARAM | HIDDEN},
	[TRAIN_STEP] = {"step", INT8OID, .roles = IS_STEP},
	[TRAIN_RANK] = {"rank", INT4OID, .roles = PER_RECORD},
	[TRAIN_SECONDS] = {"seconds", FLOAT8OID, LOWER_IS_BETTER | UNSCORED, .unit = "s"},
	[TRAIN_TFLOPS] = {"tflops_per_second_per_device", FLOAT8OID, HIGHER_IS_BETTER, "TFLOP/s",
					  .alias = "flops_per_second_per_device"},
	[TRAIN_TOKENS] = {"tokens_per_second_per_device", FLOAT8OID, HIGHER_IS_BETTER | UNSCORED,
					  .unit = "tokens/s"},
	[TRAIN_LOSS] = {"loss", FLOAT8OID, .roles = LOWER_IS_BETTER | UNSCORED | LAST_STEP_COUNTS},
	[TRAIN_EXTRA] = {"extra", JSONBOID, .roles = PER_RECORD},
	[TRAIN_HARDWARE] = {"hardware", TEXTOID, IS_CONTEXT | HIDDEN, .label = "testbed"},
	[TRAIN_RESTARTS] = {"restarts", INT4OID, .roles = IS_CONTEXT | HIDDEN},
};

#define PRINTED_DECIMALS 3

typedef struct Trainer
{
	Writer writer;
	int64 first_step;
	int64 last_step;
	int restarts;
	bool has_aborted;
} Trainer;

typedef struct State
{
	HTAB *named_writers;
	Trainer unnamed;
	int runs;
	int finished_runs; /* no further step belongs to these */
	int last_aborted_run;

	/* Of the latest run. */
	SettingOrder order;
	bool has_begun;
	bool has_steps;
	int64 done;		 /* the number of steps, counting those before a checkpoint */
	int64 announced; /* the number that it is to reach, or 0 */
} State;

static Trainer *
FindTrainer(Parser *parser, const Match *match)
{
	State *state = parser->state;
	Trainer *trainer =
		FindWriter(parser, &state->named_writers, sizeof(Trainer),
				   SliceBetween(match->line.data, GroupText(&match->groups, 0).data));

	if (trainer && trainer->writer.has_rank)
		SetInteger(parser, TRAIN_RANK, trainer->writer.rank);
	return trainer ? trainer : &state->unnamed;
}

static bool
IsOver(const State *state)
{
	return state->announced > 0 && state->done >= state->announced;
}

/* A writer may be several processes with no names, so a step may repeat or trail the latest. */
static bool
GoesBack(const Parser *parser, const Trainer *trainer, int64 step)
{
	return step < trainer->last_step - 1 ||
		   (step < trainer->last_step && step <= trainer->first_step) ||
		   (step <= trainer->last_step && HasSignOfDeath(parser));
}

/* A job that goes back to a checkpoint is the same run. One that goes back to its start is not. */
static bool
StartsAfresh(const Parser *parser, const Trainer *trainer, int64 step)
{
	const State *state = parser->state;

	if (trainer->has_aborted)
		return true;
	if (!GoesBack(parser, trainer, step))
		return false;
	if (state->announced > 0 && trainer->last_step + 1 >= state->announced)
		return step < trainer->last_step;
	if (HasSignOfDeath(parser))
		return step <= Min(trainer->first_step, 1);
	return step <= trainer->first_step;
}

/* A run that has given no step has no number yet. */
static void
SelectLatestRun(Parser *parser)
{
	State *state = parser->state;

	state->runs = Max(state->runs, state->finished_runs + 1);
	parser->run = state->runs;
	parser->run_is_new = false;
}

static bool
IsRunning(Parser *parser)
{
	State *state = parser->state;

	if (!state->has_begun || IsOver(state) ||
		(state->has_steps && state->last_aborted_run == state->runs))
		return false;
	SelectLatestRun(parser);
	return true;
}

static void
CloseLatestRun(Parser *parser)
{
	State *state = parser->state;

	if (parser->gives_measurements && (state->announced > 0 || HasSignOfDeath(parser)) &&
		IsRunning(parser))
		StopShort(parser);
	state->has_begun = state->has_steps = false;
	state->done = 0;
}

static void
AssignRun(Parser *parser, Trainer *trainer)
{
	State *state = parser->state;
	int64 step = IntegerAt(parser, TRAIN_STEP);
	int run = trainer->writer.run == 0 ? state->runs :
										 trainer->writer.run + StartsAfresh(parser, trainer, step);

	run = Max(run, state->finished_runs + 1);
	if (run > state->runs && state->has_steps)
		CloseLatestRun(parser);
	if (run != trainer->writer.run)
	{
		trainer->first_step = trainer->last_step = step;
		trainer->restarts = 0;
	}
	else if (GoesBack(parser, trainer, step))
	{
		trainer->last_step = step;
		trainer->restarts++;
	}
	if (trainer->restarts != IntegerAt(parser, TRAIN_RESTARTS))
		SetColumn(parser, TRAIN_RESTARTS, Int32GetDatum(trainer->restarts), trainer->restarts == 0);

	trainer->last_step = Max(trainer->last_step, step);
	trainer->writer.run = parser->run = run;
	trainer->has_aborted = parser->run_is_new = false;
	state->runs = Max(state->runs, run);
	if (run == state->runs)
	{
		state->has_begun = state->has_steps = true;
		state->done = Max(state->done, step + 1);
	}
}

static int
ColumnOfKey(Slice key)
{
	if (SliceIs(key, "seconds"))
		return TRAIN_SECONDS;
	if (SliceIs(key, "TFLOP/s/device") || SliceIs(key, "TFLOP/s"))
		return TRAIN_TFLOPS;
	if (SliceIs(key, "Tokens/s/device"))
		return TRAIN_TOKENS;
	return SliceIs(key, "loss") ? TRAIN_LOSS : TRAIN_EXTRA;
}

/* How many decimals show that a line's last number is whole; 0 if nothing can. See Rule. */
static int
ExpectedDecimals(Slice key, Slice earlier_value)
{
	int earlier = CountDecimals(earlier_value);

	if (SliceIs(key, "moe_lb_loss"))
		return 2 * PRINTED_DECIMALS;
	if (SliceIs(key, "indexer_loss"))
		return 0;
	return earlier > 0 ? Min(earlier, PRINTED_DECIMALS) : PRINTED_DECIMALS;
}

#define ITEM "\\G, ([A-Za-z][\\w/ ]*+)(?:: ?(?:(" NUMBER ")(?![\\w.])|([^,]*+))|$)"
#define ITEM_WITHOUT_COLON "\\G, (loss) (" NUMBER ")()"

/* Sets the known items, and returns the others. */
static Json *
ReadItems(Parser *parser, const Match *match)
{
	static Regex *regex;
	Slice rest = SliceBetween(SliceEnd(GroupText(&match->groups, 0)), SliceEnd(match->line));
	Json *extra = NewJson(JSON_IS_OBJECT, NO_SLICE);
	Slice earlier_value = NO_SLICE;
	bool malformed = false;
	Groups groups;

	while (MatchConstant(&regex, "(?|" ITEM_WITHOUT_COLON "|" ITEM ")", rest, &groups))
	{
		Slice key = GroupText(&groups, 1);
		Slice number = GroupText(&groups, 2);
		Slice other = TrimSlice(GroupText(&groups, 3));
		int column = ColumnOfKey(key);

		rest = SliceBetween(SliceEnd(GroupText(&groups, 0)), SliceEnd(rest));
		if (number.data ?
				MayBeCutOff(match, number, ExpectedDecimals(key, earlier_value)) :
				column != TRAIN_EXTRA || other.len == 0 || (match->stops_short && rest.len == 0))
			malformed = true;
		else if (column == TRAIN_EXTRA)
			AppendJson(extra, key,
					   number.data ? NewJson(JSON_IS_NUMBER, number) :
									 NewJson(JSON_IS_STRING, other));
		else
			SetFromText(parser, column, number);
		if (CountDecimals(number) > 0)
			earlier_value = number;
	}
	if (malformed)
		NoteMalformed(parser);
	return extra;
}

static void
EmitExtraFigures(Parser *parser, const Json *extra)
{
	foreach_json(item, extra)
	{
		Figure figure = {.metric = item->key, .flags = UNSCORED | LAST_STEP_COUNTS};

		if (SliceEndsWith(item->key, "_loss") || SliceIs(item->key, "perplexity"))
			figure.flags |= LOWER_IS_BETTER;
		else if (SliceEndsWith(item->key, "_accuracy"))
			figure.flags |= HIGHER_IS_BETTER;
		else
			figure.flags = 0;
		if (item->kind == JSON_IS_NUMBER && JsonFloat(item, &figure.value))
			EmitFigure(parser, &figure);
	}
}

static void
ReadStep(Parser *parser, const Match *match)
{
	Json *extra = ReadItems(parser, match);

	AssignRun(parser, FindTrainer(parser, match));
	if (parser->gives_measurements)
		EmitExtraFigures(parser, extra);
	else if (parser->wanted[TRAIN_EXTRA])
		SetFromJson(parser, TRAIN_EXTRA, extra);
}

static void
FinishRuns(Parser *parser)
{
	State *state = parser->state;

	CloseLatestRun(parser);
	state->announced = 0;
	state->finished_runs = state->runs;
}

/* Until a run has a step, its settings are still coming in. */
static void
FinishRunsWithSteps(Parser *parser)
{
	if (((State *) parser->state)->has_steps)
		FinishRuns(parser);
}

static const MaxTextColumns setting_columns = {TRAIN_MODEL, TRAIN_CONFIG, TRAIN_HARDWARE,
											   FinishRunsWithSteps};

/* Every rank prints the settings, and so does a resumed job. They alone show no new run. */
static void
FollowSettings(Parser *parser, const Match *match)
{
	State *state = parser->state;

	if (StartsListOfSettings(&state->order, match) &&
		(state->has_steps ? IsOver(state) : HasSignOfDeath(parser)))
		FinishRuns(parser);
	if (!state->has_steps)
		NoteProgress(parser);
}

static void
ReadSetting(Parser *parser, const Match *match)
{
	FollowSettings(parser, match);
	SetMaxTextSetting(parser, match, &setting_columns);
	((State *) parser->state)->has_begun = true;
}

static void
ReadLength(Parser *parser, const Match *match)
{
	State *state = parser->state;

	FollowSettings(parser, match);
	if (match->stops_short || !ParseInteger(Captured(match, 2), &state->announced))
		state->announced = 0;
	state->has_begun = true;
}

static void
ReadHardware(Parser *parser, const Match *match)
{
	SetMaxTextHardware(parser, match, &setting_columns);
	((State *) parser->state)->has_begun = true;
}

/* MaxText stops early when it reaches its target loss or runs out of data. */
static void
ReadStop(Parser *parser, const Match *match)
{
	State *state = parser->state;

	state->announced = state->done;
	state->has_begun = state->has_steps;
}

/* The steps before it stand. Each rank says this after its own last step. */
static void
ReadAbort(Parser *parser, const Match *match)
{
	State *state = parser->state;

	FindTrainer(parser, match)->has_aborted = true;
	if (parser->gives_measurements && state->last_aborted_run < state->runs)
	{
		state->last_aborted_run = parser->run = state->runs;
		SetStatus(parser, RESULT_FAILED);
		EmitRecord(parser);
	}
	ClearRecord(parser);
}

#define STEP "completed (?:profiler activation/deactivation )?step: "

static const Rule rules[] = {
	{STEP MUST_FOLLOW("(?<step>\\d++)(?![\\w.])"), .action = RULE_EMIT, .hook = ReadStep},
	{MAXTEXT_SETTING, .hook = ReadSetting},
	{"Config param (steps): (\\S++)", .hook = ReadLength},
	{MAXTEXT_HARDWARE, .hook = ReadHardware},
	{"Training stopped: (?!Job is preempted)", .ends_run = true, .hook = ReadStop},
	{"Aborting training due to ", .hook = ReadAbort},
};

Format maxtext_training_format = {
	.name = "maxtext_training",
	.description = "MaxText and MaxDiffusion training steps",
	.signatures = {"completed step: \\d", "activation/deactivation step: \\d", "Per train step:",
				   "(?i:maxtext)/\\S{0,100}train\\.py\", line \\d++, in train_loop"},
	COLUMNS(columns),
	RULES(rules),
	.has_own_rows = true,
	.follows_writers = true,
	.state_size = sizeof(State),
	.finish_log = FinishRuns,
	.is_running = IsRunning,
};
