/* Reads the table directly, since any role that may parse may use its formats. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "executor/tuptable.h"
#include "lib/stringinfo.h"
#include "utils/snapmgr.h"

#include "catalog.h"
#include "user/table.h"

/* Everything from t_hoff on is content; what comes before it is about transactions. */
static void
AppendContent(StringInfo bytes, HeapTuple tuple)
{
	const char *start = (const char *) &tuple->t_data->t_hoff;

	appendBinaryStringInfo(bytes, start,
						   (int) (tuple->t_len - offsetof(HeapTupleHeaderData, t_hoff)));
}

/* Returns bytes that differ whenever the rows do. If asked, it also lists the rows as values. */
Slice
ReadUserTable(List **definitions)
{
	Relation table = table_open(ExtensionRelation("benchlog_user_format"), AccessShareLock);
	Snapshot snapshot =
		RegisterSnapshot(ActiveSnapshotSet() ? GetActiveSnapshot() : GetTransactionSnapshot());
	TableScanDesc scan = table_beginscan_strat(table, snapshot, 0, NULL, false, false);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	StringInfoData bytes;

	initStringInfo(&bytes);
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		AppendContent(&bytes, ExecFetchSlotHeapTuple(slot, false, NULL));
		if (definitions)
			*definitions =
				lappend(*definitions, DatumGetPointer(ExecFetchSlotHeapTupleDatum(slot)));
	}

	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
	UnregisterSnapshot(snapshot);
	table_close(table, AccessShareLock);
	return (Slice){bytes.data, bytes.len};
}
