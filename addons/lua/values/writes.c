// Assigning through a handle, where that takes more than storing a number.
#include "addons/lua/values/values.h"

typedef struct edit {
    lua_State *L;
    field value;  // that changes
    uint64_t top; // the view of the component, or of the loose value, that holds it
    trails steps; // from there
    trail *last;
    scratch memory;
} edit;

static void begin_edit(lua_State *L, view *seen, edit *job) {
    view *top;
    job->L = L;
    job->value = evecs__lua_value_of(L, seen);
    job->last = evecs__lua_trail_to(L, seen, job->steps, &top);
    job->top = top->handle;
    open_scratch(L, &job->memory);
}

static view *top_of(const edit *job) { return view_of(script_of(job->L)->views, job->top); }

static NO_RETURN void refuse(const edit *job, const char *why) {
    evecs__lua_raise(job->L, "cannot change %s: %s", evecs__lua_push_trail(job->L, job->last), why);
}

// False in a dry run, where the write is quietly dropped.
static bool may_write(const edit *job) {
    evecs_id entity = job->value.entity;
    if (entity == LOOSE_VALUE) return true;
    if (entity == QUEUED_VALUE) refuse(job, "a queued event is read-only");
    if (entity == ORIGINAL_VALUE) refuse(job, "an Original is read-only");
    if (top_of(job)->value.type->component == EVECS_SCHEDULED)
        evecs__lua_raise(job->L, "Scheduled is read-only: schedule again with a key");
    evecs_access access = evecs_access_to(world_of(job->L), entity);
    if (access == EVECS_REFUSE_WRITE)
        refuse(job, evecs_range_of(entity) == EVECS_EVENT_ID
                        ? "an event is read-only after its edit stage"
                        : "a mod only registers while it loads; use a setup system");
    return access == EVECS_MAY_WRITE;
}

// The engine's name for a value, for the calls that change strings and lists.
typedef struct address {
    evecs_id component;
    char *path, text[(EVECS_MAX_TYPE_DEPTH + 1) * (EVECS_MAX_NAME + 1)];
} address;

static void find_address(const edit *job, address *found) {
    field top = top_of(job)->value;
    found->component = top.type->component;
    if (top.data && evecs_get(world_of(job->L), top.entity, found->component) != top.data)
        refuse(job, "its entity no longer has this value");
    char *at = found->text + sizeof found->text;
    *--at = '\0';
    for (const trail *step = job->last; step->outer; step = step->outer) {
        size_t length = step->name ? strlen(step->name) : 0, index = step->index;
        if (step->name) {
            memcpy(at -= length, step->name, length);
        } else {
            *--at = ']';
            do *--at = (char)('0' + index % 10);
            while (index /= 10);
        }
        *--at = step->name ? '.' : '[';
    }
    found->path = at + strlen(".");
}

void evecs__lua_assign(lua_State *L, view *whole, size_t index, int value) {
    part_of place = {whole->handle, (uint32_t)index};
    edit job;
    begin_edit(L, whole, &job);
    job.last[1] = step_into(job.last, job.value.type, index);
    evecs_part part = evecs_part_at(job.value.type, job.value.data, index);
    void *data = evecs__lua_convert(&job.memory, value, evecs_flat_type(part.type), ++job.last);
    if (!may_write(&job)) return;
    evecs_id entity = job.value.entity;
    // The engine undoes a failed load's changes to prefabs, if it has seen them.
    bool direct = entity == LOOSE_VALUE || (!part.type->owns_memory && !part.type->flat &&
                                            evecs_range_of(entity) != EVECS_PREFAB_ID);
    address to;
    if (!direct) find_address(&job, &to);
    if (entity == LOOSE_VALUE) evecs__lua_own(top_of(&job), part.type, data, data);
    if (evecs_is_compound(part.type)) evecs__lua_vacate(L, place);
    if (direct) memcpy(part.value, data, part.type->size);
    else ENGINE(L, !evecs_set_member(world_of(L), entity, to.component, to.path, data));
    if (job.memory.saw_handle) evecs__lua_occupy(L, place, part.type, value);
}

static void resize_loose(edit *job, size_t count, const void *item) {
    const evecs_type *type = job->value.type->item;
    evecs_list list = evecs_list_at(job->value.data);
    if (!item) item = evecs__lua_convert(&job->memory, 0, type, NULL);
    if (count > list.capacity) {
        list.capacity = (uint32_t)(count > 2 * (size_t)list.count ? count : 2 * (size_t)list.count);
        void *items = evecs__lua_view_memory(top_of(job), list.capacity * type->size);
        list.items = list.count ? memcpy(items, list.items, list.count * type->size) : items;
    }
    for (size_t i = list.count; i < count; i++)
        evecs__lua_own(top_of(job), type, (char *)list.items + i * type->size, item);
    list.count = (uint32_t)count;
    memcpy(job->value.data, &list, sizeof list);
}

// A list lives outside Lua's memory, so the mod's limit is applied to it here.
static void check_length(const edit *job, lua_Integer count, size_t old_count) {
    lua_State *L = job->L;
    const evecs_type *type = job->value.type;
    if (type->kind != EVECS_LIST_OF)
        evecs__lua_raise(L, "%s always has %d items", evecs__lua_push_trail(L, job->last),
                         (int)type->count);
    size_t limit = script_of(L)->runtime->desc.memory_limit;
    size_t most = (limit < EVECS_MAX_LIST_BYTES ? limit : EVECS_MAX_LIST_BYTES) / type->item->size;
    if (count < 0 || ((size_t)count > most && (size_t)count > old_count))
        evecs__lua_raise(L, "%s cannot have %I items: the memory limit allows 0 to %I",
                         evecs__lua_push_trail(L, job->last), count, (lua_Integer)most);
}

void evecs__lua_resize(lua_State *L, view *list, lua_Integer count, int appended) {
    uint64_t handle = list->handle;
    edit job;
    begin_edit(L, list, &job);
    const evecs_type *type = evecs_flat_type(job.value.type->item);
    uint32_t old_count = evecs_part_count(job.value.type, job.value.data);
    check_length(&job, count, old_count);
    const void *item = appended ? evecs__lua_convert(&job.memory, appended, type,
                                                     &(trail){job.last, NULL, old_count})
                                : NULL;
    if (!may_write(&job)) return;
    if (count > old_count) spend(L, (size_t)(count - old_count) * type->size / BYTES_PER_STEP);
    evecs_id entity = job.value.entity;
    address to;
    if (entity != LOOSE_VALUE) find_address(&job, &to);
    for (uint32_t i = old_count; evecs_is_compound(type) && i > count;)
        evecs__lua_vacate(L, (part_of){handle, --i});
    evecs_world *world = world_of(L);
    if (entity == LOOSE_VALUE) resize_loose(&job, (size_t)count, item);
    else if (item) ENGINE(L, !evecs_append(world, entity, to.component, to.path, item));
    else ENGINE(L, !evecs_resize(world, entity, to.component, to.path, (size_t)count));
    if (job.memory.saw_handle) evecs__lua_occupy(L, (part_of){handle, old_count}, type, appended);
}

void evecs__lua_assign_item(lua_State *L, view *list, lua_Integer number, int value) {
    field items = evecs__lua_value_of(L, list);
    lua_Integer count = evecs_part_count(items.type, items.data);
    bool grows = items.type->kind == EVECS_LIST_OF;
    if (grows && lua_isnil(L, value) && (number == count || number == count + 1)) {
        if (number == count && count > 0) evecs__lua_resize(L, list, count - 1, 0);
    } else if (grows && number == count + 1) {
        evecs__lua_resize(L, list, number, value);
    } else if (number >= 1 && number <= count) {
        evecs__lua_assign(L, list, (size_t)number - 1, value);
    } else {
        edit job;
        begin_edit(L, list, &job);
        if (may_write(&job)) // a dry run may have dropped the appends before this one
            evecs__lua_raise(L, "%s has %I items, so there is no item %I",
                             evecs__lua_push_trail(L, job.last), count, number);
    }
}
