// Every place where the engine keeps or moves a value, with one that would notice.
#include "tests/support/game.h"
#include "tests/support/knot.h"

static void add_knot(void) {
    evecs_component_desc desc = knot_desc("Knot");
    KNOT = evecs_component(world, &desc);
}

#define KNOT_TEST(name)                                                                            \
    static void name##_with_knots(void);                                                           \
    GAME_TEST(moves, name) {                                                                       \
        add_knot();                                                                                \
        name##_with_knots();                                                                       \
        close_world();                                                                             \
        expect_eq(live_knots, 0);                                                                  \
    }                                                                                              \
    static void name##_with_knots(void)

static int32_t knot_of(evecs_id entity) { return untie(evecs_get(world, entity, KNOT)); }

static evecs_id with_knot(evecs_id entity, int32_t number) {
    expect_ok(evecs_set(world, entity, KNOT, KNOT_OF(number)));
    return entity;
}

KNOT_TEST(a_move_hook_needs_the_other_two) {
    evecs_component_desc desc = knot_desc("Loose");
    desc.copy = NULL;
    desc.drop = NULL;
    expect_none(evecs_component(world, &desc), EVECS_INVALID, "Loose", "copy and drop");
}

enum { SLOTS = 150 };
static struct {
    evecs_id id;
    int32_t number; // or 0 without a Knot
} slots[SLOTS];
static evecs_id parents[40];
static uint64_t seed = 1;

static size_t pick(size_t count) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % count;
}

// Values often come from the tables that the change makes grow.
static void change_one(void) {
    size_t at = pick(SLOTS), other = pick(SLOTS);
    evecs_id id = slots[at].id;
    void *lent = slots[other].number ? evecs_get(world, slots[other].id, KNOT) : NULL;
    int32_t number = lent ? slots[other].number : 7;
    switch (id ? pick(8) : 8) {
    case 0: evecs_despawn(world, id), slots[at].id = 0, number = 0; break;
    case 1: evecs_remove(world, id, KNOT), number = 0; break;
    case 2: with_knot(id, number = 1 + (int32_t)pick(1000)); break;
    case 3: evecs_set(world, id, KNOT, lent); break;
    case 4: evecs_set(world, id, HEALTH, lent); return;
    case 5: evecs_remove(world, id, pick(2) ? HEALTH : CHAT); return;
    case 6: evecs_add(world, id, pick(2) ? FIRE : CHAT); return;
    case 7: with_link(id, EVECS_PARENT, parents[pick(COUNT(parents))]); return;
    default: slots[at].id = evecs_spawn_with(world, &(evecs_value){KNOT, lent}, 1);
    }
    slots[at].number = number;
}

static void change_some(evecs_ctx *ctx) {
    (void)ctx;
    for (size_t i = pick(30); i; i--) change_one();
}

KNOT_TEST(values_outlast_any_changes_inside_callbacks_and_out) {
    for (size_t i = 0; i < COUNT(parents); i++) parents[i] = SPAWN();
    for (int round = 0; round < 400; round++) {
        if (pick(2)) change_some(NULL);
        else in_query(change_some);
        int owned = 1;
        for (size_t i = 0; i < SLOTS; i++) {
            if (slots[i].number) expect_eq(knot_of(slots[i].id), slots[i].number);
            else expect(!evecs_has(world, slots[i].id, KNOT));
            owned += slots[i].number != 0;
        }
        expect_eq(live_knots, owned);
    }
}

static void double_the_table(evecs_ctx *ctx) { *(void **)ctx->user = evecs_field(ctx, Knot, 0); }

KNOT_TEST(a_table_can_grow_by_its_own_column) {
    evecs_id ids[64] = {with_knot(SPAWN(), 3)};
    for (size_t count = 1; count < COUNT(ids); count *= 2) {
        evecs_value column = {KNOT, NULL};
        evecs_each(world, "Knot", double_the_table, (void *)&column.data);
        expect_ok(evecs_spawn_many(world, count, &column, 1, ids + count));
    }
    for (size_t i = 0; i < COUNT(ids); i++) expect_eq(knot_of(ids[i]), 3);
}

static void count_batch(evecs_ctx *ctx) { ++*(size_t *)ctx->user; }

KNOT_TEST(values_outlast_a_sort_by_parent) {
    evecs_id elders[] = {with_number(SPAWN(), TEAM, 1), with_number(SPAWN(), TEAM, 2)}, ids[600];
    for (int32_t i = 0; i < 600; i++)
        ids[i] = with_link(with_knot(SPAWN(), i), EVECS_PARENT, elders[i % 2]);
    size_t batches = 0;
    evecs_each(world, "Knot, parent.Team", count_batch, &batches);
    expect(batches < 300);
    for (int32_t i = 0; i < 600; i++) expect_eq(knot_of(ids[i]), i);
}

static void note_knots(evecs_ctx *ctx) {
    for (size_t term = 0; term < evecs_term_count(ctx); term++)
        if (evecs_term(ctx, term).component == KNOT)
            note("%d", untie(evecs_field(ctx, Knot, term)));
}

static void set_on_event(evecs_ctx *ctx) {
    evecs_add(world, ctx->event, ARMOR);
    with_knot(ctx->event, 5);
}

KNOT_TEST(events_carry_them) {
    LISTEN("set", "Damage", .run = set_on_event);
    LISTEN("see", "Knot", .run = note_knots);
    evecs_outcome outcome = hit(0, 0);
    expect_eq(untie(evecs_attached(&outcome, KNOT)->data), 5);
    expect_log("set see 5");

    LISTEN("was", "Original(Knot)", .run = note_knots);
    evecs_id holder = with_knot(SPAWN(), 2);
    evecs_event event = {.with = {{DAMAGE, NULL}, {KNOT, evecs_get(world, holder, KNOT)}},
                         .dry_run = true};
    evecs_fire(world, &event);
    expect_eq(knot_of(holder), 2);
    event.dry_run = false;
    evecs_fire(world, &event);
    expect_eq(knot_of(holder), 5);
    expect_log("set see 5 was 2 set see 5 was 2");
}

KNOT_TEST(a_set_shows_the_value_that_it_replaced) {
    evecs_id holder = with_knot(SPAWN(), 2);
    LISTEN("set", "Set(Knot), Original(Knot), target.Knot", .run = note_knots);
    with_knot(holder, 3);
    expect_log("set 2 3");
}

static void add_up(evecs_ctx *ctx) { *(int32_t *)ctx->user += untie(evecs_field(ctx, Knot, 0)); }

KNOT_TEST(scheduled_events_carry_them) {
    int32_t sum = 0;
    evecs_listen(world, &(evecs_listener_desc){.match = "Knot", .run = add_up, .user = &sum});
    evecs_id last = evecs_schedule(world, &(evecs_event){.with = {{KNOT, KNOT_OF(2)}}},
                                   &(evecs_timing){.every = 5, .key = "again"});
    for (uint64_t i = 1; i <= 40; i++)
        last = evecs_schedule(world, &(evecs_event){.with = {{KNOT, evecs_get(world, last, KNOT)}}},
                              &(evecs_timing){.after = 1 + i % 7});
    evecs_schedule(world, &(evecs_event){.with = {{KNOT, KNOT_OF(100)}}},
                   &(evecs_timing){.every = 5, .key = "again"});
    evecs_step(world, 10);
    expect_eq(sum, 40 * 2 + 2 * 100);
}

// Sends enough that the queue moves and drops its oldest while they are being read.
static void echo(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, KNOT);
    const Knot *knots = events.items;
    for (size_t i = 0; i < events.count; i++)
        for (int times = 0; times < 3; times++) evecs_send(world, KNOT, &knots[i]);
    for (size_t i = 0; i < events.count; i++) expect_eq(untie(&knots[i]), 4);
    *(size_t *)ctx->user += events.count;
}

KNOT_TEST(a_queue_moves_under_its_reader) {
    open_game(&(evecs_world_desc){.queue_limit = 100 * sizeof(Knot)});
    add_knot();
    size_t read = 0;
    evecs_system(world, &(evecs_system_desc){.match = "", .run = echo, .user = &read});
    evecs_send(world, KNOT, KNOT_OF(4));
    evecs_step(world, 8);
    expect_eq(read, 1 + 3 + 9 + 27 + 81 + 3 * 100);
    for (int i = 0; i < 1000; i++) evecs_send(world, KNOT, KNOT_OF(i));
    evecs_events kept = evecs_peek(world, KNOT);
    expect_eq(untie(kept.items), 900);
    expect_error(EVECS_EVENTS_LOST);
    forget_errors();
}

static void send_rows(evecs_ctx *ctx) {
    const Knot *knots = evecs_field(ctx, Knot, 0);
    for (size_t i = 0; i < ctx->count; i++) evecs_send(ctx->world, KNOT, &knots[i]);
}

KNOT_TEST(parallel_sends_wait_in_outboxes) {
    for (int32_t i = 0; i < 5000; i++) with_knot(SPAWN(), i);
    evecs_query_each(evecs_query_new(world, &(evecs_query_desc){"Knot", .parallel = true}),
                     send_rows, NULL);
    evecs_events sent = evecs_peek(world, KNOT);
    expect_eq(sent.count, 5000);
    for (int32_t i = 0; i < 5000; i++) expect_eq(untie((const Knot *)sent.items + i), i);
}

static int32_t wolf_knot;
static void load_wolves(void) {
    with_knot(evecs_prefab(world, "Wolf"), wolf_knot);
    with_link(with_knot(evecs_prefab(world, NULL), 1), EVECS_PARENT, evecs_lookup(world, "Wolf"));
}
static void load_fire(void) { evecs_add(world, evecs_lookup(world, "Wolf"), FIRE); }
static void load_and_fail(void) {
    with_knot(evecs_lookup(world, "Wolf"), 99);
    evecs_tag(world, "");
}

// A value that has only moved is no edit of the mod that made it move, members or not.
static void check_layers(void) {
    wolf_knot = 2;
    expect_ok(load_mod("wolves", load_wolves));
    expect_ok(load_mod("fire", load_fire));
    expect_eq(load_mod("broken", load_and_fail), EVECS_FAILED);
    expect_error(EVECS_INVALID);
    expect_eq(knot_of(evecs_lookup(world, "Wolf")), 2);
    wolf_knot = 3;
    expect_ok(load_mod("wolves", load_wolves));
    for (int i = 0; i < 20; i++) {
        evecs_id wolf = evecs_spawn_from(world, evecs_lookup(world, "Wolf")), cub = 0;
        expect_eq(knot_of(wolf), 3);
        expect(evecs_has(world, wolf, FIRE));
        evecs_holders(world, wolf, EVECS_PARENT, &cub, 1);
        expect_eq(knot_of(cub), 1);
    }
}

KNOT_TEST(prefabs_and_their_layers_keep_them) {
    check_layers();
    open_game(NULL);
    evecs_component_desc desc = knot_desc("Knot");
    desc.members = NULL;
    KNOT = evecs_component(world, &desc);
    check_layers();
}

static evecs_id WIDE, WIDES;

static void expect_aligned(const void *value) { expect(value && (uintptr_t)value % 64 == 0); }

static void place_wide_values(evecs_ctx *ctx) {
    for (int i = 0; i < 20; i++) {
        evecs_id entity = SPAWN(DAMAGE, WIDE, WIDES);
        expect_aligned(evecs_get(world, entity, WIDE));
        evecs_resize(world, entity, WIDES, "all", 3);
        expect_aligned(evecs_list_at(evecs_get(world, entity, WIDES)).items);
        evecs_send(world, WIDE, NULL);
        expect_aligned(evecs_peek(world, WIDE).items);
    }
    if (!ctx || !ctx->event) return;
    evecs_add(world, ctx->event, ARMOR);
    evecs_add(world, ctx->event, WIDE);
    expect_aligned(evecs_get(world, ctx->event, WIDE));
}

GAME_TEST(moves, plain_values_have_the_widest_alignment_everywhere) {
    WIDE = evecs_component(
        world, &(evecs_component_desc){.name = "Wide", .alignment = 64, .declaration = "byte: u8"});
    WIDES = component_with("Wides", "all: Wide[]");
    expect_aligned(evecs_component_of(world, WIDE)->default_value);
    place_wide_values(NULL);
    in_query(place_wide_values);
    in_listener(place_wide_values);
}

static void count_knots(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static bool same_parity(const void *a, const void *b, void *user) {
    (void)user;
    return untie(a) % 2 == untie(b) % 2;
}

GAME_TEST(moves, changed_compares_its_copies_by_the_equal_hook) {
    evecs_component_desc desc = knot_desc("Knot");
    desc.equal = same_parity;
    KNOT = evecs_component(world, &desc);
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = "Changed(Knot)"});
    evecs_id ids[300];
    for (size_t i = 0; i < COUNT(ids); i++) {
        ids[i] = with_knot(SPAWN(), 1);
        with_knot(ids[i / 2], 3);
        evecs_add(world, ids[i / 3], FIRE);
        size_t changed = 0;
        evecs_query_each(query, count_knots, &changed);
        expect_eq(changed, 1);
    }
    close_world();
    expect_eq(live_knots, 0);
}
