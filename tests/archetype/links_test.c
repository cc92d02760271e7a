#include "tests/support/game.h"

enum { MILLION = 1000000 };

static size_t holder_count(evecs_id entity, evecs_id link) {
    return evecs_holders(world, entity, link, NULL, 0);
}

GAME_TEST(links, are_set_repointed_and_removed) {
    evecs_id pet = SPAWN(), first = SPAWN(), second = SPAWN();
    expect_eq(evecs_linked(world, pet, OWNER), 0);
    with_link(pet, OWNER, first);
    expect_eq(*(evecs_id *)evecs_get(world, pet, OWNER), first);
    expect_ok(evecs_set(world, pet, OWNER, &second));
    expect_eq(evecs_linked(world, pet, OWNER), second);
    expect_eq(holder_count(first, OWNER), 0);
    expect_eq(holder_count(second, OWNER), 1);
    expect_eq(holder_count(second, WEAPON), 0);
    with_link(pet, OWNER, 0);
    expect(!evecs_has(world, pet, OWNER));
    expect_ok(evecs_remove(world, with_link(pet, OWNER, second), OWNER));
    expect_ok(evecs_despawn(world, with_link(pet, OWNER, second)));
    expect_eq(holder_count(second, OWNER), 0);
}

GAME_TEST(links, do_not_fragment_tables) {
    child_of(SPAWN());
    size_t archetypes = evecs_stats_of(world).archetypes;
    for (int i = 0; i < 100; i++) child_of(SPAWN());
    expect_eq(evecs_stats_of(world).archetypes, archetypes);
}

GAME_TEST(links, need_a_link_and_a_living_entity) {
    evecs_id owner = SPAWN(), pet = with_link(SPAWN(), OWNER, owner);
    expect_refused(evecs_set_link(world, pet, OWNER, despawned_entity()), EVECS_STALE);
    expect_refused(evecs_set_link(world, pet, HANDLE, owner), EVECS_INVALID, "Handle");
    expect_refused(evecs_add(world, pet, WEAPON), EVECS_INVALID, "weapon");
    expect_eq(evecs_linked(world, pet, OWNER), owner);
    expect_eq(evecs_components_of(world, pet, NULL, 0), 1);
    expect_none(evecs_linked(world, with_number(pet, HEALTH, 7), HEALTH), EVECS_INVALID, "Health");
}

GAME_TEST(links, the_order_of_holders_depends_only_on_their_ids) {
    evecs_id owner = SPAWN(), pets[20], forwards[20], shuffled[20], few[4] = {0};
    for (int i = 0; i < 20; i++) with_link(pets[i] = SPAWN(), OWNER, owner);
    for (int i = 0; i < 20; i++) with_link(pets[i * 7 % 20], WEAPON, owner);
    expect_eq(evecs_holders(world, owner, OWNER, forwards, 20), 20);
    expect_eq(evecs_holders(world, owner, WEAPON, shuffled, 20), 20);
    expect_eq(evecs_holders(world, owner, WEAPON, few, 3), 20);
    expect(memcmp(forwards, shuffled, sizeof forwards) == 0);
    expect(memcmp(forwards, few, 3 * sizeof *few) == 0 && few[3] == 0);
}

static void despawn_and_clean_up(evecs_ctx *ctx) {
    (void)ctx;
    evecs_id ship = SPAWN(FIRE), mast = with_link(SPAWN(FIRE), PART_OF, ship);
    evecs_id flag = with_link(SPAWN(FIRE), EVECS_PARENT, mast);
    evecs_id captain = with_link(with_link(SPAWN(FIRE), OWNER, ship), WEAPON, flag);
    expect_ok(evecs_despawn(world, ship));
    expect(!evecs_alive(world, mast) && !evecs_alive(world, flag));
    expect_eq(evecs_components_of(world, captain, NULL, 0), 1);
    expect_eq(count_matches("Fire"), 1);
    expect_ok(evecs_despawn(world, captain));
}

GAME_TEST(links, are_removed_or_take_their_holders_along) {
    despawn_and_clean_up(NULL);
    in_listener(despawn_and_clean_up);
    in_query(despawn_and_clean_up);
    expect_eq(count_entities(), 0);
}

GAME_TEST(links, a_parent_cycle_is_refused) {
    evecs_id root = SPAWN(), top = child_of(root), middle = child_of(top),
             bottom = child_of(middle);
    const evecs_id below[] = {top, middle, bottom};
    for (size_t i = 0; i < COUNT(below); i++) {
        expect_refused(evecs_set_link(world, top, EVECS_PARENT, below[i]), EVECS_CYCLE);
        expect_refused(evecs_set(world, top, EVECS_PARENT, &below[i]), EVECS_CYCLE);
    }
    expect_refused(evecs_set_link(world, bottom, EVECS_PARENT, bottom), EVECS_CYCLE);
    expect_eq(evecs_linked(world, top, EVECS_PARENT), root);
    with_link(top, EVECS_PARENT, with_link(bottom, EVECS_PARENT, 0));
}

GAME_TEST(links, other_links_may_form_cycles_that_despawn_cleanly) {
    evecs_id a = SPAWN(), b = with_link(SPAWN(), PART_OF, a), c = child_of(b), loner = SPAWN();
    with_link(with_link(a, PART_OF, c), OWNER, a);
    with_link(with_link(loner, PART_OF, loner), OWNER, b);
    expect_ok(evecs_despawn(world, b));
    expect_eq(count_entities(), 1);
    expect_ok(evecs_despawn(world, loner));
    expect_eq(count_entities(), 0);
}

// Health is the depth, counted from 1.
static void take_depth(evecs_ctx *ctx) {
    const int32_t *above = evecs_field(ctx, int32_t, 1);
    for (size_t i = 0; i < ctx->count; i++)
        evecs_field(ctx, int32_t, 0)[i] = above ? *above + 1 : 1;
}

static const evecs_query_desc depths = {.match = "Health, ?parent.Health", .parents_first = true};

GAME_TEST(links, parents_come_first_even_after_the_tree_is_turned_over) {
    evecs_query *query = evecs_query_new(world, &depths);
    evecs_id all[60];
    for (int i = 0; i < 60; i++) all[i] = SPAWN(HEALTH, i % 3 ? FIRE : ICE);
    for (int i = 0; i < 59; i++) with_link(all[i], EVECS_PARENT, all[i + 1]);
    expect_ok(evecs_query_each(query, take_depth, NULL));
    for (int i = 0; i < 60; i++) expect_eq(number_of(all[i], HEALTH), 60 - i);
    for (int i = 0; i < 60; i++) with_link(all[i], EVECS_PARENT, i ? all[i - 1] : 0);
    expect_ok(evecs_query_each(query, take_depth, NULL));
    for (int i = 0; i < 60; i++) expect_eq(number_of(all[i], HEALTH), i + 1);
}

static void note_names(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%s", evecs_name(world, ctx->entities[i]));
}

GAME_TEST(links, parents_come_first_across_entities_that_do_not_match) {
    evecs_id low = with_name(SPAWN(FIRE), "low"), high = with_name(SPAWN(FIRE), "high");
    with_link(low, EVECS_PARENT, child_of(with_link(high, EVECS_PARENT, SPAWN())));
    evecs_query *query =
        evecs_query_new(world, &(evecs_query_desc){.match = "Fire", .parents_first = true});
    expect_ok(evecs_query_each(query, note_names, NULL));
    expect_log("high low");
}

static evecs_id spawn_chain(evecs_id top, int length) {
    for (int i = 0; i < length; i++) top = with_link(SPAWN(HEALTH), EVECS_PARENT, top);
    return top;
}

GAME_TEST(links, a_hierarchy_can_be_a_million_deep) {
    evecs_id root = with_number(SPAWN(HEALTH), TEAM, 4), leaf = spawn_chain(root, MILLION - 1);
    expect_refused(evecs_set_link(world, root, EVECS_PARENT, leaf), EVECS_CYCLE);
    expect_ok(evecs_query_each(evecs_query_new(world, &depths), take_depth, NULL));
    expect_eq(number_of(leaf, HEALTH), MILLION);
    expect_eq(count_matches("parent*.Team"), MILLION - 1);
    expect_eq(count_matches("parent*.Dead"), 0);
    LISTEN("far", "target.parent*.Team", .run = note_last_number);
    hit(0, leaf);
    expect_log("far 4");
    expect_ok(evecs_despawn(world, root));
    expect_eq(count_entities(), 0);
}

GAME_TEST(links, a_deep_hierarchy_can_be_built_from_its_leaf) {
    evecs_id top = SPAWN();
    for (int i = 0; i < MILLION / 4; i++)
        top = evecs_linked(world, with_link(top, EVECS_PARENT, SPAWN()), EVECS_PARENT);
    expect_ok(evecs_despawn(world, top));
    expect_eq(count_entities(), 0);
}

GAME_TEST(links, a_hierarchy_can_be_a_million_wide) {
    evecs_id root = SPAWN(), owner = SPAWN();
    for (int i = 0; i < MILLION; i++) {
        evecs_id child = with_link(child_of(root), OWNER, owner);
        if (i % 10 == 0) expect_ok(evecs_despawn(world, child));
    }
    expect_eq(holder_count(root, EVECS_PARENT), MILLION / 10 * 9);
    expect_ok(evecs_despawn(world, owner));
    expect_eq(count_matches("parent, !Owner"), MILLION / 10 * 9);
    expect_ok(evecs_despawn(world, root));
    expect_eq(count_entities(), 0);
}

static void count_call(evecs_ctx *ctx) { ++*(int *)ctx->user; }

GAME_TEST(links, a_deep_cascade_is_announced_without_nesting) {
    int announced = 0;
    evecs_id root = SPAWN();
    spawn_chain(root, MILLION / 4);
    evecs_listen(world, &(evecs_listener_desc){.match = "Despawning|Removing(Health)",
                                               .run = count_call,
                                               .user = &announced});
    expect_ok(evecs_despawn(world, root));
    expect_eq(announced, MILLION / 2 + 1);
}

static void promote_the_middle(evecs_ctx *ctx) {
    const int32_t *side = evecs_field(ctx, int32_t, 0);
    evecs_id above = evecs_linked(world, ctx->entities[0], EVECS_PARENT);
    while (!evecs_has(world, above, TEAM)) above = evecs_linked(world, above, EVECS_PARENT);
    expect_eq(*side, number_of(above, TEAM));
    if (++dealt.amount == 150) with_number(*(evecs_id *)ctx->user, TEAM, 2);
}

GAME_TEST(links, a_pass_sees_a_far_ancestor_change) {
    evecs_id middle = spawn_chain(with_number(SPAWN(), TEAM, 1), 50);
    spawn_chain(middle, 250);
    evecs_query *query =
        evecs_query_new(world, &(evecs_query_desc){.match = "parent*.Team, parent.Health"});
    expect_ok(evecs_query_each(query, promote_the_middle, &middle));
    expect_eq(dealt.amount, 299);
}

GAME_TEST(links, a_page_of_holders_starts_again_if_the_next_has_let_go) {
    evecs_id king = SPAWN(), first = child_of(king), second = child_of(king);
    evecs_id dog = with_link(SPAWN(), OWNER, king);
    evecs_holder next = {0}, found[3];
    expect_eq(evecs_holders_page(world, king, &next, found, 1), 1);
    expect(found[0].entity == dog && found[0].link == OWNER && next.entity == second);
    evecs_despawn(world, second);
    expect_eq(evecs_holders_page(world, king, &next, found, 3), 2);
    expect(found[1].entity == first && found[1].link == EVECS_PARENT && !next.entity);
    expect_eq(evecs_holders_page(world, second, &next, found, 3), 0);
}
