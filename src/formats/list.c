/* The list of formats. */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "formats/list.h"

/* A line for each: its file defines <name>_format. */
/* clang-format off */
#define EACH_FORMAT(X) \
	X(aio) \
	X(google_benchmark_json) \
	X(gpu_perf) \
	X(llama_bench_json) \
	X(maxtext) \
	X(maxtext_training) \
	X(pimsim) \
	X(pytest_benchmark) \
	X(torchbench) \
	X(vllm_json) \
	/* end */
/* clang-format on */

#define DECLARE_FORMAT(name) extern Format name##_format;
#define POINT_TO_FORMAT(name) &name##_format,

EACH_FORMAT(DECLARE_FORMAT)

static Format *const built_in[] = {EACH_FORMAT(POINT_TO_FORMAT)};

List *
ListFormats(void)
{
	List *formats = NIL;

	for (size_t i = 0; i < lengthof(built_in); i++)
		formats = lappend(formats, built_in[i]);
	return formats;
}

Format *
FindFormat(const char *name)
{
	List *formats = ListFormats();
	StringInfoData names;
	ListCell *cell;

	foreach(cell, formats)
	{
		if (strcmp(((Format *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	}

	initStringInfo(&names);
	foreach(cell, formats)
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
						 ((Format *) lfirst(cell))->name);
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown format \"%s\"", name),
					errhint("The formats are: %s.", names.data)));
}
