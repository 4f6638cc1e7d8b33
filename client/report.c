/* benchlog report: writes the page that benchlog_report makes. */
#include <stdlib.h>

#include "command.h"
#include "connection.h"
#include "labels.h"
#include "output.h"

static const char help[] =
	"Usage:\n"
	"  benchlog report [OPTION]...\n"
	"\n"
	"Options:\n"
	"  -o, --output=FILE      write to this file (default: standard output)\n"
	"  -l, --label=KEY=VALUE  show only this suite, testbed or branch; may be repeated\n"
	"      --repository=URL   link commits to this repository's web pages\n"
	"      --base-url=URL     has no effect: the page holds its libraries\n"
	"\n"
	"Example:\n"
	"  benchlog report --label suite=torchbench -o report.html\n"
	"\n"
	"Exit status:\n"
	"  0  the page is written  2  it is not, and an existing file is left as it was\n";

enum
{
	OPTION_REPOSITORY = FIRST_OWN_OPTION,
	OPTION_BASE_URL
};

static const struct option options[] = {{"output", required_argument, NULL, 'o'},
										{"label", required_argument, NULL, 'l'},
										{"repository", required_argument, NULL, OPTION_REPOSITORY},
										{"base-url", required_argument, NULL, OPTION_BASE_URL},
										COMMON_OPTIONS};

typedef struct Report
{
	const char *path;
	Labels labels;
	const char *repository;
} Report;

static void
ReadOptions(Report *report, int argc, char **argv)
{
	for (int option; (option = NextOption(argc, argv)) != -1;)
	{
		if (*optarg == '\0')
			UsageError("an option's value is empty");
		if (option == 'o')
			report->path = optarg;
		else if (option == 'l')
			AddLabelArgument(&report->labels, optarg);
		else if (option == OPTION_REPOSITORY)
			report->repository = optarg;
	}
	if (optind < argc)
		UsageError("unexpected \"%s\"; name the file with -o", argv[optind]);
}

static int
RunReport(int argc, char **argv)
{
	static Report report = {.path = "-"};
	PGresult *page;
	char *labels;

	ReadOptions(&report, argc, argv);
	labels = LabelsAsJson(&report.labels);
	Connect();
	page = Query("SELECT @.benchlog_report($1, repository => $2)", labels, report.repository);
	WriteOutput(report.path, PQgetvalue(page, 0, 0));
	PQclear(page);
	free(labels);
	return EXIT_SUCCESS;
}

const Command report_command = {
	"report", "writes a web page for exploring the store", help, options, "o:l:", RunReport};
