/* Matches lines against rules, and does what the rules say. */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "parse/ending.h"
#include "parse/held.h"
#include "parse/json_reader.h"
#include "parse/patterns.h"
#include "parse/rules.h"
#include "parse/signs.h"
#include "parse/writers.h"

/* Enough to spread the cost of a call, and few enough that the rows stay in the cache. */
#define STEPS_PER_BATCH 128

/* A named group and the column that it fills. */
typedef struct Capture
{
	int group;
	int column;
	bool is_number;
	bool is_figure; /* a metric that one of our patterns has checked, on its way out */
} Capture;

typedef struct CompiledRule
{
	Regex *regex; /* NULL until a line first has the rule's keyword */
	Capture *captures;
	int capture_count;
	int malformed_group;
} CompiledRule;

typedef struct RuleSet
{
	MemoryContext memory;
	PatternSet *patterns; /* the rules', and then one entry for all signs of death */
	CompiledRule rules[MAX_PATTERNS];
} RuleSet;

static RuleSet *
NewRuleSet(const Format *format)
{
	MemoryContext memory = format->memory ? format->memory : TopMemoryContext;
	MemoryContext caller;
	RuleSet *set;

	if (format->rule_count >= MAX_PATTERNS)
		elog(ERROR, "format \"%s\" has more than %d rules", format->name, MAX_PATTERNS - 1);

	caller = MemoryContextSwitchTo(memory);
	set = palloc0(sizeof(RuleSet));
	set->memory = memory;
	set->patterns = NewPatternSet(MAX_PATTERNS);
	for (int i = 0; i < format->rule_count; i++)
		AddPattern(set->patterns, format->rules[i].pattern);
	AddSignKeywords(set->patterns);
	MemoryContextSwitchTo(caller);
	return set;
}

static void
CompileRule(const Format *format, int index)
{
	const Rule *rule = &format->rules[index];
	CompiledRule compiled = {.regex = PatternRegex(format->rule_set->patterns, index)};
	int group_count = GroupCount(compiled.regex);

	compiled.captures = MemoryContextAlloc(format->rule_set->memory, group_count * sizeof(Capture));
	for (int group = 1; group <= group_count; group++)
	{
		Slice name = SliceOf(GroupName(compiled.regex, group));
		int column = FindColumn(format, name);

		if (SliceIs(name, "malformed"))
			compiled.malformed_group = group;
		else if (rule->hook_reads_groups)
			continue;
		else if (column >= 0)
		{
			Oid type = format->columns[column].type;

			compiled.captures[compiled.capture_count++] =
				(Capture){.group = group,
						  .column = column,
						  .is_number = type == FLOAT8OID || type == INT4OID || type == INT8OID,
						  .is_figure = (format->columns[column].roles & IS_METRIC) && !rule->hook &&
									   rule->action == RULE_EMIT};
		}
		else if (name.data)
			elog(ERROR, "format \"%s\" has no column \"%s\"", format->name, name.data);
	}
	format->rule_set->rules[index] = compiled;
}

static pg_attribute_always_inline bool
IsMalformed(const CompiledRule *compiled, const Match *match)
{
	if (compiled->malformed_group && GroupText(&match->groups, compiled->malformed_group).data)
		return true;
	for (int i = 0; match->stops_short && i < compiled->capture_count; i++)
	{
		Slice text = GroupText(&match->groups, compiled->captures[i].group);

		if (text.data && compiled->captures[i].is_number &&
			MayBeCutOff(match, text, match->rule->decimals))
			return true;
	}
	return false;
}

static bool
RepeatsColumn(const Parser *parser, const CompiledRule *compiled, const Match *match)
{
	for (int i = 0; i < compiled->capture_count; i++)
	{
		const Capture *capture = &compiled->captures[i];

		if (IsSet(parser, capture->column) && GroupText(&match->groups, capture->group).data &&
			(parser->format->columns[capture->column].roles & RECORD_ROLES))
			return true;
	}
	return false;
}

/* Returns false if a number does not fit its column. */
static inline bool
SetCaptures(Parser *parser, const CompiledRule *compiled, const Match *match)
{
	bool valid = true;

	for (int i = 0; i < compiled->capture_count; i++)
	{
		const Capture *capture = &compiled->captures[i];
		Slice text = GroupText(&match->groups, capture->group);

		if (text.data && (!capture->is_figure || parser->wanted[capture->column]))
			valid &= SetFromText(parser, capture->column, text) || !capture->is_number;
	}
	return valid;
}

/* The documents are read one per step, so that a long array of them streams. */
static void
StartDocuments(Parser *parser, const Match *match, const Line *line)
{
	Slice matched = GroupText(&match->groups, 0);
	Slice prefix = SliceBetween(line->text.data, WithoutPrefixes(line->text).data);

	if (parser->json == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(parser));

		parser->json = NewJsonReader();
		MemoryContextSwitchTo(caller);
	}
	ResumeInLine(parser->log->lines, line, SliceEnd(matched));
	StartJson(parser->json, parser->log->lines, TrimSlice(prefix).len > 0, parser->unread_keys);
	parser->json_rule = match->rule;
	parser->documents_before = parser->documents;
}

static void
ReadDocument(Parser *parser)
{
	const Json *document = NextJsonDocument(parser->json);

	if (document == NULL)
	{
		/* An array that breaks off after some results is a run that has not ended. */
		parser->ending.is_running =
			parser->documents > parser->documents_before && JsonWasBroken(parser->json);
		parser->json_rule = NULL;
		return;
	}
	parser->line = document->line;
	parser->documents += parser->json_rule->document(parser, document);
}

static pg_attribute_always_inline void
ApplyRule(Parser *parser, const CompiledRule *compiled, const Match *match)
{
	const Rule *rule = match->rule;

	if (IsMalformed(compiled, match))
	{
		if (rule->action == RULE_FILL)
			OpenRecord(parser);
		NoteMalformed(parser);
		return;
	}

	if (rule->action == RULE_START ||
		(rule->action == RULE_FILL && RepeatsColumn(parser, compiled, match)))
		FinishRecord(parser);
	if (rule->action != RULE_SET)
		OpenRecord(parser);
	if (rule->starts_run)
		AnnounceRun(parser, rule);
	if (unlikely(parser->watches_writers))
		NoteWriter(parser, match, GroupCount(compiled->regex));
	parser->ending.is_running = true;
	if (rule->enters)
		parser->scope = rule->enters;

	if (!SetCaptures(parser, compiled, match))
	{
		NoteMalformed(parser);
		if (rule->action == RULE_EMIT)
			ClearRecord(parser);
		return;
	}
	if (rule->hook)
		rule->hook(parser, match);
	if (rule->action == RULE_EMIT)
		FinishRecord(parser);
	if (rule->ends_run)
		EndRun(parser);
}

static pg_noinline void
TraceRule(Parser *parser, const CompiledRule *compiled, const Match *match)
{
	Tracer *tracer = parser->log->tracer;
	int64 malformed_before = parser->log->problems.malformed_lines;
	int rows_before = CountRows(parser);
	Trace trace = {.line = match->line, .match = match, .regex = compiled->regex};

	ApplyRule(parser, compiled, match);
	trace.rows = CountRows(parser) - rows_before;
	trace.is_malformed = parser->log->problems.malformed_lines > malformed_before;
	tracer->see(tracer, parser, &trace);
}

static pg_noinline void
GiveUp(Parser *parser, const Rule *rule)
{
	FailLog(&parser->log->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			"Start the pattern with ^ or plain text, and avoid nested repeats such as (a+)+.",
			"at line " INT64_FORMAT ", rule %d of %s passed the limit on a match's steps or memory",
			parser->line, RuleNumber(parser->format, rule), parser->format->name);
}

typedef enum Outcome
{
	NOT_MATCHED,
	LINE_SHARED,
	LINE_TAKEN
} Outcome;

static pg_attribute_always_inline Outcome
TryRule(Parser *parser, int index, Line *line)
{
	const Format *format = parser->format;
	const CompiledRule *compiled = &format->rule_set->rules[index];
	Match match = {
		.rule = &format->rules[index], .line = line->text, .stops_short = !line->end_len};
	MatchResult result;

	if (match.rule->within && !(match.rule->within & parser->scope))
		return NOT_MATCHED;
	if (unlikely(compiled->regex == NULL))
		CompileRule(format, index);

	result = MatchRegex(compiled->regex, line->text, 0, &match.groups);
	if (result == MATCH_NONE)
		return NOT_MATCHED;
	if (unlikely(result == MATCH_GAVE_UP))
	{
		GiveUp(parser, match.rule);
		return LINE_TAKEN;
	}

	if (parser->wants_clock)
		ReadPrefixClock(&parser->clock, line->text);
	/* Reading on may move the reader's buffer. */
	if (unlikely(match.rule->reads_on))
	{
		match.line = line->text = CopySlice(line->text);
		match.groups.subject = line->text.data;
	}
	if (unlikely(parser->log->tracer))
		TraceRule(parser, compiled, &match);
	else
		ApplyRule(parser, compiled, &match);
	if (match.rule->document)
		StartDocuments(parser, &match, line);
	return match.rule->shares_line ? LINE_SHARED : LINE_TAKEN;
}

static inline bool
TryCandidates(Parser *parser, uint64 candidates, Line *line)
{
	bool matched = false;

	for (; candidates != 0; candidates &= candidates - 1)
	{
		int index = pg_rightmost_one_pos64(candidates);
		Outcome outcome = TryRule(parser, index, line);

		if (outcome == LINE_TAKEN)
		{
			parser->first_rule_is_hot = index == 0 && !parser->format->rules[0].shares_line;
			return true;
		}
		matched |= outcome == LINE_SHARED;
	}
	return matched;
}

static inline void
PassOverLine(Parser *parser, Slice line)
{
	Log *log = parser->log;

	if (parser->ending.is_running && log->detector)
		YieldToOtherTool(parser, line);
	if (unlikely(log->tracer))
		log->tracer->see(log->tracer, parser, &(Trace){.line = line});
}

/*
 * While the first rule keeps taking lines and making rows, there is no need to look for keywords.
 * A line that gives a row is no sign of death, whatever the benchmark is called.
 */
static inline void
ParseLine(Parser *parser, Line *line)
{
	uint64 sign = UINT64CONST(1) << parser->format->rule_count;
	int64 rows_before = parser->ending.rows;
	bool tried_first = parser->first_rule_is_hot;
	bool is_taken = tried_first && TryRule(parser, 0, line) == LINE_TAKEN;
	uint64 candidates;

	if (is_taken && parser->ending.rows != rows_before)
		return;

	parser->first_rule_is_hot = is_taken;
	candidates = CandidatePatterns(parser->format->rule_set->patterns, line->text);
	if (!is_taken && !TryCandidates(parser, candidates & ~(sign | tried_first), line))
		PassOverLine(parser, line->text);
	if (unlikely((candidates & sign) || EndsInKilled(line->text)) &&
		parser->ending.rows == rows_before && parser->json_rule == NULL)
		LookForSign(parser, line->text);
}

/* If the log has failed, its half-read record is dropped. */
static void
FinishLog(Parser *parser)
{
	parser->finished = true;
	if (parser->log->problems.failure)
		return;
	FinishRecord(parser);
	if (parser->format->finish_log)
		parser->format->finish_log(parser);
	StopIfBusy(parser);
	ReleaseDeath(parser);
}

/* Reads one line or one document. */
static inline void
Step(Parser *parser)
{
	Line line;

	if (parser->json_rule)
		ReadDocument(parser);
	else if (parser->log->problems.failure || !NextLine(parser->log->lines, &line))
		FinishLog(parser);
	else
	{
		parser->line = line.number;
		parser->lines_read++;
		if (parser->format->take_line && parser->format->take_line(parser, &line))
			return;
		if (line.text.len > 0)
			ParseLine(parser, &line);
		if (parser->format->every_line)
			parser->format->every_line(parser,
									   (Slice){line.text.data, line.text.len + line.end_len});
	}
}

/* Refills the parser's queue, which ends the life of its rows. Returns false at the log's end. */
bool
ParseMoreRows(Parser *parser)
{
	RowQueue *queue = &parser->queue;

	if (parser->format->rule_set == NULL)
		parser->format->rule_set = NewRuleSet(parser->format);

	queue->count = queue->fetched = 0;
	while (queue->count == 0 && !parser->finished)
	{
		MemoryContext caller;

		CHECK_FOR_INTERRUPTS();
		TidyParser(parser);
		caller = MemoryContextSwitchTo(parser->arena);
		for (int i = 0; i < STEPS_PER_BATCH && queue->count < STEPS_PER_BATCH && !parser->finished;
			 i++)
			Step(parser);
		MemoryContextSwitchTo(caller);
	}
	return queue->count > 0;
}
