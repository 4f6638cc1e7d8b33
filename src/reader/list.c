/* The list of formats: those built in, and then the users'. */
#include "postgres.h"

#include "utils/memutils.h"

#include "reader/list.h"
#include "user/format.h"
#include "user/table.h"
#include "input/server_text.h"

/* A line for each that is written in C: its file defines <name>_format. */
/* clang-format off */
#define EACH_FORMAT(X) \
	X(aio) \
	X(fio_json) \
	X(go_bench) \
	X(gpu_perf) \
	X(maxtext) \
	X(maxtext_training) \
	X(mlperf_mllog) \
	X(mlperf_summary) \
	X(nccl_tests) \
	X(pimsim) \
	X(table) \
	X(torchbench) \
	X(torchbench_metrics) \
	X(vllm_json) \
	/* end */
/* clang-format on */

#define DECLARE_FORMAT(name) extern Format name##_format;
#define POINT_TO_FORMAT(name) &name##_format,

EACH_FORMAT(DECLARE_FORMAT)

static Format *const written_in_c[] = {EACH_FORMAT(POINT_TO_FORMAT)};

/* The name and the text of each file in formats/, and then NULL. The makefile writes it. */
extern const char *const built_in_definitions[];

static int
CompareNames(const ListCell *a, const ListCell *b)
{
	return strcmp(((Format *) lfirst(a))->name, ((Format *) lfirst(b))->name);
}

static List *
BuiltInFormats(void)
{
	static List *built_in;
	MemoryContext caller;
	List *formats = NIL;

	if (built_in)
		return built_in;
	caller = MemoryContextSwitchTo(AllocSetContextCreate(
		TopMemoryContext, "benchlog built-in formats", ALLOCSET_DEFAULT_SIZES));
	for (size_t i = 0; i < lengthof(written_in_c); i++)
		formats = lappend(formats, written_in_c[i]);
	for (const char *const *file = built_in_definitions; *file; file += 2)
		formats = lappend(formats, ListBuiltInFormat(file[0], file[1]));
	list_sort(formats, CompareNames);
	MemoryContextSwitchTo(caller);
	return built_in = formats;
}

/* NULL if there is none. */
static Format *
FormatNamed(const List *formats, const char *name)
{
	ListCell *cell;

	foreach(cell, formats)
	{
		if (strcmp(((Format *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	}
	return NULL;
}

static void
ReleaseFormats(void *argument)
{
	FormatList *list = argument;

	if (--list->holders == 0)
		MemoryContextDelete(list->memory);
}

/* The list is built under the caller's context, so that an error leaves nothing behind. */
static FormatList *
BuildFormatList(List *definitions, Slice stored)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog formats", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	FormatList *list = palloc(sizeof(FormatList));
	ListCell *cell;

	*list = (FormatList){.memory = memory, .stored = CopySlice(stored), .holders = 1};
	list->formats = list_copy(BuiltInFormats());
	foreach(cell, definitions)
	{
		Format *format = &BuildUserFormat(lfirst(cell))->format;

		/* A user's format replaces a built-in one of its name. */
		list->formats = lappend(
			list_delete_ptr(list->formats, FormatNamed(list->formats, format->name)), format);
	}

	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(memory, TopMemoryContext);
	return list;
}

/*
 * Reading the small table and comparing its bytes takes microseconds. Unlike an invalidation
 * message, it is right for every snapshot: a cursor's, a parallel worker's, or after a rollback.
 */
FormatList *
CurrentFormats(void)
{
	static FormatList *latest;
	MemoryContextCallback *release = palloc(sizeof(MemoryContextCallback));
	Slice stored = ReadUserTable(NULL);

	if (latest == NULL || !SlicesEqual(latest->stored, stored))
	{
		FormatList *earlier = latest;
		List *definitions = NIL;

		stored = ReadUserTable(&definitions);
		latest = BuildFormatList(definitions, stored);
		if (earlier)
			ReleaseFormats(earlier);
	}
	pfree((char *) stored.data);

	latest->holders++;
	*release = (MemoryContextCallback){.func = ReleaseFormats, .arg = latest};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	return latest;
}

List *
ListFormats(void)
{
	return list_copy(CurrentFormats()->formats);
}

Format *
FindFormat(const char *name)
{
	Format *format = FormatNamed(CurrentFormats()->formats, name);

	if (format == NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("unknown format \"%s\"", ServerString(name)),
			 errhint(
				 "The view benchlog_formats lists the formats. For CSV and other tables of your own, use format => 'table'.")));
	return CompleteFormat(format);
}

/* Whatever users have defined. NULL if there is none. A definition may not be compiled yet. */
Format *
FindBuiltInFormat(const char *name)
{
	return FormatNamed(BuiltInFormats(), name);
}
