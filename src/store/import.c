/* benchlog_import: values that are already parsed. */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "commands/sequence.h"
#include "utils/array.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "catalog.h"
#include "parse/measurements.h"
#include "parse/params.h"
#include "parse/to_jsonb.h"
#include "parse/units.h"
#include "reader/list.h"
#include "store/gather.h"
#include "store/key_map.h"
#include "store/labels.h"
#include "store/sink.h"
#include "store/writer.h"

/* After a measurement's columns come the time, and then these labels. */
#define IMPORT_TIME MEASUREMENT_WIDTH
static const char *const label_columns[] = {"suite", "testbed", "branch", "commit", "run"};

#define IMPORT_WIDTH (IMPORT_TIME + 1 + lengthof(label_columns))

/* The rows that name one source_file. */
typedef struct ImportedFile
{
	int64 source_id;
	Datum source_file;
} ImportedFile;

static const Layout file_layout = LAYOUT(ImportedFile, FIELD(ImportedFile, source_id, INT8OID),
										 FIELD(ImportedFile, source_file, TEXTOID));

/* What follows from a row's format and unit. */
typedef struct Scale
{
	Unit unit;
	Datum base; /* or 0 */
	bool is_exact;
} Scale;

typedef struct Import
{
	Rights rights;
	Scratch *results;
	Gatherer *gatherer;
	KeyMap *labels; /* of the columns that give them */
	KeyMap *scales;
	KeyMap *files_by_name;
	List *files;
	List *readings; /* one for each stretch of rows from one file */
	List *files_of_readings;
	Datum empty_object;
	Datum default_format;
	Datum default_metric;
	Datum default_summary;
} Import;

static void *
StartImport(void)
{
	Import *import = palloc0(sizeof(Import));

	import->rights = FindRights();
	import->results = NewScratch();
	import->gatherer = NewGatherer(import->results);
	import->labels = NewKeyMap(CurrentMemoryContext, sizeof(Datum));
	import->scales = NewKeyMap(CurrentMemoryContext, sizeof(Scale));
	import->files_by_name = NewKeyMap(CurrentMemoryContext, sizeof(ImportedFile));
	import->empty_object = JsonGetDatum(NewJson(JSON_IS_OBJECT, NO_SLICE));
	import->default_format = TextOrNull("import");
	import->default_metric = TextOrNull("value");
	import->default_summary = TextOrNull("median");
	return import;
}

static void
Refuse(const char *column, const char *requirement)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s must be %s", column, requirement)));
}

static void
FillIn(Row row, int column, Datum value)
{
	if (row.nulls[column])
		SetField(row, column, value, false);
}

static void
CheckChoice(Row row, int column, const char *a, const char *b)
{
	Slice text = row.nulls[column] ? SliceOf(a) : DatumGetBytes(row.values[column]);

	if (!SliceIs(text, a) && !SliceIs(text, b))
		Refuse(measurement_columns[column].name, psprintf("%s or %s", a, b));
}

static void
CheckObject(Row row, int column)
{
	if (!row.nulls[column] && !JB_ROOT_IS_OBJECT(DatumGetJsonbP(row.values[column])))
		Refuse(measurement_columns[column].name, "a JSON object");
}

/* A row with no value is a benchmark that failed, unless it says otherwise. */
static Status
ReadStatus(Row row)
{
	if (row.nulls[MEASURED_STATUS])
		return row.nulls[MEASURED_VALUE] ? RESULT_FAILED : RESULT_OK;
	for (Status status = row.nulls[MEASURED_VALUE] ? RESULT_INCOMPLETE : RESULT_OK;
		 status <= RESULT_FAILED; status++)
	{
		if (SlicesEqual(DatumGetBytes(row.values[MEASURED_STATUS]),
						DatumGetBytes(StatusText(status))))
			return status;
	}
	Refuse("status", row.nulls[MEASURED_VALUE] ? "incomplete or failed where there is no value" :
												 "ok, incomplete or failed");
	pg_unreachable();
}

static void
ConvertSamples(Row row, const Unit *unit)
{
	ArrayType *samples = DatumGetArrayTypePCopy(row.values[MEASURED_SAMPLES]);
	double *values = (double *) ARR_DATA_PTR(samples);

	if (ARR_NDIM(samples) > 1 || array_contains_nulls(samples))
		Refuse("samples", "a flat array without nulls");
	for (int i = 0; i < ArrayGetNItems(ARR_NDIM(samples), ARR_DIMS(samples)); i++)
		values[i] = ToBaseUnit(unit, values[i]);
	row.values[MEASURED_SAMPLES] = PointerGetDatum(samples);
}

static void
ConvertDetail(Row row, const Unit *unit)
{
	Json *detail = DatumGetJson(row.values[MEASURED_DETAIL]);
	double value;

	for (Json *member = detail->first; member; member = member->next)
	{
		if (member->kind == JSON_IS_NUMBER && JsonFloat(member, &value))
			member->text = NewJsonFloat(ToBaseUnit(unit, value))->text;
	}
	row.values[MEASURED_DETAIL] = JsonGetDatum(detail);
}

static const Scale *
FindScale(Import *import, Row row)
{
	Datum unit = row.values[MEASURED_UNIT];
	MemoryContext caller;
	const Format *format;
	Scale *scale;
	bool found;

	AddValueToKey(import->scales, row.values[MEASURED_FORMAT]);
	AddValueToKey(import->scales, unit);
	scale = LookUpKey(import->scales, &found);
	if (found)
		return scale;

	caller = MemoryContextSwitchTo(GetMemoryChunkContext(import));
	format = FindBuiltInFormat(StringOrNull(row.values[MEASURED_FORMAT]));
	scale->is_exact = format && format->is_simulator;
	scale->unit = ParseUnit(unit ? SliceOf(StringOrNull(unit)) : NO_SLICE);
	scale->base = TextOrNull(scale->unit.base);
	MemoryContextSwitchTo(caller);
	return scale;
}

/* So that imported history and parsed logs share their series. */
static void
ConvertToBaseUnit(Row row, const Scale *scale)
{
	SetField(row, MEASURED_UNIT, scale->base, scale->base == 0);
	row.values[MEASURED_VALUE] =
		Float8GetDatum(ToBaseUnit(&scale->unit, DatumGetFloat8(row.values[MEASURED_VALUE])));
	if (!row.nulls[MEASURED_SAMPLES])
		ConvertSamples(row, &scale->unit);
	if (!row.nulls[MEASURED_DETAIL])
		ConvertDetail(row, &scale->unit);
}

static void
CheckFinite(Row row, int column, const char *name)
{
	if (!row.nulls[column] && TIMESTAMP_NOT_FINITE(DatumGetTimestampTz(row.values[column])))
		Refuse(name, "finite");
}

/* The time is a label too, so that steps with different times stay apart. */
static Datum
MergeLabels(Row row)
{
	Json *labels = ReadUserLabels(row.nulls[MEASURED_LABELS] ? 0 : row.values[MEASURED_LABELS]);

	if (!row.nulls[IMPORT_TIME])
		AppendJson(labels, SliceOf("time"),
				   NewJson(JSON_IS_STRING, SliceOf(JsonEncodeDateTime(NULL, row.values[IMPORT_TIME],
																	  TIMESTAMPTZOID, &(int){0}))));
	for (size_t i = 0; i < lengthof(label_columns); i++)
	{
		if (!row.nulls[IMPORT_TIME + 1 + i])
			AppendJson(labels, SliceOf(label_columns[i]),
					   NewJson(JSON_IS_STRING, DatumGetSlice(row.values[IMPORT_TIME + 1 + i])));
	}
	RefuseBadLabels(labels);
	return JsonGetDatum(labels);
}

static Datum
FindLabels(Import *import, Row row)
{
	Datum *labels;
	bool found;

	AddValueToKey(import->labels, row.values[MEASURED_LABELS]);
	AddNumberToKey(import->labels,
				   row.nulls[IMPORT_TIME] ? NONE : DatumGetInt64(row.values[IMPORT_TIME]));
	for (size_t column = IMPORT_TIME + 1; column < IMPORT_WIDTH; column++)
	{
		AddNumberToKey(import->labels, row.nulls[column]);
		AddValueToKey(import->labels, row.values[column]);
	}
	labels = LookUpKey(import->labels, &found);
	if (!found)
	{
		Datum merged = MergeLabels(row);
		MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(import));

		*labels = PointerGetDatum(PG_DETOAST_DATUM_COPY(merged));
		MemoryContextSwitchTo(caller);
	}
	return *labels;
}

static void
CompleteMeasurement(Import *import, Row row)
{
	const Scale *scale;

	if (row.nulls[MEASURED_BENCHMARK])
		Refuse("benchmark", "given");
	CheckChoice(row, MEASURED_BETTER, "higher", "lower");
	CheckChoice(row, MEASURED_SUMMARY, "median", "last");
	CheckObject(row, MEASURED_PARAMS);
	CheckObject(row, MEASURED_CONTEXT);
	CheckObject(row, MEASURED_DETAIL);
	CheckFinite(row, MEASURED_OBSERVED_AT, "observed_at");
	CheckFinite(row, IMPORT_TIME, "time");

	FillIn(row, RUN_COLUMN, Int32GetDatum(1));
	FillIn(row, MEASURED_FORMAT, import->default_format);
	FillIn(row, MEASURED_METRIC, import->default_metric);
	FillIn(row, MEASURED_SUMMARY, import->default_summary);
	SetField(row, MEASURED_PARAMS,
			 row.nulls[MEASURED_PARAMS] ? import->empty_object :
										  CanonicalParams(row.values[MEASURED_PARAMS]),
			 false);
	FillIn(row, MEASURED_CONTEXT, import->empty_object);
	FillIn(row, MEASURED_SCORED, BoolGetDatum(!row.nulls[MEASURED_BETTER]));
	SetField(row, MEASURED_STATUS, StatusText(ReadStatus(row)), false);
	SetField(row, MEASURED_LABELS, FindLabels(import, row), false);

	scale = FindScale(import, row);
	FillIn(row, MEASURED_EXACT, BoolGetDatum(scale->is_exact));
	ConvertToBaseUnit(row, scale);
}

static void
SwitchToFile(Import *import, Datum source_file)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(import));
	ImportedFile *file;
	bool found;

	AddValueToKey(import->files_by_name, source_file);
	file = LookUpKey(import->files_by_name, &found);
	if (!found)
	{
		file->source_file = source_file ? PointerGetDatum(PG_DETOAST_DATUM_COPY(source_file)) : 0;
		import->files = lappend(import->files, file);
	}
	if (import->readings == NIL || llast(import->files_of_readings) != file)
	{
		Passage passage = {.labels = import->empty_object,
						   .written_at = GetCurrentTransactionStartTimestamp(),
						   .logged_at = NONE,
						   .is_imported = true,
						   .is_wanted = true};
		Reading reading = {.passages = list_make1(CopyStruct(&passage, sizeof(passage)))};

		if (import->readings != NIL)
			FinishGathering(import->gatherer);
		import->readings = lappend(import->readings, CopyStruct(&reading, sizeof(reading)));
		import->files_of_readings = lappend(import->files_of_readings, file);
		StartGathering(import->gatherer, llast(import->readings), NULL);
	}
	MemoryContextSwitchTo(caller);
}

static void
AddValue(void *state, Row row)
{
	Import *import = state;

	CompleteMeasurement(import, row);
	SwitchToFile(import, row.values[SOURCE_FILE_COLUMN]);
	GatherRows(import->gatherer, &(RowQueue){.width = MEASUREMENT_WIDTH,
											 .count = 1,
											 .values = row.values,
											 .nulls = row.nulls});
}

static void
WriteImport(Import *import, Writer *writer)
{
	static DbQuery finish = {
		.sql =
			"SELECT benchlog_internal.file_imports(array_agg(source_id), array_agg(source_file)) FROM batch",
		&file_layout};
	Oid sequence = ExtensionRelation("benchlog_source_source_id_seq");
	ListCell *cell, *file;

	foreach(cell, import->files)
		((ImportedFile *) lfirst(cell))->source_id = nextval_internal(sequence, true);
	forboth(cell, import->readings, file, import->files_of_readings)
	{
		const Reading *reading = lfirst(cell);

		((Passage *) linitial(reading->passages))->source_id =
			((ImportedFile *) lfirst(file))->source_id;
		AddReading(writer, reading, NONE);
	}
	FlushWriter(writer);
	WriteBatch(&finish, import->files);
}

static void
FinishImport(void *state)
{
	Import *import = state;
	Writer *writer = NewWriter(import->results, &import->rights);
	ListCell *cell;

	if (import->readings == NIL)
		return;
	FinishGathering(import->gatherer);
	foreach(cell, import->readings)
		NoteSuites(writer, lfirst(cell), import->empty_object);

	StartWriting(&import->rights);
	LockSuites(writer, 0);
	WriteImport(import, writer);
	FinishWriter(writer, 0);
	StopWriting(&import->rights);
	FreeScratch(import->results);
}

PG_FUNCTION_INFO_V1(benchlog_import_trigger);

Datum
benchlog_import_trigger(PG_FUNCTION_ARGS)
{
	static Column columns[IMPORT_WIDTH];
	static const Sink sink = {"benchlog_import", columns,  IMPORT_WIDTH,
							  StartImport,		 AddValue, FinishImport};

	if (columns[0].name == NULL)
	{
		memcpy(columns, measurement_columns, sizeof(measurement_columns));
		columns[IMPORT_TIME] = (Column){"time", .type = TIMESTAMPTZOID};
		for (size_t i = 0; i < lengthof(label_columns); i++)
			columns[IMPORT_TIME + 1 + i] = (Column){label_columns[i], .type = TEXTOID};
	}
	return HandleSinkTrigger(fcinfo, &sink);
}
