// A game that uses every feature, with a mod in C and one in Lua. All that its rules see goes into
// a hash, the trail, so two worlds that part ways cannot meet again.
#pragma once

#include "tests/promises/property/story.h"

enum { ROSTER = 40, ABSENT = -1, EDITIONS = 3, BROKEN = EDITIONS };

// On the world's own entity.
typedef struct Fate {
    uint64_t dice, trail;
    evecs_id roster[ROSTER];
} Fate;

typedef struct Sprite {
    const char *texture; // one of `textures`, saved by a codec
} Sprite;

extern const char *const textures[3];

// Health, Drift, Hit, Pay and Noise are each one int32_t.
extern evecs_id FATE, HEALTH, DRIFT, BAG, SPRITE, BURNING, WET, WARDED, OWNER, FRIEND, HIT, PAY,
    NOISE, WAGON;

typedef struct Editions {
    int forge, spells;
} Editions;

// The innermost evecs_set_link under way, if its target was alive when it began.
typedef struct Linking {
    evecs_id target;
    uint64_t trail; // as it was then
} Linking;

typedef struct Game {
    evecs_world *world;
    const char *title;
    Editions editions;
    const evecs_seat *forge_seat;
    int meddlers; // on the stack
    Linking linking;
    bool breaking;
    struct Mirrors *mirrors; // or NULL
    struct Watch *watch;     // or NULL
} Game;

// game.c
void open_game(Game *game, const char *title, uint32_t threads, uint64_t seed);
void change_spells(Game *game, int edition);
evecs_id declare_knot(evecs_world *world, const char *name);
Fate *fate_of(const evecs_world *world);
int draw(evecs_world *world, int bound);
void mark(evecs_world *world, const char *what, uint64_t number);
uint64_t hash_of(const evecs_world *world, evecs_id component, const void *value);

// rules.c
void add_rules(Game *game);
void add_rules_about_forge(Game *game);
void mark_rows(evecs_ctx *ctx);  // a system that marks its fields and meddles
void mark_event(evecs_ctx *ctx); // the same for a listener

// meddling.c
evecs_id anyone(evecs_world *world);      // or 0
void meddle(Game *game, evecs_id entity); // does one thing, to it or to another
void spawn_crowd(Game *game, size_t how_many);

// forge.c
void change_forge(Game *game, int edition);
