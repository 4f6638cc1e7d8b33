/* What the end of a file's name says of its kind. These take NULL for no name. */
#ifndef BENCHLOG_SUFFIXES_H
#define BENCHLOG_SUFFIXES_H

#include "input/slice.h"

extern Slice WithoutCompressionSuffix(Slice path);
extern Slice WithoutArchiveSuffix(Slice path);
extern bool IsNamedAsArchive(const char *path);
extern bool IsNamedAsPackage(const char *path);
extern bool IsNamedAsText(const char *path);

#endif
