/* Where the runs of a defined format begin and end, and which of their results a verdict marks. */
#include "postgres.h"

#include "utils/datum.h"

#include "user/reading.h"
#include "parse/held.h"

/* How many rows back a repeat is looked for. */
#define REPEAT_DISTANCE 1000

/* Held rows have had any failure marked in them already. */
void
FinishRun(Parser *parser)
{
	State *state = parser->state;

	state->run_status = state->experiment_status = RESULT_OK;
	ReleaseRows(parser, RESULT_OK);
}

/* Another run begins, or the log ends. A run that should have reached its end is marked. */
void
CloseRun(Parser *parser)
{
	State *state = parser->state;

	RunFinish(parser);
	if (AsUserFormat(parser->format)->runs_end && state->is_running &&
		state->run_status == RESULT_OK)
		ReleaseUnfinishedRun(parser);
	state->has_run = state->is_running = state->has_ended = state->run_has_steps = false;
	state->begun_by = NULL;
	FinishRun(parser);
}

/* A rule further down that begins the run again, before any result, only goes on describing it. */
void
BeginRun(const Reading *reading)
{
	Parser *parser = reading->parser;
	State *state = reading->state;
	bool is_document = ReadsDocuments(reading->rule);

	/* A sign of death since the last run ended belongs to this run, which has outlived it. */
	if (!state->is_running && state->begun_by == NULL &&
		parser->ending.rows == parser->ending.rows_at_start &&
		!(parser->scope & parser->format->busy_scopes))
		NoteProgress(parser);
	if (state->begun_by == NULL || reading->rule <= state->begun_by)
	{
		CloseRun(parser);
		StopIfBusy(parser);
		StartRun(parser);
		state->has_step = false;
	}
	else
		NoteProgress(parser);
	if (!is_document)
	{
		parser->ending.is_running = true;
		parser->scope = FIRST_SCOPE;
	}
	state->has_run = true;
	state->begun_by = reading->rule;
	state->is_running = !is_document;
	state->has_ended = false;
}

/* Results that follow belong to the same run, which is complete. */
void
CompleteRun(Parser *parser)
{
	State *state = parser->state;

	state->is_running = false;
	state->has_ended = true;
	state->begun_by = NULL;
	EndRun(parser);
	parser->scope = FIRST_SCOPE;
}

/* A count that goes back shows a new run. One that goes on, beside a heading, shows the same. */
void
FollowSteps(const Reading *reading)
{
	Parser *parser = reading->parser;
	State *state = reading->state;

	if (state->heading_line != 0 && state->heading_line != parser->line)
		state->run_has_steps = false;
	if (state->run_has_steps && state->step < state->last_step && !reading->own->is_resumable)
	{
		CloseRun(parser);
		StartRun(parser);
	}
	else if (state->run_has_steps && state->heading_line != 0)
		parser->run_is_new = false;

	state->heading_line = 0;
	state->run_has_steps = true;
	state->last_step = state->step;
	SetInteger(parser, reading->own->step_column, state->step);
}

/* Repeats */

static bool
IsSameSeries(Row a, Row b)
{
	static const int columns[] = {MEASURED_METRIC, MEASURED_BENCHMARK, MEASURED_PARAMS};

	if (a.nulls[MEASURED_STEP] != b.nulls[MEASURED_STEP] ||
		a.values[MEASURED_STEP] != b.values[MEASURED_STEP])
		return false;
	for (size_t i = 0; i < lengthof(columns); i++)
	{
		if (!datumIsEqual(a.values[columns[i]], b.values[columns[i]], false, -1))
			return false;
	}
	return true;
}

/* Folds the row that was just made into an earlier one of its series, if the metric asks for it. */
void
MergeRepeat(Parser *parser, const MetricSettings *settings)
{
	RowQueue *held = &parser->held;

	for (int i = held->count - 2;
		 settings->repeats != REPEATS_STAY && i >= Max(held->count - REPEAT_DISTANCE, 0); i--)
	{
		Row earlier = RowAt(held, i);
		Row last = RowAt(held, held->count - 1);

		if (earlier.nulls[MEASURED_VALUE] || !IsSameSeries(earlier, last))
			continue;
		if (settings->repeats == REPEATS_ADD)
			last.values[MEASURED_VALUE] =
				Float8GetDatum(DatumGetFloat8(earlier.values[MEASURED_VALUE]) +
							   DatumGetFloat8(last.values[MEASURED_VALUE]));
		if (last.values[MEASURED_STATUS] == StatusText(RESULT_OK))
			last.values[MEASURED_STATUS] = earlier.values[MEASURED_STATUS];
		for (int column = 0; column < MEASUREMENT_WIDTH; column++)
			SetField(earlier, column, last.values[column], last.nulls[column]);
		held->count--;
		return;
	}
}

/* Failures */

/* Marks the held rows from a line on. Returns whether there was one to mark. */
static bool
MarkRows(Parser *parser, int64 first_line, Status status, bool steps_too)
{
	bool any = false;

	for (int i = parser->held.count - 1; i >= 0; i--)
	{
		Row row = RowAt(&parser->held, i);

		if (DatumGetInt64(row.values[LINE_COLUMN]) < first_line)
			break;
		if (!steps_too && !row.nulls[MEASURED_STEP])
			continue;
		if (row.values[MEASURED_STATUS] != StatusText(RESULT_FAILED))
			row.values[MEASURED_STATUS] = StatusText(status);
		any = true;
	}
	return any;
}

/* A verdict marks the results on its line, else the experiment that it names, else the run. */
void
ApplyVerdict(Reading *reading, bool is_named)
{
	Parser *parser = reading->parser;
	State *state = reading->state;
	Status *lasting = is_named ? &state->experiment_status : &state->run_status;

	if (reading->status <= *lasting ||
		(reading->match->line.data && state->result_line == parser->lines_read &&
		 MarkRows(parser, parser->line, reading->status, true)))
		return;

	*lasting = reading->status;
	if (!MarkRows(parser, is_named ? state->experiment_line : 0, reading->status, false))
		EmitMissingScore(reading);
}

/* Marks the results of the last line that gave any. */
void
MarkLastResults(Reading *reading, Status status)
{
	Parser *parser = reading->parser;
	Reading verdict = *reading;

	verdict.status = status;
	if (parser->held.count > 0)
		MarkRows(parser,
				 DatumGetInt64(RowAt(&parser->held, parser->held.count - 1).values[LINE_COLUMN]),
				 status, true);
	else
		EmitMissingScore(&verdict);
}

/* Its steps too, since the run has shown them to be worthless. */
void
FailWholeRun(Reading *reading, Status status)
{
	Reading verdict = *reading;

	verdict.status = status;
	if (!MarkRows(reading->parser, 0, status, true))
		EmitMissingScore(&verdict);
	reading->state->run_status = Max(reading->state->run_status, status);
}
