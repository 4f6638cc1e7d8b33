/* Reads Python literals. Anything else, such as device(type='cuda'), is kept whole as a string. */
#include "postgres.h"

#include "miscadmin.h"

#include "input/input_limits.h"
#include "parse/python.h"

typedef struct Cursor
{
	const char *next;
	const char *end;
} Cursor;

static Json *ReadValue(Cursor *cursor, const char *stops, int depth);

static char
Peek(Cursor *cursor)
{
	while (cursor->next < cursor->end && IsBlank(*cursor->next))
		cursor->next++;
	return cursor->next < cursor->end ? *cursor->next : '\0';
}

static bool
Accept(Cursor *cursor, char punctuation)
{
	if (Peek(cursor) != punctuation)
		return false;
	cursor->next++;
	return true;
}

/* Given an opening quote, returns what follows the closing one; NULL if there is none. */
static const char *
SkipString(const char *p, const char *end)
{
	char quote = *p++;

	for (; p < end; p++)
	{
		if (*p == quote)
			return p + 1;
		p += *p == '\\';
	}
	return NULL;
}

/* Reads up to one of the stop characters that stands outside all quotes and brackets. */
static Slice
ReadOpaque(Cursor *cursor, const char *stops)
{
	const char *start = cursor->next;
	const char *p = start;
	int depth = 0;
	int angles = 0;

	while (p && p < cursor->end)
	{
		bool closes = strchr(")]}", *p) != NULL;

		if (depth == 0 && (closes || (angles == 0 && strchr(stops, *p))))
			break;
		depth += (strchr("([{", *p) != NULL) - closes;
		angles += (*p == '<') - (*p == '>' && angles > 0);
		p = *p == '\'' || *p == '"' ? SkipString(p, cursor->end) : p + 1;
	}
	if (p == NULL || depth > 0)
		return NO_SLICE;
	cursor->next = p;
	return TrimSlice(SliceBetween(start, p));
}

static Json *
ReadScalar(Cursor *cursor, const char *stops)
{
	Slice text = ReadOpaque(cursor, stops);

	if (text.len == 0)
		return NULL;
	if ((text.data[0] == '\'' || text.data[0] == '"') &&
		SkipString(text.data, SliceEnd(text)) == SliceEnd(text))
		return NewJson(JSON_IS_STRING, Unescape((Slice){text.data + 1, text.len - 2}));
	if (SliceIs(text, "True") || SliceIs(text, "False"))
		return NewJson(JSON_IS_BOOLEAN, SliceOf(text.data[0] == 'T' ? "true" : "false"));
	if (SliceIs(text, "None"))
		return NewJson(JSON_IS_NULL, NO_SLICE);
	return NewJsonScalar(text);
}

/* Lists, tuples and sets become arrays. A dict's keys become text. */
static Json *
ReadContainer(Cursor *cursor, char closing, int depth)
{
	Json *json = NewJson(closing == '}' ? JSON_IS_OBJECT : JSON_IS_ARRAY, NO_SLICE);

	while (!Accept(cursor, closing))
	{
		const char *start = cursor->next;
		Json *member = ReadValue(cursor, closing == '}' ? ",:" : ",", depth);
		Slice key = NO_SLICE;

		if (member && closing == '}' && Accept(cursor, ':'))
		{
			key =
				member->text.data ? member->text : TrimSlice(SliceBetween(start, cursor->next - 1));
			member = ReadValue(cursor, ",", depth);
		}
		else
			json->kind = JSON_IS_ARRAY;

		if (member == NULL || (!Accept(cursor, ',') && Peek(cursor) != closing))
			return NULL;
		AppendJson(json, key, member);
	}
	return json;
}

static Json *
ReadValue(Cursor *cursor, const char *stops, int depth)
{
	CHECK_FOR_INTERRUPTS();
	if (depth > MAX_NESTING)
		return NULL;
	if (Accept(cursor, '['))
		return ReadContainer(cursor, ']', depth + 1);
	if (Accept(cursor, '('))
		return ReadContainer(cursor, ')', depth + 1);
	if (Accept(cursor, '{'))
		return ReadContainer(cursor, '}', depth + 1);
	return ReadScalar(cursor, stops);
}

Json *
ParsePythonValue(Slice text)
{
	Cursor cursor = {text.data, SliceEnd(text)};

	return text.len > 0 ? ReadValue(&cursor, "", 1) : NULL;
}

/* Reads "key=value", or the "**{...}" that holds the keys which are not identifiers. */
static bool
ReadArgument(Cursor *cursor, Json *arguments)
{
	Slice key = ReadOpaque(cursor, Peek(cursor) == '*' ? "{" : "=,");
	bool is_dict = SliceIs(key, "**");
	Json *value = is_dict || Accept(cursor, '=') ? ReadValue(cursor, ",", 1) : NULL;

	if (value == NULL || (is_dict ? value->kind != JSON_IS_OBJECT : key.len == 0))
		return false;
	if (!is_dict)
		AppendJson(arguments, key, value);
	foreach_json(member, is_dict ? value : NULL)
		AppendJsonCopy(arguments, NULL, member);
	return true;
}

/* The keyword arguments of a call such as Namespace(...), as an object. */
Json *
ParsePythonArguments(Slice after_parenthesis)
{
	Cursor cursor = {after_parenthesis.data, SliceEnd(after_parenthesis)};
	Json *arguments = NewJson(JSON_IS_OBJECT, NO_SLICE);

	while (!Accept(&cursor, ')'))
	{
		if (!ReadArgument(&cursor, arguments) || (!Accept(&cursor, ',') && Peek(&cursor) != ')'))
			return NULL;
	}
	return arguments;
}
