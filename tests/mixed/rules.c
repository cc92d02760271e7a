// The host's listeners and systems.
#include "mirrors.h"

static void mark_fields(evecs_ctx *ctx) {
    for (size_t term = 0; term < evecs_term_count(ctx); term++) {
        evecs_id component = evecs_term(ctx, term).component;
        mark(ctx->world, "field",
             hash_of(ctx->world, component, evecs_field_checked(ctx, term, 0)));
    }
}

void mark_rows(evecs_ctx *ctx) {
    Game *game = ctx->user;
    for (evecs_rows rows = {0}; evecs_next_row(ctx, &rows);) {
        mark(ctx->world, "row", ctx->entities[0]);
        mark_fields(ctx);
        if (!draw(ctx->world, 12)) {
            meddle(game, ctx->entities[0]);
            if (game->mirrors) read_mirrors_in_callback(game);
        }
        if (!draw(ctx->world, 40)) ctx->stop = true;
    }
}

void mark_event(evecs_ctx *ctx) {
    mark(ctx->world, "target", ctx->target);
    mark_fields(ctx);
    if (!draw(ctx->world, 5)) meddle(ctx->user, ctx->target);
}

static void soak(evecs_ctx *ctx) {
    *evecs_field(ctx, int32_t, 0) /= 2;
    if (!draw(ctx->world, 4)) evecs_add(ctx->world, ctx->event, BURNING);
    if (!draw(ctx->world, 4)) evecs_cancel(ctx, "soaked");
    mark_event(ctx);
}

static void wound(evecs_ctx *ctx) {
    int32_t *points = evecs_field(ctx, int32_t, 1);
    *points -= *evecs_field(ctx, int32_t, 0);
    if (*points < -20 && ctx->target != EVECS_WORLD_ENTITY)
        evecs_despawn_later(ctx->world, ctx->target);
}

// In parallel.
static void drift(evecs_ctx *ctx) {
    const int32_t *points = evecs_field(ctx, int32_t, 0);
    int32_t *by = evecs_field(ctx, int32_t, 1);
    for (size_t i = 0; i < ctx->count; i++) {
        by[i] = (by[i] + points[i] + 1) % 100;
        if (by[i] % 3 == 0) evecs_send(ctx->world, NOISE, &by[i]);
    }
}

static void hear(evecs_ctx *ctx) {
    evecs_events heard = evecs_read(ctx, NOISE);
    for (size_t i = 0; i < heard.count; i++)
        mark(ctx->world, "noise", (uint64_t)((const int32_t *)heard.items)[i]);
}

// With this, a rollback brings back a listener that has a `user`.
static void keep_user(void *user) { (void)user; }

static void ward(evecs_ctx *ctx, evecs_id entity) {
    evecs_listen(ctx->world, &(evecs_listener_desc){.match = "Hit",
                                                    .entity = entity,
                                                    .order = 7,
                                                    .run = mark_event,
                                                    .user = ctx->user,
                                                    .free_user = keep_user});
}

static void ward_newcomer(evecs_ctx *ctx) { ward(ctx, ctx->target); }

static void ward_all(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) ward(ctx, ctx->entities[i]);
}

void add_rules(Game *game) {
    evecs_listener_desc listeners[] = {
        {"ward", "Spawned, target.Warded", .run = ward_newcomer, .order = -9},
        {"soak", "Hit, target.Wet", .run = soak},
        {"heavy", "Hit(amount > 4), ?source.Knot, !world.Wet", .run = mark_event},
        {"three", "Hit(amount = 3), target.parent*.Health", .run = mark_event},
        {"wound", "Hit, target.Health", .run = wound, .stage = EVECS_EFFECT},
        {"log", "Original(Hit), ?Burning, ?Knot, ?Bag", .run = mark_event, .stage = EVECS_MONITOR},
        {"smoke", "Entered, target.Burning, !target.Wet", .run = mark_event},
        {"clear", "Leaving, target.Burning, !target.Wet", .run = mark_event},
        {"loose", "Leaving, target.Knot, target.Health|Bag", .run = mark_event},
        {"orphan", "Entered|Leaving, target.friend, !target.parent", .run = mark_event},
        {"set", "Set(Knot), ?Original(Knot), target.Knot", .run = mark_event},
        {"unpack", "Removing(Bag), target.Bag", .run = mark_event},
        {"mourn", "Despawning, target.Sprite", .run = mark_event},
    };
    evecs_system_desc systems[] = {
        {"wards", "Warded", .run = ward_all, .phase = EVECS_START},
        {"drift", "Changed(Health), Drift", .run = drift, .parallel = true},
        {"bags", "Changed(Bag)|Changed(Knot), !Wet", .run = mark_rows},
        {"sprites", "Changed(Sprite), ?parent.Health", .run = mark_rows, .parents_first = true},
        {"weak", "Changed(Health), Health(points < 5), Burning", .run = mark_rows, .every = 3},
        {"friends", "Changed(friend), friend.Health", .run = mark_rows},
        {"lit", "Changed(Burning), ?world.Health", .run = mark_rows, .every = 2},
        {"weather", "world, Changed(Health)", .run = mark_rows},
        {"waiting", "Changed(Hit), Scheduled", .run = mark_rows},
        {"hear", "", .run = hear, .every = 2},
    };
    for (int i = 0; i < COUNT(listeners); i++) {
        listeners[i].user = game;
        evecs_listen(game->world, &listeners[i]);
    }
    for (int i = 0; i < COUNT(systems); i++) {
        systems[i].user = game;
        evecs_system(game->world, &systems[i]);
    }
}

// The host's, so they stay while the components go or change their layouts.
void add_rules_about_forge(Game *game) {
    evecs_listen(game->world, &(evecs_listener_desc){"hot", "Hit, target.Heat(degrees >= 1)",
                                                     .run = mark_event, .user = game, .order = 1});
    evecs_listen(game->world, &(evecs_listener_desc){"warm", "Heat(degrees = 0), Original(Heat)",
                                                     .run = mark_event, .user = game, .order = 1});
    evecs_system(game->world,
                 &(evecs_system_desc){"gauge", "Changed(Heat)|Changed(Ingot), !Heat(degrees = 2)",
                                      .run = mark_rows, .user = game, .order = 1});
}
