// Systems and the clock.
#include "tests/support/game.h"

#include <math.h>

static uint64_t tick(void) { return evecs_clock_of(world).tick; }
static void note_time(evecs_ctx *ctx) { note("%llu/%g", (unsigned long long)tick(), ctx->dt); }

// A tick is 1/16 s, which a double holds exactly.
static void open_slow_game(void) { open_game(&(evecs_world_desc){.tick_rate = 16}); }

TEST(systems, a_frame_runs_setup_then_due_ticks_then_frame_systems) {
    open_slow_game();
    SYSTEM("draw", "", .phase = EVECS_FRAME, .run = note_time);
    SYSTEM("move", "", .run = note_time);
    SYSTEM("setup", "", .phase = EVECS_SETUP, .run = note_time);
    expect_ok(evecs_frame(world, 0.15625));
    expect_log("setup 0/0 move 1/0.0625 move 2/0.0625 draw 2/0.15625");
    expect(evecs_clock_of(world).alpha == 0.5);
    SYSTEM("late_setup", "", .phase = EVECS_SETUP);
    expect_ok(evecs_frame(world, 0));
    expect_ok(evecs_frame(world, 0.03125));
    expect_log("late_setup draw 2/0 move 3/0.0625 draw 3/0.03125");
}

TEST(systems, an_interval_has_its_offset_and_covers_its_ticks) {
    open_slow_game();
    SYSTEM("even", "", .every = 4, .run = note_time);
    SYSTEM("odd", "", .every = 4, .offset = 1, .run = note_time);
    expect_ok(evecs_step(world, 8));
    expect_log("odd 1/0.25 even 4/0.25 odd 5/0.25 even 8/0.25");
}

TEST(systems, frames_at_a_steady_rate_give_exactly_the_ticks_that_are_due) {
    const int rates[] = {30, 60, 120, 144, 240};
    for (size_t i = 0; i < COUNT(rates); i++) {
        open_world(NULL);
        for (int frame = 1; frame <= rates[i] * 100; frame++) {
            expect_ok(evecs_frame(world, 1.0 / rates[i]));
            expect_eq(tick(), frame * 60 / rates[i]);
            expect(evecs_clock_of(world).alpha >= 0 && evecs_clock_of(world).alpha < 1);
        }
    }
}

TEST(systems, a_long_frame_is_clamped_and_leaves_no_debt) {
    expect_ok(evecs_frame(world, 3600));
    expect_ok(evecs_frame(world, 0));
    expect_eq(tick(), 15);
    open_world(&(evecs_world_desc){.tick_rate = 1024});
    expect_ok(evecs_frame(world, 63.0 / 1024));
    expect_eq(tick(), 63);
    expect_ok(evecs_frame(world, 0.25));
    expect_ok(evecs_frame(world, 0));
    expect_eq(tick(), 127);
}

TEST(systems, a_slow_clock_loses_no_tick_to_frames_that_are_late) {
    const double rates[] = {0.125, 1, 2, 4, 64}, speeds[] = {1, 0.0625};
    for (size_t i = 0; i < COUNT(rates) * COUNT(speeds); i++) {
        double rate = rates[i / 2], speed = speeds[i % 2];
        open_world(&(evecs_world_desc){.tick_rate = rate});
        expect_ok(evecs_set_speed(world, speed));
        for (int frame = 0; frame < 64; frame++)
            expect_ok(evecs_frame(world, 1.25 / (rate * speed)));
        expect_eq(tick(), 80);
    }
    open_world(&(evecs_world_desc){.tick_rate = 1});
    SYSTEM("draw", "", .phase = EVECS_FRAME, .run = note_time);
    expect_ok(evecs_frame(world, 1));
    expect_ok(evecs_frame(world, INFINITY));
    expect_ok(evecs_set_speed(world, 0));
    expect_ok(evecs_frame(world, INFINITY));
    expect_log("draw 1/1 draw 3/2 draw 3/2");
}

TEST(systems, pausing_stops_ticks_but_not_frames_or_steps) {
    open_slow_game();
    SYSTEM("move", "");
    SYSTEM("draw", "", .phase = EVECS_FRAME);
    expect_ok(evecs_pause(world, true));
    expect_ok(evecs_frame(world, 0.25));
    expect_ok(evecs_step(world, 2));
    expect_log("draw move draw move draw");
    expect(evecs_clock_of(world).paused);
    expect_ok(evecs_pause(world, false));
    expect_ok(evecs_frame(world, 0.0625));
    expect_log("move draw");
}

TEST(systems, speed_scales_the_number_of_ticks_and_no_dt) {
    open_slow_game();
    SYSTEM("move", "", .run = note_time);
    SYSTEM("draw", "", .phase = EVECS_FRAME, .run = note_time);
    expect_ok(evecs_set_speed(world, 2));
    expect_ok(evecs_frame(world, 0.0625));
    expect_log("move 1/0.0625 move 2/0.0625 draw 2/0.0625");
    expect_ok(evecs_set_speed(world, 0.25));
    expect_ok(evecs_frame(world, 0.25));
    expect_log("move 3/0.0625 draw 3/0.25");
}

TEST(systems, nonsense_times_are_refused) {
    const double nonsense[] = {-1, NAN, -INFINITY};
    for (size_t i = 0; i < COUNT(nonsense); i++) {
        expect_refused(evecs_frame(world, nonsense[i]), EVECS_INVALID);
        expect_refused(evecs_set_speed(world, nonsense[i]), EVECS_INVALID);
    }
    expect_refused(evecs_set_speed(world, INFINITY), EVECS_INVALID);
    expect_ok(evecs_frame(world, 0.1));
    expect_eq(tick(), 6);
    expect_ok(evecs_set_speed(world, 1e300));
    expect_ok(evecs_frame(world, 0.1));
    expect_eq(tick(), 70);
}

GAME_TEST(systems, a_bad_description_is_refused) {
    expect_none(SYSTEM("x", "", .every = 4, .offset = 4), EVECS_INVALID, "offset");
    expect_none(SYSTEM("x", "", .every = 4, .phase = EVECS_FRAME), EVECS_INVALID, "every");
    expect_none(SYSTEM("x", "", .phase = (evecs_phase)4), EVECS_INVALID);
    expect_none(SYSTEM("x", "Helth"), EVECS_UNKNOWN, "Health");
    expect_none(evecs_system(world, &(evecs_system_desc){0}), EVECS_INVALID);
    expect_text(rule_names(), "");
}

static void note_rows(evecs_ctx *ctx) { note("%zu", ctx->count); }

GAME_TEST(systems, a_pattern_gives_batches_and_an_empty_one_a_single_call) {
    SYSTEM("once", "", .run = note_rows);
    SYSTEM("rows", "Health", .run = note_rows);
    evecs_step(world, 1);
    SPAWN(HEALTH), SPAWN(HEALTH), SPAWN();
    evecs_step(world, 1);
    expect_log("once 0 once 0 rows 2");
}

TEST(systems, are_ordered_as_listeners_are) {
    SYSTEM("c", "", .after = EVECS_NAMES("b"), .order = -1);
    SYSTEM("b", "");
    SYSTEM("a", "", .order = -1);
    expect_none(SYSTEM("d", "", .after = EVECS_NAMES("c"), .before = EVECS_NAMES("b")), EVECS_CYCLE,
                "host:b", "host:c", "host:d");
    evecs_step(world, 1);
    expect_ok(evecs_disable(world, "b"));
    evecs_step(world, 1);
    expect_log("a b c a c");
}

static void replace_rules(evecs_ctx *ctx) {
    expect_ok(evecs_unregister(ctx->world, evecs_find_rule(world, "changer")));
    expect_ok(evecs_unregister(world, evecs_find_rule(world, "doomed")));
    SYSTEM("early", "", .order = -1);
    SYSTEM("late", "", .order = 1);
    SYSTEM("draw", "", .phase = EVECS_FRAME);
}

GAME_TEST(systems, a_removed_one_stops_at_once_and_an_added_one_waits_for_its_phase) {
    SPAWN(HEALTH), SPAWN(HEALTH, FIRE);
    SYSTEM("changer", "Health", .run = replace_rules);
    SYSTEM("doomed", "");
    SYSTEM("kept", "");
    evecs_step(world, 2);
    expect_log("changer kept draw early kept late draw");
}

TEST(systems, a_disabled_setup_system_runs_once_it_is_enabled) {
    SYSTEM("setup", "", .phase = EVECS_SETUP);
    evecs_disable(world, "setup");
    evecs_step(world, 1);
    expect_log("");
    evecs_enable(world, "setup");
    evecs_step(world, 0);
    expect_log("setup");
    evecs_step(world, 2);
    expect_log("");
}

static void advance_inside(evecs_ctx *ctx) {
    expect_refused(evecs_frame(ctx->world, 0.1), EVECS_NOT_NOW);
    expect_refused(evecs_step(world, 1), EVECS_NOT_NOW);
}

TEST(systems, the_clock_does_not_advance_inside_callbacks) {
    in_query(advance_inside);
    in_listener(advance_inside);
    in_system(advance_inside);
    expect_eq(tick(), 1);
}

static void pause_now(evecs_ctx *ctx) { expect_ok(evecs_pause(ctx->world, true)); }

TEST(systems, a_pause_from_a_system_stops_the_frames_remaining_ticks) {
    SYSTEM("pause", "", .run = pause_now);
    SYSTEM("next", "");
    evecs_frame(world, 0.25);
    expect_log("pause next");
}

static void doom_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) expect_ok(evecs_despawn_later(world, ctx->entities[i]));
    note("%zu", count_matches("Health"));
}

GAME_TEST(systems, despawn_later_waits_for_the_system_and_no_longer) {
    SPAWN(HEALTH), SPAWN(HEALTH, FIRE);
    SYSTEM("doom", "Health", .run = doom_rows);
    SYSTEM("next", "Health");
    evecs_step(world, 1);
    expect_log("doom 2 doom 2");
}

static void note_ticking(evecs_ctx *ctx) { note("%d", evecs_clock_of(ctx->world).ticking); }

TEST(systems, the_clock_says_whether_a_tick_is_running) {
    SYSTEM("setup", "", .phase = EVECS_SETUP, .run = note_ticking);
    SYSTEM("tick", "", .run = note_ticking);
    SYSTEM("frame", "", .phase = EVECS_FRAME, .run = note_ticking);
    evecs_step(world, 1);
    expect_log("setup 0 tick 1 frame 0");
}
