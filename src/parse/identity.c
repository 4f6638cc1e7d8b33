/* Derives a measurement's benchmark, parameters, context and labels from the columns' roles. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "input/server_text.h"
#include "parse/identity.h"
#include "parse/json_figures.h"
#include "parse/names.h"
#include "parse/params.h"
#include "parse/path_pattern.h"
#include "parse/to_jsonb.h"
#include "parse/writers.h"

/* Stands for the role of the columns that give a label. */
#define GIVES_LABEL 0

static bool
HasMeaning(Slice label)
{
	static const char *const labels[] = {"suite", "testbed", "branch",	 "commit",
										 "run",	  "time",	 "benchmark"};

	for (size_t i = 0; i < lengthof(labels); i++)
	{
		if (SliceIs(label, labels[i]))
			return true;
	}
	return false;
}

static Datum
StemContext(const StemParts *parts)
{
	Json *context = NewJsonObject();

	if (parts->job.data)
		AppendJson(context, SliceOf("job"), NewJson(JSON_IS_STRING, parts->job));
	AddHost(context, parts->host);
	return context->count > 0 ? JsonGetDatum(context) : 0;
}

/* Folders such as batch=32/ tell experiments apart, so they are parameters as well as labels. */
PathIdentity
IdentifyPath(const LogSource *source)
{
	StemParts parts = SplitStem(NameWithoutGroups(source));
	PathIdentity path = {.stem = parts.stem, .context = StemContext(&parts)};
	Json *folders = PathLabels(source);
	Json *params = NewJson(JSON_IS_OBJECT, NO_SLICE);

	foreach_json(folder, folders)
	{
		if (!HasMeaning(folder->key))
			AppendJsonCopy(params, NULL, folder);
	}
	path.params = params->count > 0 ? JsonGetDatum(params) : 0;
	path.labels = MergeObjects(folders->count > 0 ? JsonGetDatum(folders) : 0, source->labels);
	if (path.labels)
		path.benchmark = JsonText(JsonMember(DatumGetJson(path.labels), "benchmark"));
	return path;
}

static bool
Gives(const Parser *parser, int column, int role)
{
	const Column *definition = &parser->format->columns[column];

	return IsSet(parser, column) &&
		   (role == GIVES_LABEL ? definition->label != NULL : (definition->roles & role) != 0);
}

static Json *
ColumnAsJson(Oid type, Datum value)
{
	switch (type)
	{
		case TEXTOID:
			return NewJson(JSON_IS_STRING, DatumGetSlice(value));
		case BOOLOID:
			return NewJson(JSON_IS_BOOLEAN, SliceOf(DatumGetBool(value) ? "true" : "false"));
		case FLOAT8OID:
			return NewJsonFloat(DatumGetFloat8(value));
		case DATEOID:
		case TIMESTAMPTZOID:
			return NewJson(JSON_IS_STRING,
						   SliceOf(JsonEncodeDateTime(NULL, value, type, &(int){0})));
		default:
			return NewJson(JSON_IS_NUMBER, SliceOf(psprintf(INT64_FORMAT, DatumGetInt64(value))));
	}
}

static Datum
BuildObject(const Parser *parser, int role)
{
	Json *object = NewJson(JSON_IS_OBJECT, NO_SLICE);
	Datum merged = 0;

	for (int i = FIRST_OWN_COLUMN; i < parser->format->column_count; i++)
	{
		const Column *column = &parser->format->columns[i];
		const char *key = role == GIVES_LABEL ? column->label :
						  column->alias		  ? column->alias :
												column->name;

		if (!Gives(parser, i, role))
			continue;
		if (column->type == JSONBOID)
			merged = MergeObjects(merged, parser->values[i]);
		else if (JsonMember(object, key) == NULL)
		{
			Json *value = ColumnAsJson(column->type, parser->values[i]);

			if (role == GIVES_LABEL && (column->roles & PER_FILE))
				value->text = SplitStem(parser->name).stem_with_host;
			if (value->text.data)
				AppendJson(object, SliceOf(key), value);
		}
	}
	return merged && object->count == 0 ? merged : MergeObjects(merged, JsonGetDatum(object));
}

/* Labels and parameters in a path are the user's word. Its context is only a guess. */
static Datum
AddPath(Datum object, int role, Datum from_path)
{
	if (role == IS_CONTEXT)
		return MergeObjects(from_path, object);
	object = MergeObjects(object, from_path);
	return role == IS_PARAM ? CanonicalParams(object) : object;
}

/*
 * The object of the columns that have a role, with what the path adds. Nothing in the arena is
 * freed while the memo lasts, so a value's address stands for its content.
 */
static Datum
ObjectOf(Parser *parser, int role, Datum from_path)
{
	static const char purpose;
	Datum *key = parser->object_key;
	int len = 0;
	Datum *object;
	bool found;

	key[len++] = Int32GetDatum(role);
	key[len++] = from_path ? InternValue(parser, from_path) : 0;
	for (int i = FIRST_OWN_COLUMN; i < parser->format->column_count; i++)
	{
		if (Gives(parser, i, role))
		{
			key[len++] = Int32GetDatum(i);
			key[len++] = parser->values[i];
		}
	}

	object = Recall(parser->memo, &purpose, (Slice){(char *) key, len * (int) sizeof(Datum)},
					sizeof(Datum), &found);
	if (!found)
		*object = InternValue(parser, AddPath(BuildObject(parser, role), role, from_path));
	return *object;
}

static int
FirstWithRole(const Parser *parser, int role)
{
	for (int i = FIRST_OWN_COLUMN; i < parser->format->column_count; i++)
	{
		if (Gives(parser, i, role))
			return i;
	}
	return -1;
}

static Datum
Benchmark(Parser *parser, const PathIdentity *path)
{
	int column = FirstWithRole(parser, IS_BENCHMARK);

	if (path->benchmark.data)
		return InternText(parser, path->benchmark);
	if (column >= 0)
		return parser->values[column];
	return InternText(parser, path->stem.len > 0 ? path->stem : SliceOf(parser->format->name));
}

static Datum
ObservedAt(const Parser *parser, int column)
{
	if (parser->format->columns[column].type == DATEOID)
		return DirectFunctionCall1(date_timestamp, parser->values[column]);
	return parser->values[column];
}

void
IdentifyMeasurement(Parser *parser, const PathIdentity *path, Row measurement)
{
	const bool *wanted = parser->wanted_output;
	int time = FirstWithRole(parser, IS_TIME);

	SetField(measurement, SOURCE_FILE_COLUMN, parser->values[SOURCE_FILE_COLUMN],
			 parser->name == NULL);
	SetField(measurement, MEASURED_BENCHMARK, Benchmark(parser, path), false);
	SetField(measurement, MEASURED_NAMED_BY_PATH,
			 BoolGetDatum(path->benchmark.data || FirstWithRole(parser, IS_BENCHMARK) < 0), false);
	SetField(measurement, MEASURED_OBSERVED_AT, time < 0 ? 0 : ObservedAt(parser, time), time < 0);
	if (wanted[MEASURED_PARAMS])
		SetField(measurement, MEASURED_PARAMS, ObjectOf(parser, IS_PARAM, path->params), false);
	if (wanted[MEASURED_CONTEXT])
		SetField(measurement, MEASURED_CONTEXT,
				 ObjectOf(parser, IS_CONTEXT, WithWriter(parser, path->context)), false);
	if (wanted[MEASURED_LABELS])
		SetField(measurement, MEASURED_LABELS, ObjectOf(parser, GIVES_LABEL, path->labels), false);
}
