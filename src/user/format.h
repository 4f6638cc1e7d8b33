/*
 * A format that is defined as data: by a row of benchlog_user_format, or by a file in formats/.
 * format.c builds it, hooks.c acts on its matches, and actions.c carries out its statements.
 * docs/patterns.md and docs/definitions.md say how it behaves.
 */
#ifndef BENCHLOG_USER_FORMAT_H
#define BENCHLOG_USER_FORMAT_H

#include "access/htup.h"
#include "nodes/pg_list.h"

#include "parse/format.h"

#define MAX_USER_PATTERNS 50
#define MAX_USER_FIELDS 200
#define MAX_DEFINITION_RULES 60

/* The first columns of a format that has the text of a definition. All are jsonb. */
enum
{
	PARAMS_COLUMN = FIRST_OWN_COLUMN,
	CONTEXT_COLUMN,
	HOSTS_COLUMN
};

typedef enum FieldRole
{
	FIELD_BENCHMARK,
	FIELD_PARAM,
	FIELD_CONTEXT, /* or a label */
	FIELD_TIME,
	FIELD_STEP,
	FIELD_STATUS,
	FIELD_METRIC, /* the name of the figure in the group "value" */
	FIELD_UNIT,
	FIELD_FIGURE,
	FIELD_HOSTS,
	FIELD_VARIABLE /* for expressions alone */
} FieldRole;

/* How to treat a figure that its run has given before, for the same experiment and step. */
typedef enum Repeats
{
	REPEATS_STAY,
	REPEATS_REPLACE,
	REPEATS_ADD
} Repeats;

typedef struct MetricSettings
{
	const char *key;
	const char *name;
	const char *unit;
	int flags;
	Repeats repeats;
	bool is_never_zero; /* a zero means that it was not measured */
} MetricSettings;

/* What the groups of one name give, in whichever patterns they stand. */
typedef struct Field
{
	const char *name;
	FieldRole role;
	int column;					/* a parameter has a second, for when it is a number */
	bool is_given;				/* by a group or a statement */
	bool of_benchmark;			/* a parameter that does not outlast the benchmark */
	const struct Field *unit;	/* of a figure, if that is captured */
	const struct Field *metric; /* and likewise its name */
	const MetricSettings *settings;
} Field;

/* A field within one pattern. Alternatives may each have a group for it. */
typedef struct FieldGroups
{
	Field *field;
	int group;
	List *other_groups;
	bool is_replaced; /* by a statement */
} FieldGroups;

typedef enum RuleKind
{
	ON_LINE,
	ON_HEADER,
	ON_ROW,
	ON_JSON,
	ON_XML
} RuleKind;

typedef enum CellStyle
{
	CELLS_WORDS,
	CELLS_WIDE,
	CELLS_ALIGNED,
	CELLS_MARKDOWN,
	CELLS_CSV
} CellStyle;

typedef struct UserRule
{
	const char *written;
	FieldGroups *fields;
	int field_count;
	bool has_figures;
	bool names_benchmark;
	bool names_experiment; /* its benchmark or a parameter */
	bool gives_status;
	bool is_failure;

	/* The rest is for the rules of a definition's text. */
	RuleKind kind;
	Regex *regex; /* as written */
	int within;
	int enters;
	bool starts_line; /* for JSON that does, besides any that follows the pattern */
	bool shares_line;
	bool has_decimals;
	int decimals;
	CellStyle cell_style;
	int cells_group;
	bool has_requirement;
	bool has_statements;
	List *opening;
	List *body;
	List *closing;
} UserRule;

typedef struct UserFormat
{
	Format format;
	const char *definition; /* its text, or NULL if it has only patterns */
	bool is_built_in;
	UserRule *rules; /* a Rule's tag is its index here */
	List *fields;
	List *metrics; /* of MetricSettings */
	bool decimal_comma;
	bool holds_rows;   /* for what a later line may say about them */
	bool is_resumable; /* a step that goes back begins no run */
	bool reads_previous_line;
	bool merges_repeats;
	bool runs_end;	 /* so one that does not is incomplete */
	UserRule finish; /* its body is carried out when a run is over */
	const char **defaults;
	List *ignored_keys; /* of OptionalKey */
	int step_column;

	/* The signatures that must be tried line by line, and so are not in the Format. */
	List *signatures;
	List *last_resorts; /* signatures too vague to try unless a log shows no other */
} UserFormat;

extern UserFormat *BuildUserFormat(HeapTupleHeader definition);
extern UserFormat *ListBuiltInFormat(const char *name, const char *definition);
extern Format *CompleteFormat(Format *format);
extern const MetricSettings *FindMetricSettings(const UserFormat *own, Slice key);
extern const MetricSettings *MatchMetricSettings(const UserFormat *own, Slice name);
extern void AttachUserHooks(UserFormat *own, Rule *rules);

static inline bool
ReadsDocuments(const UserRule *rule)
{
	return rule->kind == ON_JSON || rule->kind == ON_XML;
}

/* NULL if the rule has no group for the field. */
static inline FieldGroups *
FindFieldGroups(const UserRule *rule, const Field *field)
{
	for (int i = 0; i < rule->field_count; i++)
	{
		if (rule->fields[i].field == field)
			return &rule->fields[i];
	}
	return NULL;
}

/* NULL for a format that is written in C. */
static inline const UserFormat *
AsUserFormat(const Format *format)
{
	return format->memory ? (const UserFormat *) format : NULL;
}

#endif
