/* Writes a file whole or not at all. The functions that return false leave errno set. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "messages.h"
#include "output.h"

static bool
WriteAll(int fd, const char *text)
{
	for (size_t left = strlen(text); left > 0;)
	{
		ssize_t count = write(fd, text, left);

		if (count < 0)
			return false;
		text += count;
		left -= count;
	}
	return true;
}

/* The old file's permissions, or else those that a shell's redirection would give. */
static bool
SetPermissions(int fd, const struct stat *old)
{
	mode_t mask = umask(0);

	umask(mask);
	if (old == NULL)
		return fchmod(fd, 0666 & ~mask) == 0;
	/* Only root can give a file away, but any member can keep its group. */
	if (fchown(fd, geteuid() == 0 ? old->st_uid : geteuid(), old->st_gid) != 0 && errno != EPERM)
		return false;
	return fchmod(fd, old->st_mode & 0777) == 0;
}

static bool
Replace(const char *path, const struct stat *old, const char *text)
{
	char *copy = Format("%s", path);
	char *temporary = Format("%s/.benchlog-XXXXXX", dirname(copy));
	int fd = mkstemp(temporary);
	bool done = fd >= 0 && SetPermissions(fd, old) && WriteAll(fd, text) && fsync(fd) == 0 &&
				close(fd) == 0 && rename(temporary, path) == 0;
	int cause = errno;

	if (!done && fd >= 0)
		unlink(temporary);
	free(temporary);
	free(copy);
	errno = cause;
	return done;
}

static bool
IsStandardOutput(const struct stat *file)
{
	struct stat output;

	return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev &&
		   output.st_ino == file->st_ino;
}

static bool
WriteFile(const char *path, const char *text)
{
	char target[PATH_MAX];
	struct stat old;
	int fd;

	if (lstat(path, &old) != 0)
		return errno == ENOENT && Replace(path, NULL, text);
	if (stat(path, &old) == 0 && S_ISREG(old.st_mode))
	{
		/* /dev/stdout may lead to a file that the shell is appending to. */
		if (IsStandardOutput(&old))
			return WriteAll(STDOUT_FILENO, text);
		return access(path, W_OK) == 0 && realpath(path, target) && Replace(target, &old, text);
	}

	/* A pipe, a device or a link to nothing has no content to lose. */
	fd = open(path, O_WRONLY | O_CREAT, 0666);
	return fd >= 0 && WriteAll(fd, text) && close(fd) == 0;
}

void
WriteOutput(const char *path, const char *text)
{
	/* A limit on file size is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	if (strcmp(path, "-") == 0)
		fputs(text, stdout);
	else if (!WriteFile(path, text))
		Fatal("could not write \"%s\": %s", path, strerror(errno));
}
