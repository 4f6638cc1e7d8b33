#ifndef BENCHLOG_CLIENT_CHECK_OUTPUT_H
#define BENCHLOG_CLIENT_CHECK_OUTPUT_H

#include "comparison.h"

/* Without all, a long table leaves out what is of least interest. */
typedef void (*PrintComparison)(const Comparison *comparison, bool all);

extern void PrintAsText(const Comparison *comparison, bool all);
extern void PrintAsMarkdown(const Comparison *comparison, bool all);
extern void PrintAsJson(const Comparison *comparison, bool all);

#endif
