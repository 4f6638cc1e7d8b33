/* Divides a log's measurements into passages, and takes the digests that identify each. */
#ifndef BENCHLOG_PASSAGES_H
#define BENCHLOG_PASSAGES_H

#include "input/source.h"
#include "parse/rows.h"
#include "store/reading.h"

/* What an earlier sight of the log adds to where its own text divides it. */
typedef struct Pauses
{
	List *lines; /* of Datum, ascending: each starts a passage */

	/* If the log has grown: the line where it ended, and how long it rested. */
	int64 last_line;
	int64 duration;
} Pauses;

/* What the digests need to know of a series. */
typedef struct Subject
{
	uint64 name; /* these two hold nothing that comes from the log's path */
	uint64 settings;
	uint64 all;
	const KindDigest *kind;

	const Passage *last_passage; /* that it was seen in */
} Subject;

typedef struct Divider Divider;

/* The passages go into the reading, in the given memory. */
extern Divider *NewDivider(const LogSource *source, Pauses pauses, Reading *reading,
						   MemoryContext memory);
extern KindDigest DigestKind(const Kind *kind);

/* The labels and the context must be copies that last, so that their address stands for them. */
extern Subject DescribeSubject(Divider *divider, const Kind *kind, Datum labels, Row row);
extern Passage *AddToPassage(Divider *divider, Subject *subject, Row row);
extern void NoteResult(Divider *divider, const Subject *subject, Datum context, Row row);
extern void FinishPassages(Divider *divider);

#endif
