/* Gathers the figures of one run of MaxText's microbenchmark, and emits a row for each section. */
#include "postgres.h"

#include "formats/maxtext.h"

/* Real runs have a few dozen. */
#define MAX_SECTIONS 1000

static const char *const section_names[] = {
	[SECTION_PREFILL] = "prefill",
	[SECTION_INSERT] = "prefill_insert",
	[SECTION_MULTISAMPLING] = "prefill_multisampling",
	[SECTION_AUTOREGRESSIVE] = "autoregressive",
	[SECTION_PREFIX_CACHE] = "prefix_cache",
	[SECTION_RESULT_SIZES] = "prefill_result_sizes",
	[SECTION_SIZES] = "sizes",
};

Section *
FindSection(const MicroRun *run, SectionKey key)
{
	ListCell *cell;

	foreach(cell, run->sections)
	{
		Section *section = lfirst(cell);

		if (section->key.kind == key.kind && section->key.length == key.length &&
			section->key.samples == key.samples)
			return section;
	}
	return NULL;
}

/* The first telling of a figure counts. */
void
KeepFigure(Parser *parser, SectionKey key, int column, double value)
{
	MicroRun *run = parser->state;
	Section *section = FindSection(run, key);

	if (section == NULL && list_length(run->sections) == MAX_SECTIONS)
	{
		FailLog(&parser->log->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, NULL,
				"a MaxText run has more than the limit of %d sections", MAX_SECTIONS);
		return;
	}
	if (section == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(parser->log_memory);

		section = palloc0(sizeof(Section));
		section->key = key;
		section->line = parser->line;
		run->sections = lappend(run->sections, section);
		MemoryContextSwitchTo(caller);
	}
	if (!section->has[column])
		section->figures[column] = value;
	section->has[column] = true;
}

static void
EmitSection(Parser *parser, const Section *section)
{
	SetText(parser, MICRO_SECTION, SliceOf(section_names[section->key.kind]));
	if (section->key.length)
		SetInteger(parser, MICRO_LENGTH, section->key.length);
	if (section->key.samples)
		SetInteger(parser, MICRO_SAMPLES, section->key.samples);
	for (int column = FIRST_FIGURE; column < MICRO_WIDTH; column++)
	{
		if (section->has[column])
			SetFloat(parser, column, section->figures[column]);
	}
	parser->record_line = section->line;
	EmitRecord(parser);
}

void
FinishMicroRun(Parser *parser)
{
	MicroRun *run = parser->state;
	ListCell *cell;

	foreach(cell, run->sections)
		EmitSection(parser, lfirst(cell));
	list_free_deep(run->sections);
	run->sections = NIL;
	run->summaries = 0;
	run->has_json = false;
	StartRun(parser);
}
