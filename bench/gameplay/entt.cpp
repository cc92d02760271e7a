// One signal per kind, which stops at a cancel. Tags are bits of the event, statuses are storages.
#include "bench/dispatch/entt.h"
#include "bench/gameplay/gameplay.h"

namespace bench {
namespace {

struct Status {};
using Statuses = entt::storage_for_t<Status>;

struct Event : EnttEvent {
    entt::entity weapon = entt::null;
    bool nested = false;
};

// A listener returns whether it cancels.
using Signal = entt::sigh<bool(Event &)>;

uint32_t publish(const Signal &signal, Event event) {
    bool cancelled = false;
    signal.collect([&](bool cancels) { return cancelled = cancels; }, event);
    return cancelled ? 0 : event.amount;
}

struct Listener {
    template <Act act> bool hear(Event &event) const {
        if (!rule.matches(event)) return false;
        if (status && !status->contains(event.target)) return false;
        if (weapon && (event.weapon == entt::null || !weapon->contains(event.weapon))) return false;
        rule.apply(event);
        if (act == Act::tag) event.tags |= added_tag;
        if (act == Act::status && !toggled->remove(event.target)) toggled->emplace(event.target);
        if (act == Act::nest && !event.nested)
            event.amount += publish(*next, {{event.target, event.source}, entt::null, true});
        return act == Act::cancel;
    }

    EnttRule rule;
    const Statuses *status;
    const Traits *weapon;
    union {
        uint32_t added_tag;
        Statuses *toggled;
        const Signal *next;
    };
};

class EnttGame {
  public:
    explicit EnttGame(const Gameplay &gameplay)
        : world(*gameplay.workload), signals(size_t(gameplay.workload->shape.kinds)) {
        listeners.reserve(gameplay.deeds.size());
        world.for_rules([&](int kind, const EnttRule &rule) { connect(gameplay, kind, rule); });
    }

    uint32_t fire(const Shot &shot, int weapon) const {
        Event event{world.event_of(shot)};
        if (weapon != NONE) event.weapon = world.entity(weapon);
        return publish(signals[size_t(shot.kind)], event);
    }

    uint64_t query() {
        uint64_t sum = 0;
        entt::basic_view{*world.traits(0), *holders(0)}.each([&](uint32_t value) { sum += value; });
        return sum;
    }

    void clear_statuses() {
        for (int status = 0; status < statuses; status++) holders(status)->clear();
    }

  private:
    Statuses *holders(int status) {
        if (status == NONE) return nullptr;
        return &world.registry.storage<Status>(entt::id_type(TRAITS + status));
    }

    void connect(const Gameplay &gameplay, int kind, const EnttRule &rule) {
        const Deed &deed = gameplay.deeds[rule.number];
        listeners.push_back({rule, holders(deed.status), world.traits(deed.weapon)});
        Listener &listener = listeners.back();
        entt::sink sink{signals[size_t(kind)]};
        switch (deed.act) {
        case Act::nothing: sink.connect<&Listener::hear<Act::nothing>>(listener); break;
        case Act::cancel: sink.connect<&Listener::hear<Act::cancel>>(listener); break;
        case Act::tag:
            listener.added_tag = bit_of(deed.which);
            sink.connect<&Listener::hear<Act::tag>>(listener);
            break;
        case Act::status:
            listener.toggled = holders(deed.which);
            sink.connect<&Listener::hear<Act::status>>(listener);
            break;
        case Act::nest:
            listener.next = &signals[size_t(gameplay.kind_after(kind))];
            sink.connect<&Listener::hear<Act::nest>>(listener);
            break;
        }
    }

    EnttWorld world;
    std::vector<Signal> signals;
    std::vector<Listener> listeners;
};

} // namespace

Contender entt_gameplay(const Gameplay &gameplay) {
    return game_contender<EnttGame>("entt", gameplay);
}

} // namespace bench
