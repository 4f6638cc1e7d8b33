/* SQL functions about formats and units. */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "compat.h"
#include "formats/list.h"
#include "formats/reader.h"
#include "input/server_text.h"
#include "parse/units.h"

PG_FUNCTION_INFO_V1(benchlog_list_formats);

Datum
benchlog_list_formats(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	List *formats = ListFormats();
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach(cell, formats)
	{
		const Format *format = lfirst(cell);
		Datum values[] = {SliceGetDatum(SliceOf(format->name)),
						  SliceGetDatum(SliceOf(format->description)),
						  BoolGetDatum(format->has_own_rows)};
		bool nulls[lengthof(values)] = {false};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return (Datum) 0;
}

/* It parses up to the first result, since a signature alone can mislead. */
static Datum
Detect(FunctionCallInfo fcinfo, Slice log)
{
	LogReader *reader = fcinfo->flinfo->fn_extra;
	LogSource source = {.bytes = log};
	const Format *format;

	if (reader == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

		reader = fcinfo->flinfo->fn_extra = NewLogReader(NewRowShape(NULL, true));
		MemoryContextSwitchTo(caller);
	}
	OpenLog(reader, &source);
	NextRows(reader);
	format = RecognisedFormat(reader);
	CloseLog(reader);

	if (format == NULL)
		PG_RETURN_NULL();
	return SliceGetDatum(SliceOf(format->name));
}

PG_FUNCTION_INFO_V1(benchlog_detect_text);

Datum
benchlog_detect_text(PG_FUNCTION_ARGS)
{
	return Detect(fcinfo, DatumGetSlice(PG_GETARG_DATUM(0)));
}

PG_FUNCTION_INFO_V1(benchlog_detect_bytes);

Datum
benchlog_detect_bytes(PG_FUNCTION_ARGS)
{
	return Detect(fcinfo, DatumGetBytes(PG_GETARG_DATUM(0)));
}

PG_FUNCTION_INFO_V1(benchlog_pretty);

Datum
benchlog_pretty(PG_FUNCTION_ARGS)
{
	Slice unit = PG_ARGISNULL(1) ? NO_SLICE : DatumGetSlice(PG_GETARG_DATUM(1));

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	return SliceGetDatum(SliceOf(PrettyQuantity(PG_GETARG_FLOAT8(0), unit)));
}
