/* Finds the extension's own objects. Nothing here checks the user's rights. */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/pg_extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "catalog.h"

/* The library knows only the objects of its own version. */
static void
CheckVersion(const char *installed)
{
	const char *own = CppAsString2(BENCHLOG_VERSION);

	if (strcmp(installed, own) != 0)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("benchlog is at version %s in this database, but its library is %s; "
							   "run ALTER EXTENSION benchlog UPDATE",
							   installed, own),
						errhint("A superuser must run it in each database. Then reconnect.")));
}

/* This scans an index, since pg_extension has no cache before PostgreSQL 18. */
Oid
ExtensionSchema(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	Oid schema = InvalidOid;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("benchlog"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
	{
		bool isnull;

		schema = ((Form_pg_extension) GETSTRUCT(tuple))->extnamespace;
		CheckVersion(TextDatumGetCString(heap_getattr(tuple, Anum_pg_extension_extversion,
													  RelationGetDescr(extensions), &isnull)));
	}
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);

	if (!OidIsValid(schema))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_OBJECT),
						errmsg("extension \"benchlog\" does not exist")));
	return schema;
}

void
CheckInstalledVersion(void)
{
	ExtensionSchema();
}

/* A relation that the install script made, by default in its own schema. It is not locked. */
Oid
ExtensionRelation(const char *name)
{
	Oid schema = ExtensionSchema();
	const char *dot = strchr(name, '.');
	Oid relation =
		dot ? get_relname_relid(dot + 1, get_namespace_oid(pnstrdup(name, dot - name), false)) :
			  get_relname_relid(name, schema);

	if (!OidIsValid(relation))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("relation \"%s\" of extension \"benchlog\" does not exist", name)));
	return relation;
}

/* Refuses a result type that has been altered. It may have fewer columns than there are types. */
void
CheckResultTypes(TupleDesc description, const Oid *types, int count)
{
	for (int i = 0; i < description->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(description, i);

		if (i >= count || column->atttypid != types[i])
			ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
							errmsg("column \"%s\" does not match the benchlog library",
								   NameStr(column->attname)),
							errhint("Undo the ALTER that changed it.")));
	}
}
