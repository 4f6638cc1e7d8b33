/*
 * A scan that stands in for the executor's Function Scan.
 *
 * That one copies all of a function's rows to a tuplestore before it gives the first. This one
 * passes them on as they are parsed, and parses only the columns that the query uses.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "functions/call.h"
#include "functions/streaming_scan.h"

#define SCAN_NAME "benchlog"
#define WHOLE_ROW (-1)

typedef struct StreamState
{
	CustomScanState base;
	RowsCall *call;
	List *arguments;
	ExprContext *argument_context; /* reset only on rescan, since the call points into them */
	int *columns;				   /* for each attribute of the scan's tuple, the row's column */
	bool started;
} StreamState;

static bool enable_streaming_scan = true;
static set_rel_pathlist_hook_type earlier_hook;

static void
BeginStream(CustomScanState *node, EState *estate, int flags)
{
	StreamState *state = (StreamState *) node;
	CustomScan *plan = (CustomScan *) node->ss.ps.plan;
	FuncExpr *function = linitial(plan->custom_exprs);
	AclResult permission = FunctionAclCheck(function->funcid, GetUserId(), ACL_EXECUTE);
	ListCell *cell;

	if (permission != ACLCHECK_OK)
		aclcheck_error(permission, OBJECT_FUNCTION, get_func_name(function->funcid));
	InvokeFunctionExecuteHook(function->funcid);

	state->call = PrepareRowsCall(function->funcid);
	state->arguments = ExecInitExprList(function->args, &node->ss.ps);
	state->argument_context = CreateExprContext(estate);
	state->columns = palloc(list_length(plan->custom_private) * sizeof(int));
	foreach(cell, plan->custom_private)
	{
		int attribute = lfirst_int(cell);

		state->columns[foreach_current_index(cell)] =
			attribute ? state->call->columns[attribute - 1] : WHOLE_ROW;
		for (int i = 0; i < state->call->row_type->natts; i++)
		{
			if (attribute == 0 || attribute == i + 1)
				WantAttribute(state->call, i);
		}
	}
}

static void
StartCall(StreamState *state)
{
	NullableDatum arguments[ARGUMENT_KINDS];
	ListCell *cell;

	foreach(cell, state->arguments)
	{
		NullableDatum *argument = &arguments[foreach_current_index(cell)];

		argument->value =
			ExecEvalExprSwitchContext(lfirst(cell), state->argument_context, &argument->isnull);
	}
	StartRowsCall(state->call, arguments);
	state->started = true;
}

static pg_noinline Datum
WholeRow(StreamState *state, Row row)
{
	MemoryContext caller =
		MemoryContextSwitchTo(state->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	Datum tuple = RowAsTuple(state->call, row);

	MemoryContextSwitchTo(caller);
	return tuple;
}

static TupleTableSlot *
NextTuple(ScanState *node)
{
	StreamState *state = (StreamState *) node;
	TupleTableSlot *slot = ExecClearTuple(node->ss_ScanTupleSlot);
	Row row;

	if (unlikely(!state->started))
		StartCall(state);
	if (!ScanNextRow(&state->call->scan, &row))
		return slot;

	for (int i = 0; i < slot->tts_tupleDescriptor->natts; i++)
	{
		int column = state->columns[i];

		slot->tts_values[i] = column == WHOLE_ROW ? WholeRow(state, row) : row.values[column];
		slot->tts_isnull[i] = column != WHOLE_ROW && row.nulls[column];
	}
	return ExecStoreVirtualTuple(slot);
}

/* Only queries that lock rows recheck them, and those keep the Function Scan. */
static bool
Recheck(ScanState *node, TupleTableSlot *slot)
{
	return true;
}

static TupleTableSlot *
ExecStream(CustomScanState *node)
{
	return ExecScan(&node->ss, NextTuple, Recheck);
}

static void
EndStream(CustomScanState *node)
{
	StreamState *state = (StreamState *) node;

	if (state->started)
		StopLogScan(&state->call->scan);
	state->started = false;
}

static void
RescanStream(CustomScanState *node)
{
	EndStream(node);
	ResetExprContext(((StreamState *) node)->argument_context);
	ExecScanReScan(&node->ss);
}

static Node *
CreateStreamState(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = SCAN_NAME,
											  .BeginCustomScan = BeginStream,
											  .ExecCustomScan = ExecStream,
											  .EndCustomScan = EndStream,
											  .ReScanCustomScan = RescanStream};
	StreamState *state = (StreamState *) newNode(sizeof(StreamState), T_CustomScanState);

	state->base.methods = &methods;
	return (Node *) state;
}

static const CustomScanMethods scan_methods = {.CustomName = SCAN_NAME,
											   .CreateCustomScanState = CreateStreamState};

static FuncExpr *
FunctionOf(const RangeTblEntry *entry)
{
	Node *expression = linitial_node(RangeTblFunction, entry->functions)->funcexpr;

	return IsA(expression, FuncExpr) ? (FuncExpr *) expression : NULL;
}

/* The scan's tuple has just the columns that are used above it or in its conditions. */
static Plan *
PlanStream(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *clauses,
		   List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	List *used;
	ListCell *cell;

	plan->methods = &scan_methods;
	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = extract_actual_clauses(clauses, false);
	plan->custom_exprs = list_make1(FunctionOf(planner_rt_fetch(rel->relid, root)));

	used = pull_var_clause((Node *) list_make2(path->custom_private, plan->scan.plan.qual),
						   PVC_RECURSE_PLACEHOLDERS);
	foreach(cell, used)
	{
		Var *column = lfirst(cell);

		if ((Index) column->varno != rel->relid ||
			list_member_int(plan->custom_private, column->varattno))
			continue;
		plan->custom_private = lappend_int(plan->custom_private, column->varattno);
		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry(copyObject((Expr *) column),
									(AttrNumber) list_length(plan->custom_private), NULL, false));
	}
	return &plan->scan.plan;
}

/* A correlated subquery runs many times, and is better served by rows that were kept. */
static bool
WouldRepeatCall(const PlannerInfo *root, FuncExpr *call)
{
	for (root = root->parent_root; root; root = root->parent_root)
	{
		if (root->plan_params != NIL)
			return bms_is_empty(pull_paramids((Expr *) call));
	}
	return false;
}

static bool
CanStream(const PlannerInfo *root, const RangeTblEntry *entry)
{
	FuncExpr *call;
	FmgrInfo function;

	if (entry->rtekind != RTE_FUNCTION || entry->funcordinality ||
		list_length(entry->functions) != 1 || root->rowMarks != NIL ||
		(call = FunctionOf(entry)) == NULL || !OidIsValid(get_func_support(call->funcid)) ||
		WouldRepeatCall(root, call))
		return false;
	fmgr_info(call->funcid, &function);
	return function.fn_addr == benchlog_rows;
}

static void
ReplaceFunctionScan(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	static const CustomPathMethods methods = {.CustomName = SCAN_NAME,
											  .PlanCustomPath = PlanStream};
	Path *original = rel->pathlist ? linitial(rel->pathlist) : NULL;

	if (enable_streaming_scan && original && original->pathtype == T_FunctionScan &&
		CanStream(root, entry))
	{
		CustomPath *path = makeNode(CustomPath);

		path->path = *original;
		path->path.type = T_CustomPath;
		path->path.pathtype = T_CustomScan;
		path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
		path->custom_private = list_copy(rel->reltarget->exprs);
		path->methods = &methods;

		/* A nested loop must not parse again. Materialize keeps rows only if it will be rewound. */
		rel->pathlist = list_make1(path);
		if (original->param_info == NULL && bms_membership(root->all_baserels) == BMS_MULTIPLE)
			rel->pathlist = list_make1(create_material_path(rel, &path->path));
	}
	if (earlier_hook)
		earlier_hook(root, rel, index, entry);
}

void
InstallStreamingScan(void)
{
	DefineCustomBoolVariable("benchlog.enable_streaming_scan",
							 "Lets a benchlog function in FROM return its rows as it parses them.",
							 NULL, &enable_streaming_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL,
							 NULL, NULL);
	RegisterCustomScanMethods(&scan_methods);
	earlier_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = ReplaceFunctionScan;
}

PG_FUNCTION_INFO_V1(benchlog_rows_support);

/* The planner calls this as it sizes a query, and so loads the library in time for the hook. */
Datum
benchlog_rows_support(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
}
