/*
 * A log as clean UTF-8 with its secrets masked, in blocks of whole lines.
 *
 * A carriage return ends a line too, since progress bars print results after one. Only line feeds
 * count in line numbers, which are therefore those of grep and sed.
 */
#ifndef BENCHLOG_LINES_H
#define BENCHLOG_LINES_H

#include "nodes/pg_list.h"

#include "input/decode.h"
#include "input/secrets.h"

typedef struct Line
{
	Slice text;	 /* without its line end */
	int end_len; /* the length of the line end that follows it: 0 if the log just stops */
	int64 number;
} Line;

/* Lines that have been read and kept. A NUL follows them. */
typedef struct KeptBlock
{
	Slice text;
	int64 number;
} KeptBlock;

typedef struct LineReader
{
	/* The unread part of the block, which a NUL follows, and the line number at its start. */
	const char *next;
	const char *end;
	int64 number;

	/* If set, this sees each block as it is read. */
	void (*watch)(void *watcher, Slice block);
	void *watcher;

	/* If set, these are read in place of the log. */
	List *kept_blocks;
	int next_kept_block;

	Decoder *decoder;
	Problems *problems;
	StringInfoData buffer;
	StringInfoData masked; /* the block, if it held secrets */
	int block_size;		   /* before cleaning; the start of the next line follows in the buffer */
	char after_block;	   /* the byte that the NUL may have replaced */
	bool at_end;
	const char *line_feed; /* the next of each, or the block's end; stale once behind next */
	const char *carriage_return;
	SecretState secrets;
} LineReader;

extern LineReader *NewLineReader(void);
extern void OpenLines(LineReader *reader, const LogSource *source, Problems *problems);
extern bool NextBlock(LineReader *reader);
extern void CloseLines(LineReader *reader);

static inline const char *
FindInBlock(const LineReader *reader, char c)
{
	const char *found = memchr(reader->next, c, reader->end - reader->next);

	return found ? found : reader->end;
}

/* The line is valid until the next call. */
static inline bool
NextLine(LineReader *reader, Line *line)
{
	const char *stop;

	if (unlikely(reader->next == reader->end) && !NextBlock(reader))
		return false;

	if (reader->line_feed < reader->next)
		reader->line_feed = FindInBlock(reader, '\n');
	if (reader->carriage_return < reader->next)
		reader->carriage_return = FindInBlock(reader, '\r');
	stop = Min(reader->line_feed, reader->carriage_return);

	line->text = SliceBetween(reader->next, stop);
	line->number = reader->number;
	line->end_len = stop == reader->end ? 0 : stop[0] == '\r' && stop[1] == '\n' ? 2 : 1;
	reader->next = stop + line->end_len;
	reader->number += reader->next > reader->line_feed;
	return true;
}

/* Goes back to a place in the line that was read last. */
static inline void
ResumeInLine(LineReader *reader, const Line *line, const char *position)
{
	reader->next = position;
	reader->number = line->number;
}

#endif
