// Events that carry what an entity, a queue or an earlier fire holds.
#include "tests/support/game.h"

#include <evecs/containers.h>

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})

static void rename_item(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, ITEM, "name", "cursed axe"));
}

static evecs_id spawn_with_axe(void) {
    evecs_id owner = SPAWN(LOOT);
    expect_ok(evecs_append(world, owner, LOOT, "drops", &(Item){"axe", 1}));
    return owner;
}

GAME_TEST(lending, an_item_of_an_entitys_list_can_be_lent) {
    evecs_id owner = spawn_with_axe();
    LISTEN("curse", "Item", .run = rename_item);
    const Loot *loot = evecs_get(world, owner, LOOT);
    FIRE_EVENT(.with = {{ITEM, loot->drops.items}});
    expect_text(loot->drops.items[0].name, "cursed axe");
    expect_ok(evecs_despawn(world, owner));
}

static void rename_first_drop(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, LOOT, "drops[0].name", "cursed axe"));
}

GAME_TEST(lending, a_string_in_the_list_of_a_shallow_copy_can_be_replaced) {
    evecs_id owner = spawn_with_axe();
    LISTEN("curse", "Loot", .run = rename_first_drop);
    Loot copy = *(Loot *)evecs_get(world, owner, LOOT);
    FIRE_EVENT(.with = {{LOOT, &copy}});
    expect_text(copy.drops.items[0].name, "cursed axe");
    expect_ok(evecs_despawn(world, owner));
}

static void lengthen_chat(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", repeated("long ", 100)));
}

static void fire_each_chat(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, CHAT);
    note("read:%zu missed:%d", events.count, (int)events.missed);
    for (size_t i = 0; i < events.count; i++)
        FIRE_EVENT(.with = {{CHAT, (Chat *)events.items + i}});
}

GAME_TEST(lending, lengthening_a_queued_event_loses_none_of_the_next) {
    FIRE_EVENT(.with = {{CHAT, NULL}});
    evecs_listen(world, &(evecs_listener_desc){.match = "Chat", .run = lengthen_chat});
    evecs_system(world, &(evecs_system_desc){.match = "", .run = fire_each_chat});
    expect_ok(evecs_send(world, CHAT, &(Chat){"hi"}));
    expect_ok(evecs_step(world, 2));
    forget_log();
    for (int i = 0; i < 3; i++) expect_ok(evecs_send(world, CHAT, &(Chat){"hi"}));
    expect_ok(evecs_step(world, 1));
    expect_log("read:3 missed:0");
}

static void attach_handle(evecs_ctx *ctx) {
    expect_ok(evecs_set(world, ctx->event, HANDLE, &(Handle){&(int32_t){5}}));
}

static void note_handle(evecs_ctx *ctx) {
    const Handle *handle = evecs_field(ctx, Handle, 0);
    note("%d", handle->cell ? *handle->cell : 0);
}

GAME_TEST(lending, an_attached_value_can_be_lent_on_beside_a_default) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Fire", .run = attach_handle});
    evecs_listen(world, &(evecs_listener_desc){.match = "Handle, Damage", .run = note_handle});
    for (int round = 0; round < 2; round++) {
        evecs_outcome outcome = FIRE_EVENT(.with = {{FIRE, NULL}});
        FIRE_EVENT(.with = {*evecs_attached(&outcome, HANDLE), {DAMAGE, NULL}});
        expect_log("5");
    }
}

GAME_TEST(lending, an_entry_without_a_component_is_skipped_but_a_missing_kind_is_refused) {
    LISTEN("any", "");
    Damage damage = {10};
    for (int round = 0; round < 3; round++) {
        expect_eq(FIRE_EVENT(.with = {{DAMAGE, &damage}, {0, &damage}}).ran, 1);
        expect_eq(FIRE_EVENT(.with = {{0, NULL}}).ran, 1);
        expect_refused(FIRE_EVENT(.with = {{0, &damage}}).status, EVECS_INVALID, "lookup");
    }
}

GAME_TEST(lending, new_list_items_that_are_arrays_hold_defaults) {
    evecs_id hands = evecs_component(
        world, &(evecs_component_desc){.name = "Hands", .declaration = "pairs: Item[][2]"});
    evecs_id entity = SPAWN(hands);
    expect_ok(evecs_resize(world, entity, hands, "pairs", 1));
    const evecs_list *pairs = evecs_get(world, entity, hands);
    expect_eq(((const Item *)pairs->items)[1].count, 1);
}

static void curse_item(evecs_ctx *ctx) {
    const char *name = evecs_field(ctx, Item, 0)->name;
    expect_ok(evecs_set_string(world, ctx->event, ITEM, "name", text_of("cursed %s", name)));
}

static void fire_each_drop(evecs_ctx *ctx) {
    const Loot *loot = evecs_field(ctx, Loot, 0);
    for (uint32_t i = 0; i < loot->drops.count; i++)
        FIRE_EVENT(.with = {{ITEM, &loot->drops.items[i]}});
}

GAME_TEST(lending, a_listener_can_lend_on_each_item_of_its_events_list) {
    LISTEN("each", "Loot", .run = fire_each_drop);
    LISTEN("curse", "Item", .run = curse_item);
    Loot loot = {{(Item[]){{"axe", 1}, {"gem", 1}}, 2, 0}};
    FIRE_EVENT(.with = {{LOOT, &loot}});
    expect_text(loot.drops.items[0].name, "cursed axe");
}

static void censor(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "*"));
}

static void relay(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, CHAT);
    for (size_t i = 0; i < events.count; i++)
        FIRE_EVENT(.with = {{CHAT, (Chat *)events.items + i}});
    expect_ok(evecs_send(world, CHAT, &(Chat){repeated("x", 100)}));
}

GAME_TEST(lending, shortening_queued_events_never_fills_a_busy_queue) {
    open_game(&(evecs_world_desc){.queue_limit = 4096});
    FIRE_EVENT(.with = {{CHAT, NULL}});
    evecs_listen(world, &(evecs_listener_desc){.match = "Chat", .run = censor});
    evecs_system(world, &(evecs_system_desc){.match = "", .run = relay});
    expect_ok(evecs_step(world, 100));
    expect_eq(errors_waiting(), 0);
}

// The second fire reuses the storage of the first, which the world's own values must not be in.
static void curse_and_fire_again(Item *item) {
    FIRE_EVENT(.with = {{ITEM, item}});
    FIRE_EVENT(.with = {{ITEM, &(Item){"decoy", 1}}});
}

static void open_curses(void) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Item", .run = curse_item});
}

static evecs_id spawn_item(const char *name) {
    return evecs_spawn_with(world, &(evecs_value){ITEM, &(Item){name, 1}}, 1);
}

static const char *name_of(evecs_id item) { return ((Item *)evecs_get(world, item, ITEM))->name; }

GAME_TEST(lending, a_row_keeps_its_edited_string_as_its_table_grows) {
    open_curses();
    evecs_id items[300];
    for (size_t i = 0; i < COUNT(items); i++) {
        items[i] = spawn_item("axe");
        curse_and_fire_again(evecs_get(world, items[i], ITEM));
    }
    for (size_t i = 0; i < COUNT(items); i++) expect_text(name_of(items[i]), "cursed axe");
}

static evecs_id newborn;

static void spawn_and_curse(evecs_ctx *ctx) {
    (void)ctx;
    newborn = spawn_item("axe");
    curse_and_fire_again(evecs_get(world, newborn, ITEM));
}

GAME_TEST(lending, a_value_set_in_the_same_callback_keeps_its_edited_string) {
    open_curses();
    in_system(spawn_and_curse);
    expect_text(name_of(newborn), "cursed axe");
}

GAME_TEST(lending, each_item_of_a_growing_list_keeps_its_edited_string) {
    open_curses();
    evecs_id owner = SPAWN(LOOT);
    const Loot *loot = NULL;
    for (size_t i = 0; i < 100; i++) {
        expect_ok(evecs_append(world, owner, LOOT, "drops", &(Item){"axe", 1}));
        loot = evecs_get(world, owner, LOOT);
        curse_and_fire_again(&loot->drops.items[i]);
    }
    for (size_t i = 0; i < 100; i++) expect_text(loot->drops.items[i].name, "cursed axe");
}

GAME_TEST(lending, a_queued_event_and_an_item_in_one_keep_their_edited_strings) {
    expect_ok(evecs_send(world, ITEM, &(Item){"axe", 1}));
    expect_ok(evecs_send(world, LOOT, &(Loot){{&(Item){"gem", 1}, 1, 0}}));
    open_curses();
    Item *item = (Item *)evecs_peek(world, ITEM).items;
    const Loot *loot = evecs_peek(world, LOOT).items;
    curse_and_fire_again(item);
    curse_and_fire_again(loot->drops.items);
    expect_text(item->name, "cursed axe");
    expect_text(loot->drops.items[0].name, "cursed gem");
}

GAME_TEST(lending, editing_a_copy_on_the_stack_or_the_heap_leaves_the_original) {
    open_curses();
    evecs_id axe = spawn_item("axe");
    Item on_stack, *copies[] = {&on_stack, evecs_zalloc(sizeof(Item))};
    for (size_t i = 0; i < COUNT(copies); i++) {
        *copies[i] = *(Item *)evecs_get(world, axe, ITEM);
        FIRE_EVENT(.with = {{ITEM, copies[i]}});
        expect_text(copies[i]->name, "cursed axe");
        expect_text(name_of(axe), "axe");
    }
    free(copies[1]);
}

static void note_chat(evecs_ctx *ctx) { note("%s", evecs_field(ctx, Chat, 0)->text); }

GAME_TEST(lending, a_reason_can_be_passed_on_in_an_event_that_is_cancelled_too) {
    const char *reasons[] = {"blocked", repeated("long", 5000)};
    LISTEN("mute", "Chat", .run = cancel_it, .user = "muted for a while");
    LISTEN("log", "Chat", .run = note_chat, .stage = EVECS_MONITOR, .order = 1);
    for (size_t i = 0; i < COUNT(reasons); i++) {
        evecs_rule rule = LISTEN("block", "Damage", .run = cancel_it, .user = (void *)reasons[i]);
        for (int round = 0; round < 3; round++) {
            Chat chat = {hit(0, 0).reason};
            evecs_outcome outcome = FIRE_EVENT(.with = {{CHAT, &chat}});
            expect_text(chat.text, reasons[i]);
            expect_text(outcome.reason, "muted for a while");
            forget_log();
            outcome = FIRE_EVENT(.with = {{CHAT, &(Chat){outcome.cancelled_by}}});
            expect_log("mute log host:mute");
        }
        expect_ok(evecs_unregister(world, rule));
    }
}

typedef struct Greeter {
    Chat greeting;
} Greeter;

GAME_TEST(lending, a_string_in_a_component_of_plain_bytes_is_not_the_worlds_to_free) {
    evecs_id greeter = EVECS_COMPONENT(world, Greeter);
    evecs_id entity = evecs_spawn_with(world, &(evecs_value){greeter, &(Greeter){{"hi"}}}, 1);
    LISTEN("censor", "Chat", .run = censor);
    Chat *greeting = &((Greeter *)evecs_get(world, entity, greeter))->greeting;
    FIRE_EVENT(.with = {{CHAT, greeting}});
    expect_text(greeting->text, "*");
}

// The second value is large, so that the event's storage takes more than one block.
static void attach_item_and_chat(evecs_ctx *ctx) {
    expect_ok(evecs_set(world, ctx->event, ITEM, &(Item){"axe", 1}));
    expect_ok(evecs_set(world, ctx->event, CHAT, &(Chat){repeated("long ", 1000)}));
}

GAME_TEST(lending, an_attached_value_can_be_lent_to_a_fire_at_a_stale_target) {
    evecs_id target = SPAWN(), gone = despawned_entity();
    LISTEN("attach", "Damage", .run = attach_item_and_chat);
    FIRE_EVENT(.target = target, .with = {{ITEM, &(Item){"bow", 1}}});
    evecs_outcome outcome = hit(0, target);
    evecs_value item = *evecs_attached(&outcome, ITEM);
    expect_refused(FIRE_EVENT(.target = gone, .with = {item}).status, EVECS_STALE);
}
