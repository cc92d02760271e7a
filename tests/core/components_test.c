#include "tests/support/game.h"

#define REGISTER(...) evecs_component(world, &(evecs_component_desc){__VA_ARGS__})

static void copy_nothing(void *to, const void *from, void *user) {
    (void)to, (void)from, (void)user;
}
static void drop_nothing(void *value, void *user) { (void)value, (void)user; }

TEST(components, built_in_ones_have_their_names_and_policies) {
    const char *names[] = {"source", "target", "parent", "Prefab", "Spawned", "Despawning"};
    for (evecs_id id = EVECS_SOURCE; id <= EVECS_DESPAWNING; id++) {
        expect_eq(evecs_lookup(world, names[id - 1]), id);
        expect_text(evecs_name(world, id), names[id - 1]);
        expect_eq(evecs_component_of(world, id)->link, id <= EVECS_PARENT);
        expect_eq(evecs_component_of(world, id)->lifecycle, id >= EVECS_SPAWNED);
    }
    expect_eq(evecs_component_of(world, EVECS_PARENT)->cleanup, EVECS_DESPAWN_HOLDER);
    expect_eq(evecs_component_of(world, EVECS_TARGET)->cleanup, EVECS_REMOVE_LINK);
    expect_eq(evecs_component_of(world, EVECS_TARGET)->type->kind, EVECS_ENTITY);
}

TEST(components, info_describes_the_registration) {
    evecs_id id = REGISTER(.name = "Blob", .size = 24, .alignment = 4, .transient = true);
    const evecs_component_info *info = evecs_component_of(world, id);
    for (int i = 0; i < 1000; i++) evecs_tag(world, text_of("Tag%d", i));
    expect_eq(info->id, id);
    expect_text(info->name, "Blob");
    expect_text(info->mod, "host");
    expect_eq(info->size, 24);
    expect_eq(info->alignment, 4);
    expect(info->transient && !info->link && !info->has_hooks && !info->type);
    expect(memcmp(info->default_value, (char[24]){0}, 24) == 0);
    expect_eq(evecs_component_of(world, evecs_lookup(world, "Tag0"))->default_value, NULL);
}

TEST(components, only_component_ids_have_info) {
    evecs_id last = evecs_tag(world, "Last");
    expect_eq(evecs_last_component(world), last);
    const evecs_id others[] = {0, last + 1, SPAWN(), evecs_prefab(world, "Orc"), UINT64_MAX};
    for (size_t i = 0; i < COUNT(others); i++)
        expect_eq(evecs_component_of(world, others[i]), NULL);
}

TEST(components, alignment_defaults_to_the_largest_that_the_size_allows) {
    const size_t sizes[][2] = {{1, 1}, {3, 1}, {6, 2}, {12, 4}, {24, 8}, {48, 16}, {128, 64}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        evecs_id id = REGISTER(.name = text_of("C%zu", i), .size = sizes[i][0]);
        expect_eq(evecs_component_of(world, id)->alignment, sizes[i][1]);
    }
}

GAME_TEST(components, the_same_name_and_layout_give_the_same_id) {
    evecs_id last = evecs_last_component(world);
    expect_eq(EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32")), DAMAGE);
    expect_eq(REGISTER(.name = "Damage", .declaration = " amount : i32 "), DAMAGE);
    expect_eq(EVECS_COMPONENT(world, Damage), DAMAGE);
    expect_eq(evecs_tag(world, "Fire"), FIRE);
    expect_eq(evecs_link(world, "Owner", EVECS_REMOVE_LINK), OWNER);
    expect_eq(evecs_last_component(world), last);
    expect_eq(evecs_component_of(world, DAMAGE)->type->count, 1);
}

TEST(components, members_agree_with_an_earlier_registration_without_any) {
    evecs_id id = EVECS_COMPONENT(world, Damage);
    expect_eq(REGISTER(.name = "Damage", .declaration = "amount: i32"), id);
}

GAME_TEST(components, another_layout_is_refused_by_name) {
    const evecs_component_desc others[] = {
        {.name = "Damage", .size = 8},
        {.name = "Damage"},
        {.name = "Damage", .declaration = "amount: f32"},
        {.name = "Damage", .declaration = "points: i32"},
        {.name = "Damage", .declaration = "amount: i32, kind: i32"},
        {.name = "Fire", .size = 4},
        {.name = "Owner", .size = 8},
    };
    for (size_t i = 0; i < COUNT(others); i++)
        expect_none(evecs_component(world, &others[i]), EVECS_LAYOUT, others[i].name);
    expect_none(evecs_link(world, "Owner", EVECS_DESPAWN_HOLDER), EVECS_LAYOUT, "Owner");
    expect_none(evecs_link(world, "Handle", EVECS_REMOVE_LINK), EVECS_LAYOUT, "Handle");
    expect_text(evecs_component_of(world, DAMAGE)->type->members[0].name, "amount");
}

TEST(components, other_enum_labels_are_another_layout) {
    expect(REGISTER(.name = "Spell", .declaration = "kind: enum(fire, ice)"));
    expect_none(REGISTER(.name = "Spell", .declaration = "kind: enum(ice, fire)"), EVECS_LAYOUT);
}

TEST(components, a_name_must_be_an_identifier) {
    evecs_id last = evecs_last_component(world);
    const char *names[] = {
        NULL, "", "1st", "a b", "a.b", "a:", ":b", "a:b:c", "a,b", "Added(a)", "caf\xe9"};
    for (size_t i = 0; i < COUNT(names); i++)
        expect_none(evecs_tag(world, names[i]), EVECS_INVALID);
    expect_eq(evecs_last_component(world), last);
    expect(evecs_tag(world, "_x9") && evecs_tag(world, "caf\xc3\xa9"));
}

TEST(components, an_unsound_description_is_refused) {
    const evecs_component_desc unsound[] = {
        {.name = "Bad", .size = 12, .alignment = 3},
        {.name = "Bad", .size = 12, .alignment = 8},
        {.name = "Bad", .size = 8, .copy = copy_nothing},
        {.name = "Bad", .size = 8, .drop = drop_nothing},
        {.name = "Bad", .declaration = "a: string", .copy = copy_nothing, .drop = drop_nothing},
        {.name = "Bad", .declaration = "a: i32[]", .copy = copy_nothing, .drop = drop_nothing},
    };
    for (size_t i = 0; i < COUNT(unsound); i++) {
        expect_eq(evecs_component(world, &unsound[i]), 0);
        evecs_status status = evecs_last_error(world).status;
        expect(status == EVECS_INVALID || status == EVECS_LAYOUT);
        expect_error(status, "Bad");
    }
    expect_none(evecs_component(world, NULL), EVECS_INVALID);
    expect_none(evecs_link(world, "Bad", (evecs_cleanup)7), EVECS_INVALID);
    expect_eq(evecs_lookup(world, "Bad"), 0);
}

TEST(components, the_name_and_default_value_are_copied) {
    char name[] = "Greeting", text[] = "hello";
    Chat value = {text};
    evecs_id id = REGISTER(.name = name, .declaration = "text: string", .default_value = &value);
    name[0] = text[0] = 'X';
    value.text = NULL;
    expect_text(evecs_name(world, id), "Greeting");
    expect_text(((Chat *)evecs_get(world, SPAWN(id), id))->text, "hello");
}

TEST(components, registering_and_firing_shift_no_entity_id) {
    evecs_id first = SPAWN(), second = SPAWN();
    open_game(NULL);
    expect_eq(SPAWN(), first);
    evecs_prefab(world, "Orc");
    LISTEN("any", "");
    hit(first, first);
    expect_eq(SPAWN(), second);
}

GAME_TEST(components, a_miss_suggests_the_nearest_name) {
    expect_eq(evecs_find_component(world, "Damage"), DAMAGE);
    expect_none(evecs_find_component(world, "Damge"), EVECS_UNKNOWN, "Damge", "Damage");
    expect_none(evecs_find_component(world, "health"), EVECS_UNKNOWN, "Health");
    with_name(SPAWN(), "hero");
    expect_none(evecs_find_component(world, "hero"), EVECS_UNKNOWN, "hero");
    expect_eq(evecs_lookup(world, "Damge"), 0);
}

TEST(components, the_nearest_name_must_be_near) {
    const char *names[] = {"Health", "Armor", "Position"};
    expect_text(evecs_nearest_name("Armour", names, 3), "Armor");
    expect_text(evecs_nearest_name("Postiion", names, 3), "Position");
    expect_text(evecs_nearest_name("Velocity", names, 3), NULL);
    expect_text(evecs_nearest_name("Armor", names, 0), NULL);
    expect_text(evecs_nearest_name(repeated("Armor", 10000), names, 3), NULL);
}

static bool name_the_item(const evecs_type *type, void *value, void *user) {
    Item *item = (Item *)(void *)((char *)value + type->members[1].offset);
    expect_eq(item->count, 1);
    item->name = user;
    return user;
}

GAME_TEST(components, a_default_starts_from_nested_ones_and_can_be_made_from_the_layout) {
    const char *members = "price: i64, item: Item";
    expect_eq(REGISTER(.name = "Offer", .declaration = members, .make_default = name_the_item), 0);
    expect_eq(evecs_lookup(world, "Offer"), 0);
    char name[] = "rope";
    evecs_id offer = REGISTER(.name = "Offer", .declaration = members,
                              .make_default = name_the_item, .user = name);
    name[0] = 'X';
    const Item *item = (Item *)((int64_t *)evecs_get(world, SPAWN(offer), offer) + 1);
    expect_text(item->name, "rope");
    expect_eq(item->count, 1);
}
