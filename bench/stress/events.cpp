// Stress cases for firing, for what listeners do, and for seeing why.
#include "bench/stress/stress.h"

namespace bench {
namespace {

// Times a fire at each of n entities, heard by one listener that does `act`.
template <class Act> void with_listener(Stress stress, const char *name, Act act) {
    stress(name, 10'000, [&](Scene &s) {
        auto ids = s.spawn(s.n);
        s.listen({.match = "Damage, target.Health"}, [&](evecs_ctx *ctx) { act(s, ctx); });
        s.listen({.match = "Damage, source.Team"}); // matched again after each change
        return s.each([&](size_t i) { return s.hit(ids[i]) == 1; });
    });
}

void stress_listeners(Stress stress) {
    with_listener(stress, "listener-idle", [](Scene &, evecs_ctx *) {});
    with_listener(stress, "listener-cancels",
                  [](Scene &, evecs_ctx *ctx) { evecs_cancel(ctx, "not here"); });
    with_listener(stress, "listener-tags-event",
                  [](Scene &s, evecs_ctx *ctx) { evecs_add(s.world, ctx->event, s.marked); });
    with_listener(stress, "listener-extends-event", [](Scene &s, evecs_ctx *ctx) {
        evecs_set(s.world, ctx->event, s.team, nullptr);
    });
    with_listener(stress, "listener-repoints", [](Scene &s, evecs_ctx *ctx) {
        evecs_set_link(s.world, ctx->event, EVECS_SOURCE, ctx->target);
    });
    with_listener(stress, "listener-extends-target", [](Scene &s, evecs_ctx *ctx) {
        evecs_set(s.world, ctx->target, s.team, nullptr);
    });
    with_listener(stress, "listener-spawns", [](Scene &s, evecs_ctx *) { s.spawn_with(s.health); });
    with_listener(stress, "listener-despawns",
                  [](Scene &s, evecs_ctx *ctx) { evecs_despawn(s.world, ctx->target); });
    with_listener(stress, "listener-despawns-later",
                  [](Scene &s, evecs_ctx *ctx) { evecs_despawn_later(s.world, ctx->target); });
    with_listener(stress, "listener-sends",
                  [](Scene &s, evecs_ctx *) { evecs_send(s.world, s.team, nullptr); });
    stress("listener-edits-string", 10'000, [](Scene &s) { // beside n lists of the event's type
        evecs_id item = declare(s.world, "Item", "name: string");
        evecs_id bag = declare(s.world, "Bag", "items: Item[]");
        for (size_t i = 0; i < s.n; i++) evecs_resize(s.world, s.spawn_with(bag), bag, "items", 3);
        s.listen({.match = "Item"}, [&](evecs_ctx *ctx) {
            evecs_set_string(s.world, ctx->event, item, "name", "polished");
        });
        return s.sample([&] {
            const char *name = "rusty";
            fire(s.world, {.with = {{item, &name}}});
            return std::string_view(name) == "polished";
        });
    });
    stress("listeners-all-change", 1000, [](Scene &s) { // per listener of one fire
        for (size_t i = 0; i < s.n; i++)
            s.listen({.match = "Damage, target.Health"}, [&s, i](evecs_ctx *ctx) {
                (i % 2 ? evecs_remove : evecs_add)(s.world, ctx->target, s.marked);
            });
        evecs_id target = s.spawn_with(s.health);
        s.hit(target);
        s.calls = 0;
        s.meter.time([&] { s.hit(target); });
        return s.calls;
    });
}

// Per component, of events that have a hundredth of n each.
uint64_t fire_wide(Scene &s, bool listener_adds) {
    std::vector<evecs_value> values;
    std::vector<uint32_t> data(s.n / 100);
    for (evecs_id type : s.add_types(data.size())) values.push_back({type, &data[values.size()]});
    uint64_t seen = 0;
    s.listen({.match = "Damage"}, [&](evecs_ctx *ctx) {
        for (const evecs_value &value : values) {
            if (listener_adds) evecs_add(s.world, ctx->event, value.component);
            seen += evecs_has(s.world, ctx->event, value.component);
        }
    });
    evecs_event event{.with = {{s.damage}},
                      .more = values.data(),
                      .more_count = listener_adds ? 0 : uint32_t(values.size())};
    s.meter.time([&] {
        for (int i = 0; i < 100; i++) evecs_fire(s.world, &event);
    });
    return seen;
}

void stress_fires(Stress stress) {
    stress("fire-dry", 10'000, [](Scene &s) {
        s.listen({.match = "Damage"}, [&](evecs_ctx *) { evecs_spawn(s.world); });
        return s.each(
            [&](size_t) { return fire(s.world, {.with = {{s.damage}}, .dry_run = true}).ran; });
    });
    stress("fire-nested-deep", 6000, [](Scene &s) { // in chains of 6 and of 60
        size_t depth = s.n / 1000;
        s.listen({.match = "Damage"}, [&](evecs_ctx *) {
            if (s.calls % depth) s.hit();
        });
        s.meter.time([&] {
            for (int i = 0; i < 1000; i++) s.hit();
        });
        return s.calls;
    });
    stress("fire-nested-many", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        s.listen({.match = "Damage"},
                 [&](evecs_ctx *ctx) { evecs_add(s.world, ctx->target, s.team); });
        s.listen({.match = "Marked"},
                 [&](evecs_ctx *) { s.each([&](size_t i) { return s.hit(ids[i]); }); });
        fire(s.world, {.with = {{s.marked}}});
        return count_matches(s.world, "Team");
    });
    stress("fire-wide-event", 1000, [](Scene &s) { return fire_wide(s, false); });
    stress("fire-widened-event", 1000, [](Scene &s) { return fire_wide(s, true); });
    stress("fire-new-archetypes", 1000, [](Scene &s) {
        auto ids = s.spawn_archetypes(s.n);
        s.listen({.match = "Damage, target.Health"});
        uint64_t heard = s.each([&](size_t i) { return s.hit(ids[i]) == 1; });
        s.report_caches();
        return heard;
    });
    stress("fire-new-kinds", 1000, [](Scene &s) { // n kinds, each with its own listener
        auto ids = s.spawn_archetypes(s.n);
        std::vector<evecs_id> kinds;
        for (size_t i = 0; i < s.n; i++) {
            kinds.push_back(evecs_tag(s.world, numbered("Kind", i).c_str()));
            s.listen({.match = (numbered("Kind", i) + ", target.Health").c_str()});
        }
        uint64_t heard = s.each([&](size_t i) {
            return fire(s.world, {.target = ids[i], .with = {{kinds[i]}}}).ran == 1;
        });
        s.report_caches();
        return heard;
    });
    stress("fire-at-crowd", 10'000, [](Scene &s) { // per listener of one cold fire
        for (size_t i = 0; i < s.n; i++) s.listen({.match = "Damage, target.Health"});
        s.meter.time([&] { s.hit(s.spawn_with(s.health)); });
        s.report_caches();
        return s.calls;
    });
    stress("fire-past-crowd", 10'000, [](Scene &s) { // one of n listeners on the kind matches
        for (size_t i = 0; i < s.n; i++)
            s.listen({.match = i ? "Damage, target.Team" : "Damage, target.Health"});
        evecs_id target = s.spawn_with(s.health);
        s.hit(target);
        return s.each([&](size_t) { return s.hit(target) == 1; });
    });
    stress("fire-at-ancestor", 10'000, [](Scene &s) { // per ancestor of one target
        auto chain = s.spawn_chain(s.n + 1);
        evecs_add(s.world, chain[0], s.team);
        s.listen({.match = "Damage, target.parent*.Team"});
        s.meter.time([&] { s.hit(chain.back()); });
        return s.calls * s.n;
    });
}

void stress_lifecycle(Stress stress) {
    stress("lifecycle-added", 10'000, [](Scene &s) {
        s.listen({.match = "Added(Health)"});
        s.meter.time([&] { s.spawn(s.n); });
        return s.calls;
    });
    stress("lifecycle-set", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        s.listen({.match = "Set(Health)"});
        s.each([&](size_t i) { return !evecs_set(s.world, ids[i], s.health, nullptr); });
        return s.calls;
    });
    stress("lifecycle-cascade", 10'000, [](Scene &s) {
        evecs_id root = s.spawn_chain(s.n)[0];
        s.listen({.match = "Removing(Health)"});
        s.meter.time([&] { evecs_despawn(s.world, root); });
        return s.calls;
    });
}

void count_steps(Scene &s, uint64_t &steps) {
    evecs_observer_desc desc{
        .trace = [](const evecs_trace *trace,
                    void *user) { *static_cast<uint64_t *>(user) += trace->step_count; },
        .user = &steps};
    evecs_observe(s.world, &desc);
}

void add_damage(evecs_ctx *ctx) { ++*evecs_field(ctx, uint32_t, 0); }

void stress_insight(Stress stress) {
    stress("explain", 1000, [](Scene &s) { // per listener
        for (size_t i = 0; i < s.n; i++) s.listen({.match = "Damage, target.Team"});
        evecs_event event{.target = s.spawn_with(s.health), .with = {{s.damage}}};
        auto count = [](const evecs_explanation *about, void *user) {
            static_cast<Scene *>(user)->calls += about->why == EVECS_TERM_FAILS;
        };
        s.meter.time([&] { evecs_explain(s.world, &event, count, &s); });
        return s.calls;
    });
    stress("trace-fires", 1000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        s.listen({.match = "Damage, target.Health"}, add_damage);
        uint64_t steps = 0;
        count_steps(s, steps);
        s.each([&](size_t i) { return s.hit(ids[i]); });
        return steps;
    });
    stress("trace-steps", 1000, [](Scene &s) {
        for (size_t i = 0; i < s.n; i++) s.listen({.match = "Damage, target.Health"}, add_damage);
        uint64_t steps = 0;
        count_steps(s, steps);
        s.meter.time([&] { s.hit(s.spawn_with(s.health)); });
        return steps;
    });
    stress("profile-and-list", 1000, [](Scene &s) { // per listener
        for (size_t i = 0; i < s.n; i++) s.listen({.match = "Damage"});
        uint64_t counted = 0;
        s.meter.time([&] {
            evecs_profile(s.world, true);
            s.hit();
            auto count = [](const evecs_rule_info *rule, void *user) {
                *static_cast<uint64_t *>(user) += rule->calls;
            };
            evecs_list_rules(s.world, count, &counted);
        });
        return counted;
    });
    stress("observe-unobserve", 100, [](Scene &s) {
        evecs_observer_desc desc{.sent = [](evecs_id, const void *, void *) {},
                                 .component = s.damage};
        std::vector<evecs_observer> observers(s.n);
        s.each([&](size_t i) { return observers[i] = evecs_observe(s.world, &desc); });
        return s.each([&](size_t i) { return !evecs_unobserve(s.world, observers[i]); });
    });
    stress("stats", 1000, [](Scene &s) { // per archetype
        s.spawn_archetypes(s.n);
        size_t entities = 0;
        s.meter.time([&] { entities = evecs_stats_of(s.world).entities; });
        return entities;
    });
}

} // namespace

void stress_events(Stress stress) {
    for (auto part : {stress_listeners, stress_fires, stress_lifecycle, stress_insight})
        part(stress);
}

} // namespace bench
