#include "history.h"

#include "files.h"
#include "game.h"
#include "story.h"
#include "tests/support/random.h"

#include <evecs/mods.h>

enum { SAVE_SLOTS = 2 };

static uint64_t seed, dice;
static Game live;
static const Edition *installed[AUTHORS];
static bool unloaded[AUTHORS];
static unsigned unseen; // a bit for each author whose files the live world has not looked at

static struct {
    bool used;
    Ledger ledger;
    evecs_copy *copy;
} slots[SAVE_SLOTS];

// ---- The folder.

static void install(int author, const Edition *edition) {
    if (edition) tell("install %s", TEXT("%s", summary_of(edition).chars));
    else if (installed[author]) tell("remove %s", mod_name(installed[author]));
    replace_mod("mods", installed[author], edition);
    installed[author] = edition;
    unseen |= 1U << author;
}

static void update_dependents(int author) {
    for (int other = 0; other < AUTHORS; other++)
        if (installed[other] && *installed[other]->required.name &&
            installed[other]->required.author == author)
            install(other, one_in(2) ? release_update(other, &dice) : release_fixed(other));
}

static void change_files(int author) {
    int kind = installed[author] && installed[author]->fault && one_in(2) ? 0 : roll(12);
    if (kind < 1) install(author, release_fixed(author));
    else if (kind < 6) install(author, release_update(author, &dice));
    else if (kind < 8) install(author, release_broken(author, &dice));
    else if (kind < 9) install(author, release_older(author, &dice));
    else if (kind < 10) install(author, release_renamed(author, &dice));
    else install(author, NULL);
    if (installed[author] && one_in(2)) update_dependents(author);
}

// ---- The live world.

// Whether the edition can fail for no reason: its code and its data are sound, and it shares
// neither a layout nor a constraint on order.
static bool must_run(const Edition *edition) {
    if ((edition->fault && edition->fault != SETUP_FAILS) || *edition->required.name ||
        *edition->after.name || edition->gambles || unloaded[edition->author] ||
        edition->version < live.ledger.books[edition->author].least_version)
        return false;
    for (int author = 0; author < AUTHORS; author++) {
        const Edition *other = running_edition(&live, author);
        if (other && other->native && *other->required.name) return false;
    }
    return true;
}

// A bit for each author whose files run.
static unsigned up_to_date(void) {
    unsigned authors = 0;
    for (int author = 0; author < AUTHORS; author++)
        if (installed[author] && installed[author] == running_edition(&live, author))
            authors |= 1U << author;
    return authors;
}

// Reloads by name if `by_name`, and else follows the files, of which only this author's changed.
static void reload(int author, bool by_name) {
    const Edition *old = running_edition(&live, author), *edition = installed[author];
    if (by_name) unloaded[author] = false;
    bool expected = edition && must_run(edition);
    bool checked = old && edition && !expected;
    unsigned before = up_to_date();
    if (checked) save_game(&live, "before.json");
    tell("%s", by_name ? TEXT("reload %s", mod_name(edition)) : "refresh");
    live.changing = true;
    evecs_status status =
        by_name ? evecs_mods_reload(live.world, mod_name(edition)) : evecs_mods_refresh(live.world);
    live.changing = false;
    const Edition *now = running_edition(&live, author);
    require(!expected || now == edition, "%s does not run", mod_name(edition));
    // New files may let in another mod's update that was held up, as a fresh start would.
    if (old != edition && up_to_date() & ~before) return;
    if (checked && now != edition && !strcmp(mod_name(old), mod_name(edition))) {
        require(status != EVECS_OK || !by_name, "a reload that failed says that it succeeded");
        require(now == old, "a reload that failed has stopped %s", mod_name(old));
        save_game(&live, "after.json");
        // Values that were converted and converted back are new to their readers.
        if (edition->fault == MIGRATION_FAILS) drop_seen("before.json"), drop_seen("after.json");
        require_same_files("before.json", "after.json", "a reload that fails changes nothing");
    }
}

static void follow_files(void) {
    if (!live.world) {
        tell("start");
        open_game(&live, "live", "mods", seed);
        evecs_step(live.world, 0);
    } else if (__builtin_popcount(unseen) == 1) {
        reload(__builtin_ctz(unseen), false);
    } else if (unseen) {
        tell("refresh");
        live.changing = true;
        evecs_mods_refresh(live.world);
        live.changing = false;
    } else {
        return;
    }
    unseen = 0;
    audit_game(&live);
}

static void unload(int author) {
    const Edition *edition = running_edition(&live, author);
    if (!edition) return;
    tell("unload %s", mod_name(edition));
    unloaded[author] = true;
    unload_mod(&live, edition);
}

static void save(int slot) {
    tell("save %d", slot);
    evecs_capture(live.world, &slots[slot].copy);
    save_game(&live, TEXT("%d.json", slot));
    slots[slot].used = true;
    slots[slot].ledger = live.ledger;
}

static void load(int slot) {
    if (!slots[slot].used) save(slot);
    save_copy(slots[slot].copy, "copy.json");
    require_same_files(TEXT("%d.json", slot), "copy.json", "a copy saves as its world did");
    bool from_copy = one_in(2);
    tell("%s %d", from_copy ? "restore" : "load", slot);
    if (from_copy) restore_game(&live, slots[slot].copy, &slots[slot].ledger);
    else load_game(&live, TEXT("%d.json", slot), &slots[slot].ledger);
    audit_game(&live);
}

// ---- Rollbacks.

static void play_twice(void) {
    tell("play, roll back and play again");
    evecs_copy *copy = NULL;
    Ledger ledger = live.ledger;
    evecs_capture(live.world, &copy);
    save_game(&live, "captured.json");
    for (int run = 0; run < 2; run++) {
        play(&live, dice);
        play(&live, ~dice);
        save_game(&live, TEXT("run %d.json", run));
        if (run) break;
        require(evecs_copy_fits(live.world, copy), "a copy does not fit after mere play");
        restore_game(&live, copy, &ledger);
        save_game(&live, "restored.json");
        require_same_files("captured.json", "restored.json", "a restore gives what was captured");
    }
    require_same_files("run 0.json", "run 1.json", "running on from a copy equals the first run");
    evecs_copy_free(copy);
}

// ---- The first promise.

static void note_if_unloaded(const evecs_mod_listing *mod, void *user) {
    (void)user;
    for (int author = 0; author < AUTHORS; author++)
        if (installed[author] && !strcmp(mod->name, mod_name(installed[author])))
            unloaded[author] = mod->state == EVECS_MOD_UNLOADED;
}

// The new world gets the code that the live one runs, which after a failed reload is older than the
// files.
static void compare_with_restart(void) {
    tell("compare with a restart");
    evecs_mods_list(live.world, note_if_unloaded, NULL);
    make_empty_folder("same mods");
    for (int author = 0; author < AUTHORS; author++) {
        const Edition *running = running_edition(&live, author);
        replace_mod("same mods", NULL, running ? running : installed[author]);
    }
    save_game(&live, "shared.json");
    Game restarted;
    open_game(&restarted, "restarted", "same mods", one_in(2) ? seed : ~seed);
    for (int author = 0; author < AUTHORS; author++)
        if (installed[author] && unloaded[author]) unload_mod(&restarted, installed[author]);
    load_game(&restarted, "shared.json", &live.ledger);
    audit_game(&restarted);
    for (int round = 1 + roll(2); round; round--) {
        uint64_t shared_dice = (uint64_t)roll(INT32_MAX);
        play(&live, shared_dice);
        play(&restarted, shared_dice);
    }
    audit_game(&restarted);
    save_game(&live, "live.json");
    save_game(&restarted, "restart.json");
    require_same_files("live.json", "restart.json", "live equals restart");
    evecs_world_free(restarted.world);
}

// ---- Steps.

static void take_step(void) {
    int kind = roll(20), author = roll(AUTHORS);
    if (kind < 9) {
        change_files(author);
        if (!one_in(4)) follow_files();
        return;
    }
    // A load may meet files that have changed since their code began to run.
    if (kind == 9 && live.world) load(roll(SAVE_SLOTS));
    follow_files();
    if (kind == 10) save(roll(SAVE_SLOTS));
    else if (kind == 11 && one_in(3)) unload(author);
    else if ((kind == 11 || kind == 12) && installed[author]) reload(author, true);
    else if (kind == 13 || kind == 14) compare_with_restart();
    else if (kind > 17) play_twice();
    else if (kind > 14) play(&live, dice);
    audit_game(&live);
}

// Every mod comes back, so that all that was ever stored is audited.
static void end_history(void) {
    follow_files();
    for (int author = AUTHORS; author--;) {
        if (!latest_edition(author)) continue;
        install(author, release_independent(author));
        follow_files();
        if (running_edition(&live, author) != installed[author]) reload(author, true);
        require(running_edition(&live, author) == installed[author], "%s does not come back",
                mod_name(installed[author]));
    }
    audit_game(&live);
    compare_with_restart();
    audit_game(&live);
    evecs_world_free(live.world);
    for (int slot = 0; slot < SAVE_SLOTS; slot++) {
        if (!slots[slot].used) continue;
        save_copy(slots[slot].copy, "copy.json");
        require_same_files(TEXT("%d.json", slot), "copy.json", "a copy outlives its world");
        evecs_copy_free(slots[slot].copy);
    }
}

void play_history(const History *history) {
    seed = history->seed;
    make_empty_folder("mods");
    for (int step = 0; step < STEPS; step++) {
        dice = seed * 1000 + (uint64_t)step;
        if (history->skipped[step]) continue;
        if (step >= AUTHORS) take_step();
        else if (!one_in(4))
            install(step, one_in(6) ? release_broken(step, &dice) : release_update(step, &dice));
    }
    dice = ~seed;
    end_history();
}
