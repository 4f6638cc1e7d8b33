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

#endif
