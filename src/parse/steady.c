/* Tells dates, job numbers, commits and temporary names from settings, by their looks. */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "parse/numbers.h"
#include "parse/regex.h"
#include "parse/steady.h"

#define SEPARATORS "-_. "
#define WORD(pattern) "(?i)(?<![a-z\\d])(?:" pattern ")(?![a-z\\d])"

#define DATE "(?:19|20)\\d\\d(?<s>[-_.]?)(?:0[1-9]|1[0-2])\\k<s>(?:0[1-9]|[12]\\d|3[01])"
#define TIME_OF_DAY \
	"(?:[01]\\d|2[0-3])(?<t>[-_.:]?)[0-5]\\d(?:\\k<t>[0-5]\\d(?:\\.\\d+)?)?(?:Z|[-+]\\d\\d:\\d\\d)?"
#define UNIX_TIME "1[4-9]\\d{8}(?:\\d{3})?"
#define DATE_IN_NAME "(?<!\\d)(?:" DATE "(?:[-_. T]?" TIME_OF_DAY ")?|" UNIX_TIME ")(?!\\d)"

/* Slurm adds the index within an array of jobs. build32 and pipeline4 are settings. */
#define NUMBERED_JOB \
	"slurm[-_]\\d++_\\d++|(?:slurm|job|pid|run|attempt|try|rep|repeat|trial|" \
	"(?:build|pipeline)(?=(?:[-_]?id)?.?\\d{3}))(?:[-_]?id)?[-_.=#]?\\d++"
#define UUID "[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}"

/* Settings can be written in hexadecimal digits too, as in bf16b32 and a100b64. */
#define COMMIT "(?!bf16|[ab][1-8]00[a-f])g?(?=\\d*+[a-f])(?=[a-f]*+\\d)[\\da-f]{7,64}+"

/* Not the value of a setting, a fraction, or a processor such as the i7-12700. */
#define NOT_A_SETTING \
	"(?<!size.|len.|length.|seed.|batch.|ctx.|seq.|rows.|steps.|=|\\d\\.|i[3579]-)"
#define LONG_NUMBER NOT_A_SETTING "(\\d{5,}+)"
#define JOB_ID \
	WORD("(?|" NUMBERED_JOB "|" UUID "|" COMMIT "|" LONG_NUMBER "|(?<=\\d\\.)(?!0)(\\d{7,}+))")

/* The job number that Slurm's %j and %A_%a put at the end of a name. */
#define SCHEDULERS_NUMBER \
	"(?<=[a-zA-Z\\d][-_])" NOT_A_SETTING "(?![1-5]0[5-9]0)(?|(\\d{4})|(\\d{5,}+)_\\d++)\\z"

/* Words such as gpu also count things, so only a leading zero makes them a host's name. */
#define HOST \
	WORD("(?:node|host|nid|cn|vm|runner|compute)(?:-?\\d++)++|ip(?:-\\d{1,3}){4}|" \
		 "(?:gpu|dgx|worker|server|agent)-?0\\d++")

/* 2, 03-04-05, bench_2, 0002_sort and "bench (2)"; but neither 512 nor a graphics card's 4090. */
#define COUNTER \
	"(?i)\\A(?!(?:128|256|512|1024|2048|4096|8192|[1-5]0[5-9]0|\\d+000)\\z)\\d{1,4}\\z|" \
	"\\A\\d\\d([-_.:])\\d\\d\\1\\d\\d\\z|\\A0\\d{3}(?=_)|\\(\\d+\\)\\z|(?<=[a-z]\\.)\\d{1,3}\\z|" \
	"(?<![a-z])(?:bench|benchmark|results?|out|output|log|report|test)[-_]?\\K\\d{1,3}\\z|" \
	"\\A\\.?te?mp[._-]?\\w{6,}\\z"

#define TEMPORARY_PATH "(?i)[/\\\\](?:_?te?mp|var/folders)[/\\\\]([^\\s'\";|&<>()]+)"
#define TEMPORARY_FOLDER "(?i)\\A\\.?te?mp(?:\\z|[._-]|(?!late|est|eratur)\\w{6})"

/* Names of disks and folders: data, NVMe0, nvme0n1, raid5array, ScratchSpace, 100G. */
#define LETTERS "(?:(?:[A-Z]?[a-z]{2,}+)++|[A-Z]++[a-z]?+|[a-z])"
#define CHOSEN_WORD \
	"(?:[a-zA-Z\\d]{1,3}+|" LETTERS \
	"?+(?:\\d{1,4}+(?:[np]\\d{1,2}+)*+(?:[A-Z][a-zA-Z]?+|[a-z]*+))?+)"

/* Any other word is taken for mktemp's letters, and a number of some length for a process's. */
#define MADE_UP_WORD \
	"(?<![a-zA-Z\\d])(?:(\\A\\d{3}\\z|\\d{4,}+)|(?!" CHOSEN_WORD "(?![a-zA-Z\\d]))[a-zA-Z\\d]++)" \
	"(?![a-zA-Z\\d])"

/* Sizes and counts are round, and a job's number seldom is. */
static bool
IsRound(Slice digits)
{
	int64 number;

	return ParseInteger(digits, &number) && (number % 1000 == 0 || number % 512 == 0);
}

/* Removes each match with a separator beside it, but none whose group 1 is a round number. */
static Slice
RemoveMatches(Regex **regex, const char *pattern, Slice name, Slice *removed)
{
	const char *rest = name.data;
	StringInfoData kept = {0};
	Groups groups;

	if (removed)
		*removed = NO_SLICE;
	if (name.len == 0 || !MatchConstant(regex, pattern, name, &groups))
		return name;

	initStringInfo(&kept);
	do
	{
		Slice part = GroupText(&groups, 0);
		Slice before = SliceBetween(rest, Max(part.data, rest));

		CHECK_FOR_INTERRUPTS();
		if (GroupCount(*regex) > 0 && IsRound(GroupText(&groups, 1)))
			continue;
		before.len -= before.len > 0 && strchr(SEPARATORS, before.data[before.len - 1]);
		appendBinaryStringInfo(&kept, before.data, before.len);
		rest = SliceEnd(part);
		rest += kept.len == 0 && rest < SliceEnd(name) && strchr(SEPARATORS, *rest);
		if (removed && removed->data == NULL)
			*removed = part;
	} while (MatchRegex(*regex, name, (int) (SliceEnd(GroupText(&groups, 0)) - name.data),
						&groups) == MATCH_FOUND);
	appendBinaryStringInfo(&kept, rest, (int) (SliceEnd(name) - rest));
	return kept.len > 0 ? (Slice){kept.data, kept.len} : NO_SLICE;
}

/* "llama_20260102" gives "llama", so that each night's file continues one series. */
Slice
WithoutDates(Slice name)
{
	static Regex *regex;

	return RemoveMatches(&regex, DATE_IN_NAME, name, NULL);
}

/* Job numbers, numbered runs, commits and UUIDs. Take dates out first. */
Slice
WithoutJobIds(Slice name, Slice *removed)
{
	static Regex *regex;

	return RemoveMatches(&regex, JOB_ID, name, removed);
}

/* Also what ends train-3127.out, a job's output. Elsewhere that is a model, as in epyc-7763. */
Slice
WithoutSchedulersIds(Slice stem, Slice *removed)
{
	static Regex *regex;

	return RemoveMatches(&regex, "(?|" SCHEDULERS_NUMBER "|" JOB_ID ")", stem, removed);
}

Slice
WithoutHosts(Slice name, Slice *removed)
{
	static Regex *regex;

	return RemoveMatches(&regex, HOST, name, removed);
}

/* For a folder's name or a file's stem. */
Slice
WithoutCounters(Slice name)
{
	static Regex *regex;

	return RemoveMatches(&regex, COUNTER, name, NULL);
}

Slice
SteadyName(Slice name)
{
	return WithoutJobIds(WithoutDates(name), NULL);
}

/* Stricter than SteadyName, for places where programs make scratch files. */
static Slice
WithoutMadeUpWords(Slice name)
{
	static Regex *regex;

	return RemoveMatches(&regex, MADE_UP_WORD, SteadyName(name), NULL);
}

static bool
IsTemporaryFolder(Slice name)
{
	static Regex *regex;
	Groups groups;

	return MatchConstant(&regex, TEMPORARY_FOLDER, name, &groups);
}

/* Takes the next name off a path of either style. The separator after it, if any, is at its end. */
static bool
NextName(Slice *path, Slice *name)
{
	if (path->len == 0)
		return false;
	*name = (Slice){path->data, 0};
	while (name->len < path->len && !strchr("/\\", path->data[name->len]))
		name->len++;
	*path = SliceBetween(Min(SliceEnd(*name) + 1, SliceEnd(*path)), SliceEnd(*path));
	return true;
}

/*
 * What says where a program worked, and not when: "/mnt/ssd/fio.Xk3q9Z/data" gives
 * "/mnt/ssd/fio/data". Nothing counts from a temporary folder down. A device is as it is.
 */
Slice
SteadyPath(Slice path)
{
	StringInfoData kept;
	bool is_changed = false;
	Slice name;

	if (SliceStartsWith(path, "/dev/") && !SliceStartsWith(path, "/dev/shm/"))
		return path;

	initStringInfo(&kept);
	for (Slice rest = path; NextName(&rest, &name);)
	{
		bool is_temporary = IsTemporaryFolder(name);
		Slice steady = is_temporary ? NO_SLICE : WithoutMadeUpWords(name);

		is_changed |= steady.len < name.len;
		if (is_temporary)
			break;
		if (steady.len == 0)
			continue;
		if (name.data > path.data && (kept.len > 0 || strchr("/\\", path.data[0])))
			appendStringInfoChar(&kept, name.data[-1]);
		appendBinaryStringInfo(&kept, steady.data, steady.len);
	}
	return !is_changed ? path : kept.len > 0 ? (Slice){kept.data, kept.len} : NO_SLICE;
}

/* In a command, a name with a plain number may well be the input that is being varied. */
static bool
IsMadeUp(Slice name)
{
	static Regex *regex;
	Groups groups;

	return IsTemporaryFolder(name) || SteadyName(name).len < name.len ||
		   (MatchConstant(&regex, MADE_UP_WORD, name, &groups) && !GroupText(&groups, 1).data);
}

/* "wc /tmp/tmp.Xk3q9Z/big.txt" keeps all but the made-up name, for which a star stands. */
Slice
WithoutTemporaryNames(Slice command)
{
	static Regex *regex;
	StringInfoData kept;
	Groups groups;

	if (!MatchConstant(&regex, TEMPORARY_PATH, command, &groups))
		return command;

	initStringInfo(&kept);
	do
	{
		Slice below = GroupText(&groups, 1);
		Slice name;

		CHECK_FOR_INTERRUPTS();
		appendBinaryStringInfo(&kept, command.data, (int) (below.data - command.data));
		command = SliceBetween(SliceEnd(below), SliceEnd(command));
		while (NextName(&below, &name))
		{
			bool is_made_up = IsMadeUp(name);

			appendBinaryStringInfo(&kept, is_made_up ? "*" : name.data, is_made_up ? 1 : name.len);
			appendBinaryStringInfo(&kept, SliceEnd(name), (int) (below.data - SliceEnd(name)));
		}
	} while (MatchConstant(&regex, TEMPORARY_PATH, command, &groups));
	appendBinaryStringInfo(&kept, command.data, command.len);
	return (Slice){kept.data, kept.len};
}

/* The first date in a name, with its time of day; or NO_SLICE. */
Slice
DateInName(Slice name)
{
	static Regex *regex;
	Groups groups;

	return MatchConstant(&regex, DATE_IN_NAME, name, &groups) ? GroupText(&groups, 0) : NO_SLICE;
}
