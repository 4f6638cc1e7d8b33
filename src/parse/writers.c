/* Reads ranks and hosts from the prefixes of lines, in logs that several of them wrote. */
#include "postgres.h"

#include "parse/json_figures.h"
#include "parse/to_jsonb.h"
#include "parse/writers.h"

/* pdsh's host; the rank from srun, mpirun or torchrun; and torchrun's rank within a task of srun.
 */
#define WRITER \
	"\\A\\h*+(?:" PREFIX_TIME ")?+(?:([A-Za-z][\\w.-]{0,62}+)(?<=\\d):\\h++)?+" \
	"(?|(?:\\d++:\\h*+)?\\[rank(\\d{1,9})\\]:|(\\d{1,9}):\\h*+\\[default(\\d{1,3})\\]:|(\\d{1,9}):\\h|" \
	"\\[\\d++,(\\d{1,9})\\]<std|\\[default(\\d{1,3})\\]:)?+"

#define LINES_TO_LOOK_AHEAD 5000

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

static bool
IsOtherWriter(const LineWriter *writer, const LineWriter *other)
{
	return (other->host[0] || other->rank[0]) && !other->host[0] == !writer->host[0] &&
		   memcmp(writer, other, sizeof(LineWriter)) != 0;
}

/* Whether a line soon after this one, within the block, is another's. */
static bool
OtherWriterFollows(const LineReader *lines, const LineWriter *writer)
{
	const char *line = lines->next;
	const char *end;

	for (int i = 0; line && i < LINES_TO_LOOK_AHEAD; i++)
	{
		LineWriter other = WriterOf(SliceBetween(line, lines->end), &end);

		if (IsOtherWriter(writer, &other))
			return true;
		line = memchr(line, '\n', lines->end - line);
		line = line ? line + 1 : NULL;
	}
	return false;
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

/* For each line that matches a rule. One that gives results and names nobody ends the watch. */
void
NoteWriter(Parser *parser, const Match *match, int group_count)
{
	WriterWatch *watch = &parser->writers;
	const char *end;
	LineWriter writer = WriterOf(match->line, &end);

	if ((!writer.host[0] && !writer.rank[0]) || CapturesPrefix(match, group_count, end))
	{
		watch->is_on = watch->has_looked_ahead || parser->ending.rows == 0;
		writer = (LineWriter){0};
	}
	else if (!watch->are_several)
	{
		watch->are_several = watch->has_looked_ahead ?
								 IsOtherWriter(&writer, &watch->last) :
								 OtherWriterFollows(parser->log->lines, &writer);
		watch->has_looked_ahead = true;
	}
	parser->identity_changed |=
		watch->are_several && memcmp(&writer, &watch->last, sizeof(writer)) != 0;
	watch->last = writer;
}

/* Adds the log's host, or the line's host and rank. */
Datum
WithWriter(Parser *parser, Datum context)
{
	static const char purpose;
	LineWriter writer = parser->writers.are_several ? parser->writers.last : (LineWriter){0};
	Datum *merged;
	bool found;

	/* "job1: " may be anything, unless the format expects hosts there or a rank follows. */
	if (!writer.rank[0] && !parser->format->follows_writers)
		writer = (LineWriter){0};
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
