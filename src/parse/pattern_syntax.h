/* What can be told from the text of a pattern. */
#ifndef BENCHLOG_PATTERN_SYNTAX_H
#define BENCHLOG_PATTERN_SYNTAX_H

#include "input/slice.h"

extern Slice FindKeyword(const char *pattern);
extern char *ReplaceLineStarts(const char *pattern, const char *usually, const char *before_word);

#endif
