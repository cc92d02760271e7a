// Suite `lifecycle`: a listener for lifecycle events should cost only what it concerns.
#include "bench/core/evecs.h"

#include <utility>

namespace bench {
namespace {

constexpr size_t entities = 1000, passes = 100;

constexpr char added[] = "Added(Player)", spawned[] = "Spawned, target.Player",
               despawning[] = "Despawning, target.Player";

// The core's world, and a listener that concerns none of its entities.
template <const char *pattern> class ListeningStore : public EvecsStore {
  public:
    ListeningStore() { listen(world.get(), {.match = pattern, .run = count_rows, .user = &heard}); }

    // Spoils the checksum unless the listener hears of one passing player and of nothing else.
    uint64_t weigh_positions() {
        evecs_despawn(world.get(), evecs_spawn_with(world.get(), &player, 1));
        return EvecsStore::weigh_positions() + std::exchange(heard, 0) - 1;
    }

  private:
    evecs_value player{declare(world.get(), "Player", "number: u32")};
    uint64_t heard = 0;
};

void run_beside_listeners(Runner &runner, const char *name, Operation operation) {
    CoreCase about{operation, entities, runner.options.seed};
    Case job{.name = name,
             .operations = about.operations(),
             .contenders = {core_contender<EvecsStore>("none", about),
                            core_contender<ListeningStore<added>>("added", about),
                            core_contender<ListeningStore<spawned>>("spawned", about),
                            core_contender<ListeningStore<despawning>>("despawning", about)}};
    for (size_t i = 1; i < job.contenders.size(); i++)
        job.bounds.push_back({job.contenders[i].name, "none", 0, 1.15});
    runner.run(job);
}

void sum_points(evecs_ctx *ctx) {
    *static_cast<uint64_t *>(ctx->user) += evecs_field(ctx, Health, 1)->points;
}

// The listener sums each new value, which either the engine or the setter announces.
template <bool by_hand> Round set_up_sets() {
    World world = new_world();
    evecs_value health{EVECS_COMPONENT(world.get(), Health)};
    evecs_id healed = evecs_tag(world.get(), "Healed");
    std::vector<evecs_id> ids(entities);
    evecs_spawn_many(world.get(), ids.size(), &health, 1, ids.data());
    auto sum = std::make_shared<uint64_t>();
    listen(world.get(), {.match = by_hand ? "Healed, target.Health" : "Set(Health), target.Health",
                         .run = sum_points,
                         .user = sum.get()});
    return [=](Meter &) {
        Health value{0};
        for (size_t pass = 0; pass < passes; pass++) {
            for (evecs_id id : ids) {
                value.points++;
                evecs_set(world.get(), id, health.component, &value);
                if (by_hand) fire(world.get(), {.target = id, .with = {{healed}}});
            }
        }
        return std::exchange(*sum, 0);
    };
}

void run(Runner &runner) {
    run_beside_listeners(runner, "spawn", Operation::spawn);
    run_beside_listeners(runner, "spawn-bulk", Operation::spawn_bulk);
    run_beside_listeners(runner, "despawn", Operation::despawn);
    constexpr size_t sets = entities * passes;
    runner.run({.name = "set",
                .operations = sets,
                .contenders = {{"set-and-fire", set_up_sets<true>}, {"evecs", set_up_sets<false>}},
                .bounds = {{"evecs", "set-and-fire", 0, 1.5}},
                .checksum = sets * (sets + 1) / 2});
}

const Suite suite{"lifecycle", run};

} // namespace
} // namespace bench
