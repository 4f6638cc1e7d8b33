/* Conditions that are tested on a file before it is opened. */
#ifndef BENCHLOG_FILE_FILTER_H
#define BENCHLOG_FILE_FILTER_H

#include "nodes/execnodes.h"

#include "fdw/table.h"

typedef enum ConditionScope
{
	DECIDED_BY_ROW,
	DECIDED_BY_FILE,
	DECIDED_BY_EITHER /* by the file if its folders give the labels in question */
} ConditionScope;

typedef struct FileFilter FileFilter;

extern ConditionScope ScopeOfCondition(const LogTable *table, Expr *condition);
extern FileFilter *NewFileFilter(const LogTable *table, List *conditions, List *attributes,
								 ScanState *node);
extern bool FileMayMatch(FileFilter *filter, Datum folder_labels);

#endif
