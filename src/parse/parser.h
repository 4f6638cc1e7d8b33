/*
 * One format at work on one log after another: the row that it is filling, and the rows that it
 * has finished. This is what a format's hooks call.
 *
 * Hooks run in an arena that is emptied now and then, between lines. The row's values survive
 * that. Anything else that must outlive a line belongs in parser->log_memory.
 */
#ifndef BENCHLOG_PARSER_H
#define BENCHLOG_PARSER_H

#include "input/lines.h"
#include "parse/format.h"
#include "parse/memo.h"
#include "parse/rows.h"
#include "parse/signs.h"

typedef enum Status
{
	RESULT_OK,
	RESULT_INCOMPLETE,
	RESULT_FAILED
} Status;

struct Detector;

/* What all formats that read one log share. */
typedef struct Log
{
	const LogSource *source;
	LineReader *lines;
	Problems problems;
	MemoryContext memory;
	bool is_detected;	   /* the user named no format */
	bool repeats_others;   /* it has results that an earlier log of this scan gave */
	const char *host;	   /* that pdsh names before the lines being read, or NULL */
	struct Tracer *tracer; /* or NULL */

	/* If the log was detected: whether a line has the signature of another of its formats. */
	bool (*shows_other_format)(struct Detector *detector, const Format *format, Slice line);
	struct Detector *detector;
} Log;

/* How the current run is going: see ending.h. */
typedef struct Ending
{
	bool is_running;
	int64 sign_line;	/* of a sign of death that the run has not outlived, or 0 */
	Sign harmless_sign; /* the next, if it comes by this line: */
	int64 harmless_until;
	int64 rows;				/* changes whenever a row is made */
	bool mark_numbered_run; /* which had no row until then */
	int failed_run;			/* that of the last row, if it was failed; else 0 */

	/* The rules that start runs, numbered from 1 in the order in which they first matched. */
	uint8 places[MAX_PATTERNS];
	uint8 place_count;
	uint8 last_place;
	int64 rows_at_start;
} Ending;

/* Who a line's prefix says wrote it: see writers.h. */
typedef struct LineWriter
{
	char host[NAMEDATALEN];
	char rank[16];
} LineWriter;

struct Parser
{
	Format *format;
	bool gives_measurements;
	const bool *wanted_output; /* which of the output's columns anyone will look at */
	bool *wanted;			   /* and so, which of the format's columns */

	Log *log;
	const char *name; /* the log's, or NULL */
	MemoryContext log_memory;
	void *state;
	void *lasting_state;			/* for a format to set, if it must remember earlier logs */
	const char *const *unread_keys; /* for start_log to set: see StartJson */

	Datum *values;
	bool *nulls;
	int64 line;		  /* the line being read; a hook may set it to that of a JSON value */
	int64 lines_read; /* it tells apart lines that carriage returns give one number */
	int scope;
	int run;
	bool run_is_new;
	Status status;
	int64 record_line; /* where the open record began, or 0 */
	bool record_is_damaged;

	/* The rest belongs to the engine. */
	int *record_columns; /* ends with -1 */
	int record_roles;	 /* all that those have */
	struct Measurer *measurer;
	bool identity_changed;
	Datum *object_key; /* room for two entries per column */
	RowQueue queue;
	RowQueue held; /* see held.h */
	bool is_holding;
	bool held_rows_are_new;
	Ending ending;
	RowQueue mark; /* the failed row that waits while a sign of death stands */
	MemoryContext arena;
	MemoryContext spare_arena;
	Memo *memo;
	struct JsonReader *json;
	const Rule *json_rule;	/* while its documents are being read */
	int64 documents;		/* that the format recognised in this log */
	int64 documents_before; /* how many there were when that rule matched */
	bool first_rule_is_hot;
	bool wants_clock;
	PrefixClock clock;
	bool watches_writers;
	bool has_writers;
	LineWriter writer;
	bool finished;
};

extern Parser *NewParser(Format *format, bool gives_measurements, const bool *wanted_output);
extern void StartParser(Parser *parser, Log *log);
extern void TidyParser(Parser *parser);

/* Setting columns. NO_SLICE and NULL set NULL, and so does text that does not fit the type. */
extern void SetText(Parser *parser, int column, Slice text);
extern bool SetFromText(Parser *parser, int column, Slice text);
extern bool SetFromJson(Parser *parser, int column, const Json *json);
extern void AddToObject(Parser *parser, int column, const Json *members);
extern void SetStatus(Parser *parser, Status status);
extern Datum InternText(Parser *parser, Slice text);
extern Datum InternValue(Parser *parser, Datum varlena);
extern Datum StatusText(Status status);
extern Datum ConstantText(Datum *cache, const char *ascii);
extern int FindColumn(const Format *format, Slice name);

/* Records. */
extern void FinishRecord(Parser *parser);
extern void EmitRecord(Parser *parser);
extern void ClearRecord(Parser *parser);
extern void NoteMalformed(Parser *parser);
extern void WeighSignAgainstRow(Parser *parser);
extern bool MayBeCutOff(const Match *match, Slice number, int decimals);

static inline bool
IsVarlena(Oid type)
{
	return type == TEXTOID || type == JSONBOID || type == FLOAT8ARRAYOID;
}

static inline void
SetColumn(Parser *parser, int column, Datum value, bool isnull)
{
	const Column *definition = &parser->format->columns[column];

	if ((definition->roles & (IS_BENCHMARK | IS_PARAM | IS_CONTEXT | IS_TIME)) || definition->label)
		parser->identity_changed = true;
	parser->values[column] = isnull ? 0 : value;
	parser->nulls[column] = isnull;
}

static inline void
SetNull(Parser *parser, int column)
{
	SetColumn(parser, column, 0, true);
}

static inline void
SetFloat(Parser *parser, int column, double value)
{
	SetColumn(parser, column, Float8GetDatum(value), false);
}

/* For int4 and int8 alike. */
static inline void
SetInteger(Parser *parser, int column, int64 value)
{
	SetColumn(parser, column, Int64GetDatum(value), false);
}

static inline void
SetBoolean(Parser *parser, int column, bool value)
{
	SetColumn(parser, column, BoolGetDatum(value), false);
}

static inline bool
IsSet(const Parser *parser, int column)
{
	return !parser->nulls[column];
}

static inline double
FloatAt(const Parser *parser, int column)
{
	return DatumGetFloat8(parser->values[column]);
}

static inline int64
IntegerAt(const Parser *parser, int column)
{
	return DatumGetInt64(parser->values[column]);
}

static inline void
OpenRecord(Parser *parser)
{
	if (parser->record_line == 0)
		parser->record_line = parser->line;
}

/* The next row begins a run. Runs with no rows are not counted. */
static inline void
StartRun(Parser *parser)
{
	parser->run_is_new = true;
}

/* The number of the run that a row emitted now belongs to. */
static inline int
CurrentRun(Parser *parser)
{
	if (unlikely(parser->ending.sign_line))
		WeighSignAgainstRow(parser);
	parser->ending.rows++;
	parser->run += parser->run_is_new;
	parser->run_is_new = false;
	parser->ending.failed_run = parser->status == RESULT_FAILED ? parser->run : 0;
	return parser->run;
}

#endif
