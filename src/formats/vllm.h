/* What vLLM's text and JSON results share, so that both give the same names. */
#ifndef BENCHLOG_VLLM_H
#define BENCHLOG_VLLM_H

#include <math.h>

#include "parse/json_figures.h"

/* Only totals are recorded, and they vary a little, so a length is rounded to a power of two. */
static inline bool
ApproximateLength(double tokens, double requests, double *length)
{
	*length = exp2(round(log2(tokens / requests)));
	return tokens / requests >= 1 && isfinite(*length);
}

/* A model that answers with one token has no time between tokens, and 0 is printed. */
static inline int
LatencyFlags(const Figure *figure)
{
	return figure->value > 0 && IsAmong(figure->metric, KEYS("median_ttft", "median_tpot")) ?
			   LOWER_IS_BETTER :
			   LOWER_IS_BETTER | UNSCORED;
}

#endif
