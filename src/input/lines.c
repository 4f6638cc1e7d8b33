/* Cuts a decoded log into blocks of whole lines. Memory depends on the longest line alone. */
#include "postgres.h"

#include "input/clean.h"
#include "input/input_limits.h"
#include "input/lines.h"

LineReader *
NewLineReader(void)
{
	LineReader *reader = palloc0(sizeof(LineReader));

	reader->decoder = NewDecoder();
	initStringInfo(&reader->buffer);
	initStringInfo(&reader->masked);
	return reader;
}

void
OpenLines(LineReader *reader, const LogSource *source, Problems *problems)
{
	resetStringInfo(&reader->buffer);
	reader->next = reader->end = reader->buffer.data;
	reader->number = 1;
	reader->block_size = 0;
	reader->at_end = false;
	reader->problems = problems;
	reader->secrets = (SecretState){0};
	reader->next_kept_block = 0;
	if (reader->kept_blocks == NIL)
		OpenDecoder(reader->decoder, source, problems);
}

/* Where the last whole line ends, looking no further back than from; or 0. */
static int
LastLineEnd(const StringInfoData *buffer, int from)
{
	const char *start = buffer->data + from;
	const char *found = memrchr(start, '\n', buffer->len - from);

	/* A carriage return at the very end may be half of a line end. */
	if (found == NULL && buffer->len - from > 1)
		found = memrchr(start, '\r', buffer->len - from - 1);
	return found ? (int) (found - buffer->data) + 1 : 0;
}

/* Drops the last block and reads until the buffer starts with another. Returns its size. */
static int
FillBuffer(LineReader *reader)
{
	StringInfo buffer = &reader->buffer;
	int size = 0;

	if (reader->block_size > 0)
	{
		buffer->data[reader->block_size] = reader->after_block;
		buffer->len -= reader->block_size;
		memmove(buffer->data, buffer->data + reader->block_size, buffer->len);
	}

	while (size == 0 && !reader->at_end)
	{
		int searched = Max(buffer->len - 1, 0);

		if ((Size) buffer->len > MAX_LINE_MB * MEGABYTE)
			FailLog(reader->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
					"The file may not be a text log.", "a line is longer than the limit of %d MB",
					MAX_LINE_MB);
		reader->at_end = !AppendDecoded(reader->decoder, buffer);
		size = reader->at_end ? buffer->len : LastLineEnd(buffer, searched);
	}
	return reader->problems->failure ? 0 : size;
}

static void
NoteInvalidText(LineReader *reader, const char *invalid)
{
	int64 number = reader->number;

	if (reader->problems->first_invalid_text)
		return;
	for (const char *p = reader->buffer.data; p < invalid; p++)
		number += *p == '\n';
	reader->problems->first_invalid_text = number;
}

static void
EnterBlock(LineReader *reader, Slice block)
{
	reader->next = block.data;
	reader->end = block.data + block.len;
	reader->line_feed = FindInBlock(reader, '\n');
	reader->carriage_return = FindInBlock(reader, '\r');
}

static bool
NextKeptBlock(LineReader *reader)
{
	const KeptBlock *block;

	if (reader->next_kept_block == list_length(reader->kept_blocks))
		return false;
	block = list_nth(reader->kept_blocks, reader->next_kept_block++);
	reader->number = block->number;
	EnterBlock(reader, block->text);
	return true;
}

/* Moves on to the next block, which is never empty. Returns false at the end of the log. */
bool
NextBlock(LineReader *reader)
{
	Slice block;
	char *text;
	int len = 0;

	if (reader->kept_blocks != NIL)
		return NextKeptBlock(reader);

	do
	{
		const char *invalid;

		reader->block_size = FillBuffer(reader);
		text = reader->buffer.data;
		if (reader->block_size == 0)
			break;

		reader->after_block = text[reader->block_size];
		invalid = RepairText(text, reader->block_size);
		if (invalid)
			NoteInvalidText(reader, invalid);
		len = CleanText(text, reader->block_size);
	} while (len == 0);

	text[len] = '\0';
	block = PieceWithoutSecrets(text, len, &reader->masked, &reader->secrets);
	EnterBlock(reader, block);
	if (len > 0 && reader->watch)
		reader->watch(reader->watcher, block);
	return len > 0;
}

void
CloseLines(LineReader *reader)
{
	CloseDecoder(reader->decoder);
}
