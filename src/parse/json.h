/* A tree of values, as read from JSON or a Python literal, or built to become jsonb. */
#ifndef BENCHLOG_JSON_H
#define BENCHLOG_JSON_H

#include "input/slice.h"

typedef enum JsonKind
{
	JSON_IS_NULL,
	JSON_IS_BOOLEAN,
	JSON_IS_NUMBER, /* NaN and the infinities too */
	JSON_IS_STRING,
	JSON_IS_ARRAY,
	JSON_IS_OBJECT
} JsonKind;

typedef struct Json
{
	JsonKind kind;
	int count;	/* of an array's or object's members */
	Slice key;	/* its name within an object */
	Slice text; /* a string's content, a number as printed, "true" or "false" */
	int64 line;
	struct Json *first;
	struct Json *last;
	struct Json *next;
	struct MemberIndex *index; /* of a wide object, once it has been searched */
} Json;

/* Formats look up keys in loops, which would take quadratic time in an object of any width. */
#define WIDE_OBJECT 1024

extern const Json *MemberOfWideObject(const Json *object, Slice key);

/* The functions that look into a tree take NULL for a value that is absent. */
#define foreach_json(member, parent) \
	for (const Json *(member) = JsonFirst(parent); (member); (member) = (member)->next)

static inline const Json *
JsonFirst(const Json *parent)
{
	return parent ? parent->first : NULL;
}

static inline bool
JsonIs(const Json *json, JsonKind kind)
{
	return json && json->kind == kind;
}

/* The text of a string, number or boolean; else NO_SLICE. */
static inline Slice
JsonText(const Json *json)
{
	return json ? json->text : NO_SLICE;
}

/* Of two members with one key the later counts, as in Python and jsonb. */
static inline const Json *
JsonMemberNamed(const Json *object, Slice key)
{
	const Json *found = NULL;

	if (!JsonIs(object, JSON_IS_OBJECT))
		return NULL;
	if (unlikely(object->count > WIDE_OBJECT))
		return MemberOfWideObject(object, key);
	foreach_json(member, object)
	{
		if (SlicesEqual(member->key, key))
			found = member;
	}
	return found;
}

/* Inline, so that a constant key is compared without a call. */
static inline const Json *
JsonMember(const Json *object, const char *key)
{
	return JsonMemberNamed(object, SliceOf(key));
}

extern const Json *JsonAt(const Json *object, const char *dotted_path);
extern bool JsonFloat(const Json *json, double *value);
extern bool JsonInteger(const Json *json, int64 *value);
extern double JsonFloatOr(const Json *json, double otherwise);
extern double *JsonFloats(const Json *array, int *count);
extern bool JsonEqual(const Json *a, const Json *b);

extern Json *NewJson(JsonKind kind, Slice text);
extern Json *NewJsonObject(void);
extern Json *NewJsonFloat(double value);
extern Json *NewJsonScalar(Slice printed);
extern Json *CopyJson(const Json *json);
extern void AppendJson(Json *parent, Slice key, Json *member);
extern void AppendJsonCopy(Json *parent, const char *key, const Json *member);
extern Slice Unescape(Slice quoted_content);

#endif
