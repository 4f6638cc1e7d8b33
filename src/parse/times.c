/* Reads times that start with the year. */
#include "postgres.h"

#include "utils/datetime.h"

#include "parse/numbers.h"
#include "parse/regex.h"
#include "parse/times.h"

#define TIME_PATTERN \
	"\\A(\\d{4})[-/]?(\\d\\d)[-/]?(\\d\\d)" \
	"(?:[-T_ ](\\d\\d):?(\\d\\d)(?::?(\\d\\d)(?:[.,](\\d{1,6})\\d*)?)?" \
	" ?(?:Z|UTC|([-+])(\\d\\d)(?::?(\\d\\d))?)?)?\\z"

enum
{
	YEAR_GROUP = 1,
	MONTH_GROUP,
	DAY_GROUP,
	HOUR_GROUP,
	MINUTE_GROUP,
	SECOND_GROUP,
	FRACTION_GROUP,
	ZONE_SIGN_GROUP,
	ZONE_HOUR_GROUP,
	ZONE_MINUTE_GROUP
};

static int
Field(const Groups *groups, int group)
{
	int64 value;

	return ParseInteger(GroupText(groups, group), &value) ? (int) value : 0;
}

/* Takes ISO 8601 and its usual relatives. A time without a zone is in UTC. */
bool
ParseTime(Slice text, TimestampTz *time)
{
	static Regex *regex;
	struct pg_tm tm = {0};
	Groups groups;
	int microseconds;
	int seconds_west;

	if (!MatchConstant(&regex, TIME_PATTERN, text, &groups))
		return false;

	tm.tm_year = Field(&groups, YEAR_GROUP);
	tm.tm_mon = Field(&groups, MONTH_GROUP);
	tm.tm_mday = Field(&groups, DAY_GROUP);
	tm.tm_hour = Field(&groups, HOUR_GROUP);
	tm.tm_min = Field(&groups, MINUTE_GROUP);
	tm.tm_sec = Field(&groups, SECOND_GROUP);
	if (ValidateDate(DTK_DATE_M, false, false, false, &tm) != 0 || tm.tm_hour >= HOURS_PER_DAY ||
		tm.tm_min >= MINS_PER_HOUR || tm.tm_sec > SECS_PER_MINUTE)
		return false;

	microseconds = Field(&groups, FRACTION_GROUP);
	for (int digits = GroupText(&groups, FRACTION_GROUP).len; digits < 6; digits++)
		microseconds *= 10;
	seconds_west = Field(&groups, ZONE_HOUR_GROUP) * SECS_PER_HOUR +
				   Field(&groups, ZONE_MINUTE_GROUP) * SECS_PER_MINUTE;
	if (SliceIs(GroupText(&groups, ZONE_SIGN_GROUP), "+"))
		seconds_west = -seconds_west;
	return tm2timestamp(&tm, microseconds, &seconds_west, time) == 0;
}
