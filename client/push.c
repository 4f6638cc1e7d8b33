/* benchlog push: sends logs to the store. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "git.h"
#include "inbox.h"
#include "messages.h"

static const char help[] =
	"Usage:\n"
	"  benchlog push [OPTION]... PATH...\n"
	"\n"
	"A PATH is a file, a folder (read recursively), or - for standard input.\n"
	"Logs may be compressed with gzip or zstd. Pushing a log again changes nothing.\n"
	"\n"
	"Options:\n"
	"  -l, --label=KEY=VALUE    label the logs, as in testbed=a100; may be repeated\n"
	"      --git                label them with the commit and branch, from CI or git\n"
	"      --format=FORMAT      read them as this format (default: detect it)\n"
	"      --encoding=ENCODING  read them in this encoding (default: UTF-8)\n"
	"      --name=NAME          the file name to give to standard input\n"
	"\n"
	"Exit status:\n"
	"  0  the results are stored     2  wrong usage, or an error from the server\n"
	"  1  some log failed            3  no log held a result\n";

enum
{
	OPTION_GIT = FIRST_OWN_OPTION,
	OPTION_FORMAT,
	OPTION_ENCODING,
	OPTION_NAME
};

static const struct option options[] = {{"label", required_argument, NULL, 'l'},
										{"git", no_argument, NULL, OPTION_GIT},
										{"format", required_argument, NULL, OPTION_FORMAT},
										{"encoding", required_argument, NULL, OPTION_ENCODING},
										{"name", required_argument, NULL, OPTION_NAME},
										COMMON_OPTIONS};

typedef struct Push
{
	Labels labels;
	const char *input_name; /* NULL unless standard input is read */
	Listing listing;
	Inbox inbox;
	Content content;
} Push;

static bool
IsStandardInput(const char *path)
{
	return strcmp(path, "-") == 0;
}

static void
CheckPaths(const Push *push, char **paths)
{
	bool reads_input = false;

	if (*paths == NULL)
		UsageError("no path given");
	for (; *paths; paths++)
	{
		if (**paths == '\0')
			UsageError("a path is empty");
		reads_input |= IsStandardInput(*paths);
	}
	if (reads_input && (push->input_name == NULL || *push->input_name == '\0'))
		UsageError("standard input needs a --name, such as train.log");
	if (!reads_input && push->input_name)
		UsageError("--name is for standard input, which the path - reads");
}

static void
ReadOptions(Push *push, int argc, char **argv)
{
	bool use_git = false;

	for (int option; (option = NextOption(argc, argv)) != -1;)
	{
		if (option == 'l')
			AddLabelArgument(&push->labels, optarg);
		else if (option == OPTION_GIT)
			use_git = true;
		else if (option == OPTION_FORMAT)
			AddLabel(&push->labels, "benchlog.format", optarg);
		else if (option == OPTION_ENCODING)
			AddLabel(&push->labels, "benchlog.encoding", optarg);
		else if (option == OPTION_NAME)
			push->input_name = optarg;
	}
	CheckPaths(push, argv + optind);
	if (use_git)
	{
		AddCommitLabel(&push->labels);
		AddBranchLabel(&push->labels);
	}
}

/* Sends the content just read, unless there is a cause why it could not be. */
static void
SendOrReport(Push *push, const char *name, const char *cause)
{
	if (cause)
	{
		SayUnreadable(name, cause);
		push->inbox.counts.failed++;
	}
	else
		SendLog(&push->inbox, name, &push->content);
}

/* A benchmark may write for hours. Learn first that we can connect, then hold nothing open. */
static const char *
AwaitStandardInput(Push *push)
{
	char *path = AbsolutePath(push->input_name);

	if (path == NULL)
		Fatal("could not use the name \"%s\": %s", push->input_name, strerror(errno));
	Connect();
	push->input_name = StorableName(path);
	Disconnect();
	free(path);
	return ReadStandardInput(&push->content);
}

static void
ListFiles(Listing *listing, char **paths)
{
	for (; *paths; paths++)
	{
		if (!IsStandardInput(*paths))
			ListPath(listing, *paths);
	}
	for (size_t i = 0; i < listing->count; i++)
		listing->files[i].name = StorableName(listing->files[i].path);
}

static void
SendFiles(Push *push)
{
	const Listing *listing = &push->listing;
	int64_t bytes = 0;

	for (size_t i = 0; i < listing->count; i++)
	{
		const LogFile *file = &listing->files[i];

		ShowProgress((double) bytes / (double) (listing->bytes + 1),
					 "%zu of %zu files, %.1f of %.1f MB", i, listing->count, (double) bytes / 1e6,
					 (double) listing->bytes / 1e6);
		SendOrReport(push, file->name, ReadFile(file, &push->content));
		bytes += file->size;
	}
}

static int
RunPush(int argc, char **argv)
{
	static Push push;
	Counts *counts = &push.inbox.counts;
	const char *input_failure;

	ReadOptions(&push, argc, argv);
	input_failure = push.input_name ? AwaitStandardInput(&push) : NULL;
	OpenInbox(&push.inbox, LabelsAsJson(&push.labels));
	ListFiles(&push.listing, argv + optind);
	if (push.input_name)
		SendOrReport(&push, push.input_name, input_failure);
	SendFiles(&push);
	CommitBatch(&push.inbox);

	HideProgress();
	counts->skipped += push.listing.skipped;
	counts->failed += push.listing.failed;
	printf(COUNTS_FORMAT "\n", counts->loaded, counts->replaced, counts->unchanged, counts->skipped,
		   counts->failed, counts->results);

	if (counts->failed > 0)
		return EXIT_FINDING;
	if (counts->results > 0 || (counts->unchanged > 0 && HadResultsBefore(&push.inbox)))
		return EXIT_SUCCESS;
	Say("error", push.inbox.sent.len ? "no log held a result" : "found no file to push");
	return EXIT_NOTHING;
}

const Command push_command = {"push", "sends logs to the database", help, options, "l:", RunPush};
