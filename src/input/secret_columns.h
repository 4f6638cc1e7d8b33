/* Secrets in a table, whose name stands in the header and not beside them. */
#ifndef BENCHLOG_SECRET_COLUMNS_H
#define BENCHLOG_SECRET_COLUMNS_H

#include "input/secret_names.h"
#include "input/secrets.h"

/* The masker's headings are those of its whole text. */
extern void MaskColumns(Masker *masker, SecretTable *table);
extern void NoteHeading(Masker *masker, const SecretName *name);

/* These are in secret_values.c. */
extern bool IsFigure(Slice text);
extern bool IsSecretCell(Slice value, NameKind kind, Certainty certainty);

#endif
