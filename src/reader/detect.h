/* Finds which formats a log holds, from the blocks that are read anyway. */
#ifndef BENCHLOG_DETECT_H
#define BENCHLOG_DETECT_H

#include "nodes/pg_list.h"

#include "parse/format.h"

/* A signature may span lines, and so blocks. This much on each side of their seam is searched. */
#define SEAM_SIDE 1024

typedef struct Detector
{
	struct Signatures *signatures;
	struct SignatureSet *in_use;
	int64 blocks_to_skip; /* that were seen before the log was rewound */
	List *found;		  /* of Format, in the order of their first signature */
	int seam_len;
	char seam[2 * SEAM_SIDE + 1]; /* starts with the last lines that were seen */
} Detector;

extern Detector *NewDetector(void);
extern void ResetDetector(Detector *detector);
extern bool UseLastResorts(Detector *detector);
extern bool ShowsOtherFormat(Detector *detector, const Format *format, Slice line);
extern int FirstSignature(const Detector *detector, Slice line);
extern void DetectInBlock(void *detector, Slice block);

#endif
