/* Runs the server's own transition functions, so that an aggregate means what it always does. */
#ifndef BENCHLOG_TRANSITIONS_H
#define BENCHLOG_TRANSITIONS_H

#include "nodes/execnodes.h"

typedef struct Transition
{
	FmgrInfo function;
	FmgrInfo serializer; /* for a state of type internal */
	FunctionCallInfo call;
	MemoryContext memory; /* of the states */
	NullableDatum initial;
	int16 state_length;
	bool state_by_value;
} Transition;

extern bool CanRunAggregate(const Aggref *aggregate);
extern void InitTransition(Transition *transition, const Aggref *aggregate, ExprContext *states);
extern NullableDatum CopyState(const Transition *transition, NullableDatum state);
extern NullableDatum SerializeState(Transition *transition, NullableDatum state);

/* The rules are those of CREATE AGGREGATE. For count(*), give any value that is not NULL. */
static inline void
AdvanceState(Transition *transition, NullableDatum *state, NullableDatum input)
{
	FunctionCallInfo call = transition->call;
	NullableDatum next = input;

	if (transition->function.fn_strict && input.isnull)
		return;
	if (!transition->function.fn_strict || !state->isnull)
	{
		call->args[0] = *state;
		call->args[1] = input;
		call->isnull = false;
		next.value = FunctionCallInvoke(call);
		next.isnull = call->isnull;
	}

	if (transition->state_by_value)
		*state = next;
	else if (next.value != state->value || state->isnull)
	{
		next = CopyState(transition, next);
		if (!state->isnull)
			pfree(DatumGetPointer(state->value));
		*state = next;
	}
}

#endif
