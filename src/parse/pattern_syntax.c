/* Reads just enough of PCRE2's syntax. Whether a pattern is valid is for PCRE2 to say. */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"

#include "parse/pattern_syntax.h"
#include "parse/regex.h"

#define OPTION_LETTERS "aimnrsxDJPSTUW^-"

static inline bool
StartsWith(const char *p, const char *prefix)
{
	return *p == *prefix && strncmp(p, prefix, strlen(prefix)) == 0;
}

/* What follows the next occurrence of the closer, or else the pattern's end. */
static const char *
SkipPast(const char *p, const char *closer)
{
	const char *found = strstr(p, closer);

	return found ? found + strlen(closer) : p + strlen(p);
}

static const char *
SkipCharacter(const char *p)
{
	if (!IS_HIGHBIT_SET(*p))
		return p + (*p != '\0');
	return p + strnlen(p, pg_utf_mblen((const unsigned char *) p));
}

static const char *
SkipEscape(const char *p)
{
	if (p[1] == 'Q')
		return SkipPast(p + 2, "\\E");
	if (p[1] && strchr("pP", p[1]) && p[2] == '{')
		return SkipPast(p, "}");
	return SkipCharacter(p + (p[1] == 'c' ? 2 : 1));
}

/* The length of a name such as [:alpha:] at p, or 0. */
static size_t
PosixClassLength(const char *p)
{
	size_t len = StartsWith(p, "[:") ? 2 + strspn(p + 2, "^abcdefghijklmnopqrstuvwxyz<>") : 0;

	return len > 0 && StartsWith(p + len, ":]") ? len + 2 : 0;
}

/* Empty quotations count for nothing, wherever they stand. */
static const char *
SkipEmptyQuotes(const char *p)
{
	while (StartsWith(p, "\\E") || StartsWith(p, "\\Q\\E"))
		p = SkipEscape(p);
	return p;
}

static const char *
SkipClass(const char *p)
{
	p = SkipEmptyQuotes(p + 1);
	p = SkipEmptyQuotes(p + (*p == '^'));
	p += *p == ']';
	while (*p && *p != ']')
		p = *p == '\\' ? SkipEscape(p) : p + Max(PosixClassLength(p), 1);
	return p + (*p == ']');
}

/* Skips a character, escape, class, count or comment, or a group's opening and its options. */
static const char *
SkipToken(const char *p)
{
	if (*p == '\\')
		return SkipEscape(p);
	if (*p == '[')
		return SkipClass(p);
	if (*p == '{')
	{
		p += 1 + strspn(p + 1, "0123456789, ");
		return p + (*p == '}');
	}
	if (p[0] == '(' && p[1] == '?')
		return p[2] == '#' ? SkipPast(p, ")") : p + 2 + strspn(p + 2, OPTION_LETTERS);
	return SkipCharacter(p);
}

/* Whether the token could make plain text mean something else, or make it optional. */
static bool
DefeatsKeywords(const char *p, const char *next, int depth)
{
	if (p[0] == '\\')
		return isalnum((unsigned char) p[1]) && !strchr("AbBdDhHKpPrRsStvVwWXzZ", p[1]);
	if (StartsWith(p, "(?"))
	{
		size_t turned_on = Min(strcspn(p, "-"), (size_t) (next - p));

		return p[2] == '#' || p[2] == 'C' || memchr(p, 'x', turned_on) ||
			   (depth == 0 && *next == ')');
	}
	return StartsWith(p, "(*") || (p[0] == '|' && depth == 0);
}

/* The character that a token stands for, if it is plain text. */
static Slice
PlainText(const char *p, const char *next)
{
	if (*p == '\\')
		return isalnum((unsigned char) p[1]) ? NO_SLICE : SliceBetween(p + 1, next);
	return strchr("^$.[()|?*+{", *p) ? NO_SLICE : SliceBetween(p, next);
}

/* The longest run of plain text outside all groups; none if in doubt. */
Slice
FindKeyword(const char *pattern)
{
	Slice longest = NO_SLICE;
	char *run = palloc(strlen(pattern) + 1);
	int len = 0;
	int depth = 0;

	if (StartsWith(pattern, UNICODE_PATTERN))
		pattern += strlen(UNICODE_PATTERN);
	for (const char *p = pattern, *next; *p; p = next)
	{
		Slice plain;

		next = SkipToken(p);
		if (DefeatsKeywords(p, next, depth))
			return NO_SLICE;
		depth += (*p == '(') - (*p == ')');
		plain = depth == 0 ? PlainText(p, next) : NO_SLICE;

		/* The letter of \pL is no text. */
		if (p[0] == '\\' && next == p + 2 && strchr("pP", p[1]))
			next = SkipCharacter(next);

		if (plain.len > 0 && (*next == '\0' || !strchr("?*{", *next)))
		{
			memcpy(run + len, plain.data, plain.len);
			len += plain.len;
			if (len > longest.len)
				longest = (Slice){run, len};
		}
		else
		{
			run += len;
			len = 0;
		}
	}
	return longest;
}

static bool
StartsWithWord(const char *p)
{
	int letters = 0;

	while (isalpha((unsigned char) p[letters]))
		letters++;
	return letters >= 3;
}

/* Replaces each ^ that stands for the start of a line, except where only a fixed length may. */
char *
ReplaceLineStarts(const char *pattern, const char *usually, const char *before_word)
{
	StringInfoData result;
	int lookbehind_depth = 0;

	initStringInfo(&result);
	for (const char *p = pattern, *next; *p; p = next)
	{
		next = SkipToken(p);
		if (StartsWith(p, "(?<=") || StartsWith(p, "(?<!"))
			lookbehind_depth++;
		else if (lookbehind_depth > 0 && !StartsWith(p, "(?#"))
			lookbehind_depth += (*p == '(') - (*p == ')');

		if (*p == '^' && lookbehind_depth == 0)
			appendStringInfoString(&result, StartsWithWord(next) ? before_word : usually);
		else
			appendBinaryStringInfo(&result, p, (int) (next - p));
	}
	return result.data;
}
