/* benchlog_internal.result_inbox: the results that an edit has taken out of their blocks. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "input/input_limits.h"
#include "parse/measurements.h"
#include "store/blocks.h"
#include "store/sink.h"

enum
{
	SERIES_ID,
	ORDINAL,
	PART_ID,
	LINE,
	FIRST_STEP,
	VALUE,
	RUN_IN_FILE,
	POINTS,
	STATUS,
	FIRST_EXTRA
};

static const Column columns[] = {{"series_id", .type = INT4OID},
								 {"ordinal", .type = INT4OID},
								 {"part_id", .type = INT8OID},
								 {"line", .type = INT8OID},
								 {"first_step", .type = INT8OID},
								 {"value", .type = FLOAT8OID},
								 {"run_in_file", .type = INT4OID},
								 {"points", .type = INT4OID},
								 {"status", .type = TEXTOID},
								 {"point_values", .type = FLOAT8ARRAYOID},
								 {"point_steps", .type = INT8ARRAYOID},
								 {"point_lines", .type = INT8ARRAYOID},
								 {"point_times", .type = TIMESTAMPTZARRAYOID},
								 {"samples", .type = FLOAT8ARRAYOID},
								 {"detail", .type = JSONBOID}};

static void *
StartResults(void)
{
	return NewScratch();
}

static Datum
SharedStatus(Datum text)
{
	for (Status status = RESULT_OK; status <= RESULT_FAILED; status++)
	{
		if (SameBytes(text, StatusText(status)))
			return StatusText(status);
	}
	elog(ERROR, "a stored result has the unknown status \"%s\"", text ? StringOrNull(text) : "");
}

/* They wait in a file, since the statement may not yet have deleted the blocks that they replace.
 */
static void
AddResult(void *file, Row row)
{
	PackedResult result = {.series_id = DatumGetInt32(row.values[SERIES_ID]),
						   .ordinal = DatumGetInt32(row.values[ORDINAL]),
						   .part_id = DatumGetInt64(row.values[PART_ID]),
						   .line = row.nulls[LINE] ? NONE : DatumGetInt64(row.values[LINE]),
						   .first_step =
							   row.nulls[FIRST_STEP] ? NONE : DatumGetInt64(row.values[FIRST_STEP]),
						   .value = DatumGetFloat8(row.values[VALUE]),
						   .has_value = !row.nulls[VALUE],
						   .run_in_file = DatumGetInt32(row.values[RUN_IN_FILE]),
						   .points = DatumGetInt32(row.values[POINTS]),
						   .status = SharedStatus(row.values[STATUS])};
	Datum *extras[] = EXTRAS_OF(&result);

	for (size_t i = 0; i < lengthof(extras); i++)
		*extras[i] = row.values[FIRST_EXTRA + i];
	SavePackedResult(file, &result);
}

static void
FinishResults(void *file)
{
	BlockWriter *writer = NewBlockWriter();
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog batch", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);

	for (int64 position = 0; position < ScratchEnd(file); MemoryContextReset(memory))
	{
		List *results = NIL;

		while (position < ScratchEnd(file) &&
			   MemoryContextMemAllocated(memory, false) <= RESULT_BATCH_SIZE)
			results = lappend(results, RestoreResult(file, &position));
		WriteBlocks(writer, results);
	}
	MemoryContextSwitchTo(caller);
	FreeScratch(file);
}

PG_FUNCTION_INFO_V1(benchlog_result_trigger);

Datum
benchlog_result_trigger(PG_FUNCTION_ARGS)
{
	static const Sink sink = {"benchlog_internal.result_inbox",
							  columns,
							  lengthof(columns),
							  StartResults,
							  AddResult,
							  FinishResults};

	return HandleSinkTrigger(fcinfo, &sink);
}
