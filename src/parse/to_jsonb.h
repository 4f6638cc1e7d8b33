/* From a tree of values to jsonb. */
#ifndef BENCHLOG_TO_JSONB_H
#define BENCHLOG_TO_JSONB_H

#include "parse/json.h"

extern Datum JsonGetDatum(const Json *json);
extern Datum MergeObjects(Datum base, Datum overrides);
extern Json *DatumGetJson(Datum jsonb);

#endif
