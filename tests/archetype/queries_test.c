#include "tests/support/game.h"

#define QUERY(...) evecs_query_new(world, &(evecs_query_desc){.match = __VA_ARGS__})

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }
static void note_count(evecs_ctx *ctx) { note("%zu", ctx->count); }

static void note_names(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%s", evecs_name(world, ctx->entities[i]));
}

GAME_TEST(queries, terms_say_has_lacks_may_have_and_any_of) {
    with_name(SPAWN(), "bare");
    with_name(SPAWN(HEALTH), "plain");
    with_name(SPAWN(HEALTH, FIRE), "hot");
    with_name(SPAWN(ICE), "cold");
    with_name(SPAWN(HEALTH, FIRE, ICE), "both");
    const char *cases[][2] = {
        {"", "bare both cold hot plain"},
        {NULL, "bare both cold hot plain"},
        {" \t\r\n", "bare both cold hot plain"},
        {"?Health", "bare both cold hot plain"},
        {"Health", "both hot plain"},
        {"Health, Fire", "both hot"},
        {"Health, !Fire", "plain"},
        {"!Health", "bare cold"},
        {"Fire|Ice", "both cold hot"},
        {"!Fire|Ice", "bare plain"},
        {"?Fire|Ice, Health", "both hot plain"},
        {"Fire, !Fire", ""},
        {"Fire, Fire", "both hot"},
        {" Health ,\r\n\t! Ice , Fire | Ice ", "hot"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) expect_text(names_matching(cases[i][0]), cases[i][1]);
}

GAME_TEST(queries, any_link_is_a_step_and_a_missing_entity_has_nothing) {
    evecs_id king = with_name(SPAWN(PLAYER, FIRE), "king");
    evecs_id knight = with_name(with_link(SPAWN(ICE), OWNER, king), "knight");
    with_name(child_of(knight), "squire");
    const char *cases[][2] = {
        {"Owner", "knight"},
        {"Owner.Player", "knight"},
        {"parent.Owner", "squire"},
        {"parent.Owner.Player", "squire"},
        {"!Owner.Player", "king squire"},
        {"?Owner.Player", "king knight squire"},
        {"parent.Fire|Ice", "squire"},
        {"Owner.Fire|Ice", "knight"},
        {"!parent.Owner.Dead, !Player", "knight squire"},
        {"Owner.Owner.Player", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) expect_text(names_matching(cases[i][0]), cases[i][1]);
}

static void note_team(evecs_ctx *ctx) {
    note_names(ctx);
    note_last_number(ctx);
}

GAME_TEST(queries, a_star_finds_the_nearest_ancestor_and_not_the_entity_itself) {
    evecs_id top = with_name(with_number(SPAWN(FIRE), TEAM, 1), "top");
    evecs_id middle = with_name(with_number(child_of(top), TEAM, 2), "middle");
    evecs_id leaf = with_name(child_of(with_name(child_of(middle), "twig")), "leaf");
    expect_ok(evecs_add(world, leaf, ICE));
    expect_text(names_matching("parent*.Team"), "leaf middle twig");
    expect_text(names_matching("!parent*.Team"), "top");
    expect_ok(evecs_each(world, "Ice, parent*.Fire, parent*.Team", note_team, NULL));
    expect_ok(evecs_each(world, "Team, parent*.Team", note_team, NULL));
    expect_ok(evecs_each(world, "Fire, ?parent*.Team", note_team, NULL));
    expect_log("leaf 2 middle 1 top none");
}

GAME_TEST(queries, a_bad_pattern_shows_the_column_and_the_nearest_name) {
    expect_none(QUERY("Health, Armr"), EVECS_UNKNOWN, "Armr", "Armor", "column 9");
    expect_none(QUERY("Ownr.Player"), EVECS_UNKNOWN, "Owner", "column 1");
    expect_none(QUERY("Health Armor"), EVECS_SYNTAX, "column 8");
    expect_none(QUERY("Health, @"), EVECS_SYNTAX, "column 9");
    const char *malformed[] = {
        ",",           "Health,,Armor",  "!",           "!!Fire",      "?!Fire",
        "Fire|",       "|Fire",          "Fire|!Ice",   "Owner.",      ".Fire",
        "Owner..Fire", "parent*",        "Added(",      "Added(Fire",  "Added()",
        "Fire)",       "Fire|Owner.Ice", "Owner*.Fire", "Health.Fire", "\x1b"};
    for (size_t i = 0; i < COUNT(malformed); i++) {
        expect_none(QUERY(malformed[i]), EVECS_SYNTAX, "column");
        expect_none(LISTEN("bad", malformed[i]), EVECS_SYNTAX, "column");
    }
    expect_refused(evecs_each(world, "Nope", note_count, NULL), EVECS_UNKNOWN, "Nope");
    expect_refused(evecs_each(world, "Fire", NULL, NULL), EVECS_INVALID);
}

static void check_fields(evecs_ctx *ctx) {
    note("%zu", ctx->count);
    expect_eq(evecs_term_count(ctx), 6);
    for (size_t term = 0; term < 3; term++) expect_eq(evecs_field_checked(ctx, term, 0), NULL);
    expect_eq(evecs_field(ctx, int32_t, 2), NULL);
    for (size_t i = 0; i < ctx->count; i++)
        expect_eq(evecs_field(ctx, int32_t, 3) + i, evecs_get(world, ctx->entities[i], HEALTH));
    expect_eq(evecs_field(ctx, int32_t, 4), evecs_get(world, ctx->entities[0], TEAM));
    evecs_id owner = evecs_linked(world, ctx->entities[0], OWNER);
    expect_eq(*evecs_field(ctx, int32_t, 5), 3);
    expect(evecs_term(ctx, 3).fixed && evecs_term(ctx, 3).on_subject);
    expect(!evecs_term(ctx, 4).fixed && !evecs_term(ctx, 5).on_subject);
    expect_eq(evecs_term(ctx, 2).component, 0);
    expect_eq(evecs_term(ctx, 4).component, TEAM);
    expect_eq(evecs_term(ctx, 4).entity, ctx->entities[0]);
    expect_eq(evecs_term(ctx, 5).entity, owner);
}

GAME_TEST(queries, field_n_is_term_n) {
    evecs_id owner = with_number(SPAWN(), ARMOR, 3);
    for (int i = 0; i < 3; i++) with_link(SPAWN(FIRE, HEALTH, TEAM), OWNER, owner);
    const char *match = "Fire, !Dead, ?Armor, Health, Armor|Team|Health, Owner.Armor";
    expect_ok(evecs_each(world, match, check_fields, NULL));
    expect_log("3");
}

static void misread(evecs_ctx *ctx) {
    expect_none(evecs_field(ctx, int64_t, 0), EVECS_LAYOUT, "Health");
    expect_none(evecs_field(ctx, int32_t, 1), EVECS_INVALID);
    expect_none(evecs_field(ctx, int32_t, 1000), EVECS_INVALID);
    note("checked");
}

GAME_TEST(queries, a_field_of_the_wrong_size_or_term_is_an_error) {
    evecs_id entity = SPAWN(HEALTH);
    expect_ok(evecs_each(world, "Health", misread, NULL));
    LISTEN("misread", "target.Health", .run = misread);
    hit(0, entity);
    expect_log("checked misread checked");
}

static void read_either(evecs_ctx *ctx) {
    if (evecs_term(ctx, 0).component == HEALTH)
        return (void)note("%d", *evecs_field(ctx, int32_t, 0));
    note("%s", evecs_field(ctx, Chat, 0)->text);
    if (sizeof(Chat) != sizeof(int32_t))
        expect_none(evecs_field(ctx, int32_t, 0), EVECS_LAYOUT, "Chat");
}

GAME_TEST(queries, an_any_of_field_has_the_size_of_the_alternative_present) {
    evecs_id entity = SPAWN();
    expect_ok(evecs_set(world, entity, CHAT, &(Chat){"hi"}));
    LISTEN("either", "target.Health|Chat", .run = read_either);
    for (int i = 0; i < 2; i++) {
        expect_ok(evecs_each(world, "Health|Chat", read_either, NULL));
        hit(0, entity);
        with_number(entity, HEALTH, 7);
    }
    expect_log("hi either hi 7 either 7");
}

GAME_TEST(queries, a_table_is_one_batch) {
    expect_ok(evecs_spawn_many(world, 100000, &(evecs_value){HEALTH, NULL}, 1, NULL));
    expect_ok(evecs_despawn(world, SPAWN(HEALTH, FIRE)));
    expect_ok(evecs_each(world, "Health", note_count, NULL));
    expect_log("100000");
}

static void check_family(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        expect_eq(number_of(evecs_linked(world, ctx->entities[i], EVECS_PARENT), TEAM),
                  *evecs_field(ctx, int32_t, 0));
    note_count(ctx);
}

GAME_TEST(queries, batches_split_where_a_linked_entity_changes) {
    evecs_id red = with_number(SPAWN(), TEAM, 1), blue = with_number(SPAWN(), TEAM, 2);
    const evecs_id parents[] = {red, red, red, SPAWN(), blue, blue};
    for (size_t i = 0; i < COUNT(parents); i++) child_of(parents[i]);
    expect_ok(evecs_each(world, "parent.Team", check_family, NULL));
    expect_log("3 2");
}

GAME_TEST(queries, a_kept_query_sees_archetypes_come_and_go) {
    evecs_query *query = QUERY("Health");
    for (int round = 0; round < 3; round++) {
        evecs_id entity = with_name(SPAWN(HEALTH, round == 1 ? ICE : FIRE), "one");
        expect_ok(evecs_query_each(query, note_names, NULL));
        expect_ok(evecs_despawn(world, entity));
        expect_ok(evecs_query_each(query, note_names, NULL));
        expect_log("one");
    }
}

static void stop_pass(evecs_ctx *ctx) {
    note("batch");
    ctx->stop = true;
}

static void free_own_query(evecs_ctx *ctx) {
    evecs_query **query = ctx->user;
    if (*query) evecs_query_free(*query);
    *query = NULL;
    expect_eq(*evecs_field(ctx, int32_t, 0), 0);
}

GAME_TEST(queries, a_pass_can_be_stopped_or_its_query_freed) {
    SPAWN(HEALTH), SPAWN(HEALTH, FIRE), SPAWN(HEALTH, ICE);
    evecs_query *query = QUERY("Health");
    expect_ok(evecs_query_each(query, stop_pass, NULL));
    expect_ok(evecs_query_each(query, note_count, NULL));
    expect_log("batch 1 1 1");
    expect_ok(evecs_query_each(query, free_own_query, &query));
    expect_eq(query, NULL);
}

static void run_again(evecs_ctx *ctx) {
    size_t inner = 0;
    expect_ok(evecs_query_each(ctx->user, count_rows, &inner));
    expect_eq(evecs_field(ctx, int32_t, 0), evecs_get(world, ctx->entities[0], HEALTH));
    note("%zu", inner);
}

GAME_TEST(queries, a_query_can_run_inside_its_own_pass) {
    SPAWN(HEALTH), SPAWN(HEALTH, FIRE), SPAWN(HEALTH, ICE);
    evecs_query *query = QUERY("Health");
    expect_ok(evecs_query_each(query, run_again, query));
    expect_log("3 3 3");
}

static void record_order(evecs_ctx *ctx) {
    int32_t **next = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) *(*next)++ = evecs_field(ctx, int32_t, 0)[i];
}

TEST(queries, the_order_of_tables_depends_only_on_their_components_names) {
    int32_t orders[2][8];
    for (int32_t reversed = 0; reversed < 2; reversed++) {
        open_game(NULL);
        for (int i = 0; i < 3; i++) evecs_tag(world, text_of("T%d", reversed ? 2 - i : i));
        for (int32_t i = 0; i < 8; i++) {
            int32_t tags = reversed ? 7 - i : i;
            evecs_id entity = with_number(SPAWN(), HEALTH, tags);
            for (int tag = 0; tag < 3; tag++)
                if (tags >> tag & 1)
                    evecs_add(world, entity, evecs_lookup(world, text_of("T%d", tag)));
        }
        expect_ok(evecs_each(world, "Health", record_order, &(int32_t *){orders[reversed]}));
    }
    for (int i = 0; i < 8; i++) expect_eq(orders[0][i], orders[1][i]);
}

static void tally(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) evecs_field(ctx, int32_t, 0)[i]++;
    count_rows(ctx);
}

GAME_TEST(queries, pages_cover_each_row_once) {
    evecs_id all[100];
    for (int i = 0; i < 100; i++) all[i] = SPAWN(HEALTH, i % 3 ? FIRE : ICE);
    evecs_query *query = QUERY("Health");
    evecs_cursor cursor = {0};
    for (size_t page = 0; !cursor.done; page++) {
        size_t rows = 0;
        expect_ok(evecs_query_page(query, &cursor, 7, tally, &rows));
        expect_eq(rows, page < 14 ? 7 : 2);
    }
    for (int i = 0; i < 100; i++) expect_eq(number_of(all[i], HEALTH), 1);
}

GAME_TEST(queries, a_cursor_survives_changes_and_nonsense) {
    evecs_id parent = SPAWN();
    for (int i = 0; i < 10; i++) with_number(child_of(parent), HEALTH, 0);
    evecs_query *query = QUERY("Health");
    evecs_cursor cursors[] = {{0}, {UINT64_MAX, UINT32_MAX, false}, {12345, 3, false}};
    expect_ok(evecs_query_page(query, &cursors[0], 8, note_count, NULL));
    expect_ok(evecs_despawn(world, parent));
    for (size_t i = 0; i < COUNT(cursors); i++) {
        expect_ok(evecs_query_page(query, &cursors[i], 8, note_count, NULL));
        expect(cursors[i].done);
    }
    expect_log("8");
}

static void page_inside(evecs_ctx *ctx) {
    (void)ctx;
    expect_refused(evecs_query_page(QUERY(""), &(evecs_cursor){0}, 1, note_count, NULL),
                   EVECS_NOT_NOW);
}

TEST(queries, pages_are_refused_inside_callbacks) { in_query(page_inside); }

GAME_TEST(queries, a_field_with_alternatives_of_one_size_is_the_one_that_is_present) {
    evecs_id entity = with_number(SPAWN(), HEALTH, 7);
    expect_ok(evecs_each(world, "Armor|Health", note_last_number, NULL));
    expect_log("7");
    with_number(entity, ARMOR, 3);
    expect_ok(evecs_each(world, "Armor|Health", note_last_number, NULL));
    expect_log("3");
}
