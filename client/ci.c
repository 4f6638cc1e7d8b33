/* Reads each CI service's variables into one form. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "buffer.h"
#include "ci.h"
#include "json.h"

static const char *
Variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static bool
IsTrue(const char *name)
{
	return Variable(name) && strcasecmp(Variable(name), "true") == 0;
}

static const char *
Either(const char *first, const char *second)
{
	return first ? first : second;
}

/* Joined(NAME...): the variables' values with dashes between, or NULL unless all are set. */
#define Joined(...) JoinedList((const char *[]){__VA_ARGS__, NULL})

static const char *
JoinedList(const char *const *names)
{
	Buffer joined = {0};

	for (const char *const *name = names; *name; name++)
	{
		if (Variable(*name) == NULL)
			return NULL;
	}
	for (; *names; names++)
		AppendFormat(&joined, "%s%s", joined.len > 0 ? "-" : "", Variable(*names));
	return joined.data;
}

/* NULL unless the text has the prefix. */
static const char *
After(const char *prefix, const char *text)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *
Without(const char *prefix, const char *text)
{
	return Either(After(prefix, text), text);
}

/* The owner and name that end a repository's URL, which are the same over ssh and https. */
static char *
RepositoryName(const char *url)
{
	const char *end = url + strlen(url);
	const char *start;
	int separators = 0;

	if (end - url > 4 && strcmp(end - 4, ".git") == 0)
		end -= 4;
	for (start = end; start > url; start--)
	{
		if (strchr("/:", start[-1]) && ++separators == 2)
			break;
	}
	return Format("%.*s", (int) (end - start), start);
}

static bool
AreDifferentRepositories(const char *first, const char *second)
{
	char *first_name = RepositoryName(Either(first, ""));
	char *second_name = RepositoryName(Either(second, ""));
	bool differ = first && second && strcasecmp(first_name, second_name) != 0;

	free(first_name);
	free(second_name);
	return differ;
}

static void
SetRef(Job *job, const char *ref)
{
	const char *pull = After("refs/pull/", ref);

	job->branch = After("refs/heads/", ref);
	job->tag = After("refs/tags/", ref);
	if (pull && job->source == NULL)
		job->source = Format("pull/%.*s", (int) strcspn(pull, "/"), pull);
}

static char *
ReadTextFile(const char *path)
{
	FILE *file = path ? fopen(path, "r") : NULL;
	char *text = NULL;
	size_t capacity = 0;

	if (file == NULL)
		return NULL;
	if (getdelim(&text, &capacity, '\0', file) < 0)
	{
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static bool
IsForkAt(const char *event, const char *path)
{
	char *ours = JsonStringAt(event, "repository.full_name");
	char *theirs = JsonStringAt(event, path);
	bool is_fork = AreDifferentRepositories(ours, theirs);

	free(ours);
	free(theirs);
	return is_fork;
}

/* A job that a comment or another workflow started has the default branch's variables. */
static void
ReadGitHubEvent(Job *job, const char *event)
{
	char *commented_pull = JsonStringAt(event, "issue.pull_request.url");

	job->default_branch = JsonStringAt(event, "repository.default_branch");
	job->target = JsonStringAt(event, "pull_request.base.ref");
	job->target_commit = JsonStringAt(event, "pull_request.base.sha");
	job->source = JsonStringAt(event, "pull_request.head.ref");
	if (job->source == NULL)
		job->source = JsonStringAt(event, "workflow_run.head_branch");
	if (commented_pull && strrchr(commented_pull, '/'))
		job->source = Format("pull%s", strrchr(commented_pull, '/'));
	job->is_from_fork = IsForkAt(event, "pull_request.head.repo.full_name") ||
						IsForkAt(event, "workflow_run.head_repository.full_name");
	free(commented_pull);
}

static void
ReadGitHub(Job *job)
{
	char *event = ReadTextFile(Variable("GITHUB_EVENT_PATH"));

	job->id = Either(Joined("GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT", "GITHUB_JOB"),
					 Joined("GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT"));
	ReadGitHubEvent(job, event);
	free(event);
	job->source = Either(Variable("GITHUB_HEAD_REF"), job->source);
	job->target = Either(Variable("GITHUB_BASE_REF"), job->target);

	/* For pull_request_target, and once a pull request is merged, the ref is a branch of ours. */
	if (Variable("GITHUB_REF"))
		SetRef(job, Variable("GITHUB_REF"));
	else if (job->source == NULL)
		job->branch = Variable("GITHUB_REF_NAME");
}

/* Most services have a variable for the branch that holds a tag's or a pull request's name too. */
static void
SetBranch(Job *job, const char *name)
{
	job->branch = job->source || job->tag ? NULL : name;
}

/* Before GitLab 19.3, only the id of the single shard tells a retry from the first attempt. */
static void
ReadGitLab(Job *job)
{
	job->id = Either(Joined("CI_PIPELINE_ID", "CI_JOB_GROUP_NAME", "CI_JOB_RETRY_COUNT"),
					 Variable("CI_JOB_ID"));
	job->default_branch = Variable("CI_DEFAULT_BRANCH");
	job->tag = Variable("CI_COMMIT_TAG");
	job->source = Either(Variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
						 Variable("CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME"));
	job->target = Either(Variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
						 Variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"));
	job->target_commit = Either(Variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
								Variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
	job->is_from_fork = AreDifferentRepositories(Variable("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"),
												 Variable("CI_MERGE_REQUEST_PROJECT_ID"));
	SetBranch(job, Variable("CI_COMMIT_REF_NAME"));
}

static void
ReadBuildkite(Job *job)
{
	/* The variable says HEAD for a build that was started by hand. */
	if (job->commit && strcmp(job->commit, "HEAD") == 0)
		job->commit = NULL;
	job->id =
		Either(Joined("BUILDKITE_STEP_ID", "BUILDKITE_RETRY_COUNT"), Variable("BUILDKITE_JOB_ID"));
	job->default_branch = Variable("BUILDKITE_PIPELINE_DEFAULT_BRANCH");
	job->tag = Variable("BUILDKITE_TAG");
	job->target = Variable("BUILDKITE_PULL_REQUEST_BASE_BRANCH");
	job->source = job->target ? Variable("BUILDKITE_BRANCH") : NULL;
	job->is_from_fork = AreDifferentRepositories(Variable("BUILDKITE_PULL_REQUEST_REPO"),
												 Variable("BUILDKITE_REPO"));
	SetBranch(job, Variable("BUILDKITE_BRANCH"));
}

/* This service builds branches and no merges, and calls a fork's branch pull/NUMBER. */
static void
ReadCircle(Job *job)
{
	job->id = Either(Joined("CIRCLE_WORKFLOW_ID", "CIRCLE_JOB"), Variable("CIRCLE_BUILD_NUM"));
	job->tag = Variable("CIRCLE_TAG");
	SetBranch(job, Variable("CIRCLE_BRANCH"));
}

/* A phase is a job as it is written, before a matrix makes several of it. */
static void
ReadAzure(Job *job)
{
	job->id =
		Either(Joined("BUILD_BUILDID", "SYSTEM_STAGENAME", "SYSTEM_PHASENAME", "SYSTEM_JOBATTEMPT"),
			   Joined("BUILD_BUILDID", "SYSTEM_JOBATTEMPT"));
	job->source = Without("refs/heads/", Variable("SYSTEM_PULLREQUEST_SOURCEBRANCH"));
	job->target = Without("refs/heads/", Variable("SYSTEM_PULLREQUEST_TARGETBRANCH"));
	job->is_from_fork = IsTrue("SYSTEM_PULLREQUEST_ISFORK");
	SetRef(job, Variable("BUILD_SOURCEBRANCH"));
}

/* This service runs no pipelines for forks. */
static void
ReadBitbucket(Job *job)
{
	job->id = Joined("BITBUCKET_BUILD_NUMBER", "BITBUCKET_STEP_UUID", "BITBUCKET_STEP_RUN_NUMBER");
	job->tag = Variable("BITBUCKET_TAG");
	job->target = Variable("BITBUCKET_PR_DESTINATION_BRANCH");
	job->target_commit = Variable("BITBUCKET_PR_DESTINATION_COMMIT");
	job->source = job->target ? Variable("BITBUCKET_BRANCH") : NULL;
	SetBranch(job, Variable("BITBUCKET_BRANCH"));
}

static void
ReadJenkins(Job *job)
{
	const char *ref = Without("refs/remotes/", Without("refs/heads/", Variable("GIT_BRANCH")));

	job->id = Variable("BUILD_TAG");
	job->tag = Either(Variable("TAG_NAME"), After("refs/tags/", ref));
	job->source = Variable("CHANGE_BRANCH");
	job->target = Variable("CHANGE_TARGET");
	job->is_from_fork = Variable("CHANGE_FORK") != NULL;
	SetBranch(job, Either(Variable("BRANCH_NAME"),
						  Either(Variable("GIT_LOCAL_BRANCH"), Without("origin/", ref))));
	job->default_branch = IsTrue("BRANCH_IS_PRIMARY") ? job->branch : NULL;
}

/* A service is known by either variable. */
static const struct
{
	const char *commit;
	const char *sign;
	void (*read)(Job *job);
} services[] = {
	{"GITHUB_SHA", "GITHUB_RUN_ID", ReadGitHub},
	{"CI_COMMIT_SHA", "GITLAB_CI", ReadGitLab},
	{"BUILDKITE_COMMIT", "BUILDKITE_JOB_ID", ReadBuildkite},
	{"CIRCLE_SHA1", "CIRCLE_BUILD_NUM", ReadCircle},
	{"BUILD_SOURCEVERSION", "TF_BUILD", ReadAzure},
	{"BITBUCKET_COMMIT", "BITBUCKET_BUILD_NUMBER", ReadBitbucket},
	{"GIT_COMMIT", "JENKINS_URL", ReadJenkins},
};

const Job *
CurrentJob(void)
{
	static Job job;
	static bool is_read;

	for (size_t i = 0; i < lengthof(services) && !is_read; i++)
	{
		job.commit = Variable(services[i].commit);
		is_read = job.commit || Variable(services[i].sign);
		if (is_read)
			services[i].read(&job);
	}
	return &job;
}
