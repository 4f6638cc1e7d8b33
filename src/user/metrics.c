/* Reads the settings that a user gives for metrics. */
#include "postgres.h"

#include "utils/jsonb.h"

#include <fnmatch.h>

#include "user/builder.h"
#include "parse/to_jsonb.h"

#define METRICS_HINT \
	"Write metrics as in {\"rate\": {\"unit\": \"MB/s\", \"better\": \"higher\"}}. The other " \
	"settings are \"name\", \"summary\" (\"median\" or \"last\"), and \"scored\" and \"exact\" " \
	"(true or false)."

static bool
ApplySetting(MetricSettings *settings, const Json *setting)
{
	static const struct
	{
		const char *key;
		const char *value;
		int flags;
	} choices[] = {{"better", "higher", HIGHER_IS_BETTER},
				   {"better", "lower", LOWER_IS_BETTER},
				   {"summary", "last", LAST_STEP_COUNTS},
				   {"summary", "median", 0},
				   {"scored", "false", UNSCORED},
				   {"scored", "true", 0},
				   {"exact", "true", EXACT},
				   {"exact", "false", 0}};
	const char **text = SliceIs(setting->key, "unit") ? &settings->unit :
						SliceIs(setting->key, "name") ? &settings->name :
														NULL;

	if (setting->kind == JSON_IS_NULL)
		return true;
	if (text)
	{
		*text = SliceToString(setting->text);
		return setting->kind == JSON_IS_STRING &&
			   (setting->text.len > 0 || text == &settings->unit);
	}
	for (size_t i = 0; i < lengthof(choices); i++)
	{
		if (SliceIs(setting->key, choices[i].key) && SliceIs(setting->text, choices[i].value))
		{
			settings->flags |= choices[i].flags;
			return true;
		}
	}
	return false;
}

MetricSettings *
NewMetricSettings(Slice key, const Json *object)
{
	MetricSettings *settings = palloc(sizeof(MetricSettings));

	*settings = (MetricSettings){.key = SliceToString(key), .flags = IS_METRIC};
	if (object && object->kind != JSON_IS_OBJECT)
		Refuse(METRICS_HINT, psprintf("metric \"%s\" must be a JSON object", settings->key));
	foreach_json(setting, object)
	{
		if (!ApplySetting(settings, setting))
			Refuse(METRICS_HINT, psprintf("metric \"%s\" has an invalid setting \"%s\"",
										  settings->key, SliceToString(setting->key)));
	}
	return settings;
}

/* NULL if there are none. */
const MetricSettings *
FindMetricSettings(const UserFormat *own, Slice key)
{
	ListCell *cell;

	foreach(cell, own->metrics)
	{
		if (SliceIs(key, ((MetricSettings *) lfirst(cell))->key))
			return lfirst(cell);
	}
	return NULL;
}

void
ReadMetrics(UserFormat *own, Datum jsonb)
{
	const Json *metrics = jsonb ? DatumGetJson(jsonb) : NULL;

	if (metrics && metrics->kind != JSON_IS_OBJECT)
	{
		Slice given = SliceOf(JsonbToCString(NULL, &DatumGetJsonbP(jsonb)->root, 0));

		given = FromServerEncoding(given);
		Refuse(METRICS_HINT,
			   psprintf("metrics must be a JSON object, not %.*s", given.len, given.data));
	}
	CheckLimit(metrics ? metrics->count : 0, MAX_USER_FIELDS, "metrics");
	foreach_json(metric, metrics)
		own->metrics = lappend(own->metrics, NewMetricSettings(metric->key, metric));
}

/* For a name that the log gives, which the first key with a * that fits may stand for. */
const MetricSettings *
MatchMetricSettings(const UserFormat *own, Slice name)
{
	const MetricSettings *settings = FindMetricSettings(own, name);
	const char *text = NULL;

	for (int i = 0; !settings && name.data && own->definition && i < list_length(own->metrics); i++)
	{
		const MetricSettings *candidate = list_nth(own->metrics, i);

		if (strchr(candidate->key, '*') == NULL)
			continue;
		text = text ? text : SliceToString(name);
		if (fnmatch(candidate->key, text, 0) == 0)
			settings = candidate;
	}
	return settings;
}

static void
TakeSetting(Builder *builder, MetricSettings *settings)
{
	static const struct
	{
		const char *word;
		int flags;
	} choices[] = {{"higher", HIGHER_IS_BETTER},
				   {"lower", LOWER_IS_BETTER},
				   {"unscored", UNSCORED},
				   {"last", LAST_STEP_COUNTS},
				   {"exact", EXACT}};

	for (size_t i = 0; i < lengthof(choices); i++)
	{
		if (Take(builder, choices[i].word))
		{
			settings->flags |= choices[i].flags;
			return;
		}
	}
	if (Take(builder, "nonzero"))
		settings->is_never_zero = true;
	else if (Take(builder, "once"))
		settings->repeats = REPEATS_REPLACE;
	else if (Take(builder, "summed"))
		settings->repeats = REPEATS_ADD;
	else if (!Take(builder, "as") || (settings->name = TakeWord(builder)) == NULL)
		RefuseNext(builder,
				   "higher, lower, unscored, last, exact, nonzero, once, summed or as NAME");
}

/* After the word "metric": names, perhaps "in UNIT", and settings after commas. */
void
DeclareMetrics(Builder *builder)
{
	UserFormat *own = builder->own;
	MetricSettings shared = {.flags = IS_METRIC};
	List *keys = NIL;
	ListCell *cell;
	char *key;

	while ((key = TakeWord(builder)) != NULL && strcmp(key, "in") != 0)
		keys = lappend(keys, key);
	if (keys == NIL || (key && (shared.unit = TakeWord(builder)) == NULL))
		RefuseNext(builder, keys ? "a unit" : "a name");
	while (Take(builder, ","))
		TakeSetting(builder, &shared);
	own->merges_repeats |= shared.repeats != REPEATS_STAY;
	own->holds_rows |= own->merges_repeats;
	foreach(cell, keys)
	{
		shared.key = lfirst(cell);
		if (HasFlags(shared.flags, HIGHER_IS_BETTER | LOWER_IS_BETTER))
			Refuse(NULL, psprintf("metric \"%s\" cannot be both higher and lower", shared.key));
		if (FindMetricSettings(own, SliceOf(shared.key)))
			Refuse(NULL, psprintf("metric \"%s\" is declared twice", shared.key));
		own->metrics =
			lappend(own->metrics, memcpy(palloc(sizeof(shared)), &shared, sizeof(shared)));
		CheckLimit(list_length(own->metrics), MAX_USER_FIELDS, "metrics");
	}
}

/* A run that gave no figure shows under the first metric. */
void
ChooseScore(UserFormat *own)
{
	const MetricSettings *first = own->metrics ? linitial(own->metrics) : NULL;

	if (first && !strchr(first->key, '*'))
		own->format.score = (Column){first->name ? first->name : first->key, .roles = first->flags,
									 .unit = first->unit};
	else
		own->format.score = (Column){"value", .roles = IS_METRIC};
}
