/* Looks up and calls the functions behind an aggregate. */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "fdw/transitions.h"

/* These take one argument at most, and ask nothing of their caller but a memory context. */
bool
CanRunAggregate(const Aggref *aggregate)
{
	static const char *const names[] = {"count", "sum", "avg", "min", "max", "stddev"};
	const char *name = get_func_name(aggregate->aggfnoid);

	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (strcmp(name, names[i]) == 0)
			return aggregate->aggfnoid < FirstGenbkiObjectId;
	}
	return false;
}

static NullableDatum
InitialState(HeapTuple definition, Oid type)
{
	NullableDatum state = {0};
	Datum literal =
		SysCacheGetAttr(AGGFNOID, definition, Anum_pg_aggregate_agginitval, &state.isnull);
	Oid input;
	Oid parameter;

	if (state.isnull)
		return state;
	getTypeInputInfo(type, &input, &parameter);
	state.value = OidInputFunctionCall(input, TextDatumGetCString(literal), parameter, -1);
	return state;
}

/* States live in the per-tuple memory of the given context. */
void
InitTransition(Transition *transition, const Aggref *aggregate, ExprContext *states)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate->aggfnoid));
	AggState *caller = makeNode(AggState);
	Form_pg_aggregate definition;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate->aggfnoid);
	definition = (Form_pg_aggregate) GETSTRUCT(tuple);
	*transition = (Transition){.memory = states->ecxt_per_tuple_memory,
							   .call = palloc0(SizeForFunctionCallInfo(2)),
							   .initial = InitialState(tuple, aggregate->aggtranstype)};
	fmgr_info(definition->aggtransfn, &transition->function);
	if (OidIsValid(definition->aggserialfn))
		fmgr_info(definition->aggserialfn, &transition->serializer);
	ReleaseSysCache(tuple);
	get_typlenbyval(aggregate->aggtranstype, &transition->state_length,
					&transition->state_by_value);

	/* This is all that AggCheckCallContext looks at. It lets a function change a state in place. */
	caller->curaggcontext = states;
	InitFunctionCallInfoData(*transition->call, &transition->function,
							 1 + list_length(aggregate->args), aggregate->inputcollid,
							 (Node *) caller, NULL);
}

NullableDatum
CopyState(const Transition *transition, NullableDatum state)
{
	MemoryContext caller = MemoryContextSwitchTo(transition->memory);

	if (!state.isnull)
		state.value = datumCopy(state.value, transition->state_by_value, transition->state_length);
	MemoryContextSwitchTo(caller);
	return state;
}

/* The state as a Partial Aggregate would give it. */
NullableDatum
SerializeState(Transition *transition, NullableDatum state)
{
	LOCAL_FCINFO(call, 1);

	if (state.isnull || !OidIsValid(transition->serializer.fn_oid))
		return state;
	InitFunctionCallInfoData(*call, &transition->serializer, 1, InvalidOid,
							 transition->call->context, NULL);
	call->args[0] = state;
	state.value = FunctionCallInvoke(call);
	state.isnull = call->isnull;
	return state;
}
