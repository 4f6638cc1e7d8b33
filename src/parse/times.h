/* Dates and times in logs, read the same way whatever TimeZone and DateStyle are. */
#ifndef BENCHLOG_TIMES_H
#define BENCHLOG_TIMES_H

#include "datatype/timestamp.h"

#include "input/slice.h"

extern bool ParseTime(Slice text, TimestampTz *time);

#endif
