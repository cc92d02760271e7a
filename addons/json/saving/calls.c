// The calls that save: a world or a copy of one, to a file or a buffer.
#include "addons/json/saving/saving.h"

static Saving begin_saving(const char *path, bool to_buffer) {
    return (Saving){.job = {.for_save = true},
                    .path = to_buffer ? NULL
                            : path    ? path
                                      : "",
                    .left_out = json_object(),
                    .queues = json_object()};
}

// Leaves the job's message and the warnings, and the buffer unless it has failed.
static void end_saving(Saving *save) {
    evecs__replace_end(&save->out, &save->job);
    if (save->out.warning) arrput(save->warnings, save->out.warning);
    const char *name;
    json_t *unused;
    json_object_foreach(save->job.status ? NULL : save->left_out, name, unused) {
        arrput(save->warnings, NULL);
        evecs_printf(&arrlast(save->warnings),
                     "%s is not saved, since it has data but no members; declare them, or mark it "
                     "plain or transient",
                     name);
    }
    arrfree(save->text);
    arrfree(save->shelved);
    for (size_t i = 0; i < arrlenu(save->keys); i++) evecs_free(save->keys[i]);
    arrfree(save->keys);
    json_decref(save->left_out);
    json_decref(save->queues);
    if (!save->job.status) return;
    evecs__json_within(&save->job, "cannot save %s", save->path ? save->path : "to a buffer");
    evecs_free(save->buffer);
    save->buffer = NULL;
    save->written = 0;
}

static evecs_status report_to(evecs_world *world, Saving *save) {
    for (size_t i = 0; i < arrlenu(save->warnings); i++) {
        evecs_report(world, EVECS_WARNING, "%s", save->warnings[i]);
        arrfree(save->warnings[i]);
    }
    arrfree(save->warnings);
    save->job.world = world;
    return evecs__json_finish(&save->job);
}

static evecs_status report_in(char **message, Saving *save) {
    char *text = NULL;
    if (save->job.status) evecs_print_safely(&text, save->job.message, false);
    for (size_t i = 0; i < arrlenu(save->warnings); i++) {
        if (text) evecs_printf(&text, "\n");
        evecs_print_safely(&text, save->warnings[i], false);
        arrfree(save->warnings[i]);
    }
    if (message) *message = text ? evecs_strdup(text) : NULL;
    else if (text) fprintf(stderr, "evecs: %s\n", text);
    arrfree(text);
    arrfree(save->warnings);
    save->job.quiet = true;
    return evecs__json_finish(&save->job);
}

// ---- The world itself.

static void write_world(const evecs_snapshot *snapshot, void *user) {
    Saving *save = user;
    evecs__tidy_shelves(save->keeper);
    json_t *sections = save->sections = evecs__all_sections(save->keeper, 0);
    save->needs_format_1 = evecs__needs_format_1(save->keeper);
    evecs__write_save(save, snapshot);
    json_decref(sections);
}

static evecs_status save_world(evecs_world *world, Saving *save) {
    save->keeper = evecs_in_callback(world) ? NULL : evecs__keeper(world);
    evecs_status refusal = evecs_snapshot_take(world, write_world, save);
    end_saving(save);
    evecs_status status = report_to(world, save);
    return refusal ? refusal : status;
}

evecs_status evecs_save(evecs_world *world, const char *path) {
    Saving save = begin_saving(path, false);
    return save_world(world, &save);
}

static void hand_out(const Saving *save, char **text, size_t *size) {
    if (text) *text = save->buffer;
    else evecs_free(save->buffer);
    if (size) *size = (size_t)save->written;
}

evecs_status evecs_save_buffer(evecs_world *world, char **text, size_t *size) {
    Saving save = begin_saving(NULL, true);
    evecs_status status = save_world(world, &save);
    hand_out(&save, text, size);
    return status;
}

// ---- Copies.

// With no keeper, an absent mod's values lie where a save cannot tell what they are.
static void check_unkept(Saving *save, const evecs_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->table_count; i++)
        for (size_t k = 0; k < snapshot->tables[i].column_count; k++)
            if (snapshot->tables[i].columns[k].dormant)
                evecs__json_fail(&save->job, EVECS_NOT_NOW,
                                 "the mod of %s is absent: call evecs_keep_data before the capture",
                                 snapshot->tables[i].columns[k].info->full_name);
}

// Writing updates what is set aside, so it gets a keeper of its own.
static void write_copy(const evecs_snapshot *snapshot, void *user) {
    static const KeptCopy nothing;
    Saving *save = user;
    const KeptCopy *kept = evecs_copy_kept(snapshot->copy, evecs__release_kept);
    Keeper keeper = {.copy = snapshot->copy};
    evecs__copy_keeper(&keeper, kept ? &kept->keeper : &nothing.keeper);
    if (kept) {
        save->sections = kept->sections;
        save->needs_format_1 = kept->needs_format_1;
    } else {
        check_unkept(save, snapshot);
        keeper.mods = json_object();
        for (size_t i = 0; i < snapshot->mod_count; i++)
            evecs__json_put(keeper.mods, snapshot->mods[i].name, json_object());
    }
    save->keeper = &keeper;
    if (!save->job.status) evecs__write_save(save, snapshot);
    save->keeper = NULL;
    evecs__keeper_free(&keeper);
}

static void save_copy(const evecs_copy *copy, Saving *save) {
    if (copy) evecs_copy_show(copy, write_copy, save);
    else evecs__json_fail(&save->job, EVECS_INVALID, "the copy is NULL");
    end_saving(save);
}

evecs_status evecs_save_copy(const evecs_copy *copy, const char *path, char **message) {
    Saving save = begin_saving(path, false);
    save_copy(copy, &save);
    return report_in(message, &save);
}

evecs_status evecs_save_copy_buffer(const evecs_copy *copy, char **text, size_t *size,
                                    char **message) {
    Saving save = begin_saving(NULL, true);
    save_copy(copy, &save);
    hand_out(&save, text, size);
    return report_in(message, &save);
}

evecs_status evecs__load_copy(evecs_world *world, const evecs_copy *copy, void *user) {
    (void)user;
    Saving save = begin_saving(NULL, true);
    save_copy(copy, &save);
    if (save.job.status)
        evecs__json_within(&save.job, "cannot restore a copy that no longer fits the world: ");
    evecs_status status = report_to(world, &save);
    if (!status) status = evecs_load_buffer(world, save.buffer, (size_t)save.written);
    evecs_free(save.buffer);
    return status;
}
