#pragma once

#include <evecs/mods.h>

// The name of something that the mod was built to see otherwise than this host does, or NULL.
const char *evecs__first_misfit(const evecs_native_mod *entry);
