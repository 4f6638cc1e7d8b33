#ifndef BENCHLOG_CLIENT_BUFFER_H
#define BENCHLOG_CLIENT_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* Starts as {0}. After any append, a zero byte follows the data. */
typedef struct Buffer
{
	char *data;
	size_t len;
	size_t capacity;
} Buffer;

extern void *Reallocate(void *memory, size_t size);
extern void *GrowArray(void *array, size_t count, size_t item_size);
extern char *Reserve(Buffer *buffer, size_t more);
extern void AppendBytes(Buffer *buffer, const void *bytes, size_t len);
extern void Append(Buffer *buffer, const char *text);
extern void AppendFormatList(Buffer *buffer, const char *format, va_list arguments);
extern void AppendFormat(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
extern char *Format(const char *format, ...) PRINTF_LIKE(1);

#endif
