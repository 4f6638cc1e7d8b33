/* PCRE2, in byte mode by default, compiled to machine code where the platform allows. */
#ifndef BENCHLOG_REGEX_H
#define BENCHLOG_REGEX_H

#include "input/slice.h"

/* A pattern that starts with this matches characters, not bytes. Its subjects must be valid. */
#define UNICODE_PATTERN "(*UTF)(*UCP)"

typedef struct Regex Regex;

typedef enum MatchResult
{
	MATCH_NONE,
	MATCH_FOUND,
	MATCH_GAVE_UP /* it hit a limit, which says nothing about the text */
} MatchResult;

/* Where a regex keeps the groups of its last match. */
typedef struct Groups
{
	const char *subject;
	const size_t *offsets;
} Groups;

extern Regex *CompileRegex(const char *pattern, MemoryContext owner);
extern void PrepareForLongMatches(Regex *regex);
extern MatchResult MatchRegex(Regex *regex, Slice subject, int start, Groups *groups);
extern bool MatchConstant(Regex **cache, const char *pattern, Slice subject, Groups *groups);
extern int GroupCount(const Regex *regex);
extern const char *GroupName(const Regex *regex, int group);

/* Group 0 is the whole match. One that took no part in it gives NO_SLICE. */
static inline Slice
GroupText(const Groups *groups, int group)
{
	size_t start = groups->offsets[2 * group];

	if (group > 0 && start == ~(size_t) 0)
		return NO_SLICE;
	return (Slice){groups->subject + start, (int) (groups->offsets[2 * group + 1] - start)};
}

#endif
