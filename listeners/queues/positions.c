// Read positions by the name of their system, so that they outlast it: in a save, across a reload,
// and while its mod is absent.
#include "listeners/world.h"

#include <inttypes.h>

// Begins the name of a reader that a start system has added.
static const char by_start[] = "#start ";

void evecs__drop_unasked(Reader *reader) {
    for (size_t i = hmlenu(reader->positions); i--;)
        if (reader->positions[i].unasked) (void)hmdel(reader->positions, reader->positions[i].key);
    reader->has_unasked = false;
}

void evecs__stow(Queues *queues, Stowed stowed) {
    char *mod = NULL;
    evecs_printf(&mod, "%.*s", (int)strcspn(stowed.system, ":"), stowed.system);
    Stowed *all = shget(queues->stowed, mod);
    stowed.system = evecs_strdup(stowed.system);
    arrput(all, stowed);
    shput(queues->stowed, mod, all);
    arrfree(mod);
}

void evecs__forget_stowed(Queues *queues, const char *mod) {
    Stowed *stowed = shget(queues->stowed, mod);
    while (arrlenu(stowed)) remove_stowed(stowed, 0);
}

void evecs__clear_stowed(Queues *queues) {
    for (size_t i = 0; i < shlenu(queues->stowed); i++) {
        evecs__forget_stowed(queues, queues->stowed[i].key);
        arrfree(queues->stowed[i].value);
    }
}

Reader *evecs__reader_of(const Rule *rule) {
    return rule->position.stage >= STAGE_SIMULATION ? &as_system(rule)->reader : NULL;
}

// Where the reader's next read of each queue would start, for those that have something to say.
ReadPosition *evecs__positions_of(const Queues *queues, const Reader *reader) {
    ReadPosition *all = NULL;
    for (size_t i = 0; i < hmlenu(reader->positions); i++) {
        ReadPosition position = reader->positions[i];
        if (!position.unasked || position.value < queue_end(queues->by_component[position.key]))
            arrput(all, position);
    }
    for (size_t i = 0; i < arrlenu(queues->busy); i++) {
        const Queue *queue = queues->busy[i];
        evecs_id component = queue->component->info.id;
        uint64_t next = evecs__first_sent_from(queue, reader->began);
        if (next < queue_end(queue) && hmfind(reader->positions, component) < 0)
            arrput(all, ((ReadPosition){component, next, true}));
    }
    return all;
}

void evecs__stow_readers(evecs_world *world, const Mod *mod) {
    FOR_RULES(rule, &mod->rules) {
        ReadPosition *all = evecs__reader_of(rule)
                                ? evecs__positions_of(&world->queues, evecs__reader_of(rule))
                                : NULL;
        for (size_t i = 0; i < arrlenu(all); i++) {
            evecs__stow(&world->queues, (Stowed){evecs__reader_of(rule)->name, all[i], false});
            world->queues.by_component[all[i].key]->read = true;
        }
        arrfree(all);
    }
}

// Gives a reader what is stowed under its name.
static void resume(Stowed *stowed, Reader *reader) {
    for (size_t i = arrlenu(stowed); i--;) {
        if (strcmp(stowed[i].system, reader->name) != 0) continue;
        set_position(reader, stowed[i].position);
        remove_stowed(stowed, i);
    }
}

// Unnamed ones are counted apart from listeners, so that their mod can gain one of those.
void evecs__add_reader(evecs_world *world, const Rule *system, const char *name) {
    Mod *mod = system->mod;
    Reader *reader = evecs__reader_of(system);
    evecs_printf(&reader->name, "%s:%s", mod->name, system->by_start ? by_start : "");
    if (name) evecs_printf(&reader->name, "%s", name);
    else
        evecs_printf(&reader->name, "#system%" PRIu64,
                     system->by_start ? ++mod->started_systems : ++mod->unnamed_systems);
    if (mod != world->mods.loading) resume(shget(world->queues.stowed, mod->name), reader);
}

// If a mod gains or loses an unnamed system, their numbers are no more than a hint.
void evecs__count_unnamed_readers(const Mod *mod) {
    FOR_RULES(rule, &mod->rules) {
        Reader *reader = evecs__reader_of(rule);
        if (reader && *bare_name(reader->name) == '#')
            evecs_printf(&reader->name, "/%" PRIu64, mod->unnamed_systems);
    }
}

static void take_over_from(Queues *queues, const Mod *mod, const char *former) {
    Stowed *stowed = shget(queues->stowed, former);
    while (arrlenu(stowed)) {
        char *name = NULL;
        evecs_printf(&name, "%s:%s", mod->name, bare_name(stowed[0].system));
        evecs__stow(queues, (Stowed){name, stowed[0].position, stowed[0].returned});
        arrfree(name);
        remove_stowed(stowed, 0);
    }
}

// How likely it is that the reader is the system that left this position.
static int likeness(const Reader *reader, const Stowed *orphan) {
    const char *name = bare_name(reader->name);
    bool same_number =
        *name == '#' && !strncmp(name, bare_name(orphan->system), strcspn(name, "/") + 1);
    return 2 * !orphan->position.unasked + same_number;
}

static bool awaits_start(const char *system) {
    return !strncmp(bare_name(system), by_start, sizeof by_start - 1);
}

// A reader with no record may be an old one under a new name. Of equally likely positions it
// gets the earliest, so that no event is lost.
static void bequeath(const Stowed *orphans, Reader *reader) {
    struct {
        evecs_id key;
        const Stowed *value;
    } *best = NULL;
    for (const Stowed *orphan = orphans; orphan < arrend(orphans); orphan++) {
        bool has_record = orphan->returned ? hmfind(reader->positions, orphan->position.key) >= 0
                                           : hmlenu(reader->positions) > 0;
        if (has_record || awaits_start(orphan->system)) continue;
        const Stowed *rival = hmget(best, orphan->position.key);
        int lead = rival ? likeness(reader, orphan) - likeness(reader, rival) : 1;
        if (lead > 0 || (!lead && orphan->position.value < rival->position.value))
            hmput(best, orphan->position.key, orphan);
    }
    for (size_t i = 0; i < hmlenu(best); i++)
        set_position(reader, (ReadPosition){best[i].key, best[i].value->position.value, true});
    hmfree(best);
}

void evecs__resume_readers(evecs_world *world, const Mod *mod) {
    Stowed *stowed = shget(world->queues.stowed, mod->name);
    FOR_RULES(rule, &mod->rules) {
        if (evecs__reader_of(rule)) resume(stowed, evecs__reader_of(rule));
    }
}

void evecs__settle_readers(evecs_world *world, const Mod *mod) {
    // The host may register its systems after a load.
    if (mod == world->mods.loaded[0]) return;
    for (char **former = mod->formerly; *former; former++)
        if (!evecs__mod_named(world, *former)) take_over_from(&world->queues, mod, *former);
    Stowed *stowed = shget(world->queues.stowed, mod->name);
    if (!arrlenu(stowed)) return;
    evecs__resume_readers(world, mod);
    FOR_RULES(rule, &mod->rules) {
        if (evecs__reader_of(rule)) bequeath(stowed, evecs__reader_of(rule));
    }
    for (size_t i = arrlenu(stowed); i--;)
        if (!awaits_start(stowed[i].system)) remove_stowed(stowed, i);
}
