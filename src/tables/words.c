/* Finds the unit in latency_ms, "Throughput (img/s)" and bwGBps. */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "tables/words.h"

#define SIZES "[kmgt]i?(?:b|bytes?|bits?)|bytes?|bits"
#define COUNTS \
	"tok|toks|tokens?|img|imgs|images|samples|ops|req|reqs|requests|it|items|rows|frames|msgs?|" \
	"queries|[kmgtp]flops?|[kmg]ops"
#define SECONDS "s|secs?|seconds?"
#define SHORT_TIMES "[num]s|[num]secs?|(?:nano|micro|milli)(?:s|secs?|seconds?)"
#define RATES "[kmgt]i?bps|[kmgtp]flops?|[kmgt]ops|[fqrtswi]ps|iops"

/* In the order in which they are tried. KeyGroup 1 is the unit, and group 2 what it is counted per.
 */
static const struct
{
	const char *pattern;
	bool needs_brackets;
} units[] = {
	{.pattern = "(?i)" WORDS("(" SHORT_TIMES "|" SECONDS ")_per_([^_]+)")},
	{.pattern = "(?i)" WORDS("([^_]+)_per_(" SECONDS "|ms|us|min|minute|hour)")},
	{.pattern = "(?i)" WORDS("(" SIZES "|" COUNTS ")_(" SECONDS ")")},
	{.pattern = "(?i)(?<=_)(" SHORT_TIMES "|secs?|seconds|mins|minutes|hours)(?![^_])()"},
	{.pattern =
		 "(?i)\\A(" SHORT_TIMES "|secs?|seconds|minutes|hours)(?=_(?:" STATISTICS "|total)|\\z)()"},
	{.pattern = "(?i)" WORDS("(" SIZES ")_per_(op|iter|token)")},
	{.pattern = "(?i)" WORDS("(" RATES "|" SIZES "|pct|percent|watts|joules)()")},
	{.pattern = "(?i)(?<=_)(s)(?=_(?:" STATISTICS "|std)\\z|\\z)()"},
	{.pattern = "(?i)(?:(?<=power_)|(?<=energy_))([mk]?[wj]|k?wh)\\z()"},
	{.pattern = "(?i)" LAST("(s|min|h|b|[mk]?[wj]|k?wh|x|[kmg]?hz|cycles)()"),
	 .needs_brackets = true},
};

/* The first that fits a unit's word gives its spelling. A $ stands for its prefix, as a capital. */
static const struct
{
	const char *pattern;
	const char *spelling;
} spellings[] = {
	{"(?i)" WHOLE("ns|nsecs?|nanos.*"), "ns"},
	{"(?i)" WHOLE("us|usecs?|micros.*"), "us"},
	{"(?i)" WHOLE("ms|msecs?|millis.*"), "ms"},
	{"(?i)" WHOLE(SECONDS), "s"},
	{"(?i)" WHOLE("mins?|minutes?"), "min"},
	{"(?i)" WHOLE("h|hours?"), "hours"},
	{WHOLE("[KMGT]b"), "$b"},
	{"(?i)" WHOLE("[kmgt]bits?"), "$bit"},
	{"(?i)" WHOLE("[kmgt]i(?:b|bytes?)"), "$iB"},
	{"(?i)" WHOLE("[kmgt](?:b|bytes?)"), "$B"},
	{"(?i)" WHOLE("b|bytes?"), "B"},
	{"(?i)" WHOLE("[kmgt]ibps"), "$iB/s"},
	{WHOLE("[kKMGT]Bps"), "$B/s"},
	{WHOLE("[kKMGT]bps"), "$bit/s"},
	{"(?i)" WHOLE("[kmgtp]flops?"), "$FLOP/s"},
	{"(?i)" WHOLE("[kmgt]ops"), "$ops/s"},
	{"(?i)" WHOLE("iops"), "IOPS"},
	{"(?i)" WHOLE("toks?|tokens?"), "tokens"},
	{"(?i)" WHOLE("pct|percent"), "%"},
	{"(?i)" WHOLE("w|watts"), "W"},
	{"(?i)" WHOLE("j|joules"), "J"},
	{WHOLE("m[wW]"), "mW"},
	{WHOLE("m[jJ]"), "mJ"},
	{"(?i)" WHOLE("kw"), "kW"},
	{"(?i)" WHOLE("kj"), "kJ"},
	{"(?i)" WHOLE("hz"), "Hz"},
	{"(?i)" WHOLE("[kmg]hz"), "$Hz"},
};

/* The signs that stand for a word, or for nothing. Saved by Excel in its own encoding, µ reads as
 * ?. */
static const char *const signs[][2] = {
	{"/", "_per_"}, {"%", "_pct_"}, {"#", "_num_"}, {"µ", "u"},	  {"μ", "u"},	   {"×", "x"},
	{"（", "_"},	{"）", "_"},	{"↑", "_"},		{"↓", "_"},	  {"\u00a0", "_"}, {"–", "_"},
	{"—", "_"},		{"±", "_pm_"},	{"++", "pp"},	{"?s", "us"}, {"?J", "uJ"},	   {"?W", "uW"},
};

static inline bool
IsLower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool
IsUpper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static void
AppendWordPart(StringInfo words, char c)
{
	if (c != '_' || (words->len > 0 && words->data[words->len - 1] != '_'))
		appendStringInfoChar(words, c);
}

/* As in latencyMs, but not in kB or MiB. */
static bool
StartsCamelWord(const StringInfoData *words, char c)
{
	const char *end = words->data + words->len;

	return IsUpper(c) && words->len >= 2 && IsLower(end[-1]) && end[-2] != '_' &&
		   !(c == 'B' && end[-1] == 'i' && IsUpper(end[-2]));
}

/* With one underscore between words. Capitals stay, since Gb is not GB. */
Slice
SplitWords(Slice printed)
{
	StringInfoData words;

	initStringInfo(&words);
	for (int i = 0; i < printed.len; i++)
	{
		Slice rest = {printed.data + i, printed.len - i};
		char c = rest.data[0];
		bool is_in_number =
			c == '.' && i > 0 && rest.len > 1 && IsDigit(rest.data[-1]) && IsDigit(rest.data[1]);
		size_t sign = 0;

		if (StartsCamelWord(&words, c))
			AppendWordPart(&words, '_');
		if (IsLower(c) || IsUpper(c) || IsDigit(c) || is_in_number)
		{
			AppendWordPart(&words, c);
			continue;
		}
		while (sign < lengthof(signs) && !SliceStartsWith(rest, signs[sign][0]))
			sign++;
		if (sign == lengthof(signs))
		{
			AppendWordPart(&words, (char) (IS_HIGHBIT_SET(c) ? c : '_'));
			continue;
		}
		for (const char *p = signs[sign][1]; *p; p++)
			AppendWordPart(&words, *p);
		i += (int) strlen(signs[sign][0]) - 1;
	}
	words.len -= words.len > 0 && words.data[words.len - 1] == '_';
	return CopySlice((Slice){words.data, words.len});
}

Slice
InLowerCase(Slice text)
{
	Slice lower = CopySlice(text);

	for (int i = 0; i < lower.len; i++)
		((char *) lower.data)[i] = (char) pg_ascii_tolower((unsigned char) lower.data[i]);
	return lower;
}

static const char *
Spell(Slice word)
{
	static Regex *regexes[lengthof(spellings)];

	for (size_t i = 0; i < lengthof(spellings); i++)
	{
		const char *spelling = spellings[i].spelling;

		if (word.data && Matches(&regexes[i], spellings[i].pattern, word))
			return spelling[0] != '$' ?
					   spelling :
					   psprintf("%c%s", pg_ascii_toupper((unsigned char) word.data[0]),
								spelling + 1);
	}
	return SliceToString(InLowerCase(word));
}

static Slice
SpellRatio(Slice above, Slice below)
{
	const char *unit = Spell(above);

	if (below.len == 0)
		return SliceOf(unit);
	return SliceOf(psprintf("%.*s/%s", (int) strcspn(unit, "/"), unit, Spell(below)));
}

static Slice
WithoutPart(Slice words, Slice part)
{
	Slice before = SliceBetween(words.data, part.data);
	Slice after = SliceBetween(SliceEnd(part), SliceEnd(words));

	return SplitWords(
		SliceOf(psprintf("%.*s%.*s", before.len, before.data, after.len, after.data)));
}

/* In output_tokens_per_sec the unit also says what was measured, and so stays in the name. */
static bool
NamesQuantity(Slice unit, bool is_bracketed)
{
	static Regex *regex;

	return !is_bracketed && Matches(&regex, "(?<![Bbt]|FLOP)/|\\A(?:[fqrtswi]ps|IOPS)\\z", unit);
}

NamedUnit
FindUnit(Slice printed)
{
	static Regex *regexes[lengthof(units)], *brackets;
	bool is_bracketed = Matches(&brackets, "(?:[])]|）)\\W*\\z", printed);
	Slice words = SplitWords(printed);
	Groups groups;

	for (size_t i = 0; i < lengthof(units); i++)
	{
		Slice found, unit;

		if ((units[i].needs_brackets && !is_bracketed) ||
			!MatchConstant(&regexes[i], units[i].pattern, words, &groups))
			continue;
		found = GroupText(&groups, 0);
		unit = SpellRatio(GroupText(&groups, 1), GroupText(&groups, 2));
		return (NamedUnit){unit, NamesQuantity(unit, is_bracketed) ||
										 (found.data == words.data && !is_bracketed) ?
									 words :
									 WithoutPart(words, found)};
	}
	return (NamedUnit){NO_SLICE, words};
}

/* The spelling of a text that is a unit and nothing else, or NO_SLICE. */
Slice
KnownUnit(Slice printed)
{
	NamedUnit found = FindUnit(SliceOf(psprintf("(%.*s)", printed.len, printed.data)));

	return found.rest.len == 0 ? found.unit : NO_SLICE;
}

/* People write gbps for both, so it is never converted. */
bool
IsBitsOrBytes(Slice unit)
{
	return unit.len == 4 && SliceEndsWith(unit, "bps");
}
