/* The web page that the library embeds, and the compact JSON that goes into it. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "input/server_text.h"

#define DATA_PLACE "{{data}}"
#define REPLACEMENT_CHARACTER 0xFFFD

/* make writes this from web/. */
extern const char web_page[];

static void
AppendJsonEscape(StringInfo out, pg_wchar code)
{
	if (code > 0xFFFF)
	{
		AppendJsonEscape(out, 0xD800 + ((code - 0x10000) >> 10));
		code = 0xDC00 + (code & 0x3FF);
	}
	appendStringInfo(out, "\\u%04x", code);
}

/*
 * Copies JSON without its padding, in ASCII, and with no "<" that could end the element that holds
 * it. A SQL_ASCII database may hold bytes that are no UTF-8.
 */
static void
AppendScriptJson(StringInfo out, Slice json)
{
	bool in_string = false;

	for (int i = 0; i < json.len; i++)
	{
		const unsigned char *at = (const unsigned char *) json.data + i;

		CHECK_FOR_INTERRUPTS();
		if (*at == '<' || IS_HIGHBIT_SET(*at))
		{
			int length = pg_utf_mblen(at);
			bool is_valid = length <= json.len - i && pg_utf8_islegal(at, length);

			AppendJsonEscape(out, is_valid ? utf8_to_unicode(at) : REPLACEMENT_CHARACTER);
			i += is_valid ? length - 1 : 0;
		}
		else if (*at == '\\')
			appendBinaryStringInfo(out, json.data + i++, 2);
		else if (in_string || *at > ' ')
		{
			in_string ^= *at == '"';
			appendStringInfoCharMacro(out, (char) *at);
		}
	}
}

PG_FUNCTION_INFO_V1(benchlog_web_page);

Datum
benchlog_web_page(PG_FUNCTION_ARGS)
{
	const char *place = strstr(web_page, DATA_PLACE);
	StringInfoData page;

	initStringInfo(&page);
	appendBinaryStringInfo(&page, web_page, (int) (place - web_page));
	AppendScriptJson(&page, DatumGetSlice(PG_GETARG_DATUM(0)));
	appendStringInfoString(&page, place + strlen(DATA_PLACE));
	PG_RETURN_TEXT_P(cstring_to_text_with_len(page.data, page.len));
}

/* Returns the number of elements. Those that are NULL read as 0. */
static int
GetEightByteElements(FunctionCallInfo fcinfo, Oid type, Datum **elements)
{
	bool *nulls;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), type, sizeof(int64), FLOAT8PASSBYVAL,
					  TYPALIGN_DOUBLE, elements, &nulls, &count);
	for (int i = 0; i < count; i++)
		if (nulls[i])
			(*elements)[i] = Int64GetDatum(0);
	return count;
}

static int64
StepTo(const Datum *numbers, int i)
{
	return (int64) ((uint64) DatumGetInt64(numbers[i]) - (i ? DatumGetInt64(numbers[i - 1]) : 0));
}

PG_FUNCTION_INFO_V1(benchlog_packed);

/* {10,11,12,13,20} becomes [10,[1,3],7]. web/src/data/unpack.js undoes it. */
Datum
benchlog_packed(PG_FUNCTION_ARGS)
{
	Datum *numbers;
	int count = GetEightByteElements(fcinfo, INT8OID, &numbers);
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoChar(&out, '[');
	for (int first = 0, end = 0; first < count; first = end)
	{
		long long step = StepTo(numbers, first);

		while (end < count && StepTo(numbers, end) == step)
			end++;
		if (first > 0)
			appendStringInfoChar(&out, ',');
		if (end - first == 1)
			appendStringInfo(&out, "%lld", step);
		else
			appendStringInfo(&out, "[%lld,%d]", step, end - first);
	}
	appendStringInfoChar(&out, ']');
	PG_RETURN_TEXT_P(cstring_to_text_with_len(out.data, out.len));
}

/* Whole numbers are often exact counts, so they keep every digit. */
static double
SixDigits(double value)
{
	double decimals;
	double scale;

	if (value == rint(value))
		return value;
	decimals = 5 - floor(log10(fabs(value)));
	scale = pow(10, Max(decimals, 0));
	return isfinite(scale) ? rint(value * scale) / scale : value;
}

PG_FUNCTION_INFO_V1(benchlog_rounded);

Datum
benchlog_rounded(PG_FUNCTION_ARGS)
{
	Datum *values;
	int count = GetEightByteElements(fcinfo, FLOAT8OID, &values);
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoChar(&out, '[');
	for (int i = 0; i < count; i++)
	{
		double value = DatumGetFloat8(values[i]);

		if (i > 0)
			appendStringInfoChar(&out, ',');
		if (isfinite(value))
			appendBinaryStringInfo(&out, digits,
								   double_to_shortest_decimal_bufn(SixDigits(value), digits));
		else
			appendStringInfoString(&out, "null");
	}
	appendStringInfoChar(&out, ']');
	PG_RETURN_TEXT_P(cstring_to_text_with_len(out.data, out.len));
}
