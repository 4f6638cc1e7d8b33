/* Arithmetic over all slots of a band at once, which SQL would do a row at a time. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type_d.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

#include "history/readings.h"
#include "stats/median.h"

/* False if the slot has no value, or several of which none is finite. */
static bool
FindMedian(Readings readings, int slot, double *scratch, double *median)
{
	int count = 0;
	int finite = 0;

	for (int i = 0; i < readings.count; i++)
	{
		if (!FindValue(readings.blocks[i].values, slot, median))
			continue;
		count++;
		if (isfinite(*median))
			scratch[finite++] = *median;
	}
	if (count > 1)
		*median = Median(scratch, finite);
	return count == 1 || finite > 0;
}

PG_FUNCTION_INFO_V1(benchlog_slot_medians);

Datum
benchlog_slot_medians(PG_FUNCTION_ARGS)
{
	Readings readings = GetReadings(PG_GETARG_ARRAYTYPE_P(0));
	double *scratch = palloc(readings.count * sizeof(double));
	Datum medians[BAND_WIDTH];
	bool nulls[BAND_WIDTH];
	uint64 slots = 0;
	int length = 0;

	for (int i = 0; i < readings.count; i++)
		slots |= readings.blocks[i].values.slots;
	for (; slots != 0; slots >>= 1, length++)
	{
		double median = 0;

		nulls[length] = !FindMedian(readings, length + 1, scratch, &median);
		medians[length] = Float8GetDatum(median);
	}
	PG_RETURN_ARRAYTYPE_P(construct_md_array(medians, nulls, length > 0, &length, &(int){1},
											 FLOAT8OID, sizeof(double), true, TYPALIGN_DOUBLE));
}

static int
CompareParts(const void *a, const void *b)
{
	int64 first = ((const BlockReading *) a)->part_id;
	int64 second = ((const BlockReading *) b)->part_id;

	return (first > second) - (first < second);
}

PG_FUNCTION_INFO_V1(benchlog_by_slot);

Datum
benchlog_by_slot(PG_FUNCTION_ARGS)
{
	Readings readings = GetReadings(PG_GETARG_ARRAYTYPE_P(0));
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	Datum *runs = palloc(readings.count * sizeof(Datum));
	Datum *values = palloc(readings.count * sizeof(Datum));

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	qsort(readings.blocks, readings.count, sizeof(BlockReading), CompareParts);
	for (int slot = 1; slot <= BAND_WIDTH; slot++)
	{
		int count = 0;
		double value;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < readings.count; i++)
		{
			if (!FindValue(readings.blocks[i].values, slot, &value) || !isfinite(value))
				continue;
			runs[count] = Int32GetDatum((int32) readings.blocks[i].place.run_id);
			values[count++] = Float8GetDatum(value);
		}
		if (count > 0)
			tuplestore_putvalues(
				result->setResult, result->setDesc,
				(Datum[]){Int32GetDatum(slot),
						  PointerGetDatum(construct_array(runs, count, INT4OID, sizeof(int32), true,
														  TYPALIGN_INT)),
						  PointerGetDatum(construct_array(values, count, FLOAT8OID, sizeof(double),
														  true, TYPALIGN_DOUBLE))},
				(bool[3]){false});
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(benchlog_band_gain);

/* The last three arguments have an element for each slot that counts. */
Datum
benchlog_band_gain(PG_FUNCTION_ARGS)
{
	SlotValues values = GetSlotValues(PG_GETARG_DATUM(0));
	ArrayType *slots = PG_GETARG_ARRAYTYPE_P(1);
	ArrayType *logarithms = PG_GETARG_ARRAYTYPE_P(2);
	ArrayType *weights = PG_GETARG_ARRAYTYPE_P(3);
	int length = Min(DenseLength(slots), Min(DenseLength(logarithms), DenseLength(weights)));
	double counted = 0;
	double gain = 0;
	double total_weight = 0;

	for (int i = 0; i < length; i++)
	{
		double weight = ((const double *) ARR_DATA_PTR(weights))[i];
		double value;

		if (!FindValue(values, ((const int32 *) ARR_DATA_PTR(slots))[i], &value) ||
			!(value > 0 && isfinite(value)))
			continue;
		counted++;
		gain += weight * (log(value) - ((const double *) ARR_DATA_PTR(logarithms))[i]);
		total_weight += fabs(weight);
	}
	PG_RETURN_ARRAYTYPE_P(construct_array(
		(Datum[]){Float8GetDatum(counted), Float8GetDatum(gain), Float8GetDatum(total_weight)}, 3,
		FLOAT8OID, sizeof(double), true, TYPALIGN_DOUBLE));
}
