/*
 * The commit and branch for --git.
 *
 * The commit is the one that is checked out. CI's checkouts are often on no branch, so its
 * variables name the branch, but only as long as they speak of that commit.
 */
#include <stdlib.h>
#include <string.h>

#include "checkout.h"
#include "ci.h"
#include "command.h"
#include "git.h"
#include "messages.h"

static bool
AreEqual(const char *first, const char *second)
{
	return first && second && strcmp(first, second) == 0;
}

/* Some services abbreviate. */
static bool
IsCommit(const char *commit, const char *name)
{
	return name && strncmp(commit, name, strlen(name)) == 0;
}

static const char *
Head(void)
{
	static char *head;

	if (head == NULL)
		head = ResolveCommit("HEAD");
	return head;
}

static const char *
DefaultBranch(void)
{
	static const char *branch;

	if (branch == NULL)
		branch =
			CurrentJob()->default_branch ? CurrentJob()->default_branch : OriginsDefaultBranch();
	return branch;
}

static bool
MayBeDefault(const char *branch)
{
	if (DefaultBranch())
		return AreEqual(branch, DefaultBranch());
	return AreEqual(branch, "main") || AreEqual(branch, "master");
}

/* If both branches have one name, origin may be the fork, and its tip the pull request's. */
static bool
IsTargetsCommit(const Job *job, const char *commit)
{
	char *tip = job->target && !AreEqual(job->source, job->target) ? OriginsTip(job->target) : NULL;
	bool is_targets = IsCommit(commit, job->target_commit) || AreEqual(commit, tip);

	free(tip);
	return job->target && is_targets;
}

/* Neither a fork's branch nor main merged into something else may join the history of ours. */
static const char *
PullRequestBranch(const Job *job)
{
	if (job->is_from_fork || AreEqual(job->source, job->target))
		return Format("fork:%s", job->source);
	if (job->target && MayBeDefault(job->source))
		return Format("pull:%s", job->source);
	return job->source;
}

/* The job may have checked out the request's own commit, a merge, or the target to compare with. */
static const char *
BranchWithinPullRequest(const Job *job, const char *local)
{
	if (IsTargetsCommit(job, Head()))
		return job->target;
	if (local == NULL || AreEqual(local, job->source) || AreEqual(local, job->target) ||
		MayBeDefault(local))
		return PullRequestBranch(job);
	return local;
}

/* As for a tag, a backfill or a bisection. */
static const char *
BranchOfDetachedHead(const Job *job)
{
	const char *known = DefaultBranch();
	const char *likely[] = {known ? known : "main", known ? NULL : "master", job->branch};

	for (size_t i = 0; i < lengthof(likely); i++)
	{
		if (likely[i] && IsOnBranch(Head(), likely[i]))
			return likely[i];
	}
	return OnlyBranchAt(Head());
}

static const char *
FindBranch(const Job *job)
{
	bool is_jobs_commit = Head() == NULL || job->commit == NULL || IsCommit(Head(), job->commit);
	const char *branch;

	/* With no checkout to ask, a job about a pull request is taken to measure that. */
	if (is_jobs_commit && job->source && (job->branch == NULL || Head() == NULL))
		return PullRequestBranch(job);
	if (is_jobs_commit && job->branch)
		return job->branch;

	branch = Head() ? CheckedOutBranch() : NULL;
	if (job->source)
		return BranchWithinPullRequest(job, branch);
	if (branch == NULL && Head())
		branch = BranchOfDetachedHead(job);
	return branch == NULL && is_jobs_commit && job->tag ? Format("tag:%s", job->tag) : branch;
}

void
AddCommitLabel(Labels *labels)
{
	AddDefaultLabel(labels, "commit", Head() ? Head() : CurrentJob()->commit);
	if (FindLabel(labels, "commit"))
		return;
	Say("error", "--git found no commit, neither from git nor in CI variables");
	Say("hint", GIT_HINT);
	exit(EXIT_TROUBLE);
}

/* A CI job may patch its checkout, and whoever gives a label has said what is measured. */
static bool
IsEdited(const Labels *labels)
{
	return !getenv("CI") && !CurrentJob()->id && !CurrentJob()->commit &&
		   !FindLabel(labels, "commit") && !FindLabel(labels, "branch") && HasUncommittedChanges();
}

/* An experiment in the working tree must not become the baseline for everyone else. */
void
SetEditsApart(Labels *labels)
{
	const char *branch;

	if (!IsEdited(labels))
		return;
	branch = FindBranch(CurrentJob());
	AddDefaultLabel(labels, "commit", CommitOfWorkingTree());
	AddDefaultLabel(labels, "branch", Format("dirty:%s", branch ? branch : ""));
	Say("note", "there are uncommitted changes, so the results go to the branch \"%s\"",
		FindLabel(labels, "branch"));
}

/* Logs that exist already may be older than the changes. */
void
WarnOfEdits(const Labels *labels)
{
	if (!IsEdited(labels))
		return;
	Say("warning",
		"there are uncommitted changes, but the results go to the commit that is checked out");
	Say("hint", "To measure such changes apart from their branch, use \"benchlog run --git\".");
}

void
AddBranchLabels(Labels *labels)
{
	if (!FindLabel(labels, "branch"))
		AddDefaultLabel(labels, "branch", FindBranch(CurrentJob()));
	if (!FindLabel(labels, "branch"))
		Say("warning", "--git found no branch; name one with --label branch=NAME");
	AddDefaultLabel(labels, "benchlog.default_branch", DefaultBranch());
}

/* Bitbucket and Jenkins make such a merge on the runner. */
bool
IsMergeIntoSource(const char *first_parent, const char *second_parent)
{
	const Job *job = CurrentJob();

	return job->source && job->branch == NULL && !IsTargetsCommit(job, first_parent) &&
		   (IsCommit(first_parent, job->commit) || IsTargetsCommit(job, second_parent));
}
