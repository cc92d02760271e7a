// The keeper's part of a copy of a world.
#pragma once

#include "addons/json/keeping/keeper.h"

// Nothing edits it, since another thread may be saving it.
typedef struct KeptCopy {
    uint64_t number; // from 1, by which sections know it
    Keeper keeper;   // with no world
    json_t *sections;
    bool needs_format_1;
} KeptCopy;

void evecs__copy_keeper(Keeper *to, const Keeper *from); // into an empty one, without sections
void evecs__tidy_shelves(const Keeper *keeper);
json_t *evecs__all_sections(const Keeper *keeper, uint64_t copy); // 0: for a save

// As in evecs_keeper. The last is in saving/calls.c.
void *evecs__capture_kept(evecs_world *world, void *user);
void evecs__restore_kept(evecs_world *world, const void *kept, void *user);
void evecs__release_kept(evecs_world *world, void *kept);
evecs_status evecs__load_copy(evecs_world *world, const evecs_copy *copy, void *user);
