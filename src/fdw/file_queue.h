/* The files of a scan, handed out one at a time. The processes of a parallel scan share one. */
#ifndef BENCHLOG_FILE_QUEUE_H
#define BENCHLOG_FILE_QUEUE_H

#include "port/atomics.h"

#include "input/files.h"

/* It holds no pointers, so it may be copied to shared memory. The files follow their offsets. */
typedef struct FileQueue
{
	Size size;
	pg_atomic_uint32 next;
	pg_atomic_uint64 files_read;
	pg_atomic_uint64 files_skipped;
	uint32 count;
	Size offsets[FLEXIBLE_ARRAY_MEMBER];
} FileQueue;

extern FileQueue *NewFileQueue(const char *path);
extern const LogFile *TakeFile(FileQueue *queue);
extern void RewindFileQueue(FileQueue *queue);

#endif
