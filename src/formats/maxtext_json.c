/*
 * The results JSON of MaxText's microbenchmark, in its old and new layouts, and the sweep driver's
 * flattened copies of them. Flattening the nested ones the same way leaves one layout to read.
 */
#include "postgres.h"

#include <math.h>

#include "utils/formatting.h"

#include "formats/maxtext.h"

/* The text prints three decimals of what the JSON gives in full. */
#define ROUNDING 0.00101

#define PATH_PATTERN \
	"\\A(prefill-result-sizes|prefill-multisampling|prefill_insert|prefill_result|prefill|insert|" \
	"autoregressive|sizes)_(?:(" INTEGER ")_|prefill_length_)?(?:(" INTEGER ")_)?" \
	"(?:ar_|prefill_insert_|prefill_)?(.+)"

typedef struct Key
{
	const char *group;
	const char *name;
	SectionKind kind;
	int column;
	bool in_billions;
} Key;

static const Key keys[] = {
	{"prefill", "time_in_ms", SECTION_PREFILL, PREFILL_TIME, false},
	{"prefill", "total_tflops_per_device", SECTION_PREFILL, PREFILL_TFLOPS_PER_DEVICE, false},
	{"prefill", "total_tflops", SECTION_PREFILL, PREFILL_TFLOPS, false},
	{"prefill", "tflops_per_sec_per_device", SECTION_PREFILL, PREFILL_RATE, false},
	{"prefill_insert", "time_in_ms", SECTION_INSERT, PREFILL_INSERT_TIME, false},
	{"insert", "time_in_ms", SECTION_INSERT, INSERT_TIME, false},
	{"prefill-multisampling", "time_in_ms", SECTION_MULTISAMPLING, PREFILL_TIME, false},
	{"autoregressive", "step_in_ms", SECTION_AUTOREGRESSIVE, AR_STEP_TIME, false},
	{"autoregressive", "step_in_ms_per_seq", SECTION_AUTOREGRESSIVE, AR_STEP_TIME_PER_SEQ, false},
	{"autoregressive", "global_batch_size", SECTION_AUTOREGRESSIVE, AR_BATCH_SIZE, false},
	{"autoregressive", "total_throughput_tokens_per_second", SECTION_AUTOREGRESSIVE, AR_THROUGHPUT,
	 false},
	{"autoregressive", "bw_per_device_gb_per_second", SECTION_AUTOREGRESSIVE, AR_BANDWIDTH, false},
	{"autoregressive", "device_bandwidth_gb_per_second", SECTION_AUTOREGRESSIVE, AR_BANDWIDTH,
	 false},
	{"sizes", "model_size_in_gb", SECTION_SIZES, MODEL_BYTES, true},
	{"sizes", "cache_size_in_gb", SECTION_SIZES, CACHE_BYTES, true},
	{"sizes", "model_params_in_billions", SECTION_SIZES, MODEL_PARAMS, true},
	{"prefill_result", "num_logits_params", SECTION_RESULT_SIZES, LOGITS_PARAMS, false},
	{"prefill_result", "total_logits_size", SECTION_RESULT_SIZES, LOGITS_BYTES, false},
	{"prefill_result", "avg_logits_param_size", SECTION_RESULT_SIZES, LOGITS_PARAM_BYTES, false},
	{"prefill_result", "num_cache_params", SECTION_RESULT_SIZES, CACHE_PARAMS, false},
	{"prefill_result", "total_cache_size", SECTION_RESULT_SIZES, CACHE_BYTES, false},
	{"prefill_result", "avg_cache_param_size", SECTION_RESULT_SIZES, CACHE_PARAM_BYTES, false},
};

typedef struct Found
{
	SectionKey section;
	int column;
	double value;
	int64 line;
} Found;

static Found *
Recognise(const char *path, double value)
{
	static Regex *regex;
	Groups groups;
	int64 length;
	int64 samples;
	Slice group;

	if (!MatchConstant(&regex, PATH_PATTERN, SliceOf(path), &groups))
		return NULL;
	group = GroupText(&groups, 1);
	if (SliceIs(group, "prefill-result-sizes"))
		group = SliceOf("prefill_result");
	ParseInteger(GroupText(&groups, 2), &length);
	ParseInteger(GroupText(&groups, 3), &samples);

	for (size_t i = 0; i < lengthof(keys); i++)
	{
		if (SliceIs(GroupText(&groups, 4), keys[i].name) && SliceIs(group, keys[i].group))
		{
			Found *found = palloc(sizeof(Found));

			*found = (Found){.section = {keys[i].kind, (int) length, (int) samples},
							 .column = keys[i].column,
							 .value = keys[i].in_billions ? rint(value * 1e9) : value};
			return found;
		}
	}
	return NULL;
}

/* No figure lies deeper than multi-sampling's: group, length, samples, name. */
static List *
FindFigures(List *figures, const Json *object, const char *path, int depth)
{
	foreach_json(member, JsonIs(object, JSON_IS_OBJECT) && depth <= 4 ? object : NULL)
	{
		char *name = asc_tolower(member->key.data, Min(member->key.len, 2 * NAMEDATALEN));
		Found *found;
		double value;

		if (path)
			name = psprintf("%s_%s", path, name);
		if (JsonFloat(member, &value) && (found = Recognise(name, value)) != NULL)
		{
			found->line = member->line;
			figures = lappend(figures, found);
		}
		figures = FindFigures(figures, member, name, depth + 1);
	}
	return figures;
}

/* JSON after a run's text repeats it, unless their times disagree. */
static bool
IsAnotherRun(const MicroRun *run, List *figures)
{
	ListCell *cell;

	foreach(cell, figures)
	{
		const Found *found = lfirst(cell);
		const Section *section = FindSection(run, found->section);

		if ((found->column == AR_STEP_TIME || found->column == PREFILL_TIME) && section &&
			section->has[found->column] &&
			fabs(section->figures[found->column] - found->value) > ROUNDING)
			return true;
	}
	return false;
}

/* The sweep's settings, less those that say where a run went and not what it was. */
static void
ReadDimensions(Parser *parser, const Json *dimensions)
{
	Json *settings = NewJson(JSON_IS_OBJECT, NO_SLICE);

	foreach_json(member, dimensions)
	{
		if (SliceIs(member->key, "model_name"))
			SetFromJson(parser, MICRO_MODEL, member);
		else if (!SliceIs(member->key, "oom") && !SliceIs(member->key, "run_name") &&
				 !SliceIs(member->key, "base_output_directory") &&
				 !SliceIs(member->key, "config_json_string"))
			AppendJsonCopy(settings, NULL, member);
	}
	SetFromJson(parser, MICRO_CONFIG, settings);
}

static void
KeepFound(Parser *parser, const Found *found)
{
	const Section *prefill =
		FindSection(CurrentMicroRun(parser),
					(SectionKey){.kind = SECTION_PREFILL, .length = found->section.length});

	if (found->line)
		parser->line = found->line;
	KeepFigure(parser, found->section, found->column, found->value);

	/* The text prints this sum, and a series should not depend on which of the two was kept. */
	if (found->column == INSERT_TIME && prefill && prefill->has[PREFILL_TIME])
		KeepFigure(parser, found->section, PREFILL_INSERT_TIME,
				   prefill->figures[PREFILL_TIME] + found->value);
}

bool
ReadMicroResults(Parser *parser, const Json *document)
{
	MicroRun *run = CurrentMicroRun(parser);
	const Json *dimensions = JsonMember(document, "dimensions");
	bool is_sweep = JsonIs(dimensions, JSON_IS_OBJECT);
	List *figures =
		FindFigures(NIL, is_sweep ? JsonMember(document, "metrics") : document, NULL, 1);
	ListCell *cell;

	if (figures == NIL && !JsonMember(dimensions, "oom"))
		return false;

	/* A sweep's line follows the JSON of the same run. */
	if ((run->has_json && !is_sweep) || IsAnotherRun(run, figures))
		FinishMicroRun(parser);
	run->has_json = true;
	NoteSummedUp(parser);
	for (int insert_times = 0; insert_times <= 1; insert_times++)
	{
		foreach(cell, figures)
		{
			if ((((Found *) lfirst(cell))->column == INSERT_TIME) == insert_times)
				KeepFound(parser, lfirst(cell));
		}
	}

	if (is_sweep)
	{
		ReadDimensions(parser, dimensions);
		if (figures == NIL && parser->gives_measurements)
			EmitMicroFailure(parser);
		FinishMicroRun(parser);
	}
	return true;
}
