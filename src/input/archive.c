/*
 * The only file that calls libarchive, which gets its bytes already decompressed.
 *
 * The library believes the sizes in a header and keeps a zip's whole index in memory, so the
 * callback that feeds it also enforces the limits on those.
 */
#include "postgres.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "utils/timestamp.h"

#include "input/archive.h"
#include "input/bytes.h"
#include "input/input_limits.h"
#include "input/server_text.h"

#define TAR_BLOCK 512
#define TAR_CHECKSUM_AT 148
#define TAR_MAGIC_AT 257
#define ZIP_INDEX_RECORD "PK\1\2"

/* Finding a zip's index takes a few seeks. More mean that its members overlap. */
#define MAX_BACKWARD_SEEKS 16

/* Reproducible builds date every member 1970 or, in a zip, the first days of 1980. */
#define FIRST_REAL_TIME INT64CONST(347155200)
#define LAST_REAL_TIME INT64CONST(253402300799)

struct ArchivePass
{
	MemoryContextCallback cleanup;
	const LogSource *source;
	ArchiveKind kind;
	Problems *problems;
	ByteStream *bytes;
	struct archive *library;

	int64 seekable_size;
	int backward_seeks;
	bool input_ended;
	bool has_entry;
	bool in_header;
	int64 header_bytes;
	int64 index_records;
	int64 window_left; /* how much more the entry may give, if its method's memory has no limit */
};

static bool
HasBytesAt(Slice start, int offset, const char *bytes, int len)
{
	return start.len >= offset + len && memcmp(start.data + offset, bytes, len) == 0;
}

/* The oldest tars have no magic, only a checksum of six octal digits, a NUL and a space. */
static bool
IsTarHeader(Slice start)
{
	return HasBytesAt(start, TAR_MAGIC_AT, "ustar", 6) ||
		   HasBytesAt(start, TAR_MAGIC_AT, "ustar  ", 8) ||
		   (HasBytesAt(start, TAR_CHECKSUM_AT + 6, "\0 ", 2) &&
			HasBytesAt(start, TAR_CHECKSUM_AT - 1, "", 1) &&
			strspn(start.data + TAR_CHECKSUM_AT, "01234567") == 6);
}

ArchiveKind
KindOfArchive(Slice start)
{
	if (SliceStartsWith(start, "PK\3\4") || SliceStartsWith(start, "PK\5\6"))
		return ZIP_ARCHIVE;
	return IsTarHeader(start) ? TAR_ARCHIVE : NOT_AN_ARCHIVE;
}

static void
FreeLibrary(void *argument)
{
	ArchivePass *pass = argument;

	archive_read_free(pass->library);
	pass->library = NULL;
}

/* The source must outlast the pass. */
ArchivePass *
NewArchivePass(const LogSource *source, ArchiveKind kind, Problems *problems)
{
	ArchivePass *pass = palloc0(sizeof(ArchivePass));

	pass->source = source;
	pass->kind = kind;
	pass->problems = problems;
	pass->bytes = NewByteStream();
	pass->cleanup = (MemoryContextCallback){.func = FreeLibrary, .arg = pass};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &pass->cleanup);
	return pass;
}

static int
CountIndexRecords(Slice bytes)
{
	const char *found;
	int count = 0;

	for (; (found = memmem(bytes.data, bytes.len, ZIP_INDEX_RECORD, 4)) != NULL; count++)
		bytes = SliceBetween(found + 4, SliceEnd(bytes));
	return count;
}

static void
CheckHeaderBytes(ArchivePass *pass, Slice bytes)
{
	bool is_index = pass->kind == ZIP_ARCHIVE && !pass->has_entry;
	int limit = is_index ? MAX_ZIP_INDEX_MB : MAX_MEMBER_HEADER_MB;

	pass->header_bytes += bytes.len;
	if (is_index)
		pass->index_records += CountIndexRecords(bytes);

	/* The end of the index is read more than once. The exact count comes with the entries. */
	if (pass->index_records > MAX_MEMBERS + MAX_MEMBERS / 10)
		FailArchiveMembers(pass->problems);
	else if (pass->header_bytes > (int64) (limit * MEGABYTE))
		FailLog(pass->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, UNPACK_HINT,
				"%s is larger than the limit of %d MB",
				is_index ? "the archive's index" : "a header in the archive", limit);
}

/* A cancel leaves the library through here. What it holds then is freed with the pass. */
static la_ssize_t
GiveBytes(struct archive *library, void *argument, const void **buffer)
{
	ArchivePass *pass = argument;
	Slice bytes = NextBytes(pass->bytes);

	if (pass->in_header && bytes.len > 0)
		CheckHeaderBytes(pass, bytes);
	pass->input_ended = bytes.len == 0;
	*buffer = bytes.data;
	return pass->problems->failure ? ARCHIVE_FATAL : bytes.len;
}

static la_int64_t
Seek(struct archive *library, void *argument, la_int64_t offset, int whence)
{
	ArchivePass *pass = argument;
	int64 position = BytesPosition(pass->bytes);
	int64 origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position : pass->seekable_size;

	if (offset < -origin || offset > pass->seekable_size - origin)
		return ARCHIVE_FATAL;
	if (origin + offset < position && ++pass->backward_seeks > MAX_BACKWARD_SEEKS)
	{
		FailDamagedArchive(pass->problems, "its members overlap");
		return ARCHIVE_FATAL;
	}
	SeekBytes(pass->bytes, origin + offset);
	return origin + offset;
}

static la_int64_t
Skip(struct archive *library, void *argument, la_int64_t request)
{
	ArchivePass *pass = argument;
	int64 position = BytesPosition(pass->bytes);
	int64 skipped = Min(request, Max(pass->seekable_size - position, 0));

	SeekBytes(pass->bytes, position + skipped);
	return skipped;
}

static bool
LibrarySays(ArchivePass *pass, const char *words)
{
	const char *message = archive_error_string(pass->library);

	return message && strstr(message, words);
}

/* A zip's index is at its end, so one that is cut off is not even recognised. */
static void
FailAsLibrarySays(ArchivePass *pass)
{
	const char *message = archive_error_string(pass->library);

	if (archive_errno(pass->library) == ENOMEM)
		FailArchiveWindow(pass->problems, UNPACK_HINT);
	else if (LibrarySays(pass, "Unsupported ZIP compression"))
		FailLog(pass->problems, ERRCODE_FEATURE_NOT_SUPPORTED,
				"Pack it again with zip's default method, or with tar.",
				"the archive's method of compression is not supported: %s", message);
	else if (pass->input_ended || LibrarySays(pass, "runcated") ||
			 (pass->kind == ZIP_ARCHIVE && LibrarySays(pass, "Unrecognized")))
		FailCutOffArchive(pass->problems);
	else
		FailDamagedArchive(pass->problems, message ? PrintableName(message) : "invalid header");
}

static void
ChooseFormat(ArchivePass *pass)
{
	if (pass->kind == TAR_ARCHIVE)
	{
		/* Otherwise a header that was zeroed, or a second tar, would end it without a word. */
		archive_read_support_format_tar(pass->library);
		archive_read_set_format_option(pass->library, "tar", "read_concatenated_archives", "1");
	}
	else if (pass->seekable_size > 0)
		archive_read_support_format_zip_seekable(pass->library);
	else
		archive_read_support_format_zip_streamable(pass->library);
}

/* Goes to before the first entry. */
void
StartPass(ArchivePass *pass)
{
	FreeLibrary(pass);
	OpenBytes(pass->bytes, pass->source, pass->problems);
	pass->seekable_size = SeekableSize(pass->bytes);
	pass->backward_seeks = 0;
	pass->index_records = 0;
	pass->input_ended = pass->has_entry = pass->in_header = false;

	pass->library = archive_read_new();
	if (pass->library == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	ChooseFormat(pass);
	archive_read_set_callback_data(pass->library, pass);
	archive_read_set_read_callback(pass->library, GiveBytes);
	if (pass->seekable_size > 0)
	{
		archive_read_set_seek_callback(pass->library, Seek);
		archive_read_set_skip_callback(pass->library, Skip);
	}
	if (archive_read_open1(pass->library) != ARCHIVE_OK)
		FailAsLibrarySays(pass);
}

static Entry
DescribeEntry(struct archive_entry *header)
{
	const char *path = archive_entry_pathname(header);
	int64 seconds = archive_entry_mtime(header);
	Entry entry = {.path = path ? path : "", .size = archive_entry_size(header)};

	if (seconds >= FIRST_REAL_TIME && seconds <= LAST_REAL_TIME)
		entry.modified_at =
			time_t_to_timestamptz(seconds) + archive_entry_mtime_nsec(header) / 1000;

	if (archive_entry_hardlink(header))
		entry.kind = ENTRY_IS_HARD_LINK;
	else if (archive_entry_filetype(header) == AE_IFREG)
		entry.kind = ENTRY_IS_FILE;
	else if (archive_entry_filetype(header) == AE_IFDIR)
		entry.kind = ENTRY_IS_FOLDER;
	else if (archive_entry_filetype(header) == AE_IFLNK)
		entry.kind = ENTRY_IS_SYMBOLIC_LINK;
	else
		entry.kind = ENTRY_IS_SPECIAL;
	return entry;
}

/* A name that is not valid text draws a warning from the library, and is no damage. */
static int
ReadHeader(ArchivePass *pass, Entry *entry)
{
	struct archive_entry *header;
	int result;

	pass->in_header = true;
	pass->header_bytes = 0;
	result = archive_read_next_header(pass->library, &header);
	pass->in_header = false;
	if (result != ARCHIVE_OK && !(result == ARCHIVE_WARN && LibrarySays(pass, "convert")))
		return result;

	*entry = DescribeEntry(header);
	if (archive_entry_is_encrypted(header))
		FailLog(pass->problems, ERRCODE_FEATURE_NOT_SUPPORTED, "Pack it again without a password.",
				"the archive is encrypted");
	return ARCHIVE_OK;
}

/* The library converts names to the locale's encoding, and drops those that it lacks. */
static int
ReadHeaderInUtf8(ArchivePass *pass, Entry *entry)
{
	static locale_t utf8;
	locale_t original;
	int result;

	if (utf8 == (locale_t) 0)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	original = uselocale(utf8);
	PG_TRY();
	{
		result = ReadHeader(pass, entry);
	}
	PG_FINALLY();
	{
		uselocale(original);
	}
	PG_END_TRY();
	return result;
}

/* A tar that is cut between members lacks only its closing zeros. Checksums come last of all. */
static void
CheckEnd(ArchivePass *pass)
{
	int64 after_entries =
		archive_filter_bytes(pass->library, 0) - archive_read_header_position(pass->library);

	if (pass->kind == TAR_ARCHIVE && after_entries < TAR_BLOCK)
		FailCutOffArchive(pass->problems);
	while (pass->seekable_size == 0 && NextBytes(pass->bytes).len > 0)
		continue;
}

/* The memory for these methods is at most what they have unpacked. */
static bool
HasUnlimitedWindow(ArchivePass *pass)
{
	const char *name = archive_format_name(pass->library);

	return name && (strstr(name, "(lzma)") || strstr(name, "(xz)"));
}

/* Returns false at the end, and once the archive has failed. */
bool
NextEntry(ArchivePass *pass, Entry *entry)
{
	int result = ARCHIVE_OK;

	if (pass->problems->failure)
		return false;
	if (pass->has_entry)
		result = archive_read_data_skip(pass->library);
	if (result == ARCHIVE_OK)
		result = ReadHeaderInUtf8(pass, entry);

	pass->has_entry = result == ARCHIVE_OK;
	if (result == ARCHIVE_OK)
		pass->window_left =
			HasUnlimitedWindow(pass) ? (int64) (MAX_WINDOW_MB * MEGABYTE) : PG_INT64_MAX;
	else if (result == ARCHIVE_EOF)
		CheckEnd(pass);
	else
		FailAsLibrarySays(pass);
	return pass->has_entry && !pass->problems->failure;
}

/* Returns 0 at the entry's end, and once the archive has failed. */
int
ReadEntry(ArchivePass *pass, char *buffer, int size)
{
	la_ssize_t count = pass->problems->failure ? 0 : archive_read_data(pass->library, buffer, size);

	if (count < 0)
		FailAsLibrarySays(pass);
	else if ((pass->window_left -= count) < 0)
		FailArchiveWindow(pass->problems, "Pack it again with zip's default method, or with tar.");
	return pass->problems->failure ? 0 : (int) count;
}

/* Without its index, a zip's entry may have to be unpacked to find where it ends. */
bool
SkippingUnpacks(const ArchivePass *pass)
{
	return pass->kind == ZIP_ARCHIVE && pass->seekable_size == 0;
}
