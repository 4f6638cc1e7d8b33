/* Questions to git. None takes longer in a repository with a long history. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "buffer.h"
#include "git.h"
#include "process.h"

#define LOCAL "refs/heads/"
#define ORIGIN "refs/remotes/origin/"

/* How far below a branch's tip a commit is looked for. */
#define MAX_SEARCHED "--max-count=20000"

/* Git(word...): what git prints, less the last line break. NULL if that is nothing. */
#define Git(...) GitList((const char *[]){"git", __VA_ARGS__, NULL})

static char *
GitList(const char *const *words)
{
	char *output = OutputOf(words);

	if (output && *output)
	{
		output[strlen(output) - 1] = '\0';
		return output;
	}
	free(output);
	return NULL;
}

static char *
ResolveWithin(const char *prefix, const char *name)
{
	char *revision = Format("%s%s^{commit}", prefix, name);
	char *commit = *revision == '-' ? NULL : Git("rev-parse", "--quiet", "--verify", revision);

	free(revision);
	return commit;
}

char *
ResolveCommit(const char *revision)
{
	return ResolveWithin("", revision);
}

char *
OriginsTip(const char *branch)
{
	return ResolveWithin(ORIGIN, branch);
}

/* The name of the branch that a symbolic ref leads to. */
static char *
Follow(const char *ref, const char *prefix)
{
	char *target = Git("symbolic-ref", "--quiet", ref);
	bool has_prefix = target && strncmp(target, prefix, strlen(prefix)) == 0;
	char *name = has_prefix ? Format("%s", target + strlen(prefix)) : NULL;

	free(target);
	return name;
}

char *
CheckedOutBranch(void)
{
	return Follow("HEAD", LOCAL);
}

/* A clone of someone's working copy learns only which branch was checked out there. */
char *
OriginsDefaultBranch(void)
{
	char *url = Git("config", "remote.origin.url");
	const char *path = url && strncmp(url, "file://", 7) == 0 ? url + 7 : url;
	char *git_folder = Format("%s/.git", path ? path : "");
	bool is_working_copy = path && access(git_folder, F_OK) == 0;

	free(git_folder);
	free(url);
	return is_working_copy ? NULL : Follow(ORIGIN "HEAD", ORIGIN);
}

char *
OnlyBranchAt(const char *commit)
{
	char *refs = Git("for-each-ref", "--format=%(refname)", "--points-at", commit, LOCAL, ORIGIN);
	const char *found = "";
	int names = 0;
	char *only;

	for (char *ref = refs ? strtok(refs, "\n") : NULL; ref; ref = strtok(NULL, "\n"))
	{
		const char *name = ref + strlen(strncmp(ref, LOCAL, strlen(LOCAL)) == 0 ? LOCAL : ORIGIN);

		if (strcmp(name, "HEAD") != 0 && strcmp(name, found) != 0)
		{
			found = name;
			names++;
		}
	}
	only = names == 1 ? Format("%s", found) : NULL;
	free(refs);
	return only;
}

/* A commit that was merged into the branch is an ancestor too, but was never the branch's tip. */
bool
IsOnBranch(const char *commit, const char *branch)
{
	static const char *const prefixes[] = {ORIGIN, LOCAL};
	bool is_on = false;

	for (size_t i = 0; i < lengthof(prefixes) && !is_on; i++)
	{
		char *ref = Format("%s%s", prefixes[i], branch);
		char *chain = Git("rev-list", "--first-parent", MAX_SEARCHED, ref, "--");

		is_on = chain && strstr(chain, commit);
		free(chain);
		free(ref);
	}
	return is_on;
}

bool
HasUncommittedChanges(void)
{
	char *changes = Git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no");
	bool has_changes = changes != NULL;

	free(changes);
	return has_changes;
}

/* A child of HEAD that holds the uncommitted changes. No file, branch or stash entry changes. */
char *
CommitOfWorkingTree(void)
{
	return Git("stash", "create");
}

/* To rev-list, a shallow clone's oldest commit has no parents. The commit itself names them. */
static char *
ParentsAsWritten(const char *commit)
{
	char *object = Git("cat-file", "commit", commit);
	const char *line = object ? strchr(object, '\n') : NULL;
	Buffer parents = {0};

	Append(&parents, "");
	for (; line && strncmp(line, "\nparent ", 8) == 0; line = strchr(line + 1, '\n'))
		AppendFormat(&parents, "%s%.*s", parents.len > 0 ? "," : "", (int) strcspn(line + 8, "\n"),
					 line + 8);
	free(object);
	return parents.data;
}

/* The line is "TIME ID PARENT...". */
static Commit
ReadCommit(char *line)
{
	Commit commit = {.time = strtoll(line, &line, 10)};

	line += *line == ' ';
	commit.id = Format("%s", strsep(&line, " "));
	commit.parents = line ? Format("%s", line) : ParentsAsWritten(commit.id);
	for (char *space; (space = strchr(commit.parents, ' ')) != NULL;)
		*space = ',';
	return commit;
}

int
FirstParentHistory(const char *commit, int limit, Commit **commits)
{
	char *max_count = Format("--max-count=%d", limit);
	char *lines =
		Git("rev-list", "--first-parent", "--timestamp", "--parents", max_count, commit, "--");
	int count = 0;

	*commits = NULL;
	for (char *rest = lines; rest; count++)
	{
		*commits = GrowArray(*commits, count, sizeof(Commit));
		(*commits)[count] = ReadCommit(strsep(&rest, "\n"));
	}
	free(lines);
	free(max_count);
	return count;
}
