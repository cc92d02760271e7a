// Catching up after mods have come or gone: restarts, the keeper's last step, and start systems.
#include "listeners/world.h"

static void restart_mod(evecs_world *world, Mod *mod) {
    mod->holds++;
    mod->desc.restart(world, mod->desc.user);
    if (!mod->unloaded) evecs__stop_mod(world, mod);
    evecs__mod_let_go(world, mod);
    settle_if_due(&world->store);
}

// The earliest before that seat.
static Mod *next_doubtful(const Mods *mods, const evecs_seat *seat, const Mod *except) {
    size_t count = arrlenu(mods->doubtful);
    if (count && mods->doubtful[count - 1] == except) count--;
    Mod *mod = count ? mods->doubtful[count - 1] : NULL;
    return mod && (!seat || sits_before(mod->seat, seat)) ? mod : NULL;
}

static void turn_back(evecs_world *world, Mod *mod) {
    Store *store = &world->store;
    const evecs_keeper *keeper = &world->mods.keeper;
    bool quiet = store->quiet;
    hold(store);
    store->quiet = true;
    if (keeper->undo) keeper->undo(world, mod->name, keeper->user);
    evecs__flush(world);
    store->quiet = quiet;
    let_go(store);
    world->mods.new_claims = true;
    if (mod->predecessor) mod->predecessor->desc.restart(world, mod->predecessor->desc.user);
    evecs__drop_predecessor(world, mod);
    settle_if_due(store);
}

static void see_off(evecs_world *world) {
    Mods *mods = &world->mods;
    evecs__key_the_rest(world);
    while (arrlenu(mods->leaving)) {
        Mod *mod = arrpop(mods->leaving);
        evecs__hand_over(world, mod);
        if (mod->arriving) turn_back(world, mod);
        evecs__mod_left(mod);
    }
}

void evecs__catch_up_to(evecs_world *world, const evecs_seat *seat, const Mod *except) {
    for (;;) {
        see_off(world);
        Mod *mod = next_doubtful(&world->mods, seat, except);
        if (!mod) return;
        bool differs = mod->doubt == DIFFERS || !evecs__answers_hold(world, mod);
        evecs__clear_doubt(&world->mods, mod);
        if (differs) restart_mod(world, mod);
    }
}

void evecs__drop_predecessor(evecs_world *world, Mod *mod) {
    evecs__mod_let_go(world, mod->predecessor);
    mod->predecessor = NULL;
}

void evecs__note_arrival(evecs_world *world, Mod *mod, Mod *old) {
    Mods *mods = &world->mods;
    if (!mods->keeper.finish || mods->restoring) return;
    mod->arriving = mods->behind = true;
    if (old && old->arriving) {
        mod->predecessor = old->predecessor;
        old->predecessor = NULL;
    } else if (old && old->desc.restart) {
        mod->predecessor = old;
        old->holds++;
    }
    arrput(mods->arrivals, mod->name);
}

static void finish_arrival(evecs_world *world, Mod *mod) {
    if (!mod || !mod->arriving) return;
    Store *store = &world->store;
    const evecs_keeper *keeper = &world->mods.keeper;
    hold(store);
    size_t first_staged = arrlenu(store->staged);
    evecs_actor outer = evecs_act_as(world, mod->name);
    world->systems.clock.starting = true;
    mod->arriving = keeper->finish && !keeper->finish(world, mod->name, keeper->user);
    world->systems.clock.starting = false;
    evecs_act_end(world, outer);
    if (mod->arriving && !mod->unloaded) evecs__stop_mod(world, mod);
    if (mod->arriving) evecs__take_back_spawns(store, first_staged);
    else evecs__drop_predecessor(world, mod);
    if (!mod->unloaded) evecs__settle_readers(world, mod);
    if (mod->arriving) evecs__flush(world); // so that its writes reorder no rows
    let_go(store);
}

static void catch_up(evecs_world *world) {
    Mods *mods = &world->mods;
    mods->changing++;
    for (size_t next = 0;; next++) {
        evecs__catch_up_to(world, NULL, NULL);
        if (mods->keeper.prepare && (mods->new_claims || arrlenu(mods->unkept)))
            evecs__hand_over(world, NULL);
        if (next == arrlenu(mods->arrivals)) break;
        finish_arrival(world, evecs__mod_named(world, mods->arrivals[next]));
    }
    if (mods->took_seen) evecs__line_up_all(&world->store, false); // to forget what has stayed away
    mods->took_seen = false;
    evecs__review_timers(world);
    arrclear(mods->arrivals);
    mods->behind = false;
    mods->changing--;
}

void evecs__catch_up(evecs_world *world) {
    Mods *mods = &world->mods;
    const Core *core = &world->store.core;
    if (LIKELY(!mods->behind) || mods->changing || core->depth || core->mode) return;
    catch_up(world);
    arrfree(mods->order);
}

void evecs_mod_changes_settle(evecs_world *world) {
    const Core *core = &world->store.core;
    if (world->mods.behind && world->mods.changing == 1 && !core->depth && !core->mode)
        catch_up(world);
}

void evecs_mod_changes_begin(evecs_world *world) { world->mods.changing++; }

void evecs_mod_changes_end(evecs_world *world) {
    if (!world->mods.changing || --world->mods.changing || world->store.core.depth) return;
    evecs__catch_up(world);
    arrfree(world->mods.order);
    // A load would run every start system now, and so the pending setups.
    const RuleList *starts = &world->systems.phases[STAGE_START - STAGE_SETUP];
    if (world->systems.started && arrlenu(starts->rules) > starts->gaps) evecs__run_pending(world);
}
