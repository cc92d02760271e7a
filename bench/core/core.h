// The core cases, written once over a Store: one library's way to do each operation.
#pragma once

#include "bench/harness/harness.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace bench {

struct Position {
    float x, y;
};
struct Velocity {
    float x, y;
};
struct Health {
    uint32_t points;
};

// Small whole numbers, so that every order of additions gives the same sum.
inline Position position_of(size_t number) { return {float(number % 1024), 1}; }
inline Velocity velocity_of(size_t number) { return {1, float(number % 8)}; }
inline void move(Position &position, const Velocity &velocity) {
    position.x += velocity.x;
    position.y += velocity.y;
}
inline uint64_t weigh(const Position &position) { return uint32_t(position.x + position.y); }

enum class Operation { spawn, spawn_bulk, iterate, get, add_remove, despawn };

struct CoreCase {
    Operation operation;
    size_t entities;
    uint64_t seed;

    // A small case repeats, so that each round is long enough to time.
    size_t repeats() const { return std::max<size_t>(1, 100'000 / entities); }
    size_t passes() const { return operation == Operation::iterate ? 10 : 1; }
    size_t operations() const {
        return entities * repeats() * passes() * (operation == Operation::add_remove ? 2 : 1);
    }
};

template <class Store> class CoreRound {
  public:
    explicit CoreRound(CoreCase from) : about(from), ids(from.entities), order(from.entities) {
        for (size_t i = 0; i < about.entities; i++) {
            positions.push_back(position_of(i));
            velocities.push_back(velocity_of(i));
        }
        std::iota(order.begin(), order.end(), 0);
        std::shuffle(order.begin(), order.end(), std::mt19937_64(about.seed));
        spawn();
        despawn();
    }

    // Fills the world, does the operation and empties the world, timing the operation alone.
    uint64_t play(Meter &meter) {
        uint64_t sum = 0;
        switch (about.operation) {
        case Operation::spawn: meter.time([&] { spawn(); }); break;
        case Operation::spawn_bulk:
            meter.time([&] { store.spawn_bulk(positions, velocities, ids); });
            break;
        case Operation::iterate:
            spawn();
            meter.time([&] {
                for (size_t pass = about.passes(); pass > 0; pass--) store.iterate();
            });
            break;
        case Operation::get: sum = get(meter); break;
        case Operation::add_remove: sum = add_remove(meter); break;
        case Operation::despawn: spawn(); break;
        }
        sum += store.weigh_positions();
        if (about.operation == Operation::despawn) meter.time([&] { despawn(); });
        else despawn();
        return sum + store.weigh_positions();
    }

  private:
    using Id = typename Store::Id;

    void spawn() {
        for (size_t i = 0; i < ids.size(); i++) ids[i] = store.spawn(positions[i], velocities[i]);
    }

    void despawn() {
        for (Id id : ids) store.despawn(id);
    }

    uint64_t get(Meter &meter) {
        spawn();
        std::vector<Id> shuffled(ids.size());
        for (size_t i = 0; i < ids.size(); i++) shuffled[i] = ids[order[i]];
        uint64_t result = 0;
        meter.time([&] {
            uint64_t sum = 0;
            for (Id id : shuffled) sum += weigh(store.get(id));
            result = sum;
        });
        return result;
    }

    uint64_t add_remove(Meter &meter) {
        spawn();
        meter.time([&] {
            for (Id id : ids) store.add(id, Health{100});
        });
        uint64_t sum = store.count_healthy();
        meter.time([&] {
            for (Id id : ids) store.remove(id);
        });
        return sum + store.count_healthy();
    }

    CoreCase about;
    Store store;
    std::vector<Id> ids;
    std::vector<size_t> order;
    std::vector<Position> positions;
    std::vector<Velocity> velocities;
};

template <class Store> Contender core_contender(const char *name, CoreCase about) {
    return {name, [=]() -> Round {
                return [=, round = std::make_shared<CoreRound<Store>>(about)](Meter &meter) {
                    uint64_t sum = 0;
                    for (size_t i = about.repeats(); i > 0; i--) sum += round->play(meter);
                    return sum;
                };
            }};
}

// These need WITH_ENTT and WITH_FLECS.
std::vector<Contender> entt_core(CoreCase about);
Contender flecs_core(CoreCase about);

} // namespace bench
