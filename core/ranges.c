// Memory is cut into cells at each scale. A block is filed under the cell where it starts, at the
// largest scale that it fills: so no two share a cell, and each ends within the next two.
#include "core/ranges.h"

#include <evecs/containers.h>

static uint64_t cell_key(uintptr_t cell, unsigned scale) { return (uint64_t)cell << 6 | scale; }

static uint64_t key_of(uintptr_t start, size_t size) {
    return cell_key(start >> highest_bit(size), highest_bit(size));
}

void evecs__add_range(Ranges *ranges, Range range) {
    if (!range.size) return;
    uint64_t key = key_of(range.start, range.size);
    evecs_mutex_lock(ranges->lock);
    hmput(ranges->by_cell, key, range);
    ranges->scales |= (uint64_t)1 << highest_bit(range.size);
    if (ranges->end < range.start + range.size) ranges->end = range.start + range.size;
    evecs_mutex_unlock(ranges->lock);
}

void evecs__remove_range(Ranges *ranges, const void *start, size_t size) {
    if (!size) return;
    uint64_t key = key_of((uintptr_t)start, size);
    evecs_mutex_lock(ranges->lock);
    (void)hmdel(ranges->by_cell, key);
    evecs_mutex_unlock(ranges->lock);
}

const Range *evecs__range_at(const Ranges *ranges, const void *address) {
    uintptr_t at = (uintptr_t)address;
    // Most that are asked about are on the stack, which usually lies above the heap.
    if (at >= ranges->end) return NULL;
    for (uint64_t scales = ranges->scales; scales; scales &= scales - 1) {
        unsigned scale = lowest_bit(scales);
        for (uintptr_t back = 0; back < 3; back++) {
            ptrdiff_t found = hmfind(ranges->by_cell, cell_key((at >> scale) - back, scale));
            const Range *range = found < 0 ? NULL : &ranges->by_cell[found].value;
            if (range && at - range->start < range->size) return range;
        }
    }
    return NULL;
}
