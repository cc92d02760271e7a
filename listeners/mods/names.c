// What a name means to a mod.
#include "listeners/world.h"

Viewer evecs__viewer(const evecs_world *world) {
    const Mod *loading = world->mods.loading;
    return (Viewer){evecs__current_mod(world), loading ? loading->seat : NULL};
}

static bool is_host(const evecs_world *world, const Mod *mod) {
    return mod == world->mods.loaded[0];
}

static bool came_first(const Claim *claim, Viewer viewer) {
    return !claim->mod->suspended && (!viewer.seat || sits_before(claim->birth.seat, viewer.seat));
}

// The host cannot be run again, so what it has is there for any load.
static bool is_visible(const evecs_world *world, const Claim *claim, Viewer viewer) {
    return came_first(claim, viewer) || is_host(world, claim->mod) ||
           (viewer.seat == claim->birth.seat && claim->mod == world->mods.loading);
}

Claim *evecs__first_visible(const evecs_world *world, Claim **claims, Viewer viewer, bool own_too) {
    Claim *first = NULL;
    for (size_t i = 0; i < arrlenu(claims); i++) {
        Claim *claim = claims[i];
        bool seen = claim->mod == viewer.mod ? own_too : is_visible(world, claim, viewer);
        if (seen && (!first || compare_births(&claim->birth, &first->birth) < 0)) first = claim;
    }
    return first;
}

static Claim *claim_named(const Mod *mod, const char *bare) {
    ptrdiff_t found = shfind(mod->by_name, bare);
    return found < 0 ? NULL : mod->by_name[found].value;
}

static void add_once(Claim ***claims, Claim *claim) {
    for (size_t i = 0; i < arrlenu(*claims); i++)
        if ((*claims)[i]->id == claim->id) return;
    arrput(*claims, claim);
}

static void add_dependencies(const evecs_world *world, Viewer viewer, char **names,
                             const Mod ***mods, Memo *seen) {
    for (; *names; names++) {
        const Mod *mod = evecs__mod_before(world, *names, viewer.seat);
        if (!mod || memo_entry(seen, (uintptr_t)mod)->key) continue;
        evecs__memo_put(seen, (uintptr_t)mod, (Answer){0});
        arrput(*mods, mod);
    }
}

// The claims to a bare name by the host and by a mod's dependencies, direct or not.
static Claim **claims_of_kin(const evecs_world *world, Viewer viewer, const char *bare,
                             bool optional_too) {
    const Mod **mods = NULL;
    Claim **claims = NULL;
    Memo seen = {0};
    evecs__memo_clear(&seen);
    evecs__memo_put(&seen, (uintptr_t)viewer.mod, (Answer){0});
    arrput(mods, viewer.mod);
    if (!is_host(world, viewer.mod)) arrput(mods, world->mods.loaded[0]);
    for (size_t i = 0; i < arrlenu(mods); i++) {
        Claim *claim = i ? claim_named(mods[i], bare) : NULL;
        if (claim && is_visible(world, claim, viewer)) add_once(&claims, claim);
        add_dependencies(world, viewer, mods[i]->depends, &mods, &seen);
        if (optional_too) add_dependencies(world, viewer, mods[i]->optional_depends, &mods, &seen);
    }
    evecs_free(seen.entries);
    arrfree(mods);
    return claims;
}

static Entry **namesakes_of(const evecs_world *world, const char *bare) {
    ptrdiff_t found = shfind(world->mods.names.namesakes, bare);
    return found < 0 ? NULL : world->mods.names.namesakes[found].value;
}

static int by_birth(const void *a, const void *b) {
    return compare_births(&(*(Claim *const *)a)->birth, &(*(Claim *const *)b)->birth);
}

static void list_rivals(char **text, const char *name, Claim **claims) {
    evecs_sort(claims, arrlenu(claims), sizeof(Claim *), by_birth);
    evecs_printf(text, "several mods have a '%s'; write ", name);
    for (size_t i = 0; i < arrlenu(claims); i++)
        evecs_printf(text, "%s%s",
                     !i                        ? ""
                     : i + 1 < arrlenu(claims) ? ", "
                                               : " or ",
                     claims[i]->entry->full_name);
}

evecs_id evecs__foreign_meaning(const evecs_world *world, Viewer viewer, const char *name,
                                char **rivals) {
    Entry **entries = namesakes_of(world, bare_name(name));
    if (strchr(name, ':') || arrlenu(entries) < 2) {
        const Entry *entry = strchr(name, ':')  ? evecs__find_entry(&world->mods.names, name)
                             : arrlenu(entries) ? entries[0]
                                                : NULL;
        const Claim *claim = entry && !entry->nameless
                                 ? evecs__first_visible(world, entry->claims, viewer, false)
                                 : NULL;
        return claim ? claim->id : 0;
    }
    Claim **claims = claims_of_kin(world, viewer, name, true);
    for (size_t i = 0, kin = arrlenu(claims); !kin && i < arrlenu(entries); i++) {
        Claim *claim = evecs__first_visible(world, entries[i]->claims, viewer, false);
        if (claim) arrput(claims, claim);
    }
    evecs_id id = arrlenu(claims) == 1 ? claims[0]->id : 0;
    if (rivals && arrlenu(claims) > 1) list_rivals(rivals, name, claims);
    arrfree(claims);
    return id;
}

// The claim that registering a component of that name would join, or NULL.
Claim *evecs__foreign_owner(const evecs_world *world, Viewer viewer, const char *name) {
    Entry **entries = namesakes_of(world, bare_name(name));
    Claim *owner = NULL;
    if (strchr(name, ':') || (is_host(world, viewer.mod) && arrlenu(entries) == 1)) {
        const Entry *entry =
            strchr(name, ':') ? evecs__find_entry(&world->mods.names, name) : entries[0];
        owner = entry ? evecs__first_visible(world, entry->claims, viewer, false) : NULL;
        if (owner && owner->id & PREFAB_BIT && !strchr(name, ':')) return NULL;
        return owner && came_first(owner, viewer) ? owner : NULL;
    }
    Claim **claims = arrlenu(entries) ? claims_of_kin(world, viewer, name, false) : NULL;
    for (size_t i = 0; i < arrlenu(claims); i++)
        if (!(claims[i]->id & PREFAB_BIT) && came_first(claims[i], viewer) &&
            (!owner || by_birth(&claims[i], &owner) < 0))
            owner = claims[i];
    arrfree(claims);
    return owner;
}

static Claim *own_claim(const evecs_world *world, const Mod *mod, const char *name) {
    if (!strchr(name, ':')) return claim_named(mod, name);
    const Entry *entry = evecs__find_entry(&world->mods.names, name);
    return entry && !entry->nameless ? evecs__claim_of(entry->claims, mod) : NULL;
}

// "Added(Health)" and the like, once a pattern has named it.
static evecs_id event_named(const Core *core, const char *name) {
    size_t head = strcspn(name, "("), length = strlen(name);
    if (head == length || name[length - 1] != ')') return 0;
    char *subject = NULL;
    evecs_printf(&subject, "%.*s", (int)(length - head - 2), name + head + 1);
    const Component *component =
        strchr(subject, '(') ? NULL : component_at(core, evecs__resolve(core, subject, NULL));
    arrfree(subject);
    for (size_t i = 0; component && i < CHANGE_COUNT; i++)
        if (strlen(evecs__change_names[i]) == head && !strncmp(name, evecs__change_names[i], head))
            return component->events[i];
    return 0;
}

evecs_id evecs__resolve(const Core *core, const char *name, char **rivals) {
    const evecs_world *world = (const evecs_world *)core;
    Viewer viewer = evecs__viewer(world);
    const Claim *own = own_claim(world, viewer.mod, name);
    if (own) return own->id;
    evecs_id id = evecs__foreign_meaning(world, viewer, name, rivals);
    evecs__ask(world, ASK_NAME, name, id);
    if (id && !(id & PREFAB_BIT)) evecs__ask_about(world, id);
    if (!id) id = evecs__built_in_named(name, !strchr(name, ':'));
    return id ? id : event_named(core, name);
}

evecs_id evecs__declared(const Core *core, const char *name) {
    const evecs_world *world = (const evecs_world *)core;
    Viewer viewer = evecs__viewer(world);
    const Claim *claim = claim_named(viewer.mod, name);
    if (!claim && !is_host(world, viewer.mod)) claim = evecs__foreign_owner(world, viewer, name);
    return claim ? claim->id : 0;
}

const char *evecs__name_of(const Core *core, evecs_id id) {
    const evecs_world *world = (const evecs_world *)core;
    const evecs_component_info *info = evecs_component_of(world, id);
    if (info && (info->lifecycle || id <= EVECS_LAST_BUILT_IN)) return info->name;
    Viewer viewer = evecs__viewer(world);
    Claim **claims = evecs__claims_on(world, id);
    const Claim *claim = evecs__first_visible(world, claims, viewer, true);
    if (!claim && arrlenu(claims)) claim = claims[0];
    if (!claim || !claim->entry || claim->entry->nameless) return NULL;
    const char *full_name = claim->entry->full_name, *bare = bare_name(full_name);
    // A prefab's name may hold any character, and so a colon of its own.
    if (id & PREFAB_BIT && (claim->prefixed || strchr(bare, ':'))) return full_name;
    if (arrlenu(namesakes_of(world, bare)) == 1) return bare;
    return evecs__resolve(core, bare, NULL) == id ? bare : full_name;
}

static bool names_absent_dependency(const evecs_world *world, const Mod *mod, const char *name) {
    for (char **each = mod->optional_depends; *each; each++)
        if (evecs_has_prefix(name, *each))
            return !evecs__mod_before(world, *each, evecs__viewer(world).seat);
    return false;
}

Component *evecs__named_in_pattern(Store *store, const char *name) {
    evecs_world *world = world_of(store);
    Mod *mod = evecs__current_mod(world);
    Component *component = component_at(&store->core, evecs__resolve(&store->core, name, NULL));
    if (!component && names_absent_dependency(world, mod, name))
        component = evecs__component_for(world, evecs__entry(&world->mods.names, name));
    // So that the pattern is found when the component's layout changes.
    if (component && !component->final) evecs__follow_topic(&world->mods, mod, component->info.id);
    return component;
}
