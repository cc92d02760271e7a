// The real engine, behind the interface that the model has.
#include "machine.h"
#include "tests/support/crowd.h"

#include <evecs/containers.h>

evecs_id ids[HANDLES];

static const char *const names[] = {"source", "target",  "parent",    "Owner", "PartOf",
                                    "A",      "B",       "C",         "T",     "U",
                                    "V",      "Spawned", "Despawning"};
static const char *const mod_names[MODS] = {"host", "red", "blue"};
static const char arbiter[] = "evecs:requests";
static evecs_id components[COMPONENTS];
static evecs_rule rules[MOST_LISTENERS];
static evecs_ctx *contexts[HANDLES - FIRST_EVENT];
static int being_spawned;
static evecs_id wanderer;

void open_engine(watching how, uint64_t seed, uint64_t requests) {
    open_world(NULL);
    memset(ids, 0, sizeof ids);
    memset(rules, 0, sizeof rules);
    evecs_link(world, "Owner", EVECS_REMOVE_LINK);
    evecs_link(world, "PartOf", EVECS_DESPAWN_HOLDER);
    for (int i = FIRST_NUMBER; i < COMPONENTS; i++) {
        int32_t initial = default_of(i);
        evecs_component(world,
                        &(evecs_component_desc){.name = names[i],
                                                .declaration = is_number(i) ? "n: i32" : NULL,
                                                .default_value = is_number(i) ? &initial : NULL,
                                                .request = requests & BIT(i)});
    }
    for (int i = 0; i < COMPONENTS; i++) components[i] = evecs_lookup(world, names[i]);
    const evecs_id passing[] = {components[FIRST_TAG + seed / 2 % 3],
                                components[FIRST_NUMBER + seed / 4 % 3], components[OWNER]};
    if (seed % 2 == 0) make_passing(passing, COUNT(passing));
    wanderer = seed % 25 == 12 ? evecs_prefab(world, "Wanderer") : 0;
    open_observers(how, seed);
}

static bool in_dry_run(void) {
    return listeners_running && contexts[listeners_running - 1]->dry_run;
}

static void print_component(char **text, int component) {
    const char *kinds[] = {"Added", "Set", "Removing"};
    if (component < ADDED) evecs_printf(text, "%s", names[component]);
    else
        evecs_printf(text, "%s(%s)", kinds[(component - ADDED) / COMPONENTS],
                     names[(component - ADDED) % COMPONENTS]);
}

static void print_condition(char **text, const condition *it) {
    static const char *const signs[RELATIONS] = {"=", "!=", "<", "<=", ">", ">="};
    for (int i = 0; i < it->count; i++)
        evecs_printf(text, "%sn %s %d", i ? ", " : "(", signs[it->relations[i]], it->literals[i]);
    if (it->count) evecs_printf(text, ")");
}

const char *pattern_text(const pattern *match) {
    char *built = NULL;
    for (const term *it = match->terms; it < match->terms + match->count; it++) {
        evecs_printf(&built, "%s%c", it == match->terms ? "" : ",", it->sign);
        for (int i = 0; i < it->steps; i++)
            evecs_printf(&built, "%s.", it->path[i] == ANCESTOR ? "parent*" : names[it->path[i]]);
        for (int i = 0; i < it->count; i++) {
            evecs_printf(&built, "%s%s", i ? "|" : "", it->original ? "Original(" : "");
            print_component(&built, it->alternatives[i]);
            print_condition(&built, &it->conditions[i]);
            if (it->original) evecs_printf(&built, ")");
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
    for (int i = 0; seen.alive && i < COMPONENTS; i++)
        if (evecs_has(world, ids[entity], components[i]))
            put(&seen, i, evecs_get(world, ids[entity], components[i]));
    return seen;
}

// A thing as the engine takes it.
typedef struct packet {
    thing contents;
    evecs_id links[FIRST_NUMBER];
    evecs_value values[WITH + COMPONENTS];
} packet;

static evecs_value lend(packet *from, int component) {
    void *data = is_number(component) ? &from->contents.values[component] : NULL;
    if (component < FIRST_NUMBER) {
        from->links[component] = ids[from->contents.values[component]];
        data = &from->links[component];
    }
    return (evecs_value){components[component], data};
}

static evecs_event pack_event(packet *into, const firing *given) {
    *into = (packet){.contents = given->contents};
    for (int i = 0; i < given->entries; i++) {
        int component = given->layout[i];
        if (component == UNUSED) continue;
        into->values[i] = lend(into, component);
        if (!(given->defaults & BIT(component))) continue;
        into->values[i].data = NULL;
        into->contents.values[component] = 0;
    }
    evecs_event event = {.source = ids[given->contents.values[SOURCE]],
                         .target = ids[given->contents.values[TARGET]],
                         .with = {into->values[0], into->values[1], into->values[2]},
                         .dry_run = given->dry_run};
    if (given->entries > WITH) {
        event.more = into->values + WITH;
        event.more_count = (uint32_t)(given->entries - WITH);
    }
    return event;
}

static void spawn(int entity, const thing *contents) {
    // Enough empty archetypes for a collection.
    if (wanderer && !in_dry_run()) wander(wanderer, 600);
    packet lent = {.contents = *contents};
    size_t count = 0;
    for (int i = 0; i < COMPONENTS; i++)
        if (contents->has & BIT(i)) lent.values[count++] = lend(&lent, i);
    being_spawned = entity;
    ids[entity] = evecs_spawn_with(world, lent.values, count);
    being_spawned = 0;
    fprintf(transcript, "%c %d has the id %llx\n", UNPREDICTED, entity,
            (unsigned long long)ids[entity]);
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

static void poke(int entity, int component) {
    int32_t *value = evecs_get(world, ids[entity], components[component]);
    if (value) *value += 1000;
}

static int32_t *number_field(const evecs_ctx *ctx, size_t index) {
    int found = index_of(evecs_term(ctx, index).component);
    if (is_number(found)) return evecs_field(ctx, int32_t, index);
    if (found >= FIRST_TAG) expect_eq(evecs_field_checked(ctx, index, 0), NULL);
    return NULL;
}

static void relay(evecs_ctx *ctx) {
    // Its listeners run before a spawn returns the id.
    if (being_spawned) ids[being_spawned] = ctx->target;
    being_spawned = 0;
    if (!ctx->dry_run) stir_observers();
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

static const char *bare_name(int number) { return text_of("l%d", number); }

static const char *full_name(int mod, int number) {
    return text_of("%s:l%d", mod_names[mod], number);
}

// NULL for nobody. A listener of the same mod goes by either of its names.
static const char *spell(mention name, int mod) {
    if (name.listener == NOBODY) return NULL;
    if (name.listener == WHOLE_MOD) return mod_names[name.mod];
    return name.mod == mod && name.listener % 2 ? bare_name(name.listener)
                                                : full_name(name.mod, name.listener);
}

static bool listen(int number) {
    listener *it = &listeners[number];
    const char *before = spell(it->before, it->mod), *after = spell(it->after, it->mod);
    // An error that reached the handler would fail the load of a mod.
    uint32_t catching = evecs_catch_begin(world);
    rules[number] =
        evecs_listen(world, &(evecs_listener_desc){.name = it->named ? bare_name(number) : NULL,
                                                   .match = pattern_text(&it->match),
                                                   .run = relay,
                                                   .user = it,
                                                   .stage = it->stage,
                                                   .hears = it->hears,
                                                   .order = it->order,
                                                   .handles = it->handles,
                                                   .cancel_on_failure = it->cancel_on_failure,
                                                   .before = before ? EVECS_NAMES(before) : NULL,
                                                   .after = after ? EVECS_NAMES(after) : NULL,
                                                   .entity = ids[it->entity],
                                                   .role = it->entity ? components[it->role] : 0});
    evecs_catch_end(world, catching);
    if (!rules[number]) expect_eq(evecs_last_error(world).status, EVECS_CYCLE);
    return rules[number];
}

static void unregister(int number) { expect_ok(evecs_unregister(world, rules[number])); }

static void disable(int number, bool off) {
    const char *name = full_name(listeners[number].mod, number);
    expect_ok((off ? evecs_disable : evecs_enable)(world, name));
}

static bool run_body(evecs_world *loading, void *body) {
    (void)loading;
    (*(void (**)(void))body)();
    return true;
}

static void load(int mod, void (*body)(void)) {
    expect_ok(evecs_mod_load(
        world, &(evecs_mod_desc){.name = mod_names[mod], .load = run_body, .user = &body}));
}

static void unload(int mod) { expect_ok(evecs_mod_unload(world, mod_names[mod])); }

// Each listener gives its number as its reason, since some have no name to know them by.
static int canceller(const evecs_outcome *outcome) {
    if (!outcome->cancelled) return -1;
    if (!strcmp(outcome->cancelled_by, arbiter)) {
        int request = strcmp(outcome->reason, "nobody handles A") ? FIRST_TAG : FIRST_NUMBER;
        expect_text(outcome->reason, text_of("nobody handles %s", names[request]));
        return ARBITER + request;
    }
    int number = (int)strtol(outcome->reason, NULL, 10), mod = listeners[number].mod;
    if (listeners[number].named) expect_text(outcome->cancelled_by, full_name(mod, number));
    else expect_contains(outcome->cancelled_by, text_of("%s:#", mod_names[mod]));
    return number;
}

static result fire(const firing *given) {
    if (!in_dry_run()) stir_observers();
    packet lent;
    evecs_event event = pack_event(&lent, given);
    evecs_outcome outcome = evecs_fire(world, &event);
    expect_ok(outcome.status);
    result seen = {lent.contents, (int)outcome.ran, canceller(&outcome), outcome.failed,
                   outcome.participant_gone};
    for (size_t i = 0; i < outcome.removed_count; i++)
        seen.event.has &= ~BIT(index_of(outcome.removed[i]));
    for (size_t i = 0; i < outcome.attached_count; i++)
        put(&seen.event, index_of(outcome.attached[i].component), outcome.attached[i].data);
    return seen;
}

static void rule(ruling what) {
    evecs_ctx *ctx = contexts[listeners_running - 1];
    const char *reason = text_of("%d", (int)((listener *)ctx->user - listeners));
    if (what == CANCEL) expect_ok(evecs_cancel(ctx, reason));
    if (what == UNCANCEL) expect_ok(evecs_uncancel(ctx));
    if (what != FAIL) return;
    evecs_fail(ctx, reason);
    expect_error(EVECS_FAILED, reason);
}

static void keep_explanation(const evecs_explanation *about, void *user) {
    int number = strcmp(about->listener.name, arbiter) ? 0 : ARBITER;
    while (number < ARBITER && rules[number] != about->listener.rule) number++;
    if (number == ARBITER) expect_text(about->listener.name, arbiter);
    int *explanation = (int *)user + number;
    if (about->why == EVECS_RUNS) *explanation = RUNS;
    if (about->why == EVECS_TERM_FAILS) *explanation = (int)about->term;
}

static void explain(const firing *given, int *explanations) {
    packet lent;
    evecs_event event = pack_event(&lent, given);
    expect_ok(evecs_explain(world, &event, keep_explanation, explanations));
}

static void sum_rows(evecs_ctx *ctx) {
    for (size_t row = 0; row < ctx->count; row++) {
        int entity = handle_of(ctx->entities[row]);
        fprintf(transcript, "%c visit %d\n", UNPREDICTED, entity);
        int32_t *sum = (int32_t *)ctx->user + entity;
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
    run_body(ctx->world, ctx->user);
    ctx->stop = true;
}

static void in_query(void (*body)(void)) { expect_ok(evecs_each(world, "", run_once, &body)); }

const machine engine = {look,   spawn,      despawn, set,     remove_component, poke,
                        listen, unregister, disable, load,    unload,           fire,
                        rule,   explain,    query,   in_query};
