/* Megatron-LM and its forks: a dump of the arguments, and a line of fields for each iteration. */
#include "postgres.h"

#include <math.h>

#include "parse/fields.h"

enum
{
	MEGATRON_ARGUMENTS = FIRST_OWN_COLUMN,
	MEGATRON_BATCH_SIZE,
	MEGATRON_ITERATION
};

static const Column columns[] = {
	COMMON_COLUMNS,
	[MEGATRON_ARGUMENTS] = {"arguments", JSONBOID, .roles = IS_PARAM},
	[MEGATRON_BATCH_SIZE] = {"global_batch_size", INT8OID, .roles = IS_PARAM},
	[MEGATRON_ITERATION] = {"iteration", INT8OID, .roles = IS_STEP},
	{"time", TIMESTAMPTZOID, .roles = IS_TIME | PER_RECORD},
};

#define IN_ARGUMENTS 2
#define MIRRORS_TIME (HIGHER_IS_BETTER | UNSCORED)
#define LOSS (LOWER_IS_BETTER | UNSCORED | LAST_STEP_COUNTS)

typedef struct State
{
	int64 last_iteration;
} State;

static Figure
DescribeField(Label label)
{
	Slice name = label.name;

	if (SliceIs(name, "elapsed_time_per_iteration"))
		return (Figure){SliceOf("iteration_time"), label.unit, .flags = LOWER_IS_BETTER};
	if (SliceIs(name, "throughput_per_gpu") || SliceIs(name, "tflops"))
		return (Figure){SliceOf("throughput_per_gpu"), SliceOf("TFLOP/s"), .flags = MIRRORS_TIME};
	if (SliceIs(name, "samples_per_second"))
		return (Figure){name, SliceOf("samples/s"), .flags = MIRRORS_TIME};
	if (SliceIs(name, "tokens_per_gpu_per_second"))
		return (Figure){name, SliceOf("tokens/s"), .flags = MIRRORS_TIME};
	if (SliceEndsWith(name, "loss"))
		return (Figure){name, .flags = LOSS};
	return (Figure){name, label.unit,
					.flags = SliceStartsWith(name, "consumed_") ? LAST_STEP_COUNTS : 0};
}

/* Every field ends with a bar, so what follows the last one is cut off or another program's. */
static Slice
WholeFields(Parser *parser, const Match *match)
{
	Slice fields = AfterMatch(match);
	const char *bar = memrchr(fields.data, '|', fields.len);

	if (bar == NULL || (match->stops_short && bar + 1 < SliceEnd(fields)))
		NoteMalformed(parser);
	return SliceBetween(fields.data, bar ? bar : fields.data);
}

/* The count starts again after a restart. A run whose loss is no number has failed. */
static void
ReadIteration(Parser *parser, const Match *match)
{
	State *state = parser->state;
	Slice fields = WholeFields(parser, match);
	Slice field, key, value;

	if (IntegerAt(parser, MEGATRON_ITERATION) < state->last_iteration)
		StartRun(parser);
	state->last_iteration = IntegerAt(parser, MEGATRON_ITERATION);
	if (SliceHas(fields, "loss: nan") || SliceHas(fields, "loss: NAN") ||
		SliceHas(fields, "loss: INF"))
		SetStatus(parser, RESULT_FAILED);

	while (NextField(&fields, '|', &field))
	{
		Figure figure;

		if (!SplitPair(field, ':', &key, &value))
			continue;
		figure = DescribeField(ReadLabel(parser, key));

		/* A fork prints "1997.8/2032.7": this iteration's figure, and the mean so far. */
		if (ParseFloat(value, &figure.value) ||
			(SplitPair(value, '/', &value, &key) && ParseFloat(value, &figure.value)))
			EmitFigure(parser, &figure);
	}
	ClearRecord(parser);
}

/* Without the dump, the first batch size of a run is all that tells experiments apart. */
static void
ReadBatchSize(Parser *parser, const Match *match)
{
	int64 iteration;

	if (!IsSet(parser, MEGATRON_ARGUMENTS) && ParseInteger(Captured(match, 1), &iteration) &&
		(!IsSet(parser, MEGATRON_BATCH_SIZE) ||
		 iteration < ((State *) parser->state)->last_iteration))
		SetFromText(parser, MEGATRON_BATCH_SIZE, Captured(match, 2));
}

static void
ReadValidation(Parser *parser, const Match *match)
{
	Figure figure = {SliceOf("validation_loss"), .flags = LOSS};

	if (ParseFloat(Captured(match, 2), &figure.value) && !isfinite(figure.value))
		SetStatus(parser, RESULT_FAILED);
	EmitPrinted(parser, match, Captured(match, 2), figure);
	ClearRecord(parser);
}

static void
ClearArguments(Parser *parser, const Match *match)
{
	SetNull(parser, MEGATRON_ARGUMENTS);
	SetNull(parser, MEGATRON_BATCH_SIZE);
}

static void
ReadArgument(Parser *parser, const Match *match)
{
	SetMember(parser, MEGATRON_ARGUMENTS, Captured(match, 1), Captured(match, 2));
}

/* The model's shape, the work of a step, and how it is spread. The rest are paths and the like. */
#define ARGUMENT \
	"(world_size|(?:data|context|(?:tensor|expert|(?:virtual_)?pipeline)_model|ds_sequence)" \
	"_parallel_size|sequence_parallel|(?:micro|global)_batch_size|seq_length|num_layers" \
	"|(?:ffn_)?hidden_size|num_(?:attention_heads|query_groups|experts)|moe_router_topk|fp16|bf16" \
	"|fp8|zero_stage|checkpoint_activations|recompute_granularity|use_distributed_optimizer" \
	"|use_flash_attn|transformer_impl)"

#define ELAPSED "elapsed time per iteration"
#define COUNT "/\\h*+\\d++ \\|"

static const Rule rules[] = {
	{"iteration\\h++(\\d++)" COUNT ".{0,300}? global batch size: *+(\\d++) ", .shares_line = true,
	 .hook = ReadBatchSize},
	{"(?:\\[(?<time>\\d{4}-[-\\d :.]{14,21}+)\\] )?iteration\\h++(?<iteration>\\d++)" COUNT
	 "(?=.{0,300}?" ELAPSED "| consumed)",
	 .hook = ReadIteration},
	{"validation loss at iteration (?<iteration>\\d++) \\| lm.loss value: (" NUMBER ") \\|",
	 .hook = ReadValidation},
	{"-------- arguments -", .starts_run = true, .enters = IN_ARGUMENTS, .hook = ClearArguments},
	{"- end of arguments -", .enters = FIRST_SCOPE},
	{"  " ARGUMENT " \\.\\.\\.\\.\\.\\.\\.++ (?!None|False)(\\S++)", .within = IN_ARGUMENTS,
	 .hook = ReadArgument},
};

Format megatron_format = {
	.name = "megatron",
	.description = "Megatron-LM: time, throughput and loss for each iteration",
	.signatures = {"\\| " ELAPSED " \\(", "using world size: \\d++, data-parallel"},
	COLUMNS(columns),
	RULES(rules),
	.state_size = sizeof(State),
};
