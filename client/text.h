#ifndef BENCHLOG_CLIENT_TEXT_H
#define BENCHLOG_CLIENT_TEXT_H

#include "buffer.h"

extern void AppendUtf8(Buffer *out, const char *bytes);
extern void AppendPrintable(Buffer *out, const char *bytes);
extern void AppendJsonString(Buffer *out, const char *bytes);

#endif
