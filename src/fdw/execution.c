/* Runs and explains a plan. */
#include "postgres.h"

#include "commands/explain.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "compat.h"
#include "fdw/fdw.h"
#include "input/server_text.h"

/* Nothing is listed or opened until the first row is asked for. */
static void
BeginScan(ForeignScanState *node, int flags)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	LogTable *table = OpenLogTable(linitial_oid(list_nth(plan->fdw_private, PRIVATE_TABLE)));
	List *attributes = list_nth(plan->fdw_private, PRIVATE_ATTRIBUTES);
	List *conditions = list_nth(plan->fdw_exprs, EXPRESSIONS_FILE_CONDITIONS);
	ForeignState *state = node->fdw_state = palloc0(sizeof(ForeignState));

	state->scan = NewTableScan(table, attributes, node->ss.ss_ScanTupleSlot);
	if (conditions)
		state->scan->filter = NewFileFilter(table, conditions, attributes, &node->ss);
	if (plan->scan.scanrelid == 0)
		state->grouper = NewGrouper(state->scan, node);
}

static TupleTableSlot *
IterateScan(ForeignScanState *node)
{
	ForeignState *state = node->fdw_state;

	return state->grouper ? NextGroup(state->grouper) : NextTableRow(state->scan);
}

/* A rescan reads the files that were listed at first. A shared queue is rewound by its Gather. */
static void
Rescan(ForeignScanState *node)
{
	ForeignState *state = node->fdw_state;

	StopTableScan(state->scan);
	if (state->grouper)
		ForgetGroups(state->grouper);
	if (state->scan->queue && !state->is_shared)
		RewindFileQueue(state->scan->queue);
}

static void
EndScan(ForeignScanState *node)
{
	StopTableScan(((ForeignState *) node->fdw_state)->scan);
}

static void
ExplainConditions(const char *label, ForeignScanState *node, int item, ExplainState *explain)
{
	Plan *plan = node->ss.ps.plan;
	List *conditions = list_nth(((ForeignScan *) plan)->fdw_exprs, item);

	if (conditions)
		ExplainPropertyText(
			label,
			deparse_expression((Node *) make_ands_explicit(conditions),
							   set_deparse_context_plan(explain->deparse_cxt, plan, NIL),
							   explain->verbose, false),
			explain);
}

static void
ExplainScan(ForeignScanState *node, ExplainState *explain)
{
	const ForeignState *state = node->fdw_state;
	FileQueue *queue = state->scan->queue;

	if (state->grouper)
	{
		ExplainPropertyText("Aggregate on", get_rel_name(state->scan->table->oid), explain);
		ExplainConditions("Filter", node, EXPRESSIONS_ROW_CONDITIONS, explain);
	}
	if (explain->verbose)
		ExplainPropertyText("Path", ServerString(state->scan->table->options.path), explain);
	ExplainConditions("File Filter", node, EXPRESSIONS_FILE_CONDITIONS, explain);
	if (explain->analyze && queue)
	{
		ExplainPropertyUInteger("Files Read", NULL, pg_atomic_read_u64(&queue->files_read),
								explain);
		ExplainPropertyUInteger("Files Skipped", NULL, pg_atomic_read_u64(&queue->files_skipped),
								explain);
	}
}

void
SetExecutionCallbacks(FdwRoutine *routine)
{
	routine->BeginForeignScan = BeginScan;
	routine->IterateForeignScan = IterateScan;
	routine->ReScanForeignScan = Rescan;
	routine->EndForeignScan = EndScan;
	routine->ExplainForeignScan = ExplainScan;
}
