/*
 * What a load has read from one log, before it knows which of that is new.
 *
 * A passage is one run within a log. It is the unit of identity: it is stored once, and keeps the
 * time and labels under which it was first seen. A part is those of its results that share their
 * labels, context and time.
 */
#ifndef BENCHLOG_READING_H
#define BENCHLOG_READING_H

#include "history/jobs.h"
#include "store/db.h"

typedef struct Passage
{
	/* The columns of benchlog_internal.passage. */
	int64 source_id;
	int32 passage;
	int32 place_in_line;
	int64 first_line;
	int64 opening;
	int64 digest;
	int64 reading;
	int64 settled;
	int64 repeats_source_id;
	TimestampTz written_at;
	bool follows_pause;
	Datum format;
	Datum labels;
	Datum trail;

	/* Of a passage that has just been read. */
	int64 early_opening; /* that it had before its digits were enough, or NONE */
	TimestampTz logged_at;
	bool has_own_clock;
	bool is_imported; /* it stands for rows that have no file */
	bool is_appended; /* to a log that was known */
	bool is_wanted;	  /* its results are to be stored */
	int64 results;
	int64 measurements;
	const struct Passage *former; /* the stored one that it comes from */

	/* Where it first starts over, as if another run had been joined to it. */
	int64 joint_line;
	int joint_trail_length;

	bool stays; /* of a stored one: the new reading has left it as it is */
} Passage;

typedef struct Part
{
	Passage *passage;
	Datum own_labels; /* from the log and its path, and the format as the suite */
	Datum context;
	TimestampTz observed_at;

	/* Set once it is to be stored. */
	int64 part_id;
	const struct LabelSet *label_set;
} Part;

/* What the digests of passages take from a kind. */
typedef struct KindDigest
{
	uint64 benchmark;
	uint64 params;
	uint64 metric;
	uint64 unit;
	bool is_timing;
	bool may_be_timing; /* if its values have fractions */
} KindDigest;

/* A series, less the suite and testbed, which depend on the labels. */
typedef struct Kind
{
	Datum format;
	Datum benchmark;
	Datum params;
	Datum metric;
	Datum unit;
	Datum better;
	Datum summary;
	bool scored;
	bool exact;
	KindDigest digest;
	struct Series *series; /* the one that it was in last */
} Kind;

typedef struct Reading
{
	List *passages;
	List *parts;
	int64 first_result; /* these two are positions in the load's file of results */
	int64 end_of_results;
	int64 last_line;
	int64 next_job_line; /* where its last passage must be divided, since it grew after a pause; or
							0 */
	bool is_distinctive; /* chance cannot give the same log again */
} Reading;

/* splitmix64. Digests are stored, so this must never change. */
static inline uint64
Mix(uint64 digest, uint64 value)
{
	uint64 mixed = (digest ^ value) + UINT64CONST(0x9E3779B97F4A7C15);

	mixed = (mixed ^ (mixed >> 30)) * UINT64CONST(0xBF58476D1CE4E5B9);
	mixed = (mixed ^ (mixed >> 27)) * UINT64CONST(0x94D049BB133111EB);
	return mixed ^ (mixed >> 31);
}

#endif
