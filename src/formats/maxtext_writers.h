/* The processes of a MaxText job. Several print the same lines into a log, each at its own pace. */
#ifndef BENCHLOG_MAXTEXT_WRITERS_H
#define BENCHLOG_MAXTEXT_WRITERS_H

#include "utils/hsearch.h"

#include "parse/parser.h"

/* A format's state for one writer starts with this. */
typedef struct Writer
{
	char name[NAMEDATALEN];
	bool has_rank;
	int rank;
	int run; /* its latest, or 0 */
} Writer;

extern void *FindWriter(Parser *parser, HTAB **writers, Size size, Slice prefix);

#endif
