/* Gives each series its slot in a band. */
#ifndef BENCHLOG_BANDS_H
#define BENCHLOG_BANDS_H

#include "store/result.h"

/* A block takes no more results once their extras have this size, so that it fits into a page. */
#define BLOCK_EXTRAS_SIZE 3000

/* A result, and where it goes. */
typedef struct Placed
{
	const PackedResult *result;
	int64 part_id;
	int32 band;
	int32 slot;
	int32 repeat; /* so many results of its series come before it in its part */
	int32 extras_size;
} Placed;

typedef struct Bands Bands;

extern Bands *NewBands(void);

/* The results must be in order of part. New slots are stored. */
extern void PlaceResults(Bands *bands, Placed *results, int count);

#endif
