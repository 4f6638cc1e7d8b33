/* Takes logs through the stages of a load. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "input/unpack.h"
#include "parse/to_jsonb.h"
#include "store/key_map.h"
#include "store/kin.h"
#include "store/labels.h"
#include "store/load.h"
#include "store/outcomes.h"
#include "store/paths.h"
#include "store/put.h"
#include "store/read_log.h"

#define PROGRESS_INTERVAL_MS 5000

/* One round of queries serves this many logs, unless some of them depend on others. */
#define LOGS_PER_WAVE 2000

struct Load
{
	MemoryContext memory;
	Rights rights;
	Unpacker *unpacker;
	Spool *spool;
	Scratch *results;
	LoadReader *reader;
	Writer *writer;
	WaitingParts waiting;
	List *logs;
	TimestampTz reported_at;
};

Load *
NewLoad(void)
{
	Load *load = palloc0(sizeof(Load));

	load->memory = CurrentMemoryContext;
	load->waiting.memory = load->memory;
	load->rights = FindRights();
	load->unpacker = NewUnpacker();
	load->spool = NewSpool();
	load->results = NewScratch();
	load->reader = NewLoadReader(load->spool, NewGatherer(load->results), load->rights.may_edit);
	load->writer = NewWriter(load->results, &load->rights);
	load->reported_at = GetCurrentTimestamp();
	return load;
}

const Rights *
LoadRights(const Load *load)
{
	return &load->rights;
}

static void
ReportProgress(Load *load, const char *stage, int done)
{
	TimestampTz now = GetCurrentTimestamp();

	if (!TimestampDifferenceExceeds(load->reported_at, now, PROGRESS_INTERVAL_MS))
		return;
	load->reported_at = now;
	ereport(NOTICE, (errmsg("%s log %d of %d", stage, done + 1, list_length(load->logs))));
}

static NewLog *
Receive(Load *load, const LogSource *source, NewLog log)
{
	Problems problems = {.memory = load->memory};
	const NewLog *previous = load->logs ? llast(load->logs) : NULL;
	LogOptions *options = &log.options;
	MemoryContext caller;

	log.spooled = AddToSpool(load->spool, source, &problems);
	log.spool_failure = problems.failure;

	caller = MemoryContextSwitchTo(load->memory);
	if (log.spooled.fingerprint.hash)
		log.spooled.fingerprint.hash =
			PointerGetDatum(PG_DETOAST_DATUM_COPY(log.spooled.fingerprint.hash));
	log.name = CopyString(source->name);
	log.modified_at = source->modified_at ? source->modified_at : NONE;
	log.ordinal = list_length(load->logs);
	*options = (LogOptions){previous && SameBytes(previous->options.labels, options->labels) ?
								previous->options.labels :
								PointerGetDatum(PG_DETOAST_DATUM_COPY(options->labels)),
							CopyString(options->format), CopyString(options->encoding),
							CopyString(options->path_pattern)};
	load->logs = lappend(load->logs, CopyStruct(&log, sizeof(log)));
	MemoryContextSwitchTo(caller);
	return llast(load->logs);
}

List *
ReceiveLogs(Load *load, LogSource source, const LogOptions *options)
{
	List *logs = NIL;
	LogSource log;

	source.check_first = true;
	StartUnpacking(load->unpacker, &source);
	while (NextUnpacked(load->unpacker, &log))
		logs = lappend(logs, Receive(load, &log,
									 (NewLog){.options = *options,
											  .reparsed_id = NONE,
											  .is_on_server = source.file != NULL,
											  .is_member = log.member_of != NULL}));
	StopUnpacking(load->unpacker);
	return logs;
}

/* Of the source, only the name and the time are used. */
void
ReceiveStoredLog(Load *load, int64 source_id, LogSource named, const LogOptions *options)
{
	LogSource source = StoredLog(source_id);

	source.name = named.name;
	source.modified_at = named.modified_at;
	Receive(load, &source, (NewLog){.options = *options, .reparsed_id = source_id});
}

/* Of two files that hold one run, the older one gives it its time. Stored logs keep their order. */
static int
CompareAges(const ListCell *a, const ListCell *b)
{
	const NewLog *first = lfirst(a);
	const NewLog *second = lfirst(b);

	if (first->reparsed_id == NONE && WrittenAt(first) != WrittenAt(second))
		return WrittenAt(first) < WrittenAt(second) ? -1 : 1;
	return first->ordinal - second->ordinal;
}

/* Reads each log that has not been read in the light of the kin that it has now. */
static void
ReadLogs(Load *load, List *logs, int logs_before)
{
	Kin *kin = FindKin(load->spool, logs);

	for (int i = 0; i < list_length(logs); i++)
	{
		NewLog *log = list_nth(logs, i);
		bool is_outdated = log->causes == 0 || !SameKin(&log->kin, &kin[i]);
		MemoryContext caller = MemoryContextSwitchTo(load->memory);

		log->kin = CopyKin(kin[i]);
		MemoryContextSwitchTo(caller);
		if (is_outdated)
			ReadNewLog(load->reader, log);
		if (logs_before >= 0)
			ReportProgress(load, "reading", logs_before + i);
	}
}

/* Whether an earlier log of the wave has the key that was just put together. */
static bool
IsTaken(KeyMap *keys, const NewLog *log)
{
	bool found;
	const NewLog **holder = LookUpKey(keys, &found);

	if (!found)
		*holder = log;
	return *holder != log;
}

/* Whether what becomes of a log may depend on what becomes of an earlier one of the wave. */
static bool
DependsOnWave(KeyMap *keys, const NewLog *log)
{
	bool depends;
	ListCell *cell;

	AddValueToKey(keys, TextOrNull(UnrotatedName(NormalName(log->name))));
	depends = IsTaken(keys, log) && log->reparsed_id == NONE;
	if (log->reading.passages != NIL)
	{
		AddValueToKey(keys, log->spooled.fingerprint.hash);
		if (!log->reading.is_distinctive)
		{
			AddNumberToKey(keys, WrittenAt(log) / USECS_PER_SEC);
			AddNumberToKey(keys, PathSetting(log->name, log->options.path_pattern));
		}
		depends |= IsTaken(keys, log);
	}
	if (log->was_read && KnownSource(log))
	{
		AddNumberToKey(keys, -KnownSource(log)->source_id);
		depends |= IsTaken(keys, log);
	}
	foreach(cell, log->reading.passages)
	{
		const Passage *passage = lfirst(cell);
		Slice trail = DatumGetBytes(passage->trail);
		int64 start = 0;

		if (passage->opening == NONE)
			continue;
		memcpy(&start, trail.data, Min(trail.len, (int) sizeof(start)));
		AddNumberToKey(keys, passage->opening);
		AddNumberToKey(keys, start);
		depends |= IsTaken(keys, log);
		if (passage->early_opening == NONE)
			continue;
		AddNumberToKey(keys, passage->early_opening);
		AddNumberToKey(keys, start);
		depends |= IsTaken(keys, log);
	}
	return depends;
}

static List *
NextWave(List *logs, int start, bool must_be_independent)
{
	KeyMap *keys = NewKeyMap(CurrentMemoryContext, sizeof(NewLog *));
	List *wave = NIL;

	for (int i = start; i < Min(list_length(logs), start + LOGS_PER_WAVE); i++)
	{
		if (must_be_independent && DependsOnWave(keys, list_nth(logs, i)))
			break;
		wave = lappend(wave, list_nth(logs, i));
	}
	return wave;
}

/* A log that turns out to be several runs joined together is read again, and put after the others.
 */
static void
PutWave(Load *load, List *wave)
{
	ReadLogs(load, wave, -1);
	while (wave != NIL)
	{
		Matcher *matcher = NewMatcher(wave);
		List *ready = NIL;
		List *joined = NIL;
		ListCell *cell;

		foreach(cell, wave)
		{
			NewLog *log = lfirst(cell);
			int64 joint = FindJoint(matcher, log);

			if (joint == 0)
			{
				ready = lappend(ready, log);
				continue;
			}
			log->joints = AppendDatum(list_copy(log->joints), joint);
			ReadNewLog(load->reader, log);
			joined = lappend(joined, log);
		}
		PutLogs(load->writer, load->spool, matcher, ready, &load->waiting);
		NoteOtherCommits(ready, load->memory);
		wave = joined;
	}
}

static void
LockSuitesOf(Load *load, List *logs)
{
	Datum fallback = 0;
	ListCell *cell;

	foreach(cell, logs)
	{
		const NewLog *log = lfirst(cell);

		NoteSuites(load->writer, &log->reading, log->options.labels);
		if (log->was_read && fallback == 0)
			fallback = LabelOrEmpty(DatumGetJson(log->options.labels), "suite");
	}
	LockSuites(load->writer, fallback);
}

List *
RunLoad(Load *load, Datum default_branch)
{
	MemoryContext caller = MemoryContextSwitchTo(load->memory);
	MemoryContext wave_memory =
		AllocSetContextCreate(load->memory, "benchlog wave", ALLOCSET_DEFAULT_SIZES);
	List *logs = list_copy(load->logs);

	list_sort(logs, CompareAges);
	StartWriting(&load->rights);
	for (int done = 0; done < list_length(logs); done += LOGS_PER_WAVE)
	{
		MemoryContextSwitchTo(wave_memory);
		ReadLogs(load, NextWave(logs, done, false), done);
		MemoryContextReset(wave_memory);
	}

	/* A client that has stopped reading would hold the locks if these came later. */
	MemoryContextSwitchTo(load->memory);
	ReportProblems(load->logs);
	LockSuitesOf(load, logs);

	for (int done = 0; done < list_length(logs);)
	{
		List *wave;

		MemoryContextSwitchTo(wave_memory);
		wave = NextWave(logs, done, true);
		ReportProgress(load, "storing", done);
		done += list_length(wave);
		PutWave(load, wave);
		MemoryContextReset(wave_memory);
	}
	MemoryContextSwitchTo(caller);
	FileWaitingParts(&load->waiting);
	FinishWriter(load->writer, default_branch);
	StopWriting(&load->rights);
	FreeScratch(load->results);
	FreeSpool(load->spool);
	return load->logs;
}
