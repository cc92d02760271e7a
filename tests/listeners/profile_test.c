// Each rule's own time, the totals of mods, and who is running.
#include "tests/support/game.h"

#include <stdlib.h>

static uint64_t spent; // inside `spin`, by its own account

static void spin(evecs_ctx *ctx) {
    (void)ctx;
    uint64_t start = evecs_nanoseconds(), now;
    while ((now = evecs_nanoseconds()) - start < 1000000) continue;
    spent += now - start;
}

static void fire_damage(evecs_ctx *ctx) { (void)ctx, hit(0, 0); }
static void spawn_player(evecs_ctx *ctx) { (void)ctx, SPAWN(PLAYER); }

static void keep_named(const evecs_rule_info *rule, void *user) {
    evecs_rule_info *wanted = user;
    if (!strcmp(rule->name, wanted->name)) *wanted = *rule;
}

static evecs_rule_info rule_named(const char *name) {
    evecs_rule_info found = {.name = name};
    evecs_list_rules(world, keep_named, &found);
    expect(found.rule);
    return found;
}

static void note_total(const evecs_mod_timing *mod, void *sum) {
    note("%s=%llu", mod->mod, (unsigned long long)mod->calls);
    *(uint64_t *)sum += mod->own_nanoseconds;
}

static uint64_t note_totals(void) {
    uint64_t sum = 0;
    evecs_list_mod_timings(world, note_total, &sum);
    return sum;
}

GAME_TEST(profile, a_rules_own_time_leaves_out_exactly_the_listeners_inside_it) {
    SYSTEM("attack", "", .run = fire_damage);
    LISTEN("relay", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("burn", "Fire", .run = spin);
    evecs_profile(world, true);
    evecs_step(world, 3);
    evecs_rule_info attack = rule_named("host:attack"), relay = rule_named("host:relay");
    evecs_rule_info burn = rule_named("host:burn");
    expect(burn.own_nanoseconds >= spent);
    expect_eq(burn.own_nanoseconds, burn.nanoseconds);
    expect_eq(relay.own_nanoseconds, relay.nanoseconds - burn.nanoseconds);
    expect_eq(attack.own_nanoseconds, attack.nanoseconds - relay.nanoseconds);
    expect_eq(note_totals(), attack.nanoseconds);
    expect_log("attack relay burn attack relay burn attack relay burn host=9");
}

GAME_TEST(profile, lifecycle_listeners_have_their_own_time) {
    SYSTEM("join", "", .run = spawn_player);
    LISTEN("greet", "Added(Player)", .run = spin);
    evecs_profile(world, true);
    uint64_t start = evecs_nanoseconds();
    evecs_step(world, 3);
    uint64_t all = evecs_nanoseconds() - start;
    expect(spent && rule_named("host:greet").own_nanoseconds >= spent);
    expect(rule_named("host:join").own_nanoseconds <= all - spent);
}

static const char *report(void) {
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    evecs_print_profile(world, file);
    fclose(file);
    const char *copy = text_of("%s", text);
    free(text);
    return copy;
}

static void load_named(void) { LISTEN("all", "Damage", .run = spin); }

GAME_TEST(profile, a_mods_total_outlasts_its_rules_its_versions_and_itself) {
    expect_ok(load_mod("slow", load_named));
    evecs_id victim = SPAWN();
    evecs_actor outer = evecs_act_as(world, "slow");
    LISTEN(NULL, "Damage", .run = spin, .entity = victim);
    evecs_act_end(world, outer);
    evecs_profile(world, true);
    hit(0, victim);
    evecs_despawn(world, victim);
    expect_ok(load_mod("slow", load_named));
    hit(0, 0);
    evecs_step(world, 2);
    expect_contains(report(), "In 2 ticks");
    expect_contains(report(), "100.0%           3  slow\n");
    expect_contains(report(), "%           1    slow:all\n");
    expect_contains(report(), "%           2    (other rules");
    expect_ok(evecs_mod_unload(world, "slow"));
    expect(note_totals() >= spent);
    expect_log("all unnamed all slow=3");

    evecs_profile(world, true);
    expect_eq(note_totals(), 0);
    expect_text(report(), "In 0 ticks, listeners and systems took 0.0000 ms.\n");
}

static void note_rule(evecs_ctx *ctx) { note("%s", evecs_who_runs(ctx->world).rule); }
static void fire_and_note(evecs_ctx *ctx) { hit(0, 0), note_rule(ctx); }

GAME_TEST(profile, the_innermost_rule_is_the_one_that_runs) {
    SYSTEM("attack", "", .run = fire_and_note);
    LISTEN("hear", "Damage", .run = note_rule);
    evecs_step(world, 1);
    expect_log("attack hear host:hear host:attack");
    expect(!evecs_who_runs(world).rule);
}

static void note_mod(void *user) { (void)user, note("%s", evecs_who_runs(world).mod); }

static bool load_tidy(evecs_world *in, void *user) {
    (void)user;
    return evecs_listen(in, &(evecs_listener_desc){.run = do_nothing, .free_user = note_mod});
}

GAME_TEST(profile, a_mod_runs_its_destructors) {
    expect_ok(evecs_mod_load(
        world, &(evecs_mod_desc){.name = "tidy", .load = load_tidy, .release = note_mod}));
    expect_ok(evecs_mod_unload(world, "tidy"));
    expect_log("tidy tidy");
}
