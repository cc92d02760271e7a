// evecs_next_row.
#include "tests/support/game.h"

// For "Health, ?Armor, !Dead, Owner.Team". A row with 2 points kills the entity named c.
static void note_rows(evecs_ctx *ctx) {
    for (evecs_rows rows = {0}; evecs_next_row(ctx, &rows);) {
        const int32_t *points = evecs_field(ctx, int32_t, 0), *armor = evecs_field(ctx, int32_t, 1);
        expect_eq(ctx->count, 1);
        note("%zu%s:%d,%d,%d", rows.number, evecs_name(world, ctx->entities[0]), *points,
             armor ? *armor : 0, *evecs_field(ctx, int32_t, 3));
        if (ctx->user && *points == 2) expect_ok(evecs_add(world, evecs_lookup(world, "c"), DEAD));
    }
}

GAME_TEST(rows, each_has_its_own_fields_and_is_skipped_once_it_stops_matching) {
    evecs_id owner = with_number(SPAWN(), TEAM, 7);
    for (int32_t i = 1; i <= 4; i++) {
        evecs_id entity = with_name(SPAWN(), text_of("%c", 'a' + i - 1));
        with_link(with_number(with_number(entity, HEALTH, i), ARMOR, 10 * i), OWNER, owner);
    }
    const char *match = "Health, ?Armor, !Dead, Owner.Team";
    expect_ok(evecs_each(world, match, note_rows, NULL));
    expect_log("0a:1,10,7 1b:2,20,7 2c:3,30,7 3d:4,40,7");
    expect_ok(evecs_each(world, match, note_rows, &owner));
    expect_log("0a:1,10,7 1b:2,20,7 2d:4,40,7");
}

static void ask_for_a_row(evecs_ctx *ctx) { expect(!evecs_next_row(ctx, &(evecs_rows){0})); }

GAME_TEST(rows, a_listener_and_a_system_without_a_pattern_have_none) {
    in_listener(ask_for_a_row);
    expect_error(EVECS_NOT_NOW, "a listener has no rows");
    SYSTEM("lone", "", .run = ask_for_a_row);
    evecs_step(world, 1);
    expect_log("lone");
}
