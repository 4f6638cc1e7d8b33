/* Stores what statements set: fields, variables, hosts, and members of the parameters and context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"

#include "user/reading.h"
#include "user/values.h"
#include "input/input_limits.h"
#include "input/server_text.h"
#include "parse/defaults.h"
#include "parse/held.h"
#include "parse/json_figures.h"
#include "parse/to_jsonb.h"

const Json *
ValueOfField(const Reading *reading, const Field *field)
{
	const Parser *parser = reading->parser;
	const FieldState *known = &reading->state->fields[field->column];

	if (field->role == FIELD_VARIABLE && known->value_turn == reading->state->turn)
		return known->value;
	if (known->kept)
		return known->kept;
	if (field->role == FIELD_STEP)
		return reading->state->has_step ? NewJsonFloat((double) reading->state->step) : NULL;
	if (field->role == FIELD_PARAM && IsSet(parser, field->column + 1))
		return NewJsonFloat(FloatAt(parser, field->column + 1));
	if (!IsSet(parser, field->column))
		return NULL;
	if (field->role == FIELD_FIGURE)
		return NewJsonFloat(FloatAt(parser, field->column));
	if (parser->format->columns[field->column].type != TEXTOID)
		return NULL;
	return TextValue(DatumGetSlice(parser->values[field->column]));
}

/* False is stored as nothing, so that a later line finds it false too. */
static void
SetVariable(Reading *reading, const Field *field, const Json *value)
{
	FieldState *known = &reading->state->fields[field->column];

	reading->state->has_trees |= known->kept || (value && value->kind >= JSON_IS_ARRAY);
	known->value = value;
	known->value_turn = reading->state->turn;
	SetText(reading->parser, field->column, IsTrue(value) ? value->text : NO_SLICE);
}

/* A tree's size in bytes. Counting stops past the limit on a value. */
Size
SizeOfTree(const Json *tree)
{
	Size size = sizeof(Json) + tree->key.len + tree->text.len;

	check_stack_depth();
	foreach_json(member, tree)
	{
		if ((size += SizeOfTree(member)) > MAX_RUN_SETTINGS_MB * MEGABYTE)
			break;
	}
	return size;
}

/* At the end of a line. One variable may hold part of another, so all are copied before any is
 * freed. */
void
KeepVariables(const Reading *reading)
{
	State *state = reading->state;
	List *replaced = NIL;
	ListCell *cell;

	for (int i = 0; state->has_trees && i < reading->parser->format->column_count; i++)
	{
		FieldState *known = &state->fields[i];
		MemoryContext caller;

		if (known->value_turn != state->turn || known->value == known->kept)
			continue;
		if (known->kept)
			replaced = lappend(replaced, known->kept_memory);
		known->kept = NULL;
		if (known->value == NULL || known->value->kind < JSON_IS_ARRAY ||
			ReadsDocuments(reading->rule) || !FitsValueLimit(reading, SizeOfTree(known->value)))
			continue;
		known->kept_memory = AllocSetContextCreate(reading->parser->log_memory, "benchlog variable",
												   ALLOCSET_SMALL_SIZES);
		caller = MemoryContextSwitchTo(known->kept_memory);
		known->kept = CopyJson(known->value);
		MemoryContextSwitchTo(caller);
	}
	foreach(cell, replaced)
		MemoryContextDelete(lfirst(cell));
	state->has_trees = false;
	state->turn++;
}

static Datum
MergeSettings(const Reading *reading, int column, Datum earlier, Datum more)
{
	Parser *parser = reading->parser;
	Datum merged = MergeObjects(earlier, more);

	if (earlier && JB_ROOT_COUNT(DatumGetJsonbP(earlier)) >= MAX_RUN_SETTINGS)
		FailLog(&parser->log->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, NULL,
				"at line " INT64_FORMAT ", an invocation's settings pass the limit of %d",
				parser->line, MAX_RUN_SETTINGS);
	if (parser->log->problems.failure ||
		(earlier && !FitsValueLimit(reading, VARSIZE(DatumGetJsonbP(earlier)))))
		return earlier;
	if (column == PARAMS_COLUMN && reading->own->defaults[0])
		merged = JsonGetDatum(WithoutDefaults(reading->own->defaults, DatumGetJson(merged)));
	return InternValue(parser, merged);
}

/* Settings that repeat build no jsonb. */
void
AddMembers(Reading *reading, int column, const Json *members)
{
	static const char purpose;
	Parser *parser = reading->parser;
	Datum parts[] = {parser->values[column], 0, Int32GetDatum(column)};
	Datum *merged;
	bool found;

	if (members->count == 0 || !parser->wanted[column])
		return;
	SetObject(parser, column, members);
	parts[1] = parser->values[column];
	merged = Recall(parser->memo, &purpose, (Slice){(char *) parts, sizeof(parts)}, sizeof(Datum),
					&found);
	if (!found)
		*merged = MergeSettings(reading, column, parts[0], parts[1]);
	SetColumn(parser, column, *merged, false);
}

static bool
IsEmpty(const Json *value)
{
	return value == NULL || (value->text.len == 0 && value->count == 0);
}

Json *
GatherItems(Reading *reading, const List *items)
{
	Json *object = NewJsonObject();
	ListCell *cell;

	foreach(cell, items)
	{
		const KeyedValue *item = lfirst(cell);
		const Json *value = Evaluate(reading, item->value);
		Slice key;

		if (IsEmpty(value))
			continue;
		if (item->key == NULL && value->kind == JSON_IS_OBJECT)
		{
			foreach_json(member, value)
				AppendJsonCopy(object, NULL, member);
			continue;
		}
		key = item->key ? JsonText(Evaluate(reading, item->key)) : value->key;
		if (key.len > 0)
			AppendValue(object, key, value);
	}
	return object;
}

/* The list keeps the order in which the hosts were first named. */
static void
AddHosts(Reading *reading, const Json *names)
{
	Parser *parser = reading->parser;
	const Json *known = NULL;
	Json *seen = NewJsonObject();
	Json *hosts = NewJson(JSON_IS_ARRAY, NO_SLICE);
	Json *context = NewJsonObject();

	if (!parser->wanted[HOSTS_COLUMN])
		return;
	if (IsSet(parser, HOSTS_COLUMN))
	{
		if (!FitsValueLimit(reading, VARSIZE(DatumGetJsonbP(parser->values[HOSTS_COLUMN]))))
			return;
		known = JsonMember(DatumGetJson(parser->values[HOSTS_COLUMN]), "hosts");
	}
	foreach_json(host, known)
	{
		AppendValue(seen, host->text, host);
		AppendValue(hosts, NO_SLICE, host);
	}
	foreach_json(host, names)
	{
		if (host->text.len > 0 && JsonMemberNamed(seen, host->text) == NULL)
		{
			AppendValue(seen, host->text, host);
			AppendValue(hosts, NO_SLICE, TextValue(host->text));
		}
	}
	AppendJson(context, SliceOf("hosts"), hosts);
	if (hosts->count > (known ? known->count : 0))
		SetObject(parser, HOSTS_COLUMN, context);
}

void
AddHostName(Reading *reading, Slice name)
{
	Json *names = NewJson(JSON_IS_ARRAY, NO_SLICE);

	AppendValue(names, NO_SLICE, TextValue(name));
	AddHosts(reading, names);
}

/* Whether the field's own column would lose the value's type. */
static bool
NeedsJsonb(const Reading *reading, const Field *field, const Json *value)
{
	const Column *column = &reading->parser->format->columns[field->column];
	double number;

	if (IsEmpty(value) || value->kind == JSON_IS_STRING)
		return false;
	if (field->role == FIELD_PARAM)
		return !ParsePlainNumber(value->text, &number);
	return field->role == FIELD_CONTEXT && column->label == NULL;
}

void
SetFieldValue(Reading *reading, const Field *field, const Json *value)
{
	Slice text = TrimSlice(JsonText(value));

	if (field->role == FIELD_VARIABLE)
		SetVariable(reading, field, value);
	else if (field->role == FIELD_HOSTS && JsonIs(value, JSON_IS_ARRAY))
		AddHosts(reading, value);
	else if (NeedsJsonb(reading, field, value))
	{
		Json *member = NewJsonObject();

		ReadField(reading, field, NO_SLICE);
		AppendValue(member, SliceOf(field->name), value);
		AddMembers(reading, field->role == FIELD_PARAM ? PARAMS_COLUMN : CONTEXT_COLUMN, member);
	}
	else
		ReadField(reading, field, text.len > 0 ? text : NO_SLICE);
}

void
Forget(Reading *reading, const Statement *statement)
{
	Parser *parser = reading->parser;
	ListCell *cell;

	for (int i = FIRST_OWN_COLUMN; i < parser->format->column_count; i++)
	{
		int roles = parser->format->columns[i].roles;

		if (IsSet(parser, i) &&
			(statement->number == ALL_BUT_VARIABLES ? !(roles & HIDDEN) :
													  (roles & statement->number) != 0))
			SetNull(parser, i);
	}
	foreach(cell, statement->fields)
	{
		const Field *field = lfirst(cell);

		if (field->role == FIELD_HOSTS)
			SetNull(parser, HOSTS_COLUMN);
		else
			SetFieldValue(reading, field, NULL);
	}
}

/* Takes parameters off the run's results, where they have these values. */
void
DropDefaults(Parser *parser, const Json *defaults)
{
	for (int i = 0; parser->wanted_output[MEASURED_PARAMS] && i < parser->held.count; i++)
	{
		Datum *params = &RowAt(&parser->held, i).values[MEASURED_PARAMS];
		const Json *all = DatumGetJson(*params);
		Json *kept = NewJsonObject();

		foreach_json(param, all)
		{
			if (!JsonEqual(param, JsonMemberNamed(defaults, param->key)))
				AppendValue(kept, param->key, param);
		}
		if (kept->count < all->count)
			*params = InternValue(parser, JsonGetDatum(kept));
	}
}
