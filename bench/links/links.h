// The family query: it sums, over all children, the place of the parent plus their own offset.
#pragma once

#include "bench/harness/harness.h"

namespace bench {

struct Place {
    uint32_t x, y;
};
struct Offset {
    uint32_t x, y;
};

inline constexpr uint32_t families = 100'000, children_per_family = 9;

inline uint64_t weigh(const Place &parent, const Offset &child) {
    return uint64_t{parent.x + child.x} + (parent.y + child.y);
}

// The family of each child, in the order of spawning.
using Births = std::vector<uint32_t>;

// Needs WITH_ENTT.
Contender entt_families(const Births &births);

} // namespace bench
