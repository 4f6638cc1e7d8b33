/*
 * What went wrong with one log. Problems are collected, not thrown: whether one is an ERROR, a
 * WARNING or a row in a table is for the caller to say. None quotes more of the log than the
 * name of a column.
 */
#ifndef BENCHLOG_PROBLEMS_H
#define BENCHLOG_PROBLEMS_H

#include "nodes/pg_list.h"

typedef struct Problem
{
	int sqlstate;
	const char *cause; /* lower case, without the log's name */
	const char *hint;
	bool is_failure; /* the log could not be read to its end */
} Problem;

typedef struct Problems
{
	MemoryContext memory;
	Problem *failure;
	int64 first_invalid_text; /* these three are line numbers, or 0 */
	int64 first_broken_json;
	int64 first_malformed;
	int64 malformed_lines;
	const Problem *not_text;  /* what the log is instead, if that explains the invalid text */
	List *doubts;			  /* of Problem: what could be read in two ways */
	const char *empty_format; /* what the log was recognised as, if it holds no results */
} Problems;

#define ERRCODE_FORMAT_NOT_RECOGNISED ERRCODE_BAD_COPY_FILE_FORMAT
#define UNPACK_HINT "If it really holds logs, unpack it first."
#define ENCODING_HINT \
	"If the log is not in UTF-8, name its encoding, as in encoding => 'windows-1252' or encoding => 'GBK'."

extern void FailLog(Problems *problems, int sqlstate, const char *hint, const char *format, ...)
	pg_attribute_printf(4, 5);
extern void NoteDoubt(Problems *problems, const char *hint, const char *format, ...)
	pg_attribute_printf(3, 4);
extern void FailLogWithErrno(Problems *problems, int error);
extern void FailLogLike(Problems *problems, const Problem *failure);
extern void FailDamagedArchive(Problems *problems, const char *damage);
extern void FailCutOffArchive(Problems *problems);
extern void FailArchiveWindow(Problems *problems, const char *hint);
extern void FailArchiveExpansion(Problems *problems);
extern void FailArchiveMembers(Problems *problems);
extern void NoteMalformedLine(Problems *problems, int64 line);
extern List *ListProblems(const Problems *problems);
extern Problem *CopyProblem(const Problem *problem);
extern void ReportProblem(int level, const char *log_name, const Problem *problem);

#endif
