// Copies of components that are kept from Changed, Entered, Leaving and Restored alone.
#pragma once

#include "game.h"

// While the game has its forge.
void open_mirrors(Game *game, uint64_t dice);
void close_mirrors(Game *game); // after its world is freed

// Values go with their mod, unannounced.
void sweep_mirrors(Game *game);

// Brings some up to date, and compares those with the world.
void read_mirrors(Game *game);
void read_mirrors_in_callback(Game *game);
