// Entities, their components and their links. Include <evecs.h> rather than this file.
//
// Inside a callback, changes are visible at once and every component pointer stays valid until the
// outermost callback's fire, query or system returns. Outside callbacks, a pointer lasts until the
// next call that changes the world, fires or ticks.
//
// Lifecycle events reach listeners of all stages, in order. Removing or despawning something whose
// announcement is under way does nothing, and so does adding or removing the component that Leaving
// is announcing. If a listener's change would make others miss an Entered or a Leaving, they get it
// first, inside that call. At the depth limit the change itself is refused, but a cascade of
// despawns adds no depth.
#pragma once

#include <evecs/components.h>

// A component and a pointer to its data. NULL data is the default value, and is what a tag has.
typedef struct evecs_value {
    evecs_id component;
    void *data;
} evecs_value;

// Each returns the new entity, or 0. Values are copied.
EVECS_API evecs_id evecs_spawn(evecs_world *world);
EVECS_API evecs_id evecs_spawn_with(evecs_world *world, const evecs_value *values, size_t count);

// Spawns `entities` at once. Each value's data is an array of that length. `ids` may be NULL.
EVECS_API evecs_status evecs_spawn_many(evecs_world *world, size_t entities,
                                        const evecs_value *values, size_t count, evecs_id *ids);

EVECS_API evecs_status evecs_despawn(evecs_world *world, evecs_id entity);

// Despawns when the outermost fire, query or system returns, or now outside callbacks.
EVECS_API evecs_status evecs_despawn_later(evecs_world *world, evecs_id entity);

// A missing entity is no error for these three: it is not alive and has no components.
// evecs_get gives NULL for a tag.
EVECS_API bool evecs_alive(const evecs_world *world, evecs_id entity);
EVECS_API bool evecs_has(const evecs_world *world, evecs_id entity, evecs_id component);
EVECS_API void *evecs_get(const evecs_world *world, evecs_id entity, evecs_id component);

// Adding what the entity has, or removing what it lacks, succeeds and does nothing.
EVECS_API evecs_status evecs_add(evecs_world *world, evecs_id entity, evecs_id component);
EVECS_API evecs_status evecs_remove(evecs_world *world, evecs_id entity, evecs_id component);

// Copies `value` (NULL: the default) over the component, adding it if need be.
EVECS_API evecs_status evecs_set(evecs_world *world, evecs_id entity, evecs_id component,
                                 const void *value);

// These edit one member, named by a path such as "text" or "drops[2].name", and are how strings and
// lists change size. `value` and `item` point at the C form, so at a `const char *` for a string.
// New list items are defaults. Like writes through pointers, they raise no Set event.
EVECS_API evecs_status evecs_set_member(evecs_world *world, evecs_id entity, evecs_id component,
                                        const char *path, const void *value);
EVECS_API evecs_status evecs_set_string(evecs_world *world, evecs_id entity, evecs_id component,
                                        const char *path, const char *text);
EVECS_API evecs_status evecs_append(evecs_world *world, evecs_id entity, evecs_id component,
                                    const char *path, const void *item);
EVECS_API evecs_status evecs_resize(evecs_world *world, evecs_id entity, evecs_id component,
                                    const char *path, size_t count);

// Whether a write through a pointer to this entity's data is in order, for bindings that guard it.
typedef enum evecs_access {
    EVECS_MAY_WRITE,
    EVECS_SKIP_WRITE,   // a dry run: quietly do nothing
    EVECS_REFUSE_WRITE, // an event past its edit stage, or an ordinary entity while a mod loads
} evecs_access;
EVECS_API evecs_access evecs_access_to(const evecs_world *world, evecs_id entity);

// No two entities have one name, but a component or a prefab may have it too. NULL takes it away.
EVECS_API evecs_status evecs_set_name(evecs_world *world, evecs_id entity, const char *name);

// Both store up to `capacity` ids and return how many there are in all. The order of holders
// depends only on their ids, but prefabs come in the order of their making.
EVECS_API size_t evecs_components_of(const evecs_world *world, evecs_id entity, evecs_id *out,
                                     size_t capacity);
EVECS_API size_t evecs_holders(const evecs_world *world, evecs_id entity, evecs_id link,
                               evecs_id *out, size_t capacity);

typedef struct evecs_holder {
    evecs_id entity, link;
} evecs_holder;

// For an entity that may have very many holders. Stores up to `capacity` of them, by any link and
// in no set order, and returns how many that was. `*next` is zeros at first and again at the end.
// If the one that it names has let go meanwhile, the listing starts again.
EVECS_API size_t evecs_holders_page(const evecs_world *world, evecs_id entity, evecs_holder *next,
                                    evecs_holder *out, size_t capacity);

// evecs_set and evecs_get for links. Setting one to 0 removes it, and a missing one reads as 0. The
// world learns of a write through a pointer only at the next save, which warns.
EVECS_API evecs_status evecs_set_link(evecs_world *world, evecs_id entity, evecs_id link,
                                      evecs_id to);
EVECS_API evecs_id evecs_linked(const evecs_world *world, evecs_id entity, evecs_id link);

// A prefab is a template that queries and lifecycle events skip; fill it as you would an entity.
// Its children are prefabs whose parent it is, and need no name. It goes with the mod that made
// it, and despawns nothing then. An edit in mid-play lasts until a mod that sets that component of
// it is reloaded or removed.
EVECS_API evecs_id evecs_prefab(evecs_world *world, const char *name);

// Copies the prefab's components and children. Links within the prefab point at the copies.
EVECS_API evecs_id evecs_spawn_from(evecs_world *world, evecs_id prefab);

// Every member is optional.
typedef struct evecs_spawn_desc {
    evecs_id prefab;
    const char *name;
    const evecs_value *values; // in place of the prefab's, or beside them
    size_t count;
} evecs_spawn_desc;

// Spawns in one step, so that listeners see the finished entity.
EVECS_API evecs_id evecs_spawn_as(evecs_world *world, const evecs_spawn_desc *desc);

typedef enum evecs_range {
    EVECS_NO_ID,
    EVECS_COMPONENT_ID,
    EVECS_ENTITY_ID,
    EVECS_PREFAB_ID,
    EVECS_EVENT_ID,
} evecs_range;

// What an id would name, alive or not.
EVECS_API evecs_range evecs_range_of(evecs_id id);
