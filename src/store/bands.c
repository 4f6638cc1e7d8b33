/*
 * A new series joins the band of those that it is measured with. So blocks are full, and reading
 * one series passes over few blocks that lack it.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "history/readings.h"
#include "store/bands.h"

/* A row of benchlog_internal.slot. The band is 0 until the series has one. */
typedef struct SeriesSlot
{
	int32 series_id;
	int32 band;
	int32 slot;
	int32 repeats; /* in the part that it was last seen in */
	int64 part_id;
	char status;
} SeriesSlot;

#define SH_PREFIX series
#define SH_ELEMENT_TYPE SeriesSlot
#define SH_KEY_TYPE int32
#define SH_KEY series_id
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static const Layout slot_layout =
	LAYOUT(SeriesSlot, FIELD(SeriesSlot, series_id, INT4OID), FIELD(SeriesSlot, band, INT4OID),
		   FIELD(SeriesSlot, slot, INT4OID));

struct Bands
{
	series_hash *series;
	List *added; /* of SeriesSlot, not stored yet */
};

/* The band that a part's new series go to. */
typedef struct OpenBand
{
	int32 band;
	int32 last_slot;
	int64 extras_size;
} OpenBand;

Bands *
NewBands(void)
{
	Bands *bands = palloc0(sizeof(Bands));

	bands->series = series_create(CurrentMemoryContext, 64, NULL);
	return bands;
}

static void
FetchSlots(Bands *bands, const Placed *results, int count)
{
	static DbQuery find = {.sql = "SELECT * FROM benchlog_internal.slot WHERE series_id = ANY ($1)",
						   .result = &slot_layout};
	List *unknown = NIL;
	List *rows;
	ListCell *cell;

	for (int i = 0; i < count; i++)
	{
		bool found;
		SeriesSlot *slot = series_insert(bands->series, results[i].result->series_id, &found);

		if (found)
			continue;
		slot->band = 0;
		slot->part_id = NONE;
		unknown = AppendDatum(unknown, Int32GetDatum(slot->series_id));
	}
	rows = unknown ? RunQuery(&find, NIL, ArrayArgument(INT4OID, unknown)) : NIL;
	foreach(cell, rows)
	{
		const SeriesSlot *row = lfirst(cell);
		SeriesSlot *slot = series_lookup(bands->series, row->series_id);

		slot->band = row->band;
		slot->slot = row->slot;
	}
}

static void
StoreSlots(Bands *bands)
{
	static DbQuery add = {.sql = "INSERT INTO benchlog_internal.slot (series_id, band, slot)"
								 " SELECT series_id, band, slot FROM batch",
						  &slot_layout};

	WriteBatch(&add, bands->added);
	bands->added = NIL;
}

/* The newest band among a part's series. If there is none, it is as good as full. */
static OpenBand
FindOpenBand(Bands *bands, const Placed *results, int count)
{
	static DbQuery find = {.sql = "SELECT * FROM benchlog_internal.slot WHERE band = $1"
								  " ORDER BY slot DESC LIMIT 1",
						   .result = &slot_layout};
	OpenBand open = {.last_slot = BAND_WIDTH};
	List *last;

	for (int i = 0; i < count; i++)
	{
		if (results[i].band > open.band)
			open = (OpenBand){results[i].band, BAND_WIDTH, 0};
		if (results[i].band == open.band)
			open.extras_size += results[i].extras_size;
	}
	if (open.band == 0)
		return open;

	StoreSlots(bands);
	last = RunQuery(&find, NIL, {INT4OID, Int32GetDatum(open.band), false});
	if (last != NIL)
		open.last_slot = ((SeriesSlot *) linitial(last))->slot;
	return open;
}

static void
PlaceNewSeries(Bands *bands, Placed *results, int count)
{
	OpenBand open = FindOpenBand(bands, results, count);

	for (Placed *placed = results; placed < results + count; placed++)
	{
		SeriesSlot *slot = series_lookup(bands->series, placed->result->series_id);

		if (slot->band == 0)
		{
			if (open.last_slot == BAND_WIDTH ||
				open.extras_size + placed->extras_size > BLOCK_EXTRAS_SIZE)
				open = (OpenBand){.band = slot->series_id};
			open.extras_size += placed->extras_size;
			slot->band = open.band;
			slot->slot = ++open.last_slot;
			bands->added = lappend(bands->added, CopyStruct(slot, sizeof(SeriesSlot)));
		}
		placed->band = slot->band;
		placed->slot = slot->slot;
	}
}

void
PlaceResults(Bands *bands, Placed *results, int count)
{
	FetchSlots(bands, results, count);
	for (int first = 0, end; first < count; first = end)
	{
		bool has_new_series = false;

		for (end = first; end < count && results[end].part_id == results[first].part_id; end++)
		{
			Placed *placed = &results[end];
			SeriesSlot *slot = series_lookup(bands->series, placed->result->series_id);

			placed->band = slot->band;
			placed->slot = slot->slot;
			placed->repeat = slot->part_id == placed->part_id ? slot->repeats : 0;
			slot->part_id = placed->part_id;
			slot->repeats = placed->repeat + 1;
			has_new_series |= slot->band == 0;
		}
		if (has_new_series)
			PlaceNewSeries(bands, results + first, end - first);
	}
	StoreSlots(bands);
}
