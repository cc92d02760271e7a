// Suite `values`: value terms, requests and originals, beside doing the same by hand.
#include "bench/values/commands.h"

#include <random>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace bench {
namespace {

constexpr size_t rows = 1'000'000;

Round set_up_commands(size_t count, uint64_t seed, bool request) {
    World world = new_world();
    auto all = std::make_shared<Commands>(count, seed);
    evecs_component_desc desc{.name = "Command", .declaration = "name: string", .request = request};
    evecs_id command = evecs_component(world.get(), &desc), player = evecs_spawn(world.get());
    for (const std::string &name : all->names)
        listen(world.get(), {.match = ("Command(name = '" + name + "')").c_str(),
                             .run = count_rows,
                             .user = &all->handled,
                             .stage = EVECS_EFFECT});
    return [=](Meter &) {
        for (const char *name : all->typed) {
            Command typed{name};
            fire(world.get(), {.source = player, .with = {{command, &typed}}});
        }
        return std::exchange(all->handled, 0);
    };
}

Round set_up_hash_map(size_t count, uint64_t seed) {
    using Handler = std::function<void(const Command &)>;
    auto all = std::make_shared<Commands>(count, seed);
    auto handlers = std::make_shared<std::unordered_map<std::string_view, Handler>>();
    for (const std::string &name : all->names)
        (*handlers)[name] = [handled = &all->handled](const Command &) { ++*handled; };
    return [=](Meter &) {
        for (const char *name : all->typed)
            if (auto found = handlers->find(name); found != handlers->end()) found->second({name});
        return std::exchange(all->handled, 0);
    };
}

void run_commands(Runner &runner) {
    uint64_t seed = runner.options.seed;
    runner.run({.name = "commands",
                .operations = fires,
                .contenders = {{"among-10", [=] { return set_up_commands(10, seed, false); }},
                               {"among-1000", [=] { return set_up_commands(1000, seed, false); }},
                               {"as-request", [=] { return set_up_commands(1000, seed, true); }},
                               {"hash-map-10", [=] { return set_up_hash_map(10, seed); }},
                               {"hash-map-1000", [=] { return set_up_hash_map(1000, seed); }}},
                .bounds = {{"among-1000", "among-10", 0, 1.3}},
                .checksum = fires});
}

enum { LOW = 10 };

void count_low(evecs_ctx *ctx) {
    *static_cast<uint64_t *>(ctx->user) += *evecs_field(ctx, int32_t, 1) < LOW;
}

// Four listeners hear of each hit, and want the targets that are low.
Round set_up_hits(const char *match, evecs_callback *run, bool request, uint64_t seed) {
    World world = new_world();
    evecs_component_desc desc{.name = "Damage", .declaration = "amount: i32", .request = request};
    evecs_id damage = evecs_component(world.get(), &desc),
             health = declare(world.get(), "Health", "points: i32");
    std::vector<evecs_id> targets;
    std::mt19937_64 random(seed);
    for (size_t i = 0; i < 1000; i++) {
        auto points = int32_t(random() % 100);
        evecs_value value{health, &points};
        targets.push_back(evecs_spawn_with(world.get(), &value, 1));
    }
    auto count = std::make_shared<uint64_t>();
    for (int i = 0; i < 4; i++)
        listen(world.get(), {.match = match,
                             .run = run,
                             .user = count.get(),
                             .stage = i < 3 ? EVECS_EDIT : EVECS_EFFECT});
    return [=](Meter &) {
        for (size_t i = 0; i < fires; i++) {
            int32_t amount = 1;
            fire(world.get(), {.target = targets[i % targets.size()], .with = {{damage, &amount}}});
        }
        return std::exchange(*count, 0);
    };
}

void run_hits(Runner &runner) {
    auto hits = [&](const char *match, evecs_callback *run, bool request = false) {
        return [=, seed = runner.options.seed] { return set_up_hits(match, run, request, seed); };
    };
    runner.run(
        {.name = "listeners",
         .operations = fires,
         .contenders = {{"test-by-hand", hits("Damage, target.Health", count_low)},
                        {"value-term", hits("Damage, target.Health(points < 10)", count_rows)},
                        {"original", hits("Original(Damage), target.Health", count_low)},
                        {"request", hits("Damage, target.Health", count_low, true)}}});
}

void count_low_rows(evecs_ctx *ctx) {
    const int32_t *points = evecs_field(ctx, int32_t, 0);
    for (size_t i = 0; i < ctx->count; i++)
        if (points[i] < LOW) *static_cast<uint64_t *>(ctx->user) += ctx->entities[i] & 0xff;
}

void count_all_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        *static_cast<uint64_t *>(ctx->user) += ctx->entities[i] & 0xff;
}

// One row in a hundred is low.
Round set_up_rows(const char *match, evecs_callback *run, uint64_t seed) {
    World world = new_world();
    std::vector<int32_t> points(rows);
    std::mt19937_64 random(seed);
    for (int32_t &each : points) each = int32_t(random() % 1000);
    evecs_value health{declare(world.get(), "Health", "points: i32"), points.data()};
    evecs_spawn_many(world.get(), rows, &health, 1, nullptr);
    return [world, run, query = new_query(world.get(), {.match = match})](Meter &) {
        uint64_t sum = 0;
        evecs_query_each(query, run, &sum);
        return sum;
    };
}

void run(Runner &runner) {
    run_commands(runner);
    run_hits(runner);
    uint64_t seed = runner.options.seed;
    runner.run({.name = "query",
                .operations = rows,
                .contenders = {
                    {"test-by-hand", [=] { return set_up_rows("Health", count_low_rows, seed); }},
                    {"value-term",
                     [=] { return set_up_rows("Health(points < 10)", count_all_rows, seed); }},
                    {"beside-link",
                     [=] {
                         return set_up_rows("Health(points < 10), !world.Health", count_all_rows,
                                            seed);
                     }},
                }});
}

const Suite suite{"values", run};

} // namespace
} // namespace bench
