#include "game.h"

#include <evecs/containers.h>

int live_handles;
Damage dealt;
evecs_id DAMAGE, ARMOR, HEALTH, TEAM, CHAT, ITEM, LOOT, HANDLE;
evecs_id CRITICAL, FIRE, ICE, PLAYER, DEAD, OWNER, WEAPON, PART_OF;

// A value without a cell, such as the default, owns nothing.
static void copy_handle(void *to, const void *from, void *user) {
    (void)user;
    const int32_t *cell = ((const Handle *)from)->cell;
    Handle copy = {cell ? memcpy(evecs_zalloc(sizeof *cell), cell, sizeof *cell) : NULL};
    *(Handle *)to = copy;
    live_handles += cell != NULL;
}

static void drop_handle(void *value, void *user) {
    (void)user;
    int32_t *cell = ((Handle *)value)->cell;
    live_handles -= cell != NULL;
    evecs_free(cell);
}

evecs_id component_with(const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

void open_game(const evecs_world_desc *desc) {
    open_world(desc);
    DAMAGE = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    ARMOR = component_with("Armor", "rating: i32");
    HEALTH = component_with("Health", "points: i32");
    TEAM = component_with("Team", "side: i32");
    CHAT = EVECS_REFLECT(world, Chat, EVECS_MEMBER(Chat, text, "string"));
    ITEM = evecs_component(world, &(evecs_component_desc){.name = "Item",
                                                          .declaration = "name: string, count: i32",
                                                          .default_value = &(Item){NULL, 1}});
    LOOT = EVECS_REFLECT(world, Loot, EVECS_MEMBER(Loot, drops, "Item[]"));
    HANDLE = evecs_component(world, &(evecs_component_desc){.name = "Handle",
                                                            .size = sizeof(Handle),
                                                            .copy = copy_handle,
                                                            .drop = drop_handle});
    CRITICAL = evecs_tag(world, "Critical");
    FIRE = evecs_tag(world, "Fire");
    ICE = evecs_tag(world, "Ice");
    PLAYER = evecs_tag(world, "Player");
    DEAD = evecs_tag(world, "Dead");
    OWNER = evecs_link(world, "Owner", EVECS_REMOVE_LINK);
    WEAPON = evecs_link(world, "weapon", EVECS_REMOVE_LINK);
    PART_OF = evecs_link(world, "PartOf", EVECS_DESPAWN_HOLDER);
    expect_eq(errors_waiting(), 0);
}

evecs_id spawn_having(const evecs_id *components) {
    evecs_id entity = evecs_spawn(world);
    expect(entity);
    for (; *components; components++) expect_ok(evecs_add(world, entity, *components));
    return entity;
}

evecs_id with_number(evecs_id entity, evecs_id component, int32_t value) {
    expect_ok(evecs_set(world, entity, component, &value));
    return entity;
}

evecs_id with_link(evecs_id entity, evecs_id link, evecs_id to) {
    expect_ok(evecs_set_link(world, entity, link, to));
    return entity;
}

evecs_id with_name(evecs_id entity, const char *name) {
    expect_ok(evecs_set_name(world, entity, name));
    return entity;
}

int32_t number_of(evecs_id entity, evecs_id component) {
    const int32_t *value = evecs_get(world, entity, component);
    expect(value);
    return *value;
}

evecs_id child_of(evecs_id parent) { return with_link(SPAWN(), EVECS_PARENT, parent); }

evecs_id despawned_entity(void) {
    evecs_id entity = SPAWN();
    expect_ok(evecs_despawn(world, entity));
    return entity;
}

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

size_t count_matches(const char *match) {
    size_t count = 0;
    expect_ok(evecs_each(world, match, count_rows, &count));
    return count;
}

size_t count_entities(void) { return evecs_stats_of(world).entities; }

static const char *join_and_free(const char **words) {
    char *joined = NULL;
    for (size_t i = 0; i < arrlenu(words); i++) evecs_printf(&joined, " %s", words[i]);
    const char *text = text_of("%s", joined ? joined + 1 : "");
    arrfree(joined);
    arrfree(words);
    return text;
}

static void collect_names(evecs_ctx *ctx) {
    const char ***names = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) {
        const char *name = evecs_name(world, ctx->entities[i]);
        arrput(*names, name ? name : "?");
    }
}

const char *names_matching(const char *match) {
    const char **names = NULL;
    expect_ok(evecs_each(world, match, collect_names, &names));
    evecs_sort((void *)names, arrlenu(names), sizeof *names, evecs_by_text);
    return join_and_free(names);
}

static void collect_rule(const evecs_rule_info *rule, void *user) {
    const char ***names = user;
    arrput(*names, text_of("%s", rule->name));
}

const char *rule_names(void) {
    const char **names = NULL;
    evecs_list_rules(world, collect_rule, &names);
    return join_and_free(names);
}

evecs_outcome hit(evecs_id source, evecs_id target) {
    dealt.amount = 10;
    return evecs_fire(
        world, &(evecs_event){.source = source, .target = target, .with = {{DAMAGE, &dealt}}});
}

typedef struct hosted_body {
    evecs_callback *run;
    int calls;
} hosted_body;

static void run_body(evecs_ctx *ctx) {
    hosted_body *body = ctx->user;
    body->calls++;
    body->run(ctx);
}

void in_query(evecs_callback *body) {
    hosted_body hosted = {body, 0};
    evecs_id row = SPAWN(evecs_tag(world, "InQuery"));
    expect_ok(evecs_each(world, "InQuery", run_body, &hosted));
    expect_ok(evecs_despawn(world, row));
    expect_eq(hosted.calls, 1);
}

void in_listener(evecs_callback *body) {
    hosted_body hosted = {body, 0};
    evecs_id kind = evecs_tag(world, "InListener");
    evecs_rule rule = evecs_listen(
        world, &(evecs_listener_desc){
                   .name = "body", .match = "InListener", .run = run_body, .user = &hosted});
    expect_ok(evecs_fire(world, &(evecs_event){.with = {{kind, NULL}}}).status);
    expect_ok(evecs_unregister(world, rule));
    expect_eq(hosted.calls, 1);
}

void in_system(evecs_callback *body) {
    hosted_body hosted = {body, 0};
    evecs_rule rule = evecs_system(
        world, &(evecs_system_desc){.name = "body", .match = "", .run = run_body, .user = &hosted});
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_unregister(world, rule));
    expect_eq(hosted.calls, 1);
}

typedef struct mod_code {
    void (*load)(void);
    char *label; // noted on release, if there is one
} mod_code;

static bool run_load(evecs_world *loading, void *user) {
    (void)loading;
    const mod_code *code = user;
    if (code->load) code->load();
    return true;
}

static void release_code(void *user) {
    mod_code *code = user;
    if (code->label) note("released:%s", code->label);
    evecs_free(code->label);
    evecs_free(code);
}

evecs_status load_version(const char *name, const char *version, void (*load)(void)) {
    mod_code *code = evecs_zalloc(sizeof *code);
    *code = (mod_code){load, version ? evecs_strdup(version) : NULL};
    evecs_mod_desc desc = {name, version ? version : "1", run_load, .release = release_code,
                           .user = code};
    return evecs_mod_load(world, &desc);
}

evecs_status load_mod(const char *name, void (*load)(void)) {
    return load_version(name, NULL, load);
}

static bool run_plan(evecs_world *loading, void *user) {
    (void)loading;
    const mod_plan *plan = user;
    if (plan->load) plan->load();
    return true;
}

static evecs_status restart_plan(evecs_world *restarting, void *user) {
    (void)restarting;
    const mod_plan *plan = user;
    note("restart:%s", plan->name);
    return load_plan(*plan);
}

static void note_stopped(evecs_world *stopping, const char *reason, void *user) {
    (void)stopping, (void)reason, note("stopped:%s", ((const mod_plan *)user)->name);
}

evecs_status load_plan(mod_plan plan) {
    mod_plan *kept = evecs_zalloc(sizeof *kept);
    *kept = plan;
    return evecs_mod_load(world, &(evecs_mod_desc){.name = plan.name,
                                                   .version = "1",
                                                   .load = run_plan,
                                                   .release = free,
                                                   .user = kept,
                                                   .depends = plan.depends,
                                                   .optional_depends = plan.optional_depends,
                                                   .formerly = plan.formerly,
                                                   .seat = plan.seat,
                                                   .scripted = !plan.native,
                                                   .restart = restart_plan,
                                                   .stopped = note_stopped});
}

evecs_id lookup_as(const char *mod, const char *name) {
    evecs_actor outer = evecs_act_as(world, mod);
    evecs_id id = evecs_lookup(world, name);
    evecs_act_end(world, outer);
    return id;
}

void do_nothing(evecs_ctx *ctx) { (void)ctx; }
void cancel_it(evecs_ctx *ctx) { expect_ok(evecs_cancel(ctx, ctx->user)); }
void uncancel_it(evecs_ctx *ctx) { expect_ok(evecs_uncancel(ctx)); }
void double_it(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount *= 2; }
void despawn_target(evecs_ctx *ctx) { expect_ok(evecs_despawn(world, ctx->target)); }
void note_freed(void *user) { note("freed:%s", (const char *)user); }

static evecs_id given(const evecs_ctx *ctx) { return *(const evecs_id *)ctx->user; }

void add_to_event(evecs_ctx *ctx) { expect_ok(evecs_add(world, ctx->event, given(ctx))); }
void add_to_source(evecs_ctx *ctx) { expect_ok(evecs_add(world, ctx->source, given(ctx))); }
void add_to_target(evecs_ctx *ctx) { expect_ok(evecs_add(world, ctx->target, given(ctx))); }
void remove_from_event(evecs_ctx *ctx) { expect_ok(evecs_remove(world, ctx->event, given(ctx))); }
void remove_from_source(evecs_ctx *ctx) { expect_ok(evecs_remove(world, ctx->source, given(ctx))); }
void remove_from_target(evecs_ctx *ctx) { expect_ok(evecs_remove(world, ctx->target, given(ctx))); }

void fire_tag(evecs_ctx *ctx) {
    evecs_event event = {
        .source = ctx->source, .target = ctx->target, .with = {{given(ctx), NULL}}};
    evecs_fire(world, &event);
}

void note_last_number(evecs_ctx *ctx) {
    const int32_t *value = evecs_field(ctx, int32_t, evecs_term_count(ctx) - 1);
    if (value) note("%d", *value);
    else note("none");
}
