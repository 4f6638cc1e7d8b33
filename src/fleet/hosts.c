/* Recognises hosts and devices in keys and names, and makes teams of them. */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "fleet/hosts.h"
#include "input/server_text.h"
#include "parse/regex.h"

#define MACHINE "(?:host|node|machine)(?:_?name)?"
#define SIDE "(?:peer|client|server|src|dst|source|dest|target|local|remote|sender|receiver)"
#define HOST_KEY "(?i)\\A(?:hosts|nodelist|" MACHINE "(?:_?[12ab])?|" SIDE "(?:_?" MACHINE ")?)\\z"

/* A word for a machine and a number, as in cnode2-001 or rig3; or a padded number, as in gpu-07. */
#define HOST_IN_NAME \
	"(?i)(?<![a-z\\d])(?:ip(?:-\\d{1,3}){4}|" \
	"(?:[a-z]{0,8}(?:node|host)|nid|cn|vm|rig|compute|dgx|server|worker|machine)(?:-?\\d++)++|" \
	"(?!run|job|rep|try|test|trial|step|pair|round|day|night|seed|iter|v\\d)" \
	"[a-z]++(?:\\d++[a-z]*+)?-?0\\d{1,3}+(?![-.]\\d))(?![a-z\\d])"

#define DEVICE_KEY "\\A(?|(gpu|device)(?:_id|_index)?|(?:local_|global_)?(rank)|(nic|hca))\\z"

/* 3, cuda:3 or mlx5_3, but neither "cuda" nor a model. */
#define DEVICE_NUMBER \
	"\\A(?|(?:cuda:|gpu)?(\\d{1,9}(?:/\\d++)?)|((?:mlx\\d_|hfi1_|ib|bnxt_re|ionic_)\\d++))\\z"

Datum
InternName(Fleet *fleet, Slice text)
{
	Datum copy = PointerGetDatum(cstring_to_text_with_len(text.data, text.len));
	Datum *kept;
	bool found;

	AddValueToKey(fleet->texts, copy);
	kept = LookUpKey(fleet->texts, &found);
	if (found)
		pfree(DatumGetPointer(copy));
	else
		*kept = copy;
	return *kept;
}

bool
IsHostKey(Slice key)
{
	static Regex *regex;
	Groups groups;

	return MatchConstant(&regex, HOST_KEY, key, &groups);
}

static List *
AddHost(Fleet *fleet, List *hosts, Slice name)
{
	Datum interned;
	Host *host;
	bool found;

	if (name.len == 0 || SliceIs(name, "localhost") || SliceIs(name, "127.0.0.1"))
		return hosts;
	interned = InternName(fleet, name);
	AddNumberToKey(fleet->hosts, (int64) interned);
	host = LookUpKey(fleet->hosts, &found);
	host->name = interned;
	return list_append_unique_ptr(hosts, host);
}

/* Commas part several names. */
List *
AddHosts(Fleet *fleet, List *hosts, Slice names)
{
	for (const char *comma; (comma = memchr(names.data, ',', names.len)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		hosts = AddHost(fleet, hosts, TrimSlice(SliceBetween(names.data, comma)));
		names = SliceBetween(comma + 1, SliceEnd(names));
	}
	return AddHost(fleet, hosts, TrimSlice(names));
}

/* Takes a parameter or label whose key is a host's. */
void
AddToNaming(Fleet *fleet, Naming *naming, Slice key, Slice names)
{
	static Regex *regex;
	Groups groups;

	naming->hosts = AddHosts(fleet, naming->hosts, names);
	naming->has_own_host |= !MatchConstant(
		&regex, "(?i)\\A(?:peer|server|dst|dest|target|remote|receiver)", key, &groups);
}

/* What looks like hosts in the last name of a path that has any. */
List *
GuessHosts(Fleet *fleet, Slice path)
{
	static Regex *regex;
	List *hosts = NIL;
	Groups groups;

	while (path.len > 0 && MatchConstant(&regex, HOST_IN_NAME, path, &groups))
	{
		Slice name = GroupText(&groups, 0);

		if (memchr(path.data, '/', name.data - path.data))
			hosts = NIL;
		hosts = AddHost(fleet, hosts, name);
		path = SliceBetween(SliceEnd(name), SliceEnd(path));
	}
	return InternHosts(fleet, hosts);
}

/* The one list that equal lists share. */
List *
InternHosts(Fleet *fleet, List *hosts)
{
	ListCell *cell;
	List **kept;
	bool found;

	if (hosts == NIL)
		return NIL;
	foreach(cell, hosts)
		AddNumberToKey(fleet->host_lists, (int64) lfirst(cell));
	kept = LookUpKey(fleet->host_lists, &found);
	if (!found)
		*kept = hosts;
	return *kept;
}

/* Stands for the machine of a log that names only devices. */
List *
UnnamedHost(Fleet *fleet, const Series *series)
{
	bool found;

	AddNumberToKey(fleet->hosts, (int64) series->testbed);
	AddNumberToKey(fleet->hosts, (int64) series->variant);
	return InternHosts(fleet, list_make1(LookUpKey(fleet->hosts, &found)));
}

/* Such as "gpu 3" or "rank 12"; 0 if the setting does not pick a device. */
Datum
DeviceOf(Fleet *fleet, Slice key, Slice value)
{
	static Regex *key_regex, *value_regex;
	Groups kind, number;
	Slice word, name;

	if (!MatchConstant(&key_regex, DEVICE_KEY, key, &kind) ||
		!MatchConstant(&value_regex, DEVICE_NUMBER, value, &number))
		return 0;
	name = GroupText(&number, 1);
	word = name.len > 0 && !IsDigit(name.data[0]) ? SliceOf("nic") :
		   SliceIs(GroupText(&kind, 1), "device") ? SliceOf("gpu") :
													GroupText(&kind, 1);
	return InternName(fleet,
					  SliceOf(psprintf("%.*s %.*s", word.len, word.data, name.len, name.data)));
}

static Member *
MemberOf(Fleet *fleet, Host *host, Datum device)
{
	Member *member;
	bool found;

	AddNumberToKey(fleet->members, (int64) host);
	AddNumberToKey(fleet->members, (int64) device);
	member = LookUpKey(fleet->members, &found);
	*member = (Member){.host = host, .device = device};
	return member;
}

/* Takes an interned list. Each host takes part with the devices that are not 0, or as a whole. */
Team *
TeamOf(Fleet *fleet, List *hosts, const Datum devices[2])
{
	ListCell *cell;
	Team *team;
	bool found;

	AddNumberToKey(fleet->teams, (int64) hosts);
	AddNumberToKey(fleet->teams, (int64) devices[0]);
	AddNumberToKey(fleet->teams, (int64) devices[1]);
	team = LookUpKey(fleet->teams, &found);
	if (found)
		return team;

	*team = (Team){.number = fleet->team_count++, .hosts = hosts};
	if (devices[0])
		team->position = hash_bytes_extended((const unsigned char *) devices, 2 * sizeof(Datum), 0);
	foreach(cell, hosts)
	{
		team->members = lappend(team->members, MemberOf(fleet, lfirst(cell), devices[0]));
		if (devices[1] && devices[1] != devices[0])
			team->members = lappend(team->members, MemberOf(fleet, lfirst(cell), devices[1]));
	}
	return team;
}

static bool
IsInWord(char c)
{
	return isalnum((unsigned char) c) || IS_HIGHBIT_SET(c);
}

/* Blanks out each place where the words stand whole. */
static void
Erase(char *text, Slice words)
{
	const char *end = text + strlen(text);

	for (char *at = text; words.len > 0 && (at = memmem(at, end - at, words.data, words.len)); at++)
	{
		if ((at == text || !IsInWord(at[-1])) && !IsInWord(at[words.len]))
			memset(at, ' ', words.len);
	}
}

static void
EraseHost(char *text, Slice name, bool by_word)
{
	Erase(text, name);
	for (int start = 0, end = 0; end <= name.len; end++)
	{
		/* A log may have the full name where its path has the short one. */
		if (end < name.len && (by_word ? IsInWord(name.data[end]) : name.data[end] != '.'))
			continue;
		Erase(text, (Slice){name.data + start, end - start});
		if (!by_word)
			break;
		start = end + 1;
	}
}

/*
 * A hash of the words of a benchmark, testbed or variant that do not name these hosts, so that
 * "burn_gpu-a" and "burn_gpu-b" are equal work. A variant may hold only some words of a name.
 */
uint64
HashWithoutHosts(Datum name, List *hosts, bool by_word)
{
	Slice original = name ? DatumGetBytes(name) : SliceOf("");
	char *words = SliceToString(original);
	uint64 hash = 0;
	ListCell *cell;
	bool is_cut;

	foreach(cell, hosts)
	{
		const Host *host = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (host->name && original.len > 0)
			EraseHost(words, DatumGetBytes(host->name), by_word);
	}

	/* Signs count unless they may have stood between hosts: "a+b" is not "a-b". */
	is_cut = !SliceIs(original, words);
	for (int i = 0; i < original.len; i++)
	{
		if (!is_cut || IsInWord(words[i]))
			hash = hash_combine64(hash, (unsigned char) words[i]);
	}
	pfree(words);
	return hash;
}
