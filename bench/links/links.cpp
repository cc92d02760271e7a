// Suite `links`: paths in patterns, bound listeners and hierarchies.
#include "bench/links/links.h"

#include "bench/dispatch/dispatch.h"

#include <algorithm>
#include <random>

namespace bench {
namespace {

constexpr int bound_listeners = 100'000;

// Events aim at a child of each entity, and the rules ask about the target's parent.
void listen_through_parents(DispatchWorld &dispatch) {
    for (evecs_id entity : dispatch.entities)
        dispatch.targets.push_back(spawn_child(dispatch.world.get(), entity));
    listen_to_rules(dispatch.world.get(), dispatch.workload.get(), "target.parent");
}

// Each of these would spoil the checksum if it ran.
void listen_with_bystanders(DispatchWorld &dispatch) {
    listen_in_host(dispatch);
    evecs_world *world = dispatch.world.get();
    for (int i = 0; i < bound_listeners; i++) {
        std::string kind = "Kind" + std::to_string(i % dispatch.workload->shape.kinds);
        listen(world, {.match = kind.c_str(),
                       .run = [](evecs_ctx *ctx) { ++*evecs_field(ctx, uint32_t, 0); },
                       .entity = evecs_spawn(world)});
    }
}

void run_modpack(Runner &runner, const char *name, void (*prepare)(DispatchWorld &),
                 double at_most) {
    run_beside_plain(runner, name, modpack, at_most, [=](const SharedWorkload &workload) {
        return dispatch_contender("evecs", workload, prepare);
    });
}

constexpr DispatchCase unbound{"unbound", {1, 1, 1, 100, true}};

// Each entity has the one rule for itself, under its own number, so the checksum tells whose ran.
Contender bound_to_each(const SharedWorkload &workload) {
    Contender contender = dispatch_contender("evecs", workload, [](DispatchWorld &dispatch) {
        Pattern pattern = rule_pattern(dispatch.workload->rules, "target");
        for (int i = 0; i < dispatch.workload->shape.entities; i++) {
            evecs_listener_desc desc = rule_listener(pattern.text, i);
            desc.entity = dispatch.entities[size_t(i)];
            listen(dispatch.world.get(), desc);
        }
    });
    contender.checksum = right_checksum(*workload, EVENTS, [](const Workload &w, size_t shot) {
        return right_amount(w, shot) + uint32_t(w.shots[shot].target);
    });
    return contender;
}

void weigh_children(evecs_ctx *ctx) {
    const Offset *offsets = evecs_field(ctx, Offset, 0);
    const Place parent = *evecs_field(ctx, Place, 1);
    uint64_t sum = 0;
    for (size_t i = 0; i < ctx->count; i++) sum += weigh(parent, offsets[i]);
    *static_cast<uint64_t *>(ctx->user) += sum;
}

Round set_up_families(const Births &births) {
    World world = new_world();
    evecs_id place = EVECS_COMPONENT(world.get(), Place);
    evecs_id offset = EVECS_COMPONENT(world.get(), Offset);
    std::vector<evecs_id> parents;
    for (uint32_t i = 0; i < families; i++) {
        Place at{i, 1};
        evecs_value value{place, &at};
        parents.push_back(evecs_spawn_with(world.get(), &value, 1));
    }
    for (uint32_t i = 0; i < births.size(); i++) {
        Offset by{i, 2};
        evecs_value values[] = {{offset, &by}, {EVECS_PARENT, &parents[births[i]]}};
        evecs_spawn_with(world.get(), values, 2);
    }
    evecs_query *query = new_query(world.get(), {.match = "Offset, parent.Place"});
    return [world, query](Meter &meter) {
        uint64_t sum = 0;
        meter.time([&] { evecs_query_each(query, weigh_children, &sum); });
        return sum;
    };
}

// Children are spawned family by family, or else in a random order.
void run_families(Runner &runner, const char *name, bool shuffled) {
    Births births(families * children_per_family);
    for (uint32_t i = 0; i < births.size(); i++) births[i] = i / children_per_family;
    if (shuffled) std::shuffle(births.begin(), births.end(), std::mt19937_64(runner.options.seed));
    Case job{.name = name,
             .operations = births.size(),
             .contenders = {{"evecs", [&] { return set_up_families(births); }}},
             .bounds = {{"entt", "evecs", 1}},
             .checksum = 0};
    for (uint32_t i = 0; i < births.size(); i++) *job.checksum += weigh({births[i], 1}, {i, 2});
    if constexpr (WITH_ENTT) job.contenders.push_back(entt_families(births));
    runner.run(job);
}

// Despawns the root of a tree in which each entity has `width` children.
void run_despawn(Runner &runner, const char *name, size_t width) {
    runner.run(growth_case(name, 100'000, [=](size_t size) -> Round {
        return [=, world = new_world()](Meter &meter) {
            std::vector<evecs_id> tree{evecs_spawn(world.get())};
            for (size_t i = 1; i < size; i++)
                tree.push_back(spawn_child(world.get(), tree[(i - 1) / width]));
            size_t before = evecs_stats_of(world.get()).entities;
            meter.time([&] { evecs_despawn(world.get(), tree[0]); });
            return before - evecs_stats_of(world.get()).entities;
        };
    }));
}

void run(Runner &runner) {
    run_modpack(runner, "parent-terms", listen_through_parents, 1.5);
    run_modpack(runner, "bound-listeners", listen_with_bystanders, 1.25);
    run_beside_plain(runner, "bound-target", unbound, 2.5, bound_to_each);
    run_families(runner, "families", false);
    run_families(runner, "families-shuffled", true);
    run_despawn(runner, "despawn-deep", 1);
    run_despawn(runner, "despawn-bushy", 4);
    run_despawn(runner, "despawn-wide", SIZE_MAX);
}

const Suite suite{"links", run};

} // namespace
} // namespace bench
