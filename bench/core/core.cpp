// Suite `core`: what every ECS does, on entities with two components of two floats.
#include "bench/core/core.h"

namespace bench {
namespace {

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

    World world = new_world();
    evecs_id position = EVECS_COMPONENT(world.get(), Position);
    evecs_id velocity = EVECS_COMPONENT(world.get(), Velocity);
    evecs_id health = EVECS_COMPONENT(world.get(), Health);
    evecs_query *moving = new_query(world.get(), {.match = "Position, Velocity"});
};

struct Goal {
    const char *name;
    Operation operation;
    double entt_ratio[2]; // at each size
};

constexpr Goal goals[] = {
    {"spawn", Operation::spawn, {2, 2}},
    {"spawn-bulk", Operation::spawn_bulk, {4, 4}},
    {"iterate", Operation::iterate, {6, 6}},
    {"get", Operation::get, {1.5, 0.5}},
    {"add-remove", Operation::add_remove, {0.7, 0.7}},
    {"despawn", Operation::despawn, {3, 3}},
};

void run(Runner &runner) {
    for (const Goal &goal : goals) {
        for (bool large : {false, true}) {
            CoreCase about{goal.operation, large ? 1'000'000U : 1000U, runner.options.seed};
            Case job{.name = std::string(goal.name) + (large ? "-1m" : "-1k"),
                     .operations = about.operations(),
                     .contenders = {core_contender<EvecsStore>("evecs", about)},
                     .bounds = {{"entt", "evecs", goal.entt_ratio[large]}}};
            if constexpr (WITH_ENTT)
                for (const Contender &peer : entt_core(about)) job.contenders.push_back(peer);
            if constexpr (WITH_FLECS) job.contenders.push_back(flecs_core(about));
            runner.run(job);
        }
    }
}

const Suite suite{"core", run};

} // namespace
} // namespace bench
