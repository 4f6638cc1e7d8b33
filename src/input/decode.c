/* Converts a log to UTF-8 with ICU, as its byte-order mark or the encoding option says. */
#include "postgres.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>

#include "input/archive.h"
#include "input/bytes.h"
#include "input/decode.h"

struct Decoder
{
	MemoryContextCallback cleanup;
	ByteStream *bytes;
	Slice first; /* read to see the mark, and not yet passed on */

	UConverter *from; /* NULL when the log is UTF-8 already */
	UConverter *to;
	UChar pivot[1024];
	UChar *pivot_source;
	UChar *pivot_target;
	bool flushed;
};

static UConverter *
OpenConverter(const char *encoding)
{
	UErrorCode status = U_ZERO_ERROR;
	UConverter *converter = *encoding ? ucnv_open(encoding, &status) : NULL;

	if (converter == NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("unknown encoding \"%s\"", encoding),
			 errhint(
				 "Use a name that ICU knows, such as GBK, Shift_JIS, windows-1252 or UTF-16LE.")));
	return converter;
}

void
CheckEncodingName(const char *encoding)
{
	ucnv_close(OpenConverter(encoding));
}

static void
CloseConverters(void *argument)
{
	Decoder *decoder = argument;

	ucnv_close(decoder->from);
	ucnv_close(decoder->to);
	decoder->from = decoder->to = NULL;
}

Decoder *
NewDecoder(void)
{
	Decoder *decoder = palloc0(sizeof(Decoder));

	decoder->bytes = NewByteStream();
	decoder->cleanup = (MemoryContextCallback){.func = CloseConverters, .arg = decoder};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &decoder->cleanup);
	return decoder;
}

/* NUL is never valid text, so RepairText finds and reports these bytes as it does in UTF-8. */
static void
WriteNulForInvalidBytes(const void *context, UConverterToUnicodeArgs *arguments, const char *bytes,
						int32_t length, UConverterCallbackReason reason, UErrorCode *status)
{
	const UChar nul = 0;

	if (reason > UCNV_IRREGULAR)
		return;
	*status = U_ZERO_ERROR;
	ucnv_cbToUWriteUChars(arguments, &nul, 1, 0, status);
}

/* An archive may hold plain text, and reading that would pool its members in one log. */
static void
RefuseArchive(Slice start, Problems *problems)
{
	if (KindOfArchive(start) != NOT_AN_ARCHIVE)
		FailLog(problems, ERRCODE_FORMAT_NOT_RECOGNISED,
				"If its members are logs, give it a name that ends in .tar or .zip.",
				"it is an archive that is named as another kind of file");
	else if (SliceStartsWith(start, "7z\274\257\47\34") || SliceStartsWith(start, "Rar!\32\7") ||
			 SliceStartsWith(start, "\4\42M\30"))
		FailLog(problems, ERRCODE_FORMAT_NOT_RECOGNISED,
				"Unpack it, or pack it again with tar or zip.",
				"it is %s archive, which is not supported",
				start.data[0] == '7' ? "a 7z" :
				start.data[0] == 'R' ? "a rar" :
									   "an lz4");
}

void
OpenDecoder(Decoder *decoder, const LogSource *source, Problems *problems)
{
	UErrorCode status = U_ZERO_ERROR;
	const char *encoding = NULL;

	CloseConverters(decoder);
	OpenBytes(decoder->bytes, source, problems);
	decoder->first = NextBytes(decoder->bytes);
	RefuseArchive(decoder->first, problems);

	if (decoder->first.len > 0)
		encoding =
			ucnv_detectUnicodeSignature(decoder->first.data, decoder->first.len, NULL, &status);
	if (encoding == NULL)
		encoding = source->encoding;
	if (encoding == NULL || ucnv_compareNames(encoding, "UTF-8") == 0)
		return;

	decoder->from = OpenConverter(encoding);
	decoder->to = OpenConverter("UTF-8");
	ucnv_setToUCallBack(decoder->from, WriteNulForInvalidBytes, NULL, NULL, NULL, &status);
	decoder->pivot_source = decoder->pivot_target = decoder->pivot;
	decoder->flushed = false;
}

/* The first bytes of a log that has just been opened, unless they are to be converted. */
Slice
UndecodedStart(const Decoder *decoder)
{
	return decoder->from ? NO_SLICE : decoder->first;
}

static void
Convert(Decoder *decoder, Slice bytes, StringInfo out)
{
	const char *source = bytes.len > 0 ? bytes.data : "";
	const char *end = source + bytes.len;
	UErrorCode status;

	decoder->flushed = bytes.len == 0;
	do
	{
		char *target;

		enlargeStringInfo(out, 2 * bytes.len + 64);
		target = out->data + out->len;
		status = U_ZERO_ERROR;
		ucnv_convertEx(decoder->to, decoder->from, &target, out->data + out->maxlen - 1, &source,
					   end, decoder->pivot, &decoder->pivot_source, &decoder->pivot_target,
					   decoder->pivot + lengthof(decoder->pivot), false, decoder->flushed, &status);
		out->len = (int) (target - out->data);
	} while (status == U_BUFFER_OVERFLOW_ERROR);

	if (U_FAILURE(status))
		elog(ERROR, "could not convert a log to UTF-8: %s", u_errorName(status));
}

/* Appends some more of the log, which may hold invalid bytes. Returns false at its end. */
bool
AppendDecoded(Decoder *decoder, StringInfo out)
{
	Slice bytes = decoder->first.data ? decoder->first : NextBytes(decoder->bytes);

	decoder->first = NO_SLICE;
	if (decoder->from && !decoder->flushed)
		Convert(decoder, bytes, out);
	else if (bytes.len > 0)
		appendBinaryStringInfo(out, bytes.data, bytes.len);
	else
		return false;
	return true;
}

void
CloseDecoder(Decoder *decoder)
{
	CloseBytes(decoder->bytes);
}
