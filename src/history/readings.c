/* Reads the arrays that SQL makes of blocks. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type_d.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "catalog.h"
#include "history/readings.h"

int
DenseLength(ArrayType *array)
{
	if (array_contains_nulls(array))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("array must not contain nulls")));
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

SlotValues
GetSlotValues(Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	int length = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	const uint8 *present = ARR_NULLBITMAP(array);
	uint64 slots = 0;

	if (length > BAND_WIDTH)
		ereport(ERROR,
				(errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
				 errmsg("a block has %d values, but there are only %d slots", length, BAND_WIDTH)));
	for (int i = 0; i < length; i += BITS_PER_BYTE)
		slots |= (uint64) (present ? present[i / BITS_PER_BYTE] : 0xFF) << i;
	slots &= (UINT64CONST(1) << length) - 1;
	return (SlotValues){slots, (const double *) ARR_DATA_PTR(array)};
}

Datum *
GetRows(ArrayType *array, const Oid *types, int width, int *count)
{
	TupleDesc description = lookup_rowtype_tupdesc(ARR_ELEMTYPE(array), -1);
	bool *nulls = palloc(width * sizeof(bool));
	Datum *rows, *columns;

	CheckResultTypes(description, types, width);
	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_DOUBLE, &rows, NULL, count);
	columns =
		palloc_extended((Size) *count * width * sizeof(Datum), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	for (int i = 0; i < *count; i++)
	{
		HeapTupleHeader header = DatumGetHeapTupleHeader(rows[i]);
		HeapTupleData row = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};

		heap_deform_tuple(&row, description, columns + (Size) i * width, nulls);
	}
	ReleaseTupleDesc(description);
	return columns;
}

Readings
GetReadings(ArrayType *array)
{
	static const Oid types[] = {INT8OID, INT8OID, TIMESTAMPTZOID, FLOAT8ARRAYOID};
	Readings readings;
	const Datum *row = GetRows(array, types, lengthof(types), &readings.count);

	readings.blocks = palloc_extended(readings.count * sizeof(BlockReading), MCXT_ALLOC_HUGE);
	for (int i = 0; i < readings.count; i++, row += lengthof(types))
		readings.blocks[i] = (BlockReading){{DatumGetTimestampTz(row[2]), DatumGetInt64(row[1])},
											DatumGetInt64(row[0]),
											row[3] ? GetSlotValues(row[3]) : (SlotValues){0}};
	return readings;
}
