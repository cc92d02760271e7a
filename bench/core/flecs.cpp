// flecs through its C interface, with a cached query and entities made in their final table.
#include "bench/core/core.h"

#include <flecs.h>

namespace bench {
namespace {

class FlecsStore {
  public:
    using Id = ecs_entity_t;

    FlecsStore() {
        ecs_query_desc_t desc{};
        desc.terms[0].id = position;
        desc.terms[1].id = velocity;
        desc.terms[1].inout = EcsIn;
        desc.cache_kind = EcsQueryCacheAuto;
        moving = ecs_query_init(world, &desc);
    }

    Id spawn(Position at, Velocity speed) {
        Id id = ecs_new_w_table(world, table);
        *static_cast<Position *>(ecs_get_mut_id(world, id, position)) = at;
        *static_cast<Velocity *>(ecs_get_mut_id(world, id, velocity)) = speed;
        return id;
    }

    void spawn_bulk(std::vector<Position> &at, std::vector<Velocity> &speed, std::vector<Id> &ids) {
        void *data[] = {at.data(), speed.data()};
        ecs_bulk_desc_t desc{
            .count = int32_t(ids.size()), .ids = {position, velocity}, .data = data};
        std::copy_n(ecs_bulk_init(world, &desc), ids.size(), ids.begin());
    }

    void iterate() {
        for (ecs_iter_t it = ecs_query_iter(world, moving); ecs_query_next(&it);) {
            Position *at = ecs_field(&it, Position, 0);
            const Velocity *speed = ecs_field(&it, Velocity, 1);
            for (int32_t i = 0; i < it.count; i++) move(at[i], speed[i]);
        }
    }

    const Position &get(Id id) {
        return *static_cast<const Position *>(ecs_get_id(world, id, position));
    }
    void add(Id id, Health value) { ecs_set_id(world, id, health, sizeof value, &value); }
    void remove(Id id) { ecs_remove_id(world, id, health); }
    void despawn(Id id) { ecs_delete(world, id); }

    uint64_t weigh_positions() {
        uint64_t sum = 0;
        for (ecs_iter_t it = ecs_query_iter(world, moving); ecs_query_next(&it);) {
            const Position *at = ecs_field(&it, Position, 0);
            for (int32_t i = 0; i < it.count; i++) sum += weigh(at[i]);
        }
        return sum;
    }

    uint64_t count_healthy() { return uint64_t(ecs_count_id(world, health)); }

  private:
    template <class T> Id declare() {
        ecs_component_desc_t desc{.type = {.size = sizeof(T), .alignment = alignof(T)}};
        return ecs_component_init(world, &desc);
    }

    std::shared_ptr<ecs_world_t> owner{ecs_mini(), ecs_fini};
    ecs_world_t *world = owner.get();
    Id position = declare<Position>(), velocity = declare<Velocity>(), health = declare<Health>();
    ecs_table_t *table =
        ecs_table_add_id(world, ecs_table_add_id(world, nullptr, position), velocity);
    ecs_query_t *moving;
};

} // namespace

Contender flecs_core(CoreCase about) { return core_contender<FlecsStore>("flecs", about); }

} // namespace bench
