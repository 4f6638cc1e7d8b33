/* Runs libFuzzer inside a backend. A target is a query, which gets each input as $1. */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#define MAX_OPTIONS 32

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*run)(const uint8 *data, size_t size));

static SPIPlanPtr target;

/*
 * What is wrong with a log is collected, and then reported in one place. Any other error is a
 * fault even if it has a proper SQLSTATE, since it would stop the reading of other files.
 */
static void
AbortUnlessProblem(const ErrorData *error)
{
	if (strcmp(error->funcname, "ReportProblem") == 0)
		return;
	fprintf(stderr, "error %s in %s: %s\n%s\n", unpack_sql_state(error->sqlerrcode),
			error->funcname, error->message, error->context ? error->context : "");
	abort();
}

/* Whatever the query writes is rolled back. */
static int
RunInput(const uint8 *data, size_t size)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	Datum input;

	BeginInternalSubTransaction(NULL);
	input = PointerGetDatum(cstring_to_text_with_len((const char *) data, (int) size));
	PG_TRY();
	{
		SPI_execute_plan(target, &input, NULL, false, 0);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(CurTransactionContext);
		AbortUnlessProblem(CopyErrorData());
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	return 0;
}

PG_FUNCTION_INFO_V1(fuzz);

/* libFuzzer ends the process. */
Datum
fuzz(PG_FUNCTION_ARGS)
{
	char *options = text_to_cstring(PG_GETARG_TEXT_PP(1));
	char **argv = palloc0(MAX_OPTIONS * sizeof(char *));
	int argc = 0;

	argv[argc++] = "fuzz";
	while (options && argc < MAX_OPTIONS - 1)
		argv[argc++] = strsep(&options, " ");

	SPI_connect();
	target = SPI_prepare(text_to_cstring(PG_GETARG_TEXT_PP(0)), 1, (Oid[]){BYTEAOID});

	/* libFuzzer watches for hangs only if nobody else has the alarm. */
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, RunInput));
}
