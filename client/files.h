#ifndef BENCHLOG_CLIENT_FILES_H
#define BENCHLOG_CLIENT_FILES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct LogFile
{
	char *path;	  /* absolute, in the file system's bytes */
	char *name;	  /* for the caller to set */
	int64_t size; /* when it was listed */
	bool named;	  /* by the user, so it may be a link */
} LogFile;

/* Starts as {0}. */
typedef struct Listing
{
	LogFile *files;
	size_t count;
	int64_t bytes;
	int64_t skipped;
	int64_t failed;
} Listing;

extern char *AbsolutePath(const char *path);
extern void ListPath(Listing *listing, const char *path);
extern void SayUnreadable(const char *path, const char *cause);

#endif
