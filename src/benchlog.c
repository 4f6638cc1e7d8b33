/* The library's entry point. */
#include "postgres.h"

#include "fmgr.h"

#include "compat.h"
#include "fdw/fdw.h"
#include "functions/streaming_scan.h"

PG_MODULE_MAGIC;

void
_PG_init(void)
{
	InstallStreamingScan();
	DefineAggregateSettings();
}
