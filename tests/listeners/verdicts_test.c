// Stages, cancelling, failing and dry runs.
#include "tests/support/game.h"

static void load_peace(void) {
    LISTEN("spare", "target.Player", .run = cancel_it, .user = "no pvp");
}

GAME_TEST(verdicts, the_outcome_names_the_mod_the_listener_and_the_reason) {
    expect_ok(load_mod("peace", load_peace));
    evecs_outcome outcome = hit(0, SPAWN(PLAYER));
    expect(outcome.cancelled && !outcome.status);
    expect_text(outcome.cancelled_by, "peace:spare");
    expect_text(outcome.reason, "no pvp");
    outcome = hit(0, SPAWN());
    expect(!outcome.cancelled && !outcome.reason && !outcome.cancelled_by);
}

static void cancel_and_leave(evecs_ctx *ctx) {
    char reason[] = "gone soon";
    expect_ok(evecs_cancel(ctx, reason));
    memset(reason, 0, sizeof reason);
    expect_ok(evecs_unregister(world, evecs_find_rule(world, "once")));
}

GAME_TEST(verdicts, a_verdict_outlives_its_text_and_its_listener) {
    LISTEN("once", "Damage", .run = cancel_and_leave);
    evecs_outcome outcome = hit(0, 0);
    LISTEN("heir", "Damage");
    expect_text(outcome.reason, "gone soon");
    expect_text(outcome.cancelled_by, "host:once");
}

GAME_TEST(verdicts, a_reason_may_be_missing_or_long) {
    LISTEN("mute", "!target", .run = cancel_it);
    LISTEN("long", "target", .run = cancel_it, .user = (void *)repeated("because ", 10000));
    expect(hit(0, 0).reason);
    expect_eq(strlen(hit(0, SPAWN()).reason), 80000);
}

GAME_TEST(verdicts, each_stage_hears_what_it_asked_for) {
    const char *stages[] = {"edit", "effect", "monitor"}, *hears[] = {"", "_un", "_can", "_all"};
    LISTEN("judge", "target", .run = cancel_it, .user = "no");
    for (int stage = 2; stage >= 0; stage--)
        for (int hear = 0; hear < 4; hear++)
            LISTEN(text_of("%s%s", stages[stage], hears[hear]), "", .stage = (evecs_stage)stage,
                   .hears = (evecs_hears)hear);
    expect_eq(hit(0, 0).ran, 9);
    expect_log("edit edit_un edit_all effect effect_un effect_all monitor monitor_un monitor_all");
    expect_eq(hit(0, SPAWN()).ran, 8);
    expect_log("judge edit_can edit_all effect_can effect_all monitor monitor_can monitor_all");
}

GAME_TEST(verdicts, effects_wait_for_the_verdict_whatever_their_order) {
    LISTEN("reward", "Damage", .stage = EVECS_EFFECT, .order = INT32_MIN,
           .before = EVECS_NAMES("veto"));
    LISTEN("veto", "target", .run = cancel_it, .order = INT32_MAX);
    hit(0, SPAWN());
    hit(0, 0);
    expect_log("veto reward");
}

static void note_verdict(evecs_ctx *ctx) {
    evecs_outcome verdict = evecs_verdict(ctx);
    note("%s/%s", verdict.cancelled ? verdict.cancelled_by : "-",
         verdict.reason ? verdict.reason : "-");
}

GAME_TEST(verdicts, the_first_cancel_stands_until_someone_uncancels) {
    LISTEN("a", "", .run = cancel_it, .user = "first");
    LISTEN("b", "", .run = cancel_it, .user = "second", .hears = EVECS_HEARS_ALL);
    LISTEN("skipped", "");
    LISTEN("pardon", "source", .run = uncancel_it, .hears = EVECS_HEARS_CANCELLED);
    LISTEN("c", "target", .run = cancel_it, .user = "third");
    LISTEN("log", "", .run = note_verdict, .stage = EVECS_MONITOR);
    hit(0, 0);
    expect_log("a b log host:a/first");
    evecs_outcome outcome = hit(SPAWN(), 0);
    expect_log("a b pardon log -/-");
    expect(!outcome.cancelled && !outcome.reason && !outcome.cancelled_by);
    hit(SPAWN(), SPAWN());
    expect_log("a b pardon c log host:c/third");
}

static void uncancel_unasked(evecs_ctx *ctx) {
    expect_ok(evecs_cancel(ctx, "no"));
    expect_refused(evecs_uncancel(ctx), EVECS_NOT_NOW);
}

GAME_TEST(verdicts, uncancelling_needs_opting_in) {
    LISTEN("fickle", "", .run = uncancel_unasked);
    expect(hit(0, 0).cancelled);
}

static void tamper(evecs_ctx *ctx) {
    evecs_id event = ctx->event;
    expect_refused(evecs_cancel(ctx, "late"), EVECS_READ_ONLY);
    expect_refused(evecs_uncancel(ctx), EVECS_READ_ONLY);
    expect_refused(evecs_set(world, event, DAMAGE, &(Damage){0}), EVECS_READ_ONLY);
    expect_refused(evecs_set_member(world, event, DAMAGE, "amount", &(int32_t){0}),
                   EVECS_READ_ONLY);
    expect_refused(evecs_add(world, event, FIRE), EVECS_READ_ONLY);
    expect_refused(evecs_remove(world, event, DAMAGE), EVECS_READ_ONLY);
    expect_refused(evecs_set_link(world, event, EVECS_SOURCE, ctx->target), EVECS_READ_ONLY);
    expect_eq(evecs_access_to(world, event), EVECS_REFUSE_WRITE);
    expect_eq(evecs_access_to(world, ctx->target), EVECS_MAY_WRITE);
    with_number(ctx->target, HEALTH, number_of(ctx->target, HEALTH) + 1);
}

GAME_TEST(verdicts, after_the_edit_stage_the_event_is_read_only_but_the_world_is_not) {
    LISTEN("effect", "", .run = tamper, .stage = EVECS_EFFECT, .hears = EVECS_HEARS_ALL);
    LISTEN("monitor", "", .run = tamper, .stage = EVECS_MONITOR);
    evecs_id target = SPAWN(HEALTH);
    evecs_outcome outcome = hit(0, target);
    expect(!outcome.cancelled && !outcome.attached_count && !outcome.removed_count);
    expect_eq(dealt.amount, 10);
    expect_eq(number_of(target, HEALTH), 2);
}

static evecs_id outer_event;

static void fire_inner(evecs_ctx *ctx) {
    outer_event = ctx->event;
    fire_tag(ctx);
}

static void edit_outer(evecs_ctx *ctx) {
    expect_ok(evecs_add(world, ctx->event, ICE));
    note("%s", evecs_status_text(evecs_add(world, outer_event, CRITICAL)));
}

GAME_TEST(verdicts, each_event_in_flight_has_its_own_stage) {
    LISTEN("edit", "Damage", .run = fire_inner, .user = &FIRE);
    LISTEN("crit", "Damage, Critical");
    LISTEN("effect", "Damage", .run = fire_inner, .user = &FIRE, .stage = EVECS_EFFECT);
    LISTEN("inner", "Fire", .run = edit_outer);
    hit(0, 0);
    expect_log("edit inner ok crit effect inner read-only event");
    expect_error(EVECS_READ_ONLY);
}

static void rule_without_an_event(evecs_ctx *ctx) {
    expect_refused(evecs_cancel(ctx, "no"), EVECS_NOT_NOW);
    expect_refused(evecs_uncancel(ctx), EVECS_NOT_NOW);
    expect(!evecs_verdict(ctx).cancelled);
}

TEST(verdicts, only_a_listener_can_cancel) {
    in_query(rule_without_an_event);
    in_system(rule_without_an_event);
}

static void fail(evecs_ctx *ctx) { evecs_fail(ctx, "script broke"); }

GAME_TEST(verdicts, a_failure_marks_the_outcome_and_cancels_only_on_request) {
    LISTEN("lax", "Damage", .run = fail);
    LISTEN("strict", "target", .run = fail, .cancel_on_failure = true);
    LISTEN("next", "Damage");
    evecs_outcome outcome = hit(0, 0);
    expect_log("lax next");
    expect(outcome.failed && !outcome.cancelled && !outcome.status);
    expect_error(EVECS_FAILED, "script broke");
    expect_text(error_culprit(), "host:lax");
    outcome = hit(0, SPAWN());
    expect_log("lax strict");
    expect(outcome.failed && outcome.cancelled);
    expect_text(outcome.cancelled_by, "host:strict");
    expect_contains(outcome.reason, "script broke");
    expect_error(EVECS_FAILED);
    expect_error(EVECS_FAILED);
    expect(!evecs_fire(world, &(evecs_event){0}).failed);
}

static evecs_outcome ask(evecs_id target) {
    dealt.amount = 10;
    return evecs_fire(
        world, &(evecs_event){.target = target, .with = {{DAMAGE, &dealt}}, .dry_run = true});
}

GAME_TEST(verdicts, a_dry_run_answers_with_the_edit_stage_alone) {
    LISTEN("mark", "Damage", .run = add_to_event, .user = &CRITICAL);
    LISTEN("crit", "Damage, Critical", .run = double_it);
    load_peace();
    LISTEN("effect", "", .stage = EVECS_EFFECT);
    LISTEN("monitor", "", .stage = EVECS_MONITOR);
    expect(!ask(SPAWN()).cancelled);
    expect_eq(dealt.amount, 20);
    expect_text(ask(SPAWN(PLAYER)).reason, "no pvp");
    hit(0, 0);
    expect_log("mark crit mark crit spare mark crit effect monitor");
}

static void change_the_world(evecs_ctx *ctx) {
    evecs_id target = ctx->target;
    expect(ctx->dry_run);
    expect_eq(evecs_access_to(world, target), EVECS_SKIP_WRITE);
    expect_eq(evecs_access_to(world, ctx->event), EVECS_MAY_WRITE);
    *evecs_field(ctx, int32_t, 0) = 0;
    evecs_field(ctx, Loot, 1)->drops.items[0].count = 0;
    const Handle *handle = evecs_field(ctx, Handle, 2);
    *handle->cell = 0;
    with_name(with_link(with_number(target, HEALTH, 0), OWNER, target), "renamed");
    expect_ok(evecs_add(world, target, DEAD));
    expect_ok(evecs_remove(world, target, LOOT));
    expect_ok(evecs_resize(world, target, LOOT, "drops", 0));
    expect_ok(evecs_despawn(world, target));
    expect_ok(evecs_despawn_later(world, target));
    expect_ok(evecs_add(world, evecs_spawn(world), FIRE));
    evecs_spawn_from(world, evecs_lookup(world, "Orc"));
    expect_ok(evecs_spawn_many(world, 3, NULL, 0, NULL));
    expect_ok(evecs_send(world, ARMOR, NULL));
    evecs_write(evecs_writer_for(world, ARMOR), int32_t, 1);
    expect_ok(evecs_disable(world, "inner"));
    expect_ok(evecs_unregister(world, evecs_find_rule(world, "outer")));
    expect_ok(evecs_pause(world, true));
    evecs_listen(world, &(evecs_listener_desc){.run = do_nothing});
    evecs_system(world, &(evecs_system_desc){.run = do_nothing});
}

GAME_TEST(verdicts, a_dry_run_leaves_the_world_unchanged_and_nested_fires_are_dry) {
    evecs_id target = with_name(with_number(SPAWN(LOOT), HEALTH, 7), "target_");
    expect_ok(evecs_resize(world, target, LOOT, "drops", 1));
    expect_ok(evecs_set(world, target, HANDLE, &(Handle){&(int32_t){5}}));
    evecs_prefab(world, "Orc");
    evecs_write(evecs_writer_for(world, ARMOR), int32_t, 1);
    LISTEN("outer", "target.Health, target.Loot, target.Handle, Damage", .run = change_the_world);
    LISTEN("nest", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("inner", "target.Health, target.Loot, target.Handle, Fire", .run = change_the_world);
    LISTEN("effect", "Fire|Spawned|Despawning|Set(Health)", .stage = EVECS_EFFECT);
    ask(target);
    expect_log("outer nest inner");
    expect_text(names_matching(""), "target_");
    expect_eq(evecs_components_of(world, target, NULL, 0), 3);
    expect_eq(*((Handle *)evecs_get(world, target, HANDLE))->cell, 5);
    expect_eq(number_of(target, HEALTH), 7);
    expect_eq(((Loot *)evecs_get(world, target, LOOT))->drops.items[0].count, 1);
    expect_eq(evecs_peek(world, ARMOR).count, 1);
    expect_text(rule_names(), "host:outer host:nest host:inner host:effect");
    expect(!evecs_clock_of(world).paused);
}

static void zero_rows(evecs_ctx *ctx) { memset(evecs_field(ctx, int32_t, 0), 0, 4 * ctx->count); }
static void run_a_writing_query(evecs_ctx *ctx) {
    evecs_each(ctx->world, "Health", zero_rows, NULL);
}

GAME_TEST(verdicts, a_query_inside_a_dry_run_gets_scratch_fields_too) {
    evecs_id bystander = with_number(SPAWN(), HEALTH, 7);
    LISTEN("blast", "Damage", .run = run_a_writing_query);
    expect_eq(ask(0).ran, 1);
    expect_eq(number_of(bystander, HEALTH), 7);
}

static void ask_then_act(evecs_ctx *ctx) {
    ask(ctx->target);
    expect(!ctx->dry_run);
    add_to_target(ctx);
}

GAME_TEST(verdicts, a_dry_run_inside_a_real_fire_ends_with_it) {
    LISTEN("ask", "Fire", .run = ask_then_act, .user = &ICE);
    LISTEN("asked", "Damage", .run = add_to_target, .user = &DEAD);
    LISTEN("effect", "", .stage = EVECS_EFFECT);
    evecs_fire(world, &(evecs_event){.target = SPAWN(), .with = {{FIRE, NULL}}});
    expect_log("ask asked effect");
    expect_eq(count_matches("Ice, !Dead"), 1);
}
