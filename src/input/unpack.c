/* Walks archives, and archives within them, as files.c walks folders. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/memutils.h"

#include "input/bytes.h"
#include "input/input_limits.h"
#include "input/members.h"
#include "input/server_text.h"
#include "input/suffixes.h"
#include "input/unpack.h"

/* An archive that is open. */
typedef struct Level
{
	MemoryContext memory;
	LogSource source;
	Archive *archive;
	bool has_logs;
} Level;

struct Unpacker
{
	MemoryContext memory;
	MemoryContext log_memory; /* emptied before each log */
	ByteStream *stream;
	Problems peeking;
	LogSource source;
	bool source_is_next;
	Level levels[MAX_ARCHIVE_DEPTH];
	int depth;
};

Unpacker *
NewUnpacker(void)
{
	Unpacker *unpacker = palloc0(sizeof(Unpacker));

	unpacker->memory = CurrentMemoryContext;
	unpacker->log_memory =
		AllocSetContextCreate(CurrentMemoryContext, "benchlog member", ALLOCSET_SMALL_SIZES);
	unpacker->stream = NewByteStream();
	return unpacker;
}

static void
CloseLevelsFrom(Unpacker *unpacker, int depth)
{
	while (unpacker->depth > depth)
		MemoryContextDelete(unpacker->levels[--unpacker->depth].memory);
}

/* Closes the files. Reaching the end does that too. */
void
StopUnpacking(Unpacker *unpacker)
{
	CloseBytes(unpacker->stream);
	CloseLevelsFrom(unpacker, 0);
	unpacker->source_is_next = false;
}

/* The source's file or bytes must last while its logs are read. */
void
StartUnpacking(Unpacker *unpacker, const LogSource *source)
{
	StopUnpacking(unpacker);
	unpacker->source = *source;
	unpacker->source_is_next = true;
}

static void
OpenLevel(Unpacker *unpacker, const LogSource *source, ArchiveKind kind)
{
	MemoryContext caller;
	Level *level;

	CloseBytes(unpacker->stream);
	if (unpacker->depth == MAX_ARCHIVE_DEPTH)
	{
		FailLog(ArchiveProblems(unpacker->levels[0].archive), ERRCODE_PROGRAM_LIMIT_EXCEEDED,
				UNPACK_HINT, "archives are nested deeper than the limit of %d", MAX_ARCHIVE_DEPTH);
		return;
	}

	level = &unpacker->levels[unpacker->depth];
	*level =
		(Level){AllocSetContextCreate(unpacker->memory, "benchlog archive", ALLOCSET_DEFAULT_SIZES),
				.source = *source};
	caller = MemoryContextSwitchTo(level->memory);
	level->source.name = SliceToString(SliceOf(source->name));
	level->archive = OpenArchive(&level->source, kind);
	unpacker->depth++;
	MemoryContextSwitchTo(caller);
}

/* Returns false if the source is a log. */
static bool
EnterIfArchive(Unpacker *unpacker, LogSource *source)
{
	const Problem *failure;
	ArchiveKind kind;

	unpacker->peeking = (Problems){.memory = unpacker->log_memory};
	kind = KindOfArchive(PeekBytes(unpacker->stream, source, &unpacker->peeking));
	if (kind != NOT_AN_ARCHIVE && !IsNamedAsPackage(source->name))
	{
		OpenLevel(unpacker, source, kind);
		return true;
	}

	failure = unpacker->peeking.failure;
	source->is_broken_archive =
		failure && failure->sqlstate == ERRCODE_DATA_EXCEPTION && IsNamedAsArchive(source->name);
	source->stream = unpacker->stream;
	return false;
}

/* NULL for a hidden member. As in tar, no path leads out of the archive. */
static char *
MemberName(const char *archive_name, const char *path)
{
	StringInfoData name;

	initStringInfo(&name);
	appendStringInfoString(&name, archive_name ? archive_name : "");
	while (*path)
	{
		Slice part = {path, (int) strcspn(path, "/")};

		path = SliceEnd(part) + strspn(SliceEnd(part), "/");
		if (part.len == 0 || SliceIs(part, ".") || SliceIs(part, ".."))
			continue;
		if (part.data[0] == '.' || SliceIs(part, "__MACOSX"))
			return NULL;
		if (name.len > 0)
			appendStringInfoChar(&name, '/');
		appendBinaryStringInfo(&name, part.data, part.len);
	}
	return PrintableName(name.data);
}

static const Problem *
FailureOfKind(EntryKind kind)
{
	Problems problems = {.memory = CurrentMemoryContext};

	if (kind == ENTRY_IS_SYMBOLIC_LINK)
		FailLog(&problems, ERRCODE_WRONG_OBJECT_TYPE,
				"To pack the file that it leads to, give tar --dereference.",
				"symbolic link not followed");
	else if (kind == ENTRY_IS_HARD_LINK)
		FailLog(
			&problems, ERRCODE_WRONG_OBJECT_TYPE,
			"The file is read under its first name. To pack a copy, give tar --hard-dereference.",
			"hard link not followed");
	else if (kind == ENTRY_IS_SPECIAL)
		FailLogWithErrno(&problems, ENODEV);
	return problems.failure;
}

/* Returns false for a folder or a hidden member. */
static bool
DescribeMember(Level *level, const Entry *entry, LogSource *member)
{
	const LogSource *outer = &level->source;
	const char *name = entry->kind == ENTRY_IS_FOLDER ? NULL : MemberName(outer->name, entry->path);

	if (name == NULL)
		return false;
	level->has_logs = true;
	*member =
		(LogSource){.name = name,
					.encoding = outer->encoding,
					.labels = outer->labels,
					.path_pattern = outer->path_pattern,
					.size = entry->size,
					.modified_at = entry->modified_at ? entry->modified_at : outer->modified_at,
					.check_first = true,
					.member_of = level->archive,
					.failure = FailureOfKind(entry->kind)};
	return true;
}

/* The outermost one, or -1. */
static int
FailedLevel(const Unpacker *unpacker)
{
	for (int i = 0; i < unpacker->depth; i++)
	{
		if (ArchiveProblems(unpacker->levels[i].archive)->failure)
			return i;
	}
	return -1;
}

/* If so, the current log's problems follow from that, and the next log reports it. */
bool
ArchiveHasFailed(const Unpacker *unpacker)
{
	return FailedLevel(unpacker) >= 0;
}

static LogSource
CloseFailedLevel(Unpacker *unpacker, int depth)
{
	const Level *level = &unpacker->levels[depth];
	Problems problems = {.memory = CurrentMemoryContext};
	LogSource log = level->source;

	FailLogLike(&problems, ArchiveProblems(level->archive)->failure);
	log.name = SliceToString(SliceOf(log.name));
	log.failure = problems.failure;
	log.is_broken_archive = true;
	CloseLevelsFrom(unpacker, depth);
	return log;
}

/* An archive that gave nothing stays open, to be reported. */
static void
FinishLevel(Unpacker *unpacker, Level *level)
{
	if (!level->has_logs)
		FailLog(ArchiveProblems(level->archive), ERRCODE_FORMAT_NOT_RECOGNISED,
				"Members whose name or folder starts with a dot are hidden, and are not read.",
				"the archive holds no files");
	if (!ArchiveHasFailed(unpacker))
		CloseLevelsFrom(unpacker, unpacker->depth - 1);
}

/* Takes one step through the open archives. Returns whether it led to a log. */
static bool
StepToLog(Unpacker *unpacker, LogSource *log)
{
	Level *level = &unpacker->levels[unpacker->depth - 1];
	Entry entry;

	if (ArchiveHasFailed(unpacker))
	{
		*log = CloseFailedLevel(unpacker, FailedLevel(unpacker));
		return true;
	}
	if (NextMember(level->archive, &entry))
		return DescribeMember(level, &entry, log) && !EnterIfArchive(unpacker, log) &&
			   !ArchiveHasFailed(unpacker);
	FinishLevel(unpacker, level);
	return false;
}

bool
NextUnpacked(Unpacker *unpacker, LogSource *log)
{
	MemoryContext caller = MemoryContextSwitchTo(unpacker->log_memory);
	bool found = false;

	while (!found && (unpacker->source_is_next || unpacker->depth > 0))
	{
		MemoryContextReset(unpacker->log_memory);
		if (unpacker->source_is_next)
		{
			unpacker->source_is_next = false;
			*log = unpacker->source;
			found = !EnterIfArchive(unpacker, log);
		}
		else
			found = StepToLog(unpacker, log);
	}
	if (!found)
		StopUnpacking(unpacker);
	MemoryContextSwitchTo(caller);
	return found;
}
