// What tests.c needs of language.c.
#pragma once

#include "addons/lua/api/api.h"

void evecs__lua_script_move(script *self, evecs_world *world);
void evecs__lua_script_free(void *state);
