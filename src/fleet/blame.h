/* Explains a panel's bad trials by as few members as possible. */
#ifndef BENCHLOG_BLAME_H
#define BENCHLOG_BLAME_H

#include "fleet/fleet.h"

typedef struct Verdict
{
	List *members;		/* more than one if the tests do not tell which of them is at fault */
	bool is_link;		/* those two were tested as a pair */
	bool is_whole_host; /* the member is one of many bad devices of its host */
	const Trial *trial; /* a typical one */
} Verdict;

extern List *Blame(Panel *panel);
extern bool HasRecovered(int bad, int tries, int good_since);

#endif
