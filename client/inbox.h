#ifndef BENCHLOG_CLIENT_INBOX_H
#define BENCHLOG_CLIENT_INBOX_H

#include "connection.h"
#include "content.h"

/* What became of logs, in the order of the server's closing notice. */
typedef struct Counts
{
	long long loaded;
	long long replaced;
	long long unchanged;
	long long skipped;
	long long failed;
	long long results;
} Counts;

#define COUNTS_FORMAT \
	"logs: %lld loaded, %lld replaced, %lld unchanged, %lld skipped, %lld failed; results: %lld"

typedef struct Inbox
{
	PGconn *connection;
	const char *labels; /* JSON */
	Counts counts;
	Buffer sent; /* each log's name and size as JSON, with commas */

	/* Of the open batch. */
	int logs;
	int64_t bytes;
} Inbox;

extern void OpenInbox(Inbox *inbox, const char *labels);
extern void SendLog(Inbox *inbox, const char *name, const Content *content);
extern void CommitBatch(Inbox *inbox);
extern bool HadResultsBefore(const Inbox *inbox);

#endif
