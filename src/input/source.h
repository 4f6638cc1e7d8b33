/* Where the bytes of one log come from. */
#ifndef BENCHLOG_SOURCE_H
#define BENCHLOG_SOURCE_H

#include "input/files.h"
#include "input/slice.h"

typedef struct LogSource
{
	const char *name;	  /* in UTF-8, or NULL */
	const char *encoding; /* NULL means UTF-8; a byte-order mark overrides it */
	Datum labels;		  /* a jsonb object from the user, or 0 */

	/* Unpack an archive twice, so that a damaged one fails before it gives any bytes. */
	bool check_first;

	/* The log is a file, or a series of pieces, or else these bytes. */
	const LogFile *file;
	Slice (*piece)(void *owner, int index); /* gives NO_SLICE past the last */
	void *owner;
	Slice bytes;
} LogSource;

#endif
