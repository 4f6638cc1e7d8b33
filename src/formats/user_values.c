/* Reads what the groups of a user's pattern have captured. */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "formats/user_values.h"
#include "parse/times.h"

/*
 * Digits in threes, or in the Indian way, with one separator throughout. A class such as [\d.,]+
 * also takes the punctuation after a number, so that may follow.
 */
#define GROUPED_NUMBER(thousands, point) \
	"\\A([-+]?(?:[1-9]\\d{0,2}(" thousands "|[_' ]|’|\u202f|\u2009)(?:\\d{3}\\2)*\\d{3}" \
	"|[1-9]\\d?(?:" thousands "\\d\\d)+" thousands "\\d{3}|\\d*)" \
	"(?:" point "\\d+)?(?:[eE][-+]?\\d+)?)[.,;]?\\z"

static bool
ParseWithSeparators(Slice text, bool decimal_comma, double *value)
{
	static const char *const patterns[] = {GROUPED_NUMBER(",", "\\."), GROUPED_NUMBER("\\.", ",")};
	static Regex *regexes[lengthof(patterns)];
	char point = decimal_comma ? ',' : '.';
	char plain[128];
	int len = 0;
	Groups groups;

	if (text.len > (int) sizeof(plain) ||
		!MatchConstant(&regexes[decimal_comma], patterns[decimal_comma], text, &groups))
		return false;
	text = GroupText(&groups, 1);
	for (const char *p = text.data; p < SliceEnd(text); p++)
	{
		if (*p == point)
			plain[len++] = '.';
		else if (IsDigit(*p) || strchr("+-eE", *p))
			plain[len++] = *p;
	}
	return ParseFloat((Slice){plain, len}, value);
}

/* A separator in the wrong place, as in 1,5, is never just dropped. */
bool
ParseGroupedFloat(Slice text, bool decimal_comma, double *value)
{
	bool point_groups = decimal_comma && text.len > 0 && memchr(text.data, '.', text.len);

	return (!point_groups && ParseFloat(text, value)) ||
		   ParseWithSeparators(text, decimal_comma, value);
}

bool
ParseStep(Slice text, bool decimal_comma, int64 *step)
{
	double value;

	if (ParseInteger(text, step))
		return true;
	if (!ParseGroupedFloat(text, decimal_comma, &value) || value != rint(value) ||
		fabs(value) > 1e15)
		return false;
	*step = (int64) value;
	return true;
}

/* Takes only what would be printed back the same, so that 1.10 and 007 keep their identity. */
bool
ParsePlainNumber(Slice text, double *value)
{
	static Regex *regex;
	Groups groups;

	return text.len > 0 && text.len <= DBL_DIG && IsDigit(text.data[text.len - 1]) &&
		   MatchConstant(&regex, "\\A(?!-0\\z)-?(?:0|[1-9]\\d*)(?:\\.\\d*[1-9])?\\z", text,
						 &groups) &&
		   ParseFloat(text, value);
}

/* Seconds since 1970 have ten digits from 2001 on, and milliseconds thirteen. */
bool
ParseTimeOrEpoch(Slice text, TimestampTz *time)
{
	double seconds;

	if (ParseTime(text, time))
		return true;
	if (!ParseFloat(text, &seconds))
		return false;
	if (seconds >= 1e12)
		seconds /= 1000;
	if (!(seconds >= 1e9 && seconds < 1e10))
		return false;
	*time = DatumGetTimestampTz(DirectFunctionCall1(float8_timestamptz, Float8GetDatum(seconds)));
	return true;
}

/* A word that is not known to mean success counts as a failure. */
Status
ParseStatus(Slice text)
{
	static Regex *regex;
	Groups groups;

	if (text.len == 0)
		return RESULT_OK;
	if (!MatchConstant(&regex,
					   "(?i)\\A(?:ok|pass(?:ed)?|success(?:ful)?|succeeded|done|completed?|"
					   "finished|valid|true|0|(incomplete))\\z",
					   text, &groups))
		return RESULT_FAILED;
	return GroupText(&groups, 1).data ? RESULT_INCOMPLETE : RESULT_OK;
}
