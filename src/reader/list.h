/* The formats that benchlog reads. */
#ifndef BENCHLOG_LIST_H
#define BENCHLOG_LIST_H

#include "nodes/pg_list.h"

#include "parse/format.h"

/* Every format, as of one state of the table of users' formats. */
typedef struct FormatList
{
	MemoryContext memory;
	List *formats;
	Slice stored; /* the table's rows */
	int holders;
	struct Signatures *signatures; /* kept by detect.c */
} FormatList;

/*
 * Users' formats are those that the active snapshot sees. What these return lasts as long as the
 * current memory context, even if a format is redefined or dropped meanwhile.
 */
extern FormatList *CurrentFormats(void);
extern List *ListFormats(void);
extern Format *FindFormat(const char *name);

extern Format *FindBuiltInFormat(const char *name);

#endif
