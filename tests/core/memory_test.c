// The process's allocator, and the sort that keeps to it.
#include "tests/support/counted.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"

#include <evecs/containers.h>

TEST(memory, an_allocator_that_comes_after_a_world_is_refused) {
    counts so_far = {0};
    expect_eq(count_into(&so_far), EVECS_NOT_NOW);
    expect(evecs_tag(world, "Later"));
    close_world();
    expect_eq(count_into(&so_far), EVECS_NOT_NOW);
    expect_eq(so_far.allocations, 0);
}

static int by_first_byte(const void *a, const void *b) {
    return *(const unsigned char *)a - *(const unsigned char *)b;
}

TEST(memory, sorting_keeps_equal_items_in_order) {
    enum { KEYS = 40 };
    evecs_sort(NULL, 0, 8, by_first_byte);
    uint64_t state = 1;
    for (size_t count = 1; count < 3000; count += 1 + count / 3) {
        for (size_t size = 1; size <= 64; size *= 2) {
            unsigned char *items = evecs_malloc(count * size), *want = evecs_malloc(count * size);
            for (size_t i = 0; i < count * size; i++)
                items[i] = (unsigned char)random_below(&state, KEYS);
            size_t placed = 0;
            for (unsigned key = 0; key < KEYS; key++)
                for (size_t i = 0; i < count; i++)
                    if (items[i * size] == key)
                        memcpy(want + placed++ * size, items + i * size, size);
            evecs_sort(items, count, size, by_first_byte);
            expect_eq(memcmp(items, want, count * size), 0);
            evecs_free(items);
            evecs_free(want);
        }
    }
}
