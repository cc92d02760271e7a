// Shelves: putting values on them, counting them, and dropping them on purpose.
#include "addons/json/keeping/keeper.h"

Shelf *evecs__shelf(Keeper *keeper, const char *name) {
    Shelf *shelf = shget(keeper->shelves, name);
    if (shelf) return shelf;
    shelf = evecs_zalloc(sizeof *shelf);
    shput(keeper->shelves, name, shelf);
    shelf->name = shgetp(keeper->shelves, name)->key;
    return shelf;
}

Shelf *evecs__shelf_by_id(const Keeper *keeper, evecs_id id) {
    return id < arrlenu(keeper->by_id) ? keeper->by_id[id] : NULL;
}

void evecs__index_shelf(Keeper *keeper, Shelf *shelf, evecs_id id) {
    arrreach(keeper->by_id, id);
    keeper->by_id[id] = shelf;
}

static bool give_holder(Keeper *keeper, Shelf *shelf) {
    if (shelf->holder) return true;
    shelf->holder = evecs_kept_component(keeper->world, shelf->name);
    if (shelf->holder) evecs__index_shelf(keeper, shelf, shelf->holder);
    return shelf->holder;
}

bool evecs__shelve(Keeper *keeper, Shelf *shelf, evecs_id entity, const char *text) {
    shelf->stocked = true;
    return give_holder(keeper, shelf) &&
           !evecs_set(keeper->world, entity, shelf->holder, (const void *)&text);
}

static void copy_value(evecs_id entity, const void *value, void *user) {
    Kept **values = user;
    arrput(*values, ((Kept){entity, evecs_strdup(LOAD(const char *, value))}));
}

Kept *evecs__shelved_values(const Keeper *keeper, const Shelf *shelf) {
    Kept *values = NULL;
    evecs_each_value(keeper->world, shelf->holder, copy_value, (void *)&values);
    return values;
}

static void count_value(evecs_id entity, const void *value, void *count) {
    (void)entity, (void)value;
    ++*(size_t *)count;
}

size_t evecs__count_values(const evecs_world *world, evecs_id component) {
    size_t count = 0;
    evecs_each_value(world, component, count_value, &count);
    return count;
}

static void list_entity(evecs_id entity, const void *value, void *user) {
    (void)value;
    evecs_id **entities = user;
    arrput(*entities, entity);
}

void evecs__remove_everywhere(evecs_world *world, evecs_id component) {
    evecs_id *entities = NULL;
    evecs_each_value(world, component, list_entity, (void *)&entities);
    for (size_t i = 0; i < arrlenu(entities); i++) evecs_remove(world, entities[i], component);
    arrfree(entities);
}

void evecs__clear_shelf(Keeper *keeper, Shelf *shelf) {
    evecs__remove_everywhere(keeper->world, shelf->holder);
    evecs__free_queue(&shelf->queue);
    shelf->stocked = false;
}

void evecs__clear_aside(Kept **aside) {
    for (size_t i = 0; i < hmlenu(*aside); i++) evecs_free((*aside)[i].value);
    hmfree(*aside);
}

void evecs__keep_reader(KeptQueue *queue, evecs_read_position reader) {
    reader.system = evecs_strdup(reader.system);
    arrput(queue->readers, reader);
}

// A system that has read both goes on from where it was in the first.
void evecs__append_queue(KeptQueue *queue, const KeptQueue *later) {
    size_t earlier = arrlenu(queue->readers);
    for (size_t i = 0; i < earlier; i++) queue->readers[i].unread += arrlenu(later->events);
    for (size_t i = 0; i < arrlenu(later->events); i++)
        arrput(queue->events, evecs_strdup(later->events[i]));
    for (size_t i = 0; i < arrlenu(later->readers); i++) {
        size_t same = 0;
        while (same < earlier && strcmp(queue->readers[same].system, later->readers[i].system) != 0)
            same++;
        if (same == earlier) evecs__keep_reader(queue, later->readers[i]);
    }
}

void evecs__free_queue(KeptQueue *queue) {
    for (size_t i = 0; i < arrlenu(queue->events); i++) evecs_free(queue->events[i]);
    for (size_t i = 0; i < arrlenu(queue->readers); i++)
        evecs_free((char *)queue->readers[i].system);
    arrfree(queue->events);
    arrfree(queue->readers);
}

void evecs__free_values(Kept *values) {
    for (size_t i = 0; i < arrlenu(values); i++) evecs_free(values[i].value);
    arrfree(values);
}

void evecs__free_batches(Batch *batches) {
    for (size_t i = 0; i < arrlenu(batches); i++) {
        evecs__free_values(batches[i].values);
        evecs__free_queue(&batches[i].queue);
    }
    arrfree(batches);
}

size_t evecs_kept_count(const evecs_world *world, const char *component) {
    const Keeper *keeper = evecs__keeper_if_any(world);
    size_t count = 0;
    for (size_t i = 0; keeper && component && i < shlenu(keeper->shelves); i++) {
        const Shelf *shelf = keeper->shelves[i].value;
        const char *colon = strchr(shelf->name, ':');
        if (!strcmp(shelf->name, component) || (colon && !strcmp(colon + 1, component)))
            count += evecs__count_values(world, shelf->holder);
    }
    return count;
}

// What is left of such an event would mean something else.
static void cancel_waiting(evecs_world *world, const Shelf *shelf) {
    evecs_id *entities = NULL;
    evecs_each_value(world, shelf->holder, list_entity, (void *)&entities);
    for (size_t i = 0; i < arrlenu(entities); i++)
        if (evecs_has(world, entities[i], EVECS_SCHEDULED)) evecs_despawn(world, entities[i]);
    arrfree(entities);
}

// So that the mod starts afresh if it comes back.
static void forget_absent(Keeper *keeper, const char *mod) {
    const char *name;
    json_t *record;
    void *next;
    json_object_foreach_safe(keeper->mods, next, name, record) {
        if ((mod && strcmp(name, mod) != 0) || evecs_mod_named(keeper->world, name).name) continue;
        evecs_forget_mod(keeper->world, name);
        json_object_del(json_object_get(keeper->format_1, "awaited"), name);
        json_object_del(keeper->mods, name);
    }
}

static evecs_status refuse_unknown(const Keeper *keeper, const char *mod) {
    const char **names = NULL, *name;
    json_t *record;
    json_object_foreach(keeper->mods, name, record) arrput(names, name);
    evecs_report(keeper->world, EVECS_UNKNOWN, "this world has never had a mod named '%.*s'%s",
                 EVECS_MAX_NAME, mod, hint_for(mod, names, arrlenu(names)).text);
    arrfree(names);
    return EVECS_UNKNOWN;
}

evecs_status evecs_drop_kept(evecs_world *world, const char *mod) {
    if (evecs_in_callback(world))
        return evecs_report(world, EVECS_NOT_NOW, "cannot drop kept data inside a callback");
    Keeper *keeper = evecs__keeper(world);
    // Brings in the data of mods that callbacks have unloaded.
    evecs_mod_changes_begin(world);
    evecs_mod_changes_end(world);
    bool known = !mod || is_host(mod) || json_object_get(keeper->mods, mod);
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        Shelf *shelf = keeper->shelves[i].value;
        if (mod && !evecs_has_prefix(shelf->name, mod)) continue;
        known = true;
        cancel_waiting(world, shelf);
        evecs__clear_shelf(keeper, shelf);
        evecs__clear_aside(&shelf->aside);
        evecs__clear_aside(&shelf->aside_in_queue);
    }
    for (size_t i = 0; i < arrlenu(keeper->sections); i++) {
        const evecs_save_section *section = &keeper->sections[i];
        known |= section->drop && section->drop(world, mod, section->user);
    }
    if (!known) return refuse_unknown(keeper, mod);
    forget_absent(keeper, mod);
    evecs__note_copies(keeper, NULL);
    return EVECS_OK;
}
