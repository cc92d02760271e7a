// What a dry run does to the strings and lists of a value that is the firer's own.
#include "tests/support/game.h"

#include <math.h>

static evecs_outcome ask(evecs_id component, void *value) {
    return evecs_fire(world, &(evecs_event){.with = {{component, value}}, .dry_run = true});
}

static void lengthen_chat(evecs_ctx *ctx) {
    const char *longer = text_of("%s!", evecs_field(ctx, Chat, 0)->text);
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", longer));
}

GAME_TEST(dry_loans, the_firer_sees_each_edit_of_a_string_and_can_lend_it_again) {
    LISTEN("first", "Chat", .run = lengthen_chat);
    LISTEN("second", "Chat", .run = lengthen_chat);
    Chat chat = {"hi"};
    for (size_t i = 1; i <= 4; i++) {
        expect_eq(ask(CHAT, &chat).ran, 2);
        expect_text(chat.text, text_of("hi%s", repeated("!!", i)));
    }
}

static void enrich_loot(evecs_ctx *ctx) {
    evecs_field(ctx, Loot, 0)->drops.items[0].count = 9;
    expect_ok(evecs_set_string(world, ctx->event, LOOT, "drops[1].name", "long bow"));
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){"gem", 4}));
}

GAME_TEST(dry_loans, the_firer_sees_the_edits_of_a_list_even_if_the_event_is_cancelled) {
    LISTEN("enrich", "Loot", .run = enrich_loot);
    LISTEN("refuse", "Loot", .run = cancel_it, .user = "full");
    Loot loot = {{(Item[]){{"axe", 1}, {"bow", 2}}, 2, 2}};
    expect_text(ask(LOOT, &loot).reason, "full");
    forget_log();
    for (size_t i = 0; i < loot.drops.count; i++)
        note("%s:%d", loot.drops.items[i].name, loot.drops.items[i].count);
    expect_log("axe:9 long bow:2 gem:4");
}

GAME_TEST(dry_loans, an_unedited_value_keeps_the_firers_pointers_beside_an_edited_one) {
    LISTEN("lengthen", "Chat, Loot, Item", .run = lengthen_chat);
    const char *axe = "axe";
    Item drops[] = {{axe, 1}, {NULL, 2}}, nameless = {NULL, 3};
    Loot loot = {{drops, 2, 2}};
    Chat chat = {"hi"};
    evecs_event event = {.with = {{CHAT, &chat}, {LOOT, &loot}, {ITEM, &nameless}},
                         .dry_run = true};
    expect_eq(evecs_fire(world, &event).ran, 1);
    expect_text(chat.text, "hi!");
    expect_eq(loot.drops.items, drops);
    expect_eq(drops[0].name, axe);
    expect_eq(nameless.name, NULL);
}

typedef struct Reading {
    const char *label;
    double level;
} Reading;

GAME_TEST(dry_loans, a_value_that_is_not_a_number_is_no_edit) {
    evecs_id id = EVECS_REFLECT(world, Reading, EVECS_MEMBER(Reading, label, "string"),
                                EVECS_MEMBER(Reading, level, "f64"));
    LISTEN("look", "Reading");
    const char *label = "depth";
    Reading reading = {label, (double)NAN};
    expect_eq(ask(id, &reading).ran, 1);
    expect_eq(reading.label, label);
}

static void ask_about_chat(evecs_ctx *ctx) {
    (void)ctx;
    Chat chat = {"hi"};
    expect_eq(ask(CHAT, &chat).ran, 1);
    note("%s", chat.text);
}

GAME_TEST(dry_loans, the_firer_sees_edits_in_a_callback_and_in_another_dry_run) {
    LISTEN("lengthen", "Chat", .run = lengthen_chat);
    LISTEN("nest", "Fire", .run = ask_about_chat);
    in_query(ask_about_chat);
    ask(FIRE, NULL);
    expect_log("lengthen hi! nest lengthen hi!");
}

static void double_count(evecs_ctx *ctx) { evecs_field(ctx, Item, 0)->count *= 2; }

GAME_TEST(dry_loans, editing_a_number_leaves_the_firers_string_beside_it) {
    LISTEN("double", "Item", .run = double_count);
    const char *name = "axe";
    Item item = {name, 2};
    evecs_fire(world, &(evecs_event){.with = {{ITEM, &item}}});
    expect_eq(item.name, name);
    ask(ITEM, &item);
    expect_eq(item.count, 8);
    expect_eq(item.name, name);
}
