// The game that wrote the saves, and that opens them.
#pragma once

#include <evecs/lua.h>

typedef struct Position {
    float x, y;
} Position;

static inline void raise_banner(evecs_ctx *ctx) {
    evecs_id banner = evecs_spawn_from(ctx->world, evecs_lookup(ctx->world, "Flag"));
    evecs_set_name(ctx->world, banner, "banner");
}

static inline void start_host(evecs_world *game, evecs_lua_print_fn *print) {
    evecs_id position = EVECS_REFLECT(game, Position, EVECS_MEMBER(Position, x, "f32"),
                                      EVECS_MEMBER(Position, y, "f32"));
    evecs_id flag = evecs_prefab(game, "Flag"), pole = evecs_prefab(game, NULL);
    evecs_set(game, flag, position, &(Position){3, 4});
    evecs_set_link(game, pole, EVECS_PARENT, flag);
    evecs_system(game, &(evecs_system_desc){.phase = EVECS_SETUP, .run = raise_banner});
    evecs_lua_enable(game, &(evecs_lua_desc){.print = print});
}
