/* benchlog check: a gate for CI. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check_output.h"
#include "command.h"
#include "git.h"

static const char help[] =
	"Usage:\n"
	"  benchlog check --baseline branch=main --contender commit=COMMIT [OPTION]...\n"
	"\n"
	"Options:\n"
	"  -b, --baseline=KEY=VALUE   a label of the runs to compare with; may be repeated\n"
	"  -c, --contender=KEY=VALUE  a label of the runs to judge; may be repeated\n"
	"      --git                  judge the commit that \"push --git\" would name\n"
	"      --min-size=SIZE        ignore smaller changes, as in 5% (default: 2%)\n"
	"      --format=FORMAT        text (default), markdown or json\n"
	"      --all                  list every series, however many\n"
	"\n"
	"Exit status:\n"
	"  0  nothing got worse                 2  wrong usage, or an error from the server\n"
	"  1  a regression or a missing result  3  nothing to compare\n";

enum
{
	OPTION_GIT = FIRST_OWN_OPTION,
	OPTION_MIN_SIZE,
	OPTION_FORMAT,
	OPTION_ALL
};

static const struct option options[] = {{"baseline", required_argument, NULL, 'b'},
										{"contender", required_argument, NULL, 'c'},
										{"git", no_argument, NULL, OPTION_GIT},
										{"min-size", required_argument, NULL, OPTION_MIN_SIZE},
										{"format", required_argument, NULL, OPTION_FORMAT},
										{"all", no_argument, NULL, OPTION_ALL},
										COMMON_OPTIONS};

typedef struct Check
{
	Comparison comparison;
	PrintComparison print;
	bool all;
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

/* A bare 5 would be 500% to the server, and the gate would let everything through. */
static char *
ReadMinSize(const char *text)
{
	char *end;
	double size = strtod(text, &end);
	bool is_percent = strcmp(end, "%") == 0;

	if (end == text || !isfinite(size) || size < 0 || !(is_percent || (*end == '\0' && size < 1)))
		UsageError("--min-size is written as 5%% or 0.05, not \"%s\"", text);
	return Format("%.15g", is_percent ? size / 100 : size);
}

static void
ReadOptions(Check *check, int argc, char **argv)
{
	Comparison *comparison = &check->comparison;
	bool use_git = false;

	for (int option; (option = NextOption(argc, argv)) != -1;)
	{
		if (option == 'b')
			AddLabelArgument(&comparison->baseline, optarg);
		else if (option == 'c')
			AddLabelArgument(&comparison->contender, optarg);
		else if (option == OPTION_GIT)
			use_git = true;
		else if (option == OPTION_MIN_SIZE)
			comparison->min_size = ReadMinSize(optarg);
		else if (option == OPTION_FORMAT)
			check->print = ReadFormat(optarg);
		else if (option == OPTION_ALL)
			check->all = true;
	}
	if (optind < argc)
		UsageError("unexpected \"%s\"; each label needs its own --baseline or --contender",
				   argv[optind]);
	if (comparison->baseline.count == 0)
		UsageError("no baseline given, such as --baseline branch=main");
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
	check.print(&check.comparison, check.all);
	return ExitStatusOf(&check.comparison);
}

const Command check_command = {"check", "compares two sets of runs, and fails on a regression",
							   help,	options,
							   "b:c:",	RunCheck};
