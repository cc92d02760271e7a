// Writes a save one entry at a time, each on its own line.
#include "addons/json/kept.h"
#include "addons/json/replace.h"

#include <inttypes.h>

typedef struct Saving {
    Codec job;
    const char *path;
    Replacement out;
    Kept *leftovers; // may be NULL
    char *text;      // of one entry
    uint64_t written;
    size_t entries; // in the list being written
} Saving;

static void write_bytes(Saving *save, const char *bytes, size_t size) {
    if (save->job.status) return;
    save->written += size;
    if (save->written > EVECS_MAX_SAVE)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it would be larger than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE);
    else if (fwrite(bytes, 1, size, save->out.file) != size) evecs__replace_fail(&save->job);
}

static void write_text(Saving *save, const char *text) { write_bytes(save, text, strlen(text)); }

// Steals `json`.
static void write_value(Saving *save, json_t *json) {
    arrclear(save->text);
    evecs__json_append(&save->text, evecs__json_made(json));
    json_decref(json);
    if (arrlenu(save->text) > EVECS_MAX_SAVE_ENTRY)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it takes more than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE_ENTRY);
    write_bytes(save, save->text, arrlenu(save->text));
}

static void begin_list(Saving *save, const char *key) {
    write_text(save, ",\n\"");
    write_text(save, key);
    write_text(save, "\": [");
    save->entries = 0;
}

static void write_entry(Saving *save, json_t *json) {
    write_text(save, save->entries++ ? ",\n  " : "\n  ");
    write_value(save, json);
}

static void end_list(Saving *save) { write_text(save, save->entries ? "\n]" : "]"); }

static void write_mod(Saving *save, const char *name, const char *version) {
    write_entry(save, PACK("{s:o, s:o}", "name", evecs__json_from_string(name), "version",
                           evecs__json_from_string(version)));
}

static void write_mods(Saving *save) {
    const Kept *leftovers = save->leftovers;
    size_t remembered = leftovers ? shlenu(leftovers->versions) : 0;
    bool *loaded = evecs_zalloc(remembered);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(save->job.world, i)).name; i++) {
        write_mod(save, mod.name, mod.version);
        ptrdiff_t found = remembered ? shfind(leftovers->versions, mod.name) : -1;
        if (found >= 0) loaded[found] = true;
    }
    for (size_t i = 0; i < remembered; i++)
        if (!loaded[i]) write_mod(save, leftovers->versions[i].key, leftovers->versions[i].value);
    free(loaded);
}

static void write_entity(Saving *save, evecs_id entity) {
    Codec *job = &save->job;
    json_t *json = evecs__json_from_whole_entity(job, entity);
    if (job->status) evecs__json_within(job, ": ");
    else if (save->leftovers)
        evecs__kept_write_back(save->leftovers, job->world, entity,
                               json_object_get(json, "components"));
    write_entry(save, json);
    if (job->status && job->status != EVECS_IO)
        evecs__json_within_entity(job, entity, evecs_name(job->world, entity));
}

static void write_snapshot(const evecs_snapshot *snapshot, void *user) {
    Saving *save = user;
    if (!evecs__replace_begin(&save->out, &save->job, save->path)) return;
    if (save->leftovers) evecs__kept_forget_despawned(save->leftovers, save->job.world);

    write_text(save, "{\n\"evecs_save\": ");
    write_value(save, json_integer(EVECS_SAVE_FORMAT));
    write_text(save, ",\n\"tick\": ");
    write_value(save, evecs__json_from_integer(EVECS_U64, &snapshot->tick));

    begin_list(save, "mods");
    write_mods(save);
    end_list(save);

    begin_list(save, "setups");
    for (size_t i = 0; i < snapshot->setup_count; i++)
        write_entry(save, evecs__json_from_string(snapshot->setups[i]));
    end_list(save);

    begin_list(save, "entities");
    for (size_t i = 0; i < snapshot->entity_count && !save->job.status; i++)
        write_entity(save, snapshot->entities[i]);
    end_list(save);

    begin_list(save, "free");
    for (size_t i = 0; i < snapshot->free_count && !save->job.status; i++)
        write_entry(save, evecs_json_id(snapshot->free_ids[i]));
    end_list(save);
    write_text(save, "\n}\n");
}

evecs_status evecs_save(evecs_world *world, const char *path) {
    Saving save = {.job = {.world = world, .for_save = true},
                   .path = path ? path : "",
                   .leftovers = evecs__kept_of(world)};
    evecs_status refusal = evecs_snapshot_take(world, write_snapshot, &save);
    if (refusal) return refusal;
    evecs__replace_end(&save.out, &save.job);
    arrfree(save.text);
    if (save.job.status) evecs__json_within(&save.job, "cannot save %s", save.path);
    return evecs__json_finish(&save.job);
}
