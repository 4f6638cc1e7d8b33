/* Sorts results into blocks, and builds their arrays. */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "catalog.h"
#include "compat.h"
#include "history/readings.h"
#include "store/bands.h"
#include "store/blocks.h"

/* What each result with extras takes beside them, as a row within an array. */
#define EXTRAS_OVERHEAD 32

typedef struct BlockRow
{
	int64 part_id;
	int32 band;
	int32 first_ordinal;
	int64 slots;
	int32 run_in_file;
	Datum status;
	Datum values;
	Datum ordinals;
	Datum lines;
	Datum first_steps;
	Datum point_counts;
	Datum extras;
} BlockRow;

/* The type of the first is that of this database's benchlog_internal.extras[]. */
static LayoutField block_fields[] = {FIELD(BlockRow, extras, InvalidOid),
									 FIELD(BlockRow, part_id, INT8OID),
									 FIELD(BlockRow, band, INT4OID),
									 FIELD(BlockRow, first_ordinal, INT4OID),
									 FIELD(BlockRow, slots, INT8OID),
									 FIELD(BlockRow, run_in_file, INT4OID),
									 FIELD(BlockRow, status, TEXTOID),
									 FIELD(BlockRow, values, FLOAT8ARRAYOID),
									 FIELD(BlockRow, ordinals, INT4ARRAYOID),
									 FIELD(BlockRow, lines, INT8ARRAYOID),
									 FIELD(BlockRow, first_steps, INT8ARRAYOID),
									 FIELD(BlockRow, point_counts, INT4ARRAYOID),
									 {0}};
static const Layout block_layout = {sizeof(BlockRow), block_fields};

struct BlockWriter
{
	Bands *bands;
	TupleDesc extras;
};

/* One column of a block, while it is filled. */
typedef struct SlotArray
{
	int length;
	Datum elements[BAND_WIDTH];
	bool nulls[BAND_WIDTH];
} SlotArray;

BlockWriter *
NewBlockWriter(void)
{
	static const Oid types[] = {FLOAT8ARRAYOID,		 INT8ARRAYOID,	 INT8ARRAYOID,
								TIMESTAMPTZARRAYOID, FLOAT8ARRAYOID, JSONBOID};
	BlockWriter *writer = palloc(sizeof(BlockWriter));

	writer->bands = NewBands();
	writer->extras = lookup_rowtype_tupdesc_copy(
		get_rel_type_id(ExtensionRelation("benchlog_internal.extras")), -1);
	CheckResultTypes(writer->extras, types, lengthof(types));
	block_fields[0].type = get_array_type(writer->extras->tdtypeid);
	return writer;
}

static int32
SizeOfExtras(const PackedResult *result)
{
	const Datum *extras[] = EXTRAS_OF(result);
	Size size = 0;

	for (size_t i = 0; i < lengthof(extras); i++)
		size += *extras[i] ? VARSIZE_ANY(DatumGetPointer(*extras[i])) : 0;
	return size > 0 ? (int32) Min(size + EXTRAS_OVERHEAD, BLOCK_EXTRAS_SIZE + 1) : 0;
}

static Datum
PackExtras(const BlockWriter *writer, const PackedResult *result)
{
	const Datum *extras[] = EXTRAS_OF(result);
	Datum values[lengthof(extras)];
	bool nulls[lengthof(extras)];

	for (size_t i = 0; i < lengthof(extras); i++)
	{
		values[i] = *extras[i];
		nulls[i] = values[i] == 0;
	}
	return HeapTupleGetDatum(heap_form_tuple(writer->extras, values, nulls));
}

/* Slots are set in ascending order. */
static inline void
SetSlot(SlotArray *array, int slot, Datum element)
{
	for (; array->length < slot - 1; array->length++)
		array->nulls[array->length] = true;
	array->elements[array->length] = element;
	array->nulls[array->length++] = false;
}

/* The size is that of an element, or -1 for a row. */
static Datum
FinishArray(SlotArray *array, Oid type, int size)
{
	return PointerGetDatum(construct_md_array(
		array->elements, array->nulls, array->length > 0, &array->length, &(int){1}, type, size,
		size > 0, size == sizeof(int32) ? TYPALIGN_INT : TYPALIGN_DOUBLE));
}

static Datum
ArrayOrNull(SlotArray *array, Oid type, int size)
{
	return array->length > 0 ? FinishArray(array, type, size) : 0;
}

static BlockRow *
PackBlock(const BlockWriter *writer, const Placed *first, const Placed *end)
{
	BlockRow row = {.part_id = first->part_id,
					.band = first->band,
					.first_ordinal = first->result->ordinal,
					.run_in_file = first->result->run_in_file,
					.status = first->result->status};
	SlotArray values, ordinals, lines, first_steps, point_counts, extras;
	uint64 slots = 0;

	values.length = ordinals.length = lines.length = 0;
	first_steps.length = point_counts.length = extras.length = 0;
	for (const Placed *placed = first; placed < end; placed++)
	{
		const PackedResult *result = placed->result;

		slots |= UINT64CONST(1) << (placed->slot - 1);
		SetSlot(&ordinals, placed->slot, Int32GetDatum(result->ordinal));
		if (result->has_value)
			SetSlot(&values, placed->slot, Float8GetDatum(result->value));
		if (result->line != NONE)
			SetSlot(&lines, placed->slot, Int64GetDatum(result->line));
		if (result->first_step != NONE)
			SetSlot(&first_steps, placed->slot, Int64GetDatum(result->first_step));
		if (result->points != 1)
			SetSlot(&point_counts, placed->slot, Int32GetDatum(result->points));
		if (placed->extras_size > 0)
			SetSlot(&extras, placed->slot, PackExtras(writer, result));
	}
	row.slots = (int64) slots;
	row.values = FinishArray(&values, FLOAT8OID, sizeof(double));
	row.ordinals = FinishArray(&ordinals, INT4OID, sizeof(int32));
	row.lines = ArrayOrNull(&lines, INT8OID, sizeof(int64));
	row.first_steps = ArrayOrNull(&first_steps, INT8OID, sizeof(int64));
	row.point_counts = ArrayOrNull(&point_counts, INT4OID, sizeof(int32));
	row.extras = ArrayOrNull(&extras, writer->extras->tdtypeid, -1);
	return CopyStruct(&row, sizeof(row));
}

#define ORDER_BY(a, b) \
	if ((a) != (b)) \
	return (a) < (b) ? -1 : 1

static int
CompareParts(const void *a, const void *b)
{
	const Placed *first = a;
	const Placed *second = b;

	ORDER_BY(first->part_id, second->part_id);
	return first->result->ordinal - second->result->ordinal;
}

/* 0 if they may share a block. Equal statuses share a pointer. */
static inline int
CompareBlocks(const Placed *a, const Placed *b)
{
	ORDER_BY(a->part_id, b->part_id);
	ORDER_BY(a->band, b->band);
	ORDER_BY(a->repeat, b->repeat);
	ORDER_BY(a->result->run_in_file, b->result->run_in_file);
	ORDER_BY(a->result->status, b->result->status);
	return 0;
}

static int
CompareSlots(const void *a, const void *b)
{
	int order = CompareBlocks(a, b);

	return order != 0 ? order : ((const Placed *) a)->slot - ((const Placed *) b)->slot;
}

static const Placed *
EndOfBlock(const Placed *first, const Placed *last)
{
	const Placed *end = first + 1;

	for (int size = first->extras_size; end < last && CompareBlocks(first, end) == 0; end++)
	{
		size += end->extras_size;
		if (size > BLOCK_EXTRAS_SIZE)
			break;
	}
	return end;
}

void
WriteBlocks(BlockWriter *writer, List *results)
{
	static DbQuery add = {
		.sql =
			"INSERT INTO benchlog_internal.block (part_id, band, first_ordinal, slots, run_in_file,"
			" status, branch, values, ordinals, lines, first_steps, point_counts, extras)"
			" SELECT part_id, band, first_ordinal, slots, run_in_file, status,"
			" (SELECT coalesce(labels ->> 'branch', '') FROM @.benchlog_part WHERE part_id = batch.part_id),"
			" batch.values, ordinals, lines, first_steps, point_counts, extras FROM batch",
		&block_layout};
	int count = list_length(results);
	Placed *placed = palloc(count * sizeof(Placed));
	List *rows = NIL;

	for (int i = 0; i < count; i++)
	{
		const PackedResult *result = list_nth(results, i);

		placed[i] = (Placed){result, result->part_id, .extras_size = SizeOfExtras(result)};
	}
	qsort(placed, count, sizeof(Placed), CompareParts);
	PlaceResults(writer->bands, placed, count);
	qsort(placed, count, sizeof(Placed), CompareSlots);

	for (const Placed *first = placed, *end; first < placed + count; first = end)
	{
		CHECK_FOR_INTERRUPTS();
		end = EndOfBlock(first, placed + count);
		rows = lappend(rows, PackBlock(writer, first, end));
	}
	WriteBatch(&add, rows);
}
