#include "tests/support/game.h"

GAME_TEST(entities, components_keep_their_values_as_others_come_and_go) {
    evecs_id all[100];
    for (int32_t i = 0; i < 100; i++) all[i] = with_number(SPAWN(), HEALTH, i);
    for (int32_t i = 0; i < 100; i += 2) with_number(all[i], ARMOR, -i);
    for (int32_t i = 0; i < 100; i += 3) expect_ok(evecs_add(world, all[i], FIRE));
    for (int32_t i = 0; i < 100; i += 4) expect_ok(evecs_remove(world, all[i], ARMOR));
    for (int32_t i = 0; i < 100; i += 5) expect_ok(evecs_despawn(world, all[i]));
    for (int32_t i = 0; i < 100; i++) {
        expect_eq(evecs_alive(world, all[i]), i % 5 != 0);
        if (i % 5 == 0) continue;
        expect_eq(number_of(all[i], HEALTH), i);
        expect_eq(evecs_has(world, all[i], FIRE), i % 3 == 0);
        expect_eq(evecs_has(world, all[i], ARMOR), i % 4 == 2);
        if (i % 4 == 2) expect_eq(number_of(all[i], ARMOR), -i);
    }
    expect_eq(count_entities(), 80);
}

GAME_TEST(entities, components_whose_ids_share_their_low_bits_are_told_from_all_others) {
    for (int i = 0; evecs_last_component(world) < 192; i++) evecs_tag(world, text_of("Tag%d", i));
    evecs_id entity = SPAWN(64, 128);
    expect(evecs_has(world, entity, 64) && evecs_has(world, entity, 128));
    expect(!evecs_has(world, entity, 192));
    expect_none(evecs_has(world, entity, 0), EVECS_INVALID);
}

GAME_TEST(entities, adding_what_it_has_or_removing_what_it_lacks_does_nothing) {
    evecs_id entity = with_number(SPAWN(), HEALTH, 7);
    expect_ok(evecs_add(world, entity, HEALTH));
    expect_ok(evecs_remove(world, entity, ARMOR));
    expect_eq(number_of(entity, HEALTH), 7);
    expect_eq(evecs_components_of(world, entity, NULL, 0), 1);
}

GAME_TEST(entities, missing_data_is_the_default_value) {
    evecs_id entity = SPAWN(ITEM, FIRE);
    Item *item = evecs_get(world, entity, ITEM);
    expect_eq(item->count, 1);
    item->count = 9;
    expect_ok(evecs_set(world, entity, ITEM, NULL));
    expect_eq(((Item *)evecs_get(world, entity, ITEM))->count, 1);
    expect_eq(evecs_get(world, entity, FIRE), NULL);
}

GAME_TEST(entities, a_stale_id_never_names_another_entity) {
    evecs_id stale = despawned_entity();
    for (int i = 0; i < 70000; i++) expect(despawned_entity() != stale);
    evecs_id heir = with_number(SPAWN(), HEALTH, 7);
    expect(!evecs_alive(world, stale) && !evecs_has(world, stale, HEALTH));
    expect_eq(evecs_get(world, stale, HEALTH), NULL);
    expect_eq(evecs_components_of(world, stale, NULL, 0), 0);
    expect_refused(evecs_add(world, stale, FIRE), EVECS_STALE);
    expect_refused(evecs_remove(world, stale, HEALTH), EVECS_STALE);
    expect_refused(evecs_set(world, stale, HEALTH, NULL), EVECS_STALE);
    expect_refused(evecs_set_name(world, stale, "ghost"), EVECS_STALE);
    expect_refused(evecs_set_link(world, stale, OWNER, heir), EVECS_STALE);
    expect_refused(evecs_despawn(world, stale), EVECS_STALE);
    expect_refused(evecs_despawn_later(world, stale), EVECS_STALE);
    expect_eq(number_of(heir, HEALTH), 7);
    expect_eq(evecs_components_of(world, heir, NULL, 0), 1);
}

GAME_TEST(entities, an_id_that_was_never_given_out_is_no_entity) {
    evecs_id real = SPAWN(HEALTH), gone = despawned_entity();
    for (int bit = -2; bit < 128; bit++) {
        evecs_id wild = bit == -2   ? 0
                        : bit == -1 ? UINT64_MAX
                                    : (bit < 64 ? real : gone) ^ (1ULL << bit % 64);
        if (wild == real || wild == EVECS_WORLD_ENTITY) continue;
        expect(!evecs_has(world, wild, HEALTH) && !evecs_get(world, wild, HEALTH));
        evecs_status status = evecs_add(world, wild, FIRE);
        expect(status == EVECS_STALE || status == EVECS_INVALID);
        expect_error(status);
    }
    expect_eq(count_matches("Fire"), 0);
}

GAME_TEST(entities, only_a_users_component_can_be_added) {
    evecs_id entity = SPAWN();
    const evecs_id wrong[] = {0,
                              entity,
                              evecs_last_component(world) + 1,
                              EVECS_PREFAB,
                              EVECS_SPAWNED,
                              FIRE + (1ULL << 32)};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        expect_refused(evecs_add(world, entity, wrong[i]), EVECS_INVALID);
        expect_refused(evecs_set(world, entity, wrong[i], NULL), EVECS_INVALID);
    }
    expect_none(evecs_has(world, entity, entity), EVECS_INVALID);
    expect_none(evecs_get(world, entity, FIRE + (1ULL << 32)), EVECS_INVALID);
    expect_refused(evecs_remove(world, entity, entity), EVECS_INVALID);
    expect_eq(evecs_components_of(world, entity, NULL, 0), 0);
}

static void note_event_range(evecs_ctx *ctx) { *(evecs_id *)ctx->user = ctx->event; }

GAME_TEST(entities, each_kind_of_id_has_its_own_range) {
    evecs_id event = 0;
    LISTEN("keep", "", .run = note_event_range, .user = &event);
    hit(0, 0);
    expect_eq(evecs_range_of(0), EVECS_NO_ID);
    expect_eq(evecs_range_of(DAMAGE), EVECS_COMPONENT_ID);
    expect_eq(evecs_range_of(despawned_entity()), EVECS_ENTITY_ID);
    expect_eq(evecs_range_of(SPAWN()), EVECS_ENTITY_ID);
    expect_eq(evecs_range_of(evecs_prefab(world, "Orc")), EVECS_PREFAB_ID);
    expect_eq(evecs_range_of(event), EVECS_EVENT_ID);
}

GAME_TEST(entities, components_are_listed_up_to_the_capacity) {
    evecs_id entity = SPAWN(FIRE, HEALTH, ARMOR), listed[4] = {0};
    expect_eq(evecs_components_of(world, entity, listed, 2), 3);
    expect_eq(listed[2], 0);
    expect_eq(evecs_components_of(world, entity, listed, 4), 3);
    expect_eq(1 << listed[0] | 1 << listed[1] | 1 << listed[2],
              1 << FIRE | 1 << HEALTH | 1 << ARMOR);
}

GAME_TEST(entities, spawn_with_copies_its_values) {
    evecs_id owner = SPAWN();
    int32_t points = 7;
    evecs_value values[] = {{FIRE, NULL}, {OWNER, &owner}, {HEALTH, &points}, {ITEM, NULL}};
    evecs_id entity = evecs_spawn_with(world, values, COUNT(values));
    points = 0;
    expect_eq(number_of(entity, HEALTH), 7);
    expect_eq(((Item *)evecs_get(world, entity, ITEM))->count, 1);
    expect(evecs_has(world, entity, FIRE));
    expect_eq(evecs_holders(world, owner, OWNER, NULL, 0), 1);
}

GAME_TEST(entities, a_value_may_come_from_a_table_that_the_call_grows) {
    evecs_id last = with_number(SPAWN(), HEALTH, 7), armored = with_number(SPAWN(FIRE), ARMOR, 3);
    for (int i = 0; i < 300; i++) {
        last = evecs_spawn_with(world, &(evecs_value){HEALTH, evecs_get(world, last, HEALTH)}, 1);
        evecs_id next = SPAWN(FIRE);
        expect_ok(evecs_set(world, next, ARMOR, evecs_get(world, armored, ARMOR)));
        armored = next;
    }
    expect_ok(evecs_set(world, last, TEAM, evecs_get(world, last, HEALTH)));
    expect_eq(number_of(last, TEAM), 7);
    expect_eq(number_of(armored, ARMOR), 3);
}

GAME_TEST(entities, spawn_many_takes_an_array_per_component) {
    enum { MANY = 5000 };
    static int32_t points[MANY];
    static evecs_id ids[MANY], parents[MANY];
    evecs_id two[] = {SPAWN(), SPAWN()};
    for (int32_t i = 0; i < MANY; i++) points[i] = i, parents[i] = two[i % 2];
    despawned_entity();
    evecs_value values[] = {{HEALTH, points}, {FIRE, NULL}, {ITEM, NULL}, {EVECS_PARENT, parents}};
    expect_ok(evecs_spawn_many(world, MANY, values, COUNT(values), ids));
    expect_ok(evecs_spawn_many(world, 0, values, COUNT(values), NULL));
    for (int32_t i = 0; i < MANY; i++) {
        expect_eq(number_of(ids[i], HEALTH), i);
        expect_eq(((Item *)evecs_get(world, ids[i], ITEM))->count, 1);
    }
    expect_eq(count_matches("Health, Fire"), MANY);
    expect_ok(evecs_despawn(world, two[0]));
    expect_eq(count_matches("Health, Fire"), MANY / 2);
}

GAME_TEST(entities, a_refused_spawn_makes_nothing) {
    evecs_id owners[] = {SPAWN(), despawned_entity()};
    Handle handles[] = {{&(int32_t){1}}, {&(int32_t){2}}};
    evecs_value stale[] = {{HANDLE, handles}, {OWNER, owners}};
    evecs_value twice[] = {{HANDLE, handles}, {HANDLE, handles}};
    expect_refused(evecs_spawn_many(world, 2, stale, 2, NULL), EVECS_STALE);
    expect_none(evecs_spawn_with(world, twice, 2), EVECS_INVALID, "Handle");
    expect_none(evecs_spawn_with(world, &(evecs_value){9999, NULL}, 1), EVECS_INVALID);
    expect_none(evecs_spawn_with(world, &(evecs_value){EVECS_PREFAB, NULL}, 1), EVECS_INVALID);
    expect_eq(count_entities(), 1);
    expect_eq(live_handles, 0);
    expect_eq(evecs_holders(world, owners[0], OWNER, NULL, 0), 0);
}

GAME_TEST(entities, each_copy_of_a_hooked_value_is_dropped_once) {
    Handle mine = {&(int32_t){7}};
    evecs_id a = SPAWN(), b = evecs_spawn_with(world, &(evecs_value){HANDLE, &mine}, 1);
    expect_ok(evecs_set(world, a, HANDLE, &mine));
    expect_ok(evecs_set(world, a, HANDLE, &mine));
    expect_ok(evecs_set(world, a, HANDLE, evecs_get(world, a, HANDLE)));
    expect_ok(evecs_add(world, a, FIRE));
    expect_eq(live_handles, 2);
    expect_eq(*((Handle *)evecs_get(world, a, HANDLE))->cell, 7);
    expect_ok(evecs_remove(world, a, HANDLE));
    expect_eq(live_handles, 1);
    expect_ok(evecs_despawn(world, b));
    expect_eq(live_handles, 0);
    expect_ok(evecs_set(world, a, HANDLE, &mine));
}

static void check_alignment(evecs_ctx *ctx) {
    evecs_id odd = evecs_struct(world, "Odd", 3, 1, NULL),
             wide = evecs_struct(world, "Wide", 48, 16, NULL);
    for (int i = 0; i < 20; i++)
        expect_eq((uintptr_t)evecs_get(world, SPAWN(odd, wide), wide) % 16, 0);
    if (!ctx || !ctx->event) return;
    expect_ok(evecs_add(world, ctx->event, odd));
    expect_ok(evecs_add(world, ctx->event, wide));
    expect_eq((uintptr_t)evecs_get(world, ctx->event, wide) % 16, 0);
}

TEST(entities, values_are_aligned_wherever_they_are_kept) {
    check_alignment(NULL);
    in_query(check_alignment);
    in_listener(check_alignment);
}

GAME_TEST(entities, a_name_is_unique_and_goes_with_its_entity) {
    evecs_id hero = with_name(SPAWN(), "hero"), other = with_name(SPAWN(), "other");
    evecs_prefab(world, "Orc");
    expect_eq(evecs_lookup(world, "hero"), hero);
    with_name(hero, evecs_name(world, hero));
    expect_refused(evecs_set_name(world, other, "hero"), EVECS_TAKEN, "hero");
    expect_none(evecs_tag(world, "Orc"), EVECS_TAKEN, "Orc");
    expect_refused(evecs_set_name(world, other, ""), EVECS_INVALID);
    expect_text(evecs_name(world, other), "other");
    expect_ok(evecs_despawn(world, hero));
    expect_eq(evecs_lookup(world, "hero"), 0);
    expect_text(evecs_name(world, hero), NULL);
    with_name(other, "hero");
    expect_eq(evecs_lookup(world, "other"), 0);
    with_name(other, NULL);
    expect_eq(evecs_lookup(world, "hero"), 0);
    expect_text(evecs_name(world, other), NULL);
}

GAME_TEST(entities, the_order_of_adding_makes_no_new_archetype) {
    SPAWN(FIRE, ICE);
    SPAWN(ICE);
    size_t archetypes = evecs_stats_of(world).archetypes;
    SPAWN(ICE, FIRE);
    expect_eq(evecs_stats_of(world).archetypes, archetypes);
}

TEST(entities, one_entity_can_have_hundreds_of_components) {
    evecs_id entity = SPAWN(), first = evecs_last_component(world) + 1;
    for (int32_t i = 0; i < 300; i++)
        with_number(entity, evecs_struct(world, text_of("C%d", i), 4, 4, NULL), i);
    for (int32_t i = 0; i < 300; i++) expect_eq(number_of(entity, first + (evecs_id)i), i);
}
