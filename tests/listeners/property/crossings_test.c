// Entered and Leaving against a model: for each pattern, the set of entities that it has been told
// of. They must take turns, whatever listeners do meanwhile, and end up as a query has them.
#include "tests/support/crowd.h"
#include "tests/support/game.h"
#include "tests/support/random.h"

enum { TAGS = 4, PATTERNS = 16, SLOTS = 6, STEPS = 400, SEEDS = 150, MOST_ENTITIES = 4096 };

typedef struct Watcher {
    char terms[96], query[96];
    evecs_id inside[MOST_ENTITIES]; // by index
} Watcher;

static uint64_t dice;

static struct {
    evecs_id tags[TAGS], slots[SLOTS];
    Watcher watchers[PATTERNS];
    int meddling, budget; // in 8 calls; for one step
    size_t told;
} game;

static void spawn_some(evecs_id *slot) {
    evecs_value values[TAGS];
    size_t count = 0;
    for (size_t i = 0; i < TAGS; i++)
        if (roll(2)) values[count++] = (evecs_value){game.tags[i], NULL};
    evecs_spawn_many(world, slot + 1 < game.slots + SLOTS ? 1 + (size_t)roll(2) : 1, values, count,
                     slot);
}

static void change(evecs_id entity) {
    evecs_id *slot = &game.slots[roll(SLOTS)], tag = game.tags[roll(TAGS)];
    if (!evecs_alive(world, entity)) entity = *slot;
    if (!evecs_alive(world, entity)) spawn_some(slot);
    else if (!roll(10)) evecs_despawn(world, entity);
    else if (evecs_has(world, entity, tag)) evecs_remove(world, entity, tag);
    else evecs_add(world, entity, tag);
}

static void meddle(evecs_ctx *ctx) {
    while (game.budget && roll(8) < game.meddling) {
        game.budget--;
        change(roll(4) ? ctx->target : 0);
    }
}

static void enter(evecs_ctx *ctx) {
    evecs_id *inside = &((Watcher *)ctx->user)->inside[(uint32_t)ctx->target];
    expect_eq(*inside, 0);
    *inside = ctx->target;
    game.told++;
    meddle(ctx);
}

static void leave(evecs_ctx *ctx) {
    evecs_id *inside = &((Watcher *)ctx->user)->inside[(uint32_t)ctx->target];
    expect_eq(*inside, ctx->target);
    *inside = 0;
    meddle(ctx);
}

static void add_term(Watcher *watcher, const char *sign, const char *names) {
    size_t terms = strlen(watcher->terms), query = strlen(watcher->query);
    snprintf(watcher->terms + terms, sizeof watcher->terms - terms, ", %starget.%s", sign, names);
    snprintf(watcher->query + query, sizeof watcher->query - query, "%s%s%s", query ? ", " : "",
             sign, names);
}

static void add_watcher(Watcher *watcher) {
    for (int i = 0; i < TAGS; i++) {
        int form = roll(8);
        if (form < 4) add_term(watcher, form % 2 ? "!" : "", text_of("T%d", i));
        else if (form == 4)
            add_term(watcher, roll(2) ? "!" : "", text_of("T%d|T%d", i, (i + 1) % TAGS));
    }
    for (int kind = 0; kind < 2; kind++)
        evecs_listen(world,
                     &(evecs_listener_desc){
                         .match = text_of("%s%s", kind ? "Leaving" : "Entered", watcher->terms),
                         .run = kind ? leave : enter,
                         .user = watcher,
                         .order = roll(4)});
}

static void check_inside(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        expect_eq(((Watcher *)ctx->user)->inside[(uint32_t)ctx->entities[i]], ctx->entities[i]);
}

static void check_watcher(Watcher *watcher) {
    size_t inside = 0;
    for (size_t i = 0; i < MOST_ENTITIES; i++) inside += watcher->inside[i] != 0;
    expect_eq(count_matches(watcher->query), inside);
    evecs_each(world, watcher->query, check_inside, watcher);
}

static void play(uint64_t seed) {
    static const char *const others[] = {"Spawned", "Despawning", "Added(T0)|Added(T1)",
                                         "Removing(T1)|Removing(T2)"};
    open_world(NULL);
    memset(&game, 0, sizeof game);
    dice = seed;
    game.meddling = (int)(seed % 4);
    for (size_t i = 0; i < TAGS; i++) game.tags[i] = evecs_tag(world, text_of("T%zu", i));
    if (seed % 5 == 0) make_passing(game.tags + 1, 3);
    // With few, many changes concern nobody. Many are told apart by their masks.
    size_t watchers = 3 + seed / 4 % (PATTERNS - 2);
    for (size_t i = 0; i < watchers; i++) add_watcher(&game.watchers[i]);
    for (size_t i = 0; i < COUNT(others); i++)
        if (roll(2)) evecs_listen(world, &(evecs_listener_desc){.match = others[i], .run = meddle});
    for (size_t step = 0; step < STEPS; step++) {
        game.budget = 6;
        change(0);
        for (size_t i = 0; step % 20 == 19 && i < watchers; i++) check_watcher(&game.watchers[i]);
    }
    expect(game.told > 0);
}

TEST(crossings, take_turns_and_agree_with_queries) {
    for (uint64_t seed = 1; seed <= seed_count(SEEDS); seed++) play(seed);
}
