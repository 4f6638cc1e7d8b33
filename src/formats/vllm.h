/* What vLLM's text and JSON results share, so that both give the same names. */
#ifndef BENCHLOG_VLLM_H
#define BENCHLOG_VLLM_H

#include <math.h>

#include "parse/json_figures.h"

/* Requests that fail leave the figures, and flatter them. A stray one among many does not. */
static inline bool
TooManyFailed(double completed, double failed)
{
	return completed == 0 || 100 * failed > completed + failed;
}

/*
 * Only totals are recorded, and they vary a little, so a length is rounded to three binary digits:
 * 768, 896, 1024, 1280 and so on. 1000 and 1024 both lie well inside one step.
 */
static inline bool
ApproximateLength(double tokens, double requests, double *length)
{
	double mean = round(tokens / requests);
	double step = exp2(floor(log2(mean)) - 2);

	*length = round(mean / step) * step;
	return mean >= 1 && isfinite(*length);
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
