// Suite `timers`: waiting should cost a tick nothing, and an event that waits little more than an
// entity that is spawned, fired about and despawned by hand.
#include "bench/harness/harness.h"

#include <utility>

namespace bench {
namespace {

constexpr size_t million = 1000000, ticks = 20000, batch = 1000, batches = 5;

struct Hurt {
    int32_t amount;
};

void sum_amounts(evecs_ctx *ctx) {
    *static_cast<uint64_t *>(ctx->user) += uint64_t(evecs_field(ctx, Hurt, 0)->amount);
}

struct Scene {
    explicit Scene(size_t waiting) {
        listen(world.get(), {.match = "Hurt", .run = sum_amounts, .user = &sum});
        // Each on a tick of its own, which no round reaches.
        for (size_t i = 0; i < waiting; i++) {
            evecs_event event{.with = {{hurt}}};
            evecs_timing timing{.after = 1000 * million + i * 7};
            evecs_schedule(world.get(), &event, &timing);
        }
    }

    World world = new_world();
    evecs_id hurt = EVECS_COMPONENT(world.get(), Hurt);
    uint64_t sum = 0;
};

Round set_up_ticks(size_t waiting) {
    auto scene = std::make_shared<Scene>(waiting);
    return [=](Meter &) {
        evecs_step(scene->world.get(), ticks);
        return scene->sum;
    };
}

enum class From { host, system, listener };

struct Style {
    const char *name;
    bool targets, keys;
    size_t waiting;
    From from;
};

// Starts a batch of events, and ends them in the next tick.
struct Job : Scene {
    Job(Style chosen, bool manual) : Scene(chosen.waiting), style(chosen), by_hand(manual) {
        if (style.targets) evecs_spawn_many(world.get(), batch, nullptr, 0, targets.data());
        auto run = [](evecs_ctx *ctx) { static_cast<Job *>(ctx->user)->start(); };
        if (style.from == From::listener)
            listen(world.get(), {.match = "Go", .run = run, .user = this});
        if (style.from == From::system)
            add_system(world.get(), {.run = run, .user = this, .every = 2, .offset = 1});
    }

    void start() {
        for (size_t i = 0; i < batch; i++) {
            Hurt value{int32_t(i)};
            if (by_hand) {
                evecs_value values[] = {{hurt, &value}, {EVECS_TARGET, &targets[i]}};
                spawned[i] = evecs_spawn_with(world.get(), values, style.targets ? 2 : 1);
            } else {
                evecs_event event{.target = targets[i], .with = {{hurt, &value}}};
                evecs_timing timing{.after = 1, .key = style.keys ? "burn" : nullptr};
                evecs_schedule(world.get(), &event, &timing);
            }
        }
    }

    void run_batch() {
        if (style.from == From::host) start();
        if (style.from == From::listener) fire(world.get(), {.with = {{go}}});
        evecs_step(world.get(), style.from == From::system ? 2 : 1);
        for (size_t i = 0; by_hand && i < batch; i++) {
            Hurt value{int32_t(i)};
            fire(world.get(), {.target = targets[i], .with = {{hurt, &value}}});
            evecs_despawn(world.get(), spawned[i]);
        }
    }

    Style style;
    bool by_hand;
    evecs_id go = evecs_tag(world.get(), "Go");
    std::vector<evecs_id> targets = std::vector<evecs_id>(batch), spawned = targets;
};

Round set_up_job(Style style, bool by_hand) {
    auto job = std::make_shared<Job>(style, by_hand);
    return [=](Meter &) {
        for (size_t i = 0; i < batches; i++) job->run_batch();
        return std::exchange(job->sum, 0);
    };
}

void run(Runner &runner) {
    runner.run({.name = "tick",
                .operations = ticks,
                .contenders = {{"none", [] { return set_up_ticks(0); }},
                               {"1m-waiting", [] { return set_up_ticks(million); }}},
                .bounds = {{"1m-waiting", "none", 0, 1.1}},
                .checksum = 0});
    for (Style style :
         {Style{"bare", false, false, 0, From::host},
          Style{"bare-beside-1m", false, false, million, From::host},
          Style{"bare-in-system", false, false, 0, From::system},
          Style{"target", true, false, 0, From::host}, Style{"keyed", true, true, 0, From::host},
          Style{"beside-1m", true, true, million, From::host},
          Style{"in-system", true, true, 0, From::system},
          Style{"in-listener", true, true, 0, From::listener}})
        runner.run({.name = style.name,
                    .operations = batch * batches,
                    .contenders = {{"by-hand", [=] { return set_up_job(style, true); }},
                                   {"evecs", [=] { return set_up_job(style, false); }}},
                    .bounds = {{"evecs", "by-hand", 0, 2}},
                    .checksum = batches * batch * (batch - 1) / 2});
}

const Suite suite{"timers", run};

} // namespace
} // namespace bench
