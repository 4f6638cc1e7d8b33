/* The limits on input. docs/input.md states them too. */
#ifndef BENCHLOG_INPUT_LIMITS_H
#define BENCHLOG_INPUT_LIMITS_H

#define MAX_LINE_MB 256
#define MAX_FOLDER_DEPTH 64

/* An archive may expand this many times; up to the free size, it may expand any number. */
#define MAX_EXPANSION 1000
#define FREE_EXPANSION_MB 512

/* The largest window that libzstd allows by default. */
#define MAX_WINDOW_MB 128

/* Members are counted with folders, and with those of archives within the archive. */
#define MAX_MEMBERS 100000
#define MAX_ARCHIVE_DEPTH 4
#define MAX_MEMBER_HEADER_MB 2
#define MAX_ZIP_INDEX_MB 32

#define MAX_NESTING 100
#define MAX_DOCUMENT_VALUES 20000000

/* Of the format "table". */
#define MAX_TABLE_COLUMNS 2000
#define MAX_LOG_COLUMNS 100000

/* The lines that the quoted cells of one CSV record may span. */
#define MAX_CSV_RECORD_LINES 1000

/* One pattern on one line may take this many steps, and the second figure more for each byte. */
#define MAX_MATCH_STEPS 100000000
#define MATCH_STEPS_PER_BYTE 20

/* Settings that a run gathers line by line. Each new one copies those before it. */
#define MAX_RUN_SETTINGS 1000
#define MAX_RUN_SETTINGS_MB 1

/* The limit on the rows that one run holds back for its footer or summary. */
#define MAX_HELD_ROWS 200000
#define MAX_HELD_MB 64

/* A log that mixes the lines of several hosts is sorted in memory. */
#define MAX_SORTED_MB 256

#define MEGABYTE ((Size) 1024 * 1024)

static inline bool
ExpandsTooFar(int64 packed, int64 unpacked)
{
	return unpacked > (int64) (FREE_EXPANSION_MB * MEGABYTE) && unpacked / MAX_EXPANSION > packed;
}

#endif
