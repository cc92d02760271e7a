// The dispatch cases and their world, which several suites build on.
#pragma once

#include "bench/dispatch/rules.h"
#include "bench/harness/harness.h"

namespace bench {

struct DispatchCase {
    const char *name;
    Shape shape;
    double entt_ratio = 0;  // that EnTT's time divided by ours must reach
    double cache_bytes = 0; // that the matching caches may hold
};

inline constexpr DispatchCase small{"small", {8, 64, 32, 1000, false}, 4.5};
inline constexpr DispatchCase modpack{"modpack", {16, 1024, 256, 10000, false}, 10, 1e6};
inline constexpr DispatchCase wide{"wide", {256, 16384, 1024, 100000, false}, 6, 16e6};

// The six cases, or the one that --shape asks for; only those that --case lets run.
std::vector<DispatchCase> dispatch_cases(const Runner &runner);

using SharedWorkload = std::shared_ptr<const Workload>;
SharedWorkload new_workload(Shape shape, uint64_t seed);

// A tag or a status as a member of a bit set, in which NONE is the empty set.
constexpr uint32_t bit_of(int number) { return (1U << (number - NONE)) >> 1; }

// What a rule adds to the amount of an event that it matches.
inline uint32_t rule_amount(const Workload &w, int number, int source, int target) {
    const Rule &rule = w.rules[number];
    return (trait_value(source, rule.source) ^ trait_value(target, rule.target)) + uint32_t(number);
}

// Calls each(rule's number) for the rules that match a shot, by testing every one of its kind.
template <class Each> void for_matching_rules(const Workload &w, const Shot &shot, Each each) {
    for (int i = shot.kind; i < w.shape.listeners; i += w.shape.kinds) {
        const Rule *rule = &w.rules[i];
        if ((rule->tag == NONE || rule->tag == shot.tag) && source_matches(&w, rule, shot.source) &&
            target_matches(&w, rule, shot.target))
            each(i);
    }
}

// The final amount of a shot's event.
using Amount = uint32_t(const Workload &w, size_t shot);
uint32_t right_amount(const Workload &w, size_t shot);

// The sum of the final amounts of the first `events` events.
uint64_t right_checksum(const Workload &w, size_t events = EVENTS, Amount *amount = right_amount);

// A workload's components and entities, with no listeners yet. Kind0... have the member `amount`,
// Trait0... the member `value`, and Tag0... are tags.
struct DispatchWorld {
    explicit DispatchWorld(SharedWorkload from);

    // Fires the first `events` events and returns the sum of their final amounts.
    uint64_t fire(size_t events = EVENTS) const;

    // The same from shot `first` on, after vary(event, shot's number) has edited each event.
    template <class Vary> uint64_t fire(size_t first, size_t events, Vary vary) const {
        evecs_world *into = world.get();
        const evecs_id *kind = kinds.data(), *tag = tags.data() + 1, *source = entities.data();
        const evecs_id *target = targets.empty() ? source : targets.data();
        const Shot *shots = workload->shots;
        uint64_t sum = 0;
        for (const Shot *shot = shots + first, *end = shot + events; shot < end; shot++) {
            uint32_t amount = 0;
            evecs_event event{.source = source[shot->source],
                              .target = target[shot->target],
                              .with = {{kind[shot->kind], &amount}, {tag[shot->tag], nullptr}}};
            vary(event, size_t(shot - shots));
            evecs_fire(into, &event);
            sum += amount;
        }
        return sum;
    }

    // A new entity with the traits of the workload's entity of that number.
    evecs_id spawn(int entity) const;

    SharedWorkload workload;
    World world = new_world();
    std::vector<evecs_id> kinds, traits;
    std::vector<evecs_id> tags; // by Shot::tag + 1, so 0 comes first
    std::vector<evecs_id> entities;
    std::vector<evecs_id> targets; // if not empty, events aim at these in place of `entities`
};

// Makes a DispatchWorld, lets `prepare` add its listeners, and fires all events in each round.
Contender dispatch_contender(const std::string &name, const SharedWorkload &workload,
                             const std::function<void(DispatchWorld &)> &prepare);

// A `prepare` that adds the workload's rules as C listeners of the host.
void listen_in_host(DispatchWorld &dispatch);

// Runs the contender that `vary` makes of a workload, beside the plain case of that workload.
void run_beside_plain(Runner &runner, const char *name, const DispatchCase &plain, double at_most,
                      const std::function<Contender(const SharedWorkload &)> &vary);

// Makes Peer(workload), whose fire(shot, shot's number) returns the final amount.
template <class Peer>
Contender peer_contender(const char *name, const SharedWorkload &workload, const char *form = "") {
    auto set_up = [=]() -> Round {
        return [workload, peer = std::make_shared<Peer>(*workload)](Meter &) {
            const Shot *shots = workload->shots;
            uint64_t sum = 0;
            for (size_t i = 0; i < EVENTS; i++) sum += peer->fire(shots[i], i);
            return sum;
        };
    };
    return {.name = name, .set_up = set_up, .form = form};
}

// Adds EnTT, if it was found, and the case's bound on it.
void compare_with_entt(Case &job, const DispatchCase &about, const SharedWorkload &workload);

// The peers. The first needs WITH_ENTT.
std::vector<Contender> entt_dispatch(const SharedWorkload &workload);
Contender lists_dispatch(const SharedWorkload &workload);
Contender floor_dispatch(const SharedWorkload &workload);

} // namespace bench
