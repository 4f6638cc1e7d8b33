/* Reads numbers with their separators, units and spreads, and the words that stand in for them. */
#include "postgres.h"

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"

#include "parse/fields.h"
#include "tables/cells.h"
#include "tables/words.h"
#include "user/values.h"

/* No quantity is longer. */
#define MAX_QUANTITY_LENGTH 100

#define GAP "(?: |\u00a0|\u202f|\u2009)"
#define DIGITS \
	"(?:[-+]|−)?(?:\\d++(?:[.,_']\\d++|’\\d++|" GAP "\\d{3}(?!\\d))*+\\.?+|[.,]\\d++)" \
	"(?:[eE][-+]?\\d++)?+"
#define UNIT "(?:[A-Za-z%/]|µ|μ|×)++"
#define CLOCK "\\d++(?::[0-5]\\d){1,2}(?:\\.\\d++)?+|(?:\\d++h ?)?\\d++m ?\\d++(?:\\.\\d++)?s"
#define QUANTITY \
	"\\A(?:~|≈|\\$)? ?(?|(" CLOCK ")|(" DIGITS ")" GAP "?(" UNIT ")?)" \
	"(?: *(?:±|\\+/?-) *(" DIGITS ")" GAP "?(" UNIT ")?)?(?: *\\([^()]*\\)| *\\*+)?\\z"

enum
{
	NUMBER_GROUP = 1,
	UNIT_GROUP,
	SPREAD_GROUP,
	SPREAD_UNIT_GROUP
};

/* 1:02:03.5 or 2m3.5s. */
static bool
ReadClock(Slice text, double *seconds)
{
	const char *start = text.data;
	double part;

	*seconds = 0;
	for (const char *p = start; p <= SliceEnd(text); p++)
	{
		if (p < SliceEnd(text) && (IsDigit(*p) || *p == '.'))
			continue;
		if (ParseFloat(SliceBetween(start, p), &part))
			*seconds = *seconds * SECS_PER_MINUTE + part;
		start = p + 1;
	}
	return true;
}

/* From 2000 to 2099. */
bool
IsSerialDay(double number)
{
	return number >= 36526 && number < 73051;
}

bool
IsClock(Slice number)
{
	return number.len > 0 &&
		   (memchr(number.data, ':', number.len) || memchr(number.data, 'm', number.len));
}

/* Takes the number or spread of a quantity. */
bool
ReadNumber(Slice number, bool decimal_comma, double *value)
{
	StringInfoData plain;

	if (!decimal_comma && ParseFloat(number, value))
		return true;
	if (IsClock(number))
		return ReadClock(number, value);
	if (!SliceHas(number, "\u00a0") && !SliceStartsWith(number, "−"))
		return ParseGroupedFloat(number, decimal_comma, value);

	initStringInfo(&plain);
	for (int i = 0; i < number.len; i++)
	{
		if (!IS_HIGHBIT_SET(number.data[i]))
			appendStringInfoChar(&plain, number.data[i]);
		else if (i == 0)
			appendStringInfoChar(&plain, '-');
	}
	return ParseGroupedFloat((Slice){plain.data, plain.len}, decimal_comma, value);
}

static Slice
RecallUnit(Memo *memo, Slice printed)
{
	static const char purpose;
	bool found;
	Slice *unit;

	if (printed.len == 0)
		return NO_SLICE;
	unit = Recall(memo, &purpose, printed, sizeof(Slice), &found);
	if (!found)
		*unit = KnownUnit(printed);
	return *unit;
}

static bool
ReadQuantity(Memo *memo, Slice cell, Quantity *quantity)
{
	static Regex *regex;
	Groups groups;
	Slice unit;

	if (cell.len > MAX_QUANTITY_LENGTH || !MatchConstant(&regex, QUANTITY, cell, &groups))
		return false;
	*quantity = (Quantity){GroupText(&groups, NUMBER_GROUP), GroupText(&groups, SPREAD_GROUP),
						   .spread_unit = GroupText(&groups, SPREAD_UNIT_GROUP), .factor = 1};
	unit = IsClock(quantity->number) ? SliceOf("s") : GroupText(&groups, UNIT_GROUP);
	if (unit.len == 0 && !SliceIs(quantity->spread_unit, "%"))
		unit = quantity->spread_unit;
	quantity->spread_unit = RecallUnit(memo, quantity->spread_unit);

	if (unit.len == 1 && strchr("kKMG", unit.data[0]))
		quantity->factor = unit.data[0] == 'G' ? 1e9 : unit.data[0] == 'M' ? 1e6 : 1e3;
	else if (unit.len > 0)
		return (quantity->unit = RecallUnit(memo, unit)).data != NULL;
	return true;
}

/* Digits with at most one point among them, as nearly every number in a table is. */
static bool
IsPlainDecimal(Slice cell)
{
	int points = 0;

	for (int i = 0; i < cell.len; i++)
	{
		if (!IsDigit(cell.data[i]) && (cell.data[i] != '.' || i == 0 || ++points > 1))
			return false;
	}
	return cell.len <= MAX_QUANTITY_LENGTH;
}

/* The quantity is set for a number. Which of its marks is the decimal one is not yet known. */
CellKind
ReadCell(Memo *memo, Slice cell, Quantity *quantity)
{
	static Regex *missing, *failure, *infinity;

	if (cell.len == 0)
		return CELL_EMPTY;
	*quantity = (Quantity){cell, .factor = 1};
	if (IsPlainDecimal(cell) || Matches(&infinity, "(?i)\\A[-+]?inf(?:inity)?\\z", cell) ||
		ReadQuantity(memo, cell, quantity))
		return CELL_NUMBER;
	if (Matches(&missing, MISSING_FIGURE, cell))
		return CELL_MISSING;
	return Matches(&failure, FAILED_FIGURE, cell) ? CELL_FAILURE : CELL_TEXT;
}

CellKind
KindOfCell(Memo *memo, Slice cell)
{
	Quantity quantity;

	return ReadCell(memo, cell, &quantity);
}

/* The numbers of a list such as "[1.5, 1.6]". Returns 0 for any other text. */
int
ReadSamples(Slice cell, double **samples)
{
	Slice list, field;
	int count = 0;

	if (!SliceStartsWith(cell, "[") || !SliceEndsWith(cell, "]"))
		return 0;
	list = (Slice){cell.data + 1, cell.len - 2};
	*samples = palloc((list.len / 2 + 1) * sizeof(double));
	while (NextField(&list, ',', &field))
	{
		if (!ParseFloat(field, &(*samples)[count++]))
			return 0;
	}
	return count;
}
