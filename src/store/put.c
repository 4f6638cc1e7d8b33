/* Writes the rows that describe logs: sources, chunks, passages and sightings. */
#include "postgres.h"

#include "commands/sequence.h"
#include "utils/builtins.h"

#include "catalog.h"
#include "input/input_limits.h"
#include "store/paths.h"
#include "store/put.h"

#define CHUNK_BATCH_SIZE (4 * MEGABYTE)

/* A row of benchlog_source, or of benchlog_internal.sighting. */
typedef struct SourceRow
{
	int64 source_id;
	int64 size;
	TimestampTz modified_at;
	int64 last_line;
	int64 setting;
	int32 chunk_count; /* 0 if its bytes are not kept */
	Datum source_file;
	Datum name;
	Datum labels;
	Datum hash;
	Datum status;
	Datum problems;
	Datum format;
	Datum named_format;
	Datum encoding;
	Datum path_pattern;
} SourceRow;

typedef struct ChunkRow
{
	int64 source_id;
	int32 ordinal;
	Datum content;
} ChunkRow;

/* A new part, and the stored passage that it comes from. */
typedef struct Heir
{
	int64 part_id;
	int64 source_id;
	int32 passage;
} Heir;

static const Layout source_layout =
	LAYOUT(SourceRow, FIELD(SourceRow, source_id, INT8OID), FIELD(SourceRow, size, INT8OID),
		   FIELD(SourceRow, modified_at, TIMESTAMPTZOID), FIELD(SourceRow, last_line, INT8OID),
		   FIELD(SourceRow, setting, INT8OID), FIELD(SourceRow, chunk_count, INT4OID),
		   FIELD(SourceRow, source_file, TEXTOID), FIELD(SourceRow, name, TEXTOID),
		   FIELD(SourceRow, labels, JSONBOID), FIELD(SourceRow, hash, BYTEAOID),
		   FIELD(SourceRow, status, TEXTOID), FIELD(SourceRow, problems, TEXTARRAYOID),
		   FIELD(SourceRow, format, TEXTOID), FIELD(SourceRow, named_format, TEXTOID),
		   FIELD(SourceRow, encoding, TEXTOID), FIELD(SourceRow, path_pattern, TEXTOID));

static const Layout chunk_layout =
	LAYOUT(ChunkRow, FIELD(ChunkRow, source_id, INT8OID), FIELD(ChunkRow, ordinal, INT4OID),
		   FIELD(ChunkRow, content, BYTEAOID));

static const Layout heir_layout =
	LAYOUT(Heir, FIELD(Heir, part_id, INT8OID), FIELD(Heir, source_id, INT8OID),
		   FIELD(Heir, passage, INT4OID));

typedef struct Put
{
	Writer *writer;
	Spool *spool;
	Matcher *matcher;
	Oid source_sequence;
	int64 spare_id; /* taken from the sequence for a log that turned out to be known */

	List *sources;
	List *sightings;
	List *added_passages;
	List *removed_passages;
	List *chunks;
	Size chunk_bytes;
} Put;

static SourceRow *
DescribeLog(const NewLog *log)
{
	bool was_read = log->outcome < OUTCOME_SKIPPED;
	SourceRow row = {.source_id = log->source_id,
					 .size = log->spooled.fingerprint.size,
					 .modified_at = log->modified_at,
					 .last_line =
						 log->was_read ? log->reading.last_line : log->kin.relative->last_line,
					 .source_file = TextOrNull(log->name),
					 .name = TextOrNull(NormalName(log->name)),
					 .labels = log->options.labels,
					 .hash = log->spooled.fingerprint.hash,
					 .status = TextOrNull(outcome_names[was_read ? OUTCOME_LOADED : log->outcome]),
					 .problems = log->causes,
					 .format = TextOrNull(log->format),
					 .named_format = TextOrNull(log->read_with.format),
					 .encoding = TextOrNull(log->read_with.encoding),
					 .path_pattern = TextOrNull(log->read_with.path_pattern)};

	return CopyStruct(&row, sizeof(row));
}

/* A log that has grown rewrites only the chunks that differ. */
static void
WriteChunks(Put *put)
{
	static DbQuery add = {
		.sql = "INSERT INTO @.benchlog_chunk AS chunk (source_id, ordinal, content)"
			   " SELECT source_id, ordinal, content FROM batch ON CONFLICT (source_id, ordinal)"
			   " DO UPDATE SET content = excluded.content WHERE chunk.content <> excluded.content",
		&chunk_layout};
	ListCell *cell;

	WriteBatch(&add, put->chunks);
	foreach(cell, put->chunks)
		pfree(DatumGetPointer(((ChunkRow *) lfirst(cell))->content));
	put->chunks = NIL;
	put->chunk_bytes = 0;
}

static void
AddChunks(Put *put, const NewLog *log)
{
	int64 position = log->spooled.start;

	for (int ordinal = 1; ordinal <= log->spooled.chunk_count; ordinal++)
	{
		ChunkRow row = {log->source_id, ordinal, ReadSpooledChunk(put->spool, &position)};

		put->chunks = lappend(put->chunks, CopyStruct(&row, sizeof(row)));
		put->chunk_bytes += DatumGetBytes(row.content).len;
		if (put->chunk_bytes > CHUNK_BATCH_SIZE)
			WriteChunks(put);
	}
}

/*
 * A file that gave nothing may be anything, such as a file of passwords. It is kept only if it
 * shows a tool's signature. One that failed on the server is still there.
 */
static bool
IsWorthKeeping(const NewLog *log)
{
	if (log->reading.passages != NIL || log->reparsed_id != NONE)
		return true;
	return !log->spool_failure && !log->read_with.format &&
		   (log->outcome == OUTCOME_LOADED ||
			(log->outcome == OUTCOME_FAILED && !log->is_on_server));
}

static void
AddSource(Put *put, const NewLog *log)
{
	SourceRow *row = DescribeLog(log);

	if (IsWorthKeeping(log))
	{
		row->chunk_count = log->spooled.chunk_count;
		AddChunks(put, log);
	}
	put->sources = lappend(put->sources, row);
}

static void
AddSighting(Put *put, const NewLog *log)
{
	SourceRow *row = DescribeLog(log);

	row->modified_at = WrittenAt(log);
	row->setting = PathSetting(log->name, log->options.path_pattern);
	put->sightings = lappend(put->sightings, row);
}

/* A log takes the id of the source that it continues, or of the attempt that it makes good. */
static int64
ChooseSourceId(Put *put, const NewLog *log, const Relative *known)
{
	int64 id = put->spare_id;

	if (known || log->kin.attempt)
		return known ? known->source_id : log->kin.attempt->source_id;
	put->spare_id = 0;
	return id ? id : nextval_internal(put->source_sequence, true);
}

static void
CountResults(NewLog *log)
{
	ListCell *cell;

	foreach(cell, log->reading.passages)
	{
		const Passage *passage = lfirst(cell);

		log->results += passage->is_wanted ? passage->results : 0;
		log->measurements += passage->is_wanted ? passage->measurements : 0;
	}
}

static void
PutResults(Put *put, NewLog *log)
{
	const Relative *known = KnownSource(log);
	Changes changes;

	log->source_id = ChooseSourceId(put, log, known);
	changes = MatchPassages(put->matcher, log);
	CountResults(log);
	if (known && known->last_line > 0)
		log->outcome = OUTCOME_REPLACED;
	else if (log->results == 0 && log->reparsed_id == NONE)
	{
		if (log->kin.attempt == NULL)
			put->spare_id = log->source_id;
		log->outcome = OUTCOME_UNCHANGED;
		log->source_id = (int64) linitial(log->known_in);
		AddSighting(put, log);
		return;
	}

	put->added_passages = list_concat(put->added_passages, changes.added);
	put->removed_passages = list_concat(put->removed_passages, changes.removed);
	AddSource(put, log);
	if (!known || known->last_line == 0 || !SameBytes(known->hash, log->spooled.fingerprint.hash))
		AddSighting(put, log);
	AddReading(put->writer, &log->reading,
			   PathTime(known ? StringOrNull(known->source_file) : log->name));
}

/* For a log without results, which is read anew each time. */
static bool
WasLoadedBefore(const NewLog *log)
{
	const Relative *attempt = log->kin.attempt;

	return log->reparsed_id != NONE ||
		   (attempt && SliceIs(DatumGetBytes(attempt->status), outcome_names[OUTCOME_LOADED]) &&
			SameBytes(attempt->hash, log->spooled.fingerprint.hash));
}

static void
PutLog(Put *put, NewLog *log)
{
	if (!log->was_read)
	{
		log->source_id = log->kin.relative->source_id;
		if (log->spooled.fingerprint.size > 0)
			log->known_in = AppendDatum(NIL, log->source_id);
		if (!log->kin.is_sighted)
			AddSighting(put, log);
	}
	else if (log->reading.passages != NIL)
		PutResults(put, log);
	else if (log->kin.kinship == IS_SAME && log->kin.relative->last_line > 0)
		log->source_id = log->kin.relative->source_id; /* its earlier reading stays */
	else
	{
		log->source_id =
			log->reparsed_id != NONE ? log->reparsed_id : ChooseSourceId(put, log, NULL);
		AddSource(put, log);
		if (log->outcome == OUTCOME_LOADED && WasLoadedBefore(log))
			log->outcome = OUTCOME_UNCHANGED;
	}
}

static void
RemoveAttempts(List *logs)
{
	static DbQuery remove = {.sql = "SELECT benchlog_internal.remove_sources($1)"};
	List *ids = NIL;
	ListCell *cell;

	foreach(cell, logs)
	{
		const NewLog *log = lfirst(cell);

		if (log->kin.attempt)
			ids = AppendDatum(ids, log->kin.attempt->source_id);
	}
	if (ids != NIL)
		RunQuery(&remove, NIL, ArrayArgument(INT8OID, ids));
}

/* A known log keeps its name and labels, and its times unless it has grown. */
static void
WriteSources(Put *put)
{
	static DbQuery add_sources = {
		.sql =
			"WITH cut AS (DELETE FROM @.benchlog_chunk AS chunk USING batch"
			"  WHERE chunk.source_id = batch.source_id AND ordinal > chunk_count)"
			" INSERT INTO @.benchlog_source AS was (source_id, size, modified_at, loaded_at, source_file,"
			"  name, labels, hash, status, problems, format, named_format, encoding, last_line, path_pattern)"
			" SELECT source_id, size, modified_at, statement_timestamp(), source_file, name, labels, hash,"
			"  status, problems, format, named_format, encoding, last_line, path_pattern FROM batch"
			" ON CONFLICT (source_id) DO UPDATE SET size = excluded.size, hash = excluded.hash,"
			"  modified_at = CASE was.size WHEN excluded.size THEN was.modified_at ELSE excluded.modified_at END,"
			"  loaded_at = CASE was.size WHEN excluded.size THEN was.loaded_at ELSE excluded.loaded_at END,"
			"  status = excluded.status, problems = excluded.problems, format = excluded.format,"
			"  named_format = excluded.named_format, encoding = excluded.encoding,"
			"  last_line = excluded.last_line, path_pattern = excluded.path_pattern",
		&source_layout};
	static DbQuery add_sightings = {
		.sql =
			"INSERT INTO benchlog_internal.sighting (path_key, source_id, size, modified_at, last_line,"
			" setting, hash, labels) SELECT benchlog_internal.path_key(name, labels), source_id, size,"
			" modified_at, last_line, setting, hash, labels FROM batch",
		&source_layout};

	WriteBatch(&add_sources, put->sources);
	WriteBatch(&add_sightings, put->sightings);
	WriteChunks(put);
}

static void
FileHeirs(List *heirs, List *removed_passages)
{
	static DbQuery file = {
		.sql =
			"SELECT benchlog_internal.file_parts(coalesce(array_agg(part_id), '{}'), array_agg(source_id),"
			" array_agg(passage), $1, $2) FROM batch",
		&heir_layout};
	List *source_ids = NIL;
	List *numbers = NIL;
	ListCell *cell;

	foreach(cell, removed_passages)
	{
		source_ids = AppendDatum(source_ids, ((Passage *) lfirst(cell))->source_id);
		numbers = AppendDatum(numbers, Int32GetDatum(((Passage *) lfirst(cell))->passage));
	}
	if (heirs != NIL || source_ids != NIL)
		RunQuery(&file, heirs, ArrayArgument(INT8OID, source_ids), ArrayArgument(INT4OID, numbers));
}

static List *
AppendHeirs(List *heirs, List *parts)
{
	ListCell *cell;

	foreach(cell, parts)
	{
		const Part *part = lfirst(cell);
		const Passage *former = part->passage->former;
		Heir heir = {part->part_id, former ? former->source_id : NONE,
					 former ? former->passage : 0};

		heirs = lappend(heirs, CopyStruct(&heir, sizeof(heir)));
	}
	return heirs;
}

void
FileWaitingParts(WaitingParts *waiting)
{
	FileHeirs(waiting->parts, NIL);
	list_free_deep(waiting->parts);
	waiting->parts = NIL;
}

/*
 * The heirs take over what was done to the parts that they replace, which then go. If nothing is
 * replaced the parts wait, since filing them works through all that their runs already have.
 */
static void
FileParts(Put *put, WaitingParts *waiting, List *parts)
{
	static DbQuery add_passages = {
		.sql =
			"INSERT INTO benchlog_internal.passage (source_id, passage, place_in_line, first_line, opening,"
			" digest, reading, settled, repeats_source_id, written_at, follows_pause, format, labels, trail)"
			" SELECT source_id, passage, place_in_line, first_line, opening, digest, reading, settled,"
			" repeats_source_id, written_at, follows_pause, format, labels, trail FROM batch",
		&passage_layout};

	if (put->removed_passages == NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(waiting->memory);

		waiting->parts = AppendHeirs(waiting->parts, parts);
		MemoryContextSwitchTo(caller);
	}
	else
	{
		FileWaitingParts(waiting);
		FileHeirs(AppendHeirs(NIL, parts), put->removed_passages);
	}
	WriteBatch(&add_passages, put->added_passages);
}

void
PutLogs(Writer *writer, Spool *spool, Matcher *matcher, List *logs, WaitingParts *waiting)
{
	Put put = {
		.writer = writer, spool, matcher, ExtensionRelation("benchlog_source_source_id_seq")};
	List *parts;
	ListCell *cell;

	RemoveAttempts(logs);
	foreach(cell, logs)
		PutLog(&put, lfirst(cell));
	WriteSources(&put);
	parts = FlushWriter(writer);
	FileParts(&put, waiting, parts);
	list_free(parts);
}
