#ifndef BENCHLOG_CLIENT_TEXT_H
#define BENCHLOG_CLIENT_TEXT_H

#include <stdbool.h>

#include "buffer.h"

extern void AppendEscaped(Buffer *out, const char *bytes, bool (*is_wanted)(const char *character));
extern void AppendPrintable(Buffer *out, const char *bytes);
extern void AppendJsonString(Buffer *out, const char *bytes);

#endif
