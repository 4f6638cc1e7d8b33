/*
 * Sorts measurements into results.
 *
 * Within a batch of rows equal values share a pointer, so most rows find their result without
 * hashing anything.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "input/input_limits.h"
#include "parse/json_figures.h"
#include "parse/measurements.h"
#include "parse/to_jsonb.h"
#include "store/gather.h"
#include "store/key_map.h"
#include "store/result.h"

/* Past the first, results are saved when a run ends. Past the second, a run is split. */
#define ENOUGH_MEMORY (4 * MEGABYTE)
#define MOST_MEMORY (128 * MEGABYTE)

/* How many runs of one series may take turns in a log and still be kept whole. */
#define INTERLEAVED_RUNS 4

#define SHORTCUT_COUNT 16

static const int track_columns[] = {MEASURED_FORMAT, MEASURED_BENCHMARK, MEASURED_PARAMS,
									MEASURED_METRIC, MEASURED_UNIT,		 MEASURED_LABELS,
									MEASURED_CONTEXT};

#define TRACK_WIDTH lengthof(track_columns)
#define KIND_WIDTH (TRACK_WIDTH - 2)

/* A series under one set of labels, from the same hosts and rank. */
typedef struct Track
{
	Kind *kind;
	Datum own_labels;
	Subject subject;
	bool last_step_counts;
	OpenResult *newest;
} Track;

/* The labels that a format gives, and those with its suite added. */
typedef struct OwnLabels
{
	Datum format;
	Datum given;
	Datum merged;
} OwnLabels;

typedef struct Shortcut
{
	Datum pointers[TRACK_WIDTH];
	Track *track;
} Shortcut;

struct Gatherer
{
	Scratch *file;
	Reading *reading;
	Divider *divider;
	int32 last_run;
	int32 last_ordinal;

	MemoryContext memory; /* for what lasts as long as the load */
	KeyMap *values;
	KeyMap *kinds;

	MemoryContext open_memory; /* the results that are not saved yet, and the ways to them */
	List *results;
	KeyMap *tracks;
	KeyMap *own_labels;
	KeyMap *origins;
	KeyMap *parts;
	const OwnLabels *last_labels;
	Part *last_part;
	Shortcut shortcuts[SHORTCUT_COUNT];
};

static void
ForgetResults(Gatherer *gatherer)
{
	MemoryContextReset(gatherer->open_memory);
	gatherer->results = NIL;
	gatherer->tracks = NewKeyMap(gatherer->open_memory, sizeof(Track));
	gatherer->own_labels = NewKeyMap(gatherer->open_memory, sizeof(OwnLabels));
	gatherer->last_labels = NULL;
	gatherer->last_part = NULL;
	gatherer->origins = NewKeyMap(gatherer->open_memory, sizeof(Datum));
	gatherer->parts = NewKeyMap(gatherer->open_memory, sizeof(Part *));
}

Gatherer *
NewGatherer(Scratch *results)
{
	Gatherer *gatherer = palloc0(sizeof(Gatherer));

	gatherer->file = results;
	gatherer->memory = CurrentMemoryContext;
	gatherer->values = NewKeyMap(gatherer->memory, sizeof(Datum));
	gatherer->kinds = NewKeyMap(gatherer->memory, sizeof(Kind));
	gatherer->open_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog results", 0, 64 * 1024, MEGABYTE);
	ForgetResults(gatherer);
	return gatherer;
}

void
StartGathering(Gatherer *gatherer, Reading *reading, Divider *divider)
{
	gatherer->reading = reading;
	gatherer->divider = divider;
	gatherer->last_ordinal = 0;
	reading->first_result = ScratchEnd(gatherer->file);
}

static inline Datum
PointerAt(Row row, int column)
{
	return row.nulls[column] ? 0 : row.values[column];
}

/* The one lasting copy that equal values share. */
static Datum
Keep(Gatherer *gatherer, Datum value)
{
	Datum *kept;
	bool found;

	if (value == 0)
		return 0;
	AddValueToKey(gatherer->values, value);
	kept = LookUpKey(gatherer->values, &found);
	if (!found)
	{
		Size size = datumGetSize(value, false, -1);

		*kept = PointerGetDatum(
			memcpy(MemoryContextAlloc(gatherer->memory, size), DatumGetPointer(value), size));
	}
	return *kept;
}

/* The suite is the format unless a label names it. */
static Datum
FindOwnLabels(Gatherer *gatherer, Datum format, Datum given)
{
	const OwnLabels *last = gatherer->last_labels;
	OwnLabels *labels;
	bool found;

	if (last && last->format == format && SameBytes(last->given, given))
		return last->merged;

	AddNumberToKey(gatherer->own_labels, (int64) format);
	AddValueToKey(gatherer->own_labels, given);
	gatherer->last_labels = labels = LookUpKey(gatherer->own_labels, &found);
	if (!found)
	{
		Json *suite = NewJson(JSON_IS_OBJECT, NO_SLICE);

		AppendJson(suite, SliceOf("suite"), NewJson(JSON_IS_STRING, DatumGetSlice(format)));
		*labels = (OwnLabels){format, datumCopy(given, false, -1),
							  Keep(gatherer, MergeObjects(JsonGetDatum(suite), given))};
	}
	return labels->merged;
}

static Kind *
FindKind(Gatherer *gatherer, Row row)
{
	Kind *kind;
	bool found;

	for (size_t i = 0; i < KIND_WIDTH; i++)
		AddValueToKey(gatherer->kinds, PointerAt(row, track_columns[i]));
	kind = LookUpKey(gatherer->kinds, &found);
	if (found)
		return kind;

	*kind = (Kind){.format = Keep(gatherer, row.values[MEASURED_FORMAT]),
				   .benchmark = Keep(gatherer, row.values[MEASURED_BENCHMARK]),
				   .params = Keep(gatherer, row.values[MEASURED_PARAMS]),
				   .metric = Keep(gatherer, row.values[MEASURED_METRIC]),
				   .unit = Keep(gatherer, PointerAt(row, MEASURED_UNIT)),
				   .better = Keep(gatherer, PointerAt(row, MEASURED_BETTER)),
				   .summary = Keep(gatherer, row.values[MEASURED_SUMMARY]),
				   .scored = DatumGetBool(row.values[MEASURED_SCORED]),
				   .exact = DatumGetBool(row.values[MEASURED_EXACT])};
	kind->digest = DigestKind(kind);
	return kind;
}

static inline TimestampTz
ObservedAt(Row row)
{
	return row.nulls[MEASURED_OBSERVED_AT] ? NONE :
											 DatumGetTimestampTz(row.values[MEASURED_OBSERVED_AT]);
}

static Part *
FindPart(Gatherer *gatherer, Passage *passage, const Track *track, Row row)
{
	Part *last = gatherer->last_part;
	MemoryContext caller;
	Part **part;
	bool found;

	if (last && last->passage == passage && last->own_labels == track->own_labels &&
		last->observed_at == ObservedAt(row) &&
		SameBytes(last->context, row.values[MEASURED_CONTEXT]))
		return last;

	AddNumberToKey(gatherer->parts, (int64) passage);
	AddNumberToKey(gatherer->parts, (int64) track->own_labels);
	AddNumberToKey(gatherer->parts, ObservedAt(row));
	AddValueToKey(gatherer->parts, row.values[MEASURED_CONTEXT]);
	part = LookUpKey(gatherer->parts, &found);
	if (found)
		return *part;

	caller = MemoryContextSwitchTo(gatherer->memory);
	*part = CopyStruct(&(Part){.passage = passage,
							   .own_labels = track->own_labels,
							   .context = Keep(gatherer, row.values[MEASURED_CONTEXT]),
							   .observed_at = ObservedAt(row)},
					   sizeof(Part));
	gatherer->reading->parts = lappend(gatherer->reading->parts, *part);
	MemoryContextSwitchTo(caller);
	return *part;
}

/* The members of the context that say who measured a row. Others' figures are no repeats of it. */
static Datum
FindOrigin(Gatherer *gatherer, Datum context)
{
	Datum *origin;
	bool found;

	AddValueToKey(gatherer->origins, context);
	origin = LookUpKey(gatherer->origins, &found);
	if (!found)
		*origin = Keep(gatherer, JsonGetDatum(PickJson(NewJsonObject(), DatumGetJson(context),
													   KEYS("hosts", "rank"))));
	return *origin;
}

static Track *
LookUpTrack(Gatherer *gatherer, Row row)
{
	Kind *kind = FindKind(gatherer, row);
	Datum own_labels = FindOwnLabels(gatherer, kind->format, row.values[MEASURED_LABELS]);
	Track *track;
	bool found;

	AddNumberToKey(gatherer->tracks, (int64) kind);
	AddNumberToKey(gatherer->tracks, (int64) own_labels);
	AddNumberToKey(gatherer->tracks, (int64) FindOrigin(gatherer, row.values[MEASURED_CONTEXT]));
	track = LookUpKey(gatherer->tracks, &found);
	if (found)
		return track;

	track->kind = kind;
	track->own_labels = own_labels;
	track->last_step_counts = SliceIs(DatumGetBytes(row.values[MEASURED_SUMMARY]), "last");
	if (gatherer->divider)
		track->subject = DescribeSubject(gatherer->divider, kind, own_labels, row);
	return track;
}

static inline Track *
FindTrack(Gatherer *gatherer, Row row)
{
	Datum pointers[TRACK_WIDTH];
	uint64 mixed = 0;
	Shortcut *shortcut;

	for (size_t i = 0; i < TRACK_WIDTH; i++)
		mixed += pointers[i] = PointerAt(row, track_columns[i]);
	shortcut =
		&gatherer->shortcuts[(mixed * UINT64CONST(0x9E3779B97F4A7C15) >> 32) % SHORTCUT_COUNT];

	if (memcmp(shortcut->pointers, pointers, sizeof(pointers)) != 0)
	{
		memcpy(shortcut->pointers, pointers, sizeof(pointers));
		shortcut->track = LookUpTrack(gatherer, row);
	}
	return shortcut->track;
}

/* Steps of a run join up whatever their times; repeats only if they have the same. */
static inline bool
Continues(const OpenResult *result, const Passage *passage, Row row)
{
	return result->part->passage == passage &&
		   result->run_in_file == DatumGetInt32(row.values[RUN_COLUMN]) &&
		   result->has_steps == !row.nulls[MEASURED_STEP] &&
		   result->has_lines == !row.nulls[LINE_COLUMN] &&
		   (result->has_steps || result->part->observed_at == ObservedAt(row)) &&
		   result->has_value && !row.nulls[MEASURED_VALUE] && !result->samples &&
		   row.nulls[MEASURED_SAMPLES] && result->status == row.values[MEASURED_STATUS];
}

static OpenResult *
NewResult(Gatherer *gatherer, Passage *passage, Track *track, Row row)
{
	OpenResult *result = palloc(sizeof(OpenResult));

	*result = (OpenResult){.kind = track->kind,
						   .part = FindPart(gatherer, passage, track, row),
						   .run_in_file = DatumGetInt32(row.values[RUN_COLUMN]),
						   .status = row.values[MEASURED_STATUS],
						   .last_step_counts = track->last_step_counts,
						   .has_value = !row.nulls[MEASURED_VALUE],
						   .has_steps = !row.nulls[MEASURED_STEP],
						   .has_lines = !row.nulls[LINE_COLUMN],
						   .capacity = row.nulls[MEASURED_STEP] ? 1 : 8,
						   .earlier = track->newest};
	gatherer->last_part = result->part;
	result->points = palloc(result->capacity * sizeof(Point));
	if (!row.nulls[MEASURED_SAMPLES])
		result->samples = datumCopy(row.values[MEASURED_SAMPLES], false, -1);
	if (gatherer->divider)
		NoteResult(gatherer->divider, &track->subject, result->part->context, row);
	gatherer->results = lappend(gatherer->results, result);
	return track->newest = result;
}

static inline OpenResult *
FindResult(Gatherer *gatherer, Track *track, Row row)
{
	Passage *passage = gatherer->divider ? AddToPassage(gatherer->divider, &track->subject, row) :
										   linitial(gatherer->reading->passages);
	OpenResult *result = track->newest;

	for (int i = 0; result && i < INTERLEAVED_RUNS; i++, result = result->earlier)
	{
		if (Continues(result, passage, row))
			return result;
	}
	return NewResult(gatherer, passage, track, row);
}

/* A step comes again from another rank, or after a restart, which the context counts. */
static pg_noinline void
NoteRestart(OpenResult *result, Row row)
{
	int64 restarts;

	if (!SameBytes(row.values[MEASURED_CONTEXT], result->part->context) &&
		JsonInteger(JsonMember(DatumGetJson(row.values[MEASURED_CONTEXT]), "restarts"),
					&restarts) &&
		restarts > result->restarts)
	{
		result->restarts = (int) restarts;
		result->resumes = lappend_int(result->resumes, result->count);
	}
}

static inline void
AddPoint(OpenResult *result, Row row)
{
	TimestampTz time = ObservedAt(row);

	if (time == NONE && !row.nulls[MEASURED_LOGGED_AT])
		time = DatumGetTimestampTz(row.values[MEASURED_LOGGED_AT]);
	if (unlikely(result->has_steps && result->count > 0 &&
				 DatumGetInt64(row.values[MEASURED_STEP]) <=
					 result->points[result->count - 1].step))
		NoteRestart(result, row);
	if (!row.nulls[MEASURED_DETAIL])
	{
		while (list_length(result->details) < result->count)
			result->details = lappend(result->details, NULL);
		result->details =
			lappend(result->details, PG_DETOAST_DATUM_COPY(row.values[MEASURED_DETAIL]));
	}
	if (unlikely(result->count == result->capacity))
	{
		result->capacity *= 2;
		result->points = repalloc(result->points, result->capacity * sizeof(Point));
	}
	result->points[result->count++] = (Point){.value = DatumGetFloat8(row.values[MEASURED_VALUE]),
											  .step = DatumGetInt64(row.values[MEASURED_STEP]),
											  .line = DatumGetInt64(row.values[LINE_COLUMN]),
											  .time = time};
}

static void
SaveResults(Gatherer *gatherer)
{
	MemoryContext caller = MemoryContextSwitchTo(gatherer->open_memory);
	ListCell *cell;

	foreach(cell, gatherer->results)
	{
		CHECK_FOR_INTERRUPTS();
		SaveResult(gatherer->file, lfirst(cell), ++gatherer->last_ordinal);
	}
	MemoryContextSwitchTo(caller);
	ForgetResults(gatherer);
	memset(gatherer->shortcuts, 0, sizeof(gatherer->shortcuts));
}

/* The status of each row must be StatusText's. */
void
GatherRows(Gatherer *gatherer, const RowQueue *measurements)
{
	MemoryContext caller = MemoryContextSwitchTo(gatherer->open_memory);
	Size used = MemoryContextMemAllocated(gatherer->open_memory, false);

	memset(gatherer->shortcuts, 0, sizeof(gatherer->shortcuts));
	for (int i = 0; i < measurements->count; i++)
	{
		Row row = RowAt(measurements, i);
		int32 run = DatumGetInt32(row.values[RUN_COLUMN]);

		if (used > (run != gatherer->last_run ? ENOUGH_MEMORY : MOST_MEMORY))
		{
			SaveResults(gatherer);
			used = 0;
		}
		gatherer->last_run = run;
		AddPoint(FindResult(gatherer, FindTrack(gatherer, row), row), row);
	}
	MemoryContextSwitchTo(caller);
}

void
FinishGathering(Gatherer *gatherer)
{
	SaveResults(gatherer);
	gatherer->reading->end_of_results = ScratchEnd(gatherer->file);
}
