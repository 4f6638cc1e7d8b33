/* benchlog check: a gate for CI. */
#include <string.h>

#include "check_output.h"
#include "checkout.h"

static const char help[] =
	"Usage:\n"
	"  benchlog check --baseline KEY=VALUE {--git | --contender KEY=VALUE} [OPTION]...\n"
	"\n"
	"Options:\n"
	"  -c, --contender=KEY=VALUE a label, parameter or host to judge; may be repeated\n"
	"      --git                 judge the commit that \"push --git\" would name\n" COMPARISON_HELP
	"      --format=FORMAT       text (default), markdown or json\n"
	"\n"
	"Examples:\n"
	"  benchlog check --baseline branch=main --git --format markdown\n"
	"  benchlog check --baseline world_size=8 --contender world_size=16\n"
	"\n"
	"Exit status:\n"
	"  0  nothing got worse                         3  nothing to compare\n"
	"  1  a regression or a missing result          4  suspect: run the benchmarks again\n"
	"  2  wrong usage, or an error from the server\n";

static const struct option options[] = {{"contender", required_argument, NULL, 'c'},
										{"git", no_argument, NULL, OPTION_GIT},
										{"format", required_argument, NULL, OPTION_FORMAT},
										COMPARISON_OPTIONS,
										COMMON_OPTIONS};

typedef struct Check
{
	Comparison comparison;
	PrintComparison print;
} Check;

static PrintComparison
ReadFormat(const char *name)
{
	if (strcmp(name, "text") == 0)
		return PrintAsText;
	if (strcmp(name, "markdown") == 0)
		return PrintAsMarkdown;
	if (strcmp(name, "json") == 0)
		return PrintAsJson;
	UsageError("--format is text, markdown or json, not \"%s\"", name);
}

static void
ReadOptions(Check *check, int argc, char **argv)
{
	Comparison *comparison = &check->comparison;
	bool use_git = false;

	for (int option; (option = NextOption(argc, argv)) != -1;)
	{
		if (option == 'c')
			AddLabelArgument(&comparison->contender, optarg);
		else if (option == OPTION_GIT)
			use_git = true;
		else if (option == OPTION_FORMAT)
			check->print = ReadFormat(optarg);
		else
			SetComparisonOption(comparison, option, optarg);
	}
	if (optind < argc)
		UsageError("unexpected \"%s\"; each label needs its own --baseline or --contender",
				   argv[optind]);
	RequireBaseline(comparison);
	if (use_git)
		AddCommitLabel(&comparison->contender);
	if (comparison->contender.count == 0)
		UsageError("no contender given, such as --contender commit=1a2b3c4 or --git");
}

static int
RunCheck(int argc, char **argv)
{
	static Check check = {.print = PrintAsText};

	ReadOptions(&check, argc, argv);
	Connect();
	Compare(&check.comparison);
	check.print(&check.comparison);
	return ExitStatusOf(&check.comparison);
}

const Command check_command = {"check", "compares two sets of runs, and fails on a regression",
							   help,	options,
							   "b:c:",	RunCheck};
