/* Hashes and compresses logs, and reads them back from the spool or from the store. */
#include "postgres.h"

#include <zstd.h>

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "compat.h"
#include "input/bytes.h"
#include "input/input_limits.h"
#include "store/query.h"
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
	bytea *compressed;
	Tuplestorestate *chunks; /* on disk past work_mem */
	TupleTableSlot *slot;
};

typedef struct StoredChunks
{
	int64 source_id;
	MemoryContext memory;
} StoredChunks;

static void
FreeCompressor(void *argument)
{
	ZSTD_freeCCtx(((Spool *) argument)->compressor);
}

Spool *
NewSpool(void)
{
	Spool *spool = palloc0(sizeof(Spool));
	TupleDesc description = CreateTemplateTupleDesc(1);

	spool->cleanup = (MemoryContextCallback){.func = FreeCompressor, .arg = spool};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &spool->cleanup);
	spool->compressor = ZSTD_createCCtx();
	if (spool->compressor == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	ZSTD_CCtx_setParameter(spool->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(spool->compressor, ZSTD_c_checksumFlag, true);

	TupleDescInitEntry(description, 1, "content", BYTEAOID, -1, 0);
	spool->slot = MakeSingleTupleTableSlot(description, &TTSOpsMinimalTuple);
	spool->chunks = tuplestore_begin_heap(false, false, work_mem);
	spool->bytes = NewByteStream();
	spool->compressed = palloc(VARHDRSZ + ZSTD_compressBound((Size) 2 * CHUNK_SIZE));
	initStringInfo(&spool->plain);
	return spool;
}

void
FreeSpool(Spool *spool)
{
	tuplestore_end(spool->chunks);
}

static void
AddChunk(Spool *spool)
{
	size_t size = ZSTD_compress2(spool->compressor, VARDATA(spool->compressed),
								 ZSTD_compressBound((Size) 2 * CHUNK_SIZE), spool->plain.data,
								 spool->plain.len);

	if (ZSTD_isError(size))
		elog(ERROR, "could not compress a log: %s", ZSTD_getErrorName(size));
	SET_VARSIZE(spool->compressed, VARHDRSZ + size);
	tuplestore_putvalues(spool->chunks, spool->slot->tts_tupleDescriptor,
						 (Datum[]){PointerGetDatum(spool->compressed)}, (bool[]){false});
	resetStringInfo(&spool->plain);
}

static void
CheckHashing(pg_cryptohash_ctx *hasher, int result)
{
	if (result < 0)
		elog(ERROR, "could not hash a log: %s", pg_cryptohash_error(hasher));
}

/* Reads up to so many bytes. With keep, they go to the spool too. */
static Fingerprint
ReadLog(Spool *spool, const LogSource *source, int64 limit, bool keep, Problems *problems)
{
	pg_cryptohash_ctx *hasher = pg_cryptohash_create(PG_SHA256);
	uint8 hash[PG_SHA256_DIGEST_LENGTH];
	Fingerprint fingerprint = {0};
	Slice bytes;

	CheckHashing(hasher, pg_cryptohash_init(hasher));
	OpenBytes(spool->bytes, source, problems);
	while (fingerprint.size < limit && (bytes = NextBytes(spool->bytes)).len > 0)
	{
		bytes.len = (int) Min(bytes.len, limit - fingerprint.size);
		fingerprint.size += bytes.len;
		CheckHashing(hasher, pg_cryptohash_update(hasher, (const uint8 *) bytes.data, bytes.len));
		if (keep)
			appendBinaryStringInfo(&spool->plain, bytes.data, bytes.len);
		if (spool->plain.len >= CHUNK_SIZE)
			AddChunk(spool);
	}
	CloseBytes(spool->bytes);

	CheckHashing(hasher, pg_cryptohash_final(hasher, hash, sizeof(hash)));
	pg_cryptohash_free(hasher);
	if (problems->failure == NULL)
		fingerprint.hash = PointerGetDatum(cstring_to_text_with_len((char *) hash, sizeof(hash)));
	return fingerprint;
}

Fingerprint
FillSpool(Spool *spool, const LogSource *source, Problems *problems)
{
	Fingerprint fingerprint;

	ExecClearTuple(spool->slot);
	tuplestore_clear(spool->chunks);
	fingerprint = ReadLog(spool, source, PG_INT64_MAX, true, problems);
	if (spool->plain.len > 0)
		AddChunk(spool);
	return fingerprint;
}

/* Whether the first bytes of a log are the whole of another. */
bool
LogStartsWith(Spool *spool, const LogSource *log, Fingerprint start)
{
	Problems problems = {.memory = CurrentMemoryContext};
	Fingerprint found = ReadLog(spool, log, start.size, false, &problems);

	return found.hash && start.hash &&
		   SlicesEqual(DatumGetBytes(found.hash), DatumGetBytes(start.hash));
}

static Slice
SpooledChunk(void *owner, int index)
{
	Spool *spool = owner;
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(spool));
	bool found;
	bool isnull;

	if (index == 0)
		tuplestore_rescan(spool->chunks);
	found = tuplestore_gettupleslot(spool->chunks, true, false, spool->slot);
	MemoryContextSwitchTo(caller);
	return found ? DatumGetBytes(slot_getattr(spool->slot, 1, &isnull)) : NO_SLICE;
}

LogSource
SpooledLog(Spool *spool)
{
	return (LogSource){.piece = SpooledChunk, .owner = spool};
}

static Slice
StoredChunk(void *owner, int index)
{
	static StoreQuery fetch = {
		.sql = "SELECT content FROM @.benchlog_chunk WHERE source_id = $1 AND ordinal = $2"};
	StoredChunks *chunks = owner;
	MemoryContext caller;
	Slice content;
	List *rows;

	MemoryContextReset(chunks->memory);
	caller = MemoryContextSwitchTo(chunks->memory);
	rows = RunQuery(&fetch, IdArgument(chunks->source_id), IdArgument(index + 1));
	content = rows ? DatumGetBytes(FirstValue(rows)) : NO_SLICE;
	MemoryContextSwitchTo(caller);
	return content;
}

/* A log that was pruned reads as empty. */
LogSource
StoredLog(int64 source_id)
{
	StoredChunks *chunks = palloc(sizeof(StoredChunks));

	chunks->source_id = source_id;
	chunks->memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog chunk", ALLOCSET_DEFAULT_SIZES);
	return (LogSource){.piece = StoredChunk, .owner = chunks};
}
