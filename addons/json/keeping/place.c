// Gives each value of a batch to its component, or else to its shelf.
#include "addons/json/keeping/keeper.h"

#include <inttypes.h>

typedef struct Placing {
    Keeper *keeper;
    Batch *batch;
    const evecs_component_info *heir; // or NULL
    Shelf *home;                      // the heir's
    evecs_json_pool pool;
    Codec job;

    // For the warnings.
    json_t *set_aside;                  // the names of members, as keys
    size_t trimmed, refused, displaced; // values
    evecs_id example;
} Placing;

static void drop_aside(Shelf *shelf, evecs_id entity) {
    if (hmfind(shelf->aside, entity) < 0) return;
    evecs_free(hmget(shelf->aside, entity));
    (void)hmdel(shelf->aside, entity);
}

void evecs__drop_aside(evecs_id entity, evecs_id component, void *keeper) {
    Shelf *shelf = evecs__shelf_by_id(keeper, component);
    if (shelf && shelf->live == component) drop_aside(shelf, entity);
}

static void put_aside(const Placing *to, evecs_id entity, char *text) {
    drop_aside(to->home, entity);
    if (!text) return;
    hmput(to->home->aside, entity, text);
    evecs_keeper_follow(to->keeper->world, to->heir->id);
}

static bool fit(Placing *to, const char *text, evecs_value *value, char **aside) {
    json_t *json = evecs__json_parse(text);
    Fitting fitting = {to->keeper, &to->job, NULL};
    to->job.unresolved = false;
    bool fits = evecs__fit(&fitting, json, to->heir, value, aside);
    to->trimmed += fitting.set_aside != NULL;
    to->refused +=
        !fits && !to->job.unresolved && (to->batch->live || to->batch->shelf->unreported);
    (fits ? to->home : to->batch->shelf)->awaits_route |= to->job.unresolved;
    json_object_update(to->set_aside, fitting.set_aside);
    json_decref(fitting.set_aside);
    json_decref(json);
    return fits;
}

// The entity has the component already, under its present name or because the game has set it.
static void give_way(Placing *to, const Kept *kept) {
    evecs_world *world = to->keeper->world;
    if (to->heir->link) return;
    json_t *old = evecs__json_parse(kept->value);
    json_t *now = evecs__encode_with_aside(
        &to->job, to->heir, evecs_get(world, kept->key, to->heir->id), &to->home->aside, kept->key);
    const char *version = json_string_value(json_array_get(json_object_get(old, TAG_KEY), 1));
    evecs__set_aside(now, to->batch->shelf->name, old, version ? version : "");
    put_aside(to, kept->key, evecs_json_dump(now));
    to->displaced++;
    json_decref(now);
    json_decref(old);
}

// Under another name, an entity may have been given the component while its old value was kept, as
// by a start system before the mod said `formerly`. As long as that is the default, it is no news.
static bool has_newer(Placing *to, evecs_id entity) {
    evecs_world *world = to->keeper->world;
    if (to->batch->live == to->heir->id || !evecs_has(world, entity, to->heir->id)) return false;
    if (to->batch->shelf == to->home || hmfind(to->home->aside, entity) >= 0) return true;
    json_t *now =
        evecs__json_from_component(&to->job, to->heir, evecs_get(world, entity, to->heir->id));
    json_t *blank = evecs__json_from_component(&to->job, to->heir, NULL);
    bool differs = !json_equal(now, blank);
    json_decref(now);
    json_decref(blank);
    return differs;
}

static bool adopt(Placing *to, const Kept *kept) {
    evecs_world *world = to->keeper->world;
    evecs_value value;
    char *aside;
    if (to->heir->transient && !to->batch->live) return true;
    if (!fit(to, kept->value, &value, &aside)) return false;
    if (has_newer(to, kept->key)) {
        evecs_free(aside);
        give_way(to, kept);
        return true;
    }
    put_aside(to, kept->key, aside);
    // A link goes with the entity that it names.
    if (!to->heir->link || evecs_alive(world, LOAD(evecs_id, value.data)))
        evecs_set(world, kept->key, value.component, value.data);
    return true;
}

static void place_value(Placing *to, const Kept *kept) {
    const Batch *batch = to->batch;
    bool adopted = to->heir && adopt(to, kept);
    evecs_json_release(&to->pool);
    if (!to->example && (to->trimmed || to->refused || to->displaced)) to->example = kept->key;
    if (adopted && batch->live == to->heir->id) return;
    if (!adopted && !batch->transient &&
        !evecs__shelve(to->keeper, batch->shelf, kept->key, kept->value))
        return;
    if (!batch->live) return;
    drop_aside(batch->shelf, kept->key);
    evecs_remove(to->keeper->world, kept->key, batch->live);
}

static void take_later_events(const evecs_queue_state *queue, void *user) {
    Placing *to = user;
    KeptQueue later = {0};
    for (size_t i = 0; i < queue->count; i++) {
        const char *item = to->heir->size ? (const char *)queue->items + i * to->heir->size : NULL;
        json_t *json = evecs__encode_with_aside(&to->job, to->heir, item, &to->home->aside_in_queue,
                                                queue->first + i);
        arrput(later.events, evecs_json_dump(json));
        json_decref(json);
    }
    for (size_t i = 0; i < queue->position_count; i++)
        evecs__keep_reader(&later, queue->positions[i]);
    evecs__append_queue(&to->batch->queue, &later);
    evecs__free_queue(&later);
}

// All of its events, or none.
static bool adopt_queue(Placing *to) {
    evecs_world *world = to->keeper->world;
    const KeptQueue *queue = &to->batch->queue;
    if (to->heir->transient && !to->batch->live) return true;
    if (!is_described(to->heir)) return false;
    size_t own = arrlenu(queue->events);
    const void **items = NULL;
    char **asides = NULL;
    bool fits = true;
    for (size_t i = 0; fits && i <= arrlenu(queue->events); i++) {
        if (i == own) evecs_queues_take(world, to->heir->id, take_later_events, to);
        if (i == arrlenu(queue->events)) break;
        evecs_value value;
        fits = fit(to, queue->events[i], &value, arraddnptr(asides, 1));
        if (fits) arrput(items, value.data);
    }
    evecs_queue_state state = {
        to->heir->id, NULL, arrlenu(asides), 0, queue->readers, arrlenu(queue->readers), items};
    uint64_t first = fits ? evecs_queue_put(world, &state) : 0;
    if (fits) evecs__clear_aside(&to->home->aside_in_queue);
    for (size_t i = 0; i < arrlenu(asides); i++) {
        if (fits && asides[i]) hmput(to->home->aside_in_queue, first + i, asides[i]);
        else evecs_free(asides[i]);
    }
    arrfree(items);
    arrfree(asides);
    return fits;
}

static void place_queue(Placing *to) {
    const Batch *batch = to->batch;
    if (batch->live) {
        evecs_queue_put(to->keeper->world, &(evecs_queue_state){.component = batch->live});
        evecs__clear_aside(&batch->shelf->aside_in_queue);
    }
    if ((to->heir && adopt_queue(to)) || batch->transient) return;
    evecs__append_queue(&batch->shelf->queue, &batch->queue);
    batch->shelf->stocked = true;
}

static void warn(const Placing *to, const char *what, size_t count, const char *why) {
    const char *name = evecs_name(to->keeper->world, to->example);
    char *place = NULL;
    if (name) evecs_printf(&place, "%s", name);
    else if (to->example) evecs_printf(&place, "entity %" PRIu64, to->example);
    else evecs_printf(&place, "a queued event");
    if (count > 1) evecs_printf(&place, " and %zu more", count - 1);
    evecs_report(to->keeper->world, EVECS_WARNING, "%s: set aside %s of %s, which %s; it is kept",
                 to->heir->full_name, what, place, why);
    arrfree(place);
}

static void report(const Placing *to) {
    if (to->displaced)
        warn(to, to->batch->shelf->name, to->displaced, "has been given a newer value");
    if (to->refused) warn(to, "the value", to->refused, "no longer fits");
    char *members = NULL;
    const char *member;
    json_t *unused;
    json_object_foreach(to->set_aside, member, unused)
        evecs_printf(&members, "%s'%.*s'", members ? ", " : "", EVECS_MAX_NAME, member);
    if (members) warn(to, members, to->trimmed, "no longer fits");
    arrfree(members);
}

static const evecs_component_info *heir_of(const Keeper *keeper, const Batch *batch) {
    if (batch->shelved) return NULL;
    if (batch->live && !batch->outgoing) return evecs_component_of(keeper->world, batch->live);
    evecs_heir heir = evecs_heir_of(keeper->world, batch->shelf->name, 0);
    return heir.id && evecs__has_started(keeper, heir.mod)
               ? evecs_component_of(keeper->world, heir.id)
               : NULL;
}

static void place_batch(Keeper *keeper, Batch *batch) {
    Placing to = {.keeper = keeper, .batch = batch, .heir = heir_of(keeper, batch)};
    to.job = value_codec(keeper, &to.pool);
    to.set_aside = json_object();
    Shelf *shelf = batch->shelf;
    if (to.heir) {
        to.home = evecs__shelf(keeper, to.heir->full_name);
        evecs__index_shelf(keeper, to.home, to.home->live = to.heir->id);
    }
    for (size_t i = 0; i < arrlenu(batch->values); i++) place_value(&to, &batch->values[i]);
    if (batch->has_queue) place_queue(&to);
    if (to.heir) report(&to);
    if (to.heir || batch->live) {
        shelf->tried = to.heir ? to.heir->id : batch->shelved ? batch->live : 0;
        shelf->unreported = !shelf->tried && !batch->transient;
    }
    if (batch->live && batch->shelved && !batch->copied) shelf->awaits_route = false;
    json_decref(to.set_aside);
    evecs__json_finish(&to.job);
    evecs_json_release(&to.pool);
}

static bool stays(const Keeper *keeper, const Batch *batch) {
    const evecs_component_info *heir = heir_of(keeper, batch);
    return heir && !strcmp(heir->full_name, batch->shelf->name);
}

// Shelves are cleared first, since a live value may need the place of one that is leaving.
void evecs__place(Keeper *keeper, Batch *batches) {
    for (size_t i = 0; i < arrlenu(batches); i++)
        if (!batches[i].live && !batches[i].copied) evecs__clear_shelf(keeper, batches[i].shelf);
    // A component's own values go before those that move over to it, which they would overwrite.
    for (size_t i = 0; i < arrlenu(batches); i++)
        if (stays(keeper, &batches[i])) place_batch(keeper, &batches[i]);
    for (size_t i = 0; i < arrlenu(batches); i++)
        if (!stays(keeper, &batches[i])) place_batch(keeper, &batches[i]);
}
