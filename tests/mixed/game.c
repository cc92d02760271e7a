#include "game.h"

#include "mirrors.h"
#include "tests/promises/property/text.h"
#include "tests/support/knot.h"
#include "tests/support/random.h"
#include "watch.h"

#include <evecs/json.h>
#include <evecs/lua.h>
#include <inttypes.h>
#include <lauxlib.h>

evecs_id FATE, HEALTH, DRIFT, BAG, SPRITE, BURNING, WET, WARDED, OWNER, FRIEND, HIT, PAY, NOISE,
    WAGON;
const char *const textures[] = {"stone", "moss", "bark"};

Fate *fate_of(const evecs_world *world) { return evecs_get(world, EVECS_WORLD_ENTITY, FATE); }

int draw(evecs_world *world, int bound) { return random_below(&fate_of(world)->dice, bound); }

static uint64_t stir(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash + 1;
}

void mark(evecs_world *world, const char *what, uint64_t number) {
    Fate *fate = fate_of(world);
    fate->trail = stir(stir(fate->trail, what, strlen(what)), &number, sizeof number);
    if (evecs_access_to(world, EVECS_WORLD_ENTITY) == EVECS_MAY_WRITE)
        tell("    %s: %s %" PRIx64,
             evecs_who_runs(world).rule ? evecs_who_runs(world).rule : "host", what, number);
}

static uint64_t stir_value(uint64_t hash, const evecs_type *type, const char *value) {
    if (type->kind == EVECS_STRING) {
        const char *text = *(const char *const *)(const void *)value;
        return stir(hash, text, text ? strlen(text) : 0);
    }
    if (type->kind == EVECS_LIST_OF) {
        const evecs_list *list = (const void *)value;
        for (size_t i = 0; i < list->count; i++)
            hash = stir_value(hash, type->item, (char *)list->items + i * type->item->size);
        return hash + 1;
    }
    // Prefabs' ids depend on which mods have come and gone.
    if (type->kind == EVECS_ENTITY &&
        evecs_range_of(*(const evecs_id *)(const void *)value) == EVECS_PREFAB_ID)
        return hash + 1;
    if (type->kind != EVECS_STRUCT) return stir(hash, value, type->size);
    for (size_t i = 0; i < type->count; i++)
        hash = stir_value(hash, type->members[i].type, value + type->members[i].offset);
    return hash;
}

uint64_t hash_of(const evecs_world *world, evecs_id component, const void *value) {
    if (!value) return 0;
    if (component == SPRITE) return (uint64_t)((const Sprite *)value)->texture[0];
    const evecs_component_info *info = evecs_component_of(world, component);
    return info->hooks.move ? (uint64_t)untie(value) : stir_value(0, info->type, value);
}

// A listener that hears of a new link may despawn its target first. It then has marked the trail.
static bool lost_its_target(const Game *game, const evecs_error *error) {
    evecs_id target = game->linking.target;
    return target && error->status == EVECS_STALE && !evecs_alive(game->world, target) &&
           fate_of(game->world)->trail != game->linking.trail &&
           strstr(error->message, "cannot point link") &&
           strstr(error->message, TEXT("#%" PRIu64 " is not alive", target));
}

// Meddlers link to what is being despawned, close cycles and take names that are in use.
static void on_error(const evecs_error *error, void *user) {
    const Game *game = user;
    if (lost_its_target(game, error)) return;
    require(error->status == EVECS_WARNING || error->status == EVECS_CYCLE ||
                error->status == EVECS_TAKEN || strstr(error->message, "being despawned") ||
                strstr(error->message, "on purpose") || game->breaking,
            "%s: %s: %s", game->title, error->culprit ? error->culprit : "host", error->message);
}

static bool encode_sprite(const void *value, void *encoded, evecs_scratch *scratch, void *user) {
    (void)scratch, (void)user;
    *(Sprite *)encoded = *(const Sprite *)value;
    return true;
}

static bool decode_sprite(void *value, const void *encoded, void *user) {
    (void)user;
    for (int i = 0; i < COUNT(textures); i++) {
        if (strcmp(textures[i], ((const Sprite *)encoded)->texture) != 0) continue;
        ((Sprite *)value)->texture = textures[i];
        return true;
    }
    return false;
}

static evecs_id declare(evecs_world *world, const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

evecs_id declare_knot(evecs_world *world, const char *name) {
    evecs_component_desc desc = knot_desc(name);
    return evecs_component(world, &desc);
}

// Each world gives these the same ids.
static void register_components(evecs_world *world) {
    KNOT = declare_knot(world, "Knot");
    FATE = declare(world, "Fate", "dice: u64, trail: u64, roster: entity[40]");
    HEALTH = declare(world, "Health", "points: i32");
    DRIFT = declare(world, "Drift", "by: i32");
    BAG = declare(world, "Bag", "label: string, coins: i32[]");
    HIT = declare(world, "Hit", "amount: i32");
    NOISE = declare(world, "Noise", "level: i32");
    PAY = evecs_component(
        world, &(evecs_component_desc){.name = "Pay", .declaration = "sum: i32", .request = true});
    SPRITE = evecs_component(world, &(evecs_component_desc){.name = "Sprite",
                                                            .size = sizeof(Sprite),
                                                            .default_value = &(Sprite){textures[0]},
                                                            .encoded = "texture: string",
                                                            .encode = encode_sprite,
                                                            .decode = decode_sprite});
    BURNING = evecs_tag(world, "Burning");
    WET = evecs_tag(world, "Wet");
    WARDED = evecs_tag(world, "Warded");
    OWNER = evecs_link(world, "owner", EVECS_DESPAWN_HOLDER);
    FRIEND = evecs_link(world, "friend", EVECS_REMOVE_LINK);

    WAGON = evecs_prefab(world, "Wagon");
    evecs_id wheel = evecs_prefab(world, NULL);
    evecs_set_link(world, wheel, EVECS_PARENT, WAGON);
    evecs_set_link(world, WAGON, FRIEND, wheel);
    evecs_add(world, WAGON, BAG);
    evecs_set(world, wheel, KNOT, KNOT_OF(3));
    evecs_add(world, wheel, HEALTH);
}

static Game *game_of(lua_State *lua) { return evecs_lua_user(lua); }

static int lua_edition(lua_State *lua) {
    lua_pushinteger(lua, game_of(lua)->editions.spells);
    return 1;
}

static int lua_mirrored(lua_State *lua) {
    lua_pushboolean(lua, game_of(lua)->mirrors != NULL);
    return 1;
}

static int lua_mark(lua_State *lua) {
    mark(game_of(lua)->world, luaL_checkstring(lua, 1), (uint64_t)luaL_optinteger(lua, 2, 0));
    return 0;
}

static int lua_meddle(lua_State *lua) {
    meddle(game_of(lua), (evecs_id)luaL_optinteger(lua, 1, 0));
    return 0;
}

void change_spells(Game *game, int edition) {
    int before = game->editions.spells;
    game->editions.spells = edition;
    game->breaking = edition == BROKEN;
    evecs_status status = EVECS_OK;
    if (edition != ABSENT) status = evecs_mods_reload(game->world, "spells");
    else if (before != ABSENT) status = evecs_mods_unload(game->world, "spells");
    require((status != EVECS_OK) == game->breaking, "%s: spells give %d", game->title, status);
    if (game->breaking) game->editions.spells = before;
    game->breaking = false;
}

static void draw_frame(evecs_ctx *ctx) {
    Game *game = ctx->user;
    if (game->watch) watch_in_callback(game);
    if (game->mirrors) read_mirrors_in_callback(game);
}

void open_game(Game *game, const char *title, uint32_t threads, uint64_t seed) {
    *game = (Game){.title = title};
    evecs_world *world = game->world = evecs_world_new(
        &(evecs_world_desc){.on_error = on_error, .user = game, .threads = threads});
    evecs_keep_data(world);
    register_components(world);
    evecs_set(world, EVECS_WORLD_ENTITY, FATE, &(Fate){.dice = seed});
    add_rules(game);
    evecs_system(world, &(evecs_system_desc){
                            .name = "draw", .run = draw_frame, .user = game, .phase = EVECS_FRAME});
    game->forge_seat = evecs_seat_after(world, NULL);
    change_forge(game, 0);
    add_rules_about_forge(game);

    const evecs_lua_function functions[] = {{"edition", lua_edition},
                                            {"mirrored", lua_mirrored},
                                            {"mark", lua_mark},
                                            {"meddle", lua_meddle},
                                            {NULL, NULL}};
    evecs_lua_enable(world, &(evecs_lua_desc){.seed = seed, .functions = functions, .user = game});
    require(evecs_mods_load(world, MODS, NULL) == EVECS_OK, "%s loads no mods", title);
}
