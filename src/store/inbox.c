/* benchlog_inbox: whole logs from a client. */
#include "postgres.h"

#include "utils/timestamp.h"

#include "input/decode.h"
#include "parse/to_jsonb.h"
#include "store/labels.h"
#include "store/loader.h"
#include "store/sink.h"

enum
{
	INBOX_SOURCE_FILE,
	INBOX_LOG,
	INBOX_CONTENT,
	INBOX_MODIFIED_AT,
	INBOX_LABELS
};

typedef struct Inbox
{
	Loader *loader;
	int64 outcomes[OUTCOME_COUNT];
	int64 results;
} Inbox;

static void *
StartInbox(void)
{
	Inbox *inbox = palloc0(sizeof(Inbox));

	inbox->loader = NewLoader(NewStore(), 0);
	return inbox;
}

/* Two labels are options, and are not stored. */
static void
ReadLabels(NewLog *log, Datum jsonb)
{
	Json *given = ReadUserLabels(jsonb);
	Json *labels = NewJson(JSON_IS_OBJECT, NO_SLICE);

	for (Json *label = given->first, *next; label; label = next)
	{
		next = label->next;
		if (SliceIs(label->key, "benchlog.format"))
			log->format = SliceToString(label->text);
		else if (SliceIs(label->key, "benchlog.encoding"))
			log->source.encoding = SliceToString(label->text);
		else
			AppendJson(labels, label->key, label);
	}
	log->source.labels = JsonGetDatum(labels);
	if (log->source.encoding)
		CheckEncodingName(log->source.encoding);
}

static void
AddLog(void *state, Row row)
{
	Inbox *inbox = state;
	NewLog log = {.source.name = StringAt(&row, INBOX_SOURCE_FILE),
				  .has_modified_at = !row.nulls[INBOX_MODIFIED_AT],
				  .modified_at = DatumGetTimestampTz(row.values[INBOX_MODIFIED_AT])};
	Load load;

	if (row.nulls[INBOX_LOG] == row.nulls[INBOX_CONTENT])
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("exactly one of log and content must be given"),
			 errhint("log takes text. content takes a file's bytes, which may be compressed.")));
	if (log.has_modified_at && TIMESTAMP_NOT_FINITE(log.modified_at))
		ereport(ERROR, (errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
						errmsg("modified_at must be finite")));

	ReadLabels(&log, row.nulls[INBOX_LABELS] ? 0 : row.values[INBOX_LABELS]);
	if (row.nulls[INBOX_LOG])
		log.source.bytes = DatumGetBytes(row.values[INBOX_CONTENT]);
	else
	{
		log.source.bytes = DatumGetSlice(row.values[INBOX_LOG]);
		log.source.encoding = NULL;
	}

	load = LoadLog(inbox->loader, &log);
	inbox->outcomes[load.outcome]++;
	inbox->results += load.results;
}

/* COPY cannot return rows, so this is how a client learns what became of its logs. */
static void
FinishInbox(void *state)
{
	Inbox *inbox = state;
	StringInfoData summary;

	FinishLoader(inbox->loader);
	initStringInfo(&summary);
	for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		appendStringInfo(&summary, "%s" INT64_FORMAT " %s", outcome ? ", " : "",
						 inbox->outcomes[outcome], outcome_names[outcome]);
	ereport(NOTICE, (errmsg("logs: %s; results: " INT64_FORMAT, summary.data, inbox->results)));
}

PG_FUNCTION_INFO_V1(benchlog_inbox_trigger);

Datum
benchlog_inbox_trigger(PG_FUNCTION_ARGS)
{
	static const Sink sink = {"benchlog_inbox", StartInbox, AddLog, FinishInbox};

	return HandleSinkTrigger(fcinfo, &sink);
}
