/* Tells a log that is known, or has grown, from new history under an old name. */
#include "postgres.h"

#include "store/earlier.h"
#include "store/query.h"

#define NAMESAKES \
	"SELECT source_id, size, hash, status, format, named_format, encoding, problems, hash = $3 AS is_same," \
	" EXISTS (SELECT FROM @.benchlog_chunk WHERE source_id = source.source_id) FROM @.benchlog_source AS source" \
	" WHERE hashtextextended(name, 0) = hashtextextended($1, 0) AND name = $1" \
	" AND jsonb_hash_extended(labels, 0) = jsonb_hash_extended($2, 0) AND labels = $2"

enum
{
	ID_COLUMN,
	SIZE_COLUMN,
	HASH_COLUMN,
	STATUS_COLUMN,
	FORMAT_COLUMN,
	NAMED_FORMAT_COLUMN,
	ENCODING_COLUMN,
	PROBLEMS_COLUMN,
	IS_SAME_COLUMN,
	IS_KEPT_COLUMN
};

static Earlier
Describe(const Row *row, Kinship kinship)
{
	return (Earlier){.kinship = kinship,
					 .source_id = DatumGetInt64(row->values[ID_COLUMN]),
					 .status = StringAt(row, STATUS_COLUMN),
					 .format = StringAt(row, FORMAT_COLUMN),
					 .named_format = StringAt(row, NAMED_FORMAT_COLUMN),
					 .encoding = StringAt(row, ENCODING_COLUMN),
					 .problems = row->values[PROBLEMS_COLUMN]};
}

static Kinship
Compare(Spool *spool, Fingerprint new, const Row *row)
{
	Fingerprint old = {DatumGetInt64(row->values[SIZE_COLUMN]),
					   row->nulls[HASH_COLUMN] ? 0 : row->values[HASH_COLUMN]};
	LogSource longer =
		old.size < new.size ? SpooledLog(spool) : StoredLog(DatumGetInt64(row->values[ID_COLUMN]));

	if (new.hash == 0 || old.size == new.size ||
		!LogStartsWith(spool, &longer, old.size < new.size ? old : new))
		return IS_NEW;
	return old.size < new.size ? IS_LONGER : IS_SHORTER;
}

/*
 * The spool holds the log. This also deletes the records of earlier attempts that came to nothing,
 * unless one holds the only copy of other content.
 */
Earlier
FindEarlier(Spool *spool, Datum name, Datum labels, Fingerprint fingerprint)
{
	static StoreQuery find = {.sql = NAMESAKES " AND hash = $3 UNION ALL (" NAMESAKES
											   " ORDER BY source_id DESC LIMIT 4)"};
	static StoreQuery forget = {.sql = "DELETE FROM @.benchlog_source WHERE source_id = $1"};
	List *rows = RunQuery(&find, PointerArgument(TEXTOID, name), PointerArgument(JSONBOID, labels),
						  PointerArgument(BYTEAOID, fingerprint.hash));
	Earlier earlier = {.kinship = IS_NEW};
	bool has_compared = false;
	ListCell *cell;

	foreach(cell, rows)
	{
		const Row *row = lfirst(cell);
		Slice status = DatumGetSlice(row->values[STATUS_COLUMN]);

		if (!row->nulls[IS_SAME_COLUMN] && DatumGetBool(row->values[IS_SAME_COLUMN]))
		{
			earlier = Describe(row, IS_SAME);
			has_compared = true;
		}
		else if (SliceIs(status, "skipped") || SliceIs(status, "failed"))
		{
			if (!DatumGetBool(row->values[IS_KEPT_COLUMN]) ||
				Compare(spool, fingerprint, row) == IS_LONGER)
				RunQuery(&forget, IdArgument(DatumGetInt64(row->values[ID_COLUMN])));
		}
		else if (!has_compared && !SliceIs(status, "imported"))
		{
			/* What the user deleted says nothing about new content that starts the same way. */
			if (SliceIs(status, "loaded"))
				earlier = Describe(row, Compare(spool, fingerprint, row));
			has_compared = true;
		}
	}
	return earlier;
}
