/* The C function behind parse_*, read_*, benchlog_parse and benchlog_read. */
#include "postgres.h"

#include "funcapi.h"

#include "functions/call.h"

/* Not funcapi's FuncCallContext, which would throw the parser away after each log of a column. */
typedef struct CallSite
{
	RowsCall *call;
	bool in_progress;
} CallSite;

static void
Abandon(Datum argument)
{
	CallSite *site = (CallSite *) DatumGetPointer(argument);

	StopLogScan(&site->call->scan);
	site->in_progress = false;
}

static CallSite *
FindCallSite(FmgrInfo *function)
{
	if (function->fn_extra == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(function->fn_mcxt);
		CallSite *site = palloc0(sizeof(CallSite));

		site->call = PrepareRowsCall(function->fn_oid);
		for (int i = 0; i < site->call->row_type->natts; i++)
			WantAttribute(site->call, i);
		function->fn_extra = site;
		MemoryContextSwitchTo(caller);
	}
	return function->fn_extra;
}

PG_FUNCTION_INFO_V1(benchlog_rows);

/* Returns a row per call. In FROM, streaming_scan.c usually takes its place. */
Datum
benchlog_rows(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	CallSite *site;
	Row row;

	if (result == NULL || !IsA(result, ReturnSetInfo))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));

	site = FindCallSite(fcinfo->flinfo);
	if (!site->in_progress)
	{
		StartRowsCall(site->call, fcinfo->args);
		RegisterExprContextCallback(result->econtext, Abandon, PointerGetDatum(site));
		site->in_progress = true;
	}

	if (ScanNextRow(&site->call->scan, &row))
	{
		result->isDone = ExprMultipleResult;
		return RowAsTuple(site->call, row);
	}

	UnregisterExprContextCallback(result->econtext, Abandon, PointerGetDatum(site));
	site->in_progress = false;
	result->isDone = ExprEndResult;
	PG_RETURN_NULL();
}
