/* Finds the teams whose tests fail or hang where their peers' pass. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "fleet/blame.h"

/* Where fewer of the peers' attempts fail, one failure after many passes counts. */
#define RARE_FAILURES 0.02

/* Of a team that has tried very often, only this many of the latest attempts are looked at. */
#define MOST_ATTEMPTS 1000

/* How one benchmark has gone over the whole fleet. */
typedef struct Record
{
	const Team *last_team;
	int teams;
	int failing_teams;
	int attempts;
	int failures;
	const Team *last_failing_team;
} Record;

/* How one team has done since it first failed with certain settings. */
typedef struct History
{
	int attempts; /* these two count all of them */
	int failures;
	int attempts_while_failing; /* from its first failure to its last */
	int passes_since;
} History;

static int
CompareAttempts(const ListCell *first, const ListCell *second)
{
	const Reading *a = ((Attempt *) lfirst(first))->reading;
	const Reading *b = ((Attempt *) lfirst(second))->reading;

	ORDER_BY(a->names.tool, b->names.tool);
	ORDER_BY(a->team->number, b->team->number);
	ORDER_BY(b->part->time, a->part->time);
	ORDER_BY(b->has_failed, a->has_failed);
	return 0;
}

/* By tool and team, newest first. */
List *
ListAttempts(const Fleet *fleet)
{
	KeyMap *known = NewKeyMap(CurrentMemoryContext, sizeof(Attempt));
	List *attempts = NIL;
	ListCell *cell;

	foreach(cell, fleet->readings)
	{
		const Reading *reading = lfirst(cell);
		Attempt *attempt;
		bool found;

		CHECK_FOR_INTERRUPTS();
		AddNumberToKey(known, reading->part->source_id);
		AddNumberToKey(known, reading->part->time);
		AddNumberToKey(known, reading->run_in_file);
		AddNumberToKey(known, reading->team->number);
		AddNumberToKey(known, (int64) reading->names.benchmark);
		attempt = LookUpKey(known, &found);
		if (!found)
			attempts = lappend(attempts, attempt);
		if (!found || reading->has_failed)
			attempt->reading = reading;
	}
	list_sort(attempts, CompareAttempts);
	return attempts;
}

static const Reading *
ReadingAt(List *attempts, int index)
{
	return ((Attempt *) list_nth(attempts, index))->reading;
}

static Record *
RecordOf(KeyMap *records, const Reading *reading)
{
	bool found;

	AddNumberToKey(records, (int64) reading->names.benchmark);
	return LookUpKey(records, &found);
}

static KeyMap *
KeepRecords(List *attempts)
{
	KeyMap *records = NewKeyMap(CurrentMemoryContext, sizeof(Record));

	for (int i = 0; i < list_length(attempts); i++)
	{
		const Reading *reading = ReadingAt(attempts, i);
		Record *record = RecordOf(records, reading);

		record->teams += record->last_team != reading->team;
		record->last_team = reading->team;
		record->attempts++;
		if (!reading->has_failed)
			continue;
		record->failing_teams += record->last_failing_team != reading->team;
		record->last_failing_team = reading->team;
		record->failures++;
	}
	return records;
}

/* A run that dies early lacks some parameters, and may be named after its file. */
static bool
IsRetry(const Reading *other, const Reading *failure, const Record *record)
{
	Datum params[] = {other->series->params, failure->series->params};

	if (other->names.benchmark != failure->names.benchmark)
		return record->failures == record->attempts && record->teams < FEWEST_PEERS;
	for (size_t i = 0; i < lengthof(params); i++)
	{
		if (params[i] == 0)
			return true;
		params[i] = DirectFunctionCall2(jsonb_delete, params[i], CStringGetTextDatum("variant"));
		params[i] = DirectFunctionCall2(jsonb_delete, params[i], CStringGetTextDatum("size"));
	}
	return DatumGetBool(DirectFunctionCall2(jsonb_contains, params[0], params[1]));
}

/* The failure is the latest of its kind among a team's attempts. Lists all of that kind. */
static History
TraceFailure(List *of_team, const Reading *failure, const Record *record, List **repeats)
{
	History history = {0};
	int later = 0;

	for (int i = 0; i < list_length(of_team); i++)
	{
		const Reading *reading = ReadingAt(of_team, i);

		if (!IsRetry(reading, failure, record))
			continue;
		history.attempts++;
		later += reading->part->time > failure->part->time;
		history.passes_since +=
			!reading->has_failed && reading->part->time > failure->part->time + REPEAT_SPAN;
		if (!reading->has_failed)
			continue;
		history.failures++;
		history.attempts_while_failing = history.attempts - later;
		*repeats = lappend(*repeats, list_nth(of_team, i));
	}
	return history;
}

/* Weighs a team's failures of one kind against its peers'. Those that count make its trial bad. */
static List *
JudgeFailure(Trial *trial, List *of_team, const Reading *failure, const Record *record)
{
	List *repeats = NIL;
	History own = TraceFailure(of_team, failure, record, &repeats);
	int others = Max(record->attempts - own.attempts, 0);
	int others_failures = Min(Max(record->failures - own.failures, 0), others);
	bool is_sure = own.failures > 1 && BinomialTail(own.failures, own.attempts,
													(others_failures + 0.5) / (others + 1)) *
											   record->teams <
										   RISK;
	ListCell *cell;

	if (HasRecovered(own.failures, own.attempts_while_failing, own.passes_since) ||
		(record->teams >= FEWEST_PEERS && 2 * others_failures > others) ||
		!(is_sure || own.failures == own.attempts || others_failures <= RARE_FAILURES * others))
		return repeats;

	foreach(cell, repeats)
		((Attempt *) lfirst(cell))->counts_as_failure = true;
	if (!trial->is_bad)
		*trial =
			(Trial){.example = failure, .time = failure->part->time, .score = -1, .is_bad = true};
	trial->is_sure |= is_sure;
	return repeats;
}

static Trial
JudgeTeam(List *of_team, KeyMap *records)
{
	Trial trial = {.example = ReadingAt(of_team, 0), .time = ReadingAt(of_team, 0)->part->time};
	List *judged = NIL;
	ListCell *cell;

	foreach(cell, of_team)
	{
		const Reading *reading = ((Attempt *) lfirst(cell))->reading;

		CHECK_FOR_INTERRUPTS();
		if (reading->has_failed && !list_member_ptr(judged, lfirst(cell)))
			judged = list_concat(
				judged, JudgeFailure(&trial, of_team, reading, RecordOf(records, reading)));
	}
	return trial;
}

/* The panel of the attempts from start up to end, which are of one tool. */
static Panel *
NewPanel(List *attempts, int start, int end, KeyMap *records)
{
	Panel *panel = palloc(sizeof(Panel));
	TimestampTz newest = PG_INT64_MIN;

	*panel = (Panel){.trials = palloc_extended((end - start) * sizeof(Trial), MCXT_ALLOC_HUGE),
					 .is_of_failures = true,
					 .risk = RISK};
	for (int i = start; i < end; i++)
		newest = Max(newest, ReadingAt(attempts, i)->part->time);
	while (start < end)
	{
		const Team *team = ReadingAt(attempts, start)->team;
		List *of_team = NIL;

		for (; start < end && ReadingAt(attempts, start)->team == team; start++)
		{
			if (newest - ReadingAt(attempts, start)->part->time <= RETIRED_SPAN &&
				list_length(of_team) < MOST_ATTEMPTS)
				of_team = lappend(of_team, list_nth(attempts, start));
		}
		if (of_team != NIL)
			panel->trials[panel->count++] = JudgeTeam(of_team, records);
		list_free(of_team);
	}
	return panel;
}

/* A panel for each tool, since a hang may come in any of its benchmarks. */
List *
CompareFailures(List *attempts)
{
	KeyMap *records = KeepRecords(attempts);
	List *panels = NIL;

	for (int start = 0, end = 0; start < list_length(attempts); start = end)
	{
		Panel *panel;

		while (end < list_length(attempts) &&
			   ReadingAt(attempts, end)->names.tool == ReadingAt(attempts, start)->names.tool)
			end++;
		panel = NewPanel(attempts, start, end, records);
		if (panel->count >= FEWEST_PEERS)
			panels = lappend(panels, panel);
	}
	return panels;
}
