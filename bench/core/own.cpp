// Suite `world-entity`: the world's own entity should be as quick to reach as any other.
#include "bench/harness/harness.h"

#include <utility>

namespace bench {
namespace {

constexpr size_t calls = 100'000, tables = 256, rows = 4;

struct Weather {
    uint32_t wind;
};

struct Scene {
    explicit Scene(bool own) : holder(own ? EVECS_WORLD_ENTITY : evecs_spawn(world.get())) {
        evecs_set(world.get(), holder, weather, &breeze);
    }

    static constexpr Weather breeze{1};
    World world = new_world();
    evecs_id weather = declare(world.get(), "Weather", "wind: u32");
    evecs_id gust = evecs_tag(world.get(), "Gust"), holder;
    uint64_t sum = 0;
};

void sum_wind(evecs_ctx *ctx) {
    *static_cast<uint64_t *>(ctx->user) += evecs_field(ctx, Weather, 1)->wind * ctx->count;
}

template <class Call> Round repeated(const std::shared_ptr<Scene> &scene, Call call) {
    return [=](Meter &) {
        for (size_t i = 0; i < calls; i++) call(*scene);
        return std::exchange(scene->sum, 0);
    };
}

Round set_up_gets(bool own) {
    return repeated(std::make_shared<Scene>(own), [](Scene &scene) {
        const void *weather = evecs_get(scene.world.get(), scene.holder, scene.weather);
        scene.sum += static_cast<const Weather *>(weather)->wind;
    });
}

Round set_up_sets(bool own) {
    return repeated(std::make_shared<Scene>(own), [](Scene &scene) {
        scene.sum += !evecs_set(scene.world.get(), scene.holder, scene.weather, &Scene::breeze);
    });
}

Round fires(bool own, const char *match, bool aimed) {
    auto scene = std::make_shared<Scene>(own);
    listen(scene->world.get(), {.match = match, .run = sum_wind, .user = &scene->sum});
    return repeated(scene, [target = aimed ? scene->holder : 0](Scene &at) {
        fire(at.world.get(), {.target = target, .with = {{at.gust}}});
    });
}

Round set_up_fires(bool own) { return fires(own, "Gust, target.Weather", true); }

Round set_up_terms(bool own) {
    return fires(own, own ? "Gust, world.Weather" : "Gust, target.Weather", !own);
}

// The other entity's value comes by a get in each batch.
Round set_up_query(bool own) {
    auto scene = std::make_shared<Scene>(own);
    evecs_world *world = scene->world.get();
    for (size_t i = 0; i < tables; i++) {
        const evecs_value values[] = {{scene->gust},
                                      {evecs_tag(world, ("Kind" + std::to_string(i)).c_str())}};
        evecs_spawn_many(world, rows, values, 2, nullptr);
    }
    evecs_query *query = new_query(world, {.match = own ? "Gust, world.Weather" : "Gust"});
    evecs_callback *by_get = [](evecs_ctx *ctx) {
        Scene &at = *static_cast<Scene *>(ctx->user);
        at.sum +=
            static_cast<Weather *>(evecs_get(ctx->world, at.holder, at.weather))->wind * ctx->count;
    };
    return [=](Meter &) {
        for (size_t pass = 0; pass < calls / tables; pass++)
            own ? evecs_query_each(query, sum_wind, &scene->sum)
                : evecs_query_each(query, by_get, scene.get());
        return std::exchange(scene->sum, 0);
    };
}

void run_case(Runner &runner, const char *name, Round (*set_up)(bool), size_t operations = calls,
              uint64_t checksum = calls) {
    runner.run({.name = name,
                .operations = operations,
                .contenders = {{"other", [=] { return set_up(false); }},
                               {"own", [=] { return set_up(true); }}},
                .bounds = {{"own", "other", 0, 2, 1}},
                .checksum = checksum});
}

void run(Runner &runner) {
    run_case(runner, "get", set_up_gets);
    run_case(runner, "set", set_up_sets);
    run_case(runner, "fire-at", set_up_fires);
    run_case(runner, "listener-term", set_up_terms);
    constexpr size_t batches = calls / tables * tables;
    run_case(runner, "query-term", set_up_query, batches, batches * rows);
}

const Suite suite{"world-entity", run};

} // namespace
} // namespace bench
