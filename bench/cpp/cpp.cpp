// Suite `cpp`: the same listeners, systems and calls through <evecs.hpp> and through the C API.
#include "bench/harness/harness.h"

#include <evecs.hpp>

namespace bench {
namespace {

struct Damage {
    uint32_t amount;
};
struct Shield {
    uint32_t rating;
};
struct Position {
    uint32_t x, y;
};
struct Velocity {
    uint32_t x, y;
};
struct Wind {
    uint32_t speed;
};
struct Dead {};

constexpr size_t fires = 100'000, rows = 10'000, ticks = 100, targets = 64;

struct Arena {
    Arena() {
        world.component<Shield>("Shield");
        world.component<Position>("Position");
        world.component<Velocity>("Velocity");
        world.component<Wind>("Wind");
        world.component<Dead>("Dead");
    }

    World owner = new_world();
    evecs::WorldRef world{owner.get()};
    evecs_id damage = world.component<Damage>("Damage");
    std::vector<evecs::Entity> entities;
};

template <size_t shield> void soak(evecs_ctx *ctx) {
    evecs_field(ctx, Damage, 0)->amount += evecs_field(ctx, Shield, shield)->rating;
}

// `gap` terms that have no parameter lie between the two that have one.
template <size_t gap> Round set_up_fires(bool cpp, int listeners) {
    auto arena = std::make_shared<Arena>();
    std::string pattern = "Damage";
    for (size_t i = 0; i < gap; i++) pattern += ", !target.Dead";
    const char *match = pattern.append(", target.Shield").c_str();
    for (int i = 0; i < listeners; i++) {
        if (cpp)
            arena->world.listen(nullptr, match, [](Damage &hit, const Shield &shield) {
                hit.amount += shield.rating;
            });
        else listen(arena->world, {.match = match, .run = soak<1 + gap>});
    }
    for (uint32_t i = 0; i < targets; i++) arena->entities.push_back(arena->world.spawn(Shield{i}));
    if (cpp)
        return [arena](Meter &) {
            evecs::WorldRef world = arena->world;
            const evecs::Entity *all = arena->entities.data();
            uint64_t sum = 0;
            for (size_t i = 0; i < fires; i++) {
                Damage hit{1};
                world.fire(hit, evecs::Target{all[i % targets]});
                sum += hit.amount;
            }
            return sum;
        };
    return [arena](Meter &) {
        evecs_world *world = arena->world;
        const evecs::Entity *all = arena->entities.data();
        uint64_t sum = 0;
        for (size_t i = 0; i < fires; i++) {
            Damage hit{1};
            fire(world, {.target = all[i % targets], .with = {{arena->damage, &hit}}});
            sum += hit.amount;
        }
        return sum;
    };
}

void move(evecs_ctx *ctx) {
    Position *at = evecs_field(ctx, Position, 0);
    const Velocity *step = evecs_field(ctx, Velocity, 1);
    for (size_t i = 0; i < ctx->count; i++) at[i].x += step[i].x, at[i].y += step[i].y;
}

void blow(evecs_ctx *ctx) {
    Position *at = evecs_field(ctx, Position, 0);
    const Wind *wind = evecs_field(ctx, Wind, 1);
    for (size_t i = 0; i < ctx->count; i++) at[i].x += wind->speed;
}

void move_some(evecs_ctx *ctx) {
    Position *at = evecs_field(ctx, Position, 0);
    const Velocity *step = evecs_field(ctx, Velocity, 2);
    for (size_t i = 0; i < ctx->count; i++) at[i].x += step ? step[i].x : 1;
}

// The rows are spread over `tables`.
template <class Lambda>
Round set_up_system(bool cpp, size_t tables, const char *match, evecs_callback *run,
                    Lambda lambda) {
    auto arena = std::make_shared<Arena>();
    evecs::WorldRef world = arena->world;
    world.own().set(Wind{3});
    for (uint32_t i = 0; i < rows; i++)
        evecs_add(world, world.spawn(Position{}, Velocity{i, 1}),
                  evecs_tag(world, ("Tag" + std::to_string(i % tables)).c_str()));
    if (cpp) world.system(nullptr, match, lambda);
    else add_system(world, {.match = match, .run = run});
    return [arena](Meter &meter) {
        meter.time([&] { arena->world.step(ticks); });
        uint64_t sum = 0;
        arena->world.each("Position", [&](Position &at) { sum += at.x + at.y, at = {}; });
        return sum;
    };
}

void compare(Runner &runner, const char *name, size_t operations,
             const std::function<Round(bool)> &set_up) {
    runner.run({.name = name,
                .operations = operations,
                .contenders = {{"cpp", [=] { return set_up(true); }},
                               {"c", [=] { return set_up(false); }}},
                .bounds = {{.top = "cpp", .bottom = "c", .at_most = 1.05, .hoped_for = 1}}});
}

void run(Runner &runner) {
    compare(runner, "listener", fires, [](bool cpp) { return set_up_fires<0>(cpp, 1); });
    compare(runner, "listeners", fires, [](bool cpp) { return set_up_fires<0>(cpp, 16); });
    compare(runner, "listeners-gap", fires, [](bool cpp) { return set_up_fires<1>(cpp, 16); });
    compare(runner, "listeners-long-gap", fires, [](bool cpp) { return set_up_fires<4>(cpp, 16); });

    auto moving = [](Position &at, const Velocity &step) { at.x += step.x, at.y += step.y; };
    compare(runner, "system", rows * ticks,
            [=](bool cpp) { return set_up_system(cpp, 1, "Position, Velocity", move, moving); });
    compare(runner, "system-small-tables", rows * ticks, [=](bool cpp) {
        return set_up_system(cpp, rows / 10, "Position, Velocity", move, moving);
    });
    compare(runner, "system-shared", rows * ticks, [](bool cpp) {
        return set_up_system(cpp, 1, "Position, world.Wind", blow,
                             [](Position &at, const Wind &wind) { at.x += wind.speed; });
    });
    compare(runner, "system-optional", rows * ticks, [](bool cpp) {
        return set_up_system(
            cpp, 1, "Position, !Dead, ?Velocity", move_some,
            [](Position &at, const Velocity *step) { at.x += step ? step->x : 1; });
    });
}

const Suite suite{"cpp", run};

} // namespace
} // namespace bench
