/* The formats that benchlog reads. */
#ifndef BENCHLOG_LIST_H
#define BENCHLOG_LIST_H

#include "nodes/pg_list.h"

#include "parse/format.h"

extern List *ListFormats(void);
extern Format *FindFormat(const char *name);

#endif
