#ifndef BENCHLOG_CLIENT_TABLE_H
#define BENCHLOG_CLIENT_TABLE_H

#include <stdbool.h>

#include "buffer.h"

typedef struct Column
{
	const char *title; /* NULL leaves the column out */
	bool align_right;
	bool from_logs; /* so Markdown must not interpret it */
} Column;

typedef struct Table
{
	Column *columns;
	int column_count;
	char **cells; /* row by row, printable */
	int cell_count;
} Table;

extern Table NewTable(const Column *columns, int count);
extern void FreeTable(Table *table);
extern void AddCell(Table *table, const char *text);
extern int RowCount(const Table *table);
extern void HideEmptyColumns(Table *table);
extern void PrintTextTable(const Table *table);
extern int PrintMarkdownTable(const Table *table, size_t max_bytes);
extern void AppendCodeSpan(Buffer *out, const char *printable, bool in_table);

#endif
