/* Finds the keywords of patterns, and looks for all of them at once. */
#include "postgres.h"

#include <ctype.h>

#include "parse/patterns.h"

/*
 * The text is sampled in words of four bytes, side by side. Wherever a keyword of seven bytes
 * stands, one of its four words falls on such a sample.
 */
#define WORD_SIZE 4
#define MIN_KEYWORD (2 * WORD_SIZE - 1)
#define HASH_BITS 14

typedef struct Word
{
	uint8 pattern;
	uint8 next; /* with the same hash, or 0 */
	int offset; /* within the keyword */
} Word;

struct PatternSet
{
	MemoryContext memory;
	int count;
	uint64 without_keyword;
	const char *patterns[MAX_PATTERNS];
	Regex *regexes[MAX_PATTERNS];
	Slice keywords[MAX_PATTERNS];
	Word words[1 + MAX_PATTERNS * WORD_SIZE];
	uint8 first_word[1 << HASH_BITS];
};

static inline uint32
HashWord(const char *text)
{
	uint32 word;

	memcpy(&word, text, WORD_SIZE);
	return (word * 0x9E3779B1U) >> (32 - HASH_BITS);
}

/* Given a class's opening bracket, finds its closing one. */
static const char *
EndOfClass(const char *p)
{
	p += p[1] == '^' ? 2 : 1;
	do
	{
		if (*p == '\\' && p[1])
			p++;
		else if (p[0] == '[' && p[1] == ':' && strstr(p, ":]"))
			p = strstr(p, ":]") + 1;
	} while (*p && *++p && *p != ']');
	return *p ? p : p - 1;
}

/* Whether the syntax at p could make plain text mean something else, or make it optional. */
static bool
DefeatsKeywords(const char *p, int depth)
{
	if (p[0] == '\\')
		return isalnum((unsigned char) p[1]) && !strchr("AbBdDhHKrRsStwWzZ", p[1]);
	if (p[0] == '(' && p[1] == '?')
	{
		size_t options = strspn(p + 2, "imnsxJU^-");

		return p[2] == '#' ||
			   (options > 0 && (p[2 + options] == ')' || memchr(p + 2, 'x', options)));
	}
	return (p[0] == '(' && p[1] == '*') || (p[0] == '|' && depth == 0);
}

/* The longest run of plain text outside all groups; none if in doubt. */
static Slice
FindKeyword(const char *pattern)
{
	Slice longest = NO_SLICE;
	char *run = palloc(strlen(pattern) + 1);
	int len = 0;
	int depth = 0;

	for (const char *p = pattern; *p; p++)
	{
		bool plain =
			*p == '\\' ? p[1] && !isalnum((unsigned char) p[1]) : !strchr("^$.[()|?*+{", *p);

		if (DefeatsKeywords(p, depth))
			return NO_SLICE;

		if (*p == '\\' && p[1])
			p++;
		else if (*p == '[')
			p = EndOfClass(p);
		else if (*p == '{')
			p += strspn(p + 1, "0123456789, }");
		else
			depth += (*p == '(') - (*p == ')');

		if (plain && depth == 0 && (p[1] == '\0' || !strchr("?*{", p[1])))
		{
			run[len++] = *p;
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

PatternSet *
NewPatternSet(void)
{
	PatternSet *set = palloc0(sizeof(PatternSet));

	set->memory = CurrentMemoryContext;
	return set;
}

/* Returns the pattern's index, or -1 if the set is full. Call it in the set's memory context. */
int
AddPattern(PatternSet *set, const char *pattern)
{
	int index = set->count;
	Slice keyword;

	if (index == MAX_PATTERNS)
		return -1;

	keyword = FindKeyword(pattern);
	set->count++;
	set->patterns[index] = pattern;
	set->keywords[index] = keyword;
	if (keyword.len < MIN_KEYWORD)
	{
		set->without_keyword |= UINT64CONST(1) << index;
		return index;
	}

	for (int i = 0; i < WORD_SIZE; i++)
	{
		int offset = (keyword.len - MIN_KEYWORD) / 2 + i;
		uint8 *first = &set->first_word[HashWord(keyword.data + offset)];
		int word = 1 + index * WORD_SIZE + i;

		set->words[word] = (Word){.pattern = index, .next = *first, .offset = offset};
		*first = word;
	}
	return index;
}

static pg_noinline uint64
KeywordsAt(const PatternSet *set, Slice text, int position, int word)
{
	uint64 found = 0;

	for (; word != 0; word = set->words[word].next)
	{
		Slice keyword = set->keywords[set->words[word].pattern];
		int start = position - set->words[word].offset;

		if (start >= 0 && start + keyword.len <= text.len &&
			memcmp(text.data + start, keyword.data, keyword.len) == 0)
			found |= UINT64CONST(1) << set->words[word].pattern;
	}
	return found;
}

/* A bit for each pattern that may match somewhere in the text. */
uint64
CandidatePatterns(const PatternSet *set, Slice text)
{
	uint64 candidates = set->without_keyword;

	for (int position = 0; position + WORD_SIZE <= text.len; position += WORD_SIZE)
	{
		int word = set->first_word[HashWord(text.data + position)];

		if (unlikely(word != 0))
			candidates |= KeywordsAt(set, text, position, word);
	}
	return candidates;
}

Regex *
PatternRegex(PatternSet *set, int index)
{
	if (set->regexes[index] == NULL)
		set->regexes[index] = CompileRegex(set->patterns[index], set->memory);
	return set->regexes[index];
}
