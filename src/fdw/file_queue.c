/* Lists a table's files into one piece of memory. */
#include "postgres.h"

#include <unistd.h>

#include "utils/memutils.h"

#include "fdw/file_queue.h"

/* A glob that matches nothing yet is like an empty folder, as long as its own folder exists. */
static bool
IsGlobInFolder(const char *path)
{
	const char *end = strpbrk(path, "*?[");

	if (end == NULL)
		return false;
	while (end > path && end[-1] != '/')
		end--;
	return end == path || access(pnstrdup(path, end - path), F_OK) == 0;
}

FileQueue *
NewFileQueue(const char *path)
{
	MemoryContext listing =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog listing", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(listing);
	List *files = ListLogFiles(path, IsGlobInFolder(path));
	Size offset = MAXALIGN(offsetof(FileQueue, offsets) + list_length(files) * sizeof(Size));
	Size size = offset;
	FileQueue *queue;
	ListCell *cell;

	foreach(cell, files)
		size += MAXALIGN(LogFileSize((LogFile *) lfirst(cell)));
	queue = MemoryContextAllocHuge(caller, size);
	queue->size = size;
	queue->count = list_length(files);
	pg_atomic_init_u32(&queue->next, 0);
	pg_atomic_init_u64(&queue->files_read, 0);
	pg_atomic_init_u64(&queue->files_skipped, 0);

	foreach(cell, files)
	{
		const LogFile *file = lfirst(cell);

		queue->offsets[foreach_current_index(cell)] = offset;
		memcpy((char *) queue + offset, file, LogFileSize(file));
		offset += MAXALIGN(LogFileSize(file));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(listing);
	return queue;
}

/* Returns NULL when all are taken. */
const LogFile *
TakeFile(FileQueue *queue)
{
	uint32 index = pg_atomic_fetch_add_u32(&queue->next, 1);

	return index < queue->count ? (LogFile *) ((char *) queue + queue->offsets[index]) : NULL;
}

void
RewindFileQueue(FileQueue *queue)
{
	pg_atomic_write_u32(&queue->next, 0);
}
