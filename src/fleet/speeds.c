/* Scores each team's latest results against those of its peers on equal work. */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "common/hashfn.h"
#include "miscadmin.h"

#include "fleet/fleet.h"
#include "stats/median.h"

/* A rate of 0 counts as this logarithm of its peers'. */
#define LOWEST_SCORE (-14.0)

/* With this many hosts, the level of their GPU 3 is as well known as that of all their GPUs. */
#define HOSTS_FOR_POSITIONS 5

/* Sizes that are this many times noisier than a test's quiet ones would only blur it. */
#define BLURRING_NOISE 3

/* What a team measured at one size of one test. */
typedef struct Sample
{
	const Reading *reading;
	uint64 test;
	uint64 size;
	double score;
	double expected;
	double noise; /* of its size; 0 if it has too few peers */
} Sample;

typedef struct VariantUse
{
	List *hosts;
	bool is_setting;
} VariantUse;

static VariantUse *
UseOfVariant(KeyMap *uses, const Reading *reading)
{
	const Host *host = linitial(reading->team->hosts);
	VariantUse *use;
	bool found;

	AddNumberToKey(uses, (int64) hash_combine64(reading->test, reading->names.variant));
	use = LookUpKey(uses, &found);
	use->is_setting |= host->name == 0 || (found && use->hosts != reading->team->hosts);
	use->hosts = reading->team->hosts;
	return use;
}

/* A variant that teams share is a setting, such as gcc/. Any other only names a team's file. */
static Sample *
ListSamples(const Fleet *fleet, int *count)
{
	KeyMap *uses = NewKeyMap(CurrentMemoryContext, sizeof(VariantUse));
	Sample *samples =
		palloc_extended(list_length(fleet->readings) * sizeof(Sample), MCXT_ALLOC_HUGE);
	ListCell *cell;

	foreach(cell, fleet->readings)
	{
		if (((Reading *) lfirst(cell))->names.variant)
			UseOfVariant(uses, lfirst(cell));
	}
	*count = 0;
	foreach(cell, fleet->readings)
	{
		const Reading *reading = lfirst(cell);
		bool is_setting = reading->names.variant && UseOfVariant(uses, reading)->is_setting;

		CHECK_FOR_INTERRUPTS();
		if (!reading->has_failed && reading->series->direction && reading->value >= 0 &&
			isfinite(reading->value))
			samples[(*count)++] = (Sample){
				.reading = reading,
				.test = hash_combine64(reading->test, is_setting ? reading->names.variant : 0),
				.size = reading->series->size,
				.score = reading->series->direction * log(Max(reading->value, DBL_MIN))};
	}
	return samples;
}

static int
CompareNewestFirst(const void *first, const void *second, void *unused)
{
	const Sample *a = first, *b = second;

	ORDER_BY(a->test, b->test);
	ORDER_BY(a->reading->team->number, b->reading->team->number);
	ORDER_BY(a->size, b->size);
	ORDER_BY(b->reading->part->time, a->reading->part->time);
	ORDER_BY(b->reading->part->source_id, a->reading->part->source_id);
	return 0;
}

static int
CompareBySize(const void *first, const void *second, void *unused)
{
	const Sample *a = first, *b = second;

	ORDER_BY(a->test, b->test);
	ORDER_BY(a->size, b->size);
	ORDER_BY(a->reading->team->position, b->reading->team->position);
	return 0;
}

static int
CompareByTeam(const void *first, const void *second, void *unused)
{
	const Sample *a = first, *b = second;

	ORDER_BY(a->reading->team->number, b->reading->team->number);
	ORDER_BY(a->score, b->score);
	return 0;
}

/* The number of samples from the first on that share a member with it. */
#define SPAN(samples, count, member, length) \
	for ((length) = 1; (length) < (count) && (samples)[length].member == (samples)[0].member;) \
	(length)++

static TimestampTz
NewestTime(const Sample *samples, int count)
{
	TimestampTz newest = samples[0].reading->part->time;

	for (int i = 1; i < count; i++)
		newest = Max(newest, samples[i].reading->part->time);
	return newest;
}

/* The latest of a team's samples of one size, with the median score of its repeats. */
static Sample
MergeRepeats(const Sample *samples, int count, double *scratch)
{
	const Part *latest = samples[0].reading->part;
	Sample merged = samples[0];
	int repeats = 0;

	for (int i = 0; i < count && latest->time - samples[i].reading->part->time <= REPEAT_SPAN; i++)
	{
		if (samples[i].reading->part->code == latest->code)
			scratch[repeats++] = samples[i].score;
	}
	merged.score = Median(scratch, repeats);
	for (int i = 0; i < repeats; i++)
	{
		if (samples[i].score == merged.score)
			merged.reading = samples[i].reading;
	}

	/* Only now, so that a test of new code replaces one of old code. */
	merged.test = hash_combine64(merged.test, latest->code);
	return merged;
}

/* Keeps each team's latest round of one test. Returns the end of what it has written. */
static Sample *
KeepLatest(const Sample *samples, int count, Sample *kept, double *scratch)
{
	TimestampTz newest = NewestTime(samples, count);

	for (int start = 0, of_team; start < count; start += of_team)
	{
		TimestampTz latest;

		SPAN(samples + start, count - start, reading->team, of_team);
		latest = NewestTime(samples + start, of_team);
		for (int i = start, of_size; i < start + of_team; i += of_size)
		{
			SPAN(samples + i, start + of_team - i, size, of_size);
			if (newest - latest <= RETIRED_SPAN &&
				latest - samples[i].reading->part->time <= ROUND_SPAN)
				*kept++ = MergeRepeats(samples + i, of_size, scratch);
		}
	}
	return kept;
}

static Crowd
CrowdOf(const Sample *samples, int count, double *scratch)
{
	for (int i = 0; i < count; i++)
		scratch[i] = samples[i].score;
	return FindCrowd(scratch, count);
}

/* GPU 3 may sit on a slower bus in every host, and is then compared with the others' GPU 3. */
static double
LevelOfPosition(const Sample *samples, int count, Crowd all, double *scratch)
{
	double best = samples[0].score;

	if (count >= HOSTS_FOR_POSITIONS)
		return CrowdOf(samples, count, scratch).level;
	for (int i = 1; i < count; i++)
		best = Max(best, samples[i].score);
	return count > 1 && best < all.level - LEAST_LAG ? best : all.level;
}

/* Makes the scores of one size relative to their level. */
static void
ScoreSize(Sample *samples, int count, double *scratch)
{
	Crowd crowd;

	if (count < FEWEST_PEERS)
		return;
	crowd = CrowdOf(samples, count, scratch);
	for (int start = 0, length; start < count; start += length)
	{
		double level;

		SPAN(samples + start, count - start, reading->team->position, length);
		level =
			length < count ? LevelOfPosition(samples + start, length, crowd, scratch) : crowd.level;
		for (Sample *sample = samples + start; sample < samples + start + length; sample++)
		{
			sample->score = Min(Max(sample->score - level, LOWEST_SCORE), -LOWEST_SCORE);
			sample->expected = exp(level * sample->reading->series->direction);

			/* Nothing has a ratio to 0. */
			sample->noise = sample->expected > 2 * DBL_MIN ? crowd.noise : 0;
		}
	}
}

/* Drops the samples that cannot be judged, or are too noisy. Returns how many are left. */
static int
KeepClear(Sample *samples, int count, double *scratch)
{
	double limit;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		if (samples[i].noise > 0)
			scratch[kept++] = samples[i].noise;
	}
	if (kept == 0)
		return 0;
	limit = BLURRING_NOISE * Max(NthSmallest(scratch, kept, kept / 4), 0.01);
	kept = 0;
	for (int i = 0; i < count; i++)
	{
		if (samples[i].noise > 0 && samples[i].noise <= limit)
			samples[kept++] = samples[i];
	}
	return kept;
}

/*
 * A fault may slow only the large sizes, and a hiccup slows any one. So a team is judged by the
 * lower quartile of its samples, which are sorted, and never by its worst alone.
 */
static Trial
TrialOf(const Sample *samples, int count)
{
	const Sample *typical = &samples[count > 2 ? Max(1, (count - 1) / 4) : 0];

	return (Trial){.example = typical->reading,
				   .time = NewestTime(samples, count),
				   .score = count == 2 ? (samples[0].score + samples[1].score) / 2 : typical->score,
				   .expected = typical->expected};
}

/* Takes the samples of one test, in order of size. NULL if too few teams took it. */
static Panel *
NewPanel(Sample *samples, int count, double *scratch)
{
	Panel *panel;

	for (int start = 0, length; start < count; start += length)
	{
		SPAN(samples + start, count - start, size, length);
		ScoreSize(samples + start, length, scratch);
	}
	count = KeepClear(samples, count, scratch);
	if (count == 0)
		return NULL;

	panel = palloc0(sizeof(Panel));
	panel->trials = palloc_extended(count * sizeof(Trial), MCXT_ALLOC_HUGE);
	qsort_interruptible(samples, count, sizeof(Sample), CompareByTeam, NULL);
	for (int start = 0, length; start < count; start += length)
	{
		SPAN(samples + start, count - start, reading->team, length);
		panel->trials[panel->count] = TrialOf(samples + start, length);
		scratch[panel->count] = panel->trials[panel->count].score;
		panel->count++;
	}
	panel->crowd = FindCrowd(scratch, panel->count);
	return panel;
}

static void
MarkSlowTrials(Panel *panel, double risk)
{
	double lag = panel->crowd.noise * NoisesByChance(panel->crowd, risk / panel->count);

	panel->risk = risk;
	for (Trial *trial = panel->trials; trial < panel->trials + panel->count; trial++)
	{
		trial->score -= panel->crowd.level;
		trial->is_bad = trial->is_sure = -trial->score > Max(lag, LEAST_LAG);
	}
}

List *
CompareSpeeds(const Fleet *fleet)
{
	int count, length;
	Sample *samples = ListSamples(fleet, &count);
	Sample *latest = palloc_extended(count * sizeof(Sample), MCXT_ALLOC_HUGE);
	Sample *end = latest;
	double *scratch = palloc_extended(count * sizeof(double), MCXT_ALLOC_HUGE);
	List *panels = NIL;
	ListCell *cell;

	qsort_interruptible(samples, count, sizeof(Sample), CompareNewestFirst, NULL);
	for (int start = 0; start < count; start += length)
	{
		SPAN(samples + start, count - start, test, length);
		end = KeepLatest(samples + start, length, end, scratch);
	}

	count = (int) (end - latest);
	qsort_interruptible(latest, count, sizeof(Sample), CompareBySize, NULL);
	for (int start = 0; start < count; start += length)
	{
		Panel *panel;

		CHECK_FOR_INTERRUPTS();
		SPAN(latest + start, count - start, test, length);
		panel = NewPanel(latest + start, length, scratch);
		if (panel)
			panels = lappend(panels, panel);
	}
	foreach(cell, panels)
		MarkSlowTrials(lfirst(cell), RISK / list_length(panels));
	return panels;
}
