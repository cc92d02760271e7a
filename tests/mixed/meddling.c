// What the host, its listeners and its systems do to the world, by the world's own dice.
#include "game.h"
#include "tests/promises/property/text.h"
#include "tests/support/knot.h"

enum { MOST_MEDDLERS = 3 };

typedef struct Bag {
    const char *label;
    EVECS_LIST(int32_t) coins;
} Bag;

evecs_id anyone(evecs_world *world) {
    int slot = draw(world, ROSTER);
    evecs_id entity = fate_of(world)->roster[slot];
    return evecs_alive(world, entity) ? entity : 0;
}

// Or 0, for one whose mod is absent.
static evecs_id any_component(evecs_world *world) {
    static const char *const names[] = {"Health",     "Drift",       "Bag",        "Knot",
                                        "Sprite",     "Burning",     "Wet",        "Health",
                                        "forge:Heat", "spells:Mana", "forge:Ingot"};
    return evecs_lookup(world, names[draw(world, COUNT(names))]);
}

static void spawn(evecs_world *world) {
    int slot = draw(world, ROSTER);
    if (evecs_alive(world, fate_of(world)->roster[slot])) return;
    evecs_value values[] = {{HEALTH, &(int32_t){draw(world, 20)}}, {DRIFT, NULL}, {WARDED, NULL}};
    evecs_spawn_desc desc = {.values = values, .count = (size_t)draw(world, 4)};
    if (!draw(world, 3)) desc.prefab = draw(world, 3) ? WAGON : evecs_lookup(world, "Anvil");
    evecs_id entity = evecs_spawn_as(world, &desc);
    fate_of(world)->roster[slot] = entity;
}

void spawn_crowd(Game *game, size_t how_many) {
    evecs_id leader = anyone(game->world), *leaders = evecs_malloc(how_many * sizeof leader);
    for (size_t i = 0; i < how_many; i++) leaders[i] = leader;
    evecs_value values[] = {{HEALTH, NULL}, {DRIFT, NULL}, {EVECS_PARENT, leaders}};
    if (leader) evecs_spawn_many(game->world, how_many, values, 3, NULL);
    evecs_free(leaders);
}

static void set_value(evecs_world *world, evecs_id entity) {
    int32_t number = draw(world, 4);
    switch (draw(world, 4)) {
    case 0: evecs_set(world, entity, HEALTH, &number); break;
    case 1: evecs_set(world, entity, KNOT, KNOT_OF(number)); break;
    case 2: evecs_set(world, entity, SPRITE, &(Sprite){textures[number % 3]}); break;
    default: evecs_set(world, entity, BAG, &(Bag){textures[number % 3], {&number, 1, 0}});
    }
}

// Few values, so that changes are often undone.
static void write_quietly(evecs_world *world, evecs_id entity) {
    evecs_id component = any_component(world);
    int32_t number = draw(world, 3);
    void *value = component ? evecs_get(world, entity, component) : NULL;
    if (!value) return;
    if (component == evecs_lookup(world, "forge:Heat"))
        evecs_set_member(world, entity, component, "degrees", &number);
    else if (component == SPRITE) ((Sprite *)value)->texture = textures[number];
    else if (component != BAG) *(int32_t *)value = number; // the others all start with one
    else if (draw(world, 2)) evecs_set_string(world, entity, BAG, "label", textures[number]);
    else evecs_resize(world, entity, BAG, "coins", (size_t)number);
}

static void provoke(evecs_world *world, evecs_id target) {
    int32_t number = draw(world, 8);
    evecs_event event = {.target = target, .with = {{draw(world, 4) ? HIT : PAY, &number}}};
    event.source = anyone(world);
    Bag bag = {"loot", {&number, 1, 0}};
    if (!draw(world, 3)) event.with[1] = (evecs_value){BAG, &bag};
    if (!draw(world, 3)) event.with[2] = (evecs_value){KNOT, NULL};
    if (!draw(world, 3)) {
        evecs_timing timing = {.after = (uint64_t)draw(world, 9), .key = textures[number % 2]};
        if (!draw(world, 6)) timing.every = 5;
        evecs_id heat = evecs_lookup(world, "forge:Heat");
        if (!draw(world, 4)) event.with[1] = (evecs_value){heat, NULL};
        mark(world, "scheduled", evecs_schedule(world, &event, &timing));
        return;
    }
    event.dry_run = !draw(world, 6);
    evecs_outcome outcome = evecs_fire(world, &event);
    mark(world, outcome.cancelled ? outcome.reason : "ran", outcome.ran);
    mark(world, "left", (uint64_t)number);
}

static void set_link(Game *game, evecs_id entity, evecs_id link, evecs_id target) {
    Linking outer = game->linking;
    game->linking =
        (Linking){evecs_alive(game->world, target) ? target : 0, fate_of(game->world)->trail};
    evecs_set_link(game->world, entity, link, target);
    game->linking = outer;
}

static void change(Game *game, evecs_id entity) {
    evecs_world *world = game->world;
    const evecs_id links[] = {EVECS_PARENT, OWNER, FRIEND, evecs_lookup(world, "smith")};
    evecs_id component = any_component(world), other = anyone(world);
    bool ordinary = entity != EVECS_WORLD_ENTITY;
    int deed = draw(world, 32);
    mark(world, TEXT("deed %d", deed), entity);
    if (deed < 6 && component) evecs_add(world, entity, component);
    if (deed >= 6 && deed < 9 && component) evecs_remove(world, entity, component);
    if (deed >= 9 && deed < 13) set_value(world, entity);
    if (deed >= 13 && deed < 19) write_quietly(world, entity);
    if (deed >= 19 && deed < 25) provoke(world, entity);
    if (!ordinary) return;
    if (deed == 27 && !other) other = evecs_lookup(world, "Anvil");
    if (deed >= 25 && deed < 29 && links[deed - 25])
        set_link(game, entity, links[deed - 25], other);
    if (deed == 29) evecs_set_name(world, entity, textures[draw(world, 3)]);
    if (deed == 30) evecs_despawn(world, entity);
    if (deed == 31) evecs_despawn_later(world, entity);
}

void meddle(Game *game, evecs_id entity) {
    evecs_world *world = game->world;
    if (game->meddlers == MOST_MEDDLERS) return;
    game->meddlers++;
    if (!entity || !draw(world, 3)) entity = draw(world, 30) ? anyone(world) : EVECS_WORLD_ENTITY;
    if (evecs_alive(world, entity)) change(game, entity);
    else spawn(world);
    if (evecs_clock_of(world).ticking && !draw(world, 200) &&
        evecs_access_to(world, EVECS_WORLD_ENTITY) == EVECS_MAY_WRITE)
        change_spells(game, ABSENT);
    game->meddlers--;
}
