// A workload's entities and rules in EnTT, on storages looked up beforehand.
#pragma once

#include "bench/dispatch/dispatch.h"

#include <entt/entity/registry.hpp>
#include <entt/signal/sigh.hpp>

namespace bench {

using Traits = entt::storage_for_t<uint32_t>;

struct EnttEvent {
    entt::entity source, target;
    uint32_t tags, amount;
};

struct EnttRule {
    bool matches(const EnttEvent &event) const {
        if ((event.tags & tag) != tag) return false;
        if (!source->contains(event.source) || !target->contains(event.target)) return false;
        if (with && !with->contains(event.target)) return false;
        return !without || !without->contains(event.target);
    }

    void apply(EnttEvent &event) const {
        event.amount += (source->get(event.source) ^ target->get(event.target)) + number;
    }

    const Traits *source, *target, *with, *without;
    uint32_t tag, number;
};

class EnttWorld {
  public:
    explicit EnttWorld(const Workload &from) : w(from) {
        for (int number = 0; number < w.shape.entities; number++) {
            entities.push_back(registry.create());
            for (int trait = 0; trait < TRAITS; trait++)
                if (has_trait(&w, number, trait))
                    traits(trait)->emplace(entities.back(), trait_value(number, trait));
        }
    }

    Traits *traits(int trait) {
        return trait == NONE ? nullptr : &registry.storage<uint32_t>(entt::id_type(trait));
    }

    entt::entity entity(int number) const { return entities[size_t(number)]; }

    EnttEvent event_of(const Shot &shot) const {
        return {entity(shot.source), entity(shot.target), bit_of(shot.tag), 0};
    }

    // Calls each(kind, rule) kind by kind, so that a signal's listeners can lie together, and
    // backwards within a kind, because a signal calls its latest listener first.
    template <class Each> void for_rules(Each each) {
        for (int kind = 0; kind < std::min(w.shape.kinds, w.shape.listeners); kind++) {
            int last = w.shape.listeners - 1 - (w.shape.listeners - 1 - kind) % w.shape.kinds;
            for (int i = last; i >= 0; i -= w.shape.kinds) {
                const Rule &rule = w.rules[i];
                each(kind, EnttRule{traits(rule.source), traits(rule.target), traits(rule.with),
                                    traits(rule.without), bit_of(rule.tag), uint32_t(i)});
            }
        }
    }

    entt::registry registry;

  private:
    const Workload &w;
    std::vector<entt::entity> entities;
};

} // namespace bench
