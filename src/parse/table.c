/* Splits a table's lines into cells. */
#include "postgres.h"

#include "parse/fields.h"
#include "parse/table.h"

bool
SplitCells(Slice line, char separator, Cells *cells)
{
	Slice cell;

	cells->count = 0;
	while (separator == BLANKS ? NextWord(&line, &cell) : NextField(&line, separator, &cell))
	{
		if (cells->count == MAX_TABLE_WIDTH)
		{
			cells->count = 0;
			return false;
		}
		cells->cells[cells->count++] = cell;
	}
	return true;
}

bool
ReadHeader(Slice line, char separator, Header *header)
{
	header->names.count = 0;
	if (line.len > MAX_HEADER_LENGTH)
		return false;
	memcpy(header->text, line.data, line.len);
	return SplitCells((Slice){header->text, line.len}, separator, &header->names);
}
