/* Masks, hashes and compresses logs, and reads them back from the spool or from the store. */
#include "postgres.h"

#include <zstd.h>

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "compat.h"
#include "input/bytes.h"
#include "input/input_limits.h"
#include "input/secrets.h"
#include "store/db.h"
#include "store/scratch.h"
#include "store/spool.h"

#define CHUNK_SIZE ((int) MEGABYTE)

/* Higher levels take twice the time to save a tenth. */
#define COMPRESSION_LEVEL 1

struct Spool
{
	MemoryContextCallback cleanup;
	ZSTD_CCtx *compressor;
	ByteStream *bytes;
	StringInfoData plain;
	int masked; /* so many of its bytes */
	SecretState secrets[TEXT_LAYOUTS];
	char *compressed;
	Scratch *chunks;
};

/* Reads a log's chunks in order. */
typedef struct ChunkCursor
{
	Spool *spool;
	Spooled spooled;
	int64 position;
	int64 source_id;
	MemoryContext memory; /* holds the current chunk */
} ChunkCursor;

typedef struct Chunk
{
	Datum content;
} Chunk;

static const Layout chunk_layout = LAYOUT(Chunk, FIELD(Chunk, content, BYTEAOID));

static void
FreeCompressor(void *argument)
{
	ZSTD_freeCCtx(((Spool *) argument)->compressor);
}

Spool *
NewSpool(void)
{
	Spool *spool = palloc0(sizeof(Spool));

	spool->cleanup = (MemoryContextCallback){.func = FreeCompressor, .arg = spool};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &spool->cleanup);
	spool->compressor = ZSTD_createCCtx();
	if (spool->compressor == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	ZSTD_CCtx_setParameter(spool->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(spool->compressor, ZSTD_c_checksumFlag, true);

	spool->chunks = NewScratch();
	spool->bytes = NewByteStream();
	spool->compressed = palloc(ZSTD_compressBound(CHUNK_SIZE));
	initStringInfo(&spool->plain);
	return spool;
}

void
FreeSpool(Spool *spool)
{
	FreeScratch(spool->chunks);
}

static void
CheckHashing(pg_cryptohash_ctx *hasher, int result)
{
	if (result < 0)
		elog(ERROR, "could not hash a log: %s", pg_cryptohash_error(hasher));
}

static pg_cryptohash_ctx *
StartHash(void)
{
	pg_cryptohash_ctx *hasher = pg_cryptohash_create(PG_SHA256);

	CheckHashing(hasher, pg_cryptohash_init(hasher));
	return hasher;
}

static void
AddToHash(pg_cryptohash_ctx *hasher, const char *bytes, int length)
{
	CheckHashing(hasher, pg_cryptohash_update(hasher, (const uint8 *) bytes, length));
}

static Datum
FinishHash(pg_cryptohash_ctx *hasher)
{
	uint8 hash[PG_SHA256_DIGEST_LENGTH];

	CheckHashing(hasher, pg_cryptohash_final(hasher, hash, sizeof(hash)));
	pg_cryptohash_free(hasher);
	return PointerGetDatum(cstring_to_text_with_len((char *) hash, sizeof(hash)));
}

static void
AddChunk(Spool *spool, Slice plain)
{
	size_t size = ZSTD_compress2(spool->compressor, spool->compressed,
								 ZSTD_compressBound(CHUNK_SIZE), plain.data, plain.len);

	if (ZSTD_isError(size))
		elog(ERROR, "could not compress a log: %s", ZSTD_getErrorName(size));
	AppendRecord(spool->chunks, (Slice){spool->compressed, (int) size});
}

/* Where the line that the first chunk ends in ends, or 0 if that is still to come. */
static int
FindEndOfLine(const StringInfoData *plain, int searched)
{
	int from = Max(searched, CHUNK_SIZE);
	const char *end =
		from < plain->len ? memchr(plain->data + from, '\n', plain->len - from) : NULL;

	if (end == NULL)
		return (Size) plain->len > MAX_LINE_MB * MEGABYTE ? plain->len : 0;
	return (int) (end - plain->data) + 1;
}

/* Masks the buffer's lines up to an end, and takes the whole chunks before it, or else all. */
static void
TakeLines(Spool *spool, Spooled *spooled, pg_cryptohash_ctx *hasher, int end, bool is_last)
{
	StringInfo plain = &spool->plain;
	int taken = 0;

	MaskSecretsInPiece(plain->data, spool->masked, end, spool->secrets);
	while (end - taken >= (is_last ? 1 : CHUNK_SIZE))
	{
		Slice chunk = {plain->data + taken, Min(end - taken, CHUNK_SIZE)};

		CHECK_FOR_INTERRUPTS();
		AddToHash(hasher, chunk.data, chunk.len);
		AddChunk(spool, chunk);
		spooled->chunk_count++;
		taken += chunk.len;
	}
	spooled->fingerprint.size += taken;
	spool->masked = end - taken;
	plain->len -= taken;
	memmove(plain->data, plain->data + taken, plain->len);
}

/* Chunks are of one size, so a log that grows keeps all but its last. */
Spooled
AddToSpool(Spool *spool, const LogSource *source, Problems *problems)
{
	Spooled spooled = {.start = ScratchEnd(spool->chunks)};
	pg_cryptohash_ctx *hasher = StartHash();
	LogSource unchecked = *source;
	Slice bytes;

	/* Nothing is made of the bytes before their end, so damage is found in time. */
	unchecked.check_first = false;
	OpenBytes(spool->bytes, &unchecked, problems);
	memset(spool->secrets, 0, sizeof(spool->secrets));
	while ((bytes = NextBytes(spool->bytes)).len > 0)
	{
		int searched = spool->plain.len;
		int end;

		appendBinaryStringInfo(&spool->plain, bytes.data, bytes.len);
		for (; (end = FindEndOfLine(&spool->plain, searched)) > 0; searched = 0)
			TakeLines(spool, &spooled, hasher, end, false);
	}
	CloseBytes(spool->bytes);
	TakeLines(spool, &spooled, hasher, spool->plain.len, true);

	spooled.fingerprint.hash = FinishHash(hasher);
	return problems->failure ? (Spooled){.start = spooled.start} : spooled;
}

/* Whether the first bytes of a log are the whole of another. */
bool
LogStartsWith(Spool *spool, LogSource log, Fingerprint start)
{
	Problems problems = {.memory = CurrentMemoryContext};
	pg_cryptohash_ctx *hasher = StartHash();
	Slice bytes;

	OpenBytes(spool->bytes, &log, &problems);
	for (int64 left = start.size; left > 0 && (bytes = NextBytes(spool->bytes)).len > 0;
		 left -= bytes.len)
		AddToHash(hasher, bytes.data, (int) Min(bytes.len, left));
	CloseBytes(spool->bytes);
	return SameBytes(FinishHash(hasher), start.hash);
}

/* A log's first chunk is at its start. This moves the position to the next. */
Datum
ReadSpooledChunk(Spool *spool, int64 *position)
{
	return PointerGetDatum(ReadRecord(spool->chunks, position));
}

static Slice
NextChunk(void *owner, int index)
{
	static DbQuery fetch = {
		.sql = "SELECT content FROM @.benchlog_chunk WHERE source_id = $1 AND ordinal = $2",
		.result = &chunk_layout};
	ChunkCursor *cursor = owner;
	MemoryContext caller;
	Datum content = 0;
	List *rows;

	MemoryContextReset(cursor->memory);
	caller = MemoryContextSwitchTo(cursor->memory);
	if (index == 0)
		cursor->position = cursor->spooled.start;
	if (index < cursor->spooled.chunk_count)
		content = ReadSpooledChunk(cursor->spool, &cursor->position);
	else if (cursor->spool == NULL &&
			 (rows = RunQuery(&fetch, NIL, IdArgument(cursor->source_id), IdArgument(index + 1))))
		content = ((Chunk *) linitial(rows))->content;
	MemoryContextSwitchTo(caller);
	return content ? DatumGetBytes(content) : NO_SLICE;
}

static LogSource
ChunksAsLog(ChunkCursor cursor)
{
	cursor.memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog chunk", ALLOCSET_DEFAULT_SIZES);
	return (LogSource){.piece = NextChunk, .owner = CopyStruct(&cursor, sizeof(cursor))};
}

LogSource
SpooledLog(Spool *spool, const Spooled *spooled)
{
	return ChunksAsLog((ChunkCursor){.spool = spool, .spooled = *spooled});
}

/* A log that was pruned reads as empty. */
LogSource
StoredLog(int64 source_id)
{
	return ChunksAsLog((ChunkCursor){.source_id = source_id});
}
