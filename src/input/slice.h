/* A piece of UTF-8 text that something else owns. */
#ifndef BENCHLOG_SLICE_H
#define BENCHLOG_SLICE_H

typedef struct Slice
{
	const char *data; /* NULL stands for "no text", as opposed to empty text */
	int len;
} Slice;

#define NO_SLICE ((Slice){NULL, 0})

static inline Slice
SliceOf(const char *string)
{
	return (Slice){string, string ? (int) strlen(string) : 0};
}

static inline Slice
SliceBetween(const char *start, const char *end)
{
	return (Slice){start, (int) (end - start)};
}

/* C does not allow adding even 0 to NULL. */
static inline const char *
SliceEnd(Slice slice)
{
	return slice.len ? slice.data + slice.len : slice.data;
}

static inline bool
SlicesEqual(Slice a, Slice b)
{
	return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool
SliceIs(Slice slice, const char *string)
{
	return slice.data && SlicesEqual(slice, SliceOf(string));
}

static inline bool
SliceStartsWith(Slice slice, const char *prefix)
{
	int len = (int) strlen(prefix);

	return slice.len >= len && SliceIs((Slice){slice.data, len}, prefix);
}

static inline bool
SliceEndsWith(Slice slice, const char *suffix)
{
	int len = (int) strlen(suffix);

	return slice.len >= len && SliceIs((Slice){SliceEnd(slice) - len, len}, suffix);
}

static inline bool
IsBlank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool
IsDigit(char c)
{
	return c >= '0' && c <= '9';
}

static inline Slice
TrimSlice(Slice slice)
{
	while (slice.len > 0 && IsBlank(slice.data[slice.len - 1]))
		slice.len--;
	while (slice.len > 0 && IsBlank(slice.data[0]))
		slice = (Slice){slice.data + 1, slice.len - 1};
	return slice;
}

static inline Slice
CopySlice(Slice slice)
{
	return slice.data ? (Slice){memcpy(palloc(slice.len), slice.data, slice.len), slice.len} :
						slice;
}

static inline char *
SliceToString(Slice slice)
{
	return slice.data ? pnstrdup(slice.data, slice.len) : NULL;
}

#endif
