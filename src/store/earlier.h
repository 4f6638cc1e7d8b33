/* How a log relates to those that were loaded under the same name and labels. */
#ifndef BENCHLOG_EARLIER_H
#define BENCHLOG_EARLIER_H

#include "store/gather.h"
#include "store/spool.h"

typedef enum Kinship
{
	IS_NEW,
	IS_SAME,
	IS_LONGER, /* the file has grown */
	IS_SHORTER /* it is an older copy of a file that has since grown */
} Kinship;

typedef struct Earlier
{
	Kinship kinship;
	bool may_overlap; /* another of that name has results with times of their own */

	int64 source_id; /* this and the rest are for a log that is not new */
	const char *status;
	const char *format;
	const char *named_format;
	const char *encoding;
	Datum problems;
	TimestampTz time; /* of the results that have none of their own */
	bool gave_results;
} Earlier;

extern Earlier FindEarlier(Spool *spool, const LogSource *log, Datum name, Fingerprint fingerprint);
extern DefaultTimes TimesSince(const Earlier *earlier, TimestampTz modified_at);

#endif
