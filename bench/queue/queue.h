// The queue cases and their world, which several suites build on.
#pragma once

#include "bench/harness/harness.h"

namespace bench {

struct Hit {
    uint32_t source, target, amount;
};

inline constexpr uint32_t hits_per_tick = 100'000, ticks_per_round = 10;

inline Hit make_hit(uint32_t number) { return {number, number ^ 0x5555U, number & 0xffU}; }
inline uint32_t weigh(const Hit &hit) { return hit.source + hit.target + hit.amount; }

// In each tick, hit n is sent as type n % types, and each reader weighs every hit.
struct QueueCase {
    const char *name;
    uint32_t readers, types; // `types` is a power of two
    bool cold;               // each round has a new world
};

inline constexpr QueueCase warm_queue{"warm", 1, 1, false};

// Calls send(queue, hit) for a tick's hits. A lone queue stays in a register, as in real code.
template <class Queue, class Send> void for_each_hit(const std::vector<Queue> &queues, Send send) {
    const Queue *all = queues.data(), only = queues[0];
    size_t mask = queues.size() - 1;
    if (mask == 0)
        for (uint32_t n = 0; n < hits_per_tick; n++) send(only, make_hit(n));
    else
        for (uint32_t n = 0; n < hits_per_tick; n++) send(all[n & mask], make_hit(n));
}

// With no contenders yet.
Case queue_case(const QueueCase &about);

// Makes Peer(about, arguments...), whose tick() returns the sum of what its readers weighed.
template <class Peer, class... Arguments>
Contender ticking_contender(const std::string &name, QueueCase about, Arguments... arguments) {
    return {name, [=]() -> Round {
                return [=, peer = std::shared_ptr<Peer>()](Meter &meter) mutable {
                    if (about.cold || !peer) peer = std::make_shared<Peer>(about, arguments...);
                    uint64_t sum = 0;
                    meter.time([&] {
                        for (uint32_t i = 0; i < ticks_per_round; i++) sum += peer->tick();
                    });
                    return sum;
                };
            }};
}

enum class Sending { by_writer, by_call };

// `prepare` may add to each new world. The types, Hit0 and on, are reflected.
Contender queue_contender(const std::string &name, const QueueCase &about, Sending sending,
                          const std::function<void(evecs_world *)> &prepare = {});

// Needs WITH_ENTT.
Contender entt_queue(const QueueCase &about);

} // namespace bench
