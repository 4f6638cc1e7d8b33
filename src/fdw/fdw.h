/* The callbacks of benchlog_fdw, and what its planner hands to its executor. */
#ifndef BENCHLOG_FDW_H
#define BENCHLOG_FDW_H

#include "foreign/fdwapi.h"

#include "fdw/groups.h"

/* The items of a plan's fdw_private. */
enum
{
	PRIVATE_TABLE,		/* a list of its OID */
	PRIVATE_ATTRIBUTES, /* the column that each position in the scan's tuple holds, or 0 */
	PRIVATE_KEY_COUNT	/* only in a scan that aggregates */
};

/* The items of a plan's fdw_exprs, each a list. */
enum
{
	EXPRESSIONS_FILE_CONDITIONS,
	EXPRESSIONS_ROW_CONDITIONS, /* this and the rest only in a scan that aggregates */
	EXPRESSIONS_ARGUMENTS,		/* an expression or NULL for each aggregate */
	EXPRESSIONS_FILTERS			/* likewise */
};

/* A table's fdw_private while it is planned. */
typedef struct TablePlan
{
	LogTable *table;
	List *attributes;
	List *file_conditions; /* of RestrictInfo; one may be in both lists */
	List *row_conditions;
	double files; /* these three are estimates of what will be read */
	double bytes;
	double rows;
} TablePlan;

typedef struct ForeignState
{
	TableScan *scan;
	Grouper *grouper;	  /* if the scan aggregates */
	bool is_shared;		  /* the scan's queue is in shared memory */
	FileQueue *own_queue; /* the leader's, while the scan uses the copy in shared memory */
} ForeignState;

/* planning.c */
extern List *BareConditions(List *restrictions);
extern void SetPlanningCallbacks(FdwRoutine *routine);

/* estimates.c */
extern void EstimateTable(PlannerInfo *root, RelOptInfo *rel, TablePlan *plan);
extern int PlanWorkers(RelOptInfo *rel);
extern double ShareOfOneProcess(const TablePlan *plan, int workers);
extern Cost ListingCost(const TablePlan *plan);
extern Cost ReadingCost(PlannerInfo *root, const TablePlan *plan);
extern void SetAnalyzeCallbacks(FdwRoutine *routine);

/* aggregates.c */
extern void DefineAggregateSettings(void);
extern ForeignScan *PlanGrouping(PlannerInfo *root, ForeignPath *path, List *targets);
extern void SetAggregateCallbacks(FdwRoutine *routine);

/* execution.c */
extern void SetExecutionCallbacks(FdwRoutine *routine);

/* parallel.c */
extern void SetParallelCallbacks(FdwRoutine *routine);

/* import.c */
extern void SetImportCallbacks(FdwRoutine *routine);

#endif
