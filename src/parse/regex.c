/*
 * The only file that calls PCRE2.
 *
 * PCRE2 cannot be interrupted, and its own limit bounds little: it starts again at each position,
 * and counts a run over any number of bytes as one step. So a pattern runs unwatched only on short
 * lines and for a few steps. Beyond that, a second copy of it runs, which calls back before each
 * item so that we can count its work and notice a cancel.
 */
#include "postgres.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/input_limits.h"
#include "input/server_text.h"
#include "parse/regex.h"

#define MATCH_MEMORY (8 * MEGABYTE)
#define UNWATCHED_LINE 1024
#define UNWATCHED_STEPS 500

/* Running over this many bytes takes about as long as a call back. */
#define BYTES_PER_STEP 4

typedef struct Program
{
	pcre2_code *code;
	bool has_run;
	bool is_jit;
} Program;

struct Regex
{
	Program unwatched;
	Program watched; /* compiled when first needed */
	pcre2_match_data *data;
	size_t *offsets;
	int group_count;
	const char **group_names; /* by number, with NULL for a group that has none */
	const char *pattern;
	MemoryContextCallback cleanup;
};

typedef struct Watch
{
	int64 work_left; /* in bytes */
	int64 position;
} Watch;

static pcre2_compile_context *compile_settings;
static pcre2_match_context *unwatched_limits;
static pcre2_match_context *watched_limits;

/* For what the library allocates. */
static void *
Allocated(void *pointer)
{
	if (pointer == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	return pointer;
}

static void
SetUpLibrary(void)
{
	compile_settings = Allocated(pcre2_compile_context_create(NULL));
	pcre2_set_newline(compile_settings, PCRE2_NEWLINE_ANYCRLF);

	unwatched_limits = Allocated(pcre2_match_context_create(NULL));
	pcre2_set_match_limit(unwatched_limits, UNWATCHED_STEPS);
	pcre2_set_heap_limit(unwatched_limits, MATCH_MEMORY / 1024);
	pcre2_jit_stack_assign(unwatched_limits, NULL,
						   pcre2_jit_stack_create(32768, MATCH_MEMORY, NULL));

	watched_limits = Allocated(pcre2_match_context_copy(unwatched_limits));
	pcre2_set_match_limit(watched_limits, PG_UINT32_MAX);
}

static void
FreeRegex(void *argument)
{
	Regex *regex = argument;

	pcre2_match_data_free(regex->data);
	pcre2_code_free(regex->unwatched.code);
	pcre2_code_free(regex->watched.code);
}

/* The position is in characters, and in the pattern as its author wrote it. */
static void
RefusePattern(const char *pattern, size_t offset, int error)
{
	size_t start = SliceStartsWith(SliceOf(pattern), UNICODE_PATTERN) ? strlen(UNICODE_PATTERN) : 0;
	PCRE2_UCHAR cause[256];
	int position = 1;

	for (size_t i = start; i < offset; i += pg_utf_mblen((const unsigned char *) pattern + i))
		position++;
	pcre2_get_error_message(error, cause, sizeof(cause));
	ereport(ERROR, (errcode(ERRCODE_INVALID_REGULAR_EXPRESSION),
					errmsg("invalid pattern at position %d: %s", position, (char *) cause),
					errdetail("The pattern is: %s", ServerString(pattern + start))));
}

static pcre2_code *
Compile(const char *pattern, uint32 options)
{
	size_t offset;
	int error;
	pcre2_code *code =
		pcre2_compile((PCRE2_SPTR) pattern, PCRE2_ZERO_TERMINATED,
					  options | PCRE2_MULTILINE | PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C, &error,
					  &offset, compile_settings);

	if (code == NULL)
		RefusePattern(pattern, offset, error);
	return code;
}

/* The names point into the compiled pattern. */
static const char **
ListGroupNames(const Regex *regex, MemoryContext owner)
{
	const char **names = MemoryContextAllocZero(owner, (regex->group_count + 1) * sizeof(char *));
	PCRE2_SPTR entry;
	uint32 count;
	uint32 entry_size;

	pcre2_pattern_info(regex->unwatched.code, PCRE2_INFO_NAMECOUNT, &count);
	pcre2_pattern_info(regex->unwatched.code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
	pcre2_pattern_info(regex->unwatched.code, PCRE2_INFO_NAMETABLE, &entry);
	for (uint32 i = 0; i < count; i++, entry += entry_size)
		names[entry[0] << 8 | entry[1]] = (const char *) entry + 2;
	return names;
}

/* The regex lives as long as its owner. ^ and $ match at every line of a subject. */
Regex *
CompileRegex(const char *pattern, MemoryContext owner)
{
	Regex *regex = MemoryContextAllocZero(owner, sizeof(Regex));

	if (watched_limits == NULL)
		SetUpLibrary();
	regex->cleanup = (MemoryContextCallback){.func = FreeRegex, .arg = regex};
	MemoryContextRegisterResetCallback(owner, &regex->cleanup);

	regex->pattern = MemoryContextStrdup(owner, pattern);
	regex->unwatched.code = Compile(pattern, 0);
	regex->data = Allocated(pcre2_match_data_create_from_pattern(regex->unwatched.code, NULL));
	regex->offsets = pcre2_get_ovector_pointer(regex->data);
	regex->group_count = (int) pcre2_get_ovector_count(regex->data) - 1;
	regex->group_names = ListGroupNames(regex, owner);
	return regex;
}

/* Matching does this when it must. It fails for a pattern that is only just within PCRE2's size. */
void
PrepareForLongMatches(Regex *regex)
{
	if (regex->watched.code == NULL)
		regex->watched.code = Compile(regex->pattern, PCRE2_AUTO_CALLOUT);
}

/* A pattern can ask for the interpreter, in which case compiling succeeds and makes nothing. */
static pg_noinline void
MakeMachineCode(Program *program)
{
	size_t size = 0;

	pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE);
	pcre2_pattern_info(program->code, PCRE2_INFO_JITSIZE, &size);
	program->is_jit = size > 0;
	program->has_run = true;
}

static inline int
Run(Regex *regex, Program *program, Slice subject, int start, pcre2_match_context *limits)
{
	if (unlikely(!program->has_run))
		MakeMachineCode(program);
	return (program->is_jit ? pcre2_jit_match : pcre2_match)(
		program->code, (PCRE2_SPTR) subject.data, subject.len, start, 0, regex->data, limits);
}

/* An error must not be thrown through the library, so this only stops the match. */
static int
WatchStep(pcre2_callout_block *step, void *argument)
{
	Watch *watch = argument;
	int64 position = (int64) step->current_position;

	watch->work_left -= BYTES_PER_STEP + Max(position - watch->position, 0);
	watch->position = position;
	if (watch->work_left < 0)
		return PCRE2_ERROR_MATCHLIMIT;
	if (unlikely(INTERRUPTS_PENDING_CONDITION()) && (QueryCancelPending || ProcDiePending) &&
		INTERRUPTS_CAN_BE_PROCESSED())
		return PCRE2_ERROR_CALLOUT;
	return 0;
}

static pg_noinline int
RunWatched(Regex *regex, Slice subject, int start)
{
	int64 steps = MAX_MATCH_STEPS + (int64) MATCH_STEPS_PER_BYTE * subject.len;
	Watch watch = {.work_left = steps * BYTES_PER_STEP};
	int result;

	PrepareForLongMatches(regex);
	pcre2_set_callout(watched_limits, WatchStep, &watch);
	while ((result = Run(regex, &regex->watched, subject, start, watched_limits)) ==
		   PCRE2_ERROR_CALLOUT)
		CHECK_FOR_INTERRUPTS();
	return result;
}

static inline bool
HasLongLine(Slice text)
{
	while (text.len > UNWATCHED_LINE)
	{
		const char *line_end = memrchr(text.data, '\n', UNWATCHED_LINE);

		if (line_end == NULL)
			return true;
		text = SliceBetween(line_end + 1, SliceEnd(text));
	}
	return false;
}

/* Searches from byte start on. The groups are valid until this regex is used again. */
MatchResult
MatchRegex(Regex *regex, Slice subject, int start, Groups *groups)
{
	int count = PCRE2_ERROR_MATCHLIMIT;

	CHECK_FOR_INTERRUPTS();
	if (!HasLongLine(subject))
		count = Run(regex, &regex->unwatched, subject, start, unwatched_limits);
	if (unlikely(count == PCRE2_ERROR_MATCHLIMIT))
		count = RunWatched(regex, subject, start);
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
	return regex->group_names[group];
}
