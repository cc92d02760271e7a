// `pass` is the reader alone, beside a memcmp of two equal columns. `evecs` and `entt` include the
// writes, since that is where EnTT pays.
#include "bench/changes/changes.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

namespace bench {
namespace {

enum class Timed { pass, with_writes, pass_after_moves };

template <class T> void sum_rows(evecs_ctx *ctx) {
    const T *values = evecs_field(ctx, T, 0);
    for (size_t i = 0; i < ctx->count; i++)
        *static_cast<uint64_t *>(ctx->user) += values[i].words[0] >> 10;
}

Contender reader(const char *name, const ChangeCase &about, Timed timed) {
    auto make = [=]<class T>(T) -> Round {
        World world = new_world();
        evecs_id stats = evecs_struct(world.get(), "Stats", sizeof(T), alignof(T), nullptr);
        evecs_id tag = evecs_tag(world.get(), "Moved");
        std::vector<T> values(about.rows);
        std::vector<evecs_id> entities(about.rows), written;
        for (uint32_t row = 0; row < about.rows; row++) values[row].words[0] = row << 10;
        evecs_value column{stats, values.data()};
        evecs_spawn_many(world.get(), about.rows, &column, 1, entities.data());
        for (uint32_t row : about.written) written.push_back(entities[row]);
        evecs_query *query = new_query(world.get(), {.match = "Changed(Stats)"});
        uint64_t all = 0;
        evecs_query_each(query, sum_rows<T>, &all);
        return [=, passes = passes_for(about)](Meter &meter) {
            uint64_t sum = 0;
            auto write = [&] {
                for (evecs_id entity : written)
                    static_cast<T *>(evecs_get(world.get(), entity, stats))->words[0] ^= 1;
            };
            for (size_t pass = 0; pass < passes; pass++) {
                write();
                for (size_t i = 0; timed == Timed::pass_after_moves && i < written.size(); i++)
                    (evecs_has(world.get(), written[i], tag) ? evecs_remove : evecs_add)(
                        world.get(), written[i], tag);
                if (timed == Timed::with_writes) evecs_query_each(query, sum_rows<T>, &sum);
                else meter.time([&] { evecs_query_each(query, sum_rows<T>, &sum); });
            }
            return sum;
        };
    };
    return {name, [=] { return with_stats(about, make); }};
}

Contender comparison(const ChangeCase &about) {
    auto set_up = [=]() -> Round {
        std::vector<uint32_t> column(about.rows * about.words, 1);
        return [column, copy = column, passes = passes_for(about)](Meter &meter) {
            // Through a pointer, or compilers would call it once for all passes.
            int (*volatile compare)(const void *, const void *, size_t) = std::memcmp;
            uint64_t equal = 0;
            for (size_t pass = 0; pass < passes; pass++)
                meter.time([&] {
                    equal += !compare(column.data(), copy.data(), column.size() * sizeof(uint32_t));
                });
            return equal;
        };
    };
    return {.name = "memcmp", .set_up = set_up, .checksum = passes_for(about)};
}

void run_case(Runner &runner, const std::string &name, size_t rows, size_t bytes, size_t percent) {
    if (!runner.wants(name)) return;
    ChangeCase about{rows, bytes / sizeof(uint32_t), std::vector<uint32_t>(rows)};
    std::iota(about.written.begin(), about.written.end(), 0);
    std::shuffle(about.written.begin(), about.written.end(), std::mt19937_64(runner.options.seed));
    about.written.resize(rows * percent / 100);
    Case job{.name = name,
             .operations = passes_for(about),
             .contenders = {reader("pass", about, Timed::pass), comparison(about),
                            reader("evecs", about, Timed::with_writes)},
             .checksum = passes_for(about) *
                         std::accumulate(about.written.begin(), about.written.end(), uint64_t{0})};
    if constexpr (WITH_ENTT) job.contenders.push_back(entt_changes(about));
    if (percent == 1)
        job.contenders.push_back(reader("after-moves", about, Timed::pass_after_moves));
    if (percent == 1 && rows >= 1000000) job.bounds = {{"pass", "memcmp", 0, 2, 1.2}};
    runner.run(job);
}

void run(Runner &runner) {
    constexpr size_t million = 1000000;
    for (size_t bytes : {4U, 8U, 12U, 16U, 64U})
        run_case(runner, std::to_string(bytes) + "-bytes", million, bytes, 1);
    run_case(runner, "none", million, 8, 0);
    run_case(runner, "tenth", million, 8, 10);
    run_case(runner, "all", million, 8, 100);
    run_case(runner, "10k-rows", 10000, 8, 1);
}

const Suite suite{"changes", run};

} // namespace
} // namespace bench
