#include "bench/harness/harness.h"

#include <charconv>
#include <cstdio>
#include <getopt.h>
#include <sstream>

using namespace bench;

namespace {

constexpr uint64_t most_kinds = 10'000, most_of_others = 10'000'000;

void print_usage(FILE *to) {
    fputs("usage: evecs_bench [SUITE...] [OPTIONS]\n"
          "  --json            print one object per line\n"
          "  --seed N          generate other workloads (default 1)\n"
          "  --shape KINDS,LISTENERS,ARCHETYPES,ENTITIES\n"
          "                    run dispatch and gameplay on this shape, named custom\n"
          "  --case NAME       run only this case\n"
          "  --contender NAME  run only this contender\n"
          "  --rounds N        run exactly this many rounds\n"
          "suites:",
          to);
    for (const auto &[name, run] : Suite::all()) fprintf(to, " %s", name.c_str());
    fputs("\n", to);
}

[[noreturn]] void refuse(const std::string &why) {
    if (!why.empty()) fprintf(stderr, "evecs_bench: %s\n", why.c_str());
    print_usage(stderr);
    exit(2);
}

uint64_t number(const std::string &what, const std::string &text, uint64_t least, uint64_t most) {
    uint64_t value = 0;
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || *end || value < least || value > most)
        refuse(what + " must be a number from " + std::to_string(least) + " to " +
               std::to_string(most));
    return value;
}

Shape parse_shape(const char *text) {
    std::istringstream parts(text);
    auto next = [&](const char *what, uint64_t least, uint64_t most) {
        std::string part;
        std::getline(parts, part, ',');
        return int(number(std::string("--shape: ") + what, part, least, most));
    };
    Shape shape{next("KINDS", 1, most_kinds), next("LISTENERS", 0, most_of_others),
                next("ARCHETYPES", 1, most_of_others), next("ENTITIES", 1, most_of_others)};
    if (!parts.eof()) refuse("--shape takes four numbers");
    return shape;
}

Options parse_options(int argc, char **argv) {
    const option known[] = {
        {"json", no_argument, nullptr, 'j'},
        {"seed", required_argument, nullptr, 's'},
        {"shape", required_argument, nullptr, 'p'},
        {"case", required_argument, nullptr, 'c'},
        {"contender", required_argument, nullptr, 'o'},
        {"rounds", required_argument, nullptr, 'r'},
        {"help", no_argument, nullptr, 'h'},
        {},
    };
    Options options;
    for (int found; (found = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
        switch (found) {
        case 'j': options.json = true; break;
        case 's': options.seed = number("--seed", optarg, 0, UINT64_MAX); break;
        case 'p': options.shape = parse_shape(optarg); break;
        case 'c': options.only_case = optarg; break;
        case 'o': options.only_contender = optarg; break;
        case 'r': options.rounds = unsigned(number("--rounds", optarg, 1, 100'000)); break;
        case 'h': print_usage(stdout); exit(EXIT_SUCCESS);
        default: refuse("");
        }
    }
    return options;
}

} // namespace

int main(int argc, char **argv) {
    Runner runner{parse_options(argc, argv)};
    std::vector<std::string> suites(argv + optind, argv + argc);
    for (const std::string &name : suites)
        if (!Suite::all().contains(name)) refuse("there is no suite named " + name);
    if (suites.empty() && runner.options.shape) suites = {"dispatch", "gameplay"};
    if (suites.empty())
        for (const auto &[name, run] : Suite::all()) suites.push_back(name);

    if (!WITH_ENTT)
        fputs("EnTT was not found and is left out.\n", runner.options.json ? stderr : stdout);
    for (const std::string &name : suites) {
        runner.suite = name;
        Suite::all()[name](runner);
    }
    if (!runner.cases_run) refuse("no case and contender have those names");
    return runner.checksums_agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
