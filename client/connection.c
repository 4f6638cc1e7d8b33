/*
 * The one connection to the server: opening it as psql does, queries, errors and Ctrl-C.
 *
 * A pooler may give each message to another session, so a message carries its own settings, ends
 * its own transactions, and leaves nothing behind.
 */
#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "connection.h"
#include "messages.h"
#include "signals.h"
#include "text.h"

const char connection_help[] =
	"Connection options (the PG* variables and ~/.pgpass work as for psql):\n"
	"  -d, --dbname=DBNAME      database name, connection string or URI\n"
	"  -h, --host=HOST          server host or socket directory\n"
	"  -p, --port=PORT          server port\n"
	"  -U, --username=NAME      database user\n"
	"  -w, --no-password        never ask for a password\n";

#define LOCAL_SETTINGS \
	"SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL client_min_messages = notice;" \
	" SET LOCAL extra_float_digits = 1; SET LOCAL jit = off; "

/* libpq would copy a large value whole. */
#define PIECE_SIZE ((size_t) 64 * 1024)

/* A connection string in dbname overrides the settings before it. */
enum
{
	HOST,
	PORT,
	USER,
	PASSWORD,
	DBNAME,
	ENCODING,
	APPLICATION,
	SETTING_COUNT
};

static const char *const keywords[SETTING_COUNT + 1] = {
	"host", "port", "user", "password", "dbname", "client_encoding", "fallback_application_name"};
static const char *settings[SETTING_COUNT + 1] = {[ENCODING] = "UTF8", [APPLICATION] = "benchlog"};
static bool may_prompt = true;

static PGconn *connection;
static PGcancel *volatile cancel;
static char *schema;

bool
SetConnectionOption(int option, const char *value)
{
	if (option == 'd')
		settings[DBNAME] = value;
	else if (option == 'h')
		settings[HOST] = value;
	else if (option == 'p')
		settings[PORT] = value;
	else if (option == 'U')
		settings[USER] = value;
	else if (option == 'w')
		may_prompt = false;
	else
		return false;
	return true;
}

/* The lines after the first are details. libpq indents them with a tab. */
static void
SayLines(const char *level, const char *text)
{
	char *lines = Format("%s", text);

	for (char *line = strtok(lines, "\n\t"); line; line = strtok(NULL, "\n\t"))
	{
		Say(level, "%s", line);
		level = "detail";
	}
	free(lines);
}

static _Noreturn void
FailWithLibpqMessage(void)
{
	SayLines("error", PQerrorMessage(connection));
	exit(EXIT_TROUBLE);
}

/* The server writes "format => 'table'" for what is "--format table" here. */
static void
SayHintWithOptions(const char *hint)
{
	Buffer said = {0};

	for (const char *arrow; (arrow = strstr(hint, " => '")) != NULL;)
	{
		const char *space = memrchr(hint, ' ', arrow - hint);
		const char *name = space ? space + 1 : hint;
		const char *value = arrow + strlen(" => '");
		const char *end = strchrnul(value, '\'');

		AppendFormat(&said, "%.*s--%.*s %.*s", (int) (name - hint), hint, (int) (arrow - name),
					 name, (int) (end - value), value);
		hint = end + (*end != '\0');
	}
	Append(&said, hint);
	Say("hint", "%s", said.data);
	free(said.data);
}

/* A hint is given once, however many logs earn it. */
static void
SayServerMessage(const char *level, const PGresult *result)
{
	static Buffer hints_given;
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	Say(level, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
	if (detail)
		SayLines("detail", detail);
	if (hint && !(hints_given.data && strstr(hints_given.data, hint)))
	{
		SayHintWithOptions(hint);
		Append(&hints_given, hint);
	}
}

static bool
HasSqlstate(const PGresult *result, const char *wanted)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	return sqlstate && strcmp(sqlstate, wanted) == 0;
}

/* A notice of plain success gives counts, which the command reads as rows. */
static void
ReceiveNotice(void *unused, const PGresult *notice)
{
	const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);

	if (severity == NULL || strcmp(severity, "NOTICE") != 0)
		SayServerMessage("warning", notice);
	else if (!HasSqlstate(notice, "00000"))
		SayServerMessage("note", notice);
}

static PGresult *
CheckResult(PGresult *result)
{
	if (PQresultStatus(result) != PGRES_FATAL_ERROR)
		return result;
	if (PQresultErrorField(result, PG_DIAG_SQLSTATE) == NULL)
		FailWithLibpqMessage();
	SayServerMessage("error", result);
	if (HasSqlstate(result, "42501"))
		Say("hint",
			"benchlog_grant_read(role) lets a role read, and benchlog_grant_push(role) push.");
	exit(EXIT_TROUBLE);
}

static void
AppendLiteral(Buffer *sql, const char *value)
{
	char *literal = value ? PQescapeLiteral(connection, value, strlen(value)) : NULL;

	if (value && literal == NULL)
		FailWithLibpqMessage();
	Append(sql, literal ? literal : "NULL");
	PQfreemem(literal);
}

/* A message of several statements cannot have parameters, so they become literals. */
static void
AppendStatement(Buffer *sql, const char *statement, const char *const *parameters)
{
	Append(sql, LOCAL_SETTINGS);
	for (const char *p = statement; *p; p++)
	{
		if (p[0] == '@' && p[1] == '.')
			Append(sql, schema);
		else if (parameters && p[0] == '$' && isdigit((unsigned char) p[1]))
			AppendLiteral(sql, parameters[*++p - '1']);
		else
			AppendBytes(sql, p, 1);
	}
}

static PGresult *
Execute(Buffer *sql)
{
	PGresult *result = PQexec(connection, sql->data);

	free(sql->data);
	return CheckResult(result);
}

PGresult *
QueryList(const char *const *sql_and_parameters)
{
	Buffer sql = {0};

	AppendStatement(&sql, sql_and_parameters[0], sql_and_parameters + 1);
	return Execute(&sql);
}

/* The COMMIT is sent ahead, so the server never waits for us while it holds the store's locks. */
void
StartCopy(const char *copy, const char *query_after)
{
	Buffer sql = {0};

	Append(&sql, "BEGIN ISOLATION LEVEL READ COMMITTED; ");
	AppendStatement(&sql, copy, NULL);
	Append(&sql, "; COMMIT; ");
	if (query_after)
		AppendStatement(&sql, query_after, NULL);
	PQclear(Execute(&sql));
}

void
SendCopyData(const void *bytes, size_t len)
{
	for (size_t sent = 0; sent < len; sent += PIECE_SIZE)
	{
		if (PQputCopyData(connection, (const char *) bytes + sent,
						  (int) (len - sent < PIECE_SIZE ? len - sent : PIECE_SIZE)) != 1)
		{
			CheckResult(PQgetResult(connection));
			Fatal("the connection to the server was lost");
		}
	}
}

PGresult *
FinishCopy(void)
{
	PGresult *last = NULL;

	if (PQputCopyEnd(connection, NULL) != 1)
		FailWithLibpqMessage();
	for (PGresult *result; (result = PQgetResult(connection)) != NULL; last = CheckResult(result))
		PQclear(last);
	return last;
}

/* A busy server would not notice that we are gone, and would keep its locks. */
static void
CancelAndDie(int signal_number, siginfo_t *sender, void *context)
{
	char error[256];

	if (cancel)
		PQcancel(cancel, error, sizeof(error));
	raise(signal_number);
}

static void
FindExtension(void)
{
	PGresult *result =
		Query("SELECT extnamespace::regnamespace, extversion,"
			  " string_to_array(extversion, '.')::int[] < string_to_array($1, '.')::int[]"
			  " FROM pg_extension WHERE extname = 'benchlog'",
			  COMMAND_VERSION);

	if (PQntuples(result) == 0)
	{
		Say("error", "database \"%s\" does not have the benchlog extension", PQdb(connection));
		Say("hint", "Name another database with -d, or run CREATE EXTENSION benchlog in this one.");
		exit(EXIT_TROUBLE);
	}
	if (*PQgetvalue(result, 0, 2) == 't')
	{
		Say("error", "database \"%s\" has benchlog %s, and this command needs %s or later",
			PQdb(connection), PQgetvalue(result, 0, 1), COMMAND_VERSION);
		Say("hint", "Install it on the server, and run ALTER EXTENSION benchlog UPDATE.");
		exit(EXIT_TROUBLE);
	}
	free(schema);
	schema = Format("%s", PQgetvalue(result, 0, 0));
	PQclear(result);
}

/* Text is UTF-8 both ways. */
void
Connect(void)
{
	connection = PQconnectdbParams(keywords, settings, true);
	if (PQstatus(connection) != CONNECTION_OK && PQconnectionNeedsPassword(connection) &&
		may_prompt && isatty(STDERR_FILENO))
	{
		char *prompt = Format("Password for user %s: ", PQuser(connection));

		settings[PASSWORD] = getpass(prompt);
		free(prompt);
		PQfinish(connection);
		connection = PQconnectdbParams(keywords, settings, true);
	}
	if (PQstatus(connection) != CONNECTION_OK)
		FailWithLibpqMessage();

	PQsetNoticeReceiver(connection, ReceiveNotice, NULL);
	cancel = PQgetCancel(connection);
	CatchStopSignals(CancelAndDie);
	FindExtension();
}

void
Disconnect(void)
{
	PGcancel *stale = cancel;

	cancel = NULL;
	PQfreeCancel(stale);
	PQfinish(connection);
	connection = NULL;
}

/* Asks the server, once for each character. No COPY may be in progress. */
static bool
DatabaseHas(const char *character)
{
	static Buffer present;
	static Buffer absent;
	PGresult *result;

	if (character[1] == '\0' ||
		strcmp(PQparameterStatus(connection, "server_encoding"), "UTF8") == 0)
		return true;
	Append(&present, "");
	Append(&absent, "");
	if (!strstr(present.data, character) && !strstr(absent.data, character))
	{
		result = PQexecParams(connection, "SELECT $1::pg_catalog.text", 1, NULL, &character, NULL,
							  NULL, 0);
		Append(PQresultStatus(result) == PGRES_TUPLES_OK ? &present : &absent, character);
		PQclear(result);
	}
	return strstr(present.data, character) != NULL;
}

/* A file's name as the server would store it, had it listed the file. */
char *
StorableName(const char *bytes)
{
	Buffer name = {0};

	AppendEscaped(&name, bytes, DatabaseHas);
	return name.data;
}
