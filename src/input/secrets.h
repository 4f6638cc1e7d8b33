/*
 * Keeps passwords and tokens out of rows and stored logs. docs/input.md states the rule.
 *
 * A stored log has a star for each byte of a secret, and the lines that formats read have three
 * for the whole. A run of stars is itself taken for a secret, so both read alike.
 */
#ifndef BENCHLOG_SECRETS_H
#define BENCHLOG_SECRETS_H

#include "lib/stringinfo.h"

#include "input/slice.h"

#define MAX_SECRET_COLUMNS 32
#define MAX_KEPT_LINE 500
#define MAX_KEPT_TAIL 4096 /* enough for a private key */
#define TEXT_LAYOUTS 5	   /* narrow text, and both byte orders of UTF-16 and UTF-32 */

typedef struct SecretColumn
{
	int place;
	uint8 kind;		 /* a NameKind */
	uint8 certainty; /* a Certainty */
	uint32 heading_hash;
} SecretColumn;

typedef struct SecretTable
{
	int column_count; /* 0 outside a table that has a secret's name in its header */
	SecretColumn columns[MAX_SECRET_COLUMNS];
	const char *separator;
	int width;
	int stray_lines;
	int last_line_len;
	char last_line[MAX_KEPT_LINE + 1];
} SecretTable;

/* What one piece of a log leaves for the next. Starts as {0}. */
typedef struct SecretState
{
	SecretTable table; /* that the piece ends in */
	int tail_len;
	char tail[MAX_KEPT_TAIL]; /* its lines from the last clue on, whose secret may go on */
} SecretState;

/* In place, on undecoded bytes that hold whole lines. Doing it again changes nothing. */
extern void MaskSecrets(char *bytes, int len);
extern void MaskSecretsInPiece(char *bytes, int start, int end, SecretState states[TEXT_LAYOUTS]);

/* For clean lines, which it may change. The result is the text itself, or else is in the copy. */
extern Slice WithoutSecrets(char *text, int len, StringInfo copy);
extern Slice PieceWithoutSecrets(char *text, int len, StringInfo copy, SecretState *state);

#endif
