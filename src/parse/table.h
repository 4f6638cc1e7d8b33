/* Tables whose columns come and go, and so are known by the names in their header. */
#ifndef BENCHLOG_TABLE_H
#define BENCHLOG_TABLE_H

#include "input/slice.h"

#define MAX_TABLE_WIDTH 64
#define MAX_HEADER_LENGTH 2048

/* As a separator, this stands for any run of blanks. */
#define BLANKS ' '

typedef struct Cells
{
	int count;
	Slice cells[MAX_TABLE_WIDTH];
} Cells;

/* It owns its text, so it can be part of a format's state. */
typedef struct Header
{
	Cells names;
	char text[MAX_HEADER_LENGTH];
} Header;

/* Both return false, and leave no cells, if the line is past the limits. */
extern bool SplitCells(Slice line, char separator, Cells *cells);
extern bool ReadHeader(Slice line, char separator, Header *header);

#endif
