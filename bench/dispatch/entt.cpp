// One signal per kind. Each listener tests its own terms, on storages looked up beforehand.
#include "bench/dispatch/entt.h"

namespace bench {
namespace {

struct Marked {};
using Marks = entt::storage_for_t<Marked>;
using Event = EnttEvent;

struct Listener : EnttRule {
    // Each combination of terms is its own function, as it would be if written by hand.
    template <bool Tagged, bool With, bool Without> void hear(Event &event) const {
        if (Tagged && !(event.tags & tag)) return;
        if (!source->contains(event.source) || !target->contains(event.target)) return;
        if (With && !with->contains(event.target)) return;
        if (Without && without->contains(event.target)) return;
        apply(event);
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
};

void tag_event(Event &event) { event.tags |= bit_of(TAGS); }

void toggle_target(Marks &marks, Event &event) {
    if (!marks.remove(event.target)) marks.emplace(event.target);
}

class Signals {
  public:
    Signals(const Workload &w, Meddling meddling) : world(w), signals(size_t(w.shape.kinds)) {
        listeners.reserve(size_t(w.shape.listeners));
        world.for_rules([&](int kind, const EnttRule &rule) {
            listeners.push_back({rule});
            listeners.back().connect(signals[size_t(kind)]);
        });
        for (auto &signal : signals) {
            if (meddling == Meddling::tag_event) entt::sink{signal}.connect<&tag_event>();
            if (meddling == Meddling::toggle_target)
                entt::sink{signal}.connect<&toggle_target>(world.registry.storage<Marked>());
        }
    }

    uint32_t fire(const Shot &shot, size_t) const {
        Event event = world.event_of(shot);
        signals[size_t(shot.kind)].publish(event);
        return event.amount;
    }

  private:
    EnttWorld world;
    std::vector<Listener> listeners;
    std::vector<entt::sigh<void(Event &)>> signals;
};

} // namespace

Contender entt_dispatch(const SharedWorkload &workload, Meddling meddling) {
    return peer_contender<Signals>("entt", workload, meddling);
}

} // namespace bench
