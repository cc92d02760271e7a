// Loads a save in three steps: decode all of it aside, check its links, and only then restore.
#include "addons/json/kept.h"
#include "addons/json/reader.h"

#include <inttypes.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Record {
    const char *name;
    size_t values_end; // its values start where the previous record's end
    Place place;
} Record;

typedef struct Load {
    Codec job;
    Reader in;
    evecs_json_pool pool;
    bool format_known;
    Codec early; // a failure that came before the format's version, which may explain it

    uint64_t tick;
    const char **setups;
    evecs_id *ids, *free_ids;
    Record *records; // one for each of `ids`
    evecs_value *values;
    struct {
        const char *key;
    } * names;
    Kept *leftovers;
} Load;

static bool take_format(Load *load, json_t *json) {
    uint32_t format;
    if (!evecs__json_to_integer(&load->job, json, EVECS_U32, &format)) return false;
    load->format_known = format == EVECS_SAVE_FORMAT;
    return load->format_known ||
           evecs__json_fail(&load->job, EVECS_INVALID,
                            "the save has format %" PRIu32 ", and this program reads format %d%s",
                            format, EVECS_SAVE_FORMAT, format ? "; a newer one wrote it" : "");
}

static bool take_tick(Load *load, json_t *json) {
    return evecs__json_to_integer(&load->job, json, EVECS_U64, &load->tick);
}

static bool check_object(Codec *job, const json_t *json, const char *const *keys, size_t count) {
    return json_is_object(json) ? evecs__json_only_keys(job, json, "key", keys, count)
                                : evecs__json_expected(job, "an object", json);
}

static bool take_mod(Load *load, json_t *json) {
    static const char *const keys[] = {"name", "version"};
    Codec *job = &load->job;
    const char *texts[COUNT(keys)];
    if (!check_object(job, json, keys, COUNT(keys))) return false;
    for (size_t i = 0; i < COUNT(keys); i++)
        if (!evecs__json_to_string(job, json_object_get(json, keys[i]), &texts[i]))
            return evecs__json_within(job, ".%s", keys[i]);
    if (shfind(load->leftovers->versions, texts[0]) >= 0)
        return evecs__json_fail(job, EVECS_TAKEN, "mod '%s' is listed twice", texts[0]);
    shput(load->leftovers->versions, texts[0], evecs_strdup(texts[1]));
    return true;
}

static bool take_setup(Load *load, json_t *json) {
    return evecs__json_to_string(&load->job, json, arraddnptr(load->setups, 1));
}

static bool to_own_id(Codec *job, const json_t *json, evecs_id *id) {
    return (json_is_string(json) && read_digits(json_string_value(json), id) &&
            evecs_range_of(*id) == EVECS_ENTITY_ID) ||
           evecs__json_expected(job, "an entity's id as a string", json);
}

static bool take_free_id(Load *load, json_t *json) {
    return to_own_id(&load->job, json, arraddnptr(load->free_ids, 1));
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
    evecs_range range = evecs_range_of(evecs_lookup(job->world, text));
    const char *holder = range == EVECS_COMPONENT_ID      ? "a component"
                         : range == EVECS_PREFAB_ID       ? "a prefab"
                         : shfind(load->names, text) >= 0 ? "an earlier entity"
                                                          : NULL;
    if (holder)
        return evecs__json_fail(job, EVECS_TAKEN, "the name '%s' is taken by %s", text, holder);
    *name = evecs__json_copy_text(&load->pool, text);
    shputs(load->names, ((__typeof__(*load->names)){*name}));
    return true;
}

static void keep(json_t **leftovers, const char *name, json_t *saved, json_t *loaded) {
    if (!*leftovers) *leftovers = json_object();
    evecs__json_put(*leftovers, name, PACK("[Oo*]", saved, loaded));
}

static bool take_component(Load *load, const char *name, json_t *json, json_t **leftovers) {
    Codec *job = &load->job;
    const evecs_component_info *info =
        evecs_component_of(job->world, evecs_lookup(job->world, name));
    if (!info) {
        size_t count = shget(load->leftovers->absent, name);
        shput(load->leftovers->absent, name, count + 1);
        keep(leftovers, name, json, NULL);
        return true;
    }
    if (info->transient) return true;
    if (info->lifecycle || info->id == EVECS_PREFAB)
        return evecs__json_fail(job, EVECS_INVALID, "%s is for the engine's own use", name);

    evecs_value value;
    if (!evecs__json_to_component(job, json, info, NULL, &value))
        return evecs__json_within(job, ": ");
    evecs_range to = info->link ? evecs_range_of(LOAD(evecs_id, value.data)) : EVECS_NO_ID;
    if (to == EVECS_COMPONENT_ID || (to == EVECS_PREFAB_ID && info->id == EVECS_PARENT)) {
        evecs__json_expected(job, "an entity", json);
        return evecs__json_within(job, ": %s", name);
    }
    bool held = !info->link || to != EVECS_NO_ID;
    if (held) arrput(load->values, value);
    if (job->skipped)
        keep(leftovers, name, json,
             held ? evecs__json_from_component(job, info, value.data) : NULL);
    return !job->status || evecs__json_within(job, ": ");
}

static bool take_components(Load *load, evecs_id entity, json_t *components) {
    if (components && !json_is_object(components))
        return evecs__json_expected(&load->job, "an object of components", components);
    json_t *leftovers = NULL, *json;
    const char *name;
    json_object_foreach(components, name, json) {
        if (!take_component(load, name, json, &leftovers)) break;
    }
    // A repeated id is refused later.
    if (leftovers && hmfind(load->leftovers->entities, entity) < 0)
        hmput(load->leftovers->entities, entity, evecs_json_dump(leftovers));
    json_decref(leftovers);
    return !load->job.status;
}

static bool take_entity(Load *load, json_t *json) {
    static const char *const keys[] = {"id", "name", "components"};
    Codec *job = &load->job;
    evecs_id id = 0;
    if (!check_object(job, json, keys, COUNT(keys))) return false;
    if (!to_own_id(job, json_object_get(json, "id"), &id)) return evecs__json_within(job, ".id");
    Record record = {.place = load->in.value};
    if (!take_name(load, json_object_get(json, "name"), &record.name) ||
        !take_components(load, id, json_object_get(json, "components")))
        return evecs__json_within_entity(job, id, record.name);
    record.values_end = arrlenu(load->values);
    arrput(load->ids, id);
    arrput(load->records, record);
    return true;
}

enum { FORMAT, TICK, MODS, SETUPS, ENTITIES, FREE, SECTION_COUNT };

static const char *const section_keys[SECTION_COUNT] = {"evecs_save", "tick",     "mods",
                                                        "setups",     "entities", "free"};
static bool (*const section_takers[SECTION_COUNT])(Load *load, json_t *json) = {
    take_format, take_tick, take_mod, take_setup, take_entity, take_free_id};

// Keys may come in any order. Until the format's version is known, the first failure waits and the
// rest of the file is only searched for that version.
static void fail_or_wait(Load *load) {
    evecs__reader_blame(&load->in, load->in.value);
    if (load->format_known) return;
    load->early = (Codec){.status = load->job.status, .message = load->job.message};
    load->job.status = EVECS_OK;
    load->job.message = NULL;
}

static bool is_list(size_t section) { return section >= MODS; }

static bool take_entry(Load *load, size_t section, bool in_list, json_t *json) {
    if (is_list(section) && !in_list) return evecs__json_expected(&load->job, "an array", json);
    return section_takers[section](load, json);
}

static void read_entry(Load *load, size_t section, bool in_list, size_t index) {
    json_t *json = evecs__reader_value(&load->in);
    bool wanted = json && (!load->early.status || section == FORMAT);
    if (wanted && !take_entry(load, section, in_list, json)) {
        if (in_list) evecs__json_within(&load->job, "[%zu]", index);
        evecs__json_within(&load->job, ": %s", section_keys[section]);
        if (section == FORMAT) evecs__reader_blame(&load->in, load->in.value);
        else fail_or_wait(load);
    }
    json_decref(json);
}

static void read_section(Load *load, bool *seen) {
    Reader *in = &load->in;
    json_t *key = evecs__reader_key(in);
    if (!key) return;
    const char *name = json_string_value(key);
    size_t section = evecs__json_find(name, section_keys, SECTION_COUNT);
    if (!load->early.status) {
        if (section == SECTION_COUNT)
            evecs__json_unknown(&load->job, "key", name, section_keys, SECTION_COUNT);
        else if (seen[section])
            evecs__json_fail(&load->job, EVECS_SYNTAX, "'%s' comes twice", name);
        if (load->job.status) fail_or_wait(load);
    }
    json_decref(key);
    seen[section] = true;
    if (is_list(section) && evecs__reader_enter(in, '['))
        for (size_t i = 0; evecs__reader_more(in, ']', i); i++) read_entry(load, section, true, i);
    else read_entry(load, section, false, 0);
}

static bool read_save(Load *load) {
    Codec *job = &load->job;
    Reader *in = &load->in;
    bool seen[SECTION_COUNT + 1] = {false};
    if (evecs__reader_enter(in, '{'))
        for (size_t i = 0; evecs__reader_more(in, '}', i); i++) read_section(load, seen);
    else json_decref(evecs__reader_value(in));
    if (!evecs__reader_end(in)) return false;
    if (load->format_known && load->early.status) {
        job->status = load->early.status;
        evecs_printf(&job->message, "%s", load->early.message);
        return false;
    }
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (seen[i]) continue;
        evecs__json_fail(job, EVECS_INVALID, "this is %s: it has no '%s'",
                         i == FORMAT ? "not a save" : "not a whole save", section_keys[i]);
        return evecs__json_within(job, "%s", in->path);
    }
    return true;
}

static bool blame_entity(Load *load, size_t index) {
    evecs__json_within_entity(&load->job, load->ids[index], load->records[index].name);
    return evecs__reader_blame(&load->in, load->records[index].place);
}

typedef struct Position {
    evecs_id key;
    size_t value; // in `ids`
} Position;

// Fills in each entity's parent's position plus 1, or leaves 0.
static bool check_targets(Load *load, const Position *positions, size_t *parents) {
    for (size_t i = 0, at = 0; i < arrlenu(load->records); i++) {
        for (; at < load->records[i].values_end; at++) {
            evecs_value value = load->values[at];
            const evecs_component_info *info = evecs_component_of(load->job.world, value.component);
            if (!info->link) continue;
            evecs_id to = LOAD(evecs_id, value.data);
            if (evecs_range_of(to) == EVECS_PREFAB_ID) continue;
            ptrdiff_t found = hmfind(positions, to);
            if (found < 0) {
                evecs__json_fail(&load->job, EVECS_STALE, "%s: the save has no entity %" PRIu64,
                                 info->name, to);
                return blame_entity(load, i);
            }
            if (info->id == EVECS_PARENT) parents[i] = positions[found].value + 1;
        }
    }
    return true;
}

// Each climb marks its way and stops at an earlier mark, which is a cycle only if it is its own.
static bool check_cycles(Load *load, const size_t *parents) {
    size_t count = arrlenu(load->records), cycle = 0;
    size_t *climbers = evecs_zalloc(count * sizeof *climbers);
    for (size_t climber = 1; climber <= count && !cycle; climber++) {
        size_t at = climber;
        for (; at && !climbers[at - 1]; at = parents[at - 1]) climbers[at - 1] = climber;
        if (at && climbers[at - 1] == climber) cycle = at;
    }
    free(climbers);
    if (!cycle) return true;
    evecs__json_fail(&load->job, EVECS_CYCLE, "it is its own ancestor");
    return blame_entity(load, cycle - 1);
}

static bool check_links(Load *load) {
    Position *positions = NULL;
    for (size_t i = 0; i < arrlenu(load->ids) && !load->job.status; i++) {
        hmput(positions, load->ids[i], i);
        if (hmlenu(positions) > i) continue;
        evecs__json_fail(&load->job, EVECS_TAKEN, "an earlier entity has the same id");
        blame_entity(load, i);
    }
    size_t *parents = evecs_zalloc(arrlenu(load->ids) * sizeof *parents);
    bool sound =
        !load->job.status && check_targets(load, positions, parents) && check_cycles(load, parents);
    free(parents);
    hmfree(positions);
    return sound;
}

static void fill(evecs_world *world, void *user) {
    const Load *load = user;
    for (size_t i = 0, at = 0; i < arrlenu(load->records); i++) {
        if (load->records[i].name) evecs_set_name(world, load->ids[i], load->records[i].name);
        for (; at < load->records[i].values_end; at++)
            evecs_set(world, load->ids[i], load->values[at].component, load->values[at].data);
    }
}

static bool restore(Load *load) {
    evecs_world *world = load->job.world;
    evecs_snapshot snapshot = {.tick = load->tick,
                               .entities = load->ids,
                               .entity_count = arrlenu(load->ids),
                               .free_ids = load->free_ids,
                               .free_count = arrlenu(load->free_ids),
                               .setups = load->setups,
                               .setup_count = arrlenu(load->setups)};
    uint32_t begun = evecs_catch_begin(world);
    evecs_status status = evecs_snapshot_restore(world, &snapshot, fill, load);
    evecs_catch_end(world, begun);
    if (!status) return true;
    evecs__json_fail(&load->job, status, "%s", evecs_last_error(world).message);
    return evecs__json_within(&load->job, "%s", load->in.path);
}

evecs_status evecs_load(evecs_world *world, const char *path) {
    Load load = {.job = {.world = world, .pool = &load.pool, .for_save = true},
                 .leftovers = evecs__kept_new()};
    if (evecs__reader_open(&load.in, &load.job, path, EVECS_MAX_SAVE, EVECS_MAX_SAVE_ENTRY) &&
        read_save(&load) && check_links(&load) && restore(&load))
        evecs__kept_set(world, load.leftovers);
    else evecs__kept_free(load.leftovers);
    evecs__reader_close(&load.in);
    arrfree(load.early.message);
    arrfree(load.setups);
    arrfree(load.ids);
    arrfree(load.free_ids);
    arrfree(load.records);
    arrfree(load.values);
    shfree(load.names);
    evecs_json_release(&load.pool);
    return evecs__json_finish(&load.job);
}
