/*
 * Secrets that are known by their name: finds the value after it, and masks that.
 *
 * The text may be a shell's, Python's or JSON, or any of them within a JSON string. So quotes and
 * brackets always stay, and a value never runs past a quote that could close an outer string.
 */
#include "postgres.h"

#include "input/secret_columns.h"

#define MAX_NAME 80
#define MAX_UNIT 6
#define MAX_FIGURE_DIGITS 15
#define MAX_PLAIN_WORD 12
#define MIN_PIN 4

#define NOT_SECRETS "none null nil true false yes no on off nan inf infinity -inf -infinity n/a "
#define STATUSES "ok pass passed fail failed error skipped "
#define SCHEMES "basic bearer token "
#define VALUE_KEY "  value: "

typedef enum Link
{
	NO_LINK,
	LINK_EQUALS, /* also a flag and its argument */
	LINK_COLON,
	LINK_QUOTED_KEY /* as in JSON, where nothing but a string can be masked as it stands */
} Link;

/* A quote, with the backslashes that strings around it have added. */
typedef struct Quote
{
	char mark; /* 0 if there is none */
	int escapes;
} Quote;

typedef struct Assignment
{
	SecretName name;
	Quote name_quote;
	Link link;
	Certainty at_most;
	char *value;
} Assignment;

typedef enum FigureKind
{
	NOT_A_FIGURE,
	WHOLE_FIGURE,
	DECIMAL_FIGURE
} FigureKind;

static inline bool
IsInName(char c)
{
	return IsAlphanumeric(c) || c == '_' || c == '-';
}

/* Moves past it, if there is one. Nesting gives it 0, 1, 3 or 7 backslashes, and never 2. */
static Quote
TakeQuote(const Masker *masker, char **p)
{
	Quote quote = {0};

	while (CharAt(masker, *p, quote.escapes) == '\\')
		quote.escapes++;
	if (!IsOneOf(CharAt(masker, *p, quote.escapes), "\"'") ||
		(quote.escapes & (quote.escapes + 1)) != 0)
		return (Quote){0};
	quote.mark = (*p)[quote.escapes];
	*p += quote.escapes + 1;
	return quote;
}

/* Whether what follows a double quote shows it to be the end of a JSON string. */
static bool
FollowsJsonString(const Masker *masker, char *p)
{
	char mark = CharAt(masker, SkipBlanks(masker, p), 0);

	return IsOneOf(mark, ",:]}") || EndsLine(mark);
}

/* Each string around it doubles a quote's backslashes, and an escaped one has as many again. */
static char *
EndOfQuoted(const Masker *masker, char *p, const char *limit, Quote quote)
{
	int period = 2 * quote.escapes + 2;
	int backslashes = 0;

	for (; p < limit && !EndsLine(*p); p++)
	{
		if (*p == quote.mark && backslashes % period != period - 1)
			return p - (backslashes % period == quote.escapes ? quote.escapes : backslashes);
		if (*p == '"' && quote.mark != '"' && backslashes % 2 == 0 &&
			FollowsJsonString(masker, p + 1))
			break;
		backslashes = *p == '\\' ? backslashes + 1 : 0;
	}
	return p;
}

/* In {"command": "run --token", "mean": 1}, the next string is no argument. */
static bool
IsArgument(const Masker *masker, char *start, Quote quote)
{
	char *end = EndOfQuoted(masker, start, masker->end, quote);

	TakeQuote(masker, &end);
	return CharAt(masker, start, 0) != '-' && CharAt(masker, SkipBlanks(masker, end), 0) != ':';
}

static bool
IsSameQuote(Quote a, Quote b)
{
	return a.mark == b.mark && a.escapes == b.escapes;
}

/* ["--token", "abc"], or {"name": "HF_TOKEN", "value": "abc"}. */
static Link
LinkAcrossComma(const Masker *masker, Assignment *assignment, char **p)
{
	char *next = SkipSpace(masker, *p + 1);

	*p = next;
	if (!IsSameQuote(TakeQuote(masker, &next), assignment->name_quote))
		return NO_LINK;
	if (IsFlag(&assignment->name))
		return IsArgument(masker, next, assignment->name_quote) ? LINK_EQUALS : NO_LINK;
	if (!HasWordAt(masker, next, "value"))
		return NO_LINK;
	next += strlen("value");
	if (!TakeQuote(masker, &next).mark || CharAt(masker, next, 0) != ':')
		return NO_LINK;
	*p = next + 1;
	assignment->at_most = SECRET_UNLESS_FIGURE;
	return LINK_QUOTED_KEY;
}

/* In YAML, the item below one that starts here. Both lines may have a prefix of the same width. */
static char *
NextItem(const Masker *masker, char *item, Slice below)
{
	int column = 0;

	while (column < below.len && !EndsLine(CharAt(masker, item, -column - 1)))
		column++;
	if (CharAt(masker, item, -2) != '-' || CharAt(masker, item, -1) != ' ' ||
		!HasWordAt(masker, below.data + Max(column - 2, 0), "- "))
		return NULL;
	return unconstify(char *, below.data) + column;
}

/* To a flag's argument in a YAML list or after a shell's backslash, or to a name's "value:". */
static bool
MoveToLineBelow(const Masker *masker, Assignment *assignment, char **p)
{
	const Quote *quote = &assignment->name_quote;
	char mark = CharAt(masker, *p, 0);
	char *start = *p + IsOneOf(mark, ":\\");
	char *end, *value;

	start += CharAt(masker, start, 0) == '\r';
	if (start >= masker->end || *start++ != '\n')
		return false;
	for (end = start; end < JudgedEnd(masker, start) && !EndsLine(*end);)
		end++;

	if (!IsFlag(&assignment->name))
	{
		if ((value = memmem(start, end - start, VALUE_KEY, strlen(VALUE_KEY))) == NULL)
			return false;
		*p = value + strlen(VALUE_KEY);
		assignment->at_most = SECRET_UNLESS_FIGURE;
		return true;
	}
	if (mark == '\\')
		value = IsBlank(CharAt(masker, start, 0)) ? SkipBlanks(masker, start) : NULL;
	else
		value =
			NextItem(masker, assignment->name.start - (quote->mark != 0), SliceBetween(start, end));
	if (!value || CharAt(masker, value, IsOneOf(CharAt(masker, value, 0), "\"'")) == '-')
		return false;
	*p = value;
	return true;
}

/* Reads what stands between a name and its value. */
static Link
ReadLink(const Masker *masker, Assignment *assignment, char **p)
{
	char *after_name;
	char mark;

	assignment->name_quote = TakeQuote(masker, p);
	*p += assignment->name_quote.mark &&
		  (HasWordAt(masker, *p, "]=") || HasWordAt(masker, *p, "] ="));
	after_name = *p;
	*p = SkipBlanks(masker, *p);
	mark = CharAt(masker, *p, 0);

	if (MoveToLineBelow(masker, assignment, p))
		return LINK_EQUALS;
	if ((mark == '=' || mark == ':') && CharAt(masker, *p, 1) != mark)
	{
		*p += 1 + (mark == '=' && CharAt(masker, *p, 1) == '>');
		if (mark == ':')
			return assignment->name_quote.mark ? LINK_QUOTED_KEY : LINK_COLON;

		/* "TOKEN= ./run" sets nothing. */
		return *p == after_name + 1 && IsBlank(CharAt(masker, *p, 0)) ? NO_LINK : LINK_EQUALS;
	}
	if (assignment->name_quote.mark)
		return mark == ',' ? LinkAcrossComma(masker, assignment, p) : NO_LINK;
	if (*p == after_name)
		return NO_LINK;

	/* Megatron and DeepSpeed list their arguments with rows of dots. */
	if (HasWordAt(masker, *p, "..."))
	{
		while (CharAt(masker, *p, 0) == '.')
			(*p)++;
		return LINK_COLON;
	}
	return IsFlag(&assignment->name) && mark != '-' ? LINK_EQUALS : NO_LINK;
}

/* A number with its unit, if any. */
static FigureKind
FigureOf(Slice text)
{
	const char *p = text.data + (text.len > 0 && IsOneOf(*text.data, "+-"));
	const char *end = SliceEnd(text);
	bool has_point = false;
	int digits = 0;

	for (; p < end && (IsDigit(*p) || *p == '.' || (digits > 0 && *p == ',')); p++)
	{
		digits += IsDigit(*p);
		has_point |= *p == '.';
	}
	if (end - p > 1 && IsOneOf(*p, "eE") && (IsDigit(p[1]) || IsOneOf(p[1], "+-")))
	{
		for (p += 2; p < end && IsDigit(*p);)
			p++;
	}
	if (digits == 0 || end - p > (has_point ? 2 * MAX_UNIT : MAX_UNIT))
		return NOT_A_FIGURE;
	for (; p < end; p++)
	{
		if (IsDigit(*p))
			return NOT_A_FIGURE;
	}
	return has_point ? DECIMAL_FIGURE : digits <= MAX_FIGURE_DIGITS ? WHOLE_FIGURE : NOT_A_FIGURE;
}

/* A model's special tokens, such as </s> and [PAD], and placeholders, such as <your key>. */
static bool
IsBracketed(Slice text)
{
	return (SliceStartsWith(text, "<") && SliceEndsWith(text, ">")) ||
		   (SliceStartsWith(text, "[") && SliceEndsWith(text, "]"));
}

static bool
IsSecret(Slice value, Certainty certainty)
{
	if (IsMasked(value))
		return true;
	if (value.len == 0 || IsBracketed(value) || IsInWordList(value, NOT_SECRETS))
		return false;
	if (certainty == SECRET_IF_RANDOM)
		return FigureOf(value) == NOT_A_FIGURE && LooksRandom(value);
	return FigureOf(value) <= (certainty == SURELY_SECRET ? WHOLE_FIGURE : NOT_A_FIGURE);
}

/* Returns what follows the closing quote, or NULL if there is none or no secret. */
static char *
MaskQuoted(Masker *masker, char *start, Quote quote, Certainty certainty)
{
	char *end = EndOfQuoted(masker, start, JudgedEnd(masker, start), quote);

	if (!IsSecret(SliceBetween(start, end), certainty))
		return NULL;
	end = EndOfQuoted(masker, start, masker->end, quote);
	MaskSpan(masker, start, end);
	return IsSameQuote(TakeQuote(masker, &end), quote) ? end : NULL;
}

static void
MaskQuotedList(Masker *masker, char *p, Certainty certainty)
{
	do
	{
		Quote quote;

		p = SkipSpace(masker, p + 1);
		quote = TakeQuote(masker, &p);
		if (!quote.mark || (quote.mark == '"' && FollowsJsonString(masker, p)))
			return;
		p = MaskQuoted(masker, p, quote, certainty);
	} while (p && CharAt(masker, p, 0) == ',');
}

/* A password may hold punctuation, but the same marks also lead to the next setting or figure. */
static bool
PasswordGoesOn(const Masker *masker, char *after_mark)
{
	char *end = after_mark;

	while (end - after_mark < MAX_NAME && (IsInName(CharAt(masker, end, 0)) ||
										   (end > after_mark && CharAt(masker, end, 0) == '.')))
		end++;
	if (end == after_mark)
		return IsOneOf(CharAt(masker, end, 0), "!#$%+@^~?");
	return !IsOneOf(CharAt(masker, end, 0), "=:") &&
		   FigureOf(SliceBetween(after_mark, end)) == NOT_A_FIGURE;
}

static char *
EndOfBare(const Masker *masker, char *p, const char *limit, bool may_hold_marks)
{
	for (; p < limit && !EndsWord(*p); p++)
	{
		if (IsOneOf(*p, ",;&|)]}>") && !(may_hold_marks && PasswordGoesOn(masker, p + 1)))
			break;
	}
	return p;
}

static bool
IsPlainWord(Slice text)
{
	for (int i = 0; i < text.len; i++)
	{
		if (!IsLower(text.data[i]) && !IsUpper(text.data[i]))
			return false;
	}
	return text.len <= MAX_PLAIN_WORD;
}

bool
IsFigure(Slice text)
{
	return FigureOf(text) != NOT_A_FIGURE;
}

/* A column may hold measurements after all, such as "12.5 ± 0.3", with "OOM" or "-" among them. */
bool
IsSecretCell(Slice value, NameKind kind, Certainty certainty)
{
	const char *word = value.data;
	bool has_text = false;

	value.len = Min(value.len, JUDGED_SIZE);
	for (int i = 0; i < value.len; i++)
	{
		has_text |= IsAlphanumeric(value.data[i]);
		if (value.data[i] != ' ')
			continue;
		if (IsFigure(SliceBetween(word, value.data + i)))
			return false;
		word = value.data + i + 1;
	}
	if (!has_text || (word > value.data && IsFigure(SliceBetween(word, SliceEnd(value)))))
		return false;

	if (certainty == SECRET_UNLESS_FIGURE && (IsPlainWord(value) || word > value.data))
		certainty = SECRET_IF_RANDOM;
	if (kind == NAMES_TOKEN)
		certainty = Min(certainty, SECRET_UNLESS_FIGURE);
	return IsSecret(value, certainty);
}

static bool
IsPin(const Assignment *assignment, Slice value, Certainty certainty)
{
	for (int i = 0; i < value.len; i++)
	{
		if (!IsDigit(value.data[i]))
			return false;
	}
	return assignment->name.kind == NAMES_PASSWORD && certainty == SURELY_SECRET &&
		   value.len >= MIN_PIN;
}

/* A colon also comes after a benchmark's name, and in sentences. */
static Certainty
CertaintyAfterColon(const Masker *masker, const Assignment *assignment, char *end,
					Certainty certainty)
{
	Slice value = SliceBetween(assignment->value, end);
	char next = CharAt(masker, SkipBlanks(masker, end), 0);
	bool is_last = EndsWord(next) || IsOneOf(next, ",;}#");
	bool is_alone = assignment->name.start == assignment->name.word;

	if (IsInWordList(value, STATUSES))
		return SECRET_IF_RANDOM;
	if (is_last && IsPin(assignment, value, certainty))
		return SURELY_SECRET;
	if (certainty == SURELY_SECRET ? !is_last && IsPlainWord(value) :
									 !is_last || (IsPlainWord(value) && !is_alone))
		return SECRET_IF_RANDOM;
	return Min(certainty, SECRET_UNLESS_FIGURE);
}

static void
MaskBare(Masker *masker, const Assignment *assignment, Certainty certainty)
{
	char *start = assignment->value;
	bool may_hold_marks = certainty == SURELY_SECRET;
	char *end = EndOfBare(masker, start, JudgedEnd(masker, start), may_hold_marks);

	if (assignment->link == LINK_COLON)
		certainty = CertaintyAfterColon(masker, assignment, end, certainty);
	if (IsSecret(SliceBetween(start, end), certainty))
		MaskSpan(masker, start, EndOfBare(masker, start, masker->end, may_hold_marks));
}

/* Stars are no number, so its first and last digits become quotes. */
static void
MaskJsonNumber(Masker *masker, const Assignment *assignment, Certainty certainty)
{
	char *start = assignment->value;
	char *end = EndOfBare(masker, start, JudgedEnd(masker, start), false);

	if (assignment->name_quote.escapes > 0 ||
		!IsPin(assignment, SliceBetween(start, end), certainty))
		return;
	start[0] = end[-1] = assignment->name_quote.mark;
	MaskSpan(masker, start + 1, end - 1);
}

/* Moves into b'abc' or SecretStr('abc'). Returns false for any other call or expression. */
static bool
EnterWrapper(const Masker *masker, char **value)
{
	char *p = *value;

	while (p - *value < MAX_NAME && (IsLower(CharAt(masker, p, 0)) ||
									 IsUpper(CharAt(masker, p, 0)) || CharAt(masker, p, 0) == '.'))
		p++;
	if (p - *value == 1 && IsOneOf(**value, "bru") && CharAt(masker, p, 0) == '\'')
		*value = p;
	else if (CharAt(masker, p, 0) == '(')
	{
		*value = p + 1;
		return CharAt(masker, p, 1) == '\'';
	}
	return !IsOneOf(CharAt(masker, *value, 0), "{<") && !HasWordAt(masker, *value, "${") &&
		   !HasWordAt(masker, *value, "$(");
}

/* "Authorization: Basic abc" names its scheme first. */
static void
SkipScheme(const Masker *masker, Assignment *assignment)
{
	char *end = EndOfBare(masker, assignment->value, JudgedEnd(masker, assignment->value), false);

	if (CharAt(masker, end, 0) == ' ' &&
		IsInWordList(SliceBetween(assignment->value, end), SCHEMES))
	{
		assignment->value = SkipBlanks(masker, end);
		assignment->link = LINK_EQUALS;
	}
}

static void
MaskValue(Masker *masker, Assignment *assignment, Certainty certainty)
{
	Quote quote;

	if (CharAt(masker, assignment->value, 0) == '[')
	{
		MaskQuotedList(masker, assignment->value, certainty);
		return;
	}
	if (!EnterWrapper(masker, &assignment->value))
		return;

	/* In "run --token=", the quote is that of the string around it. */
	quote = TakeQuote(masker, &assignment->value);
	if (quote.mark == '"' && !IsSameQuote(quote, assignment->name_quote) &&
		FollowsJsonString(masker, assignment->value))
		return;

	if (quote.mark)
		MaskQuoted(masker, assignment->value, quote, certainty);
	else if (assignment->link == LINK_QUOTED_KEY)
		MaskJsonNumber(masker, assignment, certainty);
	else
	{
		SkipScheme(masker, assignment);
		MaskBare(masker, assignment, certainty);
	}
}

void
MaskPassword(Masker *masker, char *value)
{
	MaskValue(masker, &(Assignment){.link = LINK_EQUALS, .value = value}, SURELY_SECRET);
}

/* The clue must end a word of the name, as in hf_token and hfTokenValue but not max_tokens. */
static bool
FindName(const Masker *masker, char *at, const Clue *clue, SecretName *name)
{
	int len = (int) strcspn(clue->word, "=");
	char next = CharAt(masker, at, len);

	if (IsLower(next) || !HasWordAt(masker, at, clue->word) ||
		(IsUpper(next) && IsUpper(at[len - 1])))
		return false;

	*name = (SecretName){clue->kind, at, at, at + len, at + len};
	while (name->end - at < MAX_NAME && IsInName(CharAt(masker, name->end, 0)))
		name->end++;
	while (at - name->start < MAX_NAME && IsInName(CharAt(masker, name->start, -1)))
		name->start--;
	return true;
}

void
MaskNamedValue(Masker *masker, char *at, const Clue *clue)
{
	Assignment assignment;
	Certainty certainty;
	char *p;

	if (!FindName(masker, at, clue, &assignment.name))
		return;
	p = assignment.name.end;
	assignment.at_most = SURELY_SECRET;
	assignment.link = ReadLink(masker, &assignment, &p);
	if (assignment.link == NO_LINK)
	{
		NoteHeading(masker, &assignment.name);
		return;
	}
	assignment.value = SkipBlanks(masker, p);

	certainty = JudgeSecretName(masker, &assignment.name);
	certainty = Min(certainty, assignment.at_most);
	if (IsFlag(&assignment.name) && CharAt(masker, assignment.name.end, 0) != '=' &&
		MayBeSwitch(&assignment.name))
		certainty = Min(certainty, SECRET_IF_RANDOM);
	if (certainty != NO_SECRET)
		MaskValue(masker, &assignment, certainty);
}
