/* Keeps a format's row, and turns its records into queued rows. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "input/input_limits.h"
#include "input/server_text.h"
#include "parse/held.h"
#include "parse/names.h"
#include "parse/times.h"
#include "parse/to_jsonb.h"

#define ARENA_SIZE (2 * MEGABYTE)

Parser *
NewParser(Format *format, bool gives_measurements, const bool *wanted_output)
{
	Parser *parser = palloc0(sizeof(Parser));
	int count = format->column_count;
	int record_count = 0;

	parser->format = format;
	parser->gives_measurements = gives_measurements;
	parser->wanted_output = wanted_output;
	parser->wants_clock = gives_measurements && wanted_output[MEASURED_LOGGED_AT];
	parser->wanted = palloc(count * sizeof(bool));
	parser->values = palloc(count * sizeof(Datum));
	parser->nulls = palloc(count * sizeof(bool));
	parser->object_key = palloc(sizeof(Datum) * 2 * count);
	parser->record_columns = palloc((count + 1) * sizeof(int));
	for (int i = 0; i < count; i++)
	{
		const Column *column = &format->columns[i];

		parser->wanted[i] =
			gives_measurements ? MeasurementsNeed(column, wanted_output) : wanted_output[i];
		if (column->roles & RECORD_ROLES)
		{
			parser->record_columns[record_count++] = i;
			parser->record_roles |= column->roles;
		}
	}
	parser->record_columns[record_count] = -1;

	parser->state = palloc(format->state_size);
	parser->memo = NewMemo();
	parser->arena =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog rows", ALLOCSET_DEFAULT_SIZES);
	parser->spare_arena =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog rows", ALLOCSET_DEFAULT_SIZES);
	parser->measurer = gives_measurements ? NewMeasurer(format) : NULL;
	InitRowQueue(&parser->queue, gives_measurements ? MEASUREMENT_WIDTH : count);
	InitRowQueue(&parser->held, MEASUREMENT_WIDTH);
	InitRowQueue(&parser->mark, MEASUREMENT_WIDTH);
	return parser;
}

/* The log's lines are open, and at their start. */
void
StartParser(Parser *parser, Log *log)
{
	const Format *format = parser->format;
	MemoryContext caller;

	parser->log = log;
	parser->name = log->source->name;
	parser->log_memory = log->memory;
	memset(parser->state, 0, format->state_size);
	memset(parser->values, 0, format->column_count * sizeof(Datum));
	memset(parser->nulls, true, format->column_count * sizeof(bool));
	parser->line = 1;
	parser->scope = FIRST_SCOPE;
	parser->run = 0;
	parser->run_is_new = parser->identity_changed = true;
	parser->queue.count = parser->queue.fetched = 0;
	parser->held.count = parser->mark.count = 0;
	parser->ending = (Ending){0};
	parser->is_holding = false;
	parser->json_rule = NULL;
	parser->documents = 0;
	parser->clock = (PrefixClock){0};
	parser->watches_writers = parser->gives_measurements && parser->wanted_output[MEASURED_CONTEXT];
	parser->has_writers = false;
	parser->writer = (LineWriter){0};
	parser->finished = false;
	ClearRecord(parser);
	TidyParser(parser);

	caller = MemoryContextSwitchTo(parser->arena);
	SetText(parser, SOURCE_FILE_COLUMN, SliceOf(parser->name));
	for (int i = FIRST_OWN_COLUMN; i < format->column_count; i++)
	{
		if (format->columns[i].roles & PER_FILE)
			SetText(parser, i, FileStem(parser->name));
	}
	if (parser->measurer)
		StartMeasuring(parser);
	if (format->start_log)
		format->start_log(parser);
	MemoryContextSwitchTo(caller);
}

/* Frees what past rows used, once that is worth it. The queue must be empty. */
void
TidyParser(Parser *parser)
{
	MemoryContext used = parser->arena;
	MemoryContext caller;

	if (HeldRowsNeedArena(parser) ||
		(MemoryContextMemAllocated(used, false) < ARENA_SIZE && !MemoIsFull(parser->memo)))
		return;

	caller = MemoryContextSwitchTo(parser->spare_arena);
	for (int i = 0; i < parser->format->column_count; i++)
	{
		if (IsSet(parser, i) && IsVarlena(parser->format->columns[i].type))
			parser->values[i] = datumCopy(parser->values[i], false, -1);
	}
	CopyMeasurements(&parser->held);
	CopyMeasurements(&parser->mark);
	MemoryContextSwitchTo(caller);

	parser->arena = parser->spare_arena;
	parser->spare_arena = used;
	parser->identity_changed = true;
	ClearMemo(parser->memo);
	MemoryContextReset(used);
}

int
FindColumn(const Format *format, Slice name)
{
	for (int i = FIRST_OWN_COLUMN; i < format->column_count; i++)
	{
		if (SliceIs(name, format->columns[i].name))
			return i;
	}
	return -1;
}

Datum
InternText(Parser *parser, Slice text)
{
	bool found;
	Datum *datum = Recall(parser->memo, parser, text, sizeof(Datum), &found);

	if (!found)
		*datum = SliceGetDatum(text);
	return *datum;
}

/* The one copy of a jsonb or other value that equal values share. */
Datum
InternValue(Parser *parser, Datum varlena)
{
	Slice bytes = {DatumGetPointer(varlena), (int) VARSIZE_ANY(DatumGetPointer(varlena))};
	bool found;
	void *copy = Recall(parser->memo, parser->memo, bytes, bytes.len, &found);

	if (!found)
		memcpy(copy, bytes.data, bytes.len);
	return PointerGetDatum(copy);
}

/* Text that is made once, into *cache, and lasts as long as the backend. */
Datum
ConstantText(Datum *cache, const char *ascii)
{
	if (*cache == 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		*cache = CStringGetTextDatum(ascii);
		MemoryContextSwitchTo(caller);
	}
	return *cache;
}

void
SetText(Parser *parser, int column, Slice text)
{
	SetColumn(parser, column, text.data ? InternText(parser, text) : 0, text.data == NULL);
}

static bool
ConvertText(Parser *parser, Oid type, Slice text, Datum *value)
{
	TimestampTz time = 0;
	bool flag = false;
	bool valid = true;

	switch (type)
	{
		case BOOLOID:
			valid = text.len > 0 && parse_bool_with_len(text.data, text.len, &flag);
			*value = BoolGetDatum(flag);
			break;
		case DATEOID:
		case TIMESTAMPTZOID:
			valid = ParseTime(text, &time);
			*value = type == DATEOID ?
						 DirectFunctionCall1(timestamp_date, TimestampGetDatum(time)) :
						 TimestampTzGetDatum(time);
			break;
		case JSONBOID:
			*value = JsonGetDatum(NewJsonScalar(text));
			break;
		case TEXTOID:
			*value = InternText(parser, TrimSlice(text));
			break;
		default:
			valid = false;
	}
	return valid;
}

/* Converts to the column's type. Returns whether the column is now set. */
bool
SetFromText(Parser *parser, int column, Slice text)
{
	Oid type = parser->format->columns[column].type;
	union
	{
		double number;
		int64 integer;
		Datum datum;
	} value = {0};
	bool valid;

	if (type == FLOAT8OID)
		valid = ParseFloat(text, &value.number);
	else if (type == INT4OID || type == INT8OID)
		valid = ParseInteger(text, &value.integer) &&
				(type == INT8OID || value.integer == (int32) value.integer);
	else
		valid = text.data && ConvertText(parser, type, text, &value.datum);

	SetColumn(parser, column, value.datum, !valid);
	return valid;
}

static Datum
FloatArray(const Json *array)
{
	Datum *elements = palloc(sizeof(Datum) * array->count);
	int count = 0;
	double value;

	foreach_json(element, array)
	{
		if (JsonFloat(element, &value))
			elements[count++] = Float8GetDatum(value);
	}
	return PointerGetDatum(
		construct_array(elements, count, FLOAT8OID, sizeof(float8), true, TYPALIGN_DOUBLE));
}

/* Converts to the column's type. Returns whether the column is now set. */
bool
SetFromJson(Parser *parser, int column, const Json *json)
{
	Oid type = parser->format->columns[column].type;

	if (type == JSONBOID && json && json->kind != JSON_IS_NULL)
		SetColumn(parser, column, JsonGetDatum(json), false);
	else if (type == FLOAT8ARRAYOID && JsonIs(json, JSON_IS_ARRAY))
		SetColumn(parser, column, FloatArray(json), false);
	else
		SetFromText(parser, column, JsonText(json));
	return IsSet(parser, column);
}

/* Adds members to a jsonb column, replacing those of the same keys. */
void
AddToObject(Parser *parser, int column, const Json *members)
{
	SetColumn(parser, column, MergeObjects(parser->values[column], JsonGetDatum(members)), false);
}

/* A record keeps the worst status that it is given. */
void
SetStatus(Parser *parser, Status status)
{
	parser->status = Max(parser->status, status);
}

Datum
StatusText(Status status)
{
	static const char *const names[] = {"ok", "incomplete", "failed"};
	static Datum texts[lengthof(names)];

	return ConstantText(&texts[status], names[status]);
}

/* The figures of a run that went wrong are withheld, so that its zeros never rank first. */
static void
QueueOwnRow(Parser *parser)
{
	int run = CurrentRun(parser);
	Row row = QueueRow(&parser->queue, parser->values, parser->nulls);

	SetField(row, LINE_COLUMN, Int64GetDatum(parser->record_line), false);
	SetField(row, RUN_COLUMN, Int32GetDatum(run), false);
	if (parser->status == RESULT_OK && !(parser->record_roles & IS_STATUS))
		return;
	for (const int *column = parser->record_columns; *column >= 0; column++)
	{
		int roles = parser->format->columns[*column].roles;

		if (roles & IS_STATUS)
			SetField(row, *column, StatusText(parser->status), false);
		else if ((roles & IS_METRIC) && parser->status != RESULT_OK)
			row.nulls[*column] = true;
	}
}

/* Emits the row as it stands, without asking the format's hook, and clears the record. */
void
EmitRecord(Parser *parser)
{
	OpenRecord(parser);
	if (parser->gives_measurements)
		MeasureRecord(parser);
	else
		QueueOwnRow(parser);
	ClearRecord(parser);
}

/* Emits the open record, if there is one and the format's hook agrees. */
void
FinishRecord(Parser *parser)
{
	if (parser->record_line == 0)
		return;
	if (parser->format->finish_record == NULL || parser->format->finish_record(parser))
		EmitRecord(parser);
	else
		ClearRecord(parser);
}

void
ClearRecord(Parser *parser)
{
	for (const int *column = parser->record_columns; *column >= 0; column++)
		SetNull(parser, *column);
	parser->record_line = 0;
	parser->record_is_damaged = false;
	parser->status = RESULT_OK;
}

/* The line being read began as a result, and cannot be believed. */
void
NoteMalformed(Parser *parser)
{
	NoteMalformedLine(&parser->log->problems, parser->line);
	parser->record_is_damaged = parser->record_line != 0;
}

/* Whether the log may have been cut within this number, which is part of the line. See Rule. */
bool
MayBeCutOff(const Match *match, Slice number, int decimals)
{
	Slice rest;

	if (!match->stops_short || decimals == ANY_DECIMALS || number.len == 0 ||
		!IsDigit(number.data[number.len - 1]))
		return false;
	rest = SliceBetween(SliceEnd(number), SliceEnd(match->line));
	if (rest.len == 0)
		return decimals == 0 || CountDecimals(number) < decimals;
	return rest.len <= 2 && strchr(".eE", rest.data[0]) &&
		   (rest.len == 1 || strchr("+-", rest.data[1]));
}
