/*
 * Divides a program's byte counts and addresses by four.
 *
 * A constant in a register may be an address or not, and the file does not say. Those that divide
 * by four are divided. The others are kept and followed through the program, which has no branches,
 * and it is refused if one ends up as an address.
 */
#include "postgres.h"

#include "nodes/bitmapset.h"
#include "utils/json.h"
#include "utils/memutils.h"

#include "input/server_text.h"
#include "parse/json_reader.h"
#include "raptor/narrow.h"

#define ELEMENT_BYTES 4
#define MAX_REGISTER 65535

typedef struct Program
{
	LogSource source;
	Problems problems;
	LineReader *lines;
	JsonReader *json;
	int64 instruction;	 /* counted from 1; 0 in the configuration */
	Bitmapset *unscaled; /* the registers whose values were not divided */
} Program;

static void
Refuse(const Program *program, const char *cause, const char *hint)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg("could not convert \"%s\": %s", ServerString(program->source.name), cause),
			 program->instruction ?
				 errdetail("It is instruction " INT64_FORMAT ".", program->instruction) :
				 0,
			 hint ? errhint("%s", hint) : 0));
}

static void
AppendQuoted(StringInfo out, Slice text)
{
	escape_json(out, pnstrdup(text.data, text.len));
}

static void
AppendCompact(StringInfo out, const Json *json)
{
	bool is_object = json->kind == JSON_IS_OBJECT;

	if (json->kind == JSON_IS_STRING)
		AppendQuoted(out, json->text);
	else if (!is_object && json->kind != JSON_IS_ARRAY)
		appendStringInfoString(out, json->text.data ? SliceToString(json->text) : "null");
	else
	{
		appendStringInfoChar(out, is_object ? '{' : '[');
		foreach_json(member, json)
		{
			if (is_object)
			{
				AppendQuoted(out, member->key);
				appendStringInfoChar(out, ':');
			}
			AppendCompact(out, member);
			if (member->next)
				appendStringInfoChar(out, ',');
		}
		appendStringInfoChar(out, is_object ? '}' : ']');
	}
}

/* An absent field is 0. */
static int64
IntegerOf(const Program *program, const Json *field, const char *name)
{
	int64 value = 0;

	if (field && (field->kind != JSON_IS_NUMBER || !JsonInteger(field, &value)))
		Refuse(program, psprintf("\"%s\" is not an integer", name), NULL);
	return value;
}

static bool
TryToDivide(const Program *program, const Json *field, const char *name)
{
	int64 value = IntegerOf(program, field, name);

	if (field && value % ELEMENT_BYTES == 0)
		unconstify(Json *, field)->text = SliceOf(psprintf(INT64_FORMAT, value / ELEMENT_BYTES));
	return value % ELEMENT_BYTES == 0;
}

static void
Divide(const Program *program, const Json *field, const char *name)
{
	if (!TryToDivide(program, field, name))
		Refuse(program, psprintf("\"%s\" is not a multiple of %d bytes", name, ELEMENT_BYTES),
			   NULL);
}

static void
DivideField(const Program *program, const Json *instruction, const char *path)
{
	Divide(program, JsonAt(instruction, path), path);
}

static void
NarrowWidth(const Program *program, const Json *instruction, const char *name)
{
	const Json *field = JsonMember(instruction, name);

	if (field == NULL)
		AppendJson(unconstify(Json *, instruction), SliceOf(name),
				   NewJson(JSON_IS_NUMBER, SliceOf("8")));
	else if (IntegerOf(program, field, name) == 8 * ELEMENT_BYTES)
		unconstify(Json *, field)->text = SliceOf("8");
	else
		Refuse(program,
			   psprintf("its elements are " INT64_FORMAT " and not 32 bits wide",
						IntegerOf(program, field, name)),
			   "The program may have been converted already.");
}

static int
RegisterOf(const Program *program, const Json *instruction, const char *name)
{
	int64 number = IntegerOf(program, JsonMember(instruction, name), name);

	if (number < 0 || number > MAX_REGISTER)
		Refuse(program, psprintf("\"%s\" is not a register", name), NULL);
	return (int) number;
}

static bool
IsScaled(const Program *program, const Json *instruction, const char *name)
{
	return !bms_is_member(RegisterOf(program, instruction, name), program->unscaled);
}

static void
CheckAddress(const Program *program, const Json *instruction, const char *name)
{
	if (JsonMember(instruction, name) && !IsScaled(program, instruction, name))
		Refuse(
			program, psprintf("the address in \"%s\" cannot be divided by %d", name, ELEMENT_BYTES),
			"It comes from a constant that is not a multiple of 4, or from a product of two registers.");
}

/* Returns false if the instruction does not write a register. */
static bool
NarrowScalar(Program *program, const Json *instruction, Slice op)
{
	const Json *immediate = JsonMember(instruction, "imm");
	MemoryContext caller;
	bool scaled;
	int target;

	if (SliceIs(op, "sldi"))
		scaled = TryToDivide(program, immediate, "imm");
	else if (SliceIs(op, "saddi"))
		scaled = IsScaled(program, instruction, "rs1") && TryToDivide(program, immediate, "imm");
	else if (SliceIs(op, "smuli"))
		scaled = IsScaled(program, instruction, "rs1");
	else if (SliceIs(op, "sadd") || SliceIs(op, "ssub"))
		scaled = IsScaled(program, instruction, "rs1") && IsScaled(program, instruction, "rs2");
	else if (SliceIs(op, "smul"))
		scaled = false;
	else if (SliceIs(op, "sld"))
	{
		CheckAddress(program, instruction, "rs1");
		DivideField(program, instruction, "offset_value");
		scaled = true;
	}
	else
		return false;

	target = RegisterOf(program, instruction, "rd");
	caller = MemoryContextSwitchTo(program->problems.memory);
	program->unscaled = (scaled ? bms_del_member : bms_add_member)(program->unscaled, target);
	MemoryContextSwitchTo(caller);
	return true;
}

static void
NarrowInstruction(Program *program, const Json *instruction)
{
	Slice op = JsonText(JsonMember(instruction, "op"));

	if (op.data == NULL)
		Refuse(program, "an instruction has no \"op\"", NULL);

	DivideField(program, instruction, "offset.offset_value");
	if (SliceIs(op, "setbw"))
	{
		NarrowWidth(program, instruction, "ibiw");
		NarrowWidth(program, instruction, "obiw");
	}
	else if (!NarrowScalar(program, instruction, op))
	{
		CheckAddress(program, instruction, "rd");
		CheckAddress(program, instruction, "rs1");
		CheckAddress(program, instruction, "rs2");
	}

	/* A vector's len counts elements, and so stays. */
	if (SliceIs(op, "ld") || SliceIs(op, "st") || SliceIs(op, "send") || SliceIs(op, "recv"))
		DivideField(program, instruction, "size");
	else if (SliceIs(op, "lldi") || SliceIs(op, "lmv"))
		DivideField(program, instruction, "len");
}

/* Moves to the next character that is not white space, and returns it; NUL at the end. */
static char
SkipSpace(LineReader *lines)
{
	do
		lines->next += strspn(lines->next, " \t\r\n");
	while (lines->next == lines->end && NextBlock(lines));
	return *lines->next;
}

static void
CheckReadable(const Program *program, bool well_formed)
{
	if (program->problems.failure)
		ReportProblem(ERROR, program->source.name, program->problems.failure);
	if (!well_formed)
		Refuse(program, "its JSON is cut off, broken or of another shape", NULL);
}

static void
OpenProgram(Program *program, const LogFile *file, char opening)
{
	*program = (Program){.source = {.name = PrintableName(file->path), .file = file},
						 .problems = {.memory = CurrentMemoryContext},
						 .lines = NewLineReader(),
						 .json = NewJsonReader()};
	OpenLines(program->lines, &program->source, &program->problems);
	CheckReadable(program, SkipSpace(program->lines) == opening);
	StartJson(program->json, program->lines, false, NULL);
}

static void
CloseProgram(Program *program)
{
	program->instruction = 0;
	CheckReadable(program, !JsonWasBroken(program->json) && SkipSpace(program->lines) == '\0');
	CloseLines(program->lines);
}

int64
NarrowProgramConfig(const LogFile *file, StringInfo out)
{
	Program program;
	const Json *config;

	OpenProgram(&program, file, '{');
	config = NextJsonDocument(program.json);
	CloseProgram(&program);

	foreach_json(address, JsonMember(config, "inputs_addresses"))
		Divide(&program, address, "inputs_addresses");
	foreach_json(address, JsonMember(config, "outputs_addresses"))
		Divide(&program, address, "outputs_addresses");
	AppendCompact(out, config);
	return IntegerOf(&program, JsonMember(config, "core_cnt"), "core_cnt");
}

void
NarrowCoreProgram(const LogFile *file, StringInfo out)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "instruction", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller;
	Program program;
	const Json *instruction;

	OpenProgram(&program, file, '[');
	caller = MemoryContextSwitchTo(scratch);
	appendStringInfoChar(out, '[');
	while ((instruction = NextJsonDocument(program.json)) != NULL)
	{
		if (program.instruction++ > 0)
			appendStringInfoChar(out, ',');
		NarrowInstruction(&program, instruction);
		AppendCompact(out, instruction);
		MemoryContextReset(scratch);
	}
	appendStringInfoChar(out, ']');
	MemoryContextSwitchTo(caller);
	CloseProgram(&program);
}
