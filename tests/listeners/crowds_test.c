// Worlds large enough that the matching caches take their other ways.
#include "tests/support/crowd.h"
#include "tests/support/game.h"

static void listen_silently(const char *match, size_t count) {
    while (count--) evecs_listen(world, &(evecs_listener_desc){.match = match, .run = do_nothing});
}

GAME_TEST(crowds, a_newcomer_runs_in_its_place_on_every_fire_until_it_leaves) {
    listen_silently("Damage, target.Armor", 5000);
    LISTEN("first", "Damage", .order = -2);
    LISTEN("last", "Damage", .order = 2);
    evecs_id knight = SPAWN(ARMOR);
    expect_eq(hit(0, knight).ran, 5002);
    expect_log("first last");

    evecs_rule newcomer = LISTEN("new", "Damage, target.Armor", .order = -1);
    for (size_t i = 0; i < 1100; i++) {
        expect_eq(hit(0, knight).ran, 5003);
        expect_eq(hit(0, 0).ran, 2);
        expect_log("first new last first last");
    }
    for (size_t i = 0; i < 3; i++) {
        expect_ok(evecs_disable(world, "new"));
        expect_eq(hit(0, knight).ran, 5002);
        expect_ok(evecs_enable(world, "new"));
        expect_eq(hit(0, knight).ran, 5003);
        expect_log("first last first new last");
    }
    expect_ok(evecs_unregister(world, newcomer));
    expect_eq(hit(0, knight).ran, 5002);
    expect_log("first last");
}

GAME_TEST(crowds, masks_past_their_budget_are_worked_out_and_not_kept) {
    enum { TAGS = 16, ARCHETYPES = 1 << (TAGS - 1), LISTENERS = 10000 };
    evecs_id tags[TAGS], last = 0;
    for (size_t i = 0; i < TAGS; i++) tags[i] = evecs_tag(world, text_of("Tag%zu", i));
    for (size_t bits = 0; bits < ARCHETYPES; bits++) {
        evecs_value values[TAGS];
        size_t count = 0;
        for (size_t i = 0; i + 1 < TAGS; i++)
            if (bits >> i & 1) values[count++] = (evecs_value){tags[i], NULL};
        // No two differ in one tag alone, so none can share a mask.
        if (count % 2) values[count++] = (evecs_value){tags[TAGS - 1], NULL};
        last = evecs_spawn_with(world, values, count);
        hit(0, last);
    }
    // Masks for every archetype would take 157 MiB.
    listen_silently("Damage, target.Tag0", LISTENERS);
    listen_silently("Damage, !target.Tag1", LISTENERS);
    listen_silently("Damage, !target.Armor", 1);
    for (size_t i = 0; i < 3; i++) expect_eq(hit(0, last).ran, LISTENERS + 1);
    expect_ok(evecs_remove(world, last, tags[1]));
    expect_eq(hit(0, last).ran, 2 * LISTENERS + 1);
    expect_eq(evecs_stats_of(world).match_bytes < 32 << 20, true);
}

GAME_TEST(crowds, entities_and_copies_from_before_statuses_were_set_apart_match_as_they_did) {
    LISTEN("burning", "Damage, target.Fire, !target.Ice");
    LISTEN("either", "Damage, target.Armor|Ice");
    evecs_id knight = SPAWN(ARMOR, FIRE), yeti = SPAWN(HEALTH, ICE), imp = SPAWN(FIRE);
    LISTEN("bound", "Damage, target.Fire", .entity = imp);
    const evecs_id all[] = {knight, yeti, imp};
    evecs_copy *copy = NULL;
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT(all); i++) hit(0, all[i]);
        expect_log("burning either either burning bound");
        if (round == 0) {
            expect_ok(evecs_capture(world, &copy));
            make_passing((const evecs_id[]){FIRE, ICE, HEALTH}, 3);
        } else {
            expect_ok(evecs_restore(world, copy));
        }
    }
    evecs_copy_free(copy);
}

GAME_TEST(crowds, archetypes_that_are_gone_do_not_keep_their_masks) {
    enum { TAGS = 17 };
    evecs_id tags[TAGS], knight = SPAWN(ARMOR);
    for (size_t i = 0; i < TAGS; i++) tags[i] = evecs_tag(world, text_of("Tag%zu", i));
    listen_silently("Damage, target.Armor, target.Tag0", 1);
    size_t most = 0;
    // Each count's lowest bit is the tag to toggle, which goes through every set of them.
    for (size_t count = 1; count < 1 << TAGS; count++) {
        size_t bit = 0;
        while (!(count >> bit & 1)) bit++;
        expect_ok((evecs_has(world, knight, tags[bit]) ? evecs_remove : evecs_add)(world, knight,
                                                                                   tags[bit]));
        expect_eq(hit(0, knight).ran, evecs_has(world, knight, tags[0]));
        size_t bytes = count % 1024 ? 0 : evecs_stats_of(world).match_bytes;
        if (bytes > most) most = bytes;
    }
    // All of them would take 10 MiB.
    expect(most < 4 << 20);
}
