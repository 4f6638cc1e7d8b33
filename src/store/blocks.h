/* Packs results into the rows of benchlog_internal.block. install/store/blocks.sql explains them.
 */
#ifndef BENCHLOG_BLOCKS_H
#define BENCHLOG_BLOCKS_H

#include "store/result.h"

typedef struct BlockWriter BlockWriter;

extern BlockWriter *NewBlockWriter(void);

/* Takes a list of PackedResult, whose parts and series are stored, and gives new series a slot. */
extern void WriteBlocks(BlockWriter *writer, List *results);

#endif
