/* A measurement's benchmark, parameters, context and labels, which a run's rows share. */
#ifndef BENCHLOG_IDENTITY_H
#define BENCHLOG_IDENTITY_H

#include "parse/parser.h"

/* What the log's path and the user's labels add. Each is 0 or NO_SLICE if there is none. */
typedef struct PathIdentity
{
	Datum labels;
	Datum params;
	Datum context; /* the job and host in the file's name; the log's own context wins */
	Slice benchmark;
	Slice stem;
} PathIdentity;

extern PathIdentity IdentifyPath(const LogSource *source);
extern void IdentifyMeasurement(Parser *parser, const PathIdentity *path, Row measurement);

#endif
