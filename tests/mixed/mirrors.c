#include "mirrors.h"

#include "tests/promises/property/text.h"
#include "tests/support/random.h"

#include <inttypes.h>

enum { SLOTS = 1 << 11 };

typedef enum Way { WHOLE, PARALLEL, PARENTS_FIRST, PAGED, STOPPED, NESTED, CROSSINGS } Way;

static const struct {
    const char *component;
    Way way;
} plans[] = {{"Health", PARALLEL},   {"Health", PAGED},         {"Bag", STOPPED},
             {"Knot", NESTED},       {"Knot", PARALLEL},        {"Sprite", WHOLE},
             {"friend", PAGED},      {"parent", PARENTS_FIRST}, {"forge:Heat", STOPPED},
             {"forge:Ingot", WHOLE}, {"Burning", WHOLE},        {"Bag", CROSSINGS}};

typedef struct Mirror {
    Game *game;
    const char *name;
    evecs_id component;
    Way way;
    evecs_query *changed, *all;
    evecs_id entities[SLOTS]; // by the lower half of the id
    uint64_t hashes[SLOTS];
    _Atomic size_t rows;
} Mirror;

typedef struct Mirrors {
    uint64_t dice;
    Mirror each[COUNT(plans)];
} Mirrors;

static size_t slot_of(evecs_id entity) {
    require((uint32_t)entity < SLOTS, "too many entities for a mirror");
    return (uint32_t)entity;
}

static uint64_t hash_row(const Mirror *mirror, const evecs_ctx *ctx, size_t row) {
    const char *column = mirror->way == CROSSINGS ? NULL : evecs_field_checked(ctx, 0, 0);
    if (!column) return 0;
    size_t size = evecs_component_of(ctx->world, mirror->component)->size;
    return hash_of(ctx->world, mirror->component, column + row * size);
}

static void take(evecs_ctx *ctx) {
    Mirror *mirror = ctx->user;
    if (mirror->way == STOPPED) {
        ctx->stop = true;
        ctx->count = (ctx->count + 1) / 2;
    }
    for (size_t i = 0; i < ctx->count; i++) {
        mirror->entities[slot_of(ctx->entities[i])] = ctx->entities[i];
        mirror->hashes[slot_of(ctx->entities[i])] = hash_row(mirror, ctx, i);
    }
    mirror->rows += ctx->count;
}

static void take_nested(evecs_ctx *ctx) {
    take(ctx);
    evecs_query_each(((Mirror *)ctx->user)->changed, take, ctx->user);
}

static void compare(evecs_ctx *ctx) {
    Mirror *mirror = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) {
        size_t slot = slot_of(ctx->entities[i]);
        require(mirror->entities[slot] == ctx->entities[i] &&
                    mirror->hashes[slot] == hash_row(mirror, ctx, i),
                "%s: mirror %d of %s is %s %" PRIx64, mirror->game->title, mirror->way,
                mirror->name, mirror->entities[slot] == ctx->entities[i] ? "stale for" : "without",
                ctx->entities[i]);
    }
    mirror->rows += ctx->count;
}

static size_t pass(Mirror *mirror, evecs_query *query, evecs_callback *run) {
    mirror->rows = 0;
    evecs_query_each(query, run, mirror);
    return mirror->rows;
}

static void read_mirror(Mirror *mirror) {
    if (mirror->way == PAGED) {
        for (evecs_cursor cursor = {0}; !cursor.done;)
            evecs_query_page(mirror->changed, &cursor, 7, take, mirror);
    } else if (mirror->way == STOPPED) {
        while (pass(mirror, mirror->changed, take)) continue;
    } else if (mirror->way != CROSSINGS) {
        pass(mirror, mirror->changed, mirror->way == NESTED ? take_nested : take);
    }
    require(mirror->way == CROSSINGS || !pass(mirror, mirror->changed, take),
            "%s: mirror %d of %s gets rows twice", mirror->game->title, mirror->way, mirror->name);
    size_t held = 0;
    for (size_t slot = 1; slot < SLOTS; slot++) held += mirror->entities[slot] != 0;
    require(pass(mirror, mirror->all, compare) == held, "%s: mirror %d of %s has what is gone",
            mirror->game->title, mirror->way, mirror->name);
}

static void read_some(Mirrors *mirrors, bool in_callback) {
    for (Mirror *mirror = mirrors->each; mirror < mirrors->each + COUNT(plans); mirror++)
        if (!random_below(&mirrors->dice, 5) && !(in_callback && mirror->way == PAGED))
            read_mirror(mirror);
}

void read_mirrors(Game *game) { read_some(game->mirrors, false); }
void read_mirrors_in_callback(Game *game) { read_some(game->mirrors, true); }

static void cross(evecs_ctx *ctx, evecs_id from, evecs_id to) {
    Mirror *mirror = ctx->user;
    evecs_id *held = &mirror->entities[slot_of(ctx->target)];
    require(mirror->way != CROSSINGS || ctx->target == EVECS_WORLD_ENTITY || *held == from,
            "%s: %" PRIx64 " %s twice", mirror->game->title, ctx->target, to ? "enters" : "leaves");
    *held = to;
}

static void on_entered(evecs_ctx *ctx) { cross(ctx, 0, ctx->target); }
static void on_leaving(evecs_ctx *ctx) { cross(ctx, ctx->target, 0); }

void sweep_mirrors(Game *game) {
    for (int i = 0; i < COUNT(plans); i++) {
        Mirror *mirror = &game->mirrors->each[i];
        for (evecs_id *held = mirror->entities; held < mirror->entities + SLOTS; held++)
            if (*held && !evecs_has(game->world, *held, mirror->component)) *held = 0;
    }
}

static void on_restored(evecs_ctx *ctx) {
    Game *game = ctx->user;
    sweep_mirrors(game);
    Mirror *crossings = &game->mirrors->each[COUNT(plans) - 1];
    memset(crossings->entities, 0, sizeof crossings->entities);
    pass(crossings, crossings->all, take);
}

static void open_mirror(Mirror *mirror) {
    evecs_world *world = mirror->game->world;
    const char *name = mirror->name;
    bool crossings = mirror->way == CROSSINGS;
    mirror->component = evecs_lookup(world, name);
    mirror->changed =
        evecs_query_new(world, &(evecs_query_desc){.match = TEXT("Changed(%s)", name),
                                                   .parallel = mirror->way == PARALLEL,
                                                   .parents_first = mirror->way == PARENTS_FIRST});
    mirror->all = evecs_query_new(
        world, &(evecs_query_desc){.match = TEXT("%s%s", name, crossings ? ", !Wet" : "")});
    Text terms = formatted("target.%s%s", name, crossings ? ", !target.Wet" : "");
    evecs_listen(world, &(evecs_listener_desc){.match = TEXT("Leaving, %s", terms.chars),
                                               .run = on_leaving,
                                               .user = mirror,
                                               .stage = EVECS_MONITOR});
    if (crossings)
        evecs_listen(world, &(evecs_listener_desc){.match = TEXT("Entered, %s", terms.chars),
                                                   .run = on_entered,
                                                   .user = mirror,
                                                   .stage = EVECS_MONITOR});
}

void open_mirrors(Game *game, uint64_t dice) {
    Mirrors *mirrors = game->mirrors = calloc(1, sizeof *mirrors);
    require(mirrors, "no memory for mirrors");
    mirrors->dice = dice;
    for (int i = 0; i < COUNT(plans); i++) {
        Mirror *mirror = &mirrors->each[i];
        mirror->game = game;
        mirror->name = plans[i].component;
        mirror->way = plans[i].way;
        open_mirror(mirror);
    }
    evecs_listen(game->world,
                 &(evecs_listener_desc){.match = "Restored", .run = on_restored, .user = game});
}

void close_mirrors(Game *game) { free(game->mirrors); }
