/* Gives each name of a group in a user's patterns its role and its columns. */
#include "postgres.h"

#include "user/builder.h"

#define UNIT_SUFFIX "_unit"

static const char *const standard_labels[] = {"suite", "testbed", "branch", "commit", "run"};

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

	/* The definition's declarations come first, since "time" is a likely name for a metric. */
	if (IsFigure(builder->own, whole))
		return FIELD_FIGURE;
	if (builder->own->definition && (*name == '_' || SliceIs(whole, "hosts")))
		return *name == '_' ? FIELD_VARIABLE : FIELD_HOSTS;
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
			column->roles = !builder->own->definition || ListHas(builder->context, field->name) ?
								IS_CONTEXT :
								0;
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
		case FIELD_VARIABLE:
			column->roles = HIDDEN;
			break;
		default:
			break;
	}
}

Field *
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
void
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
void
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
	foreach(cell, own->fields)
	{
		if (!((Field *) lfirst(cell))->is_given)
			Refuse(NULL, psprintf("nothing sets \"%s\"", ((Field *) lfirst(cell))->name));
	}
	if (captures_names || (has_value && own->definition))
		return;
	foreach(cell, own->metrics)
		CheckListed(own, ((MetricSettings *) lfirst(cell))->key, FIELD_FIGURE, "metrics");
}
