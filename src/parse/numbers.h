/* Numbers as C, Python and JSON print them. */
#ifndef BENCHLOG_NUMBERS_H
#define BENCHLOG_NUMBERS_H

#include "input/slice.h"

/* For patterns. ParseFloat accepts whatever NUMBER matches. */
#define NUMBER "[-+]?+(?:\\d++(?:\\.\\d++)?+(?:[eE][-+]?+\\d++)?+|(?i:inf(?:inity)?+|nan))"
#define INTEGER "\\d{1,9}+(?!\\d)"

extern bool ParseFloat(Slice text, double *value);
extern bool ParseInteger(Slice text, int64 *value);
extern int CountDecimals(Slice number);

#endif
