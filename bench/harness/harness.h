// Runs the contenders of a case in turns, checks their checksums and reports the best rounds.
#pragma once

#include "bench/harness/workload.h"

#include <evecs.h>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bench {

// Handed to each round.
struct Meter {
    // Adds the time of `work` to the round's. A round that never calls this is timed whole.
    void time(const std::function<void()> &work);

    std::optional<double> ns;
    std::map<std::string, double> figures; // reported beside the time: figures["cache_bytes"] = ...
};

// Does the case's operations once and returns their checksum, which is the same in every round.
using Round = std::function<uint64_t(Meter &)>;

struct Contender {
    std::string name;
    std::function<Round()> set_up; // called once; the round owns its state, say by shared_ptr

    // For a contender that does another amount of work than its case says.
    size_t operations = 0;
    std::optional<uint64_t> checksum;

    // Contenders of one name are forms of it. All are timed and checked; the fastest is reported.
    std::string form;
};

// A goal for the time of contender `top` divided by that of `bottom`. Missing it fails no run.
struct Bound {
    std::string top, bottom;
    double at_least = 0, at_most = 0;
    double hoped_for = 0; // shown beside it
};

// A goal for one of the first contender's figures.
struct Cap {
    std::string figure;
    double at_most;
};

struct Case {
    std::string name;
    size_t operations;                 // in one round
    std::vector<Contender> contenders; // the table's ratios are to the first
    std::vector<Bound> bounds;
    std::vector<Cap> caps;
    std::optional<uint64_t> checksum; // the right one; without it, contenders only have to agree
    bool show_start = false;          // also report the set-up and the first round
    double seconds = 0.4; // after which a contender that has had three rounds sits out the rest
};

struct Options {
    uint64_t seed = 1;
    std::optional<Shape> shape;
    std::string only_case, only_contender;
    unsigned rounds = 0; // 0: as many as fit each contender's share of time
    bool json = false;
};

struct Runner {
    bool wants(const std::string &case_name) const;
    void run(const Case &job);

    Options options;
    std::string suite;
    size_t cases_run = 0;
    bool checksums_agree = true;
};

// A suite's file defines one of these: const Suite suite{"name", run};
struct Suite {
    Suite(const char *name, void (*run)(Runner &)) noexcept;
    static std::map<std::string, void (*)(Runner &)> &all();
};

// A world in which any error ends the program, so that no refused call is timed as a fast one.
using World = std::shared_ptr<evecs_world>;
World new_world(evecs_world_desc desc = {});

// The engine's calls that take a descriptor, for one written in place.
inline evecs_query *new_query(evecs_world *world, const evecs_query_desc &desc) {
    return evecs_query_new(world, &desc);
}
inline evecs_rule listen(evecs_world *world, const evecs_listener_desc &desc) {
    return evecs_listen(world, &desc);
}
inline evecs_rule add_system(evecs_world *world, const evecs_system_desc &desc) {
    return evecs_system(world, &desc);
}
inline evecs_outcome fire(evecs_world *world, const evecs_event &event) {
    return evecs_fire(world, &event);
}

inline evecs_id spawn_child(evecs_world *world, evecs_id parent) {
    evecs_value link{EVECS_PARENT, &parent};
    return evecs_spawn_with(world, &link, 1);
}

// A component with these members, such as "x: f32, y: f32".
evecs_id declare(evecs_world *world, const std::string &name, const char *members);

// A callback that adds its number of rows to the uint64_t that `user` points at.
void count_rows(evecs_ctx *ctx);
uint64_t count_matches(evecs_world *world, const char *pattern);

// A case whose time per operation should not grow with its size: `set_up` is called with `size`
// and with ten times that, and each round does that many operations and returns that number.
Case growth_case(const std::string &name, size_t size, const std::function<Round(size_t)> &set_up);

} // namespace bench
