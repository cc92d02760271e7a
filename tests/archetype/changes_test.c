// Changes made inside callbacks. Each body runs in a query, a listener and a system.
#include "tests/support/game.h"

static evecs_id hero, other;

// `after`, if given, runs once the callback has returned.
static void in_each_callback(evecs_callback *body, void (*after)(void)) {
    void (*hosts[])(evecs_callback * body) = {in_query, in_listener, in_system};
    for (size_t i = 0; i < COUNT(hosts); i++) {
        open_game(NULL);
        hero = with_name(with_number(SPAWN(), HEALTH, 7), "hero");
        other = with_name(with_number(SPAWN(), HEALTH, 8), "other");
        hosts[i](body);
        if (after) after();
        close_world();
        expect_eq(live_handles, 0);
    }
}

static void expect_changes_seen(void) {
    expect_text(names_matching("Health"), "fresh");
    expect_text(names_matching("Armor, Fire, !Health"), "hero");
    expect_text(names_matching("Owner.Armor"), "fresh");
    expect(!evecs_alive(world, other) && !evecs_get(world, hero, HEALTH));
    expect_eq(evecs_lookup(world, "other"), 0);
    expect_eq(evecs_components_of(world, hero, NULL, 0), 2);
    expect_eq(evecs_holders(world, hero, OWNER, NULL, 0), 1);
    expect_eq(number_of(hero, ARMOR), 3);
    expect_eq(number_of(evecs_lookup(world, "fresh"), HEALTH), 9);
}

static void change_everything(evecs_ctx *ctx) {
    expect(evecs_in_callback(ctx->world));
    with_number(hero, ARMOR, 3);
    expect_ok(evecs_add(world, hero, FIRE));
    expect_ok(evecs_remove(world, hero, HEALTH));
    expect_ok(evecs_despawn(world, other));
    with_link(with_name(with_number(SPAWN(), HEALTH, 9), "fresh"), OWNER, hero);
    expect_changes_seen();
}

TEST(changes, are_visible_at_once) { in_each_callback(change_everything, expect_changes_seen); }

static void write_through_old_pointers(evecs_ctx *ctx) {
    int32_t *points = evecs_get(ctx->world, hero, HEALTH);
    int32_t *rating = evecs_get(world, with_number(hero, ARMOR, 1), ARMOR);
    for (int32_t i = 0; i < 3000; i++) with_number(SPAWN(HEALTH), ARMOR, i);
    expect_ok(evecs_spawn_many(world, 3000, &(evecs_value){HEALTH, NULL}, 1, NULL));
    expect_ok(evecs_add(world, hero, FIRE));
    expect_eq(count_matches("Health"), 6002);
    hit(hero, other);
    with_number(hero, HEALTH, 20);
    expect_eq(*points, 20);
    expect_eq(evecs_get(world, hero, HEALTH), points);
    expect_eq(evecs_get(world, hero, ARMOR), rating);
    *points = 21;
    *rating = 2;
}

static void expect_writes_kept(void) {
    expect_eq(number_of(hero, HEALTH), 21);
    expect_eq(number_of(hero, ARMOR), 2);
    expect_eq(number_of(other, HEALTH), 8);
}

TEST(changes, leave_pointers_valid) {
    in_each_callback(write_through_old_pointers, expect_writes_kept);
}

static void read_what_is_gone(evecs_ctx *ctx) {
    expect_ok(evecs_set(ctx->world, hero, HANDLE, &(Handle){&(int32_t){5}}));
    expect_ok(evecs_set(world, other, CHAT, &(Chat){"last words"}));
    const Handle *handle = evecs_get(world, hero, HANDLE);
    const Chat *chat = evecs_get(world, other, CHAT);
    const int32_t *points = evecs_get(world, other, HEALTH);
    expect_ok(evecs_remove(world, hero, HANDLE));
    expect_ok(evecs_despawn(world, other));
    for (int i = 0; i < 100; i++) SPAWN(HEALTH, CHAT, HANDLE);
    expect_eq(*handle->cell, 5);
    expect_text(chat->text, "last words");
    expect_eq(*points, 8);
}

static void expect_no_handles(void) { expect_eq(live_handles, 0); }

TEST(changes, leave_removed_values_readable_until_the_end) {
    in_each_callback(read_what_is_gone, expect_no_handles);
}

static void expect_default_health(void) { expect_eq(number_of(hero, HEALTH), 0); }

static void remove_and_add_again(evecs_ctx *ctx) {
    expect_ok(evecs_remove(ctx->world, hero, HEALTH));
    expect_ok(evecs_add(world, hero, HEALTH));
    expect_default_health();
}

TEST(changes, a_component_added_again_starts_from_its_default) {
    in_each_callback(remove_and_add_again, expect_default_health);
}

static void despawn_it_later(evecs_ctx *ctx) { expect_ok(evecs_despawn_later(ctx->world, hero)); }

static void despawn_later_from_inside(evecs_ctx *ctx) {
    despawn_it_later(ctx);
    expect_ok(evecs_each(world, "Health", despawn_it_later, NULL));
    expect_ok(evecs_despawn_later(world, child_of(hero)));
    expect_ok(evecs_despawn_later(world, other));
    expect_ok(evecs_despawn(world, other));
    with_name(SPAWN(HEALTH), "heir");
    expect_text(names_matching("Health"), "heir hero");
}

static void expect_only_the_heir(void) { expect_text(names_matching(""), "heir"); }

TEST(changes, despawn_later_waits_for_the_outermost_callback) {
    in_each_callback(despawn_later_from_inside, expect_only_the_heir);
}

GAME_TEST(changes, despawn_later_is_immediate_outside_callbacks) {
    hero = SPAWN();
    expect_ok(evecs_despawn_later(world, hero));
    expect(!evecs_alive(world, hero));
}

static void register_and_use(evecs_ctx *ctx) {
    const int32_t *points = evecs_get(ctx->world, hero, HEALTH);
    for (int32_t i = 0; i < 200; i++)
        with_number(hero, evecs_struct(world, text_of("C%d", i), 4, 4, NULL), i);
    expect_text(names_matching("Health, C199"), "hero");
    expect_eq(*points, 7);
}

static void expect_new_component(void) {
    expect_eq(number_of(hero, evecs_lookup(world, "C199")), 199);
}

TEST(changes, components_can_be_registered) {
    in_each_callback(register_and_use, expect_new_component);
}

static void clone_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        ++*(int *)ctx->user;
        SPAWN(HEALTH);
        SPAWN(HEALTH, FIRE);
        expect_ok(evecs_add(world, ctx->entities[i], FIRE));
    }
}

GAME_TEST(changes, a_pass_visits_nothing_twice_and_nothing_new) {
    int visits = 0;
    for (int i = 0; i < 10; i++) SPAWN(HEALTH), SPAWN(HEALTH, FIRE), SPAWN(HEALTH, ICE);
    expect_ok(evecs_each(world, "Health", clone_rows, &visits));
    expect_eq(visits, 30);
    expect_eq(count_matches("Health"), 90);
}

static void disqualify_everyone(evecs_ctx *ctx) {
    const evecs_id *all = ctx->user;
    note("batch");
    expect_ok(evecs_despawn(world, all[0]));
    expect_ok(evecs_remove(world, all[1], HEALTH));
    expect_ok(evecs_add(world, all[2], DEAD));
    expect_ok(evecs_remove(world, all[3], OWNER));
    expect_ok(evecs_remove(world, evecs_linked(world, all[4], OWNER), PLAYER));
}

GAME_TEST(changes, a_pass_skips_what_stopped_matching) {
    evecs_id all[5];
    for (int i = 0; i < 5; i++)
        all[i] =
            with_link(SPAWN(HEALTH, evecs_tag(world, text_of("T%d", i))), OWNER, SPAWN(PLAYER));
    expect_ok(evecs_each(world, "Health, !Dead, Owner.Player", disqualify_everyone, all));
    expect_log("batch");
}
