// An archetype: a set of components, and the table of the entities that have exactly those.
#pragma once

#include "core/values.h"

typedef struct Column {
    char *data;
    uint32_t size;
    ComponentId component;
} Column;

// Where an archetype has a component. From FIRST_COLUMN on, it is an index into `columns`.
enum { ABSENT, TAG, FIRST_COLUMN };

// An entry of an archetype's hash table. A component's first choice is the low bits of its id, and
// the table is made large enough that nearly every one gets that.
typedef struct Slot {
    ComponentId component;
    uint16_t column; // ABSENT if it is free
} Slot;

// Far, since ids come in runs.
enum { NEXT_CHOICE = 13 };

// A neighbour that was asked for lately: the archetype that differs in just that component.
typedef struct Neighbour {
    ComponentId component;
    uint32_t index;
} Neighbour;

enum { NEIGHBOURS = 4 };

// How many rows have a lower parent than an earlier row has.
typedef struct Descents {
    uint32_t near; // than the row before
    uint32_t far;  // than the row half as far down, as when many parents get children in turn
} Descents;

// Its slots lie just before it, which spares each read a pointer. What moving a row needs is first.
typedef struct Archetype {
    ptrdiff_t first_slot; // minus their number, which is a power of two
    uint32_t index;       // in Store.archetypes
    uint32_t match_index; // which masks are its own, from the first time that it is in a fire
    uint32_t count, capacity;
    evecs_id *ids;       // the start of one block that also holds the columns
    uint64_t departures; // moves on whenever a row goes, or gets another entity

    uint32_t staged_rows;  // whose entity has changed or gone since the outermost callback began
    uint32_t first_staged; // of the staged entities that now have this archetype, or 0

    uint16_t parents; // the column of `parent` if rows are kept grouped by it, else 0
    bool moves;       // some component has a move hook, so its rows move only by staging
    bool managed;     // some component is
    bool reserved;    // some component is, as in a lifecycle event
    bool crowded;     // some component is not at its first choice of slot
    void *route;      // the listeners' cache for events of this archetype
    Neighbour neighbours[NEIGHBOURS]; // by the low bits of the component

    uint64_t audiences[2]; // of the lifecycle events of its entities: see entities.h
    bool plain;            // no component is SPECIAL
    bool scattered;        // it is among Store.scattered
    Descents descents;     // see families.c
    uint32_t component_count;
    ComponentId *components; // ascending
    uint64_t key;            // unique, and made from the components' names alone
    size_t bytes;            // of the block
    Column columns[];        // ends with one of size 0 and the highest id
} Archetype;

INLINE Slot *slot_at(const Archetype *archetype, size_t choice) {
    return (Slot *)archetype + ((ptrdiff_t)choice | archetype->first_slot);
}

// The component's slot, or else the free one where it would go.
INLINE Slot *find_slot(const Archetype *archetype, evecs_id component) {
    size_t choice = (size_t)component;
    Slot *slot = slot_at(archetype, choice);
    while (slot->component != component && UNLIKELY(slot->column != ABSENT))
        slot = slot_at(archetype, choice += NEXT_CHOICE);
    return slot;
}

// With no branch that depends on the answer, unless the archetype is crowded.
INLINE uint16_t slot_of(const Archetype *archetype, evecs_id component) {
    Slot slot = *slot_at(archetype, (size_t)component);
    if (UNLIKELY(archetype->crowded)) slot = *find_slot(archetype, component);
    return slot.column & (uint16_t) - (slot.component == component);
}

INLINE bool archetype_has(const Archetype *archetype, evecs_id component) {
    if (UNLIKELY(archetype->crowded)) return find_slot(archetype, component)->column != ABSENT;
    return slot_at(archetype, (size_t)component)->component == component;
}

// For a component that the archetype has. A tag's has size 0 and no data.
INLINE const Column *column_of(const Archetype *archetype, evecs_id component) {
    size_t choice = (size_t)component;
    while (UNLIKELY(slot_at(archetype, choice)->component != component)) choice += NEXT_CHOICE;
    return &archetype->columns[slot_at(archetype, choice)->column];
}

// Asks for the lines about its header, which a small one fits in.
INLINE void prefetch_archetype(const Archetype *archetype, ptrdiff_t first, ptrdiff_t end) {
    for (ptrdiff_t line = first; line < end; line++)
        prefetch((const char *)archetype + line * CACHE_LINE);
}

INLINE char *cell(const Column *column, uint32_t row) {
    return column->data + (size_t)row * column->size;
}

#define FOR_COLUMNS(column, archetype)                                                             \
    for (const Column *(column) = (archetype)->columns + FIRST_COLUMN; (column)->size; (column)++)
