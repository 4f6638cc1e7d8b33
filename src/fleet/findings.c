/* Merges the verdicts of all panels, so that each host, link or device has one row. */
#include "postgres.h"

#include "miscadmin.h"

#include "fleet/blame.h"
#include "fleet/findings.h"
#include "input/server_text.h"

typedef struct Findings
{
	KeyMap *by_subject;
	List *all;
} Findings;

static int
CompareNames(Datum first, Datum second)
{
	Slice a = first ? DatumGetBytes(first) : SliceOf("");
	Slice b = second ? DatumGetBytes(second) : SliceOf("");
	int order = memcmp(a.data, b.data, Min(a.len, b.len));

	return order != 0 ? order : a.len - b.len;
}

static int
CompareHosts(const ListCell *a, const ListCell *b)
{
	return CompareNames(((Host *) lfirst(a))->name, ((Host *) lfirst(b))->name);
}

static int
CompareDevices(const ListCell *a, const ListCell *b)
{
	return CompareNames(PointerGetDatum(lfirst(a)), PointerGetDatum(lfirst(b)));
}

/* The finding about these members, or about their hosts. It has no hosts until it is listed. */
static Finding *
FindingOf(Findings *findings, List *members, bool with_devices, bool lists_it)
{
	List *hosts = NIL, *devices = NIL;
	Finding *finding;
	ListCell *cell;
	bool found;

	CHECK_FOR_INTERRUPTS();
	foreach(cell, members)
	{
		const Member *member = lfirst(cell);

		if (hosts == NIL || llast(hosts) != member->host)
			hosts = lappend(hosts, member->host);
		if (with_devices && member->device)
			devices = list_append_unique_ptr(devices, DatumGetPointer(member->device));
	}
	list_sort(hosts, CompareHosts);
	list_sort(devices, CompareDevices);
	foreach(cell, hosts)
		AddNumberToKey(findings->by_subject, (int64) lfirst(cell));
	foreach(cell, devices)
		AddNumberToKey(findings->by_subject, (int64) lfirst(cell));
	finding = LookUpKey(findings->by_subject, &found);
	if (lists_it && finding->hosts == NIL)
	{
		*finding = (Finding){.hosts = hosts, .devices = devices};
		findings->all = lappend(findings->all, finding);
		return finding;
	}
	list_free(hosts);
	list_free(devices);
	return finding;
}

static void
AddVerdicts(Findings *findings, Panel *panel)
{
	List *verdicts = Blame(panel);
	ListCell *cell;

	foreach(cell, verdicts)
	{
		const Verdict *verdict = lfirst(cell);
		Finding *finding = FindingOf(findings, verdict->members, !verdict->is_whole_host, true);

		finding->is_link |= verdict->is_link;
		if (panel->is_of_failures)
			finding->failed_trial = verdict->trial;
		else if (finding->slow_trial == NULL || verdict->trial->score < finding->slow_trial->score)
			finding->slow_trial = verdict->trial;
		((Host *) linitial(finding->hosts))->is_in_finding = true;
		if (list_length(verdict->members) == 1)
			((Host *) linitial(finding->hosts))->is_blamed = true;
	}
}

/* Orders readings by the run of a log that they are from. */
static int
CompareRuns(const Reading *a, const Reading *b)
{
	ORDER_BY(a->part->source_id, b->part->source_id);
	ORDER_BY(a->run_in_file, b->run_in_file);
	ORDER_BY(a->part->time, b->part->time);
	ORDER_BY((uintptr_t) a->team->hosts, (uintptr_t) b->team->hosts);
	return 0;
}

static int
CompareAttempts(const ListCell *a, const ListCell *b)
{
	return CompareRuns(((Attempt *) lfirst(a))->reading, ((Attempt *) lfirst(b))->reading);
}

static void
CountOnce(Count *count, const Reading *reading)
{
	count->count += count->last == NULL || CompareRuns(count->last, reading) != 0;
	count->last = reading;
}

static void
CountAttempt(Finding *finding, const Attempt *attempt)
{
	CountOnce(&finding->tests, attempt->reading);
	if (attempt->counts_as_failure)
		CountOnce(&finding->failures, attempt->reading);
}

static bool
MayBeInFinding(const Team *team)
{
	ListCell *cell;

	foreach(cell, team->hosts)
	{
		if (((Host *) lfirst(cell))->is_in_finding)
			return true;
	}
	return false;
}

/* Counts the tests that each host, device and whole team took part in. */
static void
CountTests(Findings *findings, List *attempts)
{
	List *relevant = NIL;
	ListCell *cell, *member;

	foreach(cell, attempts)
	{
		if (MayBeInFinding(((Attempt *) lfirst(cell))->reading->team))
			relevant = lappend(relevant, lfirst(cell));
	}
	list_sort(relevant, CompareAttempts);
	foreach(cell, relevant)
	{
		const Attempt *attempt = lfirst(cell);
		List *members = attempt->reading->team->members;

		for (int with_devices = 0; with_devices <= (attempt->reading->team->position != 0);
			 with_devices++)
		{
			CountAttempt(FindingOf(findings, members, with_devices, false), attempt);
			foreach(member, members)
			{
				if (((Member *) lfirst(member))->host->is_blamed)
					CountAttempt(
						FindingOf(findings, list_make1(lfirst(member)), with_devices, false),
						attempt);
			}
		}
	}
}

/* One kind of test may leave open between two hosts what another has settled. */
static bool
IsExplainedByHost(const Finding *finding)
{
	ListCell *cell;

	foreach(cell, finding->hosts)
	{
		if (list_length(finding->hosts) > 1 && ((Host *) lfirst(cell))->is_blamed)
			return true;
	}
	return false;
}

List *
FindOutliers(const Fleet *fleet)
{
	Findings findings = {.by_subject = NewKeyMap(CurrentMemoryContext, sizeof(Finding))};
	List *attempts = ListAttempts(fleet);
	List *panels = list_concat(CompareSpeeds(fleet), CompareFailures(attempts));
	List *outliers = NIL;
	ListCell *cell;

	foreach(cell, panels)
		AddVerdicts(&findings, lfirst(cell));
	CountTests(&findings, attempts);
	foreach(cell, findings.all)
	{
		if (!IsExplainedByHost(lfirst(cell)))
			outliers = lappend(outliers, lfirst(cell));
	}
	return outliers;
}

/* Each pair of hosts that was tested, with the trial in which it did worst. */
List *
FindPairs(const Fleet *fleet)
{
	Findings findings = {.by_subject = NewKeyMap(CurrentMemoryContext, sizeof(Finding))};
	List *attempts = ListAttempts(fleet);
	List *panels = CompareSpeeds(fleet);
	ListCell *cell;

	CompareFailures(attempts);
	list_sort(attempts, CompareAttempts);
	foreach(cell, attempts)
	{
		const Team *team = ((Attempt *) lfirst(cell))->reading->team;

		if (list_length(team->hosts) == 2)
			CountAttempt(FindingOf(&findings, team->members, false, true), lfirst(cell));
	}
	foreach(cell, panels)
	{
		const Panel *panel = lfirst(cell);

		for (const Trial *trial = panel->trials; trial < panel->trials + panel->count; trial++)
		{
			Finding *pair = FindingOf(&findings, trial->example->team->members, false, false);

			if (pair->slow_trial == NULL || trial->score < pair->slow_trial->score)
				pair->slow_trial = trial;
		}
	}
	return findings.all;
}
