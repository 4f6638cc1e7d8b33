/*
 * Reads a log's bytes and undoes gzip and zstd.
 *
 * This calls zlib and libzstd and not libarchive, which ignores gzip's checksum and so would
 * turn a damaged archive into wrong numbers.
 */
#include "postgres.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "miscadmin.h"

#include "input/bytes.h"
#include "input/input_limits.h"

#define CHUNK_SIZE (64 * 1024)
#define GZIP_WINDOW (MAX_WBITS + 16)

/* Moves input to output. Returns NULL, or the library's words for the damage. */
typedef const char *(*Decompressor)(ByteStream *stream, int *produced);

struct ByteStream
{
	MemoryContextCallback cleanup;
	const LogSource *source;
	Problems *problems;
	int fd;
	int next_piece;
	bool exhausted;
	Slice input; /* read and not yet used */
	int64 total_in;
	int64 total_out;

	Decompressor decompress;
	bool mid_frame;
	z_stream gzip;
	ZSTD_DStream *zstd;

	char read_buffer[CHUNK_SIZE];
	char output[CHUNK_SIZE];
};

static void
FreeByteStream(void *argument)
{
	ByteStream *stream = argument;

	CloseBytes(stream);
	inflateEnd(&stream->gzip);
	ZSTD_freeDStream(stream->zstd);
}

ByteStream *
NewByteStream(void)
{
	ByteStream *stream = palloc(sizeof(ByteStream));

	memset(stream, 0, offsetof(ByteStream, read_buffer));
	stream->fd = -1;
	stream->cleanup = (MemoryContextCallback){.func = FreeByteStream, .arg = stream};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &stream->cleanup);
	return stream;
}

static Slice
ReadFromFile(ByteStream *stream)
{
	ssize_t count;

	do
		count = read(stream->fd, stream->read_buffer, CHUNK_SIZE);
	while (count < 0 && errno == EINTR);

	if (count < 0)
		FailLogWithErrno(stream->problems, errno);
	return count > 0 ? (Slice){stream->read_buffer, (int) count} : NO_SLICE;
}

/* Makes sure that there is input, unless the source has no more. */
static bool
HaveInput(ByteStream *stream)
{
	const LogSource *source = stream->source;

	while (stream->input.len == 0 && !stream->exhausted)
	{
		if (source->file)
			stream->input = ReadFromFile(stream);
		else if (source->piece)
			stream->input = source->piece(source->owner, stream->next_piece++);
		else
			stream->input = stream->next_piece++ == 0 ? source->bytes : NO_SLICE;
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
CheckAllocated(bool allocated)
{
	if (!allocated)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

/* Appending to an archive gives it several members, and tape tools pad it with zeros. */
static const char *
Gunzip(ByteStream *stream, int *produced)
{
	z_stream *gzip = &stream->gzip;
	int offered = NextChunkSize(stream);
	int zeros = 0;
	int result;

	if (!stream->mid_frame)
	{
		while (zeros < offered && stream->input.data[zeros] == '\0')
			zeros++;
		if (TakeInput(stream, zeros).len > 0)
			return NULL;
		CheckAllocated((gzip->state ? inflateReset(gzip) : inflateInit2(gzip, GZIP_WINDOW)) ==
					   Z_OK);
	}

	gzip->next_in = (Bytef *) stream->input.data;
	gzip->avail_in = offered;
	gzip->next_out = (Bytef *) stream->output;
	gzip->avail_out = CHUNK_SIZE;
	result = inflate(gzip, Z_NO_FLUSH);
	CheckAllocated(result != Z_MEM_ERROR);

	TakeInput(stream, offered - (int) gzip->avail_in);
	*produced = CHUNK_SIZE - (int) gzip->avail_out;
	stream->mid_frame = result != Z_STREAM_END;
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return gzip->msg ? gzip->msg : zError(result);
}

static const char *
Unzstd(ByteStream *stream, int *produced)
{
	ZSTD_inBuffer in = {stream->input.data, NextChunkSize(stream), 0};
	ZSTD_outBuffer out = {stream->output, CHUNK_SIZE, 0};
	size_t result;

	if (stream->zstd == NULL)
		stream->zstd = ZSTD_createDStream();
	CheckAllocated(stream->zstd != NULL);
	if (!stream->mid_frame)
		ZSTD_DCtx_reset(stream->zstd, ZSTD_reset_session_only);

	result = ZSTD_decompressStream(stream->zstd, &out, &in);
	TakeInput(stream, (int) in.pos);
	*produced = (int) out.pos;
	stream->mid_frame = result != 0;
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		FailLog(stream->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
				"Compress the log again without --long.",
				"the archive needs more than the limit of %d MB to unpack", MAX_WINDOW_MB);
	CheckAllocated(ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation);
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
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
	stream->mid_frame = false;
	stream->decompress = NULL;

	if (source->file)
		stream->fd = OpenLogFile(source->file, problems);
	stream->exhausted = problems->failure != NULL;

	/* pzstd starts with a frame of the kind that zstd skips. */
	HaveInput(stream);
	if (SliceStartsWith(stream->input, "\x1f\x8b"))
		stream->decompress = Gunzip;
	else if (SliceStartsWith(stream->input, "\x28\xb5\x2f\xfd") ||
			 SliceStartsWith(stream->input, "\x50\x2a\x4d\x18"))
		stream->decompress = Unzstd;
}

static Slice
NextDecompressed(ByteStream *stream)
{
	int produced = 0;

	while (produced == 0 && !stream->problems->failure)
	{
		bool had_input = HaveInput(stream);
		const char *damage;

		CHECK_FOR_INTERRUPTS();
		if (!had_input && !stream->mid_frame)
			break;

		damage = stream->decompress(stream, &produced);
		stream->total_out += produced;
		if (damage)
			FailLog(stream->problems, ERRCODE_DATA_EXCEPTION, "Copy or compress the log again.",
					"the archive is damaged (%s)", damage);
		else if (!had_input && produced == 0 && stream->mid_frame)
			FailLog(stream->problems, ERRCODE_DATA_EXCEPTION,
					"It may still be being written or copied.", "the archive is cut off");
		else if (!stream->source->piece &&
				 stream->total_out > (int64) (FREE_EXPANSION_MB * MEGABYTE) &&
				 stream->total_out / MAX_EXPANSION > stream->total_in)
			FailLog(stream->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
					"If it really is a log, decompress it first.",
					"the archive expands past the limit of %d times its size", MAX_EXPANSION);
	}
	return (Slice){stream->output, produced};
}

void
OpenBytes(ByteStream *stream, const LogSource *source, Problems *problems)
{
	StartReading(stream, source, problems);
	if (!stream->decompress || !source->check_first)
		return;

	while (NextBytes(stream).len > 0)
		continue;
	if (!problems->failure)
		StartReading(stream, source, problems);
}

/* The next bytes, valid until the next call. None at the end, or once the log has failed. */
Slice
NextBytes(ByteStream *stream)
{
	Slice bytes = NO_SLICE;

	CHECK_FOR_INTERRUPTS();
	if (stream->decompress)
		bytes = NextDecompressed(stream);
	else if (HaveInput(stream))
		bytes = TakeInput(stream, NextChunkSize(stream));
	return stream->problems->failure ? NO_SLICE : bytes;
}

void
CloseBytes(ByteStream *stream)
{
	if (stream->fd >= 0)
		CloseLogFile(stream->fd);
	stream->fd = -1;
}
