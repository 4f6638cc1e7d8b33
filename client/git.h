#ifndef BENCHLOG_CLIENT_GIT_H
#define BENCHLOG_CLIENT_GIT_H

#include "labels.h"

/* Each leaves a label alone that the user has given. */
extern void AddCommitLabel(Labels *labels);
extern void AddBranchLabel(Labels *labels);

#endif
