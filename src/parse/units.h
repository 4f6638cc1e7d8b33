/* Base units, so that a series survives a tool printing ns today and µs tomorrow. */
#ifndef BENCHLOG_UNITS_H
#define BENCHLOG_UNITS_H

#include "input/slice.h"

typedef struct Unit
{
	const char *base; /* NULL for a plain number */
	double multiplier;
	double divisor; /* apart, because 1000 is exact as a double and 0.001 is not */
} Unit;

extern Unit ParseUnit(Slice printed);
extern char *PrettyQuantity(double value, Slice printed_unit);

static inline double
ToBaseUnit(const Unit *unit, double value)
{
	return value * unit->multiplier / unit->divisor;
}

#endif
