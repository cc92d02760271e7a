// Finding the rows whose values are not as a sight has them.
#include "archetype/query/sights.h"

#include "core/lanes.h"

// A word has a bit for each lane of a stretch.
enum { STRETCH = 64 * LANE, STRETCHES_AT_ONCE = 32 };

INLINE void mark_row(uint64_t *bits, size_t row) { bits[row / 64] |= (uint64_t)1 << row % 64; }

INLINE uint64_t differing_lanes(const char *a, const char *b) {
    uint64_t equal = 0;
    for (size_t line = 0; line < STRETCH / CACHE_LINE; line++)
        equal |= equal_lanes(a + line * CACHE_LINE, b + line * CACHE_LINE) << line * LANES;
    return ~equal;
}

// Marks the rows that overlap those bytes, if they differ.
static void mark_overlapping(const char *now, const char *then, size_t size, size_t from, size_t to,
                             uint64_t *bits) {
    for (size_t row = from / size; row * size < to; row++)
        if (memcmp(now + row * size, then + row * size, size) != 0) mark_row(bits, row);
}

// A bit for each pair of bits that has either set.
INLINE uint64_t halved(uint64_t word) {
    word = (word | word >> 1) & 0x5555555555555555U;
    word = (word | word >> 1) & 0x3333333333333333U;
    word = (word | word >> 2) & 0x0f0f0f0f0f0f0f0fU;
    word = (word | word >> 4) & 0x00ff00ff00ff00ffU;
    word = (word | word >> 8) & 0x0000ffff0000ffffU;
    return (uint32_t)(word | word >> 16);
}

// For rows of any size, in stretches from `at` up to `end`.
static void mark_by_lanes(const char *now, const char *then, uint32_t size, size_t at, size_t end,
                          uint64_t *bits) {
    uint32_t lanes[STRETCHES_AT_ONCE * 64 + 1], *past = lanes;
    for (; at < end; at += STRETCH) {
        uint64_t word = differing_lanes(now + at, then + at);
        past = list_bits(past, word, (uint32_t)(at / LANE), 2);
    }
    for (const uint32_t *lane = lanes; lane < past; lane++) {
        uint32_t start = *lane * LANE;
        if (size % LANE) mark_overlapping(now, then, size, start, (size_t)start + LANE, bits);
        else mark_row(bits, start / size);
    }
}

static void mark_other_bytes(const char *now, const char *then, uint32_t size, uint32_t count,
                             uint64_t *bits) {
    size_t bytes = (size_t)count * size, whole = bytes - bytes % STRETCH, at = 0;
    for (; size == LANE && at < whole; at += STRETCH)
        bits[at / STRETCH] |= differing_lanes(now + at, then + at);
    for (; size == 2 * LANE && at < whole; at += STRETCH)
        bits[at / STRETCH / 2] |= halved(differing_lanes(now + at, then + at))
                                  << at / STRETCH % 2 * 32;
    for (size_t step = (size_t)STRETCHES_AT_ONCE * STRETCH; at < whole; at += step)
        mark_by_lanes(now, then, size, at, MIN(at + step, whole), bits);
    // All of a small table is here, and most often it is as it was.
    if (whole < bytes && memcmp(now + whole, then + whole, bytes - whole) != 0)
        mark_overlapping(now, then, size, whole, bytes, bits);
}

_Static_assert((uint64_t)MOST_COMPARED_ROWS *EVECS_MAX_SIZE - 1 <= UINT32_MAX, "offsets fit");

// Bytes can differ where values do not, as in padding.
static void mark_other_values(const Component *component, const char *now, char *then,
                              const bool *seen, uint32_t count, uint64_t *bits) {
    size_t size = component->info.size;
    uint64_t suspects[MOST_COMPARED_ROWS / 64] = {0};
    if (component->managed) memset(suspects, UINT8_MAX, sizeof suspects);
    else mark_other_bytes(now, then, (uint32_t)size, count, suspects);
    for (size_t word = 0; word * 64 < count; word++) {
        for (uint64_t left = suspects[word]; left; left &= left - 1) {
            size_t row = word * 64 + lowest_bit(left);
            if (row >= count) break;
            if (seen[row] && !evecs__values_equal(component, now + row * size, then + row * size))
                mark_row(bits, row);
        }
    }
}

static void mark_unseen(Mirror *mirror, uint32_t first, uint32_t count, uint64_t *bits) {
    uint32_t end = first + count;
    bool leading = mirror->seen_below >= first;
    for (uint32_t row = MAX(first, mirror->seen_below); row < end; row++) {
        const bool *next =
            mirror->seen[row] ? memchr(mirror->seen + row, false, end - row) : mirror->seen + row;
        row = next ? (uint32_t)(next - mirror->seen) : end;
        if (leading) mirror->seen_below = row;
        leading = false;
        if (next) mark_row(bits, row - first);
    }
}

void evecs__mark_changed(Sight *sight, const Archetype *table, uint32_t row, uint32_t count,
                         uint64_t *bits) {
    const Component *component = sight->component;
    Mirror *mirror = evecs__mirror_for(sight, table);
    mark_unseen(mirror, row, count, bits);
    uint32_t size = component->info.size;
    if (!size) return;
    const char *now = cell(column_of(table, component->info.id), row);
    char *then = mirror->values + (size_t)row * size;
    if (compares_as_bytes(component)) mark_other_bytes(now, then, size, count, bits);
    else mark_other_values(component, now, then, mirror->seen + row, count, bits);
}

bool evecs__has_changed(Sight *sight, const Location *location) {
    Glimpse glimpse = evecs__glimpse(sight, location->id);
    const void *value = value_at(sight->store, location, sight->component->info.id);
    return !*glimpse.seen ||
           (value && !evecs__values_equal(sight->component, value, glimpse.value));
}
