/*
 * Paths and plans in which the scan does the work of a Partial Aggregate.
 *
 * The server's Finalize Aggregate goes on top, with or without a Gather between. It merges the
 * groups, spills them to disk if it must, and applies HAVING.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/tlist.h"
#include "utils/guc.h"
#include "utils/selfuncs.h"

#include "compat.h"
#include "fdw/fdw.h"
#include "fdw/transitions.h"

/* With no statistics the server expects so many groups that sending them would outweigh parsing. */
#define LEAST_ROWS_PER_GROUP 100

/* The keys, partial aggregates and columns of a grouped target. */
typedef struct Grouping
{
	RelOptInfo *input;
	PathTarget *target;
	List *keys; /* the target's items that are not aggregates */
	List *aggregates;
	List *key_columns;
	List *columns; /* those of the keys, and then the others in use */
} Grouping;

static bool enable_aggregate_pushdown = true;

void
DefineAggregateSettings(void)
{
	DefineCustomBoolVariable("benchlog.enable_aggregate_pushdown",
							 "Lets a scan of a benchlog foreign table compute aggregates.", NULL,
							 &enable_aggregate_pushdown, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
							 NULL);
}

static List *
AddColumnsOf(List *columns, List *expressions)
{
	return list_concat_unique(
		columns,
		pull_var_clause((Node *) expressions, PVC_RECURSE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS));
}

static Grouping
DescribeGrouping(RelOptInfo *input, PathTarget *target)
{
	Grouping grouping = {.input = input, .target = target};
	ListCell *cell;

	foreach(cell, target->exprs)
	{
		if (IsA(lfirst(cell), Aggref) || IsA(lfirst(cell), GroupingFunc))
			grouping.aggregates = lappend(grouping.aggregates, lfirst(cell));
		else
			grouping.keys = lappend(grouping.keys, lfirst(cell));
	}
	grouping.key_columns = AddColumnsOf(NIL, grouping.keys);
	grouping.columns = AddColumnsOf(list_copy(grouping.key_columns), grouping.aggregates);
	grouping.columns = AddColumnsOf(grouping.columns, BareConditions(input->baserestrictinfo));
	return grouping;
}

/* Grouping by such a column would give about a group for each row. */
static bool
DiffersInEachRow(const LogTable *table, const Var *column)
{
	return column->vartype == FLOAT8OID ||
		   OriginOf(table, column->varattno).row_column == LINE_COLUMN;
}

static bool
CanPushDown(const Grouping *grouping)
{
	const TablePlan *plan = grouping->input->fdw_private;
	ListCell *cell;

	if (plan->table->options.rows == FILE_ROWS ||
		contain_volatile_functions((Node *) grouping->keys) ||
		contain_subplans((Node *) grouping->target->exprs) ||
		contain_subplans((Node *) BareConditions(plan->row_conditions)))
		return false;

	foreach(cell, grouping->columns)
	{
		const Var *column = lfirst(cell);

		if (!IsA(column, Var) || column->varattno <= 0 ||
			(foreach_current_index(cell) < list_length(grouping->key_columns) &&
			 DiffersInEachRow(plan->table, column)))
			return false;
	}
	foreach(cell, grouping->aggregates)
	{
		if (!IsA(lfirst(cell), Aggref) || !CanRunAggregate(lfirst(cell)))
			return false;
	}
	return true;
}

static double
EstimateGroups(PlannerInfo *root, const Grouping *grouping)
{
	double rows = grouping->input->rows;
	EstimationInfo basis = {0};
	double groups = estimate_num_groups(root, grouping->key_columns, rows, NULL, &basis);

	if (basis.flags & SELFLAG_USED_DEFAULT)
		return clamp_row_est(Min(groups, rows / LEAST_ROWS_PER_GROUP));
	return groups;
}

/* Pushdown saves making a tuple of each row, and hashing its keys. */
static Path *
GroupingPath(PlannerInfo *root, RelOptInfo *output, const Grouping *grouping, int workers)
{
	const TablePlan *plan = grouping->input->fdw_private;
	double groups = EstimateGroups(root, grouping);
	AggClauseCosts aggregates = {0};
	Cost startup;
	Path *path;

	get_agg_clause_costs(root, AGGSPLIT_INITIAL_SERIAL, &aggregates);
	startup = ListingCost(plan) +
			  (ReadingCost(root, plan) + grouping->input->rows * aggregates.transCost.per_tuple) *
				  ShareOfOneProcess(plan, workers);
	path = (Path *) NewForeignUpperPath(root, output, grouping->target, groups, startup,
										startup + groups * cpu_tuple_cost,
										list_make1_int(grouping->input->relid));
	path->parallel_aware = workers > 0;
	path->parallel_workers = workers;
	return path;
}

/* The target that a Finalize Aggregate needs. The server's function for this is static. */
static PathTarget *
PartialTarget(PlannerInfo *root, const PathTarget *final, Node *having)
{
	PathTarget *target = create_empty_pathtarget();
	List *others = list_make1(having);
	ListCell *cell;

	foreach(cell, final->exprs)
	{
		Index reference = get_pathtarget_sortgroupref(final, foreach_current_index(cell));

		if (reference && get_sortgroupref_clause_noerr(reference, GroupClause(root)))
			add_column_to_pathtarget(target, lfirst(cell), reference);
		else
			others = lappend(others, lfirst(cell));
	}
	add_new_columns_to_pathtarget(
		target,
		pull_var_clause((Node *) others, PVC_INCLUDE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS));

	foreach(cell, target->exprs)
	{
		if (IsA(lfirst(cell), Aggref))
			mark_partial_aggref(lfirst(cell) = copyObject(lfirst(cell)), AGGSPLIT_INITIAL_SERIAL);
	}
	return set_pathtarget_cost_width(root, target);
}

static void
AddFinalPath(PlannerInfo *root, RelOptInfo *output, Node *having, Path *path)
{
	double groups = path->rows;
	double gathered = groups * (path->parallel_workers + 1);
	AggClauseCosts costs = {0};

	if (path->parallel_aware)
		path = (Path *) create_gather_path(root, output, path, path->pathtarget, NULL, &gathered);
	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	add_path(output, (Path *) create_agg_path(root, output, path, output->reltarget,
											  root->parse->groupClause ? AGG_HASHED : AGG_PLAIN,
											  AGGSPLIT_FINAL_DESERIAL, GroupClause(root),
											  (List *) having, &costs, groups));
}

/* A join, a subquery and an inheritance parent reach us too, but have no TablePlan. */
static bool
IsPlainGrouping(PlannerInfo *root, RelOptInfo *input, const GroupPathExtraData *extra)
{
	const Query *query = root->parse;

	return IS_SIMPLE_REL(input) && input->fdw_private && !IS_DUMMY_REL(input) &&
		   bms_is_empty(input->lateral_relids) && !query->hasTargetSRFs &&
		   (extra->flags & GROUPING_CAN_PARTIAL_AGG) &&
		   (query->groupClause == NIL || (extra->flags & GROUPING_CAN_USE_HASH));
}

/*
 * The server asks for partial paths only of a partition or a parallel scan. So the former get
 * those, and a whole table gets finished paths, which serve when there are no workers as well.
 */
static void
AddGroupingPaths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
				 void *argument)
{
	const GroupPathExtraData *extra = argument;
	bool is_final = stage == UPPERREL_GROUP_AGG;
	Grouping grouping;
	int workers;

	if (!enable_aggregate_pushdown ||
		!(is_final || (stage == UPPERREL_PARTIAL_GROUP_AGG && IS_OTHER_REL(input))) ||
		!IsPlainGrouping(root, input, extra))
		return;
	grouping = DescribeGrouping(
		input,
		is_final ? PartialTarget(root, output->reltarget, extra->havingQual) : output->reltarget);
	if (!CanPushDown(&grouping))
		return;

	workers = output->consider_parallel ? PlanWorkers(input) : 0;
	if (is_final)
	{
		AddFinalPath(root, output, extra->havingQual, GroupingPath(root, output, &grouping, 0));
		if (workers > 0)
			AddFinalPath(root, output, extra->havingQual,
						 GroupingPath(root, output, &grouping, workers));
		return;
	}
	add_path(output, GroupingPath(root, output, &grouping, 0));
	if (workers > 0)
		add_partial_path(output, GroupingPath(root, output, &grouping, workers));
}

/* The scan's tuple holds the columns and then the aggregates. The plan's targets compute the keys.
 */
ForeignScan *
PlanGrouping(PlannerInfo *root, ForeignPath *path, List *targets)
{
	RelOptInfo *input = find_base_rel(root, linitial_int(path->fdw_private));
	const TablePlan *plan = input->fdw_private;
	Grouping grouping = DescribeGrouping(input, path->path.pathtarget);
	List *attributes = NIL;
	List *arguments = NIL;
	List *filters = NIL;
	ListCell *cell;

	foreach(cell, grouping.columns)
		attributes = lappend_int(attributes, lfirst_node(Var, cell)->varattno);
	foreach(cell, grouping.aggregates)
	{
		const Aggref *call = lfirst(cell);

		arguments =
			lappend(arguments, call->args ? linitial_node(TargetEntry, call->args)->expr : NULL);
		filters = lappend(filters, call->aggfilter);
	}
	return make_foreignscan(
		targets, NIL, 0,
		list_make4(BareConditions(plan->file_conditions), BareConditions(plan->row_conditions),
				   arguments, filters),
		list_make3(list_make1_oid(plan->table->oid), attributes,
				   makeInteger(list_length(grouping.key_columns))),
		add_to_flat_tlist(NIL, list_concat_copy(grouping.columns, grouping.aggregates)), NIL, NULL);
}

void
SetAggregateCallbacks(FdwRoutine *routine)
{
	routine->GetForeignUpperPaths = AddGroupingPaths;
}
