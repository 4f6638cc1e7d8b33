/* Looks for every format's signatures in one pass. */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "formats/detect.h"
#include "formats/list.h"
#include "parse/patterns.h"

typedef struct SignatureSet
{
	PatternSet *patterns;
	Format *formats[MAX_PATTERNS];
} SignatureSet;

typedef struct Sighting
{
	Format *format;
	const char *position;
} Sighting;

static List *
AddSignature(List *sets, Format *format, const char *signature)
{
	SignatureSet *set = sets ? llast(sets) : NULL;
	int index = set ? AddPattern(set->patterns, signature) : -1;

	if (index < 0)
	{
		set = palloc(sizeof(SignatureSet));
		set->patterns = NewPatternSet();
		index = AddPattern(set->patterns, signature);
		sets = lappend(sets, set);
	}
	set->formats[index] = format;
	return sets;
}

static List *
BuildSignatureSets(List *formats)
{
	List *sets = NIL;
	ListCell *cell;

	foreach(cell, formats)
	{
		Format *format = lfirst(cell);

		for (int i = 0; i < MAX_SIGNATURES && format->signatures[i]; i++)
			sets = AddSignature(sets, format, format->signatures[i]);
	}
	return sets;
}

Detector *
NewDetector(void)
{
	static List *built_in;
	Detector *detector = palloc0(sizeof(Detector));

	if (built_in == NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

		built_in = BuildSignatureSets(ListFormats());
		MemoryContextSwitchTo(caller);
	}
	detector->signature_sets = built_in;
	return detector;
}

static List *
AddSightings(List *sightings, const Detector *detector, const SignatureSet *set, Slice block)
{
	for (uint64 left = CandidatePatterns(set->patterns, block); left != 0; left &= left - 1)
	{
		int index = pg_rightmost_one_pos64(left);
		Groups groups;

		if (!list_member_ptr(detector->found, set->formats[index]) &&
			MatchRegex(PatternRegex(set->patterns, index), block, 0, &groups) == MATCH_FOUND)
		{
			Sighting *sighting = palloc(sizeof(Sighting));

			*sighting = (Sighting){set->formats[index], GroupText(&groups, 0).data};
			sightings = lappend(sightings, sighting);
		}
	}
	return sightings;
}

static int
CompareSightings(const ListCell *a, const ListCell *b)
{
	const Sighting *first = lfirst(a);
	const Sighting *second = lfirst(b);

	if (first->position != second->position)
		return first->position < second->position ? -1 : 1;
	return strcmp(first->format->name, second->format->name);
}

/* A LineReader's watch function. */
void
DetectInBlock(void *argument, Slice block)
{
	Detector *detector = argument;
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(detector));
	List *sightings = NIL;
	ListCell *cell;

	foreach(cell, detector->signature_sets)
		sightings = AddSightings(sightings, detector, lfirst(cell), block);
	list_sort(sightings, CompareSightings);
	foreach(cell, sightings)
		detector->found =
			list_append_unique_ptr(detector->found, ((Sighting *) lfirst(cell))->format);
	list_free_deep(sightings);
	MemoryContextSwitchTo(caller);
}
