#pragma once

#include <evecs.h>

// Keeps the arena going under the inspector until Ctrl-C. Returns false if it cannot serve.
bool practise(evecs_world *world);
