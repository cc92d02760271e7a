#include "tests/support/game.h"

static void note_target(evecs_ctx *ctx) {
    const char *name = evecs_name(world, ctx->target);
    expect(evecs_alive(world, ctx->target) && !ctx->source);
    if (name) note("%s", name);
}

// Each listener is named after its kind.
#define HEAR(...) hear(EVECS_NAMES(__VA_ARGS__))
static void hear(const char *const *kinds) {
    for (; *kinds; kinds++) expect(LISTEN(*kinds, *kinds, .run = note_target));
}

GAME_TEST(lifecycle, each_change_raises_its_own_events) {
    HEAR("Spawned", "Added(Health)", "Set(Health)", "Removing(Health)", "Despawning");
    evecs_id entity = SPAWN();
    expect_log("Spawned");
    with_number(entity, HEALTH, 1);
    expect_log("Added(Health) Set(Health)");
    with_number(entity, HEALTH, 1);
    expect_log("Set(Health)");
    expect_ok(evecs_remove(world, entity, HEALTH));
    expect_log("Removing(Health)");
    expect_ok(evecs_add(world, entity, HEALTH));
    expect_log("Added(Health)");
    expect_ok(evecs_despawn(world, entity));
    expect_log("Despawning Removing(Health)");
}

static void edit_the_event(evecs_ctx *ctx) {
    expect_ok(evecs_remove(world, with_number(ctx->event, HEALTH, 1), HEALTH));
}

GAME_TEST(lifecycle, what_is_no_change_or_not_announced_raises_nothing) {
    evecs_id has = SPAWN(HEALTH), lacks = SPAWN();
    HEAR("Spawned", "Added(Health)", "Set(Health)", "Removing(Health)", "Despawning");
    LISTEN("edit", "Damage", .run = edit_the_event);
    expect_ok(evecs_remove(world, lacks, HEALTH));
    expect_ok(evecs_add(world, has, HEALTH));
    expect_ok(evecs_add(world, has, FIRE));
    expect_ok(evecs_set_member(world, has, HEALTH, "points", &(int32_t){1}));
    hit(has, lacks);
    close_world();
    expect_log("edit");
}

GAME_TEST(lifecycle, a_spawn_is_announced_once_all_its_values_are_in_place) {
    const char *kinds[] = {"Spawned", "Added(Armor)", "Set(Armor)", "Added(Health)", "Set(Health)"};
    for (size_t i = 0; i < COUNT(kinds); i++)
        LISTEN(kinds[i], text_of("%s, target.Armor, target.Health", kinds[i]),
               .run = note_last_number);
    evecs_value values[] = {{ARMOR, NULL}, {HEALTH, (int32_t[]){7, 8}}};
    evecs_spawn_with(world, values, 2);
    expect_log("Spawned 7 Added(Armor) 7 Added(Health) 7 Set(Health) 7");
    evecs_spawn_many(world, 2, values, 2, NULL);
    expect_log("Spawned 7 Added(Armor) 7 Added(Health) 7 Set(Health) 7 "
               "Spawned 8 Added(Armor) 8 Added(Health) 8 Set(Health) 8");
}

GAME_TEST(lifecycle, events_go_through_the_same_matching_and_all_stages) {
    LISTEN("monitor", "Set(Health)", .stage = EVECS_MONITOR);
    LISTEN("effect", "Set(Health), target.parent.Team", .stage = EVECS_EFFECT,
           .run = note_last_number);
    LISTEN("either", "Set(Armor)|Set(Health), !target.Dead");
    LISTEN("no_kind", "target.Health");
    LISTEN("not_kind", "!Set(Armor)");
    LISTEN("cancelled", "Set(Health)", .hears = EVECS_HEARS_CANCELLED);
    with_number(child_of(with_number(SPAWN(), TEAM, 4)), HEALTH, 1);
    with_number(SPAWN(DEAD), HEALTH, 1);
    hit(0, 0);
    expect_log("either effect 4 monitor monitor not_kind");
}

static void resist(evecs_ctx *ctx) {
    expect_refused(evecs_cancel(ctx, "no"), EVECS_READ_ONLY);
    expect_refused(evecs_add(world, ctx->event, FIRE), EVECS_READ_ONLY);
    expect_refused(evecs_remove(world, ctx->event, EVECS_TARGET), EVECS_READ_ONLY);
}

GAME_TEST(lifecycle, events_cannot_be_cancelled_or_changed) {
    LISTEN("resist", "Despawning", .run = resist);
    expect(!evecs_alive(world, despawned_entity()));
    expect_log("resist");
}

GAME_TEST(lifecycle, a_despawn_goes_through_holders_then_links_then_its_own_components) {
    evecs_id ship = with_name(SPAWN(FIRE, HEALTH), "ship");
    evecs_id mast = with_name(SPAWN(HEALTH), "mast"), hull = with_name(SPAWN(), "hull");
    with_link(with_name(SPAWN(), "captain"), OWNER, ship);
    with_link(hull, EVECS_PARENT, ship);
    with_name(child_of(with_link(mast, EVECS_PARENT, ship)), "flag");
    HEAR("Despawning", "Removing(Health)", "Removing(Fire)", "Removing(Owner)");
    expect_ok(evecs_despawn(world, ship));
    expect_log("Despawning ship Despawning mast Despawning flag Removing(Health) mast "
               "Despawning hull Removing(Owner) captain Removing(Health) ship Removing(Fire) ship");
}

GAME_TEST(lifecycle, a_despawn_keeps_every_value_and_ancestor_intact) {
    evecs_id parent = with_number(SPAWN(), TEAM, 4);
    with_number(with_number(child_of(parent), ARMOR, 3), HEALTH, 7);
    LISTEN("armor", "Removing(Armor), target.Health", .run = note_last_number);
    LISTEN("health", "Removing(Health), target.Armor", .run = note_last_number);
    LISTEN("team", "Removing(Health), target.parent.Team", .run = note_last_number);
    expect_ok(evecs_despawn(world, parent));
    expect_log("armor 7 health 3 team 4");
}

static void tear_down_more(evecs_ctx *ctx) {
    const int32_t *points = evecs_field(ctx, int32_t, 1);
    int32_t before = *points;
    evecs_id rival = evecs_linked(world, ctx->target, OWNER);
    remove_from_target(ctx);
    if (before == 1) despawn_target(ctx);
    hit(0, ctx->target);
    if (rival) expect_ok(evecs_despawn(world, rival));
    expect_eq(*points, before);
    note("%d", before);
}

GAME_TEST(lifecycle, a_removal_is_announced_once_whatever_its_listener_does) {
    LISTEN("removing", "Removing(Health), target.Health", .run = tear_down_more, .user = &HEALTH);
    LISTEN("hit", "Damage, target.Health");
    expect_ok(evecs_remove(world, with_number(SPAWN(), HEALTH, 2), HEALTH));
    expect_log("removing hit 2");
    evecs_id a = with_number(SPAWN(), HEALTH, 1), b = with_number(SPAWN(), HEALTH, 3);
    expect_ok(evecs_despawn(world, with_link(a, OWNER, b)));
    expect_log("removing hit removing hit 3 1");
    expect_eq(count_entities(), 1);
}

GAME_TEST(lifecycle, a_removal_listener_may_despawn_the_entity) {
    evecs_id entity = SPAWN(HEALTH, ARMOR);
    HEAR("Despawning", "Removing(Armor)");
    LISTEN("kill", "Removing(Health)", .run = despawn_target);
    expect_ok(evecs_remove(world, entity, HEALTH));
    expect_log("kill Despawning Removing(Armor)");
    expect(!evecs_alive(world, entity));
}

static void despawn_parent(evecs_ctx *ctx) {
    evecs_id parent = evecs_linked(world, ctx->target, EVECS_PARENT);
    if (parent) expect_ok(evecs_despawn(world, parent));
    note_target(ctx);
}

GAME_TEST(lifecycle, a_despawning_child_may_despawn_its_parent) {
    evecs_id parent = with_name(SPAWN(), "mother"), child = with_name(child_of(parent), "son");
    LISTEN("bye", "Despawning", .run = despawn_parent);
    expect_ok(evecs_despawn(world, child));
    expect_log("bye bye mother son");
    expect_eq(count_entities(), 0);
}

static void cling(evecs_ctx *ctx) {
    evecs_id bystander = *(evecs_id *)ctx->user;
    evecs_set_link(world, bystander, OWNER, ctx->target);
    evecs_set(world, ctx->target, HANDLE, &(Handle){&(int32_t){5}});
    forget_errors();
}

GAME_TEST(lifecycle, nothing_is_left_pointing_at_a_despawned_entity) {
    const char *moments[] = {"Despawning", "Removing(Health)"};
    for (size_t i = 0; i < COUNT(moments); i++) {
        evecs_id bystander = SPAWN();
        evecs_rule rule = LISTEN("cling", moments[i], .run = cling, .user = &bystander);
        expect_ok(evecs_despawn(world, SPAWN(HEALTH)));
        expect_log("cling");
        expect(!evecs_has(world, bystander, OWNER));
        expect_eq(live_handles, 0);
        expect_ok(evecs_unregister(world, rule));
    }
}

static void adopt(evecs_ctx *ctx) {
    note("%s", evecs_status_text(evecs_set_link(world, SPAWN(), EVECS_PARENT, ctx->target)));
}

GAME_TEST(lifecycle, an_entity_takes_new_links_only_until_despawning_is_over) {
    LISTEN("early", "Despawning, target.Health", .run = adopt);
    LISTEN("late", "Removing(Health)", .run = adopt);
    expect_ok(evecs_despawn(world, SPAWN(HEALTH)));
    expect_log("early ok late stale id");
    expect_error(EVECS_STALE);
    expect_eq(count_entities(), 1);
}

GAME_TEST(lifecycle, set_is_not_raised_for_what_an_added_listener_took_away) {
    LISTEN("undo", "Added(Health)", .run = remove_from_target, .user = &HEALTH);
    LISTEN("kill", "Added(Armor)", .run = despawn_target);
    HEAR("Set(Health)", "Set(Armor)");
    expect(!evecs_has(world, with_number(SPAWN(), HEALTH, 1), HEALTH));
    expect(!evecs_alive(world, with_number(SPAWN(), ARMOR, 1)));
    expect_log("undo kill");
}

static void count_up(evecs_ctx *ctx) {
    evecs_set(world, ctx->target, HEALTH, &(int32_t){number_of(ctx->target, HEALTH) + 1});
}

static void spawn_another(evecs_ctx *ctx) { evecs_spawn(ctx->world); }

static void despawn_owner(evecs_ctx *ctx) {
    evecs_despawn(world, evecs_linked(world, ctx->target, OWNER));
}

TEST(lifecycle, at_the_depth_limit_the_change_itself_is_refused) {
    open_game(&(evecs_world_desc){.max_depth = 5});
    evecs_id last = SPAWN();
    for (int i = 0; i < 9; i++) last = with_link(SPAWN(), OWNER, last);
    LISTEN("count", "Set(Health)", .run = count_up);
    expect_eq(number_of(with_number(last, HEALTH, 1), HEALTH), 5);
    expect_error(EVECS_TOO_DEEP, "host:count", "Set(Health)");
    LISTEN("chain", "Despawning", .run = despawn_owner);
    expect_ok(evecs_despawn(world, last));
    expect_eq(count_entities(), 5);
    expect_error(EVECS_TOO_DEEP, "host:chain");
    LISTEN("breed", "Spawned", .run = spawn_another);
    SPAWN();
    expect_eq(count_entities(), 10);
    expect_error(EVECS_TOO_DEEP, "host:breed");
}

TEST(lifecycle, a_cascade_adds_no_depth) {
    open_game(&(evecs_world_desc){.max_depth = 1});
    evecs_id root = SPAWN();
    child_of(child_of(root));
    HEAR("Despawning");
    expect_ok(evecs_despawn(world, root));
    expect_log("Despawning Despawning Despawning");
}

GAME_TEST(lifecycle, a_kind_needs_a_known_component) {
    expect_none(LISTEN("x", "Added(Helth)"), EVECS_UNKNOWN, "Health", "column 7");
    expect_none(LISTEN("x", "Addded(Health)"), EVECS_SYNTAX, "Added");
    expect_none(LISTEN("x", "Added(Added(Health))"), EVECS_SYNTAX, "column 7");
}

static void listen_for(evecs_ctx *ctx) { LISTEN(ctx->user, ctx->user); }

GAME_TEST(lifecycle, a_listener_added_by_one_event_hears_the_next_of_the_same_call) {
    const char *chain[] = {"Spawned",     "Added(Armor)", "Set(Armor)",      "Added(Health)",
                           "Set(Health)", "Despawning",   "Removing(Armor)", "Removing(Health)"};
    for (size_t i = 0; i + 1 < COUNT(chain); i++) {
        open_game(NULL);
        LISTEN("adder", chain[i], .run = listen_for, .user = (void *)chain[i + 1]);
        evecs_id entity = evecs_spawn_with(world, &(evecs_value){ARMOR, &(int32_t){1}}, 1);
        expect_ok(evecs_despawn(world, with_number(entity, HEALTH, 1)));
        expect_log(text_of("adder %s", chain[i + 1]));
    }
}

static void take_armor(evecs_ctx *ctx) {
    expect_ok(evecs_remove(world, ctx->target, ARMOR));
    expect(!evecs_has(world, ctx->target, ARMOR));
}

GAME_TEST(lifecycle, a_despawn_lets_a_component_that_has_had_its_turn_be_removed_unannounced) {
    LISTEN("first", "Removing(Health), target.Armor", .run = take_armor);
    LISTEN("second", "Removing(Health), target.Armor", .run = take_armor);
    expect_ok(evecs_despawn(world, SPAWN(ARMOR, HEALTH)));
    expect_log("first");
    LISTEN("armor", "Removing(Armor)");
    expect_ok(evecs_despawn(world, SPAWN(ARMOR, HEALTH)));
    expect_log("armor first");
}

GAME_TEST(lifecycle, a_despawn_announces_a_component_that_is_removed_before_its_turn_once) {
    LISTEN("armor", "Removing(Armor)", .run = remove_from_target, .user = &HEALTH);
    LISTEN("health", "Removing(Health)");
    LISTEN("after", "Removing(Armor), !target.Health");
    expect_ok(evecs_despawn(world, SPAWN(ARMOR, HEALTH)));
    expect_log("armor health after");
}

static void note_and_double(evecs_ctx *ctx) {
    int32_t *points = evecs_field(ctx, int32_t, 1);
    note("%s %d", evecs_name(world, ctx->target), *points);
    *points *= 2;
}

GAME_TEST(lifecycle, a_spawns_listeners_see_its_name_and_its_overrides) {
    evecs_id orc = with_number(with_number(evecs_prefab(world, "Orc"), HEALTH, 10), ARMOR, 2);
    evecs_id axe = with_link(evecs_prefab(world, NULL), EVECS_PARENT, orc), camp = SPAWN();
    with_link(orc, WEAPON, axe);
    LISTEN("spawned", "Spawned, target.Health", .run = note_and_double);
    LISTEN("set", "Set(Health)");
    evecs_value values[] = {{HEALTH, &(int32_t){500}}, {EVECS_PARENT, &camp}, {FIRE, NULL}};
    evecs_id chief = evecs_spawn_as(world, &(evecs_spawn_desc){orc, "chief", values, 3});
    expect_log("spawned chief 500 set");
    expect(number_of(chief, HEALTH) == 1000 && number_of(chief, ARMOR) == 2);
    expect(evecs_has(world, chief, FIRE) && evecs_linked(world, chief, EVECS_PARENT) == camp);
    expect_eq(evecs_linked(world, evecs_linked(world, chief, WEAPON), EVECS_PARENT), chief);
    evecs_spawn_as(world, &(evecs_spawn_desc){.name = "scout", .values = values, .count = 1});
    expect_log("spawned scout 500 set");
}

GAME_TEST(lifecycle, a_spawn_that_is_refused_makes_nothing) {
    evecs_id orc = evecs_prefab(world, "Orc"), gone = despawned_entity();
    with_name(SPAWN(), "chief");
    expect_none(evecs_spawn_as(world, &(evecs_spawn_desc){.prefab = orc, .name = "chief"}),
                EVECS_TAKEN, "chief");
    expect_none(
        evecs_spawn_as(world, &(evecs_spawn_desc){orc, "a", &(evecs_value){OWNER, &gone}, 1}),
        EVECS_STALE);
    evecs_value twice[] = {{FIRE, NULL}, {FIRE, NULL}};
    expect_none(evecs_spawn_as(world, &(evecs_spawn_desc){orc, "a", twice, 2}), EVECS_INVALID);
    expect_none(evecs_spawn_as(world, NULL), EVECS_INVALID);
    expect_eq(count_entities(), 1);
}

GAME_TEST(lifecycle, a_spawn_may_copy_values_from_the_table_that_it_grows) {
    evecs_id orc = evecs_prefab(world, "Orc"), lord = SPAWN();
    evecs_id last = with_link(with_number(SPAWN(), HEALTH, 7), OWNER, lord);
    for (int i = 0; i < 200; i++) {
        evecs_value values[] = {{HEALTH, evecs_get(world, last, HEALTH)},
                                {OWNER, evecs_get(world, last, OWNER)}};
        last = evecs_spawn_as(world,
                              &(evecs_spawn_desc){i < 100 ? orc : 0, text_of("%d", i), values, 2});
        expect(number_of(last, HEALTH) == 7 && evecs_linked(world, last, OWNER) == lord);
    }
}

GAME_TEST(lifecycle, a_term_that_forgets_the_target_is_refused) {
    static const char *const refused[][2] = {
        {"Spawned, Fire", "column 10: a lifecycle event has no Fire"},
        {"?Health, Added(Fire)|Removing(Ice)", "write target.Health"},
        {"Despawning, Owner.parent.Health", "write target.Owner"},
        {"Set(Health), source.Fire", "its entity is the target"},
        {"Removed(Health)", "Removing(Component)"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        expect_none(LISTEN("bad", refused[i][0]), EVECS_SYNTAX, refused[i][1]);
    LISTEN("either", "Spawned|Damage, !Fire");
    LISTEN("spawned", "Spawned, target, !source, !world.Fire, !target.Owner.Fire");
    SPAWN(FIRE);
    expect_log("either spawned");
}
