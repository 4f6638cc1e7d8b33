/*
 * Groups rows by the bytes of the columns that the query's keys are made of.
 *
 * The Finalize Aggregate above merges groups whose keys are equal. So nothing here knows about
 * collations or equality, and the groups can be sent on whenever they outgrow work_mem. Within a
 * batch equal values mostly share an address, so that few rows need their keys' bytes looked at.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "fdw/fdw.h"
#include "fdw/transitions.h"

#define RECENT_BITS 6

/* The values of a group's keys, and then the states of its aggregates. */
typedef NullableDatum *GroupRow;

typedef struct GroupEntry
{
	GroupRow group;
	uint32 hash;
	char status;
} GroupEntry;

/* A row of the current batch. */
typedef struct RecentRow
{
	Row row;
	GroupRow group;
} RecentRow;

typedef struct Aggregate
{
	Transition transition;
	ExprState *filter;
	ExprState *argument; /* if it is more than a column */
	Origin column;
	int position; /* in the scan's tuple */
} Aggregate;

struct Grouper
{
	TableScan *scan;
	ExprState *condition;
	ExprContext *row_context;
	bool evaluates; /* there are expressions, which need each row in the slot */

	int key_count; /* they are the scan's first fields */
	int *row_keys; /* the columns of those that vary within a file */
	int row_key_count;
	Aggregate *aggregates;
	int aggregate_count;

	ExprContext *group_context; /* its per-tuple memory holds the rest */
	struct groups_hash *table;
	List *groups; /* in order of appearance */
	int groups_given;
	GroupRow probe;
	RecentRow recent[1 << RECENT_BITS];
};

static uint32
HashKeys(const Grouper *grouper, const NullableDatum *keys)
{
	uint32 hash = 0;

	for (int i = 0; i < grouper->key_count; i++)
	{
		Form_pg_attribute type = TupleDescAttr(grouper->scan->slot->tts_tupleDescriptor, i);

		hash = hash_combine(
			hash,
			keys[i].isnull ? 0 : datum_image_hash(keys[i].value, type->attbyval, type->attlen));
	}
	return hash;
}

static bool
SameKeys(const Grouper *grouper, const NullableDatum *a, const NullableDatum *b)
{
	for (int i = 0; i < grouper->key_count; i++)
	{
		Form_pg_attribute type = TupleDescAttr(grouper->scan->slot->tts_tupleDescriptor, i);

		if (a[i].isnull != b[i].isnull ||
			(!a[i].isnull && !datum_image_eq(a[i].value, b[i].value, type->attbyval, type->attlen)))
			return false;
	}
	return true;
}

#define SH_PREFIX groups
#define SH_ELEMENT_TYPE GroupEntry
#define SH_KEY_TYPE GroupRow
#define SH_KEY group
#define SH_HASH_KEY(table, keys) HashKeys((table)->private_data, keys)
#define SH_EQUAL(table, a, b) SameKeys((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static void
InitAggregate(Grouper *grouper, Aggregate *aggregate, const Aggref *call, Expr *argument,
			  Expr *filter, PlanState *node)
{
	InitTransition(&aggregate->transition, call, grouper->group_context);
	aggregate->filter = filter ? ExecInitQual(list_make1(filter), node) : NULL;
	if (argument == NULL)
		aggregate->column = (Origin){NO_COLUMN, FILE_SIZE}; /* count(*) counts what is never NULL */
	else if (IsA(argument, Var))
		aggregate->column = grouper->scan->fields[((Var *) argument)->varattno - 1].origin;
	else
		aggregate->argument = ExecInitExpr(argument, node);
	grouper->evaluates |= aggregate->filter || aggregate->argument;
}

/* The scan's tuple holds the keys, the other columns in use, and the aggregates. */
Grouper *
NewGrouper(TableScan *scan, ForeignScanState *node)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	List *arguments = list_nth(plan->fdw_exprs, EXPRESSIONS_ARGUMENTS);
	List *filters = list_nth(plan->fdw_exprs, EXPRESSIONS_FILTERS);
	Grouper *grouper = palloc0(sizeof(Grouper));

	grouper->scan = scan;
	grouper->condition =
		ExecInitQual(list_nth(plan->fdw_exprs, EXPRESSIONS_ROW_CONDITIONS), &node->ss.ps);
	grouper->evaluates = grouper->condition != NULL;
	grouper->row_context = CreateExprContext(node->ss.ps.state);
	grouper->row_context->ecxt_scantuple = scan->slot;
	grouper->group_context = CreateWorkExprContext(node->ss.ps.state);

	grouper->key_count = intVal(list_nth(plan->fdw_private, PRIVATE_KEY_COUNT));
	grouper->probe = palloc(grouper->key_count * sizeof(NullableDatum));
	grouper->row_keys = palloc(grouper->key_count * sizeof(int));
	for (int i = 0; i < grouper->key_count; i++)
	{
		if (scan->fields[i].origin.row_column != NO_COLUMN)
			grouper->row_keys[grouper->row_key_count++] = scan->fields[i].origin.row_column;
	}

	grouper->aggregate_count = list_length(arguments);
	grouper->aggregates = palloc0(grouper->aggregate_count * sizeof(Aggregate));
	for (int i = 0; i < grouper->aggregate_count; i++)
	{
		Aggregate *aggregate = &grouper->aggregates[i];
		const TargetEntry *call;

		aggregate->position = scan->field_count + i;
		call = list_nth(plan->fdw_scan_tlist, aggregate->position);
		InitAggregate(grouper, aggregate, castNode(Aggref, call->expr), list_nth(arguments, i),
					  list_nth(filters, i), &node->ss.ps);
	}
	return grouper;
}

static GroupRow
NewGroup(Grouper *grouper, const NullableDatum *keys)
{
	MemoryContext caller = MemoryContextSwitchTo(grouper->group_context->ecxt_per_tuple_memory);
	GroupRow group =
		palloc((grouper->key_count + grouper->aggregate_count) * sizeof(NullableDatum));

	for (int i = 0; i < grouper->key_count; i++)
	{
		Form_pg_attribute type = TupleDescAttr(grouper->scan->slot->tts_tupleDescriptor, i);

		group[i] = keys[i];
		if (!keys[i].isnull)
			group[i].value = datumCopy(keys[i].value, type->attbyval, type->attlen);
	}
	for (int i = 0; i < grouper->aggregate_count; i++)
	{
		const Transition *transition = &grouper->aggregates[i].transition;

		group[grouper->key_count + i] = CopyState(transition, transition->initial);
	}
	grouper->groups = lappend(grouper->groups, group);
	MemoryContextSwitchTo(caller);
	return group;
}

static GroupRow
GroupByContent(Grouper *grouper, Row row)
{
	GroupEntry *entry;
	bool found;

	for (int i = 0; i < grouper->key_count; i++)
		grouper->probe[i] = ValueFrom(grouper->scan, row, grouper->scan->fields[i].origin);
	entry = groups_insert(grouper->table, grouper->probe, &found);
	if (!found)
		entry->group = NewGroup(grouper, grouper->probe);
	return entry->group;
}

static inline bool
SameAddresses(const Grouper *grouper, Row a, Row b)
{
	for (int i = 0; i < grouper->row_key_count; i++)
	{
		int column = grouper->row_keys[i];

		if (a.values[column] != b.values[column] || a.nulls[column] != b.nulls[column])
			return false;
	}
	return true;
}

static inline GroupRow
GroupOf(Grouper *grouper, Row row)
{
	const uint64 golden_ratio = UINT64CONST(0x9E3779B97F4A7C15);
	RecentRow *recent;
	uint64 hash = 0;

	for (int i = 0; i < grouper->row_key_count; i++)
		hash = (hash ^ row.values[grouper->row_keys[i]]) * golden_ratio;
	recent = &grouper->recent[hash >> (64 - RECENT_BITS)];
	if (recent->group == NULL || !SameAddresses(grouper, recent->row, row))
		*recent = (RecentRow){row, GroupByContent(grouper, row)};
	return recent->group;
}

static inline void
AddRow(Grouper *grouper, Row row)
{
	ExprContext *context = grouper->row_context;
	NullableDatum *states;

	if (grouper->evaluates)
	{
		ResetExprContext(context);
		StoreRow(grouper->scan, row);
		if (!ExecQual(grouper->condition, context))
			return;
	}

	states = GroupOf(grouper, row) + grouper->key_count;
	for (int i = 0; i < grouper->aggregate_count; i++)
	{
		Aggregate *aggregate = &grouper->aggregates[i];
		NullableDatum input;

		if (!ExecQual(aggregate->filter, context))
			continue;
		if (aggregate->argument)
			input.value = ExecEvalExpr(aggregate->argument, context, &input.isnull);
		else
			input = ValueFrom(grouper->scan, row, aggregate->column);
		AdvanceState(&aggregate->transition, &states[i], input);
	}
}

static void
AddBatch(Grouper *grouper, const RowQueue *rows)
{
	MemoryContext caller = MemoryContextSwitchTo(grouper->row_context->ecxt_per_tuple_memory);

	memset(grouper->recent, 0, sizeof(grouper->recent));
	for (int i = 0; i < rows->count; i++)
		AddRow(grouper, RowAt(rows, i));
	MemoryContextSwitchTo(caller);
	ResetExprContext(grouper->row_context);
}

void
ForgetGroups(Grouper *grouper)
{
	ResetExprContext(grouper->group_context);
	grouper->groups = NIL;
	grouper->groups_given = 0;
}

/* Reads until the groups fill work_mem. There are none only at the end of the scan. */
static void
FillGroups(Grouper *grouper)
{
	MemoryContext memory = grouper->group_context->ecxt_per_tuple_memory;

	ForgetGroups(grouper);
	grouper->table = groups_create(memory, 1 << RECENT_BITS, grouper);
	while ((grouper->groups == NIL ||
			MemoryContextMemAllocated(memory, false) < (Size) work_mem * 1024) &&
		   NextBatch(grouper->scan))
		AddBatch(grouper, grouper->scan->rows);
}

/* The slot is empty at the end. */
TupleTableSlot *
NextGroup(Grouper *grouper)
{
	TupleTableSlot *slot = grouper->scan->slot;
	GroupRow group;

	if (grouper->groups_given == list_length(grouper->groups))
		FillGroups(grouper);
	if (grouper->groups == NIL)
		return ExecClearTuple(slot);

	group = list_nth(grouper->groups, grouper->groups_given++);
	ExecStoreAllNullTuple(slot);
	for (int i = 0; i < grouper->key_count; i++)
	{
		slot->tts_values[i] = group[i].value;
		slot->tts_isnull[i] = group[i].isnull;
	}
	for (int i = 0; i < grouper->aggregate_count; i++)
	{
		Aggregate *aggregate = &grouper->aggregates[i];
		NullableDatum state = SerializeState(&aggregate->transition, group[grouper->key_count + i]);

		slot->tts_values[aggregate->position] = state.value;
		slot->tts_isnull[aggregate->position] = state.isnull;
	}
	return slot;
}
