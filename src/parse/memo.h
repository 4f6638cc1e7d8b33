/*
 * Remembers what was worked out from a key, because logs repeat the same few settings. It also
 * makes equal values share one pointer, which lets those who read rows compare them cheaply.
 */
#ifndef BENCHLOG_MEMO_H
#define BENCHLOG_MEMO_H

#include "input/slice.h"

typedef struct Memo Memo;

extern Memo *NewMemo(void);
extern void *Recall(Memo *memo, const void *purpose, Slice key, Size size, bool *found);
extern bool MemoIsFull(const Memo *memo);
extern void ClearMemo(Memo *memo);

#endif
