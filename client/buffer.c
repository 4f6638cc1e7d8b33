/* Growing strings and arrays. Running out of memory ends the program. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "command.h"

void *
Reallocate(void *memory, size_t size)
{
	memory = realloc(memory, size);
	if (memory == NULL)
	{
		fputs("benchlog: error: out of memory\n", stderr);
		exit(EXIT_TROUBLE);
	}
	return memory;
}

/* Makes room for one more item in an array that has only ever grown by this function. */
void *
GrowArray(void *array, size_t count, size_t item_size)
{
	bool is_full = (count & (count + 1)) == 0;

	return is_full ? Reallocate(array, (2 * count + 1) * item_size) : array;
}

/* Returns the end of the data, which has room for that many bytes and a zero. */
char *
Reserve(Buffer *buffer, size_t more)
{
	if (buffer->data == NULL || buffer->len + more >= buffer->capacity)
	{
		buffer->capacity = 2 * buffer->len + more + 1;
		buffer->data = Reallocate(buffer->data, buffer->capacity);
	}
	return buffer->data + buffer->len;
}

void
AppendBytes(Buffer *buffer, const void *bytes, size_t len)
{
	memcpy(Reserve(buffer, len), bytes, len);
	buffer->len += len;
	buffer->data[buffer->len] = '\0';
}

void
Append(Buffer *buffer, const char *text)
{
	AppendBytes(buffer, text, strlen(text));
}

void
AppendFormatList(Buffer *buffer, const char *format, va_list arguments)
{
	va_list copy;
	size_t len;

	va_copy(copy, arguments);
	len = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	vsnprintf(Reserve(buffer, len), len + 1, format, arguments);
	buffer->len += len;
}

void
AppendFormat(Buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AppendFormatList(buffer, format, arguments);
	va_end(arguments);
}

/* The caller frees the result. */
char *
Format(const char *format, ...)
{
	Buffer buffer = {0};
	va_list arguments;

	va_start(arguments, format);
	AppendFormatList(&buffer, format, arguments);
	va_end(arguments);
	return buffer.data;
}
