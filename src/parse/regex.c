/* The only file that calls PCRE2. */
#include "postgres.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "utils/memutils.h"

#include "input/input_limits.h"
#include "input/server_text.h"
#include "parse/regex.h"

#define MATCH_MEMORY (8 * MEGABYTE)

struct Regex
{
	pcre2_code *code;
	pcre2_match_data *data;
	size_t *offsets;
	int group_count;
	bool is_jit;
	MemoryContextCallback cleanup;
};

static pcre2_compile_context *compile_settings;
static pcre2_match_context *match_limits;

static void
OutOfMemory(void)
{
	ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

static void
SetUpLibrary(void)
{
	if (compile_settings == NULL)
		compile_settings = pcre2_compile_context_create(NULL);
	if (compile_settings)
		match_limits = pcre2_match_context_create(NULL);
	if (match_limits == NULL)
		OutOfMemory();

	pcre2_set_newline(compile_settings, PCRE2_NEWLINE_ANYCRLF);
	pcre2_set_match_limit(match_limits, MAX_MATCH_STEPS);
	pcre2_set_heap_limit(match_limits, MATCH_MEMORY / 1024);
	pcre2_jit_stack_assign(match_limits, NULL, pcre2_jit_stack_create(32768, MATCH_MEMORY, NULL));
}

static void
FreeRegex(void *argument)
{
	Regex *regex = argument;

	pcre2_match_data_free(regex->data);
	pcre2_code_free(regex->code);
}

/* The regex lives as long as its owner. ^ and $ match at every line of a subject. */
Regex *
CompileRegex(const char *pattern, MemoryContext owner)
{
	Regex *regex = MemoryContextAllocZero(owner, sizeof(Regex));
	size_t position;
	int error;

	if (match_limits == NULL)
		SetUpLibrary();
	regex->cleanup = (MemoryContextCallback){.func = FreeRegex, .arg = regex};
	MemoryContextRegisterResetCallback(owner, &regex->cleanup);

	regex->code = pcre2_compile((PCRE2_SPTR) pattern, PCRE2_ZERO_TERMINATED,
								PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_NEVER_UTF, &error,
								&position, compile_settings);
	if (regex->code == NULL)
	{
		PCRE2_UCHAR cause[256];

		pcre2_get_error_message(error, cause, sizeof(cause));
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_REGULAR_EXPRESSION),
				 errmsg("invalid pattern at position %d: %s", (int) position + 1, (char *) cause),
				 errdetail("The pattern is: %s", ServerString(pattern))));
	}

	regex->is_jit = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
	regex->data = pcre2_match_data_create_from_pattern(regex->code, NULL);
	if (regex->data == NULL)
		OutOfMemory();
	regex->offsets = pcre2_get_ovector_pointer(regex->data);
	regex->group_count = (int) pcre2_get_ovector_count(regex->data) - 1;
	return regex;
}

/* Searches from byte start on. The groups are valid until this regex is used again. */
MatchResult
MatchRegex(Regex *regex, Slice subject, int start, Groups *groups)
{
	PCRE2_SPTR text = (PCRE2_SPTR) subject.data;
	int count = (regex->is_jit ? pcre2_jit_match : pcre2_match)(
		regex->code, text, subject.len, start, 0, regex->data, match_limits);

	if (count < 0)
		return count == PCRE2_ERROR_NOMATCH ? MATCH_NONE : MATCH_GAVE_UP;

	/* The JIT leaves the groups after the last one set as they were. */
	for (int i = count; i < regex->group_count + 1; i++)
		regex->offsets[2 * i] = PCRE2_UNSET;
	*groups = (Groups){subject.data, regex->offsets};
	return MATCH_FOUND;
}

/* For a pattern written in our source, which is compiled into *cache on first use. */
bool
MatchConstant(Regex **cache, const char *pattern, Slice subject, Groups *groups)
{
	if (*cache == NULL)
		*cache = CompileRegex(pattern, TopMemoryContext);
	return subject.data && MatchRegex(*cache, subject, 0, groups) == MATCH_FOUND;
}

int
GroupCount(const Regex *regex)
{
	return regex->group_count;
}

/* NULL if the group has no name. */
const char *
GroupName(const Regex *regex, int group)
{
	PCRE2_SPTR entry;
	uint32 count;
	uint32 entry_size;

	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
	for (uint32 i = 0; i < count; i++, entry += entry_size)
	{
		if ((entry[0] << 8 | entry[1]) == group)
			return (const char *) entry + 2;
	}
	return NULL;
}
