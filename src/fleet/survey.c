/* The aggregates that take a fleet's results and give an array of benchlog_internal.finding. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "catalog.h"
#include "fleet/findings.h"

enum
{
	HOSTS,
	DEVICES,
	IS_LINK,
	RATIO,
	FAILURES,
	TESTS,
	BENCHMARK,
	PARAMS,
	METRIC,
	VALUE,
	EXPECTED,
	UNIT,
	TIME,
	SUITE,
	SOURCE_FILE,
	WIDTH
};

static const Oid column_types[WIDTH] = {
	TEXTARRAYOID, TEXTARRAYOID, BOOLOID,   FLOAT8OID, INT4OID,		  INT4OID, TEXTOID, JSONBOID,
	TEXTOID,	  FLOAT8OID,	FLOAT8OID, TEXTOID,	  TIMESTAMPTZOID, TEXTOID, TEXTOID};

PG_FUNCTION_INFO_V1(benchlog_survey_step);
Datum
benchlog_survey_step(PG_FUNCTION_ARGS)
{
	MemoryContext memory, caller;
	Fleet *fleet;

	if (!AggCheckCallContext(fcinfo, &memory))
		elog(ERROR, "benchlog_survey_step was called outside an aggregate");
	caller = MemoryContextSwitchTo(memory);
	fleet = PG_ARGISNULL(0) ? NewFleet() : (Fleet *) PG_GETARG_POINTER(0);
	if (!PG_ARGISNULL(1))
		TakeResult(fleet, PG_GETARG_DATUM(1));
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(fleet);
}

/* The names of hosts, or of devices. */
static Datum
NameArray(List *list, bool are_hosts)
{
	Datum *names = palloc(list_length(list) * sizeof(Datum));
	int count = 0;
	ListCell *cell;

	foreach(cell, list)
	{
		names[count] = are_hosts ? ((Host *) lfirst(cell))->name : PointerGetDatum(lfirst(cell));
		count += names[count] != 0;
	}
	return PointerGetDatum(construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT));
}

static Datum
FindingRow(TupleDesc columns, const Finding *finding)
{
	const Trial *slow = finding->slow_trial;
	const Trial *trial = slow ? slow : finding->failed_trial;
	const Reading *example = trial ? trial->example : finding->tests.last;
	Datum values[WIDTH] = {
		[HOSTS] = NameArray(finding->hosts, true),
		[DEVICES] = NameArray(finding->devices, false),
		[IS_LINK] = BoolGetDatum(finding->is_link),
		[RATIO] = Float8GetDatum(slow ? exp(slow->score) : 0),
		[FAILURES] = Int32GetDatum(Max(finding->failures.count, finding->failed_trial != NULL)),
		[TESTS] = Int32GetDatum(Max(finding->tests.count, 1)),
		[BENCHMARK] = example->series->benchmark,
		[PARAMS] = example->series->params,
		[METRIC] = example->series->metric,
		[VALUE] = Float8GetDatum(example->value),
		[EXPECTED] = Float8GetDatum(slow ? slow->expected : 0),
		[UNIT] = example->series->unit,
		[TIME] = TimestampTzGetDatum(example->part->time),
		[SUITE] = example->series->suite,
		[SOURCE_FILE] = example->part->source_file};
	bool nulls[WIDTH];

	for (int i = 0; i < WIDTH; i++)
		nulls[i] = !TupleDescAttr(columns, i)->attbyval && values[i] == 0;
	nulls[RATIO] = nulls[VALUE] = nulls[EXPECTED] = slow == NULL;
	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

static Datum
FindingArray(FunctionCallInfo fcinfo, List *findings)
{
	Oid type = get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid));
	TupleDesc columns = lookup_rowtype_tupdesc_copy(type, -1);
	Datum *rows = palloc(list_length(findings) * sizeof(Datum));

	CheckResultTypes(columns, column_types, WIDTH);
	for (int i = 0; i < list_length(findings); i++)
		rows[i] = FindingRow(columns, list_nth(findings, i));
	return PointerGetDatum(
		construct_array(rows, list_length(findings), type, -1, false, TYPALIGN_DOUBLE));
}

PG_FUNCTION_INFO_V1(benchlog_survey_outliers);
Datum
benchlog_survey_outliers(PG_FUNCTION_ARGS)
{
	return FindingArray(fcinfo, FindOutliers((Fleet *) PG_GETARG_POINTER(0)));
}

PG_FUNCTION_INFO_V1(benchlog_survey_pairs);
Datum
benchlog_survey_pairs(PG_FUNCTION_ARGS)
{
	return FindingArray(fcinfo, FindPairs((Fleet *) PG_GETARG_POINTER(0)));
}
