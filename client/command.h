#ifndef BENCHLOG_CLIENT_COMMAND_H
#define BENCHLOG_CLIENT_COMMAND_H

#include <getopt.h>

#include "buffer.h"

#ifndef COMMAND_VERSION
#define COMMAND_VERSION "0"
#endif

/* Exit codes, beside EXIT_SUCCESS. docs/command.md states them too. */
#define EXIT_FINDING 1 /* a log or command failed, or a benchmark regressed or is missing */
#define EXIT_TROUBLE 2 /* the command could not do its work */
#define EXIT_NOTHING 3 /* there was nothing to store or to compare */
#define EXIT_SUSPECT 4 /* a benchmark looks worse, and another run will tell */

/* A subcommand. Define one in a file of its own, and add it to COMMANDS in main.c. */
typedef struct Command
{
	const char *name;
	const char *summary;
	const char *help;			  /* all but the connection options */
	const struct option *options; /* ends with COMMON_OPTIONS */
	const char *letters;		  /* its own short options, as for getopt */
	int (*run)(int argc, char **argv);
} Command;

/* For the values of long options that have no letter. These belong to several subcommands. */
enum
{
	OPTION_HELP = 256,
	OPTION_GIT,
	OPTION_FORMAT,
	OPTION_ENCODING,
	OPTION_PATH_PATTERN,
	OPTION_NAME,
	OPTION_MIN_SIZE,
	OPTION_THRESHOLD,
	OPTION_IGNORE,
	OPTION_ALLOW_MISSING,
	OPTION_ALL,
	FIRST_OWN_OPTION
};

/* clang-format off */
#define COMMON_OPTIONS \
	{"dbname", required_argument, NULL, 'd'}, \
	{"host", required_argument, NULL, 'h'}, \
	{"port", required_argument, NULL, 'p'}, \
	{"username", required_argument, NULL, 'U'}, \
	{"no-password", no_argument, NULL, 'w'}, \
	{"help", no_argument, NULL, OPTION_HELP}, \
	{0}
/* clang-format on */

extern int NextOption(int argc, char **argv);
extern _Noreturn void UsageError(const char *format, ...) PRINTF_LIKE(1);

#endif
