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

void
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

void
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
void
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
