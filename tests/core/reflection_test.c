#include "tests/support/game.h"

static evecs_id declare(const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static const evecs_type *type_of(evecs_id component) {
    expect(component);
    return evecs_component_of(world, component)->type;
}

TEST(reflection, each_scalar_has_its_kind_and_size) {
    const char *names[] = {"bool", "i8",  "i16", "i32", "i64",    "u8",     "u16",
                           "u32",  "u64", "f32", "f64", "entity", "string", "enum(a)"};
    const uint32_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, sizeof(char *), 4};
    for (size_t kind = 0; kind < COUNT(names); kind++) {
        const evecs_type *outer =
            type_of(declare(text_of("C%zu", kind), text_of("v: %s", names[kind])));
        const evecs_type *type = outer->members[0].type;
        expect_eq(type->kind, kind);
        expect_eq(type->size, sizes[kind]);
        expect_eq(type->depth, 0);
        expect_eq(outer->owns_memory, kind == EVECS_STRING);
    }
}

typedef struct Mixed {
    bool flag;
    double weight;
    int16_t grid[2][3];
    int32_t kind;
    Item item;
    EVECS_LIST(const char *) tags;
    uint8_t last;
} Mixed;

GAME_TEST(reflection, a_declaration_is_laid_out_as_c_would) {
    evecs_id id =
        declare("Mixed", "flag: bool, weight: f64, grid: i16[2][3], kind: enum(fire, ice),"
                         "\n\titem: Item, tags: string[], last: u8");
    const size_t offsets[] = {offsetof(Mixed, flag), offsetof(Mixed, weight), offsetof(Mixed, grid),
                              offsetof(Mixed, kind), offsetof(Mixed, item),   offsetof(Mixed, tags),
                              offsetof(Mixed, last)};
    const evecs_type *type = type_of(id);
    expect_eq(type->kind, EVECS_STRUCT);
    expect_eq(type->component, id);
    expect_eq(type->size, sizeof(Mixed));
    expect_eq(type->alignment, _Alignof(Mixed));
    expect_eq(type->count, COUNT(offsets));
    for (size_t i = 0; i < COUNT(offsets); i++) expect_eq(type->members[i].offset, offsets[i]);
    expect_eq(type->members[2].type->count, 2);
    expect_eq(type->members[2].type->item->count, 3);
    expect_text(type->members[3].type->labels[1], "ice");
    expect_eq(type->members[4].type->component, ITEM);
    expect_eq(type->members[5].type->kind, EVECS_LIST_OF);
    expect_eq(EVECS_REFLECT(
                  world, Mixed, EVECS_MEMBER(Mixed, flag, "bool"),
                  EVECS_MEMBER(Mixed, weight, "f64"), EVECS_MEMBER(Mixed, grid, "i16[2][3]"),
                  EVECS_MEMBER(Mixed, kind, "enum(fire,ice)"), EVECS_MEMBER(Mixed, item, "Item"),
                  EVECS_MEMBER(Mixed, tags, "string[]"), EVECS_MEMBER(Mixed, last, "u8")),
              id);
}

GAME_TEST(reflection, a_bad_declaration_is_refused_and_leaves_nothing) {
    evecs_id last = evecs_last_component(world);
    const char *malformed[] = {
        "x",         "x:",         "x i32",        ": i32",          "1x: i32",
        "x: i32 y",  "x: i32[",    "x: i32[-1]",   "x: i32[2",       "x: enum",
        "x: enum()", "x: enum(a,", "x: enum(a b)", "x: i32,, y: i32"};
    for (size_t i = 0; i < COUNT(malformed); i++)
        expect_none(declare("Bad", malformed[i]), EVECS_SYNTAX);
    expect_none(declare("Bad", "x: Itme"), EVECS_UNKNOWN, "Itme", "Item");
    expect_none(declare("Bad", "x: strng"), EVECS_UNKNOWN, "strng", "string");
    expect_none(declare("Bad", "x: Bad[]"), EVECS_UNKNOWN, "Bad");
    expect_eq(evecs_last_component(world), last);
}

GAME_TEST(reflection, a_declaration_that_makes_no_sense_names_the_cause) {
    const char *senseless[][2] = {
        {"twin: i32, twin: i32", "twin"}, {"x: enum(twin, twin)", "twin"}, {"x: Fire", "Fire"},
        {"x: Handle", "Handle"},          {"x: Owner", "Owner"},           {"x: i32[0]", "array"}};
    for (size_t i = 0; i < COUNT(senseless); i++) {
        expect_eq(declare("Bad", senseless[i][0]), 0);
        expect_error(evecs_last_error(world).status, senseless[i][1]);
    }
}

TEST(reflection, members_must_fit_the_struct) {
    const evecs_member_desc wrong_type[] = {{"amount", "i64", 0, 4}, {0}};
    const evecs_member_desc outside[] = {{"amount", "i32", 8, 4}, {0}};
    const evecs_member_desc far_outside[] = {{"amount", "i32", SIZE_MAX - 3, 4}, {0}};
    const evecs_member_desc misaligned[] = {{"amount", "i32", 2, 4}, {0}};
    const evecs_member_desc overlapping[] = {{"total", "i64", 0, 8}, {"amount", "i32", 4, 4}, {0}};
    const evecs_member_desc *all[] = {wrong_type, outside, far_outside, misaligned, overlapping};
    for (size_t i = 0; i < COUNT(all); i++)
        expect_none(evecs_struct(world, "Bad", 8, 8, all[i]), EVECS_LAYOUT, "amount");
    evecs_component_desc wrong_size = {.name = "Bad", .size = 8, .declaration = "amount: i32"};
    expect_none(evecs_component(world, &wrong_size), EVECS_LAYOUT, "Bad");
}

static Loot *loot_of(evecs_id entity) { return evecs_get(world, entity, LOOT); }
static const char *chat_of(evecs_id entity) {
    return ((Chat *)evecs_get(world, entity, CHAT))->text;
}

GAME_TEST(reflection, set_copies_strings_and_lists_deeply) {
    char name[] = "sword";
    Item items[] = {{name, 2}, {"coin", 30}};
    evecs_id chest = SPAWN();
    expect_ok(evecs_set(world, chest, LOOT, &(Loot){{items, 2, 0}}));
    name[0] = 'X';
    items[1].count = 0;
    expect_eq(loot_of(chest)->drops.count, 2);
    expect_text(loot_of(chest)->drops.items[0].name, "sword");
    expect_eq(loot_of(chest)->drops.items[1].count, 30);
}

GAME_TEST(reflection, a_value_may_be_set_from_itself) {
    evecs_id chest = SPAWN(LOOT, CHAT);
    expect_ok(evecs_append(world, chest, LOOT, "drops", &(Item){"coin", 3}));
    for (int i = 0; i < 100; i++)
        expect_ok(evecs_append(world, chest, LOOT, "drops", &loot_of(chest)->drops.items[i]));
    expect_ok(evecs_set(world, chest, LOOT, loot_of(chest)));
    expect_ok(evecs_set_member(world, chest, LOOT, "drops", &loot_of(chest)->drops));
    expect_eq(loot_of(chest)->drops.count, 101);
    expect_text(loot_of(chest)->drops.items[100].name, "coin");
    expect_ok(evecs_set_string(world, chest, CHAT, "text", "well hello"));
    expect_ok(evecs_set_string(world, chest, CHAT, "text", chat_of(chest) + 5));
    expect_text(chat_of(chest), "hello");
}

GAME_TEST(reflection, a_path_reaches_members_of_list_items) {
    evecs_id chest = SPAWN(LOOT);
    expect_ok(evecs_resize(world, chest, LOOT, "drops", 3));
    expect_ok(evecs_set_string(world, chest, LOOT, "drops[2].name", "gem"));
    expect_ok(evecs_set_member(world, chest, LOOT, "drops[2].count", &(int32_t){7}));
    expect_ok(evecs_set_member(world, chest, LOOT, "drops[0]", &(Item){"rope", 4}));
    const Item *items = loot_of(chest)->drops.items;
    expect_text(items[0].name, "rope");
    expect_eq(items[1].count, 1);
    expect_text(items[2].name, "gem");
    expect_eq(items[2].count, 7);
}

GAME_TEST(reflection, items_that_a_list_regains_are_defaults) {
    evecs_id chest = SPAWN(LOOT);
    expect_ok(evecs_append(world, chest, LOOT, "drops", &(Item){"gem", 7}));
    expect_ok(evecs_resize(world, chest, LOOT, "drops", 0));
    expect_ok(evecs_resize(world, chest, LOOT, "drops", 1));
    expect_ok(evecs_append(world, chest, LOOT, "drops", NULL));
    for (int i = 0; i < 2; i++) {
        const Item *item = &loot_of(chest)->drops.items[i];
        expect(!item->name || !item->name[0]);
        expect_eq(item->count, 1);
    }
}

TEST(reflection, lists_and_arrays_nest) {
    typedef struct Table {
        EVECS_LIST(evecs_list) rows[2];
    } Table;
    evecs_id table = declare("Table", "rows: string[2][][]"), entity = SPAWN(table), copy = SPAWN();
    expect_ok(evecs_resize(world, entity, table, "rows[1]", 2));
    expect_ok(evecs_append(world, entity, table, "rows[1][1]", &(const char *){"cell"}));
    expect_ok(evecs_set(world, copy, table, evecs_get(world, entity, table)));
    expect_ok(evecs_despawn(world, entity));
    const Table *value = evecs_get(world, copy, table);
    expect_eq(value->rows[0].count, 0);
    expect_text(((const char **)value->rows[1].items[1].items)[0], "cell");
}

GAME_TEST(reflection, strings_and_lists_have_any_length) {
    evecs_id entity = SPAWN(CHAT, LOOT);
    expect_ok(evecs_set_string(world, entity, CHAT, "text", repeated("0123456789abcdef", 200000)));
    expect_eq(strlen(chat_of(entity)), 3200000);
    for (int32_t i = 0; i < 200000; i++)
        expect_ok(evecs_append(world, entity, LOOT, "drops", &(Item){"coin", i}));
    expect_eq(loot_of(entity)->drops.items[199999].count, 199999);
}

GAME_TEST(reflection, a_bad_member_path_changes_nothing) {
    evecs_id chest = SPAWN(LOOT);
    expect_ok(evecs_append(world, chest, LOOT, "drops", &(Item){"gem", 7}));
    expect_refused(evecs_set_string(world, chest, LOOT, "drops[0].nmae", "x"), EVECS_UNKNOWN,
                   "nmae", "name");
    const char *paths[] = {"drops[1].name",
                           "drops[4294967296].name",
                           "drops[18446744073709551616].name",
                           "drops[-1].name",
                           "drops[0",
                           "drops[].name",
                           "drops.name",
                           "drops[0].",
                           "drops[0].count",
                           "drops[0]",
                           "drops[0].name[0]",
                           "drops[0]name",
                           "",
                           NULL};
    for (size_t i = 0; i < COUNT(paths); i++) {
        evecs_status status = evecs_set_string(world, chest, LOOT, paths[i], "x");
        expect(status != EVECS_OK);
        expect_error(status);
    }
    expect_eq(loot_of(chest)->drops.count, 1);
    expect_text(loot_of(chest)->drops.items[0].name, "gem");
}

GAME_TEST(reflection, member_edits_need_the_component_and_the_right_kind) {
    evecs_id entity = SPAWN(CHAT, HANDLE, FIRE);
    expect_refused(evecs_resize(world, despawned_entity(), LOOT, "drops", 1), EVECS_STALE);
    expect_refused(evecs_resize(world, entity, LOOT, "drops", 1), EVECS_INVALID, "Loot");
    expect_refused(evecs_resize(world, entity, CHAT, "text", 1), EVECS_INVALID, "text");
    expect_refused(evecs_append(world, entity, CHAT, "text", "x"), EVECS_INVALID, "text");
    expect_refused(evecs_set_string(world, entity, HANDLE, "cell", "x"), EVECS_INVALID, "Handle");
    expect_refused(evecs_set_string(world, entity, FIRE, "heat", "x"), EVECS_INVALID, "Fire");
    expect(!evecs_has(world, entity, LOOT));
}

GAME_TEST(reflection, a_list_count_must_fit_32_bits) {
    evecs_id chest = SPAWN(LOOT);
    expect_refused(evecs_resize(world, chest, LOOT, "drops", SIZE_MAX / 2 + 2), EVECS_LIMIT);
    expect_eq(loot_of(chest)->drops.count, 0);
}
