// Suite `traces`: what a traced fire costs, and what a live feed costs a large and busy game.
#include "bench/harness/harness.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <evecs/json.h>
#include <evecs/remote.h>
#include <thread>

namespace bench {
namespace {

int32_t &number(evecs_ctx *ctx, uint32_t term) { return *evecs_field(ctx, int32_t, term); }

// Entities of nine components, and three listeners that each change one member. A fourth, for the
// few hits of a sniper, cancels.
struct Arena {
    explicit Arena(size_t entities) : ids(entities) {
        const std::array<std::pair<const char *, const char *>, 9> kinds{{
            {"Position", "x: f32, y: f32, z: f32"},
            {"Velocity", "x: f32, y: f32, z: f32"},
            {"Facing", "yaw: f32, pitch: f32"},
            {"Health", "points: i32"},
            {"Armor", "rating: i32"},
            {"Strength", "bonus: i32"},
            {"Team", "side: u8"},
            {"Mana", "points: f32, most: f32"},
            {"Level", "number: u16, experience: u32"},
        }};
        std::vector<evecs_value> values;
        values.reserve(kinds.size());
        for (auto [name, members] : kinds)
            values.push_back({declare(world.get(), name, members), nullptr});
        evecs_spawn_many(world.get(), entities, values.data(), values.size(), ids.data());
        listen(world.get(), {.name = "boost",
                             .match = "Damage, source.Strength",
                             .run = [](evecs_ctx *ctx) { number(ctx, 0) += number(ctx, 1) + 5; }});
        listen(world.get(), {.name = "soak",
                             .match = "Damage, target.Armor",
                             .run = [](evecs_ctx *ctx) { number(ctx, 0) -= number(ctx, 1) + 2; }});
        listen(world.get(), {.name = "hurt",
                             .match = "Damage, target.Health",
                             .run = [](evecs_ctx *ctx) { number(ctx, 1) -= number(ctx, 0); },
                             .stage = EVECS_EFFECT});
        listen(world.get(), {.name = "truce", .match = "Snipe", .run = [](evecs_ctx *ctx) {
                                 evecs_cancel(ctx, "at peace");
                             }});
    }

    // Between two entities at random. Returns the damage, and one more for each listener.
    uint64_t strike(evecs_id type) {
        dice = dice * 6364136223846793005U + 1442695040888963407U;
        int32_t amount = 10;
        evecs_outcome outcome = fire(world.get(), {.source = ids[(dice >> 16) % ids.size()],
                                                   .target = ids[(dice >> 40) % ids.size()],
                                                   .with = {{type, &amount}}});
        return uint64_t(amount) + outcome.ran;
    }

    World world = new_world();
    evecs_id damage = declare(world.get(), "Damage", "amount: i32");
    evecs_id snipe = declare(world.get(), "Snipe", "amount: i32");
    std::vector<evecs_id> ids;
    uint64_t dice = 1;
};

constexpr uint64_t STRIKE = 13 + 3, SNIPE = 10 + 1;

void run_one_fire(Runner &runner) {
    constexpr size_t FIRES = 1000;
    auto watched_by = [](const char *name, evecs_observer_desc desc, uint64_t steps) {
        auto set_up = [=]() mutable -> Round {
            auto arena = std::make_shared<Arena>(100);
            auto seen = std::make_shared<uint64_t>();
            desc.user = seen.get();
            if (desc.trace) evecs_observe(arena->world.get(), &desc);
            return [=](Meter &) {
                *seen = 0;
                for (size_t i = 0; i < FIRES; i++) *seen += arena->strike(arena->damage);
                return *seen;
            };
        };
        return Contender{.name = name, .set_up = set_up, .checksum = FIRES * (STRIKE + steps)};
    };
    auto count = [](const evecs_trace *trace, void *steps) {
        *static_cast<uint64_t *>(steps) += trace->step_count;
    };
    auto none = [](const evecs_event *, evecs_id, void *) { return false; };
    runner.run({.name = "three-listeners",
                .operations = FIRES,
                .contenders = {watched_by("evecs", {.trace = count, .unworded = true}, 3),
                               watched_by("worded", {.trace = count}, 3),
                               watched_by("skipped", {.trace = count, .wants = none}, 0),
                               watched_by("untraced", {}, 0)},
                .bounds = {{"evecs", "untraced", 0, 150, 30}, {"skipped", "untraced", 0, 5}}});
}

std::string ask(evecs_remote *remote, const std::string &method, const std::string &params) {
    std::string message =
        R"({"jsonrpc":"2.0","id":1,"method":")" + method + R"(","params":{)" + params + "}}";
    std::unique_ptr<char, decltype(&evecs_free)> reply(
        evecs_remote_answer(remote, EVECS_JSON_RPC, message.data(), message.size()), evecs_free);
    return reply.get();
}

// What a feed costs each event that it has no room for.
void run_skipping(Runner &runner, const char *name, bool sending) {
    constexpr size_t EVENTS = 10'000;
    auto with_feed = [=](bool subscribed) {
        return [=]() -> Round {
            auto arena = std::make_shared<Arena>(100);
            evecs_world *world = arena->world.get();
            evecs_id died = declare(world, "Died", "who: entity");
            evecs_remote *remote = evecs_remote_start(world, nullptr);
            if (subscribed) ask(remote, "subscribe_traces", R"("capacity":1)");
            return [=](Meter &meter) {
                uint64_t done = 0;
                meter.time([&] {
                    for (size_t i = 0; i < EVENTS; i++)
                        done += sending ? !evecs_send(world, died, arena->ids.data())
                                        : arena->strike(arena->damage) == STRIKE;
                });
                evecs_step(world, 1);
                return done;
            };
        };
    };
    runner.run({.name = name,
                .operations = EVENTS,
                .contenders = {{"evecs", with_feed(true)}, {"unwatched", with_feed(false)}},
                .checksum = EVENTS});
}

constexpr size_t ENTITIES = 1'000'000, TICKS = 60, FIRES_A_TICK = 1667, TICKS_A_TAKE = 6;

// One second of a game in real time, with a client that takes ten times in it.
struct BusyGame {
    explicit BusyGame(const char *filters) {
        add_system(arena.world.get(), {.match = "Position, Velocity", .run = move});
        add_system(arena.world.get(), {.match = "", .run = fight, .user = this});
        if (filters) ask(remote, "subscribe_traces", filters);
        subscribed = filters;
    }

    static void move(evecs_ctx *ctx) {
        using Vector = std::array<float, 3>;
        auto *position = evecs_field(ctx, Vector, 0), *velocity = evecs_field(ctx, Vector, 1);
        for (size_t i = 0; i < ctx->count; i++)
            for (size_t axis = 0; axis < 3; axis++) position[i][axis] += velocity[i][axis];
    }

    static void fight(evecs_ctx *ctx) {
        auto &game = *static_cast<BusyGame *>(ctx->user);
        for (size_t i = 1; i < FIRES_A_TICK; i++)
            game.dealt += game.arena.strike(game.arena.damage);
        game.dealt += game.arena.strike(game.arena.snipe);
    }

    static void count_taken(const std::string &reply, Meter &meter) {
        std::shared_ptr<json_t> json(json_loads(reply.c_str(), 0, nullptr), json_decref);
        json_t *result = json_object_get(json.get(), "result");
        json_t *events = json_object_get(result, "events");
        meter.figures["traces"] += double(json_array_size(events));
        meter.figures["skipped"] += json_number_value(json_object_get(result, "skipped"));
        for (size_t i = 0; i < json_array_size(events); i++) {
            json_t *type = json_object_get(json_array_get(events, i), "type");
            meter.figures["rare_traces"] += strcmp(json_string_value(type), "Snipe") == 0;
        }
    }

    uint64_t play(Meter &meter) {
        using Clock = std::chrono::steady_clock;
        dealt = 0;
        for (size_t tick = 1; tick <= TICKS; tick++) {
            std::string taken;
            Clock::time_point began = Clock::now();
            meter.time([&] {
                evecs_step(arena.world.get(), 1);
                if (subscribed && tick % TICKS_A_TAKE == 0)
                    taken = ask(remote, "take_events", R"("subscription":"s1")");
                evecs_remote_pump(remote);
            });
            double &longest = meter.figures["longest_frame_ms"];
            longest = std::max(
                longest, std::chrono::duration<double, std::milli>(Clock::now() - began).count());
            if (!taken.empty()) count_taken(taken, meter);
            std::this_thread::sleep_until(began + std::chrono::microseconds(1'000'000 / TICKS));
        }
        return dealt;
    }

    Arena arena{ENTITIES};
    evecs_remote *remote = evecs_remote_start(arena.world.get(), nullptr);
    bool subscribed;
    uint64_t dealt = 0;
};

void run_busy_game(Runner &runner, const char *name, const char *filters) {
    auto game_with = [](const char *subscription) {
        return [=]() -> Round {
            auto game = std::make_shared<BusyGame>(subscription);
            return [=](Meter &meter) { return game->play(meter); };
        };
    };
    runner.run({.name = name,
                .operations = TICKS,
                .contenders = {{"evecs", game_with(filters)}, {"unwatched", game_with(nullptr)}},
                .caps = {{"longest_frame_ms", 1000.0 / TICKS}},
                .checksum = TICKS * ((FIRES_A_TICK - 1) * STRIKE + SNIPE)});
}

void run(Runner &runner) {
    run_one_fire(runner);
    run_skipping(runner, "skipped-fire", false);
    run_skipping(runner, "skipped-send", true);
    run_busy_game(runner, "busy-game", "");
    run_busy_game(runner, "busy-game-cancelled", R"("verdict":"cancelled")");
}

const Suite suite{"traces", run};

} // namespace
} // namespace bench
