/* The host or rank that wrote a line, which joins the context of the line's measurements. */
#ifndef BENCHLOG_WRITERS_H
#define BENCHLOG_WRITERS_H

#include "parse/parser.h"

extern void NoteWriter(Parser *parser, const Match *match, int group_count);
extern Datum WithWriter(Parser *parser, Datum context);

#endif
