/* nccl-tests and rccl-tests: a table with a row for each message size, and a footer. */
#include "postgres.h"

#include "input/server_text.h"
#include "parse/fields.h"
#include "parse/held.h"
#include "parse/table.h"
#include "parse/to_jsonb.h"

enum
{
	NCCL_COLLECTIVE = FIRST_OWN_COLUMN,
	NCCL_SIZE,
	NCCL_TYPE,
	NCCL_REDOP,
	NCCL_ROOT,
	NCCL_PLACEMENT,
	NCCL_RANKS,
	NCCL_NODES,
	NCCL_OPTIONS,
	NCCL_AVERAGE_OVER,
	NCCL_SWEEP,
	NCCL_FIRST_HOST,
	NCCL_GPU
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[NCCL_COLLECTIVE] = {"collective", TEXTOID, .roles = IS_BENCHMARK},
	[NCCL_SIZE] = {"size", INT8OID, .roles = IS_PARAM | PER_RECORD},
	[NCCL_TYPE] = {"type", TEXTOID, .roles = IS_PARAM},
	[NCCL_REDOP] = {"redop", TEXTOID, .roles = IS_PARAM},
	[NCCL_ROOT] = {"root", INT4OID, .roles = IS_PARAM | PER_RECORD},
	[NCCL_PLACEMENT] = {"placement", TEXTOID, .roles = IS_PARAM | PER_RECORD},
	[NCCL_RANKS] = {"ranks", INT4OID, .roles = IS_PARAM},
	[NCCL_NODES] = {"nodes", INT4OID, .roles = IS_PARAM},
	[NCCL_OPTIONS] = {"options", JSONBOID, .roles = IS_PARAM},
	[NCCL_AVERAGE_OVER] = {"average_over", JSONBOID, .roles = IS_PARAM | PER_RECORD},
	[NCCL_SWEEP] = {"sweep", .type = JSONBOID},
	[NCCL_FIRST_HOST] = {"host", TEXTOID, .roles = IS_CONTEXT},
	[NCCL_GPU] = {"gpu", TEXTOID, .roles = IS_CONTEXT, .label = "testbed"},
	{"nccl_tests_version", TEXTOID, .roles = IS_CONTEXT},
	{"nccl_version", TEXTOID, .roles = IS_CONTEXT},
	{"avg_busbw", FLOAT8OID, HIGHER_IS_BETTER | UNSCORED, .unit = "GB/s"},
};

enum
{
	IN_TABLE = 2,
	IN_ROW = 4, /* another line has split it */
	BEFORE_HEADER = 8
};

typedef struct State
{
	Header header;
	int width; /* up to the last cell that is read */
	Cells row;
	char row_text[1024];
	int row_len;
	int ranks;
	int ranks_on_first_host;
	bool is_named; /* since the last run began */
	bool failed;

	/* Of the row with the most bandwidth, whose figures are the least rounded. */
	double peak_algbw;
	double peak_busbw;
	double bytes_per_count;
	bool checks_one_placement;
} State;

/* Below this many GB/s, two decimals do not show the ratio of the two bandwidths. */
#define CLEAR_BANDWIDTH 0.2
#define LARGEST_TYPE 8

/*
 * What the figures show of a collective that the log does not name. Those that spread their data
 * over n ranks count it by rank, and those that cannot work in place are not checked there.
 */
static Datum
Traits(const State *state)
{
	Json *traits = NewJsonObject();
	double ratio = state->peak_busbw / state->peak_algbw;

	AppendJson(traits, SliceOf("bus_factor"),
			   NewJson(JSON_IS_STRING,
					   SliceOf(ratio > 1.15											 ? "2(n-1)/n" :
							   ratio < 0.94 || state->bytes_per_count > LARGEST_TYPE ? "(n-1)/n" :
																					   "1")));
	if (state->checks_one_placement)
		AppendJson(traits, SliceOf("in_place"), NewJson(JSON_IS_STRING, SliceOf("unchecked")));
	return JsonGetDatum(traits);
}

static void
AddTraits(Parser *parser)
{
	Datum traits = InternValue(parser, Traits(parser->state));

	for (int i = 0; i < parser->held.count; i++)
	{
		Row row = RowAt(&parser->held, i);
		Datum params = row.values[MEASURED_PARAMS];
		bool found;
		Datum *merged = Recall(parser->memo, DatumGetPointer(traits),
							   (Slice){(char *) &params, sizeof(params)}, sizeof(Datum), &found);

		if (!found)
			*merged = MergeObjects(traits, params);
		row.values[MEASURED_PARAMS] = *merged;
	}
}

/* Rows are finished whether or not a footer follows. */
static void
FinishRun(Parser *parser)
{
	State *state = parser->state;

	if (parser->scope == IN_ROW)
		NoteMalformed(parser);
	if (state->peak_algbw >= CLEAR_BANDWIDTH)
		AddTraits(parser);
	ReleaseRows(parser, state->failed ? RESULT_FAILED : RESULT_OK);
	state->peak_algbw = 0;
	state->failed = false;
	state->ranks = 0;
	parser->scope = FIRST_SCOPE;
}

static void
NameCollective(Parser *parser, const Match *match)
{
	((State *) parser->state)->is_named = true;
}

/* Options that were added later count only if used, so that a series survives an upgrade. */
static void
ReadSettings(Parser *parser, const Match *match)
{
	State *state = parser->state;

	FinishRun(parser);
	for (int column = NCCL_COLLECTIVE + state->is_named; column <= NCCL_GPU; column++)
		SetNull(parser, column);
	state->is_named = false;
	parser->scope = BEFORE_HEADER;

	SetMember(parser, NCCL_SWEEP, SliceOf("min_bytes"), Captured(match, 1));
	SetMember(parser, NCCL_SWEEP, SliceOf("max_bytes"), Captured(match, 2));
	SetMember(parser, NCCL_SWEEP, SliceOf("step"), Captured(match, 3));
	if (Captured(match, 4).data && !SliceIs(Captured(match, 4), "1"))
		SetMember(parser, NCCL_OPTIONS, SliceOf("agg_iters"), Captured(match, 4));
	if (Captured(match, 5).data && !SliceIs(Captured(match, 5), "0"))
		SetMember(parser, NCCL_OPTIONS, SliceOf("graph"), Captured(match, 5));
}

static void
CountRank(Parser *parser, const Match *match)
{
	State *state = parser->state;

	if (state->ranks++ == 0)
	{
		state->ranks_on_first_host = 0;
		SetText(parser, NCCL_FIRST_HOST, Captured(match, 1));
		SetText(parser, NCCL_GPU, AfterMatch(match));
	}
	state->ranks_on_first_host +=
		SlicesEqual(Captured(match, 1), DatumGetSlice(parser->values[NCCL_FIRST_HOST]));
	SetInteger(parser, NCCL_RANKS, state->ranks);
	SetInteger(parser, NCCL_NODES, state->ranks / Max(state->ranks_on_first_host, 1));
}

static void
ReadColumns(Parser *parser, const Match *match)
{
	State *state = parser->state;
	const Cells *names = &state->header.names;

	FinishRun(parser);
	if (!ReadHeader(SliceBetween(Captured(match, 1).data, SliceEnd(match->line)), BLANKS,
					&state->header))
		return;
	state->width = names->count - SliceIs(names->cells[names->count - 1], "timestamp");
	parser->scope = IN_TABLE;
}

/* The columns of one placement run from its time to the next. Returns where they end. */
static int
EmitPlacement(Parser *parser, int first)
{
	const State *state = parser->state;
	const Slice *names = state->header.names.cells;
	const Slice *cells = state->row.cells;
	Json *detail = NewDetail(parser);
	int end = first + 1;
	double number;

	parser->status = RESULT_OK;
	for (; end < state->width && !SlicesEqual(names[end], names[first]); end++)
	{
		if (SliceIs(names[end], "#wrong") && ParseFloat(cells[end], &number) && number > 0)
			parser->status = RESULT_FAILED;
		else if (SliceStartsWith(names[end], "i_") && !SliceEndsWith(names[end], "%"))
			AddPrintedDetail(detail, (Slice){names[end].data + 2, names[end].len - 2}, cells[end]);
	}

	for (int i = first; i < end; i++)
	{
		Figure figure = {names[i], SliceOf("GB/s"), .flags = HIGHER_IS_BETTER | UNSCORED};

		if (i == first)
			figure = (Figure){names[i], SliceOf("us"), LOWER_IS_BETTER, .detail = detail};
		else if (!SliceEndsWith(names[i], "bw"))
			continue;
		if (ParseFloat(cells[i], &figure.value))
			EmitFigure(parser, &figure);
	}
	return end;
}

/* The row's first figure is its time, and then come the two bandwidths and the check. */
static void
NotePeak(State *state, int time)
{
	const Slice *cells = state->row.cells;
	int second_check = time + (state->width - time) / 2 + 3;
	double algbw, size, count;

	if (second_check >= state->width || !ParseFloat(cells[time + 1], &algbw) ||
		!(algbw > state->peak_algbw) || !ParseFloat(cells[0], &size) ||
		!ParseFloat(cells[1], &count) || !ParseFloat(cells[time + 2], &state->peak_busbw))
		return;
	state->peak_algbw = algbw;
	state->bytes_per_count = size / count;
	state->checks_one_placement =
		SliceIs(cells[second_check], "N/A") && !SliceIs(cells[time + 3], "N/A");
}

/* "none" and -1 stand for the columns that older builds leave out. */
static void
EmitRow(Parser *parser)
{
	const State *state = parser->state;
	const Slice *names = state->header.names.cells;
	int i = 0;

	for (; i < state->width && !SliceEndsWith(names[i], "time"); i++)
	{
		Slice cell = state->row.cells[i];
		bool is_unused = SliceIs(cell, "none") || SliceIs(cell, "-1");

		for (int column = NCCL_SIZE; column <= NCCL_ROOT; column++)
		{
			if (SliceIs(names[i], columns[column].name))
				SetFromText(parser, column, is_unused ? NO_SLICE : cell);
		}
	}
	if (!IsSet(parser, NCCL_COLLECTIVE) && parser->wanted_output[MEASURED_PARAMS])
		NotePeak(parser->state, i);
	for (int group = 0; group < 2 && i < state->width; group++)
	{
		SetText(parser, NCCL_PLACEMENT, SliceOf(group == 0 ? "out-of-place" : "in-place"));
		i = EmitPlacement(parser, i);
	}
	ClearRecord(parser);
}

#define CELL "(?:N/A|none|sum|prod|m(?:ax|in|ulsum)|avg|-?\\d++(?:\\.\\d++)?+(?:e[-+]\\d\\d)?+)"

/* A row is written in three pieces. Between them may come mpirun's tag, or another line. */
static void
ReadPiece(Parser *parser, const Match *match)
{
	static Regex *regex;
	State *state = parser->state;
	Cells *row = &state->row;
	Slice rest = SliceBetween(SliceEnd(Captured(match, 0)), SliceEnd(match->line));
	bool has_intruder = rest.len > 0 && memchr(rest.data, ':', rest.len);
	Groups groups;
	Slice cell;

	while (row->count < state->width && NextWord(&rest, &cell))
	{
		if (has_intruder && (SliceHas(cell, ":") || SliceHas(cell, "[")))
		{
			if (!SliceEndsWith(cell, "<stdout>:"))
				rest.len = 0;
			if (!MatchConstant(&regex, "\\A" CELL, cell, &groups))
				continue;
			cell = GroupText(&groups, 0);
		}
		if (cell.len > (int) sizeof(state->row_text) - state->row_len)
			return;

		/* Some builds leave the cell blank for a collective that reduces nothing. */
		if (cell.data[0] <= '9' && row->count + 1 < state->width &&
			SliceIs(state->header.names.cells[row->count], "redop"))
			row->cells[row->count++] = SliceOf("none");
		row->cells[row->count++] =
			(Slice){memcpy(state->row_text + state->row_len, cell.data, cell.len), cell.len};
		state->row_len += cell.len;
	}

	/* A cut in the last cell matters only if that is a time. */
	if (row->count == state->width &&
		!(match->stops_short && rest.len == 0 &&
		  SliceStartsWith(state->header.names.cells[row->count - 1], "i_")))
	{
		EmitRow(parser);
		parser->scope = IN_TABLE;
	}
}

static void
StartRow(Parser *parser, const Match *match)
{
	State *state = parser->state;

	if (parser->scope != IN_TABLE)
		NoteMalformed(parser);
	if (parser->scope == BEFORE_HEADER)
		return;
	parser->scope = IN_ROW;
	state->row.count = state->row_len = 0;
	ReadPiece(parser, match);
}

static void
NoteFailure(Parser *parser, const Match *match)
{
	((State *) parser->state)->failed = true;
}

/* The rows before a crash stand. The sizes after it are missing, and this row says why. */
static void
NoteCrash(Parser *parser, const Match *match)
{
	EmitFailure(parser, (Figure){SliceOf("time"), SliceOf("s"), .flags = LOWER_IS_BETTER});
	parser->scope = FIRST_SCOPE;
}

static void
ReadAverage(Parser *parser, const Match *match)
{
	SetColumn(parser, NCCL_AVERAGE_OVER, parser->values[NCCL_SWEEP], !IsSet(parser, NCCL_SWEEP));
}

#define TYPE "(?:u?int|b?float|half|double|char|bf16|fp?8)\\w*+"
#define HEADER "#\\h++(size\\h+ count .{0,80}algbw\\h++busbw)"

static const Rule rules[] = {
	{WORD_START "(?=\\d++\\h++\\d++\\h++" TYPE ")", .within = IN_TABLE | IN_ROW | BEFORE_HEADER,
	 .hook = StartRow},
	{LINE_START "(?=[\\d.]++\\h++\\d++\\.\\d++\\h++\\d++\\.\\d)", .within = IN_ROW,
	 .hook = ReadPiece},
	{"# nThread \\d++ nGpus \\d++ minBytes (\\d++) maxBytes (\\d++) step: (\\S++)"
	 "(?:.{0,60} agg iters: (\\d++))?+(?:.{0,60} graph: (\\d++))?+",
	 .starts_run = true, .hook = ReadSettings},
	{"#\\h++Rank .{1,40}? on\\h++(\\S++) device +\\d++ \\[[\\w:.]++\\]", .hook = CountRank},
	{HEADER, .starts_run = true, .hook = ReadColumns},
	{"# Collective test starting: (?<collective>\\w+?)(?:_perf)?\\b", .hook = NameCollective},
	{"\\b(?<collective>all_?(?:reduce|gather|toallv?)|reduce(?:_scatter)?|broadcast|scatter|gather"
	 "|sendrecv|hypercube)_perf -",
	 .hook = NameCollective},
	{"ccl-tests version (?<nccl_tests_version>\\S++).{0,60}ccl-library=(?<nccl_version>\\d++)",
	 .action = RULE_SET},
	{"# Out of bounds values *: [1-9]", .hook = NoteFailure},
	{"# Avg bus bandwidth *: " MUST_FOLLOW("(?<avg_busbw>" NUMBER ")"), RULE_EMIT,
	 .hook = ReadAverage},
	{"Test (?:NCCL|CUDA|HIP) failure ", .within = IN_TABLE | IN_ROW, .hook = NoteCrash},
};

Format nccl_tests_format = {
	.name = "nccl_tests",
	.description = "nccl-tests: time and bandwidth of a collective for each message size",
	.signatures = {HEADER, "# nThread \\d++ nGpus "},
	COLUMNS(columns),
	RULES(rules),
	.state_size = sizeof(State),
	.start_log = HoldRows,
	.finish_log = FinishRun,
};
