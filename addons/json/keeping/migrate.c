// Running migrations on tagged values.
#include "addons/json/keeping/keeper.h"

#include <inttypes.h>

// Its errors go no further than evecs_last_error, so that they can be given a place.
static json_t *call(evecs_world *world, const char *mod, const Migration *migration, json_t *old) {
    evecs_actor outer = evecs_act_as(world, mod);
    uint32_t begun = evecs_catch_begin(world);
    json_t *result = migration->desc.run(world, old, migration->desc.user);
    evecs_catch_end(world, begun);
    evecs_act_end(world, outer);
    return result;
}

// The cause of a failure that reports none.
static void preset_cause(evecs_world *world) {
    uint32_t begun = evecs_catch_begin(world);
    evecs_report(world, EVECS_FAILED, "it returned nothing");
    evecs_catch_end(world, begun);
}

bool evecs__migrate_rest(evecs_world *world, const char *mod, const char *from) {
    const Migration *all = evecs__migrations_of(world, mod);
    for (size_t i = 0; i < arrlenu(all); i++) {
        if (all[i].desc.component || !version_is_older(from, all[i].below)) continue;
        preset_cause(world);
        json_t *result = call(world, mod, &all[i], json_null());
        json_decref(result);
        if (result) continue;
        evecs_report(world, EVECS_FAILED, "the migration of %s below %s failed: %s", mod,
                     all[i].below, evecs_last_error(world).message);
        return false;
    }
    return true;
}

// Whose migrations are for the values with some tag.
typedef struct Heir {
    char *key;
    const char *mod;
    const evecs_component_info *info;
    const Migration *migrations;
} Heir;

typedef struct Migrating {
    Keeper *keeper;
    Codec values, errors;
    Shapes shapes; // as they are now
    Heir *heirs;
    bool called, changed;
} Migrating;

static const char *successor_of(const evecs_world *world, const char *author, const char *heir) {
    const char *const *former = evecs_mod_named(world, heir).formerly;
    for (; former && *former; former++)
        if (!strcmp(*former, author)) return heir;
    return evecs_mod_named(world, author).name;
}

static Heir heir_for(Migrating *run, const char *name, const char *sharer) {
    evecs_world *world = run->keeper->world;
    ptrdiff_t found = shfind(run->heirs, name);
    if (found >= 0 && !sharer) return run->heirs[found];
    evecs_heir taker = evecs_heir_of(world, name, 0);
    Heir heir = {.key = (char *)name, .info = evecs_component_of(world, taker.id)};
    if (heir.info)
        heir.mod = successor_of(world, prefix_of(sharer ? sharer : name).text, taker.mod);
    if (heir.mod && evecs__has_started(run->keeper, heir.mod))
        heir.migrations = evecs__migrations_of(world, heir.mod);
    if (!sharer) shputs(run->heirs, heir);
    return heir;
}

// Moves the members that older versions set aside back into `value`, unless the game has set them.
// The entries that are left will not be offered to this migration again.
static bool recall_members(json_t *value, json_t *entries, const char *below, bool older) {
    bool any = false;
    for (size_t i = json_array_size(entries); i--;) {
        json_t *entry = json_array_get(entries, i), *became = json_object_get(entry, "became");
        void *was = json_object_iter(json_object_get(entry, "was"));
        const char *version = text_in(entry, "version");
        if (!was || !(version ? version_is_older(version, below) : older)) continue;
        json_t *now = json_object_get(value, json_object_iter_key(was));
        if (now && !(became && evecs__alike(now, became))) {
            if (version) evecs__json_put(entry, "version", json_string(below));
            continue;
        }
        json_object_set(value, json_object_iter_key(was), json_object_iter_value(was));
        json_array_remove(entries, i);
        any = true;
    }
    return any;
}

// Returns the result, or NULL after failing the job.
static json_t *run_one(Migrating *run, Heir heir, const Migration *migration, json_t *value) {
    evecs_world *world = run->keeper->world;
    if (!run->called) preset_cause(world);
    run->called = true;
    json_t *old = evecs__plain_data(&run->values, value);
    json_t *result = call(world, heir.mod, migration, old);
    json_decref(old);
    const char *fault = NULL;
    if (!result) fault = evecs_last_error(world).message;
    else if (evecs__nests_deeper(result, DEEPEST_KEPT)) fault = "its result nests too deeply";
    else if (!json_is_object(result) && !(json_is_array(result) && !json_array_size(result)))
        fault = "it must return the value's members by name";
    // A copy, since the migration may hold on to its result.
    json_t *copy = fault ? NULL : json_is_object(result) ? json_deep_copy(result) : json_object();
    json_decref(result);
    if (copy) return copy;
    evecs__json_fail(&run->errors, EVECS_FAILED, "%s", fault ? fault : "its result holds itself");
    evecs__json_within(&run->errors, "the migration of %s below %s failed", heir.info->full_name,
                       migration->below);
    return NULL;
}

static json_t *migrate(Migrating *run, json_t *value, const char *name);

static void migrate_parts(Migrating *run, json_t *json) {
    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_set_new(json, i, migrate(run, json_incref(json_array_get(json, i)), NULL));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        if (strcmp(json_object_iter_key(at), TAG_KEY) != 0)
            json_object_iter_set_new(json, at,
                                     migrate(run, json_incref(json_object_iter_value(at)), NULL));
}

// Inner values go first. `name` is for a value that was a link, and so has no tag. Steals `value`.
static json_t *migrate(Migrating *run, json_t *value, const char *name) {
    migrate_parts(run, value);
    json_t *tag = json_object_get(value, TAG_KEY);
    if (unwrapped(value) == value) name = json_string_value(json_array_get(tag, 0));
    Heir heir = name ? heir_for(run, name, json_string_value(json_array_get(tag, 2))) : (Heir){0};
    if (!heir.migrations || run->errors.status) return value;

    json_incref(tag);
    json_t *entries = json_incref(json_object_get(value, ASIDE_KEY));
    const char *version = json_string_value(json_array_get(tag, 1));
    bool migrated = false;
    json_object_del(value, ASIDE_KEY);
    for (const Migration *each = heir.migrations; each < arrend(heir.migrations); each++) {
        if (each->desc.component != heir.info->id) continue;
        bool older = version_is_older(version, each->below);
        run->changed |= entries != NULL;
        json_t *as_it_was = json_copy(value);
        bool due = recall_members(value, entries, each->below, older) || older;
        json_t *result = due ? run_one(run, heir, each, value) : NULL;
        // Members that came after the migration's time are not its to drop.
        if (result && !older) json_object_update_missing(result, as_it_was);
        json_decref(as_it_was);
        if (run->errors.status) break;
        if (!result) continue;
        json_decref(value);
        value = result;
        migrated = run->changed = true;
    }
    if (json_array_size(entries)) json_object_set(value, ASIDE_KEY, entries);
    json_object_del(value, TAG_KEY); // which always comes last
    if (tag && !migrated) json_object_set(value, TAG_KEY, tag);
    if (migrated) {
        evecs__add_shape(run->keeper, run->shapes.by_name, heir.info);
        evecs__tag(&run->values, run->shapes, heir.info->full_name, value);
    }
    json_decref(entries);
    json_decref(tag);
    return value;
}

static void migrate_text(Migrating *run, const Batch *batch, char **text) {
    run->changed = false;
    json_t *value =
        migrate(run, evecs__json_parse(*text), batch->shelved ? NULL : batch->shelf->name);
    if (run->changed && !run->errors.status) {
        evecs_free(*text);
        *text = evecs_json_dump(value);
    }
    json_decref(value);
}

bool evecs__migrate_batch(Keeper *keeper, Batch *batch) {
    evecs_json_pool pool = {0};
    Migrating run = {.keeper = keeper,
                     .values = value_codec(keeper, &pool),
                     .errors = {.world = keeper->world},
                     .shapes = {json_object(), NULL}};
    sh_new_strdup(run.heirs);
    for (size_t i = 0; i < arrlenu(batch->values) && !run.errors.status; i++) {
        evecs_id entity = batch->values[i].key;
        migrate_text(&run, batch, &batch->values[i].value);
        if (!run.errors.status) continue;
        const char *name = evecs_name(keeper->world, entity);
        if (name) evecs__json_within(&run.errors, "%s: ", name);
        else evecs__json_within(&run.errors, "entity %" PRIu64 ": ", entity);
    }
    for (size_t i = 0; i < arrlenu(batch->queue.events) && !run.errors.status; i++) {
        migrate_text(&run, batch, &batch->queue.events[i]);
        if (run.errors.status) evecs__json_within(&run.errors, "a queued event: ");
    }
    batch->migrated = run.called;
    shfree(run.heirs);
    json_decref(run.shapes.by_name);
    evecs__json_finish(&run.values);
    evecs_json_release(&pool);
    return !evecs__json_finish(&run.errors);
}
