/* benchlog run: measures, pushes and checks, and measures again while something is suspect. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check_output.h"
#include "messages.h"
#include "process.h"
#include "upload.h"

#define DEFAULT_MAX_RUNS 3

static const char help[] =
	"Usage:\n"
	"  benchlog run [OPTION]... -- COMMAND [ARGUMENT]...\n"
	"\n"
	"Shows and pushes what the command prints. With a baseline, it then checks the results,\n"
	"and runs the command again while something is suspect.\n"
	"\n"
	"Options for pushing:\n" UPLOAD_HELP
	"      --name=NAME           the file name to give to the output (default: COMMAND.log)\n"
	"      --logs=PATH           push what the command writes to this file or folder instead\n"
	"\n"
	"Options for checking:\n" COMPARISON_HELP
	"      --max-runs=N          run the command at most this often (default: 3)\n"
	"\n"
	"Example:\n"
	"  benchlog run --git --baseline branch=main -- go test -bench .\n"
	"\n"
	"Exit status:\n"
	"  0  stored, and nothing got worse            3  no result, or nothing to compare\n"
	"  1  the command, a log or the check failed   4  still suspect after the last run\n"
	"  2  wrong usage, or an error from the server\n";

enum
{
	OPTION_LOGS = FIRST_OWN_OPTION,
	OPTION_MAX_RUNS
};

static const struct option options[] = {UPLOAD_OPTIONS,
										COMPARISON_OPTIONS,
										{"logs", required_argument, NULL, OPTION_LOGS},
										{"max-runs", required_argument, NULL, OPTION_MAX_RUNS},
										COMMON_OPTIONS};

typedef struct Runner
{
	char **words;
	UploadOptions upload;
	Comparison comparison;
	int max_runs;
	const char **logs;
	size_t log_count;
	const char *stream_name; /* NULL with --logs */
} Runner;

static int
ReadMaxRuns(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (*end != '\0' || count < 1 || count > INT_MAX)
		UsageError("--max-runs is a whole number from 1, not \"%s\"", text);
	return (int) count;
}

static void
ReadOptions(Runner *runner, int argc, char **argv)
{
	bool checks = false;

	for (int option; (option = NextOption(argc, argv)) != -1;)
	{
		if ((option == OPTION_LOGS || option == OPTION_NAME) && *optarg == '\0')
			UsageError("the value of --%s is empty", option == OPTION_LOGS ? "logs" : "name");
		if (option == OPTION_LOGS)
		{
			runner->logs = GrowArray(runner->logs, runner->log_count, sizeof(char *));
			runner->logs[runner->log_count++] = optarg;
		}
		else if (option == OPTION_MAX_RUNS)
			runner->max_runs = ReadMaxRuns(optarg);
		else if (!SetUploadOption(&runner->upload, option, optarg))
			checks |= SetComparisonOption(&runner->comparison, option, optarg);
	}
	runner->words = argv + optind;
	if (optind == argc)
		UsageError("no command to run, as in \"benchlog run -- ./bench\"");
	if (runner->logs && runner->upload.name)
		UsageError("--name is for the command's output, which --logs leaves out");
	if (checks)
		RequireBaseline(&runner->comparison);
}

/* The contender is all runs with the pushed labels, so that each further run adds to it. */
static void
NameContender(Comparison *comparison, const Labels *pushed)
{
	bool is_told_apart = false;

	for (int i = 0; i < pushed->count; i++)
	{
		const char *key = pushed->items[i].key;
		const char *baseline = FindLabel(&comparison->baseline, key);

		if (strcmp(key, "run") == 0 || strcmp(key, "time") == 0 || strcmp(key, "benchmark") == 0 ||
			strncmp(key, "benchlog.", strlen("benchlog.")) == 0)
			continue;
		AddLabel(&comparison->contender, key, pushed->items[i].value);
		is_told_apart |=
			strcmp(key, "commit") == 0 ||
			(baseline ? strcmp(baseline, pushed->items[i].value) != 0 : strcmp(key, "branch") == 0);
	}
	if (!is_told_apart)
		UsageError("no label tells these runs from the baseline; add --git or --label commit=NAME");
}

static char *
NameOutput(const Runner *runner)
{
	const char *slash = strrchr(runner->words[0], '/');
	char *usual = Format("%s.log", slash ? slash + 1 : runner->words[0]);
	char *name = StreamName(runner->upload.name ? runner->upload.name : usual);

	free(usual);
	return name;
}

/* The first run is labelled as any push is. A later one is never to be taken for its repeat. */
static char *
LaterRunLabel(const Labels *labels, int number)
{
	char *job = RunLabelOfJob(labels);
	const char *first = FindLabel(labels, "run") ? FindLabel(labels, "run") : job;
	char *label = first ? Format("%s+%d", first, number) :
						  Format("%lld-%d+%d", (long long) time(NULL), (int) getpid(), number);

	free(job);
	return label;
}

/* In the words of GNU time, which the server knows as a sign of death. NULL if all went well. */
static char *
DescribeFailure(Ending ending)
{
	if (WIFSIGNALED(ending.status) || ending.stop_signal)
		return Format("Command terminated by signal %d",
					  ending.stop_signal ? ending.stop_signal : WTERMSIG(ending.status));
	if (WEXITSTATUS(ending.status) != 0)
		return Format("Command exited with non-zero status %d", WEXITSTATUS(ending.status));
	return NULL;
}

static Ending
RunForOutput(const Runner *runner, Upload *upload)
{
	FILE *copy = tmpfile();
	Ending ending;

	if (copy == NULL || fcntl(fileno(copy), F_SETFD, FD_CLOEXEC) != 0)
		Fatal("could not create a temporary file: %s", strerror(errno));
	ending = RunAndShow(runner->words, copy);
	if (fflush(copy) != 0 || ferror(copy) || lseek(fileno(copy), 0, SEEK_SET) != 0)
		Fatal("could not keep the command's output in a temporary file: %s", strerror(errno));
	upload->stream_name = runner->stream_name;
	upload->stream_failure = ReadStream(fileno(copy), &upload->stream);
	fclose(copy);
	return ending;
}

/* Logs that were there before are no results of this run, and must not pass for them. */
static Ending
RunForFiles(const Runner *runner, Upload *upload)
{
	Listing before = {0};
	Ending ending;

	for (size_t i = 0; i < runner->log_count; i++)
	{
		if (access(runner->logs[i], F_OK) == 0)
			ListPath(&before, runner->logs[i]);
	}
	ending = RunAndShow(runner->words, NULL);
	for (size_t i = 0; i < runner->log_count; i++)
		ListPath(&upload->listing, runner->logs[i]);
	DropUnchanged(&upload->listing, &before);
	FreeListing(&before);
	return ending;
}

/* Holds no connection while the command runs. Returns the exit status. */
static int
MeasureAndPush(const Runner *runner, int number)
{
	char *run = number > 1 ? LaterRunLabel(&runner->upload.labels, number) : NULL;
	Upload upload = {.options = &runner->upload, .run = run, .is_just_measured = true};
	Ending ending;
	char *failure;
	int status;

	Disconnect();
	ending = runner->logs ? RunForFiles(runner, &upload) : RunForOutput(runner, &upload);
	upload.last_line = failure = DescribeFailure(ending);
	Connect();
	status = SendUpload(&upload);
	if (failure)
	{
		Say("error", "c%s", failure + 1);
		status = EXIT_FINDING;
	}
	if (ending.stop_signal)
	{
		signal(ending.stop_signal, SIG_DFL);
		raise(ending.stop_signal);
	}
	FreeListing(&upload.listing);
	free(upload.stream.bytes.data);
	free(failure);
	free(run);
	return status;
}

static int
RunRun(int argc, char **argv)
{
	static Runner runner = {.max_runs = DEFAULT_MAX_RUNS};
	Comparison *comparison = &runner.comparison;

	ReadOptions(&runner, argc, argv);
	AddGitLabels(&runner.upload, true);
	if (comparison->baseline.count > 0)
		NameContender(comparison, &runner.upload.labels);

	/* A benchmark may run for hours, so learn first that we can connect. */
	Connect();
	SendRecentAncestry(&runner.upload);
	runner.stream_name = runner.logs ? NULL : NameOutput(&runner);

	for (int number = 1;; number++)
	{
		int status = MeasureAndPush(&runner, number);

		if (status != EXIT_SUCCESS || comparison->baseline.count == 0)
			return status;
		Compare(comparison);
		putchar('\n');
		PrintAsText(comparison);
		status = ExitStatusOf(comparison);
		if (status != EXIT_SUSPECT || number == runner.max_runs)
			return status;
		Say("note", "starting run %d of at most %d", number + 1, runner.max_runs);
	}
}

const Command run_command = {
	"run", "runs a benchmark, pushes its output and checks it", help, options, "+l:b:", RunRun};
