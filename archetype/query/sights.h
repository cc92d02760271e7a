// What one reader of Changed(C) has seen of C.
//
// A sight keeps a mirror of the column in each table, with the values as they were last handed out.
// So finding changes is comparing two columns, and no write has to announce itself. Rows move with
// no word to any mirror. Each has its own ids, by which it is lined up again before its next use.
#pragma once

#include "archetype/storage/storage.h"

typedef struct Mirror {
    evecs_id *ids;
    char *values;
    bool *seen; // and so has a value
    uint32_t count, capacity;
    uint32_t seen_below; // all rows before this one are
    uint32_t table;      // an archetype's index
    uint64_t departures; // the table's, when it was last lined up
} Mirror;

// A value that was seen of an entity that has no row in a mirror: it is between tables, or staged.
typedef struct Stray {
    evecs_id entity;
    char *value;
    bool seen;
} Stray;

typedef struct Sight {
    Store *store;
    Component *component;
    Mirror *mirrors;
    uint32_t *by_table; // 1 + an index in those, or 0
    uint64_t collections;
    Stray *strays;
    Memo stray_numbers; // from an entity to 1 + an index in those
    Arena stray_values;
    Memo losers; // from an index to the entity that has lost the component since the last use
} Sight;

// Where a sight has one entity's value.
typedef struct Glimpse {
    char *value;
    bool *seen;
    Mirror *mirror; // or NULL
} Glimpse;

// sights.c
Sight *evecs__sight_new(Store *store, Component *component);
void evecs__sight_free(Sight *sight);
void evecs__forget_seen(Sight *sight, const Component *layout); // which its values have
void evecs__forget_all_seen(Store *store);
void evecs__note_loss(evecs_id entity, const Component *component);
void evecs__line_up(Sight *sight);

// Before and after all entities are replaced, so that none that has gone counts as seen if it
// returns.
// They are `doubted` if rows have been written over with no departure.
void evecs__line_up_all(Store *store, bool doubted);

// The rest need the sight lined up, and a table or an entity that has its component.
Mirror *evecs__mirror_for(Sight *sight, const Archetype *table);
Glimpse evecs__glimpse(Sight *sight, evecs_id entity);
void evecs__see(const Sight *sight, Glimpse glimpse,
                const void *value); // NULL: it has not been seen
void evecs__see_rows(const Sight *sight, Mirror *mirror, const Column *column, uint32_t row,
                     uint32_t count);

// Lists the numbers of a word's bits, counted from `first`, and returns the end of the list.
// Changes are few and fall at random, so the first `usual` take no branch; they may write past that
// end.
INLINE uint32_t *list_bits(uint32_t *list, uint64_t word, uint32_t first, unsigned usual) {
    for (unsigned i = 0; i < usual; i++) {
        *list = first + lowest_bit(word | (uint64_t)1 << 63);
        list += word != 0;
        word &= word - 1;
    }
    for (; word; word &= word - 1) *list++ = first + lowest_bit(word);
    return list;
}

// differences.c. The first sets a bit for each of `count` rows from `row` on that is not as seen.
enum { MOST_COMPARED_ROWS = 4096 };
void evecs__mark_changed(Sight *sight, const Archetype *table, uint32_t row, uint32_t count,
                         uint64_t *bits);
bool evecs__has_changed(Sight *sight, const Location *location);

static inline Mirror *mirror_of(const Sight *sight, const Archetype *table) {
    return &sight->mirrors[sight->by_table[table->index] - 1];
}
