// Each reader gets each queued event once, whatever becomes of its mod.
#include "tests/support/game.h"

static void send_damage(int32_t amount) { expect_ok(evecs_send(world, DAMAGE, &amount)); }

static void note_events(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, DAMAGE);
    for (size_t i = 0; i < events.count; i++) note("%d", ((const Damage *)events.items)[i].amount);
    if (events.missed) note("missed:%d", (int)events.missed);
}

static void add_system(const char *name, evecs_callback *run, uint32_t every) {
    expect(evecs_system(world, &(evecs_system_desc){.name = name, .run = run, .every = every}));
}

static void load_reader(void) { add_system("pay", note_events, 1); }
static void load_renamed(void) { add_system("settle", note_events, 1); }

// Event 1 has been read but is still in the queue, and event 2 waits.
static void play_with(void (*load)(void)) {
    SYSTEM("slow", "", .every = 100);
    expect_ok(LOAD("bank", load));
    send_damage(1);
    evecs_step(world, 1);
    expect_log("1");
    send_damage(2);
}

GAME_TEST(positions, a_renamed_system_reads_on) {
    play_with(load_reader);
    expect_ok(LOAD("bank", load_renamed));
    expect_ok(LOAD("bank", load_reader));
    evecs_step(world, 2);
    expect_log("2");
}

GAME_TEST(positions, a_renamed_mod_reads_on) {
    play_with(load_reader);
    expect_ok(evecs_mod_unload(world, "bank"));
    send_damage(3);
    expect_ok(LOAD("vault", load_reader, .formerly = {"bank"}));
    evecs_step(world, 2);
    expect_log("2 3");
}

static void read_chat(evecs_ctx *ctx) { evecs_read(ctx, CHAT); }
static void read_both(evecs_ctx *ctx) { read_chat(ctx), note_events(ctx); }

static void load_slow_and_quick(void) {
    add_system("slow", note_events, 100);
    add_system("quick", read_chat, 1);
}

static void load_just_quick(void) { add_system("quick", read_both, 1); }

GAME_TEST(positions, a_reader_with_a_record_inherits_no_others) {
    expect_ok(LOAD("bank", load_slow_and_quick));
    send_damage(1);
    evecs_step(world, 2);
    expect_ok(LOAD("bank", load_just_quick));
    send_damage(2);
    evecs_step(world, 1);
    expect_log("2");
}

static void load_unnamed(void) { add_system(NULL, note_events, 1); }
static void load_unnamed_second(void) { add_system(NULL, do_nothing, 1), load_unnamed(); }

GAME_TEST(positions, an_unnamed_reader_reads_on_when_others_come_and_go_before_it) {
    play_with(load_unnamed);
    expect_ok(LOAD("bank", load_unnamed_second));
    evecs_step(world, 1);
    send_damage(3);
    expect_ok(LOAD("bank", load_unnamed));
    evecs_step(world, 2);
    expect_log("2 3");
}

static void load_two_unnamed(void) { add_system(NULL, note_events, 2), load_unnamed(); }
static void load_three_unnamed(void) { load_two_unnamed(), add_system(NULL, do_nothing, 1); }

GAME_TEST(positions, unnamed_readers_keep_their_own_when_one_is_added_after_them) {
    expect_ok(LOAD("bank", load_two_unnamed));
    evecs_step(world, 2);
    send_damage(1);
    evecs_step(world, 1);
    send_damage(2);
    expect_ok(LOAD("bank", load_three_unnamed));
    evecs_step(world, 1);
    expect_log("1 1 2 2");
}

static void add_reader(evecs_ctx *ctx) { (void)ctx, load_unnamed(); }

static void load_late_reader(void) {
    evecs_system(world, &(evecs_system_desc){.run = add_reader, .phase = EVECS_START});
}

GAME_TEST(positions, a_reader_that_a_start_system_adds_reads_on) {
    expect_ok(LOAD("bank", load_late_reader));
    evecs_step(world, 1);
    send_damage(1);
    expect_ok(LOAD("bank", load_late_reader));
    evecs_step(world, 2);
    expect_log("1");
}

static void load_and_fail(void) { load_renamed(), evecs_report(world, EVECS_IO, "no"); }

GAME_TEST(positions, a_failed_reload_moves_none) {
    play_with(load_reader);
    expect_eq(LOAD("bank", load_and_fail), EVECS_FAILED);
    expect_error(EVECS_IO);
    evecs_step(world, 2);
    expect_log("2");
}

static evecs_queue_state saved;
static evecs_read_position positions[4];
static Damage items[4];

static void keep_queue(const evecs_queue_state *queue, void *user) {
    (void)user;
    saved = *queue;
    saved.items = memcpy(items, queue->items, queue->count * sizeof *items);
    saved.positions =
        memcpy(positions, queue->positions, queue->position_count * sizeof *positions);
    for (size_t i = 0; i < saved.position_count; i++)
        positions[i].system = text_of("%s", positions[i].system);
}

static void put_queue(evecs_world *filled, void *user) {
    (void)user, evecs_queue_put(filled, &saved);
}

GAME_TEST(positions, they_come_back_with_a_saved_queue) {
    play_with(load_reader);
    evecs_queues_take(world, 0, keep_queue, NULL);
    expect_eq(saved.count, 2);
    void (*const loads[])(void) = {load_reader, load_renamed, NULL};
    for (size_t i = 0; i < COUNT(loads); i++) {
        open_game(NULL);
        if (loads[i]) expect_ok(LOAD("bank", loads[i]));
        expect_ok(evecs_snapshot_restore(world, &(evecs_snapshot){0}, put_queue, NULL));
        if (!loads[i]) expect_ok(LOAD("bank", load_reader));
        evecs_step(world, 2);
        expect_log("2");
    }
}

GAME_TEST(positions, a_queue_that_comes_back_finds_a_renamed_mods_readers) {
    play_with(load_reader);
    evecs_queues_take(world, 0, keep_queue, NULL);
    void (*const loads[])(void) = {load_reader, load_renamed};
    for (size_t i = 0; i < COUNT(loads); i++) {
        open_game(NULL);
        expect_ok(LOAD("vault", loads[i], .formerly = {"bank"}));
        evecs_step(world, 1);
        put_queue(world, NULL);
        evecs_step(world, 2);
        expect_log("2");
    }
}

static bool refuse_vault(evecs_world *changing, const char *mod, void *user) {
    (void)user;
    return strcmp(mod, "vault") != 0 || !evecs_report(changing, EVECS_FAILED, "no");
}

GAME_TEST(positions, a_successor_that_fails_on_its_data_leaves_them_to_the_old_mod) {
    play_with(load_reader);
    evecs_queues_take(world, 0, keep_queue, NULL);
    expect_ok(evecs_mod_unload(world, "bank"));
    for (int restoring = 0; restoring < 2; restoring++) {
        if (restoring) open_game(NULL);
        else evecs_keeper_set(world, &(evecs_keeper){.finish = refuse_vault});
        LOAD("vault", load_renamed, .formerly = {"bank"});
        evecs_keeper_set(world, &(evecs_keeper){.finish = refuse_vault});
        if (restoring)
            expect_ok(evecs_snapshot_restore(world, &(evecs_snapshot){0}, put_queue, NULL));
        expect_error(EVECS_FAILED, "no");
        expect_ok(LOAD("bank", load_reader));
        evecs_step(world, 2);
        expect_log("stopped:vault 2");
    }
}
