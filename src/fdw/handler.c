/* The entry point of benchlog_fdw. */
#include "postgres.h"

#include "fdw/fdw.h"

PG_FUNCTION_INFO_V1(benchlog_fdw_handler);

Datum
benchlog_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	SetPlanningCallbacks(routine);
	SetAggregateCallbacks(routine);
	SetExecutionCallbacks(routine);
	SetParallelCallbacks(routine);
	SetAnalyzeCallbacks(routine);
	SetImportCallbacks(routine);
	PG_RETURN_POINTER(routine);
}
