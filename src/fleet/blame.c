/*
 * A member is suspected if its trials are bad as a whole. A slow host makes suspects of its
 * partners too, so each suspect, the least likely first, is cleared unless it also looks bad in
 * the trials that hold no other. A bad trial that no member explains is the fault of its link.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "fleet/blame.h"

/* A member is judged by its latest round, and by at least this many trials if it has them. */
#define FEWEST_TRIALS 3

/* Fewer bad trials than this, or than this share, are the fault of the links. */
#define FEWEST_BAD_LINKS 3
#define LEAST_SHARE_OF_LINKS 0.25

/* Where more of the others fail, failing is no mark of a bad member. */
#define MOST_FAILURES_OF_PEERS 0.34

/* A lone failure is named only where no more than these are left unexplained. */
#define FEW_FAILURES 3
#define FEW_FAILURES_SHARE 0.02

/* The standard error of a median, over that of a mean. */
#define MEDIAN_ERROR 1.25

typedef struct Suspect
{
	Member *member;
	List *trials; /* newest first */
	int recent;	  /* how many of those it is judged by */
	bool has_recovered;
	bool was_suspected;
	bool is_suspected;
	int good;	   /* these two are of its recent trials */
	double weight; /* how much of their shortfall it would explain */
} Suspect;

typedef struct Inquiry
{
	Panel *panel;
	List *suspects; /* every member */
	int open;		/* the trials that are not explained yet */
	int open_bad;
	double member_noise;
	double noises_by_chance;
	List *verdicts;
} Inquiry;

static List *
MembersOf(const Trial *trial)
{
	return trial->example->team->members;
}

static int
CompareTimes(const ListCell *a, const ListCell *b)
{
	ORDER_BY(((Trial *) lfirst(b))->time, ((Trial *) lfirst(a))->time);
	return 0;
}

static int
CompareScores(const ListCell *a, const ListCell *b)
{
	ORDER_BY(((Trial *) lfirst(a))->score, ((Trial *) lfirst(b))->score);
	return 0;
}

static int
CompareWeights(const ListCell *a, const ListCell *b)
{
	ORDER_BY(((Suspect *) lfirst(a))->weight, ((Suspect *) lfirst(b))->weight);
	return 0;
}

static Trial *
TrialAt(List *trials, int index)
{
	return list_nth(trials, index);
}

/* Of two, the better: in a ring, a slow host's neighbour has one bad trial and one good. */
static const Trial *
MedianTrial(List *trials)
{
	list_sort(trials, CompareScores);
	return TrialAt(trials, list_length(trials) / 2);
}

static List *
BadOnes(List *trials)
{
	List *bad = NIL;

	for (int i = 0; i < list_length(trials); i++)
		bad = TrialAt(trials, i)->is_bad ? lappend(bad, TrialAt(trials, i)) : bad;
	return bad;
}

/* Whether so many good tries in a row are too many for one that is still as bad as it was. */
bool
HasRecovered(int bad, int tries, int good_since)
{
	return good_since > 0 && pow(1 - (double) bad / Max(tries, bad), good_since) < 0.05;
}

/* Where the round ends that starts at this one of a member's trials. */
static int
EndOfRound(List *trials, int start)
{
	int end = Min(start + FEWEST_TRIALS, list_length(trials));

	while (end < list_length(trials) &&
		   TrialAt(trials, start)->time - TrialAt(trials, end)->time <= ROUND_SPAN)
		end++;
	return end;
}

/* Whether it was bad with most partners, and has since been good with others. */
static bool
WasMended(List *trials)
{
	int last_bad = 0, good_since = 0, bad = 0, start, end;
	TimestampTz time;

	while (last_bad < list_length(trials) && !TrialAt(trials, last_bad)->is_bad)
		last_bad++;
	if (last_bad == list_length(trials))
		return false;
	time = TrialAt(trials, last_bad)->time;
	while (TrialAt(trials, good_since)->time > time + REPEAT_SPAN)
		good_since++;

	start = good_since;
	end = EndOfRound(trials, start);
	for (int i = start; i < end; i++)
		bad += TrialAt(trials, i)->is_bad;
	return 2 * bad > end - start && HasRecovered(bad, end - start, good_since) &&
		   (bad >= FEWEST_BAD_LINKS || (bad > 1 && TrialAt(trials, 0)->time - time > ROUND_SPAN));
}

static List *
ListMembers(Panel *panel)
{
	List *suspects = NIL;
	ListCell *cell;

	for (Trial *trial = panel->trials; trial < panel->trials + panel->count; trial++)
	{
		CHECK_FOR_INTERRUPTS();
		foreach(cell, MembersOf(trial))
		{
			Member *member = lfirst(cell);

			if (member->suspect == NULL)
			{
				member->suspect = palloc0(sizeof(Suspect));
				member->suspect->member = member;
				member->host->devices++;
				suspects = lappend(suspects, member->suspect);
			}
			member->suspect->trials = lappend(member->suspect->trials, trial);
		}
	}
	foreach(cell, suspects)
	{
		Suspect *suspect = lfirst(cell);

		list_sort(suspect->trials, CompareTimes);
		suspect->recent = EndOfRound(suspect->trials, 0);
		suspect->has_recovered = WasMended(suspect->trials);
	}
	return suspects;
}

static bool
HoldsOtherSuspect(const Trial *trial, const Suspect *suspect)
{
	ListCell *cell;

	foreach(cell, MembersOf(trial))
	{
		const Suspect *other = ((Member *) lfirst(cell))->suspect;

		if (other != suspect && other->is_suspected)
			return true;
	}
	return false;
}

/* Its recent trials that nothing explains yet; if alone, only those that no other suspect could. */
static List *
Evidence(const Suspect *suspect, bool alone)
{
	List *trials = NIL;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < suspect->recent; i++)
	{
		Trial *trial = TrialAt(suspect->trials, i);

		if (!trial->is_explained && !(alone && HoldsOtherSuspect(trial, suspect)))
			trials = lappend(trials, trial);
	}
	return trials;
}

/* Healthy members differ a little for good, and no number of trials averages that out. */
static void
MeasureMembers(Inquiry *inquiry)
{
	int count = list_length(inquiry->suspects);
	double *medians = palloc(count * sizeof(double));
	Crowd members;

	for (int i = 0; i < count; i++)
		medians[i] = MedianTrial(Evidence(list_nth(inquiry->suspects, i), false))->score;
	members = FindCrowd(medians, count);
	inquiry->member_noise = Max(members.noise, NoiseBelow(medians, count));
	inquiry->noises_by_chance = NoisesByChance(members, inquiry->panel->risk / count);
}

/* Many trials together can show a lag that is too small for any one to be bad. */
static bool
LagsThroughout(const Inquiry *inquiry, List *trials)
{
	double noise;

	if (inquiry->panel->is_of_failures || list_length(trials) < FEWEST_TRIALS)
		return false;
	noise = Max(inquiry->member_noise,
				inquiry->panel->crowd.noise * MEDIAN_ERROR / sqrt(list_length(trials)));
	return -MedianTrial(trials)->score > Max(noise * inquiry->noises_by_chance, LEAST_LAG);
}

/* Whether most of the trials are nearer to the bad ones than to the crowd. */
static bool
LeansToBad(const Inquiry *inquiry, List *trials, List *bad)
{
	if (inquiry->panel->is_of_failures || bad == NIL)
		return false;
	return -MedianTrial(trials)->score >
		   Max(-MedianTrial(bad)->score / 2, Max(2 * inquiry->panel->crowd.noise, LEAST_LAG));
}

static bool
LooksBad(const Inquiry *inquiry, List *trials)
{
	const Panel *panel = inquiry->panel;
	int count = list_length(trials);
	List *bad_ones = BadOnes(trials);
	int bad = list_length(bad_ones);
	double of_peers = (inquiry->open_bad - bad + 0.5) / (inquiry->open - count + 1);

	if (2 * bad > count && (!panel->is_of_failures || of_peers <= MOST_FAILURES_OF_PEERS))
		return true;
	if (bad >= FEWEST_BAD_LINKS && (panel->is_of_failures || bad >= LEAST_SHARE_OF_LINKS * count) &&
		BinomialTail(bad, count, of_peers) * list_length(inquiry->suspects) < panel->risk)
		return true;
	return LeansToBad(inquiry, trials, bad_ones) || LagsThroughout(inquiry, trials);
}

/* The least likely first. */
static List *
RaiseSuspicions(const Inquiry *inquiry)
{
	List *suspected = NIL;
	ListCell *cell;

	foreach(cell, inquiry->suspects)
	{
		Suspect *suspect = lfirst(cell);
		List *trials = Evidence(suspect, false);
		double sum = 0;

		suspect->is_suspected = suspect->was_suspected =
			!suspect->has_recovered && LooksBad(inquiry, trials);
		if (!suspect->is_suspected)
			continue;
		for (int i = 0; i < list_length(trials); i++)
			sum += TrialAt(trials, i)->score;
		suspect->weight = sum * sum / list_length(trials);
		suspect->good = list_length(trials) - list_length(BadOnes(trials));
		suspected = lappend(suspected, suspect);
	}
	list_sort(suspected, CompareWeights);
	return suspected;
}

/* The suspect, and any partners against whom the same trials speak just as much. */
static List *
EqualSuspects(const Suspect *suspect, List *trials)
{
	List *members = NIL;
	ListCell *cell;

	foreach(cell, MembersOf(TrialAt(trials, 0)))
	{
		const Suspect *other = ((Member *) lfirst(cell))->suspect;
		bool is_equal = other->was_suspected && other->good <= suspect->good;

		CHECK_FOR_INTERRUPTS();
		for (int i = 1; is_equal && i < list_length(trials); i++)
			is_equal = list_member_ptr(MembersOf(TrialAt(trials, i)), other->member);
		if (is_equal)
			members = lappend(members, other->member);
	}
	return members;
}

static void
AddVerdict(Inquiry *inquiry, List *members, const Trial *trial)
{
	Verdict *verdict = palloc(sizeof(Verdict));

	*verdict = (Verdict){.members = members,
						 .is_link = list_length(members) == 2 && list_length(MembersOf(trial)) == 2,
						 .trial = trial};
	if (list_length(members) == 1)
		((Member *) linitial(members))->host->blamed_devices++;
	inquiry->verdicts = lappend(inquiry->verdicts, verdict);
}

static void
Convict(Inquiry *inquiry, const Suspect *suspect)
{
	List *trials = Evidence(suspect, true);

	if (!LeansToBad(inquiry, trials, BadOnes(trials)) && !LagsThroughout(inquiry, trials))
		trials = BadOnes(trials);
	if (trials != NIL)
		AddVerdict(inquiry, EqualSuspects(suspect, trials), MedianTrial(trials));
}

static void
ExplainTrials(Inquiry *inquiry, const Suspect *suspect)
{
	for (int i = 0; i < list_length(suspect->trials); i++)
	{
		Trial *trial = TrialAt(suspect->trials, i);

		inquiry->open -= !trial->is_explained;
		inquiry->open_bad -= !trial->is_explained && trial->is_bad;
		trial->is_explained = true;
	}
}

/* Returns whether it found any. With their trials set aside, lesser ones may stand out. */
static bool
FindCulprits(Inquiry *inquiry)
{
	List *suspected = RaiseSuspicions(inquiry);
	List *culprits = NIL;
	ListCell *cell;

	foreach(cell, suspected)
	{
		Suspect *suspect = lfirst(cell);

		suspect->is_suspected = LooksBad(inquiry, Evidence(suspect, true));
		if (suspect->is_suspected)
			culprits = lappend(culprits, suspect);
	}
	foreach(cell, culprits)
		Convict(inquiry, lfirst(cell));
	foreach(cell, culprits)
		ExplainTrials(inquiry, lfirst(cell));
	return culprits != NIL;
}

static void
BlameLinks(Inquiry *inquiry)
{
	const Panel *panel = inquiry->panel;
	bool are_few = inquiry->open_bad <= Max(FEW_FAILURES, FEW_FAILURES_SHARE * inquiry->open) &&
				   inquiry->open_bad <= MOST_FAILURES_OF_PEERS * inquiry->open;

	for (Trial *trial = panel->trials; trial < panel->trials + panel->count; trial++)
	{
		if (trial->is_bad && !trial->is_explained && (trial->is_sure || are_few))
			AddVerdict(inquiry, MembersOf(trial), trial);
	}
}

/* Returns a list of Verdict. */
List *
Blame(Panel *panel)
{
	Inquiry inquiry = {.panel = panel, .suspects = ListMembers(panel), .open = panel->count};
	ListCell *cell;

	for (int i = 0; i < panel->count; i++)
		inquiry.open_bad += panel->trials[i].is_bad;
	if (!panel->is_of_failures)
		MeasureMembers(&inquiry);

	while (FindCulprits(&inquiry))
		CHECK_FOR_INTERRUPTS();

	/* What a host did before its repair says nothing of its links. */
	foreach(cell, inquiry.suspects)
	{
		if (((Suspect *) lfirst(cell))->has_recovered)
			ExplainTrials(&inquiry, lfirst(cell));
	}
	BlameLinks(&inquiry);

	foreach(cell, inquiry.verdicts)
	{
		Verdict *verdict = lfirst(cell);
		const Host *host = ((Member *) linitial(verdict->members))->host;

		verdict->is_whole_host = list_length(verdict->members) == 1 && host->name &&
								 2 * host->blamed_devices > host->devices;
	}
	foreach(cell, inquiry.suspects)
	{
		Member *member = ((Suspect *) lfirst(cell))->member;

		member->suspect = NULL;
		member->host->devices = member->host->blamed_devices = 0;
	}
	return inquiry.verdicts;
}
