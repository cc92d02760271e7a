// Mods' lives, their order, and who the current one is.
#include "listeners/world.h"

// Above those that a load gives, so that a start system's rules come after its mod's others.
#define FIRST_SERIAL_IN_PLAY ((uint64_t)1 << 40)

Mod *evecs__mod_named(const evecs_world *world, const char *name) {
    ptrdiff_t found = name ? shfind(world->mods.by_name, name) : -1;
    return found < 0 ? NULL : world->mods.by_name[found].value;
}

Mod *evecs__mod_before(const evecs_world *world, const char *name, const evecs_seat *seat) {
    Mod *mod = evecs__mod_named(world, name);
    return mod && seat && sits_before(seat, mod->seat) ? NULL : mod;
}

Mod *evecs__mod_or_heir(const evecs_world *world, const char *name) {
    Mod *mod = evecs__mod_named(world, name);
    for (size_t i = 1; !mod && i < arrlenu(world->mods.loaded); i++)
        for (char **former = world->mods.loaded[i]->formerly; *former; former++)
            if (!strcmp(*former, name)) mod = world->mods.loaded[i];
    return mod;
}

// The innermost callback that could have a mod of its own.
static const void *innermost(const evecs_world *world) {
    if (world->mods.watcher) return world->mods.watcher;
    if (world->fires.current) return world->fires.current;
    return world->systems.running ? (const void *)world->systems.running : world->mods.loading;
}

Mod *evecs__current_mod(const evecs_world *world) {
    const Mods *mods = &world->mods;
    if (UNLIKELY(mods->actor.mod) && mods->actor.within == innermost(world)) {
        Mod *actor = evecs__mod_named(world, mods->actor.mod);
        if (actor) return actor;
    }
    if (mods->watcher) return mods->watcher;
    const Rule *rule = evecs__running_rule(world);
    return rule ? rule->mod : mods->loading ? mods->loading : mods->loaded[0];
}

const char *evecs_current_mod(const evecs_world *world) { return evecs__current_mod(world)->name; }

evecs_actor evecs_act_as(evecs_world *world, const char *mod) {
    const Core *core = &world->store.core;
    evecs_actor outer = world->mods.actor;
    if (core->mode & MODE_PARALLEL) return outer;
    const Mod *actor =
        mod && !strcmp(mod, "host") ? world->mods.loaded[0] : evecs__mod_named(world, mod);
    if (actor) world->mods.actor = (evecs_actor){actor->name, innermost(world)};
    else evecs__error(core, EVECS_UNKNOWN, "no mod named '%.300s' is loaded", mod ? mod : "");
    return outer;
}

void evecs_act_end(evecs_world *world, evecs_actor outer) {
    if (!(world->store.core.mode & MODE_PARALLEL)) world->mods.actor = outer;
}

const evecs_seat *evecs_seat_after(evecs_world *world, const evecs_seat *previous) {
    Mods *mods = &world->mods;
    size_t index = previous ? previous->number + 1 : arrlenu(mods->seats);
    if (index == arrlenu(mods->seats)) mods->era = NULL;
    evecs_seat *seat = evecs_zalloc(sizeof *seat);
    arrinsert(mods->seats, index, seat);
    for (; index < arrlenu(mods->seats); index++) mods->seats[index]->number = (uint32_t)index;
    return seat;
}

const evecs_seat *evecs__era(evecs_world *world) {
    const evecs_seat *era = world->mods.era ? world->mods.era : evecs_seat_after(world, NULL);
    return world->mods.era = era;
}

Birth evecs__birth(evecs_world *world, Mod *mod) {
    if (mod == world->mods.loading) return (Birth){mod->seat, mod->registered++};
    const System *start = evecs__running_start(world);
    return (Birth){start ? start->rule.position.own.birth.seat : evecs__era(world),
                   world->mods.next_serial++};
}

size_t evecs__mods_before(const Mods *mods, const evecs_seat *seat) {
    size_t low = 1;
    for (size_t high = arrlenu(mods->loaded); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sits_before(mods->loaded[middle]->seat, seat)) low = middle + 1;
        else high = middle;
    }
    return low;
}

static evecs_mod_info info_of(const Mod *mod) {
    return (evecs_mod_info){mod->name, mod->version, (const char *const *)mod->formerly};
}

evecs_mod_info evecs_mod_at(const evecs_world *world, size_t index) {
    const Mods *mods = &world->mods;
    evecs__ask_about(world, ALL_MODS);
    size_t count =
        mods->loading ? evecs__mods_before(mods, mods->loading->seat) : arrlenu(mods->loaded);
    return index < count - 1 ? info_of(mods->loaded[index + 1]) : (evecs_mod_info){0};
}

evecs_mod_info evecs_mod_named(const evecs_world *world, const char *name) {
    const Mod *asker = name ? evecs__asker(world) : NULL;
    Viewer viewer = {asker, asker ? asker->seat : NULL};
    if (asker) evecs__ask(world, ASK_MOD, name, evecs__answer(world, viewer, ASK_MOD, name));
    const Mod *mod = evecs__mod_before(world, name, viewer.seat);
    return mod && mod != world->mods.loaded[0] ? info_of(mod) : (evecs_mod_info){0};
}

static char **copy_names(const char *const *names) {
    char **copies = NULL;
    for (; names && *names; names++) arrput(copies, evecs_strdup(*names));
    arrput(copies, NULL);
    return copies;
}

static void free_names(char **names) {
    for (size_t i = 0; names[i]; i++) evecs_free(names[i]);
    arrfree(names);
}

Mod *evecs__new_mod(evecs_world *world, const evecs_mod_desc *desc) {
    Mod *mod = evecs_zalloc(sizeof *mod);
    bool known = shfind(world->mods.by_name, desc->name) >= 0;
    shput(world->mods.by_name, desc->name, mod);
    if (!known) shgetp(world->mods.by_name, desc->name)->seat = NULL;
    *mod = (Mod){.name = shgetp(world->mods.by_name, desc->name)->key,
                 .version = evecs_strdup(desc->version ? desc->version : ""),
                 .depends = copy_names(desc->depends),
                 .optional_depends = copy_names(desc->optional_depends),
                 .formerly = copy_names(desc->formerly),
                 .desc = *desc,
                 .holds = 1};
    return mod;
}

void evecs__add_host(evecs_world *world) {
    Mods *mods = &world->mods;
    sh_new_strdup(mods->by_name);
    sh_new_strdup(mods->names.entries);
    sh_new_strdup(mods->names.namesakes);
    sh_new_strdup(mods->names.heirs);
    mods->next_serial = FIRST_SERIAL_IN_PLAY;
    mods->prefabs = evecs__prefabs_new();
    arrput(mods->loaded, evecs__new_mod(world, &(evecs_mod_desc){.name = "host"}));
    mods->loaded[0]->seat = evecs__era(world);
}

void evecs__mod_let_go(evecs_world *world, Mod *mod) {
    if (!mod || --mod->holds) return;
    arrput(world->mods.released, mod);
    unsettle(&world->store);
}

static void free_mod(Mod *mod) {
    for (size_t i = 0; i < arrlenu(mod->claims); i++) evecs__free_claim(mod->claims[i]);
    arrfree(mod->claims);
    shfree(mod->by_name);
    arrfree(mod->layered);
    arrfree(mod->entangled);
    shfree(mod->places);
    arrfree(mod->rules.rules);
    shfree(mod->disables);
    free_names(mod->depends);
    free_names(mod->optional_depends);
    free_names(mod->formerly);
    evecs_free(mod->version);
    evecs_free(mod);
}

void evecs__release_mods(evecs_world *world) {
    Mods *mods = &world->mods;
    while (arrlenu(mods->released)) {
        Mod *mod = arrpop(mods->released), *watcher = mods->watcher;
        mods->watcher = mods->tidying = mod;
        evecs__destroy_addons(mods, mod);
        mods->watcher = watcher;
        if (mod->desc.release) mod->desc.release(mod->desc.user);
        mods->tidying = NULL;
        while (mod->queries) evecs_query_free(mod->queries);
        evecs__forget_questions(mods, mod);
        mod->released = true;
        if (!mod->leaving) free_mod(mod);
    }
}

void evecs__mod_left(Mod *mod) {
    mod->leaving = false;
    if (mod->released) free_mod(mod);
}

// Every value has been dropped, so no hook is needed any more.
void evecs__free_mods(evecs_world *world) {
    Mods *mods = &world->mods;
    evecs__free_provenances(world);
    while (arrlenu(mods->leaving)) evecs__mod_left(arrpop(mods->leaving));
    evecs__release_mods(world);
    evecs__mod_let_go(world, mods->loaded[0]);
    evecs__release_mods(world);
    evecs__names_free(&mods->names);
    for (size_t i = 0; i < arrlenu(mods->seats); i++) evecs_free(mods->seats[i]);
    arrfree(mods->seats);
    hmfree(mods->askers);
    arrfree(mods->loaded);
    arrfree(mods->released);
    arrfree(mods->leaving);
    arrfree(mods->doubtful);
    arrfree(mods->arrivals);
    arrfree(mods->unkept);
    arrfree(mods->order);
    arrfree(mods->revisions);
    arrfree(mods->addons);
    shfree(mods->by_name);
}
