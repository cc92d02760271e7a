// Setup systems, start systems, and what a restore does to mods.
#include "tests/support/game.h"

static evecs_id entities[8];
static const char *setups[8];
static evecs_snapshot saved;

// Keeps just the ids and the setups.
static void keep(const evecs_snapshot *snapshot, void *user) {
    (void)user;
    saved = (evecs_snapshot){.tick = snapshot->tick, .entities = entities, .setups = setups};
    for (size_t i = 0; i < snapshot->entity_count; i++)
        entities[saved.entity_count++] = snapshot->entities[i];
    for (size_t i = 0; i < snapshot->setup_count; i++)
        setups[saved.setup_count++] = text_of("%s", snapshot->setups[i]);
}

static void save(void) { expect_ok(evecs_snapshot_take(world, keep, NULL)); }
static void restore(void) { expect_ok(evecs_snapshot_restore(world, &saved, NULL, NULL)); }

static evecs_id hero;
static evecs_callback *ending;

static void build_camp(evecs_ctx *ctx) {
    evecs_id camp = with_name(SPAWN(FIRE), "camp");
    child_of(camp);
    evecs_spawn_many(world, 3, &(evecs_value){ICE, NULL}, 1, NULL);
    with_link(with_number(hero, HEALTH, number_of(hero, HEALTH) + 1), PART_OF, camp);
    ending(ctx);
}

static void load_camp(void) { SYSTEM("camp", "", .phase = EVECS_SETUP, .run = build_camp); }
static void fail_openly(evecs_ctx *ctx) { evecs_fail(ctx, "typo"); }
static void make_a_bad_call(evecs_ctx *ctx) { evecs_find_component(ctx->world, "Bos"); }
static void report_an_error(evecs_ctx *ctx) { evecs_report(ctx->world, EVECS_IO, "no map"); }
static void add_a_listener(evecs_ctx *ctx) { (void)ctx, expect(!LISTEN("late", "Damage")); }

TEST(setups, one_that_fails_loses_its_spawns_and_runs_again_after_a_reload) {
    const struct {
        evecs_callback *ending;
        evecs_status status;
        const char *text;
    } cases[] = {{fail_openly, EVECS_FAILED, "typo"},
                 {make_a_bad_call, EVECS_UNKNOWN, "Bos"},
                 {report_an_error, EVECS_IO, "no map"},
                 {add_a_listener, EVECS_NOT_NOW, "start system"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_game(NULL);
        hero = SPAWN(HEALTH);
        ending = cases[i].ending;
        expect_ok(LOAD("scouts", load_camp));
        evecs_step(world, 3);
        expect_log("camp");
        expect_error(cases[i].status, cases[i].text);
        expect_eq(count_entities(), 1);
        expect_eq(number_of(hero, HEALTH), 1);
        expect(!evecs_has(world, hero, PART_OF) && !evecs_lookup(world, "camp"));
        save();
        expect_eq(saved.setup_count, 0);

        ending = do_nothing;
        for (int round = 0; round < 2; round++) {
            expect_ok(LOAD("scouts", load_camp));
            evecs_step(world, 1);
        }
        expect_log("camp");
        expect_eq(count_entities(), 6);
    }
}

GAME_TEST(setups, one_that_failed_runs_again_after_any_reload_or_a_load) {
    SYSTEM("map", "", .phase = EVECS_SETUP, .run = fail_openly);
    evecs_step(world, 2);
    expect_ok(LOAD("other"));
    evecs_step(world, 2);
    expect_log("map map");
    save();
    restore();
    evecs_step(world, 2);
    expect_log("restart:other map");
    expect_eq(errors_waiting(), 3);
    forget_errors();
}

static void survive_trouble(evecs_ctx *ctx) {
    uint32_t begun = evecs_catch_begin(world);
    make_a_bad_call(ctx);
    evecs_catch_end(world, begun);
    evecs_report(world, EVECS_WARNING, "odd");
    hit(0, SPAWN());
}

GAME_TEST(setups, a_caught_error_a_warning_or_a_listeners_failure_is_not_the_setups) {
    LISTEN("broken", "Damage", .run = fail_openly);
    SYSTEM("map", "", .phase = EVECS_SETUP, .run = survive_trouble);
    evecs_step(world, 0);
    expect_error(EVECS_WARNING, "odd");
    expect_error(EVECS_FAILED, "typo");
    save();
    expect(saved.setup_count == 1 && saved.entity_count == 1);
}

static void load_two_unnamed(void) {
    SYSTEM(NULL, "", .phase = EVECS_SETUP);
    SYSTEM(NULL, "", .phase = EVECS_SETUP);
}

GAME_TEST(setups, a_mod_may_have_just_one_without_a_name) {
    expect_eq(LOAD("twice", load_two_unnamed), EVECS_FAILED);
    expect_error(EVECS_INVALID, "give the new one a name");
}

static void load_old_setups(void) {
    SYSTEM("map", "", .phase = EVECS_SETUP);
    SYSTEM("towns", "", .phase = EVECS_SETUP);
    SYSTEM(NULL, "", .phase = EVECS_SETUP);
}

static void load_new_setups(void) {
    SYSTEM("terrain", "", .phase = EVECS_SETUP, .formerly = "map");
    SYSTEM("towns", "", .phase = EVECS_SETUP);
    SYSTEM("first", "", .phase = EVECS_SETUP, .formerly = "#setup1");
    SYSTEM("roads", "", .phase = EVECS_SETUP);
}

GAME_TEST(setups, one_that_ran_under_a_former_name_does_not_run_again) {
    expect_ok(LOAD("land", load_old_setups));
    evecs_step(world, 1);
    expect_log("map towns unnamed");
    expect_ok(evecs_mod_unload(world, "land"));
    expect_ok(LOAD("earth", load_new_setups, .formerly = {"land"}));
    evecs_step(world, 1);
    expect_log("roads");
    expect_none(SYSTEM("x", "", .formerly = "y"), EVECS_INVALID, "formerly");
}

GAME_TEST(setups, those_of_a_mod_that_is_forgotten_run_again) {
    for (int round = 0; round < 3; round++) {
        expect_ok(LOAD("land", load_old_setups));
        evecs_step(world, 1);
        expect_log(round == 1 ? "" : "map towns unnamed");
        evecs_forget_mod(world, "land");
        expect_ok(evecs_mod_unload(world, "land"));
        evecs_forget_mod(world, round ? "land" : "lan");
    }
}

static void note_starting(evecs_ctx *ctx) { note("%d", evecs_clock_of(ctx->world).starting); }
static void fire_damage(evecs_ctx *ctx) { (void)ctx, hit(0, 0); }

GAME_TEST(starts, the_clock_tells_its_listeners_that_one_is_running) {
    LISTEN("hit", "Damage", .run = note_starting);
    SYSTEM("start", "", .phase = EVECS_START, .run = fire_damage);
    SYSTEM("tick", "", .run = fire_damage);
    evecs_step(world, 1);
    expect_log("start hit 1 tick hit 0");
}

static void load_starter(void) {
    SYSTEM(text_of("start_%s", evecs_current_mod(world)), "", .phase = EVECS_START);
    SYSTEM(text_of("setup_%s", evecs_current_mod(world)), "", .phase = EVECS_SETUP);
}

static void load_starter_and_fail(void) { load_starter(), evecs_report(world, EVECS_IO, "no"); }

GAME_TEST(starts, one_runs_after_the_setups_whenever_its_code_meets_a_world) {
    expect_ok(LOAD("a", load_starter));
    expect_ok(LOAD("b", load_starter));
    expect_log("");
    evecs_step(world, 2);
    expect_log("setup_a setup_b start_a start_b");
    expect_ok(LOAD("a", load_starter));
    expect_log("start_a");
    expect_eq(LOAD("a", load_starter_and_fail), EVECS_FAILED);
    expect_error(EVECS_IO);
    evecs_step(world, 1);
    expect_log("");
    save();
    evecs_mod_changes_begin(world);
    expect_ok(LOAD("b", load_starter));
    expect_ok(LOAD("c", load_starter));
    expect_log("");
    evecs_mod_changes_end(world);
    expect_log("setup_c start_b start_c");
    restore();
    expect_log("restart:a restart:b restart:c setup_c start_a start_b start_c");
}

static void load_just_a_setup(void) { SYSTEM("map", "", .phase = EVECS_SETUP); }

GAME_TEST(starts, a_reload_runs_pending_setups_at_once_if_a_load_would) {
    expect_ok(LOAD("a", load_starter));
    evecs_step(world, 1);
    forget_log();
    expect_ok(LOAD("land", load_just_a_setup));
    expect_log("map");
}

GAME_TEST(starts, a_new_world_that_loads_a_save_restarts_no_mod) {
    save();
    expect_ok(LOAD("a", load_starter));
    restore();
    expect_log("setup_a start_a");
}

static void bind_each(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) LISTEN("bound", "Damage", .entity = ctx->entities[i]);
    LISTEN("free", "Damage");
}

static void load_binder(void) {
    SYSTEM("bind", "!Fire", .phase = EVECS_START, .run = bind_each);
    LISTEN("own", "Damage");
}

static void load_later(void) { LISTEN("later", "Damage"); }

GAME_TEST(starts, its_rules_come_back_once_and_in_their_mods_place) {
    hero = SPAWN();
    expect_ok(LOAD("binder", load_binder));
    expect_ok(LOAD("late", load_later));
    evecs_step(world, 1);
    save();
    for (int round = 0; round < 3; round++) {
        forget_log();
        hit(0, hero);
        expect_log("own bound free later");
        if (round) restore();
        else expect_ok(LOAD("binder", load_binder));
    }
}

GAME_TEST(starts, the_hosts_runs_again_after_a_restore_without_its_old_rules) {
    hero = SPAWN();
    load_binder();
    evecs_step(world, 1);
    save();
    LISTEN("stray", "Damage", .entity = hero);
    restore();
    hit(0, hero);
    expect_log("bind bind own bound free");
}

static void make_tent(evecs_ctx *ctx) {
    evecs_id tent = evecs_prefab(ctx->world, "Tent");
    with_link(evecs_prefab(world, NULL), EVECS_PARENT, tent);
}

static void load_tents(void) { SYSTEM("tent", "", .phase = EVECS_START, .run = make_tent); }

GAME_TEST(starts, the_prefabs_that_it_makes_are_made_afresh) {
    for (int round = 0; round < 3; round++) {
        expect_ok(LOAD("camp", load_tents));
        evecs_step(world, 1);
        expect_eq(count_matches("Prefab"), 2);
        expect_eq(evecs_holders(world, evecs_lookup(world, "Tent"), EVECS_PARENT, NULL, 0), 1);
    }
}

static void add_stray(evecs_ctx *ctx) {
    LISTEN("stray", "Fire");
    evecs_prefab(ctx->world, "Stray");
}

static bool broken;

static void load_messy(void) {
    LISTEN("mess", "Damage", .run = add_stray);
    if (broken) evecs_report(world, EVECS_IO, "no file");
}

GAME_TEST(restores, nothing_that_a_mod_registered_in_play_lingers) {
    expect_ok(LOAD("messy", load_messy));
    save();
    hit(0, 0);
    restore();
    expect_text(rule_names(), "messy:mess");
    expect_eq(evecs_lookup(world, "Stray"), 0);
}

GAME_TEST(restores, a_mod_that_fails_to_restart_counts_as_absent) {
    expect_ok(LOAD("messy", load_messy));
    expect_ok(LOAD("late", load_later));
    evecs_step(world, 1);
    save();
    broken = true;
    restore();
    expect_error(EVECS_IO, "no file");
    expect_log("restart:messy stopped:messy restart:late");
    expect_text(rule_names(), "late:later");
}

static void unload_base(evecs_ctx *ctx) { expect_ok(evecs_mod_unload(ctx->world, "base")); }

static void load_base(void) {
    evecs_prefab(world, "Orc");
    SYSTEM("quit", "", .run = unload_base);
}

static void load_fan(void) {
    SYSTEM(evecs_lookup(world, "Orc") ? "cheer" : "mourn", "");
    if (!evecs_lookup(world, "Orc")) load_just_a_setup();
}

TEST(restores, an_unload_in_a_system_takes_full_effect_before_the_next_tick) {
    open_game(&(evecs_world_desc){.tick_rate = 8});
    expect_ok(LOAD("base", load_base));
    expect_ok(LOAD("fan", load_fan));
    evecs_frame(world, 0.25);
    expect_log("quit cheer restart:fan map mourn");
    expect_eq(count_matches("Prefab"), 0);
}

static void do_what_no_save_holds(evecs_ctx *ctx) {
    expect(evecs_tag(ctx->world, "Late") && evecs_prefab(ctx->world, "Boss"));
    expect_ok(evecs_disable(ctx->world, "absent:rule"));
}

GAME_TEST(setups, one_that_does_what_no_save_holds_is_warned_and_counts_as_run) {
    SYSTEM("camp", "", .phase = EVECS_SETUP, .run = do_what_no_save_holds);
    evecs_step(world, 1);
    expect_error(EVECS_WARNING, "registers the component Late");
    expect_error(EVECS_WARNING, "makes the prefab Boss");
    expect_error(EVECS_WARNING, "disables absent:rule");
    save();
    expect_eq(saved.setup_count, 1);
}

GAME_TEST(starts, one_may_do_what_no_save_holds) {
    SYSTEM("camp", "", .phase = EVECS_START, .run = do_what_no_save_holds);
    evecs_step(world, 1);
    expect(evecs_lookup(world, "Boss"));
    expect_eq(errors_waiting(), 0);
}
