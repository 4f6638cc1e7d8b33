/* Conversion between UTF-8 and the database's encoding. */
#include "postgres.h"

#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "compat.h"
#include "input/server_text.h"

static bool
DatabaseTakesUtf8(void)
{
	return GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII;
}

/* A character that the database lacks is written \uXXXX, so that different names stay different. */
Slice
ToServerEncoding(Slice utf8)
{
	int encoding = GetDatabaseEncoding();
	StringInfoData out;
	Oid conversion;

	if (DatabaseTakesUtf8() || utf8.len == 0)
		return utf8;

	conversion = FindDefaultConversionProc(PG_UTF8, encoding);
	initStringInfo(&out);
	for (const char *p = utf8.data; p < SliceEnd(utf8);)
	{
		unsigned char *character = (unsigned char *) p;
		unsigned char converted[MAX_CONVERSION_GROWTH * MAX_MULTIBYTE_CHAR_LEN + 1];
		int len = pg_utf_mblen(character);

		if (len == 1)
			appendStringInfoChar(&out, *p);
		else if (OidIsValid(conversion) &&
				 pg_do_encoding_conversion_buf(conversion, PG_UTF8, encoding, character, len,
											   converted, sizeof(converted), true) == len)
			appendStringInfoString(&out, (char *) converted);
		else
			appendStringInfo(&out, len < 4 ? "\\u%04x" : "\\U%08x", utf8_to_unicode(character));
		p += len;
	}
	return (Slice){out.data, out.len};
}

Slice
FromServerEncoding(Slice server)
{
	char *converted;

	if (DatabaseTakesUtf8() || server.len == 0)
		return server;
	converted = pg_server_to_any(server.data, server.len, PG_UTF8);
	return converted == server.data ? server : SliceOf(converted);
}

Datum
SliceGetDatum(Slice utf8)
{
	Slice server = ToServerEncoding(utf8);

	return PointerGetDatum(cstring_to_text_with_len(server.data, server.len));
}

Slice
DatumGetBytes(Datum bytea_datum)
{
	bytea *value = DatumGetByteaPP(bytea_datum);

	return (Slice){VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)};
}

Slice
DatumGetSlice(Datum text_datum)
{
	return FromServerEncoding(DatumGetBytes(text_datum));
}

/* For messages. The bytes may be a file's name, which need not be valid text. */
char *
ServerString(const char *utf8)
{
	return SliceToString(ToServerEncoding(SliceOf(PrintableName(utf8))));
}

/* A file's name as valid UTF-8: other bytes are written \xXX. */
char *
PrintableName(const char *bytes)
{
	int left = (int) strlen(bytes);
	int valid = pg_encoding_verifymbstr(PG_UTF8, bytes, left);
	StringInfoData out;

	if (valid == left)
		return pstrdup(bytes);

	initStringInfo(&out);
	while (valid < left)
	{
		appendBinaryStringInfo(&out, bytes, valid);
		appendStringInfo(&out, "\\x%02x", (unsigned char) bytes[valid]);
		bytes += valid + 1;
		left -= valid + 1;
		valid = pg_encoding_verifymbstr(PG_UTF8, bytes, left);
	}
	appendStringInfoString(&out, bytes);
	return out.data;
}
