// Lua mods in a scratch folder. What they print goes to the log, and in their text ' stands for ".
#pragma once

#include "tests/addons/mods/folder.h"

#include <evecs/lua.h>

// Turns Lua on, in the open world or in a new one that has the tag Hit. `limits` may be NULL.
void enable_lua(const evecs_lua_desc *limits);
void open_lua(const evecs_lua_desc *limits);

// `more` is further keys for its mod.json, or "".
void put_lua(const char *name, const char *more, const char *source);
void put_lua_version(const char *name, const char *version, const char *more, const char *source);

// Loads `source` as the only mod, named m, of a new world.
evecs_status run_lua(const evecs_lua_desc *limits, const char *source);

// Copies a file of the source tree, given by its path from the root.
void put_copy(const char *path, const char *original);
