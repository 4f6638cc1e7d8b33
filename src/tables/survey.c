/* Looks at the sample: what its cells hold, and how it writes numbers and dates. */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "miscadmin.h"

#include "parse/fields.h"
#include "tables/cells.h"
#include "parse/dates.h"
#include "tables/survey.h"
#include "tables/words.h"
#include "user/values.h"

/* The fewest, as in "1 May 26". */
#define DIGITS_OF_DATE 3

static int
CountDigits(Slice cell)
{
	int count = 0;

	for (int i = 0; i < cell.len; i++)
		count += IsDigit(cell.data[i]);
	return count;
}

static bool
IsFlag(Slice cell)
{
	static Regex *word;

	if (cell.len > 0 && IsDigit(cell.data[0]))
		return SliceIs(cell, "0") || SliceIs(cell, "1");
	return Matches(&word, "(?i)\\A(?:true|false|yes|no)\\z", cell);
}

static bool
HasTwoDigits(double value)
{
	return (value == rint(value) && fabs(value) < 100) ||
		   strtod(psprintf("%.2g", value), NULL) == value;
}

/* Returns the number, as the likelier mark reads it. */
static double
SurveyMarks(Survey *survey, Slice number, int64 line)
{
	double with_point = 0, with_comma = 0;
	bool point_fits = ReadNumber(number, false, &with_point);
	bool comma_fits = ReadNumber(number, true, &with_comma);

	survey->points += point_fits && !comma_fits;
	survey->commas += comma_fits && !point_fits;
	if (point_fits && comma_fits && with_point != with_comma)
	{
		survey->doubtful_commas += SliceHas(number, ",");
		survey->doubtful_points += SliceHas(number, ".");
		survey->doubtful_line = survey->doubtful_line ? survey->doubtful_line : line;
	}
	if (!point_fits && !comma_fits)
		return NAN;
	return point_fits ? with_point : with_comma;
}

/* Returns false if the marks make no number, as in 1.2.3. */
static bool
SurveyNumber(Survey *survey, const Quantity *quantity, const TableRow *row, double *previous)
{
	double value = SurveyMarks(survey, quantity->number, row->line);
	int decimals = CountDecimals(quantity->number);
	TimestampTz time;

	if (isnan(value))
		return false;
	if (!row->may_be_cut)
		survey->decimals = survey->numbers == 0 || survey->decimals == decimals ? decimals : 0;
	survey->numbers++;
	survey->unit = survey->unit.data ? survey->unit : quantity->unit;
	survey->with_units += quantity->unit.len > 0;
	survey->with_spreads += quantity->spread.len > 0;
	survey->with_factors += quantity->factor != 1;
	survey->clocks += IsClock(quantity->number);
	survey->whole += value == rint(value);
	survey->is_round = survey->is_round && (value * 8 == rint(value * 8) || HasTwoDigits(value));
	survey->is_tidy = survey->is_tidy && survey->is_round &&
					  (fmod(value, 16) == 0 || value != rint(value) || HasTwoDigits(value));
	survey->counting += value == *previous + 1;
	survey->serial_days += IsSerialDay(value);
	survey->epochs += value >= 1e9 && ParseTimeOrEpoch(quantity->number, &time);
	survey->measured += quantity->spread.data ||
						(quantity->unit.data && WithUnit((Meaning){0}, quantity->unit).role);
	*previous = value;
	return true;
}

static void
SurveyText(Survey *survey, Slice cell)
{
	static Regex *place;
	TimestampTz time;
	double *samples;
	int orders = 0;

	if (CountDigits(cell) >= DIGITS_OF_DATE)
		orders = (ReadDate(cell, DAY_FIRST, &time) ? DAY_FIRST : 0) |
				 (ReadDate(cell, MONTH_FIRST, &time) ? MONTH_FIRST : 0);
	survey->dates += orders != 0;
	survey->date_orders &= orders ? orders : EITHER_ORDER;
	survey->lists += ReadSamples(cell, &samples) > 0;
	survey->places += Matches(&place, "\\A(?:[.~]*/|[A-Z]:\\\\|https?://)", cell);
}

Survey
SurveyColumn(const Table *table, int column, List *sample)
{
	static Regex *date;
	Survey survey = {.is_round = true, .is_tidy = true, .date_orders = EITHER_ORDER};
	double previous = NAN;
	ListCell *each;

	foreach(each, sample)
	{
		const TableRow *row = lfirst(each);
		Slice cell = CellAt(row, column);
		Quantity quantity;
		CellKind kind = ReadCell(table->parser->memo, cell, &quantity);

		survey.missing += kind == CELL_MISSING;
		survey.failures += kind == CELL_FAILURE;
		if (kind != CELL_NUMBER && kind != CELL_TEXT)
			continue;
		survey.filled++;
		survey.flags += IsFlag(cell);
		survey.with_digits += CountDigits(cell) > 0;
		if (kind == CELL_TEXT || !SurveyNumber(&survey, &quantity, row, &previous))
			SurveyText(&survey, cell);
	}
	if (survey.serial_days < survey.numbers ||
		!Matches(&date, LAST("date|datetime|day"), table->columns[column].meaning.key))
		survey.serial_days = 0;
	if (survey.numbers <= 3)
		survey.decimals = 0;
	return survey;
}

static uint64
HashCell(Slice cell, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) cell.data, cell.len, seed);
}

static bool
SeparatesRows(Role role)
{
	return role != ROLE_UNKNOWN && role != ROLE_METRIC && role != ROLE_INCIDENTAL &&
		   role != ROLE_CONTEXT && role != ROLE_IGNORED && role != ROLE_STATUS &&
		   role != ROLE_SUCCESS && role != ROLE_ERROR && role != ROLE_UNIT;
}

typedef struct HashedRow
{
	uint64 identity;
	uint64 cell;
} HashedRow;

static int
CompareHashedRows(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(HashedRow));
}

/* Whether two rows that are alike in every column with a role differ in this one. */
bool
TellsRowsApart(const Table *table, int column, List *sample)
{
	HashedRow *rows = palloc0(list_length(sample) * sizeof(HashedRow));
	int count = 0;
	ListCell *each;

	CHECK_FOR_INTERRUPTS();
	foreach(each, sample)
	{
		const TableRow *row = lfirst(each);

		if (CellAt(row, column).len == 0)
			continue;
		for (int i = 0; i < row->count; i++)
		{
			if (row->cells[i].len > 0 && SeparatesRows(table->columns[i].role))
				rows[count].identity = HashCell(row->cells[i], rows[count].identity + i);
		}
		rows[count++].cell = HashCell(CellAt(row, column), 0);
	}
	qsort(rows, count, sizeof(HashedRow), CompareHashedRows);
	for (int i = 1; i < count; i++)
	{
		if (rows[i].identity == rows[i - 1].identity && rows[i].cell != rows[i - 1].cell)
			return true;
	}
	return false;
}

/* Positive if numbers show a decimal comma, negative if a point. */
static int
CommaVotes(const Table *table, bool of_metrics)
{
	int votes = 0;

	for (int i = table->settled; i < table->width; i++)
	{
		if (table->columns[i].is_numeric && (!of_metrics || table->columns[i].role == ROLE_METRIC))
			votes += table->columns[i].survey.commas - table->columns[i].survey.points;
	}
	return votes;
}

/*
 * A figure's own column decides, and then the other figures. A setting such as "0,1" may be a list,
 * so it never turns a point into a thousands separator, except where semicolons bear it out.
 */
static void
SettleDecimalMark(Table *table, TableColumn *column, const Survey *survey, int metric_votes,
				  int all_votes)
{
	bool has_semicolons = table->layout.separator == ';';
	int votes = column->role == ROLE_METRIC ? survey->commas - survey->points : 0;
	bool is_doubtful =
		survey->doubtful_commas > 0 || (has_semicolons && survey->doubtful_points > 0 &&
										survey->decimals == 0 && survey->whole > 0);

	if (votes == 0)
		votes = metric_votes;
	if (votes == 0 && (has_semicolons || survey->doubtful_commas > 0))
		votes = all_votes;
	column->decimal_comma = votes > 0 || (votes == 0 && has_semicolons && !survey->doubtful_points);
	if (votes == 0 && is_doubtful && column->role == ROLE_METRIC)
		NoteDoubt(
			&table->parser->log->problems,
			"If that is wrong, save the numbers plainly, or correct what benchlog_suggest_format gives.",
			"the %s in column %s, as at line " INT64_FORMAT ", is ambiguous, and was read as %s",
			survey->doubtful_commas ? "comma" : "point", QuotedName(column), survey->doubtful_line,
			column->decimal_comma == (survey->doubtful_commas > 0) ? "a decimal mark" :
																	 "a thousands separator");
}

/* The line of a date that is another day in each order, or 0. */
static int64
FindTwofoldDate(int column, List *sample)
{
	ListCell *each;

	foreach(each, sample)
	{
		const TableRow *row = lfirst(each);
		TimestampTz one, other;

		if (ReadDate(CellAt(row, column), DAY_FIRST, &one) &&
			ReadDate(CellAt(row, column), MONTH_FIRST, &other) && one != other)
			return row->line;
	}
	return 0;
}

static void
SettleDateOrder(Table *table, int index, const Survey *survey, List *sample)
{
	TableColumn *column = &table->columns[index];
	bool is_open = survey->date_orders != DAY_FIRST && survey->date_orders != MONTH_FIRST;
	int64 line = is_open ? FindTwofoldDate(index, sample) : 0;

	column->date_order = is_open ? EITHER_ORDER : survey->date_orders;
	if (line == 0)
		return;
	column->role = ROLE_CONTEXT;
	NoteDoubt(&table->parser->log->problems, "Write the year first, as in 2026-01-02.",
			  "the dates in column %s, as at line " INT64_FORMAT
			  ", may have the day or the month first, and give no time",
			  QuotedName(column), line);
}

/* The new columns have their roles. */
void
SettleNotation(Table *table, List *sample)
{
	int metric_votes = CommaVotes(table, true);
	int all_votes = CommaVotes(table, false);

	for (int i = table->settled; i < table->width; i++)
	{
		TableColumn *column = &table->columns[i];

		if (column->role == ROLE_TIME)
			SettleDateOrder(table, i, &column->survey, sample);
		if (table->kind != TABLE_OF_JSON)
			SettleDecimalMark(table, column, &column->survey, metric_votes, all_votes);
		if (column->role == ROLE_METRIC && IsBitsOrBytes(column->meaning.unit))
			NoteDoubt(&table->parser->log->problems, "Write the unit as in GB/s or Gbit/s.",
					  "the unit of column %s may be bits or bytes, and was not converted",
					  QuotedName(column));
	}
}
