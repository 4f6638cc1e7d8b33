/* The commit and branch for --git. CI is asked first, since its checkouts are on no branch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "git.h"
#include "messages.h"

/* Names of environment variables. */
typedef struct Service
{
	const char *commit;
	const char *branches[4]; /* the first that is set; a pull request's own comes first */
	const char *target;		 /* the branch that a pull request would change */
} Service;

static const Service services[] = {
	{"GITHUB_SHA", {"GITHUB_HEAD_REF", "GITHUB_REF_NAME", "GITHUB_REF"}, "GITHUB_BASE_REF"},
	{"CI_COMMIT_SHA",
	 {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"},
	 "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"},
	{"BUILDKITE_COMMIT", {"BUILDKITE_BRANCH"}, "BUILDKITE_PULL_REQUEST_BASE_BRANCH"},
	{"CIRCLE_SHA1", {"CIRCLE_BRANCH", "CIRCLE_TAG"}, NULL},
	{"BUILD_SOURCEVERSION",
	 {"SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"},
	 "SYSTEM_PULLREQUEST_TARGETBRANCH"},
	{"BITBUCKET_COMMIT", {"BITBUCKET_BRANCH", "BITBUCKET_TAG"}, "BITBUCKET_PR_DESTINATION_BRANCH"},
	{"GIT_COMMIT",
	 {"CHANGE_BRANCH", "BRANCH_NAME", "GIT_LOCAL_BRANCH", "GIT_BRANCH"},
	 "CHANGE_TARGET"},
};

static const char *
Variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value && *value ? value : NULL;
}

static const Service *
FindService(void)
{
	static const Service none;

	for (size_t i = 0; i < lengthof(services); i++)
	{
		if (Variable(services[i].commit))
			return &services[i];
	}
	return &none;
}

/* The first line that a command prints, or NULL if it fails. */
static const char *
AskGit(const char *command)
{
	FILE *output = popen(command, "r");
	char *line = NULL;
	size_t capacity = 0;
	bool has_line = output && getline(&line, &capacity, output) > 0;

	if (output && pclose(output) == 0 && has_line)
		return strtok(line, "\n");
	free(line);
	return NULL;
}

static const char *
BranchVariable(const char *name)
{
	static const char *const prefixes[] = {"refs/heads/", "refs/tags/", "refs/remotes/", "origin/"};
	const char *branch = Variable(name);

	for (size_t i = 0; branch && i < lengthof(prefixes); i++)
	{
		if (strncmp(branch, prefixes[i], strlen(prefixes[i])) == 0)
			branch += strlen(prefixes[i]);
	}
	return branch;
}

void
AddCommitLabel(Labels *labels)
{
	const char *commit = Variable(FindService()->commit);

	if (FindLabel(labels, "commit"))
		return;
	/* Buildkite says HEAD for a build that was started by hand. */
	if (commit == NULL || strcmp(commit, "HEAD") == 0)
		commit = AskGit("git rev-parse --quiet --verify HEAD");
	if (commit == NULL)
		Fatal("--git found no commit, neither in CI variables nor from git");
	AddLabel(labels, "commit", commit);
}

void
AddBranchLabel(Labels *labels)
{
	const Service *service = FindService();
	const char *target = BranchVariable(service->target);
	const char *branch = NULL;

	if (FindLabel(labels, "branch"))
		return;
	for (size_t i = 0; branch == NULL && i < lengthof(service->branches); i++)
		branch = BranchVariable(service->branches[i]);
	if (branch == NULL)
		branch = AskGit("git branch --show-current");

	if (branch == NULL)
		Say("warning", "--git found no branch; name one with --label branch=NAME");
	else if (target && strcmp(branch, target) == 0)
		/* A pull request from a fork's main must not join the history of ours. */
		AddLabel(labels, "branch", Format("fork:%s", branch));
	else
		AddLabel(labels, "branch", branch);
}
