/* Repairs and cleans whole lines in place. */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "input/clean.h"
#include "input/slice.h"

#define ESCAPE '\x1b'
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Puts a question mark for each byte that is not valid UTF-8. Returns the first, or NULL. */
const char *
RepairText(char *text, int len)
{
	char *end = text + len;
	char *first = text + pg_encoding_verifymbstr(PG_UTF8, text, len);

	for (char *p = first; p < end;)
	{
		int valid = *p ? pg_encoding_verifymbchar(PG_UTF8, p, (int) (end - p)) : -1;

		if (valid > 0)
			p += valid;
		else
			*p++ = '?';
	}
	return first < end ? first : NULL;
}

/* Skips an ECMA-48 sequence, given what follows its escape character. It never skips a line end. */
static const char *
SkipEscapeSequence(const char *p, const char *end)
{
	char last_parameter = '/';

	if (p < end && *p == ']')
	{
		/* A title or a link: it ends at a bell, or at the next sequence. */
		while (p < end && (unsigned char) *p >= ' ')
			p++;
		return p < end && *p == '\a' ? p + 1 : p;
	}
	if (p < end && *p == '[')
	{
		last_parameter = '?';
		p++;
	}
	while (p < end && *p >= ' ' && *p <= last_parameter)
		p++;
	return p < end && *p >= '0' && *p <= '~' ? p + 1 : p;
}

/*
 * Removes colour, cursor movement and byte-order marks, which also turn up where files were joined,
 * and makes no-break spaces plain. Returns the new length.
 */
int
CleanText(char *text, int len)
{
	const char *end = text + len;
	const char *p = text;
	char *out = text;

	if (!memchr(text, ESCAPE, len) && !memchr(text, BYTE_ORDER_MARK[0], len) &&
		!memchr(text, NO_BREAK_SPACE[0], len))
		return len;

	while (p < end)
	{
		if (*p == ESCAPE)
			p = SkipEscapeSequence(p + 1, end);
		else if (IS_HIGHBIT_SET(*p) && SliceStartsWith(SliceBetween(p, end), BYTE_ORDER_MARK))
			p += strlen(BYTE_ORDER_MARK);
		else if (IS_HIGHBIT_SET(*p) && SliceStartsWith(SliceBetween(p, end), NO_BREAK_SPACE))
		{
			*out++ = ' ';
			p += strlen(NO_BREAK_SPACE);
		}
		else
			*out++ = *p++;
	}
	return (int) (out - text);
}
