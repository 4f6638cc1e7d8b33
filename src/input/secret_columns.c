/*
 * Masks the cells below a heading such as api_key, in CSV and in tables drawn with bars or blanks.
 *
 * A header is a line of names with no figure, below a line that has another number of cells. Its
 * rows are the later lines with as many cells. Each byte becomes a star, so columns stay aligned.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "input/secret_columns.h"

/* A table ends after so many lines in a row that do not fit it. */
#define MAX_STRAY_LINES 20

static const char *const separators[] = {",", "\t", ";", "|", "│", "  "};

typedef struct Heading
{
	const char *at;
	NameKind kind;
	Certainty certainty;
} Heading;

/* For a name that no value follows. It may be a heading if its cell ends with it. */
void
NoteHeading(Masker *masker, const SecretName *name)
{
	char *after = name->end;
	Heading heading = {.at = name->word, .kind = name->kind};
	char next;

	while (IsOneOf(CharAt(masker, after, 0), "\"*`"))
		after++;
	after += CharAt(masker, after, 0) == ' ';
	next = CharAt(masker, after, 0);
	if (!EndsLine(next) && !IsOneOf(next, ",\t;| \xe2"))
		return;
	heading.certainty = JudgeSecretName(masker, name);
	if (heading.certainty != NO_SECRET)
		masker->headings =
			lappend(masker->headings, memcpy(palloc(sizeof(Heading)), &heading, sizeof(Heading)));
}

/* Takes a cell off the line, without its blanks and quotes. After the last, the line is NO_SLICE.
 */
static bool
TakeCell(Slice *line, const char *separator, Slice *cell)
{
	const char *end = SliceEnd(*line);
	const char *start = line->data;
	const char *p, *found;

	if (start == NULL)
		return false;
	while (start < end && *start == ' ')
		start++;
	p = start;
	while (p < end && *p == '"' && (found = memchr(p + 1, '"', end - p - 1)) != NULL)
		p = found + 1;

	found = memmem(p, end - p, separator, strlen(separator));
	*cell = TrimSlice(SliceBetween(start, found ? found : end));
	if (p > start && p == SliceEnd(*cell))
		*cell = SliceBetween(start + 1, p - 1);
	*line = found ? SliceBetween(found + strlen(separator), end) : NO_SLICE;
	return true;
}

/* Blanks that end a line make no cell. */
static int
CountCells(Slice line, const char *separator)
{
	Slice cell;
	int count = 0;

	while (TakeCell(&line, separator, &cell))
		count += cell.len > 0 || *separator != ' ';
	return count;
}

static bool
HasAnyOf(Slice text, const char *set)
{
	for (int i = 0; i < text.len; i++)
	{
		if (IsOneOf(text.data[i], set))
			return true;
	}
	return false;
}

/* The first cell may follow a line prefix, which has digits and colons. */
static bool
HoldsOnlyNames(Slice line, const char *separator)
{
	Slice cell;
	int names = 0;

	for (bool is_first = true; TakeCell(&line, separator, &cell); is_first = false)
	{
		if (HasAnyOf(cell, is_first ? "\"={}" : "\"={}:") || IsFigure(cell) || IsMasked(cell))
			return false;
		names += cell.len > 0;
	}
	return names > 1;
}

static uint32
HashCell(Slice cell)
{
	return hash_bytes((const unsigned char *) cell.data, cell.len);
}

/* The line's headings start at this place in the list. Returns whether a cell ends with one. */
static bool
ReadHeader(SecretTable *table, Slice line, const char *separator, const List *headings, int next)
{
	Slice rest = line;
	Slice cell;
	int count = 0;

	for (int place = 0; count < MAX_SECRET_COLUMNS && TakeCell(&rest, separator, &cell); place++)
	{
		const Heading *heading = NULL;

		while (next < list_length(headings) &&
			   ((Heading *) list_nth(headings, next))->at < SliceEnd(cell))
			heading = list_nth(headings, next++);
		if (heading && !HasAnyOf(cell, ",;|\t"))
			table->columns[count++] =
				(SecretColumn){place, heading->kind, heading->certainty, HashCell(cell)};
	}
	if (count == 0)
		return false;
	table->column_count = count;
	table->separator = separator;
	table->width = CountCells(line, separator);
	table->stray_lines = 0;
	return true;
}

static bool
StartTable(SecretTable *table, Slice line, Slice above, const List *headings, int first)
{
	for (size_t i = 0; i < lengthof(separators); i++)
	{
		const char *separator = separators[i];

		if (HoldsOnlyNames(line, separator) &&
			(above.len > MAX_KEPT_LINE ||
			 CountCells(above, separator) != CountCells(line, separator)) &&
			ReadHeader(table, line, separator, headings, first))
			return true;
	}
	return false;
}

/* Files that were joined repeat the header, and that stays readable. */
static void
MaskRow(Masker *masker, const SecretTable *table, Slice line)
{
	const SecretColumn *column = table->columns;
	const SecretColumn *end = column + table->column_count;
	Slice cell;

	for (int place = 0; column < end && TakeCell(&line, table->separator, &cell); place++)
	{
		if (place != column->place)
			continue;
		if (IsSecretCell(cell, column->kind, column->certainty) &&
			HashCell(cell) != column->heading_hash)
		{
			memset(unconstify(char *, cell.data), '*', cell.len);
			masker->has_changed = true;
		}
		column++;
	}
}

/* After lines that do not fit, a line of names is the header of another table. */
static void
ContinueTable(Masker *masker, SecretTable *table, Slice line)
{
	if (CountCells(line, table->separator) != table->width || SliceStartsWith(line, "{"))
	{
		if (++table->stray_lines > MAX_STRAY_LINES)
			table->column_count = 0;
	}
	else if (table->stray_lines > 0 && HoldsOnlyNames(line, table->separator))
		table->column_count = 0;
	else
	{
		table->stray_lines = 0;
		MaskRow(masker, table, line);
	}
}

static Slice
LineAround(const Masker *masker, const char *at)
{
	const char *start = at;
	const char *end = at;

	while (start > masker->start && !EndsLine(start[-1]))
		start--;
	while (end < masker->end && !EndsLine(*end))
		end++;
	return SliceBetween(start, end);
}

/* The line that ends before this place. Of one that is too long to keep, only a part. */
static Slice
LineAbove(const Masker *masker, const SecretTable *table, const char *end)
{
	const char *start;

	if (end == masker->start)
		return (Slice){table->last_line, table->last_line_len};
	end -= end[-1] == '\n';
	end -= end > masker->start && end[-1] == '\r';
	for (start = end;
		 start > masker->start && end - start <= MAX_KEPT_LINE && !EndsLine(start[-1]);)
		start--;
	return SliceBetween(start, end);
}

void
MaskColumns(Masker *masker, SecretTable *table)
{
	const List *headings = masker->headings;
	const char *p = masker->start;
	int next = 0;
	Slice last;

	while (p < masker->end && (table->column_count > 0 || next < list_length(headings)))
	{
		Slice line = LineAround(
			masker, table->column_count > 0 ? p : ((Heading *) list_nth(headings, next))->at);
		int first = next;
		bool is_header;

		CHECK_FOR_INTERRUPTS();
		while (next < list_length(headings) &&
			   ((Heading *) list_nth(headings, next))->at < SliceEnd(line))
			next++;
		is_header = next > first &&
					StartTable(table, line, LineAbove(masker, table, line.data), headings, first);
		if (!is_header && table->column_count > 0)
			ContinueTable(masker, table, line);
		p = SliceEnd(line);
		p += p < masker->end && *p == '\r';
		p += p < masker->end && *p == '\n';
	}

	last = LineAbove(masker, table, masker->end);
	memmove(table->last_line, last.data, last.len);
	table->last_line_len = last.len;
}
