// What the last load found that nobody had registered, for later saves to write back.
#pragma once

#include "addons/json/codec.h"

// An entity's leftovers are an object with an entry per component: [saved] if the entity did not
// get the component, or [saved, loaded] if it got only the part that encodes as `loaded`.
typedef struct Kept {
    struct {
        evecs_id key;
        char *value; // leftovers as text, which is many times smaller than a json_t
    } * entities;
    struct {
        char *key;
        char *value;
    } * versions; // of the save's mods
    struct {
        char *key;
        size_t value;
    } * absent; // how many entities had each component that was not registered
} Kept;

Kept *evecs__kept_new(void);
void evecs__kept_free(void *state);

// NULL before the first load. Setting frees the world's earlier one.
Kept *evecs__kept_of(const evecs_world *world);
void evecs__kept_set(evecs_world *world, Kept *state);

void evecs__kept_forget_despawned(Kept *state, const evecs_world *world);

// Adds the entity's leftovers to the encoding of its components.
void evecs__kept_write_back(const Kept *state, const evecs_world *world, evecs_id entity,
                            json_t *components);
