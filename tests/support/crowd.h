#pragma once

#include "fixture.h"

// Fires at a crowd with every mix of up to three components, until the engine's caches treat those
// as statuses that come and go. A link leads to the world's entity. The crowd is gone afterwards.
void make_passing(const evecs_id *components, size_t count);
