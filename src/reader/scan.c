/* Takes a reader from log to log. */
#include "postgres.h"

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
					  .reader = NewLogReader(shape)};
	scan->source_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog source", ALLOCSET_DEFAULT_SIZES);
}

LogSource
FileSource(const LogFile *file, const char *encoding)
{
	return (LogSource){.name = PrintableName(file->path), .file = file, .encoding = encoding};
}

static bool
OpenNextLog(LogScan *scan)
{
	MemoryContext caller;

	MemoryContextReset(scan->source_memory);
	caller = MemoryContextSwitchTo(scan->source_memory);
	scan->source = (LogSource){0};
	scan->is_open = scan->next_source(scan->owner, &scan->source);

	/* A warning cannot take back the rows that came before an archive's checksum. */
	scan->source.check_first = scan->failure_level < ERROR;
	if (scan->is_open)
		OpenLog(scan->reader, &scan->source);
	MemoryContextSwitchTo(caller);
	return scan->is_open;
}

static void
ReportProblems(LogScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->source_memory);
	List *problems = CloseLog(scan->reader);
	ListCell *cell;

	scan->is_open = false;
	if (problems && scan->is_excused && scan->is_excused(scan->owner, problems))
		problems = NIL;
	foreach(cell, problems)
	{
		const Problem *problem = lfirst(cell);

		ReportProblem(problem->is_failure ? scan->failure_level : scan->problem_level,
					  scan->source.name, problem);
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

/* Leaves the open log unfinished. The scan would go on with the next. */
void
StopLogScan(LogScan *scan)
{
	if (scan->is_open)
		CloseLog(scan->reader);
	scan->is_open = false;
	scan->rows = NULL;
}
