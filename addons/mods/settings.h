// A mod's settings: defaults from its manifest, overridden from the host's file.
#pragma once

#include <evecs/json.h>
#include <evecs/mods.h>

// These two report the first fault in the file at `path`, and return whether there was none.
bool evecs__check_defaults(evecs_world *world, const char *path, json_t *defaults);
bool evecs__check_overrides(evecs_world *world, const char *path, const json_t *manifest,
                            json_t *overrides);

// Warns of what the overrides name in vain.
void evecs__warn_of_overrides(evecs_world *world, const char *path, const json_t *manifest,
                              json_t *overrides);

// The values of the settings, from arguments that have passed their checks. Tables merge key by
// key, and all else is replaced whole.
json_t *evecs__settings_merge(const json_t *manifest, json_t *overrides);

// An array that points into those values.
evecs_setting *evecs__settings_from(json_t *values);
void evecs__settings_free(evecs_setting *settings);
