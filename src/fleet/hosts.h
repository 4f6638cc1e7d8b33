/* Which hosts and devices a result names, and what its names say apart from them. */
#ifndef BENCHLOG_HOSTS_H
#define BENCHLOG_HOSTS_H

#include "fleet/fleet.h"
#include "input/slice.h"

extern Datum InternName(Fleet *fleet, Slice text);
extern bool IsHostKey(Slice key);
extern List *AddHosts(Fleet *fleet, List *hosts, Slice names);
extern void AddToNaming(Fleet *fleet, Naming *naming, Slice key, Slice names);
extern List *GuessHosts(Fleet *fleet, Slice path);
extern List *InternHosts(Fleet *fleet, List *hosts);
extern List *UnnamedHost(Fleet *fleet, const Series *series);
extern Datum DeviceOf(Fleet *fleet, Slice key, Slice value);
extern Team *TeamOf(Fleet *fleet, List *hosts, const Datum devices[2]);
extern uint64 HashWithoutHosts(Datum name, List *hosts, bool by_word);

#endif
