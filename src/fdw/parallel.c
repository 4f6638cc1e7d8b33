/*
 * Shares a scan among processes. The leader lists the files once; then each process takes the
 * next file, tests it and reads it. A parallel plan that gets no workers uses none of this.
 */
#include "postgres.h"

#include "fdw/fdw.h"

static bool
IsParallelSafe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	return true;
}

static Size
EstimateSharedMemory(ForeignScanState *node, ParallelContext *context)
{
	return TableFiles(((ForeignState *) node->fdw_state)->scan)->size;
}

static void
AttachToQueue(ForeignScanState *node, shm_toc *contents, void *shared)
{
	ForeignState *state = node->fdw_state;

	state->own_queue = state->scan->queue;
	state->scan->queue = shared;
	state->is_shared = true;
}

static void
RewindSharedQueue(ForeignScanState *node, ParallelContext *context, void *shared)
{
	RewindFileQueue(shared);
}

static void
ShareQueue(ForeignScanState *node, ParallelContext *context, void *shared)
{
	const FileQueue *queue = ((ForeignState *) node->fdw_state)->scan->queue;

	memcpy(shared, queue, queue->size);
	RewindFileQueue(shared);
	AttachToQueue(node, context->toc, shared);
}

/* The shared memory is about to go, and EXPLAIN will want the counts. */
static void
DetachFromQueue(ForeignScanState *node)
{
	ForeignState *state = node->fdw_state;
	FileQueue *shared = state->scan->queue;

	if (state->own_queue == NULL)
		return;
	StopTableScan(state->scan);
	memcpy(state->own_queue, shared, offsetof(FileQueue, offsets));
	state->scan->queue = state->own_queue;
	state->own_queue = NULL;
	state->is_shared = false;
}

void
SetParallelCallbacks(FdwRoutine *routine)
{
	routine->IsForeignScanParallelSafe = IsParallelSafe;
	routine->EstimateDSMForeignScan = EstimateSharedMemory;
	routine->InitializeDSMForeignScan = ShareQueue;
	routine->ReInitializeDSMForeignScan = RewindSharedQueue;
	routine->InitializeWorkerForeignScan = AttachToQueue;
	routine->ShutdownForeignScan = DetachFromQueue;
}
