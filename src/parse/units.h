/* Base units, so that a series survives a tool printing ns today and µs tomorrow. */
#ifndef BENCHLOG_UNITS_H
#define BENCHLOG_UNITS_H

#include "input/slice.h"

typedef struct Unit
{
	const char *base; /* NULL for a plain number */
	double multiplier;
	double divisor; /* apart, because 60 is exact as a double and 1/60 is not */
	int thousands;	/* a further factor, as a power of 1000 */
} Unit;

extern Unit ParseUnit(Slice printed);
extern double ConvertUnit(const Unit *unit, double value);
extern char *PrettyQuantity(double value, Slice printed_unit);

static inline double
ToBaseUnit(const Unit *unit, double value)
{
	return unit->thousands == 0 && unit->multiplier == unit->divisor ? value :
																	   ConvertUnit(unit, value);
}

#endif
