#include "versions.h"

#define AFTER(...) (&(evecs_timing){.after = __VA_ARGS__})

static evecs_id schedule(evecs_id component, int32_t number, const evecs_timing *timing) {
    return evecs_schedule(world, &(evecs_event){.with = {{component, &number}}}, timing);
}

static void note_number(evecs_ctx *ctx) {
    note("%d@%d", *evecs_field(ctx, int32_t, 0), (int)evecs_clock_of(world).tick);
}

static void hear(const char *match) {
    expect(evecs_listen(world, &(evecs_listener_desc){.match = match, .run = note_number}));
}

JSON_TEST(timers, keep_their_order_and_keys_through_a_save) {
    evecs_id knight = SPAWN();
    schedule(DAMAGE, 0, AFTER(1, .key = "moved"));
    schedule(ARMOR, 1, AFTER(3, .every = 2));
    evecs_id aimed = with_link(schedule(DAMAGE, 2, AFTER(3, .key = "k")), EVECS_TARGET, knight);
    schedule(DAMAGE, 3, AFTER(3, .key = "moved"));
    schedule(DAMAGE, 4, AFTER(UINT64_MAX));
    expect_ok(evecs_step(world, 1));
    const char *before = saved();
    expect_contains(saved_components(aimed),
                    "'evecs:Scheduled':{'due':3,'every':0,'key':'k','mod':'host'}");
    new_game();
    schedule(DAMAGE, 9, AFTER(2));
    for (int i = 0; i < 2; i++) expect_ok(evecs_load(world, "world.json"));
    expect_text(saved(), before);
    expect_eq(evecs_find_scheduled(world, "k", knight), aimed);
    schedule(DAMAGE, 5, AFTER(2));
    hear("Damage | Armor");
    expect_ok(evecs_step(world, 4));
    expect_log("1@3 2@3 3@3 5@3 1@5");
}

JSON_TEST(timers, a_save_does_not_show_how_often_one_was_moved) {
    schedule(DAMAGE, 1, AFTER(3, .key = "k"));
    const char *once = saved();
    for (int i = 0; i < 3; i++) schedule(DAMAGE, 1, AFTER(3, .key = "k"));
    expect_text(saved(), once);
}

JSON_TEST(timers, a_save_undoes_a_write_through_a_pointer) {
    evecs_id id = schedule(DAMAGE, 1, AFTER(3));
    const char *before = saved();
    ((evecs_scheduled *)evecs_get(world, id, EVECS_SCHEDULED))->due = 1;
    expect_text(saved(), before);
    expect_error(EVECS_WARNING, "Scheduled", "through a pointer");
}

JSON_TEST(timers, a_hand_written_one_that_is_late_fires_next) {
    expect_ok(load_entities("{'id':'" FIRST "','components':{'evecs:Scheduled':{},"
                            "'host:Damage':{'amount':4}}},"
                            "{'id':'" SECOND "','components':{'evecs:Scheduled':{'every':1}}}"));
    hear("Damage");
    LISTEN("any", "");
    expect_ok(evecs_step(world, 2));
    expect_log("4@1 any");
    expect_eq(count_matches("Scheduled"), 0);
    expect_refused(load_entities("{'id':'" FIRST "','order':'x'}"), EVECS_INVALID, "order");
}

static json_t *to_cents(json_t *old) {
    return json_pack("{s:I}", "cents", json_integer_value(json_object_get(old, "coins")) * 100);
}

static void cents(void) {
    migrate("Data", "2", to_cents);
    hear("Data");
}

static evecs_id schedule_coins(void) {
    expect_ok(reload((Version){"1", NULL, "coins: i32", NULL}));
    return schedule(evecs_lookup(world, "Data"), 5, AFTER(2));
}

UPDATE_TEST(timers, are_migrated) {
    schedule_coins();
    expect_ok(update((Version){"2", NULL, "cents: i32", cents}));
    expect_ok(evecs_step(world, 3));
    expect_log("500@2");
}

UPDATE_TEST(timers, wait_with_their_data_kept) {
    schedule_coins();
    expect_ok(evecs_mod_unload(world, "m"));
    expect_ok(evecs_step(world, 5));
    expect_ok(update((Version){"2", NULL, "cents: i32", cents}));
    expect_ok(evecs_step(world, 3));
    expect_log("500@6");
}

JSON_TEST(timers, go_when_the_data_that_they_wait_for_is_dropped) {
    evecs_keep_data(world);
    evecs_id waiting = with_number(schedule_coins(), DAMAGE, 1);
    expect_ok(evecs_mod_unload(world, "m"));
    expect(evecs_alive(world, waiting));
    expect_ok(evecs_drop_kept(world, "m"));
    expect(!evecs_alive(world, waiting));
}

static void load_wolf(void) { evecs_prefab(world, "Wolf"); }

JSON_TEST(timers, wait_for_a_prefab_that_is_their_target) {
    evecs_keep_data(world);
    expect_ok(LOAD("zoo", load_wolf));
    evecs_id id = with_link(schedule(DAMAGE, 1, AFTER(1, .key = "k")), EVECS_TARGET,
                            evecs_lookup(world, "Wolf"));
    hear("Damage");
    expect_ok(evecs_mod_unload(world, "zoo"));
    expect_ok(evecs_step(world, 1));
    saved();
    expect_ok(evecs_load(world, "world.json"));
    expect_ok(evecs_step(world, 1));
    expect_ok(LOAD("zoo", load_wolf));
    expect_eq(evecs_find_scheduled(world, "k", evecs_lookup(world, "Wolf")), id);
    expect_ok(evecs_step(world, 1));
    expect_log("1@3");
}

JSON_TEST(timers, a_load_gives_a_renamed_mod_its_keys) {
    expect_ok(LOAD("old"));
    evecs_actor outer = evecs_act_as(world, "old");
    evecs_id id = schedule(DAMAGE, 1, AFTER(5, .key = "k"));
    evecs_act_end(world, outer);
    saved();
    new_game();
    expect_ok(LOAD("new", .formerly = {"old"}));
    expect_ok(evecs_load(world, "world.json"));
    outer = evecs_act_as(world, "new");
    expect_eq(evecs_find_scheduled(world, "k", 0), id);
    evecs_act_end(world, outer);
}
