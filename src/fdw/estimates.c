/* How many rows a table has and what they cost: from the sizes of its files, and from ANALYZE. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "fdw/fdw.h"
#include "parse/names.h"

/* Guesses that serve until a table is analysed. */
#define BYTES_PER_STEP 64
#define BYTES_PER_RESULT 512
#define COMPRESSION_RATIO 8

/* With no statistics an equality is taken to be so rare that the scan would never be parallel. */
#define LEAST_SHARE_OF_FILES 0.1

/* In units of cpu_operator_cost. */
#define COST_PER_BYTE 0.1
#define COST_PER_LISTING 20
#define COST_PER_OPENING 200

/* The size of a path when a query was planned. */
typedef struct Measure
{
	const PlannerGlobal *query;
	const char *path;
	double files;
	double bytes; /* of text */
	MemoryContextCallback cleanup;
} Measure;

static const Measure *last_measure;

/* It opens no file, and raises no error. */
static Measure *
MeasureFiles(const char *path)
{
	Measure *measure = palloc0(sizeof(Measure));
	MemoryContext listing =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog listing", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(listing);
	List *files = ListLogFiles(path, true);
	ListCell *cell;

	measure->path = path;
	measure->files = list_length(files);
	foreach(cell, files)
	{
		const LogFile *file = lfirst(cell);
		Slice name = SliceOf(file->path);
		bool is_compressed = WithoutCompressionSuffix(name).len < name.len ||
							 (IsNamedAsArchive(file->path) && !SliceEndsWith(name, ".tar"));

		measure->bytes += (double) file->size * (is_compressed ? COMPRESSION_RATIO : 1);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(listing);
	return measure;
}

static void
ForgetMeasure(void *measure)
{
	if (last_measure == measure)
		last_measure = NULL;
}

/* One query may size a path often: min and max alone make the planner do it three times. */
static const Measure *
MeasureFilesOnce(const PlannerGlobal *query, const char *path)
{
	if (last_measure == NULL || last_measure->query != query ||
		strcmp(last_measure->path, path) != 0)
	{
		Measure *measure = MeasureFiles(path);

		measure->query = query;
		measure->cleanup = (MemoryContextCallback){.func = ForgetMeasure, .arg = measure};
		MemoryContextRegisterResetCallback(CurrentMemoryContext, &measure->cleanup);
		last_measure = measure;
	}
	return last_measure;
}

static double
PagesOf(double bytes)
{
	return Min(Max(ceil(bytes / BLCKSZ), 1), PG_INT32_MAX);
}

static double
GuessBytesPerRow(const Format *format)
{
	for (int i = 0; format && i < format->column_count; i++)
	{
		if (format->columns[i].roles & IS_STEP)
			return BYTES_PER_STEP;
	}
	return format ? BYTES_PER_RESULT : BYTES_PER_STEP;
}

/*
 * Conditions are not tried on the files here. Privileges are checked only after planning, and a
 * user's function could give their names away.
 */
void
EstimateTable(PlannerInfo *root, RelOptInfo *rel, TablePlan *plan)
{
	double share = Max(clauselist_selectivity(root, plan->file_conditions, 0, JOIN_INNER, NULL),
					   LEAST_SHARE_OF_FILES);
	const Measure *measure = MeasureFilesOnce(root->glob, plan->table->options.path);

	plan->files = measure->files;
	if (plan->table->options.rows == FILE_ROWS)
		rel->tuples = plan->files;
	else if (rel->tuples > 0 && rel->pages > 0)
		rel->tuples *= PagesOf(measure->bytes) / rel->pages;
	else
		rel->tuples = measure->bytes / GuessBytesPerRow(plan->table->parsed->format);
	rel->tuples = clamp_row_est(rel->tuples);
	rel->rows = clamp_row_est(
		rel->tuples * clauselist_selectivity(root, rel->baserestrictinfo, 0, JOIN_INNER, NULL));

	plan->bytes = measure->bytes * share;
	plan->rows = rel->tuples * share;
}

/* A file is read by one process. Opening it counts as much as a page. */
int
PlanWorkers(RelOptInfo *rel)
{
	const TablePlan *plan = rel->fdw_private;

	if (!rel->consider_parallel || !bms_is_empty(rel->lateral_relids) || plan->files < 2)
		return 0;
	return compute_parallel_worker(rel, PagesOf(plan->bytes) + plan->files, -1,
								   (int) Min(max_parallel_workers_per_gather, plan->files));
}

/* The leader's part is the one that the server assumes for its own scans. */
double
ShareOfOneProcess(const TablePlan *plan, int workers)
{
	double leader = parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0;

	return workers > 0 ? 1 / Min(workers + leader, plan->files) : 1;
}

Cost
ListingCost(const TablePlan *plan)
{
	return plan->files * COST_PER_LISTING * cpu_operator_cost;
}

/* Parsing the files and testing their rows. */
Cost
ReadingCost(PlannerInfo *root, const TablePlan *plan)
{
	QualCost conditions;

	cost_qual_eval(&conditions, plan->row_conditions, root);
	return (plan->files * COST_PER_OPENING + plan->bytes * COST_PER_BYTE) * cpu_operator_cost +
		   conditions.startup + plan->rows * conditions.per_tuple;
}

/* Reads every row, and keeps a uniform sample. */
static int
SampleRows(Relation relation, int level, HeapTuple *sample, int wanted, double *total, double *dead)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog analyze", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	LogTable *table = OpenLogTable(RelationGetRelid(relation));
	TupleTableSlot *slot = MakeSingleTupleTableSlot(RelationGetDescr(relation), &TTSOpsVirtual);
	TableScan *scan = NewTableScan(table, AllAttributes(table), slot);
	ReservoirStateData reservoir;
	double to_skip = -1;
	int count = 0;

	MemoryContextSwitchTo(caller);
	reservoir_init_selection_state(&reservoir, wanted);
	for (*total = *dead = 0; !TTS_EMPTY(NextTableRow(scan)); *total += 1)
	{
		if (count < wanted)
		{
			sample[count++] = ExecCopySlotHeapTuple(slot);
			continue;
		}
		if (to_skip < 0)
			to_skip = reservoir_get_next_S(&reservoir, *total, wanted);
		if (to_skip-- <= 0)
		{
			int replaced = (int) (wanted * sampler_random_fract(&reservoir.randstate));

			heap_freetuple(sample[replaced]);
			sample[replaced] = ExecCopySlotHeapTuple(slot);
		}
	}
	ExecDropSingleTupleTableSlot(slot);
	MemoryContextDelete(memory);

	ereport(level, (errmsg("\"%s\": logs hold %.0f rows; %d rows in sample",
						   RelationGetRelationName(relation), *total, count)));
	return count;
}

/* The pages let the planner scale the count of rows as the logs grow. */
static bool
AnalyzeTable(Relation relation, AcquireSampleRowsFunc *sampler, BlockNumber *pages)
{
	const LogTable *table = OpenLogTable(RelationGetRelid(relation));

	*pages = (BlockNumber) PagesOf(MeasureFiles(table->options.path)->bytes);
	*sampler = SampleRows;
	return true;
}

void
SetAnalyzeCallbacks(FdwRoutine *routine)
{
	routine->AnalyzeForeignTable = AnalyzeTable;
}
