// The host: a world with players, on a folder of mods.
#pragma once

#include "ledger.h"

typedef struct Game {
    evecs_world *world;
    const char *title;
    bool changing; // its mods, so that their loads may fail
    Ledger ledger;
    const Ledger *saved; // with the file that is being loaded
} Game;

// With no tick run yet.
void open_game(Game *game, const char *title, const char *folder, uint64_t seed);

void unload_mod(Game *game, const Edition *edition);
void save_game(Game *game, const char *path);
void load_game(Game *game, const char *path, const Ledger *ledger);

void save_copy(const evecs_copy *copy, const char *path);
void restore_game(Game *game, const evecs_copy *copy, const Ledger *ledger);

// Does what a host does between ticks, and then runs a few.
void play(Game *game, uint64_t dice);

const Edition *running_edition(const Game *game, int author); // or NULL
void audit_game(Game *game);
