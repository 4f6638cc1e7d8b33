/* Builds a format from a user's row, or from a built-in definition. */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "user/builder.h"

#define NAME_PATTERN "\\A[a-z][a-z0-9_]{0,62}\\z"

/* 0 if it is NULL, or if the row is of an earlier version's table and lacks it. */
static Datum
Attribute(HeapTupleHeader definition, const char *name)
{
	TupleDesc type = lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(definition),
											HeapTupleHeaderGetTypMod(definition));
	int number = SPI_fnumber(type, name);
	bool isnull = true;
	Datum value;

	ReleaseTupleDesc(type);
	value = number > 0 ? GetAttributeByNum(definition, (AttrNumber) number, &isnull) : 0;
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

static Builder
StartBuilding(UserFormat *own)
{
	static const Column first[] = {
		COMMON_COLUMNS, [PARAMS_COLUMN] = {"params", JSONBOID, .roles = IS_PARAM},
		[CONTEXT_COLUMN] = {"context", JSONBOID, .roles = IS_CONTEXT},
		[HOSTS_COLUMN] = {"hosts", JSONBOID, .roles = IS_CONTEXT}};
	Builder builder = {own,
					   .columns = palloc(sizeof(first) + sizeof(Column) * 2 * MAX_USER_FIELDS)};

	own->format.columns = memcpy(builder.columns, first, sizeof(first));
	own->format.column_count = own->definition ? lengthof(first) : FIRST_OWN_COLUMN;
	own->format.memory = CurrentMemoryContext;
	return builder;
}

static void
FinishBuilding(Builder *builder)
{
	CheckGroupsExist(builder);
	LinkFigures(builder->own);
	MakeRules(builder);
	AttachUserHooks(builder->own, builder->rules);
}

static void
BuildFromText(UserFormat *own)
{
	Builder builder = StartBuilding(own);

	ReadDefinition(&builder);
	ChooseScore(own);
	FinishBuilding(&builder);
}

static void
BuildFromPatterns(UserFormat *own, HeapTupleHeader row)
{
	Builder builder = StartBuilding(own);
	List *patterns = ArrayAttribute(row, "patterns");
	const char *failure = TextAttribute(row, "failure");
	const char *signature = TextAttribute(row, "signature");
	ListCell *cell;

	builder.context = ArrayAttribute(row, "context");
	builder.labels = ArrayAttribute(row, "labels");
	CheckLimit(list_length(patterns), MAX_USER_PATTERNS, "patterns");
	ReadMetrics(own, Attribute(row, "metrics"));

	own->rules = palloc((list_length(patterns) + 1) * sizeof(UserRule));
	foreach(cell, patterns)
		ReadPattern(&builder, &own->rules[builder.rule_count++], lfirst(cell), false);
	if (failure)
		ReadPattern(&builder, &own->rules[builder.rule_count++], failure, true);
	FinishBuilding(&builder);
	if (signature)
	{
		CheckPattern(&builder, signature);
		AddSignature(own, signature);
	}
}

static void
RefusePatternArguments(HeapTupleHeader row)
{
	const char *given = ArrayAttribute(row, "patterns") ? "patterns" :
						ArrayAttribute(row, "context")	? "context" :
						ArrayAttribute(row, "labels")	? "labels" :
						Attribute(row, "metrics")		? "metrics" :
						Attribute(row, "failure")		? "failure" :
						Attribute(row, "signature")		? "signature" :
														  NULL;

	if (given)
		Refuse("Say it in the definition.",
			   psprintf("a format with a definition takes no %s argument", given));
}

/* The format lives in the current memory context. */
UserFormat *
BuildUserFormat(HeapTupleHeader row)
{
	UserFormat *own = palloc0(sizeof(UserFormat));
	const char *description = TextAttribute(row, "description");

	own->format = (Format){.name = TextAttribute(row, "name"), .description = "defined by a user"};
	own->definition = TextAttribute(row, "definition");
	own->decimal_comma = DatumGetBool(Attribute(row, "decimal_comma"));
	CheckName(own->format.name);
	if (own->definition)
	{
		RefusePatternArguments(row);
		BuildFromText(own);
		SkimDefinition(own);
	}
	else
		BuildFromPatterns(own, row);
	if (own->signatures == NIL && own->format.signatures[0] == NULL)
		GuessSignatures(own);
	if (description)
		own->format.description = description;
	return own;
}

/* Gives it its description and signatures alone. Most are never used, and compiling takes time. */
UserFormat *
ListBuiltInFormat(const char *name, const char *definition)
{
	UserFormat *own = palloc(sizeof(UserFormat));

	*own =
		(UserFormat){{.name = name, .memory = TopMemoryContext}, definition, .is_built_in = true};
	SkimDefinition(own);
	return own;
}

/* Makes a format ready to read with, and returns it. An error leaves it as it was. */
Format *
CompleteFormat(Format *format)
{
	MemoryContext caller;
	UserFormat built;

	if (format->rules)
		return format;
	caller = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "benchlog format", ALLOCSET_DEFAULT_SIZES));
	built = *AsUserFormat(format);
	BuildFromText(&built);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(built.format.memory, TopMemoryContext);
	*(UserFormat *) format = built;
	return format;
}
