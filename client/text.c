/* Makes any bytes fit for the server, a terminal or JSON. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

/* Returns the length of the UTF-8 character that the text starts with, or 0 if it is invalid. */
static int
Decode(const char *text, unsigned *code)
{
	static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	unsigned char first = *text;
	int len = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;

	if ((first & 0xc0) == 0x80 || first >= 0xf8)
		return 0;
	*code = len == 1 ? first : first & (0x7f >> len);
	for (int i = 1; i < len; i++)
	{
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code < smallest[len] || *code > 0x10ffff || *code >> 11 == 0xd800 >> 11 ? 0 : len;
}

/* Invalid bytes are written \xXX and unwanted characters \uXXXX, as the server writes them. */
void
AppendEscaped(Buffer *out, const char *bytes, bool (*is_wanted)(const char *character))
{
	Append(out, "");
	while (*bytes)
	{
		char character[5] = {0};
		unsigned code;
		int len = Decode(bytes, &code);

		memcpy(character, bytes, len);
		if (len == 0)
			AppendFormat(out, "\\x%02x", (unsigned char) *bytes++);
		else if (is_wanted && !is_wanted(character))
			AppendFormat(out, len < 4 ? "\\u%04x" : "\\U%08x", code);
		else
			AppendBytes(out, bytes, len);
		bytes += len;
	}
}

/* Controls are not, and nor are the characters that break a line or turn its direction. */
static bool
IsPrintable(const char *character)
{
	unsigned code = 0;

	Decode(character, &code);
	return !(code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
			 (code >= 0x2066 && code <= 0x2069));
}

/* CI services obey ##[error], ##vso[...] and the like anywhere in a line of a job's output. */
static bool
StartsServiceCommand(const char *text)
{
	return strncmp(text, "##", 2) == 0 &&
		   text[2 + strspn(text + 2, "abcdefghijklmnopqrstuvwxyz")] == '[';
}

/* Makes the text one line that no terminal or CI service takes for a command. */
void
AppendPrintable(Buffer *out, const char *bytes)
{
	Buffer line = {0};

	AppendEscaped(&line, bytes, IsPrintable);
	Append(out, "");
	for (const char *p = line.data; *p; p++)
	{
		AppendBytes(out, p, 1);
		if (StartsServiceCommand(p))
		{
			Append(out, "\\u0023");
			p++;
		}
	}
	free(line.data);
}

void
AppendJsonString(Buffer *out, const char *bytes)
{
	Buffer utf8 = {0};
	Buffer quoted = {0};

	AppendEscaped(&utf8, bytes, NULL);
	Append(&quoted, "\"");
	for (const char *p = utf8.data; *p; p++)
	{
		if (strchr("\"\\", *p))
			Append(&quoted, "\\");
		AppendBytes(&quoted, p, 1);
	}
	Append(&quoted, "\"");
	AppendPrintable(out, quoted.data);
	free(utf8.data);
	free(quoted.data);
}
