/* What the finders of secrets share. */
#ifndef BENCHLOG_MASKER_H
#define BENCHLOG_MASKER_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

#include "input/slice.h"

/* A secret is judged by so many of its first bytes, which keeps the search linear. */
#define JUDGED_SIZE 128

typedef struct Masker
{
	char *start;
	char *end;
	char *done;		 /* the end of the last secret */
	StringInfo copy; /* if set, it has the text up to there, with three stars for each secret */
	bool has_changed;
	const char *last_clue;
	List *headings; /* names that may head a column of secrets, in order */
} Masker;

/* A word that calls for a closer look, and what its finder needs to know about it. */
typedef struct Clue
{
	const char *word;
	void (*look)(Masker *masker, char *at, const struct Clue *clue);
	int kind;
	int min_length;
} Clue;

/* What a word says of a name that ends in it. */
typedef enum NameKind
{
	NAMES_PASSWORD,
	NAMES_SECRET,
	NAMES_SECRET_OR_COUNT,
	NAMES_TOKEN,
	NAMES_KEY,
	NAMES_PASS,
	NAMES_PROOF
} NameKind;

typedef enum PrefixKind
{
	ONLY_TOKENS_START_SO,
	NAMES_START_SO_TOO,
	TOKEN_MAY_HAVE_DOTS,
	TOKEN_HAS_DOTS
} PrefixKind;

extern void MaskSpan(Masker *masker, char *start, char *end);
extern void MaskPassword(Masker *masker, char *value);
extern bool LooksRandom(Slice text);

extern void MaskNamedValue(Masker *masker, char *at, const Clue *clue);
extern void MaskFlagPassword(Masker *masker, char *at, const Clue *clue);
extern void MaskPrefixedToken(Masker *masker, char *at, const Clue *clue);
extern void MaskBearerToken(Masker *masker, char *at, const Clue *clue);
extern void MaskUrlPassword(Masker *masker, char *at, const Clue *clue);
extern void MaskPrivateKey(Masker *masker, char *at, const Clue *clue);

/* Outside the text there are line ends. */
static inline char
CharAt(const Masker *masker, const char *p, int offset)
{
	return offset >= masker->start - p && offset < masker->end - p ? p[offset] : '\n';
}

static inline bool
IsUpper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool
IsLower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool
IsAlphanumeric(char c)
{
	return IsLower(c) || IsUpper(c) || IsDigit(c);
}

static inline bool
IsOneOf(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

static inline bool
EndsLine(char c)
{
	return c == '\n' || c == '\r';
}

/* No unquoted secret runs past these, so masking one never changes the shape of JSON. */
static inline bool
EndsWord(char c)
{
	return (unsigned char) c <= ' ' || c == '"' || c == '\'' || c == '\\' || c == '`';
}

static inline bool
IsMasked(Slice text)
{
	for (int i = 0; i < text.len; i++)
	{
		if (text.data[i] != '*')
			return false;
	}
	return text.len > 0;
}

static inline bool
HasWordAt(const Masker *masker, const char *at, const char *lower_case)
{
	for (int i = 0; lower_case[i]; i++)
	{
		char c = CharAt(masker, at, i);

		if ((IsUpper(c) ? c - 'A' + 'a' : c) != lower_case[i])
			return false;
	}
	return true;
}

static inline char *
SkipBlanks(const Masker *masker, char *p)
{
	while (p < masker->end && IsBlank(*p))
		p++;
	return p;
}

/* For the few secrets that stand on a later line, as in a list in indented JSON. */
static inline char *
SkipSpace(const Masker *masker, char *p)
{
	while (p < masker->end && (IsBlank(*p) || EndsLine(*p)))
		p++;
	return p;
}

static inline char *
JudgedEnd(const Masker *masker, char *start)
{
	return start + Min(masker->end - start, JUDGED_SIZE);
}

#endif
