/* Checks labels, and reads the time label. */
#include "postgres.h"

#include "utils/jsonb.h"
#include "utils/timestamp.h"

#include "input/server_text.h"
#include "parse/numbers.h"
#include "parse/times.h"
#include "parse/to_jsonb.h"
#include "store/labels.h"

/* Four of them go into one index entry. */
#define MAX_NAME_BYTES 500

#define UNIX_TIME_DIGITS 10
#define TIME_HINT "Write it as 2026-01-02, as 2026-01-02T03:04:05Z, or as Unix seconds."

bool
LabelTime(Slice label, TimestampTz *time)
{
	int64 seconds;

	if (label.len != UNIX_TIME_DIGITS || !ParseInteger(label, &seconds))
		return ParseTime(label, time);
	*time = time_t_to_timestamptz(seconds);
	return true;
}

/* Labels may come from a log or its path, so a bad one fails that log and no more. */
bool
CheckLabels(const Json *labels, Problems *problems)
{
	static const char *const names[] = {"suite", "testbed", "branch", "commit", "run"};
	Slice time_label = JsonText(JsonMember(labels, "time"));
	TimestampTz time;

	foreach_json(label, labels)
	{
		if (label->kind == JSON_IS_ARRAY || label->kind == JSON_IS_OBJECT)
			FailLog(problems, ERRCODE_INVALID_PARAMETER_VALUE, NULL,
					"a label's value must be a string, a number or a boolean");
	}
	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (JsonText(JsonMember(labels, names[i])).len > MAX_NAME_BYTES)
			FailLog(problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, NULL,
					"the %s label is longer than the limit of %d bytes", names[i], MAX_NAME_BYTES);
	}
	if (time_label.data && !LabelTime(time_label, &time))
		FailLog(problems, ERRCODE_INVALID_DATETIME_FORMAT, TIME_HINT,
				"the time label is not a time");
	return problems->failure == NULL;
}

/* Raises an error for bad ones. 0 stands for none. */
Json *
ReadUserLabels(Datum jsonb)
{
	Problems problems = {.memory = CurrentMemoryContext};
	Json *labels = NewJson(JSON_IS_OBJECT, NO_SLICE);

	if (jsonb && !JB_ROOT_IS_OBJECT(DatumGetJsonbP(jsonb)))
		FailLog(&problems, ERRCODE_INVALID_PARAMETER_VALUE, "For example: {\"branch\": \"main\"}.",
				"labels must be a JSON object");
	else if (jsonb)
		CheckLabels(labels = DatumGetJson(jsonb), &problems);

	if (problems.failure)
		ereport(ERROR, (errcode(problems.failure->sqlstate), errmsg("%s", problems.failure->cause),
						problems.failure->hint ? errhint("%s", problems.failure->hint) : 0));
	return labels;
}

PG_FUNCTION_INFO_V1(benchlog_check_labels);

Datum
benchlog_check_labels(PG_FUNCTION_ARGS)
{
	ReadUserLabels(PG_GETARG_DATUM(0));
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(benchlog_label_time);

Datum
benchlog_label_time(PG_FUNCTION_ARGS)
{
	TimestampTz time;

	if (!LabelTime(DatumGetSlice(PG_GETARG_DATUM(0)), &time))
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(time);
}
