/* Looks for every format's signatures in one pass. */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "reader/detect.h"
#include "reader/list.h"
#include "user/format.h"
#include "parse/patterns.h"

typedef struct SignatureSet
{
	List *texts;
	List *formats; /* for each of them */
	List *by_line; /* and likewise, whether it is written for one line */
	PatternSet *patterns;
} SignatureSet;

typedef struct Signatures
{
	SignatureSet usual;
	SignatureSet last_resorts;
} Signatures;

typedef struct Sighting
{
	Format *format;
	int index;
	const char *position;
} Sighting;

static void
AddToSet(SignatureSet *set, Format *format, const char *text, bool by_line)
{
	set->by_line = lappend_int(set->by_line, by_line);
	set->texts = lappend(set->texts, unconstify(char *, text));
	set->formats = lappend(set->formats, format);
}

static void
AddFormat(Signatures *signatures, Format *format)
{
	const UserFormat *own = AsUserFormat(format);
	ListCell *cell;

	for (int i = 0; i < MAX_SIGNATURES && format->signatures[i]; i++)
		AddToSet(&signatures->usual, format, format->signatures[i], false);
	if (own == NULL)
		return;
	foreach(cell, own->signatures)
		AddToSet(&signatures->usual, format, lfirst(cell), true);
	foreach(cell, own->last_resorts)
		AddToSet(&signatures->last_resorts, format, lfirst(cell), true);
}

static void
FinishSet(SignatureSet *set)
{
	ListCell *cell;

	set->patterns = NewPatternSet(list_length(set->texts));
	foreach(cell, set->texts)
		AddPattern(set->patterns, lfirst(cell));
}

static Signatures *
GatherSignatures(const FormatList *list)
{
	MemoryContext caller = MemoryContextSwitchTo(list->memory);
	Signatures *signatures = palloc0(sizeof(Signatures));
	ListCell *cell;

	foreach(cell, list->formats)
		AddFormat(signatures, lfirst(cell));
	FinishSet(&signatures->usual);
	FinishSet(&signatures->last_resorts);
	MemoryContextSwitchTo(caller);
	return signatures;
}

Detector *
NewDetector(void)
{
	FormatList *list = CurrentFormats();
	Detector *detector = palloc0(sizeof(Detector));

	if (list->signatures == NULL)
		list->signatures = GatherSignatures(list);
	detector->signatures = list->signatures;
	ResetDetector(detector);
	return detector;
}

/* For the next log. */
void
ResetDetector(Detector *detector)
{
	list_free(detector->found);
	detector->found = NIL;
	detector->in_use = &detector->signatures->usual;
	detector->blocks_to_skip = 0;
	detector->seam_len = 0;
}

/* For a log in which nothing was found. Returns false if there are none. */
bool
UseLastResorts(Detector *detector)
{
	detector->in_use = &detector->signatures->last_resorts;
	detector->seam_len = 0;
	return detector->in_use->texts != NIL;
}

/* Where the signature matches, or NULL. If it hits a limit, reading the format will say so. */
static const char *
FindSignature(Regex *regex, Slice text)
{
	Groups groups;

	switch (MatchRegex(regex, text, 0, &groups))
	{
		case MATCH_FOUND:
			return GroupText(&groups, 0).data;
		case MATCH_GAVE_UP:
			return text.data;
		default:
			return NULL;
	}
}

/* A pattern that is written for one line is tried on each that has its keyword. */
static const char *
FindSignatureByLine(Regex *regex, Slice keyword, Slice block)
{
	const char *found = NULL;

	while (found == NULL && block.len > 0)
	{
		const char *start =
			keyword.len > 0 ? memmem(block.data, block.len, keyword.data, keyword.len) : block.data;
		const char *end;

		if (start == NULL)
			break;
		end = start + strcspn(start, "\r\n");
		while (start > block.data && start[-1] != '\n' && start[-1] != '\r')
			start--;
		if (start < end)
			found = FindSignature(regex, SliceBetween(start, end));
		block = SliceBetween(Min(end + 1, SliceEnd(block)), SliceEnd(block));
	}
	return found;
}

static List *
AddSighting(List *sightings, const Detector *detector, int index, Slice block)
{
	PatternSet *patterns = detector->in_use->patterns;
	Sighting seen = {.format = list_nth(detector->in_use->formats, index), .index = index};
	Regex *regex;

	if (list_member_ptr(detector->found, seen.format))
		return sightings;

	regex = PatternRegex(patterns, index);
	seen.position = list_nth_int(detector->in_use->by_line, index) ?
						FindSignatureByLine(regex, PatternKeyword(patterns, index), block) :
						FindSignature(regex, block);
	if (seen.position == NULL)
		return sightings;
	return lappend(sightings, memcpy(palloc(sizeof(seen)), &seen, sizeof(seen)));
}

static List *
ListSightings(const Detector *detector, Slice block)
{
	const uint64 *candidates = CandidatesInBlock(detector->in_use->patterns, block);
	List *sightings = NIL;

	for (int first = 0; first < list_length(detector->in_use->texts); first += MAX_PATTERNS)
	{
		for (uint64 left = *candidates++; left != 0; left &= left - 1)
			sightings =
				AddSighting(sightings, detector, first + pg_rightmost_one_pos64(left), block);
	}
	return sightings;
}

/* Whether the line has the signature of another of the formats that were found. */
bool
ShowsOtherFormat(Detector *detector, const Format *format, Slice line)
{
	const SignatureSet *set = detector->in_use;
	const uint64 *candidates;

	if (list_length(detector->found) < 2)
		return false;
	candidates = CandidatesInBlock(set->patterns, line);
	for (int first = 0; first < list_length(set->texts); first += MAX_PATTERNS)
	{
		for (uint64 left = *candidates++; left != 0; left &= left - 1)
		{
			int index = first + pg_rightmost_one_pos64(left);

			if (list_nth(set->formats, index) != format &&
				FindSignature(PatternRegex(set->patterns, index), line))
				return true;
		}
	}
	return false;
}

/* A number that stands for a signature in the line, or -1. */
int
FirstSignature(const Detector *detector, Slice line)
{
	List *sightings = ListSightings(detector, line);
	int index = sightings == NIL ? -1 : ((Sighting *) linitial(sightings))->index;

	list_free_deep(sightings);
	return index;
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

static void
DetectInLines(Detector *detector, Slice lines)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(detector));
	List *sightings = ListSightings(detector, lines);
	ListCell *cell;

	list_sort(sightings, CompareSightings);
	foreach(cell, sightings)
		detector->found = list_append_unique_ptr(
			detector->found, CompleteFormat(((Sighting *) lfirst(cell))->format));
	list_free_deep(sightings);
	MemoryContextSwitchTo(caller);
}

static void
DetectAcrossSeam(Detector *detector, Slice block)
{
	int head = Min(block.len, SEAM_SIDE);
	Slice seam;
	const char *tail;

	while (head > 0 && head < block.len && !strchr("\r\n", block.data[head - 1]))
		head--;
	memcpy(detector->seam + detector->seam_len, block.data, head);
	seam = (Slice){detector->seam, detector->seam_len + head};
	detector->seam[seam.len] = '\0';
	if (detector->seam_len > 0)
		DetectInLines(detector, seam);

	if (head == block.len)
		block = seam;
	tail = block.data;
	if (block.len > SEAM_SIDE)
		tail = SliceEnd(block) - SEAM_SIDE + strcspn(SliceEnd(block) - SEAM_SIDE, "\r\n");
	detector->seam_len = (int) (SliceEnd(block) - tail);
	memmove(detector->seam, tail, detector->seam_len);
}

/* A LineReader's watch function. */
void
DetectInBlock(void *argument, Slice block)
{
	Detector *detector = argument;

	if (detector->blocks_to_skip > 0)
	{
		detector->blocks_to_skip--;
		return;
	}
	DetectAcrossSeam(detector, block);
	DetectInLines(detector, block);
}
