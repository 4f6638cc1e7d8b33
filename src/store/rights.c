/* Tells a role that may edit history from one that may only add to it. */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/syscache.h"

#include "catalog.h"
#include "store/db.h"
#include "store/rights.h"

typedef struct PushGrant
{
	Datum suite; /* 0 for any */
} PushGrant;

static const Layout grant_layout = LAYOUT(PushGrant, FIELD(PushGrant, suite, TEXTOID));

static Oid
StoreOwner(void)
{
	Oid table = ExtensionRelation("benchlog_part");
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for relation %u", table);
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return owner;
}

/* An error restores the role too. */
void
StartWriting(const Rights *rights)
{
	if (!rights->may_edit)
		SetUserIdAndSecContext(StoreOwner(), rights->security_context |
												 SECURITY_LOCAL_USERID_CHANGE |
												 SECURITY_RESTRICTED_OPERATION);
}

void
StopWriting(const Rights *rights)
{
	SetUserIdAndSecContext(rights->role, rights->security_context);
}

Rights
FindRights(void)
{
	static DbQuery find = {
		.sql =
			"SELECT suite FROM benchlog_internal.pusher JOIN pg_roles ON rolname = role,"
			" unnest(coalesce(suites, '{NULL}')) AS suite WHERE pg_has_role($1::oid, oid, 'USAGE')",
		.result = &grant_layout};
	Rights rights = {0};

	GetUserIdAndSecContext(&rights.role, &rights.security_context);
	rights.may_edit = pg_class_aclcheck(ExtensionRelation("benchlog_part"), rights.role,
										ACL_INSERT) == ACLCHECK_OK;
	if (rights.may_edit)
		return rights;

	StartWriting(&rights);
	rights.grants = RunQuery(&find, NIL, IdArgument(rights.role));
	StopWriting(&rights);
	if (rights.grants == NIL)
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("permission denied for role \"%s\" to load results",
							   GetUserNameFromId(rights.role, false)),
						errhint("benchlog_grant_push(role) lets a role add results.")));
	return rights;
}

void
CheckMayLoadSuite(const Rights *rights, Datum suite)
{
	StringInfoData allowed;
	ListCell *cell;

	if (rights->may_edit)
		return;
	initStringInfo(&allowed);
	foreach(cell, rights->grants)
	{
		Datum granted = ((PushGrant *) lfirst(cell))->suite;

		if (granted == 0 || SameBytes(granted, suite))
			return;
		appendStringInfo(&allowed, "%s\"%s\"", allowed.len ? ", " : "",
						 ServerString(StringOrNull(granted)));
	}
	ereport(ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("permission denied for role \"%s\" to load into suite \"%s\"",
					GetUserNameFromId(rights->role, false), ServerString(StringOrNull(suite))),
			 errdetail("It may load into %s.", allowed.data),
			 errhint("Give the label suite. Without it, the suite is the log's format.")));
}
