// EnTT's reactive storage, which learns of a write only if it goes through `patch`.
#include "bench/changes/changes.h"

#include <entt/entity/mixin.hpp>
#include <entt/entity/registry.hpp>

namespace bench {

Contender entt_changes(const ChangeCase &about) {
    auto make = [=]<class T>(T) -> Round {
        auto registry = std::make_shared<entt::registry>();
        std::vector<entt::entity> entities(about.rows), written;
        registry->create(entities.begin(), entities.end());
        for (uint32_t row = 0; row < about.rows; row++)
            registry->emplace<T>(entities[row], T{{row << 10}});
        for (uint32_t row : about.written) written.push_back(entities[row]);
        auto *changed = &registry->storage<entt::reactive>();
        changed->on_update<T>();
        return [registry, changed, written, passes = passes_for(about)](Meter &) {
            auto &values = registry->storage<T>();
            uint64_t sum = 0;
            for (size_t pass = 0; pass < passes; pass++) {
                for (entt::entity entity : written)
                    values.patch(entity, [](T &value) { value.words[0] ^= 1; });
                for (entt::entity entity : *changed) sum += values.get(entity).words[0] >> 10;
                changed->clear();
            }
            return sum;
        };
    };
    return {"entt", [=] { return with_stats(about, make); }};
}

} // namespace bench
