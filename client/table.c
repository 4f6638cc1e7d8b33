/* Tables for a terminal and for Markdown, in which any text stays text. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libpq-fe.h>

#include "table.h"
#include "text.h"

/* A longer cell sticks out, and does not widen every row. */
#define MAX_COLUMN_WIDTH 40

Table
NewTable(const Column *columns, int count)
{
	size_t size = count * sizeof(Column);

	return (Table){.columns = memcpy(Reallocate(NULL, size), columns, size), .column_count = count};
}

void
FreeTable(Table *table)
{
	for (int i = 0; i < table->cell_count; i++)
		free(table->cells[i]);
	free(table->cells);
	free(table->columns);
}

/* Cells fill the table row by row, also in the columns that are left out. */
void
AddCell(Table *table, const char *text)
{
	Buffer cell = {0};

	AppendPrintable(&cell, text);
	table->cells = GrowArray(table->cells, table->cell_count, sizeof(char *));
	table->cells[table->cell_count++] = cell.data;
}

/* Row 0 holds the titles. */
static const char *
Cell(const Table *table, int row, int column)
{
	return row == 0 ? table->columns[column].title :
					  table->cells[(row - 1) * table->column_count + column];
}

int
RowCount(const Table *table)
{
	return table->cell_count / table->column_count;
}

void
HideEmptyColumns(Table *table)
{
	for (int column = 0; column < table->column_count; column++)
	{
		int row = RowCount(table);

		while (row > 0 && *Cell(table, row, column) == '\0')
			row--;
		if (row == 0)
			table->columns[column].title = NULL;
	}
}

static int
DisplayWidth(const char *utf8)
{
	int encoding = pg_char_to_encoding("UTF8");
	int width = 0;

	for (; *utf8; utf8 += PQmblen(utf8, encoding))
		width += PQdsplen(utf8, encoding);
	return width;
}

static int
ColumnWidth(const Table *table, int column)
{
	int widest = 0;

	for (int row = 0; row <= RowCount(table); row++)
	{
		int width = DisplayWidth(Cell(table, row, column));

		if (width > widest && width <= MAX_COLUMN_WIDTH)
			widest = width;
	}
	return widest;
}

static void
PrintTextRow(const Table *table, int row, const int *widths)
{
	int gap = 0;

	for (int column = 0; column < table->column_count; column++)
	{
		const char *cell = Cell(table, row, column);
		bool align_right = table->columns[column].align_right;
		int padding;

		if (table->columns[column].title == NULL)
			continue;
		padding = widths[column] > DisplayWidth(cell) ? widths[column] - DisplayWidth(cell) : 0;
		printf("%*s%s", gap + (align_right ? padding : 0), "", cell);
		gap = 2 + (align_right ? 0 : padding);
	}
	putchar('\n');
}

void
PrintTextTable(const Table *table)
{
	int *widths = Reallocate(NULL, table->column_count * sizeof(int));

	for (int column = 0; column < table->column_count; column++)
		widths[column] = table->columns[column].title ? ColumnWidth(table, column) : 0;
	for (int row = 0; row <= RowCount(table); row++)
		PrintTextRow(table, row, widths);
	free(widths);
}

static void
AppendRepeated(Buffer *out, const char *text, size_t count)
{
	while (count-- > 0)
		Append(out, text);
}

/* Only in code are @mentions, #references and bare links left alone. */
void
AppendCodeSpan(Buffer *out, const char *printable, bool in_table)
{
	size_t fence = 1;
	size_t run = 0;

	for (const char *p = printable; *p; p++)
	{
		run = *p == '`' ? run + 1 : 0;
		fence = run >= fence ? run + 1 : fence;
	}
	AppendRepeated(out, "`", fence);
	Append(out, fence > 1 ? " " : "");
	run = 0;
	for (const char *p = printable; *p; p++)
	{
		/* Some renderers end the cell unless an odd number of backslashes comes first. */
		if (*p == '|' && in_table)
			AppendRepeated(out, "\\", run + 1);
		run = *p == '\\' ? run + 1 : 0;
		AppendBytes(out, p, 1);
	}
	Append(out, fence > 1 ? " " : "");
	AppendRepeated(out, "`", fence);
}

static void
AppendMarkdownRow(Buffer *out, const Table *table, int row)
{
	for (int column = 0; column < table->column_count; column++)
	{
		const char *cell = Cell(table, row, column);

		if (table->columns[column].title == NULL)
			continue;
		Append(out, "| ");
		if (row > 0 && *cell && table->columns[column].from_logs)
			AppendCodeSpan(out, cell, true);
		else
			Append(out, cell);
		Append(out, " ");
	}
	Append(out, "|\n");
}

/* Returns how many rows fitted. */
int
PrintMarkdownTable(const Table *table, size_t max_bytes)
{
	Buffer out = {0};
	int rows = 0;

	AppendMarkdownRow(&out, table, 0);
	for (int column = 0; column < table->column_count; column++)
	{
		if (table->columns[column].title)
			Append(&out, table->columns[column].align_right ? "| ---: " : "| --- ");
	}
	Append(&out, "|\n");

	for (int row = 1; row <= RowCount(table); row++)
	{
		size_t before = out.len;

		AppendMarkdownRow(&out, table, row);
		if (out.len > max_bytes)
			out.len = before;
		else
			rows++;
	}
	fwrite(out.data, 1, out.len, stdout);
	free(out.data);
	return rows;
}
