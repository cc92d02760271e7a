// Walks a save's sections. Its keys may come in any order, so an entry that comes before what it
// depends on waits as text.
#include "addons/json/loading/load.h"

typedef struct Entry {
    Section section;
    bool in_list;
    size_t index;
    Origin origin;
    char *key, *text; // while it waits
} Entry;

typedef struct Walk {
    Load *load;
    bool done[SECTION_COUNT];
    json_t *seen; // keys
    Entry *waiting;
} Walk;

static bool is_list(Section section) {
    return section >= MODS && section != SHAPES && section < SECTION_COUNT;
}

static bool has_values(Section section) {
    return section == ENTITIES || (section >= EVENTS && section <= SEEN);
}

static bool must_wait(const Walk *walk, Section section) {
    uint32_t format = walk->load->format;
    if (!format) return section != FORMAT;
    return has_values(section) &&
           (walk->waiting || !walk->done[MODS] || (format > 1 && !walk->done[SHAPES]));
}

static bool take_other(Load *load, const char *key, json_t *json) {
    if (load->format == 1)
        return evecs__json_unknown(&load->job, "key", key, section_keys, SECTION_COUNT);
    const evecs_save_section *sections = load->keeper->sections;
    for (size_t i = 0; i < arrlenu(sections); i++) {
        const char *fault =
            sections[i].check && !strcmp(sections[i].key, key) ? sections[i].check(json) : NULL;
        if (!fault) continue;
        evecs__json_fail(&load->job, EVECS_INVALID, "%s", fault);
        return evecs__json_within(&load->job, ": %s", key);
    }
    return !json_object_set(load->other_sections, key, json);
}

static void take(Load *load, const Entry *entry, const char *key, json_t *json) {
    Codec *job = &load->job;
    if (entry->section == SECTION_COUNT) {
        take_other(load, key, json);
    } else {
        if (is_list(entry->section) && !entry->in_list) evecs__json_expected(job, "an array", json);
        else evecs__take_entry(load, entry->section, json, entry->origin);
        if (job->status && entry->in_list) evecs__json_within(job, "[%zu]", entry->index);
        if (job->status) evecs__json_within(job, ": %s", key);
    }
    if (job->status) evecs__reader_blame(&load->in, entry->origin);
}

static void read_entry(Walk *walk, const char *key, Entry entry) {
    json_t *json = evecs__reader_value(&walk->load->in);
    if (!json) return;
    if (entry.section != SECTION_COUNT) entry.origin = walk->load->in.value;
    if (must_wait(walk, entry.section)) {
        entry.key = entry.section == SECTION_COUNT ? evecs_strdup(key) : NULL;
        entry.text = evecs_json_dump(json);
        arrput(walk->waiting, entry);
    } else {
        take(walk->load, &entry, key, json);
    }
    json_decref(json);
}

static void read_section(Walk *walk) {
    Reader *in = &walk->load->in;
    json_t *json = evecs__reader_key(in);
    if (!json) return;
    const char *key = json_string_value(json);
    Section section = (Section)evecs__json_find(key, section_keys, SECTION_COUNT);
    if (json_object_get(walk->seen, key)) {
        evecs__json_fail(in->job, EVECS_SYNTAX, "'%s' comes twice", key);
        evecs__reader_blame(in, in->value);
    }
    evecs__json_put(walk->seen, key, json_true());
    in->value_limit = is_list(section) ? EVECS_MAX_SAVE_ENTRY : EVECS_MAX_SAVE;
    if (is_list(section) && evecs__reader_enter(in, '['))
        for (size_t i = 0; evecs__reader_more(in, ']', i); i++)
            read_entry(walk, key, (Entry){.section = section, .in_list = true, .index = i});
    else read_entry(walk, key, (Entry){.section = section, .origin = in->value});
    if (section < SECTION_COUNT) walk->done[section] = true;
    json_decref(json);
}

static void take_waiting(const Walk *walk, bool values) {
    for (const Entry *entry = walk->waiting; entry < arrend(walk->waiting); entry++) {
        if (walk->load->job.status || has_values(entry->section) != values) continue;
        json_t *json = evecs__json_parse(entry->text);
        take(walk->load, entry, entry->key ? entry->key : section_keys[entry->section], json);
        json_decref(json);
    }
}

static void require(const Walk *walk, Section section) {
    Codec *job = &walk->load->job;
    if (job->status || walk->done[section]) return;
    evecs__json_fail(job, EVECS_INVALID, "this is %s: it has no '%s'",
                     section == FORMAT ? "not a save" : "not a whole save", section_keys[section]);
    evecs__json_within(job, "%s", walk->load->in.path);
}

bool evecs__read_save(Load *load) {
    Reader *in = &load->in;
    Walk walk = {.load = load, .seen = json_object()};
    if (evecs__reader_enter(in, '{'))
        for (size_t i = 0; evecs__reader_more(in, '}', i); i++) read_section(&walk);
    else json_decref(evecs__reader_value(in));
    evecs__reader_end(in);
    require(&walk, FORMAT);
    take_waiting(&walk, false);
    take_waiting(&walk, true);
    for (Section section = TICK; section <= FREE; section++)
        if (section != SHAPES) require(&walk, section);
    for (size_t i = 0; i < arrlenu(walk.waiting); i++) {
        evecs_free(walk.waiting[i].key);
        evecs_free(walk.waiting[i].text);
    }
    arrfree(walk.waiting);
    json_decref(walk.seen);
    return !load->job.status;
}
