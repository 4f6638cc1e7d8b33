/* Reads labels and values, and turns them into parameters and figures. */
#include "postgres.h"

#include "utils/jsonb.h"

#include "input/input_limits.h"
#include "parse/fields.h"
#include "parse/to_jsonb.h"

/* Splits "key: value" at its last mark, since a key may hold one. */
bool
SplitPair(Slice pair, char mark, Slice *key, Slice *value)
{
	const char *found = pair.len > 0 ? memrchr(pair.data, mark, pair.len) : NULL;

	if (found == NULL)
		return false;
	*key = TrimSlice(SliceBetween(pair.data, found));
	*value = TrimSlice(SliceBetween(found + 1, SliceEnd(pair)));
	return key->len > 0;
}

/* Lower case, with one underscore between words. The point in "P99.9" stays. */
static Slice
SnakeCase(Slice text)
{
	char *name = palloc(text.len);
	int len = 0;

	for (int i = 0; i < text.len; i++)
	{
		char c = (char) pg_ascii_tolower((unsigned char) text.data[i]);

		if ((c >= 'a' && c <= 'z') || IsDigit(c) || IS_HIGHBIT_SET(c) ||
			(c == '.' && len > 0 && IsDigit(name[len - 1])))
			name[len++] = c;
		else if (len > 0 && name[len - 1] != '_')
			name[len++] = '_';
	}
	return (Slice){name, len - (len > 0 && name[len - 1] == '_')};
}

/* The result lasts until the hook returns. */
Label
ReadLabel(Parser *parser, Slice printed)
{
	static const char purpose;
	bool found;
	Label *label = Recall(parser->memo, &purpose, printed, sizeof(Label), &found);
	Slice name = TrimSlice(printed);
	Slice unit;

	if (found)
		return *label;
	if (SliceEndsWith(name, ")") && SplitPair((Slice){name.data, name.len - 1}, '(', &name, &unit))
		label->unit = CopySlice(unit);
	label->name = SnakeCase(name);
	return *label;
}

static bool
HasRoomForMember(Parser *parser, Datum object)
{
	if (object == 0 || (JB_ROOT_COUNT(DatumGetJsonbP(object)) < MAX_RUN_SETTINGS &&
						VARSIZE(DatumGetJsonbP(object)) < MAX_RUN_SETTINGS_MB * MEGABYTE))
		return true;
	FailLog(&parser->log->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, NULL,
			"at line " INT64_FORMAT ", an invocation's settings pass the limit of %d, or of %d MB",
			parser->line, MAX_RUN_SETTINGS, MAX_RUN_SETTINGS_MB);
	return false;
}

/* Sets a member of a jsonb column to a number or string. Settings that repeat build no jsonb. */
void
SetMember(Parser *parser, int column, Slice key, Slice printed)
{
	static const char purpose;
	Datum parts[] = {parser->values[column], InternText(parser, key), InternText(parser, printed)};
	bool found;
	Datum *object = Recall(parser->memo, &purpose, (Slice){(char *) parts, sizeof(parts)},
						   sizeof(Datum), &found);

	if (!found && HasRoomForMember(parser, parts[0]))
	{
		Json *member = NewJson(JSON_IS_OBJECT, NO_SLICE);

		AppendJson(member, key, NewJsonScalar(printed));
		*object = InternValue(parser, MergeObjects(parts[0], JsonGetDatum(member)));
	}
	SetColumn(parser, column, *object, *object == 0);
}

/* NULL if nobody will look at it. */
Json *
NewDetail(const Parser *parser)
{
	return parser->wanted_output[MEASURED_DETAIL] ? NewJson(JSON_IS_OBJECT, NO_SLICE) : NULL;
}

void
AddPrintedDetail(Json *detail, Slice key, Slice number)
{
	if (detail && number.data)
		AppendJson(detail, key, NewJson(JSON_IS_NUMBER, number));
}

/* Shows a run that failed before it printed the figure. */
void
EmitFailure(Parser *parser, Figure figure)
{
	Status status = parser->status;

	figure.has_no_value = true;
	parser->status = RESULT_FAILED;
	EmitFigure(parser, &figure);
	parser->status = status;
}
