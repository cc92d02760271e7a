// One simulation must end in the same state at any frame rate, on any number of threads, and with
// other worlds running beside it. A plain program, so that ThreadSanitizer can run it.
#include "tests/support/random.h"

#include <evecs.h>
#include <inttypes.h>
#include <pthread.h>

enum { TICKS = 60, UNITS = 3000 };

typedef struct Unit {
    uint64_t dice;
    int32_t health;
} Unit;

typedef struct Blow {
    evecs_id victim;
    int32_t amount;
} Blow;

typedef struct Taunt {
    const char *text;
} Taunt;

typedef struct game {
    int frame_rate; // 0 for jitter
    uint32_t threads;
    evecs_id unit, blow, taunt, bonus, wounded, banner;
    uint64_t hash, blows, deaths;
    int errors;
} game;

static void mix(game *it, uint64_t value) { it->hash = (it->hash ^ value) * 0x100000001b3; }
static void count_error(const evecs_error *error, void *user) {
    (void)error, ((game *)user)->errors++;
}

static void recruit(evecs_world *world, game *it, uint64_t dice) {
    evecs_value values[] = {{it->unit, &(Unit){dice, 30}}, {EVECS_PARENT, &it->banner}};
    evecs_spawn_with(world, values, 2);
}

static void set_up(evecs_ctx *ctx) {
    game *it = ctx->user;
    it->banner = evecs_spawn_with(ctx->world, &(evecs_value){it->bonus, &(int32_t){3}}, 1);
    for (uint64_t i = 0; i < UNITS; i++) recruit(ctx->world, it, i);
}

static void brawl(evecs_ctx *ctx) {
    const game *it = ctx->user;
    Unit *units = evecs_field(ctx, Unit, 0);
    const int32_t *bonus = evecs_field(ctx, int32_t, 1);
    for (size_t i = 0; i < ctx->count; i++) {
        int luck = random_below(&units[i].dice, 200);
        bool wounded = evecs_has(ctx->world, ctx->entities[i], evecs_lookup(ctx->world, "Wounded"));
        if (luck < 10) evecs_send(ctx->world, it->blow, &(Blow){ctx->entities[i], luck + *bonus});
        if (luck == 10) evecs_send(ctx->world, it->taunt, &(Taunt){wounded ? "ouch" : "come on"});
    }
}

static void wound(evecs_ctx *ctx) {
    game *it = ctx->user;
    Unit *unit = evecs_field(ctx, Unit, 1);
    unit->health -= evecs_field(ctx, Blow, 0)->amount;
    evecs_add(ctx->world, ctx->target, it->wounded);
    if (unit->health > 0) return;
    evecs_despawn(ctx->world, ctx->target);
    recruit(ctx->world, it, unit->dice + it->deaths++);
}

static void land_blows(evecs_ctx *ctx) {
    game *it = ctx->user;
    evecs_events blows = evecs_read(ctx, it->blow), taunts = evecs_read(ctx, it->taunt);
    for (size_t i = 0; i < taunts.count; i++)
        mix(it, (uint8_t)((const Taunt *)taunts.items)[i].text[0]);
    for (size_t i = 0; i < blows.count; i++) {
        Blow blow = ((const Blow *)blows.items)[i];
        mix(it, blow.victim + it->blows++ + evecs_clock_of(ctx->world).tick);
        if (evecs_alive(ctx->world, blow.victim))
            evecs_fire(ctx->world,
                       &(evecs_event){.target = blow.victim, .with = {{it->blow, &blow}}});
    }
}

// Its sends land in an order that no number of threads may change.
static void brag(evecs_ctx *ctx) {
    const game *it = ctx->user;
    for (size_t i = 0; i < ctx->count; i++)
        evecs_send(ctx->world, it->taunt, &(Taunt){ctx->entities[i] % 2 ? "still here" : "alive"});
}

static void watch(evecs_ctx *ctx) { evecs_read(ctx, ((game *)ctx->user)->blow); }

static void hash_units(evecs_ctx *ctx) {
    const Unit *units = evecs_field(ctx, Unit, 0);
    for (size_t i = 0; i < ctx->count; i++)
        mix(ctx->user, ctx->entities[i] ^ units[i].dice ^ (uint64_t)units[i].health);
}

// A frame may run past the last tick, so the state is taken in that tick.
static void finish(evecs_ctx *ctx) {
    evecs_each(ctx->world, "Unit", hash_units, ctx->user);
    evecs_disable(ctx->world, "land");
}

// Errors from many threads at once must be safe too.
static void misbehave(evecs_ctx *ctx) { evecs_despawn(ctx->world, ctx->entities[0]); }

static void *play(void *user) {
    game *it = user;
    evecs_world *world = evecs_world_new(
        &(evecs_world_desc){.on_error = count_error, .user = it, .threads = it->threads});
    it->unit = EVECS_COMPONENT(world, Unit);
    it->blow = EVECS_COMPONENT(world, Blow);
    it->taunt = EVECS_REFLECT(world, Taunt, EVECS_MEMBER(Taunt, text, "string"));
    it->bonus = evecs_struct(world, "Bonus", 4, 4, NULL);
    it->wounded = evecs_tag(world, "Wounded");
    evecs_fire(world, &(evecs_event){.with = {{it->blow, NULL}}});
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Blow, target.Unit", .run = wound, .user = it});
    evecs_system_desc systems[] = {
        {.run = set_up, .phase = EVECS_SETUP},
        {.run = land_blows, .name = "land", .every = 3},
        {.run = brawl, .match = "Unit, parent.Bonus", .parallel = true},
        {.run = brag, .match = "Changed(Wounded), Changed(Unit)", .parallel = true},
        {.run = finish, .every = TICKS},
        {.run = watch, .phase = EVECS_FRAME},
    };
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        systems[i].user = it;
        evecs_system(world, &systems[i]);
    }
    uint64_t dice = it->threads;
    while (evecs_clock_of(world).tick < TICKS)
        evecs_frame(world, it->frame_rate ? 1.0 / it->frame_rate : roll(90) / 1000.0);
    bool clean = it->errors == 0;
    evecs_query_each(evecs_query_new(world, &(evecs_query_desc){.match = "Unit", .parallel = true}),
                     misbehave, NULL);
    it->errors = !clean || it->errors == 0;
    evecs_world_free(world);
    return NULL;
}

static bool agrees(const game *it, const game *first) {
    printf("%d frames a second, %" PRIu32 " threads: %016" PRIx64 " after %" PRIu64 " deaths\n",
           it->frame_rate, it->threads, it->hash, it->deaths);
    return it->hash == first->hash && it->deaths > 100 && !it->errors;
}

int main(void) {
    // These come first, so that they race for whatever a process sets up once.
    game pair[] = {{.frame_rate = 60, .threads = 1}, {.frame_rate = 60, .threads = 2}};
    pthread_t other;
    if (pthread_create(&other, NULL, play, &pair[1])) return EXIT_FAILURE;
    play(&pair[0]);
    pthread_join(other, NULL);
    bool same = agrees(&pair[1], &pair[0]);

    const int frame_rates[] = {30, 60, 144, 0};
    const uint32_t threads[] = {1, 2, 8};
    for (size_t i = 0; i < 12; i++) {
        game it = {.frame_rate = frame_rates[i / 3], .threads = threads[i % 3]};
        play(&it);
        same &= agrees(&it, &pair[0]);
    }
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
