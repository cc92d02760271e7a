// Stress cases for listeners that are bound to one entity.
#include "bench/stress/stress.h"

namespace bench {
namespace {

constexpr const char *first[] = {"first", nullptr}, *last[] = {"last", nullptr},
                     *host[] = {"host", nullptr};

// Each entity's listeners stand among the two that all share. Without its constraint, each would
// run at another point.
struct Ordering {
    const char *name;
    std::vector<evecs_listener_desc> bound;
    const char *heard; // in one fire: f and l are shared, b is bound, m is another mod's
    bool mod_after_host = false;
};

// Times spawning one more entity with its listeners, firing at it and despawning it, among n
// others.
uint64_t churn(Scene &s, const Ordering &ordering, bool in_listener) {
    std::string heard;
    auto note = [&](char letter) { return [&heard, letter](evecs_ctx *) { heard += letter; }; };
    auto spawn = [&] {
        evecs_id entity = s.spawn_with(s.health);
        for (evecs_listener_desc desc : ordering.bound) {
            desc.match = "Damage";
            desc.entity = entity;
            s.listen(desc, note('b'));
        }
        return entity;
    };
    auto come_and_go = [&](evecs_ctx *) {
        evecs_id entity = spawn();
        s.hit(entity);
        evecs_despawn(s.world, entity);
    };
    s.listen({.name = "first", .match = "Damage"}, note('f'));
    s.listen({.name = "last", .match = "Damage", .after = first}, note('l'));
    s.listen({.match = "Marked"}, come_and_go);
    if (ordering.mod_after_host)
        s.load_mod("other",
                   [&] { s.listen({.match = "Damage", .order = -1, .after = host}, note('m')); });
    for (size_t i = 0; i < s.n; i++) spawn();
    return s.sample([&] {
        heard.clear();
        if (in_listener) fire(s.world, {.with = {{s.marked}}});
        else come_and_go(nullptr);
        return heard == ordering.heard;
    });
}

void stress_orderings(Stress stress) {
    const evecs_listener_desc early{.before = first}, late{.order = -1, .after = last};
    const Ordering orderings[] = {
        {"bound-before", {early}, "bfl"},
        {"bound-after", {late}, "flb"},
        {"bound-before-and-after", {early, late}, "bflb"},
        {"bound-between", {{.before = last, .after = first}}, "fbl"},
        {"bound-mod-after", {{}}, "flbm", true},
    };
    for (const Ordering &ordering : orderings)
        for (bool in_listener : {false, true})
            stress(std::string(ordering.name) + (in_listener ? "-in-listener" : ""), 1000,
                   [&](Scene &s) { return churn(s, ordering, in_listener); });
}

} // namespace

void stress_bound(Stress stress) {
    stress("bound-listen-and-fire", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        return s.each([&](size_t i) {
            s.listen({.match = "Damage", .entity = ids[i]});
            return s.hit(ids[i]) == 1;
        });
    });
    stress("bound-despawn", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        for (evecs_id id : ids) s.listen({.match = "Damage", .entity = id});
        s.each([&](size_t i) { return s.hit(ids[i]) && !evecs_despawn(s.world, ids[i]); });
        return s.n - evecs_stats_of(s.world).listeners;
    });
    stress_orderings(stress);
}

} // namespace bench
