/* Strips the prefixes that prefixes.h lists. */
#include "postgres.h"

#include "parse/prefixes.h"
#include "parse/regex.h"

Slice
WithoutPrefixes(Slice line)
{
	static Regex *regex;
	Groups groups;

	if (!MatchConstant(&regex, LINE_START, line, &groups))
		return line;
	return SliceBetween(SliceEnd(GroupText(&groups, 0)), SliceEnd(line));
}
