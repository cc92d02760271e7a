// The order of listeners, and fires inside fires.
#include "tests/support/game.h"

#define expect_order(want) (hit(0, 0), expect_log(want))

GAME_TEST(order, lower_runs_first_and_ties_go_by_registration) {
    LISTEN("z", "");
    LISTEN("last", "Damage", .order = INT32_MAX);
    LISTEN("a", "!Fire");
    LISTEN("first", "", .order = INT32_MIN);
    LISTEN("m", "Damage");
    expect_order("first z a m last");
}

GAME_TEST(order, the_smallest_listener_whose_predecessors_are_placed_goes_next) {
    LISTEN("held", "", .order = -5, .after = EVECS_NAMES("gate"));
    LISTEN("free", "", .order = 0);
    LISTEN("tail", "", .order = 9);
    expect_order("held free tail");
    evecs_rule gate = LISTEN("gate", "", .order = 5);
    expect_order("free gate held tail");
    expect_ok(evecs_unregister(world, gate));
    expect_order("held free tail");
}

GAME_TEST(order, is_world_wide_so_it_passes_through_listeners_that_do_not_run) {
    LISTEN("c", "Damage");
    LISTEN("b", "Fire", .before = EVECS_NAMES("c"));
    LISTEN("a", "Damage", .before = EVECS_NAMES("b"));
    expect_order("a c");
    expect_ok(evecs_disable(world, "b"));
    expect_order("a c");
}

GAME_TEST(order, constraints_on_absent_names_oneself_or_other_stages_are_ignored) {
    LISTEN("effect", "", .stage = EVECS_EFFECT, .before = EVECS_NAMES("edit"));
    SYSTEM("system", "", .before = EVECS_NAMES("edit"));
    LISTEN("edit", "", .after = EVECS_NAMES("nobody", "no:body", "edit", "effect", "system"),
           .before = EVECS_NAMES("host:edit", "system"));
    LISTEN("next", "");
    expect_order("edit next effect");
}

static void load_armor(void) { LISTEN("soak", ""), LISTEN("wear", ""); }
static void load_crits(void) { LISTEN("crit", ""); }
static void load_bridge(void) {
    LISTEN("between", "", .after = EVECS_NAMES("crits:crit"), .before = EVECS_NAMES("armor"));
}

GAME_TEST(order, a_listener_runs_between_two_mods_whatever_the_load_order) {
    const char *names[] = {"armor", "crits", "bridge"};
    void (*loads[])(void) = {load_armor, load_crits, load_bridge};
    const char *permutations[] = {"012", "021", "102", "120", "201", "210"};
    for (size_t i = 0; i < COUNT(permutations); i++) {
        open_game(NULL);
        for (const char *at = permutations[i]; *at; at++)
            expect_ok(load_mod(names[*at - '0'], loads[*at - '0']));
        expect_order("crit between soak wear");
    }
}

GAME_TEST(order, a_bare_name_is_ones_own_listener_before_it_is_a_mod) {
    LISTEN("waits", "", .after = EVECS_NAMES("armor"));
    expect_ok(load_mod("armor", load_armor));
    expect_order("soak wear waits");
    evecs_rule own = LISTEN("armor", "", .order = -1);
    expect_order("armor waits soak wear");
    expect_ok(evecs_unregister(world, own));
    expect_order("soak wear waits");
}

GAME_TEST(order, the_registration_that_closes_a_cycle_is_refused_naming_it) {
    LISTEN("bystander", "");
    LISTEN("rock", "", .before = EVECS_NAMES("scissors"));
    LISTEN("scissors", "", .before = EVECS_NAMES("paper"));
    LISTEN("downstream", "", .after = EVECS_NAMES("scissors"));
    expect_none(LISTEN("paper", "", .before = EVECS_NAMES("rock")), EVECS_CYCLE, "host:rock",
                "host:scissors", "host:paper");
    expect(!strstr(error_message(), "bystander") && !strstr(error_message(), "downstream"));
    expect_none(LISTEN("torn", "", .before = EVECS_NAMES("rock"), .after = EVECS_NAMES("rock")),
                EVECS_CYCLE);
    expect_order("bystander rock scissors downstream");
    expect(LISTEN("paper", ""));
}

GAME_TEST(order, a_listener_without_constraints_can_close_a_cycle) {
    LISTEN("torn", "", .before = EVECS_NAMES("late"), .after = EVECS_NAMES("late"));
    expect_none(LISTEN("late", ""), EVECS_CYCLE, "host:torn", "host:late");
    expect_order("torn");
}

static void load_red(void) { LISTEN("first", "", .before = EVECS_NAMES("blue")); }
static void load_blue(void) { LISTEN("first", "", .before = EVECS_NAMES("red")); }

GAME_TEST(order, two_mods_cannot_each_run_before_the_other) {
    expect_ok(load_mod("red", load_red));
    expect_eq(load_mod("blue", load_blue), EVECS_FAILED);
    expect_error(EVECS_CYCLE, "red:first", "blue:first");
    expect_text(rule_names(), "red:first");
}

static void count_down(evecs_ctx *ctx) { expect_eq(*(int *)ctx->user, dealt.amount--); }

GAME_TEST(order, a_long_chain_of_constraints_is_followed) {
    enum { LENGTH = 1000 };
    static int places[LENGTH];
    for (int i = 0; i < LENGTH; i++) {
        places[i] = i;
        evecs_listen(world, &(evecs_listener_desc){.name = text_of("l%d", i),
                                                   .run = count_down,
                                                   .user = &places[i],
                                                   .after = EVECS_NAMES(text_of("l%d", i + 1))});
    }
    dealt.amount = LENGTH - 1;
    expect_eq(evecs_fire(world, &(evecs_event){0}).ran, LENGTH);
}

GAME_TEST(order, unnamed_listeners_get_distinct_names) {
    LISTEN(NULL, "", .run = cancel_it);
    LISTEN(NULL, "");
    const char *name = text_of("%s", hit(0, 0).cancelled_by);
    expect_contains(name, "host:#");
    expect_ok(evecs_disable(world, name));
    expect_eq(hit(0, 0).ran, 1);
    expect(!hit(0, 0).cancelled);
}

static void toggle(evecs_ctx *ctx) {
    expect_ok(evecs_disable(ctx->world, "on"));
    expect_ok(evecs_enable(world, "host:off"));
}

GAME_TEST(order, disabling_and_enabling_count_at_once_and_keep_the_place) {
    LISTEN("toggle", "target", .run = toggle);
    LISTEN("on", "");
    LISTEN("off", "");
    LISTEN("last", "");
    expect_ok(evecs_disable(world, "off"));
    expect_ok(evecs_disable(world, "off"));
    expect_order("on last");
    hit(0, SPAWN());
    expect_log("toggle off last");
    expect_ok(evecs_enable(world, "on"));
    expect_order("on off last");
    expect_refused(evecs_disable(world, "lsat"), EVECS_UNKNOWN, "lsat");
}

static void fire_and_check(evecs_ctx *ctx) {
    evecs_ctx before = *ctx;
    evecs_outcome inner =
        evecs_fire(world, &(evecs_event){.target = SPAWN(), .with = {{FIRE, NULL}}});
    expect_text(inner.reason, "inner");
    expect(ctx->event == before.event && ctx->target == before.target && ctx->user == before.user);
    expect(!evecs_verdict(ctx).cancelled);
    double_it(ctx);
}

GAME_TEST(nesting, an_inner_fire_finishes_before_the_next_listener) {
    LISTEN("a1", "Damage", .run = fire_and_check);
    LISTEN("a2", "Damage", .run = fire_and_check);
    LISTEN("b1", "Fire", .run = cancel_it, .user = "inner");
    LISTEN("b2", "Fire", .stage = EVECS_MONITOR);
    for (int again = 0; again < 2; again++) {
        evecs_outcome outcome = hit(0, 0);
        expect_log("a1 b1 b2 a2 b1 b2");
        expect(outcome.ran == 2 && !outcome.cancelled && dealt.amount == 40);
    }
}

typedef struct echoes {
    int branches, calls, most;
} echoes;

static void echo(evecs_ctx *ctx) {
    echoes *plan = ctx->user;
    if (++plan->calls == plan->most) return;
    for (int i = 0; i < plan->branches; i++) {
        evecs_outcome inner = hit(0, 0);
        expect_eq(inner.cancelled, inner.status == EVECS_TOO_DEEP);
        if (inner.cancelled) expect_contains(inner.reason, "host:echo");
    }
}

TEST(nesting, the_depth_limit_is_exact_and_a_loop_is_one_error_with_its_chain) {
    const uint32_t limits[] = {0, 1, 5, EVECS_MAX_DEPTH};
    for (size_t i = 0; i < COUNT(limits); i++) {
        open_game(&(evecs_world_desc){.max_depth = limits[i]});
        int limit = limits[i] ? (int)limits[i] : 64;
        echoes plan;
        LISTEN("echo", "Damage", .run = echo, .user = &plan);
        for (int branches = 1; branches <= 3; branches++) {
            plan = (echoes){branches, 0, -1};
            expect_ok(hit(0, 0).status);
            expect_eq(plan.calls, limit);
            expect_error(EVECS_TOO_DEEP, "host:echo", "Damage");
            plan = (echoes){1, 0, limit};
            expect_ok(hit(0, 0).status);
            expect_eq(plan.calls, limit);
            expect_eq(errors_waiting(), 0);
        }
    }
}

GAME_TEST(nesting, the_chain_names_every_listener_of_the_loop) {
    LISTEN("start", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("ping", "Fire", .run = fire_tag, .user = &ICE);
    LISTEN("pong", "Ice", .run = fire_tag, .user = &FIRE);
    hit(0, 0);
    expect_error(EVECS_TOO_DEEP, "host:start", "host:ping", "host:pong", "Fire", "Ice");
}
