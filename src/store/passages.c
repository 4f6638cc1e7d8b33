/*
 * The digests are of measurements and not of lines, so prefixes, line ends, encodings and other
 * programs' output make no difference to them.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "parse/identity.h"
#include "parse/measurements.h"
#include "parse/params.h"
#include "parse/to_jsonb.h"
#include "reader/list.h"
#include "store/digits.h"
#include "store/key_map.h"
#include "store/passages.h"
#include "store/paths.h"

/* The passage that a run of the log has reached. */
typedef struct OpenPassage
{
	Passage *passage;
	uint64 figures; /* a rolling digest */
	uint64 settings;
	uint64 all;
	StringInfoData trail;
	Digits digits;
	bool has_steps;
	int64 last_line;
	uint64 line_subject; /* of the first measurement on the last line */
	TimestampTz observed_at;
	TimestampTz last_logged_at;
} OpenPassage;

/* The value that was hashed last. */
typedef struct Hashed
{
	Datum value;
	uint64 hash;
} Hashed;

struct Divider
{
	Reading *reading;
	MemoryContext memory;
	PathIdentity path;
	Pauses pauses;
	int next_pause;
	const Passage *grown; /* that reading->next_job_line lies in */
	bool is_sure_of_next_job;
	Digits digits; /* of the whole log */
	Datum incomplete;
	uint64 path_hash;
	TimestampTz last_day;
	Hashed labels;
	Hashed context;
	Hashed status;

	KeyMap *runs; /* ranks may take turns, so several are open */
	List *open;
	OpenPassage *current;
	Datum current_format;
	int32 current_run;
};

static uint64
HashOf(Datum varlena)
{
	Slice bytes = varlena ? DatumGetBytes(varlena) : SliceOf("");

	return hash_bytes_extended((const unsigned char *) bytes.data, bytes.len, 0);
}

Divider *
NewDivider(const LogSource *source, Pauses pauses, Reading *reading, MemoryContext memory)
{
	Divider *divider = palloc(sizeof(Divider));

	*divider = (Divider){.reading = reading,
						 .memory = memory,
						 .path = IdentifyPath(source),
						 .pauses = pauses,
						 .path_hash = HashOf(TextOrNull(NormalName(source->name))),
						 .last_day = NONE,
						 .incomplete = StatusText(RESULT_INCOMPLETE),
						 .runs = NewKeyMap(CurrentMemoryContext, sizeof(OpenPassage))};
	if (divider->path.params)
		divider->path.params = CanonicalParams(divider->path.params);
	return divider;
}

/* Of an object, less the members that the path has given it. */
static uint64
HashWithout(Datum object, Datum from_path)
{
	const Json *members = from_path ? DatumGetJson(object) : NULL;

	foreach_json(given, from_path ? DatumGetJson(from_path) : NULL)
	{
		const Json *member = JsonMemberNamed(members, given->key);

		if (member && JsonEqual(member, given))
			object = DirectFunctionCall2(jsonb_delete, object, SliceGetDatum(given->key));
	}
	return HashOf(object);
}

static inline uint64
HashAgain(Hashed *last, Datum value, Datum from_path)
{
	if (last->value != value)
		*last = (Hashed){value, HashWithout(value, from_path)};
	return last->hash;
}

KindDigest
DigestKind(const Kind *kind)
{
	KindDigest digest = {.benchmark = HashOf(kind->benchmark),
						 .params = HashOf(kind->params),
						 .metric = HashOf(kind->metric),
						 .unit = HashOf(kind->unit)};

	/* A metric that has a direction but no score only mirrors another. */
	if (kind->exact || (kind->better && !kind->scored) ||
		SliceIs(DatumGetBytes(kind->summary), "last"))
		return digest;
	if (kind->unit)
		digest.is_timing = IsTimingUnit(DatumGetSlice(kind->unit));
	else
		digest.may_be_timing = !FindBuiltInFormat(StringOrNull(kind->format));
	return digest;
}

Subject
DescribeSubject(Divider *divider, const Kind *kind, Datum labels, Row row)
{
	const KindDigest *digest = &kind->digest;
	bool is_from_path = DatumGetBool(row.values[MEASURED_NAMED_BY_PATH]);

	return (Subject){.name = Mix(is_from_path ? 0 : digest->benchmark, digest->metric),
					 .settings = divider->path.params ?
									 HashWithout(kind->params, divider->path.params) :
									 digest->params,
					 .all = Mix(Mix(digest->benchmark, digest->params),
								Mix(digest->unit, HashAgain(&divider->labels, labels, 0))),
					 .kind = digest};
}

static inline TimestampTz
TimeAt(Row row, int column)
{
	return row.nulls[column] ? NONE : DatumGetTimestampTz(row.values[column]);
}

static void
StartPassage(Divider *divider, OpenPassage *open, Row row)
{
	MemoryContext caller = MemoryContextSwitchTo(divider->memory);
	Passage *passage = palloc(sizeof(Passage));
	const Passage *previous = divider->reading->passages ? llast(divider->reading->passages) : NULL;
	TimestampTz observed_at = TimeAt(row, MEASURED_OBSERVED_AT);

	*passage = (Passage){.first_line = DatumGetInt64(row.values[LINE_COLUMN]),
						 .opening = NONE,
						 .repeats_source_id = NONE,
						 .logged_at = TimeAt(row, MEASURED_LOGGED_AT),
						 .has_own_clock = observed_at != NONE && observed_at % USECS_PER_DAY != 0};
	passage->format = previous && SameBytes(previous->format, row.values[MEASURED_FORMAT]) ?
						  previous->format :
						  datumCopy(row.values[MEASURED_FORMAT], false, -1);

	/* If the log marks where a later run starts, what came before that was the end of the earlier
	 * one. */
	if (divider->grown && SameBytes(divider->grown->format, passage->format))
		divider->reading->next_job_line = 0;
	if (previous && previous->first_line == passage->first_line)
		passage->place_in_line = previous->place_in_line + 1;
	if (passage->has_own_clock)
		passage->opening = observed_at;
	divider->reading->passages = lappend(divider->reading->passages, passage);
	MemoryContextSwitchTo(caller);

	resetStringInfo(&open->trail);
	*open = (OpenPassage){.passage = passage,
						  .figures = (uint64) observed_at,
						  .trail = open->trail,
						  .observed_at = observed_at};
}

static void
FinishPassage(Divider *divider, OpenPassage *open)
{
	MemoryContext caller = MemoryContextSwitchTo(divider->memory);
	Passage *passage = open->passage;

	passage->trail = PointerGetDatum(cstring_to_text_with_len(open->trail.data, open->trail.len));
	passage->digest = (int64) (Mix(open->figures, open->settings) >> 1);
	passage->reading = (int64) (Mix(passage->digest, open->all) >> 1);
	if (passage->opening == NONE)
		passage->opening = passage->logged_at;
	divider->reading->is_distinctive |= passage->opening != NONE;

	/* A day is no clock, but a file that is rewritten with one more day still has the same others.
	 */
	if (passage->opening == NONE && open->observed_at != NONE)
	{
		passage->opening = (int64) (Mix(divider->path_hash, open->observed_at) >> 1);
		divider->reading->is_distinctive |=
			divider->last_day != NONE && divider->last_day != open->observed_at;
		divider->last_day = open->observed_at;
	}
	MemoryContextSwitchTo(caller);
}

static inline OpenPassage *
FindOpenPassage(Divider *divider, Row row)
{
	int32 run = DatumGetInt32(row.values[RUN_COLUMN]);
	bool found;

	if (likely(divider->current_format == row.values[MEASURED_FORMAT] &&
			   divider->current_run == run))
		return divider->current;

	/* Each format reads the log from its start. */
	if (divider->current_format != row.values[MEASURED_FORMAT])
		divider->next_pause = 0;
	AddValueToKey(divider->runs, row.values[MEASURED_FORMAT]);
	AddNumberToKey(divider->runs, run);
	divider->current = LookUpKey(divider->runs, &found);
	divider->current_format = row.values[MEASURED_FORMAT];
	divider->current_run = run;
	if (!found)
	{
		MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(divider));

		divider->current->trail = (StringInfoData){.data = palloc(16), .maxlen = 16};
		divider->open = lappend(divider->open, divider->current);
		MemoryContextSwitchTo(caller);
		StartPassage(divider, divider->current, row);
	}
	return divider->current;
}

static bool
EndsJob(int64 pause, bool series_comes_again)
{
	return pause >= (series_comes_again ? PAUSE_BETWEEN_REPEATS : PAUSE_BETWEEN_JOBS);
}

/* Whether the log is known to have rested between the passage's last line and this one. */
static bool
FollowsPause(Divider *divider, const OpenPassage *open, int64 line)
{
	for (; divider->next_pause < list_length(divider->pauses.lines); divider->next_pause++)
	{
		int64 pause = (int64) list_nth(divider->pauses.lines, divider->next_pause);

		if (pause > open->last_line)
			return pause <= line;
	}
	return false;
}

/* The passage goes on past where the log ended before. The next job may have begun at this line. */
static void
NoteGrowth(Divider *divider, const Passage *passage, int64 line, bool series_comes_again)
{
	if (!EndsJob(divider->pauses.duration, series_comes_again) || divider->is_sure_of_next_job)
		return;
	if (series_comes_again || divider->reading->next_job_line == 0)
		divider->reading->next_job_line = line;
	divider->is_sure_of_next_job = series_comes_again;
	divider->grown = passage;
}

/* Many tools print nothing that marks the start of a run. Then only time tells one from the next.
 */
static void
DivideByTime(Divider *divider, OpenPassage *open, const Subject *subject, Row row)
{
	Passage *passage = open->passage;
	int64 line = DatumGetInt64(row.values[LINE_COLUMN]);
	TimestampTz logged_at = TimeAt(row, MEASURED_LOGGED_AT);
	bool is_new_line = open->last_line > 0 && line > open->last_line;
	bool comes_again = subject->last_passage == passage;
	bool follows_pause = is_new_line && FollowsPause(divider, open, line);

	if (follows_pause || TimeAt(row, MEASURED_OBSERVED_AT) != open->observed_at ||
		(is_new_line && logged_at != NONE && open->last_logged_at != NONE &&
		 EndsJob(logged_at - open->last_logged_at, comes_again)))
	{
		FinishPassage(divider, open);
		StartPassage(divider, open, row);
		open->passage->follows_pause = follows_pause;
	}
	else if (is_new_line && comes_again && subject->all != open->line_subject &&
			 !passage->joint_line)
	{
		passage->joint_line = line;
		passage->joint_trail_length = open->trail.len;
	}
	if (is_new_line && logged_at == NONE && line > divider->pauses.last_line &&
		open->passage->first_line <= divider->pauses.last_line)
		NoteGrowth(divider, passage, line, comes_again);
	if (line > open->last_line)
		open->line_subject = subject->all;
	open->last_logged_at = logged_at;
}

static inline void
AddFigure(Divider *divider, OpenPassage *open, const Subject *subject, Datum figure)
{
	double value = DatumGetFloat8(figure);

	open->figures = Mix(open->figures ^ subject->name, figure);
	if (unlikely(open->trail.len == 0))
		appendBinaryStringInfo(&open->trail, (char *) &open->figures, sizeof(open->figures));
	else
		appendStringInfoCharMacro(&open->trail, (char) open->figures);
	if (likely(open->passage->opening != NONE) ||
		!(subject->kind->is_timing || (subject->kind->may_be_timing && value != floor(value))))
		return;

	CountDigits(&divider->digits, value, subject->kind->unit);
	CountDigits(&open->digits, value, subject->kind->unit);
	if (open->digits.are_enough)
		open->passage->opening = (int64) (open->figures >> 1);
}

/* Takes each measurement in turn, and returns the passage that it belongs to. */
Passage *
AddToPassage(Divider *divider, Subject *subject, Row row)
{
	OpenPassage *open = FindOpenPassage(divider, row);
	int64 line = DatumGetInt64(row.values[LINE_COLUMN]);

	open->has_steps |= !row.nulls[MEASURED_STEP];
	if (!open->has_steps)
		DivideByTime(divider, open, subject, row);
	if (!row.nulls[MEASURED_VALUE])
		AddFigure(divider, open, subject, row.values[MEASURED_VALUE]);

	open->last_line = Max(open->last_line, line);
	divider->reading->last_line = Max(divider->reading->last_line, line);
	open->passage->settled += row.values[MEASURED_STATUS] != divider->incomplete;
	open->passage->measurements++;
	subject->last_passage = open->passage;
	return open->passage;
}

/* The measurement that was added last begins a result. */
void
NoteResult(Divider *divider, const Subject *subject, Datum context, Row row)
{
	OpenPassage *open = divider->current;

	open->settings =
		Mix(open->settings, Mix(subject->name ^ subject->settings,
								HashAgain(&divider->context, context, divider->path.context)));
	open->all = Mix(open->all,
					Mix(subject->all, HashAgain(&divider->status, row.values[MEASURED_STATUS], 0)));
	open->passage->results++;
}

/* A passage that could recur by chance is known by the one that it follows, if that could not. */
void
FinishPassages(Divider *divider)
{
	Reading *reading = divider->reading;
	int64 previous = NONE;
	ListCell *cell;

	foreach(cell, divider->open)
		FinishPassage(divider, lfirst(cell));
	foreach(cell, reading->passages)
	{
		Passage *passage = lfirst(cell);

		passage->early_opening = passage->logged_at != NONE || previous == NONE ?
									 passage->logged_at :
									 (int64) (Mix(previous, 0) >> 1);
		if (passage->opening == NONE)
			passage->opening = passage->early_opening;
		previous = passage->opening;
	}
	reading->is_distinctive |= divider->digits.are_enough;
}
