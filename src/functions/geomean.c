/* The aggregate benchlog_geomean. */
#include "postgres.h"

#include <math.h>

#include "fmgr.h"
#include "utils/builtins.h"
#include "compat.h"

/*
 * The state travels as a bytea, which parallel workers can pass on as it is. The extra precision
 * makes the mean of equal values that very value.
 */
typedef struct LogSums
{
	long double weighted_logs;
	long double weights;
} LogSums;

/* Unpacks a state. The initial one is empty. */
static LogSums
GetSums(FunctionCallInfo fcinfo, int argument)
{
	bytea *state = PG_GETARG_BYTEA_PP(argument);
	LogSums sums = {0};

	if (VARSIZE_ANY_EXHDR(state) == sizeof(sums))
		memcpy(&sums, VARDATA_ANY(state), sizeof(sums));
	return sums;
}

/* The state in the first argument, with more added to it. */
static Datum
AddToState(FunctionCallInfo fcinfo, long double weighted_logs, long double weights)
{
	LogSums sums = GetSums(fcinfo, 0);

	sums.weighted_logs += weighted_logs;
	sums.weights += weights;
	PG_RETURN_BYTEA_P(cstring_to_text_with_len((char *) &sums, sizeof(sums)));
}

/* Takes in one value, with or without a weight. */
PG_FUNCTION_INFO_V1(benchlog_geomean_step);
Datum
benchlog_geomean_step(PG_FUNCTION_ARGS)
{
	double weight = PG_NARGS() > 2 ? PG_GETARG_FLOAT8(2) : 1;

	if (!isfinite(weight) || weight < 0)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("weight must be finite and not negative, but is %g", weight)));

	return AddToState(fcinfo, weight > 0 ? weight * logl(PG_GETARG_FLOAT8(1)) : 0, weight);
}

/* Joins the states of two workers. */
PG_FUNCTION_INFO_V1(benchlog_geomean_combine);
Datum
benchlog_geomean_combine(PG_FUNCTION_ARGS)
{
	LogSums other = GetSums(fcinfo, 1);

	return AddToState(fcinfo, other.weighted_logs, other.weights);
}

/* Turns the state into the mean. */
PG_FUNCTION_INFO_V1(benchlog_geomean_final);
Datum
benchlog_geomean_final(PG_FUNCTION_ARGS)
{
	LogSums sums = GetSums(fcinfo, 0);

	if (sums.weights == 0)
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8((double) expl(sums.weighted_logs / sums.weights));
}
