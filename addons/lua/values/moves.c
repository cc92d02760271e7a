// A handle stays with its value, as a table would, although assigning copies.
//
// A part's view notes where it was last assigned. When its own place is overwritten it moves there,
// or else comes loose with a copy, until it is assigned again. So swaps, shifts and sorts work.
#include "addons/lua/values/values.h"

enum { STEPS_PER_COPY = 32 }; // which keeps a runaway loop's copies within reason

static void *copy_for(void *owner, const evecs_type *type, const void *bytes, size_t size) {
    (void)type;
    return memcpy(evecs__lua_view_memory(owner, size), bytes, size);
}

void evecs__lua_own(view *owner, const evecs_type *type, void *data, const void *from) {
    memmove(data, from, type->size);
    if (type->owns_memory) evecs_copy_owned(type, from, data, copy_for, owner);
}

// Of two that are the same to a script.
static bool has_form_of(const evecs_type *a, const evecs_type *b) {
    if (!a->flat != !b->flat || !lie_alike(a, b)) return false;
    while (a && a->container == b->container) a = a->item, b = b->item;
    return !a;
}

void evecs__lua_vacate(lua_State *L, part_of place) {
    script *self = script_of(L);
    for (view *part; (part = part_view(self->views, place, NULL));) {
        field own = evecs__lua_find_value(self, part);
        view copied = {.value.type = own.type, .whole = part->twin, .index = part->twin_index};
        bool elsewhere = part->twin && (part->twin != place.whole || copied.index != place.index);
        field twin = elsewhere ? evecs__lua_find_value(self, &copied) : (field){0};
        if (!own.data) return;
        if (twin.data && has_form_of(twin.type, own.type) &&
            evecs_equal(own.type, own.data, twin.data)) {
            evecs__lua_move_view(self->views, part, (part_of){copied.whole, copied.index}, NULL);
            continue;
        }
        self->runtime->steps -= STEPS_PER_COPY + (int64_t)(own.type->size / BYTES_PER_STEP);
        char *loose = evecs__lua_view_memory(part, own.type->size);
        evecs__lua_own(part, own.type, loose, own.data);
        part->value.type = evecs_flat_type(own.type);
        evecs__lua_move_view(self->views, part, (part_of){0}, loose);
    }
}

// The table at `table` has been converted to `type` already, so it fits.
static void occupy_parts(lua_State *L, uint64_t whole, const evecs_type *type, int table) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    for (size_t i = 0; i < (type->item ? lua_rawlen(L, table) : type->count); i++, lua_pop(L, 1)) {
        if (type->item) lua_pushinteger(L, (lua_Integer)i + 1);
        else lua_pushstring(L, type->members[i].name);
        lua_rawget(L, table);
        evecs__lua_occupy(L, (part_of){whole, (uint32_t)i}, evecs_part_type(type, i),
                          lua_gettop(L));
    }
}

void evecs__lua_occupy(lua_State *L, part_of place, const evecs_type *type, int value) {
    script *self = script_of(L);
    if (lua_istable(L, value))
        occupy_parts(L, part_view(self->views, place, type)->handle, type, value);
    view *given = evecs__lua_view_at(L, value);
    if (!given || depth_of(given->handle) < depth_of(place.whole)) return; // it would outlast that
    if (evecs__lua_find_value(self, given).entity == LOOSE_VALUE) {
        evecs__lua_move_view(self->views, given, place, NULL);
    } else if (given->whole) {
        given->twin = place.whole;
        given->twin_index = place.index;
    }
}

// A component's handle shows what its entity has, whatever is set. So that two sets can swap, it
// still gives evecs.set its former value, until the entity's changes.
static const void *former_value(const script *self, const view *component) {
    field now = evecs__lua_find_value(self, component);
    bool holds = now.data && !component->whole && component->swapped &&
                 evecs_equal_to_flat(now.type, now.data, component->swapped + now.type->size);
    return holds ? component->swapped : NULL;
}

static void note_swap(const script *self, view *target, field old, const void *data) {
    const void *former = former_value(self, target);
    const evecs_type *flat = evecs_flat_type(old.type);
    void *stale = target->blocks;
    size_t size = old.type->size;
    target->blocks = NULL;
    target->swapped = evecs__lua_view_memory(target, 2 * size);
    evecs__lua_own(target, former ? flat : old.type, target->swapped, former ? former : old.data);
    evecs__lua_own(target, flat, target->swapped + size, data);
    evecs__lua_free_blocks(stale);
}

static view *view_if_held(script *self, field value, bool wanted) {
    invocation *run = self->invocation;
    for (size_t i = 0; i < run->count; i++)
        wanted |= run->fields[i].type == value.type && run->fields[i].data == value.data;
    if (run->unheld) value.data = NULL;
    return component_view(self->views, value, wanted ? &run->views : NULL);
}

void evecs__lua_replace_component(scratch *memory, field old, int value, void *data) {
    lua_State *L = memory->L;
    script *self = script_of(L);
    const view *given = evecs__lua_view_at(L, value);
    const void *former = given ? former_value(self, given) : NULL;
    if (former) evecs__lua_copy_to(memory, evecs_flat_type(old.type), data, former);
    if (!old.data || !old.type || old.type->kind != EVECS_STRUCT ||
        evecs_access_to(self->world, old.entity) != EVECS_MAY_WRITE)
        return;
    bool holds_handles = memory->saw_handle && !given;
    view *target = view_if_held(self, old, holds_handles);
    if (!target) return;
    if (memory->saw_handle && !holds_handles) note_swap(self, target, old, data);
    for (uint32_t i = 0; i < old.type->count; i++)
        evecs__lua_vacate(L, (part_of){target->handle, i});
    if (holds_handles) occupy_parts(L, target->handle, old.type, value);
}
