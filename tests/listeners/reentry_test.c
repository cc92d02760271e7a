// Calls made from inside other calls: by listeners, observers and releases.
#include "tests/support/game.h"

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})

static void reorder_systems_and_fire(evecs_ctx *ctx) {
    (void)ctx;
    SYSTEM("late", "", .order = 1, .before = EVECS_NAMES("early"));
    FIRE_EVENT(.with = {{ICE, NULL}});
}

GAME_TEST(reentry, reordering_systems_during_a_fire_gives_no_listener_a_second_turn) {
    SYSTEM("early", "");
    FIRE_EVENT(.with = {{ICE, NULL}});
    LISTEN("reorder", "Damage", .run = reorder_systems_and_fire);
    LISTEN("double", "Damage", .run = double_it);
    LISTEN("mark", "Damage", .run = add_to_event, .user = &CRITICAL);
    hit(0, 0);
    expect_log("reorder double mark");
    expect_eq(dealt.amount, 20);
}

static void send_chat_on_error(const evecs_error *error, void *user) {
    (void)error;
    *(evecs_status *)user = evecs_send(world, CHAT, &(Chat){"an error"});
}

static void count_sends(evecs_id component, const void *value, void *user) {
    (void)component, (void)value;
    ++*(int *)user;
}

GAME_TEST(reentry, a_send_from_an_error_observer_duplicates_nothing) {
    open_game(&(evecs_world_desc){.queue_limit = 100});
    evecs_status status = EVECS_OK;
    evecs_observe(world, &(evecs_observer_desc){.error = send_chat_on_error, .user = &status});
    for (int i = 0; i < 10; i++) expect_ok(evecs_send(world, ITEM, &(Item){"axe", i}));
    expect_error(EVECS_EVENTS_LOST, "Item");
    evecs_events items = evecs_peek(world, ITEM);
    for (size_t i = 0; i < items.count; i++)
        expect_eq(((const Item *)items.items)[i].count, 10 - items.count + i);
    expect_eq(status, EVECS_NOT_NOW);
}

static void despawn_on_error(const evecs_error *error, void *user) {
    (void)error;
    evecs_despawn(world, *(evecs_id *)user);
}

GAME_TEST(reentry, an_error_observer_cannot_change_the_world) {
    evecs_id bystander = SPAWN();
    evecs_observe(world, &(evecs_observer_desc){.error = despawn_on_error, .user = &bystander});
    expect_refused(evecs_add(world, 0, FIRE), EVECS_STALE);
    expect(evecs_alive(world, bystander));
}

static evecs_query *census;

static void take_census(const evecs_trace *trace, void *user) {
    (void)trace, (void)user;
    note("%s", evecs_current_mod(world));
    if (!census) census = evecs_query_new(world, &(evecs_query_desc){.match = "Health"});
}

static void listen_for_damage(void) {
    evecs_listen(world, &(evecs_listener_desc){.match = "Damage", .run = do_nothing});
}

GAME_TEST(reentry, a_query_made_by_the_hosts_observer_outlasts_the_mod_that_it_watched) {
    evecs_observe(world, &(evecs_observer_desc){.trace = take_census});
    expect_ok(load_mod("combat", listen_for_damage));
    hit(0, 0);
    expect_ok(evecs_mod_unload(world, "combat"));
    expect_ok(evecs_query_each(census, do_nothing, NULL));
    expect_log("host");
}

static void send_damage(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) evecs_send(world, DAMAGE, &(Damage){1});
}

static void read_in_parallel(evecs_id component, const void *value, void *user) {
    count_sends(component, value, user);
    if (*(int *)user == 1) expect_ok(evecs_query_each(census, do_nothing, NULL));
}

GAME_TEST(reentry, a_parallel_query_in_a_send_observer_delivers_nothing_twice) {
    open_game(&(evecs_world_desc){.threads = 1});
    for (int i = 0; i < 3; i++) SPAWN(HEALTH);
    census = evecs_query_new(world, &(evecs_query_desc){.match = "Health", .parallel = true});
    int sends = 0;
    evecs_observe(world, &(evecs_observer_desc){.sent = read_in_parallel, .user = &sends});
    expect_ok(evecs_query_each(census, send_damage, NULL));
    expect_eq(evecs_peek(world, DAMAGE).count, 3);
    expect_eq(sends, 3);
}

static void ask_for_chat(evecs_ctx *ctx) { expect(!evecs_field(ctx, Chat, 1)); }

GAME_TEST(reentry, an_any_of_field_of_the_wrong_size_is_refused_in_a_dry_run_too) {
    LISTEN("wrong", "Fire, target.Health|Chat", .run = ask_for_chat);
    FIRE_EVENT(.target = SPAWN(HEALTH), .with = {{FIRE, NULL}}, .dry_run = true);
    expect_error(EVECS_LAYOUT, "Health");
}

static bool load_nothing(evecs_world *loading, void *user) {
    (void)loading, (void)user;
    return true;
}

static void note_current_mod(void *user) { note("%s", evecs_current_mod(user)); }

GAME_TEST(reentry, a_release_at_the_worlds_end_can_still_ask_for_the_current_mod) {
    evecs_mod_desc desc = {"late", "1", load_nothing, .release = note_current_mod, .user = world};
    expect_ok(evecs_mod_load(world, &desc));
    close_world();
    expect_log("host");
}

static void send_and_enable(evecs_ctx *ctx) {
    (void)ctx;
    expect_ok(evecs_send(world, DAMAGE, NULL));
    uint64_t tick = evecs_clock_of(world).tick;
    if (tick == 2) expect_ok(evecs_disable(world, "reader"));
    if (tick == 6) expect_ok(evecs_enable(world, "reader"));
}

static void count_damage(evecs_ctx *ctx) { *(size_t *)ctx->user += evecs_read(ctx, DAMAGE).count; }

static size_t read_with_frames_of(int ticks) {
    open_game(NULL);
    size_t count = 0;
    evecs_system(world, &(evecs_system_desc){.run = send_and_enable});
    evecs_system(world,
                 &(evecs_system_desc){.name = "reader", .run = count_damage, .user = &count});
    for (int tick = 0; tick < 6; tick += ticks) expect_ok(evecs_frame(world, ticks / 60.0));
    return count;
}

GAME_TEST(reentry, what_a_system_reads_once_enabled_again_does_not_depend_on_the_frame_rate) {
    expect_eq(read_with_frames_of(1), read_with_frames_of(6));
}

static void split_and_die(evecs_ctx *ctx) {
    if (++*(int *)ctx->user < 100000) evecs_despawn_later(world, evecs_spawn(world));
}

GAME_TEST(reentry, an_endless_chain_of_despawn_later_ends_at_the_depth_limit) {
    int deaths = 0;
    evecs_listen(world, &(evecs_listener_desc){
                            .match = "Despawning", .run = split_and_die, .user = &deaths});
    expect_ok(evecs_despawn(world, SPAWN()));
    expect(deaths < 1000);
    expect_error(EVECS_TOO_DEEP);
}
