// Stress cases for queries, and for changes made while they run.
#include "bench/stress/stress.h"

namespace bench {
namespace {

std::vector<evecs_query *> query_each_type(Scene &s, size_t types) {
    std::vector<evecs_query *> queries(s.n);
    for (size_t i = 0; i < s.n; i++)
        queries[i] = new_query(s.world, {.match = numbered("Health, Type", i % types).c_str()});
    return queries;
}

// n queries among n archetypes, where each type is in ten of them.
void stress_caches(Stress stress) {
    stress("query-new", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        return s.each([&](size_t i) {
            return count_matches(s.world, numbered("Health, Type", i / 5).c_str()) == 10;
        });
    });
    stress("query-free", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        auto queries = query_each_type(s, s.n / 5);
        s.meter.time([&] {
            for (evecs_query *query : queries) evecs_query_free(query);
        });
        return queries.size();
    });
    stress("query-new-archetypes", 1000, [](Scene &s) { // each query catches up with them
        s.add_types(s.n / 5);
        auto queries = query_each_type(s, s.n / 5);
        s.each([&](size_t i) { return s.spawn_distinct(i); });
        return s.each([&](size_t i) {
            uint64_t rows = 0;
            evecs_query_each(queries[i], count_rows, &rows);
            return rows == 10;
        });
    });
}

void stress_passes(Stress stress) {
    stress("query-fragmented", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        return s.time_query({.match = "Health, ?Team, !Marked"});
    });
    stress("query-emptied", 1000, [](Scene &s) { // n passes, after n archetypes have emptied
        for (evecs_id id : s.spawn_archetypes(s.n)) evecs_despawn(s.world, id);
        s.spawn(1);
        s.system({.match = "Health"});
        return s.time_step(s.n);
    });
    stress("query-pages", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        evecs_query *query = new_query(s.world, {.match = "Health"});
        evecs_cursor cursor{};
        uint64_t rows = 0;
        s.each([&](size_t) { return !evecs_query_page(query, &cursor, 1, count_rows, &rows); });
        return rows;
    });
    stress("query-parallel-fragmented", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        evecs_query *query = new_query(s.world, {.match = "Health", .parallel = true});
        auto send_rows = [](evecs_ctx *ctx) {
            for (size_t i = 0; i < ctx->count; i++)
                evecs_send(ctx->world, static_cast<Scene *>(ctx->user)->damage, nullptr);
        };
        s.meter.time([&] { evecs_query_each(query, send_rows, &s); });
        return evecs_peek(s.world, s.damage).count;
    });
}

void stress_hierarchies(Stress stress) {
    stress("ancestor-deep", 1000, [](Scene &s) {
        evecs_add(s.world, s.spawn_chain(s.n + 1)[0], s.team);
        return s.time_query({.match = "Health, parent, parent*.Team"});
    });
    stress("ancestor-absent", 1000, [](Scene &s) {
        s.spawn_chain(s.n);
        return s.time_query({.match = "Health, !parent*.Team"});
    });
    stress("ancestor-deep-changing", 1000, [](Scene &s) {
        evecs_add(s.world, s.spawn_chain(s.n + 1)[0], s.team);
        return s.time_query({.match = "Health, parent, parent*.Team"}, [&](evecs_ctx *ctx) {
            for (size_t i = 0; i < ctx->count; i++) evecs_add(s.world, ctx->entities[i], s.marked);
        });
    });
    stress("parents-first-deep", 10'000, [](Scene &s) {
        s.spawn_chain(s.n);
        return s.time_query({.match = "Health, ?parent.Health", .parents_first = true});
    });
    stress("parents-first-bushy", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        for (size_t i = 1; i < s.n; i++)
            evecs_set_link(s.world, ids[i], EVECS_PARENT, ids[(i - 1) / 4]);
        return s.time_query({.match = "Health, ?parent.Health", .parents_first = true});
    });
}

// Times a tick whose one system calls `change` on each of n rows.
template <class Change> uint64_t change_rows(Scene &s, Change change) {
    s.spawn(s.n);
    uint64_t changed = 0;
    s.system({.match = "Health"}, [&](evecs_ctx *ctx) {
        for (size_t i = 0; i < ctx->count; i++)
            changed += static_cast<bool>(change(ctx->entities[i]));
    });
    s.time_step();
    return changed;
}

void stress_changes(Stress stress) {
    stress("system-spawns", 10'000, [](Scene &s) {
        return change_rows(s, [&](evecs_id) { return s.spawn_with(s.health); });
    });
    stress("system-despawns", 10'000, [](Scene &s) {
        return change_rows(s, [&](evecs_id id) { return !evecs_despawn(s.world, id); });
    });
    stress("system-despawns-later", 10'000, [](Scene &s) {
        return change_rows(s, [&](evecs_id id) { return !evecs_despawn_later(s.world, id); });
    });
    stress("system-sets", 10'000, [](Scene &s) {
        return change_rows(s,
                           [&](evecs_id id) { return !evecs_set(s.world, id, s.team, nullptr); });
    });
    stress("system-removes", 10'000, [](Scene &s) {
        return change_rows(s, [&](evecs_id id) { return !evecs_remove(s.world, id, s.health); });
    });
    stress("system-toggles-one", 10'000, [](Scene &s) {
        evecs_id one = evecs_spawn(s.world);
        return change_rows(s, [&](evecs_id) {
            return !evecs_add(s.world, one, s.team) && !evecs_remove(s.world, one, s.team);
        });
    });
    stress("system-changes-fragments", 1000, [](Scene &s) {
        s.spawn_archetypes(s.n);
        return s.time_query({.match = "Health"},
                            [&](evecs_ctx *ctx) { evecs_add(s.world, ctx->entities[0], s.team); });
    });
    stress("system-fires", 10'000, [](Scene &s) {
        s.listen({.match = "Damage, target.Health"},
                 [&](evecs_ctx *ctx) { evecs_add(s.world, ctx->target, s.team); });
        return change_rows(s, [&](evecs_id id) { return s.hit(id) == 1; });
    });
    stress("system-nests-queries", 1000,
           [](Scene &s) { // each row changes, then looks at four others
               for (int i = 0; i < 4; i++) s.spawn_with(s.team);
               evecs_query *teams = new_query(s.world, {.match = "Team"});
               return change_rows(s, [&](evecs_id id) {
                   uint64_t rows = 0;
                   evecs_add(s.world, id, s.marked);
                   evecs_query_each(teams, count_rows, &rows);
                   return rows == 4;
               });
           });
    stress("system-nests-over-changed", 1000, [](Scene &s) { // each finds the one just marked
        evecs_query *marked = new_query(s.world, {.match = "Marked"});
        return change_rows(s, [&](evecs_id id) {
            uint64_t rows = 0;
            evecs_add(s.world, id, s.marked);
            evecs_query_each(marked, count_rows, &rows);
            evecs_remove(s.world, id, s.marked);
            return rows == 1;
        });
    });
}

} // namespace

void stress_queries(Stress stress) {
    for (auto part : {stress_caches, stress_passes, stress_hierarchies, stress_changes})
        part(stress);
}

} // namespace bench
