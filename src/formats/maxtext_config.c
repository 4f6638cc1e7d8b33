/* Reads MaxText's "Config param" lines. */
#include "postgres.h"

#include "utils/datum.h"

#include "formats/maxtext_config.h"
#include "parse/to_jsonb.h"

/* Takes a match of MAXTEXT_SETTING. If that changes anything, the runs so far are finished first.
 */
void
SetMaxTextSetting(Parser *parser, const Match *match, int model_column, int config_column,
				  void (*finish_runs)(Parser *parser))
{
	Slice key = GroupText(&match->groups, 1);
	Slice value = GroupText(&match->groups, 2);
	int column = SliceIs(key, "model_name") ? model_column : config_column;
	Datum before = parser->values[column];
	Datum after;

	/* "default" is no model's name. */
	if (column == model_column)
		after = SliceIs(value, "default") ? 0 : InternText(parser, value);
	else
	{
		Json *setting = NewJsonObject();

		AppendJson(setting, key, NewJsonScalar(value));
		after = MergeObjects(before, JsonGetDatum(setting));
	}
	if (before && after ? datumIsEqual(before, after, false, -1) : before == after)
		return;
	finish_runs(parser);
	SetColumn(parser, column, after, after == 0);
}
