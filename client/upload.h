#ifndef BENCHLOG_CLIENT_UPLOAD_H
#define BENCHLOG_CLIENT_UPLOAD_H

#include "command.h"
#include "content.h"
#include "labels.h"

/* The options that push and run share. Starts as {0}. */
typedef struct UploadOptions
{
	Labels labels;
	bool use_git;
	const char *name; /* of the log that is no file */
} UploadOptions;

/* clang-format off */
#define UPLOAD_OPTIONS \
	{"label", required_argument, NULL, 'l'}, \
	{"git", no_argument, NULL, OPTION_GIT}, \
	{"format", required_argument, NULL, OPTION_FORMAT}, \
	{"encoding", required_argument, NULL, OPTION_ENCODING}, \
	{"path-pattern", required_argument, NULL, OPTION_PATH_PATTERN}, \
	{"name", required_argument, NULL, OPTION_NAME}

#define UPLOAD_HELP \
	"  -l, --label=KEY=VALUE     label the logs, as in testbed=a100; may be repeated\n" \
	"      --git                 label them with the commit and branch, and send its history\n" \
	"      --format=FORMAT       read them as this format (default: detect it)\n" \
	"      --encoding=ENCODING   read them in this encoding (default: UTF-8)\n" \
	"      --path-pattern=REGEX  take labels and parameters from named groups in their paths\n"
/* clang-format on */

/* What one push sends. */
typedef struct Upload
{
	const UploadOptions *options;
	const char *run; /* takes the place of the usual run label, unless it is NULL */
	bool is_just_measured;
	Listing listing;

	/* The log that is no file, if stream_name is set. */
	const char *stream_name;
	Content stream;
	const char *stream_failure; /* why it could not be read */

	const char *last_line; /* to append to the newest log, or NULL */
} Upload;

extern bool SetUploadOption(UploadOptions *options, int option, char *value);
extern void AddGitLabels(UploadOptions *options, bool is_about_to_measure);
extern char *RunLabelOfJob(const Labels *labels);

/* These need a connection. */
extern char *StreamName(const char *name);
extern void SendRecentAncestry(const UploadOptions *options);
extern int SendUpload(Upload *upload);

#endif
