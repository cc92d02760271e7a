// The family query by hand: a group packs the children, and the parents' storage is at hand.
#include "bench/links/links.h"

#include <entt/entity/registry.hpp>

namespace bench {
namespace {

struct Parent {
    entt::entity entity;
};

} // namespace

Contender entt_families(const Births &births) {
    return {"entt", [&]() -> Round {
                auto registry = std::make_shared<entt::registry>();
                auto children = registry->group<Parent, Offset>();
                std::vector<entt::entity> parents(families);
                registry->create(parents.begin(), parents.end());
                for (uint32_t i = 0; i < families; i++) registry->emplace<Place>(parents[i], i, 1U);
                for (uint32_t i = 0; i < births.size(); i++) {
                    entt::entity child = registry->create();
                    registry->emplace<Offset>(child, i, 2U);
                    registry->emplace<Parent>(child, parents[births[i]]);
                }
                return [=](Meter &) {
                    const auto &places = registry->storage<Place>();
                    uint64_t sum = 0;
                    children.each([&](const Parent &parent, const Offset &offset) {
                        sum += weigh(places.get(parent.entity), offset);
                    });
                    return sum;
                };
            }};
}

} // namespace bench
