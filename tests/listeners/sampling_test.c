// Observers that choose their fires, and traces that are kept and worded later.
#include "tests/support/game.h"

#define OBSERVE(...) evecs_observe(world, &(evecs_observer_desc){__VA_ARGS__})
#define QUIETLY(title, ...)                                                                        \
    evecs_listen(world, &(evecs_listener_desc){.name = (title), .match = __VA_ARGS__})

static bool is_of_type(const evecs_event *event, evecs_id type, void *wanted) {
    note("%s?%s", evecs_name(world, type), event->dry_run ? "dry" : "");
    return type == *(evecs_id *)wanted;
}

static void note_event(const evecs_trace *trace, void *user) {
    (void)user;
    note("<%s %zu>", trace->event, trace->step_count ? trace->steps[0].fire_count : 0);
}

GAME_TEST(sampling, an_observer_is_asked_about_each_fire_outside_those_that_it_chose) {
    QUIETLY("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    QUIETLY("quench", "Fire", .run = fire_tag, .user = &ICE);
    OBSERVE(.trace = note_event, .wants = is_of_type, .user = &FIRE);
    hit(0, 0);
    expect_log("Damage? Fire? <Fire 1>");
    evecs_fire(world, &(evecs_event){.with = {{DAMAGE, NULL}}, .dry_run = true});
    expect_log("Damage?dry Fire?dry <Fire 1>");
    OBSERVE(.trace = note_event);
    hit(0, 0);
    expect_log("Damage? Fire? <Fire 1> <Damage {amount: 10} 1>");
}

static void note_sent(evecs_id type, const void *value, void *user) {
    (void)type, (void)user;
    note("%d", *(const int32_t *)value);
}

GAME_TEST(sampling, an_observer_is_asked_about_each_send) {
    evecs_writer *writer = evecs_writer_for(world, ARMOR);
    OBSERVE(.sent = note_sent, .wants = is_of_type, .user = &HEALTH);
    for (int32_t i = 0; i < 2; i++) evecs_write(writer, int32_t, i);
    evecs_send(world, HEALTH, &(int32_t){7});
    expect_log("Armor? Armor? Health? 7");
}

static void keep(const evecs_trace *trace, void *kept) {
    expect(evecs_keep_trace(*(const evecs_trace **)kept = trace) > 0);
}

static const char *changes_in(const evecs_trace_step *step) {
    const char *text = "";
    for (size_t i = 0; i < step->change_count; i++) {
        evecs_trace_change change = step->changes[i];
        text = text_of("%s%s:%s>%s ", text, change.what, change.before ? change.before : "-",
                       change.after ? change.after : "-");
    }
    return text;
}

static void rewrite(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->target, CHAT, "text", "new"));
}

static void disarm(evecs_ctx *ctx) { expect_ok(evecs_remove(world, ctx->target, WEAPON)); }

GAME_TEST(sampling, a_kept_trace_is_worded_as_things_were) {
    evecs_id sword = with_name(SPAWN(), "sword");
    evecs_id bob = with_link(with_name(SPAWN(), "bob"), WEAPON, sword);
    evecs_set(world, bob, CHAT, &(Chat){"old"});
    QUIETLY("double", "Damage", .run = double_it);
    QUIETLY("rewrite", "Damage", .run = rewrite);
    QUIETLY("disarm", "Damage", .run = disarm);
    const evecs_trace *trace = NULL;
    evecs_observer observer = OBSERVE(.trace = keep, .unworded = true, .user = (void *)&trace);
    hit(0, bob);
    evecs_unobserve(world, observer);
    evecs_despawn(world, sword);
    evecs_despawn(world, bob);
    OBSERVE(.trace = note_event);
    hit(0, SPAWN(CHAT));
    forget_log();

    expect(!trace->event && trace->type == DAMAGE && trace->value_count == 1);
    expect_eq(((const Damage *)trace->values[0].data)->amount, 10);
    for (int round = 0; round < 2; round++) {
        evecs_word_trace(trace);
        expect_text(trace->event, "Damage {amount: 10}");
        expect_text(trace->target_text, "bob");
        expect_text(changes_in(&trace->steps[0]), "Damage.amount:10>20 ");
        expect_text(changes_in(&trace->steps[1]), "target.Chat.text:\"old\">\"new\" ");
        expect_text(changes_in(&trace->steps[2]), "target.weapon:sword>- ");
    }
    evecs_release_trace(trace);
}

static void hurt_owner(evecs_ctx *ctx) {
    --*(int32_t *)evecs_get(world, *(evecs_id *)ctx->user, HEALTH);
}

GAME_TEST(sampling, a_change_is_blamed_on_no_later_listener) {
    evecs_id lord = with_number(SPAWN(), HEALTH, 9);
    evecs_id pet = with_link(SPAWN(ARMOR), OWNER, lord);
    QUIETLY("first", "Damage, target.Owner.Health", .run = do_nothing);
    QUIETLY("unseen", "Damage", .run = hurt_owner, .user = &lord);
    QUIETLY("later", "Damage, target.Owner.Health", .run = do_nothing);
    QUIETLY("seen", "Damage, target.Owner.Health", .run = hurt_owner, .user = &lord);
    QUIETLY("last", "Damage, target.Owner.Health", .run = do_nothing);
    QUIETLY("kill", "Damage", .run = despawn_target);
    const evecs_trace *trace = NULL;
    OBSERVE(.trace = keep, .user = (void *)&trace);
    hit(0, pet);
    for (size_t i = 0; i < 5; i++)
        expect_text(changes_in(&trace->steps[i]), i == 3 ? "target.Owner.Health.points:8>7 " : "");
    expect_contains(changes_in(&trace->steps[5]),
                    "target (the entity):>- target.Armor.rating:0>- ");
    evecs_release_trace(trace);
}

static void populate(evecs_ctx *ctx) {
    (void)ctx;
    hit(0, SPAWN(PLAYER));
}

GAME_TEST(sampling, a_mistake_that_only_a_trace_finds_does_not_undo_a_setup) {
    QUIETLY("meddle", "Damage", .run = double_it, .stage = EVECS_EFFECT);
    evecs_system(world, &(evecs_system_desc){.phase = EVECS_SETUP, .match = "", .run = populate});
    OBSERVE(.trace = note_event);
    evecs_step(world, 1);
    expect_error(EVECS_READ_ONLY, "wrote to its event");
    expect_log("<Damage {amount: 10} 0>");
    expect_eq(count_matches("Player"), 1);
}
