/* Converts between trees of values and jsonb. */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/jsonb.h"

#include "input/server_text.h"
#include "parse/to_jsonb.h"

/* Well within what numeric holds. */
#define MAX_NUMBER_LENGTH 1000

static JsonbValue
StringValue(Slice utf8)
{
	Slice text = ToServerEncoding(utf8);

	return (JsonbValue){
		.type = jbvString,
		.val.string = {.val = text.len > 0 ? (char *) text.data : "", .len = text.len}};
}

/* NaN and the infinities become strings, as they do in to_jsonb. */
static JsonbValue
NumberValue(const Json *json)
{
	double value = 0;
	char *digits;

	if (!JsonFloat(json, &value))
		return StringValue(json->text);
	if (!isfinite(value))
		return StringValue(SliceOf(float8out_internal(value)));

	digits = value == 0 || json->text.len > MAX_NUMBER_LENGTH ? float8out_internal(value) :
																SliceToString(json->text);
	return (JsonbValue){.type = jbvNumeric,
						.val.numeric = DatumGetNumeric(DirectFunctionCall3(
							numeric_in, CStringGetDatum(digits), InvalidOid, Int32GetDatum(-1)))};
}

static JsonbValue
ScalarValue(const Json *json)
{
	switch (json->kind)
	{
		case JSON_IS_BOOLEAN:
			return (JsonbValue){.type = jbvBool, .val.boolean = SliceIs(json->text, "true")};
		case JSON_IS_NUMBER:
			return NumberValue(json);
		case JSON_IS_STRING:
			return StringValue(json->text);
		default:
			return (JsonbValue){.type = jbvNull};
	}
}

static bool
IsContainer(const Json *json)
{
	return json->kind == JSON_IS_ARRAY || json->kind == JSON_IS_OBJECT;
}

static JsonbValue *
PushContainer(JsonbParseState **state, const Json *json)
{
	bool is_object = json->kind == JSON_IS_OBJECT;

	check_stack_depth();
	pushJsonbValue(state, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	foreach_json(member, json)
	{
		JsonbValue value;

		CHECK_FOR_INTERRUPTS();
		if (is_object)
		{
			value = StringValue(member->key);
			pushJsonbValue(state, WJB_KEY, &value);
		}
		if (IsContainer(member))
			PushContainer(state, member);
		else
		{
			value = ScalarValue(member);
			pushJsonbValue(state, is_object ? WJB_VALUE : WJB_ELEM, &value);
		}
	}
	return pushJsonbValue(state, is_object ? WJB_END_OBJECT : WJB_END_ARRAY, NULL);
}

Datum
JsonGetDatum(const Json *json)
{
	JsonbParseState *state = NULL;
	JsonbValue value = IsContainer(json) ? *PushContainer(&state, json) : ScalarValue(json);

	return JsonbPGetDatum(JsonbValueToJsonb(&value));
}

/* Either may be 0, for none. */
Datum
MergeObjects(Datum base, Datum overrides)
{
	if (base == 0 || overrides == 0)
		return base ? base : overrides;
	return DirectFunctionCall2(jsonb_concat, base, overrides);
}

static Json *
ValueGetJson(const JsonbValue *value)
{
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue member;
	Slice key = NO_SLICE;
	Json *json;

	check_stack_depth();
	if (value->type == jbvString)
		return NewJson(JSON_IS_STRING,
					   FromServerEncoding((Slice){value->val.string.val, value->val.string.len}));
	if (value->type == jbvNumeric)
		return NewJson(JSON_IS_NUMBER, SliceOf(numeric_normalize(value->val.numeric)));
	if (value->type == jbvBool)
		return NewJson(JSON_IS_BOOLEAN, SliceOf(value->val.boolean ? "true" : "false"));
	if (value->type != jbvBinary)
		return NewJson(JSON_IS_NULL, NO_SLICE);

	json = NewJson(JsonContainerIsObject(value->val.binary.data) ? JSON_IS_OBJECT : JSON_IS_ARRAY,
				   NO_SLICE);
	iterator = JsonbIteratorInit(value->val.binary.data);
	while ((token = JsonbIteratorNext(&iterator, &member, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = ValueGetJson(&member)->text;
		else if (token == WJB_VALUE || token == WJB_ELEM)
			AppendJson(json, key, ValueGetJson(&member));
	}
	return json;
}

/* For an object or an array. The tree points into the datum. */
Json *
DatumGetJson(Datum jsonb)
{
	JsonbValue value;

	JsonbToJsonbValue(DatumGetJsonbP(jsonb), &value);
	return ValueGetJson(&value);
}
