/* Takes a reader from log to log. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "reader/scan.h"
#include "input/server_text.h"

void
InitLogScan(LogScan *scan, const RowShape *shape,
			bool (*next_source)(void *owner, LogSource *source), void *owner)
{
	*scan = (LogScan){.next_source = next_source,
					  .owner = owner,
					  .failure_level = ERROR,
					  .problem_level = WARNING,
					  .reader = NewLogReader(shape),
					  .unpacker = NewUnpacker()};
	scan->source_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog source", ALLOCSET_DEFAULT_SIZES);
	scan->log_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog scanned log", ALLOCSET_DEFAULT_SIZES);
}

LogSource
FileSource(const LogFile *file, const char *encoding)
{
	return (LogSource){.name = PrintableName(file->path),
					   .encoding = encoding,
					   .size = file->size,
					   .modified_at = file->modified_at,
					   .file = file};
}

static bool
TakeSource(LogScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->source_memory);
	bool found;

	MemoryContextReset(scan->source_memory);
	scan->source = (LogSource){0};
	found = scan->next_source(scan->owner, &scan->source);
	MemoryContextSwitchTo(caller);

	/* A warning cannot take back the rows that came before an archive's checksum. */
	scan->source.check_first = scan->failure_level < ERROR;
	return found;
}

static bool
TakeLog(LogScan *scan)
{
	while (!NextUnpacked(scan->unpacker, &scan->source))
	{
		if (!TakeSource(scan))
			return false;
		if (scan->may_be_archive && !scan->may_be_archive(scan->source.name))
			break;
		StartUnpacking(scan->unpacker, &scan->source);
	}
	return true;
}

/* Puts the next log that is wanted in scan->source, unopened. Returns false if there is none. */
bool
ScanNextLog(LogScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->log_memory);
	bool found;

	do
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(scan->log_memory);
		found = TakeLog(scan);
	} while (found && scan->is_wanted && !scan->is_wanted(scan->owner, &scan->source));
	MemoryContextSwitchTo(caller);
	return found;
}

static bool
OpenNextLog(LogScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->log_memory);

	scan->is_open = ScanNextLog(scan);
	if (scan->is_open)
		OpenLog(scan->reader, &scan->source);
	MemoryContextSwitchTo(caller);
	return scan->is_open;
}

static void
ReportProblems(LogScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->log_memory);
	List *problems = CloseLog(scan->reader);
	ListCell *cell;

	scan->is_open = false;
	if (problems && (ArchiveHasFailed(scan->unpacker) ||
					 (scan->is_excused && scan->is_excused(scan->owner, problems))))
		problems = NIL;
	foreach(cell, problems)
	{
		const Problem *problem = lfirst(cell);
		bool stops_source = problem->is_failure && scan->source.member_of == NULL;

		ReportProblem(stops_source ? scan->failure_level : scan->problem_level,
					  scan->hides_names ? NULL : scan->source.name, problem);
	}
	MemoryContextSwitchTo(caller);
}

/* Puts the next rows, all from one log, in scan->rows. Returns false if there are none. */
bool
ScanMoreRows(LogScan *scan)
{
	while (scan->is_open || OpenNextLog(scan))
	{
		scan->rows = NextRows(scan->reader);
		if (scan->rows)
			return true;
		ReportProblems(scan);
	}
	return false;
}

/* Leaves the open log unfinished. The scan would go on with the next source. */
void
StopLogScan(LogScan *scan)
{
	if (scan->is_open)
		CloseLog(scan->reader);
	StopUnpacking(scan->unpacker);
	scan->is_open = false;
	scan->rows = NULL;
}
