// Loading a mod as a transaction, and unloading one.
#include "listeners/world.h"

static void suspend(evecs_world *world, Mod *mod) {
    mod->suspended = true;
    world->mods.names.version++;
    evecs__apply_disables(world, mod, false);
    FOR_RULES(rule, &mod->rules) evecs__withdraw(world, rule);
}

static void resume(evecs_world *world, Mod *mod) {
    mod->suspended = false;
    FOR_RULES(rule, &mod->rules) evecs__enrol(world, rule);
    evecs__apply_disables(world, mod, true);
}

// The mod has been suspended.
static void remove_rules(evecs_world *world, Mod *mod) {
    mod->unloaded = true;
    evecs__clear_doubt(&world->mods, mod);
    FOR_RULES(rule, &mod->rules) evecs__rule_remove(world, rule);
    evecs__remove_observers_of(world, mod);
    unsettle(&world->store);
}

static void unseat(Mods *mods, const Mod *mod) {
    size_t index = evecs__mods_before(mods, mod->seat);
    while (mods->loaded[index] != mod) index++;
    arrdel(mods->loaded, index);
}

static evecs_status check_desc(evecs_world *world, const evecs_mod_desc *desc) {
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, "load a mod");
    if (!status) status = evecs__check_name(core, desc->name, "a mod");
    if (status) return status;
    if (strchr(desc->name, ':') || !strcmp(desc->name, "host"))
        return evecs__error(core, EVECS_INVALID,
                            "a mod cannot be named 'host', or with a ':': '%s'", desc->name);
    if (!desc->load)
        return evecs__error(core, EVECS_INVALID, "mod %s needs a `load` callback", desc->name);
    return EVECS_OK;
}

void evecs__note_load_error(Mods *mods, const evecs_error *error) {
    if (!mods->loading || error->status == EVECS_WARNING || mods->first_error.status) return;
    mods->first_error.status = error->status;
    mods->first_error.message = evecs_strdup(error->message);
}

static void ask_for_mods(const evecs_world *world, char **names) {
    for (; *names; names++) evecs_mod_named(world, *names);
}

// Returns the first error, whose message is the caller's to free. Later ones are mostly its echoes.
static evecs_error run_load(evecs_world *world, Mod *old, Mod *mod, Handover *change) {
    Mods *mods = &world->mods;
    Core *core = &world->store.core;
    mods->loading = mod;
    mods->in_the_way = NULL;
    evecs__memo_clear(&core->repeats);
    evecs__set_mode(&world->store, MODE_LOADING);
    if (old) evecs__lift_layers(world, old);
    ask_for_mods(world, mod->depends);
    ask_for_mods(world, mod->optional_depends);
    bool ready = mod->desc.load(world, mod->desc.user) && !mods->first_error.status &&
                 evecs__prepare_handover(world, old, mod, change);
    if (!ready && !mods->first_error.status) {
        uint32_t caught = core->caught_depth;
        core->caught_depth = 0;
        evecs__error(core, EVECS_FAILED, "its load function returned false");
        core->caught_depth = caught;
    }
    evecs_error first = mods->first_error;
    // The keeper is ready for the change, so a stray error of its own cannot stop that.
    if (ready) evecs_free((char *)first.message);
    mods->first_error = (evecs_error){0};
    evecs__set_mode(&world->store, 0);
    mods->loading = NULL;
    return ready ? (evecs_error){0} : first;
}

static void take_back(evecs_world *world, Mod *old, Mod *mod) {
    suspend(world, mod);
    remove_rules(world, mod);
    shput(world->mods.by_name, mod->name, old);
    if (old) old->suspended = false;
    evecs__strip_touched(world);
    while (arrlenu(mod->claims)) evecs__drop_claim(world, arrlast(mod->claims));
    evecs__flush(world);
    evecs__undo_revisions(world);
    evecs__rebuild_touched(world);
    evecs__put_unclaimed_away(world);
    evecs__flush(world);
    if (old) resume(world, old);
    evecs__mod_let_go(world, mod);
}

static void reserve_seats(evecs_world *world, char **names) {
    for (; *names; names++) {
        const Mod *mod = evecs__mod_named(world, *names);
        if (mod) shgetp(world->mods.by_name, *names)->seat = mod->seat;
    }
}

static void take_over(evecs_world *world, Mod *old, Mod *mod, Handover *change) {
    Mods *mods = &world->mods;
    evecs__outdate_copies(world);
    if (old) {
        evecs__stow_readers(world, old);
        evecs__stow_sights(world, old);
        unseat(mods, old);
        remove_rules(world, old);
    }
    size_t index = evecs__mods_before(mods, mod->seat);
    arrinsert(mods->loaded, index, mod);
    reserve_seats(world, mod->depends);
    reserve_seats(world, mod->optional_depends);
    evecs__count_unnamed_readers(mod);
    evecs__note_arrival(world, mod, old);
    if (mod->arriving) evecs__resume_readers(world, mod);
    else evecs__settle_readers(world, mod);
    evecs__make_handover(world, old, mod, change);
    while (arrlenu(mod->entangled)) evecs__doubt(mods, arrpop(mod->entangled), DIFFERS);
    evecs__mod_let_go(world, old);
    evecs__retry_setups(world);
}

static bool any_after(const evecs_world *world, const char *const *names, const evecs_seat *seat) {
    for (; names && *names; names++)
        if (evecs__mod_named(world, *names) != evecs__mod_before(world, *names, seat)) return true;
    return false;
}

static const evecs_seat *usual_seat(evecs_world *world, const evecs_mod_desc *desc) {
    ptrdiff_t found = shfind(world->mods.by_name, desc->name);
    if (found < 0) return evecs_seat_after(world, NULL);
    const Mod *old = world->mods.by_name[found].value;
    const evecs_seat *last = old ? old->seat : world->mods.by_name[found].seat;
    return last && !any_after(world, desc->depends, last) ? last : evecs_seat_after(world, NULL);
}

static evecs_error load(evecs_world *world, const evecs_mod_desc *desc) {
    Mod *old = evecs__mod_named(world, desc->name);
    const evecs_seat *seat = desc->seat ? desc->seat : usual_seat(world, desc);
    evecs__catch_up_to(world, seat, old);
    // That may have restarted it or stopped it.
    old = evecs__mod_named(world, desc->name);
    Mod *mod = evecs__new_mod(world, desc);
    mod->seat = seat;
    Handover change = {0};
    hold(&world->store);
    if (old) suspend(world, old);
    evecs_error failure = run_load(world, old, mod, &change);
    if (failure.status) take_back(world, old, mod);
    else take_over(world, old, mod, &change);
    evecs__free_handover(&change);
    let_go(&world->store);
    return failure;
}

// Ends the change, in which the mod's last migrations run and may yet stop it.
static evecs_error see_through(evecs_world *world, Mod *mod) {
    Mods *mods = &world->mods;
    mods->awaited = mod ? mod->name : NULL;
    evecs_mod_changes_end(world);
    evecs_error failure = mods->awaited_failure;
    mods->awaited = NULL;
    mods->awaited_failure = (evecs_error){0};
    return failure;
}

evecs_status evecs_mod_load(evecs_world *world, const evecs_mod_desc *desc) {
    Core *core = &world->store.core;
    if (!core->mode) world->mods.in_the_way = NULL;
    if (!desc) return evecs__error(core, EVECS_INVALID, "a mod needs a description");
    evecs_status status = check_desc(world, desc);
    if (status) {
        if (desc->release) evecs_watch(world, desc->release, desc->user);
        return status;
    }
    evecs_mod_changes_begin(world);
    evecs_error failure = load(world, desc);
    const char *in_the_way = failure.status ? world->mods.in_the_way : NULL;
    if (failure.status || world->mods.changing > 1) evecs_mod_changes_end(world);
    else failure = see_through(world, evecs__mod_named(world, desc->name));
    world->mods.in_the_way = in_the_way;
    if (failure.status) evecs__note_error(core, failure.status, failure.message);
    evecs_free((char *)failure.message);
    return failure.status ? EVECS_FAILED : EVECS_OK;
}

const char *evecs_mod_in_the_way(const evecs_world *world) { return world->mods.in_the_way; }

static void unload_mod(evecs_world *world, Mod *mod) {
    Mods *mods = &world->mods;
    evecs__outdate_copies(world);
    unseat(mods, mod);
    shput(mods->by_name, mod->name, NULL);
    evecs__stow_readers(world, mod);
    evecs__stow_sights(world, mod);
    suspend(world, mod);
    remove_rules(world, mod);
    mod->leaving = true;
    arrput(mods->leaving, mod);
    evecs__mod_let_go(world, mod);
    mods->behind = true;
    evecs__retry_setups(world);
}

void evecs__stop_mod(evecs_world *world, Mod *mod) {
    Mods *mods = &world->mods;
    char *reason = evecs_strdup(world->store.core.error.message);
    if (mods->awaited && !strcmp(mods->awaited, mod->name) && !mods->awaited_failure.status)
        mods->awaited_failure =
            (evecs_error){.status = EVECS_FAILED, .message = evecs_strdup(reason)};
    unload_mod(world, mod);
    hold(&world->store);
    if (mod->desc.stopped) mod->desc.stopped(world, reason, mod->desc.user);
    let_go(&world->store);
    evecs_free(reason);
}

evecs_status evecs_mod_unload(evecs_world *world, const char *name) {
    const Core *core = &world->store.core;
    if (core->mode) return evecs__refuse(core, "unload a mod");
    Mod *mod = evecs__mod_named(world, name);
    if (!mod || mod == world->mods.loaded[0])
        return evecs__error(core, EVECS_UNKNOWN, "no mod named '%.300s' is loaded",
                            name ? name : "");
    evecs_mod_changes_begin(world);
    evecs__drop_predecessor(world, mod);
    unload_mod(world, mod);
    evecs_mod_changes_end(world);
    return EVECS_OK;
}

void evecs__unload_all(evecs_world *world) {
    Mods *mods = &world->mods;
    for (size_t i = arrlenu(mods->loaded); i--;) {
        suspend(world, mods->loaded[i]);
        remove_rules(world, mods->loaded[i]);
        evecs__drop_predecessor(world, mods->loaded[i]);
    }
    for (size_t i = 0; i < arrlenu(mods->leaving); i++)
        evecs__drop_predecessor(world, mods->leaving[i]);
    evecs__free_removed_rules(world);
    // The host is held until the end, so that it stays the current mod.
    for (size_t i = 1; i < arrlenu(mods->loaded); i++) evecs__mod_let_go(world, mods->loaded[i]);
}
