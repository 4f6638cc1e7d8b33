/*
 * Mutates words and lines. Matching happens inside PCRE2, which gives the fuzzer no feedback, so
 * changes to single bytes mostly make lines that no rule matches.
 */
#include "postgres.h"

#include "common/pg_prng.h"

#define WORD_ENDS " \t\n,:=|()[]{}"

extern size_t LLVMFuzzerMutate(uint8 *data, size_t size, size_t max_size);
extern size_t LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned seed);

/* clang-format off */
static const char *const awkward_words[] = {
	"", "0", "-1", "0.0", "1e308", "-1e308", "1e999", "5e-324", "NaN", "nan", "inf", "-Infinity",
	"2147483647", "2147483648", "999999999", "9223372036854775807", "-9223372036854775808",
	"99999999999999999999999", "1,5", "1,000", ".", "-", "%", "/", "null", "None", "true", "[]", "{}",
	"[[]]", "[null]", "[1, \"a\"]", "{\"a\": {}}", "\"\"", "''", "\"1\"", "\"NaN\"", "\"/\"", "\"=\"",
	"\"\\u0000\"", "\"\\ud800\"", "\"\xc3\xa9\"", "\xc3\xa9", "\xc2\xb5s", "\xe2\x80\x85", "\xc2\x85",
	"\xf0\x9f\x98\x80", "\xff", "\r", "\r\n", "\n", "\x1b[0m", "\"0000-00-00\"", "9999-12-31T23:59:60-99",
	"\n2026-01-02T03:04:05Z ", "\n 3: ",
};
/* clang-format on */

typedef struct Span
{
	size_t start;
	size_t end;
} Span;

static pg_prng_state prng;

static size_t
Below(size_t limit)
{
	return pg_prng_uint64_range(&prng, 0, limit - 1);
}

static Span
RandomSpan(const uint8 *data, size_t size, const char *ends)
{
	Span span;

	span.start = span.end = Below(size);
	while (span.start > 0 && !strchr(ends, data[span.start - 1]))
		span.start--;
	while (span.end < size && !strchr(ends, data[span.end]))
		span.end++;
	return span;
}

static size_t
Replace(uint8 *data, size_t size, size_t max_size, Span old, const void *text, size_t len)
{
	size_t new_size = size - (old.end - old.start) + len;
	void *copy;

	if (new_size > max_size)
		return size;
	copy = memcpy(palloc(len), text, len);
	memmove(data + old.start + len, data + old.end, size - old.end);
	memcpy(data + old.start, copy, len);
	pfree(copy);
	return new_size;
}

size_t
LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned seed)
{
	const char *ends;
	const char *word;
	Span old;
	Span other;

	pg_prng_seed(&prng, seed);
	if (size == 0 || Below(3) == 0)
		return LLVMFuzzerMutate(data, size, max_size);

	ends = Below(3) == 0 ? "\n" : WORD_ENDS;
	old = RandomSpan(data, size, ends);
	other = RandomSpan(data, size, ends);
	word = awkward_words[Below(lengthof(awkward_words))];
	if (Below(2) == 0)
		return Replace(data, size, max_size, old, word, strlen(word));
	return Replace(data, size, max_size, old, data + other.start, other.end - other.start);
}
