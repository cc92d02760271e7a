// The core operations in evecs.
#pragma once

#include "bench/core/core.h"

namespace bench {

class EvecsStore {
  public:
    using Id = evecs_id;

    Id spawn(Position at, Velocity speed) {
        evecs_value values[] = {{position, &at}, {velocity, &speed}};
        return evecs_spawn_with(world.get(), values, 2);
    }

    void spawn_bulk(std::vector<Position> &at, std::vector<Velocity> &speed, std::vector<Id> &ids) {
        evecs_value values[] = {{position, at.data()}, {velocity, speed.data()}};
        evecs_spawn_many(world.get(), ids.size(), values, 2, ids.data());
    }

    void iterate() { evecs_query_each(moving, move_all, nullptr); }
    const Position &get(Id id) {
        return *static_cast<Position *>(evecs_get(world.get(), id, position));
    }
    void add(Id id, Health value) { evecs_set(world.get(), id, health, &value); }
    void remove(Id id) { evecs_remove(world.get(), id, health); }
    void despawn(Id id) { evecs_despawn(world.get(), id); }

    uint64_t weigh_positions() {
        uint64_t sum = 0;
        evecs_query_each(moving, weigh_all, &sum);
        return sum;
    }

    uint64_t count_healthy() { return count_matches(world.get(), "Health"); }

  protected:
    World world = new_world();

  private:
    static void move_all(evecs_ctx *ctx) {
        Position *at = evecs_field(ctx, Position, 0);
        const Velocity *speed = evecs_field(ctx, Velocity, 1);
        for (size_t i = 0; i < ctx->count; i++) move(at[i], speed[i]);
    }

    static void weigh_all(evecs_ctx *ctx) {
        const Position *at = evecs_field(ctx, Position, 0);
        for (size_t i = 0; i < ctx->count; i++) *static_cast<uint64_t *>(ctx->user) += weigh(at[i]);
    }

    evecs_id position = EVECS_COMPONENT(world.get(), Position);
    evecs_id velocity = EVECS_COMPONENT(world.get(), Velocity);
    evecs_id health = EVECS_COMPONENT(world.get(), Health);
    evecs_query *moving = new_query(world.get(), {.match = "Position, Velocity"});
};

} // namespace bench
