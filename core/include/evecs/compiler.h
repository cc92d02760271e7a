// The one place that knows the compiler. Each extension falls back on standard C, which defining
// EVECS_PLAIN_C forces. Include <evecs.h> rather than this file.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
#define EVECS_EXTERN extern "C"
#define EVECS_ALIGNOF(T) alignof(T)
#define EVECS_NO_RETURN [[noreturn]]
#else
#define EVECS_EXTERN
#define EVECS_ALIGNOF(T) _Alignof(T)
#define EVECS_NO_RETURN _Noreturn
#endif

// Standard since C23. gcc, clang and MSVC 17.9 have it in every mode.
#if defined(__STDC_VERSION__) && __STDC_VERSION__ >= 202311L
#define EVECS_TYPEOF typeof
#else
#define EVECS_TYPEOF __typeof__
#endif

#ifdef __has_include
#define EVECS_HAS_INCLUDE(header) __has_include(header)
#else
#define EVECS_HAS_INCLUDE(header) 0
#endif

#if defined(_WIN32)
#define EVECS_EXPORT EVECS_EXTERN __declspec(dllexport)
#elif defined(__GNUC__) && !defined(EVECS_PLAIN_C)
#define EVECS_EXPORT EVECS_EXTERN __attribute__((visibility("default")))
#else
#define EVECS_EXPORT EVECS_EXTERN
#endif

// For what each library must have its own of.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(EVECS_PLAIN_C)
#define EVECS_HIDDEN __attribute__((visibility("hidden")))
#else
#define EVECS_HIDDEN
#endif

// The API is all functions, and a call into a DLL needs no mark.
#if defined(_WIN32) && !defined(EVECS_BUILDING)
#define EVECS_API EVECS_EXTERN
#else
#define EVECS_API EVECS_EXPORT
#endif

#if defined(__SANITIZE_ADDRESS__)
#define EVECS_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EVECS_ADDRESS_SANITIZER 1
#endif
#endif
#ifndef EVECS_ADDRESS_SANITIZER
#define EVECS_ADDRESS_SANITIZER 0
#endif

// Zeroes the padding of what `pointer` points at, and gives that. Where the compiler cannot, it is
// NULL, and `pointer` is not evaluated.
#if defined(__has_builtin) && !defined(EVECS_PLAIN_C)
#if __has_builtin(__builtin_clear_padding)
#define EVECS_WITHOUT_PADDING(pointer)                                                             \
    __extension__({                                                                                \
        __typeof__(pointer) evecs_padded = (pointer);                                              \
        __builtin_clear_padding(evecs_padded);                                                     \
        (void *)evecs_padded;                                                                      \
    })
#endif
#endif
#ifndef EVECS_WITHOUT_PADDING
#define EVECS_WITHOUT_PADDING(pointer) NULL
#endif

#if defined(__GNUC__) && !defined(EVECS_PLAIN_C)

#if defined(__MINGW32__) && !defined(__clang__)
#define EVECS_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define EVECS_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif
#define EVECS_COLD __attribute__((cold))
#define EVECS_FUNCTION_NAME __PRETTY_FUNCTION__
#define EVECS_NEVER_NULL __attribute__((returns_nonnull))
#define EVECS_INLINE static inline __attribute__((always_inline))
#define EVECS_NOINLINE __attribute__((noinline))
// For a short, hot function, whose speed depends on how many cache lines it spans.
#define EVECS_LINE_ALIGNED __attribute__((aligned(64)))
#define EVECS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EVECS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define EVECS_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define EVECS_PREFETCH(address, to_write) __builtin_prefetch(address, to_write)
// Keeps the compiler from merging the variable's load with its neighbours'.
#define EVECS_KEEP_APART(variable) __extension__({ __asm__("" : "+r"(variable)); })
#define EVECS_STACK_POSITION ((uintptr_t)__builtin_frame_address(0))

// For a word that is not 0.
EVECS_INLINE unsigned evecs_lowest_bit(uint64_t word) { return (unsigned)__builtin_ctzll(word); }
EVECS_INLINE unsigned evecs_highest_bit(uint64_t word) {
    return 63 - (unsigned)__builtin_clzll(word);
}

#else

#ifdef _MSC_VER
#define EVECS_INLINE static __forceinline
#define EVECS_NOINLINE __declspec(noinline)
#define EVECS_FUNCTION_NAME __FUNCSIG__
#else
#define EVECS_INLINE static inline
#define EVECS_NOINLINE
#define EVECS_FUNCTION_NAME __func__
#endif
#define EVECS_PRINTF(text, first)
#define EVECS_COLD
#define EVECS_NEVER_NULL
#define EVECS_LINE_ALIGNED
#define EVECS_LIKELY(condition) (!!(condition))
#define EVECS_UNLIKELY(condition) (!!(condition))
#define EVECS_ASSUME(condition) ((void)sizeof(!(condition)))
#define EVECS_PREFETCH(address, to_write) ((void)(address))
#define EVECS_KEEP_APART(variable) ((void)(variable))
#define EVECS_STACK_POSITION ((uintptr_t)(char[1]){0})

// The multiplier's top six bits differ at each of its 64 shifts.
EVECS_INLINE unsigned evecs_lowest_bit(uint64_t word) {
    static const unsigned char shifts[64] = {
        0,  1,  48, 2,  57, 49, 28, 3,  61, 58, 50, 42, 38, 29, 17, 4,  62, 55, 59, 36, 53, 51,
        43, 22, 45, 39, 33, 30, 24, 18, 12, 5,  63, 47, 56, 27, 60, 41, 37, 16, 54, 35, 52, 21,
        44, 32, 23, 11, 46, 26, 40, 15, 34, 20, 31, 10, 25, 14, 19, 9,  13, 8,  7,  6};
    return shifts[(word & (~word + 1)) * UINT64_C(0x03f79d71b4cb0a89) >> 58];
}

EVECS_INLINE unsigned evecs_highest_bit(uint64_t word) {
    for (unsigned shift = 1; shift < 64; shift *= 2) word |= word >> shift;
    return evecs_lowest_bit(word ^ word >> 1);
}

#endif
