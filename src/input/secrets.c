/* Looks for the clues to secrets, through colour and wide encodings, and masks what they lead to.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "input/clean.h"
#include "input/secret_columns.h"
#include "input/word_search.h"

#define MASK "***"
#define NOT_ASCII '\x80'

static const Clue clues[] = {
	{"password", MaskNamedValue, NAMES_PASSWORD, 0},
	{"passwd", MaskNamedValue, NAMES_PASSWORD, 0},
	{"passphrase", MaskNamedValue, NAMES_PASSWORD, 0},
	{"secret", MaskNamedValue, NAMES_SECRET, 0},
	{"authorization", MaskNamedValue, NAMES_SECRET, 0},
	{"secrets", MaskNamedValue, NAMES_SECRET_OR_COUNT, 0},
	{"credential", MaskNamedValue, NAMES_SECRET_OR_COUNT, 0},
	{"credentials", MaskNamedValue, NAMES_SECRET_OR_COUNT, 0},
	{"cookie", MaskNamedValue, NAMES_SECRET_OR_COUNT, 0},
	{"token", MaskNamedValue, NAMES_TOKEN, 0},
	{"key", MaskNamedValue, NAMES_KEY, 0},
	{"keys", MaskNamedValue, NAMES_KEY, 0},
	{"pass", MaskNamedValue, NAMES_PASS, 0},
	{"pwd", MaskNamedValue, NAMES_PASS, 0},
	{"auth", MaskNamedValue, NAMES_PROOF, 0},
	{"signature", MaskNamedValue, NAMES_PROOF, 0},
	{"sig=", MaskNamedValue, NAMES_PROOF, 0},

	{" -a", MaskFlagPassword, 0, 0},
	{" -p", MaskFlagPassword, 0, 0},
	{" -u", MaskFlagPassword, 0, 0},

	{"://", MaskUrlPassword, 0, 0},
	{":\\/\\/", MaskUrlPassword, 0, 0},
	{"bearer ", MaskBearerToken, 0, 16},
	{"KEY-----", MaskPrivateKey, 0, 40},

	{"hf_", MaskPrefixedToken, NAMES_START_SO_TOO, 20}, /* Hugging Face */
	{"sk-", MaskPrefixedToken, NAMES_START_SO_TOO, 20}, /* OpenAI, Anthropic */
	{"npm_", MaskPrefixedToken, NAMES_START_SO_TOO, 30},
	{"pypi-", MaskPrefixedToken, NAMES_START_SO_TOO, 50},
	{"nvapi-", MaskPrefixedToken, NAMES_START_SO_TOO, 30},
	{"AKIA", MaskPrefixedToken, ONLY_TOKENS_START_SO, 16}, /* AWS */
	{"AIza", MaskPrefixedToken, ONLY_TOKENS_START_SO, 30}, /* Google */
	{"ya29.", MaskPrefixedToken, TOKEN_MAY_HAVE_DOTS, 20},
	{"ghp_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20}, /* GitHub */
	{"gho_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"ghr_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"ghs_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"ghu_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"github_pat_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"glpat-", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20}, /* GitLab */
	{"dckr_pat_", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"xoxb-", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20}, /* Slack */
	{"xoxp-", MaskPrefixedToken, ONLY_TOKENS_START_SO, 20},
	{"eyJ", MaskPrefixedToken, TOKEN_HAS_DOTS, 30}, /* a JSON Web Token */
};

StaticAssertDecl(lengthof(clues) <= MAX_SEARCHED_WORDS, "too many clues");

/* Where ASCII stands in a character of UTF-16 or UTF-32. */
typedef struct Layout
{
	int width;
	int place;
} Layout;

static const Layout wide_layouts[TEXT_LAYOUTS - 1] = {{2, 0}, {2, 1}, {4, 0}, {4, 3}};

/* Secrets must come in order. */
void
MaskSpan(Masker *masker, char *start, char *end)
{
	if (masker->copy)
	{
		appendBinaryStringInfo(masker->copy, masker->done, (int) (start - masker->done));
		appendStringInfoString(masker->copy, MASK);
	}
	masker->has_changed |= !IsMasked(SliceBetween(start, end));
	memset(start, '*', end - start);
	masker->done = end;
}

static const WordSearch *
ClueSearch(void)
{
	static const WordSearch *search;
	const char *words[lengthof(clues)];

	if (search)
		return search;
	for (size_t i = 0; i < lengthof(clues); i++)
		words[i] = clues[i].word;
	search = NewWordSearch(words, lengthof(clues));
	return search;
}

static void
FollowClues(Masker *masker, const char *end)
{
	const WordSearch *search = ClueSearch();
	const char *from = masker->start;
	uint64 found;

	while ((from = NextWordStart(search, from, end, &found)) != NULL)
	{
		char *at = unconstify(char *, from);

		CHECK_FOR_INTERRUPTS();
		for (; found != 0 && masker->done <= at; found &= found - 1)
		{
			const Clue *clue = &clues[pg_rightmost_one_pos64(found)];

			masker->last_clue = at;
			clue->look(masker, at, clue);
		}
		from = Max(at + 1, masker->done);
	}
}

/* Masks what the clues at the end of the piece before lead to in this one. */
static void
FollowEarlierClues(Masker *masker, const SecretState *state)
{
	char *end = masker->start + Min(masker->end - masker->start, MAX_KEPT_TAIL);
	StringInfoData both;
	Masker joined;
	char *piece;

	if (state->tail_len == 0)
		return;
	while (end < masker->end && !EndsLine(*end))
		end++;
	initStringInfo(&both);
	appendBinaryStringInfo(&both, state->tail, state->tail_len);
	appendBinaryStringInfo(&both, masker->start, (int) (end - masker->start));
	piece = both.data + state->tail_len;
	joined = (Masker){.start = both.data, .end = both.data + both.len, .done = both.data};
	FollowClues(&joined, piece);

	for (Size at = 0; piece + at < joined.done; at++)
	{
		Size stars = strspn(piece + at, "*");

		if (stars > 0)
			MaskSpan(masker, masker->start + at, masker->start + at + stars);
		at += stars;
	}
	list_free_deep(joined.headings);
	pfree(both.data);
}

static void
KeepTail(const Masker *masker, SecretState *state)
{
	const char *start = masker->last_clue ? masker->last_clue : masker->start;

	if (masker->last_clue)
		state->tail_len = 0;
	else if (state->tail_len == 0)
		return;
	while (start > masker->start && masker->end - start <= MAX_KEPT_TAIL && !EndsLine(start[-1]))
		start--;
	if (masker->end - start > MAX_KEPT_TAIL - state->tail_len)
	{
		state->tail_len = 0;
		return;
	}
	memcpy(state->tail + state->tail_len, start, masker->end - start);
	state->tail_len += (int) (masker->end - start);
}

/*
 * Returns whether there was a secret, and if so fills the copy. Stars can complete the shape of a
 * secret around them, so this goes on until nothing changes: a stored log must read as the
 * original does.
 */
static bool
MaskCleanText(char *text, int len, StringInfo copy, SecretState *state)
{
	const SecretTable at_start = state->table;
	const Masker fresh = {.start = text, .end = text + len, .done = text};
	bool found = false;
	Masker masker;

	do
	{
		masker = fresh;
		state->table = at_start;
		FollowEarlierClues(&masker, state);
		FollowClues(&masker, masker.end);
		MaskColumns(&masker, &state->table);
		list_free_deep(masker.headings);
		found |= masker.has_changed || masker.done > text;
	} while (masker.has_changed);

	if (found && copy)
	{
		masker = fresh;
		masker.copy = copy;
		resetStringInfo(copy);
		FollowEarlierClues(&masker, state);
		FollowClues(&masker, masker.end);
		list_free_deep(masker.headings);
		appendBinaryStringInfo(copy, masker.done, (int) (masker.end - masker.done));
	}
	KeepTail(&masker, state);
	return found;
}

Slice
PieceWithoutSecrets(char *text, int len, StringInfo copy, SecretState *state)
{
	if (!MaskCleanText(text, len, copy, state))
		return (Slice){text, len};
	return (Slice){copy->data, copy->len};
}

Slice
WithoutSecrets(char *text, int len, StringInfo copy)
{
	return PieceWithoutSecrets(text, len, copy, &(SecretState){0});
}

/* Colour may stand between a name and its value, so the search is in what a format would see. */
static bool
MaskNarrowText(char *text, int len, SecretState *state)
{
	char *clean;
	bool found;

	if (!NeedsCleaning(text, len))
		return MaskCleanText(text, len, NULL, state);

	clean = memcpy(palloc(len), text, len);
	found = MaskCleanText(clean, CleanText(clean, len), NULL, state);
	if (found)
		CopyBackCleanText(text, len, clean);
	pfree(clean);
	return found;
}

static inline char
Narrowed(const char *character, Layout layout)
{
	char others = 0;

	for (int i = 0; i < layout.width; i++)
		others |= i == layout.place ? 0 : character[i];
	return others || IS_HIGHBIT_SET(character[layout.place]) ? NOT_ASCII : character[layout.place];
}

/* Read in the wrong layout, text has no ASCII and so no secrets. */
static void
MaskWideText(char *bytes, int len, Layout layout, SecretState *state)
{
	int count = len / layout.width;
	char *narrow = palloc(count);

	for (int i = 0; i < count; i++)
		narrow[i] = Narrowed(bytes + (Size) i * layout.width, layout);
	if (MaskNarrowText(narrow, count, state))
	{
		for (int i = 0; i < count; i++, bytes += layout.width)
		{
			if (narrow[i] == Narrowed(bytes, layout))
				continue;
			memset(bytes, 0, layout.width);
			bytes[layout.place] = narrow[i];
		}
	}
	pfree(narrow);
}

/* Only a log's first bytes would tell its encoding, so text with a NUL is tried in each. */
void
MaskSecretsInPiece(char *bytes, int start, int end, SecretState states[TEXT_LAYOUTS])
{
	MaskNarrowText(bytes + start, end - start, &states[0]);
	if (memchr(bytes + start, '\0', end - start) == NULL)
		return;
	for (size_t i = 0; i < lengthof(wide_layouts); i++)
	{
		int aligned = start - start % wide_layouts[i].width;

		MaskWideText(bytes + aligned, end - aligned, wide_layouts[i], &states[i + 1]);
	}
}

void
MaskSecrets(char *bytes, int len)
{
	MaskSecretsInPiece(bytes, 0, len, (SecretState[TEXT_LAYOUTS]){0});
}
