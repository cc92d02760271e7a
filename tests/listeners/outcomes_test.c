// An outcome lasts until the firer's next fire, whatever lifecycle events come between.
#include "tests/support/game.h"

static evecs_id victim;

static void embellish(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", repeated("long ", 100)));
    expect_ok(evecs_set(world, ctx->event, ITEM, &(Item){"axe", 3}));
    expect_ok(evecs_set(world, ctx->event, HANDLE, &(Handle){&(int32_t){5}}));
    expect_ok(evecs_remove(world, ctx->event, ICE));
    if (ctx->target) expect_ok(evecs_despawn_later(world, ctx->target));
    expect_ok(evecs_cancel(ctx, "too rude"));
}

static void scribble(evecs_ctx *ctx) {
    expect_ok(evecs_set(world, ctx->event, CHAT, &(Chat){repeated("x", 2000)}));
    expect_ok(evecs_remove(world, ctx->event, DAMAGE));
    expect_ok(evecs_cancel(ctx, repeated("y", 600)));
}

// Leaves an outcome of its own wherever its fire keeps one.
static void make_noise(evecs_ctx *ctx) { expect(hit(0, ctx->target).cancelled); }

static void see(evecs_ctx *ctx) {
    (void)ctx;
    note("seen");
}

static void listen_to_all(void) {
    LISTEN("censor", "Chat, !Damage, Ice", .run = embellish);
    evecs_listen(world, &(evecs_listener_desc){.match = "Damage", .run = scribble});
    LISTEN("added", "Added(Armor)", .run = make_noise);
    LISTEN("set", "Set(Armor)", .run = make_noise);
    LISTEN("removing", "Removing(Armor)", .run = make_noise);
    LISTEN("spawned", "Spawned, target.Armor", .run = make_noise);
    LISTEN("despawning", "Despawning, target.Player", .run = make_noise);
    expect(evecs_observe(world, &(evecs_observer_desc){.fired = see, .match = "Added(Dead)"}));
}

static evecs_outcome say(Chat *chat, evecs_id target) {
    *chat = (Chat){"hi"};
    return evecs_fire(world, &(evecs_event){.target = target, .with = {{CHAT, chat}, {ICE, NULL}}});
}

static void expect_intact(const evecs_outcome *outcome, const Chat *chat) {
    expect_text(outcome->reason, "too rude");
    expect_text(outcome->cancelled_by, "host:censor");
    expect_text(chat->text, repeated("long ", 100));
    expect_eq(outcome->attached_count, 2);
    const evecs_value *item = evecs_attached(outcome, ITEM),
                      *handle = evecs_attached(outcome, HANDLE);
    expect(item && handle);
    expect_text(((const Item *)item->data)->name, "axe");
    expect_eq(*((const Handle *)handle->data)->cell, 5);
    expect_eq(outcome->removed_count, 1);
    expect_eq(outcome->removed[0], ICE);
}

// Twice, the second time with warm caches.
static void fire_and_change_things(evecs_ctx *ctx) {
    (void)ctx;
    for (int i = 0; i < 2; i++) {
        Chat chat;
        evecs_outcome outcome = say(&chat, 0);
        evecs_id entity = with_number(with_number(SPAWN(PLAYER, DEAD), ARMOR, 1), ARMOR, 2);
        expect_ok(evecs_remove(world, entity, ARMOR));
        expect_ok(evecs_despawn(world, entity));
        expect(evecs_spawn_with(world, &(evecs_value){ARMOR, NULL}, 1));
        expect_log("censor seen added set set removing despawning spawned added");
        expect_intact(&outcome, &chat);
    }
}

GAME_TEST(outcomes, lifecycle_events_leave_one_as_it_was) {
    listen_to_all();
    fire_and_change_things(NULL);
}

GAME_TEST(outcomes, so_they_do_in_each_kind_of_callback) {
    listen_to_all();
    in_query(fire_and_change_things);
    in_listener(fire_and_change_things);
    in_system(fire_and_change_things);
}

GAME_TEST(outcomes, so_they_do_in_a_lifecycle_listener) {
    listen_to_all();
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Added(Fire)", .run = fire_and_change_things});
    size_t before = count_entities();
    SPAWN(FIRE);
    expect_eq(count_entities(), before + 3);
}

GAME_TEST(outcomes, a_despawn_that_waited_for_the_fire_leaves_its_outcome_as_it_was) {
    listen_to_all();
    for (int i = 0; i < 3; i++) {
        Chat chat;
        evecs_outcome outcome = say(&chat, SPAWN(PLAYER));
        expect_log("censor despawning");
        expect(outcome.participant_gone);
        expect_eq(outcome.ran, 1);
        expect_intact(&outcome, &chat);
    }
}

static void doom_victim(evecs_ctx *ctx) {
    (void)ctx;
    expect_ok(evecs_despawn_later(world, victim));
}

GAME_TEST(outcomes, so_does_one_that_waited_for_a_later_query_or_for_nothing) {
    listen_to_all();
    Chat chat;
    evecs_outcome outcome = say(&chat, 0);
    victim = SPAWN(PLAYER);
    in_query(doom_victim);
    expect_ok(evecs_despawn_later(world, SPAWN(PLAYER)));
    expect_log("censor despawning despawning");
    expect_intact(&outcome, &chat);
}
