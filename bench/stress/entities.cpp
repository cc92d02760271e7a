// Stress cases for components, entities, members, links and prefabs.
#include "bench/stress/stress.h"

#include <cstring>

namespace bench {
namespace {

void stress_components(Stress stress) {
    stress("world-new", 100, [](Scene &s) { return s.each([](size_t) { return new_world(); }); });
    stress("component-new", 2000, [](Scene &s) {
        return s.each(
            [&](size_t i) { return declare(s.world, numbered("T", i), "x: f32, s: string"); });
    });
    stress("component-again", 2000, [](Scene &s) {
        auto types = s.add_types(s.n);
        return s.each([&](size_t i) {
            return declare(s.world, numbered("Type", i), "value: u32") == types[i];
        });
    });
    stress("component-find", 2000, [](Scene &s) {
        auto types = s.add_types(s.n);
        return s.each([&](size_t i) {
            return evecs_find_component(s.world, evecs_component_of(s.world, types[i])->name) ==
                   types[i];
        });
    });
    stress("component-misspelt", 2000, [](Scene &s) { // per name that it might have meant
        s.add_types(s.n);
        uint32_t begun = evecs_catch_begin(s.world);
        s.meter.time([&] { evecs_find_component(s.world, "Tyep17"); });
        evecs_catch_end(s.world, begun);
        return strstr(evecs_last_error(s.world).message, "Type17") ? s.n : 0;
    });
    stress("member-declare", 100, [](Scene &s) {
        std::string members = "first: u32";
        for (size_t i = 1; i < s.n; i++) members += numbered(", m", i) + ": u32";
        evecs_id wide = 0;
        s.meter.time([&] { wide = declare(s.world, "Wide", members.c_str()); });
        return evecs_component_of(s.world, wide)->type->count;
    });
}

// Times one call on each of n entities that have Health.
template <class Call> void on_entities(Stress stress, const char *name, Call call) {
    stress(name, 10'000, [&](Scene &s) {
        auto ids = s.spawn(s.n);
        return s.each([&](size_t i) { return call(s, ids[i]); });
    });
}

void stress_storage(Stress stress) {
    stress("spawn", 10'000,
           [](Scene &s) { return s.each([&](size_t) { return evecs_spawn(s.world); }); });
    stress("spawn-with", 10'000,
           [](Scene &s) { return s.each([&](size_t) { return s.spawn_with(s.health); }); });
    stress("spawn-many", 10'000, [](Scene &s) {
        s.meter.time([&] { s.spawn(s.n); });
        return count_matches(s.world, "Health");
    });
    stress("spawn-wide", 100, [](Scene &s) { // per component of one entity
        std::vector<evecs_value> values;
        for (evecs_id type : s.add_types(s.n)) values.push_back({type});
        evecs_id wide = 0;
        s.meter.time([&] { wide = evecs_spawn_with(s.world, values.data(), s.n); });
        return evecs_components_of(s.world, wide, nullptr, 0);
    });
    on_entities(stress, "despawn",
                [](Scene &s, evecs_id id) { return !evecs_despawn(s.world, id); });
    on_entities(stress, "alive", [](Scene &s, evecs_id id) { return evecs_alive(s.world, id); });
    on_entities(stress, "has",
                [](Scene &s, evecs_id id) { return evecs_has(s.world, id, s.health); });
    on_entities(stress, "get",
                [](Scene &s, evecs_id id) { return evecs_get(s.world, id, s.health); });
    on_entities(stress, "add",
                [](Scene &s, evecs_id id) { return !evecs_add(s.world, id, s.marked); });
    on_entities(stress, "remove",
                [](Scene &s, evecs_id id) { return !evecs_remove(s.world, id, s.health); });
    on_entities(stress, "set", [](Scene &s, evecs_id id) {
        uint32_t points = 7;
        return !evecs_set(s.world, id, s.health, &points);
    });
    on_entities(stress, "components-of", [](Scene &s, evecs_id id) {
        evecs_id found = 0;
        return evecs_components_of(s.world, id, &found, 1) == 1 && found == s.health;
    });
    on_entities(stress, "name-and-lookup", [](Scene &s, evecs_id id) {
        evecs_set_name(s.world, id, numbered("entity", id).c_str());
        return evecs_lookup(s.world, evecs_name(s.world, id)) == id;
    });
    stress("despawn-named", 10'000, [](Scene &s) {
        auto ids = s.spawn(s.n);
        for (evecs_id id : ids) evecs_set_name(s.world, id, numbered("entity", id).c_str());
        return s.each([&](size_t i) { return !evecs_despawn(s.world, ids[i]); });
    });
}

void stress_archetypes(Stress stress) {
    stress("archetype-new", 1000, [](Scene &s) {
        s.add_types(s.n / 5);
        return s.each([&](size_t i) { return s.spawn_distinct(i); });
    });
    stress("archetype-fan-out", 1000, [](Scene &s) { // one archetype gains each of n components
        auto ids = s.spawn(s.n), types = s.add_types(s.n);
        return s.each([&](size_t i) { return !evecs_add(s.world, ids[i], types[i]); });
    });
    stress("archetype-get", 1000, [](Scene &s) {
        auto ids = s.spawn_archetypes(s.n);
        return s.each([&](size_t i) { return evecs_get(s.world, ids[i], s.health); });
    });
    stress("archetype-add-remove", 1000, [](Scene &s) {
        auto ids = s.spawn_archetypes(s.n);
        return s.each([&](size_t i) {
            return !evecs_add(s.world, ids[i], s.marked) &&
                   !evecs_remove(s.world, ids[i], s.marked);
        });
    });
    stress("archetype-come-and-go", 10'000, [](Scene &s) {
        s.add_types(2000);
        s.listen({.match = "Damage, target.Health"});
        s.system({.match = "Health"});
        uint64_t heard = s.each([&](size_t i) {
            evecs_id id = s.spawn_distinct(i);
            return s.hit(id) == 1 && !evecs_despawn(s.world, id) && !evecs_step(s.world, 1);
        });
        s.report_caches();
        return heard;
    });
}

void stress_members(Stress stress) {
    on_entities(stress, "set-member", [](Scene &s, evecs_id id) {
        uint32_t points = 7;
        return !evecs_set_member(s.world, id, s.health, "points", &points);
    });
    stress("list-append", 10'000, [](Scene &s) {
        evecs_id log = declare(s.world, "Log", "lines: string[]"), id = s.spawn_with(log);
        const char *line = "a line";
        s.each([&](size_t) { return !evecs_append(s.world, id, log, "lines", &line); });
        return static_cast<evecs_list *>(evecs_get(s.world, id, log))->count;
    });
    stress("list-resize-and-set", 10'000, [](Scene &s) {
        evecs_id log = declare(s.world, "Log", "lines: string[]"), id = s.spawn_with(log);
        return s.each([&](size_t i) {
            evecs_resize(s.world, id, log, "lines", i + 1);
            return !evecs_set_string(s.world, id, log, (numbered("lines[", i) + "]").c_str(),
                                     "a line");
        });
    });
    stress("list-append-to-event", 10'000, [](Scene &s) {
        evecs_id loot = declare(s.world, "Loot", "items: u64[]");
        s.listen({.match = "Loot"}, [&](evecs_ctx *ctx) {
            s.each(
                [&](uint64_t i) { return !evecs_append(s.world, ctx->event, loot, "items", &i); });
        });
        evecs_list items{};
        fire(s.world, {.with = {{loot, &items}}});
        return items.count;
    });
}

// n entities that hold a link to one hub.
struct Star {
    explicit Star(Scene &s)
        : link(evecs_link(s.world, "Owner", EVECS_REMOVE_LINK)), hub(evecs_spawn(s.world)),
          ids(s.spawn(s.n)) {
        for (evecs_id id : ids) evecs_set_link(s.world, id, link, hub);
    }
    evecs_id link, hub;
    std::vector<evecs_id> ids;
};

void stress_links(Stress stress) {
    stress("link-repoint", 10'000, [](Scene &s) {
        Star star(s);
        evecs_id other = evecs_spawn(s.world);
        return s.each([&](size_t i) {
            evecs_id id = star.ids[i * 7919 % s.n];
            evecs_set_link(s.world, id, star.link, other);
            return evecs_linked(s.world, id, star.link) == other;
        });
    });
    stress("link-list-holders", 10'000, [](Scene &s) {
        Star star(s);
        size_t count = 0;
        s.meter.time(
            [&] { count = evecs_holders(s.world, star.hub, star.link, star.ids.data(), s.n); });
        return count;
    });
    stress("link-count-holders", 1000, [](Scene &s) {
        Star star(s);
        return s.each(
            [&](size_t) { return evecs_holders(s.world, star.hub, star.link, nullptr, 0) == s.n; });
    });
    stress("link-despawn-holders", 10'000, [](Scene &s) {
        Star star(s);
        return s.each([&](size_t i) { return !evecs_despawn(s.world, star.ids[i]); });
    });
    stress("link-despawn-hub", 10'000, [](Scene &s) {
        Star star(s);
        s.meter.time([&] { evecs_despawn(s.world, star.hub); });
        return count_matches(s.world, "Health, !Owner");
    });
    stress("link-many-kinds", 200, [](Scene &s) { // despawns in a world with n kinds of link
        auto ids = s.spawn(s.n);
        for (size_t i = 0; i < s.n; i++) {
            evecs_id link = evecs_link(s.world, numbered("Link", i).c_str(), EVECS_REMOVE_LINK);
            evecs_set_link(s.world, evecs_spawn(s.world), link, ids[i]);
        }
        return s.each([&](size_t i) { return !evecs_despawn(s.world, ids[i]); });
    });
    stress("parent-deepen", 1000, [](Scene &s) {
        auto ids = s.spawn(s.n + 1);
        return s.each(
            [&](size_t i) { return !evecs_set_link(s.world, ids[i + 1], EVECS_PARENT, ids[i]); });
    });
    stress("parent-heighten", 1000, [](Scene &s) {
        auto ids = s.spawn(s.n + 1);
        return s.each(
            [&](size_t i) { return !evecs_set_link(s.world, ids[i], EVECS_PARENT, ids[i + 1]); });
    });
}

// Per entity of a prefab in which each has `width` children.
uint64_t spawn_from_tree(Scene &s, size_t width) {
    std::vector<evecs_id> tree;
    for (size_t i = 0; i < s.n; i++) {
        tree.push_back(evecs_prefab(s.world, i ? nullptr : "Tree"));
        evecs_add(s.world, tree[i], s.health);
        if (i) evecs_set_link(s.world, tree[i], EVECS_PARENT, tree[(i - 1) / width]);
    }
    s.meter.time([&] { evecs_spawn_from(s.world, tree[0]); });
    return count_matches(s.world, "Health");
}

void stress_prefabs(Stress stress) {
    stress("prefab-new", 1000, [](Scene &s) {
        return s.each([&](size_t i) { return evecs_prefab(s.world, numbered("Unit", i).c_str()); });
    });
    stress("prefab-spawn", 10'000, [](Scene &s) {
        evecs_id unit = evecs_prefab(s.world, "Unit");
        evecs_add(s.world, unit, s.health);
        s.each([&](size_t) { return evecs_spawn_from(s.world, unit); });
        return count_matches(s.world, "Health");
    });
    stress("prefab-spawn-deep", 1000, [](Scene &s) { return spawn_from_tree(s, 1); });
    stress("prefab-spawn-wide", 1000, [](Scene &s) { return spawn_from_tree(s, s.n); });
}

} // namespace

void stress_entities(Stress stress) {
    for (auto part : {stress_components, stress_storage, stress_archetypes, stress_members,
                      stress_links, stress_prefabs})
        part(stress);
}

} // namespace bench
