/*
 * Holds measurements back until a footer or summary says how their run went, or what it was of.
 *
 * A format that does this has HoldRows in its start_log hook, and releases the rows at the end of
 * each run and of the log. Past the limits in input_limits.h they are released as incomplete.
 */
#ifndef BENCHLOG_HELD_H
#define BENCHLOG_HELD_H

#include "parse/ending.h"
#include "parse/measurements.h"

extern void HoldRows(Parser *parser);
extern void UpdateHeldRows(Parser *parser, MeasurementColumn column);
extern void ReleaseRows(Parser *parser, Status status);
extern void ReleaseUnfinishedRun(Parser *parser);

/* Counts the rows that are queued or held. */
static inline int
CountRows(const Parser *parser)
{
	return parser->queue.count + parser->held.count;
}

/* For the parser. */
extern bool HeldRowsNeedArena(Parser *parser);
extern void CopyMeasurements(RowQueue *rows);

#endif
