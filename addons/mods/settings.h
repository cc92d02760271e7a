// A mod's settings: defaults from its manifest, overridden from the host's file.
#pragma once

#include <evecs/json.h>
#include <evecs/mods.h>

// These two report the first fault in the file at `path`, and return whether there was none.
bool evecs__check_defaults(evecs_world *world, const char *path, json_t *defaults);
bool evecs__check_overrides(evecs_world *world, const char *path, const json_t *manifest,
                            json_t *overrides);

// An array that points into both arguments, which have passed their checks.
evecs_setting *evecs__settings_resolve(const json_t *manifest, const json_t *overrides);
void evecs__settings_free(evecs_setting *settings);
