/* Rewrites a pimsim program for 4-byte floats as one for 1-byte integers. */
#ifndef BENCHLOG_NARROW_H
#define BENCHLOG_NARROW_H

#include "lib/stringinfo.h"

#include "input/files.h"

/* Both append compact JSON with its keys in their order. The first returns the number of cores. */
extern int64 NarrowProgramConfig(const LogFile *file, StringInfo out);
extern void NarrowCoreProgram(const LogFile *file, StringInfo out);

#endif
