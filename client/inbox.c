/*
 * Sends logs to benchlog_inbox by binary COPY.
 *
 * A load locks out other loads until it commits, so a huge push goes in batches. Each is a
 * transaction that we commit, and so leaves nothing if we die.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inbox.h"
#include "messages.h"
#include "text.h"

#define BATCH_LOGS 10000
#define BATCH_BYTES ((int64_t) 256 * 1024 * 1024)

#define PIECE_SIZE ((size_t) 64 * 1024)
#define POSTGRES_EPOCH 946684800
#define JSONB_VERSION "\1"

/* The signature, no flags and no extension. */
static const char copy_header[19] = "PGCOPY\n\377\r\n";

static void
ReceiveNotice(void *argument, const PGresult *notice)
{
	Counts *total = argument;
	Counts batch;

	if (sscanf(PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY), COUNTS_FORMAT, &batch.loaded,
			   &batch.replaced, &batch.unchanged, &batch.skipped, &batch.failed,
			   &batch.results) != 6)
	{
		SayServerMessage("warning", notice);
		return;
	}
	total->loaded += batch.loaded;
	total->replaced += batch.replaced;
	total->unchanged += batch.unchanged;
	total->skipped += batch.skipped;
	total->failed += batch.failed;
	total->results += batch.results;
}

void
OpenInbox(Inbox *inbox, const char *labels)
{
	*inbox = (Inbox){.connection = Connect(), .labels = labels};
	PQsetNoticeReceiver(inbox->connection, ReceiveNotice, &inbox->counts);
}

/* In pieces, since libpq would copy a large value whole. */
static void
Send(Inbox *inbox, const void *bytes, size_t len)
{
	for (size_t sent = 0; sent < len; sent += PIECE_SIZE)
	{
		if (PQputCopyData(inbox->connection, (const char *) bytes + sent,
						  (int) (len - sent < PIECE_SIZE ? len - sent : PIECE_SIZE)) != 1)
		{
			CheckResult(PQgetResult(inbox->connection));
			Fatal("the connection to the server was lost");
		}
	}
}

static void
AppendInteger(Buffer *out, int64_t value, int width)
{
	while (width-- > 0)
		AppendBytes(out, &(unsigned char){(uint64_t) value >> 8 * width}, 1);
}

static void
StartBatch(Inbox *inbox)
{
	PQclear(Query("BEGIN ISOLATION LEVEL READ COMMITTED"));
	PQclear(Query("COPY @.benchlog_inbox (source_file, modified_at, labels, content)"
				  " FROM STDIN (FORMAT binary)"));
	Send(inbox, copy_header, sizeof(copy_header));
}

void
CommitBatch(Inbox *inbox)
{
	PGresult *result;

	if (inbox->logs == 0)
		return;
	Send(inbox, "\377\377", 2);
	if (PQputCopyEnd(inbox->connection, NULL) != 1)
		CheckResult(NULL);
	while ((result = PQgetResult(inbox->connection)) != NULL)
		PQclear(CheckResult(result));
	PQclear(Query("COMMIT"));
	inbox->logs = 0;
	inbox->bytes = 0;
}

void
SendLog(Inbox *inbox, const char *name, const Content *content)
{
	const struct timespec *time = &content->modified_at;
	Buffer row = {0};

	if (inbox->logs++ == 0)
		StartBatch(inbox);

	AppendInteger(&row, 4, 2);
	AppendInteger(&row, (int64_t) strlen(name), 4);
	Append(&row, name);
	AppendInteger(&row, content->has_modified_at ? 8 : -1, 4);
	if (content->has_modified_at)
		AppendInteger(&row, (time->tv_sec - POSTGRES_EPOCH) * 1000000LL + time->tv_nsec / 1000, 8);
	AppendInteger(&row, 1 + (int64_t) strlen(inbox->labels), 4);
	Append(&row, JSONB_VERSION);
	Append(&row, inbox->labels);
	AppendInteger(&row, (int64_t) content->bytes.len, 4);
	Send(inbox, row.data, row.len);
	Send(inbox, content->bytes.data, content->bytes.len);
	free(row.data);

	Append(&inbox->sent, inbox->sent.len > 0 ? ",{\"file\":" : "{\"file\":");
	AppendJsonString(&inbox->sent, name);
	AppendFormat(&inbox->sent, ",\"size\":%lld}", (long long) content->plain_size);

	inbox->bytes += (int64_t) content->bytes.len;
	if (inbox->logs >= BATCH_LOGS || inbox->bytes >= BATCH_BYTES)
		CommitBatch(inbox);
}

/* A job that is run again must succeed if its logs held results the first time, and only then. */
bool
HadResultsBefore(const Inbox *inbox)
{
	char *sent = Format("[%s]", inbox->sent.data);
	PGresult *result = Query(
		"SELECT FROM json_to_recordset($1) AS sent (file text, size bigint),"
		" regexp_replace(sent.file, '[.](gz|zst)$', '') AS sent_name,"
		" LATERAL (SELECT source_id, status FROM @.benchlog_source"
		"  WHERE hashtextextended(name, 0) = hashtextextended(sent_name, 0) AND name = sent_name"
		"  AND labels = $2::jsonb - 'benchlog.format' - 'benchlog.encoding'"
		"  AND sent.size IN (size, -1) ORDER BY source_id DESC LIMIT 1) AS source"
		" WHERE status = 'deleted'"
		" OR EXISTS (SELECT FROM @.benchlog_part WHERE source_id = source.source_id) LIMIT 1",
		sent, inbox->labels);
	bool had_results = PQntuples(result) > 0;

	PQclear(result);
	free(sent);
	return had_results;
}
