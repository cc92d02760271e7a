// The world's own entity in saves.
#include "support.h"

JSON_TEST(world_entity, is_saved_only_with_components) {
    expect(!strstr(saved(), "4294967296"));
    evecs_id boss = SPAWN(HEALTH);
    with_link(with_number(EVECS_WORLD_ENTITY, TEAM, 3), OWNER, boss);
    with_link(boss, WEAPON, EVECS_WORLD_ENTITY);
    const char *before = saved();

    with_number(EVECS_WORLD_ENTITY, ARMOR, 1);
    for (int fresh = 0; fresh < 2; fresh++) {
        if (fresh) new_game();
        expect_ok(evecs_load(world, "world.json"));
        expect_eq(number_of(EVECS_WORLD_ENTITY, TEAM), 3);
        expect(!evecs_has(world, EVECS_WORLD_ENTITY, ARMOR));
        expect_eq(evecs_linked(world, EVECS_WORLD_ENTITY, OWNER), boss);
        expect_eq(evecs_linked(world, boss, WEAPON), EVECS_WORLD_ENTITY);
        expect_eq(count_entities(), 1);
        expect_text(saved(), before);
    }
}

JSON_TEST(world_entity, a_save_cannot_make_it_an_ordinary_one) {
    expect_refused(load_entities("{'id': '4294967296', 'name': 'earth'}"), EVECS_INVALID,
                   "no name or parent");
    expect_refused(load_entities("{'id': '" FIRST "', 'components': {'parent': '4294967296'}}"),
                   EVECS_INVALID, "expected an entity");
    expect_refused(load_entities("{'id': '" FIRST "', 'components': {'evecs:world': {}}}"),
                   EVECS_INVALID, "engine's own use");
}

JSON_TEST(world_entity, tools_call_it_world) {
    evecs_id id;
    expect_ok(evecs_json_to_id(world, parsed("'world'"), "entity", &id));
    expect_eq(id, EVECS_WORLD_ENTITY);
}
