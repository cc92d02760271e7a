// All the ways to look at a world, none of which may change how it runs.
#pragma once

#include "game.h"

void open_watch(Game *game, uint64_t dice);
void close_watch(Game *game); // after its world is freed

void watch(Game *game);
void watch_in_callback(Game *game);
