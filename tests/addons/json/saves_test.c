#include "support.h"

#include <math.h>

static void expect_format_1(void) {
    evecs_id knight = evecs_lookup(world, "knight"), child, lid;
    expect_eq(knight, UINT64_C(4294967297));
    expect_eq(count_entities(), 2);
    expect_eq(evecs_clock_of(world).tick, 42);
    expect_text(evecs_saved_version(world, "magic"), "1.2.0");
    expect(evecs_has(world, knight, evecs_lookup(world, "Shiny")));
    expect_eq(evecs_holders(world, knight, EVECS_PARENT, &child, 1), 1);
    expect_eq(evecs_holders(world, evecs_lookup(world, "Chest"), EVECS_PARENT, &lid, 1), 1);
    expect_eq(evecs_linked(world, child, evecs_lookup(world, "Keeper")), lid);
    const Sample *sample = evecs_get(world, child, SAMPLE);
    expect(sample->flag && sample->i8 == -8 && sample->i64 == INT64_MIN);
    expect(sample->u64 == UINT64_MAX && sample->f32 == 0.1F && sample->f64 == -INFINITY);
    expect(sample->element == 1 && sample->grid[1][0] == 3 && sample->gems.items[0].carats == 3);
    expect_text(sample->text, "a\xff");
    expect_text(sample->best.cut, "étoile");
    expect_eq(SPAWN(), UINT64_C(8589934595));
    expect(sample->who && !evecs_alive(world, sample->who));
}

JSON_TEST(saves, of_format_1_still_load) {
    load_format_1(FIXTURES "/format-1.json");
    expect_format_1();
}

JSON_TEST(saves, are_written_back_whole) {
    load_format_1(FIXTURES "/format-1.json");
    const char *text = saved();
    new_game();
    expect_ok(evecs_load(world, "world.json"));
    expect_format_1();
    expect_contains(text, "\"Mana\":{\"points\":7},\"Patron\":\"8589934594\"");
    expect_contains(text, "\"was\":{\"curse\":\"frog\"}");
    expect_contains(text, "\"magic:enchant\"");
}

JSON_TEST(saves, load_after_being_reformatted_and_sorted) {
    json_t *save = json_load_file(FIXTURES "/format-1.json", 0, NULL);
    const size_t styles[] = {JSON_COMPACT, JSON_INDENT(4) | JSON_SORT_KEYS | JSON_ENSURE_ASCII};
    for (size_t i = 0; i < COUNT(styles); i++) {
        char *text = json_dumps(save, styles[i]);
        write_json("world.json", text_of("\xef\xbb\xbf%s\r\n", text));
        free(text);
        load_format_1("world.json");
        expect_format_1();
    }
    json_decref(save);
}

JSON_TEST(saves, replace_the_entities_without_lifecycle_events) {
    evecs_id kept = with_name(with_number(SPAWN(), HEALTH, 5), "knight");
    saved();
    with_name(with_number(kept, HEALTH, 1), "renamed");
    evecs_id later = with_name(SPAWN(HEALTH), "knight");
    LISTEN("lifecycle", "Spawned|Despawning|Added(Health)|Set(Health)|Removing(Health)");
    expect_ok(evecs_load(world, "world.json"));
    expect_log("");
    expect(!evecs_alive(world, later) && !evecs_lookup(world, "renamed"));
    expect_eq(evecs_lookup(world, "knight"), kept);
    expect_eq(number_of(kept, HEALTH), 5);
}

static evecs_id declare_transient(const char *name, size_t size, const char *members) {
    return evecs_component(
        world, &(evecs_component_desc){
                   .name = name, .size = size, .declaration = members, .transient = true});
}

JSON_TEST(saves, leave_out_transient_components) {
    evecs_id cache = declare_transient("Cache", 0, "hits: i32");
    evecs_id entity = SPAWN(DEAD, cache, declare_transient("Mesh", 8, NULL));
    expect_text(saved_components(entity), "{'host:Dead':{}}");
    expect_ok(load_entities("{'id': '" FIRST "', 'components': {'Cache': {'hits': 1}}}"));
    expect(!evecs_has(world, entity, cache));
    expect_text(saved_components(entity), "{}");
}

JSON_TEST(saves, fail_by_name_on_data_without_members) {
    const char *before = saved();
    with_name(SPAWN(HANDLE), "knight");
    expect_refused(evecs_save(world, "world.json"), EVECS_LAYOUT,
                   "cannot save world.json: entity " FIRST " (knight): Handle: ", "transient");
    expect_text(file_text("world.json"), before);
}

static void load_timers(void) { evecs_struct(world, "Timer", 4, 4, NULL); }

JSON_TEST(saves, go_on_without_a_mods_data_that_has_no_members) {
    expect_ok(load_mod("timers", load_timers));
    evecs_id entity = SPAWN(DEAD, evecs_lookup(world, "Timer"));
    expect_text(saved_components(entity), "{'host:Dead':{}}");
    expect_error(EVECS_WARNING, "Timer is not saved", "plain");
}

static evecs_id declare_plain(size_t size) {
    return evecs_component(world,
                           &(evecs_component_desc){.name = "Blob", .size = size, .plain = true});
}

JSON_TEST(saves, hold_plain_data_as_bytes) {
    evecs_id blob = declare_plain(3), entity = SPAWN();
    expect_ok(evecs_set(world, entity, blob, "\xff\0a"));
    expect_ok(evecs_send(world, blob, "abc"));
    expect_text(saved_components(entity), "{'host:Blob':{'bytes':'ff0061'}}");

    new_game();
    blob = declare_plain(4);
    expect_ok(evecs_load(world, "world.json"));
    expect_error(EVECS_WARNING, "host:Blob: set aside 'bytes' of entity " FIRST " and 1 more");
    expect_eq(number_of(entity, blob), 0);
    saved();

    new_game();
    blob = declare_plain(3);
    expect_ok(evecs_load(world, "world.json"));
    expect(!memcmp(evecs_get(world, entity, blob), "\xff\0a", 3));
    expect(!memcmp(evecs_peek(world, blob).items, "abc", 3));
}

JSON_TEST(saves, know_a_prefab_with_no_name_and_no_parent_by_its_place) {
    evecs_prefab(world, NULL);
    evecs_id entity = with_link(SPAWN(), WEAPON, with_number(evecs_prefab(world, NULL), ARMOR, 2));
    expect_text(saved_components(entity), "{'host:weapon':[null,'host:#1']}");
    new_game();
    evecs_prefab(world, "Other");
    evecs_prefab(world, NULL);
    with_number(evecs_prefab(world, NULL), ARMOR, 3);
    expect_ok(evecs_load(world, "world.json"));
    expect_eq(number_of(evecs_linked(world, entity, WEAPON), ARMOR), 3);
}

JSON_TEST(saves, hold_entities_that_are_named_like_components_and_prefabs) {
    expect_ok(load_entities("{'id': '" FIRST "', 'name': 'Health'}, {'id': '" SECOND
                            "', 'name': 'Chest'}"));
    expect_eq(evecs_find_entity(world, "Health"), UINT64_C(4294967297));
    expect_eq(evecs_find_entity(world, "Chest"), UINT64_C(4294967298));
    expect_eq(evecs_lookup(world, "Health"), HEALTH);
}

static json_t *save_weather(evecs_world *saving, void *weather) {
    (void)saving;
    return json_integer(*(int *)weather);
}

static const char *check_weather(const json_t *section) {
    return json_is_integer(section) ? NULL : "it must be a whole number";
}

static bool restore_weather(evecs_world *loading, const json_t *section, void *weather) {
    (void)loading;
    *(int *)weather = section ? (int)json_integer_value(section) : -1;
    return false;
}

JSON_TEST(saves, have_sections_that_outlast_their_add_on) {
    int weather = 7;
    evecs_save_section section = {"weather", save_weather, check_weather, restore_weather,
                                  .user = &weather};
    expect_ok(evecs_add_save_section(world, &section));
    expect_refused(evecs_add_save_section(world, &section), EVECS_TAKEN, "weather");
    expect_contains(saved(), "\"weather\": 7");

    new_game();
    expect_ok(evecs_load(world, "world.json"));
    expect_contains(saved(), "\"weather\": 7");
    weather = 0;
    expect_ok(evecs_add_save_section(world, &section));
    expect_eq(weather, 7);

    write_json("bad.json", "{'evecs_save': 2, 'weather': 'fine'}");
    expect_refused(evecs_load(world, "bad.json"), EVECS_INVALID,
                   "bad.json:1:19: weather: it must be");
    expect_eq(weather, 7);
    expect_ok(load_entities(""));
    expect_eq(weather, -1);
}

JSON_TEST(saves, hold_the_id_of_a_prefab_that_is_gone_as_none) {
    evecs_id prefab = evecs_prefab(world, "Orc"), entity = SPAWN();
    expect_ok(evecs_set(world, entity, declare("Ref", "to: entity"), &prefab));
    expect_ok(evecs_despawn(world, prefab));
    expect_text(saved_components(entity), "{'host:Ref':{'to':null}}");
}

static void try_both(evecs_ctx *ctx) {
    expect_refused(evecs_save(ctx->world, "other.json"), EVECS_NOT_NOW);
    expect_refused(evecs_load(ctx->world, "world.json"), EVECS_NOT_NOW);
}

JSON_TEST(saves, are_refused_inside_callbacks) {
    saved();
    in_system(try_both);
    in_listener(try_both);
}

JSON_TEST(saves, hold_a_deep_hierarchy_in_either_order) {
    enum { DEPTH = 50000 };
    static evecs_id chain[DEPTH];
    for (size_t upward = 0; upward < 2; upward++) {
        new_game();
        expect_ok(evecs_spawn_many(world, DEPTH, NULL, 0, chain));
        for (size_t i = 1; i < DEPTH; i++)
            with_link(chain[i - upward], EVECS_PARENT, chain[i - !upward]);
        expect_ok(evecs_save(world, "world.json"));
        expect_ok(evecs_load(world, "world.json"));
        expect_eq(count_entities(), DEPTH);
        expect_ok(evecs_despawn(world, chain[upward ? DEPTH - 1 : 0]));
        expect_eq(count_entities(), 0);
    }
}
