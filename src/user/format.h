/*
 * A format that a user has defined. format.c builds it from a row of benchlog_user_format, and
 * hooks.c acts on its matches. docs/own_formats.md says how it behaves.
 */
#ifndef BENCHLOG_USER_FORMAT_H
#define BENCHLOG_USER_FORMAT_H

#include "access/htup.h"
#include "nodes/pg_list.h"

#include "parse/format.h"

#define MAX_USER_PATTERNS 50
#define MAX_USER_FIELDS 200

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
	FIELD_FIGURE
} FieldRole;

typedef struct MetricSettings
{
	const char *key;
	const char *name;
	const char *unit;
	int flags;
} MetricSettings;

/* What the groups of one name give, in whichever patterns they stand. */
typedef struct Field
{
	const char *name;
	FieldRole role;
	int column;					/* a parameter has a second, for when it is a number */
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
} FieldGroups;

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
} UserRule;

typedef struct UserFormat
{
	Format format;
	UserRule *rules; /* a Rule's tag is its index here */
	List *fields;
	List *metrics; /* of MetricSettings */
	bool decimal_comma;
	bool can_fail_later; /* than the line of a result */
	int step_column;

	List *signatures;
	List *last_resorts; /* signatures too vague to try unless a log shows no other */
} UserFormat;

extern UserFormat *BuildUserFormat(HeapTupleHeader definition);
extern const MetricSettings *FindMetricSettings(const UserFormat *own, Slice key);
extern void AttachUserHooks(UserFormat *own, Rule *rules);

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

/* NULL for a format that is built in. */
static inline const UserFormat *
AsUserFormat(const Format *format)
{
	return format->memory ? (const UserFormat *) format : NULL;
}

#endif
