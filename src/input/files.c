/*
 * Lists and opens the server's files.
 *
 * Links are followed in the part of a path that the user spelled out and nowhere below it, so
 * that whoever writes logs cannot lead a reader to other files.
 */
#include "postgres.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "utils/acl.h"
#include "utils/timestamp.h"

#include "input/files.h"
#include "input/input_limits.h"
#include "input/server_text.h"

#define WILDCARDS "*?["

typedef struct Listing
{
	List *files;
	int named_length;
} Listing;

static void ListFolder(Listing *listing, const char *folder, const char *glob, int depth);

bool
MayReadServerFiles(Oid role)
{
	return has_privs_of_role(role, ROLE_PG_READ_SERVER_FILES);
}

void
CheckMayReadServerFiles(void)
{
	if (!MayReadServerFiles(GetUserId()))
		ereport(
			ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("permission denied to read the server's files"),
			 errdetail(
				 "Only roles with privileges of the \"pg_read_server_files\" role may name a path."),
			 errhint("Pass the log's text to a parse function instead.")));
}

/* With no status, the file is one that errno says could not be looked at. */
static void
AddFile(Listing *listing, const char *path, const struct stat *status)
{
	int error = status ? 0 : errno;
	LogFile *file = palloc0(offsetof(LogFile, path) + strlen(path) + 1);

	memcpy(file->path, path, strlen(path) + 1);
	file->named_length = listing->named_length;
	file->error = error;
	if (status)
	{
		file->size = status->st_size;
		file->modified_at =
			time_t_to_timestamptz(status->st_mtim.tv_sec) + status->st_mtim.tv_nsec / 1000;
		if (S_ISLNK(status->st_mode))
			file->error = ELOOP;
		else if (!S_ISREG(status->st_mode))
			file->error = ENODEV;
	}
	listing->files = lappend(listing->files, file);
}

/*
 * Adds what a folder holds under names that match the glob's first part; an empty glob matches
 * everything. The folder's path is empty or ends in a slash. Returns the paths of subfolders.
 */
static List *
ListEntries(Listing *listing, const char *folder, const char *part, bool take_files)
{
	DIR *directory = AllocateDir(*folder ? folder : ".");
	List *subfolders = NIL;
	struct dirent *entry;

	if (directory == NULL)
	{
		if (errno != ENOENT)
			AddFile(listing, folder, NULL);
		return NIL;
	}

	while ((entry = ReadDir(directory, folder)) != NULL)
	{
		const char *name = entry->d_name;
		struct stat status;
		char *path;

		CHECK_FOR_INTERRUPTS();
		if (*part ? fnmatch(part, name, FNM_PERIOD) != 0 : name[0] == '.')
			continue;
		if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
			continue;

		path = psprintf("%s%s", folder, name);
		if (fstatat(dirfd(directory), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		{
			if (errno != ENOENT)
				AddFile(listing, path, NULL);
		}
		else if (S_ISDIR(status.st_mode))
			subfolders = lappend(subfolders, psprintf("%s/", path));
		else if (take_files || S_ISLNK(status.st_mode))
			AddFile(listing, path, &status);
		pfree(path);
	}
	FreeDir(directory);
	return subfolders;
}

/* A part that is two stars stands for any number of folders. */
static void
ListFolder(Listing *listing, const char *folder, const char *glob, int depth)
{
	size_t part_length = strcspn(glob, "/");
	const char *part = pnstrdup(glob, part_length);
	const char *rest = glob + part_length + strspn(glob + part_length, "/");
	bool any_depth = strcmp(part, "**") == 0 && *rest;
	List *subfolders;
	ListCell *cell;

	check_stack_depth();
	if (depth > MAX_FOLDER_DEPTH)
		ereport(ERROR,
				(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				 errmsg("folders in \"%s\" are nested deeper than the limit of %d",
						ServerString(pnstrdup(folder, listing->named_length)), MAX_FOLDER_DEPTH)));

	if (any_depth)
		ListFolder(listing, folder, rest, depth);
	subfolders = ListEntries(listing, folder, part, *rest == '\0');
	foreach(cell, subfolders)
		ListFolder(listing, lfirst(cell), any_depth ? glob : rest, depth + 1);
}

static int
ComparePaths(const ListCell *a, const ListCell *b)
{
	return strcmp(((LogFile *) lfirst(a))->path, ((LogFile *) lfirst(b))->path);
}

/* Two stars can reach one file by several routes. */
static List *
SortedWithoutRepeats(List *files)
{
	List *distinct = NIL;
	ListCell *cell;

	list_sort(files, ComparePaths);
	foreach(cell, files)
	{
		if (distinct == NIL || ComparePaths(cell, list_last_cell(distinct)) != 0)
			distinct = lappend(distinct, lfirst(cell));
	}
	return distinct;
}

/*
 * The files that a path names, in byte order. Hidden files are left out unless it names them.
 * The caller has checked that whoever gave the path may read files.
 */
List *
ListLogFiles(const char *path, bool missing_ok)
{
	Listing listing = {.named_length = (int) strlen(path)};
	struct stat status;
	int error = stat(path, &status) == 0 ? 0 : errno;

	if (error == 0 && S_ISDIR(status.st_mode))
	{
		const char *folder = SliceEndsWith(SliceOf(path), "/") ? path : psprintf("%s/", path);

		listing.named_length = (int) strlen(folder);
		ListFolder(&listing, folder, "", 0);
	}
	else if (error == 0)
		AddFile(&listing, path, &status);
	else if (strpbrk(path, WILDCARDS))
	{
		const char *glob = strpbrk(path, WILDCARDS);

		while (glob > path && glob[-1] != '/')
			glob--;
		listing.named_length = (int) (glob - path);
		ListFolder(&listing, pnstrdup(path, glob - path), glob, 0);
	}

	if (error != 0 && listing.files == NIL && !missing_ok)
	{
		Problems problems = {.memory = CurrentMemoryContext};

		FailLogWithErrno(&problems, error);
		ReportProblem(ERROR, path, problems.failure);
	}
	return SortedWithoutRepeats(listing.files);
}

/* A link may have been put in since the listing, so each step below the named part is checked. */
static int
OpenWithoutLinks(const LogFile *file)
{
	/* O_NONBLOCK: a FIFO would wait for a writer, and could not be cancelled. */
	const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY;
	char *path = pstrdup(file->path);
	char *slash;
	int fd = AT_FDCWD;

	if (path[file->named_length] == '\0')
		return open(path, flags);

	for (char *step = path, *from = path + file->named_length; step; step = from = slash)
	{
		int parent = fd;
		int error;

		slash = strchr(from, '/');
		if (slash)
			*slash++ = '\0';
		fd = openat(parent, step, flags | O_NOFOLLOW | (slash ? O_DIRECTORY : 0));
		error = errno;
		if (parent != AT_FDCWD)
			close(parent);
		errno = error;
		if (fd < 0)
			break;
	}
	return fd;
}

/* Returns a descriptor for CloseLogFile, or -1 after failing the log. */
int
OpenLogFile(const LogFile *file, Problems *problems)
{
	int error = file->error;
	struct stat status;
	int fd = -1;

	/* Not OpenTransientFile: a cursor keeps its file open past a rollback to a savepoint. */
	if (!AcquireExternalFD())
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_RESOURCES), errmsg("too many logs are open at once"),
				 errdetail("They may take a third of max_files_per_process, which is %d.",
						   max_files_per_process),
				 errhint("Close some cursors, or raise max_files_per_process.")));

	if (error == 0)
	{
		fd = OpenWithoutLinks(file);
		if (fd < 0 || fstat(fd, &status) != 0)
			error = errno;
		else if (S_ISREG(status.st_mode))
			return fd;
		else
			error = ENODEV;
	}

	CloseLogFile(fd);
	FailLogWithErrno(problems, error);
	return -1;
}

void
CloseLogFile(int fd)
{
	if (fd >= 0)
		close(fd);
	ReleaseExternalFD();
}
