// A mod in C. Each edition has another layout of Heat, which systems and mirrors watch.
#include "game.h"

static const char *const layouts[] = {"degrees: i32", "notes: string[], degrees: i32, peak: f64",
                                      "peak: i16, maker: entity, degrees: i32, bag: Bag",
                                      "degrees: i32"};

static bool load_forge(evecs_world *world, void *user) {
    const Game *game = user;
    int edition = game->editions.forge;
    evecs_id heat = evecs_component(
        world, &(evecs_component_desc){.name = "Heat", .declaration = layouts[edition]});
    if (edition != 1) evecs_add(world, WAGON, heat);
    if (edition != 2) evecs_add(world, evecs_prefab(world, "Anvil"), declare_knot(world, "Ingot"));
    evecs_link(world, "smith", EVECS_DESPAWN_HOLDER);
    evecs_system(world,
                 &(evecs_system_desc){"glow", edition ? "Changed(Heat)" : "Changed(Heat), !Wet",
                                      .run = mark_rows, .user = user});
    evecs_system(world, &(evecs_system_desc){"temper", "Changed(Knot), ?Heat", .run = mark_rows,
                                             .user = user, .every = 2});
    evecs_listen(world, &(evecs_listener_desc){"cool", "Entered|Leaving, target.Heat, !target.Wet",
                                               .run = mark_event, .user = user});
    evecs_listen(world,
                 &(evecs_listener_desc){"till", "Pay(sum < 4)", .run = mark_event, .user = user,
                                        .stage = EVECS_EFFECT, .handles = true});
    evecs_system(world,
                 &(evecs_system_desc){"cast", edition == 2 ? "Changed(smith)" : "Changed(Ingot)",
                                      .run = mark_rows, .user = user});
    return edition != BROKEN;
}

static evecs_status start_forge(evecs_world *world, void *user) {
    return evecs_mod_load(world, &(evecs_mod_desc){.name = "forge",
                                                   .version = "1",
                                                   .load = load_forge,
                                                   .user = user,
                                                   .seat = ((Game *)user)->forge_seat,
                                                   .scripted = true,
                                                   .restart = start_forge});
}

void change_forge(Game *game, int edition) {
    int before = game->editions.forge;
    game->editions.forge = edition;
    game->breaking = edition == BROKEN;
    evecs_status status = EVECS_OK;
    if (edition != ABSENT) status = start_forge(game->world, game);
    else if (before != ABSENT) status = evecs_mod_unload(game->world, "forge");
    require((status != EVECS_OK) == game->breaking, "%s: forge gives %d", game->title, status);
    if (game->breaking) game->editions.forge = before;
    game->breaking = false;
}
