// What the cases of suite `stress` are written with.
#pragma once

#include "bench/harness/harness.h"

#include <deque>

namespace bench {

// One round of one case: a new world, and `n` operations to time in it.
class Scene {
  public:
    using Callback = std::function<void(evecs_ctx *)>;

    Scene(size_t size, Meter &timer) : n(size), meter(timer) {}

    // Times operation(0) to operation(n - 1), and counts those that return true.
    template <class Operation> uint64_t each(Operation operation) {
        uint64_t count = 0;
        meter.time([&] {
            for (size_t i = 0; i < n; i++) count += static_cast<bool>(operation(i));
        });
        return count;
    }

    // The same for an operation that would take minutes n times if it did grow: after one to warm
    // up, it times a hundred and scales that to n. Returns n if all returned true.
    uint64_t sample(const std::function<bool()> &operation);

    // Each times one call and returns the rows, or the calls, that it handed to callbacks.
    uint64_t time_query(const evecs_query_desc &desc, const Callback &run = {});
    uint64_t time_step(uint64_t ticks = 1);

    // These count into `calls`, and then call `run` if there is one.
    evecs_rule listen(evecs_listener_desc desc, const Callback &run = {});
    evecs_rule system(evecs_system_desc desc, const Callback &run = {});

    // What `load` registers belongs to the mod.
    bool load_mod(const std::string &name, std::function<void()> load) const;

    // Fires a Damage and returns how many listeners ran.
    uint32_t hit(evecs_id target = 0);

    evecs_id spawn_with(evecs_id component) const;
    std::vector<evecs_id> spawn(size_t count) const;       // with Health
    std::vector<evecs_id> spawn_chain(size_t count) const; // each the parent of the next

    // Components named Type0 and on.
    const std::vector<evecs_id> &add_types(size_t count);
    // An entity with Health and two types, of an archetype that no other `number` gives.
    evecs_id spawn_distinct(size_t number) const;
    std::vector<evecs_id> spawn_archetypes(size_t count); // and a fifth as many types

    void report_caches();

    const size_t n;
    Meter &meter;
    uint64_t calls = 0;

  private:
    struct Hook {
        Scene *scene;
        Callback run;
    };
    static void call_hook(evecs_ctx *ctx);

    std::deque<Hook> hooks;
    std::vector<evecs_id> types;
    World owner = new_world();

  public:
    evecs_world *const world = owner.get();
    const evecs_id health = declare(world, "Health", "points: u32");
    const evecs_id damage = declare(world, "Damage", "amount: u32");
    const evecs_id team = declare(world, "Team", "number: u32");
    const evecs_id marked = evecs_tag(world, "Marked");
};

inline std::string numbered(const char *stem, size_t number) {
    return stem + std::to_string(number);
}

// Runs growth cases. `play` returns how many operations had the right effect, which must be n.
struct Stress {
    void operator()(const std::string &name, size_t size,
                    const std::function<uint64_t(Scene &)> &play) const;
    Runner &runner;
};

void stress_entities(Stress stress);
void stress_queries(Stress stress);
void stress_events(Stress stress);
void stress_rules(Stress stress);
void stress_bound(Stress stress);

} // namespace bench
