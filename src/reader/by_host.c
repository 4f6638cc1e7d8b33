/* Sorts a log's lines by their hosts, so that each host's can be read as a log of its own. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/hsearch.h"

#include "input/input_limits.h"
#include "parse/regex.h"
#include "reader/by_host.h"
#include "reader/detect.h"

/* The command may be echoed above them. */
#define LINES_TO_FIRST_HOST 10

/* Where fewer of the lines have one, a word before a colon is no host. */
#define LEAST_SHARE_WITH_HOST 0.8
#define LINES_TO_GIVE_UP 1000

typedef struct Sorter
{
	HTAB *by_name;
	List *logs; /* in the order of their first lines */
	HostLog *last_log;
	int64 last_line;
	int64 lines;
	int64 lines_with_host;
} Sorter;

static Slice
HostOf(Slice line)
{
	static Regex *regex;
	Groups groups;

	if (!MatchConstant(&regex, "\\A([A-Za-z][\\w.-]{0,62}+)(?<=\\d):(?:\\h|\\z)", line, &groups))
		return (Slice){line.data, 0};
	return GroupText(&groups, 1);
}

/* Looks at the start of a log, and takes no line. */
bool
MayBeByHost(LineReader *lines)
{
	const char *line;

	if (lines->next == lines->end && !NextBlock(lines))
		return false;
	line = lines->next;
	for (int i = 0; line && i < LINES_TO_FIRST_HOST; i++)
	{
		if (HostOf(SliceBetween(line, lines->end)).len > 0)
			return true;
		line = memchr(line, '\n', lines->end - line);
		line = line ? line + 1 : NULL;
	}
	return false;
}

/* The log of the line's host. A progress bar's stands before its first carriage return only. */
static HostLog *
LogOf(Sorter *sorter, const Line *line)
{
	char name[NAMEDATALEN] = {0};
	Slice host;
	bool found;

	if (line->number == sorter->last_line)
		return sorter->last_log;
	host = HostOf(line->text);
	if (host.len > 0)
		memcpy(name, host.data, host.len);
	sorter->last_line = line->number;
	sorter->last_log = hash_search(sorter->by_name, name, HASH_ENTER, &found);
	if (!found)
	{
		sorter->last_log->blocks = NIL;
		sorter->last_log->signature = -1;
		sorter->logs = lappend(sorter->logs, sorter->last_log);
	}
	sorter->lines_with_host += host.len > 0;
	sorter->lines += line->text.len > 0;
	return sorter->last_log;
}

static bool
LacksHosts(const Sorter *sorter)
{
	return (double) sorter->lines_with_host < LEAST_SHARE_WITH_HOST * (double) sorter->lines;
}

/* Finds the hosts and the first signature of each. Returns the bytes that sorting would take. */
static Size
TakeCensus(Sorter *sorter, LineReader *lines)
{
	Detector *detector = NewDetector();
	Size size = 0;
	Line line;

	while (!(sorter->lines > LINES_TO_GIVE_UP && LacksHosts(sorter)) && NextLine(lines, &line))
	{
		HostLog *log = LogOf(sorter, &line);
		int skipped = log->signature < 0 ? HostOf(line.text).len : 0;

		CHECK_FOR_INTERRUPTS();
		if (log->signature < 0 && log->host[0])
			log->signature =
				FirstSignature(detector, SliceBetween(line.text.data + skipped + (skipped > 0),
													  SliceEnd(line.text)));
		size += line.text.len + sizeof(KeptBlock);
	}
	return size;
}

/* The hosts of one job share its output: one prints the settings, and another the steps. */
static bool
RanOnTheirOwn(List *logs)
{
	List *seen = NIL;
	ListCell *cell;

	foreach(cell, logs)
	{
		int signature = ((HostLog *) lfirst(cell))->signature;

		if (list_member_int(seen, signature))
			return true;
		if (signature >= 0)
			seen = lappend_int(seen, signature);
	}
	return false;
}

static void
KeepLines(Sorter *sorter, LineReader *lines)
{
	Line line;

	sorter->last_line = 0;
	while (NextLine(lines, &line))
	{
		HostLog *log = LogOf(sorter, &line);
		KeptBlock *block = palloc(sizeof(KeptBlock));
		int len = line.text.len + line.end_len;

		CHECK_FOR_INTERRUPTS();
		*block = (KeptBlock){{pnstrdup(line.text.data, len), len}, line.number};
		log->blocks = lappend(log->blocks, block);
	}
}

/*
 * Reads the log, and returns a HostLog for each host if they each ran a tool; else NIL. A lone
 * host's has no blocks, since there is nothing to sort.
 */
List *
SortByHost(LineReader *lines, const LogSource *source)
{
	Sorter sorter = {.by_name = hash_create("benchlog hosts", 16,
											&(HASHCTL){.keysize = NAMEDATALEN,
													   .entrysize = sizeof(HostLog),
													   .hcxt = CurrentMemoryContext},
											HASH_ELEM | HASH_STRINGS | HASH_CONTEXT)};
	Size size = TakeCensus(&sorter, lines);
	List *named = NIL;
	ListCell *cell;

	if (LacksHosts(&sorter))
		return NIL;
	foreach(cell, sorter.logs)
	{
		if (((HostLog *) lfirst(cell))->host[0])
			named = lappend(named, lfirst(cell));
	}
	if (list_length(named) == 1)
		return ((HostLog *) linitial(named))->signature >= 0 ? named : NIL;
	if (!RanOnTheirOwn(named))
		return NIL;

	if (size > MAX_SORTED_MB * MEGABYTE)
		FailLog(
			lines->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, "Split it by host, as with dshbak -d.",
			"it mixes the lines of several hosts, and is larger than the limit of %d MB for that",
			MAX_SORTED_MB);
	OpenLines(lines, source, lines->problems);
	KeepLines(&sorter, lines);
	return sorter.logs;
}
