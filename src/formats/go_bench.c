/* Go's benchmarks: lines of configuration, and a line of values and units for each run. */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "parse/ending.h"
#include "parse/fields.h"
#include "parse/to_jsonb.h"

enum
{
	GO_BENCHMARK = FIRST_OWN_COLUMN,
	GO_NAME_PARAMS,
	GO_CONFIGURATION,
	GO_TIME
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[GO_BENCHMARK] = {"benchmark", TEXTOID, .roles = IS_BENCHMARK},
	[GO_NAME_PARAMS] = {"name_params", JSONBOID, .roles = IS_PARAM},
	[GO_CONFIGURATION] = {"configuration", JSONBOID, .roles = IS_CONTEXT},
	[GO_TIME] = {"time", TIMESTAMPTZOID, .roles = IS_TIME},
	{"pkg", TEXTOID, .roles = IS_PARAM},
	{"goos", TEXTOID, .roles = IS_PARAM},
	{"goarch", TEXTOID, .roles = IS_PARAM},
	{"cpu", TEXTOID, .roles = IS_CONTEXT, .label = "testbed"},
	{"commit", TEXTOID, .roles = IS_CONTEXT, .label = "commit"},
};

enum
{
	IN_CONFIGURATION = 2,
	AFTER_NAME = 4 /* the benchmark's own output has come between its name and its figures */
};

/* Far more than a header has. Each key copies those before it. */
#define MAX_CONFIGURATION_LINES 100

typedef struct State
{
	int configuration_lines;
	int prefix_labels; /* how many, such as "node1: ", stand before each line of the header */
} State;

typedef struct ParsedName
{
	Datum benchmark;
	Datum params;
} ParsedName;

static bool
IsFreeKey(const Json *params, Slice key)
{
	return key.len > 0 && JsonMember(params, SliceToString(key)) == NULL && !SliceIs(key, "pkg") &&
		   !SliceIs(key, "goos") && !SliceIs(key, "goarch");
}

/* "BenchmarkSort/n=10/stable-8" is BenchmarkSort/stable, with n and gomaxprocs as parameters. */
static ParsedName
ParseName(Parser *parser, Slice printed)
{
	Json *params = NewJson(JSON_IS_OBJECT, NO_SLICE);
	Slice processors = SliceOf("1");
	StringInfoData benchmark;
	Slice part, key, value;
	int64 count;

	if (SplitPair(printed, '-', &key, &value) && ParseInteger(value, &count) && count > 1)
	{
		printed = key;
		processors = value;
	}
	AppendJson(params, SliceOf("gomaxprocs"), NewJsonScalar(processors));

	initStringInfo(&benchmark);
	while (NextField(&printed, '/', &part))
	{
		value = part;
		if (benchmark.len > 0 && SliceHas(part, "=") && NextField(&value, '=', &key) &&
			IsFreeKey(params, key))
			AppendJson(params, key,
					   ParseInteger(value, &count) ? NewJsonScalar(value) :
													 NewJson(JSON_IS_STRING, value));
		else
			appendStringInfo(&benchmark, "%s%.*s", benchmark.len ? "/" : "", part.len, part.data);
	}
	return (ParsedName){InternText(parser, SliceOf(benchmark.data)),
						InternValue(parser, JsonGetDatum(params))};
}

static void
ReadName(Parser *parser, const Match *match)
{
	Slice printed = Captured(match, 1);
	bool found;
	ParsedName *name = Recall(parser->memo, columns, printed, sizeof(ParsedName), &found);

	if (!found)
		*name = ParseName(parser, printed);
	if (name->benchmark != parser->values[GO_BENCHMARK] ||
		name->params != parser->values[GO_NAME_PARAMS])
	{
		SetColumn(parser, GO_BENCHMARK, name->benchmark, false);
		SetColumn(parser, GO_NAME_PARAMS, name->params, false);
	}
}

static Figure
DescribeUnit(Slice unit)
{
	if (SliceIs(unit, "ns/op"))
		return (Figure){SliceOf("time"), unit, .flags = LOWER_IS_BETTER};
	if (SliceIs(unit, "MB/s"))
		return (Figure){SliceOf("throughput"), unit, .flags = HIGHER_IS_BETTER | UNSCORED};
	if (SliceIs(unit, "B/op"))
		return (Figure){SliceOf("memory"), unit, .flags = LOWER_IS_BETTER | UNSCORED};
	if (SliceIs(unit, "allocs/op"))
		return (Figure){SliceOf("allocations"), unit, .flags = LOWER_IS_BETTER | UNSCORED};
	return (Figure){unit, .unit = unit};
}

/* An unknown unit that ends the log may be the start of another. */
static void
ReadFigures(Parser *parser, const Match *match)
{
	Slice rest = AfterMatch(match);
	Slice number, unit;

	while (NextWord(&rest, &number))
	{
		bool has_unit = NextWord(&rest, &unit);
		Figure figure = DescribeUnit(unit);

		if (!has_unit || !ParseFloat(number, &figure.value) ||
			(match->stops_short && SliceEnd(unit) == SliceEnd(match->line) && figure.flags == 0))
		{
			NoteMalformed(parser);
			return;
		}
		EmitFigure(parser, &figure);
	}
}

static void
ReadResult(Parser *parser, const Match *match)
{
	ReadName(parser, match);
	ReadFigures(parser, match);
}

static void
ReadFailure(Parser *parser, const Match *match)
{
	if (match->stops_short)
		return;
	ReadName(parser, match);
	EmitFailure(parser, DescribeUnit(SliceOf("ns/op")));
}

/* A package that dies is said to fail too. */
static void
ReadVerdict(Parser *parser, const Match *match)
{
	if (WithoutPrefixes(match->line).data != Captured(match, 0).data)
		return;
	if (Captured(match, 1).data && HasSignOfDeath(parser))
		StopShort(parser);
	EndRun(parser);
	parser->scope = FIRST_SCOPE;
}

/* Moves past the next colon and blank. */
static bool
SkipLabel(Slice *text)
{
	const char *colon = memmem(text->data, text->len, ": ", 2);

	if (colon)
		*text = SliceBetween(colon + 2, SliceEnd(*text));
	return colon != NULL;
}

static void
StartConfiguration(Parser *parser, const Match *match)
{
	State *state = parser->state;
	Slice prefix = SliceBetween(match->line.data, Captured(match, 0).data);

	for (state->prefix_labels = 0; SkipLabel(&prefix);)
		state->prefix_labels++;
	if (parser->scope != IN_CONFIGURATION)
		StartRun(parser);
	parser->scope = IN_CONFIGURATION;
}

#define KEY "(?!warning|error|panic|fatal|debug|info)([a-z][a-z\\d_-]{0,50}+): "

/* "key1: " looks like a host's prefix, but is none if the header's lines have no such label. */
static bool
FindKey(const State *state, Slice line, Groups *key)
{
	static Regex *among_prefixes, *after_prefixes;
	Slice text = WithoutPrefixes(line);
	Slice prefix = SliceBetween(line.data, text.data);

	for (int i = 0; i < state->prefix_labels; i++)
		SkipLabel(&prefix);
	return MatchConstant(&among_prefixes, WORD_START KEY, prefix, key) ||
		   MatchConstant(&after_prefixes, "\\A" KEY, text, key);
}

static void
ReadConfiguration(Parser *parser, const Match *match)
{
	State *state = parser->state;
	Groups key;

	if (!FindKey(state, match->line, &key))
		return;
	if (state->configuration_lines++ == MAX_CONFIGURATION_LINES)
	{
		SetNull(parser, GO_CONFIGURATION);
		state->configuration_lines = 1;
	}
	SetMember(parser, GO_CONFIGURATION, GroupText(&key, 1),
			  SliceBetween(SliceEnd(GroupText(&key, 0)), SliceEnd(match->line)));
}

/* The name is captured by looking ahead, which leaves the keyword outside every group. */
#define NAME WORD_START "(?=(\\S{9,1000}+))Benchmark(?![a-z])\\S{0,1000}+"

/* Old versions print 0 iterations, and 0 ns/op, for a benchmark that was skipped. */
#define COUNT "[1-9]\\d*+"
#define ITERATIONS "\\h++" COUNT "\\h++(?=" NUMBER "(?:\\h|$))"

/* An event of "go test -json". Its members always come in this order. */
#define EVENT \
	"(?:\\{\"Time\": ?\"([^\"]{1,50}+)\"|\\{)[^{]{0,2000}?\"Output\": ?\"((?:[^\"\\\\]++|\\\\.)*+)\""

static void ReadEvent(Parser *parser, const Match *match);

static const Rule rules[] = {
	{NAME ITERATIONS, .enters = FIRST_SCOPE, .hook = ReadResult},
	{EVENT, .hook = ReadEvent},
	{"--- FAIL: " NAME, .enters = FIRST_SCOPE, .hook = ReadFailure},
	{NAME " *+\\t", .shares_line = true, .enters = AFTER_NAME, .hook = ReadName},
	{WORD_START COUNT "\\t *+(?=" NUMBER " \\S++(?:\\t|\\h*$))", .within = AFTER_NAME,
	 .enters = FIRST_SCOPE, .hook = ReadFigures},
	{WORD_START "(?:PASS\\h*$|ok  \\t|(FAIL)(?:\\h*$|\\t))", .hook = ReadVerdict},
	{WORD_START "(?:goos: (?<goos>\\w++)|goarch: (?<goarch>\\w++)|pkg: (?<pkg>\\S{1,500}+))\\h*$",
	 .hook = StartConfiguration},
	{LINE_START "commit: (?<commit>[0-9a-f]{7,64}+)\\h*$", .action = RULE_SET},
	{LINE_START "cpu: (?<cpu>.+)", .within = IN_CONFIGURATION},
	{WORD_START KEY, .within = IN_CONFIGURATION, .hook = ReadConfiguration},
};

/* Does what the first rule that fits would do, had the text been a line of the log. */
static void
ReadOutput(Parser *parser, Slice text)
{
	static Regex *regexes[lengthof(rules)];

	for (size_t i = 0; i < lengthof(rules); i++)
	{
		const Rule *rule = &rules[i];
		Match match = {.rule = rule, .line = text};

		if (rule->hook == ReadEvent || (rule->within && !(rule->within & parser->scope)) ||
			!MatchConstant(&regexes[i], rule->pattern, text, &match.groups))
			continue;
		for (int group = 1; group <= GroupCount(regexes[i]); group++)
		{
			int column = FindColumn(parser->format, SliceOf(GroupName(regexes[i], group)));

			if (column >= 0 && Captured(&match, group).data)
				SetFromText(parser, column, Captured(&match, group));
		}
		if (rule->enters)
			parser->scope = rule->enters;
		if (rule->hook)
			rule->hook(parser, &match);
		if (!rule->shares_line)
			return;
	}
}

/* A name and its figures may be two events, as they may be two lines. A run has its header's time.
 */
static void
ReadEvent(Parser *parser, const Match *match)
{
	Slice output = Unescape(Captured(match, 2));

	output.len -= SliceEndsWith(output, "\n");
	if (SliceStartsWith(output, "goos: "))
		SetFromText(parser, GO_TIME, Captured(match, 1));
	ReadOutput(parser, output);
}

Format go_bench_format = {
	.name = "go_bench",
	.description = "Go benchmarks: time, throughput and allocations per operation",
	.signatures = {"Benchmark[^\\sa-z]\\S{0,1000}+(?: *+\\t *+\\d++\\t|" ITERATIONS NUMBER
				   " [^\\s/]++/)",
				   "--- FAIL: Benchmark", "goarch: \\w++\\h*$",
				   "\"Output\": ?\"(?:goarch: |Benchmark[^\\sa-z]\\S{0,1000}? *+\\\\t)"},
	COLUMNS(columns),
	RULES(rules),
	.state_size = sizeof(State),
	.score = {"time", .roles = LOWER_IS_BETTER, .unit = "s"},
	.busy_scopes = AFTER_NAME,
	.names_each_result = true,
};
