/*
 * Wraps the server's header in a sanitized build. With blocks this small, our memory contexts call
 * malloc for all but the tiniest chunks, so the sanitizer sees an overrun or a stale pointer.
 */
#include_next "utils/memutils.h"

/* A server with assertions refuses such sizes. */
#ifndef USE_ASSERT_CHECKING
#undef ALLOCSET_DEFAULT_SIZES
#define ALLOCSET_DEFAULT_SIZES 0, 160, 160
#define GenerationContextCreate(parent, name, ...) \
	AllocSetContextCreate(parent, name, ALLOCSET_DEFAULT_SIZES)
#endif
