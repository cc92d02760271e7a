// evecs for C++17: components by type, and lambdas as rules. See docs/cpp.md.
//
// A world converts to an evecs_world * and an entity to an evecs_id, so all of the C API takes
// them. Calls report errors as in C, and throw nothing of their own.
#pragma once

#include <evecs/cpp/world.hpp>
