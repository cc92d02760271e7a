// Counts the engine's allocations.
#include "tests/support/counted.h"
#include "tests/support/game.h"

static counts so_far;

__attribute__((constructor)) static void start_counting(void) { CHECK(!count_into(&so_far)); }

#define HEAR(...) expect(evecs_listen(world, &(evecs_listener_desc){.match = __VA_ARGS__}))
#define RUN(...) expect(evecs_system(world, &(evecs_system_desc){__VA_ARGS__}))

static evecs_id rogue, knight;

static void expect_no_allocation_once_warm(void (*work)(void)) {
    int64_t cold = so_far.allocations;
    for (int i = 0; i < 200; i++) work();
    int64_t warm = so_far.allocations;
    expect(warm > cold);
    for (int i = 0; i < 2000; i++) work();
    expect_eq(so_far.allocations - warm, 0);
}

static void expect_flat_once_warm(void (*work)(void)) {
    for (int i = 0; i < 1000; i++) work();
    int64_t warm = so_far.bytes;
    for (int i = 0; i < 10000; i++) work();
    // Less than a byte a round.
    if (so_far.bytes - warm >= 10000) expect_eq(so_far.bytes, warm);
}

static void trade_blows(void) {
    expect(hit(rogue, knight).ran && hit(knight, rogue).ran && hit(0, 0).ran);
}

static void open_duel(void) {
    rogue = SPAWN(PLAYER);
    knight = with_link(SPAWN(ARMOR), EVECS_PARENT, SPAWN(TEAM));
    HEAR("", .run = do_nothing, .stage = EVECS_MONITOR);
}

GAME_TEST(memory, a_warm_fire_allocates_nothing) {
    open_duel();
    for (int i = 0; i < 150; i++)
        HEAR(i % 2 ? "Damage, target.Armor" : "Damage, source.Player", .run = do_nothing);
    HEAR("Damage, target.parent.Team, ?source.parent*.Team", .run = double_it);
    HEAR("Damage", .run = double_it, .entity = knight);
    expect_no_allocation_once_warm(trade_blows);
}

GAME_TEST(memory, nor_does_one_that_is_added_to_nested_and_cancelled) {
    open_duel();
    HEAR("Damage", .run = add_to_event, .user = &CRITICAL);
    HEAR("Critical", .run = add_to_event, .user = &HEALTH);
    HEAR("Health", .run = fire_tag, .user = &FIRE);
    HEAR("target.Armor", .run = cancel_it, .user = "blocked");
    expect_no_allocation_once_warm(trade_blows);
}

static void toggle_on_target(evecs_ctx *ctx) {
    if (evecs_has(world, ctx->target, *(evecs_id *)ctx->user)) remove_from_target(ctx);
    else add_to_target(ctx);
}

GAME_TEST(memory, nor_does_one_that_toggles_a_tag_or_data_on_its_target) {
    open_duel();
    HEAR("Damage, target", .run = toggle_on_target, .user = &DEAD);
    HEAR("Damage, target.Dead", .run = toggle_on_target, .user = &HEALTH);
    HEAR("Damage, target.Health", .run = fire_tag, .user = &FIRE);
    HEAR("Fire, target.Health", .run = do_nothing);
    expect_no_allocation_once_warm(trade_blows);
}

static void swing(void) {
    evecs_event event = {.target = knight, .with = {{DAMAGE, &(Damage){1}}, {WEAPON, &rogue}}};
    expect_eq(evecs_fire(world, &event).ran, 4);
}

GAME_TEST(memory, nor_does_one_with_a_link_role_and_bound_listeners_that_tag_and_cancel) {
    open_duel();
    HEAR("Damage, weapon.Player", .run = double_it);
    HEAR("Damage", .run = add_to_event, .user = &CRITICAL, .entity = rogue, .role = WEAPON);
    HEAR("Critical", .run = cancel_it, .user = "blocked", .entity = knight);
    expect_no_allocation_once_warm(swing);
}

GAME_TEST(memory, long_reasons_do_not_pile_up) {
    open_duel();
    HEAR("Damage", .run = cancel_it, .user = (void *)repeated("no", 5000));
    expect_flat_once_warm(trade_blows);
}

static void lengthen(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", "a longer message"));
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){"gem", 1}));
}

static void chat(void) {
    evecs_fire(world, &(evecs_event){.with = {{CHAT, &(Chat){"hi"}}, {LOOT, &(Loot){{0}}}}});
}

GAME_TEST(memory, resized_strings_and_lists_do_not_pile_up) {
    HEAR("Chat", .run = lengthen);
    expect_flat_once_warm(chat);
}

static void chat_a_lot(evecs_ctx *ctx) { (void)ctx, expect_flat_once_warm(chat); }

GAME_TEST(memory, nor_do_they_inside_one_long_callback) {
    HEAR("Chat", .run = lengthen);
    in_system(chat_a_lot);
}

static void send_some(evecs_ctx *ctx) {
    for (size_t i = 0; i < (ctx->count ? ctx->count : 100); i++)
        evecs_send(ctx->world, DAMAGE, NULL);
}

static void read_all(evecs_ctx *ctx) { *(size_t *)ctx->user += evecs_read(ctx, DAMAGE).count; }
static void run_uneven_frames(void) { evecs_frame(world, 0.05), evecs_frame(world, 0); }

TEST(memory, queues_in_a_steady_state_allocate_nothing) {
    for (int parallel = 0; parallel < 2; parallel++) {
        open_game(&(evecs_world_desc){.threads = 2});
        size_t seen = 0;
        expect_ok(evecs_spawn_many(world, 100, &(evecs_value){HEALTH, NULL}, 1, NULL));
        RUN(.run = read_all, .user = &seen);
        RUN(.run = send_some, .match = parallel ? "Health" : "", .parallel = parallel);
        RUN(.run = read_all, .user = &seen, .every = 4);
        RUN(.run = read_all, .user = &seen, .phase = EVECS_FRAME);
        expect_no_allocation_once_warm(run_uneven_frames);
        expect_eq(seen, (3 * 6600 - 1) * 100);
    }
}

static void load_rules(void) {
    evecs_set(world, evecs_prefab(world, "Orc"), CHAT, &(Chat){"grr"});
    with_link(evecs_prefab(world, NULL), EVECS_PARENT, evecs_lookup(world, "Orc"));
    evecs_query_new(world, &(evecs_query_desc){.match = "Health"});
    HEAR("Damage, target.Armor", .name = "soak", .run = double_it, .after = EVECS_NAMES("other"));
    RUN(.run = do_nothing, .match = "Armor");
    RUN(.run = do_nothing, .phase = EVECS_SETUP);
}

static void reload(void) {
    expect_ok(load_mod("armor", load_rules));
    expect_eq(hit(rogue, knight).ran, 2);
    evecs_step(world, 1);
}

GAME_TEST(memory, reloading_a_mod_stays_flat_and_its_listeners_run_once) {
    open_duel();
    expect_flat_once_warm(reload);
}

static void come_and_go(void) {
    static unsigned round;
    evecs_id entity = with_name(child_of(knight), text_of("visitor%05u", round++));
    evecs_rule rule =
        evecs_listen(world, &(evecs_listener_desc){.match = "target.Fire", .run = despawn_target});
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = "Fire"});
    HEAR("Damage", .run = add_to_target, .user = &FIRE, .entity = entity, .order = -1);
    expect(hit(rogue, entity).participant_gone);
    evecs_query_free(query);
    expect_ok(evecs_unregister(world, rule));
}

GAME_TEST(memory, entities_listeners_and_queries_that_come_and_go_stay_flat) {
    open_duel();
    expect_flat_once_warm(come_and_go);
}

static void ignore_trace(const evecs_trace *trace, void *user) {
    *(size_t *)user += trace->step_count;
}

GAME_TEST(memory, traces_do_not_pile_up) {
    size_t steps = 0;
    open_duel();
    HEAR("Damage", .run = double_it);
    evecs_observe(world, &(evecs_observer_desc){.trace = ignore_trace, .user = &steps});
    expect_flat_once_warm(trade_blows);
    expect_eq(steps, 11000 * 6);
}

GAME_TEST(memory, empty_archetypes_do_not_pile_up) {
    open_duel();
    int64_t peaks[2] = {0};
    for (int round = 0; round < 1000; round++) {
        wander(knight, 100);
        trade_blows();
        int64_t *peak = &peaks[round >= 300];
        if (so_far.bytes > *peak) *peak = so_far.bytes;
    }
    expect(peaks[1] < peaks[0] + peaks[0] / 2);
}

static evecs_id declare_kind(int number) {
    return evecs_struct(world, text_of("Kind%d", number), sizeof(int32_t), 0, NULL);
}

static int64_t bytes_for_kinds(int count, bool beside_health) {
    open_game(NULL);
    int64_t before = so_far.bytes;
    for (int i = 0; i < count; i++) {
        evecs_id kind = declare_kind(i);
        hit(0, beside_health ? SPAWN(HEALTH, kind) : SPAWN(kind));
    }
    return so_far.bytes - before;
}

TEST(memory, grows_linearly_with_kinds_that_each_have_an_archetype) {
    for (int beside_health = 0; beside_health < 2; beside_health++) {
        int64_t few = bytes_for_kinds(1000, beside_health);
        expect(bytes_for_kinds(8000, beside_health) < 12 * few);
    }
}

GAME_TEST(memory, components_whose_ids_collide_modulo_powers_of_two_are_told_apart) {
    evecs_id first = declare_kind(0);
    for (int i = 1; i <= 1 << 14; i++) expect_eq(declare_kind(i), first + (evecs_id)i);
    for (int32_t step = 1 << 4; step <= 1 << 12; step *= 2) {
        evecs_id entity = SPAWN();
        for (int32_t at = 0; at <= 4 * step; at += 2 * step)
            with_number(entity, first + (evecs_id)at, at);
        for (int32_t at = 0; at <= 1 << 14; at += 1 << 3) {
            bool held = at <= 4 * step && at % (2 * step) == 0;
            expect_eq(evecs_has(world, entity, first + (evecs_id)at), held);
            if (held) expect_eq(number_of(entity, first + (evecs_id)at), at);
            else expect(!evecs_get(world, entity, first + (evecs_id)at));
        }
    }
}

static void schedule_move_and_cancel(void) {
    static uint64_t far = 1000000;
    evecs_event event = {.target = knight, .with = {{CHAT, &(Chat){"hello"}}}};
    evecs_schedule(world, &event, &(evecs_timing){.after = far++, .key = "moved"});
    evecs_schedule(world, &event, &(evecs_timing){.key = text_of("%llu", (unsigned long long)far)});
    evecs_id cancelled = evecs_schedule(world, &event, &(evecs_timing){.after = far, .key = "k"});
    expect_ok(evecs_despawn(world, cancelled));
    expect_ok(evecs_step(world, 1));
}

GAME_TEST(memory, events_that_were_moved_cancelled_or_fired_leave_nothing) {
    open_duel();
    expect_flat_once_warm(schedule_move_and_cancel);
    expect_eq(count_matches("Scheduled"), 1);
}
