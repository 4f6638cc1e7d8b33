/* llama-bench's Markdown table. The build that it measured is named below it. */
#include "postgres.h"

#include <math.h>

#include "formats/llama_bench.h"
#include "parse/fields.h"
#include "parse/held.h"
#include "parse/table.h"
#include "parse/to_jsonb.h"

enum
{
	LLAMA_MODEL = FIRST_OWN_COLUMN,
	LLAMA_SETTINGS,
	LLAMA_HEADER,
	LLAMA_GPU,
	LLAMA_COMMIT,
	LLAMA_BUILD
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[LLAMA_MODEL] = {"model", TEXTOID, .roles = IS_BENCHMARK},
	[LLAMA_SETTINGS] = {"settings", JSONBOID, .roles = IS_PARAM},
	[LLAMA_HEADER] = {"header", .type = TEXTOID},
	[LLAMA_GPU] = {"gpu", TEXTOID, .roles = IS_CONTEXT},
	[LLAMA_COMMIT] = {"commit", TEXTOID, .label = "commit"},
	[LLAMA_BUILD] = {"build_number", INT4OID, .roles = IS_CONTEXT},
};

#define IN_TABLE 2
#define RATE SliceOf("tokens_per_second"), SliceOf("tokens/s"), .flags = HIGHER_IS_BETTER

typedef struct Test
{
	Datum model; /* or 0, if the row does not fit the header */
	Datum settings;
} Test;

/* Old builds write "pp 512". */
static Slice
TestName(Slice test)
{
	if (test.len > 3 && test.data[2] == ' ')
		return SliceOf(psprintf("%.2s%.*s", test.data, test.len - 3, test.data + 3));
	return test;
}

/* Cells are counted from the right, because a prefix may hold a bar. */
static Test
ReadTest(Parser *parser, Slice before_rate)
{
	const Cells *names = &((Header *) parser->state)->names;
	Json *settings = NewJson(JSON_IS_OBJECT, NO_SLICE);
	int width = names->count - 1;
	const Slice *cells;
	Cells row;

	if (width < 2 || !SplitCells(before_rate, '|', &row) || row.count <= width)
		return (Test){0};
	cells = row.cells + row.count - width;
	for (int i = 1; i < width - 1; i++)
		AddLlamaSetting(settings, names->cells[i], cells[i]);
	AppendJson(settings, SliceOf("test"), NewJson(JSON_IS_STRING, TestName(cells[width - 1])));
	return (Test){InternText(parser, cells[0]), InternValue(parser, JsonGetDatum(settings))};
}

static void
ReadRow(Parser *parser, const Match *match)
{
	Slice key = WithoutPrefixes(SliceBetween(match->line.data, Captured(match, 0).data + 1));
	Json *detail = NewDetail(parser);
	Figure figure = {RATE, .detail = detail};
	bool found;
	Test *test = Recall(parser->memo, DatumGetPointer(parser->values[LLAMA_HEADER]), key,
						sizeof(Test), &found);

	if (!found)
		*test = ReadTest(parser, key);
	if (test->model == 0 || !ParseFloat(Captured(match, 1), &figure.value))
	{
		NoteMalformed(parser);
		return;
	}
	SetColumn(parser, LLAMA_MODEL, test->model, false);
	SetColumn(parser, LLAMA_SETTINGS, test->settings, false);
	AddPrintedDetail(detail, SliceOf("stddev"), Captured(match, 2));
	parser->status = figure.value > 0 && isfinite(figure.value) ? RESULT_OK : RESULT_FAILED;
	EmitFigure(parser, &figure);
}

static void
FinishTable(Parser *parser)
{
	ReleaseRows(parser, RESULT_OK);
	SetNull(parser, LLAMA_COMMIT);
	SetNull(parser, LLAMA_BUILD);
}

static void
StartTable(Parser *parser, const Match *match)
{
	FinishTable(parser);
	SetText(parser, LLAMA_HEADER, Captured(match, 1));
	ReadHeader(Captured(match, 1), '|', parser->state);
}

static void
ReadBuild(Parser *parser, const Match *match)
{
	UpdateHeldRows(parser, MEASURED_CONTEXT);
	UpdateHeldRows(parser, MEASURED_LABELS);
	FinishTable(parser);
}

/* The message does not say which test failed. */
static void
ReadError(Parser *parser, const Match *match)
{
	SetNull(parser, LLAMA_MODEL);
	SetNull(parser, LLAMA_SETTINGS);
	EmitFailure(parser, (Figure){RATE});
}

#define HEADER "\\|(?=(.{1,2000}?t/s) \\|) model +\\|.{0,2000}?\\| +test +\\| +t/s \\|"

static const Rule rules[] = {
	{"\\| *+(" NUMBER ") [^ |]{1,12}+ ++(" NUMBER ") *+\\|\\h*$", .within = IN_TABLE,
	 .hook = ReadRow},
	{HEADER, .starts_run = true, .enters = IN_TABLE, .hook = StartTable},
	{"build: (?:(?<commit>[0-9a-f]{6,64}+)|unknown) \\((?<build_number>\\d++)\\)",
	 .within = IN_TABLE, .enters = FIRST_SCOPE, .hook = ReadBuild},
	{": error: failed to (?:load model|create context|run|decode)", .within = IN_TABLE,
	 .hook = ReadError},
	{"  Device 0: (?<gpu>[^,]{1,200}+), ", .action = RULE_SET},
	{"ggml_vulkan: 0 = (?<gpu>[^|]{1,200}+)\\|", .action = RULE_SET},
};

Format llama_bench_md_format = {
	.name = "llama_bench_md",
	.description = "llama-bench's Markdown table: tokens per second",
	.signatures = {" test \\| +t/s \\|", " test       \\| +t/s \\|", "ggml_cuda_init: found \\d",
				   "ggml_vulkan: Found \\d"},
	COLUMNS(columns),
	RULES(rules),
	.state_size = sizeof(Header),
	.start_log = HoldRows,
	.finish_log = FinishTable,
};
