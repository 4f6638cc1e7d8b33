#ifndef BENCHLOG_CLIENT_INBOX_H
#define BENCHLOG_CLIENT_INBOX_H

#include "content.h"

typedef enum Outcome
{
	LOADED,
	REPLACED,
	UNCHANGED_LOG,
	SKIPPED,
	FAILED,
	OUTCOME_COUNT
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

/* Starts as {0}. */
typedef struct Inbox
{
	/* The outcomes of the logs in the committed batches. */
	long long outcomes[OUTCOME_COUNT];
	long long results;
	bool has_known_runs; /* stored before, and not under another commit */
	char *stale_log;	 /* the last one whose runs are all stored under another commit */
	char *stale_commit;	 /* that commit, or "" for none */

	/* Of the open batch. */
	int batch_logs; /* that it may hold, if it is not the first */
	int logs;
	int64_t bytes;
} Inbox;

/* The labels are JSON. */
extern void SendLog(Inbox *inbox, const char *name, const char *labels, const Content *content);
extern void CommitBatch(Inbox *inbox);

#endif
