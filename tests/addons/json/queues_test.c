// Queued events and read positions in saves.
#include "versions.h"

static void note_events(evecs_ctx *ctx, evecs_id component) {
    evecs_events events = evecs_read(ctx, component);
    for (size_t i = 0; i < events.count; i++) note("%d", ((const int32_t *)events.items)[i]);
    expect_eq(events.missed, 0);
}

static void note_damage(evecs_ctx *ctx) { note_events(ctx, DAMAGE); }

static void add_readers(void) {
    SYSTEM("fast", "", .run = note_damage);
    SYSTEM("slow", "", .run = note_damage, .every = 3);
}

JSON_TEST(queues, each_reader_goes_on_from_where_it_was) {
    for (int same_world = 0; same_world < 2; same_world++) {
        new_game();
        add_readers();
        expect_ok(evecs_send(world, DAMAGE, &(Damage){1}));
        expect_ok(evecs_step(world, 1));
        expect_ok(evecs_send(world, DAMAGE, &(Damage){2}));
        expect_log("fast 1");
        saved();
        expect_ok(evecs_send(world, DAMAGE, &(Damage){9}));
        if (!same_world) new_game();
        if (!same_world) add_readers();
        expect_ok(evecs_load(world, "world.json"));
        expect_ok(evecs_send(world, DAMAGE, &(Damage){3}));
        expect_ok(evecs_step(world, 2));
        expect_log("fast 2 3 fast slow 1 2 3");
    }
}

static void note_data(evecs_ctx *ctx) { note_events(ctx, evecs_lookup(world, "Data")); }

static void add_reader(void) { SYSTEM("pay", "", .run = note_data); }

UPDATE_TEST(queues, wait_for_their_mod_and_keep_the_members_that_it_drops) {
    expect_ok(reload((Version){.data = "coins: i32, tip: i32", .more = add_reader}));
    expect_ok(evecs_send(world, evecs_lookup(world, "Data"), (int32_t[]){1, 0}));
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_send(world, evecs_lookup(world, "Data"), (int32_t[]){2, 7}));
    expect_log("pay 1");
    expect_ok(evecs_mod_unload(world, "m"));
    expect_ok(evecs_step(world, 9));
    expect_ok(update((Version){.data = "coins: i32", .more = add_reader}));
    expect_error(EVECS_WARNING, "set aside 'tip' of a queued event");
    expect_ok(update((Version){.data = "tip: i32, coins: i32", .more = add_reader}));
    evecs_events events = evecs_peek(world, evecs_lookup(world, "Data"));
    expect_eq(((const int32_t *)events.items)[2 * events.count - 2], 7);
    expect_ok(evecs_step(world, 2));
    expect_log("pay 7 pay");
}

JSON_TEST(queues, hold_tags_and_strings_but_nothing_transient) {
    evecs_component_desc passing = {.name = "Passing", .declaration = "n: i32", .transient = true};
    expect_ok(evecs_send(world, evecs_component(world, &passing), NULL));
    expect_ok(evecs_send(world, CHAT, &(Chat){"hello"}));
    for (int i = 0; i < 3; i++) expect_ok(evecs_send(world, FIRE, NULL));
    expect(!strstr(saved(), "Passing"));
    new_game();
    expect_ok(evecs_load(world, "world.json"));
    expect_eq(evecs_peek(world, FIRE).count, 3);
    expect_text(((const Chat *)evecs_peek(world, CHAT).items)->text, "hello");
}

JSON_TEST(queues, of_data_without_members_stop_no_save) {
    expect_ok(evecs_send(world, evecs_struct(world, "Raw", 4, 4, NULL), NULL));
    expect(!strstr(saved(), "Raw"));
    expect_error(EVECS_WARNING, "Raw is not saved");
}
