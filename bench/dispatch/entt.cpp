// One signal per kind. Each listener tests its own terms, on storages looked up beforehand.
#include "bench/dispatch/entt.h"

namespace bench {
namespace {

using Signal = entt::sigh<void(EnttEvent &)>;

// All listeners are one function, whose call the processor predicts.
struct Branching : EnttRule {
    void hear(EnttEvent &event) const {
        if (matches(event)) apply(event);
    }

    void connect(Signal &signal) const { entt::sink{signal}.connect<&Branching::hear>(*this); }
};

// Each combination of terms is its own function, as it would be if written by hand.
struct Specialised : EnttRule {
    template <bool Tagged, bool With, bool Without> void hear(EnttEvent &event) const {
        if (Tagged && !(event.tags & tag)) return;
        if (!source->contains(event.source) || !target->contains(event.target)) return;
        if (With && !with->contains(event.target)) return;
        if (Without && without->contains(event.target)) return;
        apply(event);
    }

    template <bool... Known> void connect(Signal &signal) const {
        if constexpr (sizeof...(Known) == 3) {
            entt::sink{signal}.template connect<&Specialised::hear<Known...>>(*this);
        } else {
            const bool asked[] = {tag != 0, with != nullptr, without != nullptr};
            if (asked[sizeof...(Known)]) connect<Known..., true>(signal);
            else connect<Known..., false>(signal);
        }
    }
};

template <class Listener> class Signals {
  public:
    explicit Signals(const Workload &w) : world(w), signals(size_t(w.shape.kinds)) {
        listeners.reserve(size_t(w.shape.listeners));
        world.for_rules([&](int kind, const EnttRule &rule) {
            listeners.push_back({rule});
            listeners.back().connect(signals[size_t(kind)]);
        });
    }

    uint32_t fire(const Shot &shot, size_t) const {
        EnttEvent event = world.event_of(shot);
        signals[size_t(shot.kind)].publish(event);
        return event.amount;
    }

  private:
    EnttWorld world;
    std::vector<Listener> listeners;
    std::vector<Signal> signals;
};

} // namespace

std::vector<Contender> entt_dispatch(const SharedWorkload &workload) {
    return {peer_contender<Signals<Branching>>("entt", workload, "branching"),
            peer_contender<Signals<Specialised>>("entt", workload, "specialised")};
}

} // namespace bench
