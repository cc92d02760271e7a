// Each limit, at it and just past it. The limit on nested fires is in the nesting tests.
#include "tests/support/game.h"
#include <evecs/containers.h>

#define REGISTER(...) evecs_component(world, &(evecs_component_desc){__VA_ARGS__})

// "<before>0<after><between><before>1<after>..."
static const char *numbered(const char *before, const char *after, const char *between, int count) {
    char *built = NULL;
    for (int i = 0; i < count; i++)
        evecs_printf(&built, "%s%s%d%s", i ? between : "", before, i, after);
    const char *text = text_of("%s", built);
    arrfree(built);
    return text;
}

static void expect_pattern_refused(const char *match, int limit) {
    const char *number = text_of("%d", limit);
    expect_none(evecs_query_new(world, &(evecs_query_desc){.match = match}), EVECS_LIMIT, number);
    expect_none(LISTEN("past", match), EVECS_LIMIT, number);
    expect_none(SYSTEM("past", match), EVECS_LIMIT, number);
}

TEST(limits, alignment) {
    expect(REGISTER(.name = "At", .size = 64, .alignment = EVECS_MAX_ALIGNMENT));
    expect_none(REGISTER(.name = "Past", .size = 128, .alignment = 128), EVECS_LIMIT, "Past", "64");
}

TEST(limits, size) {
    evecs_id at = REGISTER(.name = "At", .size = EVECS_MAX_SIZE);
    expect_eq(((char *)evecs_get(world, SPAWN(at), at))[EVECS_MAX_SIZE - 1], 0);
    expect_ok(evecs_fire(world, &(evecs_event){.with = {{at, NULL}}}).status);
    expect_ok(evecs_send(world, at, NULL));
    expect(REGISTER(.name = "Declared", .declaration = "bytes: u8[1048576]"));
    expect_none(REGISTER(.name = "Past", .size = EVECS_MAX_SIZE + 1), EVECS_LIMIT);
    expect_none(REGISTER(.name = "Past", .size = SIZE_MAX / 2 + 5), EVECS_LIMIT);
    const char *past[] = {
        "a: u8[1048577]",    "a: u8[1048576], b: u8",       "a: u64[65536][65536]",
        "a: u8[4294967297]", "a: u8[18446744073709551617]", "a: u8[][1048577]"};
    for (size_t i = 0; i < COUNT(past); i++)
        expect_none(REGISTER(.name = "Past", .declaration = past[i]), EVECS_LIMIT);
}

TEST(limits, names) {
    evecs_id tag = evecs_tag(world, repeated("t", EVECS_MAX_NAME)), entity = SPAWN(tag);
    expect_eq(count_matches(repeated("t", EVECS_MAX_NAME)), 1);
    expect(LISTEN(repeated("l", EVECS_MAX_NAME), text_of("Removing(%s)", evecs_name(world, tag))));
    expect(evecs_prefab(world, repeated("p", EVECS_MAX_NAME)));
    expect_ok(load_mod(repeated("m", EVECS_MAX_NAME), NULL));
    with_name(entity, repeated("e", EVECS_MAX_NAME));
    const char *past = repeated("x", EVECS_MAX_NAME + 1);
    expect_none(evecs_tag(world, past), EVECS_LIMIT, "255");
    expect_none(evecs_prefab(world, past), EVECS_LIMIT);
    expect_none(LISTEN(past, ""), EVECS_LIMIT);
    expect_none(REGISTER(.name = "Past", .declaration = text_of("%s: i32", past)), EVECS_LIMIT);
    expect_refused(load_mod(past, NULL), EVECS_LIMIT);
    expect_refused(evecs_set_name(world, entity, past), EVECS_LIMIT);
    expect_eq(evecs_name(world, entity)[0], 'e');
}

TEST(limits, members_and_labels) {
    expect(
        REGISTER(.name = "Members", .declaration = numbered("m", ": u8", ", ", EVECS_MAX_MEMBERS)));
    expect_none(
        REGISTER(.name = "Past", .declaration = numbered("m", ": u8", ", ", EVECS_MAX_MEMBERS + 1)),
        EVECS_LIMIT, "1024");
    const char *labels = numbered("l", "", ", ", EVECS_MAX_MEMBERS);
    expect(REGISTER(.name = "Labels", .declaration = text_of("kind: enum(%s)", labels)));
    expect_none(REGISTER(.name = "Past", .declaration = text_of("kind: enum(%s, more)", labels)),
                EVECS_LIMIT, "1024");
}

TEST(limits, type_depth) {
    expect(REGISTER(.name = "D1", .declaration = "inner: u8"));
    for (int depth = 2; depth <= EVECS_MAX_TYPE_DEPTH; depth++)
        expect(REGISTER(.name = text_of("D%d", depth),
                        .declaration = text_of("inner: D%d", depth - 1)));
    expect_none(REGISTER(.name = "Past", .declaration = "inner: D16"), EVECS_LIMIT, "16");
    expect(REGISTER(.name = "Lists", .declaration = text_of("a: u8%s", repeated("[]", 15))));
    const size_t past[] = {16, 100000};
    for (size_t i = 0; i < COUNT(past); i++)
        expect_none(
            REGISTER(.name = "Past", .declaration = text_of("a: u8%s", repeated("[]", past[i]))),
            EVECS_LIMIT);
}

TEST(limits, components) {
    while (evecs_last_component(world) < EVECS_MAX_COMPONENTS)
        expect(evecs_tag(world,
                         text_of("T%llu", (unsigned long long)evecs_last_component(world) + 1)));
    expect_none(evecs_tag(world, "Past"), EVECS_LIMIT, "60000");
    expect_eq(evecs_tag(world, "T60000"), EVECS_MAX_COMPONENTS);
    LISTEN("last", "target.T60000");
    evecs_fire(world, &(evecs_event){.target = SPAWN(EVECS_MAX_COMPONENTS)});
    expect_log("last");
}

TEST(limits, entities) {
    SPAWN();
    expect_refused(evecs_spawn_many(world, EVECS_MAX_ENTITIES, NULL, 0, NULL), EVECS_LIMIT);
    expect_refused(evecs_spawn_many(world, SIZE_MAX, NULL, 0, NULL), EVECS_LIMIT);
    expect_eq(count_entities(), 1);
}

TEST(limits, terms) {
    evecs_id entity = SPAWN();
    for (int i = 0; i <= EVECS_MAX_TERMS; i++)
        with_number(entity, REGISTER(.name = text_of("C%d", i), .size = 4), i);
    SYSTEM("at", numbered("C", "", ", ", EVECS_MAX_TERMS), .run = note_last_number);
    LISTEN("hears", numbered("target.C", "", ", ", EVECS_MAX_TERMS), .run = note_last_number);
    evecs_step(world, 1);
    evecs_fire(world, &(evecs_event){.target = entity});
    expect_log("at 31 hears 31");
    expect_pattern_refused(numbered("C", "", ", ", EVECS_MAX_TERMS + 1), EVECS_MAX_TERMS);
}

TEST(limits, alternatives) {
    for (int i = 0; i <= EVECS_MAX_ALTERNATIVES; i++) evecs_tag(world, text_of("T%d", i));
    SPAWN(evecs_lookup(world, "T15"));
    expect_eq(count_matches(numbered("T", "", "|", EVECS_MAX_ALTERNATIVES)), 1);
    expect_pattern_refused(numbered("T", "", "|", EVECS_MAX_ALTERNATIVES + 1),
                           EVECS_MAX_ALTERNATIVES);
}

GAME_TEST(limits, path_length) {
    evecs_id entity = SPAWN(PLAYER);
    for (int i = 0; i < EVECS_MAX_PATH; i++) entity = child_of(entity);
    expect_eq(count_matches(text_of("%sPlayer", repeated("parent.", EVECS_MAX_PATH))), 1);
    LISTEN("at", text_of("target.%sPlayer", repeated("parent.", EVECS_MAX_PATH - 1)));
    hit(0, evecs_linked(world, entity, EVECS_PARENT));
    expect_log("at");
    expect_pattern_refused(text_of("%sPlayer", repeated("parent.", EVECS_MAX_PATH + 1)),
                           EVECS_MAX_PATH);
}

GAME_TEST(limits, linked_entities) {
    evecs_id entity = SPAWN(PLAYER);
    with_link(entity, OWNER, entity);
    for (int i = 0; i <= EVECS_MAX_PATHS / 2; i++)
        with_link(entity, evecs_link(world, text_of("L%d", i), EVECS_REMOVE_LINK), entity);
    const char *at = numbered("L", ".Owner.Player", ", ", EVECS_MAX_PATHS / 2);
    expect_eq(count_matches(at), 1);
    expect_pattern_refused(text_of("%s, L16.Player", at), EVECS_MAX_PATHS);
}

static void query_again(evecs_ctx *ctx) {
    ++*(int *)ctx->user;
    evecs_each(world, "Player", query_again, ctx->user);
}

GAME_TEST(limits, nested_queries) {
    int depth = 0;
    SPAWN(PLAYER);
    expect_ok(evecs_each(world, "Player", query_again, &depth));
    expect_eq(depth, EVECS_MAX_DEPTH);
    expect_error(EVECS_LIMIT, text_of("%d", EVECS_MAX_DEPTH));
    expect_eq(count_matches("Player"), 1);
}

TEST(limits, list_bytes) {
    evecs_id pages = REGISTER(.name = "Pages", .declaration = "all: u8[][1048576]"),
             book = SPAWN(pages);
    expect_ok(evecs_resize(world, book, pages, "all", EVECS_MAX_LIST_BYTES >> 20));
    expect_refused(evecs_append(world, book, pages, "all", NULL), EVECS_LIMIT);
    expect_refused(evecs_resize(world, book, pages, "all", 1025), EVECS_LIMIT);
    expect_eq(((evecs_list *)evecs_get(world, book, pages))->count, 1024);
}
