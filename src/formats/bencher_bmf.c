/* Bencher Metric Format: {benchmark: {measure: {"value": number}}}. */
#include "postgres.h"

#include "parse/json_figures.h"

static const JsonFigure metric = {.path = "value",
								  .detail = KEYS("lower=lower_value", "upper=upper_value")};

/* The file has no units or directions, but Bencher has conventions for these measures. */
static const struct
{
	const char *slug;
	const char *name;
	const char *unit;
	int flags;
} measures[] = {
	{"latency", "Latency", "ns", LOWER_IS_BETTER},
	{"throughput", "Throughput", "ops/s", HIGHER_IS_BETTER},
	{"file-size", "File Size", "B", LOWER_IS_BETTER},
	{"build-time", "Build Time", "s", LOWER_IS_BETTER},
};

/* Only its shape tells the format, so every entry must fit. */
static bool
HasShape(const Json *document)
{
	bool any = false;

	foreach_json(benchmark, JsonIs(document, JSON_IS_OBJECT) ? document : NULL)
	{
		if (benchmark->kind != JSON_IS_OBJECT)
			return false;
		foreach_json(measure, benchmark)
		{
			if (!JsonIs(JsonMember(measure, "value"), JSON_IS_NUMBER))
				return false;
			any = true;
		}
	}
	return any;
}

static void
EmitMeasure(Parser *parser, const Json *benchmark, const Json *measure)
{
	Figure figure;

	ReadJsonFigure(parser, measure, &metric, &figure);
	figure.metric = measure->key;
	for (size_t i = 0; i < lengthof(measures); i++)
	{
		if (IsAmong(measure->key, KEYS(measures[i].slug, measures[i].name)))
		{
			figure.metric = SliceOf(measures[i].slug);
			figure.unit = SliceOf(measures[i].unit);
			figure.flags = measures[i].flags;
		}
	}
	if (SliceIs(figure.metric, "throughput") &&
		(JsonMember(benchmark, "latency") || JsonMember(benchmark, "Latency")))
		figure.flags |= UNSCORED;
	parser->line = measure->line;
	EmitFigure(parser, &figure);
}

static bool
ReadMetrics(Parser *parser, const Json *document)
{
	if (!HasShape(document))
		return false;

	StartRun(parser);
	foreach_json(benchmark, document)
	{
		SetText(parser, JSON_BENCHMARK, benchmark->key);
		foreach_json(measure, benchmark)
			EmitMeasure(parser, benchmark, measure);
	}
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadMetrics}};

#define BOUND "\"(?:low|upp)er_value\""

Format bencher_bmf_format = {
	.name = "bencher_bmf",
	.description = "Bencher Metric Format",

	/* An object with a value and nothing else but bounds. */
	.signatures = {"\\{(?:[^\"]{0,400}+" BOUND "){0,2}+[^\"]{0,400}+\"value\"\\h*:[^\"}]{0,400}+"
				   "(?:\\}|" BOUND ")"},
	COLUMNS(json_columns),
	RULES(rules),
};
