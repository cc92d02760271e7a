// Stress cases for adding, ordering and removing listeners and systems, for queues and for mods.
#include "bench/stress/stress.h"

namespace bench {
namespace {

// n listeners on n / 50 kinds other than Damage.
std::vector<evecs_rule> add_bystanders(Scene &s) {
    s.add_types(s.n / 50);
    std::vector<evecs_rule> rules(s.n);
    for (size_t i = 0; i < s.n; i++)
        rules[i] = s.listen({.name = numbered("rule", i).c_str(),
                             .match = (numbered("Type", i / 50) + ", target.Health").c_str()});
    return rules;
}

// Each listener runs once and leaves. They are bound to `target`, unless that is 0.
uint64_t fire_one_shots(Scene &s, evecs_id target) {
    std::vector<evecs_rule> rules(s.n);
    for (evecs_rule &rule : rules)
        rule = s.listen({.match = "Damage", .entity = target},
                        [&](evecs_ctx *) { evecs_unregister(s.world, rule); });
    s.meter.time([&] { s.hit(target); });
    return s.calls + s.hit(target);
}

void stress_listening(Stress stress) {
    stress("listen-many-kinds", 10'000, [](Scene &s) {
        s.meter.time([&] { add_bystanders(s); });
        return evecs_stats_of(s.world).listeners;
    });
    stress("listen-one-kind", 10'000, [](Scene &s) { // in falling order, and then heard
        s.each([&](size_t i) { return s.listen({.match = "Damage", .order = -int32_t(i)}); });
        s.meter.time([&] { s.hit(); });
        return s.calls;
    });
    stress("unregister", 10'000, [](Scene &s) {
        std::vector<evecs_rule> rules(s.n);
        for (evecs_rule &rule : rules) rule = s.listen({.match = "Damage"});
        s.hit();
        s.each([&](size_t i) { return !evecs_unregister(s.world, rules[i]); });
        return s.n - s.hit();
    });
    stress("unregister-while-firing", 1000, [](Scene &s) { return fire_one_shots(s, 0); });
    stress("unregister-bound-while-firing", 1000,
           [](Scene &s) { return fire_one_shots(s, s.spawn_with(s.health)); });
    stress("listen-between-fires", 1000, [](Scene &s) {
        add_bystanders(s);
        evecs_id target = s.spawn_with(s.health);
        uint64_t heard = s.each([&](size_t) {
            evecs_rule rule = s.listen({.match = "Damage, target.Health"});
            return s.hit(target) == 1 && !evecs_unregister(s.world, rule) && s.hit(target) == 0;
        });
        s.report_caches();
        return heard;
    });
    stress("listen-in-a-crowd", 10'000, [](Scene &s) { // of one kind, none of which matches
        for (size_t i = 0; i < s.n; i++) s.listen({.match = "Damage, target.Health"});
        s.hit();
        return s.each([&](size_t) {
            evecs_rule rule = s.listen({.match = "Damage", .order = -1});
            return s.hit() == 1 && !evecs_unregister(s.world, rule) && s.hit() == 0;
        });
    });
    stress("listen-among-archetypes", 1000, [](Scene &s) { // with a warm cache for each
        auto ids = s.spawn_archetypes(s.n);
        s.listen({.match = "Damage, target.Health"});
        for (evecs_id id : ids) s.hit(id);
        return s.each([&](size_t i) {
            evecs_rule rule = s.listen({.match = "Damage, target.Health"});
            return s.hit(ids[i]) == 2 && !evecs_unregister(s.world, rule);
        });
    });
    stress("find-rule", 10'000, [](Scene &s) {
        auto rules = add_bystanders(s);
        return s.each([&](size_t i) {
            return evecs_find_rule(s.world, numbered("rule", i).c_str()) == rules[i];
        });
    });
    stress("disable-between-fires", 1000, [](Scene &s) {
        add_bystanders(s);
        s.listen({.name = "toggled", .match = "Damage"});
        return s.each([&](size_t i) {
            (i % 2 ? evecs_enable : evecs_disable)(s.world, "toggled");
            return s.hit() == i % 2;
        });
    });
}

// Listener i runs after listener earlier(i), which may not be there yet. Then all of them are
// heard.
void with_constraints(Stress stress, const char *name, size_t (*earlier)(size_t)) {
    stress(name, 1000, [=](Scene &s) {
        s.each([&](size_t i) {
            std::string other = numbered("rule", earlier(i));
            const char *after[] = {other.c_str(), nullptr};
            return s.listen(
                {.name = numbered("rule", i).c_str(), .match = "Damage", .after = after});
        });
        s.meter.time([&] { s.hit(); });
        return s.calls;
    });
}

void stress_order(Stress stress) {
    with_constraints(stress, "order-after-previous", [](size_t i) { return i - 1; });
    with_constraints(stress, "order-after-next", [](size_t i) { return i + 1; });
    with_constraints(stress, "order-after-first", [](size_t) { return size_t{0}; });
    stress("order-between-fires", 1000, [](Scene &s) {
        add_bystanders(s);
        s.listen({.name = "standing", .match = "Damage"});
        return s.each([&](size_t) {
            const char *before[] = {"standing", nullptr};
            evecs_rule rule = s.listen({.match = "Damage", .before = before});
            return s.hit() == 2 && !evecs_unregister(s.world, rule);
        });
    });
}

void stress_systems(Stress stress) {
    stress("system-new", 1000, [](Scene &s) { // in a chain, and then run
        s.each([&](size_t i) {
            std::string other = numbered("rule", i - 1);
            const char *after[] = {other.c_str(), nullptr};
            return s.system({.name = numbered("rule", i).c_str(), .match = "", .after = after});
        });
        return s.time_step();
    });
    stress("system-setup", 1000, [](Scene &s) {
        for (size_t i = 0; i < s.n; i++) s.system({.match = "", .phase = EVECS_SETUP});
        return s.time_step();
    });
    stress("frame", 10'000, [](Scene &s) {
        s.system({.match = "", .phase = EVECS_FRAME});
        s.each([&](size_t i) {
            evecs_pause(s.world, i % 8 == 0);
            evecs_set_speed(s.world, evecs_clock_of(s.world).speed);
            return !evecs_frame(s.world, 1.0 / 144);
        });
        return s.calls;
    });
    stress("queue-types", 1000, [](Scene &s) { // one event of each type, read by one system
        auto types = s.add_types(s.n);
        uint64_t read = 0;
        s.system({.match = ""}, [&](evecs_ctx *ctx) {
            for (evecs_id type : types) evecs_send(s.world, type, nullptr);
            for (evecs_id type : types) read += evecs_read(ctx, type).count;
        });
        s.time_step();
        return read;
    });
    stress("queue-readers", 1000, [](Scene &s) {
        uint64_t read = 0;
        s.system({.match = ""}, [&](evecs_ctx *) { evecs_send(s.world, s.damage, nullptr); });
        for (size_t i = 0; i < s.n; i++)
            s.system({.match = ""},
                     [&](evecs_ctx *ctx) { read += evecs_read(ctx, s.damage).count; });
        s.time_step(4);
        return read / 4;
    });
    stress("queue-backlog", 10'000, [](Scene &s) { // one event a tick, read after the last
        uint64_t read = 0;
        s.system({.match = ""}, [&](evecs_ctx *) { evecs_send(s.world, s.damage, nullptr); });
        s.system({.match = "", .every = uint32_t(s.n)},
                 [&](evecs_ctx *ctx) { read += evecs_read(ctx, s.damage).count; });
        s.time_step(s.n);
        return read;
    });
    stress("queue-idle-types", 1000, [](Scene &s) { // n ticks, after n types were sent once
        for (evecs_id type : s.add_types(s.n)) evecs_send(s.world, type, nullptr);
        s.system({.match = ""});
        return s.time_step(s.n);
    });
    stress("queue-strings", 10'000, [](Scene &s) {
        evecs_id chat = declare(s.world, "Chat", "text: string");
        const char *text = "a message";
        s.each([&](size_t) { return !evecs_send(s.world, chat, &text); });
        size_t kept = evecs_peek(s.world, chat).count;
        s.time_step(3);
        return kept;
    });
}

// Each has a listener that runs after all of the previous mod's, a system and a prefab.
bool load_mod(Scene &s, size_t number) {
    return s.load_mod(numbered("mod", number), [&] {
        std::string previous = numbered("mod", number - 1);
        const char *after[] = {previous.c_str(), nullptr};
        s.listen({.name = "listener", .match = "Damage", .after = after});
        s.system({.name = "system", .match = "Health"});
        evecs_prefab(s.world, numbered("Unit", number).c_str());
    });
}

void stress_hosting(Stress stress) {
    stress("mod-load", 500, [](Scene &s) {
        s.each([&](size_t i) { return load_mod(s, i); });
        return s.hit();
    });
    stress("mod-reload", 500, [](Scene &s) {
        for (size_t i = 0; i < s.n; i++) load_mod(s, i);
        s.each([&](size_t i) { return load_mod(s, i); });
        return s.hit();
    });
    stress("mod-list-and-unload", 500, [](Scene &s) {
        for (size_t i = 0; i < s.n; i++) load_mod(s, i);
        std::vector<std::string> names(s.n);
        s.each([&](size_t i) { return !(names[i] = evecs_mod_at(s.world, i).name).empty(); });
        s.each([&](size_t i) { return !evecs_mod_unload(s.world, names[i].c_str()); });
        return s.n - s.hit();
    });
    stress("snapshot", 10'000, [](Scene &s) { // taken, and restored into another world
        s.spawn(s.n);
        World copy = new_world();
        auto restore = [](const evecs_snapshot *snapshot, void *to) {
            evecs_snapshot_restore(
                static_cast<evecs_world *>(to), snapshot, [](evecs_world *, void *) {}, nullptr);
        };
        s.meter.time([&] { evecs_snapshot_take(s.world, restore, copy.get()); });
        return evecs_stats_of(copy.get()).entities;
    });
}

} // namespace

void stress_rules(Stress stress) {
    for (auto part : {stress_listening, stress_order, stress_systems, stress_hosting}) part(stress);
}

} // namespace bench
