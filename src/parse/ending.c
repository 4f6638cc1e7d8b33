/* Follows each run to its end, and gives the row that marks a bad one. */
#include "postgres.h"

#include "parse/ending.h"
#include "parse/measurements.h"
#include "parse/signs.h"

/* How far a harmless traceback may start from Python's word that it is harmless, and end. */
#define LINES_TO_TRACEBACK 2
#define LINES_TO_EXCEPTION 100

/* Its first scored column, or else its first metric. */
static const Column *
ScoreColumn(const Format *format)
{
	const Column *first = NULL;

	for (int i = FIRST_OWN_COLUMN; i < format->column_count; i++)
	{
		const Column *column = &format->columns[i];
		bool has_direction =
			HasFlags(column->roles, HIGHER_IS_BETTER) || HasFlags(column->roles, LOWER_IS_BETTER);

		if (has_direction && !(column->roles & UNSCORED))
			return column;
		if (first == NULL && (column->roles & IS_METRIC))
			first = column;
	}
	return first;
}

static Figure
MissingFigure(const Format *format)
{
	const Column *score = format->score.name ? &format->score : ScoreColumn(format);

	if (score == NULL)
		return (Figure){SliceOf("run"), .has_no_value = true};
	return (Figure){SliceOf(score->alias ? score->alias : score->name), SliceOf(score->unit),
					score->roles, .has_no_value = true};
}

/* The benchmark that stands in the columns may have finished, and must then not be blamed. */
static void
EmitMissingFigure(Parser *parser)
{
	const Format *format = parser->format;
	Figure figure = MissingFigure(format);
	bool is_unknown = format->names_each_result && !(parser->scope & format->busy_scopes);
	Size size = format->column_count * sizeof(bool);
	bool *nulls = memcpy(palloc(size), parser->nulls, size);
	LineWriter writer = parser->writer;

	for (int i = FIRST_OWN_COLUMN; is_unknown && i < format->column_count; i++)
		parser->nulls[i] |= (format->columns[i].roles & (IS_BENCHMARK | IS_PARAM)) != 0;

	/* Nor must the rank that happened to write last. */
	parser->writer = (LineWriter){0};
	parser->identity_changed = true;
	EmitFigure(parser, &figure);
	parser->writer = writer;
	memcpy(parser->nulls, nulls, size);
	parser->identity_changed = true;
}

/* Makes the row that marks the run, and sets it aside. It stands for no step. */
static void
PrepareMark(Parser *parser, Status status, int64 line)
{
	Ending *ending = &parser->ending;
	Ending before = *ending;
	RowQueue *queue = parser->is_holding ? &parser->held : &parser->queue;
	bool run_was_new = parser->run_is_new;
	Row row;

	ending->sign_line = 0;
	EmitMissingFigure(parser);
	*ending = before;
	ending->mark_numbered_run = run_was_new;

	row = RowAt(queue, --queue->count);
	SetField(row, LINE_COLUMN, Int64GetDatum(line), false);
	SetField(row, MEASURED_STEP, 0, true);
	SetField(row, MEASURED_STATUS, StatusText(status), false);
	parser->mark.count = 0;
	QueueRow(&parser->mark, row.values, row.nulls);
}

static void
ForgetSign(Parser *parser)
{
	parser->ending.sign_line = 0;
	parser->mark.count = 0;
}

/* Gives out the row that was set aside, if there is one. */
void
ReleaseDeath(Parser *parser)
{
	if (parser->mark.count > 0)
		QueueRow(&parser->queue, parser->mark.values, parser->mark.nulls);
	ForgetSign(parser);
}

static bool
MarkIsOfEarlierRun(const Parser *parser)
{
	return parser->mark.count > 0 &&
		   (parser->run_is_new || DatumGetInt32(parser->mark.values[RUN_COLUMN]) != parser->run);
}

/* Something has shown that the current run is alive. A row does so by itself. */
void
NoteProgress(Parser *parser)
{
	if (MarkIsOfEarlierRun(parser))
		ReleaseDeath(parser);
	if (parser->mark.count > 0 && parser->ending.mark_numbered_run)
	{
		parser->run--;
		parser->run_is_new = true;
	}
	ForgetSign(parser);
}

/* A row is about to be made. Those that a format has kept until now show no life. */
void
WeighSignAgainstRow(Parser *parser)
{
	if (!parser->finished && !parser->format->judges_runs)
		NoteProgress(parser);
}

static bool
IsMarkedAsFailed(const Parser *parser)
{
	const RowQueue *held = &parser->held;

	if (parser->run_is_new || (parser->scope & parser->format->busy_scopes))
		return false;
	if (held->count > 0)
		return RowAt(held, held->count - 1).values[MEASURED_STATUS] == StatusText(RESULT_FAILED);
	return parser->ending.failed_run == parser->run;
}

/* What a tool prints between the end of a run and the start of the next belongs to the next. */
static bool
IsRunning(Parser *parser)
{
	const Ending *ending = &parser->ending;

	if (parser->format->is_running)
		return parser->format->is_running(parser);
	if (ending->is_running && ending->last_place == 0 && ending->rows == ending->rows_at_start)
		StartRun(parser);
	return ending->is_running;
}

/* The hook for a sign that only one tool prints. */
void
ReadSignOfDeath(Parser *parser, const Match *match)
{
	if (MarkIsOfEarlierRun(parser))
		ReleaseDeath(parser);
	if (HasSignOfDeath(parser))
		return;
	if (parser->gives_measurements && !parser->format->judges_runs)
	{
		if (!IsRunning(parser) || IsMarkedAsFailed(parser))
			return;
		PrepareMark(parser, RESULT_FAILED, parser->line);
	}
	parser->ending.sign_line = parser->line;
}

void
LookForSign(Parser *parser, Slice line)
{
	Ending *ending = &parser->ending;
	Sign sign = FindSign(line);
	bool is_harmless = sign == ending->harmless_sign && parser->line <= ending->harmless_until;

	if (sign == NO_SIGN)
		return;
	ending->harmless_sign = NO_SIGN;
	if (sign == HARMLESS_TRACEBACK || (sign == TRACEBACK && is_harmless))
	{
		ending->harmless_sign = is_harmless ? EXCEPTION : TRACEBACK;
		ending->harmless_until =
			parser->line + (is_harmless ? LINES_TO_EXCEPTION : LINES_TO_TRACEBACK);
	}
	else if (!is_harmless)
		ReadSignOfDeath(parser, NULL);
}

/* If the line is another tool's, so is a sign of death after it. */
void
YieldToOtherTool(Parser *parser, Slice line)
{
	const Log *log = parser->log;

	if (log->detector == NULL || !log->shows_other_format(log->detector, parser->format, line))
		return;
	parser->ending.is_running = false;
	if (parser->format->shares_headings)
		parser->scope = FIRST_SCOPE;
}

/* The run has reached its end, so a sign after this is some other program's. */
void
EndRun(Parser *parser)
{
	NoteProgress(parser);
	parser->ending.is_running = false;
	parser->ending.last_place = 0;
	parser->ending.rows_at_start = parser->ending.rows;
}

/* The run is over before its end. It is failed if it ends in a sign of death, else incomplete. */
void
StopShort(Parser *parser)
{
	Ending *ending = &parser->ending;

	if (MarkIsOfEarlierRun(parser))
		ReleaseDeath(parser);
	if (parser->gives_measurements && HasSignOfDeath(parser))
		PrepareMark(parser, RESULT_FAILED, ending->sign_line);
	else if (parser->gives_measurements && !IsMarkedAsFailed(parser))
		PrepareMark(parser, RESULT_INCOMPLETE, parser->line);
	ReleaseDeath(parser);
	ending->is_running = false;
}

/* For a format that judges its runs: the status of one that is over before its end. */
Status
UnfinishedStatus(Parser *parser)
{
	Status status = HasSignOfDeath(parser) ? RESULT_FAILED : RESULT_INCOMPLETE;

	ForgetSign(parser);
	return status;
}

/* At the end of a run or the log: a benchmark that was named has given no result. */
void
StopIfBusy(Parser *parser)
{
	if (!(parser->scope & parser->format->busy_scopes))
		return;
	if (parser->ending.is_running)
		StopShort(parser);
	parser->scope = FIRST_SCOPE;
}

/*
 * A rule that starts a run has matched. Several may announce one run, such as a title and then its
 * settings, and they keep the order in which the log first showed them.
 */
void
AnnounceRun(Parser *parser, const Rule *rule)
{
	Ending *ending = &parser->ending;
	uint8 *place = &ending->places[rule - parser->format->rules];
	bool goes_on;

	if (*place == 0)
		*place = ++ending->place_count;
	goes_on = *place > ending->last_place && ending->rows == ending->rows_at_start;
	ending->last_place = *place;
	ending->rows_at_start = ending->rows;

	if (goes_on)
		NoteProgress(parser);
	else
		StopIfBusy(parser);
	StartRun(parser);
}
