// Format 1 saved components by bare name, so it does not say whose they are. Each component that
// has such a name gets a copy of its values, once, and the shelf keeps them while a mod of that
// time is away. Keeper.format_1 has the "mods" of that time, those that are still "awaited", and by
// bare name the mods that have "taken" their copy.
//
// Its "routes" count all of a prefab's nameless children together, so they too depend on who was
// there.
#include "addons/json/keeping/keeper.h"

json_t *evecs__begin_format_1(const evecs_world *world, json_t *records, bool has_routes) {
    json_t *mods = json_deep_copy(records), *awaited = json_object(), *record;
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(world, i)).name; i++)
        if (!evecs__record_in(world, mods, mod.name))
            evecs__json_put(mods, mod.name, PACK("{s:o}", "version", evecs_json_text(mod.version)));
    evecs__json_put(mods, "host", json_object());
    const char *name;
    json_object_foreach(mods, name, record) evecs__json_put(awaited, name, json_true());
    return PACK("{s:o, s:o, s:{}, s:b}", "mods", mods, "awaited", awaited, "taken", "routes",
                has_routes);
}

// The component as it is now is the best guess at its shape.
static void tag_text(Codec *job, Shapes shapes, const char *component, char **text) {
    json_t *value = evecs__json_parse(*text);
    evecs_free(*text);
    *text = evecs__tagged_text(job, shapes, component, value);
}

static void gather_copy(Keeper *keeper, const Shelf *shelf, const evecs_component_info *info) {
    Batch batch = {.shelf = evecs__shelf(keeper, info->full_name),
                   .copied = true,
                   .copy_of = shelf->name,
                   .has_queue = shelf->queue.events || shelf->queue.readers,
                   .values = evecs__shelved_values(keeper, shelf)};
    evecs__append_queue(&batch.queue, &shelf->queue);
    batch.shelf->unreported = true;
    Codec job = value_codec(keeper, NULL);
    Shapes shapes = {json_object(), json_object_get(keeper->format_1, "mods")};
    evecs__add_shape(keeper, shapes.by_name, info);
    for (size_t i = 0; i < arrlenu(batch.values); i++)
        tag_text(&job, shapes, info->full_name, &batch.values[i].value);
    for (size_t i = 0; i < arrlenu(batch.queue.events); i++)
        tag_text(&job, shapes, info->full_name, &batch.queue.events[i]);
    json_decref(shapes.by_name);
    arrput(keeper->batches, batch);
}

void evecs__gather_copies(Keeper *keeper, Shelf *shelf) {
    json_t *before = json_object_get(json_object_get(keeper->format_1, "taken"), shelf->name);
    json_t *takers = json_is_object(before) ? json_copy(before) : json_object();
    evecs_heir heir;
    for (size_t i = 0; (heir = evecs_heir_of(keeper->world, shelf->name, i)).id; i++) {
        const evecs_component_info *info = evecs_component_of(keeper->world, heir.id);
        // A mod of a later time gets only what nobody else has wanted.
        bool entitled =
            !before ||
            evecs__record_in(keeper->world, json_object_get(keeper->format_1, "mods"), heir.mod);
        if (!info || !entitled || !evecs__has_started(keeper, heir.mod) ||
            json_object_get(takers, heir.mod))
            continue;
        // It may have been renamed since it took its copy.
        if (evecs__record_in(keeper->world, before, heir.mod)) continue;
        evecs__json_put(takers, heir.mod, json_true());
        gather_copy(keeper, shelf, info);
        arrlast(keeper->batches).taker = heir.mod;
    }
    json_decref(takers);
}

void evecs__note_copies(Keeper *keeper, const char *mod) {
    json_t *awaited = json_object_get(keeper->format_1, "awaited");
    json_t *taken = json_object_get(keeper->format_1, "taken"), *takers;
    if (!json_is_object(taken)) return;
    for (const Batch *batch = keeper->batches; batch < arrend(keeper->batches); batch++) {
        if (!batch->copy_of) continue;
        if (!json_is_object(json_object_get(taken, batch->copy_of)))
            evecs__json_put(taken, batch->copy_of, json_object());
        evecs__json_put(json_object_get(taken, batch->copy_of), batch->taker, json_true());
    }
    if (mod) json_object_del(awaited, mod);
    for (const char *const *former = evecs_mod_named(keeper->world, mod).formerly;
         former && *former; former++)
        json_object_del(awaited, *former);
    if (json_object_size(awaited)) return;
    const char *name;
    json_object_foreach(taken, name, takers) evecs__clear_shelf(keeper, evecs__shelf(keeper, name));
    json_object_clear(taken);
}

bool evecs__needs_format_1(const Keeper *keeper) {
    if (json_is_true(json_object_get(keeper->format_1, "routes")) &&
        json_object_size(json_object_get(keeper->format_1, "awaited")))
        return true;
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        const Shelf *shelf = keeper->shelves[i].value;
        if (shelf->stocked && is_bare(keeper->world, shelf->name) &&
            (shelf->queue.events || evecs__count_values(keeper->world, shelf->holder)))
            return true;
    }
    return false;
}

// Of a prefab's owner in the save's list of mods, counted from 1. The host's is 0, and -1 is none.
static json_int_t place_of_owner(const Codec *job, evecs_id prefab) {
    const char *key = evecs_key_of(job->world, prefab).name;
    Prefix owner = prefix_of(key ? key : "host");
    const json_t *place =
        json_object_get(evecs__record_in(job->world, job->counted_mods, owner.text), "place");
    return place ? json_integer_value(place) : is_host(owner.text) ? 0 : -1;
}

static bool is_running(const evecs_world *world, const char *name) {
    evecs_mod_info mod = evecs_mod_named(world, name);
    for (size_t i = 0; !mod.name && evecs_mod_at(world, i).name; i++)
        for (const char *const *former = evecs_mod_at(world, i).formerly; *former; former++)
            if (!strcmp(*former, name)) return true;
    return mod.name;
}

// The place of the first mod that is away and could have given the prefab children.
static json_int_t first_gap(const Codec *job, evecs_id parent) {
    json_int_t gap = INT64_MAX, after = place_of_owner(job, parent);
    const char *name;
    json_t *record;
    json_object_foreach((json_t *)job->counted_mods, name, record) {
        json_int_t place = json_integer_value(json_object_get(record, "place"));
        if (place > after && place > 0 && place < gap && !is_running(job->world, name)) gap = place;
    }
    return gap;
}

evecs_id evecs__child_at(Codec *job, evecs_id parent, size_t position) {
    if (hmfind(job->children, parent) < 0) {
        size_t count = evecs_holders(job->world, parent, EVECS_PARENT, NULL, 0);
        evecs_id *all = evecs_zalloc(count * sizeof *all), *counted = NULL;
        evecs_holders(job->world, parent, EVECS_PARENT, all, count);
        json_int_t gap = first_gap(job, parent);
        for (size_t i = 0; i < count; i++) {
            json_int_t place = place_of_owner(job, all[i]);
            if (evecs_key_of(job->world, all[i]).nameless && place >= 0 && place < gap)
                arrput(counted, all[i]);
        }
        evecs_free(all);
        hmput(job->children, parent, counted);
    }
    const evecs_id *children = hmget(job->children, parent);
    return position < arrlenu(children) ? children[position] : 0;
}
