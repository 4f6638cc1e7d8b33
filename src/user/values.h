/* Values as people's own programs print them. */
#ifndef BENCHLOG_USER_VALUES_H
#define BENCHLOG_USER_VALUES_H

#include "datatype/timestamp.h"

#include "parse/parser.h"

extern bool ParseGroupedFloat(Slice text, bool decimal_comma, double *value);
extern bool IsPartOfNumber(const Match *match, Slice text);
extern bool ParseStep(Slice text, bool decimal_comma, int64 *step);
extern bool ParsePlainNumber(Slice text, double *value);
extern bool ParseTimeOrEpoch(Slice text, TimestampTz *time);
extern Status ParseStatus(Slice text);

#endif
