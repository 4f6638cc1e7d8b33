/* What push and run have in common: labels logs, sends them, and says what became of them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ancestry.h"
#include "checkout.h"
#include "ci.h"
#include "connection.h"
#include "inbox.h"
#include "messages.h"
#include "upload.h"

/* Enough to reach a commit that an earlier push has sent. */
#define RECENT_COMMITS 1000

bool
SetUploadOption(UploadOptions *options, int option, char *value)
{
	if (option == 'l')
		AddLabelArgument(&options->labels, value);
	else if (option == OPTION_GIT)
		options->use_git = true;
	else if (option == OPTION_FORMAT)
		AddLabel(&options->labels, "benchlog.format", value);
	else if (option == OPTION_ENCODING)
		AddLabel(&options->labels, "benchlog.encoding", value);
	else if (option == OPTION_PATH_PATTERN)
		AddLabel(&options->labels, "benchlog.path_pattern", value);
	else if (option == OPTION_NAME)
		options->name = value;
	else
		return false;
	return true;
}

void
AddGitLabels(UploadOptions *options, bool is_about_to_measure)
{
	if (!options->use_git)
		return;
	if (is_about_to_measure)
		SetEditsApart(&options->labels);
	else
		WarnOfEdits(&options->labels);
	AddCommitLabel(&options->labels);
	AddBranchLabels(&options->labels);
}

/* NULL outside CI. A job that measures several commits makes a run of each. */
char *
RunLabelOfJob(const Labels *labels)
{
	const Job *job = CurrentJob();
	const char *commit = FindLabel(labels, "commit");

	if (job->id == NULL)
		return NULL;
	if (commit == NULL || (job->commit && strcmp(commit, job->commit) == 0))
		return Format("%s", job->id);
	return Format("%s-%.40s", job->id, commit);
}

char *
StreamName(const char *name)
{
	char *path = AbsolutePath(name);
	char *storable;

	if (path == NULL)
		Fatal("could not use the name \"%s\": %s", name, strerror(errno));
	storable = StorableName(path);
	free(path);
	return storable;
}

void
SendRecentAncestry(const UploadOptions *options)
{
	if (options->use_git &&
		SendAncestry(FindLabel(&options->labels, "commit"), RECENT_COMMITS) == 0)
	{
		Say("warning",
			"--git could not read the commit's history, so its runs are ordered by time");
		Say("hint", GIT_HINT);
	}
}

/* By a label, a key=value folder or a group of the path pattern. */
static bool
IsRunGiven(const Labels *labels, const char *path)
{
	const char *pattern = FindLabel(labels, "benchlog.path_pattern");

	return FindLabel(labels, "run") || strstr(path, "/run=") ||
		   (pattern && strstr(pattern, "<run>"));
}

/* Logs of no one commit may be a whole history, which must not become one run. */
static bool
IsOfThisJob(const Upload *upload)
{
	return upload->is_just_measured || FindLabel(&upload->options->labels, "commit");
}

/* Sends the content just read, unless there is a cause why it could not be. */
static void
SendOrReport(const Upload *upload, Inbox *inbox, const char *name, Content *content,
			 const char *cause, bool is_newest)
{
	const Labels *labels = &upload->options->labels;
	char *job = NULL;
	char *json;

	if (cause == NULL && is_newest && upload->last_line)
		cause = AppendLastLine(content, upload->last_line);
	if (cause)
	{
		SayUnreadable(name, cause);
		inbox->outcomes[FAILED]++;
		return;
	}
	if (CurrentJob()->id && IsOfThisJob(upload) && !IsRunGiven(labels, name))
		job = RunLabelOfJob(labels);
	json = LabelsAsJsonWithRun(labels, upload->run ? upload->run : job);
	SendLog(inbox, name, json, content);
	free(json);
	free(job);
}

static void
SendFiles(Upload *upload, Inbox *inbox)
{
	Listing *listing = &upload->listing;
	Content content = {0};
	double total = 0;
	double sent = 0;

	SortOldestFirst(listing);
	for (size_t i = 0; i < listing->count; i++)
	{
		listing->files[i].name = StorableName(listing->files[i].path);
		total += (double) listing->files[i].size;
	}
	for (size_t i = 0; i < listing->count; i++)
	{
		const LogFile *file = &listing->files[i];

		ShowProgress(sent / (total + 1), "%zu of %zu files, %.1f of %.1f MB", i, listing->count,
					 sent / 1e6, total / 1e6);
		SendOrReport(upload, inbox, file->name, &content, ReadFile(file, &content),
					 i + 1 == listing->count && !upload->stream_name);
		sent += (double) file->size;
	}
	free(content.bytes.data);
}

static void
AppendSkipped(Buffer *causes, const Skipped *skipped, const char *kind)
{
	if (skipped->count > 0)
		AppendFormat(causes, "%s%lld %s%s \"%s\"", causes->len > 0 ? "; " : "", skipped->count,
					 kind, skipped->count > 1 ? "s, such as" : ",", skipped->first);
}

/* The server counts the files that it skipped. These it never saw. */
static void
SaySkipped(const Listing *listing)
{
	Buffer causes = {0};

	AppendSkipped(&causes, &listing->links, "symbolic link");
	AppendSkipped(&causes, &listing->special_files, "special file");
	if (causes.len > 0)
		Say("warning", "skipped %s", causes.data);
	free(causes.data);
}

static void
PrintCounts(const Inbox *inbox)
{
	for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		printf("%s %lld %s", outcome > 0 ? "," : "logs:", inbox->outcomes[outcome],
			   outcome_names[outcome]);
	printf("; results: %lld\n", inbox->results);
}

static void
SayStale(const Inbox *inbox, const char *commit)
{
	Say("error", "no log held a new result for commit %s", commit);
	Say("detail", "The results in \"%s\" were stored before, %s%s.", inbox->stale_log,
		*inbox->stale_commit ? "under commit " : "without a commit", inbox->stale_commit);
	Say("hint", "Run the benchmarks for this commit, or correct the stored labels with "
				"benchlog_relabel.");
}

/* A job that is run again succeeds if its logs held results the first time, and only then. */
static int
Judge(const Upload *upload, const Inbox *inbox)
{
	const char *commit = FindLabel(&upload->options->labels, "commit");

	if (inbox->outcomes[FAILED] > 0)
		return EXIT_FINDING;
	if (inbox->results > 0 || inbox->has_known_runs)
		return EXIT_SUCCESS;
	if (inbox->stale_log && commit)
		SayStale(inbox, commit);
	else if (upload->listing.count > 0 || upload->stream_name)
		Say("error", "no log held a result");
	else
		Say("error", "found no file to push");
	return EXIT_NOTHING;
}

/* Returns the exit status. */
int
SendUpload(Upload *upload)
{
	const Listing *listing = &upload->listing;
	Inbox inbox = {0};
	int status;

	SendFiles(upload, &inbox);
	if (upload->stream_name)
		SendOrReport(upload, &inbox, upload->stream_name, &upload->stream, upload->stream_failure,
					 true);
	CommitBatch(&inbox);

	HideProgress();
	SaySkipped(listing);
	inbox.outcomes[SKIPPED] += listing->links.count + listing->special_files.count;
	inbox.outcomes[FAILED] += listing->failed;
	PrintCounts(&inbox);
	status = Judge(upload, &inbox);
	free(inbox.stale_log);
	free(inbox.stale_commit);
	return status;
}
