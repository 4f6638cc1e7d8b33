/*
 * Reads one log with the format that was named, or with each that is detected.
 *
 * Detection watches the blocks that the first format reads. Only a log that turns out to hold
 * another tool's output is read again, from its start, where that tool's settings may stand.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "reader/by_host.h"
#include "reader/detect.h"
#include "reader/diagnosis.h"
#include "reader/evidence.h"
#include "reader/reader.h"
#include "parse/rules.h"

struct LogReader
{
	const RowShape *shape;
	MemoryContext memory;
	Detector *detector;
	List *parsers; /* one for each format met so far */

	Log log;
	Parser *parser; /* NULL between formats */
	int formats_started;
	List *host_logs; /* if each host's lines are read as a log of their own */
	int hosts_started;
	bool at_start; /* no line has been taken since the log was opened */
	bool has_rows;
	bool has_documents;
	const Format *recognised;
};

RowShape *
NewRowShape(Format *format, bool measurements)
{
	RowShape *shape = palloc(sizeof(RowShape));

	shape->format = format;
	shape->measurements = measurements;
	shape->columns = measurements ? measurement_columns : format->columns;
	shape->width = measurements ? MEASUREMENT_WIDTH : format->column_count;
	shape->wanted = palloc0(shape->width * sizeof(bool));
	return shape;
}

/* Returns -1 if there is none. */
int
FindShapeColumn(const RowShape *shape, const char *name)
{
	for (int i = 0; i < shape->width; i++)
	{
		if (strcmp(shape->columns[i].name, name) == 0 && !(shape->columns[i].roles & HIDDEN))
			return i;
	}
	return -1;
}

LogReader *
NewLogReader(const RowShape *shape)
{
	LogReader *reader = palloc0(sizeof(LogReader));

	reader->shape = shape;
	reader->memory = CurrentMemoryContext;
	reader->log.memory =
		AllocSetContextCreate(reader->memory, "benchlog log", ALLOCSET_DEFAULT_SIZES);
	reader->log.lines = NewLineReader();
	reader->log.is_detected = shape->format == NULL;
	if (reader->log.is_detected)
		reader->detector = NewDetector();
	reader->log.detector = reader->detector;
	reader->log.shows_other_format = ShowsOtherFormat;
	return reader;
}

/* The tracer sees what becomes of each line from now on. */
void
TraceLines(LogReader *reader, Tracer *tracer)
{
	reader->log.tracer = tracer;
}

static void
Rewind(LogReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->log.memory);

	OpenLines(reader->log.lines, reader->log.source, &reader->log.problems);
	reader->at_start = true;
	MemoryContextSwitchTo(caller);
}

/* Reads until a signature shows. If the first block has one, parsing starts right there. */
static bool
ReadUntilDetected(LogReader *reader)
{
	int64 blocks = 0;

	for (; NextBlock(reader->log.lines) && reader->detector->found == NIL; blocks++)
		reader->at_start = false;
	if (reader->detector->found == NIL)
		return false;

	/* Lines were not counted meanwhile, so parsing must find this again. */
	if (!reader->at_start)
		reader->log.problems.first_invalid_text = 0;
	reader->detector->blocks_to_skip = blocks;
	return true;
}

static void
DetectFirstFormat(LogReader *reader)
{
	ResetDetector(reader->detector);
	reader->log.lines->watch = DetectInBlock;
	reader->log.lines->watcher = reader->detector;
	if (ReadUntilDetected(reader) || reader->log.problems.failure ||
		!UseLastResorts(reader->detector))
		return;

	reader->log.problems.first_invalid_text = 0;
	Rewind(reader);
	ReadUntilDetected(reader);
}

/* The source must last until the log is closed. */
void
OpenLog(LogReader *reader, const LogSource *source)
{
	MemoryContextReset(reader->log.memory);
	reader->log.source = source;
	reader->log.problems = (Problems){.memory = reader->log.memory};
	reader->parser = NULL;
	reader->formats_started = 0;
	reader->host_logs = reader->log.lines->kept_blocks = NIL;
	reader->log.host = NULL;
	reader->has_rows = false;
	reader->recognised = NULL;
	reader->has_documents = false;
	reader->log.repeats_others = false;

	Rewind(reader);
	if (reader->detector)
		DetectFirstFormat(reader);
}

static Parser *
ParserFor(LogReader *reader, Format *format)
{
	MemoryContext caller;
	ListCell *cell;

	foreach(cell, reader->parsers)
	{
		if (((Parser *) lfirst(cell))->format == format)
			return lfirst(cell);
	}

	caller = MemoryContextSwitchTo(reader->memory);
	reader->parsers = lappend(
		reader->parsers, NewParser(format, reader->shape->measurements, reader->shape->wanted));
	MemoryContextSwitchTo(caller);
	return llast(reader->parsers);
}

static void
LookForHosts(LogReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->log.memory);

	if (MayBeByHost(reader->log.lines))
	{
		reader->host_logs = SortByHost(reader->log.lines, reader->log.source);
		Rewind(reader);
	}
	MemoryContextSwitchTo(caller);
}

/* Starts the parser on the next host's lines, if there are any. Its runs count on. */
static bool
StartNextHost(LogReader *reader, Parser *parser)
{
	int runs = reader->hosts_started > 0 ? parser->run : 0;
	const HostLog *next;

	reader->log.lines->kept_blocks = NIL;
	reader->log.host = NULL;
	if (reader->hosts_started == list_length(reader->host_logs) || reader->log.problems.failure ||
		(parser->format->follows_writers && list_length(reader->host_logs) > 1))
		return false;

	next = list_nth(reader->host_logs, reader->hosts_started++);
	reader->log.host = next->host[0] ? next->host : NULL;
	reader->log.lines->kept_blocks = next->blocks;
	if (next->blocks != NIL)
		Rewind(reader);
	reader->parser = parser;
	StartParser(parser, &reader->log);
	parser->run = runs;
	return true;
}

static bool
StartNextFormat(LogReader *reader)
{
	int index = reader->formats_started;
	int count = reader->detector ? list_length(reader->detector->found) : 1;

	if (index == count || reader->log.problems.failure)
		return false;

	if (index > 0)
		reader->log.lines->watch = NULL;
	if (!reader->at_start)
		Rewind(reader);
	if (index == 0 && reader->shape->measurements)
		LookForHosts(reader);
	reader->formats_started++;
	reader->hosts_started = 0;
	reader->parser = ParserFor(reader, reader->detector ? list_nth(reader->detector->found, index) :
														  reader->shape->format);
	if (!StartNextHost(reader, reader->parser))
		StartParser(reader->parser, &reader->log);
	reader->at_start = false;
	return true;
}

static bool
ReadsAnyJson(const Rule *rule)
{
	return rule->document && SliceStartsWith(SliceOf(rule->pattern), JSON_START);
}

static bool
IsJsonFormat(const Format *format)
{
	return ReadsAnyJson(&format->rules[0]);
}

/* A signature proves little about JSON: the format's hook has the last word. */
static void
FinishFormat(LogReader *reader)
{
	Parser *parser = reader->parser;

	if (reader->recognised == NULL && (parser->documents > 0 || !IsJsonFormat(parser->format)))
		reader->recognised = parser->format;
	reader->has_documents |= parser->documents > 0;
	reader->parser = NULL;
	StartNextHost(reader, parser);
}

/* The next rows, valid until the next call; NULL at the end of the log. */
RowQueue *
NextRows(LogReader *reader)
{
	while (reader->parser || StartNextFormat(reader))
	{
		if (ParseMoreRows(reader->parser))
		{
			if (!reader->has_rows)
				reader->recognised = reader->parser->format;
			reader->has_rows = true;
			return &reader->parser->queue;
		}
		FinishFormat(reader);
	}
	return NULL;
}

/* The format of the first row, or else one that the log was seen to be of, or else NULL. */
const Format *
RecognisedFormat(const LogReader *reader)
{
	return reader->recognised;
}

/* A format that reads lines and JSON alike may have met another program's. */
static void
ExcuseOthersJson(LogReader *reader)
{
	const Format *format = reader->shape->format;
	Problems *problems = &reader->log.problems;

	if (problems->first_broken_json && format && !IsJsonFormat(format) &&
		!FindEvidence(&reader->log, format).found)
		problems->first_broken_json = 0;
}

#define PREFIX_CAUSE \
	"the JSON at line " INT64_FORMAT " stands behind a prefix that is not recognised"
#define PREFIX_HINT "Remove what stands before the JSON on each line, as with cut or sed."

/*
 * The line of JSON that shows a format's signature and that nothing has read, or 0. In another
 * tool's log, an object within a line is taken for some program's message.
 */
static int64
FindHiddenJson(LogReader *reader)
{
	List *formats = reader->detector ? reader->detector->found : list_make1(reader->shape->format);
	ListCell *cell;

	if (reader->has_documents || reader->log.problems.first_broken_json)
		return 0;
	foreach(cell, formats)
	{
		const Format *format = lfirst(cell);
		bool is_others_log = reader->recognised && reader->recognised != format;
		Evidence evidence;

		if (!IsJsonFormat(format) &&
			(reader->has_rows || !ReadsAnyJson(&format->rules[format->rule_count - 1])))
			continue;
		evidence = FindEvidence(&reader->log, format);
		if (evidence.is_prefixed_json && !(is_others_log && evidence.opens_object))
			return evidence.line;
	}
	return 0;
}

static void
ExplainLackOfRows(LogReader *reader, int64 hidden_json)
{
	Problems *problems = &reader->log.problems;
	const char *hint;

	if (problems->failure)
		return;
	if (problems->first_invalid_text && !reader->detector)
		problems->not_text = DiagnoseNonText(&reader->log);
	hint = problems->not_text			? problems->not_text->hint :
		   problems->first_invalid_text ? ENCODING_HINT :
										  NULL;

	if (problems->first_broken_json)
		FailLog(problems, ERRCODE_INVALID_TEXT_REPRESENTATION,
				hint ? hint : "The file may still be being written.",
				"JSON is cut off or broken at line " INT64_FORMAT, problems->first_broken_json);
	else if (hidden_json)
		FailLog(problems,
				reader->detector && !reader->recognised ? ERRCODE_FORMAT_NOT_RECOGNISED :
														  ERRCODE_INVALID_TEXT_REPRESENTATION,
				PREFIX_HINT, PREFIX_CAUSE, hidden_json);
	else if (reader->recognised && reader->detector)
		problems->empty_format = reader->recognised->name;
	else if (reader->detector)
		FailLogLike(problems, DiagnoseUnknownFile(&reader->log));
	else if (reader->recognised == NULL)
		FailLog(problems, ERRCODE_INVALID_TEXT_REPRESENTATION,
				hint ? hint : "benchlog_detect tells which format a log is in.",
				"it holds no JSON in the %s format", reader->shape->format->name);
}

/* Returns the problems of a log that was read to its end. They last until the next is opened. */
List *
CloseLog(LogReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->log.memory);
	int64 hidden_json = 0;
	List *problems;

	if (reader->parser == NULL && !reader->log.problems.failure)
	{
		if (!reader->has_rows)
			ExcuseOthersJson(reader);
		hidden_json = FindHiddenJson(reader);
	}
	CloseLines(reader->log.lines);
	if (!reader->has_rows && !reader->log.repeats_others)
		ExplainLackOfRows(reader, hidden_json);
	problems = ListProblems(&reader->log.problems);
	if (hidden_json && reader->has_rows)
	{
		Problem *problem = palloc(sizeof(Problem));

		*problem = (Problem){ERRCODE_INVALID_TEXT_REPRESENTATION,
							 psprintf(PREFIX_CAUSE, hidden_json), .hint = PREFIX_HINT};
		problems = lappend(problems, problem);
	}
	MemoryContextSwitchTo(caller);
	return problems;
}
