/* Reads the table of users' formats. */
#ifndef BENCHLOG_USER_TABLE_H
#define BENCHLOG_USER_TABLE_H

#include "nodes/pg_list.h"

#include "input/slice.h"

extern Slice ReadUserTable(List **definitions);

#endif
