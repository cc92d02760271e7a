// Making and naming prefabs, and putting away those that nobody claims.
#include "listeners/world.h"

#include <inttypes.h>

Prefabs *evecs__prefabs_new(void) {
    Prefabs *all = evecs_zalloc(sizeof *all);
    sh_new_strdup(all->nameless);
    return all;
}

void evecs__prefabs_free(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; i < arrlenu(all->by_index); i++) {
        evecs__free_layers(world, &all->by_index[i]);
        arrfree(all->by_index[i].claims);
        arrfree(all->by_index[i].bereft);
    }
    arrfree(all->by_index);
    arrfree(all->touched);
    arrfree(all->unclaimed);
    arrfree(all->unkeyed);
    shfree(all->nameless);
    evecs_free(all);
}

const Birth *evecs__prefab_birth(const Store *store, evecs_id id) {
    const evecs_world *world = world_of(store);
    const Prefab *prefab = prefab_at(world->mods.prefabs, id);
    const Claim *claim = evecs__first_visible(world, prefab->claims, evecs__viewer(world), true);
    // Its mod has been unloaded in a callback.
    if (!claim && !world->mods.loading && arrlenu(prefab->claims)) claim = prefab->claims[0];
    return claim ? &claim->birth : NULL;
}

// `name` is as the mod gave it.
static void claim_prefab(evecs_world *world, Entry *entry, evecs_id id, const char *name) {
    Prefabs *all = world->mods.prefabs;
    Claim *claim = evecs__claim(world, evecs__current_mod(world), entry, id, false);
    claim->prefixed = name && strchr(name, ':');
    if (entry) entry->prefab = id;
    Prefab *prefab = prefab_at(all, id);
    arrput(prefab->claims, claim);
    if (claim->in_play) arrput(all->unkeyed, id);
    world->mods.behind = world->mods.new_claims = true;
}

void evecs__prefab_unclaimed(evecs_world *world, const Claim *claim) {
    Prefab *prefab = prefab_at(world->mods.prefabs, claim->id);
    size_t index = 0;
    while (prefab->claims[index] != claim) index++;
    arrdel(prefab->claims, index);
    if (!arrlenu(prefab->claims) && world->mods.changing)
        arrput(world->mods.prefabs->unclaimed, claim->id);
}

// The id that the entry had last, unless that has come to mean something else.
static evecs_id usual_id(const evecs_world *world, const Entry *entry) {
    if (!entry || !entry->prefab) return 0;
    const Prefab *prefab = prefab_at(world->mods.prefabs, entry->prefab);
    if (prefab->id != entry->prefab) return 0;
    for (size_t i = 0; i < arrlenu(prefab->claims); i++) {
        const Claim *claim = prefab->claims[i];
        if (!claim->mod->suspended && claim->entry != entry) return 0;
    }
    return prefab->id;
}

static evecs_id make_prefab(evecs_world *world, Entry *entry, const char *name) {
    Store *store = &world->store;
    Prefabs *all = world->mods.prefabs;
    hold(store);
    evecs_id id = usual_id(world, entry);
    if (!record_of(store, id)) id = evecs__new_prefab(store, id);
    arrreach(all->by_index, (uint32_t)id);
    prefab_at(all, id)->id = id;
    claim_prefab(world, entry, id, name);
    evecs__prefab_used(store, id);
    Prefab *prefab = prefab_at(all, id);
    for (size_t i = 0; world->mods.loading && i < arrlenu(prefab->bereft); i++)
        evecs__touch(world, prefab->bereft[i]);
    let_go(store);
    return id;
}

static Entry *entry_named(evecs_world *world, const char *name) {
    char *full_name = NULL;
    evecs__qualify(&full_name, evecs__current_mod(world), name);
    Entry *entry = evecs__entry(&world->mods.names, full_name);
    arrfree(full_name);
    return entry;
}

// Its place among the nameless prefabs of a load gives it the same id in the next.
static Entry *nameless_entry(evecs_world *world) {
    Mod *mod = evecs__current_mod(world);
    if (mod != world->mods.loading) return NULL;
    char *name = NULL;
    evecs_printf(&name, "\n%" PRIu64, mod->nameless_prefabs++);
    Entry *entry = entry_named(world, name);
    arrfree(name);
    entry->nameless = true;
    return entry;
}

static evecs_status refuse_taken(const evecs_world *world, const Claim *holder, const char *name) {
    return evecs__error(&world->store.core, EVECS_TAKEN, "the name '%s' is taken by a %s", name,
                        holder->id & PREFAB_BIT ? "prefab" : "component");
}

static evecs_status may_make(const evecs_world *world, const char *name) {
    const Core *core = &world->store.core;
    if (evecs__current_mod(world)->unloaded)
        return evecs__error(core, EVECS_NOT_NOW, "cannot make a prefab: its mod has been unloaded");
    return name ? evecs__check_name(core, name, "a prefab") : EVECS_OK;
}

evecs_id evecs_prefab(evecs_world *world, const char *name) {
    const Core *core = &world->store.core;
    if (!may_register(core)) return evecs__refuse(core, "make a prefab"), 0;
    if (may_make(world, name)) return 0;
    evecs__warn_in_setup(world, "makes the prefab", name ? name : "without a name");
    if (!name) return make_prefab(world, nameless_entry(world), NULL);
    Entry *entry = entry_named(world, name);
    Viewer viewer = evecs__viewer(world);
    const Claim *holder = evecs__first_visible(world, entry->claims, viewer, true);
    if (strchr(name, ':')) evecs__resolve(core, name, NULL);
    // Code that runs more than once may ask for its own again, or for one that strangers share.
    bool repeats = world->mods.loading || evecs__running_start(world);
    if (holder && (!repeats || !(holder->id & PREFAB_BIT)))
        return refuse_taken(world, holder, name), 0;
    const Claim *own = evecs__claim_of(entry->claims, viewer.mod);
    return own ? own->id : make_prefab(world, entry, name);
}

static void drop_claims(evecs_world *world, evecs_id id, const Mod *of) {
    Prefab *prefab = prefab_at(world->mods.prefabs, id);
    for (size_t i = arrlenu(prefab->claims); i--;) {
        Claim *claim = prefab->claims[i];
        if (of && claim->mod != of) continue;
        Entry *entry = claim->entry;
        evecs__drop_claim(world, claim);
        if (of || !entry || arrlenu(entry->claims)) continue;
        entry->prefab = 0;
        evecs__forget_entry(&world->mods.names, entry);
    }
}

// What a load cannot take back, it may do only to a prefab that is its own alone.
static evecs_status may_discard(evecs_world *world, evecs_id id, const char *call) {
    if (!world->mods.loading) return EVECS_OK;
    Claim **claims = prefab_at(world->mods.prefabs, id)->claims;
    Viewer viewer = {world->mods.loading, world->mods.loading->seat};
    bool alone = evecs__claim_of(claims, viewer.mod) && evecs__current_mod(world) == viewer.mod &&
                 !evecs__first_visible(world, claims, viewer, false);
    return alone ? EVECS_OK : evecs__refuse(&world->store.core, call);
}

evecs_status evecs__name_prefab(Store *store, evecs_id id, const char *name) {
    evecs_world *world = world_of(store);
    if (name && evecs__resolve(&store->core, name, NULL) == id) return EVECS_OK;
    evecs_status status = may_discard(world, id, "name an entity");
    if (!status) status = may_make(world, name);
    if (status) return status;
    const Entry *known = name ? entry_named(world, name) : NULL;
    const Claim *holder =
        known ? evecs__first_visible(world, known->claims, evecs__viewer(world), true) : NULL;
    if (holder) return refuse_taken(world, holder, name);
    if (!world->mods.loading)
        evecs__forget_key(world->mods.prefabs, prefab_at(world->mods.prefabs, id));
    drop_claims(world, id, world->mods.loading);
    claim_prefab(world, name ? entry_named(world, name) : nameless_entry(world), id, name);
    return EVECS_OK;
}

// By the load under way, which has touched whatever it has linked.
static bool is_linked_to(const evecs_world *world, evecs_id id) {
    Edge *edges = NULL;
    evecs__edges_into(&world->store, id, 0, &edges);
    bool linked = false;
    for (size_t i = 0; i < arrlenu(edges); i++)
        linked |= edges[i].holder & PREFAB_BIT &&
                  prefab_at(world->mods.prefabs, edges[i].holder)->touched;
    arrfree(edges);
    return linked;
}

// It is hidden from now on, and put away when the load ends.
evecs_status evecs__discard_prefab(Store *store, evecs_id id) {
    evecs_world *world = world_of(store);
    evecs_status status = may_discard(world, id, "despawn");
    if (status) return status;
    if (is_linked_to(world, id)) return evecs__refuse(&store->core, "despawn");
    evecs__become(store, id, NULL);
    drop_claims(world, id, world->mods.loading);
    return EVECS_OK;
}

void evecs__prefab_gone(Store *store, evecs_id id) {
    evecs_world *world = world_of(store);
    Prefab *prefab = prefab_at(world->mods.prefabs, id);
    evecs__forget_key(world->mods.prefabs, prefab);
    evecs__forget_places(prefab);
    drop_claims(world, id, NULL);
    evecs__free_layers(world, prefab);
    arrfree(prefab->claims);
    arrfree(prefab->bereft);
    *prefab = (Prefab){0};
}

// Their layers keep the links, for when it is back.
static void note_bereft(evecs_world *world, Prefab *prefab) {
    Edge *edges = NULL;
    evecs__edges_into(&world->store, prefab->id, 0, &edges);
    arrclear(prefab->bereft);
    for (size_t i = 0; i < arrlenu(edges); i++) {
        if (!(edges[i].holder & PREFAB_BIT)) continue;
        arrput(prefab->bereft, edges[i].holder);
        evecs__touch(world, edges[i].holder);
    }
    arrfree(edges);
}

void evecs__put_unclaimed_away(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    while (arrlenu(all->unclaimed)) {
        evecs_id id = arrpop(all->unclaimed);
        Prefab *prefab = prefab_at(all, id);
        if (!record_of(&world->store, id) || arrlenu(prefab->claims)) continue;
        if (prefab->key.name && !prefab->key.nameless)
            evecs__find_entry(&world->mods.names, prefab->key.name)->remembered = true;
        prefab->next_key = (evecs_prefab_key){0};
        evecs__free_layers(world, prefab);
        note_bereft(world, prefab);
        evecs__put_prefab_away(&world->store, id);
    }
    evecs__rebuild_touched(world);
}
