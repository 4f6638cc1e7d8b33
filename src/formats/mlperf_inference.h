/* The results of MLPerf Inference's LoadGen. */
#ifndef BENCHLOG_MLPERF_INFERENCE_H
#define BENCHLOG_MLPERF_INFERENCE_H

#include "parse/json_figures.h"

/* Takes one test's events as an object, keyed as in mlperf_log_detail.txt. */
extern void EmitLoadGenResults(Parser *parser, const Json *events);

#endif
