// One signal per kind. Each listener tests its own terms, on storages looked up beforehand.
#include "bench/dispatch/dispatch.h"

#include <entt/entity/registry.hpp>
#include <entt/signal/sigh.hpp>

namespace bench {
namespace {

struct Event {
    entt::entity source, target;
    uint32_t tags, amount;
};

struct Marked {};
using Traits = entt::storage_for_t<uint32_t>;
using Marks = entt::storage_for_t<Marked>;

constexpr uint32_t tag_bit(int tag) { return (1U << (tag - NONE)) >> 1; }

struct Listener {
    // Each combination of terms is its own function, as it would be if written by hand.
    template <bool Tagged, bool With, bool Without> void hear(Event &event) const {
        if (Tagged && !(event.tags & tag)) return;
        if (!source->contains(event.source) || !target->contains(event.target)) return;
        if (With && !with->contains(event.target)) return;
        if (Without && without->contains(event.target)) return;
        event.amount += (source->get(event.source) ^ target->get(event.target)) + number;
    }

    template <bool... Known> void connect(entt::sigh<void(Event &)> &signal) const {
        if constexpr (sizeof...(Known) == 3) {
            entt::sink{signal}.template connect<&Listener::hear<Known...>>(*this);
        } else {
            const bool asked[] = {tag != 0, with != nullptr, without != nullptr};
            if (asked[sizeof...(Known)]) connect<Known..., true>(signal);
            else connect<Known..., false>(signal);
        }
    }

    const Traits *source, *target, *with, *without;
    uint32_t tag, number;
};

void tag_event(Event &event) { event.tags |= tag_bit(TAGS); }

void toggle_target(Marks &marks, Event &event) {
    if (!marks.remove(event.target)) marks.emplace(event.target);
}

class Signals {
  public:
    Signals(const Workload &w, Meddling meddling) : signals(size_t(w.shape.kinds)) {
        for (int number = 0; number < w.shape.entities; number++) {
            entities.push_back(registry.create());
            for (int trait = 0; trait < TRAITS; trait++)
                if (has_trait(&w, number, trait))
                    storage(trait)->emplace(entities.back(), trait_value(number, trait));
        }
        // A kind's listeners lie together, as its signal walks them.
        listeners.reserve(size_t(w.shape.listeners));
        for (int kind = 0; kind < w.shape.kinds; kind++) {
            auto &signal = signals[size_t(kind)];
            for (int i = kind; i < w.shape.listeners; i += w.shape.kinds) {
                const Rule &rule = w.rules[i];
                listeners.push_back({storage(rule.source), storage(rule.target), storage(rule.with),
                                     storage(rule.without), tag_bit(rule.tag), uint32_t(i)});
                listeners.back().connect(signal);
            }
            // A signal calls its latest listener first.
            if (meddling == Meddling::tag_event) entt::sink{signal}.connect<&tag_event>();
            if (meddling == Meddling::toggle_target)
                entt::sink{signal}.connect<&toggle_target>(registry.storage<Marked>());
        }
    }

    uint32_t fire(const Shot &shot, size_t) const {
        Event event{entities[size_t(shot.source)], entities[size_t(shot.target)], tag_bit(shot.tag),
                    0};
        signals[size_t(shot.kind)].publish(event);
        return event.amount;
    }

  private:
    Traits *storage(int trait) {
        return trait == NONE ? nullptr : &registry.storage<uint32_t>(entt::id_type(trait));
    }

    entt::registry registry;
    std::vector<entt::entity> entities;
    std::vector<Listener> listeners;
    std::vector<entt::sigh<void(Event &)>> signals;
};

} // namespace

Contender entt_dispatch(const SharedWorkload &workload, Meddling meddling) {
    return peer_contender<Signals>("entt", workload, meddling);
}

} // namespace bench
