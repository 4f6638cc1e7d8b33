/* Reads a log's bytes from wherever they are, through a decompressor if they need one. */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "input/bytes.h"
#include "input/decompress.h"
#include "input/input_limits.h"
#include "input/members.h"

#define CHUNK_SIZE (64 * 1024)

/* A compressed log that is checked before it is read is kept up to this size, or unpacked again. */
#define MOST_KEPT (16 * MEGABYTE)

struct ByteStream
{
	MemoryContextCallback cleanup;
	ByteStream *borrowed; /* the source's own stream, which then does the work */
	const LogSource *source;
	Problems *problems;
	int fd;
	int next_piece;
	bool exhausted;
	Slice input; /* read and not yet used */
	int64 total_in;
	int64 total_out;
	Slice peeked; /* the first bytes, until they are passed on */

	Decompressor *decompressor;
	bool is_compressed;
	StringInfoData kept;
	Slice unread; /* of what was kept */

	char read_buffer[CHUNK_SIZE];
	char output[CHUNK_SIZE];
};

static void
FreeByteStream(void *stream)
{
	CloseBytes(stream);
}

ByteStream *
NewByteStream(void)
{
	ByteStream *stream = palloc(sizeof(ByteStream));

	memset(stream, 0, offsetof(ByteStream, read_buffer));
	stream->fd = -1;
	initStringInfo(&stream->kept);
	stream->decompressor = NewDecompressor();
	stream->cleanup = (MemoryContextCallback){.func = FreeByteStream, .arg = stream};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &stream->cleanup);
	return stream;
}

static int
ReadFromFile(ByteStream *stream)
{
	ssize_t count;

	do
		count = pread(stream->fd, stream->read_buffer, CHUNK_SIZE, stream->total_in);
	while (count < 0 && errno == EINTR);

	if (count < 0)
		FailLogWithErrno(stream->problems, errno);
	return (int) count;
}

static Slice
ReadInput(ByteStream *stream)
{
	const LogSource *source = stream->source;
	int count;

	if (source->file)
		count = ReadFromFile(stream);
	else if (source->member_of)
		count = ReadMember(source->member_of, stream->total_in, stream->read_buffer, CHUNK_SIZE,
						   stream->problems);
	else if (source->piece)
		return source->piece(source->owner, stream->next_piece++);
	else if (stream->total_in < source->bytes.len)
		return SliceBetween(source->bytes.data + stream->total_in, SliceEnd(source->bytes));
	else
		count = 0;
	return count > 0 ? (Slice){stream->read_buffer, count} : NO_SLICE;
}

/* Makes sure that there is input, unless the source has no more. */
static bool
HaveInput(ByteStream *stream)
{
	while (stream->input.len == 0 && !stream->exhausted)
	{
		stream->input = ReadInput(stream);
		stream->exhausted = stream->input.data == NULL;
	}
	return stream->input.len > 0;
}

/* A bytea comes whole, and the libraries cannot be interrupted. */
static int
NextChunkSize(const ByteStream *stream)
{
	return Min(stream->input.len, CHUNK_SIZE);
}

static Slice
TakeInput(ByteStream *stream, int len)
{
	Slice taken = {stream->input.data, len};

	stream->input = SliceBetween(SliceEnd(taken), SliceEnd(stream->input));
	stream->total_in += len;
	return taken;
}

static void
StartReading(ByteStream *stream, const LogSource *source, Problems *problems)
{
	CloseBytes(stream);
	stream->source = source;
	stream->problems = problems;
	stream->next_piece = 0;
	stream->input = NO_SLICE;
	stream->total_in = stream->total_out = 0;

	if (source->failure)
		FailLogLike(problems, source->failure);
	else if (source->file)
		stream->fd = OpenLogFile(source->file, problems);
	stream->exhausted = problems->failure != NULL;

	HaveInput(stream);
	stream->is_compressed = StartDecompressing(stream->decompressor, stream->input);
}

/* The store's own pieces were within the limit when they were loaded. */
static void
CheckExpansion(ByteStream *stream)
{
	if (stream->source->member_of)
		CountDecompressed(stream->source->member_of, stream->total_out, stream->problems);
	else if (!stream->source->piece && ExpandsTooFar(stream->total_in, stream->total_out))
		FailArchiveExpansion(stream->problems);
}

static Slice
NextDecompressed(ByteStream *stream)
{
	Transfer transfer = {.output = stream->output, .room = CHUNK_SIZE};

	while (transfer.produced == 0 && !stream->problems->failure)
	{
		bool had_input = HaveInput(stream);

		CHECK_FOR_INTERRUPTS();
		if (!had_input && !IsMidFrame(stream->decompressor))
			break;

		transfer.input = (Slice){stream->input.data, NextChunkSize(stream)};
		Decompress(stream->decompressor, &transfer, stream->problems);
		TakeInput(stream, transfer.used);
		stream->total_out += transfer.produced;
		if (!had_input && transfer.produced == 0 && IsMidFrame(stream->decompressor))
			FailCutOffArchive(stream->problems);
		CheckExpansion(stream);
	}
	return (Slice){stream->output, transfer.produced};
}

/* Opens the source and gives its first bytes, which the next OpenBytes need not read again. */
Slice
PeekBytes(ByteStream *stream, const LogSource *source, Problems *problems)
{
	StartReading(stream, source, problems);
	stream->peeked = NextBytes(stream);
	return stream->peeked;
}

static void
CheckWhole(ByteStream *stream)
{
	Slice bytes;

	resetStringInfo(&stream->kept);
	while ((bytes = NextBytes(stream)).len > 0)
	{
		if (stream->total_out <= (int64) MOST_KEPT)
			appendBinaryStringInfoNT(&stream->kept, bytes.data, bytes.len);
	}
	if (stream->problems->failure)
		return;
	if (stream->total_out == stream->kept.len)
		stream->unread = (Slice){stream->kept.data, stream->kept.len};
	else
		StartReading(stream, stream->source, stream->problems);
}

void
OpenBytes(ByteStream *stream, const LogSource *source, Problems *problems)
{
	CloseBytes(stream);
	stream->borrowed = source->stream;
	if (stream->borrowed)
		stream = stream->borrowed;

	if (stream->peeked.len > 0)
	{
		stream->source = source;
		stream->problems = problems;
	}
	else
		StartReading(stream, source, problems);
	if (stream->is_compressed && source->check_first)
		CheckWhole(stream);
}

/* The next bytes, valid until the next call. None at the end, or once the log has failed. */
Slice
NextBytes(ByteStream *stream)
{
	Slice bytes;

	CHECK_FOR_INTERRUPTS();
	if (stream->borrowed)
		stream = stream->borrowed;

	bytes = stream->peeked;
	if (bytes.len > 0)
		stream->peeked = NO_SLICE;
	else if (stream->unread.len > 0)
	{
		bytes = (Slice){stream->unread.data, Min(stream->unread.len, CHUNK_SIZE)};
		stream->unread = SliceBetween(SliceEnd(bytes), SliceEnd(stream->unread));
	}
	else if (stream->is_compressed)
		bytes = NextDecompressed(stream);
	else if (HaveInput(stream))
		bytes = TakeInput(stream, NextChunkSize(stream));
	return stream->problems->failure ? NO_SLICE : bytes;
}

/* A borrowed stream is closed by its owner. */
void
CloseBytes(ByteStream *stream)
{
	if (stream->fd >= 0)
		CloseLogFile(stream->fd);
	stream->fd = -1;
	stream->borrowed = NULL;
	stream->peeked = stream->unread = NO_SLICE;
}

/* The size of a stream that can be read in any order, or else 0. */
int64
SeekableSize(const ByteStream *stream)
{
	const LogSource *source = stream->source;
	struct stat status;

	if (stream->is_compressed || source->piece)
		return 0;
	if (source->file)
		return fstat(stream->fd, &status) == 0 ? status.st_size : 0;
	return source->member_of ? source->size : source->bytes.len;
}

/* This and SeekBytes are for a stream that has a seekable size. */
int64
BytesPosition(const ByteStream *stream)
{
	return stream->total_in;
}

void
SeekBytes(ByteStream *stream, int64 position)
{
	stream->total_in = position;
	stream->input = NO_SLICE;
	stream->exhausted = stream->problems->failure != NULL;
}
