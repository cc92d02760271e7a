// Observers of fires: what they see, and that they change nothing.
#include "tests/support/game.h"

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})

static evecs_observer observe(const char *match, evecs_callback *fired) {
    return evecs_observe(world, &(evecs_observer_desc){.fired = fired, .match = match});
}

static void note_kind(evecs_ctx *ctx) {
    note("%s", evecs_name(world, evecs_term(ctx, 0).component));
}

static void note_result(evecs_ctx *ctx) {
    evecs_outcome verdict = evecs_verdict(ctx);
    note("%d:%s:%s", evecs_field(ctx, Damage, 0)->amount, verdict.cancelled_by, verdict.reason);
}

GAME_TEST(observers, see_the_final_event_and_its_verdict_after_the_monitors) {
    expect(observe("Damage, Critical", note_result));
    expect(observe("Damage, !Critical", note_kind));
    LISTEN("log", "Damage", .stage = EVECS_MONITOR, .order = INT32_MAX);
    LISTEN("crit", "Damage", .run = add_to_event, .user = &CRITICAL);
    LISTEN("double", "Damage", .run = double_it);
    LISTEN("truce", "Damage", .run = cancel_it, .user = "peace");
    for (int round = 0; round < 3; round++) {
        expect_eq(hit(0, 0).ran, 4);
        expect_log("crit double truce log 20:host:truce:peace");
    }
}

GAME_TEST(observers, see_what_nobody_hears_for_as_long_as_they_observe) {
    evecs_id knight = with_number(SPAWN(), ARMOR, 3), monk = SPAWN();
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 3; i++) hit(0, knight);
        evecs_observer observer = observe("Damage, target.Armor", note_last_number);
        for (int i = 0; i < 2; i++) expect_eq(hit(0, knight).ran + hit(0, monk).ran, 0);
        expect_ok(evecs_unobserve(world, observer));
        hit(0, knight);
        expect_log("3 3");
    }
}

GAME_TEST(observers, see_no_dry_run_and_no_refused_fire) {
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    expect(observe("Damage|Fire", note_kind));
    FIRE_EVENT(.with = {{DAMAGE, NULL}}, .dry_run = true);
    expect_log("ignite");
    hit(0, SPAWN());
    expect_log("ignite Fire Damage");
    expect_refused(hit(0, despawned_entity()).status, EVECS_STALE);
    expect_log("");
}

static const char lifecycle[] =
    "Spawned|Added(Health)|Set(Health)|Removing(Health)|Removing(parent)|Despawning";

GAME_TEST(observers, see_the_lifecycle_events_that_they_name) {
    expect(observe("", note_kind));
    expect(observe(lifecycle, note_kind));
    expect(observe("Removing(Health), target.Health", note_last_number));
    evecs_id entity = evecs_spawn_with(world, &(evecs_value){HEALTH, &(int32_t){4}}, 1);
    expect_log("Spawned Added(Health) Set(Health)");
    expect_ok(evecs_remove(world, entity, HEALTH));
    expect_log("Removing(Health) 4");
    with_number(with_number(entity, HEALTH, 5), HEALTH, 6);
    expect_log("Added(Health) Set(Health) Set(Health)");
    expect_ok(evecs_despawn(world, entity));
    expect_log("Despawning Removing(Health) 6");
    with_number(evecs_prefab(world, "Orc"), HEALTH, 1);
    expect_log("");
}

static void note_explained(const evecs_explanation *about, void *user) {
    (void)user, note("%s", about->listener.name);
}

static void note_steps(const evecs_trace *trace, void *user) {
    (void)user, note("trace");
    for (size_t i = 0; i < trace->step_count; i++)
        note("%s/%zu", trace->steps[i].listener, trace->steps[i].fire_count);
}

static void spawn_one(evecs_ctx *ctx) { (void)ctx, SPAWN(); }

GAME_TEST(observers, are_not_counted_listed_explained_traced_or_numbered) {
    expect(observe("Damage|Spawned", do_nothing));
    evecs_listen(world, &(evecs_listener_desc){.match = "Damage", .run = spawn_one});
    expect_text(rule_names(), "host:#1");
    expect_eq(evecs_stats_of(world).listeners, 1);
    expect_ok(evecs_explain(world, &(evecs_event){.with = {{DAMAGE, NULL}}}, note_explained, NULL));
    expect_log("host:#1");
    evecs_observe(world, &(evecs_observer_desc){.trace = note_steps});
    SPAWN();
    expect_eq(hit(0, 0).ran, 1);
    expect_log("trace host:#1/0");
}

static char transcript[4096];

static void record(evecs_id id) {
    size_t used = strlen(transcript);
    snprintf(transcript + used, sizeof transcript - used, "%llx ", (unsigned long long)id);
}

static void record_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) record(ctx->entities[i]);
}

static void record_event(evecs_ctx *ctx) { record(ctx->event); }

static void raise_and_fell_families(evecs_ctx *ctx) {
    (void)ctx;
    evecs_id all[12];
    expect_ok(evecs_spawn_many(world, COUNT(all), &(evecs_value){HEALTH, NULL}, 1, all));
    for (size_t i = 2; i < COUNT(all); i++) with_link(all[i], EVECS_PARENT, all[i * 7 % 11 % i]);
    for (size_t i = 5; i < COUNT(all); i += 3) with_link(all[i], OWNER, all[0]);
    expect_ok(evecs_add(world, all[4], PLAYER));
    expect_ok(evecs_remove(world, all[3], HEALTH));
    hit(0, all[1]);
    expect_ok(evecs_despawn(world, all[0]));
    record(SPAWN(HEALTH));
    hit(0, 0);
}

static const char *play(bool observed, const char *heard) {
    open_game(NULL);
    transcript[0] = '\0';
    if (observed) expect(observe(lifecycle, do_nothing) && observe("Damage", do_nothing));
    evecs_listen(world, &(evecs_listener_desc){.match = heard, .run = record_event});
    raise_and_fell_families(NULL);
    in_system(raise_and_fell_families);
    raise_and_fell_families(NULL);
    expect_ok(evecs_each(world, "", record_rows, NULL));
    record(evecs_latest_event(world));
    return text_of("%s", transcript);
}

TEST(observers, change_no_id_and_no_row_order_after_a_cascade) {
    const char *heard[] = {"Damage", "Despawning", "Despawning, target.Player",
                           "Spawned, target.Player", "Removing(Owner)"};
    for (size_t i = 0; i < COUNT(heard); i++) {
        const char *alone = play(false, heard[i]);
        expect_text(play(true, heard[i]), alone);
    }
}

static void change_in_every_way(evecs_ctx *ctx) {
    (void)ctx;
    evecs_id entity = with_number(with_number(SPAWN(), HEALTH, 1), HEALTH, 2);
    expect_ok(evecs_remove(world, entity, HEALTH));
    expect_ok(evecs_despawn(world, entity));
}

GAME_TEST(observers, get_no_change_refused_at_the_depth_limit) {
    open_game(&(evecs_world_desc){.max_depth = 1});
    expect(observe(lifecycle, note_kind));
    in_listener(change_in_every_way);
    expect_log("Spawned Added(Health) Set(Health) Set(Health) Removing(Health) Despawning");
}

static void add_health_in_vain(evecs_ctx *ctx) {
    expect_refused(evecs_add(world, ctx->target, HEALTH), EVECS_TOO_DEEP);
}

GAME_TEST(observers, see_nothing_of_a_change_that_is_refused_at_the_depth_limit) {
    open_game(&(evecs_world_desc){.max_depth = 1});
    evecs_id knight = SPAWN();
    expect(observe(lifecycle, note_kind));
    LISTEN("added", "Added(Health)");
    LISTEN("heal", "Damage", .run = add_health_in_vain);
    hit(0, knight);
    expect_log("heal");
    expect(!evecs_has(world, knight, HEALTH));
}

static void meddle(evecs_ctx *ctx) {
    expect_refused(evecs_add(world, ctx->target, DEAD), EVECS_NOT_NOW);
    expect_refused(evecs_set(world, ctx->target, HEALTH, &(int32_t){9}), EVECS_NOT_NOW);
    expect_refused(evecs_remove(world, ctx->target, HEALTH), EVECS_NOT_NOW);
    expect_refused(evecs_despawn(world, ctx->target), EVECS_NOT_NOW);
    expect_refused(evecs_despawn_later(world, ctx->target), EVECS_NOT_NOW);
    expect_refused(evecs_add(world, ctx->event, CRITICAL), EVECS_NOT_NOW);
    expect_refused(evecs_cancel(ctx, "no"), EVECS_NOT_NOW);
    expect_refused(evecs_send(world, DAMAGE, NULL), EVECS_NOT_NOW);
    expect_refused(FIRE_EVENT(.with = {{FIRE, NULL}}).status, EVECS_NOT_NOW);
    expect_none(evecs_spawn(world), EVECS_NOT_NOW);
    expect_none(observe("Fire", do_nothing), EVECS_NOT_NOW);
    evecs_fail(ctx, "oops");
    expect_error(EVECS_FAILED, "oops");
    note("meddled");
}

GAME_TEST(observers, may_not_change_the_world_the_event_or_the_verdict) {
    expect(observe("Damage|Added(Health)", meddle));
    evecs_id knight = with_number(SPAWN(), HEALTH, 5);
    evecs_outcome outcome = hit(0, knight);
    expect_log("meddled meddled");
    expect(!outcome.cancelled && !outcome.failed && !outcome.attached_count);
    expect_eq(number_of(knight, HEALTH), 5);
    expect_eq(count_entities(), 1);
}

static void note_mod(evecs_ctx *ctx) { (void)ctx, note("%s", evecs_current_mod(world)); }
static void load_spy(void) { expect(observe("Damage|Spawned", note_mod)); }

static void load_spy_and_fail(void) {
    expect(observe("Damage|Spawned", note_kind));
    evecs_report(world, EVECS_FAILED, "broken");
}

GAME_TEST(observers, go_with_their_mod) {
    for (int round = 0; round < 2; round++) {
        expect_ok(load_mod("spy", load_spy));
        hit(0, SPAWN());
        expect_log("spy spy");
    }
    expect_refused(load_mod("spy", load_spy_and_fail), EVECS_FAILED, "broken");
    hit(0, SPAWN());
    expect_log("spy spy");
    expect_ok(evecs_mod_unload(world, "spy"));
    hit(0, SPAWN());
    expect_log("");
}

GAME_TEST(observers, a_bad_pattern_is_refused_and_leaves_nothing) {
    expect_none(observe("Damge", note_kind), EVECS_UNKNOWN, "Damge");
    evecs_observer_desc desc = {.trace = note_steps, .fired = note_kind, .match = "Damage,,"};
    expect_none(evecs_observe(world, &desc), EVECS_SYNTAX);
    expect_none(observe("Damage", NULL), EVECS_INVALID, "callback");
    hit(0, 0);
    expect_log("");
}
