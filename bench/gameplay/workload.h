// A dispatch workload whose listeners also cancel, tag the event, change the target, fire again
// and ask about a third entity.
#pragma once

#include "bench/dispatch/dispatch.h"

namespace bench {

inline constexpr int statuses = 4;

// What a listener does after it has added to the amount. A nested event is of the next kind, has
// source and target swapped, has no tag and no weapon, and nests no further.
enum class Act { nothing, cancel, tag, status, nest };

struct Deed {
    Act act;
    int which;  // the tag that it adds to the event, or the status that it toggles on the target
    int status; // a status that the target must have, or NONE
    int weapon; // a trait that the event's weapon must have, or NONE
};

// The share of listeners, in percent, that do each thing.
struct Mix {
    const char *name;
    int cancel, tag, status, nest, weapon;
};

inline constexpr Mix mixed{"mixed", 10, 10, 10, 10, 10};

struct Gameplay {
    Gameplay(Shape shape, const Mix &mix, uint64_t seed);

    int kind_after(int kind) const { return (kind + 1) % workload->shape.kinds; }

    SharedWorkload workload;
    std::vector<Deed> deeds;  // by listener
    std::vector<int> weapons; // by shot: an entity's number, or NONE
};

std::string pattern_of(const Rule &rule, const Deed &deed);

} // namespace bench
