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
    expect_ok(evecs_load(world, FIXTURES "/format-1.json"));
    expect_format_1();
}

JSON_TEST(saves, are_written_back_whole) {
    expect_ok(evecs_load(world, FIXTURES "/format-1.json"));
    const char *text = saved();
    new_game();
    expect_ok(evecs_load(world, "world.json"));
    expect_format_1();
    for (const char *line = strtok((char *)file_text(FIXTURES "/format-1.json"), "\n"); line;
         line = strtok(NULL, "\n"))
        expect_contains(text, text_of("%.*s", (int)strlen(line) - 1, line));
}

JSON_TEST(saves, load_after_being_reformatted_and_sorted) {
    json_t *save = json_load_file(FIXTURES "/format-1.json", 0, NULL);
    const size_t styles[] = {JSON_COMPACT, JSON_INDENT(4) | JSON_SORT_KEYS | JSON_ENSURE_ASCII};
    for (size_t i = 0; i < COUNT(styles); i++) {
        char *text = json_dumps(save, styles[i]);
        write_json("world.json", text_of("\xef\xbb\xbf%s\r\n", text));
        free(text);
        expect_ok(evecs_load(world, "world.json"));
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

static void note_damage(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, DAMAGE);
    for (size_t i = 0; i < events.count; i++) note("%d", ((const Damage *)events.items)[i].amount);
    expect_eq(events.missed, 0);
}

JSON_TEST(saves, a_load_while_events_are_queued_delivers_none_of_them) {
    SYSTEM("read", "", .run = note_damage);
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_send(world, DAMAGE, &(Damage){1}));
    saved();
    expect_ok(evecs_send(world, DAMAGE, &(Damage){2}));
    expect_ok(evecs_load(world, "world.json"));
    expect_eq(evecs_peek(world, DAMAGE).count, 0);
    expect_ok(evecs_send(world, DAMAGE, &(Damage){3}));
    expect_ok(evecs_step(world, 1));
    expect_log("read read 3");
}

static evecs_id declare_transient(const char *name, size_t size, const char *members) {
    return evecs_component(
        world, &(evecs_component_desc){
                   .name = name, .size = size, .declaration = members, .transient = true});
}

JSON_TEST(saves, leave_out_transient_components) {
    evecs_id cache = declare_transient("Cache", 0, "hits: i32");
    evecs_id entity = SPAWN(DEAD, cache, declare_transient("Mesh", 8, NULL));
    expect_text(saved_components(entity), "{'Dead':{}}");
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

JSON_TEST(saves, fail_on_a_prefab_that_has_no_name_to_go_by) {
    evecs_set(world, SPAWN(), SAMPLE, &(Sample){.who = evecs_prefab(world, NULL)});
    expect_refused(evecs_save(world, "world.json"), EVECS_INVALID, "Sample.who: prefab", "name");
}

JSON_TEST(saves, hold_the_id_of_a_prefab_that_is_gone_as_none) {
    evecs_id prefab = evecs_prefab(world, "Orc"), entity = SPAWN();
    expect_ok(evecs_set(world, entity, declare("Ref", "to: entity"), &prefab));
    expect_ok(evecs_despawn(world, prefab));
    expect_text(saved_components(entity), "{'Ref':{'to':null}}");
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
