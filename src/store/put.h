/* Puts logs that have been read into the store. Their suites are locked. */
#ifndef BENCHLOG_PUT_H
#define BENCHLOG_PUT_H

#include "store/match.h"
#include "store/writer.h"

/* The parts that are stored but in no run yet. */
typedef struct WaitingParts
{
	MemoryContext memory;
	List *parts;
} WaitingParts;

/* The matcher is of these logs, and perhaps of more. */
extern void PutLogs(Writer *writer, Spool *spool, Matcher *matcher, List *logs,
					WaitingParts *waiting);
extern void FileWaitingParts(WaitingParts *waiting);

#endif
