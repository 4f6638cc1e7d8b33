/* hyperfine's JSON export. */
#include "postgres.h"

#include "parse/json_figures.h"

static const JsonFigure wall_time = {"time",
									 "mean",
									 "s",
									 LOWER_IS_BETTER,
									 KEYS("median", "min", "max", "stddev"),
									 .samples = "times"};
static const JsonFigure processor_times[] = {
	{"user_time", "user", "s", .flags = LOWER_IS_BETTER | UNSCORED},
	{"system_time", "system", "s", .flags = LOWER_IS_BETTER | UNSCORED},
};

static void
ChooseKeys(Parser *parser)
{
	static const OptionalKey keys[] = {{"times", MEASURED_SAMPLES}};

	SkipUnwantedKeys(parser, keys, lengthof(keys));
}

/* A run that a signal ended has null for its code. */
static bool
AnyRunFailed(const Json *result)
{
	foreach_json(code, JsonMember(result, "exit_codes"))
	{
		if (JsonFloatOr(code, 1) != 0)
			return true;
	}
	return false;
}

static bool
ReadExport(Parser *parser, const Json *document)
{
	const Json *results = JsonMember(document, "results");

	if (!JsonIs(results, JSON_IS_ARRAY) ||
		(results->first ?
			 !JsonMember(results->first, "command") || !JsonMember(results->first, "mean") :
			 parser->log->is_detected))
		return false;

	StartRun(parser);
	foreach_json(result, results)
	{
		Figure figure;

		BeginResult(parser, result, AnyRunFailed(result));
		if (!ReadJsonFigure(parser, result, &wall_time, &figure) ||
			!SetFromJson(parser, JSON_BENCHMARK, JsonMember(result, "command")))
		{
			NoteMalformed(parser);
			continue;
		}
		SetObject(parser, JSON_PARAMS, JsonMember(result, "parameters"));

		/* Nothing is left of a command that is quicker than the start of its shell. */
		figure.flags |= figure.value > 0 ? 0 : UNSCORED;
		EmitFigure(parser, &figure);
		for (size_t i = 0; i < lengthof(processor_times); i++)
			EmitJsonFigure(parser, result, &processor_times[i]);
		EmitMeanOf(parser, JsonMember(result, "memory_usage_byte"),
				   (Figure){SliceOf("memory"), SliceOf("B"), .flags = LOWER_IS_BETTER | UNSCORED});
	}
	return true;
}

static const Rule rules[] = {{JSON_START, .document = ReadExport}};

Format hyperfine_json_format = {
	.name = "hyperfine_json",
	.description = "hyperfine JSON",
	.signatures = {"\"results\"\\h*:\\h*\\[[^\"]{0,400}+\"command\"", "\"exit_codes\"\\h*:"},
	COLUMNS(json_columns),
	RULES(rules),
	.start_log = ChooseKeys,
};
