/* Reads JSON documents from wherever they stand in a log. */
#ifndef BENCHLOG_JSON_READER_H
#define BENCHLOG_JSON_READER_H

#include "input/lines.h"
#include "parse/json.h"

typedef struct JsonReader JsonReader;

extern JsonReader *NewJsonReader(void);
extern void StartJson(JsonReader *reader, LineReader *lines, bool prefixed,
					  const char *const *unread_keys);
extern const Json *NextJsonDocument(JsonReader *reader);
extern bool JsonWasBroken(const JsonReader *reader);

#endif
