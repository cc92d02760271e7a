// Suite `changes`: some of many values are written, and a reader visits just those.
#pragma once

#include "bench/harness/harness.h"

namespace bench {

template <size_t Words> struct Stats { uint32_t words[Words]; };

struct ChangeCase {
    size_t rows, words;
    std::vector<uint32_t> written; // rows, each once, in no order
};

// Calls `make` with a Stats of the case's size.
template <class Make> Round with_stats(const ChangeCase &about, Make make) {
    switch (about.words) {
    case 1: return make(Stats<1>{});
    case 2: return make(Stats<2>{});
    case 3: return make(Stats<3>{});
    case 4: return make(Stats<4>{});
    default: return make(Stats<16>{});
    }
}

// Small worlds repeat, so that a round is long enough to time.
inline size_t passes_for(const ChangeCase &about) {
    return std::max<size_t>(200000 / about.rows, 1);
}

Contender entt_changes(const ChangeCase &about);

} // namespace bench
