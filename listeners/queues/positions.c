// Read positions by the name of their system, so that they outlast it: in a save, across a reload,
// and while its mod is absent.
#include "listeners/world.h"

#include <inttypes.h>

// Begins the name of a reader that a start system has added.
static const char by_start[] = "#start ";

typedef struct ReaderIndex {
    const char *key;
    Reader *value;
} ReaderIndex;

void evecs__drop_unasked(Reader *reader) {
    for (size_t i = hmlenu(reader->positions); i--;)
        if (reader->positions[i].unasked) (void)hmdel(reader->positions, reader->positions[i].key);
    reader->has_unasked = false;
}

static void set_position(Reader *reader, ReadPosition position) {
    hmputs(reader->positions, position);
    reader->has_unasked |= position.unasked;
}

static void stow(Queues *queues, const char *system, ReadPosition position) {
    char *mod = NULL;
    evecs_printf(&mod, "%.*s", (int)strcspn(system, ":"), system);
    Stowed *stowed = shget(queues->stowed, mod);
    arrput(stowed, ((Stowed){evecs_strdup(system), position}));
    shput(queues->stowed, mod, stowed);
    arrfree(mod);
}

static void remove_stowed(Stowed *stowed, size_t index) {
    free(stowed[index].system);
    arrdelswap(stowed, index);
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

static Reader *reader_of(const Rule *rule) {
    return rule->position.stage >= STAGE_SIMULATION ? &as_system(rule)->reader : NULL;
}

// Where the reader's next read of each queue would start, for those that have something to say.
static ReadPosition *positions_of(const Queues *queues, const Reader *reader) {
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
        ReadPosition *all = reader_of(rule) ? positions_of(&world->queues, reader_of(rule)) : NULL;
        for (size_t i = 0; i < arrlenu(all); i++) {
            stow(&world->queues, reader_of(rule)->name, all[i]);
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
    Reader *reader = reader_of(system);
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
        Reader *reader = reader_of(rule);
        if (reader && *bare_name(reader->name) == '#')
            evecs_printf(&reader->name, "/%" PRIu64, mod->unnamed_systems);
    }
}

static void take_over_from(Queues *queues, const Mod *mod, const char *former) {
    Stowed *stowed = shget(queues->stowed, former);
    while (arrlenu(stowed)) {
        char *name = NULL;
        evecs_printf(&name, "%s:%s", mod->name, bare_name(stowed[0].system));
        stow(queues, name, stowed[0].position);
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
    for (const Stowed *orphan = orphans; orphan < orphans + arrlen(orphans); orphan++) {
        if (awaits_start(orphan->system)) continue;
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
    for (char **former = mod->formerly; *former; former++)
        if (!evecs__mod_named(world, *former)) take_over_from(&world->queues, mod, *former);
    Stowed *stowed = shget(world->queues.stowed, mod->name);
    if (!arrlenu(stowed)) return;
    FOR_RULES(rule, &mod->rules) {
        if (reader_of(rule)) resume(stowed, reader_of(rule));
    }
    FOR_RULES(rule, &mod->rules) {
        Reader *reader = reader_of(rule);
        if (reader && !hmlenu(reader->positions)) bequeath(stowed, reader);
    }
    for (size_t i = arrlenu(stowed); i--;)
        if (!awaits_start(stowed[i].system)) remove_stowed(stowed, i);
}

typedef struct Listing {
    evecs_id key;
    evecs_read_position *value;
} Listing;

static void list_position(const evecs_world *world, Listing **lists, const char *system,
                          ReadPosition position) {
    uint64_t unread = queue_end(world->queues.by_component[position.key]) - position.value;
    evecs_read_position *list = hmget(*lists, position.key);
    arrput(list, ((evecs_read_position){system, unread, position.unasked}));
    hmput(*lists, position.key, list);
}

static Listing *list_positions(const evecs_world *world, evecs_id component) {
    const Queues *queues = &world->queues;
    Listing *lists = NULL;
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++) {
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            ReadPosition *all = reader_of(rule) ? positions_of(queues, reader_of(rule)) : NULL;
            for (size_t k = 0; k < arrlenu(all); k++)
                if (!component || all[k].key == component)
                    list_position(world, &lists, reader_of(rule)->name, all[k]);
            arrfree(all);
        }
    }
    for (size_t i = 0; i < shlenu(queues->stowed); i++) {
        const Stowed *stowed = queues->stowed[i].value;
        for (size_t k = 0; k < arrlenu(stowed); k++)
            if (!component || stowed[k].position.key == component)
                list_position(world, &lists, stowed[k].system, stowed[k].position);
    }
    return lists;
}

static bool is_idle_queue(const Queue *queue) { return !queue->busy && !queue->read; }

void evecs_queues_take(evecs_world *world, evecs_id component,
                       void (*use)(const evecs_queue_state *queue, void *user), void *user) {
    size_t end = arrlenu(world->queues.by_component);
    if (component >= end || (component && is_idle_queue(world->queues.by_component[component])))
        return;
    Listing *lists = list_positions(world, component);
    for (evecs_id id = MAX(component, 1); id < (component ? component + 1 : end); id++) {
        const Queue *queue = world->queues.by_component[id];
        evecs_read_position *positions = hmget(lists, id);
        size_t count = (size_t)(queue_end(queue) - queue->first);
        if (count || positions)
            use(&(evecs_queue_state){id, queued_at(queue, queue->first), count, queue->first,
                                     positions, arrlenu(positions)},
                user);
        arrfree(positions);
    }
    hmfree(lists);
}

static void forget_positions(evecs_world *world, evecs_id component) {
    for (size_t stage = 0; stage < PHASE_COUNT; stage++)
        FOR_RULES(rule, &world->systems.phases[stage])
    (void)hmdel(as_system(rule)->reader.positions, component);
    for (size_t i = 0; i < shlenu(world->queues.stowed); i++) {
        Stowed *stowed = world->queues.stowed[i].value;
        for (size_t k = arrlenu(stowed); k--;)
            if (stowed[k].position.key == component) remove_stowed(stowed, k);
    }
}

typedef struct Bequest {
    const Mod *key;
    Stowed *value;
} Bequest;

static void put_position(evecs_world *world, ReaderIndex *readers, Bequest **bequests,
                         const char *system, ReadPosition position) {
    char *name = NULL;
    evecs_printf(&name, "%.*s", (int)strcspn(system, ":"), system);
    const Mod *mod = evecs__mod_or_heir(world, name);
    arrclear(name);
    evecs_printf(&name, "%s%s%s", mod ? mod->name : "", mod ? ":" : "",
                 mod ? bare_name(system) : system);
    ptrdiff_t found = shfind(readers, name);
    if (found >= 0) {
        set_position(readers[found].value, position);
    } else if (!mod || mod == world->mods.loaded[0] || awaits_start(name)) {
        // Its system may yet come.
        stow(&world->queues, name, position);
    } else {
        Stowed *orphans = hmget(*bequests, mod);
        arrput(orphans, ((Stowed){evecs_strdup(name), position}));
        hmput(*bequests, mod, orphans);
    }
    arrfree(name);
}

// The queue may have been away while systems were renamed, so their other positions say nothing.
static void put_positions(evecs_world *world, const evecs_queue_state *state, uint64_t end) {
    ReaderIndex *readers = NULL;
    Bequest *bequests = NULL;
    for (size_t stage = STAGE_SIMULATION; stage < STAGE_COUNT; stage++) {
        FOR_RULES(rule, &world->systems.phases[stage - STAGE_SETUP]) {
            shput(readers, reader_of(rule)->name, reader_of(rule));
        }
    }
    for (size_t i = 0; i < state->position_count; i++) {
        const evecs_read_position *given = &state->positions[i];
        put_position(world, readers, &bequests, given->system,
                     (ReadPosition){state->component, end - MIN(given->unread, UINT64_MAX / 4),
                                    given->unasked});
    }
    for (size_t i = 0; i < hmlenu(bequests); i++) {
        Stowed *orphans = bequests[i].value;
        FOR_RULES(rule, &bequests[i].key->rules) {
            Reader *reader = reader_of(rule);
            if (reader && hmfind(reader->positions, state->component) < 0)
                bequeath(orphans, reader);
        }
        while (arrlenu(orphans)) remove_stowed(orphans, 0);
        arrfree(orphans);
    }
    hmfree(bequests);
    shfree(readers);
}

uint64_t evecs_queue_put(evecs_world *world, const evecs_queue_state *state) {
    if (!evecs__ordinary_component(&world->store.core, state->component, "fill a queue")) return 0;
    Queue *queue = world->queues.by_component[state->component];
    if (!is_idle_queue(queue)) forget_positions(world, state->component);
    evecs__refill(queue, NULL, 0);
    // Readers that have lost events are behind the first, so the numbers must leave room.
    for (size_t i = 0; i < state->position_count; i++) {
        uint64_t room = MIN(state->positions[i].unread, UINT64_MAX / 4);
        if (room <= queue->first) continue;
        queue->base += room - queue->first;
        queue->first = room;
    }
    evecs__refill(queue, state->items, state->count);
    queue->read = state->position_count;
    if (queue->read) put_positions(world, state, queue_end(queue));
    return queue->first;
}
