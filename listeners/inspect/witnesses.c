// Finds what a listener changed, by comparing the entities that it concerns with copies.
#include "listeners/inspect/trace.h"

#include "listeners/world.h"

// Those of an event's components that are not in a row are quicker to find through its fire.
static Location locate_witness(const Store *store, const Fire *fire, evecs_id id) {
    if (id != fire->ctx.event) return locate(store, id);
    return (Location){id, fire->archetype, store->archetypes[LIMBO], 0};
}

INLINE const void *witnessed_value(const Store *store, const Fire *fire, const Location *location,
                                   evecs_id component) {
    if (location->id == fire->ctx.event) return fire->values[component];
    return value_at(store, location, component);
}

// Most values are a few words, for which a call would cost more than copying or comparing them.
INLINE Fact fact_of(Arena *arena, const evecs_component_info *component, const void *live) {
    enum { MOST_FACT_WORDS = 8 };
    const evecs_type *type = component->type;
    if (!type || !component->size) return (Fact){component, component, NULL, 0};
    bool simple = !type->owns_memory && type->size % 4 == 0 && type->size <= 4 * MOST_FACT_WORDS;
    return (Fact){component, copy_of_value(arena, type, live), live, simple ? type->size / 4 : 0};
}

static void gather_facts(evecs_world *world, const Fire *fire, Witness *witness) {
    Location location = locate_witness(&world->store, fire, witness->id);
    const Archetype *archetype = witness->archetype = location.archetype;
    witness->in_row = location.table == archetype;
    evecs__arena_reset(&witness->values);
    arrsetlen(witness->facts, archetype->component_count);
    size_t count = 0;
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        const evecs_component_info *component = evecs_component_of(world, archetype->components[i]);
        if (component)
            witness->facts[count++] =
                fact_of(&witness->values, component,
                        witnessed_value(&world->store, fire, &location, component->id));
    }
    arrtrim(witness->facts, count);
}

// One that the last listener had too keeps its facts, unless they are out of date.
static void call_witness(evecs_world *world, Fire *fire, size_t *count, evecs_id id,
                         const Path *path) {
    Tracing *tracing = fire->tracing;
    size_t next = *count, found = 0, known = MAX(next, tracing->witness_count);
    while (found < known && tracing->witnesses[found].id != id) found++;
    if (found < next) return;
    if (found == known) {
        arrreach(tracing->witnesses, found);
        tracing->witnesses[found].id = id;
        tracing->witnesses[found].archetype = NULL;
        tracing->witness_count = known + 1;
    }
    Witness *witness = &tracing->witnesses[next];
    if (found != next) {
        Witness displaced = *witness;
        *witness = tracing->witnesses[found];
        tracing->witnesses[found] = displaced;
    }
    witness->path = *path;
    if (!witness->archetype) gather_facts(world, fire, witness);
    ++*count;
}

// The event, the entities that the listener's pattern names, and the others that the event links
// to.
void evecs__call_witnesses(evecs_world *world, Fire *fire) {
    Store *store = &world->store;
    const Pattern *pattern = listener_in(fire)->rule.pattern;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, pattern, locations);
    size_t count = 0;
    call_witness(world, fire, &count, fire->ctx.event, &(Path){0});
    for (size_t i = 1; i < pattern->path_count; i++)
        call_witness(world, fire, &count, locations[i].id, &pattern->paths[i]);
    FOR_COLUMNS(column, locations[0].archetype) {
        if (store->core.components[column->component]->info.link)
            call_witness(world, fire, &count, own_link(fire, column->component),
                         &(Path){.link = column->component});
    }
    fire->tracing->witness_count = count;
}

// "target.parent*.", with room for `more` bytes after it.
static char *spell_path(Recording *recording, const Pattern *pattern, const Path *path,
                        size_t more) {
    const char *link = recording->core->components[path->link]->info.name;
    const char *end = path->nearest.count ? "*." : ".";
    size_t length = strlen(link), ending = strlen(end);
    more += length + ending;
    char *text = path->from ? spell_path(recording, pattern, &pattern->paths[path->from], more)
                            : memset(evecs__arena_take(&recording->storage, more + 1), 0, 1);
    char *at = text + strlen(text);
    memcpy(at, link, length + 1);
    memcpy(at + length, end, ending + 1);
    return text;
}

// `before` is among the witness's facts and `after` in the recording. NULL is absent.
static void note_edit(const Fire *fire, const Witness *witness,
                      const evecs_component_info *component, const void *before,
                      const void *after) {
    Recording *recording = fire->tracing->recording;
    bool shown = component && component->type && component->size;
    TraceEdit edit = {"", component, shown ? evecs_flat_type(component->type) : NULL, before,
                      after};
    if (witness->path.link)
        edit.path = spell_path(recording, listener_in(fire)->rule.pattern, &witness->path, 0);
    if (before && shown) edit.before = copy_of_value(&recording->storage, edit.type, before);
    arrput(fire->tracing->edits, edit);
}

INLINE bool is_unchanged(const Fact *fact, const char *live) {
    if (UNLIKELY(!fact->words))
        return fact->value == fact->component ||
               evecs_equal_to_flat(fact->component->type, live, fact->value);
    for (size_t i = 0; i < fact->words; i++)
        if (memcmp((const char *)fact->value + 4 * i, live + 4 * i, 4) != 0) return false;
    return true;
}

// The recording's copy of the new value is the next listener's fact too.
static void note_write(const Fire *fire, const Witness *witness, Fact *fact, const void *live) {
    Fact now = fact_of(&fire->tracing->recording->storage, fact->component, live);
    note_edit(fire, witness, fact->component, fact->value, now.value);
    *fact = now;
}

// For one whose values may be elsewhere by now.
static void question_closely(evecs_world *world, const Fire *fire, Witness *witness,
                             const Location *now) {
    const Archetype *was = witness->archetype;
    bool moved = now->archetype != was;
    if (moved && now->archetype->index == NOWHERE) note_edit(fire, witness, NULL, "", NULL);
    for (size_t i = 0; i < arrlenu(witness->facts); i++) {
        Fact *fact = &witness->facts[i];
        if (moved && !archetype_has(now->archetype, fact->component->id)) {
            note_edit(fire, witness, fact->component, fact->value, NULL);
            continue;
        }
        const void *live = witnessed_value(&world->store, fire, now, fact->component->id);
        if (!is_unchanged(fact, live)) note_write(fire, witness, fact, live);
    }
    for (uint32_t i = 0; moved && i < now->archetype->component_count; i++) {
        const evecs_component_info *added =
            evecs_component_of(world, now->archetype->components[i]);
        if (!added || archetype_has(was, added->id)) continue;
        Fact fact = fact_of(&fire->tracing->recording->storage, added,
                            witnessed_value(&world->store, fire, now, added->id));
        note_edit(fire, witness, added, NULL, fact.value);
    }
    if (moved) witness->archetype = NULL;
}

// Inside a callback no row moves, so the values of one that is not staged are where they were.
static void question(evecs_world *world, const Fire *fire, Witness *witness) {
    Location now = locate_witness(&world->store, fire, witness->id);
    witness->in_row &= now.table == witness->archetype;
    if (!witness->in_row) {
        question_closely(world, fire, witness, &now);
        return;
    }
    for (Fact *fact = witness->facts, *end = arrend(witness->facts); fact != end; fact++)
        if (UNLIKELY(!is_unchanged(fact, fact->live))) note_write(fire, witness, fact, fact->live);
}

void evecs__question_witnesses(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    arrclear(tracing->edits);
    for (size_t i = 0; i < tracing->witness_count; i++)
        question(world, fire, &tracing->witnesses[i]);
}

void evecs__free_witnesses(Witness *witnesses) {
    for (size_t i = 0; i < arrlenu(witnesses); i++) {
        arrfree(witnesses[i].facts);
        evecs__arena_free(&witnesses[i].values);
    }
    arrfree(witnesses);
}
