/* Finished rows, waiting to be fetched. */
#ifndef BENCHLOG_ROWS_H
#define BENCHLOG_ROWS_H

StaticAssertDecl(FLOAT8PASSBYVAL, "benchlog needs a 64-bit server");

typedef struct Row
{
	Datum *values;
	bool *nulls;
} Row;

typedef struct RowQueue
{
	int width;
	int count;
	int fetched;
	int capacity;
	Datum *values;
	bool *nulls;
} RowQueue;

extern void InitRowQueue(RowQueue *queue, int width);
extern void GrowRowQueue(RowQueue *queue);

static inline Row
RowAt(const RowQueue *queue, int index)
{
	Size start = (Size) index * queue->width;

	return (Row){queue->values + start, queue->nulls + start};
}

/* Adds a copy of the row, which the caller may still change. */
static inline Row
QueueRow(RowQueue *queue, const Datum *values, const bool *nulls)
{
	Row row;

	if (unlikely(queue->count == queue->capacity))
		GrowRowQueue(queue);
	row = RowAt(queue, queue->count++);
	memcpy(row.values, values, queue->width * sizeof(Datum));
	memcpy(row.nulls, nulls, queue->width * sizeof(bool));
	return row;
}

static inline void
SetField(Row row, int column, Datum value, bool isnull)
{
	row.values[column] = value;
	row.nulls[column] = isnull;
}

#endif
