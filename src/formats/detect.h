/* Finds which formats a log holds, from the blocks that are read anyway. */
#ifndef BENCHLOG_DETECT_H
#define BENCHLOG_DETECT_H

#include "nodes/pg_list.h"

#include "parse/format.h"

typedef struct Detector
{
	List *signature_sets;
	List *found; /* of Format, in the order of their first signature; the owner may reset it */
} Detector;

extern Detector *NewDetector(void);
extern void DetectInBlock(void *detector, Slice block);

#endif
