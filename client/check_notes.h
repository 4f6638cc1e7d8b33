#ifndef BENCHLOG_CLIENT_CHECK_NOTES_H
#define BENCHLOG_CLIENT_CHECK_NOTES_H

#include "comparison.h"

/* Each note comes after an empty line. */
extern void PrintNotes(const Comparison *comparison, bool as_markdown);

/* The names of the benchmarks to run again, with commas between. */
extern char *GeomeansAsJson(const Comparison *comparison);
extern char *SuspectsAsJson(const Comparison *comparison);

#endif
