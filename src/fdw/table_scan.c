/* Takes files from a queue, skips those that cannot match, and reads the rest. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "fdw/table_scan.h"
#include "input/server_text.h"
#include "parse/names.h"
#include "parse/path_pattern.h"
#include "parse/to_jsonb.h"

typedef enum Writer
{
	WRITER_IS_FORMAT,
	WRITER_IS_OTHER_FORMAT,
	WRITER_IS_UNKNOWN,
	WRITER_IS_UNREADABLE
} Writer;

FileQueue *
TableFiles(TableScan *scan)
{
	if (scan->queue == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->memory);

		scan->queue = NewFileQueue(scan->table->options.path);
		MemoryContextSwitchTo(caller);
	}
	return scan->queue;
}

static void
DescribeFile(TableScan *scan, const LogSource *source)
{
	Datum *values = scan->file_values;

	values[FILE_SIZE] = Int64GetDatum(source->size);
	values[FILE_MODIFIED_AT] = TimestampTzGetDatum(source->modified_at);
	if (scan->file_wanted[FILE_NAME])
		values[FILE_NAME] = SliceGetDatum(SliceOf(source->name));
	if (scan->file_wanted[FILE_STEM])
		values[FILE_STEM] = SliceGetDatum(FileStem(source->name));
	if (scan->file_wanted[FILE_LABELS])
		values[FILE_LABELS] = JsonGetDatum(PathLabels(source));
}

/* A cast may fail on the name of a file that holds no rows, which would be puzzling without this.
 */
static void
NameTestedFile(void *source)
{
	errcontext("while testing whether to read \"%s\"", ServerString(((LogSource *) source)->name));
}

static bool
PassesFilter(TableScan *scan, LogSource *source)
{
	ErrorContextCallback context = {error_context_stack, NameTestedFile, source};
	TupleTableSlot *slot = ExecClearTuple(scan->slot);
	bool passes;

	for (const Field *field = scan->fields; field < scan->fields + scan->field_count; field++)
	{
		slot->tts_isnull[field->position] = field->origin.file_column == NO_COLUMN;
		if (!slot->tts_isnull[field->position])
			slot->tts_values[field->position] = scan->file_values[field->origin.file_column];
	}
	ExecStoreVirtualTuple(slot);

	if (!scan->logs.hides_names)
		error_context_stack = &context;
	passes = FileMayMatch(scan->filter, scan->file_values[FILE_LABELS]);
	error_context_stack = context.previous;
	return passes;
}

/* Reads until the signature of the table's format shows. */
static bool
ShowsFormat(TableScan *scan, const LogSource *source, Problems *problems)
{
	bool shows = false;

	OpenLines(scan->lines, source, problems);
	while (!shows && NextBlock(scan->lines))
		shows = list_member_ptr(scan->detector->found, scan->table->parsed->format);
	CloseLines(scan->lines);
	return shows;
}

static Writer
FindWriter(TableScan *scan, const LogSource *source)
{
	Problems problems = {.memory = CurrentMemoryContext};

	if (scan->detector == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(scan->memory);

		scan->detector = NewDetector();
		scan->lines = NewLineReader();
		scan->lines->watch = DetectInBlock;
		scan->lines->watcher = scan->detector;
		MemoryContextSwitchTo(caller);
	}
	ResetDetector(scan->detector);

	if (ShowsFormat(scan, source, &problems))
		return WRITER_IS_FORMAT;
	if (scan->detector->found)
		return WRITER_IS_OTHER_FORMAT;
	if (problems.failure)
		return WRITER_IS_UNREADABLE;
	if (UseLastResorts(scan->detector) && ShowsFormat(scan, source, &problems))
		return WRITER_IS_FORMAT;
	return WRITER_IS_UNKNOWN;
}

/* The filter cannot tell whether the members of a broken archive would have passed it. */
static bool
IsFiltered(const TableScan *scan, const LogSource *source)
{
	return scan->filter && (!source->is_broken_archive || scan->table->options.rows == FILE_ROWS);
}

/* A LogScan's is_wanted. */
static bool
IsWorthReading(void *owner, LogSource *source)
{
	TableScan *scan = owner;
	Writer writer;

	DescribeFile(scan, source);
	scan->file_has_rows = false;
	if (IsFiltered(scan, source) && !PassesFilter(scan, source))
	{
		pg_atomic_fetch_add_u64(&scan->queue->files_skipped, 1);
		return false;
	}
	pg_atomic_fetch_add_u64(&scan->queue->files_read, 1);
	if (!scan->table->options.detect || scan->table->parsed->format == NULL)
		return true;
	writer = FindWriter(scan, source);
	return writer == WRITER_IS_FORMAT || writer == WRITER_IS_UNREADABLE;
}

static bool
IsOnlyFile(const TableScan *scan, const LogSource *source)
{
	return source->file && strcmp(source->file->path, scan->table->options.path) == 0;
}

/* A LogScan's next_source. A table of files shows failures as rows. */
static bool
NextFile(void *owner, LogSource *source)
{
	TableScan *scan = owner;
	const TableOptions *options = &scan->table->options;
	const LogFile *file = TakeFile(TableFiles(scan));

	if (file == NULL)
		return false;
	*source = FileSource(file, options->encoding);
	source->path_pattern = options->path_pattern;
	scan->logs.failure_level =
		options->rows != FILE_ROWS && (options->strict || IsOnlyFile(scan, source)) ? ERROR :
																					  WARNING;
	return true;
}

/* A LogScan's may_be_archive. Skipping a file that is named as a log must not take opening it. */
static bool
MayBeArchive(const char *name)
{
	return !IsNamedAsText(name);
}

/* A file that was deleted after the listing is as good as one deleted before it. */
static bool
HasVanished(const TableScan *scan, List *problems)
{
	return problems && ((Problem *) linitial(problems))->sqlstate == ERRCODE_UNDEFINED_FILE &&
		   !IsOnlyFile(scan, &scan->logs.source);
}

/* A LogScan's is_excused. Another tool's log in the same folder is no problem. */
static bool
IsExcused(void *owner, List *problems)
{
	TableScan *scan = owner;

	return HasVanished(scan, problems) ||
		   (!scan->file_has_rows && scan->table->parsed->format &&
			!IsOnlyFile(scan, &scan->logs.source) &&
			FindWriter(scan, &scan->logs.source) == WRITER_IS_OTHER_FORMAT);
}

/* The attributes say what each position in the slot holds: a column of the table, or 0. */
TableScan *
NewTableScan(LogTable *table, List *attributes, TupleTableSlot *slot)
{
	TableScan *scan = palloc0(sizeof(TableScan));
	ListCell *cell;

	scan->table = table;
	scan->slot = slot;
	scan->memory = CurrentMemoryContext;
	scan->fields = palloc(list_length(attributes) * sizeof(Field));
	foreach(cell, attributes)
	{
		Origin origin = OriginOf(table, lfirst_int(cell));

		if (origin.row_column != NO_COLUMN)
			table->rows->wanted[origin.row_column] = true;
		if (origin.file_column != NO_COLUMN)
			scan->file_wanted[origin.file_column] = true;
		if (origin.row_column != NO_COLUMN || origin.file_column != NO_COLUMN)
			scan->fields[scan->field_count++] = (Field){foreach_current_index(cell), origin};
	}
	ExecStoreAllNullTuple(slot);

	InitRowQueue(&scan->report, REPORT_WIDTH);
	InitLogScan(&scan->logs, table->parsed, NextFile, scan);
	scan->logs.may_be_archive = MayBeArchive;
	scan->logs.is_wanted = IsWorthReading;
	scan->logs.hides_names = !MaySeeFileNames(table);
	scan->logs.is_excused = IsExcused;
	scan->logs.problem_level = table->options.strict ? ERROR : WARNING;
	return scan;
}

static Datum
CausesOf(List *problems)
{
	Datum *causes = palloc(list_length(problems) * sizeof(Datum));
	ListCell *cell;

	foreach(cell, problems)
		causes[foreach_current_index(cell)] =
			SliceGetDatum(SliceOf(((Problem *) lfirst(cell))->cause));
	return PointerGetDatum(
		construct_array(causes, list_length(problems), TEXTOID, -1, false, TYPALIGN_INT));
}

/* Reads no more of the file than the query needs. Returns false if it has vanished. */
static bool
ReportOnFile(TableScan *scan, Row report)
{
	const bool *wanted = scan->table->rows->wanted;
	bool read_to_end = wanted[REPORT_MEASUREMENTS] || wanted[REPORT_PROBLEMS];
	LogReader *reader = scan->logs.reader;
	const RowQueue *rows;
	const Format *format;
	int64 count = 0;
	List *problems;

	if (!read_to_end && !wanted[REPORT_FORMAT])
		return true;

	OpenLog(reader, &scan->logs.source);
	while ((rows = NextRows(reader)) != NULL && read_to_end)
		count += rows->count;
	format = RecognisedFormat(reader);
	problems = CloseLog(reader);

	SetField(report, REPORT_FORMAT, format ? SliceGetDatum(SliceOf(format->name)) : 0, !format);
	SetField(report, REPORT_MEASUREMENTS, Int64GetDatum(count), false);
	SetField(report, REPORT_PROBLEMS, problems ? CausesOf(problems) : 0, problems == NIL);
	return !HasVanished(scan, problems);
}

static RowQueue *
NextReport(TableScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->logs.log_memory);
	RowQueue *report = &scan->report;

	report->count = report->fetched = 0;
	while (report->count == 0 && ScanNextLog(&scan->logs))
		report->count = ReportOnFile(scan, RowAt(report, 0));
	MemoryContextSwitchTo(caller);
	return report->count > 0 ? report : NULL;
}

/* Puts the next rows in scan->rows. Returns false if there are none. */
bool
NextBatch(TableScan *scan)
{
	if (scan->table->options.rows == FILE_ROWS)
		scan->rows = NextReport(scan);
	else
		scan->rows = ScanMoreRows(&scan->logs) ? scan->logs.rows : NULL;
	scan->file_has_rows = true;
	return scan->rows != NULL;
}

/* Closes the open file. The scan would go on with the queue's next. */
void
StopTableScan(TableScan *scan)
{
	StopLogScan(&scan->logs);
	scan->rows = NULL;
}
