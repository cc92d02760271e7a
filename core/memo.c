#include "core/memo.h"

#include <evecs/containers.h>

enum { FIRST_CAPACITY = 64, SPARSENESS = 4 };

static Memo memo_of(size_t capacity, unsigned sparseness) {
    return (Memo){.entries = evecs_zalloc(capacity * sizeof(MemoEntry)),
                  .mask = capacity - 1,
                  .sparseness = sparseness,
                  .shift = 64 - highest_bit(capacity)};
}

void evecs__memo_clear(Memo *memo) {
    if (memo->entries && !memo->count) return;
    evecs_free(memo->entries);
    *memo = memo_of(FIRST_CAPACITY, memo->sparseness);
}

static void grow(Memo *memo) {
    Memo larger = memo_of((memo->mask + 1) * 2, memo->sparseness);
    for (size_t i = 0; i <= memo->mask; i++)
        if (memo->entries[i].key) *memo_entry(&larger, memo->entries[i].key) = memo->entries[i];
    larger.count = memo->count;
    evecs_free(memo->entries);
    *memo = larger;
}

void evecs__memo_put(Memo *memo, uint64_t key, Answer answer) {
    if (!memo->entries) *memo = memo_of(FIRST_CAPACITY, memo->sparseness);
    if (memo->count * (memo->sparseness ? memo->sparseness : SPARSENESS) > memo->mask) grow(memo);
    MemoEntry *entry = memo_entry(memo, key);
    memo->count += !entry->key;
    *entry = (MemoEntry){key, answer};
}
