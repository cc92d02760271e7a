// Finds what a listener changed, by comparing the entities that it concerns with copies.
#include "listeners/inspect/trace.h"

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

INLINE const void *fact_of(Arena *arena, const Store *store, const Fire *fire,
                           const Location *location, const evecs_component_info *component) {
    if (!component->type || !component->size) return component;
    return copy_of_value(arena, component->type,
                         witnessed_value(store, fire, location, component->id));
}

static void gather_facts(evecs_world *world, const Fire *fire, Witness *witness) {
    Location location = locate_witness(&world->store, fire, witness->id);
    witness->archetype = location.archetype;
    arrclear(witness->facts);
    evecs__arena_reset(&witness->values);
    for (uint32_t i = 0; i < location.archetype->component_count; i++) {
        Fact fact = {evecs_component_of(world, location.archetype->components[i]), NULL};
        if (!fact.component) continue;
        fact.value = fact_of(&witness->values, &world->store, fire, &location, fact.component);
        arrput(witness->facts, fact);
    }
}

// One that the last listener had in this place, and left alone, keeps its facts.
static void call_witness(evecs_world *world, Fire *fire, size_t *count, evecs_id id, Path path) {
    Tracing *tracing = fire->tracing;
    for (size_t i = 0; i < *count; i++)
        if (tracing->witnesses[i].id == id) return;
    size_t place = (*count)++;
    arrreach(tracing->witnesses, place);
    Witness *witness = &tracing->witnesses[place];
    bool known = place < tracing->witness_count && witness->id == id && witness->archetype;
    witness->id = id;
    witness->path = path;
    if (!known) gather_facts(world, fire, witness);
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
    call_witness(world, fire, &count, fire->ctx.event, (Path){0});
    for (size_t i = 1; i < pattern->path_count; i++)
        call_witness(world, fire, &count, locations[i].id, pattern->paths[i]);
    FOR_COLUMNS(column, locations[0].archetype) {
        if (store->core.components[column->component]->info.link)
            call_witness(world, fire, &count, own_link(fire, column->component),
                         (Path){.link = column->component});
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

// `before` is among the witness's facts, and the component is gone if `now` is NULL.
static void note_edit(const Store *store, const Fire *fire, Witness *witness,
                      const evecs_component_info *component, const void *before,
                      const Location *now) {
    Recording *recording = fire->tracing->recording;
    Arena *storage = &recording->storage;
    TraceEdit edit = {
        "", component, component && component->type ? evecs_flat_type(component->type) : NULL,
        before, now && component ? fact_of(storage, store, fire, now, component) : NULL};
    if (witness->path.link)
        edit.path = spell_path(recording, listener_in(fire)->rule.pattern, &witness->path, 0);
    if (before && edit.type) edit.before = copy_of_value(storage, edit.type, before);
    arrput(fire->tracing->edits, edit);
    witness->archetype = NULL;
}

// Most values are a few words, for which a call of memcmp would cost more than the comparison.
INLINE bool is_unchanged(const evecs_type *type, const char *before, const char *after) {
    if (type->owns_memory || type->size % 4 || type->size > 32)
        return evecs_equal_to_flat(type, after, before);
    for (size_t at = 0; at < type->size; at += 4)
        if (memcmp(before + at, after + at, 4) != 0) return false;
    return true;
}

static void question(evecs_world *world, const Fire *fire, Witness *witness) {
    const Store *store = &world->store;
    const Archetype *was = witness->archetype;
    Location now = locate_witness(store, fire, witness->id);
    bool moved = now.archetype != was;
    if (moved && now.archetype->index == NOWHERE) note_edit(store, fire, witness, NULL, "", NULL);
    for (size_t i = 0, count = arrlenu(witness->facts); i < count; i++) {
        Fact fact = witness->facts[i];
        if (moved && !archetype_has(now.archetype, fact.component->id))
            note_edit(store, fire, witness, fact.component, fact.value, NULL);
        else if (fact.value != fact.component &&
                 !is_unchanged(fact.component->type, fact.value,
                               witnessed_value(store, fire, &now, fact.component->id)))
            note_edit(store, fire, witness, fact.component, fact.value, &now);
    }
    for (uint32_t i = 0; moved && i < now.archetype->component_count; i++) {
        const evecs_component_info *added = evecs_component_of(world, now.archetype->components[i]);
        if (added && !archetype_has(was, added->id))
            note_edit(store, fire, witness, added, NULL, &now);
    }
    if (moved) witness->archetype = NULL;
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
