// A merge sort in place of qsort, which takes memory behind the host's allocator and orders equal
// items differently on each system.
#include "core/platform.h"

#include <evecs/containers.h>

typedef struct Sorting {
    size_t size;
    evecs_compare_fn *compare;
    char *spare; // room for half of the items
} Sorting;

INLINE void merge_halves(const Sorting *sorting, size_t size, char *to, char *right,
                         const char *end) {
    char *left = memcpy(sorting->spare, to, (size_t)(right - to)), *left_end = left + (right - to);
    for (; left < left_end && right < end; to += size) {
        bool in_order = sorting->compare(left, right) <= 0;
        memcpy(to, in_order ? left : right, size);
        left += in_order ? size : 0;
        right += in_order ? 0 : size;
    }
    memcpy(to, left, (size_t)(left_end - left));
}

static void sort_range(const Sorting *sorting, char *items, size_t count) {
    size_t size = sorting->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    if (half > 1) sort_range(sorting, items, half);
    if (count - half > 1) sort_range(sorting, right, count - half);
    if (sorting->compare(right - size, right) <= 0) return;
    if (size == sizeof(uint64_t)) merge_halves(sorting, sizeof(uint64_t), items, right, end);
    else merge_halves(sorting, size, items, right, end);
}

void evecs_sort(void *items, size_t count, size_t size, evecs_compare_fn *compare) {
    if (count < 2) return;
    _Alignas(max_align_t) char nearby[1024];
    size_t room = count / 2 * size;
    Sorting sorting = {size, compare, room <= sizeof nearby ? nearby : evecs_malloc(room)};
    sort_range(&sorting, items, count);
    if (sorting.spare != nearby) evecs_free(sorting.spare);
}
