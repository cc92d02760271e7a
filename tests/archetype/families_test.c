// Children are kept side by side with their siblings, and nothing is lost as their rows are sorted.
#include "tests/support/game.h"
#include "tests/support/random.h"

enum { PARENTS = 24, CHILDREN = 3000, ROUNDS = 12, CHANGES = 1500, BURST = 50 };

// What a child should have. A number of 0 stands for an absent component.
typedef struct Child {
    evecs_id id, parent;
    int32_t offset, chat, handle;
    bool burning;
} Child;

static evecs_id OFFSET, PLACE, parents[PARENTS];
static Child children[CHILDREN];
static uint64_t dice;
static size_t sightings;

static void open_nursery(void) {
    open_game(NULL);
    OFFSET =
        evecs_component(world, &(evecs_component_desc){.name = "Offset", .declaration = "x: i32"});
    PLACE =
        evecs_component(world, &(evecs_component_desc){.name = "Place", .declaration = "x: i32"});
}

static void spawn_parents(void) {
    for (int i = 0; i < PARENTS; i++) parents[i] = with_number(SPAWN(), PLACE, i);
}

static evecs_id spawn_child(evecs_id parent, int32_t offset) {
    return evecs_spawn_with(world, (evecs_value[]){{OFFSET, &offset}, {EVECS_PARENT, &parent}}, 2);
}

static void be_born(Child *child) {
    *child = (Child){.parent = parents[roll(PARENTS)]};
    child->offset = 1 + roll(1000000);
    child->id = spawn_child(child->parent, child->offset);
}

static void start(uint64_t seed) {
    open_nursery();
    dice = seed;
    spawn_parents();
    for (int i = 0; i < CHILDREN; i++) be_born(&children[i]);
}

static void give_chat(const Child *child) {
    if (child->chat)
        expect_ok(evecs_set(world, child->id, CHAT, &(Chat){text_of("%d", child->chat)}));
    else expect_ok(evecs_remove(world, child->id, CHAT));
}

static void give_handle(Child *child) {
    if (child->handle) expect_ok(evecs_set(world, child->id, HANDLE, &(Handle){&child->handle}));
    else expect_ok(evecs_remove(world, child->id, HANDLE));
}

static void give_fire(const Child *child) {
    expect_ok((child->burning ? evecs_add : evecs_remove)(world, child->id, FIRE));
}

static void change(Child *child) {
    if (!child->id) {
        be_born(child);
        return;
    }
    switch (roll(10)) {
    case 0:
        expect_ok((one_in(2) ? evecs_despawn : evecs_despawn_later)(world, child->id));
        child->id = 0;
        break;
    case 1:
        child->chat = one_in(2) ? 0 : 1 + roll(1000);
        give_chat(child);
        break;
    case 2:
        child->handle = one_in(2) ? 0 : 1 + roll(1000);
        give_handle(child);
        break;
    case 3:
        child->burning = one_in(4);
        give_fire(child);
        break;
    case 4:
        with_link(child->id, EVECS_PARENT, child->parent = 0);
        if (!one_in(4)) with_link(child->id, EVECS_PARENT, child->parent = parents[roll(PARENTS)]);
        break;
    case 5: with_number(child->id, OFFSET, child->offset = 1 + roll(1000000)); break;
    default: with_link(child->id, EVECS_PARENT, child->parent = parents[roll(PARENTS)]);
    }
}

// Often several changes to one child, so that a callback changes what it has changed before.
static void change_some(evecs_ctx *ctx) {
    (void)ctx;
    Child *child = &children[roll(CHILDREN)];
    for (int i = 0; i < BURST; i++) {
        if (!one_in(3)) child = &children[roll(CHILDREN)];
        change(child);
    }
}

static void replace_a_parent(void) {
    int index = roll(PARENTS);
    expect_ok(evecs_despawn(world, parents[index]));
    for (int i = 0; i < CHILDREN; i++)
        if (children[i].parent == parents[index]) children[i].id = 0;
    parents[index] = with_number(SPAWN(), PLACE, index);
}

static void check_child(const Child *child) {
    expect_eq(number_of(child->id, OFFSET), child->offset);
    expect_eq(evecs_linked(world, child->id, EVECS_PARENT), child->parent);
    expect_eq(evecs_has(world, child->id, FIRE), child->burning);
    const Chat *chat = evecs_get(world, child->id, CHAT);
    expect_eq(chat ? strtol(chat->text, NULL, 10) : 0, child->chat);
    const Handle *handle = evecs_get(world, child->id, HANDLE);
    expect_eq(handle ? *handle->cell : 0, child->handle);
}

typedef struct Survey {
    size_t batches, rows;
    uint64_t order; // a hash
} Survey;

static void survey_batch(evecs_ctx *ctx) {
    Survey *survey = ctx->user;
    const int32_t *offsets = evecs_field(ctx, int32_t, 0);
    evecs_id parent = parents[*evecs_field(ctx, int32_t, 1)];
    survey->batches++;
    survey->rows += ctx->count;
    for (size_t i = 0; i < ctx->count; i++) {
        expect_eq(offsets[i], number_of(ctx->entities[i], OFFSET));
        expect_eq(evecs_linked(world, ctx->entities[i], EVECS_PARENT), parent);
        survey->order = (survey->order ^ ctx->entities[i]) * 0x100000001b3;
    }
}

static Survey survey_families(void) {
    Survey survey = {0};
    expect_ok(evecs_each(world, "Offset, parent.Place", survey_batch, &survey));
    return survey;
}

static void check_model(void) {
    size_t alive = 0, linked = 0;
    int handles = 0;
    for (const Child *child = children; child < children + CHILDREN; child++) {
        if (!child->id) continue;
        check_child(child);
        alive++;
        linked += child->parent != 0;
        handles += child->handle != 0;
    }
    expect_eq(count_entities(), PARENTS + alive);
    expect_eq(survey_families().rows, linked);
    expect_eq(live_handles, handles);
}

static void play_round(bool querying) {
    for (int i = 0; i < CHANGES / BURST; i++) {
        int where = roll(4);
        if (where == 0) in_query(change_some);
        else if (where == 1) in_listener(change_some);
        else change_some(NULL);
        if (querying) sightings += count_matches("Offset, ?parent.Place");
    }
    replace_a_parent();
}

GAME_TEST(families, every_value_and_link_stays_with_its_entity) {
    for (uint64_t seed = 1; seed <= seed_count(2); seed++) {
        start(seed);
        for (int round = 0; round < ROUNDS; round++) {
            play_round(false);
            check_model();
        }
    }
}

// Unsorted, nearly every row would be a batch.
GAME_TEST(families, children_that_come_and_move_at_random_make_few_batches) {
    start(1);
    expect(survey_families().batches < CHILDREN / 3);
    for (int round = 0; round < ROUNDS; round++) {
        play_round(false);
        Survey survey = survey_families();
        expect(survey.batches < survey.rows / 2);
    }
}

static void see_trace(const evecs_trace *trace, void *user) {
    (void)trace, (void)user;
    sightings++;
}

static void see_event(evecs_ctx *ctx) {
    (void)ctx;
    sightings++;
}

static void watch_everything(void) {
    static const char *const kinds[] = {"Spawned",     "Despawning",       "Added(parent)",
                                        "Set(parent)", "Removing(parent)", "Set(Offset)",
                                        "Added(Fire)", "Removing(Fire)",   "Removing(Chat)"};
    expect(evecs_observe(world, &(evecs_observer_desc){.trace = see_trace}));
    for (size_t i = 0; i < COUNT(kinds); i++)
        expect(evecs_observe(world, &(evecs_observer_desc){.fired = see_event, .match = kinds[i]}));
}

static uint64_t order_after_playing(uint64_t seed, bool watching, bool querying) {
    start(seed);
    sightings = 0;
    if (watching) watch_everything();
    for (int round = 0; round < ROUNDS / 2; round++) play_round(querying);
    expect_eq(sightings > 0, watching || querying);
    return survey_families().order;
}

GAME_TEST(families, neither_observers_nor_queries_change_the_order_of_rows) {
    for (uint64_t seed = 1; seed <= seed_count(1); seed++) {
        uint64_t order = order_after_playing(seed, false, false);
        expect_eq(order_after_playing(seed, true, false), order);
        expect_eq(order_after_playing(seed, false, true), order);
    }
}

// The model stands in for the save's values.
static struct {
    evecs_snapshot snapshot;
    evecs_id entities[PARENTS + CHILDREN], free_ids[PARENTS + CHILDREN], parents[PARENTS];
    Child children[CHILDREN];
    uint64_t dice;
} saved;

static void keep(const evecs_snapshot *snapshot, void *user) {
    (void)user;
    expect(snapshot->free_count <= COUNT(saved.free_ids));
    saved.snapshot = *snapshot;
    saved.snapshot.entities = saved.entities;
    saved.snapshot.free_ids = saved.free_ids;
    for (size_t i = 0; i < snapshot->entity_count; i++) saved.entities[i] = snapshot->entities[i];
    for (size_t i = 0; i < snapshot->free_count; i++) saved.free_ids[i] = snapshot->free_ids[i];
    memcpy(saved.parents, parents, sizeof parents);
    memcpy(saved.children, children, sizeof children);
    saved.dice = dice;
}

static void fill_entity(evecs_id entity) {
    for (int i = 0; i < PARENTS; i++)
        if (parents[i] == entity) with_number(entity, PLACE, i);
    for (Child *child = children; child < children + CHILDREN; child++) {
        if (child->id != entity) continue;
        with_number(with_link(entity, EVECS_PARENT, child->parent), OFFSET, child->offset);
        give_chat(child);
        give_handle(child);
        give_fire(child);
    }
}

static void fill(evecs_world *filled, void *user) {
    (void)filled, (void)user;
    memcpy(parents, saved.parents, sizeof parents);
    memcpy(children, saved.children, sizeof children);
    dice = saved.dice;
    for (size_t i = 0; i < saved.snapshot.entity_count; i++) fill_entity(saved.entities[i]);
}

GAME_TEST(families, a_loaded_world_sorts_just_when_the_saved_one_did) {
    for (uint64_t seed = 1; seed <= seed_count(1); seed++) {
        start(seed);
        for (int round = 0; round < 2; round++) play_round(false);
        expect_ok(evecs_snapshot_take(world, keep, NULL));
        uint64_t orders[ROUNDS / 2];
        for (size_t round = 0; round < COUNT(orders); round++) {
            orders[round] = survey_families().order;
            play_round(false);
        }
        // Over the world that has run on, and then into a new one.
        for (int fresh = 0; fresh < 2; fresh++) {
            if (fresh) open_nursery();
            expect_ok(evecs_snapshot_restore(world, &saved.snapshot, fill, NULL));
            for (size_t round = 0; round < COUNT(orders); round++) {
                expect_eq(survey_families().order, orders[round]);
                play_round(false);
            }
            check_model();
        }
    }
}

// As when each tower fires a shot in every tick: hardly a row has a lower parent than the last.
GAME_TEST(families, children_that_parents_get_in_turn_make_few_batches) {
    open_nursery();
    spawn_parents();
    for (int i = 0; i < CHILDREN; i++) spawn_child(parents[i % PARENTS], i);
    expect(survey_families().batches < CHILDREN / 3);
}
