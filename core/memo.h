// Remembers answers by a non-zero key, for lookups that must inline into a few instructions.
// It forgets only all at once. Every other map is stb_ds's.
#pragma once

#include "core/platform.h"

#include <stddef.h>

typedef union Answer {
    void *pointer;
    uint64_t number;
} Answer;

typedef struct MemoEntry {
    uint64_t key;
    Answer answer;
} MemoEntry;

typedef struct Memo {
    MemoEntry *entries; // NULL until the first put or clear
    size_t mask, count;
    unsigned sparseness; // entries for each key, or 0 for the usual few
    unsigned shift;      // leaves as many of a hash's top bits as `mask` has
} Memo;

// The key's entry, or else the zeroed one where it would go.
static inline MemoEntry *memo_entry(const Memo *memo, uint64_t key) {
    MemoEntry *entry = &memo->entries[key * 0x9e3779b97f4a7c15U >> memo->shift];
    if (LIKELY(entry->key == key)) return entry;
    while (entry->key != key && entry->key)
        entry = entry == memo->entries + memo->mask ? memo->entries : entry + 1;
    return entry;
}

void evecs__memo_put(Memo *memo, uint64_t key, Answer answer);
void evecs__memo_clear(Memo *memo);
