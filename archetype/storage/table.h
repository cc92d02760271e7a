// An archetype: a set of components, and the table of the entities that have exactly those.
#pragma once

#include "core/values.h"

typedef struct Column {
    char *data;
    uint32_t size;
    ComponentId component;
} Column;

// What an archetype's slot holds for a component. From FIRST_COLUMN on, it is an index into
// `columns`.
enum { ABSENT, TAG, FIRST_COLUMN };

// Its slots lie just before it, by descending component id, which spares each read a pointer.
typedef struct Archetype {
    size_t span;    // of the slots: one past its highest component
    uint32_t index; // in Store.archetypes
    uint32_t
        match_index; // a dense number that the listeners give it when it first takes part in a fire
    uint32_t count, capacity;
    evecs_id *ids;
    uint32_t column_end; // one past the last column
    uint32_t component_count;
    ComponentId *components; // ascending
    uint64_t key;            // unique, and made from the components' names alone

    bool managed;          // some component is
    bool plain;            // none is managed, a link or reserved
    ComponentId last_link; // the highest, or 0

    uint32_t staged_rows; // whose entity has changed or gone since the outermost callback began
    uint32_t *staged;     // the staged entities that now have this archetype, by Store.staged index
    void *route;          // the listeners' cache for events of this archetype
    Column columns[];
} Archetype;

// For a component below `span`.
INLINE uint16_t *slot_at(const Archetype *archetype, size_t component) {
    return (uint16_t *)archetype + (ptrdiff_t)~component;
}

INLINE uint16_t slot_of(const Archetype *archetype, evecs_id component) {
    return component < archetype->span ? *slot_at(archetype, component) : (uint16_t)ABSENT;
}

INLINE bool archetype_has(const Archetype *archetype, evecs_id component) {
    return slot_of(archetype, component) != ABSENT;
}

// For a component that the archetype has. A tag's has size 0.
INLINE const Column *column_of(const Archetype *archetype, size_t component) {
    return &archetype->columns[*slot_at(archetype, component)];
}

INLINE char *cell(const Column *column, uint32_t row) {
    return column->data + (size_t)row * column->size;
}

#define FOR_COLUMNS(column, archetype)                                                             \
    for (const Column *(column) = (archetype)->columns + FIRST_COLUMN,                             \
                      *column##_end = (archetype)->columns + (archetype)->column_end;              \
         (column) != column##_end; (column)++)
