/* Storage for a queue of rows. */
#include "postgres.h"

#include "parse/rows.h"

#define FIRST_CAPACITY 32

void
InitRowQueue(RowQueue *queue, int width)
{
	*queue = (RowQueue){.width = width,
						.capacity = FIRST_CAPACITY,
						.values = palloc(sizeof(Datum) * width * FIRST_CAPACITY),
						.nulls = palloc(sizeof(bool) * width * FIRST_CAPACITY)};
}

void
GrowRowQueue(RowQueue *queue)
{
	Size fields = (Size) 2 * queue->capacity * queue->width;

	queue->values = repalloc_huge(queue->values, fields * sizeof(Datum));
	queue->nulls = repalloc_huge(queue->nulls, fields * sizeof(bool));
	queue->capacity *= 2;
}
