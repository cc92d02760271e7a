// Value terms in listeners, tested one by one and by an index.
#include "tests/support/game.h"

static evecs_outcome say(const char *text) {
    return evecs_fire(world, &(evecs_event){.with = {{CHAT, &(Chat){text}}}});
}

static void rename_it(evecs_ctx *ctx) { evecs_field(ctx, Chat, 0)->text = ctx->user; }

static void add_commands(int count) {
    for (int i = 0; i < count; i++)
        LISTEN(text_of("c%d", i), text_of("Chat(text = 'c%d')", i), .stage = EVECS_EFFECT);
}

// Runs the test with no index, and with one.
#define BOTH_WAYS(name)                                                                            \
    static void name(void);                                                                        \
    GAME_TEST(value_terms, name##_alone) { add_commands(2), name(); }                              \
    GAME_TEST(value_terms, name##_indexed) { add_commands(300), name(); }                          \
    static void name(void)

BOTH_WAYS(run_only_those_that_pass) {
    LISTEN("all", "Chat", .stage = EVECS_MONITOR);
    LISTEN("either", "Chat(text = 'c1')|Chat(text = 'x')", .stage = EVECS_EFFECT);
    LISTEN("other", "Chat, !Chat(text = 'c1')");
    LISTEN("aimed", "Chat(text = 'c1'), target");
    for (int i = 0; i < 2; i++) {
        expect_eq(say("c1").ran, 3);
        expect_log("c1 either all");
        expect_eq(say("x").ran, 3);
        expect_log("other either all");
        expect_eq(say(NULL).ran, 2);
        expect_log("other all");
    }
}

BOTH_WAYS(are_judged_after_earlier_edits) {
    LISTEN("alias", "Chat(text = 'h')", .run = rename_it, .user = "home");
    LISTEN("home", "Chat(text = 'home')", .run = rename_it, .user = "c0");
    LISTEN("late", "Chat(text = 'h')");
    expect_eq(say("h").ran, 3);
    expect_log("alias home c0");
    LISTEN("anything", "Chat", .run = rename_it, .user = "c1", .order = 1);
    for (int i = 0; i < 300; i++) {
        expect_ok(evecs_profile(world, i == 298));
        expect_eq(say("unknown").ran, 2);
        expect_log("anything c1");
    }
}

BOTH_WAYS(follow_listeners_that_come_go_and_move) {
    say("c0");
    evecs_rule second = LISTEN("second", "Chat(text = 'c0')", .stage = EVECS_EFFECT);
    say("c0");
    LISTEN("first", "Chat(text = 'c0')", .stage = EVECS_EFFECT, .before = EVECS_NAMES("c0"));
    say("c0");
    expect_log("c0 c0 second second first c0");
    expect_ok(evecs_unregister(world, second));
    expect_ok(evecs_disable(world, "c0"));
    say("c0");
    expect_ok(evecs_enable(world, "c0"));
    say("c0");
    expect_log("first first c0");
}

static void wound(evecs_ctx *ctx) {
    *evecs_field(ctx, int32_t, 1) -= evecs_field(ctx, Damage, 0)->amount;
}

GAME_TEST(value_terms, see_what_earlier_listeners_did_to_other_entities) {
    evecs_id victim = with_number(SPAWN(), HEALTH, 25),
             pet = with_link(with_number(SPAWN(), HEALTH, 99), OWNER, victim);
    LISTEN("wound", "Damage, target.Health", .run = wound);
    LISTEN("low", "Damage(amount >= 10), target.Health(points < 10)", .run = note_last_number);
    LISTEN("owner", "Damage, ?target.Owner.Health(points < 10)", .run = note_last_number);
    LISTEN("bound", "Damage, target.Health(points < 10)", .entity = victim);
    expect_eq(hit(0, victim).ran, 2);
    hit(0, pet);
    expect_log("wound owner none wound owner none");
    expect_eq(hit(0, victim).ran, 4);
    hit(0, pet);
    expect_log("wound low 5 owner none bound wound owner 5");
}

static void note_choice(evecs_ctx *ctx) {
    note("%s", evecs_component_of(world, evecs_term(ctx, 0).component)->name);
}

GAME_TEST(value_terms, are_chosen_over_a_link_whose_entity_has_gone) {
    LISTEN("kill", "Damage", .run = despawn_target);
    LISTEN("choose", "target|Damage(amount > 0)", .run = note_choice);
    hit(0, SPAWN());
    expect_log("kill choose Damage");
}

static void note_steps(const evecs_trace *trace, void *user) {
    (void)user;
    for (size_t i = 0; i < trace->step_count; i++) note("%s", trace->steps[i].listener);
}

static void note_why(const evecs_explanation *about, void *user) {
    (void)user;
    note("[%s]", about->text);
}

GAME_TEST(value_terms, are_explained_and_leave_no_step_when_they_fail) {
    evecs_id victim = with_name(with_number(SPAWN(), HEALTH, 25), "orc");
    LISTEN("low", "Damage, target.Health(points > 0, points < 10)");
    LISTEN("big", "Damage(amount = 10)");
    evecs_observe(world, &(evecs_observer_desc){.trace = note_steps});
    hit(0, victim);
    expect_log("big host:big");
    expect_ok(evecs_explain(
        world, &(evecs_event){.target = victim, .with = {{DAMAGE, &(Damage){3}}}}, note_why, NULL));
    expect_log("[target.Health(points > 0, points < 10) fails: orc has Health {points: 25}] "
               "[Damage(amount = 10) fails: the event has Damage {amount: 3}]");
}

static void declare_mood(const char *members) {
    evecs_component(world, &(evecs_component_desc){.name = "Mood", .declaration = members});
}

static void first_moods(void) { declare_mood("is: enum(calm, wild)"); }

static void other_moods(void) { declare_mood("since: i32, is: enum(wild, calm)"); }

static void no_wild_mood(void) { declare_mood("since: i32, is: enum(calm)"); }

static void fire_mood(int32_t first, int32_t second) {
    evecs_fire(world,
               &(evecs_event){.with = {{evecs_lookup(world, "Mood"), (int32_t[]){first, second}}}});
}

GAME_TEST(value_terms, follow_a_component_whose_members_change) {
    expect_ok(load_mod("moods", first_moods));
    LISTEN("wild", "Mood(is = wild)");
    fire_mood(1, 1);
    expect_ok(load_mod("moods", other_moods));
    fire_mood(1, 1);
    fire_mood(1, 0);
    expect_log("wild wild");
    expect_ok(load_mod("moods", no_wild_mood));
    fire_mood(0, 0);
    expect_log("");
}
