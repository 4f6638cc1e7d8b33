/* raptor_latency_artifact: finds a program's files, and returns each one rewritten. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/memutils.h"

#include "input/server_text.h"
#include "parse/numbers.h"
#include "parse/regex.h"
#include "raptor/narrow.h"

/* The file's name within the folder, or NO_SLICE if it lies deeper. */
static Slice
NameInFolder(const LogFile *file)
{
	const char *name = file->path + file->named_length;

	return *name && !strchr(name, '/') ? SliceOf(name) : NO_SLICE;
}

static int64
CoreNumber(const LogFile *file)
{
	static Regex *regex;
	Groups groups;
	int64 number = 0;

	if (!MatchConstant(&regex, "\\Acore_(" INTEGER ")\\.json\\z", NameInFolder(file), &groups))
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION),
				 errmsg("could not convert \"%s\": a core's file must be named core_<number>.json",
						ServerString(file->path)),
				 SliceEndsWith(NameInFolder(file), ".pim") ?
					 errhint("Binary programs are not converted. Compile the program to JSON.") :
					 0));
	ParseInteger(GroupText(&groups, 1), &number);
	return number;
}

static int
CompareCores(const ListCell *a, const ListCell *b)
{
	int64 first = CoreNumber(lfirst(a));
	int64 second = CoreNumber(lfirst(b));

	return (first > second) - (first < second);
}

/* The configuration, then the cores in order. */
static List *
ProgramFiles(const char *folder)
{
	List *files = ListLogFiles(folder, false);
	List *cores = NIL;
	LogFile *config = NULL;
	ListCell *cell;

	foreach(cell, files)
	{
		LogFile *file = lfirst(cell);

		if (SliceIs(NameInFolder(file), "config.json"))
			config = file;
		else if (SliceStartsWith(NameInFolder(file), "core_") && CoreNumber(file) >= 0)
			cores = lappend(cores, file);
	}
	if (config == NULL || cores == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("\"%s\" is not a program's folder", ServerString(folder)),
						errdetail("It needs config.json, and core_<number>.json for each core.")));
	list_sort(cores, CompareCores);
	return lcons(config, cores);
}

PG_FUNCTION_INFO_V1(raptor_latency_artifact);

/* The rows are all made before the first is returned, so an error leaves no partial program. */
Datum
raptor_latency_artifact(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "program", ALLOCSET_DEFAULT_SIZES);
	int64 core_count = 0;
	List *files;
	ListCell *cell;

	CheckMayReadServerFiles();
	files = ProgramFiles(SliceToString(DatumGetSlice(PG_GETARG_DATUM(0))));
	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, files)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		StringInfo content = makeStringInfo();

		if (foreach_current_index(cell) == 0)
			core_count = NarrowProgramConfig(lfirst(cell), content);
		else
			NarrowCoreProgram(lfirst(cell), content);
		appendStringInfoChar(content, '\n');
		tuplestore_putvalues(result->setResult, result->setDesc,
							 (Datum[]){SliceGetDatum(NameInFolder(lfirst(cell))),
									   SliceGetDatum((Slice){content->data, content->len})},
							 (bool[]){false, false});
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}

	if (list_length(files) - 1 < core_count)
		ereport(WARNING, (errcode(ERRCODE_UNDEFINED_FILE),
						  errmsg("the program has files for %d of its " INT64_FORMAT " cores",
								 list_length(files) - 1, core_count)));
	return (Datum) 0;
}
