// The keeper's part in a change of mods: gather, migrate, place, and take it all back if need be.
#include "addons/json/keeping/copies.h"

static Batch *copy_batches(const Batch *batches) {
    Batch *copies = NULL;
    for (const Batch *batch = batches; batch < arrend(batches); batch++) {
        Batch copy = *batch;
        copy.values = NULL;
        copy.queue = (KeptQueue){0};
        for (size_t i = 0; i < arrlenu(batch->values); i++)
            arrput(copy.values,
                   ((Kept){batch->values[i].key, evecs_strdup(batch->values[i].value)}));
        evecs__append_queue(&copy.queue, &batch->queue);
        arrput(copies, copy);
    }
    return copies;
}

static void drop_batches(Keeper *keeper) {
    evecs__free_batches(keeper->batches);
    keeper->batches = NULL;
}

void evecs__forget_before(Keeper *keeper, const char *mod) {
    Before *before = shgetp_null(keeper->befores, mod);
    if (!before) return;
    json_decref(before->records);
    evecs__free_batches(before->batches);
    arrfree(before->declared);
    (void)shdel(keeper->befores, mod);
}

// Whether any data goes to another name, where the version before would not find it.
static bool renames(const Keeper *keeper, const evecs_handover *change) {
    for (const Batch *batch = keeper->batches; batch < arrend(keeper->batches); batch++) {
        const evecs_component_info *heir = evecs_component_of(
            keeper->world, evecs_heir_of(keeper->world, batch->shelf->name, 0).id);
        if ((batch->live && change->lost_prefab_count) ||
            (heir && strcmp(heir->full_name, batch->shelf->name) != 0))
            return true;
    }
    return false;
}

static void remember_before(Keeper *keeper, const evecs_handover *change, bool values) {
    Before before = {.key = (char *)change->mod,
                     .number = keeper->befores_made++,
                     .records = json_object(),
                     .batches = values ? copy_batches(keeper->batches) : NULL};
    json_object_set(before.records, change->mod, json_object_get(keeper->mods, change->mod));
    for (const char *const *former = evecs_mod_named(keeper->world, change->mod).formerly; *former;
         former++)
        json_object_set(before.records, *former, json_object_get(keeper->mods, *former));
    for (size_t i = 0; values && i < change->component_count; i++) {
        const evecs_component_info *info = evecs_component_of(keeper->world, change->components[i]);
        if (is_described(info) && !info->transient) arrput(before.declared, *info);
    }
    shputs(keeper->befores, before);
}

static bool has_any_migration(const Keeper *keeper, const Batch *batch) {
    evecs_heir heir = evecs_heir_of(keeper->world, batch->shelf->name, 0);
    const evecs_component_info *info = evecs_component_of(keeper->world, heir.id);
    return evecs__migrations_of(keeper->world, keeper->starting) ||
           (info && (evecs__migrations_of(keeper->world, heir.mod) ||
                     (evecs_flat_type_of(info) && evecs_flat_type_of(info)->depth > 1)));
}

static bool migrate(Keeper *keeper) {
    for (Batch *batch = keeper->batches; batch < arrend(keeper->batches); batch++) {
        if (!has_any_migration(keeper, batch) || evecs__migrate_batch(keeper, batch)) continue;
        if (!is_host(keeper->starting)) return false;
        batch->shelved = true;
    }
    return true;
}

static bool has_component(const evecs_handover *change, evecs_id id) {
    for (size_t i = 0; i < change->component_count; i++)
        if (change->components[i] == id) return true;
    return false;
}

// Other mods' data moves on before `finish`, so an undo must put back only what this mod touched.
static void forget_untouched(Keeper *keeper, const evecs_handover *change) {
    Before *before = shgetp(keeper->befores, change->mod);
    Batch *untouched = NULL;
    for (size_t i = arrlenu(before->batches); i--;) {
        const Batch *batch = &keeper->batches[i];
        evecs_id heir = evecs_heir_of(keeper->world, batch->shelf->name, 0).id;
        // A live one names what the mod has lost or renamed.
        if (!batch->transient && (batch->migrated || batch->live || has_component(change, heir)))
            continue;
        arrput(untouched, before->batches[i]);
        arrdel(before->batches, i);
    }
    evecs__free_batches(untouched);
}

static bool may_start(const Keeper *keeper, const evecs_handover *change) {
    evecs_world *world = keeper->world;
    const Migration *all = evecs__migrations_of(world, change->mod);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (all[i].desc.component && !has_component(change, all[i].desc.component))
            return !evecs_report(world, EVECS_INVALID,
                                 "cannot migrate %s, which is not this mod's own",
                                 evecs_component_of(world, all[i].desc.component)->full_name);
    if (!evecs__is_too_old(world, keeper->mods, change->mod)) return true;
    return !evecs_report(
        world, EVECS_FAILED,
        "%s %s cannot start, since this world's data has been migrated for %s or later",
        change->mod, evecs_mod_named(world, change->mod).version,
        text_in(evecs__record_in(world, keeper->mods, change->mod), "migrated"));
}

static bool prepare(evecs_world *world, const evecs_handover *change, void *user) {
    Keeper *keeper = user;
    const char *mod = keeper->starting = change->mod;
    if (change->previous_version && !json_object_get(keeper->mods, mod))
        evecs__json_put(keeper->mods, mod,
                        PACK("{s:o}", "version", evecs_json_text(change->previous_version)));
    if (!may_start(keeper, change)) return false;
    bool migrating = evecs__must_migrate(world, keeper->mods, mod);
    evecs__gather(keeper, change, migrating);
    // It may yet be turned back, by a migration of its own or of a mod that it needs.
    bool first = !is_host(mod) && shfind(keeper->befores, mod) < 0;
    bool remembers = first && (migrating || renames(keeper, change));
    if (remembers && !migrating) {
        drop_batches(keeper);
        evecs__gather(keeper, change, true);
    }
    const char *version = text_in(json_object_get(keeper->mods, mod), "version");
    bool renews = first && (!version || strcmp(version, evecs_mod_named(world, mod).version) != 0);
    if (remembers || renews) remember_before(keeper, change, remembers);
    if (migrate(keeper)) {
        if (remembers) forget_untouched(keeper, change);
        return true;
    }
    if (remembers || renews) evecs__forget_before(keeper, mod);
    drop_batches(keeper);
    return false;
}

static void renew_record(Keeper *keeper, evecs_mod_info mod) {
    const Migration *all = evecs__migrations_of(keeper->world, mod.name);
    const char *migrated =
        text_in(evecs__record_in(keeper->world, keeper->mods, mod.name), "migrated");
    if (all && version_is_older(migrated, arrlast(all).below)) migrated = arrlast(all).below;
    evecs__json_put(
        keeper->mods, mod.name,
        PACK("{s:o, s:s*}", "version", evecs_json_text(mod.version), "migrated", migrated));
    for (const char *const *former = mod.formerly; *former; former++)
        if (!evecs_mod_named(keeper->world, *former).name) json_object_del(keeper->mods, *former);
}

void evecs__report_orphans(Keeper *keeper) {
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        Shelf *shelf = keeper->shelves[i].value;
        if (!shelf->unreported) continue;
        shelf->unreported = false;
        Prefix mod = prefix_of(shelf->name);
        if (shelf->stocked && strchr(shelf->name, ':') &&
            evecs_mod_named(keeper->world, mod.text).name && (shelf->holder || shelf->queue.events))
            evecs_report(keeper->world, EVECS_WARNING, "%s no longer has %s, whose values are kept",
                         mod.text, shelf->name);
    }
}

static void tell_sections(const Keeper *keeper, const char *mod) {
    for (size_t i = 0; i < arrlenu(keeper->sections); i++) {
        const evecs_save_section *section = &keeper->sections[i];
        if (section->started) section->started(keeper->world, mod, section->user);
    }
}

static void apply(evecs_world *world, const evecs_handover *change, void *user) {
    Keeper *keeper = user;
    if (!is_host(change->mod)) renew_record(keeper, evecs_mod_named(world, change->mod));
    evecs__place(keeper, keeper->batches);
    evecs__note_copies(keeper, change->mod);
    drop_batches(keeper);
    json_object_del(keeper->waiting, change->mod);
    if (!keeper->waiting) evecs__report_orphans(keeper);
    if (!is_host(change->mod) && shfind(keeper->befores, change->mod) < 0)
        tell_sections(keeper, change->mod);
}

// What a system saw before a migration is not in a save, so it counts for nothing after a reload.
static void forget_what_was_seen(evecs_world *world, const Before *before) {
    for (size_t i = 0; i < arrlenu(before->declared); i++)
        evecs_seen_forget(world, before->declared[i].id);
    for (const Batch *batch = before->batches; batch < arrend(before->batches); batch++)
        evecs_seen_forget(world, evecs_heir_of(world, batch->shelf->name, 0).id);
}

static bool finish(evecs_world *world, const char *mod, void *user) {
    Keeper *keeper = user;
    const Before *before = shgetp_null(keeper->befores, mod);
    if (!before) return true;
    const char *from = text_in(evecs__record_in(world, before->records, mod), "version");
    if (from && !evecs__migrate_rest(world, mod, from)) return false;
    if (evecs__must_migrate(world, before->records, mod)) forget_what_was_seen(world, before);
    evecs__forget_before(keeper, mod);
    tell_sections(keeper, mod);
    return true;
}

// Its own are on shelves by now. One that it declared again is live, with what moved over to it.
static void clear_component(Keeper *keeper, const evecs_component_info *info) {
    Shelf *shelf = evecs__shelf(keeper, info->full_name);
    evecs__clear_shelf(keeper, shelf);
    if (!evecs_component_of(keeper->world, info->id)) return;
    evecs__remove_everywhere(keeper->world, info->id);
    evecs_queue_put(keeper->world, &(evecs_queue_state){.component = info->id});
    evecs__clear_aside(&shelf->aside);
    evecs__clear_aside(&shelf->aside_in_queue);
}

// What a later mod remembers of a component that both declared is newer than this undo leaves it.
static void overrule(Before *later, const evecs_component_info *info) {
    Batch *outdated = NULL;
    for (size_t i = arrlenu(later->batches); i--;) {
        if (strcmp(later->batches[i].shelf->name, info->full_name) != 0) continue;
        arrput(outdated, later->batches[i]);
        arrdel(later->batches, i);
    }
    evecs__free_batches(outdated);
    for (size_t i = arrlenu(later->declared); i--;)
        if (later->declared[i].id == info->id) arrdel(later->declared, i);
}

static void undo(evecs_world *world, const char *mod, void *user) {
    Keeper *keeper = user;
    const Before *before = shgetp_null(keeper->befores, mod);
    if (!before) return;
    for (size_t i = 0; i < arrlenu(before->declared); i++) {
        clear_component(keeper, &before->declared[i]);
        for (size_t k = 0; k < shlenu(keeper->befores); k++)
            if (keeper->befores[k].number > before->number)
                overrule(&keeper->befores[k], &before->declared[i]);
    }
    for (Batch *batch = before->batches; batch < arrend(before->batches); batch++) {
        evecs_id heir = evecs_heir_of(world, batch->shelf->name, 0).id;
        batch->live = evecs_component_of(world, heir) ? heir : 0;
        batch->copied = batch->shelved = true;
        for (size_t i = arrlenu(batch->values); i--;) {
            if (evecs_alive(world, batch->values[i].key)) continue;
            evecs_free(batch->values[i].value);
            arrdel(batch->values, i);
        }
        if (batch->has_queue) evecs__free_queue(&batch->shelf->queue);
    }
    evecs__place(keeper, before->batches);
    for (size_t i = 0; i < arrlenu(before->batches); i++) before->batches[i].shelf->tried = 0;
    json_object_del(keeper->mods, mod);
    json_object_update(keeper->mods, before->records);
    evecs__forget_before(keeper, mod);
}

evecs_keeper evecs__keeper_hooks(Keeper *keeper) {
    return (evecs_keeper){prepare,
                          apply,
                          finish,
                          undo,
                          keeper,
                          evecs__capture_kept,
                          evecs__restore_kept,
                          evecs__release_kept,
                          evecs__load_copy,
                          evecs__drop_aside};
}
