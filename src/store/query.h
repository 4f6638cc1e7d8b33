/* Runs the store's SQL, with the caller's privileges. */
#ifndef BENCHLOG_QUERY_H
#define BENCHLOG_QUERY_H

#include "catalog/pg_type_d.h"
#include "executor/spi.h"

#include "input/server_text.h"
#include "parse/rows.h"

/* Declare it static, so that its plan is kept. In the text, "@." stands for benchlog's schema. */
typedef struct StoreQuery
{
	const char *sql;
	bool read_only;
	SPIPlanPtr plan;
	Oid planned_for; /* changes when the extension is created anew */
} StoreQuery;

typedef struct QueryArgument
{
	Oid type;
	Datum value;
	bool isnull;
} QueryArgument;

extern List *RunQueryWith(StoreQuery *query, const QueryArgument *arguments, int count);
extern QueryArgument ArrayArgument(Oid element_type, const Datum *elements, int count);

/* Returns a list of Row, in the current memory context. */
#define RunQuery(query, ...) \
	RunQueryWith(query, (QueryArgument[]){__VA_ARGS__}, lengthof(((QueryArgument[]){__VA_ARGS__})))

static inline QueryArgument
IdArgument(int64 id)
{
	return (QueryArgument){INT8OID, Int64GetDatum(id), false};
}

/* For a type that is passed by reference, 0 is NULL. */
static inline QueryArgument
PointerArgument(Oid type, Datum value)
{
	return (QueryArgument){type, value, value == 0};
}

static inline Datum
TextOrNull(const char *utf8)
{
	return utf8 ? SliceGetDatum(SliceOf(utf8)) : 0;
}

static inline char *
StringAt(const Row *row, int column)
{
	return row->nulls[column] ? NULL : SliceToString(DatumGetSlice(row->values[column]));
}

static inline Datum
FirstValue(const List *rows)
{
	return ((Row *) linitial(rows))->values[0];
}

#endif
