/* pdsh and clush mix the lines of many hosts into one log, each behind its host's name. */
#ifndef BENCHLOG_BY_HOST_H
#define BENCHLOG_BY_HOST_H

#include "input/lines.h"

typedef struct HostLog
{
	char host[NAMEDATALEN]; /* empty for the lines that have none */
	int signature;			/* the first that its lines show, or -1 */
	List *blocks;			/* of KeptBlock */
} HostLog;

extern bool MayBeByHost(LineReader *lines);
extern List *SortByHost(LineReader *lines, const LogSource *source);

#endif
