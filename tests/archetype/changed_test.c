// Changed terms.
#include "tests/support/game.h"

static void note_names(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%s", evecs_name(world, ctx->entities[i]));
}

static evecs_query *reader_of(const char *match) {
    return evecs_query_new(world, &(evecs_query_desc){.match = match});
}

#define expect_pass(query, names)                                                                  \
    (expect_ok(evecs_query_each(query, note_names, NULL)), expect_log(names))

static int32_t *number_in(evecs_id entity, evecs_id component) {
    return evecs_get(world, entity, component);
}

GAME_TEST(changed, each_reader_gets_each_difference_once) {
    evecs_id a = with_name(SPAWN(HEALTH), "a"), b = with_name(SPAWN(HEALTH), "b");
    evecs_query *first = reader_of("Changed(Health)"), *second = reader_of("Changed(Health)");
    expect_pass(first, "a b");
    expect_pass(first, "");
    *number_in(b, HEALTH) = 3;
    with_number(a, HEALTH, 0);
    expect_pass(first, "b");
    expect_pass(second, "a b");
    *number_in(a, HEALTH) = 1;
    expect_pass(first, "a");
    *number_in(a, HEALTH) = 0;
    expect_pass(first, "a");
    expect_pass(second, "");
}

GAME_TEST(changed, a_move_is_no_change_but_a_new_component_is) {
    evecs_id a = with_name(SPAWN(HEALTH), "a"), b = with_name(SPAWN(HEALTH), "b");
    evecs_query *query = reader_of("Changed(Health)");
    expect_pass(query, "a b");
    evecs_add(world, a, FIRE);
    expect_pass(query, "");
    evecs_remove(world, b, HEALTH), evecs_add(world, b, HEALTH);
    expect_pass(query, "b");
    evecs_despawn(world, b);
    with_name(SPAWN(HEALTH), "c");
    expect_pass(query, "c");
}

GAME_TEST(changed, a_change_waits_until_the_rest_of_the_pattern_holds) {
    evecs_id a = with_name(SPAWN(HEALTH, PLAYER), "a");
    evecs_query *query = reader_of("Changed(Health), Player, Health(points < 5)");
    expect_pass(query, "a");
    evecs_remove(world, a, PLAYER);
    *number_in(a, HEALTH) = 1;
    expect_pass(query, "");
    evecs_add(world, a, PLAYER);
    expect_pass(query, "a");
    *number_in(a, HEALTH) = 9;
    expect_pass(query, "");
    *number_in(a, HEALTH) = 1;
    expect_pass(query, "");
}

GAME_TEST(changed, terms_combine_as_others_do) {
    evecs_id a = with_name(SPAWN(HEALTH, ARMOR), "a"), b = with_name(SPAWN(HEALTH, ARMOR), "b");
    evecs_query *both = reader_of("Changed(Health), Changed(Armor)"),
                *either = reader_of("Changed(Health)|Changed(Armor)"),
                *tag = reader_of("Changed(Fire)");
    expect_pass(both, "a b");
    expect_pass(either, "a b");
    *number_in(a, HEALTH) = *number_in(b, ARMOR) = 1;
    expect_pass(both, "");
    expect_pass(either, "a b");
    *number_in(a, ARMOR) = 1;
    expect_pass(both, "a");
    evecs_add(world, b, FIRE);
    expect_pass(tag, "b");
    expect_pass(tag, "");
}

GAME_TEST(changed, strings_and_lists_go_by_what_they_hold) {
    evecs_id a = with_name(SPAWN(LOOT), "a");
    evecs_append(world, a, LOOT, "drops", &(Item){"gem", 1});
    evecs_query *query = reader_of("Changed(Loot)");
    expect_pass(query, "a");
    evecs_set(world, a, LOOT, &(Loot){{&(Item){"gem", 1}, 1, 0}});
    expect_pass(query, "");
    ((Loot *)evecs_get(world, a, LOOT))->drops.items[0].count++;
    expect_pass(query, "a");
    evecs_set_string(world, a, LOOT, "drops[0].name", "gun");
    expect_pass(query, "a");
}

GAME_TEST(changed, padding_is_no_change) {
    evecs_id padded = component_with("Padded", "small: u8, large: f64");
    evecs_id a = with_name(SPAWN(padded), "a");
    evecs_query *query = reader_of("Changed(Padded)");
    expect_pass(query, "a");
    ((char *)evecs_get(world, a, padded))[3] = 1;
    expect_pass(query, "");
    ((char *)evecs_get(world, a, padded))[0] = 1;
    expect_pass(query, "a");
}

static bool is_near(const void *a, const void *b, void *user) {
    (void)user;
    int32_t gap = *(const int32_t *)a - *(const int32_t *)b;
    return gap > -5 && gap < 5;
}

GAME_TEST(changed, an_equal_hook_decides_and_small_steps_add_up) {
    evecs_id level = evecs_component(
        world, &(evecs_component_desc){.name = "Level", .size = 4, .equal = is_near});
    evecs_id a = with_name(SPAWN(level), "a");
    evecs_query *query = reader_of("Changed(Level)");
    expect_pass(query, "a");
    *number_in(a, level) = 3;
    expect_pass(query, "");
    *number_in(a, level) = 6;
    expect_pass(query, "a");
}

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

GAME_TEST(changed, sorting_rows_by_parent_changes_nothing) {
    enum { CHILDREN = 400 };
    evecs_id parents[] = {evecs_spawn(world), evecs_spawn(world)}, children[CHILDREN];
    for (int32_t i = 0; i < CHILDREN; i++)
        children[i] = with_number(child_of(parents[0]), HEALTH, i);
    evecs_query *query = reader_of("Changed(Health)");
    size_t rows = 0;
    evecs_query_each(query, count_rows, &rows);
    const int32_t *first = number_in(children[0], HEALTH);
    for (size_t i = 0; i < CHILDREN; i += 2) with_link(children[i], EVECS_PARENT, parents[1]);
    expect_eq(*first, 1);
    evecs_query_each(query, count_rows, &rows);
    expect_eq(rows, CHILDREN);
}

GAME_TEST(changed, every_byte_of_every_size_counts) {
    enum { ROWS = 131 };
    static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 20, 68};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        evecs_id ids[ROWS],
            component = evecs_struct(world, text_of("Bytes%zu", k), sizes[k], 1, NULL);
        evecs_spawn_many(world, ROWS, &(evecs_value){component, NULL}, 1, ids);
        evecs_query *query = reader_of(text_of("Changed(Bytes%zu)", k));
        evecs_query_each(query, do_nothing, NULL);
        for (size_t byte = 0; byte < ROWS * sizes[k]; byte++) {
            evecs_id entity = with_name(ids[byte / sizes[k]], "it");
            ((char *)evecs_get(world, entity, component))[byte % sizes[k]]++;
            expect_pass(query, "it");
            evecs_set_name(world, entity, NULL);
        }
    }
}

static void raise_every_third(evecs_ctx *ctx) {
    int32_t *points = evecs_field(ctx, int32_t, 0);
    for (size_t i = 0; i < ctx->count; i++) points[i] += (uint32_t)ctx->entities[i] % 3 == 0;
}

static void count_in_armor(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) evecs_field(ctx, int32_t, 1)[i]++;
}

GAME_TEST(changed, parallel_systems_write_and_read_changes) {
    static evecs_id ids[9000];
    evecs_spawn_many(world, COUNT(ids), (evecs_value[]){{HEALTH, NULL}, {ARMOR, NULL}}, 2, ids);
    evecs_system(
        world, &(evecs_system_desc){.match = "Health", .run = raise_every_third, .parallel = true});
    evecs_system(world, &(evecs_system_desc){.match = "Changed(Health), Armor",
                                             .run = count_in_armor,
                                             .parallel = true});
    evecs_step(world, 4);
    for (size_t i = 0; i < COUNT(ids); i++)
        expect_eq(number_of(ids[i], ARMOR), (uint32_t)ids[i] % 3 ? 1 : 4);
}

static void take_one_row(evecs_ctx *ctx) {
    evecs_rows rows = {0};
    if (evecs_next_row(ctx, &rows)) note_names(ctx);
    ctx->stop = true;
}

static void take_no_row(evecs_ctx *ctx) {
    ctx->stop = true;
    ctx->count = 0;
}

GAME_TEST(changed, rows_that_a_pass_did_not_get_to_are_still_new) {
    with_name(SPAWN(HEALTH), "a"), with_name(SPAWN(HEALTH), "b");
    evecs_query *query = reader_of("Changed(Health)");
    evecs_query_each(query, take_one_row, NULL);
    expect_log("a");
    expect_pass(query, "b");

    with_name(SPAWN(HEALTH), "c"), with_name(SPAWN(HEALTH), "d");
    evecs_query_each(query, take_no_row, NULL);
    evecs_cursor cursor = {0};
    evecs_query_page(query, &cursor, 3, note_names, NULL);
    expect_log("c");
    expect_pass(query, "d");
}

static void read_the_query(evecs_ctx *ctx) { evecs_query_each(ctx->user, note_names, NULL); }

GAME_TEST(changed, a_dry_run_sees_nothing_for_good) {
    with_name(SPAWN(HEALTH), "a");
    evecs_query *query = reader_of("Changed(Health)");
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Fire", .run = read_the_query, .user = query});
    evecs_fire(world, &(evecs_event){.with = {{FIRE, NULL}}, .dry_run = true});
    expect_log("a");
    expect_pass(query, "a");
}

GAME_TEST(changed, the_worlds_own_entity_is_watched_by_its_tag) {
    with_number(EVECS_WORLD_ENTITY, TEAM, 1);
    evecs_query *query = reader_of("world, Changed(Team)");
    size_t rows = 0;
    for (int32_t i = 0; i < 4; i++) {
        *number_in(EVECS_WORLD_ENTITY, TEAM) = i / 2;
        evecs_query_each(query, count_rows, &rows);
    }
    expect_eq(rows, 2);
}

static void load_bars(void) {
    component_with("Mana", "left: i32");
    evecs_system(world, &(evecs_system_desc){.name = "bars",
                                             .match = "Changed(Health)|Changed(Mana)",
                                             .run = note_names});
}

static void load_broken(void) {
    load_bars();
    evecs_find_component(world, "Missing");
}

GAME_TEST(changed, a_simulation_system_keeps_its_place_across_reloads) {
    with_name(SPAWN(HEALTH), "a");
    evecs_id b = with_name(SPAWN(HEALTH), "b");
    load_mod("ui", load_bars);
    evecs_step(world, 1);
    expect_log("a b");
    *number_in(b, HEALTH) = 1;
    load_mod("ui", load_bars), load_mod("ui", load_bars);
    expect_eq(load_mod("ui", load_broken), EVECS_FAILED);
    forget_errors();
    evecs_step(world, 1);
    expect_log("b");

    evecs_mod_unload(world, "ui");
    evecs_step(world, 1);
    load_mod("ui", load_bars);
    evecs_step(world, 1);
    expect_log("a b");
}

GAME_TEST(changed, mistakes_are_named) {
    static const char *const refused[][2] = {{"!Changed(Health)", "no '!' or '?'"},
                                             {"?Changed(Health)", "no '!' or '?'"},
                                             {"Changed(Health)|Armor", "or none"},
                                             {"Changed(parent.Health)", "of the subject"},
                                             {"parent.Changed(Health)", "of the subject"},
                                             {"Changed(Health(points < 1))", "a term of their own"},
                                             {"Changed(Handle)", "`equal` hook"},
                                             {"Changed(Prefab)", "engine's own"},
                                             {"Changed(Health", "expected ')'"},
                                             {"Chnged(Health)", "Changed(Component)"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        expect_none(reader_of(refused[i][0]), EVECS_SYNTAX, refused[i][1]);
}

static void find_new_owner(evecs_ctx *ctx) {
    evecs_set_link(world, ctx->target, OWNER, evecs_find_entity(world, "heir"));
}

GAME_TEST(changed, a_link_that_is_repointed_as_it_leaves_is_new_even_after_a_rollback) {
    evecs_id lord = SPAWN(), dog = with_name(SPAWN(), "dog");
    with_name(SPAWN(), "heir");
    evecs_set_link(world, dog, OWNER, lord);
    evecs_query *query = reader_of("Changed(Owner)");
    expect_pass(query, "dog");
    LISTEN("leaves", "Leaving, target.Owner", .run = find_new_owner);
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    evecs_despawn(world, lord);
    expect_log("leaves");
    expect_ok(evecs_restore(world, copy));
    expect_pass(query, "dog");
    evecs_copy_free(copy);
}
