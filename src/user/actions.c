/* Carries out the statements of a definition. */
#include "postgres.h"

#include "miscadmin.h"

#include "user/reading.h"
#include "parse/held.h"
#include "parse/xml.h"

#define DIRECTIONS ((HIGHER_IS_BETTER | LOWER_IS_BETTER) & ~IS_METRIC)

/* How a block of statements ended. */
typedef enum Outcome
{
	FINISHED,
	SKIPPED,
	REFUSED
} Outcome;

/* The columns as they were before a row or an element, whose settings hold for it alone. */
typedef struct Saved
{
	Datum *values;
	bool *nulls;
	int64 line;
	bool has_step;
	int64 step;
} Saved;

static Outcome RunBlock(Reading *reading, const List *statements);

static Saved
SaveColumns(const Reading *reading)
{
	const Parser *parser = reading->parser;
	Size count = parser->format->column_count;

	return (Saved){memcpy(palloc(count * sizeof(Datum)), parser->values, count * sizeof(Datum)),
				   memcpy(palloc(count * sizeof(bool)), parser->nulls, count * sizeof(bool)),
				   parser->line, reading->state->has_step, reading->state->step};
}

/* Variables are hidden columns, and keep their values. */
static void
RestoreColumns(const Reading *reading, const Saved *saved)
{
	Parser *parser = reading->parser;

	for (int i = FIRST_OWN_COLUMN; i < parser->format->column_count; i++)
	{
		if ((parser->values[i] != saved->values[i] || parser->nulls[i] != saved->nulls[i]) &&
			!(parser->format->columns[i].roles & HIDDEN))
			SetColumn(parser, i, saved->values[i], saved->nulls[i]);
	}
	parser->line = saved->line;
	reading->state->has_step = saved->has_step;
	reading->state->step = saved->step;
}

/* Figures */

static Slice
TextOr(Reading *reading, const Expression *expression, Slice otherwise)
{
	Slice text = expression ? JsonText(Evaluate(reading, expression)) : NO_SLICE;

	return text.len > 0 ? text : otherwise;
}

static int
ChooseFlags(Reading *reading, const Statement *statement, int flags)
{
	if (statement->better)
	{
		Slice better = TextOr(reading, statement->better, NO_SLICE);

		flags &= ~DIRECTIONS;
		flags |= SliceIs(better, "higher") ? HIGHER_IS_BETTER :
				 SliceIs(better, "lower")  ? LOWER_IS_BETTER :
											 0;
	}
	if (statement->scored)
		flags = IsTrue(Evaluate(reading, statement->scored)) ? flags & ~UNSCORED : flags | UNSCORED;
	return flags;
}

/* Values that are no numbers are left out. */
static Json *
GatherDetail(Reading *reading, const List *items)
{
	Json *detail = NewJsonObject();
	double value;

	foreach_json(member, GatherItems(reading, items))
	{
		if (member->kind == JSON_IS_NUMBER)
			AppendValue(detail, member->key, member);
		else if (NumberOf(reading, member, &value) && value == value)
			AppendJson(detail, member->key, NewJsonFloat(value));
	}
	return detail;
}

static bool
ReadFigureValue(Reading *reading, const Field *field, const Json *value, double *number)
{
	Slice line = reading->match->line;

	if (line.data && value->text.data >= line.data && SliceEnd(value->text) <= SliceEnd(line))
		return ReadFigureText(reading, field, value->text, number);
	return NumberOf(reading, value, number);
}

static const MetricSettings *
DescribeStatedFigure(Reading *reading, const Statement *statement, Figure *figure)
{
	const MetricSettings *settings = DescribeFigure(
		reading, statement->field, TextOr(reading, statement->name, NO_SLICE), figure);

	figure->unit = TextOr(reading, statement->unit, figure->unit);
	figure->flags = ChooseFlags(reading, statement, figure->flags);
	return settings;
}

static void
EmitStatedFigure(Reading *reading, const Statement *statement)
{
	Parser *parser = reading->parser;
	const Json *value = Evaluate(reading, statement->value);
	const MetricSettings *settings;
	Figure figure;

	if (value == NULL || (value->kind == JSON_IS_STRING && value->text.len == 0))
	{
		if (reading->status != RESULT_OK && statement->name && reading->missing.metric.data == NULL)
			DescribeStatedFigure(reading, statement, &reading->missing);
		return;
	}
	settings = DescribeStatedFigure(reading, statement, &figure);
	if (!ReadFigureValue(reading, statement->field, value, &figure.value))
	{
		if (reading->status == RESULT_OK)
			NoteMalformed(parser);
		return;
	}
	if (settings->is_never_zero && figure.value == 0)
		return;
	if (statement->items && parser->wanted_output[MEASURED_DETAIL])
		figure.detail = GatherDetail(reading, statement->items);
	if (statement->samples && parser->wanted_output[MEASURED_SAMPLES])
		figure.samples =
			NumbersIn(reading, Evaluate(reading, statement->samples), &figure.sample_count);

	PrepareResult(reading);
	EmitFigure(parser, &figure);
	MergeRepeat(parser, settings);
	parser->status = RESULT_OK;
	if (reading->own->step_column)
		SetNull(parser, reading->own->step_column);
}

/* Blocks */

static void
RunOnRecord(const Reading *outer, const List *body, const Json *record, int index,
			const Saved *saved)
{
	Reading reading = *outer;
	Parser *parser = outer->parser;
	int64 rows_before = parser->ending.rows;

	CHECK_FOR_INTERRUPTS();
	reading.record = record;
	reading.index = index;
	if (record->line > 0)
		parser->line = record->line;
	if (RunBlock(&reading, body) == FINISHED && reading.status > outer->status &&
		parser->ending.rows == rows_before)
		EmitMissingScore(&reading);
	RestoreColumns(outer, saved);
}

static void
RunLoop(Reading *reading, const Statement *statement)
{
	const Json *value = Evaluate(reading, statement->value);
	Saved saved;
	int index = 0;

	if (value == NULL)
		return;
	saved = SaveColumns(reading);
	if (statement->kind == STATEMENT_WITH)
		RunOnRecord(reading, statement->body, value, reading->index, &saved);
	foreach_json(element, statement->kind == STATEMENT_EACH ? value : NULL)
		RunOnRecord(reading, statement->body, element, index++, &saved);
	pfree(saved.values);
	pfree(saved.nulls);
}

static void
MarkRun(const Reading *reading, Status status, bool only_last_experiment)
{
	Reading verdict = *reading;

	verdict.status = status;
	ApplyVerdict(&verdict, only_last_experiment);
}

static void
AddItems(Reading *reading, int column, const List *items)
{
	if (reading->parser->wanted[column])
		AddMembers(reading, column, GatherItems(reading, items));
}

static Outcome
RunStatement(Reading *reading, const Statement *statement)
{
	Parser *parser = reading->parser;

	switch (statement->kind)
	{
		case STATEMENT_SET:
			SetFieldValue(reading, statement->field, Evaluate(reading, statement->value));
			break;
		case STATEMENT_FIGURE:
			EmitStatedFigure(reading, statement);
			break;
		case STATEMENT_PARAMS:
			AddItems(reading, PARAMS_COLUMN, statement->items);
			break;
		case STATEMENT_CONTEXT:
			AddItems(reading, CONTEXT_COLUMN, statement->items);
			break;
		case STATEMENT_FORGET:
			Forget(reading, statement);
			break;
		case STATEMENT_DO:
			return RunBlock(reading, statement->body);
		case STATEMENT_ABANDON:
			StopShort(parser);
			CompleteRun(parser);
			break;
		case STATEMENT_CLOSE:
			CloseRun(parser);
			StartRun(parser);
			break;
		case STATEMENT_DEFAULT:
			DropDefaults(parser, GatherItems(reading, statement->items));
			break;
		case STATEMENT_IF:
			return RunBlock(reading, IsTrue(Evaluate(reading, statement->value)) ?
										 statement->body :
										 statement->otherwise);
		case STATEMENT_EACH:
		case STATEMENT_WITH:
			RunLoop(reading, statement);
			break;
		case STATEMENT_REQUIRE:
			return IsTrue(Evaluate(reading, statement->value)) ? FINISHED : REFUSED;
		case STATEMENT_MALFORMED:
			NoteMalformed(parser);
			return SKIPPED;
		case STATEMENT_SKIP:
			return SKIPPED;
		case STATEMENT_ENTER:
			parser->scope = statement->number;
			break;
		case STATEMENT_COLUMNS:
			RenameColumns(reading, Evaluate(reading, statement->value));
			break;
		case STATEMENT_MARK:
			reading->status = Max(reading->status, (Status) statement->number);
			break;
		case STATEMENT_MARK_ABOVE:
			MarkLastResults(reading, statement->number);
			break;
		case STATEMENT_REMEMBER:
			Remember(reading, statement->items);
			break;
		case STATEMENT_MARK_ALL:
			FailWholeRun(reading, statement->number);
			break;
		case STATEMENT_MARK_LAST:
		case STATEMENT_MARK_RUN:
			MarkRun(reading, statement->number, statement->kind == STATEMENT_MARK_LAST);
			break;
		case STATEMENT_BEGIN:
			BeginRun(reading);
			break;
		case STATEMENT_END:
		case STATEMENT_PAUSE:
			CompleteRun(parser);
			break;
		case STATEMENT_UPDATE:
			for (int column = 0; column < MEASUREMENT_WIDTH; column++)
			{
				if (statement->number & (1 << column))
					UpdateHeldRows(parser, column);
			}
			break;
		case STATEMENT_ALIVE:
			NoteProgress(parser);
			break;
		case STATEMENT_DYING:
			ReadSignOfDeath(parser, reading->match);
			break;
	}
	return FINISHED;
}

static Outcome
RunBlock(Reading *reading, const List *statements)
{
	Outcome outcome = FINISHED;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < list_length(statements) && outcome == FINISHED; i++)
	{
		const Statement *statement = list_nth(statements, i);

		if (statement->condition == NULL || IsTrue(Evaluate(reading, statement->condition)))
			outcome = RunStatement(reading, statement);
	}
	return outcome;
}

/* Rules */

/* An object of those that are not empty. */
Json *
NamedGroups(const Regex *regex, const Groups *groups)
{
	Json *named = NewJsonObject();

	for (int group = 1; group <= GroupCount(regex); group++)
	{
		Slice text = TrimSlice(GroupText(groups, group));

		if (text.len > 0 && GroupName(regex, group))
			AppendJson(named, SliceOf(GroupName(regex, group)), NewJson(JSON_IS_STRING, text));
	}
	return named;
}

static void
ReadLine(Reading *reading)
{
	const UserRule *rule = reading->rule;
	int64 rows_before = reading->parser->ending.rows;

	ReadGroups(reading);
	if (!(reading->is_malformed && reading->status == RESULT_OK) &&
		RunBlock(reading, rule->body) != FINISHED)
	{
		ClearRecord(reading->parser);
		return;
	}
	ConcludeMatch(reading, rows_before);
	if (!reading->is_malformed)
		RunBlock(reading, rule->closing);
}

static void
ReadRow(Reading *reading)
{
	Saved saved = SaveColumns(reading);

	ReadLine(reading);
	RestoreColumns(reading, &saved);
}

/* The hook of a line, header or row. */
void
ReadWithStatements(Parser *parser, const Match *match)
{
	const UserFormat *own = AsUserFormat(parser->format);
	const UserRule *rule = &own->rules[match->rule->tag];
	Reading reading = {parser, parser->state, own, rule, .match = match};
	Slice cells = rule->cells_group ? Captured(match, rule->cells_group) : NO_SLICE;
	Json *record = rule->kind == ON_ROW ? ReadTableRow(&reading, cells) :
										  NamedGroups(rule->regex, &match->groups);

	if (record == NULL)
		return;
	record->line = parser->line;
	reading.record = record;
	reading.state->turn++;
	RunBlock(&reading, rule->opening);
	if (rule->kind == ON_HEADER)
	{
		ReadTableHeader(&reading, cells);
		parser->scope = rule->enters;
	}
	if (rule->kind == ON_ROW)
		ReadRow(&reading);
	else
		ReadLine(&reading);
	KeepVariables(&reading);
}

/* Without a requirement, a document is of this format if it gives a row. */
static bool
ReadTree(Parser *parser, const Rule *matched, const Json *document)
{
	const UserFormat *own = AsUserFormat(parser->format);
	const UserRule *rule = &own->rules[matched->tag];
	Reading reading = {
		parser, parser->state, own, rule, &(Match){.rule = matched}, .record = document};
	Saved saved = SaveColumns(&reading);
	int64 rows_before = parser->ending.rows;
	Outcome outcome;

	reading.state->turn++;
	outcome = RunBlock(&reading, rule->body);
	if (outcome == FINISHED && reading.status != RESULT_OK && parser->ending.rows == rows_before)
		EmitMissingScore(&reading);
	RestoreColumns(&reading, &saved);
	KeepVariables(&reading);
	return outcome != REFUSED && (rule->has_requirement || parser->ending.rows != rows_before);
}

bool
ReadUserDocument(Parser *parser, const Json *document)
{
	return ReadTree(parser, parser->json_rule, document);
}

/* XML that breaks off is a run that has not ended. */
void
ReadUserXml(Parser *parser, const Match *match)
{
	Slice text = SliceBetween(Captured(match, 0).data, SliceEnd(match->line));
	const char *start = memchr(text.data, '<', text.len);
	const Json *root = NULL;
	int64 sign_line = 0;

	if (start)
		root = ReadXmlElement(SliceBetween(start, SliceEnd(text)), parser->line,
							  WithoutPrefixes(match->line).data > TrimSlice(match->line).data,
							  parser->log->lines, &sign_line);
	if (root == NULL || JsonMember(root, "open"))
		NoteMalformed(parser);
	if (root)
		ReadTree(parser, match->rule, root);
	parser->ending.is_running = JsonMember(root, "open") != NULL || parser->scope != FIRST_SCOPE;
	if (sign_line != 0)
	{
		parser->line = sign_line;
		ReadSignOfDeath(parser, NULL);
	}
}

void
RunFinish(Parser *parser)
{
	const UserFormat *own = AsUserFormat(parser->format);
	State *state = parser->state;
	Reading reading = {parser, state, own, &own->finish, .match = &(Match){0}};
	int64 rows_before = parser->ending.rows;

	if (state->is_finishing || !state->has_run || !own->finish.has_statements)
		return;
	state->is_finishing = true;
	if (RunBlock(&reading, own->finish.body) == FINISHED && reading.status != RESULT_OK &&
		parser->ending.rows == rows_before)
		EmitMissingScore(&reading);
	state->is_finishing = false;
}
