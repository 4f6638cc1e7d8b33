/* Paths and plans that scan a table. */
#include "postgres.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"

#include "compat.h"
#include "fdw/fdw.h"

/* Unlike the server's functions for this, it keeps those that use no column. */
List *
BareConditions(List *restrictions)
{
	return list_concat(extract_actual_clauses(restrictions, true),
					   extract_actual_clauses(restrictions, false));
}

static bool
IsTestedBefore(const RestrictInfo *a, const RestrictInfo *b)
{
	if (a->security_level != b->security_level)
		return a->security_level < b->security_level;
	return a->eval_cost.per_tuple < b->eval_cost.per_tuple;
}

/* The order of the server's own scans: policies first, then the cheap, then as written. */
static List *
InOrderOfTesting(PlannerInfo *root, List *conditions)
{
	List *ordered = NIL;
	QualCost total;
	ListCell *cell;

	cost_qual_eval(&total, conditions, root); /* sets each one's eval_cost */
	foreach(cell, conditions)
	{
		int place = list_length(ordered);

		while (place > 0 && IsTestedBefore(lfirst(cell), list_nth(ordered, place - 1)))
			place--;
		ordered = list_insert_nth(ordered, place, lfirst(cell));
	}
	return ordered;
}

/* A user's condition must not see a file that a row security policy would hide. */
static void
DivideConditions(PlannerInfo *root, RelOptInfo *rel, TablePlan *plan)
{
	List *conditions = InOrderOfTesting(root, rel->baserestrictinfo);
	ListCell *cell;

	foreach(cell, conditions)
	{
		RestrictInfo *condition = lfirst(cell);
		ConditionScope scope = restriction_is_securely_promotable(condition, rel) ?
								   ScopeOfCondition(plan->table, condition->clause) :
								   DECIDED_BY_ROW;

		if (scope != DECIDED_BY_ROW)
			plan->file_conditions = lappend(plan->file_conditions, condition);
		if (scope != DECIDED_BY_FILE)
			plan->row_conditions = lappend(plan->row_conditions, condition);
	}
}

/* Every attribute, with 0 in the place of those that the query does not use. */
static List *
UsedAttributes(RelOptInfo *rel, const LogTable *table)
{
	List *attributes = AllAttributes(table);
	Bitmapset *used = NULL;
	ListCell *cell;

	pull_varattnos((Node *) rel->reltarget->exprs, rel->relid, &used);
	pull_varattnos((Node *) BareConditions(rel->baserestrictinfo), rel->relid, &used);
	if (bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used))
		return attributes;

	foreach(cell, attributes)
	{
		if (!bms_is_member(lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber, used))
			lfirst_int(cell) = 0;
	}
	return attributes;
}

static void
SizeTable(PlannerInfo *root, RelOptInfo *rel, Oid oid)
{
	TablePlan *plan = rel->fdw_private = palloc0(sizeof(TablePlan));

	plan->table = OpenLogTable(oid);
	plan->attributes = UsedAttributes(rel, plan->table);
	DivideConditions(root, rel, plan);
	EstimateTable(root, rel, plan);
}

static Path *
ScanPath(PlannerInfo *root, RelOptInfo *rel, int workers)
{
	const TablePlan *plan = rel->fdw_private;
	double share = ShareOfOneProcess(plan, workers);
	Cost startup = ListingCost(plan) + rel->reltarget->cost.startup;
	Cost run = ReadingCost(root, plan) + plan->rows * cpu_tuple_cost +
			   rel->rows * rel->reltarget->cost.per_tuple;
	Path *path = (Path *) NewForeignScanPath(root, rel, clamp_row_est(rel->rows * share), startup,
											 startup + run * share);

	path->parallel_aware = workers > 0;
	path->parallel_workers = workers;
	return path;
}

static void
AddScanPaths(PlannerInfo *root, RelOptInfo *rel, Oid oid)
{
	int workers = PlanWorkers(rel);

	add_path(rel, ScanPath(root, rel, 0));
	if (workers > 0)
		add_partial_path(rel, ScanPath(root, rel, workers));
}

/* The clauses may include join conditions, if the table has lateral references. */
static ForeignScan *
PlanScan(PlannerInfo *root, RelOptInfo *rel, Oid oid, ForeignPath *path, List *targets,
		 List *clauses, Plan *outer)
{
	const TablePlan *plan = rel->fdw_private;
	List *decided;

	if (IS_UPPER_REL(rel))
		return PlanGrouping(root, path, targets);
	decided = list_difference_ptr(plan->file_conditions, plan->row_conditions);
	return make_foreignscan(targets,
							extract_actual_clauses(list_difference_ptr(clauses, decided), false),
							rel->relid, list_make1(BareConditions(plan->file_conditions)),
							list_make2(list_make1_oid(oid), plan->attributes), NIL, NIL, outer);
}

void
SetPlanningCallbacks(FdwRoutine *routine)
{
	routine->GetForeignRelSize = SizeTable;
	routine->GetForeignPaths = AddScanPaths;
	routine->GetForeignPlan = PlanScan;
}
