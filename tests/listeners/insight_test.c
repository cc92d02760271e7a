// Explanations, traces, timings and listings.
#include "tests/support/game.h"

#include <stdlib.h>

#define OBSERVE(...) evecs_observe(world, &(evecs_observer_desc){__VA_ARGS__})

static void note_why(const evecs_explanation *about, void *user) {
    const char *whys[] = {"runs", "term", "disabled", "elsewhere", "unheard"};
    note("%s=%s", about->listener.name + strlen("host:"), whys[about->why]);
    if (about->why == EVECS_TERM_FAILS) note("%zu", about->term);
    if (about->why == EVECS_DISABLED) expect_contains(about->text, user);
}

static void load_nerf(void) { expect_ok(evecs_disable(world, "host:off")); }

GAME_TEST(insight, explain_says_of_every_listener_why_and_runs_none) {
    LISTEN("log", "", .stage = EVECS_MONITOR);
    LISTEN("soak", "Damage, ?Fire, target.Armor, source.Player");
    LISTEN("other", "Chat");
    LISTEN("off", "Damage");
    LISTEN("bound", "Damage", .entity = SPAWN());
    LISTEN("pardon", "Damage", .hears = EVECS_HEARS_CANCELLED);
    LISTEN("first", "Damage, !target.parent*.Team", .order = -1);
    expect_ok(load_mod("nerf", load_nerf));
    evecs_event event = {.target = SPAWN(), .with = {{DAMAGE, NULL}}};
    expect_ok(evecs_explain(world, &event, note_why, "nerf"));
    expect_log(
        "first=runs soak=term 2 other=term 0 off=disabled bound=elsewhere pardon=unheard log=runs");
    event.dry_run = true;
    event.target = with_link(SPAWN(ARMOR), EVECS_PARENT, SPAWN(TEAM));
    expect_ok(evecs_explain(world, &event, note_why, "nerf"));
    expect_log("first=term 1 soak=term 3 other=term 0 off=disabled bound=elsewhere pardon=unheard "
               "log=unheard");
    event.source = despawned_entity();
    expect_refused(evecs_explain(world, &event, note_why, NULL), EVECS_STALE);
    expect_log("");
}

static void try_to_change(void) {
    expect_none(evecs_spawn(world), EVECS_NOT_NOW);
    expect_none(LISTEN("new", ""), EVECS_NOT_NOW);
    expect_refused(evecs_unregister(world, evecs_find_rule(world, "only")), EVECS_NOT_NOW);
    expect_refused(evecs_fire(world, &(evecs_event){0}).status, EVECS_NOT_NOW);
    note("%zu", count_matches(""));
}

static void change_in_explain(const evecs_explanation *about, void *user) {
    (void)about, (void)user, try_to_change();
}
static void change_in_trace(const evecs_trace *trace, void *user) {
    (void)trace, (void)user, try_to_change();
}
static void change_in_list(const evecs_rule_info *rule, void *user) {
    (void)rule, (void)user, try_to_change();
}
static void change_in_sent(evecs_id type, const void *value, void *user) {
    (void)type, (void)value, (void)user, try_to_change();
}

GAME_TEST(insight, callbacks_may_read_the_world_but_not_change_it) {
    SPAWN();
    LISTEN("only", "Damage");
    evecs_explain(world, &(evecs_event){0}, change_in_explain, NULL);
    evecs_list_rules(world, change_in_list, NULL);
    OBSERVE(.trace = change_in_trace, .sent = change_in_sent);
    hit(0, 0);
    evecs_send(world, FIRE, NULL);
    expect_log("1 1 only 1 1");
}

static const char *or_dash(const char *text) { return text ? text : "-"; }

static void note_trace(const evecs_trace *trace, void *user) {
    note("<%s", trace->event);
    for (const evecs_trace_step *step = trace->steps; step < trace->steps + trace->step_count;
         step++) {
        note("%s", step->listener);
        for (size_t i = 0; i < step->change_count; i++)
            note("%s:%s>%s", step->changes[i].what, or_dash(step->changes[i].before),
                 or_dash(step->changes[i].after));
        if (step->ruling == EVECS_CANCELLED) note("cancels:%s", step->reason);
        if (step->ruling == EVECS_UNCANCELLED) note("uncancels");
        if (step->failure) note("fails:%s", step->failure);
        for (size_t i = 0; i < step->fire_count; i++) note_trace(&step->fires[i], user);
    }
    note("%s>", trace->cancelled ? or_dash(trace->cancelled_by) : "");
}

// Registers without the noting, so that the log holds the trace alone.
#define QUIETLY(title, ...)                                                                        \
    evecs_listen(world, &(evecs_listener_desc){.name = (title), .match = __VA_ARGS__})

static void hurt(evecs_ctx *ctx) {
    *evecs_field(ctx, int32_t, 1) -= evecs_field(ctx, Damage, 0)->amount;
}

GAME_TEST(insight, a_trace_shows_what_each_listener_changed) {
    QUIETLY("mark", "Damage", .run = add_to_event, .user = &CRITICAL);
    QUIETLY("crit", "Damage, Critical", .run = double_it);
    QUIETLY("idle", "Damage", .run = do_nothing);
    QUIETLY("absent", "Fire", .run = do_nothing);
    QUIETLY("hurt", "Damage, target.Health", .run = hurt, .stage = EVECS_EFFECT);
    QUIETLY("thaw", "Damage", .run = remove_from_source, .user = &ICE, .stage = EVECS_EFFECT);
    OBSERVE(.trace = note_trace);
    hit(SPAWN(ICE), with_number(SPAWN(), HEALTH, 50));
    expect_log("<Damage {amount: 10} host:mark Critical:-> host:crit Damage.amount:10>20 host:idle "
               "host:hurt target.Health.points:50>30 host:thaw source.Ice:>- >");
}

static void fail(evecs_ctx *ctx) { evecs_fail(ctx, "broke"); }
static void load_peace(void) { QUIETLY("spare", "Fire", .run = cancel_it, .user = "no pvp"); }

GAME_TEST(insight, a_trace_shows_rulings_failures_and_nested_fires) {
    expect_ok(load_mod("peace", load_peace));
    QUIETLY("veto", "Damage", .run = cancel_it, .user = "no");
    QUIETLY("pardon", "Damage", .run = uncancel_it, .hears = EVECS_HEARS_ALL);
    QUIETLY("burn", "Damage", .run = fire_tag, .user = &FIRE);
    QUIETLY("buggy", "Damage", .run = fail);
    OBSERVE(.trace = note_trace);
    hit(0, 0);
    expect_log("<Damage {amount: 10} host:veto cancels:no host:pardon uncancels "
               "host:burn <Fire peace:spare cancels:no pvp peace:spare> host:buggy fails:broke >");
    expect_error(EVECS_FAILED);
}

static void note_heading(const evecs_trace *trace, void *user) {
    (void)user;
    note("%llu %s %s %c %d %d", (unsigned long long)trace->tick, trace->fired_by,
         or_dash(trace->source_text), or_dash(trace->target_text)[0], trace->dry_run,
         trace->reason != NULL);
}

static void ask(evecs_ctx *ctx) {
    evecs_fire(ctx->world, &(evecs_event){.source = evecs_lookup(world, "rogue"), .dry_run = true});
}

GAME_TEST(insight, a_trace_says_when_and_by_whom_even_if_nobody_listened_or_it_was_refused) {
    evecs_id rogue = with_name(SPAWN(), "rogue"), stale = despawned_entity();
    evecs_observer observer = OBSERVE(.trace = note_heading);
    hit(rogue, SPAWN());
    expect_log("0 host rogue # 0 0");
    in_system(ask);
    expect_log("1 host:body rogue - 1 0");
    expect_refused(hit(0, stale).status, EVECS_STALE);
    expect_log("1 host - # 0 1");
    expect_ok(evecs_unobserve(world, observer));
    expect_refused(evecs_unobserve(world, observer), EVECS_STALE);
    hit(0, 0);
    expect_log("");
}

static void toggle_tracing(evecs_ctx *ctx) {
    evecs_observer *observer = ctx->user;
    if (*observer) expect_ok(evecs_unobserve(world, *observer));
    *observer = *observer ? 0 : OBSERVE(.trace = note_trace);
    evecs_fire(world, &(evecs_event){.with = {{FIRE, NULL}}});
}

GAME_TEST(insight, tracing_can_start_and_stop_inside_a_fire) {
    evecs_observer observer = 0;
    evecs_rule rule = QUIETLY("toggle", "Damage", .run = toggle_tracing, .user = &observer);
    for (int i = 0; i < 3; i++) hit(0, 0);
    forget_log();
    expect_ok(evecs_unregister(world, rule));
    hit(0, 0);
    expect_log("<Damage {amount: 10} >");
}

static void rewrite(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "new\x1b[2J\nline"));
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){"gem", 2}));
    despawn_target(ctx);
    expect_ok(evecs_cancel(ctx, "rude\x1b[0m"));
}

GAME_TEST(insight, a_printed_trace_holds_strings_and_lists_as_harmless_text) {
    char *printed = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&printed, &length);
    QUIETLY("filter", "Chat", .run = rewrite);
    evecs_event event = {.target = with_name(SPAWN(), "bob"),
                         .with = {{CHAT, &(Chat){"old"}}, {LOOT, NULL}}};
    evecs_explain(world, &event, evecs_print_explanation, file);
    OBSERVE(.trace = evecs_print_trace, .user = file);
    evecs_fire(world, &event);
    fclose(file);
    const char *parts[] = {"runs", "host:filter", "Chat.text", "old", "new", "gem", "bob", "rude"};
    for (size_t i = 0; i < COUNT(parts); i++) expect_contains(printed, parts[i]);
    expect(!strchr(printed, '\x1b') && !strstr(printed, "\nline"));
    free(printed);
}

static void note_sent(evecs_id type, const void *value, void *user) {
    note("%s:%s=%d", (char *)user, evecs_name(world, type),
         type == FIRE ? 0 : *(const int32_t *)value);
}

GAME_TEST(insight, observers_see_each_send_of_their_type) {
    evecs_writer *writer = evecs_writer_for(world, ARMOR);
    evecs_write(writer, int32_t, 0);
    evecs_observer all = OBSERVE(.sent = note_sent, .user = "all");
    evecs_write(writer, int32_t, 1);
    evecs_send(world, FIRE, NULL);
    expect_ok(evecs_unobserve(world, all));
    OBSERVE(.sent = note_sent, .component = ARMOR, .user = "one");
    evecs_send(world, HEALTH, &(int32_t){2});
    evecs_send(world, ARMOR, &(int32_t){3});
    evecs_write(writer, int32_t, 4);
    expect_log("all:Armor=1 all:Fire=0 one:Armor=3 one:Armor=4");
}

static void note_calls(const evecs_rule_info *rule, void *user) {
    (void)user;
    note("%llu", (unsigned long long)rule->calls);
    if (!rule->calls) expect_eq(rule->nanoseconds, 0);
    if (rule->calls >= 1000) expect(rule->nanoseconds > 0);
}

GAME_TEST(insight, calls_and_time_are_counted_only_on_request) {
    QUIETLY("hot", "Damage", .run = do_nothing);
    QUIETLY("cold", "Fire", .run = do_nothing);
    evecs_system(world, &(evecs_system_desc){.run = do_nothing});
    for (int on = 0; on < 3; on++) {
        expect_ok(evecs_profile(world, on == 1));
        for (int i = 0; i < 1000; i++) hit(0, 0);
        evecs_step(world, 2000);
        evecs_list_rules(world, note_calls, NULL);
    }
    expect_ok(evecs_profile(world, true));
    evecs_list_rules(world, note_calls, NULL);
    expect_log("0 0 0 1000 0 2000 1000 0 2000 0 0 0");
}

GAME_TEST(insight, rules_are_listed_in_run_order) {
    SYSTEM("frame", "", .phase = EVECS_FRAME);
    SYSTEM("tick", "");
    SYSTEM("setup", "", .phase = EVECS_SETUP);
    LISTEN("monitor", "", .stage = EVECS_MONITOR);
    LISTEN("late", "", .order = 1);
    LISTEN("bound", "", .entity = SPAWN());
    expect_text(rule_names(), "host:bound host:late host:monitor host:setup host:tick host:frame");
    evecs_stats stats = evecs_stats_of(world);
    expect(stats.listeners == 3 && stats.systems == 3 && stats.entities == 1);
}

static void check_info(const evecs_rule_info *rule, void *user) {
    note("%s", rule->match);
    expect_eq(rule->rule, evecs_find_rule(world, rule->name));
    expect_text(rule->mod, "host");
    expect_eq(rule->order, 3);
    expect_text(rule->disabled_by, rule->is_system ? "nerf" : NULL);
    if (rule->is_system) return expect(rule->every == 4 && rule->offset == 1);
    expect(rule->stage == EVECS_MONITOR && rule->hears == EVECS_HEARS_ALL);
    expect(rule->entity == *(evecs_id *)user && rule->role == EVECS_TARGET);
    expect_eq(rule->kind_count, 2);
    expect_eq(rule->kinds[0] + rule->kinds[1], FIRE + ICE);
}

GAME_TEST(insight, a_listing_describes_each_rule) {
    evecs_id entity = SPAWN();
    LISTEN("log", "Fire|Ice, !Dead, target.Armor", .stage = EVECS_MONITOR, .order = 3,
           .entity = entity);
    SYSTEM("off", "Health", .order = 3, .every = 4, .offset = 1);
    expect_ok(load_mod("nerf", load_nerf));
    evecs_list_rules(world, check_info, &entity);
    expect_log("Fire|Ice, !Dead, target.Armor Health");
}

static void note_event(const evecs_trace *trace, void *user) {
    (void)user, note("%s", trace->event);
}

TEST(insight, a_trace_shows_each_kind_of_member_exactly) {
    struct {
        int64_t low;
        uint64_t high;
        double third;
        evecs_id who;
        float tenth;
        int32_t kinds[2];
        int16_t wide;
        uint8_t byte;
        bool yes;
    } value = {INT64_MIN, UINT64_MAX, 1.0 / 3, with_name(SPAWN(), "bob"), 0.1F, {1, 7},
               -300,      255,        true};
    const char *members = "low: i64, high: u64, third: f64, who: entity, tenth: f32, kinds: "
                          "enum(fire, ice)[2], wide: i16, byte: u8, yes: bool";
    evecs_id all =
        evecs_component(world, &(evecs_component_desc){.name = "All", .declaration = members});
    OBSERVE(.trace = note_event);
    evecs_fire(world, &(evecs_event){.with = {{all, &value}}});
    expect_log(
        "All {low: -9223372036854775808, high: 18446744073709551615, third: 0.3333333333333333, "
        "who: bob, tenth: 0.1, kinds: [ice, 7], wide: -300, byte: 255, yes: true}");
}
