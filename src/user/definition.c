/* Reads the text of a definition: its lines, its declarations and the heads of its rules. */
#include "postgres.h"

#include "user/builder.h"
#include "parse/json_figures.h"

#define END_OF_TEXT (-1)
#define MAX_SECTIONS 30

/* Lines */

static Slice
TakeRawLine(Builder *builder)
{
	Slice line = {builder->unread, (int) strcspn(builder->unread, "\n")};

	builder->unread = SliceEnd(line) + (*SliceEnd(line) == '\n');
	builder->lines_read++;
	while (line.len > 0 && (IsBlank(line.data[line.len - 1]) || line.data[line.len - 1] == '\r'))
		line.len--;
	return line;
}

static bool
IsContinued(Slice line)
{
	int backslashes = 0;

	while (backslashes < line.len && line.data[line.len - 1 - backslashes] == '\\')
		backslashes++;
	return backslashes % 2 == 1;
}

/* Moves to the next line that is no comment. Depth counts from that of the first line. */
static void
NextDefinitionLine(Builder *builder)
{
	Slice line = NO_SLICE;
	Slice text = NO_SLICE;

	while (text.len == 0 || text.data[0] == '#')
	{
		if (*builder->unread == '\0')
		{
			builder->indent = END_OF_TEXT;
			builder->next = "";
			return;
		}
		line = TakeRawLine(builder);
		text = TrimSlice(line);
	}
	if (builder->line_number == 0)
		builder->margin = line.len - text.len;
	builder->line_number = builder->lines_read;
	builder->indent = Max(line.len - text.len - builder->margin, 0);
	while (IsContinued(text) && *builder->unread)
	{
		Slice more = TrimSlice(TakeRawLine(builder));

		text = SliceOf(psprintf("%.*s%.*s", text.len - 1, text.data, more.len, more.data));
	}
	builder->next = SliceToString(text);
}

static void
StartText(Builder *builder)
{
	builder->unread = builder->own->definition;
	builder->line_number = builder->lines_read = 0;
	NextDefinitionLine(builder);
}

/* Also moves to the next line. */
void
ExpectEnd(Builder *builder)
{
	if (!AtEnd(builder))
		RefuseNext(builder, "the end of the line");
	NextDefinitionLine(builder);
}

static const char *
TakeRest(Builder *builder)
{
	const char *rest = AtEnd(builder) ? "" : builder->next;

	builder->next = "";
	return rest;
}

/* Up to a blank or comma, unless it is in double quotes. NULL at a comma or the end. */
char *
TakeWord(Builder *builder)
{
	char *word = TakeQuoted(builder, '"');
	size_t len = strcspn(builder->next, ", \t");

	if (word || len == 0)
		return word;
	builder->next += len;
	return pnstrdup(builder->next - len, len);
}

static List *
TakeWords(Builder *builder, List *words)
{
	do
	{
		char *word = TakeWord(builder);

		if (word == NULL)
			RefuseNext(builder, "a name");
		words = lappend(words, word);
	} while (Take(builder, ","));
	return words;
}

/* Sections */

int
SectionBit(Builder *builder, const char *name, bool is_entered)
{
	int index = 0;

	while (index < list_length(builder->sections) &&
		   strcmp(list_nth(builder->sections, index), name) != 0)
		index++;
	if (index == list_length(builder->sections))
	{
		CheckLimit(index, MAX_SECTIONS, "sections and tables");
		builder->sections = lappend(builder->sections, pstrdup(name));
	}
	builder->entered_sections |= is_entered << index;
	return 1 << index;
}

static int
TakeSections(Builder *builder)
{
	int bits = 0;

	do
		bits |= SectionBit(builder, ExpectName(builder), false);
	while (Take(builder, ","));
	return bits;
}

static void
CheckSections(const Builder *builder)
{
	for (int i = 0; i < list_length(builder->sections); i++)
	{
		if (!(builder->entered_sections & (1 << i)))
			Refuse(NULL, psprintf("no rule enters the section \"%s\"",
								  (char *) list_nth(builder->sections, i)));
	}
}

/* Declarations */

static void
ReadIgnoredKeys(Builder *builder)
{
	List *keys = TakeWords(builder, NIL);
	int needed_for = NEVER_NEEDED;
	ListCell *cell;

	if (Take(builder, "unless"))
	{
		while (++needed_for < MEASUREMENT_WIDTH &&
			   !Take(builder, measurement_columns[needed_for].name))
			;
		if (needed_for == MEASUREMENT_WIDTH)
			RefuseNext(builder, "a column of the measurements");
	}
	foreach(cell, keys)
	{
		OptionalKey *key = palloc(sizeof(OptionalKey));

		*key = (OptionalKey){lfirst(cell), needed_for};
		builder->own->ignored_keys = lappend(builder->own->ignored_keys, key);
	}
}

static void
ReadDefaults(Builder *builder)
{
	do
	{
		char *name = TakeQuoted(builder, '"');
		char *value;

		name = name ? name : ExpectName(builder);
		Expect(builder, "=");
		value = TakeQuoted(builder, '\'');
		value = value ? value : TakeWord(builder);
		if (value == NULL)
			RefuseNext(builder, "a value");
		builder->defaults = lappend(builder->defaults, psprintf("%s=%s", name, value));
	} while (Take(builder, ","));
}

static void
ReadDeclaration(Builder *builder)
{
	UserFormat *own = builder->own;

	if (Take(builder, "metric"))
		DeclareMetrics(builder);
	else if (Take(builder, "context"))
		builder->context = TakeWords(builder, builder->context);
	else if (Take(builder, "labels"))
		builder->labels = TakeWords(builder, builder->labels);
	else if (Take(builder, "default"))
		ReadDefaults(builder);
	else if (Take(builder, "ignore"))
		ReadIgnoredKeys(builder);
	else if (Take(builder, "decimal_comma"))
		own->decimal_comma = true;
	else if (Take(builder, "resumable"))
		own->is_resumable = true;
	else if (Take(builder, "separate"))
		own->format.names_each_result = true;
	else if (Take(builder, "busy"))
		own->format.busy_scopes |= TakeSections(builder);
	else if (Take(builder, "signature"))
		CheckPattern(builder, TakeRest(builder));
	else if (Take(builder, "description"))
		TakeRest(builder);
	else
		RefuseNext(builder, "a declaration or a rule");
	ExpectEnd(builder);
}

/* Rules */

static bool
TakeRuleKind(Builder *builder, RuleKind *kind)
{
	static const char *const words[] = {[ON_LINE] = "line",
										[ON_HEADER] = "table",
										[ON_ROW] = "row",
										[ON_JSON] = "json",
										[ON_XML] = "xml"};

	for (*kind = ON_LINE; *kind <= ON_XML; (*kind)++)
	{
		if (Take(builder, words[*kind]))
			return true;
	}
	return false;
}

static CellStyle
TakeCellStyle(Builder *builder)
{
	static const char *const words[] = {[CELLS_WORDS] = "words",
										[CELLS_WIDE] = "wide",
										[CELLS_ALIGNED] = "aligned",
										[CELLS_MARKDOWN] = "markdown",
										[CELLS_CSV] = "csv"};

	for (CellStyle style = CELLS_WORDS; style <= CELLS_CSV; style++)
	{
		if (Take(builder, words[style]))
			return style;
	}
	RefuseNext(builder, "words, wide, aligned, markdown or csv");
	return CELLS_WORDS;
}

/* Takes the line if it says when or how its rule applies, as opposed to what it does. */
bool
TakeRuleSetting(Builder *builder)
{
	UserRule *rule = builder->rule;
	const char *start = builder->next;
	bool is_assignment = TakeName(builder) && Take(builder, "=");
	int64 decimals = 0;

	builder->next = start;
	if (is_assignment)
		return false;
	if (rule->kind != ON_ROW && Take(builder, "in"))
		rule->within |= TakeSections(builder);
	else if (!ReadsDocuments(rule) && Take(builder, "continue"))
		rule->shares_line = true;
	else if (rule->kind == ON_HEADER && Take(builder, "cells"))
		rule->cell_style = TakeCellStyle(builder);
	else if (rule->kind == ON_HEADER && Take(builder, "section"))
		rule->enters = SectionBit(builder, ExpectName(builder), true);
	else if (Take(builder, "decimals"))
	{
		const char *written = ExpectName(builder);

		if (!ParseInteger(SliceOf(written), &decimals) || decimals > PG_INT8_MAX)
			Refuse(NULL, psprintf("decimals must be a whole number up to %d, not \"%s\"",
								  PG_INT8_MAX, written));
		rule->decimals = (int) decimals;
		rule->has_decimals = true;
	}
	else
		return false;
	ExpectEnd(builder);
	return true;
}

static void
ReadRule(Builder *builder, RuleKind kind)
{
	UserRule *rule = &builder->own->rules[builder->rule_count++];
	bool starts_line = kind == ON_JSON && (AtEnd(builder) || Take(builder, "or after"));
	const char *pattern = TakeRest(builder);

	CheckLimit(builder->rule_count, MAX_DEFINITION_RULES, "rules");
	if (kind == ON_ROW && builder->table == NULL)
		Refuse(NULL, "a row needs a table above it");
	if (*pattern == '\0' && starts_line)
		*rule = (UserRule){.written = pattern};
	else
		ReadPattern(builder, rule, *pattern == '\0' && kind == ON_ROW ? "\\S" : pattern, false);
	rule->kind = kind;
	rule->starts_line = starts_line;
	if (kind == ON_ROW)
	{
		rule->within = builder->table->enters;
		rule->cell_style = builder->table->cell_style;
	}
	builder->rule = rule;
	builder->record_is_groups = kind == ON_LINE || kind == ON_HEADER;

	ExpectEnd(builder);
	ParseRuleBody(builder);
	if (kind == ON_HEADER)
		builder->table = rule;
	if (kind == ON_HEADER && rule->enters == 0)
		rule->enters = SectionBit(builder, psprintf("table %d", builder->rule_count), true);
}

/* For statements that have no line of their own, and so are read like a document's. */
static void
ReadBlock(Builder *builder, UserRule *block)
{
	block->kind = ON_JSON;
	builder->rule = block;
	builder->record_is_groups = false;
	ExpectEnd(builder);
	ParseRuleBody(builder);
}

static void
ReadFinish(Builder *builder)
{
	if (builder->own->finish.has_statements)
		Refuse(NULL, "a definition may have only one finish");
	ReadBlock(builder, &builder->own->finish);
}

static void
ReadProcedure(Builder *builder)
{
	UserRule *procedure = palloc0(sizeof(UserRule));

	procedure->written = ExpectName(builder);
	ReadBlock(builder, procedure);
	builder->procedures = lappend(builder->procedures, procedure);
}

static void
SkipEntry(Builder *builder)
{
	do
		NextDefinitionLine(builder);
	while (builder->indent > 0);
}

static void
NameLine(void *argument)
{
	const Builder *builder = argument;

	if (builder->indent != END_OF_TEXT)
		errcontext("line %d of the definition of format \"%s\"", builder->line_number,
				   builder->own->format.name);
}

/* The declarations are read first, since they say what the names in the rules mean. */
void
ReadDefinition(Builder *builder)
{
	ErrorContextCallback context = {error_context_stack, NameLine, builder};
	UserFormat *own = builder->own;
	RuleKind kind;

	error_context_stack = &context;
	SectionBit(builder, "top", true);
	for (StartText(builder); builder->indent != END_OF_TEXT;)
	{
		if (TakeRuleKind(builder, &kind) || Take(builder, "finish") || Take(builder, "procedure"))
			SkipEntry(builder);
		else
			ReadDeclaration(builder);
	}
	own->rules = palloc((MAX_DEFINITION_RULES + 1) * sizeof(UserRule));
	for (StartText(builder); builder->indent != END_OF_TEXT;)
	{
		if (TakeRuleKind(builder, &kind))
			ReadRule(builder, kind);
		else if (Take(builder, "finish"))
			ReadFinish(builder);
		else if (Take(builder, "procedure"))
			ReadProcedure(builder);
		else
			SkipEntry(builder);
	}
	error_context_stack = context.previous;

	CheckSections(builder);
	if (builder->rule_count == 0)
		Refuse("Start one with line, table, json or xml.", "the definition has no rule");
	own->defaults = palloc0((list_length(builder->defaults) + 1) * sizeof(char *));
	for (int i = 0; i < list_length(builder->defaults); i++)
		own->defaults[i] = list_nth(builder->defaults, i);
}

/* Reads no more than listing and detecting the format needs, and compiles nothing. */
void
SkimDefinition(UserFormat *own)
{
	Builder builder = {.own = own};
	RuleKind kind;

	for (StartText(&builder); builder.indent != END_OF_TEXT; SkipEntry(&builder))
	{
		/* Every session skims all the built-in ones, which declare these before their rules. */
		if (own->is_built_in && (TakeRuleKind(&builder, &kind) || Take(&builder, "procedure")))
			break;
		if (Take(&builder, "signature"))
			AddSignature(own, TakeRest(&builder));
		else if (Take(&builder, "description"))
			own->format.description = pstrdup(TakeRest(&builder));
	}
}
