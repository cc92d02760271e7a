// math.random across reloads, saves and loads.
#include "scripts.h"

#include <evecs/json.h>
#include <lua.h>

static int64_t last_roll;

static int keep_roll(lua_State *lua) {
    last_roll = lua_tointeger(lua, 1);
    return 0;
}

static void open_dice(uint64_t seed) {
    static const evecs_lua_function functions[] = {{"keep", keep_roll}, {0}};
    expect_ok(run_lua(&(evecs_lua_desc){.seed = seed, .functions = functions},
                      "local salt = math.random(0)\n"
                      "local function roll() host.keep(math.random(0) ~ salt) end\n"
                      "evecs.listen { run = roll }\n"
                      "evecs.system { run = roll }\n"
                      "evecs.system { phase = 'frame', run = function() math.random() end }"));
}

static int64_t roll_after(uint64_t ticks) {
    evecs_step(world, ticks);
    return last_roll;
}

MODS_TEST(random, agrees_after_a_save_a_reload_and_other_draws) {
    open_dice(1);
    int64_t fifth = roll_after(5);
    expect_ok(evecs_save(world, "five.json"));
    fire_hit();
    int64_t between = last_roll, sixth = roll_after(1);
    expect(fifth != between && fifth != sixth && between != sixth);

    expect_ok(evecs_load(world, "five.json"));
    expect_eq(roll_after(1), sixth);

    open_dice(1);
    expect_ok(evecs_load(world, "five.json"));
    for (int i = 0; i < 3; i++) evecs_frame(world, 0);
    evecs_fire(world,
               &(evecs_event){.with = {{evecs_lookup(world, "Hit"), NULL}}, .dry_run = true});
    fire_hit();
    expect_eq(last_roll, between);
    expect_ok(evecs_mods_reload(world, "m"));
    expect_eq(roll_after(1), sixth);

    open_dice(2);
    expect(roll_after(6) != sixth);
}

// Saved games depend on these numbers. The run's addresses and its time of day must not.
MODS_TEST(random, is_the_same_in_every_process) {
    expect_ok(run_lua(NULL, "evecs.system { run = function() print(math.random(1000000)) end }"));
    evecs_step(world, 3);
    expect_log("563406 946349 709289");
}

static int64_t roll_dry(void) {
    evecs_fire(world,
               &(evecs_event){.with = {{evecs_lookup(world, "Hit"), NULL}}, .dry_run = true});
    return last_roll;
}

MODS_TEST(random, dry_runs_between_ticks_draw_by_saved_state_alone) {
    open_dice(1);
    evecs_step(world, 2);
    int64_t first = roll_dry();
    expect_ok(evecs_save(world, "two.json"));
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    expect_eq(roll_dry(), first);
    evecs_step(world, 1);
    expect(roll_dry() != first);
    expect_ok(evecs_restore(world, copy));
    evecs_copy_free(copy);
    expect_eq(roll_dry(), first);
    open_dice(2);
    expect_ok(evecs_load(world, "two.json"));
    expect_eq(roll_dry(), first);
}

MODS_TEST(random, the_listeners_of_one_dry_run_draw_different_numbers) {
    expect_ok(run_lua(NULL,
                      "local first\n"
                      "evecs.listen { run = function() first = math.random(0) end }\n"
                      "evecs.listen { run = function() print(math.random(0) ~= first) end }"));
    roll_dry();
    expect_log("true");
}

static int64_t roll_now(void) {
    fire_hit();
    return last_roll;
}

MODS_TEST(random, draws_between_ticks_go_on_after_a_reload_an_absence_and_a_load) {
    int64_t rolls[5];
    open_dice(1);
    evecs_step(world, 2);
    for (size_t i = 0; i < COUNT(rolls); i++) rolls[i] = roll_now();

    open_dice(1);
    evecs_step(world, 2);
    expect_eq(roll_now(), rolls[0]);
    expect_ok(evecs_mods_reload(world, "m"));
    expect_eq(roll_now(), rolls[1]);
    expect_ok(evecs_mods_unload(world, "m"));
    expect_ok(evecs_save(world, "absent.json"));
    expect_ok(evecs_mods_reload(world, "m"));
    expect_eq(roll_now(), rolls[2]);
    expect_ok(evecs_load(world, "absent.json"));
    expect_eq(roll_now(), rolls[2]);

    open_dice(99); // the save's seed counts, for what the mod drew while it loaded too
    expect_ok(evecs_load(world, "absent.json"));
    expect_eq(roll_now(), rolls[2]);
    expect_eq(roll_now(), rolls[3]);
}

MODS_TEST(random, a_stream_follows_a_renamed_mod) {
    const char *source = "local function roll() print(math.random(1000000)) end\n"
                         "evecs.listen { run = roll } evecs.system { run = roll }";
    expect_ok(run_lua(NULL, source));
    evecs_step(world, 1);
    remove_all("mods/m");
    put_lua("dice", "'formerly': ['m']", source);
    expect_ok(evecs_mods_refresh(world));
    evecs_step(world, 2);
    expect_log("563406 946349 709289");
}

static json_t *saved_streams(void) {
    expect_ok(evecs_save(world, "now.json"));
    json_t *save = json_load_file("now.json", 0, NULL);
    json_t *section = json_incref(json_object_get(save, "random"));
    json_decref(save);
    return section;
}

MODS_TEST(random, loads_starts_and_migrations_repeat_their_draws_and_move_no_saved_state) {
    static const evecs_lua_function functions[] = {{"keep", keep_roll}, {0}};
    const char *source = "local salt = math.random(0)\n"
                         "evecs.start { run = function() evecs.fire { Hit = true }\n"
                         "  host.keep(math.random(0) ~ salt) end }\n";
    const char *migration = "evecs.migrate { below = '2.0.0', run = function()\n"
                            "  print(math.random(1)) evecs.fire { Hit = true } end }";
    put_lua("other", "", "evecs.listen { run = function() math.random() end }");
    expect_ok(run_lua(&(evecs_lua_desc){.functions = functions}, source));
    int64_t started = roll_after(3);
    fire_hit();
    json_t *before = saved_streams();
    expect(json_object_get(json_object_get(before, "mods"), "other"));

    last_roll = 0;
    put_lua_version("m", "2.0.0", "", text_of("%s%s", source, migration));
    expect_ok(evecs_mods_reload(world, "m"));
    expect_log("1");
    expect_eq(last_roll, started);
    json_t *after = saved_streams();
    expect(json_equal(before, after));
    json_decref(before);
    json_decref(after);
}

static void hit_at_start(evecs_ctx *ctx) {
    (void)ctx;
    fire_hit();
}

MODS_TEST(random, a_start_system_in_c_moves_no_saved_state_either) {
    open_dice(1);
    int64_t first = roll_now();
    open_dice(1);
    last_roll = 0;
    evecs_system(world, &(evecs_system_desc){.phase = EVECS_START, .run = hit_at_start});
    expect(roll_after(0) != 0);
    expect_eq(roll_now(), first);
}

// Saves the world with another section, or with NULL none.
static void save_with_section(const char *path, const char *section) {
    expect_ok(evecs_save(world, path));
    json_t *save = json_load_file(path, 0, NULL);
    if (section) json_object_set_new(save, "random", json_loads(section, JSON_DECODE_ANY, NULL));
    else json_object_del(save, "random");
    expect_eq(json_dump_file(save, path, 0), 0);
    json_decref(save);
}

MODS_TEST(random, a_save_without_its_section_takes_the_host_s_seed) {
    open_dice(2);
    int64_t first = roll_after(1);
    open_dice(1);
    expect_ok(evecs_save(world, "with.json"));
    save_with_section("without.json", NULL);

    open_dice(2);
    expect_ok(evecs_load(world, "with.json"));
    expect(roll_after(1) != first);
    expect_ok(evecs_load(world, "without.json"));
    expect_eq(roll_after(1), first);
}

MODS_TEST(random, a_damaged_section_fails_the_load) {
    static const char *const cases[][2] = {
        {"7", "\"seed\" must be"},
        {"{\"seed\": \"-1\", \"mods\": {}}", "\"seed\" must be"},
        {"{\"seed\": \"1\"}", "\"mods\" must be"},
        {"{\"seed\": \"1\", \"mods\": {\"m\": {\"seed\": \"1\"}}}", "each mod needs"},
    };
    open_dice(1);
    for (size_t i = 0; i < COUNT(cases); i++) {
        save_with_section("bad.json", cases[i][0]);
        expect(evecs_load(world, "bad.json") != EVECS_OK);
        expect_contains(evecs_last_error(world).message, cases[i][1]);
        forget_errors();
    }
}
