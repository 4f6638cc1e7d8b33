/*
 * Rows go out in batches, each one INSERT. So the server makes every check that it would make for
 * the user: privileges, read-only transactions and constraints.
 */
#include "postgres.h"

#include "commands/sequence.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "catalog.h"
#include "parse/to_jsonb.h"
#include "store/blocks.h"
#include "store/dating.h"
#include "store/key_map.h"
#include "store/labels.h"
#include "store/writer.h"

typedef struct Testbed
{
	Datum suite;
	Datum testbed;
} Testbed;

/* A part's own labels under those that were given. */
typedef struct LabelSet
{
	Datum labels;
	const Testbed *testbed;
	TimestampTz time; /* or NONE */
} LabelSet;

typedef struct Series
{
	int32 series_id;
	const Testbed *place;
	Datum suite;
	Datum testbed;
	Kind kind;
} Series;

typedef struct PartRow
{
	int64 part_id;
	int64 source_id;
	int32 passage;
	Dating dating;
	TimestampTz observed_at;
	Datum labels;
	Datum context;
} PartRow;

/* clang-format off */
#define FIELD_OF(row, inner, member, type) {#member, type, offsetof(row, inner.member)}
/* clang-format on */

static const Layout series_layout =
	LAYOUT(Series, FIELD(Series, suite, TEXTOID), FIELD(Series, testbed, TEXTOID),
		   FIELD_OF(Series, kind, format, TEXTOID), FIELD_OF(Series, kind, benchmark, TEXTOID),
		   FIELD_OF(Series, kind, params, JSONBOID), FIELD_OF(Series, kind, metric, TEXTOID),
		   FIELD_OF(Series, kind, unit, TEXTOID), FIELD_OF(Series, kind, better, TEXTOID),
		   FIELD_OF(Series, kind, summary, TEXTOID), FIELD_OF(Series, kind, scored, BOOLOID),
		   FIELD_OF(Series, kind, exact, BOOLOID));

static const Layout series_id_layout = LAYOUT(Series, FIELD(Series, series_id, INT4OID));

static const Layout part_layout =
	LAYOUT(PartRow, FIELD(PartRow, part_id, INT8OID), FIELD(PartRow, source_id, INT8OID),
		   FIELD(PartRow, passage, INT4OID), FIELD_OF(PartRow, dating, time, TIMESTAMPTZOID),
		   FIELD_OF(PartRow, dating, moment, TIMESTAMPTZOID),
		   FIELD_OF(PartRow, dating, written_at, TIMESTAMPTZOID),
		   FIELD(PartRow, observed_at, TIMESTAMPTZOID), FIELD(PartRow, labels, JSONBOID),
		   FIELD(PartRow, context, JSONBOID));

struct Writer
{
	Scratch *file;
	const Rights *rights;
	Oid part_sequence;
	BlockWriter *blocks;

	MemoryContext memory;
	KeyMap *label_sets;
	KeyMap *testbeds;
	KeyMap *series;
	List *suites; /* of Datum, with repeats */
	int locked;	  /* so many of them */
	List *parts;  /* since the last flush */

	MemoryContext batch_memory;
	List *part_rows;
	List *new_series;
	List *results;
};

Writer *
NewWriter(Scratch *results, const Rights *rights)
{
	Writer *writer = palloc0(sizeof(Writer));

	writer->file = results;
	writer->rights = rights;
	writer->part_sequence = ExtensionRelation("benchlog_part_part_id_seq");
	writer->blocks = NewBlockWriter();
	writer->memory = CurrentMemoryContext;
	writer->label_sets = NewKeyMap(writer->memory, sizeof(LabelSet));
	writer->testbeds = NewKeyMap(writer->memory, sizeof(Testbed));
	writer->series = NewKeyMap(writer->memory, sizeof(Series));
	writer->batch_memory =
		AllocSetContextCreate(writer->memory, "benchlog batch", ALLOCSET_DEFAULT_SIZES);
	return writer;
}

static Datum
Lasting(const Writer *writer, Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->memory);
	Datum copy = PointerGetDatum(PG_DETOAST_DATUM_COPY(value));

	MemoryContextSwitchTo(caller);
	return copy;
}

static void
NoteSuite(Writer *writer, Datum suite)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->memory);

	writer->suites = AppendDatum(writer->suites, suite);
	MemoryContextSwitchTo(caller);
}

static const Testbed *
FindTestbed(Writer *writer, const Json *labels)
{
	Datum suite = LabelOrEmpty(labels, "suite");
	Datum name = LabelOrEmpty(labels, "testbed");
	Testbed *testbed;
	bool found;

	AddValueToKey(writer->testbeds, suite);
	AddValueToKey(writer->testbeds, name);
	testbed = LookUpKey(writer->testbeds, &found);
	if (!found)
	{
		CheckMayLoadSuite(writer->rights, suite);
		*testbed = (Testbed){Lasting(writer, suite), Lasting(writer, name)};
		NoteSuite(writer, testbed->suite);
	}
	return testbed;
}

/* A null label takes a default away. */
static const LabelSet *
FindLabelSet(Writer *writer, const Part *part, Datum given)
{
	LabelSet *set;
	Json *labels;
	bool found;

	AddNumberToKey(writer->label_sets, (int64) part->own_labels);
	AddValueToKey(writer->label_sets, given);
	set = LookUpKey(writer->label_sets, &found);
	if (found)
		return set;

	labels = DatumGetJson(MergeObjects(part->own_labels, given));
	set->labels = Lasting(writer, JsonGetDatum(labels));
	set->testbed = FindTestbed(writer, labels);
	if (!LabelTime(JsonText(JsonMember(labels, "time")), &set->time))
		set->time = NONE;
	return set;
}

void
NoteSuites(Writer *writer, const Reading *reading, Datum labels)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->batch_memory);
	ListCell *cell;

	foreach(cell, reading->parts)
		FindLabelSet(writer, lfirst(cell), labels);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->batch_memory);
}

/* A load that has no results locks the fallback, unless that is 0. */
void
LockSuites(Writer *writer, Datum fallback_suite)
{
	static DbQuery lock = {.sql = "SELECT benchlog_internal.lock_suites($1)"};

	if (writer->suites == NIL && fallback_suite)
		NoteSuite(writer, fallback_suite);
	if (writer->locked < list_length(writer->suites))
		RunQuery(&lock, NIL,
				 ArrayArgument(TEXTOID, list_copy_tail(writer->suites, writer->locked)));
	writer->locked = list_length(writer->suites);
}

static void
FindSeriesIds(Writer *writer)
{
	static DbQuery find = {
		.sql =
			"SELECT unnest(benchlog_internal.find_series(ARRAY(SELECT (NULL, scored, 1, suite, testbed,"
			" format, benchmark, params, metric, coalesce(unit, ''), better, summary, exact)::@.benchlog_series"
			" FROM batch), $1)) AS series_id",
		&series_layout,
		&series_id_layout};
	List *ids = RunQuery(&find, writer->new_series,
						 {BOOLOID, BoolGetDatum(writer->rights->may_edit), false});
	ListCell *series, *id;

	forboth(series, writer->new_series, id, ids)
		((Series *) lfirst(series))->series_id = ((Series *) lfirst(id))->series_id;
}

static Series *
FindSeries(Writer *writer, Kind *kind, const Testbed *testbed)
{
	bool found;

	if (kind->series && kind->series->place == testbed)
		return kind->series;

	AddNumberToKey(writer->series, (int64) kind);
	AddNumberToKey(writer->series, (int64) testbed);
	kind->series = LookUpKey(writer->series, &found);
	if (!found)
	{
		*kind->series = (Series){0, testbed, testbed->suite, testbed->testbed, *kind};
		writer->new_series = lappend(writer->new_series, kind->series);
	}
	return kind->series;
}

static void
WriteRows(Writer *writer)
{
	static DbQuery add_parts = {
		.sql =
			"INSERT INTO @.benchlog_part (part_id, source_id, passage, time, moment, written_at,"
			" observed_at, labels, context) SELECT part_id, source_id, passage, time, moment, written_at,"
			" observed_at, labels, context FROM batch",
		&part_layout};
	ListCell *cell;

	LockSuites(writer, 0);
	if (writer->new_series != NIL)
		FindSeriesIds(writer);
	foreach(cell, writer->results)
	{
		PackedResult *result = lfirst(cell);

		result->series_id =
			FindSeries(writer, result->kind, result->part->label_set->testbed)->series_id;
	}
	WriteBatch(&add_parts, writer->part_rows);
	WriteBlocks(writer->blocks, writer->results);

	writer->part_rows = writer->new_series = writer->results = NIL;
	MemoryContextReset(writer->batch_memory);
}

static void
WriteRowsIfFull(Writer *writer)
{
	CHECK_FOR_INTERRUPTS();
	if (MemoryContextMemAllocated(writer->batch_memory, false) > RESULT_BATCH_SIZE)
		WriteRows(writer);
}

static void
AddPart(Writer *writer, Part *part, TimestampTz path_time)
{
	PartRow row;

	part->label_set = FindLabelSet(writer, part, part->passage->labels);
	part->part_id = nextval_internal(writer->part_sequence, true);
	row = (PartRow){.part_id = part->part_id,
					.source_id = part->passage->source_id,
					.passage = part->passage->passage,
					.dating = DatePart(part, part->label_set->time, path_time),
					.observed_at = part->observed_at,
					.labels = part->label_set->labels,
					.context = part->context};
	writer->part_rows = lappend(writer->part_rows, CopyStruct(&row, sizeof(row)));

	MemoryContextSwitchTo(writer->memory);
	writer->parts = lappend(writer->parts, part);
	MemoryContextSwitchTo(writer->batch_memory);
}

void
AddReading(Writer *writer, const Reading *reading, TimestampTz path_time)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->batch_memory);
	ListCell *cell;

	foreach(cell, reading->parts)
	{
		Part *part = lfirst(cell);

		if (part->passage->is_wanted)
			AddPart(writer, part, path_time);
		WriteRowsIfFull(writer);
	}
	for (int64 position = reading->first_result; position < reading->end_of_results;)
	{
		PackedResult *result = RestoreResult(writer->file, &position);

		if (result->part->passage->is_wanted)
		{
			result->part_id = result->part->part_id;
			FindSeries(writer, result->kind, result->part->label_set->testbed);
			writer->results = lappend(writer->results, result);
		}
		WriteRowsIfFull(writer);
	}
	MemoryContextSwitchTo(caller);
}

List *
FlushWriter(Writer *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->batch_memory);
	List *parts = writer->parts;

	WriteRows(writer);
	writer->parts = NIL;
	MemoryContextSwitchTo(caller);
	return parts;
}

void
FinishWriter(Writer *writer, Datum default_branch)
{
	static DbQuery note = {.sql = "SELECT benchlog_internal.note_default_branch($1, $2)"};
	static DbQuery refresh = {.sql = "SELECT benchlog_internal.refresh()"};

	if (writer->locked == 0)
		return;
	if (default_branch)
		RunQuery(&note, NIL, ArrayArgument(TEXTOID, writer->suites),
				 PointerArgument(TEXTOID, default_branch));
	RunQueryWith(&refresh, NIL, NULL, 0);
}
