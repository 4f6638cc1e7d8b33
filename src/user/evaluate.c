/* Works out expressions: paths, operators, and the names that start with @. */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "user/reading.h"
#include "user/values.h"
#include "input/input_limits.h"
#include "parse/ending.h"

#define MAX_EVALUATION_MB 1024

const Json *
BooleanValue(bool truth)
{
	static const Json values[] = {{JSON_IS_BOOLEAN, .text = {"false", 5}},
								  {JSON_IS_BOOLEAN, .text = {"true", 4}}};

	return &values[truth];
}

/* Text counts if it is a number as the log prints them. */
bool
NumberOf(const Reading *reading, const Json *value, double *number)
{
	if (JsonIs(value, JSON_IS_STRING))
		return value->text.len > 0 &&
			   ParseGroupedFloat(value->text, reading->own->decimal_comma, number);
	return JsonFloat(value, number);
}

/* The copy shares the value's members. Nothing is added for NULL. */
void
AppendValue(Json *parent, Slice key, const Json *value)
{
	if (value)
		AppendJson(parent, key, memcpy(palloc(sizeof(Json)), value, sizeof(Json)));
}

static const Json *EvaluateCompound(Reading *reading, const Expression *expression);

/* JSON's null gives NULL, as what is absent does. Most operands are plain, and take no call. */
static pg_attribute_always_inline const Json *
ValueOf(Reading *reading, const Expression *expression)
{
	const Json *value;

	if (expression->kind == EXPRESSION_CONSTANT)
		return expression->constant;
	if (expression->kind == EXPRESSION_NAME)
		value = JsonMemberNamed(reading->record, expression->key);
	else if (expression->kind == EXPRESSION_FIELD)
		value = ValueOfField(reading, expression->field);
	else
		value = expression->kind == EXPRESSION_RECORD ? reading->record :
														EvaluateCompound(reading, expression);

	return JsonIs(value, JSON_IS_NULL) ? NULL : value;
}

/* Paths */

/* A place counts from 0, or from the end if it is negative. */
static const Json *
MemberAt(const Json *parent, const Json *key)
{
	const Json *member;
	int64 place;

	if (!JsonIs(key, JSON_IS_NUMBER))
		return key ? JsonMemberNamed(parent, key->text) : NULL;
	if (parent == NULL || !JsonInteger(key, &place))
		return NULL;
	place += place < 0 ? parent->count : 0;
	for (member = parent->first; member && place != 0; place--)
		member = member->next;
	return member;
}

static void
AppendMembers(Json *array, const Json *parent)
{
	foreach_json(member, parent)
		AppendValue(array, member->key, member);
}

static const Json *
FollowPath(Reading *reading, const Expression *path)
{
	const Expression *start = linitial(path->arguments);
	const Json *parent = ValueOf(reading, start);
	bool takes_all = path->kind == EXPRESSION_SPREAD;
	const Json *key = takes_all ? NULL : ValueOf(reading, lsecond(path->arguments));
	Json *found;

	if (!takes_all && !start->is_spread)
		return MemberAt(parent, key);

	found = NewJson(JSON_IS_ARRAY, NO_SLICE);
	if (!start->is_spread)
		AppendMembers(found, parent);
	foreach_json(element, start->is_spread ? parent : NULL)
	{
		if (takes_all)
			AppendMembers(found, element);
		else
			AppendValue(found, element->key, MemberAt(element, key));
	}
	return found;
}

/* Operators */

static bool
AreEqual(const Call *call, const Json *a, const Json *b)
{
	double x, y;

	if (a == NULL || b == NULL)
		return false;
	if ((a->kind == JSON_IS_NUMBER || b->kind == JSON_IS_NUMBER) &&
		NumberOf(call->reading, a, &x) && NumberOf(call->reading, b, &y))
		return x == y;
	return a->text.data ? SlicesEqual(a->text, b->text) : JsonEqual(a, b);
}

static const Json *
IsAmongOthers(const Call *call)
{
	for (int i = 1; i < call->count; i++)
	{
		if (AreEqual(call, call->arguments[0], call->arguments[i]))
			return BooleanValue(true);
	}
	return BooleanValue(false);
}

static const Json *
Calculate(const Call *call)
{
	const char *symbol = call->expression->function->name;
	double a, b;

	if (!NumberOf(call->reading, call->arguments[0], &a) ||
		!NumberOf(call->reading, call->arguments[1], &b))
		return NULL;
	switch (*symbol)
	{
		case '+':
			return NewJsonFloat(a + b);
		case '-':
			return NewJsonFloat(a - b);
		case '*':
			return NewJsonFloat(a * b);
		case '/':
			return b == 0 ? NULL : NewJsonFloat(a / b);
		default:
			return BooleanValue((*symbol == '<' ? a < b : a > b) || (symbol[1] && a == b));
	}
}

static const Json *
Concatenate(const Call *call)
{
	Slice a = JsonText(call->arguments[0]);
	Slice b = JsonText(call->arguments[1]);
	char *both;

	if (a.data == NULL || b.data == NULL || !FitsValueLimit(call->reading, (Size) a.len + b.len))
		return NULL;
	both = memcpy(palloc(a.len + b.len), a.data, a.len);
	memcpy(both + a.len, b.data, b.len);
	return NewJson(JSON_IS_STRING, (Slice){both, a.len + b.len});
}

static const Json *
Matches(const Call *call)
{
	Groups groups;

	return BooleanValue(MatchArgument(call, JsonText(call->arguments[0]), 0, &groups));
}

static const Json *
Negate(const Call *call)
{
	return BooleanValue(!IsTrue(call->arguments[0]));
}

/* Where the reading stands */

static const Json *
RecordKey(const Call *call)
{
	return call->reading->record ? TextValue(call->reading->record->key) : NULL;
}

static const Json *
RecordIndex(const Call *call)
{
	return NewJsonFloat(call->reading->index);
}

static const Json *
NextRecord(const Call *call)
{
	return call->reading->record ? call->reading->record->next : NULL;
}

static const Json *
WholeLine(const Call *call)
{
	return TextValue(call->reading->match->line);
}

static const Json *
PreviousLine(const Call *call)
{
	const State *state = call->reading->state;

	return TextValue(CopySlice((Slice){state->previous_line, state->previous_len}));
}

static const Json *
BeforeMatch(const Call *call)
{
	const Match *match = call->reading->match;

	if (match->line.data == NULL)
		return NULL;
	return TextValue(
		TrimSlice(WithoutPrefixes(SliceBetween(match->line.data, Captured(match, 0).data))));
}

static const Json *
RestOfLine(const Call *call)
{
	return call->reading->match->line.data ? TextValue(AfterMatch(call->reading->match)) : NULL;
}

static const Json *
LineIsCut(const Call *call)
{
	return BooleanValue(call->reading->match->stops_short);
}

static const Json *
FileName(const Call *call)
{
	return TextValue(SliceOf(call->reading->parser->name));
}

static const Json *
IsDetected(const Call *call)
{
	return BooleanValue(call->reading->parser->log->is_detected);
}

static const Json *
IsFirstDocument(const Call *call)
{
	return BooleanValue(call->reading->parser->documents ==
						call->reading->parser->documents_before);
}

static const Json *
RunIsOpen(const Call *call)
{
	return BooleanValue(call->reading->state->is_running);
}

static const Json *
RunHasResults(const Call *call)
{
	return BooleanValue(call->reading->parser->held.count > 0);
}

static const Json *
RunIsDying(const Call *call)
{
	return BooleanValue(HasSignOfDeath(call->reading->parser));
}

const Function *
FindFunctionIn(const Function *functions, Slice name)
{
	while (functions->name && !SliceIs(name, functions->name))
		functions++;
	return functions->name ? functions : NULL;
}

const Function *
FindOperator(Slice name)
{
	static const Function operators[] = {
		{"=", IsAmongOthers, 2, 2, false, false},
		{"in", IsAmongOthers, 2, MAX_ARGUMENTS, false, false},
		{"~", Matches, 2, 2, true, false},
		{"not", Negate, 1, 1, false, false},
		{"||", Concatenate, 2, 2, false, false},
		{"+", Calculate, 2, 2, false, false},
		{"-", Calculate, 2, 2, false, false},
		{"*", Calculate, 2, 2, false, false},
		{"/", Calculate, 2, 2, false, false},
		{"<", Calculate, 2, 2, false, false},
		{"<=", Calculate, 2, 2, false, false},
		{">", Calculate, 2, 2, false, false},
		{">=", Calculate, 2, 2, false, false},
		{"@key", .apply = RecordKey},
		{"@index", .apply = RecordIndex},
		{"@next", .apply = NextRecord},
		{"@line", .apply = WholeLine},
		{"@previous", .apply = PreviousLine},
		{"@before", .apply = BeforeMatch},
		{"@rest", .apply = RestOfLine},
		{"@cut", .apply = LineIsCut},
		{"@file", .apply = FileName},
		{"@detected", .apply = IsDetected},
		{"@running", .apply = RunIsOpen},
		{"@results", .apply = RunHasResults},
		{"@dying", .apply = RunIsDying},
		{"@first", .apply = IsFirstDocument},
		{0},
	};

	return FindFunctionIn(operators, name);
}

static const Json *
CallFunction(Reading *reading, const Expression *expression)
{
	const Json *arguments[MAX_ARGUMENTS];
	Call call = {reading, expression, list_length(expression->arguments), arguments};
	Json *results;

	for (int i = 0; i < call.count; i++)
		arguments[i] = ValueOf(reading, list_nth(expression->arguments, i));
	if (call.count < 1 || !expression->function->maps_arrays ||
		!JsonIs(arguments[0], JSON_IS_ARRAY))
		return expression->function->apply(&call);

	results = NewJson(JSON_IS_ARRAY, NO_SLICE);
	foreach_json(element, arguments[0])
	{
		arguments[0] = element->kind == JSON_IS_NULL ? NULL : element;
		AppendValue(results, element->key, expression->function->apply(&call));
	}
	return results;
}

/* The arguments are conditions and their values, and perhaps a value for when none holds. */
static const Json *
Choose(Reading *reading, const List *arguments)
{
	int i = 0;

	for (; i + 1 < list_length(arguments); i += 2)
	{
		if (IsTrue(ValueOf(reading, list_nth(arguments, i))))
			return ValueOf(reading, list_nth(arguments, i + 1));
	}
	return i < list_length(arguments) ? ValueOf(reading, llast(arguments)) : NULL;
}

/* With an expression for the keys, the result is an object. */
static const Json *
Collect(Reading *reading, const List *arguments)
{
	const Json *all = ValueOf(reading, linitial(arguments));
	const Expression *naming = list_length(arguments) > 2 ? lthird(arguments) : NULL;
	Json *results =
		NewJson(naming || JsonIs(all, JSON_IS_OBJECT) ? JSON_IS_OBJECT : JSON_IS_ARRAY, NO_SLICE);
	Reading inner = *reading;

	inner.index = 0;
	for (inner.record = JsonFirst(all); inner.record;
		 inner.record = inner.record->next, inner.index++)
	{
		const Json *value = ValueOf(&inner, lsecond(arguments));
		Slice key = value && naming ? JsonText(ValueOf(&inner, naming)) : inner.record->key;

		CHECK_FOR_INTERRUPTS();
		if (key.data || results->kind == JSON_IS_ARRAY)
			AppendValue(results, key, value);
	}
	return results;
}

/* Values are freed only between documents, and a loop can build ever larger ones. */
static inline void
CheckMemory(const Parser *parser)
{
	if (unlikely(parser->arena->mem_allocated > MAX_EVALUATION_MB * MEGABYTE))
		ereport(
			ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 errmsg("at line " INT64_FORMAT
					", format \"%s\" needs more than the limit of %d MB for one line or document",
					parser->line, parser->format->name, MAX_EVALUATION_MB)));
}

static pg_noinline const Json *
EvaluateCompound(Reading *reading, const Expression *expression)
{
	const Json *left;

	check_stack_depth();
	CheckMemory(reading->parser);
	switch (expression->kind)
	{
		case EXPRESSION_OR:
		case EXPRESSION_AND:
			left = ValueOf(reading, linitial(expression->arguments));
			if (IsTrue(left) == (expression->kind == EXPRESSION_OR))
				return left;
			return ValueOf(reading, lsecond(expression->arguments));
		case EXPRESSION_IF:
			return Choose(reading, expression->arguments);
		case EXPRESSION_COLLECT:
			return Collect(reading, expression->arguments);
		case EXPRESSION_CALL:
			return CallFunction(reading, expression);
		default:
			return FollowPath(reading, expression);
	}
}

const Json *
Evaluate(Reading *reading, const Expression *expression)
{
	return ValueOf(reading, expression);
}

/* A value that each line adds to would otherwise grow with the log. */
bool
FitsValueLimit(const Reading *reading, Size size)
{
	Parser *parser = reading->parser;

	if (size <= MAX_RUN_SETTINGS_MB * MEGABYTE)
		return true;
	FailLog(&parser->log->problems, ERRCODE_PROGRAM_LIMIT_EXCEEDED, NULL,
			"at line " INT64_FORMAT ", a value that %s builds passes the limit of %d MB",
			parser->line, parser->format->name, MAX_RUN_SETTINGS_MB);
	return false;
}
