// The real engine, behind the interface that the model has.
#include "machine.h"

#include <evecs/containers.h>

evecs_id ids[HANDLES];

static const char *const names[] = {"source", "target",  "parent",    "Owner", "PartOf",
                                    "A",      "B",       "C",         "T",     "U",
                                    "V",      "Spawned", "Despawning"};
static evecs_id components[COMPONENTS];
static evecs_rule rules[MOST_LISTENERS];
static evecs_ctx *contexts[HANDLES - FIRST_EVENT];
static int being_spawned;
static evecs_id wanderer;

static void ignore_trace(const evecs_trace *trace, void *user) { (void)trace, (void)user; }

void open_engine(uint64_t seed) {
    open_world(NULL);
    memset(ids, 0, sizeof ids);
    evecs_link(world, "Owner", EVECS_REMOVE_LINK);
    evecs_link(world, "PartOf", EVECS_DESPAWN_HOLDER);
    for (int i = FIRST_NUMBER; i < COMPONENTS; i++)
        evecs_component(world,
                        &(evecs_component_desc){.name = names[i],
                                                .declaration = i < FIRST_TAG ? "n: i32" : NULL});
    for (int i = 0; i < COMPONENTS; i++) components[i] = evecs_lookup(world, names[i]);
    wanderer = seed % 25 == 3 ? evecs_prefab(world, "Wanderer") : 0;
    if (seed % 7 == 5) evecs_profile(world, true);
    if (seed % 7 == 6) evecs_observe(world, &(evecs_observer_desc){.trace = ignore_trace});
}

static void print_component(char **text, int component) {
    const char *kinds[] = {"Added", "Set", "Removing"};
    if (component < ADDED) evecs_printf(text, "%s", names[component]);
    else
        evecs_printf(text, "%s(%s)", kinds[(component - ADDED) / COMPONENTS],
                     names[(component - ADDED) % COMPONENTS]);
}

const char *pattern_text(const pattern *match) {
    char *built = NULL;
    for (const term *it = match->terms; it < match->terms + match->count; it++) {
        evecs_printf(&built, "%s%c", it == match->terms ? "" : ",", it->sign);
        for (int i = 0; i < it->steps; i++)
            evecs_printf(&built, "%s.", it->path[i] == ANCESTOR ? "parent*" : names[it->path[i]]);
        for (int i = 0; i < it->count; i++) {
            evecs_printf(&built, "%s", i ? "|" : "");
            print_component(&built, it->alternatives[i]);
        }
    }
    const char *text = text_of("%s", built ? built : "");
    arrfree(built);
    return text;
}

static int handle_of(evecs_id id) {
    int handle = 0;
    while (handle < FIRST_EVENT && ids[handle] != id) handle++;
    expect(handle < FIRST_EVENT);
    return handle;
}

static int index_of(evecs_id component) {
    int index = 0;
    while (index < COMPONENTS && components[index] != component) index++;
    return index;
}

static void put(thing *into, int component, const void *data) {
    into->has |= BIT(component);
    if (component < FIRST_NUMBER) into->values[component] = handle_of(*(const evecs_id *)data);
    else if (component < FIRST_TAG) into->values[component] = *(const int32_t *)data;
}

static thing look(int entity) {
    thing seen = {.alive = evecs_alive(world, ids[entity])};
    for (int i = 0; i < COMPONENTS; i++)
        if (evecs_has(world, ids[entity], components[i]))
            put(&seen, i, evecs_get(world, ids[entity], components[i]));
    return seen;
}

// A thing as the engine takes it.
typedef struct packet {
    thing contents;
    evecs_id links[FIRST_NUMBER];
    evecs_value values[COMPONENTS];
    uint32_t count;
} packet;

static void pack(packet *into, const thing *contents, int first) {
    *into = (packet){.contents = *contents};
    for (int i = first; i < COMPONENTS; i++) {
        if (!(contents->has & BIT(i))) continue;
        void *data = i < FIRST_TAG ? &into->contents.values[i] : NULL;
        if (i < FIRST_NUMBER)
            data = memcpy(&into->links[i], &ids[contents->values[i]], sizeof *ids);
        into->values[into->count++] = (evecs_value){components[i], data};
    }
}

static evecs_event pack_event(packet *into, const thing *contents, bool dry_run) {
    pack(into, contents, PARENT);
    evecs_event event = {.source = ids[contents->values[SOURCE]],
                         .target = ids[contents->values[TARGET]],
                         .dry_run = dry_run};
    for (uint32_t i = 0; i < into->count && i < COUNT(event.with); i++)
        event.with[i] = into->values[i];
    if (into->count > COUNT(event.with)) {
        event.more = into->values + COUNT(event.with);
        event.more_count = into->count - (uint32_t)COUNT(event.with);
    }
    return event;
}

static void spawn(int entity, const thing *contents) {
    if (wanderer && !(listeners_running && contexts[listeners_running - 1]->dry_run))
        wander(wanderer, 600);
    packet values;
    pack(&values, contents, 0);
    being_spawned = entity;
    ids[entity] = evecs_spawn_with(world, values.values, values.count);
    being_spawned = 0;
}

static void despawn(int entity, bool later) {
    expect_ok((later ? evecs_despawn_later : evecs_despawn)(world, ids[entity]));
}

static bool allowed(evecs_status status) {
    if (status) expect_error(status == EVECS_CYCLE ? EVECS_CYCLE : EVECS_READ_ONLY);
    return !status;
}

static bool set(int entity, int component, const int32_t *value) {
    evecs_id id = ids[entity], type = components[component];
    if (component < FIRST_NUMBER) return allowed(evecs_set_link(world, id, type, ids[*value]));
    return allowed(value ? evecs_set(world, id, type, value) : evecs_add(world, id, type));
}

static bool remove_component(int entity, int component) {
    return allowed(evecs_remove(world, ids[entity], components[component]));
}

static int32_t *number_field(const evecs_ctx *ctx, size_t index) {
    int found = index_of(evecs_term(ctx, index).component);
    if (found >= FIRST_NUMBER && found < FIRST_TAG) return evecs_field(ctx, int32_t, index);
    if (found >= FIRST_TAG) expect_eq(evecs_field_checked(ctx, index, 0), NULL);
    return NULL;
}

static void relay(evecs_ctx *ctx) {
    // Its listeners run before a spawn returns the id.
    if (being_spawned) ids[being_spawned] = ctx->target;
    being_spawned = 0;
    call heard = {.listener = (int)((listener *)ctx->user - listeners),
                  .event = FIRST_EVENT + listeners_running,
                  .source = handle_of(ctx->source),
                  .target = handle_of(ctx->target),
                  .dry_run = ctx->dry_run,
                  .cancelled = evecs_verdict(ctx).cancelled};
    evecs_id carried[COMPONENTS + 1];
    size_t count = evecs_components_of(world, ctx->event, carried, COUNT(carried));
    for (size_t i = 0; i < count; i++)
        heard.lifecycle |= evecs_component_of(world, carried[i])->lifecycle;
    for (size_t i = 0; i < evecs_term_count(ctx); i++) heard.fields[i] = number_field(ctx, i);
    ids[heard.event] = ctx->event;
    contexts[listeners_running] = ctx;
    evecs_id matched[MOST_TERMS] = {0};
    for (size_t i = 0; i < evecs_term_count(ctx); i++) matched[i] = evecs_term(ctx, i).component;
    hear(&heard);
    // A field stays put, unless it follows a value that was taken off the event and added again.
    for (size_t i = 0; i < MOST_TERMS; i++) {
        if (!heard.fields[i] || evecs_field(ctx, int32_t, i) == heard.fields[i]) continue;
        expect_eq(listeners[heard.listener].match.terms[i].steps, 0);
        expect_eq(evecs_field(ctx, int32_t, i), evecs_get(world, ctx->event, matched[i]));
    }
}

static const char *name_of(int number) { return text_of("l%d", number); }
static int number_named(const char *name) { return (int)strtol(name + strlen("host:l"), NULL, 10); }

static bool listen(int number) {
    listener *it = &listeners[number];
    rules[number] = evecs_listen(
        world,
        &(evecs_listener_desc){.name = name_of(number),
                               .match = pattern_text(&it->match),
                               .run = relay,
                               .user = it,
                               .stage = it->stage,
                               .hears = it->hears,
                               .order = it->order,
                               .before = it->before < 0 ? NULL : EVECS_NAMES(name_of(it->before)),
                               .after = it->after < 0 ? NULL : EVECS_NAMES(name_of(it->after)),
                               .entity = ids[it->entity],
                               .role = it->entity ? components[it->role] : 0});
    if (!rules[number]) expect_error(EVECS_CYCLE);
    return rules[number];
}

static void unregister(int number) { expect_ok(evecs_unregister(world, rules[number])); }

static void toggle(int number) {
    expect_ok((listeners[number].disabled ? evecs_disable : evecs_enable)(world, name_of(number)));
}

static result fire(const thing *contents, bool dry_run) {
    packet lent;
    evecs_event event = pack_event(&lent, contents, dry_run);
    evecs_outcome outcome = evecs_fire(world, &event);
    expect_ok(outcome.status);
    result seen = {lent.contents, (int)outcome.ran,
                   outcome.cancelled ? number_named(outcome.cancelled_by) : -1,
                   outcome.participant_gone};
    for (size_t i = 0; i < outcome.removed_count; i++)
        seen.event.has &= ~BIT(index_of(outcome.removed[i]));
    for (size_t i = 0; i < outcome.attached_count; i++)
        put(&seen.event, index_of(outcome.attached[i].component), outcome.attached[i].data);
    return seen;
}

static void rule(bool cancel) {
    evecs_ctx *ctx = contexts[listeners_running - 1];
    expect_ok(cancel ? evecs_cancel(ctx, "no") : evecs_uncancel(ctx));
}

static void keep_explanation(const evecs_explanation *about, void *user) {
    int *explanation = (int *)user + number_named(about->listener.name);
    if (about->why == EVECS_RUNS) *explanation = RUNS;
    if (about->why == EVECS_TERM_FAILS) *explanation = (int)about->term;
}

static void explain(const thing *contents, bool dry_run, int *explanations) {
    packet lent;
    evecs_event event = pack_event(&lent, contents, dry_run);
    expect_ok(evecs_explain(world, &event, keep_explanation, explanations));
}

static void sum_rows(evecs_ctx *ctx) {
    for (size_t row = 0; row < ctx->count; row++) {
        int32_t *sum = (int32_t *)ctx->user + handle_of(ctx->entities[row]);
        ++*sum;
        for (size_t i = 0; i < evecs_term_count(ctx); i++) {
            const int32_t *field = number_field(ctx, i);
            if (field) *sum += field[evecs_term(ctx, i).on_subject ? row : 0];
        }
    }
}

static void query(const pattern *match, int32_t *sums) {
    expect_ok(evecs_each(world, pattern_text(match), sum_rows, sums));
}

static void run_once(evecs_ctx *ctx) {
    (*(void (**)(void))ctx->user)();
    ctx->stop = true;
}

static void in_query(void (*body)(void)) { expect_ok(evecs_each(world, "", run_once, &body)); }

const machine engine = {look, spawn, despawn, set,   remove_component, listen, unregister, toggle,
                        fire, rule,  explain, query, in_query};
