/* Turns a user's patterns into rules and signatures. */
#include "postgres.h"

#include "user/builder.h"
#include "parse/pattern_syntax.h"
#include "parse/patterns.h"

/*
 * What ^ stands for. Unlike LINE_START it gives prefixes back, since a user's own text may look
 * like one, and it leaves indentation to the pattern. Before a word, which shows where the line's
 * own text starts, it is quicker to try with no prefix first.
 */
#define USER_LINE_START(repeat) "(?-ixU:\\A(?:\\h*+(?>" ANY_PREFIX ")(?:(?<!\\h)\\h)?+)" repeat ")"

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

	field->is_given = true;
	rule->has_figures |= field->role == FIELD_FIGURE;
	rule->names_benchmark |= field->role == FIELD_BENCHMARK;
	rule->names_experiment |= field->role == FIELD_BENCHMARK || field->role == FIELD_PARAM;
	rule->gives_status |= field->role == FIELD_STATUS;
}

Regex *
CompileWritten(const char *written)
{
	return CompileRegex(psprintf(UNICODE_PATTERN "%s", written), CurrentMemoryContext);
}

/* The pattern is compiled as written first, so that an error gives a position in the user's own
 * text. */
Regex *
CheckPattern(const Builder *builder, const char *written)
{
	Regex *regex = CompileWritten(written);

	if (*written == '\0')
		Refuse(NULL, "a pattern must not be empty");
	if (!builder->own->is_built_in)
		PrepareForLongMatches(CompileRegex(EnginePattern(written), CurrentMemoryContext));
	return regex;
}

bool
RuleHasGroup(const UserRule *rule, const char *name)
{
	for (int group = 1; group <= GroupCount(rule->regex); group++)
	{
		if (SliceIs(SliceOf(GroupName(rule->regex, group)), name))
			return true;
	}
	return false;
}

void
ReadPattern(Builder *builder, UserRule *rule, const char *written, bool is_failure)
{
	Regex *regex = CheckPattern(builder, written);

	*rule = (UserRule){
		.written = written, .regex = regex, .is_failure = is_failure, .gives_status = is_failure};
	rule->fields = palloc(GroupCount(regex) * sizeof(FieldGroups));
	for (int group = 1; group <= GroupCount(regex); group++)
	{
		const char *name = GroupName(regex, group);

		if (builder->own->definition && SliceIs(SliceOf(name), "cells"))
			rule->cells_group = group;
		else if (name && strcmp(name, "malformed") != 0)
			AddGroup(rule, FieldNamed(builder, name), group);
	}
	if (rule->field_count == 0 && !is_failure && !builder->own->definition)
		Refuse("Name what it should capture, as in (?<value>\\S+).",
			   psprintf("pattern has no named group: %s", written));

	for (int i = 0; i < rule->field_count; i++)
		rule->fields[i].field->of_benchmark |= rule->has_figures || rule->names_benchmark;
	builder->own->holds_rows |= rule->gives_status && !rule->has_figures;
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

static Rule
RuleOfText(const UserRule *rule)
{
	bool reads_on = rule->kind == ON_XML || rule->cell_style == CELLS_CSV;
	const char *pattern = !rule->starts_line ? EnginePattern(rule->written) :
						  *rule->written	 ? psprintf("%s|%s", JSON_START, rule->written) :
											   JSON_START;

	return (Rule){pattern, .shares_line = rule->shares_line && !reads_on, .reads_on = reads_on,
				  .within = rule->within, .decimals = rule->decimals};
}

/* The rules of a definition's text keep their order, and say themselves where a run begins. */
void
MakeRules(Builder *builder)
{
	const UserFormat *own = builder->own;
	Format *format = &builder->own->format;

	format->rules = builder->rules = palloc(builder->rule_count * sizeof(Rule));
	for (Phase phase = HEADINGS; phase < PHASE_COUNT; phase++)
	{
		for (int i = 0; i < builder->rule_count; i++)
		{
			const UserRule *rule = &own->rules[i];
			Rule *made = &builder->rules[format->rule_count];

			if (phase != (own->definition ? HEADINGS : PhaseOf(rule)))
				continue;
			*made = own->definition ? RuleOfText(rule) :
									  (Rule){EnginePattern(rule->written),
											 .starts_run = phase == HEADINGS, .shares_line = true};
			made->tag = i;
			made->number = i + 1;
			format->rule_count++;
		}
	}
}

/* A definition's signature may span lines, as those of JSON must, unless it has a ^. */
void
AddSignature(UserFormat *own, const char *written)
{
	char *pattern = EnginePattern(written);
	int count = 0;

	while (count < MAX_SIGNATURES && own->format.signatures[count])
		count++;
	if (own->definition && count < MAX_SIGNATURES && !strstr(pattern, "\\A"))
		own->format.signatures[count] = pattern;
	else
		own->signatures = lappend(own->signatures, pattern);
}

/* A vague pattern would claim lines of other tools' logs, and be tried on all of them. */
void
GuessSignatures(UserFormat *own)
{
	for (int i = 0; i < own->format.rule_count; i++)
	{
		const UserRule *rule = &own->rules[own->format.rules[i].tag];
		char *pattern = unconstify(char *, own->format.rules[i].pattern);
		bool is_result = rule->kind == ON_HEADER || rule->kind == ON_XML ||
						 (rule->kind == ON_LINE && rule->has_figures);

		if (is_result && HasKeyword(pattern))
			own->signatures = lappend(own->signatures, pattern);
		else if (is_result || rule->kind == ON_JSON ||
				 (rule->kind == ON_LINE && rule->names_benchmark))
			own->last_resorts = lappend(own->last_resorts, pattern);
	}
}
