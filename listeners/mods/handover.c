// One version of a mod takes the place of another: its claims, its layers, and by way of the keeper
// its data.
#include "listeners/world.h"

static bool has_keeper(const Mods *mods) { return mods->keeper.prepare && !mods->restoring; }

// What a mod registered in play, its next version keeps, since no load would register it again.
static bool is_inherited(const evecs_world *world, const Claim *claim, const Mod *mod) {
    if (!mod || !claim->in_play || claim->by_start || world->mods.restoring) return false;
    return !claim->entry || claim->nested || !evecs__claim_of(claim->entry->claims, mod);
}

static bool outlasts(const evecs_world *world, evecs_id id, const Mod *old, const Mod *mod) {
    Claim **claims = evecs__claims_on(world, id);
    for (size_t i = 0; i < arrlenu(claims); i++)
        if (claims[i]->id == id && (claims[i]->mod != old || is_inherited(world, claims[i], mod)))
            return true;
    return false;
}

// A mod can claim a component twice: as a member of its own, and by name.
static bool is_first(const Claim *claim) {
    Claim **claims = claim->entry->claims;
    while ((*claims)->id != claim->id) claims++;
    return *claims == claim;
}

static void list_departures(const evecs_world *world, const Mod *old, const Mod *mod,
                            Handover *change) {
    const Mods *mods = &world->mods;
    Component **components = world->store.core.components;
    for (size_t i = 0; i < arrlenu(mods->revisions); i++)
        if (mods->revisions[i].relaid && mods->revisions[i].before.birth.seat)
            arrput(change->outgoing, mods->revisions[i].before.info);
    for (size_t i = 0; i < arrlenu(mods->unkept); i++)
        if (components[mods->unkept[i]]->dormant)
            arrput(change->outgoing, components[mods->unkept[i]]->info);
    for (size_t i = 0; old && i < arrlenu(old->claims); i++) {
        evecs_id id = old->claims[i]->id;
        if (outlasts(world, id, old, mod)) continue;
        if (id & PREFAB_BIT) arrput(change->lost_prefabs, id);
        else if (is_first(old->claims[i])) arrput(change->outgoing, components[id]->info);
    }
}

static void list_components(const Mod *mod, Handover *change) {
    for (size_t i = 0; i < arrlenu(mod->claims); i++)
        if (!(mod->claims[i]->id & PREFAB_BIT)) arrput(change->components, mod->claims[i]->id);
}

static void list_prefabs(const evecs_world *world, const Mod *mod, Handover *change) {
    bool rekeyed = false;
    for (size_t i = 0; i < arrlenu(mod->claims); i++) {
        const Claim *claim = mod->claims[i];
        if (!(claim->id & PREFAB_BIT)) continue;
        const Prefab *prefab = prefab_at(world->mods.prefabs, claim->id);
        rekeyed |= arrlenu(prefab->claims) > 1 && evecs__key_changes(prefab);
    }
    // The key of a nameless one leads through its parents', so those of all may have changed.
    for (size_t i = 0; rekeyed && i < arrlenu(mod->claims); i++)
        if (mod->claims[i]->id & PREFAB_BIT) arrput(change->lost_prefabs, mod->claims[i]->id);
}

static bool ask_keeper(evecs_world *world, Mod *mod, Handover *change) {
    change->shown.mod = mod->name;
    change->shown.components = change->components;
    change->shown.component_count = arrlenu(change->components);
    change->shown.outgoing = change->outgoing;
    change->shown.outgoing_count = arrlenu(change->outgoing);
    change->shown.lost_prefabs = change->lost_prefabs;
    change->shown.lost_prefab_count = arrlenu(change->lost_prefabs);
    if (!has_keeper(&world->mods)) return true;
    Watch outer = evecs__watch_begin(world, mod);
    change->prepared = world->mods.keeper.prepare(world, &change->shown, world->mods.keeper.user);
    evecs__watch_end(world, outer);
    return change->prepared;
}

bool evecs__prepare_handover(evecs_world *world, Mod *old, Mod *mod, Handover *change) {
    if (mod) evecs__plan_keys(world, mod);
    if (!has_keeper(&world->mods)) return true;
    if (old && mod) change->shown.previous_version = old->version;
    list_departures(world, old, mod, change);
    if (mod) list_components(mod, change);
    if (mod) list_prefabs(world, mod, change);
    return ask_keeper(world, mod ? mod : world->mods.loaded[0], change);
}

void evecs__free_handover(Handover *change) {
    arrfree(change->components);
    arrfree(change->outgoing);
    arrfree(change->lost_prefabs);
}

// Tells whoever asked about the names that one version claims and the other does not.
static void tell_of_claims(evecs_world *world, const Mod *mod, const Mod *other,
                           const evecs_seat *seat) {
    Mods *mods = &world->mods;
    for (size_t i = 0; mod && i < arrlenu(mod->claims); i++) {
        const Claim *claim = mod->claims[i];
        const Claim *twin =
            claim->entry && other ? evecs__claim_of(claim->entry->claims, other) : NULL;
        if (claim->in_play || !claim->entry ||
            (twin && twin->id == claim->id && twin->birth.seat == claim->birth.seat)) {
            if (twin && claim->id & PREFAB_BIT && twin->birth.serial != claim->birth.serial)
                evecs__tell(mods, ALL_PREFABS, seat, DIFFERS);
            continue;
        }
        evecs__tell(mods, evecs__hash_text(bare_name(claim->entry->full_name)), seat, MAY_DIFFER);
        if (!(claim->id & PREFAB_BIT)) continue;
        evecs__tell(mods, claim->id, seat, DIFFERS);
        evecs__tell(mods, ALL_PREFABS, seat, DIFFERS);
    }
}

static bool same_names(char **a, char **b) {
    while (*a && *b && !strcmp(*a, *b)) a++, b++;
    return !*a && !*b;
}

static void tell_others(evecs_world *world, const Mod *old, const Mod *mod) {
    Mods *mods = &world->mods;
    const Mod *either = mod ? mod : old;
    const evecs_seat *seat = old && sits_before(old->seat, either->seat) ? old->seat : either->seat;
    tell_of_claims(world, old, mod, seat);
    tell_of_claims(world, mod, old, seat);
    evecs__tell(mods, evecs__hash_text(either->name), seat, MAY_DIFFER);
    if (!old || !mod || old->seat != mod->seat || strcmp(old->version, mod->version) != 0)
        evecs__tell(mods, ALL_MODS, seat, DIFFERS);
    // Bare names reach through it to others.
    if (!old || !mod || !same_names(old->depends, mod->depends) ||
        !same_names(old->optional_depends, mod->optional_depends))
        evecs__doubt_dependents(mods, either);
}

static void replace_claims(evecs_world *world, Mod *old, Mod *mod) {
    Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; mod && i < arrlenu(mod->claims); i++)
        if (mod->claims[i]->id & PREFAB_BIT)
            evecs__set_key(all, prefab_at(all, mod->claims[i]->id));
    while (old && arrlenu(old->claims)) {
        Claim *claim = arrlast(old->claims);
        if (!is_inherited(world, claim, mod)) {
            evecs__drop_claim(world, claim);
            continue;
        }
        evecs__give_claim(claim, mod);
        if (claim->id & PREFAB_BIT) arrput(all->unkeyed, claim->id);
    }
}

static void set_outgoing_dormant(evecs_world *world, const Handover *change, bool dormant) {
    for (size_t i = 0; i < arrlenu(change->outgoing); i++) {
        evecs_id id = change->outgoing[i].id;
        if (!outlasts(world, id, NULL, NULL)) world->store.core.components[id]->dormant = dormant;
    }
}

static bool any_moves(const Store *store) {
    for (const Staged *staged = store->staged + 1; staged < arrend(store->staged); staged++)
        if (!(staged->id & PREFAB_BIT) && staged->archetype != staged->home) return true;
    return false;
}

// Moves staged entities while the world is still held, so that no mod is released meanwhile. They
// end up in the order that a save and a load would give.
void evecs__flush(evecs_world *world) {
    Store *store = &world->store;
    Mods *mods = &world->mods;
    bool moves = !mods->admitting && any_moves(store);
    if (moves && !mods->order) evecs__list_entities(store, &mods->order);
    evecs__flush_staged(store);
    evecs__clear_staging(store);
    if (moves) evecs__restore_order(store, mods->order, arrlenu(mods->order), false);
    if (!mods->changing) arrfree(mods->order);
}

static void clear_unkept(Mods *mods) {
    while (arrlenu(mods->unkept)) mods->provenances[arrpop(mods->unkept)].unkept = false;
}

static void apply(evecs_world *world, const Handover *change) {
    Mods *mods = &world->mods;
    if (mods->restoring) clear_unkept(mods);
    if (!change->prepared) return;
    evecs_actor outer = evecs_act_as(world, "host");
    set_outgoing_dormant(world, change, false);
    mods->keeper.apply(world, &change->shown, mods->keeper.user);
    set_outgoing_dormant(world, change, true);
    evecs_act_end(world, outer);
    clear_unkept(mods);
}

void evecs__make_handover(evecs_world *world, Mod *old, Mod *mod, Handover *change) {
    Store *store = &world->store;
    bool quiet = store->quiet;
    store->quiet = true;
    world->mods.new_claims = false;
    world->mods.behind = true;
    if (old || mod) tell_others(world, old, mod);
    evecs__replace_layers(world, old, mod);
    replace_claims(world, old, mod);
    evecs__rebuild_touched(world);
    // The prefabs' old values go before the hooks that can drop them do.
    evecs__flush(world);
    evecs__keep_revisions(world);
    apply(world, change);
    evecs__put_unclaimed_away(world);
    evecs__flush(world);
    store->quiet = quiet;
    unsettle(store);
}

void evecs__hand_over(evecs_world *world, Mod *old) {
    Handover change = {0};
    hold(&world->store);
    if (old) evecs__lift_layers(world, old);
    evecs__prepare_handover(world, old, NULL, &change);
    evecs__make_handover(world, old, NULL, &change);
    evecs__free_handover(&change);
    let_go(&world->store);
}

bool evecs__admit(evecs_world *world, Mod *mod) {
    Handover change = {0};
    hold(&world->store);
    list_components(mod, &change);
    bool ready = ask_keeper(world, mod, &change);
    if (ready) evecs__make_handover(world, NULL, NULL, &change);
    evecs__free_handover(&change);
    let_go(&world->store);
    return ready;
}

void evecs_forget_mod(evecs_world *world, const char *mod) {
    if (!mod || evecs__mod_named(world, mod)) return;
    NameSet *done = world->systems.setups_done;
    for (size_t i = shlenu(done); done && i--;)
        if (evecs_has_prefix(done[i].key, mod)) (void)shdel(done, done[i].key);
    world->systems.setups_done = done;
    evecs__forget_stowed(&world->queues, mod);
}

void evecs_keeper_set(evecs_world *world, const evecs_keeper *keeper) {
    world->mods.keeper = keeper ? *keeper : (evecs_keeper){0};
    world->mods.behind = true;
}

void evecs_keeper_follow(evecs_world *world, evecs_id component) {
    Core *core = &world->store.core;
    if (!evecs__ordinary_component(core, component, "follow a component")) return;
    core->components[component]->followed = true;
    evecs__review_cares(core, core->components[component]);
}
