// Which listeners hear an event, before and after others change things. Most cases fire twice, so
// that both a cold and a warm cache answer.
#include "tests/support/game.h"

#define expect_heard(source, target, want)                                                         \
    (hit(source, target), expect_log(want), hit(source, target), expect_log(want))

GAME_TEST(matching, each_roles_terms_are_judged_on_their_own) {
    LISTEN("s", "Damage, source.Player");
    LISTEN("t", "Damage, target.Player");
    LISTEN("!s", "Damage, !source.Player");
    LISTEN("!t", "Damage, !target.Player");
    LISTEN("?t", "Damage, ?target.Player");
    LISTEN("has_t", "Damage, target");
    LISTEN("no_s", "Damage, !source");
    LISTEN("own", "Damage, Player");
    evecs_id player = SPAWN(PLAYER), rock = SPAWN();
    expect_heard(player, player, "s t ?t has_t");
    expect_heard(player, rock, "s !t ?t has_t");
    expect_heard(rock, player, "t !s ?t has_t");
    expect_heard(player, 0, "s !t ?t");
    expect_heard(0, player, "t !s ?t has_t no_s");
    expect_heard(0, 0, "!s !t ?t no_s");
}

GAME_TEST(matching, any_of_runs_a_listener_once) {
    LISTEN("event", "Damage|Fire|Ice");
    LISTEN("target", "target.Fire|Ice");
    expect_heard(SPAWN(FIRE), SPAWN(), "event");
    evecs_fire(world,
               &(evecs_event){.target = SPAWN(FIRE, ICE), .with = {{FIRE, NULL}, {ICE, NULL}}});
    expect_log("event target");
}

GAME_TEST(matching, survives_an_archetype_emptying_and_filling) {
    LISTEN("soak", "Damage, target.Armor", .run = note_last_number);
    for (int32_t i = 0; i < 3; i++) {
        evecs_id knight = with_number(SPAWN(PLAYER), ARMOR, i);
        expect_heard(0, knight, text_of("soak %d", i));
        expect_ok(evecs_despawn(world, knight));
        expect_ok(evecs_step(world, 100));
    }
}

GAME_TEST(matching, a_late_listener_on_the_target_alone_runs_only_for_that_role) {
    evecs_id knight = SPAWN(ARMOR), rock = SPAWN();
    LISTEN("early", "Damage");
    expect_heard(knight, knight, "early");
    LISTEN("late", "target.Armor");
    expect_heard(rock, knight, "early late");
    expect_heard(knight, rock, "early");
    evecs_fire(world, &(evecs_event){.with = {{ARMOR, NULL}}});
    expect_log("");
}

GAME_TEST(matching, the_empty_pattern_hears_every_fired_event_and_no_lifecycle_one) {
    LISTEN("all", "");
    LISTEN("also", NULL);
    LISTEN("lifecycle", "Spawned");
    expect_heard(0, 0, "all also");
    evecs_fire(world, &(evecs_event){.with = {{evecs_tag(world, "Later"), NULL}}});
    evecs_fire(world, &(evecs_event){0});
    SPAWN(FIRE);
    expect_log("all also all also lifecycle");
}

GAME_TEST(matching, a_listener_does_not_run_on_data_that_an_earlier_one_took) {
    const char *roles[] = {"", "source.", "target."};
    evecs_callback *takers[] = {remove_from_event, remove_from_source, remove_from_target};
    for (size_t i = 0; i < COUNT(roles); i++) {
        open_game(NULL);
        LISTEN("missed", text_of("!%sDamage", roles[i]));
        LISTEN("take", "", .run = takers[i], .user = &DAMAGE);
        LISTEN("needs", text_of("%sDamage", roles[i]));
        LISTEN("lacks", text_of("!%sDamage", roles[i]));
        LISTEN("maybe", text_of("?%sDamage", roles[i]), .run = note_last_number,
               .stage = EVECS_MONITOR);
        for (int again = 0; again < 2; again++) {
            hit(SPAWN(DAMAGE), SPAWN(DAMAGE));
            expect_log("take lacks maybe none");
        }
    }
}

GAME_TEST(matching, an_added_component_reaches_only_later_listeners) {
    const char *roles[] = {"", "source.", "target."};
    evecs_callback *givers[] = {add_to_event, add_to_source, add_to_target};
    for (size_t i = 0; i < COUNT(roles); i++) {
        open_game(NULL);
        LISTEN("passed", text_of("%sArmor", roles[i]));
        LISTEN("give", "Damage", .run = givers[i], .user = &ARMOR);
        LISTEN("later", text_of("Damage, %sArmor", roles[i]), .run = note_last_number);
        LISTEN("lacks", text_of("!%sArmor", roles[i]));
        for (int again = 0; again < 2; again++) {
            hit(SPAWN(), SPAWN());
            expect_log("give later 0");
        }
    }
}

GAME_TEST(matching, a_change_to_one_entity_counts_in_both_its_roles) {
    LISTEN("take", "", .run = remove_from_source, .user = &ARMOR);
    LISTEN("needs", "target.Armor");
    evecs_id knight = SPAWN(ARMOR);
    hit(knight, knight);
    expect_log("take");
}

GAME_TEST(matching, a_change_in_a_nested_fire_counts_for_the_outer_one) {
    LISTEN("outer", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("melt", "Fire", .run = remove_from_target, .user = &ARMOR);
    LISTEN("needs", "Damage, target.Armor");
    hit(0, SPAWN(ARMOR));
    expect_log("outer melt");
}

static void check_target_kept(evecs_ctx *ctx) {
    expect(ctx->target && !evecs_alive(world, ctx->target));
    expect_eq(*(evecs_id *)evecs_get(world, ctx->event, EVECS_TARGET), ctx->target);
}

static void despawn_and_replace(evecs_ctx *ctx) {
    despawn_target(ctx);
    SPAWN(ARMOR);
}

GAME_TEST(matching, a_despawned_target_is_missing_and_the_firer_is_told) {
    LISTEN("kill", "Damage", .run = despawn_and_replace);
    LISTEN("needs", "target.Armor");
    LISTEN("has_one", "target");
    LISTEN("lacks", "!target.Armor, !target", .run = check_target_kept);
    LISTEN("source", "source.Armor");
    for (int again = 0; again < 2; again++) {
        evecs_outcome outcome = hit(SPAWN(ARMOR), SPAWN(ARMOR));
        expect_log("kill lacks source");
        expect(outcome.participant_gone && !outcome.cancelled);
    }
}

GAME_TEST(matching, the_firer_is_told_whichever_participant_went_and_however_late) {
    LISTEN("kill", "Damage", .run = despawn_target, .stage = EVECS_MONITOR);
    expect(hit(0, SPAWN()).participant_gone);
}

static void despawn_given(evecs_ctx *ctx) {
    expect_ok(evecs_despawn(world, *(evecs_id *)ctx->user));
}

GAME_TEST(matching, an_event_can_carry_further_roles) {
    evecs_id sword = with_number(SPAWN(FIRE), TEAM, 3), victim = SPAWN();
    LISTEN("burn", "Damage, weapon.Fire, weapon.Team", .run = note_last_number);
    LISTEN("break", "weapon", .run = despawn_given, .user = &victim);
    LISTEN("bare", "Damage, !weapon.Fire");
    evecs_event swing = {.with = {{DAMAGE, &dealt}, {WEAPON, &sword}}};
    expect(!evecs_fire(world, &swing).participant_gone);
    expect_log("burn 3 break");
    victim = sword;
    expect(evecs_fire(world, &swing).participant_gone);
    expect_log("burn 3 break bare");
    expect_heard(0, 0, "bare");
}

static void redirect(evecs_ctx *ctx) {
    with_link(ctx->event, EVECS_TARGET, *(evecs_id *)ctx->user);
}
static void note_target(evecs_ctx *ctx) {
    note("%s", ctx->target ? evecs_name(world, ctx->target) : "nobody");
}

GAME_TEST(matching, repointing_the_target_rematches_the_rest) {
    evecs_id king = with_name(SPAWN(PLAYER), "king"), guard = with_name(SPAWN(ARMOR), "guard");
    LISTEN("shield", "Damage", .run = redirect, .user = &guard);
    LISTEN("royal", "target.Player");
    LISTEN("soak", "target.Armor");
    LISTEN("log", "", .run = note_target);
    const evecs_id targets[] = {king, king, 0};
    for (size_t i = 0; i < COUNT(targets); i++) {
        evecs_outcome outcome = hit(0, targets[i]);
        expect_log("shield soak log guard");
        expect_eq(*(evecs_id *)evecs_attached(&outcome, EVECS_TARGET)->data, guard);
    }
    guard = 0;
    evecs_outcome outcome = hit(0, king);
    expect_log("shield log nobody");
    expect_eq(outcome.removed[0], EVECS_TARGET);
}

GAME_TEST(matching, paths_follow_links_as_they_are_at_each_fire) {
    LISTEN("parent", "target.parent.Team", .run = note_last_number);
    LISTEN("nearest", "target.parent*.Team", .run = note_last_number);
    LISTEN("pet", "source.Owner.Player");
    evecs_id top = with_number(SPAWN(PLAYER), TEAM, 1), middle = child_of(top),
             leaf = child_of(middle);
    expect_heard(top, top, "");
    expect_heard(leaf, middle, "parent 1 nearest 1");
    expect_heard(with_link(leaf, OWNER, top), leaf, "nearest 1 pet");
    with_number(middle, TEAM, 2);
    expect_heard(with_link(leaf, OWNER, middle), leaf, "parent 2 nearest 2");
}

static evecs_id root, branch;

static void change_ancestry(evecs_ctx *ctx) {
    int how = *(int *)ctx->user;
    if (how == 0) expect_ok(evecs_remove(world, root, TEAM));
    if (how == 1) with_number(branch, TEAM, 2);
    if (how == 2) with_link(branch, EVECS_PARENT, with_number(SPAWN(), TEAM, 3));
    if (how == 3) with_link(ctx->target, EVECS_PARENT, root);
}

GAME_TEST(matching, changing_an_ancestor_rematches_the_rest) {
    const char *heard[] = {"change", "change nearest 2 grandparent 1",
                           "change nearest 3 grandparent 3", "change nearest 1"};
    int how;
    LISTEN("change", "", .run = change_ancestry, .user = &how);
    LISTEN("nearest", "target.parent*.Team", .run = note_last_number);
    LISTEN("grandparent", "target.parent.parent.Team", .run = note_last_number);
    for (how = 0; how < 4; how++) {
        root = with_number(SPAWN(), TEAM, 1);
        branch = child_of(root);
        hit(0, child_of(branch));
        expect_log(heard[how]);
    }
}

static void unregister_named(evecs_ctx *ctx) {
    evecs_rule rule = evecs_find_rule(world, ctx->user);
    if (rule) expect_ok(evecs_unregister(world, rule));
}

GAME_TEST(matching, a_listener_removed_during_a_fire_does_not_run_again) {
    const char *cases[][3] = {{"a", "a b c d", "b c d"},
                              {"b", "a b c d", "a c d"},
                              {"c", "a b d", "a b d"},
                              {"d", "a b c", "a b c"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        open_game(NULL);
        LISTEN("a", "Damage");
        LISTEN("b", "Damage", .run = unregister_named, .user = (void *)cases[i][0]);
        LISTEN("c", "Damage");
        LISTEN("d", "Damage");
        hit(0, 0);
        expect_log(cases[i][1]);
        expect_heard(0, 0, cases[i][2]);
    }
}

static void leave(evecs_ctx *ctx) {
    unregister_named(ctx);
    note("left");
}

GAME_TEST(matching, user_data_is_freed_once_no_callback_is_running) {
    evecs_rule rule = LISTEN("a", "Damage", .run = leave, .user = "a", .free_user = note_freed);
    evecs_rule idle = LISTEN("b", "Damage", .user = "b", .free_user = note_freed);
    LISTEN("c", "Fire", .user = "c", .free_user = note_freed);
    hit(0, 0);
    expect_log("a left b freed:a");
    expect_refused(evecs_unregister(world, rule), EVECS_STALE);
    expect_ok(evecs_unregister(world, idle));
    expect_log("freed:b");
    evecs_rule heir = LISTEN("a", "Damage");
    expect(heir && heir != rule && heir != idle);
    close_world();
    expect_log("freed:c");
}

static void add_listeners_once(evecs_ctx *ctx) {
    if (evecs_find_rule(world, "first")) return;
    LISTEN("first", "", .order = -1);
    LISTEN("last", "", .order = 9);
    fire_tag(ctx);
    expect_ok(evecs_add(world, ctx->event, CRITICAL));
}

GAME_TEST(matching, a_listener_added_during_a_fire_first_runs_for_the_next_to_start) {
    LISTEN("adder", "Damage", .run = add_listeners_once, .user = &FIRE);
    LISTEN("crit", "Critical");
    hit(0, 0);
    expect_log("adder first last crit");
    expect_heard(0, 0, "first adder last");
}

GAME_TEST(matching, a_bad_listener_is_refused_and_keeps_its_user_data) {
    LISTEN("taken", "Damage");
    expect_none(
        evecs_listen(world,
                     &(evecs_listener_desc){.match = "", .user = "x", .free_user = note_freed}),
        EVECS_INVALID);
    expect_none(evecs_listen(world, NULL), EVECS_INVALID);
    expect_none(LISTEN("taken", ""), EVECS_TAKEN, "host:taken");
    expect_none(SYSTEM("taken", ""), EVECS_TAKEN, "host:taken");
    expect_none(LISTEN("a:b", ""), EVECS_INVALID, "a:b");
    expect_none(LISTEN("x", "target.Armr"), EVECS_UNKNOWN, "Armor", "column 8");
    expect_none(LISTEN("x", "", .stage = (evecs_stage)3), EVECS_INVALID);
    expect_none(LISTEN("x", "", .hears = (evecs_hears)4), EVECS_INVALID);
    expect_none(LISTEN("x", "", .stage = EVECS_EFFECT, .cancel_on_failure = true), EVECS_INVALID);
    expect_none(LISTEN("x", "", .entity = despawned_entity()), EVECS_STALE);
    expect_none(LISTEN("x", "", .entity = SPAWN(), .role = HEALTH), EVECS_INVALID, "link");
    expect_text(rule_names(), "host:taken");
    expect_log("");
}

GAME_TEST(matching, a_bound_listener_hears_one_entity_in_one_role) {
    evecs_id a = SPAWN(), b = SPAWN();
    LISTEN("a_hit", "Damage", .entity = a);
    LISTEN("any", "Damage");
    LISTEN("a_hits", "Damage", .entity = a, .role = EVECS_SOURCE, .order = -1);
    LISTEN("a_swung", "", .entity = a, .role = WEAPON);
    LISTEN("a_burnt", "Fire", .entity = a);
    expect_heard(b, a, "a_hit any");
    expect_heard(a, b, "a_hits any");
    expect_heard(a, a, "a_hits a_hit any");
    expect_heard(0, 0, "any");
    evecs_fire(world, &(evecs_event){.with = {{WEAPON, &a}}});
    expect_log("a_swung");
}

GAME_TEST(matching, a_bound_listener_hears_the_end_of_its_entity_and_goes_with_it) {
    evecs_id parent = SPAWN(), child = child_of(parent);
    evecs_rule rule =
        LISTEN("hit", "Damage", .entity = child, .user = "hit", .free_user = note_freed);
    LISTEN("bye", "Despawning|Removing(parent)", .entity = child);
    expect_ok(evecs_despawn(world, parent));
    expect_log("bye bye freed:hit");
    expect_text(rule_names(), "");
    expect_refused(evecs_unregister(world, rule), EVECS_STALE);
    expect_heard(SPAWN(), SPAWN(), "");
}

GAME_TEST(matching, bound_listeners_follow_a_repointed_role) {
    evecs_id king = SPAWN(), guard = SPAWN();
    LISTEN("guard_early", "Damage", .entity = guard);
    LISTEN("shield", "Damage", .entity = king, .run = redirect, .user = &guard);
    LISTEN("king_late", "Damage", .entity = king);
    LISTEN("guard_late", "Damage", .entity = guard);
    expect_heard(0, king, "shield guard_late");
}

GAME_TEST(matching, a_hundred_thousand_bound_listeners_each_hear_their_own) {
    static evecs_id all[100000];
    expect_ok(evecs_spawn_many(world, COUNT(all), NULL, 0, all));
    for (size_t i = 0; i < COUNT(all); i++)
        evecs_listen(world,
                     &(evecs_listener_desc){.match = "Damage", .run = double_it, .entity = all[i]});
    for (size_t i = 0; i < COUNT(all); i++) {
        expect_eq(hit(all[COUNT(all) - 1], all[i]).ran, 1);
        expect_ok(evecs_despawn(world, all[i]));
    }
    expect_eq(evecs_stats_of(world).listeners, 0);
}

static void check_term_absent(evecs_ctx *ctx) {
    expect_eq(evecs_term(ctx, 0).component, 0);
    expect_eq(evecs_field(ctx, evecs_id, 0), NULL);
}

GAME_TEST(matching, an_any_of_passes_over_a_despawned_participant) {
    LISTEN("kill", "Damage", .run = despawn_target);
    LISTEN("either", "target|Damage", .run = note_last_number);
    LISTEN("maybe", "?target", .run = check_term_absent);
    hit(0, SPAWN());
    expect_log("kill either 10 maybe");
}

GAME_TEST(matching, holds_while_tens_of_thousands_of_archetypes_come_and_go) {
    LISTEN("soak", "Damage, target.Armor", .run = note_last_number);
    LISTEN("bare", "Damage, !target.Armor");
    SYSTEM("wear", "Armor", .run = note_last_number);
    evecs_id knight = with_number(SPAWN(), ARMOR, 3), peasant = SPAWN();
    for (int i = 0; i < 1500; i++) {
        wander(i % 2 ? knight : peasant, 13);
        expect_heard(0, knight, "soak 3");
        expect_heard(0, peasant, "bare");
        expect_ok(evecs_step(world, i % 100 == 0));
        expect_log(i % 100 ? "" : "wear 3");
    }
}

GAME_TEST(matching, holds_for_tens_of_thousands_of_kinds_of_event) {
    evecs_id tags[64];
    for (int i = 0; i < 64; i++) tags[i] = evecs_tag(world, text_of("T%d", i));
    evecs_listen(world, &(evecs_listener_desc){.match = "T0, !T1", .run = do_nothing});
    evecs_id knight = SPAWN();
    for (int a = 0; a < 64; a++) {
        wander(knight, 200);
        for (int b = a + 1; b < 64; b++) {
            for (int c = b + 1; c < 64; c++) {
                evecs_event event = {.target = knight,
                                     .with = {{tags[a], NULL}, {tags[b], NULL}, {tags[c], NULL}}};
                expect_eq(evecs_fire(world, &event).ran, a == 0 && b != 1);
            }
        }
    }
    expect_eq(evecs_fire(world, &(evecs_event){.with = {{tags[0], NULL}}}).ran, 1);
}

static void check_every_field(evecs_ctx *ctx) {
    for (size_t i = 0; i < evecs_term_count(ctx); i++) {
        evecs_term_info term = evecs_term(ctx, i);
        size_t size = evecs_component_of(world, term.component)->size;
        expect_eq(evecs_field_sized(ctx, i, size), evecs_get(world, term.entity, term.component));
        expect_none(evecs_field_sized(ctx, i, size + 1), EVECS_LAYOUT);
        expect_none(evecs_field_sized(ctx, i, size + 4096), EVECS_LAYOUT);
    }
}

GAME_TEST(matching, fields_are_right_for_any_number_of_terms_sizes_and_linked_entities) {
    const size_t sizes[] = {1, 4, 4095, 4096, 65536, 65540};
    evecs_id target = SPAWN();
    const char *match = "Damage";
    for (size_t i = 1; i < EVECS_MAX_TERMS; i++) {
        evecs_id link = evecs_link(world, text_of("L%zu", i), EVECS_REMOVE_LINK);
        evecs_id data = evecs_struct(world, text_of("C%zu", i), sizes[i % COUNT(sizes)], 0, NULL);
        SPAWN(data);
        with_link(target, link, SPAWN(data));
        match = text_of("%s, target.L%zu.C%zu", match, i, i);
        evecs_rule rule = LISTEN("check", match, .run = check_every_field);
        expect_heard(0, target, "check");
        expect_heard(target, target, "check");
        expect_ok(evecs_unregister(world, rule));
    }
}
