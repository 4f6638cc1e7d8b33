/* What differs between PostgreSQL 15 and 18. */
#ifndef BENCHLOG_COMPAT_H
#define BENCHLOG_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "benchlog needs PostgreSQL 15 or later"
#endif

#include "catalog/pg_proc.h"
#include "common/jsonapi.h"
#include "mb/pg_wchar.h"
#include "utils/acl.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define FunctionAclCheck(function, role, mode) \
	object_aclcheck(ProcedureRelationId, function, role, mode)
#else
#define FunctionAclCheck(function, role, mode) pg_proc_aclcheck(function, role, mode)
extern void _PG_init(void);
#endif

#if PG_VERSION_NUM >= 170000
#define NewJsonLexer() makeJsonLexContextCstringLen(NULL, "", 0, PG_UTF8, false)
#else
#define NewJsonLexer() makeJsonLexContextCstringLen("", 0, PG_UTF8, false)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define FOREIGN_PATH_COSTS(startup, total) 0, startup, total
#else
#define FOREIGN_PATH_COSTS(startup, total) startup, total
#endif

#if PG_VERSION_NUM >= 170000
#define FOREIGN_PATH_PRIVATE(private) NULL, NIL, private
#else
#define FOREIGN_PATH_PRIVATE(private) NULL, private
#endif

#define NewForeignScanPath(root, rel, rows, startup, total) \
	create_foreignscan_path(root, rel, NULL, rows, FOREIGN_PATH_COSTS(startup, total), NIL, \
							(rel)->lateral_relids, FOREIGN_PATH_PRIVATE(NIL))
#define NewForeignUpperPath(root, rel, target, rows, startup, total, private) \
	create_foreign_upper_path(root, rel, target, rows, FOREIGN_PATH_COSTS(startup, total), NIL, \
							  FOREIGN_PATH_PRIVATE(private))

#if PG_VERSION_NUM >= 160000
#define GroupClause(root) ((root)->processed_groupClause)
#else
#define GroupClause(root) ((root)->parse->groupClause)
#endif

#endif
