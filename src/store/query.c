/* The store's use of SPI. */
#include "postgres.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "catalog.h"
#include "store/query.h"

#define MAX_ARGUMENTS 8

static char *
WithSchema(const char *sql)
{
	const char *schema = quote_identifier(get_namespace_name(ExtensionSchema()));
	StringInfoData text;

	initStringInfo(&text);
	for (const char *mark; (mark = strstr(sql, "@.")) != NULL; sql = mark + 1)
		appendStringInfo(&text, "%.*s%s", (int) (mark - sql), sql, schema);
	appendStringInfoString(&text, sql);
	return text.data;
}

static void
Prepare(StoreQuery *query, Oid *types, int count)
{
	Oid installation = ExtensionRelation("benchlog_source");
	SPIPlanPtr plan;

	/* A plan that was invalidated is parsed again, and the schema may have been renamed since. */
	if (query->plan && query->planned_for == installation && SPI_plan_is_valid(query->plan))
		return;

	plan = SPI_prepare_cursor(WithSchema(query->sql), count, types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", query->sql, SPI_result_code_string(SPI_result));
	if (query->plan)
		SPI_freeplan(query->plan);
	query->plan = plan;
	query->planned_for = installation;
}

static Row *
CopyRow(HeapTuple tuple, TupleDesc description)
{
	Row *row = palloc(sizeof(Row));

	row->values = palloc(description->natts * sizeof(Datum));
	row->nulls = palloc(description->natts * sizeof(bool));
	heap_deform_tuple(heap_copytuple(tuple), description, row->values, row->nulls);
	return row;
}

List *
RunQueryWith(StoreQuery *query, const QueryArgument *arguments, int count)
{
	MemoryContext caller = CurrentMemoryContext;
	Oid types[MAX_ARGUMENTS];
	Datum values[MAX_ARGUMENTS];
	char nulls[MAX_ARGUMENTS];
	List *rows = NIL;
	int result;

	Assert(count <= MAX_ARGUMENTS);
	for (int i = 0; i < count; i++)
	{
		types[i] = arguments[i].type;
		values[i] = arguments[i].value;
		nulls[i] = arguments[i].isnull ? 'n' : ' ';
	}

	SPI_connect();
	Prepare(query, types, count);
	result = SPI_execute_plan(query->plan, values, nulls, query->read_only, 0);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", query->sql, SPI_result_code_string(result));

	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; SPI_tuptable && i < SPI_processed; i++)
		rows = lappend(rows, CopyRow(SPI_tuptable->vals[i], SPI_tuptable->tupdesc));
	SPI_finish();
	return rows;
}

QueryArgument
ArrayArgument(Oid element_type, const Datum *elements, int count)
{
	int16 length;
	bool by_value;
	char alignment;

	get_typlenbyvalalign(element_type, &length, &by_value, &alignment);
	return PointerArgument(
		get_array_type(element_type),
		PointerGetDatum(construct_array(unconstify(Datum *, elements), count, element_type, length,
										by_value, alignment)));
}
