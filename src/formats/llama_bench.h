/* What llama-bench's Markdown and JSON share, so that both give the same parameters. */
#ifndef BENCHLOG_LLAMA_BENCH_H
#define BENCHLOG_LLAMA_BENCH_H

#include "parse/json.h"

/* Takes a key of the JSON or a heading of the table. A setting at its default is left out. */
extern void AddLlamaSetting(Json *params, Slice key, Slice value);

#endif
