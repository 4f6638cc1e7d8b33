/*
 * How a format is described: a table of columns, a table of rules, and a few hooks.
 *
 * The engine keeps one row of the columns. For each line it finds the first rule whose pattern
 * matches, copies the pattern's named groups to the columns of the same names, and calls the rule's
 * hook. Some columns make up a record, which is emitted and cleared; the rest hold until replaced.
 * The columns' roles say how a record becomes measurements.
 */
#ifndef BENCHLOG_FORMAT_H
#define BENCHLOG_FORMAT_H

#include "catalog/pg_type_d.h"

#include "input/lines.h"
#include "parse/json.h"
#include "parse/numbers.h"
#include "parse/prefixes.h"
#include "parse/regex.h"

typedef struct Parser Parser;
typedef struct Rule Rule;

/* A column's roles. A jsonb parameter or context column gives all its members. */
#define IS_BENCHMARK \
	0x0001				  /* the first that is set names the benchmark; else the file's stem does */
#define IS_PARAM 0x0002	  /* tells experiments apart */
#define IS_CONTEXT 0x0004 /* may change from night to night within one series */
#define IS_TIME 0x0008	  /* the first that is set is observed_at */
#define IS_STATUS 0x0010  /* set through SetStatus */
#define IS_STEP 0x0020	  /* the position in a run */
#define IS_METRIC 0x0040
#define IS_DETAIL 0x0080  /* another figure on each metric, in its unit */
#define IS_SAMPLES 0x0100 /* the raw repeats of each metric */
#define PER_RECORD 0x0200 /* cleared with the record, as the five roles above are */
#define HIDDEN 0x0400	  /* not among the tool's own columns */
#define PER_FILE 0x0800	  /* holds the file's stem, so a scan can skip files by it */

/* What is known of a metric. With a direction, it counts in scores unless UNSCORED. */
#define HIGHER_IS_BETTER (0x1000 | IS_METRIC)
#define LOWER_IS_BETTER (0x2000 | IS_METRIC)
#define UNSCORED 0x4000
#define LAST_STEP_COUNTS 0x8000 /* as for a loss; otherwise the median of the steps counts */
#define EXACT 0x10000			/* it has no noise, so equal values prove nothing about a run */

#define RECORD_ROLES (IS_STATUS | IS_STEP | IS_METRIC | IS_DETAIL | IS_SAMPLES | PER_RECORD)
#define HasFlags(flags, wanted) (((flags) & (wanted)) == (wanted))

typedef struct Column
{
	const char *name;
	Oid type; /* text, bool, int4, int8, float8, float8[], date, timestamptz or jsonb */
	int roles;
	const char *unit;  /* of a metric, as printed */
	const char *alias; /* its name in measurements, if that differs */
	const char *label; /* the label that it gives, such as testbed; the first that is set counts */
} Column;

/* Every table of columns starts with these. */
enum
{
	SOURCE_FILE_COLUMN,
	LINE_COLUMN,
	RUN_COLUMN,
	FIRST_OWN_COLUMN
};

/* clang-format off */
#define COMMON_COLUMNS \
	{"source_file", .type = TEXTOID}, {"line", .type = INT8OID}, {"run_in_file", .type = INT4OID}
/* clang-format on */

typedef struct Match
{
	const Rule *rule;
	Slice line;
	Groups groups;
	bool stops_short; /* the log ends with this line and no line end, so it may be cut off */
} Match;

typedef enum RuleAction
{
	RULE_SET,	/* only sets columns */
	RULE_START, /* finishes the open record and opens another */
	RULE_FILL,	/* adds to the open record, or starts the next if a column is already set */
	RULE_EMIT	/* adds to the record and finishes it; without a hook, skips unwanted metrics */
} RuleAction;

struct Rule
{
	const char *pattern; /* searched for anywhere in the line; see patterns.h for what is fast */
	RuleAction action;
	bool starts_run;
	bool ends_run;	  /* a sign of death after this line is some other program's */
	bool shares_line; /* later rules may match the same line */
	bool reads_on;	  /* its hook may take further lines from the reader */
	int within;		  /* if not 0, the rule applies only in these scopes, a bit each */
	int enters;		  /* if not 0, the new scope; a log starts in FIRST_SCOPE */

	/*
	 * A number that ends the log with no line end may have lost digits. It is believed only if it
	 * has this many decimals: by default never, and with ANY_DECIMALS always.
	 */
	int decimals;

	void (*hook)(Parser *parser, const Match *match);
	int tag;				/* for a hook that serves several rules */
	int number;				/* for messages, if not its place in the table */
	bool hook_reads_groups; /* so none is copied to a column */

	/*
	 * If set, JSON starts where the match ends, and this gets each document. It returns whether
	 * the document is of this format.
	 */
	bool (*document)(Parser *parser, const Json *document);
};

#define FIRST_SCOPE 1
#define ANY_DECIMALS (-1)

/* What must follow once a line has shown itself to be a result. If it does not, that is reported.
 */
#define MUST_FOLLOW(rest) "(?:" rest "|(?<malformed>))"

/* The pattern of a rule that reads whatever JSON the log holds. */
#define JSON_START LINE_START "(?=\\{\\h*(?:\"|$)|\\[\\h*(?:\\{|$))"

#define MAX_SIGNATURES 8

typedef struct Format
{
	const char *name;
	const char *description;

	/* A log is of this format if one of these matches. Each should hold a keyword. */
	const char *signatures[MAX_SIGNATURES];

	const Column *columns;
	int column_count;
	const Rule *rules;
	int rule_count;
	bool has_own_rows;	  /* the type <name>_row and its parse_ and read_ functions exist */
	bool follows_writers; /* it keeps the hosts of one job apart itself */
	bool is_simulator;	  /* all its metrics are EXACT */

	/* The hooks are optional. They share parser->state, which starts each log as zeros. */
	Size state_size;
	void (*start_log)(Parser *parser);
	bool (*take_line)(Parser *parser, const Line *line);	 /* if false, the rules get it */
	void (*every_line)(Parser *parser, Slice with_line_end); /* after the rules */
	bool (*finish_record)(Parser *parser);					 /* returns whether to emit it */
	void (*finish_log)(Parser *parser);

	/* How its runs end: see ending.h. All of these are optional. */
	Column score;	 /* the metric of a run that died, if not the first scored column */
	int busy_scopes; /* in these a benchmark has been named, and is incomplete without a result */
	bool names_each_result; /* so outside those scopes, nobody knows which benchmark died */
	bool shares_headings;	/* other tools print them too, so their output ends a busy scope */
	bool (*is_running)(Parser *parser); /* asked at a sign of death; it may set columns */
	bool judges_runs; /* it emits a run when that is over, and asks UnfinishedStatus itself */

	/* Kept by the engine, in this context or else for the life of the backend. */
	MemoryContext memory;
	struct RuleSet *rule_set;
} Format;

#define COLUMNS(table) .columns = (table), .column_count = lengthof(table)
#define RULES(table) .rules = (table), .rule_count = lengthof(table)

#endif
