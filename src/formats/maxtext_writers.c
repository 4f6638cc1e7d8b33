/* Tells writers apart by the prefixes of their lines. */
#include "postgres.h"

#include "formats/maxtext_writers.h"

#define MAX_WRITERS 100000

/* The rank from srun, mpirun or torchrun; else a pod or a host. */
#define WRITER \
	"(?:^|\\s)(?:(?|(\\d{1,9}): |\\[\\d+,(\\d{1,9})\\]<std|\\[(?:rank|default)(\\d{1,9})\\]:)" \
	"|\\[pod/([^/\\]]+)|(" PREFIX_HOST "))"

/* The state of the writer that the prefix names, which starts as zeros. NULL if it names none. */
void *
FindWriter(Parser *parser, HTAB **writers, Size size, Slice prefix)
{
	static Regex *regex;
	char name[NAMEDATALEN];
	Groups groups;
	Writer *writer;
	Slice text;
	int64 rank;
	bool found;

	if (prefix.len == 0 || !MatchConstant(&regex, WRITER, prefix, &groups))
		return NULL;
	if (*writers == NULL)
		*writers = hash_create(
			"benchlog writers", 16,
			&(HASHCTL){.keysize = NAMEDATALEN, .entrysize = size, .hcxt = parser->log_memory},
			HASH_ELEM | HASH_STRINGS | HASH_CONTEXT);

	/* Pods' names differ at their ends. */
	text = TrimSlice(GroupText(&groups, 0));
	text = SliceBetween(Max(text.data, SliceEnd(text) - (NAMEDATALEN - 1)), SliceEnd(text));
	memcpy(name, text.data, text.len);
	name[text.len] = '\0';
	writer =
		hash_search(*writers, name,
					hash_get_num_entries(*writers) < MAX_WRITERS ? HASH_ENTER : HASH_FIND, &found);
	if (writer && !found)
	{
		memset((char *) writer + NAMEDATALEN, 0, size - NAMEDATALEN);
		writer->has_rank = ParseInteger(GroupText(&groups, 1), &rank);
		writer->rank = (int) rank;
	}
	return writer;
}
