// Random senders, readers, intervals and frame lengths. Each event is its number in its type's
// sequence, so the model is a counter per type and a position per reader.
#include "tests/support/game.h"
#include "tests/support/random.h"

enum { TYPES = 2, MOST = 12, TICK_RATE = 64, SMALL_LIMIT = 200 };

typedef struct actor {
    evecs_rule rule;
    evecs_system_desc desc;
    char name[8];
    int sends[TYPES], reads[TYPES]; // once in that many runs; 0 for never
    bool disabled, was_disabled;
    bool has_read[TYPES];
    int64_t position[TYPES]; // until its first read, where its previous run began
    uint64_t runs, runs_due;
} actor;

static uint64_t dice;
static actor actors[MOST];
static int actor_count;
static int64_t sent[TYPES], events_read;
static bool limited;

// One type is copied as bytes, and the other through hooks.
static evecs_id type_id(int type) { return type ? HANDLE : DAMAGE; }

static int32_t number_at(int type, const void *items, size_t index) {
    return type ? *((const Handle *)items)[index].cell : ((const Damage *)items)[index].amount;
}

static void send_some(int type) {
    for (int count = one_in(20) ? roll(80) : roll(4); count > 0; count--) {
        int32_t number = (int32_t)sent[type]++;
        if (type) expect_ok(evecs_send(world, HANDLE, &(Handle){&number}));
        else if (one_in(2)) expect_ok(evecs_send(world, DAMAGE, &number));
        else evecs_write(evecs_writer_for(world, DAMAGE), Damage, {number});
    }
}

static void check_run(int type, evecs_events events, int64_t end) {
    for (size_t i = 0; i < events.count; i++)
        expect_eq(number_at(type, events.items, i), end - (int64_t)(events.count - i));
}

static void read_all(evecs_ctx *ctx, int type) {
    actor *self = ctx->user;
    evecs_events events = evecs_read(ctx, type_id(type));
    int64_t end = sent[type];
    expect_eq(events.count + events.missed, end - self->position[type]);
    if (!limited && !self->was_disabled) expect_eq(events.missed, 0);
    if (self->sends[type]) send_some(type);
    check_run(type, events, end);
    self->position[type] = end;
    self->has_read[type] = true;
    events_read += (int64_t)events.count;
}

static void act(evecs_ctx *ctx) {
    actor *self = ctx->user;
    self->runs++;
    for (int type = 0; type < TYPES; type++) {
        int64_t began = sent[type];
        if (self->sends[type] && one_in(self->sends[type])) send_some(type);
        while (self->reads[type] && one_in(self->reads[type] + 1)) read_all(ctx, type);
        if (!self->has_read[type]) self->position[type] = began;
    }
}

static void add_actor(void) {
    if (actor_count == MOST) return;
    actor *self = &actors[actor_count];
    *self = (actor){.desc = {.name = self->name, .run = act, .user = self, .order = roll(3)}};
    snprintf(self->name, sizeof self->name, "a%c", 'a' + actor_count++);
    if (one_in(3)) self->desc.phase = one_in(3) ? EVECS_SETUP : EVECS_FRAME;
    else self->desc.every = one_in(2) ? 1 : (uint32_t)roll(9) + 1;
    if (self->desc.every) self->desc.offset = (uint32_t)roll((int)self->desc.every);
    self->runs_due = self->desc.phase == EVECS_SETUP;
    for (int type = 0; type < TYPES; type++) {
        self->sends[type] = roll(3);
        self->reads[type] = roll(3);
        self->position[type] = sent[type];
    }
    self->rule = evecs_system(world, &self->desc);
}

static void change_actor(actor *it) {
    if (!it->rule || it->desc.phase == EVECS_SETUP) return;
    if (one_in(4)) {
        expect_ok(evecs_unregister(world, it->rule));
        it->rule = 0;
        return;
    }
    it->disabled = !it->disabled;
    it->was_disabled = true;
    expect_ok((it->disabled ? evecs_disable : evecs_enable)(world, it->name));
}

static void count_due(actor *it, uint64_t first_tick, uint64_t end_tick) {
    if (!it->rule || it->disabled) return;
    it->runs_due += it->desc.phase == EVECS_FRAME;
    for (uint64_t tick = first_tick; it->desc.every && tick < end_tick; tick++)
        it->runs_due += tick % it->desc.every == it->desc.offset;
}

// Time is counted in quarters of a tick.
static void run_frame(uint64_t *quarters) {
    int length = one_in(4) ? roll(30) : roll(6);
    uint64_t first_tick = *quarters / 4 + 1;
    if (!evecs_clock_of(world).paused) *quarters += (uint64_t)length;
    expect_ok(evecs_frame(world, length / (4.0 * TICK_RATE)));
    expect_eq(evecs_clock_of(world).tick, *quarters / 4);
    for (actor *it = actors; it < actors + actor_count; it++) {
        count_due(it, first_tick, *quarters / 4 + 1);
        expect_eq(it->runs, it->runs_due);
    }
    for (int type = 0; type < TYPES; type++) {
        evecs_events kept = evecs_peek(world, type_id(type));
        check_run(type, kept, sent[type]);
        if (limited)
            expect(kept.count * evecs_component_of(world, type_id(type))->size <= SMALL_LIMIT);
    }
    while (limited && errors_waiting()) expect_error(EVECS_EVENTS_LOST);
}

// Plays on from a copy, and then puts the world and the model back.
static void roll_back(uint64_t quarters) {
    actor actors_before[MOST];
    int64_t sent_before[TYPES];
    memcpy(actors_before, actors, sizeof actors);
    memcpy(sent_before, sent, sizeof sent);
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    for (int frames = roll(8); frames; frames--) {
        if (one_in(3)) send_some(roll(TYPES));
        run_frame(&quarters);
    }
    expect_ok(evecs_restore(world, copy));
    evecs_copy_free(copy);
    memcpy(actors, actors_before, sizeof actors);
    memcpy(sent, sent_before, sizeof sent);
}

// Once nobody sends and the readers have caught up, nothing is kept.
static void drain(uint64_t *quarters) {
    expect_ok(evecs_pause(world, false));
    for (actor *it = actors; it < actors + actor_count; it++) it->sends[0] = it->sends[1] = 0;
    for (int i = 0;
         i < 3000 && (evecs_peek(world, DAMAGE).count || evecs_peek(world, HANDLE).count); i++)
        run_frame(quarters);
    expect_eq(evecs_peek(world, DAMAGE).count + evecs_peek(world, HANDLE).count, 0);
    expect_eq(live_handles, 0);
}

TEST(queue_property, each_reader_gets_each_event_once_or_is_told) {
    for (uint64_t seed = 1; seed <= seed_count(200); seed++) {
        dice = seed;
        limited = seed % 4 == 0;
        open_game(
            &(evecs_world_desc){.tick_rate = TICK_RATE, .queue_limit = limited ? SMALL_LIMIT : 0});
        actor_count = 0;
        sent[0] = sent[1] = 0;
        uint64_t quarters = 0;
        for (int count = 1 + roll(6); count > 0; count--) add_actor();
        for (int frame = 0; frame < 100; frame++) {
            if (one_in(20)) add_actor();
            if (one_in(20)) change_actor(&actors[roll(actor_count)]);
            if (one_in(10)) expect_ok(evecs_pause(world, one_in(3)));
            if (one_in(5)) send_some(roll(TYPES));
            if (one_in(15)) roll_back(quarters);
            run_frame(&quarters);
        }
        drain(&quarters);
    }
    expect(events_read > 10000);
}
