/* IMPORT FOREIGN SCHEMA: a table for each format, one of measurements and one of files. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "catalog.h"
#include "fdw/fdw.h"
#include "reader/list.h"
#include "tables/table.h"
#include "input/server_text.h"

#define SCHEMA_NAME "benchlog"

static const char *const import_options[] = {"path",   "encoding",	   "strict",
											 "prefix", "path_pattern", NULL};

typedef struct Import
{
	ImportForeignSchemaStmt *statement;
	ForeignServer *server;
	const char *prefix;
	List *options; /* those that every table gets */
	List *names;   /* of the tables on offer */
	List *commands;
} Import;

static DefElem *
Option(const char *name, const char *value)
{
	return makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1);
}

/* The relation behind the SQL type of such rows, or InvalidOid. */
static Oid
RowTypeOf(const RowShape *shape)
{
	if (shape->measurements)
		return ExtensionRelation("benchlog_measurement");
	return shape->format ? ExtensionRelation(psprintf("%s_row", shape->format->name)) : InvalidOid;
}

/* The columns in the order that the table's read function gives them, and then the rest. */
static List *
OrderedColumns(const LogTable *table)
{
	Oid row_type = RowTypeOf(table->rows);
	List *offered = OfferedColumns(table);
	List *ordered = NIL;
	const char *name;

	for (AttrNumber i = 1; (name = get_attname(row_type, i, true)) != NULL; i++)
	{
		int column = FindShapeColumn(table->rows, name);

		if (column >= 0)
			ordered = lappend(ordered, unconstify(Column *, &table->rows->columns[column]));
	}
	return list_concat_unique_ptr(ordered, offered);
}

static char *
ColumnDefinitions(List *options)
{
	List *columns = OrderedColumns(DescribeLogTable(ParseTableOptions(options)));
	List *definitions = NIL;
	ListCell *cell;

	foreach(cell, columns)
	{
		const Column *column = lfirst(cell);

		definitions = lappend(definitions, psprintf("%s %s", quote_identifier(column->name),
													format_type_be_qualified(column->type)));
	}
	return JoinNames(definitions);
}

static char *
OptionDefinitions(List *options)
{
	List *definitions = NIL;
	ListCell *cell;

	foreach(cell, options)
	{
		DefElem *option = lfirst(cell);

		definitions = lappend(definitions, psprintf("%s %s", quote_identifier(option->defname),
													quote_literal_cstr(defGetString(option))));
	}
	return JoinNames(definitions);
}

/* Repeating an import adds what is missing, but a table that reads something else is in the way. */
static bool
WasImported(const Import *import, const char *name, List *options)
{
	Oid oid = get_relname_relid(name, get_namespace_oid(import->statement->local_schema, false));
	const ForeignTable *table;

	if (!OidIsValid(oid))
		return false;
	table = get_rel_relkind(oid) == RELKIND_FOREIGN_TABLE ? GetForeignTable(oid) : NULL;
	if (table == NULL || table->serverid != import->server->serverid ||
		list_difference(options, table->options) != NIL)
		ereport(
			ERROR,
			(errcode(ERRCODE_DUPLICATE_TABLE), errmsg("relation \"%s\" already exists", name),
			 errdetail("It is not a foreign table with this server and these options."),
			 errhint(
				 "Import into another schema, give the option \"prefix\", or leave it out with EXCEPT.")));
	return true;
}

static bool
IsOffered(const Import *import, const char *name)
{
	ListCell *cell;

	foreach(cell, import->names)
	{
		if (strcmp(lfirst(cell), name) == 0)
			return true;
	}
	return false;
}

static void
OfferTable(Import *import, const char *base_name, List *own_options)
{
	char *name = psprintf("%s%s", import->prefix, base_name);
	List *options = list_concat_copy(import->options, own_options);

	/* A user's format may be called "files" or "measurements". */
	while (IsOffered(import, name))
		name = psprintf("%s_", name);
	import->names = lappend(import->names, name);
	if (!IsImportableForeignTable(name, import->statement))
		return;
	if (strlen(name) >= NAMEDATALEN)
		ereport(ERROR,
				(errcode(ERRCODE_NAME_TOO_LONG), errmsg("table name \"%s\" is too long", name),
				 errhint("Give a shorter prefix.")));
	if (!WasImported(import, name, options))
		import->commands = lappend(import->commands,
								   psprintf("CREATE FOREIGN TABLE %s (%s) SERVER %s OPTIONS (%s)",
											quote_identifier(name), ColumnDefinitions(options),
											quote_identifier(import->server->servername),
											OptionDefinitions(options)));
}

/* The server would pass over a misspelt name in silence. */
static void
CheckListedNames(const Import *import)
{
	ListCell *cell;

	foreach(cell, import->statement->table_list)
	{
		const char *name = lfirst_node(RangeVar, cell)->relname;

		if (!IsOffered(import, name))
			ereport(ERROR, (errcode(ERRCODE_FDW_TABLE_NOT_FOUND),
							errmsg("there is no table \"%s\" to import", name),
							errhint("The tables are: %s.", JoinNames(import->names))));
	}
}

static void
ReadImportOptions(Import *import)
{
	ListCell *cell;

	CheckOptionNames(import->statement->options, import_options);
	foreach(cell, import->statement->options)
	{
		DefElem *option = lfirst(cell);

		if (strcmp(option->defname, "prefix") == 0)
			import->prefix = defGetString(option);
		else
			import->options = lappend(import->options, option);
	}

	/* A mistyped path is better found now than after thirty tables have been made. */
	CheckMayReadServerFiles();
	NewFileQueue(ParseTableOptions(import->options).path);
}

static List *
ImportSchema(ImportForeignSchemaStmt *statement, Oid server)
{
	Import import = {.statement = statement, .server = GetForeignServer(server), .prefix = ""};
	List *formats = ListFormats();
	ListCell *cell;

	if (strcmp(statement->remote_schema, SCHEMA_NAME) != 0)
		ereport(ERROR,
				(errcode(ERRCODE_FDW_SCHEMA_NOT_FOUND),
				 errmsg("there is no foreign schema \"%s\"", statement->remote_schema),
				 errhint("Import \"" SCHEMA_NAME "\", and name the logs in the option \"path\".")));
	ReadImportOptions(&import);

	OfferTable(&import, "measurements", NIL);
	OfferTable(&import, "files", list_make1(Option("rows", "files")));
	foreach(cell, formats)
	{
		const char *name = ServerString(((Format *) lfirst(cell))->name);

		/* The format "table" is never detected, so its foreign table would be empty. */
		if (lfirst(cell) != &table_format)
			OfferTable(&import, name, list_make2(Option("format", name), Option("detect", "true")));
	}
	CheckListedNames(&import);
	return import.commands;
}

void
SetImportCallbacks(FdwRoutine *routine)
{
	routine->ImportForeignSchema = ImportSchema;
}
