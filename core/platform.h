// What the engine needs of the compiler, by short names, and of the system.
#pragma once

// So that the engine's sources need no flags.
#ifndef EVECS_BUILDING
#define EVECS_BUILDING
#endif

#include <evecs/threads.h>

#define LIKELY EVECS_LIKELY
#define UNLIKELY EVECS_UNLIKELY
#define ASSUME EVECS_ASSUME
#define INLINE EVECS_INLINE
#define NOINLINE EVECS_NOINLINE static
#define LINE_ALIGNED EVECS_LINE_ALIGNED
#define NEVER_NULL EVECS_NEVER_NULL
#define keep_apart EVECS_KEEP_APART
#define lowest_bit evecs_lowest_bit
#define highest_bit evecs_highest_bit
#define prefetch(address) EVECS_PREFETCH(address, 0)

enum { CACHE_LINE = 64 };

uint32_t evecs__processors(void);

// One lock that needs no making, for what the whole process shares. It does not nest.
void evecs__lock_process(void);
void evecs__unlock_process(void);
