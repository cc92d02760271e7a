// Finding the rows whose values are not as a sight has them.
#include "archetype/query/sights.h"

enum { LANE = sizeof(uint32_t), LANES = CACHE_LINE / LANE, LINES_AT_ONCE = 256 };

INLINE void mark_row(uint64_t *bits, size_t row) { bits[row / 64] |= (uint64_t)1 << row % 64; }

INLINE uint32_t lane_at(const char *line, size_t lane) {
    uint32_t word;
    memcpy(&word, line + lane * LANE, LANE);
    return word;
}

// These two are written for compilers to vectorize.
INLINE bool line_differs(const char *a, const char *b) {
    uint64_t first[CACHE_LINE / 8], second[CACHE_LINE / 8], any = 0;
    memcpy(first, a, CACHE_LINE);
    memcpy(second, b, CACHE_LINE);
    for (size_t i = 0; i < CACHE_LINE / 8; i++) any |= first[i] ^ second[i];
    return any;
}

INLINE uint32_t differing_lanes(const char *a, const char *b) {
    static const uint32_t lane_bits[LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                              256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint32_t lanes = 0;
    for (size_t i = 0; i < LANES; i++)
        lanes |= lane_bits[i] & -(uint32_t)(lane_at(a, i) != lane_at(b, i));
    return lanes;
}

// Marks the rows that overlap those bytes, if they differ.
static void mark_overlapping(const char *now, const char *then, size_t size, size_t from, size_t to,
                             uint64_t *bits) {
    for (size_t row = from / size; row * size < to; row++)
        if (memcmp(now + row * size, then + row * size, size) != 0) mark_row(bits, row);
}

// A branch on each line would be mispredicted at each change, and stall the reading. So the lines
// that differ are listed without one, and then looked into while they are still in the cache.
static void mark_other_bytes(const char *now, const char *then, uint32_t size, uint32_t count,
                             uint64_t *bits) {
    size_t bytes = (size_t)count * size, whole = bytes - bytes % CACHE_LINE;
    for (size_t at = 0; at < whole;) {
        uint32_t differing[LINES_AT_ONCE + 1];
        size_t found = 0;
        for (size_t end = MIN(at + LINES_AT_ONCE * CACHE_LINE, whole); at < end; at += CACHE_LINE) {
            differing[found] = (uint32_t)at;
            found += line_differs(now + at, then + at);
        }
        for (size_t i = 0; i < found; i++) {
            uint32_t line = differing[i], lanes = differing_lanes(now + line, then + line);
            for (; lanes; lanes &= lanes - 1) {
                uint32_t start = line + lowest_bit(lanes) * LANE;
                if (size % LANE) mark_overlapping(now, then, size, start, start + LANE, bits);
                else mark_row(bits, start / size);
            }
        }
    }
    if (whole < bytes) mark_overlapping(now, then, size, whole, bytes, bits);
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
