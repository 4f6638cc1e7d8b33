/* Takes rows of benchlog_internal.fleet_result, and works out who did which work. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "catalog.h"
#include "fleet/hosts.h"
#include "input/server_text.h"
#include "parse/fields.h"
#include "parse/regex.h"

enum
{
	SERIES_ID,
	PART_ID,
	SOURCE_ID,
	RUN_IN_FILE,
	TIME,
	VALUE,
	DIRECTION,
	HAS_FAILED,
	SUITE,
	TESTBED,
	CODE,
	FORMAT,
	BENCHMARK,
	METRIC,
	UNIT,
	SOURCE_FILE,
	PARAMS,
	LABELS,
	CONTEXT,
	WIDTH
};

static const Oid column_types[WIDTH] = {INT4OID,   INT8OID,	 INT8OID,  INT4OID, TIMESTAMPTZOID,
										FLOAT8OID, INT4OID,	 BOOLOID,  TEXTOID, TEXTOID,
										TEXTOID,   TEXTOID,	 TEXTOID,  TEXTOID, TEXTOID,
										TEXTOID,   JSONBOID, JSONBOID, JSONBOID};

typedef struct Result
{
	Datum values[WIDTH];
	bool nulls[WIDTH];
} Result;

/* Goes through the members of an object. An array gives a step for each element. */
typedef struct Settings
{
	JsonbIterator *iterator;
	Slice key;
	Slice value;
	bool is_text;
} Settings;

Fleet *
NewFleet(void)
{
	MemoryContext memory = CurrentMemoryContext;
	Fleet *fleet = palloc(sizeof(Fleet));

	*fleet = (Fleet){.texts = NewKeyMap(memory, sizeof(Datum)),
					 .hosts = NewKeyMap(memory, sizeof(Host)),
					 .host_lists = NewKeyMap(memory, sizeof(List *)),
					 .members = NewKeyMap(memory, sizeof(Member)),
					 .teams = NewKeyMap(memory, sizeof(Team)),
					 .series = NewKeyMap(memory, sizeof(Series)),
					 .parts = NewKeyMap(memory, sizeof(Part))};
	return fleet;
}

static Settings
SettingsIn(const Result *result, int column)
{
	return (Settings){.key = SliceOf(""),
					  .iterator =
						  result->nulls[column] ?
							  NULL :
							  JsonbIteratorInit(&DatumGetJsonbP(result->values[column])->root)};
}

static bool
NextSetting(Settings *settings)
{
	JsonbIteratorToken token;
	JsonbValue item;

	while ((token = JsonbIteratorNext(&settings->iterator, &item, false)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			settings->key = (Slice){item.val.string.val, item.val.string.len};
		if ((token != WJB_VALUE && token != WJB_ELEM) || item.type == jbvNull)
			continue;
		settings->is_text = item.type == jbvString;
		settings->value = item.type == jbvString ?
							  (Slice){item.val.string.val, item.val.string.len} :
						  item.type == jbvNumeric ? SliceOf(numeric_normalize(item.val.numeric)) :
													SliceOf(item.val.boolean ? "true" : "false");
		return true;
	}
	return false;
}

static uint64
HashText(Slice text, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) text.data, text.len, seed);
}

static Slice
TextAt(const Result *result, int column)
{
	return result->nulls[column] ?
			   SliceOf("") :
			   DatumGetBytes(PointerGetDatum(DatumGetTextPP(result->values[column])));
}

static Datum
NameAt(Fleet *fleet, const Result *result, int column)
{
	return result->nulls[column] ? 0 : InternName(fleet, TextAt(result, column));
}

/* A label is the user's word. A tool's own node=4 or src=json is a setting. */
static bool
NamesHost(const Result *result, const Settings *param)
{
	static Regex *regex;
	Groups groups;

	if (!IsHostKey(param->key))
		return false;
	for (Settings label = SettingsIn(result, LABELS); NextSetting(&label);)
	{
		if (SlicesEqual(label.key, param->key))
			return true;
	}
	return param->is_text &&
		   (SliceStartsWith(param->key, "host") ||
			MatchConstant(&regex, "\\A[a-zA-Z].*\\d|\\A\\d++\\.\\d++\\.", param->value, &groups));
}

/* A cell of nvbandwidth's matrix is between two GPUs, or between a CPU and its column's GPU. */
static bool
ReadMatrixCell(Fleet *fleet, Series *series, const Settings *param)
{
	bool is_row = SliceIs(param->key, "row");

	if (!SliceStartsWith(DatumGetBytes(series->format), "nvbandwidth") ||
		!(is_row ? SliceHas(DatumGetBytes(series->benchmark), "device_to_device") :
				   SliceIs(param->key, "column")))
		return false;
	series->devices[series->devices[0] != 0] = DeviceOf(fleet, SliceOf("gpu"), param->value);
	return true;
}

static void
ReadParameter(Fleet *fleet, Series *series, const Result *result, const Settings *param)
{
	Datum device = DeviceOf(fleet, param->key, param->value);

	if (device)
		series->devices[0] = series->devices[0] ? series->devices[0] : device;
	else if (SliceIs(param->key, "variant"))
		series->variant = InternName(fleet, param->value);
	else if (NamesHost(result, param))
		AddToNaming(fleet, &series->named, param->key, param->value);
	else if (SliceIs(param->key, "size") || SliceIs(param->key, "placement"))
		series->size = HashText(param->value, HashText(param->key, series->size));
	else if (!ReadMatrixCell(fleet, series, param))
		series->test = HashText(param->value, HashText(param->key, series->test));
}

/* SuperBench puts the size into the metric, as in allreduce_1024_busbw. */
static void
ReadMetric(Series *series, Slice metric)
{
	static Regex *regex;
	Groups groups;

	if (MatchConstant(&regex, "_\\d++(?=_)", metric, &groups))
	{
		Slice size = GroupText(&groups, 0);

		series->size = HashText(size, 0);
		series->test = HashText(SliceBetween(metric.data, size.data), 0);
		metric = SliceBetween(SliceEnd(size), SliceEnd(metric));
	}
	series->test = hash_combine64(HashText(metric, series->test), series->unit);
}

static void
ReadSeries(Fleet *fleet, Series *series, const Result *result)
{
	*series = (Series){.suite = NameAt(fleet, result, SUITE),
					   .testbed = NameAt(fleet, result, TESTBED),
					   .format = InternName(fleet, TextAt(result, FORMAT)),
					   .benchmark = InternName(fleet, TextAt(result, BENCHMARK)),
					   .metric = NameAt(fleet, result, METRIC),
					   .unit = NameAt(fleet, result, UNIT),
					   .direction = DatumGetInt32(result->values[DIRECTION])};
	if (!result->nulls[PARAMS])
		series->params = PointerGetDatum(DatumGetJsonbPCopy(result->values[PARAMS]));
	ReadMetric(series, TextAt(result, METRIC));
	for (Settings param = SettingsIn(result, PARAMS); NextSetting(&param);)
		ReadParameter(fleet, series, result, &param);
	series->named.hosts = InternHosts(fleet, series->named.hosts);
	series->guessed_hosts = GuessHosts(fleet, TextAt(result, TESTBED));
}

static void
ReadPart(Fleet *fleet, Part *part, const Result *result)
{
	*part = (Part){.source_file = NameAt(fleet, result, SOURCE_FILE),
				   .source_id = DatumGetInt64(result->values[SOURCE_ID]),
				   .time = DatumGetTimestampTz(result->values[TIME]),
				   .code = HashText(TextAt(result, CODE), 0),
				   .guessed_hosts = GuessHosts(fleet, TextAt(result, SOURCE_FILE))};

	/* So that spans can be taken of it. */
	part->time = Max(Min(part->time, PG_INT64_MAX / 4), PG_INT64_MIN / 4);
	for (Settings label = SettingsIn(result, LABELS); NextSetting(&label);)
	{
		if (IsHostKey(label.key))
			AddToNaming(fleet, &part->named, label.key, label.value);
		else if (part->device == 0)
			part->device = DeviceOf(fleet, label.key, label.value);
	}
	for (Settings fact = SettingsIn(result, CONTEXT); NextSetting(&fact);)
	{
		Datum device = DeviceOf(fleet, fact.key, fact.value);

		if (SliceIs(fact.key, "hosts") || SliceIs(fact.key, "host") ||
			SliceIs(fact.key, "hostname"))
			part->logged_hosts = AddHosts(fleet, part->logged_hosts, fact.value);
		else if (device)
			part->device = part->device ? part->device : device;
		else if (SliceIs(fact.key, "gpu"))
			part->hardware = HashText(fact.value, part->hardware);
	}
	part->named.hosts = InternHosts(fleet, part->named.hosts);
	part->logged_hosts = InternHosts(fleet, part->logged_hosts);
}

static List *
Longer(List *preferred, List *other)
{
	return list_length(other) > list_length(preferred) ? other : preferred;
}

/* A label may name only the host that started a test of several, and so may a file's name. */
static List *
HostsOf(Fleet *fleet, const Series *series, const Part *part)
{
	const Naming *named = list_length(part->named.hosts) > list_length(series->named.hosts) ?
							  &part->named :
							  &series->named;
	List *hosts = Longer(named->hosts, part->logged_hosts);

	if (list_length(named->hosts) == 1 && !named->has_own_host &&
		list_length(part->logged_hosts) == 1)
		return InternHosts(fleet, list_union_ptr(part->logged_hosts, named->hosts));
	if (hosts == NIL)
		return Longer(part->guessed_hosts, series->guessed_hosts);
	if (list_length(hosts) == 1 && list_member_ptr(part->guessed_hosts, linitial(hosts)))
		return part->guessed_hosts;
	return hosts;
}

static void
Unpack(Datum datum, Result *result)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(datum);
	TupleDesc columns =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));

	CheckResultTypes(columns, column_types, WIDTH);
	heap_deform_tuple(
		&(HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header}, columns,
		result->values, result->nulls);
	ReleaseTupleDesc(columns);
}

static bool
HasSameNames(const Series *a, const Series *b)
{
	return a->suite == b->suite && a->format == b->format && a->benchmark == b->benchmark &&
		   a->testbed == b->testbed && a->variant == b->variant;
}

/* Most of a team's results have the names of its last, which saves taking its hosts out again. */
static void
IdentifyWork(Reading *reading, const Reading *last)
{
	const Series *series = reading->series;
	List *hosts = reading->team->hosts;

	if (last && HasSameNames(last->series, series))
		reading->names = last->names;
	else
	{
		Names *names = &reading->names;

		names->tool = hash_combine64(HashWithoutHosts(series->suite, hosts, false), series->format);
		names->benchmark =
			hash_combine64(names->tool, HashWithoutHosts(series->benchmark, hosts, false));
		names->testbed = HashWithoutHosts(series->testbed, hosts, false);
		names->variant = HashWithoutHosts(series->variant, hosts, true);
	}
	reading->test = hash_combine64(reading->names.benchmark, series->test);
	reading->test = hash_combine64(reading->test, reading->names.testbed);
	reading->test = hash_combine64(reading->test, reading->part->hardware);
	reading->test = hash_combine64(reading->test, list_length(reading->team->members));
}

/* A result that names neither a host nor a device is left out. */
void
TakeResult(Fleet *fleet, Datum datum)
{
	Result result;
	Series *series;
	Part *part;
	Team *team;
	Reading *reading;
	List *hosts;
	Datum devices[2];
	bool found;

	Unpack(datum, &result);
	AddNumberToKey(fleet->series, DatumGetInt32(result.values[SERIES_ID]));
	series = LookUpKey(fleet->series, &found);
	if (!found)
		ReadSeries(fleet, series, &result);
	AddNumberToKey(fleet->parts, DatumGetInt64(result.values[PART_ID]));
	part = LookUpKey(fleet->parts, &found);
	if (!found)
		ReadPart(fleet, part, &result);

	/* The rank that prints the result of several hosts has not done the work alone. */
	hosts = HostsOf(fleet, series, part);
	memcpy(devices, series->devices, sizeof(devices));
	if (devices[0] == 0 && list_length(hosts) <= 1)
		devices[0] = part->device;
	if (hosts == NIL && devices[0] == 0)
		return;

	team = TeamOf(fleet, hosts ? hosts : UnnamedHost(fleet, series), devices);
	reading = palloc(sizeof(Reading));
	*reading = (Reading){.series = series,
						 .part = part,
						 .team = team,
						 .value = result.nulls[VALUE] ? NAN : DatumGetFloat8(result.values[VALUE]),
						 .run_in_file = DatumGetInt32(result.values[RUN_IN_FILE]),
						 .has_failed = DatumGetBool(result.values[HAS_FAILED])};
	IdentifyWork(reading, team->last_reading);
	team->last_reading = reading;
	fleet->readings = lappend(fleet->readings, reading);
}
