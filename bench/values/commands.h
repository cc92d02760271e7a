// The workload of the cases on commands: many names, typed in a random order.
#pragma once

#include "bench/harness/harness.h"

#include <random>

namespace bench {

constexpr size_t fires = 100'000;

struct Command {
    const char *name;
};

struct Commands {
    Commands(size_t count, uint64_t seed) {
        for (size_t i = 0; i < count; i++) names.push_back("command" + std::to_string(10'000 + i));
        std::mt19937_64 random(seed);
        for (size_t i = 0; i < fires; i++) typed.push_back(names[random() % count].c_str());
    }

    std::vector<std::string> names;
    std::vector<const char *> typed;
    uint64_t handled = 0;
};

} // namespace bench
