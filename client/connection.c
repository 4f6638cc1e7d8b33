/* The one connection to the server: opening it as psql does, queries, errors and Ctrl-C. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "connection.h"
#include "messages.h"
#include "text.h"

const char connection_help[] =
	"Connection options (the PG* variables and ~/.pgpass work as for psql):\n"
	"  -d, --dbname=DBNAME      database name, connection string or URI\n"
	"  -h, --host=HOST          server host or socket directory\n"
	"  -p, --port=PORT          server port\n"
	"  -U, --username=NAME      database user\n"
	"  -w, --no-password        never ask for a password\n";

/* What a connection string in dbname says overrides the settings before it. */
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
static PGcancel *cancel;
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

/* libpq's own messages run over several lines. */
static _Noreturn void
FailWithLibpqMessage(void)
{
	const char *level = "error";
	char *message = Format("%s", PQerrorMessage(connection));

	for (char *line = strtok(message, "\n\t"); line; line = strtok(NULL, "\n\t"))
	{
		Say(level, "%s", line);
		level = "detail";
	}
	exit(EXIT_TROUBLE);
}

/* A hint is given once, however many logs earn it. */
void
SayServerMessage(const char *level, const PGresult *result)
{
	static Buffer hints_given;
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	Say(level, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
	if (detail)
		Say("detail", "%s", detail);
	if (hint && !(hints_given.data && strstr(hints_given.data, hint)))
	{
		Say("hint", "%s", hint);
		Append(&hints_given, hint);
	}
}

static void
ReceiveNotice(void *unused, const PGresult *notice)
{
	SayServerMessage("warning", notice);
}

PGresult *
CheckResult(PGresult *result)
{
	const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (PQresultStatus(result) != PGRES_FATAL_ERROR)
		return result;
	if (sqlstate == NULL)
		FailWithLibpqMessage();
	SayServerMessage("error", result);
	if (strcmp(sqlstate, "42501") == 0)
		Say("hint",
			"benchlog_grant_read(role) lets a role read, and benchlog_grant_load(role) push.");
	exit(EXIT_TROUBLE);
}

PGresult *
QueryList(const char *const *sql_and_parameters, int parameter_count)
{
	const char *rest = sql_and_parameters[0];
	Buffer sql = {0};
	PGresult *result;

	for (const char *mark; (mark = strstr(rest, "@.")) != NULL; rest = mark + 1)
		AppendFormat(&sql, "%.*s%s", (int) (mark - rest), rest, schema);
	Append(&sql, rest);
	result = PQexecParams(connection, sql.data, parameter_count, NULL, sql_and_parameters + 1, NULL,
						  NULL, 0);
	free(sql.data);
	return CheckResult(result);
}

/* A busy server would not notice that we are gone, and would keep its locks. */
static void
CancelAndDie(int signal_number)
{
	char error[256];

	PQcancel(cancel, error, sizeof(error));
	raise(signal_number);
}

static void
CancelOnSignals(void)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
	struct sigaction action = {.sa_handler = CancelAndDie, .sa_flags = SA_RESETHAND | SA_NODEFER};
	struct sigaction inherited;

	cancel = PQgetCancel(connection);
	for (size_t i = 0; i < lengthof(signals); i++)
	{
		/* nohup has set one to be ignored. */
		if (sigaction(signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
			sigaction(signals[i], &action, NULL);
	}
}

static void
FindExtension(void)
{
	PGresult *result = Query("SELECT extnamespace::regnamespace FROM pg_extension"
							 " WHERE extname = 'benchlog'");

	if (PQntuples(result) == 0)
	{
		Say("error", "database \"%s\" does not have the benchlog extension", PQdb(connection));
		Say("hint", "Name another database with -d, or run CREATE EXTENSION benchlog in this one.");
		exit(EXIT_TROUBLE);
	}
	schema = Format("%s", PQgetvalue(result, 0, 0));
	PQclear(result);
}

/* Text is UTF-8 both ways, and only pg_catalog is on the search path. */
PGconn *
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
	CancelOnSignals();
	PQclear(CheckResult(PQexec(
		connection, "SET search_path = pg_catalog, pg_temp; SET client_min_messages = notice;"
					"SET extra_float_digits = 1; SET jit = off")));
	FindExtension();
	return connection;
}

void
Disconnect(void)
{
	PQfinish(connection);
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
		result = PQexecParams(connection, "SELECT $1::text", 1, NULL, &character, NULL, NULL, 0);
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
