#include "game.h"

#include "story.h"
#include "tests/support/random.h"

#include <evecs/json.h>
#include <evecs/lua.h>

enum { REGULARS = 2 }; // players who never leave

static void on_error(const evecs_error *error, void *user) {
    const Game *game = user;
    tell("    %s: %s: %s", game->title, error->culprit ? error->culprit : "error", error->message);
    bool in_a_rule = error->culprit && strchr(error->culprit, ':');
    require(error->status == EVECS_WARNING || strstr(error->message, "on purpose") ||
                (game->changing && !in_a_rule),
            "%s: %s", game->title, error->message);
}

static void join(evecs_world *world, int player) {
    evecs_value values[] = {{evecs_lookup(world, "Player"), NULL},
                            {evecs_lookup(world, "Trail"), NULL}};
    evecs_spawn_as(world,
                   &(evecs_spawn_desc){.name = player_names[player], .values = values, .count = 2});
}

static void welcome_regulars(evecs_ctx *ctx) {
    for (int player = 0; player < REGULARS; player++) join(ctx->world, player);
}

// Each listener mixes something into the hit, so the trail shows their order.
static void hit(evecs_world *world, evecs_id player) {
    uint32_t *trail = evecs_get(world, player, evecs_lookup(world, "Trail")), hash = *trail;
    evecs_fire(world,
               &(evecs_event){.target = player, .with = {{evecs_lookup(world, "Hit"), &hash}}});
    evecs_set(world, player, evecs_lookup(world, "Trail"), &hash);
    evecs_send(world, evecs_lookup(world, "Noise"), &hash);
}

static void hit_players(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) hit(ctx->world, ctx->entities[i]);
}

static evecs_id declare(evecs_world *world, const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static void register_game(evecs_world *world) {
    evecs_tag(world, "Player");
    declare(world, "Trail", "hash: u32");
    declare(world, "Hit", "hash: u32");
    declare(world, "Noise", "hash: u32");
    declare(world, "Mark", "mark: i32");
    evecs_id loot = declare(world, "Loot", "marks: i32[]"), camp = evecs_prefab(world, "Camp");
    evecs_add(world, camp, loot);
    evecs_set_link(world, evecs_prefab(world, NULL), EVECS_PARENT, camp);
    evecs_system(world,
                 &(evecs_system_desc){.phase = EVECS_SETUP, .order = -10, .run = welcome_regulars});
    evecs_system(world, &(evecs_system_desc){.name = "hit", .match = "Player", .run = hit_players});
}

static json_t *save_nothing(evecs_world *world, void *user) {
    (void)world, (void)user;
    return NULL;
}

// One evecs_load may put the world back more than once.
static bool restore_ledger(evecs_world *world, const json_t *section, void *user) {
    (void)world, (void)section;
    Game *game = user;
    game->ledger = *game->saved;
    return false;
}

void open_game(Game *game, const char *title, const char *folder, uint64_t seed) {
    *game = (Game){.title = title, .changing = true};
    evecs_world *world = game->world =
        evecs_world_new(&(evecs_world_desc){.on_error = on_error, .user = game, .threads = 1});
    register_game(world);
    keep_ledger(world, &game->ledger);
    evecs_add_save_section(
        world, &(evecs_save_section){
                   .key = "ledger", .save = save_nothing, .restore = restore_ledger, .user = game});
    evecs_lua_enable(world, &(evecs_lua_desc){.seed = seed});
    evecs_status status = evecs_mods_load(world, folder, NULL);
    require(status == EVECS_OK || status == EVECS_FAILED, "%s loads no mods", title);
    game->changing = false;
}

void unload_mod(Game *game, const Edition *edition) {
    game->changing = true;
    evecs_mods_unload(game->world, mod_name(edition));
    game->changing = false;
}

void save_game(Game *game, const char *path) {
    require(evecs_save(game->world, path) == EVECS_OK, "%s cannot save", game->title);
}

void load_game(Game *game, const char *path, const Ledger *ledger) {
    game->saved = ledger;
    game->changing = true;
    evecs_status status = evecs_load(game->world, path);
    require(status == EVECS_OK, "%s cannot open %s: %s", game->title, path,
            evecs_last_error(game->world).message);
    game->changing = false;
}

void save_copy(const evecs_copy *copy, const char *path) {
    char *message;
    require(evecs_save_copy(copy, path, &message) == EVECS_OK, "a copy: %s", message);
    evecs_free(message);
}

void restore_game(Game *game, const evecs_copy *copy, const Ledger *ledger) {
    game->saved = ledger;
    game->changing = !evecs_copy_fits(game->world, copy);
    evecs_status status = evecs_restore(game->world, copy);
    require(status == EVECS_OK, "%s cannot restore a copy: %s", game->title,
            evecs_last_error(game->world).message);
    game->changing = false;
}

static void come_or_go(Game *game, int player) {
    evecs_id entity = evecs_find_entity(game->world, player_names[player]);
    tell("  %s: %s %s", game->title, player_names[player], entity ? "leaves" : "joins");
    if (!entity) return join(game->world, player);
    evecs_despawn(game->world, entity);
    close_accounts(&game->ledger, player);
}

void play(Game *game, uint64_t dice) {
    if (one_in(3)) come_or_go(game, REGULARS + roll(PLAYERS - REGULARS));
    if (one_in(4)) hit(game->world, evecs_find_entity(game->world, "bob"));
    int ticks = roll(6);
    tell("  %s: %d ticks", game->title, ticks);
    evecs_step(game->world, (uint64_t)ticks);
    if (one_in(4)) hit(game->world, evecs_find_entity(game->world, "bob"));
    for (int author = 0; author < AUTHORS; author++) {
        const Edition *edition = running_edition(game, author);
        require(!edition || edition->fault == SETUP_FAILS || game->ledger.books[author].set_up,
                "%s: the setup of %s has not run", game->title, mod_name(edition));
    }
}

// Each edition has a rule that is named for it.
const Edition *running_edition(const Game *game, int author) {
    for (const Edition *edition = editions; edition < editions + edition_count(); edition++)
        if (edition->author == author &&
            evecs_find_rule(game->world, TEXT("%s:edition%d", mod_name(edition), edition->number)))
            return edition;
    return NULL;
}

void audit_game(Game *game) {
    Text running = {""};
    for (int author = 0; author < AUTHORS; author++) {
        const Edition *edition = running_edition(game, author);
        if (edition) running = formatted("%s #%d", running.chars, edition->number);
    }
    tell("  %s runs%s", game->title, running.chars);
    for (int author = 0; author < AUTHORS; author++) {
        const Edition *edition = running_edition(game, author);
        if (edition) audit(game->world, &game->ledger, edition);
    }
}
