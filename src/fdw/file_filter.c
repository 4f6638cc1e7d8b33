/*
 * Skips files by evaluating any condition whose columns are known from a file's name and status.
 *
 * The labels of measurements need care, because a log's content can add to them. Folders override
 * content, so a condition that looks up certain keys is decided if, for each key, a folder gives
 * it or no format could.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"

#include "fdw/file_filter.h"
#include "reader/list.h"
#include "input/server_text.h"
#include "parse/to_jsonb.h"

typedef struct Survey
{
	const LogTable *table;
	List *attributes; /* what each position in the scan's tuple holds; NIL while planning */
	List *keys;		  /* expressions that give a label's key, or an object of such keys */
} Survey;

typedef struct FileCondition
{
	ExprState *test;
	List *keys; /* of ExprState */
} FileCondition;

struct FileFilter
{
	ExprContext *context;
	List *conditions;
	List *content_keys; /* the labels that a log's content may give */
	bool content_gives_any_key;
};

static Origin
OriginOfVar(const Survey *survey, const Var *var)
{
	return OriginOf(survey->table, survey->attributes ?
									   list_nth_int(survey->attributes, var->varattno - 1) :
									   var->varattno);
}

/* Whether this is labels -> key, labels ->> key, labels ? key or labels @> object. */
static bool
LooksUpLabels(const Survey *survey, OpExpr *operation)
{
	Origin origin;

	set_opfuncid(operation);
	if ((operation->opfuncid != F_JSONB_OBJECT_FIELD &&
		 operation->opfuncid != F_JSONB_OBJECT_FIELD_TEXT &&
		 operation->opfuncid != F_JSONB_EXISTS && operation->opfuncid != F_JSONB_CONTAINS) ||
		!IsA(linitial(operation->args), Var) || contain_var_clause(lsecond(operation->args)))
		return false;
	origin = OriginOfVar(survey, linitial(operation->args));
	return origin.file_column == FILE_LABELS && origin.row_column != NO_COLUMN;
}

/* An expression walker, which collects the keys of labels on its way. */
static bool
NeedsRow(Node *node, void *argument)
{
	Survey *survey = argument;

	if (node == NULL)
		return false;
	if (IsA(node, OpExpr) && LooksUpLabels(survey, (OpExpr *) node))
	{
		survey->keys = lappend(survey->keys, lsecond(((OpExpr *) node)->args));
		return false;
	}
	if (IsA(node, Var))
	{
		Origin origin = OriginOfVar(survey, (Var *) node);

		return origin.file_column == NO_COLUMN || origin.row_column != NO_COLUMN;
	}
	return IsA(node, PlaceHolderVar) || expression_tree_walker(node, NeedsRow, survey);
}

ConditionScope
ScopeOfCondition(const LogTable *table, Expr *condition)
{
	Survey survey = {.table = table};

	if (contain_volatile_functions((Node *) condition) || contain_subplans((Node *) condition) ||
		NeedsRow((Node *) condition, &survey))
		return DECIDED_BY_ROW;
	return survey.keys ? DECIDED_BY_EITHER : DECIDED_BY_FILE;
}

static void
FindContentKeys(FileFilter *filter, List *formats)
{
	ListCell *cell;

	foreach(cell, formats)
	{
		const Format *format = lfirst(cell);

		for (int i = 0; i < format->column_count; i++)
		{
			const Column *column = &format->columns[i];

			if (column->label == NULL)
				continue;
			filter->content_keys = lappend(filter->content_keys, pstrdup(column->label));
			filter->content_gives_any_key |= column->type == JSONBOID;
		}
	}
}

/* The conditions are evaluated on the node's scan tuple. */
FileFilter *
NewFileFilter(const LogTable *table, List *conditions, List *attributes, ScanState *node)
{
	FileFilter *filter = palloc0(sizeof(FileFilter));
	ListCell *cell;

	filter->context = CreateExprContext(node->ps.state);
	filter->context->ecxt_scantuple = node->ss_ScanTupleSlot;
	FindContentKeys(filter,
					table->parsed->format ? list_make1(table->parsed->format) : ListFormats());
	foreach(cell, conditions)
	{
		FileCondition *condition = palloc(sizeof(FileCondition));
		Survey survey = {.table = table, .attributes = attributes};

		NeedsRow(lfirst(cell), &survey);
		condition->test = ExecInitQual(list_make1(lfirst(cell)), &node->ps);
		condition->keys = ExecInitExprList(survey.keys, &node->ps);
		filter->conditions = lappend(filter->conditions, condition);
	}
	return filter;
}

static bool
ContentMaySet(const FileFilter *filter, Datum folder_labels, Slice key)
{
	bool possible = filter->content_gives_any_key;
	ListCell *cell;

	foreach(cell, filter->content_keys)
		possible |= SliceIs(key, lfirst(cell));
	return possible && JsonMember(DatumGetJson(folder_labels), SliceToString(key)) == NULL;
}

static bool
DependsOnContent(const FileFilter *filter, const FileCondition *condition, Datum folder_labels)
{
	ListCell *cell;

	foreach(cell, condition->keys)
	{
		ExprState *expression = lfirst(cell);
		bool isnull;
		Datum key = ExecEvalExpr(expression, filter->context, &isnull);
		const Json *object;

		if (isnull)
			continue;
		if (exprType((Node *) expression->expr) == TEXTOID)
		{
			if (ContentMaySet(filter, folder_labels, DatumGetSlice(key)))
				return true;
			continue;
		}

		object = DatumGetJson(key);
		if (!JsonIs(object, JSON_IS_OBJECT))
			continue;
		foreach_json(member, object)
		{
			if (ContentMaySet(filter, folder_labels, member->key))
				return true;
		}
	}
	return false;
}

/* The scan tuple holds the file's columns. */
bool
FileMayMatch(FileFilter *filter, Datum folder_labels)
{
	ListCell *cell;

	ResetExprContext(filter->context);
	foreach(cell, filter->conditions)
	{
		const FileCondition *condition = lfirst(cell);

		if (!DependsOnContent(filter, condition, folder_labels) &&
			!ExecQual(condition->test, filter->context))
			return false;
	}
	return true;
}
