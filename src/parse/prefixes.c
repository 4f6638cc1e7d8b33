/* Strips the prefixes that prefixes.h lists, and reads their time. */
#include "postgres.h"

#include "parse/prefixes.h"
#include "parse/regex.h"
#include "parse/times.h"

#define DATED_PREFIX \
	"\\A(?:\\h++|" ANY_PREFIX ")*?\\[?(\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d)" \
	"(?:[.,]\\d++)?+(Z|[-+]\\d\\d:?\\d\\d)?+"

/* No prefix is longer. */
#define PREFIXES_LENGTH 400

Slice
WithoutPrefixes(Slice line)
{
	static Regex *regex;
	Groups groups;

	if (!MatchConstant(&regex, LINE_START, line, &groups))
		return line;
	return SliceBetween(SliceEnd(GroupText(&groups, 0)), SliceEnd(line));
}

void
ReadPrefixClock(PrefixClock *clock, Slice line)
{
	static Regex *regex;
	Groups groups;
	char text[sizeof(clock->text)] = {0};
	Slice seconds, zone;

	line.len = Min(line.len, PREFIXES_LENGTH);
	if (!memchr(line.data, ':', line.len) || !MatchConstant(&regex, DATED_PREFIX, line, &groups) ||
		GroupText(&groups, 1).data == NULL)
	{
		clock->time = 0;
		return;
	}

	seconds = GroupText(&groups, 1);
	zone = GroupText(&groups, 2);
	memcpy(text, seconds.data, seconds.len);
	if (zone.len > 0)
		memcpy(text + seconds.len, zone.data, zone.len);

	/* Many lines share a second. */
	if (clock->time != 0 && memcmp(clock->text, text, sizeof(text)) == 0)
		return;
	memcpy(clock->text, text, sizeof(text));
	if (!ParseTime(SliceOf(text), &clock->time))
		clock->time = 0;
}
