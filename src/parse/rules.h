/* The rule engine: runs a format's rules over the lines of a log. */
#ifndef BENCHLOG_RULES_H
#define BENCHLOG_RULES_H

#include "parse/parser.h"

extern bool ParseMoreRows(Parser *parser);

#endif
