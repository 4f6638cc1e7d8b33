/* Gives each column its role. The name decides where it can, since cells change from run to run. */
#include "postgres.h"

#include "miscadmin.h"

#include "input/secrets.h"
#include "parse/units.h"
#include "tables/survey.h"
#include "tables/words.h"

#define ANY_DEPTH (-1)
#define RENAME_HINT \
	"If that is wrong, put a unit or a word such as num in its name, or correct what benchlog_suggest_format gives."

static Role
RoleOfNumbers(const TableColumn *column, const Survey *survey)
{
	Role named = column->meaning.role;
	bool are_whole = survey->whole == survey->numbers;

	switch (named)
	{
		case ROLE_TIME:
			return survey->epochs > 0 || survey->serial_days > 0 || are_whole ? ROLE_TIME :
																				ROLE_CONTEXT;
		case ROLE_METRIC:
			return survey->epochs == survey->numbers && column->meaning.unit.len == 0 &&
						   SliceEndsWith(column->meaning.name, "time") &&
						   (survey->whole < survey->numbers || column->meaning.name.len > 4) ?
					   ROLE_TIME :
					   ROLE_METRIC;
		case ROLE_ERROR:
			return ROLE_METRIC;
		case ROLE_SUCCESS:
			return survey->flags == survey->filled ? named : ROLE_METRIC;
		case ROLE_REPEAT:
			if (column->printed.len == 0 && survey->counting < survey->numbers - 1)
				return ROLE_PARAM;
			return are_whole && !survey->measured ? named : ROLE_METRIC;
		case ROLE_STEP:
		case ROLE_COMMIT:
		case ROLE_BRANCH:
		case ROLE_HOST:
		case ROLE_STATUS:
			return are_whole && !survey->measured ? named : ROLE_METRIC;
		case ROLE_PARAM:
			return !survey->is_round &&
						   (column->meaning.unit.len > 0 || IsMostly(survey->measured, survey)) ?
					   ROLE_UNKNOWN :
					   named;
		case ROLE_INCIDENTAL:
			return IsMostly(survey->measured, survey) ? ROLE_METRIC : named;
		case ROLE_TESTBED:
		case ROLE_SUITE:
			return named;
		default:
			return IsMostly(survey->measured, survey) ? ROLE_METRIC : ROLE_UNKNOWN;
	}
}

static Role
RoleOfText(const TableColumn *column, const Survey *survey)
{
	Role named = column->meaning.role;

	switch (named)
	{
		case ROLE_TIME:
			return survey->filled > 0 ? ROLE_CONTEXT : named;
		case ROLE_METRIC:
			if (survey->numbers > 0 || survey->lists > 0 || survey->filled == 0 ||
				(survey->with_digits > 0 && column->meaning.unit.len > 0))
				return named;
			if (SliceIs(column->meaning.key, "result"))
				return ROLE_STATUS;
			return survey->with_digits > 0 ? ROLE_INCIDENTAL : ROLE_PARAM;
		case ROLE_REPEAT:
			if (column->printed.len == 0)
				return ROLE_BENCHMARK;
			return survey->with_digits == survey->filled && !SliceIs(column->meaning.key, "id") ?
					   named :
					   ROLE_INCIDENTAL;
		case ROLE_STEP:
			return ROLE_PARAM;
		case ROLE_UNKNOWN:
			return IsMostly(survey->places, survey) ? ROLE_INCIDENTAL : ROLE_PARAM;
		default:
			return named;
	}
}

/* What stands under "config" is a setting, even if it is called timeout_ms. */
static Role
RoleInGroup(KeyGroup group, Role role)
{
	if (IsLabel(role) || role == ROLE_HARDWARE || role == ROLE_BENCHMARK)
		return role;
	if (group == AMONG_CONTEXT)
		return role == ROLE_PARAM ? ROLE_INCIDENTAL : ROLE_CONTEXT;
	if (group == AMONG_SETTINGS)
		return role == ROLE_REPEAT || role == ROLE_INCIDENTAL ? role : ROLE_PARAM;
	return role;
}

/* Such a column is masked or may hold secrets, so it is no parameter. */
static bool
NamesSecret(const TableColumn *column)
{
	char *pair = psprintf("%s=abc", SliceToString(column->meaning.key));

	MaskSecrets(pair, (int) strlen(pair));
	return !SliceEndsWith(SliceOf(pair), "=abc");
}

static Role
FirstGuess(const TableColumn *column, const Survey *survey)
{
	Role role;

	if (IsMostly(survey->dates, survey) && column->meaning.role != ROLE_INCIDENTAL)
		return ROLE_TIME;
	if (column->meaning.role == ROLE_COMMIT && survey->with_digits > survey->numbers)
		return ROLE_COMMIT;
	role = column->is_numeric ? RoleOfNumbers(column, survey) : RoleOfText(column, survey);

	/* A column with no name and no cells is what a trailing separator leaves. */
	if (survey->filled == 0 && column->printed.len == 0)
		return ROLE_IGNORED;
	if (role != ROLE_METRIC &&
		!(column->is_numeric && SliceEndsWith(column->meaning.key, "token")) && NamesSecret(column))
		return ROLE_IGNORED;
	if (role == ROLE_PARAM && column->group == AMONG_RESULTS && !column->is_numeric &&
		survey->flags == survey->filled)
		return ROLE_INCIDENTAL;
	if (role == ROLE_METRIC && survey->filled == 0 && column->meaning.unit.len == 0 &&
		column->meaning.flags == 0)
		return ROLE_INCIDENTAL;
	return RoleInGroup(column->group, role);
}

static bool
HasRole(const Table *table, Role role)
{
	for (int i = 0; i < table->width; i++)
	{
		if (table->columns[i].role == role)
			return true;
	}
	return false;
}

/* The first column whose name or unit makes it a figure, at a depth or at ANY_DEPTH; else -1. */
static int
FindNamedMetric(const Table *table, int depth)
{
	for (int i = 0; i < table->width; i++)
	{
		if (table->columns[i].is_named_metric &&
			(depth == ANY_DEPTH || table->columns[i].depth == depth))
			return i;
	}
	return -1;
}

static bool
HasValueColumn(const Table *table)
{
	for (int i = 0; i < table->width; i++)
	{
		if (table->columns[i].role == ROLE_METRIC && IsValueColumn(&table->columns[i].meaning))
			return true;
	}
	return false;
}

/* In "metric, before, after" the rows name the figures, and no column does. */
static bool
IsTransposed(const Table *table)
{
	return HasRole(table, ROLE_METRIC_NAME) && !HasValueColumn(table);
}

/* Without a column of values, "key" or "parameter" is a setting like any other. */
static void
CheckMetricName(const Table *table, TableColumn *column)
{
	if (column->role == ROLE_METRIC_NAME && column->meaning.rank == 0 && !HasValueColumn(table))
		column->role = ROLE_PARAM;
}

static void
Guess(Table *table, TableColumn *column, Role role)
{
	column->role = role;
	if (column->is_numeric)
		NoteDoubt(&table->parser->log->problems, RENAME_HINT,
				  "column %s may be a setting or a result, and was read as a %s",
				  QuotedName(column), role == ROLE_PARAM ? "setting" : "result");
}

/* Whether it stands before the named figures. In a table with none, only the first column does. */
static bool
StandsAmongSettings(const Table *table, int index, int first_metric)
{
	const TableColumn *column = &table->columns[index];

	if (column->group == AMONG_RESULTS)
		return false;
	if (first_metric >= 0)
		return index < first_metric;
	return table->kind == TABLE_OF_TEXT ?
			   index == 0 :
			   table->kind == TABLE_OF_PAIRS || FindNamedMetric(table, ANY_DEPTH) >= 0;
}

/* People write settings before results, and choose round numbers for them. */
static void
PlaceUnknown(Table *table, int index, const Survey *survey, List *sample)
{
	TableColumn *column = &table->columns[index];
	int first_metric = FindNamedMetric(table, column->depth);
	bool is_early = StandsAmongSettings(table, index, first_metric);
	bool may_be_setting =
		survey->is_round && !IsTransposed(table) && (is_early || first_metric >= 0);

	column->role = ROLE_METRIC;
	if (column->meaning.role == ROLE_PARAM)
		column->role = TellsRowsApart(table, index, sample) ? ROLE_PARAM : ROLE_METRIC;
	else if (!may_be_setting)
		return;
	else if (is_early && table->kind == TABLE_OF_TEXT && (index == 0 || survey->is_tidy))
		column->role = ROLE_PARAM;
	else if (TellsRowsApart(table, index, sample) || (is_early && survey->is_tidy))
		Guess(table, column, ROLE_PARAM);
	else if (is_early)
		Guess(table, column, ROLE_METRIC);
}

/*
 * The load that was offered, or the loss that was injected, has the name of a figure. But it has
 * chosen values, alone tells rows apart, and stands first or before another setting.
 */
static void
CheckSweptMetric(Table *table, int index, List *sample)
{
	TableColumn *column = &table->columns[index];
	Slice unit = column->meaning.unit.len > 0 ? column->meaning.unit : column->survey.unit;
	bool precedes_setting = index == 0, precedes_metric = false;

	if (!column->is_named_metric || !column->survey.is_tidy || column->survey.numbers < 2 ||
		SliceIs(SliceOf(ParseUnit(unit).base), "s") || IsValueColumn(&column->meaning))
		return;
	for (int i = index + 1; i < table->width; i++)
	{
		const TableColumn *later = &table->columns[i];

		precedes_metric |= later->is_named_metric && !later->survey.is_tidy;
		precedes_setting |= !precedes_metric && later->meaning.role == ROLE_PARAM;
	}
	if (precedes_setting && precedes_metric && TellsRowsApart(table, index, sample))
	{
		column->is_named_metric = false;
		Guess(table, column, ROLE_PARAM);
	}
}

/* In "name, size_bytes" the last setting must be what was measured. */
static void
FindLastResort(Table *table)
{
	if (HasRole(table, ROLE_METRIC) || table->kind == TABLE_OF_PAIRS)
		return;
	for (int i = table->width - 1; i > 0; i--)
	{
		TableColumn *column = &table->columns[i];

		if (column->role == ROLE_PARAM && column->is_numeric && column->group == NO_GROUP &&
			column->meaning.unit.len > 0)
			column->role = ROLE_METRIC;
	}
}

static bool
IsSingular(Role role)
{
	return IsLabel(role) || role == ROLE_BENCHMARK || role == ROLE_HARDWARE || role == ROLE_STEP ||
		   role == ROLE_METRIC_NAME || role == ROLE_UNIT;
}

/* A GPU says more of a machine than its CPU. */
static bool
Outranks(const TableColumn *column, const TableColumn *rival)
{
	static Regex *cpu;

	if (column->role == ROLE_HARDWARE)
		return Matches(&cpu, WORDS("cpu|processor"), rival->meaning.key);
	return column->meaning.rank > rival->meaning.rank;
}

/* Of several columns that could name the benchmark or the time, one does. */
static void
ChooseAmongRivals(Table *table)
{
	for (int role = 0; role < ROLE_IGNORED; role++)
		table->only[role] = -1;
	for (int i = 0; i < table->width; i++)
	{
		TableColumn *loser = &table->columns[i];
		int *chosen;

		if (!IsSingular(loser->role))
			continue;
		chosen = &table->only[loser->role];
		if (*chosen < 0)
		{
			*chosen = i;
			continue;
		}
		if (i >= table->settled && *chosen >= table->settled &&
			Outranks(loser, &table->columns[*chosen]))
		{
			loser = &table->columns[*chosen];
			*chosen = i;
		}
		loser->role = IsLabel(loser->role) || loser->role == ROLE_STEP ? ROLE_CONTEXT : ROLE_PARAM;
	}
}

static bool
IsNameTaken(const Table *table, int index, Slice name)
{
	const TableColumn *column = &table->columns[index];

	for (int i = 0; i < index; i++)
	{
		const TableColumn *other = &table->columns[i];

		if ((other->role == ROLE_METRIC) == (column->role == ROLE_METRIC) &&
			(column->role != ROLE_METRIC || other->depth == column->depth) &&
			SlicesEqual(other->meaning.name, name))
			return true;
	}
	return false;
}

/* A setting keeps its unit in its name, since its value is not converted. */
static void
NameColumn(Table *table, int index)
{
	TableColumn *column = &table->columns[index];
	Meaning *meaning = &column->meaning;
	Slice stem = meaning->key.len > 0 ? meaning->key : SliceOf("column");
	Slice name = column->role == ROLE_METRIC && meaning->name.len > 0 ? meaning->name : stem;

	for (int number = 1; IsNameTaken(table, index, name); number++)
	{
		CHECK_FOR_INTERRUPTS();
		name = number == 1 ? stem :
							 SliceOf(psprintf("%.*s_%d", stem.len, stem.data, index + number - 1));
	}
	meaning->name = name;
	column->survey.unit = CopySlice(column->survey.unit);
	if (column->role == ROLE_METRIC)
		column->metric = PrepareMetric(&(Figure){name, meaning->unit, .flags = meaning->flags});
}

static int *
ListColumns(const Table *table, int *old, uint32 roles)
{
	int *list = palloc((table->width + 1) * sizeof(int));
	int count = 0;

	for (int i = 0; i < table->width; i++)
	{
		if (roles & (1U << table->columns[i].role))
			list[count++] = i;
	}
	list[count] = -1;
	if (old)
		pfree(old);
	return list;
}

static int
FindSecondName(const Table *table)
{
	for (int i = 1; i < table->layout.width; i++)
	{
		const TableColumn *column = &table->columns[i];

		if (!column->is_numeric && column->survey.filled > 0 &&
			(column->role == ROLE_PARAM || column->role == ROLE_BENCHMARK ||
			 column->role == ROLE_METRIC_NAME))
			return i;
	}
	return -1;
}

static void
IndexColumns(Table *table)
{
	MemoryContext caller = MemoryContextSwitchTo(table->parser->log_memory);

	for (int i = table->settled; i < table->width; i++)
		NameColumn(table, i);
	table->second_name = FindSecondName(table);
	table->figures = ListColumns(table, table->figures, 1U << ROLE_METRIC);
	table->params = ListColumns(table, table->params, 1U << ROLE_PARAM | 1U << ROLE_HARDWARE);
	table->context = ListColumns(table, table->context,
								 1U << ROLE_CONTEXT | 1U << ROLE_INCIDENTAL | 1U << ROLE_REPEAT |
									 1U << ROLE_HOST);
	table->verdicts = ListColumns(table, table->verdicts,
								  1U << ROLE_STATUS | 1U << ROLE_SUCCESS | 1U << ROLE_ERROR);
	MemoryContextSwitchTo(caller);
}

/* Settles the columns that have no role yet. */
void
SettleColumns(Table *table, List *sample)
{
	for (int i = table->settled; i < table->width; i++)
	{
		TableColumn *column = &table->columns[i];

		CHECK_FOR_INTERRUPTS();
		column->survey = SurveyColumn(table, i, sample);
		column->is_numeric = IsMostly(column->survey.numbers, &column->survey);
		column->role = FirstGuess(column, &column->survey);
		column->is_named_metric = column->role == ROLE_METRIC;
	}
	for (int i = table->settled; i < table->width; i++)
	{
		CheckMetricName(table, &table->columns[i]);
		CheckSweptMetric(table, i, sample);
	}
	for (int i = table->settled; i < table->width; i++)
	{
		if (table->columns[i].role == ROLE_UNKNOWN)
			PlaceUnknown(table, i, &table->columns[i].survey, sample);
	}
	for (int i = table->settled; i < table->width; i++)
	{
		if (table->columns[i].role == ROLE_INCIDENTAL && TellsRowsApart(table, i, sample))
			Guess(table, &table->columns[i], ROLE_PARAM);
	}
	if (table->settled == 0)
		FindLastResort(table);
	SettleNotation(table, sample);
	ChooseAmongRivals(table);
	IndexColumns(table);
	table->settled = table->width;
}
