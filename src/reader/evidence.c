/* Reads a log again, as far as a format's first signature. */
#include "postgres.h"

#include "reader/evidence.h"

/* JSON itself has only its punctuation before a line's first key. */
#define PREFIXED_KEY LINE_START "(?![\\h\\[\\]{},]*+\")[^\"]{1,500}+\"[^\"]{1,500}+\"\\h*+:"

/* The end of a match is inside the document, even where it spans lines. NULL if there is none. */
static const char *
FindSignatureEnd(List *signatures, Slice block)
{
	const char *first = NULL;
	ListCell *cell;

	foreach(cell, signatures)
	{
		Groups groups;

		if (MatchRegex(lfirst(cell), block, 0, &groups) == MATCH_FOUND &&
			(first == NULL || SliceEnd(GroupText(&groups, 0)) < first))
			first = SliceEnd(GroupText(&groups, 0));
	}
	return first;
}

/* The format must be built in. What reading notes about the log was noted the first time. */
Evidence
FindEvidence(Log *log, const Format *format)
{
	static Regex *regex;
	LineReader *lines = log->lines;
	List *signatures = NIL;
	const char *end = NULL;
	Groups groups;
	Line line;

	for (int i = 0; i < MAX_SIGNATURES && format->signatures[i]; i++)
		signatures = lappend(signatures, CompileRegex(format->signatures[i], log->memory));

	lines->watch = NULL;
	OpenLines(lines, log->source, &log->problems);
	while (NextBlock(lines))
	{
		end = FindSignatureEnd(signatures, SliceBetween(lines->next, lines->end));
		while (lines->next < lines->end && NextLine(lines, &line))
		{
			if (end && end <= SliceEnd(line.text))
				return (Evidence){true, line.number,
								  MatchConstant(&regex, PREFIXED_KEY, line.text, &groups),
								  memchr(line.text.data, '{', line.text.len) != NULL};
		}
	}
	return (Evidence){0};
}
