/* benchlog_explain: reads a log as benchlog_parse does, and reports on each line. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "reader/list.h"
#include "reader/scan.h"
#include "user/format.h"
#include "input/server_text.h"
#include "parse/rules.h"
#include "parse/to_jsonb.h"

enum
{
	EXPLAINED_LINE,
	EXPLAINED_TEXT,
	EXPLAINED_FORMAT,
	EXPLAINED_RULE,
	EXPLAINED_CAPTURES,
	EXPLAINED_MEASUREMENTS,
	EXPLAINED_NOTE,
	EXPLAINED_PATTERN,
	EXPLAINED_WIDTH
};

typedef struct Explainer
{
	Tracer tracer;
	ReturnSetInfo *result;
	MemoryContext row_memory;
	Slice log; /* until it has been given to the scan */
} Explainer;

/* A built-in pattern matches bytes, so a group may end within a character. */
static Datum
Captures(const Trace *trace)
{
	Json *object = NewJson(JSON_IS_OBJECT, NO_SLICE);

	for (int group = 1; group <= GroupCount(trace->regex); group++)
	{
		const char *text = SliceToString(GroupText(&trace->match->groups, group));
		const char *name = GroupName(trace->regex, group);

		if (text)
			AppendJson(object, SliceOf(name ? name : psprintf("%d", group)),
					   NewJson(JSON_IS_STRING, SliceOf(PrintableName(text))));
	}
	return JsonGetDatum(object);
}

static void
SetString(Row row, int column, const char *string)
{
	SetField(row, column, string ? SliceGetDatum(SliceOf(string)) : 0, string == NULL);
}

static void
DescribeMatch(Row row, const Format *format, const Trace *trace)
{
	const UserFormat *own = AsUserFormat(format);
	const Rule *rule = trace->match->rule;

	SetField(row, EXPLAINED_RULE, Int32GetDatum(RuleNumber(format, rule)), false);
	SetField(row, EXPLAINED_CAPTURES, Captures(trace), false);
	SetString(row, EXPLAINED_PATTERN, own ? own->rules[rule->tag].written : rule->pattern);
	if (trace->is_malformed)
		SetString(row, EXPLAINED_NOTE, "cut off or malformed");
	else if (rule->document)
		SetString(row, EXPLAINED_NOTE, "JSON starts here");
	else if (own && own->rules[rule->tag].is_failure)
		SetString(row, EXPLAINED_NOTE, "failure");
}

static void
ExplainLine(Tracer *tracer, const Parser *parser, const Trace *trace)
{
	Explainer *explainer = (Explainer *) tracer;
	MemoryContext caller = MemoryContextSwitchTo(explainer->row_memory);
	Datum values[EXPLAINED_WIDTH] = {0};
	bool nulls[EXPLAINED_WIDTH];
	Row row = {values, memset(nulls, true, sizeof(nulls))};

	SetField(row, EXPLAINED_LINE, Int64GetDatum(parser->line), false);
	SetField(row, EXPLAINED_TEXT, SliceGetDatum(trace->line), false);
	SetString(row, EXPLAINED_FORMAT, parser->format->name);
	SetField(row, EXPLAINED_MEASUREMENTS, Int32GetDatum(trace->rows), false);
	if (trace->match)
		DescribeMatch(row, parser->format, trace);
	tuplestore_putvalues(explainer->result->setResult, explainer->result->setDesc, values, nulls);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(explainer->row_memory);
}

static bool
GiveLogOnce(void *owner, LogSource *source)
{
	Explainer *explainer = owner;

	source->bytes = explainer->log;
	explainer->log = NO_SLICE;
	return source->bytes.data != NULL;
}

PG_FUNCTION_INFO_V1(benchlog_explain);

/* What would stop benchlog_parse is a warning here, so that the lines before it still show. */
Datum
benchlog_explain(PG_FUNCTION_ARGS)
{
	Explainer explainer = {.tracer = {ExplainLine},
						   .result = (ReturnSetInfo *) fcinfo->resultinfo,
						   .log = PG_ARGISNULL(0) ? NO_SLICE : DatumGetSlice(PG_GETARG_DATUM(0))};
	Format *format =
		PG_ARGISNULL(1) ? NULL : FindFormat(SliceToString(DatumGetSlice(PG_GETARG_DATUM(1))));
	LogScan scan;

	InitMaterializedSRF(fcinfo, 0);
	explainer.row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog explain", ALLOCSET_DEFAULT_SIZES);
	InitLogScan(&scan, NewRowShape(format, true), GiveLogOnce, &explainer);
	scan.failure_level = WARNING;
	TraceLines(scan.reader, &explainer.tracer);
	while (ScanMoreRows(&scan))
		;
	return (Datum) 0;
}
