// The engine's side of mods: ownership, reloading and rolling back.
#include "tests/support/game.h"

#define expect_heard(want) (hit(0, 0), expect_log(want))

static void load_a(void) { LISTEN("a", "Damage"); }
static void load_b(void) { LISTEN("b", "Damage"); }
static void load_two(void) { LISTEN("new", "Damage"), LISTEN("a", "Damage"); }

static const char *loaded_mods(void) {
    const char *all = "";
    for (size_t i = 0; evecs_mod_at(world, i).name; i++)
        all = text_of("%s%s%s@%s", all, i ? " " : "", evecs_mod_at(world, i).name,
                      evecs_mod_at(world, i).version);
    return all;
}

static void register_more(evecs_ctx *ctx) {
    note("%s", evecs_current_mod(ctx->world));
    expect(evecs_find_rule(world, "maker"));
    LISTEN("made", "Fire");
}

static void load_maker(void) {
    expect_text(evecs_current_mod(world), "magic");
    expect(evecs_in_callback(world));
    expect_ok(evecs_add(world, evecs_prefab(world, "Wizard"), evecs_tag(world, "Mana")));
    LISTEN("maker", "Damage", .run = register_more, .user = "maker", .free_user = note_freed);
    SYSTEM("tick", "");
}

GAME_TEST(mods, a_mod_owns_what_it_and_its_rules_register) {
    expect_ok(load_version("magic", "2.1", load_maker));
    expect_text(loaded_mods(), "magic@2.1");
    expect_text(evecs_current_mod(world), "host");
    expect(!evecs_in_callback(world) && !evecs_find_rule(world, "maker"));
    expect_text(evecs_component_of(world, evecs_lookup(world, "Mana"))->mod, "magic");
    expect_heard("maker magic");
    expect_text(rule_names(), "magic:maker magic:made magic:tick");
    evecs_spawn_from(world, evecs_lookup(world, "Wizard"));
    expect_ok(evecs_mod_unload(world, "magic"));
    expect_log("freed:maker released:2.1");
    expect_text(rule_names(), "");
    expect_text(loaded_mods(), "");
    expect(!evecs_lookup(world, "Wizard") && !evecs_lookup(world, "Mana"));
    expect_eq(count_entities(), 1);
    expect_refused(evecs_mod_unload(world, "magic"), EVECS_UNKNOWN, "magic");
}

static void load_inside(evecs_ctx *ctx) {
    (void)ctx, expect_refused(load_version("x", "inside", load_a), EVECS_NOT_NOW);
}

GAME_TEST(mods, a_refused_load_is_released_too) {
    const char *names[] = {"host", "a:b", "", NULL};
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_refused(load_version(names[i], "1", load_a), EVECS_INVALID);
        expect_log("released:1");
    }
    in_listener(load_inside);
    expect_log("released:inside");
    expect_refused(evecs_mod_unload(world, "host"), EVECS_UNKNOWN);
    expect_text(loaded_mods(), "");
}

static void load_and_meddle(void) {
    evecs_id hero = evecs_lookup(world, "hero");
    expect_eq(evecs_access_to(world, hero), EVECS_REFUSE_WRITE);
    expect_none(evecs_spawn(world), EVECS_NOT_NOW, "setup system");
    expect_none(evecs_spawn_from(world, evecs_prefab(world, "Orc")), EVECS_NOT_NOW, "setup system");
    expect_refused(evecs_set(world, hero, HEALTH, NULL), EVECS_NOT_NOW, "setup system");
    expect_refused(evecs_add(world, hero, FIRE), EVECS_NOT_NOW);
    expect_refused(evecs_remove(world, hero, HEALTH), EVECS_NOT_NOW);
    expect_refused(evecs_despawn(world, hero), EVECS_NOT_NOW);
    expect_refused(evecs_despawn_later(world, hero), EVECS_NOT_NOW);
    expect_refused(evecs_set_name(world, hero, NULL), EVECS_NOT_NOW);
    expect_refused(hit(0, 0).status, EVECS_NOT_NOW);
    expect_refused(evecs_send(world, DAMAGE, NULL), EVECS_NOT_NOW);
    evecs_write(evecs_writer_for(world, DAMAGE), Damage, {1});
    expect_error(EVECS_NOT_NOW);
    expect_refused(evecs_step(world, 1), EVECS_NOT_NOW);
    expect_refused(evecs_pause(world, true), EVECS_NOT_NOW);
    expect_refused(evecs_unregister(world, evecs_find_rule(world, "host:guard")), EVECS_NOT_NOW);
    expect_refused(evecs_mod_unload(world, "first"), EVECS_NOT_NOW);
}

GAME_TEST(mods, while_it_loads_a_mod_only_registers) {
    evecs_id hero = with_name(with_number(SPAWN(), HEALTH, 7), "hero");
    expect_ok(evecs_send(world, DAMAGE, NULL));
    LISTEN("guard", "");
    expect_ok(load_mod("first", load_a));
    expect_eq(load_mod("meddler", load_and_meddle), EVECS_FAILED);
    expect_text(names_matching("!Fire"), "hero");
    expect_eq(number_of(hero, HEALTH), 7);
    expect_eq(evecs_peek(world, DAMAGE).count, 1);
    expect_heard("guard a");
}

static evecs_id abandoned;

static void load_much_then_fail(void) {
    abandoned = evecs_struct(world, "Mana", 4, 4, NULL);
    evecs_id wizard = with_number(evecs_prefab(world, "Wizard"), abandoned, 3);
    with_link(evecs_prefab(world, NULL), EVECS_PARENT, wizard);
    evecs_set(world, wizard, HANDLE, &(Handle){&(int32_t){5}});
    evecs_query_new(world, &(evecs_query_desc){.match = "Mana"});
    LISTEN("spell", "Damage|Added(Mana)", .user = "spell", .free_user = note_freed);
    SYSTEM("setup", "", .phase = EVECS_SETUP);
    evecs_disable(world, "host:guard");
    evecs_report(world, EVECS_IO, "no spellbook");
}

GAME_TEST(mods, a_failed_load_leaves_nothing_behind) {
    LISTEN("guard", "");
    expect_eq(load_version("magic", "1", load_much_then_fail), EVECS_FAILED);
    expect_error(EVECS_IO);
    expect_log("freed:spell released:1");
    expect_text(rule_names(), "host:guard");
    expect_text(loaded_mods(), "");
    expect(!evecs_lookup(world, "Mana") && !evecs_lookup(world, "Wizard"));
    expect(!evecs_component_of(world, abandoned) && !live_handles);
    expect_refused(evecs_add(world, SPAWN(), abandoned), EVECS_INVALID);
    evecs_id mana = evecs_struct(world, "Mana", 16, 8, NULL);
    LISTEN("added", "Added(Mana)");
    SPAWN(mana);
    evecs_step(world, 1);
    expect_heard("added guard");
}

static bool decline(evecs_world *loading, void *user) {
    (void)loading, (void)user, load_a();
    return false;
}

static void load_carefully(void) {
    uint32_t begun = evecs_catch_begin(world);
    expect_eq(evecs_find_component(world, "Optional"), 0);
    evecs_catch_end(world, begun);
    load_b();
}

GAME_TEST(mods, a_load_fails_by_saying_so_and_not_by_a_caught_error) {
    expect_eq(
        evecs_mod_load(world, &(evecs_mod_desc){.name = "no", .version = "1", .load = decline}),
        EVECS_FAILED);
    expect_error(EVECS_FAILED, "false");
    expect_ok(load_mod("careful", load_carefully));
    expect_heard("b");
}

GAME_TEST(mods, a_reload_keeps_the_mods_place_in_the_order) {
    LISTEN("first", "");
    expect_ok(load_version("early", "1", load_a));
    LISTEN("middle", "");
    expect_ok(load_mod("late", load_b));
    expect_heard("first a middle b");
    expect_ok(load_version("early", "2", load_two));
    expect_heard("released:1 first new a middle b");
    expect_text(loaded_mods(), "early@2 late@1");
    close_world();
    expect_log("released:2");
}

static void load_broken(void) {
    load_two();
    evecs_enable(world, "host:guard");
    with_number(evecs_prefab(world, "Orc"), ARMOR, 1);
    evecs_struct(world, "Rage", 8, 8, NULL);
}

static void load_orcs(void) {
    load_a();
    evecs_disable(world, "host:guard");
    evecs_id orc = with_number(evecs_prefab(world, "Orc"), HEALTH, 7);
    with_link(evecs_prefab(world, NULL), EVECS_PARENT, orc);
    evecs_struct(world, "Rage", 4, 4, NULL);
}

GAME_TEST(mods, the_old_version_keeps_running_if_the_new_one_fails) {
    LISTEN("guard", "");
    expect_ok(load_version("orcs", "1", load_orcs));
    evecs_rule rule = evecs_find_rule(world, "orcs:a");
    evecs_id orc = evecs_lookup(world, "Orc");
    SPAWN(evecs_lookup(world, "Rage"));
    expect_eq(load_version("orcs", "2", load_broken), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "Rage");
    expect_heard("released:2 a");
    expect_text(loaded_mods(), "orcs@1");
    expect_eq(evecs_find_rule(world, "orcs:a"), rule);
    expect_eq(number_of(evecs_spawn_from(world, orc), HEALTH), 7);
    expect_eq(count_matches("!Armor"), 3);
}

static void load_armored_orcs(void) { with_number(evecs_prefab(world, "Orc"), ARMOR, 3); }

GAME_TEST(mods, a_reload_keeps_a_prefabs_id_and_replaces_its_contents) {
    LISTEN("guard", "");
    expect_ok(load_mod("orcs", load_orcs));
    evecs_id orc = evecs_lookup(world, "Orc");
    expect_ok(load_mod("orcs", load_orcs));
    evecs_spawn_from(world, orc);
    expect_eq(count_matches(""), 2);
    expect_ok(load_mod("orcs", load_armored_orcs));
    expect_eq(evecs_lookup(world, "Orc"), orc);
    expect_eq(evecs_components_of(world, evecs_spawn_from(world, orc), NULL, 0), 1);
    expect_eq(count_matches(""), 3);
    expect_heard("guard");
    expect_ok(evecs_mod_unload(world, "orcs"));
    expect_ok(load_mod("orcs", load_orcs));
    expect_eq(evecs_lookup(world, "Orc"), orc);
}

static void note_unread(evecs_ctx *ctx) { note("%zu", evecs_read(ctx, DAMAGE).count); }

static void load_reader(void) {
    SYSTEM("setup", "", .phase = EVECS_SETUP);
    SYSTEM("read", "", .run = note_unread, .every = 2);
    SYSTEM(NULL, "", .phase = EVECS_SETUP);
}

GAME_TEST(mods, a_reload_keeps_read_positions_and_runs_no_setup_again) {
    expect_ok(load_mod("reader", load_reader));
    for (int i = 0; i < 6; i++) {
        evecs_send(world, DAMAGE, NULL);
        evecs_step(world, 1);
        expect_ok(load_mod("reader", load_reader));
    }
    expect_log("setup unnamed read 2 read 2 read 2");
}

static void unload_self(evecs_ctx *ctx) {
    expect_ok(evecs_mod_unload(ctx->world, "brief"));
    note("unloaded");
}

static void load_brief(void) {
    LISTEN("quit", "Damage", .run = unload_self);
    LISTEN("never", "Damage");
}

GAME_TEST(mods, a_mod_that_unloads_itself_is_released_after_the_fire) {
    expect_ok(load_version("brief", "1", load_brief));
    LISTEN("host", "Damage");
    expect_heard("quit unloaded host released:1");
    expect_heard("host");
}

static void unload_and_register(evecs_ctx *ctx) {
    unload_self(ctx);
    LISTEN("orphan", "Damage");
    forget_errors();
}

static void load_stubborn(void) { LISTEN("quit", "Damage", .run = unload_and_register); }

GAME_TEST(mods, an_unloaded_mod_cannot_leave_a_rule_behind) {
    expect_ok(load_version("brief", "1", load_stubborn));
    expect_heard("quit unloaded released:1");
    expect_heard("");
}

static void copy_number(void *to, const void *from, void *user) { (void)user, memcpy(to, from, 4); }
static void drop_number(void *value, void *user) {
    if (*(int32_t *)value) note("dropped:%s", (char *)user);
}

static void register_hooks(char *version) {
    evecs_component(world, &(evecs_component_desc){.name = "Hooked",
                                                   .size = 4,
                                                   .copy = copy_number,
                                                   .drop = drop_number,
                                                   .user = version});
}

static void load_hooks_1(void) { register_hooks("1"); }
static void load_hooks_2(void) { register_hooks("2"); }
static void load_hooks_and_fail(void) { register_hooks("bad"), evecs_tag(world, ""); }

GAME_TEST(mods, a_version_is_not_released_while_a_hook_is_its_own) {
    expect_ok(load_version("hooks", "1", load_hooks_1));
    evecs_id hooked = evecs_lookup(world, "Hooked");
    evecs_id first = with_number(SPAWN(), hooked, 1);
    with_number(SPAWN(), hooked, 2);
    expect_eq(load_version("hooks", "bad", load_hooks_and_fail), EVECS_FAILED);
    expect_error(EVECS_INVALID);
    evecs_despawn(world, first);
    expect_log("released:bad dropped:1");
    expect_ok(load_version("hooks", "2", load_hooks_2));
    expect_log("released:1");
    expect_ok(evecs_mod_unload(world, "hooks"));
    expect_log("");
    close_world();
    expect_log("dropped:2 released:2");
}

static void load_nerf(void) { expect_ok(evecs_disable(world, "armor:a")); }

GAME_TEST(mods, a_rule_is_off_while_any_loaded_mod_disables_its_name) {
    expect_ok(load_mod("nerf", load_nerf));
    expect_ok(load_mod("armor", load_a));
    expect_heard("");
    expect_ok(load_mod("also", load_nerf));
    expect_ok(load_mod("armor", load_two));
    expect_ok(evecs_enable(world, "armor:a"));
    expect_ok(evecs_mod_unload(world, "nerf"));
    expect_heard("new");
    expect_ok(evecs_mod_unload(world, "also"));
    expect_heard("new a");
    expect_refused(evecs_disable(world, "armor:typo"), EVECS_UNKNOWN, "armor:typo");
}

static bool keep_queries(evecs_world *loading, void *user) {
    *(evecs_query **)user = evecs_query_new(loading, &(evecs_query_desc){.match = "Health"});
    return evecs_query_new(loading, &(evecs_query_desc){.match = "Armor"});
}

static void free_kept_query(void *user) {
    evecs_query_free(*(evecs_query **)user), note("released");
}

GAME_TEST(mods, release_may_free_some_of_the_mods_queries) {
    evecs_query *kept[2];
    for (int i = 0; i < 2; i++)
        expect_ok(
            evecs_mod_load(world, &(evecs_mod_desc){"q", "1", keep_queries,
                                                    .release = free_kept_query, .user = &kept[i]}));
    SPAWN(HEALTH, ARMOR);
    close_world();
    expect_log("released released");
}

static void destroy_state(void *state) { note("%s:%zu", (char *)state, count_matches("")); }

TEST(addons, state_is_kept_by_key_and_destroyed_latest_first_while_the_world_works) {
    char key[] = "first";
    SPAWN();
    evecs_addon_set(world, key, "a", destroy_state);
    key[0] = 'X';
    evecs_addon_set(world, "forgotten", "b", destroy_state);
    evecs_addon_set(world, "last", "c", destroy_state);
    evecs_addon_set(world, "forgotten", NULL, NULL);
    expect_text(evecs_addon_get(world, "first"), "a");
    expect_text(evecs_addon_get(world, "forgotten"), NULL);
    close_world();
    expect_log("c:1 a:1");
}
