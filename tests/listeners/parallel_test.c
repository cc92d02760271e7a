#include "tests/support/game.h"

enum { ROWS = 20000 };

#define QUERY(...)                                                                                 \
    evecs_query_new(world, &(evecs_query_desc){.parallel = true, .match = __VA_ARGS__})

// Runs the tasks on the caller's thread, last first.
static void run_backwards(void (*task)(size_t index, void *data), size_t count, void *data,
                          void *user) {
    ++*(int *)user;
    while (count--) task(count, data);
}

static void spawn_rows(void) {
    evecs_id boss = with_number(SPAWN(), TEAM, 1);
    for (int32_t i = 0; i < ROWS; i++)
        with_link(with_number(SPAWN(i % 5 ? FIRE : ICE), HEALTH, i), OWNER, boss);
}

// No assertions here: Criterion's are for one thread.
static void heal_and_send(evecs_ctx *ctx) {
    int32_t *points = evecs_field(ctx, int32_t, 0);
    for (size_t i = 0; i < ctx->count; i++) {
        points[i] += *evecs_field(ctx, int32_t, 1);
        if (i % 2) evecs_send(world, DAMAGE, evecs_get(world, ctx->entities[i], HEALTH));
        else evecs_write((evecs_writer *)ctx->user, Damage, {points[i]});
        evecs_send(world, CHAT, &(Chat){"hi"});
    }
}

static void compare_with_sent(evecs_ctx *ctx) {
    const Damage **sent = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) {
        expect_eq(evecs_field(ctx, int32_t, 0)[i], (*sent)++->amount);
        dealt.amount += evecs_field(ctx, int32_t, 0)[i];
    }
}

TEST(parallel, each_row_is_visited_once_and_sends_land_in_row_order) {
    int scheduled = 0;
    const evecs_world_desc worlds[] = {
        {.threads = 1},
        {.threads = 2},
        {.threads = 8},
        {.threads = 4, .run_tasks = run_backwards, .user = &scheduled}};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        open_game(&worlds[i]);
        spawn_rows();
        expect_ok(evecs_query_each(QUERY("Health, Owner.Team"), heal_and_send,
                                   evecs_writer_for(world, DAMAGE)));
        evecs_events sent = evecs_peek(world, DAMAGE);
        expect_eq(sent.count, ROWS);
        expect_eq(evecs_peek(world, CHAT).count, ROWS);
        dealt.amount = 0;
        expect_ok(evecs_each(world, "Health", compare_with_sent, &sent.items));
        expect_eq(dealt.amount, ROWS * (ROWS + 1) / 2);
    }
    expect(scheduled > 0);
}

typedef struct attempts {
    _Atomic int made, allowed;
} attempts;

static void try_everything(evecs_ctx *ctx) {
    attempts *count = ctx->user;
    evecs_id row = ctx->entities[0];
    const evecs_status statuses[] = {
        evecs_add(world, row, DEAD),
        evecs_remove(world, row, HEALTH),
        evecs_set(world, row, ARMOR, NULL),
        evecs_despawn(world, row),
        evecs_despawn_later(world, row),
        evecs_set_name(world, row, "x"),
        evecs_set_link(world, row, OWNER, row),
        evecs_each(world, "", do_nothing, NULL),
        evecs_fire(world, &(evecs_event){0}).status,
        evecs_pause(world, true),
        evecs_disable(world, "try"),
    };
    for (size_t i = 0; i < COUNT(statuses); i++) count->allowed += statuses[i] != EVECS_NOT_NOW;
    count->allowed += evecs_spawn(world) || evecs_tag(world, "New") || QUERY("") ||
                      evecs_listen(world, &(evecs_listener_desc){.run = do_nothing}) ||
                      evecs_read(ctx, DAMAGE).count;
    count->made++;
}

TEST(parallel, other_calls_are_refused_on_any_number_of_threads) {
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        open_game(&(evecs_world_desc){.threads = threads});
        spawn_rows();
        attempts count = {0};
        evecs_system(world, &(evecs_system_desc){.name = "try",
                                                 .match = "Health",
                                                 .run = try_everything,
                                                 .user = &count,
                                                 .parallel = true});
        evecs_send(world, DAMAGE, NULL);
        expect_ok(evecs_step(world, 1));
        expect(count.made > 0 && count.allowed == 0);
        expect_error(EVECS_NOT_NOW, "parallel");
        expect_text(error_culprit(), "host:try");
        while (errors_waiting()) expect_error(EVECS_NOT_NOW);
        expect_eq(count_matches("Health, Owner.Team, !Dead, !Armor"), ROWS);
        expect_eq(count_entities(), ROWS + 1);
    }
}

GAME_TEST(parallel, the_same_data_on_the_subject_and_on_a_path_is_refused) {
    const char *racy[] = {"Health, parent.Health", "?Health, Owner.parent*.Armor|Health"};
    for (size_t i = 0; i < COUNT(racy); i++) {
        expect_none(QUERY(racy[i]), EVECS_INVALID, "Health");
        expect_none(SYSTEM("racy", racy[i], .parallel = true), EVECS_INVALID, "Health");
    }
    expect(QUERY("Fire, parent.Fire, Health, !parent.Health"));
    expect_none(QUERY("Health", .parents_first = true), EVECS_INVALID);
}

static void mark_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) evecs_field(ctx, int32_t, 0)[i] = -1;
}

static void change_then_run(evecs_ctx *ctx) {
    evecs_id fresh = SPAWN(HEALTH),
             grown = with_number(evecs_lookup(ctx->world, "bare"), HEALTH, 1);
    expect_ok(evecs_query_each(QUERY("Health"), mark_rows, NULL));
    expect_eq(number_of(fresh, HEALTH) + number_of(grown, HEALTH), -2);
}

TEST(parallel, a_pass_inside_a_callback_sees_its_changes) {
    open_game(&(evecs_world_desc){.threads = 4});
    spawn_rows();
    with_name(SPAWN(), "bare");
    in_listener(change_then_run);
}
