/* What the store asks of labels. */
#ifndef BENCHLOG_LABELS_H
#define BENCHLOG_LABELS_H

#include "datatype/timestamp.h"

#include "input/problems.h"
#include "parse/json.h"

extern bool CheckLabels(const Json *labels, Problems *problems);
extern Json *ReadUserLabels(Datum jsonb);
extern bool LabelTime(Slice label, TimestampTz *time);

#endif
