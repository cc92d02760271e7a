// Two mistakes that C would let pass in silence.
#include "tests/support/game.h"

#if EVECS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

static void ignore_trace(const evecs_trace *trace, void *user) { (void)trace, (void)user; }
static void trace_all(void) { evecs_observe(world, &(evecs_observer_desc){.trace = ignore_trace}); }

static void spoil_drop(evecs_ctx *ctx) { evecs_field(ctx, Loot, 0)->drops.items[0].count = 0; }
static void raise_number(evecs_ctx *ctx) { ++*evecs_field(ctx, int32_t, 0); }

GAME_TEST(mistakes, a_trace_reports_a_write_to_the_event_after_its_edit_stage) {
    evecs_id bare = evecs_struct(world, "Bare", sizeof(int32_t), 0, NULL);
    LISTEN("edit", "Damage", .run = double_it);
    LISTEN("read", "Damage", .stage = EVECS_EFFECT);
    LISTEN("effect", "Damage", .run = double_it, .stage = EVECS_EFFECT);
    LISTEN("monitor", "Bare", .run = raise_number, .stage = EVECS_MONITOR);
    LISTEN("deep", "Loot", .run = spoil_drop, .stage = EVECS_MONITOR);
    Damage damage = {1};
    evecs_event event = {.with = {{DAMAGE, &damage},
                                  {bare, &(int32_t){0}},
                                  {LOOT, &(Loot){{&(Item){"gem", 1}, 1, 0}}}}};
    trace_all();
    evecs_fire(world, &event);
    expect_error(EVECS_READ_ONLY, "an effect listener wrote to its event's Damage");
    expect_text(error_culprit(), "host:effect");
    expect_error(EVECS_READ_ONLY, "a monitor wrote to its event's Bare");
    expect_text(error_culprit(), "host:monitor");
    expect_error(EVECS_READ_ONLY, "Loot");
    expect_eq(damage.amount, 4); // as without the trace
    forget_log();
}

static void wear_out(evecs_ctx *ctx) { --*evecs_field(ctx, int32_t, 1); }

GAME_TEST(mistakes, an_effect_may_change_an_entity_whose_value_the_event_has_on_loan) {
    evecs_id knight = SPAWN(ARMOR);
    LISTEN("wear", "Armor, target.Armor", .run = wear_out, .stage = EVECS_EFFECT);
    trace_all();
    int32_t *rating = evecs_get(world, knight, ARMOR);
    evecs_fire(world, &(evecs_event){.target = knight, .with = {{ARMOR, rating}}});
    expect_eq(*rating, -1);
    expect_log("wear");
}

static void quote(evecs_ctx *ctx) {
    const char *quoted = text_of("'%s'", evecs_field(ctx, Chat, 0)->text);
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", quoted));
}

static const char *say(const char *text) {
    Chat chat = {text};
    evecs_fire(world, &(evecs_event){.with = {{CHAT, &chat}}});
    return chat.text;
}

static void expect_poisoned(const char *text) {
#if EVECS_ADDRESS_SANITIZER
    expect(__asan_address_is_poisoned(text));
#endif
    (void)text;
}

GAME_TEST(mistakes, a_replaced_string_outlasts_the_next_fires_and_is_then_poisoned) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Chat", .run = quote});
    const char *first = say("first"), *passed_on = say(say("second"));
    for (int i = 0; i < 60; i++) expect_text(say("later"), "'later'");
    expect_text(first, "'first'");
    expect_text(passed_on, "''second''");
    for (int i = 0; i < 1000; i++) {
        say("later");
        if (i > 4) expect_poisoned(first), expect_poisoned(passed_on);
    }
}

GAME_TEST(mistakes, a_replaced_string_lasts_until_64_more_are) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Chat", .run = quote});
    const char *first = say("first");
    for (int i = 0; i < 64; i++) say("later");
    expect_text(first, "'first'");
    say("later");
    expect_poisoned(first);
}

GAME_TEST(mistakes, long_ones_go_sooner) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Chat", .run = quote});
    const char *first = say(repeated("a", 400000));
    say(repeated("b", 400000));
    expect_eq(first[1], 'a');
    for (int i = 0; i < 3; i++) say(repeated("c", 400000));
    expect_poisoned(first);
}
