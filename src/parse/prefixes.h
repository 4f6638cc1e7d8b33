/* What CI systems, job launchers and loggers put before a program's lines. */
#ifndef BENCHLOG_PREFIXES_H
#define BENCHLOG_PREFIXES_H

#include "datatype/timestamp.h"

#include "input/slice.h"

#define PREFIX_TIME \
	"(?:\\d{4}-\\d\\d-\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[-+]\\d\\d:?\\d\\d)?:?\\h"
#define PREFIX_RANK "\\d+:\\h"							 /* srun --label */
#define PREFIX_HOST "[A-Za-z][\\w.-]{0,62}+(?<=\\d):\\h" /* pdsh */
#define PREFIX_TAG \
	"\\[[\\w][^\\[\\]{}\"]{0,200}\\](?:<std(?:out|err)>)?:?" /* mpirun, torchrun, kubectl */
#define PREFIX_ABSL "[IWEF]\\d{4} [\\d:.]+ +\\d+ [\\w.]+:\\d+\\]"
#define PREFIX_LEVEL \
	"(?:\\{[\\w.]+:\\d+\\} )?(?:- )?(?:INFO|DEBUG|WARNING)(?: -|:(?:[\\w.]+:)?|\\b)"
#define PREFIX_CONTAINER "(?:std(?:out|err) [FP]\\h|[A-Za-z][\\w.-]{0,62}+(?<=\\d)\\h+\\|\\h)"

/* Docker and Cloud Build; the job and step from "gh run view"; Ray; syslog; Python's logging. */
#define PREFIX_BUILD "(?:#\\d+ \\d+\\.\\d+|Step #\\d+(?: - \"[^\"]+\")?:)\\h"
#define PREFIX_JOB "[\\w-]++(?: \\([^()]++\\))?+\\t[^\\t]++\\t(?=\\d{4}-\\d\\d-\\d\\dT)"
#define PREFIX_PROCESS "\\(\\w+ pid=\\d+[^()]{0,80}\\)"
#define PREFIX_SYSLOG "[A-Z][a-z]{2} [ \\d]\\d [\\d:]{8} \\S+ [^\\s:]+:"
#define PREFIX_LOGGER "- [\\w.]+ (?=- (?:INFO|DEBUG|WARNING) -)"

#define ANY_PREFIX \
	PREFIX_TIME "|" PREFIX_RANK "|" PREFIX_TAG "|" PREFIX_ABSL "|" PREFIX_LEVEL "|" PREFIX_HOST \
				"|" PREFIX_CONTAINER "|" PREFIX_BUILD "|" PREFIX_JOB "|" PREFIX_PROCESS \
				"|" PREFIX_SYSLOG "|" PREFIX_LOGGER

/*
 * Matches from the start of a line to the start of its own text. Most rules need none of this,
 * because they search the whole line for a marker.
 */
#define LINE_START "\\A(?:\\h++|" ANY_PREFIX ")*+"

#define TIME_WITH_ZONE "2026-01-02T03:04:05+06:00"

/* The time that stands before a line, to the second. */
typedef struct PrefixClock
{
	TimestampTz time; /* 0 if the line has none */
	char text[sizeof(TIME_WITH_ZONE)];
} PrefixClock;

extern Slice WithoutPrefixes(Slice line);
extern void ReadPrefixClock(PrefixClock *clock, Slice line);

#endif
