/*
 * Sends logs to benchlog_inbox by binary COPY, and reads what became of them.
 *
 * A huge push goes in batches. Each is a transaction, and so leaves nothing if we die.
 */
#include <stdlib.h>
#include <string.h>

#include "connection.h"
#include "inbox.h"
#include "messages.h"

#define FIRST_BATCH_LOGS 10000
#define MOST_BATCH_LOGS 160000
#define BATCH_BYTES ((int64_t) 256 * 1024 * 1024)

#define POSTGRES_EPOCH 946684800
#define JSONB_VERSION "\1"

const char *const outcome_names[OUTCOME_COUNT] = {"loaded", "replaced", "unchanged", "skipped",
												  "failed"};

/* The signature, no flags and no extension. */
static const char copy_header[19] = "PGCOPY\n\377\r\n";

static const char copy[] =
	"COPY @.benchlog_inbox (source_file, modified_at, labels, content) FROM STDIN (FORMAT binary)";

static const char last_load[] =
	"SELECT source_file, status, results, is_known, other_commit FROM @.benchlog_last_load()";

enum
{
	LOAD_FILE,
	LOAD_STATUS,
	LOAD_RESULTS,
	LOAD_IS_KNOWN,
	LOAD_OTHER_COMMIT
};

static Outcome
OutcomeNamed(const char *name)
{
	for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
	{
		if (strcmp(name, outcome_names[outcome]) == 0)
			return outcome;
	}
	Fatal("the server gave the unknown status \"%s\"", name);
}

static void
CountLog(Inbox *inbox, const PGresult *rows, int row)
{
	inbox->outcomes[OutcomeNamed(PQgetvalue(rows, row, LOAD_STATUS))]++;
	inbox->results += strtoll(PQgetvalue(rows, row, LOAD_RESULTS), NULL, 10);
	if (PQgetisnull(rows, row, LOAD_OTHER_COMMIT))
	{
		inbox->has_known_runs |= *PQgetvalue(rows, row, LOAD_IS_KNOWN) == 't';
		return;
	}
	free(inbox->stale_log);
	free(inbox->stale_commit);
	inbox->stale_log = Format("%s", PQgetvalue(rows, row, LOAD_FILE));
	inbox->stale_commit = Format("%s", PQgetvalue(rows, row, LOAD_OTHER_COMMIT));
}

void
CommitBatch(Inbox *inbox)
{
	PGresult *rows;

	if (inbox->logs == 0)
		return;
	SendCopyData("\377\377", 2);
	rows = FinishCopy();
	for (int row = 0; row < PQntuples(rows); row++)
		CountLog(inbox, rows, row);
	PQclear(rows);

	/* Batches grow, since the server works through the earlier ones' runs again for each. */
	inbox->batch_logs = inbox->logs < MOST_BATCH_LOGS / 4 ? 4 * inbox->logs : MOST_BATCH_LOGS;
	inbox->logs = 0;
	inbox->bytes = 0;
}

static void
AppendInteger(Buffer *out, int64_t value, int width)
{
	while (width-- > 0)
		AppendBytes(out, &(unsigned char){(uint64_t) value >> 8 * width}, 1);
}

void
SendLog(Inbox *inbox, const char *name, const char *labels, const Content *content)
{
	const struct timespec *time = &content->modified_at;
	Buffer row = {0};

	if (inbox->logs++ == 0)
	{
		StartCopy(copy, last_load);
		SendCopyData(copy_header, sizeof(copy_header));
	}

	AppendInteger(&row, 4, 2);
	AppendInteger(&row, (int64_t) strlen(name), 4);
	Append(&row, name);
	AppendInteger(&row, content->has_modified_at ? 8 : -1, 4);
	if (content->has_modified_at)
		AppendInteger(&row, (time->tv_sec - POSTGRES_EPOCH) * 1000000LL + time->tv_nsec / 1000, 8);
	AppendInteger(&row, 1 + (int64_t) strlen(labels), 4);
	Append(&row, JSONB_VERSION);
	Append(&row, labels);
	AppendInteger(&row, (int64_t) content->bytes.len, 4);
	SendCopyData(row.data, row.len);
	SendCopyData(content->bytes.data, content->bytes.len);
	free(row.data);

	inbox->bytes += (int64_t) content->bytes.len;
	if ((inbox->logs >= FIRST_BATCH_LOGS && inbox->logs >= inbox->batch_logs) ||
		inbox->bytes >= BATCH_BYTES)
		CommitBatch(inbox);
}
