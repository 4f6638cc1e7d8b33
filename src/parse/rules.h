/* The rule engine: runs a format's rules over the lines of a log. */
#ifndef BENCHLOG_RULES_H
#define BENCHLOG_RULES_H

#include "parse/parser.h"

/* How a line was read. A line that several rules share is traced once for each. */
typedef struct Trace
{
	Slice line;
	const Match *match; /* NULL if no rule matched */
	const Regex *regex;
	int rows; /* that the rule emitted */
	bool is_malformed;
} Trace;

typedef struct Tracer
{
	void (*see)(struct Tracer *tracer, const Parser *parser, const Trace *trace);
} Tracer;

extern bool ParseMoreRows(Parser *parser);

static inline int
RuleNumber(const Format *format, const Rule *rule)
{
	return rule->number ? rule->number : (int) (rule - format->rules) + 1;
}

#endif
