/* benchlog push: sends logs to the store. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ancestry.h"
#include "checkout.h"
#include "connection.h"
#include "messages.h"
#include "upload.h"

/* For --git without a path. */
#define MAX_COMMITS 100000

static const char help[] =
	"Usage:\n"
	"  benchlog push [OPTION]... PATH...\n"
	"  benchlog push --git\n"
	"\n"
	"A PATH is a file, an archive, a folder (read recursively), or - for standard input.\n"
	"Pushing a log again changes nothing. --git alone sends only the commits' history.\n"
	"\n"
	"Options:\n" UPLOAD_HELP "      --name=NAME           the file name to give to standard input\n"
	"\n"
	"Example:\n"
	"  benchlog push --git --label testbed=a100 logs/\n"
	"\n"
	"Exit status:\n"
	"  0  the results are stored     2  wrong usage, or an error from the server\n"
	"  1  some log failed            3  no log held a result, or only another commit's\n";

static const struct option options[] = {UPLOAD_OPTIONS, COMMON_OPTIONS};

static bool
IsStandardInput(const char *path)
{
	return strcmp(path, "-") == 0;
}

static void
CheckPaths(const UploadOptions *given, char **paths)
{
	bool reads_input = false;

	if (*paths == NULL && !given->use_git)
		UsageError("no path given");
	for (; *paths; paths++)
	{
		if (**paths == '\0')
			UsageError("a path is empty");
		reads_input |= IsStandardInput(*paths);
	}
	if (reads_input && (given->name == NULL || *given->name == '\0'))
		UsageError("standard input needs a --name, such as train.log");
	if (!reads_input && given->name)
		UsageError("--name is for standard input, which the path - reads");
}

static int
PushAncestry(Labels *labels)
{
	int count;

	AddCommitLabel(labels);
	Connect();
	count = SendAncestry(FindLabel(labels, "commit"), MAX_COMMITS);
	if (count == 0)
		Fatal("no path given, and git could not read the commits' history");
	printf("commits: %d sent\n", count);
	return EXIT_SUCCESS;
}

/* A benchmark may write for hours. Learn first that we can connect, then hold nothing open. */
static void
AwaitStandardInput(Upload *upload)
{
	upload->stream_name = StreamName(upload->options->name);
	Disconnect();
	upload->stream_failure = ReadStream(STDIN_FILENO, &upload->stream);
	Connect();
}

static int
RunPush(int argc, char **argv)
{
	static UploadOptions given;
	static Upload upload = {.options = &given};

	for (int option; (option = NextOption(argc, argv)) != -1;)
		SetUploadOption(&given, option, optarg);
	CheckPaths(&given, argv + optind);
	if (optind == argc)
		return PushAncestry(&given.labels);

	AddGitLabels(&given, false);
	Connect();
	SendRecentAncestry(&given);
	if (given.name)
		AwaitStandardInput(&upload);
	for (char **path = argv + optind; *path; path++)
	{
		if (!IsStandardInput(*path))
			ListPath(&upload.listing, *path);
	}
	return SendUpload(&upload);
}

const Command push_command = {"push", "sends logs to the database", help, options, "l:", RunPush};
