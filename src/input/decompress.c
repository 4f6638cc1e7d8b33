/*
 * Calls each method's own library and not libarchive's filters. Those ignore gzip's checksum,
 * which would turn a damaged log into wrong numbers, and put no limit on the memory for xz.
 */
#include "postgres.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "utils/memutils.h"

#include "input/decompress.h"
#include "input/input_limits.h"

/* A dictionary of the largest size, and the decoder's own state. */
#define XZ_MEMORY ((MAX_WINDOW_MB + 1) * MEGABYTE)

typedef void (*Method)(Decompressor *decompressor, Transfer *transfer, Problems *problems);

typedef struct Gzip
{
	struct inflate_state state;
	struct isal_gzip_header header;
	bool is_past_header;
} Gzip;

struct Decompressor
{
	MemoryContextCallback cleanup;
	Method method;
	bool mid_frame;
	Gzip *gzip; /* is large, so it is allocated on first use */
	ZSTD_DStream *zstd;
	lzma_stream xz;
	bz_stream bzip2;
};

static void
FreeDecompressor(void *argument)
{
	Decompressor *decompressor = argument;

	ZSTD_freeDStream(decompressor->zstd);
	lzma_end(&decompressor->xz);
	BZ2_bzDecompressEnd(&decompressor->bzip2);
}

Decompressor *
NewDecompressor(void)
{
	Decompressor *decompressor = palloc0(sizeof(Decompressor));

	decompressor->cleanup = (MemoryContextCallback){.func = FreeDecompressor, .arg = decompressor};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &decompressor->cleanup);
	return decompressor;
}

static void
CheckAllocated(bool allocated)
{
	if (!allocated)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
}

static void
StartGzipMember(Decompressor *decompressor)
{
	Gzip *gzip = decompressor->gzip;

	if (gzip == NULL)
		gzip = decompressor->gzip =
			MemoryContextAlloc(GetMemoryChunkContext(decompressor), sizeof(Gzip));
	isal_inflate_init(&gzip->state);
	gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
	gzip->header = (struct isal_gzip_header){0};
	gzip->is_past_header = false;
}

/* The header is read apart, since isal_inflate misreads one that spans two inputs. */
static void
Gunzip(Decompressor *decompressor, Transfer *transfer, Problems *problems)
{
	Gzip *gzip;
	int result = ISAL_DECOMP_OK;

	if (!decompressor->mid_frame)
		StartGzipMember(decompressor);
	gzip = decompressor->gzip;

	gzip->state.next_in = (uint8 *) transfer->input.data;
	gzip->state.avail_in = transfer->input.len;
	gzip->state.next_out = (uint8 *) transfer->output;
	gzip->state.avail_out = transfer->room;
	if (!gzip->is_past_header)
		result = isal_read_gzip_header(&gzip->state, &gzip->header);
	gzip->is_past_header = result == ISAL_DECOMP_OK;
	if (gzip->is_past_header)
		result = isal_inflate(&gzip->state);

	transfer->used = transfer->input.len - (int) gzip->state.avail_in;
	transfer->produced = transfer->room - (int) gzip->state.avail_out;
	decompressor->mid_frame = gzip->state.block_state != ISAL_BLOCK_FINISH;
	if (result < 0)
		FailDamagedArchive(problems, result == ISAL_INCORRECT_CHECKSUM ? "incorrect checksum" :
																		 "invalid gzip data");
}

static void
Unzstd(Decompressor *decompressor, Transfer *transfer, Problems *problems)
{
	ZSTD_inBuffer in = {transfer->input.data, transfer->input.len, 0};
	ZSTD_outBuffer out = {transfer->output, transfer->room, 0};
	size_t result;

	if (decompressor->zstd == NULL)
		decompressor->zstd = ZSTD_createDStream();
	CheckAllocated(decompressor->zstd != NULL);
	if (!decompressor->mid_frame)
		ZSTD_DCtx_reset(decompressor->zstd, ZSTD_reset_session_only);

	result = ZSTD_decompressStream(decompressor->zstd, &out, &in);
	CheckAllocated(ZSTD_getErrorCode(result) != ZSTD_error_memory_allocation);

	transfer->used = (int) in.pos;
	transfer->produced = (int) out.pos;
	decompressor->mid_frame = result != 0;
	if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
		FailArchiveWindow(problems, "Compress the log again without --long.");
	else if (ZSTD_isError(result))
		FailDamagedArchive(problems, ZSTD_getErrorName(result));
}

static void
Unxz(Decompressor *decompressor, Transfer *transfer, Problems *problems)
{
	lzma_stream *xz = &decompressor->xz;
	lzma_ret result;

	if (!decompressor->mid_frame)
		CheckAllocated(lzma_stream_decoder(xz, XZ_MEMORY, 0) == LZMA_OK);

	xz->next_in = (const uint8 *) transfer->input.data;
	xz->avail_in = transfer->input.len;
	xz->next_out = (uint8 *) transfer->output;
	xz->avail_out = transfer->room;
	result = lzma_code(xz, LZMA_RUN);
	CheckAllocated(result != LZMA_MEM_ERROR);

	transfer->used = transfer->input.len - (int) xz->avail_in;
	transfer->produced = transfer->room - (int) xz->avail_out;
	decompressor->mid_frame = result != LZMA_STREAM_END;
	if (result == LZMA_MEMLIMIT_ERROR)
		FailArchiveWindow(problems, "Compress the log again with one of xz's presets, such as -9.");
	else if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
		FailDamagedArchive(problems, "invalid xz data");
}

static void
Bunzip2(Decompressor *decompressor, Transfer *transfer, Problems *problems)
{
	bz_stream *bzip2 = &decompressor->bzip2;
	int result;

	if (!decompressor->mid_frame)
	{
		BZ2_bzDecompressEnd(bzip2);
		CheckAllocated(BZ2_bzDecompressInit(bzip2, 0, false) == BZ_OK);
	}

	bzip2->next_in = unconstify(char *, transfer->input.data);
	bzip2->avail_in = transfer->input.len;
	bzip2->next_out = transfer->output;
	bzip2->avail_out = transfer->room;
	result = BZ2_bzDecompress(bzip2);
	CheckAllocated(result != BZ_MEM_ERROR);

	transfer->used = transfer->input.len - (int) bzip2->avail_in;
	transfer->produced = transfer->room - (int) bzip2->avail_out;
	decompressor->mid_frame = result != BZ_STREAM_END;
	if (result != BZ_OK && result != BZ_STREAM_END)
		FailDamagedArchive(problems, "invalid bzip2 data");
}

static Method
MethodOf(Slice start)
{
	if (SliceStartsWith(start, "\x1f\x8b"))
		return Gunzip;

	/* pzstd starts with a frame of the kind that zstd skips. */
	if (SliceStartsWith(start, "\x28\xb5\x2f\xfd") || SliceStartsWith(start, "\x50\x2a\x4d\x18"))
		return Unzstd;
	if (SliceStartsWith(start, "\3757zXZ"))
		return Unxz;

	/* Text may start with these letters too, so look past the level for a block or the end. */
	if (SliceStartsWith(start, "BZh") && start.len > 4)
	{
		Slice block = SliceBetween(start.data + 4, SliceEnd(start));

		if (SliceStartsWith(block, "1AY&SY") || SliceStartsWith(block, "\x17rE8P\x90"))
			return Bunzip2;
	}
	return NULL;
}

/* Returns false if bytes that start so are not compressed. */
bool
StartDecompressing(Decompressor *decompressor, Slice start)
{
	decompressor->mid_frame = false;
	decompressor->method = MethodOf(start);
	return decompressor->method != NULL;
}

/* Appending to a compressed log gives it several frames, and tape tools pad it with zeros. */
void
Decompress(Decompressor *decompressor, Transfer *transfer, Problems *problems)
{
	transfer->used = transfer->produced = 0;
	while (!decompressor->mid_frame && transfer->used < transfer->input.len &&
		   transfer->input.data[transfer->used] == '\0')
		transfer->used++;
	if (transfer->used == 0)
		decompressor->method(decompressor, transfer, problems);
}

bool
IsMidFrame(const Decompressor *decompressor)
{
	return decompressor->mid_frame;
}
