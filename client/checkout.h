#ifndef BENCHLOG_CLIENT_CHECKOUT_H
#define BENCHLOG_CLIENT_CHECKOUT_H

#include "labels.h"

/* Each leaves a label alone that the user has given. */
#define GIT_HINT "See what \"git log -1\" says in this folder."

/* These two come before the labels are added. */
extern void SetEditsApart(Labels *labels);
extern void WarnOfEdits(const Labels *labels);

extern void AddCommitLabel(Labels *labels);
extern void AddBranchLabels(Labels *labels);

/* Whether it merges a pull request's target into its branch, and not the other way round. */
extern bool IsMergeIntoSource(const char *first_parent, const char *second_parent);

#endif
