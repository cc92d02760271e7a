// Takes in one entry of each section of a save.
#include "addons/json/loading/load.h"

#include <inttypes.h>

static bool take_format(Load *load, json_t *json) {
    uint32_t format;
    if (!evecs__json_to_integer(&load->job, json, EVECS_U32, &format)) return false;
    load->format = format;
    return (format && format <= EVECS_SAVE_FORMAT) ||
           evecs__json_fail(&load->job, EVECS_INVALID,
                            "the save has format %" PRIu32
                            ", and this program reads formats 1 to %d%s",
                            format, EVECS_SAVE_FORMAT, format ? "; a newer one wrote it" : "");
}

static bool check_object(Codec *job, const json_t *json, const char *const *keys, size_t count) {
    if (!json_is_object(json)) return evecs__json_expected(job, "an object", json);
    return !keys || evecs__json_only_keys(job, json, "key", keys, count);
}

static bool take_mod(Load *load, json_t *json) {
    static const char *const keys[] = {"name", "version", "migrated"};
    Codec *job = &load->job;
    const char *texts[COUNT(keys)] = {0};
    if (!check_object(job, json, keys, COUNT(keys))) return false;
    for (size_t i = 0; i < COUNT(keys); i++)
        if ((i < 2 || json_object_get(json, keys[i])) &&
            !evecs__json_to_string(job, json_object_get(json, keys[i]), &texts[i]))
            return evecs__json_within(job, ".%s", keys[i]);
    if (json_object_get(load->mods, texts[0]))
        return evecs__json_fail(job, EVECS_TAKEN, "mod '%s' is listed twice", texts[0]);
    json_t *record = PACK("{s:I}", "place", (json_int_t)json_object_size(load->mods) + 1);
    for (size_t i = 1; i < COUNT(keys); i++)
        if (texts[i]) evecs__json_put(record, keys[i], evecs_json_text(texts[i]));
    evecs__json_put(load->mods, texts[0], record);
    return true;
}

static bool check_depth(Codec *job, const json_t *json) {
    return !evecs__nests_deeper(json, DEEPEST_KEPT) ||
           evecs__json_fail(job, EVECS_LIMIT, "it nests more than %d deep", DEEPEST_KEPT);
}

static bool take_shapes(Load *load, json_t *json) {
    if (!check_object(&load->job, json, NULL, 0) || !check_depth(&load->job, json)) return false;
    const char *name;
    json_t *shape;
    json_object_foreach(json, name, shape) {
        if (!check_object(&load->job, shape, NULL, 0))
            return evecs__json_within(&load->job, ".%s", name);
        json_object_del(shape, TAG_KEY);
    }
    const json_t *format_1 = json_object_get(json, FORMAT_1_KEY);
    if (format_1) load->values_job.counted_mods = json_object_get(format_1, "mods");
    return !json_object_update(load->shapes, json);
}

static bool to_own_id(Codec *job, const json_t *json, evecs_id *id) {
    return (json_is_string(json) && read_digits(json_string_value(json), id) &&
            evecs_range_of(*id) == EVECS_ENTITY_ID) ||
           evecs__json_expected(job, "an entity's id as a string", json);
}

static bool is_printable(const char *text) {
    char *shown = NULL;
    evecs_print_safely(&shown, text, false);
    bool same = !strcmp(shown, text);
    arrfree(shown);
    return same;
}

static bool take_name(Load *load, const json_t *json, const char **name) {
    Codec *job = &load->job;
    if (!json || json_is_null(json)) return true;
    const char *text = json_string_value(json);
    if (!text || !*text || !is_printable(text))
        return evecs__json_expected(job, "a name of printable characters", json);
    if (strlen(text) > EVECS_MAX_NAME)
        return evecs__json_fail(job, EVECS_LIMIT, "its name is over %d bytes", EVECS_MAX_NAME);
    if (shfind(load->names, text) >= 0)
        return evecs__json_fail(job, EVECS_TAKEN, "the name '%s' is taken by an earlier entity",
                                text);
    *name = evecs__json_copy_text(&load->pool, text);
    shputs(load->names, ((EVECS_TYPEOF(*load->names)){*name}));
    return true;
}

// Whether no mod's return could make it fit. A source or a target may be an absent mod's prefab.
static bool must_fit(const Stored *stored, const json_t *json) {
    evecs_id id = stored->info.id;
    return is_built_in(id) && !(id <= EVECS_TARGET && json_is_array(unwrapped(json)));
}

// Returns whether it took the value, which it may also refuse.
static bool decode(Load *load, const Stored *stored, const json_t *json) {
    const evecs_component_info *info = &stored->info;
    Codec *job = must_fit(stored, json) ? &load->job : &load->values_job;
    evecs_value value;
    bool fits = evecs__json_to_component(job, json, info, NULL, &value);
    if (job->status == EVECS_LIMIT)
        evecs__json_to_component(job = &load->job, json, info, NULL, &value);
    load->values_job.status = EVECS_OK;
    if (!fits) return job == &load->job && !evecs__json_within(job, ": ");
    evecs_id target = info->link ? LOAD(evecs_id, value.data) : 0;
    evecs_range to = evecs_range_of(target);
    if (to == EVECS_COMPONENT_ID ||
        ((to == EVECS_PREFAB_ID || target == EVECS_WORLD_ENTITY) && info->id == EVECS_PARENT)) {
        evecs__json_expected(&load->job, "an entity", json);
        evecs__json_within(&load->job, ": %s", stored->name);
    } else if (!info->link || to != EVECS_NO_ID) {
        arrput(load->values, value);
    }
    return true;
}

static bool is_reserved(const Stored *stored) {
    return stored->info.lifecycle ||
           (stored->info.id >= EVECS_PREFAB && is_built_in(stored->info.id));
}

static bool take_value(Load *load, evecs_id entity, const char *name, json_t *json, bool shelved) {
    Stored *stored = evecs__stored(load, name);
    if (is_reserved(stored) && stored->info.id != EVECS_SCHEDULED)
        return evecs__json_fail(&load->job, EVECS_INVALID, "%s is for the engine's own use", name);
    if (stored->direct && stored->info.transient) return true;
    bool direct =
        must_fit(stored, json) ||
        (stored->direct && !shelved && !json_object_get(json, TAG_KEY) && unwrapped(json) == json);
    if (direct && decode(load, stored, json)) return !load->job.status;
    // A shelf has one place for each entity, and the game's newer value has taken it.
    if (stored->shelved && arrlast(stored->shelved).key == entity) return true;
    if (!check_depth(&load->job, json)) return evecs__json_within(&load->job, ": %s", name);
    arrput(stored->shelved, ((Kept){entity, evecs__text_to_shelve(load, stored, json)}));
    return true;
}

static bool take_values(Load *load, evecs_id entity, json_t *components, bool shelved) {
    if (components && !json_is_object(components))
        return evecs__json_expected(&load->job, "an object of components", components);
    json_t *json;
    const char *name;
    json_object_foreach(components, name, json) {
        if (!take_value(load, entity, name, json, shelved)) return false;
    }
    return true;
}

static bool take_entity(Load *load, json_t *json, Origin origin) {
    static const char *const keys[] = {"id", "name", "order", "components", "kept"};
    Codec *job = &load->job;
    evecs_id id = 0;
    if (!check_object(job, json, keys, COUNT(keys))) return false;
    if (!to_own_id(job, json_object_get(json, "id"), &id)) return evecs__json_within(job, ".id");
    const json_t *components = json_object_get(json, "components");
    if (id == EVECS_WORLD_ENTITY &&
        (json_object_get(json, "name") || json_object_get(components, "parent") ||
         json_object_get(components, "evecs:Scheduled")))
        return evecs__json_fail(job, EVECS_INVALID,
                                "the world's own entity has no name or parent, and is no event");
    Record record = {.origin = origin};
    const json_t *order = json_object_get(json, "order");
    if (order && !evecs__json_to_integer(job, order, EVECS_U64, &record.order))
        return evecs__json_within(job, ".order");
    if (!take_name(load, json_object_get(json, "name"), &record.name) ||
        !take_values(load, id, json_object_get(json, "components"), false) ||
        !take_values(load, id, json_object_get(json, "kept"), true))
        return evecs__json_within_entity(job, id, record.name);
    record.values_end = arrlenu(load->values);
    arrput(load->ids, id);
    arrput(load->records, record);
    return true;
}

static bool take_readers(Codec *job, KeptQueue *queue, json_t *readers) {
    if (!check_object(job, readers, NULL, 0)) return false;
    const char *system;
    json_t *unread;
    json_object_foreach(readers, system, unread) {
        evecs_read_position reader = {.system = system, .unasked = json_array_size(unread) == 1};
        if (!evecs__json_to_integer(job, reader.unasked ? json_array_get(unread, 0) : unread,
                                    EVECS_U64, &reader.unread))
            return evecs__json_within(job, ".%s", system);
        evecs__keep_reader(queue, reader);
    }
    return true;
}

// {"shop:Payout": ...}
static bool take_queue_entry(Load *load, Section section, json_t *json) {
    Codec *job = &load->job;
    if (json_object_size(json) != 1)
        return evecs__json_expected(job, "an object with one component's name", json);
    Stored *stored = evecs__stored(load, json_object_iter_key(json_object_iter(json)));
    json_t *value = json_object_iter_value(json_object_iter(json));
    if (is_reserved(stored))
        return evecs__json_fail(job, EVECS_INVALID, "%s is for the engine's own use", stored->name);
    if (section == READERS) return take_readers(job, &stored->queue, value);
    if (check_depth(job, value))
        arrput(stored->queue.events, evecs__text_to_shelve(load, stored, value));
    return !job->status;
}

bool evecs__take_entry(Load *load, Section section, json_t *json, Origin origin) {
    Codec *job = &load->job;
    switch (section) {
    case FORMAT: return take_format(load, json);
    case TICK: return evecs__json_to_integer(job, json, EVECS_U64, &load->tick);
    case MODS: return take_mod(load, json);
    case SETUPS: return evecs__json_to_string(job, json, arraddnptr(load->setups, 1));
    case SHAPES: return take_shapes(load, json);
    case ENTITIES: return take_entity(load, json, origin);
    case FREE: return to_own_id(job, json, arraddnptr(load->free_ids, 1));
    case SEEN: return evecs__take_seen(load, json);
    default: return take_queue_entry(load, section, json);
    }
}
