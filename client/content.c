/*
 * Reads a log into memory. COPY needs a value's length before its bytes, and a file that is still
 * being written has no length that one could promise.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "content.h"

#define MEGABYTE ((size_t) 1024 * 1024)
#define PIECE_SIZE (4 * MEGABYTE)

/* Larger logs are compressed, which also spares the memory of both sides. */
#define MAX_PLAIN_SIZE (32 * MEGABYTE)

/* A row must stay under the server's 1 GB. */
#define MAX_SENT_SIZE (1000 * MEGABYTE)
#define TOO_LARGE "larger than the limit of 1000 MB even when compressed; use benchlog_ingest"

/* The server refuses archives that expand 1000 times, which a repetitive log can. */
#define MAX_COMPRESSION 900

#define SKIPPABLE_MAGIC "\x50\x2a\x4d\x18"

/* The server knows each of these by its first bytes, which more compression would hide. */
static const char *const compressed_starts[] = {
	"\x1f\x8b",			/* gzip */
	"\x28\xb5\x2f\xfd", /* zstd */
	SKIPPABLE_MAGIC,	/* zstd, from pzstd */
	"\xfd\x37zXZ",		/* xz */
	"BZh",				/* bzip2 */
	"PK\3\4",			/* zip */
};

#define TAR_MAGIC "ustar"
#define TAR_MAGIC_OFFSET 257

/* Appends up to that many bytes; fewer only at the end of the input. */
static bool
ReadUpTo(int fd, Buffer *buffer, size_t wanted)
{
	Reserve(buffer, wanted);
	while (wanted > 0)
	{
		ssize_t count = read(fd, buffer->data + buffer->len, wanted);

		if (count <= 0)
			return count == 0;
		buffer->len += count;
		wanted -= count;
	}
	return true;
}

static bool
HasMagic(const Buffer *start, size_t offset, const char *magic)
{
	return start->len >= offset + strlen(magic) &&
		   memcmp(start->data + offset, magic, strlen(magic)) == 0;
}

static bool
IsCompressed(const Buffer *start)
{
	for (size_t i = 0; i < lengthof(compressed_starts); i++)
	{
		if (HasMagic(start, 0, compressed_starts[i]))
			return true;
	}
	return false;
}

static void
AppendSkippableFrame(Buffer *out, uint32_t len)
{
	unsigned char little_endian[] = {len, len >> 8, len >> 16, len >> 24};

	Append(out, SKIPPABLE_MAGIC);
	AppendBytes(out, little_endian, sizeof(little_endian));
	memset(Reserve(out, len), 0, len);
	out->len += len;
}

static const char *
AppendCompressed(Buffer *out, const Buffer *piece)
{
	size_t bound = ZSTD_compressBound(piece->len);
	size_t len = ZSTD_compress(Reserve(out, bound), bound, piece->data, piece->len, 1);

	if (ZSTD_isError(len))
		return ZSTD_getErrorName(len);
	out->len += len;
	if (len < piece->len / MAX_COMPRESSION)
		AppendSkippableFrame(out, piece->len / MAX_COMPRESSION - len);
	return NULL;
}

static const char *
AppendPiece(Content *content, const Buffer *piece)
{
	if (content->is_compressed_here)
		return AppendCompressed(&content->bytes, piece);
	AppendBytes(&content->bytes, piece->data, piece->len);
	return NULL;
}

static size_t
Smaller(uint64_t a, size_t b)
{
	return a < b ? a : b;
}

/* Goes on from a full first piece, which the output holds. */
static const char *
ReadLarge(int fd, uint64_t left, Content *content)
{
	Buffer *out = &content->bytes;
	const char *cause = NULL;
	Buffer piece = *out;

	*out = (Buffer){0};
	content->is_compressed_here = !IsCompressed(&piece);
	while (piece.len > 0 && cause == NULL)
	{
		cause = AppendPiece(content, &piece);
		if (out->len > MAX_SENT_SIZE)
			cause = TOO_LARGE;

		piece.len = 0;
		if (!ReadUpTo(fd, &piece, Smaller(left, PIECE_SIZE)))
			cause = strerror(errno);
		left -= piece.len;
	}
	free(piece.data);
	return cause;
}

static const char *
ReadLog(int fd, uint64_t max_size, Content *content)
{
	Buffer *out = &content->bytes;

	out->len = 0;
	if (!ReadUpTo(fd, out, Smaller(max_size, MAX_PLAIN_SIZE)))
		return strerror(errno);
	content->is_archive = IsCompressed(out) || HasMagic(out, TAR_MAGIC_OFFSET, TAR_MAGIC);
	content->is_compressed_here = false;
	return out->len < MAX_PLAIN_SIZE ? NULL : ReadLarge(fd, max_size - out->len, content);
}

/* Bytes appended after the file was opened wait for the next push. */
const char *
ReadFile(const LogFile *file, Content *content)
{
	/* A link or a pipe may have taken its place since the listing. */
	int fd = open(file->path, O_RDONLY | O_NONBLOCK | (file->named ? 0 : O_NOFOLLOW));
	struct stat status;
	const char *cause;

	if (fd < 0 || fstat(fd, &status) != 0)
		cause = strerror(errno);
	else
	{
		content->has_modified_at = true;
		content->modified_at = status.st_mtim;
		cause = ReadLog(fd, status.st_size, content);
	}
	if (fd >= 0)
		close(fd);
	return cause;
}

const char *
ReadStream(int fd, Content *content)
{
	content->has_modified_at = false;
	return ReadLog(fd, UINT64_MAX, content);
}

/* An archive is left as it is. The first line break ends a line that was cut off. */
const char *
AppendLastLine(Content *content, const char *line)
{
	Buffer piece = {0};
	const char *cause;

	if (content->is_archive)
		return NULL;
	AppendFormat(&piece, "\n%s\n", line);
	cause = AppendPiece(content, &piece);
	free(piece.data);
	return cause;
}
