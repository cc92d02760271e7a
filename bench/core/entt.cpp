// `entt` goes through the registry; `entt-storages` looks its storages up beforehand.
#include "bench/core/core.h"

#include <entt/entity/registry.hpp>

namespace bench {
namespace {

class RegistryStore {
  public:
    using Id = entt::entity;

    Id spawn(Position at, Velocity speed) {
        Id id = registry.create();
        registry.emplace<Position>(id, at);
        registry.emplace<Velocity>(id, speed);
        return id;
    }

    void spawn_bulk(std::vector<Position> &at, std::vector<Velocity> &speed, std::vector<Id> &ids) {
        registry.create(ids.begin(), ids.end());
        registry.insert<Position>(ids.begin(), ids.end(), at.begin());
        registry.insert<Velocity>(ids.begin(), ids.end(), speed.begin());
    }

    void iterate() {
        registry.view<Position, const Velocity>().each(
            [](Position &at, const Velocity &speed) { move(at, speed); });
    }

    const Position &get(Id id) { return registry.get<Position>(id); }
    void add(Id id, Health value) { registry.emplace<Health>(id, value); }
    void remove(Id id) { registry.erase<Health>(id); }
    void despawn(Id id) { registry.destroy(id); }

    uint64_t weigh_positions() {
        uint64_t sum = 0;
        for (const Position &at : registry.storage<Position>()) sum += weigh(at);
        return sum;
    }

    uint64_t count_healthy() { return registry.view<Health>().size(); }

  protected:
    entt::registry registry;
};

class StorageStore : public RegistryStore {
  public:
    Id spawn(Position at, Velocity speed) {
        Id id = registry.create();
        positions.emplace(id, at);
        velocities.emplace(id, speed);
        return id;
    }

    const Position &get(Id id) { return positions.get(id); }
    void add(Id id, Health value) { healths.emplace(id, value); }
    void remove(Id id) { healths.erase(id); }

  private:
    entt::storage_for_t<Position> &positions = registry.storage<Position>();
    entt::storage_for_t<Velocity> &velocities = registry.storage<Velocity>();
    entt::storage_for_t<Health> &healths = registry.storage<Health>();
};

} // namespace

std::vector<Contender> entt_core(CoreCase about) {
    std::vector<Contender> peers{core_contender<RegistryStore>("entt", about)};
    if (about.operation == Operation::spawn || about.operation == Operation::get ||
        about.operation == Operation::add_remove)
        peers.push_back(core_contender<StorageStore>("entt-storages", about));
    return peers;
}

} // namespace bench
