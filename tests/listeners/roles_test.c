// Links that an event carries as further roles, on the first fire of a shape and on later ones.
#include "tests/support/game.h"

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})

static evecs_outcome swing(evecs_id source, evecs_id target, evecs_id weapon) {
    dealt.amount = 10;
    return FIRE_EVENT(.source = source, .target = target,
                      .with = {{DAMAGE, &dealt}, {WEAPON, &weapon}});
}

static evecs_id weapon_rated(int32_t rating) { return with_number(SPAWN(), ARMOR, rating); }
static evecs_id armed_with(int32_t rating) {
    return with_link(SPAWN(), WEAPON, weapon_rated(rating));
}

GAME_TEST(roles, a_participants_link_does_not_stand_in_for_a_missing_role) {
    evecs_id rogue = armed_with(1), knight = armed_with(2), sword = weapon_rated(3);
    LISTEN("role", "Damage, weapon.Armor", .run = note_last_number);
    for (int round = 0; round < 4; round++) {
        swing(rogue, knight, sword);
        swing(rogue, knight, evecs_linked(world, rogue, WEAPON));
        swing(rogue, knight, evecs_linked(world, knight, WEAPON));
        expect_log("role 3 role 1 role 2");
        for (int i = 0; i < 3; i++)
            expect_eq(hit(rogue, knight).ran + hit(rogue, 0).ran + hit(0, knight).ran, 0);
    }
}

GAME_TEST(roles, a_role_does_not_stand_in_for_a_participants_missing_link) {
    evecs_id rogue = armed_with(1), monk = SPAWN(), sword = weapon_rated(3);
    LISTEN("held", "Damage, source.weapon.Armor", .run = note_last_number);
    for (int round = 0; round < 4; round++) {
        swing(rogue, monk, sword);
        swing(monk, rogue, sword);
        hit(rogue, monk);
        expect_log("held 1 held 1");
    }
}

GAME_TEST(roles, one_link_leads_to_its_own_entity_from_the_event_the_source_and_the_target) {
    evecs_id rogue = armed_with(1), knight = armed_with(2), sword = weapon_rated(3);
    LISTEN("role", "Damage, ?weapon.Armor", .run = note_last_number);
    LISTEN("source", "Damage, source.weapon.Armor", .run = note_last_number);
    LISTEN("target", "Damage, target.weapon.Armor", .run = note_last_number);
    LISTEN("bare", "Damage, !weapon.Armor");
    for (int round = 0; round < 4; round++) {
        swing(rogue, knight, sword);
        expect_log("role 3 source 1 target 2");
        hit(knight, rogue);
        expect_log("role none source 2 target 1 bare");
        swing(0, knight, evecs_linked(world, knight, WEAPON));
        expect_log("role 2 target 2");
    }
}

GAME_TEST(roles, a_listener_bound_to_a_role_ignores_the_sources_link) {
    evecs_id rogue = armed_with(1), dagger = evecs_linked(world, rogue, WEAPON);
    LISTEN("bound", "Damage", .entity = dagger, .role = WEAPON);
    for (int round = 0; round < 4; round++) {
        expect_eq(swing(rogue, 0, dagger).ran, 1);
        expect_eq(hit(rogue, 0).ran, 0);
        expect_eq(swing(rogue, dagger, rogue).ran, 0);
    }
}

// With the link in each entry of `with`, and as listeners come that ask about ever more roles.
static void expect_refused_cold_and_warm(evecs_id (*bad_weapon)(void)) {
    static const char *const patterns[] = {"Chat", "Damage", "Damage, weapon.Armor",
                                           "Damage, source.weapon.Armor"};
    for (size_t round = 0; round < 3 * COUNT(patterns); round++) {
        open_game(NULL);
        for (size_t i = 0; i <= round / 3; i++) LISTEN(text_of("l%zu", i), patterns[i]);
        evecs_id rogue = armed_with(1), sword = weapon_rated(3), bad = bad_weapon(), weapon = bad;
        evecs_event event = {.source = rogue};
        event.with[round % 3] = (evecs_value){WEAPON, &weapon};
        event.with[(round + 1) % 3] = (evecs_value){DAMAGE, &dealt};

        evecs_status status = evecs_fire(world, &event).status;
        expect(status != EVECS_OK);
        expect_error(status);
        const char *message = text_of("%s", error_message());
        weapon = sword;
        for (int i = 0; i < 3; i++) expect_eq(evecs_fire(world, &event).ran, round / 3);
        forget_log();

        weapon = bad;
        evecs_id latest = evecs_latest_event(world);
        evecs_outcome outcome = evecs_fire(world, &event);
        expect_refused(outcome.status, status);
        expect_text(outcome.reason, message);
        expect(outcome.cancelled && !outcome.ran);
        expect_eq(evecs_latest_event(world), latest);
        expect_log("");
        weapon = sword;
        outcome = evecs_fire(world, &event);
        expect(!outcome.cancelled && !outcome.participant_gone);
        expect_eq(outcome.ran, round / 3);
        forget_log();
    }
}

static evecs_id a_component(void) { return HEALTH; }

TEST(roles, a_stale_link_is_refused_on_a_shape_that_has_been_fired) {
    expect_refused_cold_and_warm(despawned_entity);
    expect_refused_cold_and_warm(a_component);
}

static evecs_id nobody(void) { return 0; }

TEST(roles, a_link_of_0_is_refused_on_a_shape_that_has_been_fired) {
    expect_refused_cold_and_warm(nobody);
}
