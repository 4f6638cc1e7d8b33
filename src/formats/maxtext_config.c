/* Reads MaxText's "Config param" lines. */
#include "postgres.h"

#include "utils/datum.h"

#include "formats/maxtext_config.h"

/* Takes a match of MAXTEXT_SETTING. Returns whether it changed anything. */
bool
SetMaxTextSetting(Parser *parser, const Match *match, int model_column, int config_column)
{
	Slice key = GroupText(&match->groups, 1);
	Slice value = GroupText(&match->groups, 2);
	int column = SliceIs(key, "model_name") ? model_column : config_column;
	Datum before = parser->values[column];
	Json *setting = NewJson(JSON_IS_OBJECT, NO_SLICE);

	/* "default" is no model's name. */
	if (column == model_column)
		SetText(parser, column, SliceIs(value, "default") ? NO_SLICE : value);
	else
	{
		AppendJson(setting, key, NewJsonScalar(value));
		AddToObject(parser, column, setting);
	}
	if (before == 0 || !IsSet(parser, column))
		return before != parser->values[column];
	return !datumIsEqual(before, parser->values[column], false, -1);
}
