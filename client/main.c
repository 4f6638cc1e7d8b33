/* The benchlog command: finds the subcommand, and handles the options that all of them have. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "connection.h"
#include "messages.h"

#define COMMANDS(X) \
	X(push_command) \
	X(check_command) \
	X(run_command) \
	X(report_command)

#define DECLARE(name) extern const Command name;
#define ADDRESS(name) &name,
COMMANDS(DECLARE)
static const Command *const commands[] = {COMMANDS(ADDRESS)};

static const Command *command;

static _Noreturn void
ExitWithHelpHint(void)
{
	Say("hint", "Try \"benchlog %s%s--help\".", command ? command->name : "", command ? " " : "");
	exit(EXIT_TROUBLE);
}

void
UsageError(const char *format, ...)
{
	Buffer text = {0};
	va_list arguments;

	va_start(arguments, format);
	AppendFormatList(&text, format, arguments);
	va_end(arguments);
	Say("error", "%s", text.data);
	ExitWithHelpHint();
}

/* As getopt_long, but returns only the subcommand's own options. */
int
NextOption(int argc, char **argv)
{
	char *letters = Format("%sd:h:p:U:w", command->letters ? command->letters : "");
	int option;

	do
		option = getopt_long(argc, argv, letters, command->options, NULL);
	while (SetConnectionOption(option, optarg));
	free(letters);

	if (option == '?')
		ExitWithHelpHint();
	if (option == OPTION_HELP)
	{
		printf("benchlog %s %s.\n\n%s\n%s", command->name, command->summary, command->help,
			   connection_help);
		exit(EXIT_SUCCESS);
	}
	return option;
}

static void
PrintHelp(void)
{
	puts(
		"benchlog works with the benchmark results in a PostgreSQL database.\n\n"
		"Usage:\n  benchlog COMMAND [OPTION]...\n  benchlog COMMAND --help\n  benchlog --version\n\n"
		"Commands:");
	for (size_t i = 0; i < lengthof(commands); i++)
		printf("  %-8s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nExample:\n"
		 "  benchlog push logs/\n"
		 "  benchlog report -o report.html");
}

static int
RunCommand(int argc, char **argv)
{
	for (size_t i = 0; i < lengthof(commands); i++)
	{
		if (strcmp(argv[0], commands[i]->name) != 0)
			continue;
		command = commands[i];
		argv[0] = "benchlog: error"; /* getopt starts its messages with this */
		return command->run(argc, argv);
	}
	if (argv[0][0] == '-')
		UsageError("the command must come before \"%s\"", argv[0]);
	UsageError("unknown command \"%s\"", argv[0]);
}

int
main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	if (argc < 2)
		UsageError("no command given");
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-?") == 0)
		PrintHelp();
	else if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
		puts("benchlog " COMMAND_VERSION);
	else
		status = RunCommand(argc - 1, argv + 1);

	/* Before anything else can change errno. */
	if (fflush(stdout) != 0 || ferror(stdout))
		Fatal("could not write the output: %s", strerror(errno));
	Disconnect();
	return status;
}
