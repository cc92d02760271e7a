#include "tests/support/game.h"

#define TICK (1.0 / 60)

static void send_number(int32_t number) { expect_ok(evecs_send(world, DAMAGE, &number)); }

static void send_tick(evecs_ctx *ctx) { send_number((int32_t)evecs_clock_of(ctx->world).tick); }

// Notes "name[1,2,3]" if there is anything to read, with what was missed as "name(5)[6]".
static void read_numbers(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, DAMAGE);
    if (!events.count && !events.missed) return;
    const char *seen = "", *name = ctx->user;
    for (size_t i = 0; i < events.count; i++)
        seen = text_of("%s%s%d", seen, i ? "," : "", ((const Damage *)events.items)[i].amount);
    if (events.missed) name = text_of("%s(%llu)", name, (unsigned long long)events.missed);
    note("%s[%s]", name, seen);
    expect_eq(evecs_read(ctx, DAMAGE).count, 0);
}

#define QUIETLY(...) evecs_system(world, &(evecs_system_desc){__VA_ARGS__})
#define READER(title, ...)                                                                         \
    QUIETLY(.name = (title), .user = (title), .run = read_numbers, __VA_ARGS__)

GAME_TEST(queues, readers_after_the_sender_see_this_tick_and_those_before_it_the_next) {
    READER("before", .order = -1);
    QUIETLY(.run = send_tick);
    READER("after", .order = 1);
    READER("also", .order = 1);
    evecs_step(world, 3);
    expect_log("after[1] also[1] before[1] after[2] also[2] before[2] after[3] also[3]");
}

GAME_TEST(queues, a_reader_on_an_interval_gets_all_since_its_last_run) {
    QUIETLY(.run = send_tick);
    READER("slow", .every = 4);
    READER("slower", .every = 10, .order = -1);
    evecs_step(world, 10);
    expect_log("slow[1,2,3,4] slow[5,6,7,8] slower[1,2,3,4,5,6,7,8,9]");
}

GAME_TEST(queues, frames_of_three_no_and_two_ticks_deliver_everything_once) {
    READER("tick", .order = -1);
    QUIETLY(.run = send_tick);
    READER("frame", .phase = EVECS_FRAME);
    const int ticks[] = {3, 0, 0, 0, 2};
    for (size_t i = 0; i < COUNT(ticks); i++) evecs_frame(world, ticks[i] * TICK);
    expect_log("tick[1] tick[2] frame[1,2,3] tick[3] tick[4] frame[4,5]");
}

GAME_TEST(queues, events_from_setup_or_a_paused_frame_reach_the_next_tick) {
    QUIETLY(.run = send_tick, .phase = EVECS_SETUP);
    READER("tick", .order = 0);
    for (int i = 0; i < 5; i++) evecs_frame(world, 0);
    evecs_frame(world, TICK);
    expect_log("tick[0]");
    QUIETLY(.run = send_tick, .phase = EVECS_FRAME);
    evecs_pause(world, true);
    for (int i = 0; i < 4; i++) evecs_frame(world, TICK);
    evecs_pause(world, false);
    evecs_frame(world, TICK);
    expect_log("tick[1,1,1,1]");
}

static void read_on_tick_five(evecs_ctx *ctx) {
    if (evecs_clock_of(world).tick == 5) read_numbers(ctx);
}

GAME_TEST(queues, a_first_read_starts_at_the_previous_run_or_the_registration) {
    READER("holds", .every = 100);
    QUIETLY(.run = send_tick);
    QUIETLY(.run = read_on_tick_five, .user = "before", .order = -1);
    QUIETLY(.run = read_on_tick_five, .user = "after", .order = 1);
    evecs_step(world, 4);
    send_number(40);
    READER("new", .order = 2);
    send_number(41);
    evecs_step(world, 1);
    expect_log("before[4,40,41] after[40,41,5] new[41,5]");
}

static void read_on_ticks_one_and_five(evecs_ctx *ctx) {
    if (evecs_clock_of(world).tick % 4 == 1) read_numbers(ctx);
}

GAME_TEST(queues, a_known_reader_that_skips_turns_loses_nothing) {
    QUIETLY(.run = send_tick);
    QUIETLY(.run = read_on_ticks_one_and_five, .user = "lazy");
    evecs_step(world, 5);
    expect_log("lazy[1] lazy[2,3,4,5]");
}

GAME_TEST(queues, peek_shows_what_is_kept_and_moves_nothing) {
    READER("reader", .order = 0);
    expect_eq(evecs_peek(world, DAMAGE).count, 0);
    send_number(7);
    evecs_events kept = evecs_peek(world, DAMAGE);
    for (int i = 0; i < 10000; i++) evecs_send(world, ARMOR, NULL);
    expect(kept.count == 1 && ((const Damage *)kept.items)->amount == 7);
    evecs_step(world, 1);
    expect_log("reader[7]");
    evecs_step(world, 2);
    expect_eq(evecs_peek(world, DAMAGE).count, 0);
}

GAME_TEST(queues, peeked_items_survive_further_sends) {
    send_number(7);
    evecs_events kept = evecs_peek(world, DAMAGE);
    for (int i = 0; i < 10000; i++) send_number(i);
    expect_eq(((const Damage *)kept.items)->amount, 7);
}

GAME_TEST(queues, the_host_can_peek_at_what_a_frame_sent) {
    QUIETLY(.run = send_tick);
    READER("reader", .order = 1);
    evecs_frame(world, 3 * TICK);
    expect_eq(evecs_peek(world, DAMAGE).count, 3);
}

static void send_sequence(evecs_ctx *ctx) {
    for (int i = 0; i < 10; i++) send_number((*(int32_t *)ctx->user)++);
}

typedef struct tally {
    uint64_t seen, missed;
} tally;

static void check_sequence(evecs_ctx *ctx) {
    tally *total = ctx->user;
    evecs_events events = evecs_read(ctx, DAMAGE);
    total->missed += events.missed;
    for (size_t i = 0; i < events.count; i++)
        expect_eq(((const Damage *)events.items)[i].amount, total->missed + total->seen++);
}

TEST(queues, an_hour_of_pause_stays_under_the_limit_and_the_late_reader_is_told) {
    enum { LIMIT = 1 << 16 };
    open_game(&(evecs_world_desc){.queue_limit = LIMIT});
    int32_t sent = 0;
    tally late = {0}, prompt = {0};
    QUIETLY(.run = check_sequence, .user = &late);
    QUIETLY(.run = send_sequence, .user = &sent, .phase = EVECS_FRAME);
    QUIETLY(.run = check_sequence, .user = &prompt, .phase = EVECS_FRAME);
    evecs_pause(world, true);
    for (int frame = 0; frame < 60 * 3600; frame++) {
        evecs_frame(world, TICK);
        expect(evecs_stats_of(world).queue_bytes <= LIMIT + LIMIT / 4);
    }
    evecs_step(world, 1);
    expect_error(EVECS_EVENTS_LOST, "Damage");
    expect(late.seen > 0 && late.seen <= LIMIT / sizeof(Damage));
    expect_eq(late.seen + late.missed, sent - 10);
    expect(prompt.seen == (uint64_t)sent && !prompt.missed);
}

TEST(queues, the_limit_is_exact_and_the_oldest_go) {
    for (int32_t sent = 1000; sent <= 1001; sent++) {
        open_game(&(evecs_world_desc){.queue_limit = 1000 * sizeof(Damage)});
        tally total = {0};
        QUIETLY(.run = check_sequence, .user = &total);
        for (int32_t i = 0; i < sent; i++) send_number(i);
        evecs_step(world, 1);
        expect_eq(total.seen + total.missed, sent);
        expect_eq(total.missed > 0, sent > 1000);
        if (sent > 1000) expect_error(EVECS_EVENTS_LOST, "Damage");
    }
}

TEST(queues, strings_count_toward_the_limit) {
    open_game(&(evecs_world_desc){.queue_limit = 10000});
    const char *line = repeated("x", 1000);
    for (int i = 0; i < 100; i++) expect_ok(evecs_send(world, CHAT, &(Chat){line}));
    expect_error(EVECS_EVENTS_LOST, "Chat");
    size_t kept = evecs_peek(world, CHAT).count;
    expect(kept > 0 && kept < 10);
    expect_refused(evecs_send(world, CHAT, &(Chat){repeated("x", 10000)}), EVECS_LIMIT, "Chat");
    expect_eq(evecs_peek(world, CHAT).count, kept);
}

GAME_TEST(queues, a_type_that_nobody_reads_stays_flat) {
    int32_t sent = 0;
    QUIETLY(.run = send_sequence, .user = &sent);
    QUIETLY(.run = do_nothing, .every = 7);
    evecs_step(world, 1000);
    size_t bytes = evecs_stats_of(world).queue_bytes;
    evecs_step(world, 50000);
    expect_eq(evecs_stats_of(world).queue_bytes, bytes);
    expect(evecs_peek(world, DAMAGE).count <= 90);
}

GAME_TEST(queues, a_disabled_or_removed_reader_holds_nothing_back) {
    int32_t sent = 0;
    tally asleep = {0}, removed = {0};
    QUIETLY(.run = send_sequence, .user = &sent);
    QUIETLY(.name = "asleep", .run = check_sequence, .user = &asleep);
    evecs_rule rule = QUIETLY(.run = check_sequence, .user = &removed);
    evecs_step(world, 1);
    evecs_disable(world, "asleep");
    evecs_unregister(world, rule);
    evecs_step(world, 100);
    expect(evecs_peek(world, DAMAGE).count <= 20);
    evecs_enable(world, "asleep");
    evecs_step(world, 1);
    expect(asleep.missed >= 980);
    expect_eq(asleep.seen + asleep.missed, sent);
}

static void report_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        expect_ok(evecs_send(world, *(evecs_id *)ctx->user, &ctx->entities[i]));
}

static void despawn_reported(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, *(evecs_id *)ctx->user);
    for (size_t i = 0; i < events.count; i++)
        expect_ok(evecs_despawn(world, ((const evecs_id *)events.items)[i]));
}

GAME_TEST(queues, sending_in_a_query_and_despawning_while_reading_both_work) {
    evecs_id died = evecs_component(
        world, &(evecs_component_desc){.name = "Died", .declaration = "who: entity"});
    for (int i = 0; i < 100; i++) SPAWN(i % 2 ? DEAD : PLAYER);
    QUIETLY(.match = "Dead", .run = report_rows, .user = &died);
    QUIETLY(.run = despawn_reported, .user = &died);
    evecs_step(world, 2);
    expect_eq(count_matches("Player"), count_entities());
    expect_eq(count_entities(), 50);
}

static void answer_while_reading(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, CHAT);
    const Chat *lines = events.items;
    note("%zu", events.count);
    if (events.count != 1) return;
    for (int i = 0; i < 5000; i++) expect_ok(evecs_send(world, CHAT, &lines[0]));
    expect_text(lines[0].text, "echo");
}

TEST(queues, the_array_being_read_survives_sends_even_past_the_limit) {
    open_game(NULL);
    QUIETLY(.run = answer_while_reading);
    evecs_send(world, CHAT, &(Chat){"echo"});
    evecs_step(world, 3);
    expect_log("1 5000 0");
    open_game(&(evecs_world_desc){.queue_limit = 1000});
    QUIETLY(.run = answer_while_reading);
    evecs_send(world, CHAT, &(Chat){"echo"});
    evecs_step(world, 1);
    expect_log("1");
    expect_error(EVECS_EVENTS_LOST);
}

static void check_payloads(evecs_ctx *ctx) {
    const evecs_component_info *type = evecs_component_of(world, *(evecs_id *)ctx->user);
    evecs_events events = evecs_read(ctx, type->id);
    note("%zu", events.count);
    if (!type->size) return expect_eq(events.items, NULL);
    expect_eq((uintptr_t)events.items % type->alignment, 0);
    for (size_t i = 0; i < events.count * type->size; i++)
        expect_eq(((const uint8_t *)events.items)[i], i / type->size);
}

TEST(queues, payloads_can_be_empty_odd_or_aligned) {
    const size_t layouts[][2] = {{0, 0}, {3, 1}, {48, 16}};
    for (size_t i = 0; i < COUNT(layouts); i++) {
        open_world(NULL);
        evecs_id type = evecs_struct(world, "Payload", layouts[i][0], layouts[i][1], NULL);
        QUIETLY(.run = check_payloads, .user = &type);
        for (int round = 0; round < 3; round++) {
            _Alignas(16) uint8_t payload[48];
            for (int n = 0; n < 201; n++)
                expect_ok(evecs_send(world, type, memset(payload, n, sizeof payload)));
            evecs_step(world, 1);
            expect_log("201");
        }
    }
    expect_none(evecs_struct(world, "Wide", 128, 128, NULL), EVECS_LIMIT);
}

GAME_TEST(queues, a_send_copies_its_value_and_drops_the_copy_once) {
    char text[] = "hello";
    evecs_write(evecs_writer_for(world, CHAT), Chat, {text});
    evecs_write(evecs_writer_for(world, CHAT), Chat, {text});
    expect_ok(evecs_send(world, ITEM, NULL));
    for (int i = 0; i < 100; i++) expect_ok(evecs_send(world, HANDLE, &(Handle){&(int32_t){5}}));
    text[0] = 'X';
    expect_text(((const Chat *)evecs_peek(world, CHAT).items)[1].text, "hello");
    expect_eq(((const Item *)evecs_peek(world, ITEM).items)->count, 1);
    expect_eq(live_handles, 100);
    evecs_step(world, 3);
    expect_eq(live_handles, 0);
    expect_ok(evecs_send(world, HANDLE, &(Handle){&(int32_t){5}}));
}

GAME_TEST(queues, a_writer_and_send_share_one_queue) {
    tally total = {0};
    evecs_writer *writer = evecs_writer_for(world, DAMAGE);
    QUIETLY(.run = check_sequence, .user = &total);
    for (int32_t i = 0; i < 30000; i++) {
        if (i % 3) evecs_write(writer, Damage, {i});
        else send_number(i);
        if (i % 7001 == 0) evecs_step(world, 1);
    }
    evecs_write(writer, int64_t, 0);
    expect_error(EVECS_LAYOUT, "Damage");
    evecs_step(world, 1);
    expect_eq(total.seen, 30000);
}

static void read_without_a_position(evecs_ctx *ctx) {
    expect_none(evecs_read(ctx, DAMAGE).count, EVECS_NOT_NOW);
}
static void read_nonsense(evecs_ctx *ctx) {
    expect_none(evecs_read(ctx, 9999).count, EVECS_INVALID);
}
static void fire_ice(evecs_ctx *ctx) {
    evecs_fire(ctx->world, &(evecs_event){.with = {{ICE, NULL}}});
}

GAME_TEST(queues, only_systems_read_and_only_components_are_sent) {
    send_number(1);
    in_query(read_without_a_position);
    LISTEN("reads", "Ice", .run = read_without_a_position);
    in_system(fire_ice);
    expect_log("reads");
    in_system(read_nonsense);
    expect_refused(evecs_send(world, SPAWN(), NULL), EVECS_INVALID);
    expect_none(evecs_writer_for(world, 0), EVECS_INVALID);
    expect_none(evecs_peek(world, 9999).count, EVECS_INVALID);
}

static void forward(evecs_ctx *ctx) { send_number(evecs_field(ctx, Damage, 0)->amount); }

GAME_TEST(queues, a_monitor_that_sends_joins_fired_and_read_events) {
    READER("reader", .order = 0);
    LISTEN("crit", "Damage", .run = double_it);
    LISTEN("join", "Damage, target", .run = forward, .stage = EVECS_MONITOR);
    hit(0, SPAWN());
    hit(0, 0);
    evecs_step(world, 1);
    expect_log("crit join crit reader[20]");
}

GAME_TEST(queues, sending_what_is_only_listened_for_warns_once) {
    LISTEN("soak", "Damage, target.Armor");
    LISTEN("crit", "Fire|Damage");
    LISTEN("logger", "");
    send_number(1);
    expect_error(EVECS_WARNING, "Damage", "host:soak", "host:crit");
    expect(!strstr(error_message(), "logger"));
    send_number(2);
    expect_ok(evecs_send(world, ARMOR, NULL));
    expect_log("");
}
