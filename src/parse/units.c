/* Reads and prints units. */
#include "postgres.h"

#include <math.h>

#include "utils/float.h"

#include "parse/units.h"

#define KIBI 1024.0

typedef struct Prefix
{
	const char *symbol;
	double multiplier;
	double divisor;
} Prefix;

typedef struct Spelling
{
	const char *printed;
	const char *base;
	double multiplier;
} Spelling;

/* The first ten are the ones that we print, in rising order. */
static const Prefix prefixes[] = {
	{"p", 1, 1e12},
	{"n", 1, 1e9},
	{"µ", 1, 1e6},
	{"m", 1, 1e3},
	{"", 1, 1},
	{"k", 1e3, 1},
	{"M", 1e6, 1},
	{"G", 1e9, 1},
	{"T", 1e12, 1},
	{"P", 1e15, 1},
	{"u", 1, 1e6},
	{"μ", 1, 1e6},
	{"K", 1e3, 1},
	{"Ki", KIBI, 1},
	{"Mi", KIBI *KIBI, 1},
	{"Gi", KIBI *KIBI *KIBI, 1},
	{"Ti", KIBI *KIBI *KIBI *KIBI, 1},
	{"nano", 1, 1e9},
	{"micro", 1, 1e6},
	{"milli", 1, 1e3},
	{"kilo", 1e3, 1},
	{"mega", 1e6, 1},
	{"giga", 1e9, 1},
	{"Kilo", 1e3, 1},
	{"Mega", 1e6, 1},
	{"Giga", 1e9, 1},
};

#define NO_PREFIX 4
#define LARGEST_PREFIX 9

static const Spelling spellings[] = {
	{"s", "s", 1},			 {"sec", "s", 1},	  {"secs", "s", 1},		{"second", "s", 1},
	{"seconds", "s", 1},	 {"min", "s", 60},	  {"minutes", "s", 60}, {"B", "B", 1},
	{"byte", "B", 1},		 {"bytes", "B", 1},	  {"Bytes", "B", 1},	{"W", "W", 1},
	{"J", "J", 1},			 {"FLOP", "FLOP", 1}, {"FLOPs", "FLOP", 1}, {"tok", "tokens", 1},
	{"tokens", "tokens", 1}, {"op", "ops", 1},	  {"ops", "ops", 1},	{"elem", "elements", 1},
};

static bool
IsOneOf(const char *base, const char *a, const char *b)
{
	return strcmp(base, a) == 0 || strcmp(base, b) == 0;
}

/* A unit with no slash. One that we do not know stays as it is. */
static Unit
ParseSimpleUnit(Slice printed)
{
	for (size_t s = 0; s < lengthof(spellings); s++)
	{
		const Spelling *spelling = &spellings[s];
		Slice symbol = {printed.data, printed.len - (int) strlen(spelling->printed)};

		if (!SliceEndsWith(printed, spelling->printed))
			continue;
		for (size_t p = 0; p < lengthof(prefixes); p++)
		{
			/* There are no fractions of bytes or operations: "pops" is something else. */
			if (SliceIs(symbol, prefixes[p].symbol) &&
				(prefixes[p].divisor == 1 || strchr("sWJ", spelling->base[0])))
				return (Unit){spelling->base, prefixes[p].multiplier * spelling->multiplier,
							  prefixes[p].divisor};
		}
	}
	return (Unit){SliceToString(printed), 1, 1};
}

/* Time or energy per operation is plain time or energy, however the tool names an operation. */
Unit
ParseUnit(Slice printed)
{
	const char *slash;
	Slice below;
	Unit above;
	Unit per;

	printed = TrimSlice(printed);
	if (printed.len == 0)
		return (Unit){NULL, 1, 1};
	slash = memchr(printed.data, '/', printed.len);
	if (slash == NULL)
		return ParseSimpleUnit(printed);

	above = ParseSimpleUnit(SliceBetween(printed.data, slash));
	below = SliceBetween(slash + 1, SliceEnd(printed));
	if (IsOneOf(above.base, "s", "J") &&
		(SliceIs(below, "op") || SliceIs(below, "it") || SliceIs(below, "iter")))
		return above;

	per = ParseSimpleUnit(below);
	if (strcmp(per.base, "s") != 0)
		per = (Unit){SliceToString(below), 1, 1};
	return (Unit){psprintf("%s/%s", above.base, per.base), above.multiplier * per.divisor,
				  above.divisor * per.multiplier};
}

/* Three significant digits, but no whole digit is rounded away. */
static char *
PrettyNumber(double value)
{
	if (!isfinite(value))
		return float8out_internal(value);
	return psprintf(fabs(value) >= 100 && fabs(value) < 1e15 ? "%.0f" : "%.3g", value);
}

static double
WithPrefix(double value, int prefix)
{
	return value * prefixes[prefix].divisor / prefixes[prefix].multiplier;
}

/* As in "67.4 ns", "1.5 GB/s" and "1.23M tokens/s". */
char *
PrettyQuantity(double value, Slice printed_unit)
{
	Unit unit = ParseUnit(printed_unit);
	const char *name = unit.base ? unit.base : "";
	const char *quantity = pnstrdup(name, strcspn(name, "/"));
	bool is_time = strcmp(quantity, "s") == 0;
	bool has_fractions = is_time || IsOneOf(quantity, "W", "J");
	bool takes_prefix = has_fractions || IsOneOf(quantity, "B", "FLOP");
	int prefix = NO_PREFIX;

	value = ToBaseUnit(&unit, value);
	if (isfinite(value) && value != 0 && (takes_prefix || fabs(value) >= 999999.5))
	{
		prefix = has_fractions ? 0 : NO_PREFIX;
		while (prefix < (is_time ? NO_PREFIX : LARGEST_PREFIX) &&
			   fabs(WithPrefix(value, prefix)) >= 999.5)
			prefix++;
	}

	return psprintf(takes_prefix ? "%s %s%s" :
					unit.base	 ? "%s%s %s" :
								   "%s%s%s",
					PrettyNumber(WithPrefix(value, prefix)), prefixes[prefix].symbol, name);
}
