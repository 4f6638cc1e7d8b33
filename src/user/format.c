/* Reads a user's definition, and builds a format from it. */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/array.h"

#include "user/builder.h"

#define NAME_PATTERN "\\A[a-z][a-z0-9_]{0,62}\\z"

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

static void
CheckName(const char *name)
{
	static Regex *regex;
	Groups groups;

	if (!MatchConstant(&regex, NAME_PATTERN, SliceOf(name), &groups))
		Refuse("Use up to 63 lower-case letters, digits and underscores, starting with a letter.",
			   psprintf("invalid format name \"%s\"", name ? name : ""));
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
