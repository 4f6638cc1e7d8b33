/* Checks a user's definition, and builds a format from it. */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/array.h"

#include "formats/user_format.h"
#include "input/server_text.h"
#include "parse/pattern_syntax.h"
#include "parse/patterns.h"
#include "parse/to_jsonb.h"

#define NAME_PATTERN "\\A[a-z][a-z0-9_]{0,62}\\z"
#define UNIT_SUFFIX "_unit"

/*
 * What ^ stands for. Unlike LINE_START it gives prefixes back, since a user's own text may look
 * like one, and it leaves indentation to the pattern. Before a word, which shows where the line's
 * own text starts, it is quicker to try with no prefix first.
 */
#define USER_LINE_START(repeat) "(?-ixU:\\A(?:\\h*+(?>" ANY_PREFIX ")(?:(?<!\\h)\\h)?+)" repeat ")"

typedef struct Builder
{
	UserFormat *own;
	List *context; /* the names of groups, as are the labels */
	List *labels;
	Column *columns;
	Rule *rules;
} Builder;

static const char *const standard_labels[] = {"suite", "testbed", "branch", "commit", "run"};

static void
Refuse(const char *hint, const char *message)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", ServerString(message)),
					hint ? errhint("%s", hint) : 0));
}

static void
CheckLimit(int count, int limit, const char *things)
{
	if (count > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("a format has more than the limit of %d %s", limit, things)));
}

/* 0 if it is NULL. */
static Datum
Attribute(HeapTupleHeader definition, const char *name)
{
	bool isnull;
	Datum value = GetAttributeByName(definition, name, &isnull);

	return isnull ? 0 : value;
}

static char *
TextAttribute(HeapTupleHeader definition, const char *name)
{
	Datum value = Attribute(definition, name);

	return value ? SliceToString(DatumGetSlice(value)) : NULL;
}

static List *
ArrayAttribute(HeapTupleHeader definition, const char *name)
{
	Datum array = Attribute(definition, name);
	List *strings = NIL;
	Datum *elements;
	bool *nulls;
	int count = 0;

	if (array)
		deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &elements,
						  &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			Refuse(NULL, psprintf("%s must not hold NULL", name));
		strings = lappend(strings, SliceToString(DatumGetSlice(elements[i])));
	}
	return strings;
}

static bool
ListHas(const List *strings, const char *string)
{
	ListCell *cell;

	foreach(cell, strings)
	{
		if (strcmp(lfirst(cell), string) == 0)
			return true;
	}
	return false;
}

/* The settings of metrics */

#define METRICS_HINT \
	"Write metrics as in {\"rate\": {\"unit\": \"MB/s\", \"better\": \"higher\"}}. The other " \
	"settings are \"name\", \"summary\" (\"median\" or \"last\") and \"scored\" (true or false)."

static bool
ApplySetting(MetricSettings *settings, const Json *setting)
{
	static const struct
	{
		const char *key;
		const char *value;
		int flags;
	} choices[] = {{"better", "higher", HIGHER_IS_BETTER}, {"better", "lower", LOWER_IS_BETTER},
				   {"summary", "last", LAST_STEP_COUNTS},  {"summary", "median", 0},
				   {"scored", "false", UNSCORED},		   {"scored", "true", 0}};
	const char **text = SliceIs(setting->key, "unit") ? &settings->unit :
						SliceIs(setting->key, "name") ? &settings->name :
														NULL;

	if (setting->kind == JSON_IS_NULL)
		return true;
	if (text)
	{
		*text = SliceToString(setting->text);
		return setting->kind == JSON_IS_STRING &&
			   (setting->text.len > 0 || text == &settings->unit);
	}
	for (size_t i = 0; i < lengthof(choices); i++)
	{
		if (SliceIs(setting->key, choices[i].key) && SliceIs(setting->text, choices[i].value))
		{
			settings->flags |= choices[i].flags;
			return true;
		}
	}
	return false;
}

static MetricSettings *
NewMetricSettings(Slice key, const Json *object)
{
	MetricSettings *settings = palloc(sizeof(MetricSettings));

	*settings = (MetricSettings){.key = SliceToString(key), .flags = IS_METRIC};
	if (object && object->kind != JSON_IS_OBJECT)
		Refuse(METRICS_HINT, psprintf("metric \"%s\" must be a JSON object", settings->key));
	foreach_json(setting, object)
	{
		if (!ApplySetting(settings, setting))
			Refuse(METRICS_HINT, psprintf("metric \"%s\" has an invalid setting \"%s\"",
										  settings->key, SliceToString(setting->key)));
	}
	return settings;
}

/* NULL if there are none. */
const MetricSettings *
FindMetricSettings(const UserFormat *own, Slice key)
{
	ListCell *cell;

	foreach(cell, own->metrics)
	{
		if (SliceIs(key, ((MetricSettings *) lfirst(cell))->key))
			return lfirst(cell);
	}
	return NULL;
}

static void
ReadMetrics(UserFormat *own, Datum jsonb)
{
	const Json *metrics = jsonb ? DatumGetJson(jsonb) : NULL;

	if (metrics && metrics->kind != JSON_IS_OBJECT)
		Refuse(METRICS_HINT, "metrics must be a JSON object");
	CheckLimit(metrics ? metrics->count : 0, MAX_USER_FIELDS, "metrics");
	foreach_json(metric, metrics)
		own->metrics = lappend(own->metrics, NewMetricSettings(metric->key, metric));
}

/* Fields and their columns */

static Field *
FindField(const UserFormat *own, const char *name)
{
	ListCell *cell;

	foreach(cell, own->fields)
	{
		if (strcmp(((Field *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	}
	return NULL;
}

static bool
IsLabel(const Builder *builder, const char *name)
{
	for (size_t i = 0; i < lengthof(standard_labels); i++)
	{
		if (strcmp(name, standard_labels[i]) == 0)
			return true;
	}
	return ListHas(builder->labels, name);
}

static bool
IsFigure(const UserFormat *own, Slice name)
{
	return SliceIs(name, "value") || FindMetricSettings(own, name);
}

static FieldRole
RoleOf(const Builder *builder, const char *name)
{
	static const char *const reserved[] = {
		[FIELD_BENCHMARK] = "benchmark", [FIELD_TIME] = "time",		[FIELD_STEP] = "step",
		[FIELD_STATUS] = "status",		 [FIELD_METRIC] = "metric", [FIELD_UNIT] = "unit"};
	Slice whole = SliceOf(name);

	/* What the definition says comes first: "time" is a likely name for a metric. */
	if (IsFigure(builder->own, whole))
		return FIELD_FIGURE;
	if (ListHas(builder->context, name) || IsLabel(builder, name))
		return FIELD_CONTEXT;
	for (size_t role = 0; role < lengthof(reserved); role++)
	{
		if (reserved[role] && SliceIs(whole, reserved[role]))
			return (FieldRole) role;
	}
	if (SliceEndsWith(whole, UNIT_SUFFIX) &&
		IsFigure(builder->own, (Slice){name, whole.len - (int) strlen(UNIT_SUFFIX)}))
		return FIELD_UNIT;
	return FIELD_PARAM;
}

static void
AddColumns(Builder *builder, Field *field)
{
	Format *format = &builder->own->format;
	Column *column;

	field->column = format->column_count++;
	column = &builder->columns[field->column];
	*column = (Column){field->name, .type = TEXTOID};
	switch (field->role)
	{
		case FIELD_BENCHMARK:
			column->roles = IS_BENCHMARK;
			break;
		case FIELD_PARAM:
			column->roles = IS_PARAM;
			builder->columns[format->column_count++] =
				(Column){field->name, FLOAT8OID, .roles = IS_PARAM};
			break;
		case FIELD_CONTEXT:
			column->roles = IS_CONTEXT;
			column->label = IsLabel(builder, field->name) ? field->name : NULL;
			break;
		case FIELD_TIME:
			*column = (Column){field->name, TIMESTAMPTZOID, .roles = IS_TIME};
			break;
		case FIELD_STEP:
			*column = (Column){field->name, INT8OID, .roles = IS_STEP};
			builder->own->step_column = field->column;
			break;
		case FIELD_FIGURE:
			*column = (Column){field->name, FLOAT8OID, field->settings->flags,
							   field->settings->unit, .alias = field->settings->name};
			break;
		default:
			break;
	}
}

static Field *
FieldNamed(Builder *builder, const char *name)
{
	UserFormat *own = builder->own;
	Field *field = FindField(own, name);

	if (field)
		return field;
	CheckLimit(list_length(own->fields) + 1, MAX_USER_FIELDS, "names of groups");

	field = palloc0(sizeof(Field));
	field->name = pstrdup(name);
	field->role = RoleOf(builder, name);
	field->settings = FindMetricSettings(own, SliceOf(name));
	if (field->role == FIELD_FIGURE && field->settings == NULL)
		field->settings = NewMetricSettings(SliceOf(name), NULL);
	AddColumns(builder, field);
	own->fields = lappend(own->fields, field);
	return field;
}

static Field *
FieldWithRole(const UserFormat *own, const char *name, FieldRole role)
{
	Field *field = FindField(own, name);

	return field && field->role == role ? field : NULL;
}

/* Tells each figure where its unit and name are captured, if they are. */
static void
LinkFigures(const UserFormat *own)
{
	ListCell *cell;

	foreach(cell, own->fields)
	{
		Field *field = lfirst(cell);
		bool is_value = strcmp(field->name, "value") == 0;

		if (field->role != FIELD_FIGURE)
			continue;
		field->unit = FieldWithRole(own, psprintf("%s" UNIT_SUFFIX, field->name), FIELD_UNIT);
		if (field->unit == NULL && (is_value || field->settings->unit == NULL))
			field->unit = FieldWithRole(own, "unit", FIELD_UNIT);
		if (is_value)
			field->metric = FieldWithRole(own, "metric", FIELD_METRIC);
	}
}

/* Rules */

static char *
EnginePattern(const char *written)
{
	return psprintf(UNICODE_PATTERN "%s",
					ReplaceLineStarts(written, USER_LINE_START("*"), USER_LINE_START("*?")));
}

static void
AddGroup(UserRule *rule, Field *field, int group)
{
	FieldGroups *entry = FindFieldGroups(rule, field);

	if (entry)
		entry->other_groups = lappend_int(entry->other_groups, group);
	else
		rule->fields[rule->field_count++] = (FieldGroups){field, .group = group};

	rule->has_figures |= field->role == FIELD_FIGURE;
	rule->names_benchmark |= field->role == FIELD_BENCHMARK;
	rule->names_experiment |= field->role == FIELD_BENCHMARK || field->role == FIELD_PARAM;
	rule->gives_status |= field->role == FIELD_STATUS;
}

/* It is compiled as written first, so that an error gives a position in the user's own text. */
static Regex *
CheckPattern(const char *written)
{
	Regex *regex = CompileRegex(psprintf(UNICODE_PATTERN "%s", written), CurrentMemoryContext);

	if (*written == '\0')
		Refuse(NULL, "a pattern must not be empty");
	PrepareForLongMatches(CompileRegex(EnginePattern(written), CurrentMemoryContext));
	return regex;
}

static void
ReadPattern(Builder *builder, UserRule *rule, const char *written, bool is_failure)
{
	Regex *regex = CheckPattern(written);

	*rule = (UserRule){.written = written, .is_failure = is_failure, .gives_status = is_failure};
	rule->fields = palloc(GroupCount(regex) * sizeof(FieldGroups));
	for (int group = 1; group <= GroupCount(regex); group++)
	{
		const char *name = GroupName(regex, group);

		if (name && strcmp(name, "malformed") != 0)
			AddGroup(rule, FieldNamed(builder, name), group);
	}
	if (rule->field_count == 0 && !is_failure)
		Refuse("Name what it should capture, as in (?<value>\\S+).",
			   psprintf("pattern has no named group: %s", written));

	for (int i = 0; i < rule->field_count; i++)
		rule->fields[i].field->of_benchmark |= rule->has_figures || rule->names_benchmark;
	builder->own->can_fail_later |= rule->gives_status && !rule->has_figures;
}

/* Where several patterns match one line, they apply in this order. */
typedef enum Phase
{
	HEADINGS,
	SETTINGS,
	RESULTS,
	VERDICTS,
	PHASE_COUNT
} Phase;

static Phase
PhaseOf(const UserRule *rule)
{
	if (rule->has_figures)
		return RESULTS;
	if (rule->gives_status)
		return VERDICTS;
	return rule->names_experiment ? HEADINGS : SETTINGS;
}

static void
MakeRules(Builder *builder, int count)
{
	Format *format = &builder->own->format;

	format->rules = builder->rules = palloc(count * sizeof(Rule));
	for (Phase phase = HEADINGS; phase < PHASE_COUNT; phase++)
	{
		for (int i = 0; i < count; i++)
		{
			const UserRule *rule = &builder->own->rules[i];

			if (PhaseOf(rule) == phase)
				builder->rules[format->rule_count++] =
					(Rule){EnginePattern(rule->written), .starts_run = phase == HEADINGS,
						   .shares_line = true, .tag = i, .number = i + 1};
		}
	}
}

/* A vague pattern would claim lines of other tools' logs, and be tried on all of them. */
static void
ChooseSignatures(UserFormat *own, const char *signature)
{
	if (signature)
	{
		CheckPattern(signature);
		own->signatures = list_make1(EnginePattern(signature));
		return;
	}
	for (int i = 0; i < own->format.rule_count; i++)
	{
		const UserRule *rule = &own->rules[own->format.rules[i].tag];
		char *pattern = unconstify(char *, own->format.rules[i].pattern);

		if (rule->has_figures && HasKeyword(pattern))
			own->signatures = lappend(own->signatures, pattern);
		else if (rule->has_figures || rule->names_benchmark)
			own->last_resorts = lappend(own->last_resorts, pattern);
	}
}

/* The whole */

static void
CheckName(const char *name)
{
	static Regex *regex;
	Groups groups;

	if (!MatchConstant(&regex, NAME_PATTERN, SliceOf(name), &groups))
		Refuse("Use up to 63 lower-case letters, digits and underscores, starting with a letter.",
			   psprintf("invalid format name \"%s\"", name ? name : ""));
}

static void
CheckListed(const UserFormat *own, const char *name, FieldRole role, const char *list)
{
	const Field *field = FindField(own, name);

	if (field == NULL)
		Refuse(NULL, psprintf("%s names \"%s\", but no pattern has such a group", list, name));
	else if (field->role != role)
		Refuse(NULL, psprintf("%s names \"%s\", which is a metric", list, name));
}

/* A misspelt name would quietly turn its group into a parameter. */
static void
CheckGroupsExist(const Builder *builder)
{
	const UserFormat *own = builder->own;
	bool captures_names = FieldWithRole(own, "metric", FIELD_METRIC) != NULL;
	bool has_value = FindField(own, "value") != NULL;
	ListCell *cell;

	if (captures_names && !has_value)
		Refuse(NULL, "a group named \"metric\" needs a group named \"value\"");
	if (own->metrics == NIL && !has_value)
		Refuse("List the groups that hold figures in metrics, or name one \"value\".",
			   "the format has no metric");
	foreach(cell, builder->context)
		CheckListed(own, lfirst(cell), FIELD_CONTEXT, "context");
	foreach(cell, builder->labels)
		CheckListed(own, lfirst(cell), FIELD_CONTEXT, "labels");
	if (captures_names)
		return;
	foreach(cell, own->metrics)
		CheckListed(own, ((MetricSettings *) lfirst(cell))->key, FIELD_FIGURE, "metrics");
}

/* The format lives in the current memory context. */
UserFormat *
BuildUserFormat(HeapTupleHeader definition)
{
	static const Column common[] = {COMMON_COLUMNS};
	UserFormat *own = palloc0(sizeof(UserFormat));
	List *patterns = ArrayAttribute(definition, "patterns");
	const char *failure = TextAttribute(definition, "failure");
	const char *description = TextAttribute(definition, "description");
	Builder builder = {.own = own,
					   .context = ArrayAttribute(definition, "context"),
					   .labels = ArrayAttribute(definition, "labels"),
					   .columns = palloc(sizeof(common) + sizeof(Column) * 2 * MAX_USER_FIELDS)};
	int count = 0;

	own->format = (Format){.name = TextAttribute(definition, "name"),
						   .description = description ? description : "defined by a user",
						   .columns = memcpy(builder.columns, common, sizeof(common)),
						   .column_count = lengthof(common),
						   .memory = CurrentMemoryContext};
	own->decimal_comma = DatumGetBool(Attribute(definition, "decimal_comma"));
	CheckName(own->format.name);
	CheckLimit(list_length(patterns), MAX_USER_PATTERNS, "patterns");
	ReadMetrics(own, Attribute(definition, "metrics"));

	own->rules = palloc((list_length(patterns) + 1) * sizeof(UserRule));
	for (; count < list_length(patterns); count++)
		ReadPattern(&builder, &own->rules[count], list_nth(patterns, count), false);
	if (failure)
		ReadPattern(&builder, &own->rules[count++], failure, true);
	CheckGroupsExist(&builder);

	LinkFigures(own);
	MakeRules(&builder, count);
	AttachUserHooks(own, builder.rules);
	ChooseSignatures(own, TextAttribute(definition, "signature"));
	return own;
}
