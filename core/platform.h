// What the engine needs of the compiler and the system.
#pragma once

#include <pthread.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
// For a short, hot function, whose speed depends on how many cache lines it spans.
#define LINE_ALIGNED __attribute__((aligned(64)))
#define NEVER_NULL __attribute__((returns_nonnull))

enum { CACHE_LINE = 64 };

// For a word that is not 0.
INLINE unsigned lowest_bit(uint64_t word) { return (unsigned)__builtin_ctzll(word); }
INLINE unsigned highest_bit(uint64_t word) { return 63 - (unsigned)__builtin_clzll(word); }

// Keeps the compiler from merging the variable's load with its neighbours'.
#define keep_apart(variable) __extension__({ __asm__("" : "+r"(variable)); })

INLINE void prefetch(const void *address) { __builtin_prefetch(address); }

uint32_t evecs__processors(void);

// Runs `body` with a stack set aside on which a host's crash handler can run after an overflow.
void evecs__with_signal_stack(void (*body)(void *data), void *data);
