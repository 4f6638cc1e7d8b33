#ifndef BENCHLOG_CLIENT_GIT_H
#define BENCHLOG_CLIENT_GIT_H

#include <stdbool.h>

/* A commit's parents and time. */
typedef struct Commit
{
	char *id;
	char *parents; /* with commas between */
	long long time;
} Commit;

/* Each asks git in the current folder. NULL is no answer, as outside a repository. */
extern char *ResolveCommit(const char *revision);
extern char *CheckedOutBranch(void);
extern char *OriginsDefaultBranch(void);
extern char *OnlyBranchAt(const char *commit);
extern char *OriginsTip(const char *branch);
extern bool IsOnBranch(const char *commit, const char *branch);
extern bool HasUncommittedChanges(void);
extern char *CommitOfWorkingTree(void);

/* Newest first. Returns how many there are, which is at most the limit. */
extern int FirstParentHistory(const char *commit, int limit, Commit **commits);

#endif
