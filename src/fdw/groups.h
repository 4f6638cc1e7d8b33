/* Aggregates a table's rows as they are parsed, into states for a Finalize Aggregate above. */
#ifndef BENCHLOG_GROUPS_H
#define BENCHLOG_GROUPS_H

#include "fdw/table_scan.h"

typedef struct Grouper Grouper;

extern Grouper *NewGrouper(TableScan *scan, ForeignScanState *node);
extern TupleTableSlot *NextGroup(Grouper *grouper);
extern void ForgetGroups(Grouper *grouper);

#endif
