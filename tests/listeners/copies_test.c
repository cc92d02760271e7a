// Capturing and restoring a world, without add-ons.
#include "tests/support/game.h"

static evecs_copy *copy;

static void capture(void) { expect_ok(evecs_capture(world, &copy)); }
static void restore(void) { expect_ok(evecs_restore(world, copy)); }

#define COPY_TEST(name)                                                                            \
    static void name##_with_copy(void);                                                            \
    GAME_TEST(copies, name) {                                                                      \
        name##_with_copy();                                                                        \
        evecs_copy_free(copy);                                                                     \
    }                                                                                              \
    static void name##_with_copy(void)

static void note_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) note("%s", evecs_name(world, ctx->entities[i]));
}

static void expect_rows(const char *match, const char *names) {
    expect_ok(evecs_each(world, match, note_rows, NULL));
    expect_log(names);
}

COPY_TEST(brings_back_entities_values_names_row_order_and_the_next_ids) {
    evecs_id ann = with_name(with_number(SPAWN(), HEALTH, 1), "ann");
    evecs_id bob = with_name(with_number(SPAWN(), HEALTH, 2), "bob");
    evecs_id cat = with_name(with_number(SPAWN(), HEALTH, 3), "cat");
    with_number(EVECS_WORLD_ENTITY, TEAM, 4);
    despawned_entity();
    expect_ok(evecs_step(world, 3));
    capture();
    evecs_id first = SPAWN(), second = SPAWN(FIRE);
    for (int round = 0; round < 2; round++) {
        expect_ok(evecs_despawn(world, ann));
        with_name(with_number(cat, ARMOR, 9), "ann");
        with_number(bob, HEALTH, 20);
        with_number(with_number(EVECS_WORLD_ENTITY, TEAM, 5), ARMOR, 6);
        expect_ok(evecs_step(world, 2));
        restore();
        expect_rows("Health", "ann bob cat");
        expect_eq(evecs_find_entity(world, "ann"), ann);
        expect_eq(number_of(bob, HEALTH), 2);
        expect_eq(number_of(EVECS_WORLD_ENTITY, TEAM), 4);
        expect(!evecs_has(world, cat, ARMOR) && !evecs_has(world, EVECS_WORLD_ENTITY, ARMOR));
        expect(!evecs_alive(world, first) && !evecs_alive(world, second));
        expect_eq(evecs_clock_of(world).tick, 3);
        expect_eq(SPAWN(), first);
        expect_eq(SPAWN(), second);
    }
    expect_eq(evecs_copy_tick(copy), 3);
}

COPY_TEST(owns_its_strings_lists_and_hooked_values) {
    Item drops[] = {{"gem", 2}, {"rope", 3}};
    evecs_id chest = SPAWN(), note_holder = SPAWN();
    expect_ok(evecs_set(world, chest, LOOT, &(Loot){{drops, 2, 0}}));
    expect_ok(evecs_set(world, chest, HANDLE, &(Handle){&(int32_t){7}}));
    expect_ok(evecs_set(world, note_holder, CHAT, &(Chat){"hello"}));
    capture();
    expect_eq(live_handles, 2);
    for (int round = 0; round < 3; round++) {
        if (round == 0) {
            ((Loot *)evecs_get(world, chest, LOOT))->drops.items[1].count = 30;
            *((Handle *)evecs_get(world, chest, HANDLE))->cell = 70;
            expect_ok(evecs_set(world, note_holder, CHAT, &(Chat){"bye"}));
        } else if (round == 1) {
            expect_ok(evecs_despawn(world, chest));
            expect_ok(evecs_despawn(world, note_holder));
            SPAWN(HANDLE, LOOT, ICE);
        }
        restore();
        const Loot *loot = evecs_get(world, chest, LOOT);
        expect_eq(loot->drops.count, 2);
        expect_text(loot->drops.items[1].name, "rope");
        expect_eq(loot->drops.items[1].count, 3);
        expect_eq(*((Handle *)evecs_get(world, chest, HANDLE))->cell, 7);
        expect_text(((Chat *)evecs_get(world, note_holder, CHAT))->text, "hello");
        expect_eq(live_handles, 2);
    }
    capture();
    expect_eq(live_handles, 2);
}

// It points into itself, and has bytes that no member describes.
typedef struct Inward {
    _Alignas(64) int32_t *self;
    int32_t number;
} Inward;

static void copy_inward(void *to, const void *from, void *user) {
    (void)user;
    const Inward *old = from;
    *(Inward *)to = (Inward){&((Inward *)to)->number, old->self ? *old->self : 0};
}

static void drop_inward(void *value, void *user) {
    (void)user;
    expect_eq((uintptr_t)value % 64, 0);
    expect(((Inward *)value)->self == &((Inward *)value)->number);
}

static void move_inward(void *to, void *from, void *user) { copy_inward(to, from, user); }

COPY_TEST(never_moves_a_value_that_points_into_itself) {
    evecs_id inward = evecs_component(world, &(evecs_component_desc){.name = "Inward",
                                                                     .size = sizeof(Inward),
                                                                     .alignment = 64,
                                                                     .copy = copy_inward,
                                                                     .drop = drop_inward,
                                                                     .move = move_inward});
    evecs_id all[40];
    for (int32_t i = 0; i < 40; i++) {
        expect_ok(evecs_set(world, all[i] = SPAWN(), inward, &(Inward){&i, 0}));
        expect_ok(evecs_send(world, inward, &(Inward){&i, 0}));
        capture();
    }
    for (size_t i = 0; i < 30; i++) expect_ok(evecs_despawn(world, all[i]));
    expect_ok(evecs_step(world, 3));
    restore();
    const Inward *queued = evecs_peek(world, inward).items;
    for (int32_t i = 0; i < 40; i++) {
        const Inward *value = evecs_get(world, all[i], inward);
        expect(value->self == &value->number && queued[i].self == &queued[i].number);
        expect_eq(value->number, i);
        expect_eq(queued[i].number, i);
    }
}

typedef struct Partly {
    const char *text;
    int32_t undeclared;
} Partly;

COPY_TEST(holds_the_bytes_that_no_member_describes) {
    evecs_id partly = EVECS_REFLECT(world, Partly, EVECS_MEMBER(Partly, text, "string"),
                                    EVECS_UNSAVED(Partly, undeclared));
    evecs_id bag = component_with("Bag", "items: Partly[]"), entity = SPAWN();
    Partly item = {"same", 1};
    expect_ok(evecs_set(world, entity, partly, &item));
    expect_ok(evecs_set(world, entity, bag, &(evecs_list){&item, 1, 0}));
    capture();
    ((Partly *)evecs_get(world, entity, partly))->undeclared = 2;
    ((Partly *)((evecs_list *)evecs_get(world, entity, bag))->items)->undeclared = 2;
    restore();
    expect_eq(((Partly *)evecs_get(world, entity, partly))->undeclared, 1);
    expect_eq(((Partly *)((evecs_list *)evecs_get(world, entity, bag))->items)->undeclared, 1);
}

COPY_TEST(outlasts_the_collection_of_its_archetypes) {
    evecs_id wanderer = SPAWN(), knight = with_number(SPAWN(PLAYER, FIRE), ARMOR, 5);
    LISTEN("armored", "Damage, target.Armor, target.Fire");
    hit(0, knight);
    capture();
    expect_ok(evecs_despawn(world, knight));
    wander(wanderer, 9000);
    for (int i = 0; i < 20; i++) hit(0, with_number(SPAWN(i % 2 ? ICE : DEAD), TEAM, i));
    forget_log();
    restore();
    expect_eq(number_of(knight, ARMOR), 5);
    expect_eq(count_entities(), 2);
    hit(0, knight);
    hit(0, wanderer);
    expect_log("armored");
}

COPY_TEST(leaves_prefabs_as_they_are_and_drops_links_to_what_has_gone) {
    evecs_id sword = evecs_prefab(world, "Sword"), axe = evecs_prefab(world, "Axe");
    evecs_id hilt = with_link(evecs_prefab(world, "Hilt"), EVECS_PARENT, sword);
    evecs_id ann = with_link(SPAWN(), WEAPON, sword), bob = with_link(SPAWN(), WEAPON, axe);
    capture();
    expect_ok(evecs_despawn(world, axe));
    expect_ok(evecs_despawn(world, ann));
    evecs_id blade = with_link(evecs_prefab(world, "Blade"), EVECS_PARENT, sword);
    with_link(with_number(sword, DAMAGE, 8), OWNER, SPAWN());
    with_link(hilt, OWNER, bob);
    restore();
    expect_eq(number_of(sword, DAMAGE), 8);
    expect_eq(evecs_linked(world, ann, WEAPON), sword);
    expect(!evecs_has(world, bob, WEAPON) && !evecs_has(world, sword, OWNER));
    expect_eq(evecs_holders(world, sword, EVECS_PARENT, NULL, 0), 2);
    expect_ok(evecs_despawn(world, bob));
    expect(!evecs_has(world, hilt, OWNER));
    expect_ok(evecs_despawn(world, sword));
    expect(!evecs_alive(world, blade) && !evecs_has(world, ann, WEAPON));
}

COPY_TEST(fires_restored_and_no_lifecycle_event) {
    evecs_id old = SPAWN(FIRE);
    capture();
    expect_ok(evecs_despawn(world, old));
    SPAWN(FIRE);
    LISTEN("anything", "");
    LISTEN("spawned", "Spawned");
    LISTEN("going", "Removing(Fire)");
    LISTEN("restored", "Restored");
    restore();
    expect_log("restored");
    expect_ok(evecs_snapshot_restore(world, &(evecs_snapshot){0}, NULL, NULL));
    expect_log("restored");
}

COPY_TEST(restored_gives_way_to_a_component_of_that_name) {
    evecs_id own = evecs_tag(world, "Restored");
    LISTEN("own", "Restored");
    LISTEN("built-in", "evecs:Restored");
    capture();
    restore();
    evecs_fire(world, &(evecs_event){.with = {{own, NULL}}});
    expect_log("built-in own");
}

// ---- Rules.

static void note_user(evecs_ctx *ctx) { note("%s", (const char *)ctx->user); }

static evecs_rule bind_word(evecs_id entity, const char *word) {
    return evecs_listen(world, &(evecs_listener_desc){.match = "Damage",
                                                      .entity = entity,
                                                      .run = note_user,
                                                      .user = (void *)word,
                                                      .free_user = note_freed});
}

static evecs_rule doomed_rule;

static void unregister_doomed(evecs_ctx *ctx) { evecs_unregister(ctx->world, doomed_rule); }

COPY_TEST(bound_listeners_come_and_go_with_their_entities) {
    evecs_id ann = SPAWN(), bob = SPAWN();
    bind_word(ann, "first");
    doomed_rule = bind_word(bob, "once");
    bind_word(ann, "second");
    capture();
    for (int round = 0; round < 2; round++) {
        expect_ok(evecs_despawn(world, ann));
        in_listener(unregister_doomed);
        bind_word(SPAWN(), "newcomer");
        bind_word(bob, "later");
        expect_log("");
        restore();
        forget_log();
        hit(0, ann);
        hit(0, bob);
        hit(0, SPAWN());
        expect_log("first second once");
    }
}

COPY_TEST(a_removed_listener_is_freed_once_no_copy_has_it) {
    evecs_id ann = SPAWN();
    bind_word(ann, "kept");
    capture();
    expect_ok(evecs_despawn(world, ann));
    expect_ok(evecs_step(world, 1));
    expect_log("");
    evecs_copy_free(copy);
    copy = NULL;
    expect_ok(evecs_step(world, 1));
    expect_log("freed:kept");
}

COPY_TEST(a_listener_stays_away_if_the_host_removed_it_or_may_have_freed_its_data) {
    evecs_id ann = SPAWN();
    evecs_rule owned = bind_word(ann, "owned");
    doomed_rule = evecs_listen(
        world,
        &(evecs_listener_desc){.match = "Damage", .entity = ann, .run = note_user, .user = "lent"});
    capture();
    expect_ok(evecs_unregister(world, owned));
    expect_log("freed:owned");
    in_listener(unregister_doomed);
    restore();
    hit(0, ann);
    expect_ok(evecs_despawn(world, ann));
    expect_log("");
}

static void add_a_system(evecs_ctx *ctx) {
    (void)ctx;
    SYSTEM("added", "");
}

COPY_TEST(setup_and_start_systems_run_again_only_if_they_had_yet_to) {
    SYSTEM("setup", "", .phase = EVECS_SETUP);
    SYSTEM("start", "", .phase = EVECS_START, .run = add_a_system);
    capture();
    for (int round = 0; round < 2; round++) {
        expect_ok(evecs_step(world, 1));
        expect_log("setup start added");
        restore();
    }
    expect_ok(evecs_step(world, 1));
    forget_log();
    capture();
    SYSTEM("late", "", .phase = EVECS_SETUP);
    for (int round = 0; round < 2; round++) {
        expect_ok(evecs_step(world, 1));
        expect_log("late added");
        restore();
    }
}

COPY_TEST(a_later_copy_undoes_the_restore_of_an_earlier_one) {
    SYSTEM("start", "", .phase = EVECS_START);
    evecs_copy *later = NULL;
    capture();
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_capture(world, &later));
    restore();
    expect_ok(evecs_restore(world, later));
    expect_ok(evecs_step(world, 1));
    expect_log("start");
    evecs_copy_free(later);
}

static void add_a_listener(evecs_ctx *ctx) {
    (void)ctx;
    LISTEN("added", "Damage");
}

COPY_TEST(no_longer_fits_once_a_rule_of_its_start_systems_has_gone) {
    SYSTEM("start", "", .phase = EVECS_START, .run = add_a_listener);
    evecs_copy *later = NULL;
    capture();
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_capture(world, &later));
    restore();
    expect(evecs_copy_fits(world, copy) && !evecs_copy_fits(world, later));
    evecs_copy_free(later);
    forget_log();
}

// ---- Mods and other worlds.

static evecs_id mana;

static void load_mana(void) { mana = component_with("Mana", "points: i32"); }
static void load_badly(void) { evecs_report(world, EVECS_FAILED, "no good"); }

COPY_TEST(is_refused_once_mods_have_changed_but_not_after_a_failed_reload) {
    expect_ok(LOAD("magic", load_mana));
    evecs_id wizard = with_number(SPAWN(), mana, 1);
    capture();
    with_number(wizard, mana, 2);
    expect_refused(LOAD("magic", load_badly), EVECS_FAILED);
    evecs_add(world, wizard, evecs_tag(world, "Late"));
    restore();
    expect_eq(number_of(wizard, mana), 1);
    expect_eq(count_matches("Late"), 0);

    with_number(wizard, mana, 3);
    expect_ok(LOAD("magic", load_mana));
    expect(!evecs_copy_fits(world, copy));
    expect_refused(evecs_restore(world, copy), EVECS_STALE, "before mods changed");
    expect_eq(number_of(wizard, mana), 3);
    capture();
    expect(evecs_copy_fits(world, copy));
}

static void copy_noted(void *to, const void *from, void *user) {
    (void)user;
    memcpy(to, from, sizeof(int32_t));
}

static void drop_noted(void *value, void *user) {
    (void)user;
    if (*(int32_t *)value) note("drop");
}

static void load_hooks(void) {
    mana = evecs_component(world, &(evecs_component_desc){.name = "Mana",
                                                          .size = sizeof(int32_t),
                                                          .copy = copy_noted,
                                                          .drop = drop_noted});
}

COPY_TEST(keeps_the_mod_whose_hooks_it_needs) {
    expect_ok(load_version("magic", "1", load_hooks));
    expect_ok(evecs_set(world, SPAWN(), mana, &(int32_t){1}));
    capture();
    expect_ok(load_version("magic", "2", load_hooks));
    expect_ok(evecs_step(world, 1));
    expect_log("");
    evecs_copy_free(copy);
    copy = NULL;
    expect_ok(evecs_step(world, 1));
    expect_log("drop released:1");
}

static void load_nothing(void) {}

COPY_TEST(outlives_its_world_and_fits_no_other) {
    expect_ok(load_version("magic", "1", load_hooks));
    expect_ok(load_version("plain", "2", load_nothing));
    expect_ok(evecs_set(world, SPAWN(), mana, &(int32_t){1}));
    capture();
    evecs_world *old = world;
    world = evecs_world_new(&(evecs_world_desc){0});
    evecs_world_free(old);
    expect_log("drop released:2");
    uint32_t begun = evecs_catch_begin(world);
    expect_eq(evecs_restore(world, copy), EVECS_STALE);
    evecs_catch_end(world, begun);
    expect_contains(evecs_last_error(world).message, "another world");
    capture();
    expect_log("drop released:1");
}

static void try_both(evecs_ctx *ctx) {
    expect_refused(evecs_capture(ctx->world, &copy), EVECS_NOT_NOW);
    expect_refused(evecs_restore(ctx->world, copy), EVECS_NOT_NOW);
}

COPY_TEST(refuses_what_it_cannot_do) {
    expect_refused(evecs_capture(world, NULL), EVECS_INVALID);
    expect_refused(evecs_restore(world, NULL), EVECS_INVALID);
    capture();
    in_system(try_both);
    evecs_mod_changes_begin(world);
    expect_refused(evecs_restore(world, copy), EVECS_NOT_NOW, "while mods change");
    evecs_mod_changes_end(world);
}
