/* Reads ranks and hosts from the prefixes of lines. */
#include "postgres.h"

#include "parse/json_figures.h"
#include "parse/to_jsonb.h"
#include "parse/writers.h"

/* pdsh's host; the rank from srun, mpirun or torchrun; and torchrun's within a task of srun. */
#define WRITER \
	"\\A\\h*+(?:" PREFIX_TIME ")?+(?:([A-Za-z][\\w.-]{0,62}+)(?<=\\d):\\h++)?+" \
	"(?|(?:\\d++:\\h*+)?\\[rank(\\d{1,9})\\]:|(\\d{1,9}):\\h*+\\[default(\\d{1,3})\\]:|(\\d{1,9}):\\h|" \
	"\\[\\d++,(\\d{1,9})\\]<std|\\[default(\\d{1,3})\\]:)?+"

/* All zeros if the line names none. Sets the end of the prefix. */
static LineWriter
WriterOf(Slice line, const char **end)
{
	static Regex *regex;
	LineWriter writer = {0};
	Groups groups;
	Slice host, rank, local_rank;

	*end = line.data;
	if (!MatchConstant(&regex, WRITER, line, &groups))
		return writer;
	host = GroupText(&groups, 1);
	rank = GroupText(&groups, 2);
	local_rank = GroupText(&groups, 3);
	if (host.len > 0)
		memcpy(writer.host, host.data, host.len);
	if (rank.len > 0)
		memcpy(writer.rank, rank.data, rank.len);
	if (local_rank.len > 0)
		snprintf(writer.rank + rank.len, sizeof(writer.rank) - rank.len, "/%.*s", local_rank.len,
				 local_rank.data);
	*end = SliceEnd(GroupText(&groups, 0));
	return writer;
}

/* In "1024: 12 MB/s" or "sha256: 3 ms", a rule takes the word before the colon for itself. */
static bool
CapturesPrefix(const Match *match, int group_count, const char *end)
{
	for (int group = 1; group <= group_count; group++)
	{
		Slice text = GroupText(&match->groups, group);

		if (text.len > 0 && text.data < end)
			return true;
	}
	return false;
}

/* For each line that matches a rule. It stops watching if the first results name nobody. */
void
NoteWriter(Parser *parser, const Match *match, int group_count)
{
	const char *end;
	LineWriter writer = WriterOf(match->line, &end);

	/* "job1: " may be anything, unless the format expects hosts there or a rank follows. */
	if (CapturesPrefix(match, group_count, end) ||
		(!writer.rank[0] && !parser->format->follows_writers))
		writer = (LineWriter){0};
	parser->has_writers |= writer.host[0] || writer.rank[0];
	parser->watches_writers = parser->has_writers || parser->ending.rows == 0;

	/* Rank 0 is the default, so that a launcher's labels on one process change nothing. */
	if (writer.rank[strspn(writer.rank, "0/")] == '\0')
		memset(writer.rank, 0, sizeof(writer.rank));
	parser->identity_changed |= memcmp(&writer, &parser->writer, sizeof(writer)) != 0;
	parser->writer = writer;
}

/* Adds the log's host, or the line's host and rank. */
Datum
WithWriter(Parser *parser, Datum context)
{
	static const char purpose;
	LineWriter writer = parser->writer;
	Datum *merged;
	bool found;

	if (parser->log->host)
		strlcpy(writer.host, parser->log->host, sizeof(writer.host));
	if (!writer.host[0] && !writer.rank[0])
		return context;

	merged = Recall(parser->memo, &purpose, (Slice){(char *) &writer, sizeof(writer)},
					sizeof(Datum), &found);
	if (!found)
	{
		Json *facts = NewJsonObject();

		AddHost(facts, SliceOf(writer.host));
		if (writer.rank[0])
			AppendJson(facts, SliceOf("rank"), NewJsonScalar(SliceOf(writer.rank)));
		*merged = JsonGetDatum(facts);
	}
	return MergeObjects(context, *merged);
}
