// Comparing memory a line of the cache at a time, with the processor's vectors where all of its
// kind have them.
#pragma once

#include "core/platform.h"

#include <string.h>

enum { LANE = sizeof(uint32_t), LANES = CACHE_LINE / LANE };

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(EVECS_PLAIN_C)
#include <emmintrin.h>

INLINE __m128i equal_quarter(const char *a, const char *b, size_t quarter) {
    return _mm_cmpeq_epi32(_mm_loadu_si128((const void *)(a + 16 * quarter)),
                           _mm_loadu_si128((const void *)(b + 16 * quarter)));
}

// A bit for each lane that is the same in both.
INLINE uint64_t equal_lanes(const char *a, const char *b) {
    __m128i low = _mm_packs_epi32(equal_quarter(a, b, 0), equal_quarter(a, b, 1));
    __m128i high = _mm_packs_epi32(equal_quarter(a, b, 2), equal_quarter(a, b, 3));
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(low, high));
}
#else
INLINE uint64_t equal_lanes(const char *a, const char *b) {
    if (!memcmp(a, b, CACHE_LINE)) return UINT16_MAX;
    uint64_t lanes = 0;
    for (size_t i = 0; i < LANES; i++)
        lanes |= (uint64_t)!memcmp(a + i * LANE, b + i * LANE, LANE) << i;
    return lanes;
}
#endif
