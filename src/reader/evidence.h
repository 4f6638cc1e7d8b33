/* Where a log shows a format's signature, which helps to say why nothing was read from it. */
#ifndef BENCHLOG_EVIDENCE_H
#define BENCHLOG_EVIDENCE_H

#include "parse/parser.h"

typedef struct Evidence
{
	bool found;
	int64 line;
	bool is_prefixed_json; /* the line has a JSON key, behind text that is no known prefix */
	bool opens_object;
} Evidence;

extern Evidence FindEvidence(Log *log, const Format *format);

#endif
