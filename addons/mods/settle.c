// Decides which mods load, reload, move and unload, until nothing is left to do.
#include "loader.h"

#include "settings.h"

static void note_failure(mod_loader *loader, found_mod *mod, const mod_code *code) {
    evecs__mods_note_failure(loader, mod, code, evecs_last_error(loader->world).message);
}

// The mods that are skipped for want of this one say how it fares.
static void wake_skipped(mod_loader *loader, const found_mod *absent) {
    if (mod_named(loader, absent->name) != absent) return;
    for (found_mod *mod = next_on_agenda(loader, WAITING, 0); mod;
         mod = next_on_agenda(loader, WAITING, mod->index + 1))
        if (mod->trouble.where == IN_DEPENDENCIES &&
            evecs__manifest_depends_on(mod->manifest, absent->name))
            evecs__mods_wake(loader, mod);
}

// Reports a cause once for each state of the mod's files.
static void turn_away(mod_loader *loader, found_mod *mod, obstacle cause, bool stale) {
    bool news = stale || !mod->trouble.text || strcmp(mod->trouble.text, cause.text) != 0;
    evecs__mods_set_trouble(loader, mod, cause);
    if (!news) return;
    if (cause.where == IN_COPY) {
        evecs_report(loader->world, EVECS_WARNING, "mod %s is there twice: %s", mod->name,
                     cause.text);
        return;
    }
    const char *outcome = running_from(loader, mod)        ? "was not reloaded"
                          : cause.where == IN_DEPENDENCIES ? "is skipped"
                                                           : "failed to load";
    evecs_report(loader->world, cause.status, "mod %s %s: %s", mod->name, outcome, cause.text);
    loader->failures++;
    wake_skipped(loader, mod);
}

static void keep_for_return(mod_loader *loader, mod_code *code) {
    if (!code) return;
    code->holds++;
    arrput(loader->replaced, code);
}

static bool has_same_settings(const mod_loader *loader, const mod_code *code) {
    json_t *values =
        evecs__settings_merge(code->manifest, json_object_get(loader->overrides, code->mod.name));
    bool same = values == code->values || json_equal(values, code->values);
    json_decref(values);
    return same;
}

// Compiled code that declared a component's old layout makes way if it is to be replaced anyway.
// Returns whether the mod loaded then. If not, that code is back.
static bool load_past_old_layout(mod_loader *loader, found_mod *mod, mod_code *code) {
    found_mod *other = evecs__mods_in_the_way_of(loader, mod);
    mod_code *old = other ? running_from(loader, other) : NULL;
    uint64_t stamp = old ? evecs__watch_survey(loader, other->folder)->stamp : 0;
    if (!old || (stamp == old->stamp && has_same_settings(loader, old))) return false;
    evecs_report(loader->world, EVECS_WARNING, "%s has changed too, so %s is tried without it",
                 other->name, mod->name);
    keep_for_return(loader, old);
    evecs__mods_unload(loader, other->name);
    bool loaded = evecs__mods_start(loader, code, mod->seat);
    if (!loaded) note_failure(loader, mod, code);
    loaded = loaded || load_past_old_layout(loader, mod, code);
    if (loaded || !evecs__mods_start(loader, old, old->seat)) {
        if (stamp != other->stamp) evecs__mods_reread(loader, other);
        other->stale = true;
        evecs__mods_review(loader, other);
    }
    return loaded;
}

static void load(mod_loader *loader, found_mod *mod, const evecs_language *language) {
    mod_code *old = running_from(loader, mod);
    keep_for_return(loader, old);
    size_t seen_from = old && old->seat != mod->seat ? 0 : mod->index + 1;
    json_t *overrides = json_object_get(loader->overrides, mod->name);
    evecs__warn_of_overrides(loader->world, loader->settings_path, mod->manifest, overrides);
    mod_code *code =
        evecs__code_new(loader->world, language, mod->folder, mod->manifest, overrides);
    code->stamp = mod->stamp;
    evecs__mods_read_sources(code, evecs__watch_latest(loader, mod->folder)->sources);
    bool loaded = evecs__mods_start(loader, code, mod->seat);
    if (!loaded) note_failure(loader, mod, code);
    if (loaded || load_past_old_layout(loader, mod, code)) {
        evecs__mods_set_trouble(loader, mod, (obstacle){0});
        evecs__mods_wake_for(loader, mod->name, seen_from);
    } else {
        loader->failures++;
        wake_skipped(loader, mod);
    }
    evecs__code_let_go(code);
}

// Older code than its files' may have been stopped by an update that has since been turned back.
static void fall_back(mod_loader *loader, found_mod *mod) {
    for (size_t i = arrlenu(loader->stopped); i--;) {
        mod_code *code = loader->stopped[i];
        if (strcmp(code->mod.name, mod->name) != 0 || code->stamp == mod->stamp) continue;
        char *unmet = evecs__mods_unmet_dependency(loader, code->manifest);
        if (!unmet && evecs__mods_start(loader, code, mod->seat))
            evecs__mods_wake_for(loader, mod->name, mod->index + 1);
        arrfree(unmet);
        return;
    }
}

static void try_files(mod_loader *loader, found_mod *mod) {
    mod->tries = mod->settle == loader->settles ? mod->tries + 1 : 1;
    mod->settle = loader->settles;
    const evecs_language *language = evecs__mods_language_of(loader, mod->folder, NULL);
    obstacle cause = evecs__mods_obstacle_to(loader, mod, language);
    if (cause.text) turn_away(loader, mod, cause, mod->stale);
    else load(loader, mod, language);
    if (!mod->bar.text && mod_named(loader, mod->name) == mod && !running_from(loader, mod))
        fall_back(loader, mod);
    mod->stale = mod->woken = false;
    evecs__mods_review(loader, mod);
}

// In a new seat, or with a dependency's new files. If that fails, so would a fresh start.
static void start_again(mod_loader *loader, found_mod *mod) {
    mod_code *code = running_from(loader, mod);
    code->holds++; // the engine may stop it first, as it catches up
    if (!evecs__mods_start(loader, code, mod->seat)) {
        note_failure(loader, mod, code);
        if (running_from(loader, mod)) evecs__mods_unload(loader, mod->name);
        loader->failures++;
    }
    evecs__code_let_go(code);
    evecs__mods_wake_for(loader, mod->name, 0);
}

static void unload_those_gone(mod_loader *loader) {
    // Backwards, since removing an entry moves the last one into its place.
    for (size_t i = shlenu(loader->running); i-- > 0;) {
        if (mod_named(loader, loader->running[i].key)) continue;
        char *name = evecs_strdup(loader->running[i].key);
        evecs__mods_unload(loader, name);
        evecs__mods_wake_for(loader, name, 0);
        evecs_free(name);
    }
}

// Deals with one running mod that is barred, and returns whether there was one. An update that
// would close a cycle is refused first, so that the others in the cycle run on.
static bool enforce_bars(mod_loader *loader) {
    found_mod *trapped = NULL;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        const mod_code *code = mod->bar.text ? running_from(loader, mod) : NULL;
        if (!code) continue;
        trapped = mod;
        if (evecs__manifest_same_relations(mod->placed_by, code->manifest)) continue;
        try_files(loader, mod);
        return true;
    }
    if (!trapped) return false;
    evecs__mods_unload(loader, trapped->name);
    evecs__mods_wake_for(loader, trapped->name, trapped->index + 1);
    trapped->stale = true;
    return true;
}

static void arrange(mod_loader *loader) {
    do {
        evecs__mods_order(loader);
        loader->unordered = false;
        unload_those_gone(loader);
    } while (enforce_bars(loader) || loader->unordered);
    evecs__mods_seat(loader);
}

static void wake_those_held_up(mod_loader *loader) {
    for (found_mod *mod = next_on_agenda(loader, WAITING, 0); mod;
         mod = next_on_agenda(loader, WAITING, mod->index + 1)) {
        const found_mod *other = evecs__mods_in_the_way_of(loader, mod);
        if (other && other->stale) evecs__mods_wake(loader, mod);
    }
}

static bool has_work(const mod_loader *loader) {
    return loader->unordered || next_on_agenda(loader, DUE, 0);
}

static void do_next(mod_loader *loader) {
    found_mod *mod = next_on_agenda(loader, DUE, 0);
    if (mod) evecs__mods_follow(loader, mod);
    if (!mod || loader->unordered) arrange(loader);
    else if (is_to_be_tried(mod)) try_files(loader, mod);
    else if (!mod->held) start_again(loader, mod);
}

static int by_seat(const void *left, const void *right) {
    const mod_code *a = *(mod_code *const *)left, *b = *(mod_code *const *)right;
    return (a->seat->rank > b->seat->rank) - (a->seat->rank < b->seat->rank);
}

// An update that fails at the end of a change takes along the updates that counted on it. Their old
// versions come back, as does its own if they were in its way.
static void bring_back_replaced(mod_loader *loader) {
    size_t count = arrlenu(loader->replaced);
    evecs_sort(loader->replaced, count, sizeof(mod_code *), by_seat);
    for (size_t i = 0; i < count; i++) {
        mod_code *code = loader->replaced[i];
        const found_mod *mod = mod_named(loader, code->mod.name);
        if (!mod || mod->held || mod->bar.text || running_from(loader, mod)) continue;
        char *unmet = evecs__mods_unmet_dependency(loader, code->manifest);
        if (!unmet && evecs__mods_restart(loader, code))
            evecs__mods_wake_for(loader, mod->name, mod->index + 1);
        arrfree(unmet);
    }
}

static void forget(mod_code ***codes) {
    while (arrlenu(*codes)) evecs__code_let_go(arrpop(*codes));
    arrfree(*codes);
}

bool evecs__mods_settle(mod_loader *loader) {
    uint64_t failures = loader->failures;
    loader->settling = true;
    wake_those_held_up(loader);
    evecs_mod_changes_begin(loader->world);
    for (bool stopped = false; stopped || has_work(loader) || loader->overrides_unchecked;) {
        if (stopped) bring_back_replaced(loader);
        size_t stops = arrlenu(loader->stopped);
        forget(&loader->replaced);
        if (loader->unordered) arrange(loader);
        if (loader->overrides_unchecked) evecs__mods_warn_of_absent_mods(loader);
        loader->overrides_unchecked = false;
        while (has_work(loader)) do_next(loader);
        // This restarts mods and runs their migrations, and so may stop some.
        uint64_t so_far = loader->failures;
        evecs_mod_changes_settle(loader->world);
        stopped = loader->failures != so_far || arrlenu(loader->stopped) != stops;
    }
    evecs_mod_changes_end(loader->world);
    forget(&loader->replaced);
    forget(&loader->stopped);
    loader->settling = false;
    loader->settles++;
    return loader->failures == failures;
}

// The engine would stop them too, but as a failure, and in a callback only before the next tick.
static void unload_dependents(mod_loader *loader, const found_mod *absent) {
    for (size_t i = absent->index + 1; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        evecs__mods_follow(loader, mod);
        const mod_code *code = running_from(loader, mod);
        char *unmet = code ? evecs__mods_unmet_dependency(loader, code->manifest) : NULL;
        if (!unmet) continue;
        evecs__mods_unload(loader, mod->name);
        evecs__mods_set_trouble(loader, mod, unmet_obstacle(unmet));
        evecs__mods_wake_for(loader, mod->name, mod->index + 1);
    }
}

evecs_status evecs__mods_hold(mod_loader *loader, found_mod *mod) {
    bool between_frames = !evecs_in_callback(loader->world);
    if (between_frames) evecs_mod_changes_begin(loader->world);
    evecs_status status =
        running_from(loader, mod) ? evecs__mods_unload(loader, mod->name) : EVECS_OK;
    if (!running_from(loader, mod)) {
        mod->held = true;
        evecs__mods_review(loader, mod);
        evecs__mods_wake_for(loader, mod->name, mod->index + 1);
        unload_dependents(loader, mod);
    }
    if (!between_frames) return status;
    evecs_mod_changes_end(loader->world);
    evecs__mods_settle(loader);
    return status;
}
