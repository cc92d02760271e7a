#include "bench/harness/harness.h"

#include "bench/harness/processor.h"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

constexpr unsigned least_rounds = 3, most_rounds = 30;

// Ten times the data falls out of a cache, which alone can cost this much.
constexpr double most_growth = 3;

double now_ns() {
    auto since = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::nano>(since).count();
}

struct Result {
    const Contender *contender;
    Round round;
    double ns = INFINITY, seconds = 0;
    uint64_t checksum = 0;
    std::map<std::string, double> figures;
};

Result set_up(const Case &job, const Contender &contender) {
    double start = now_ns();
    Result result{&contender, contender.set_up()};
    if (job.show_start) result.figures["register_ms"] = (now_ns() - start) / 1e6;
    return result;
}

void play(const Case &job, Result &result, bool first) {
    Meter meter;
    double start = now_ns();
    result.checksum = result.round(meter);
    double whole = now_ns() - start;

    size_t operations = result.contender->operations ?: job.operations;
    double ns = meter.ns.value_or(whole) / double(operations);
    result.ns = std::min(result.ns, ns);
    result.seconds += whole / 1e9;
    if (first && job.show_start) result.figures["cold_ns"] = ns;
    for (const auto &[name, value] : meter.figures) result.figures[name] = value;
}

void keep_fastest_forms(std::vector<Result> &results) {
    std::vector<Result> kept;
    for (Result &result : results) {
        auto rival = std::find_if(kept.begin(), kept.end(), [&](const Result &other) {
            return other.contender->name == result.contender->name;
        });
        if (rival == kept.end()) kept.push_back(std::move(result));
        else if (result.ns < rival->ns) *rival = std::move(result);
    }
    results = std::move(kept);
}

std::string label_of(const Contender &contender) {
    return contender.form.empty() ? contender.name : contender.name + " (" + contender.form + ")";
}

void print_json(const std::string &suite, const Case &job, const std::vector<Result> &results) {
    for (const Result &result : results) {
        printf(R"({"suite":"%s","case":"%s","contender":"%s","ns":%.3f,"checksum":"%)" PRIu64 "\"",
               suite.c_str(), job.name.c_str(), result.contender->name.c_str(), result.ns,
               result.checksum);
        if (!result.contender->form.empty())
            printf(R"(,"form":"%s")", result.contender->form.c_str());
        for (const auto &[name, value] : result.figures)
            printf(",\"%s\":%.10g", name.c_str(), std::round(value * 1e3) / 1e3);
        printf(",\"processor\":\"%s\"}\n", processor().c_str());
    }
}

void print_goal(const std::string &what, double value, double at_least, double at_most,
                double hoped_for = 0) {
    bool met = value >= at_least && (at_most == 0 || value <= at_most);
    printf("  %s = %.10g, must be at %s %.10g", what.c_str(), std::round(value * 100) / 100,
           at_most == 0 ? "least" : "most", std::max(at_least, at_most));
    if (hoped_for > 0) printf(" (goal %.10g)", hoped_for);
    printf(": %s\n", met ? "met" : "MISSED");
}

void print_table(const std::string &suite, const Case &job, const std::vector<Result> &results) {
    printf("\n%-34s %12s %9s %21s\n", (suite + " " + job.name).c_str(), "ns", "ratio", "checksum");
    std::map<std::string, const Result *> named;
    for (const Result &result : results) {
        named[result.contender->name] = &result;
        printf("  %-32s %12.2f %9.2f %21" PRIu64, label_of(*result.contender).c_str(), result.ns,
               result.ns / results[0].ns, result.checksum);
        for (const auto &[name, value] : result.figures)
            printf("  %s %.10g", name.c_str(), std::round(value * 10) / 10);
        puts("");
    }
    for (const Bound &bound : job.bounds) {
        if (!named.contains(bound.top) || !named.contains(bound.bottom)) continue;
        print_goal(bound.top + " / " + bound.bottom, named[bound.top]->ns / named[bound.bottom]->ns,
                   bound.at_least, bound.at_most, bound.hoped_for);
    }
    for (const Cap &cap : job.caps) {
        auto figure = results[0].figures.find(cap.figure);
        if (figure != results[0].figures.end())
            print_goal(cap.figure, figure->second, 0, cap.at_most);
    }
}

void stop_on_error(const evecs_error *error, void *) {
    fprintf(stderr, "the benchmark made an error: %s\n", error->message);
    exit(EXIT_FAILURE);
}

} // namespace

// Never inlined, so that callgrind can collect here alone.
[[gnu::noinline]] void Meter::time(const std::function<void()> &work) {
    double start = now_ns();
    work();
    ns = ns.value_or(0) + (now_ns() - start);
}

bool Runner::wants(const std::string &case_name) const {
    return options.only_case.empty() || options.only_case == case_name;
}

void Runner::run(const Case &job) {
    if (!wants(job.name)) return;
    std::vector<Result> results;
    for (const Contender &contender : job.contenders)
        if (options.only_contender.empty() || options.only_contender == contender.name)
            results.push_back(set_up(job, contender));
    if (results.empty()) return;

    std::optional<uint64_t> agreed = job.checksum;
    for (unsigned round = 0; round < (options.rounds ?: most_rounds); round++) {
        for (Result &result : results) {
            if (!options.rounds && round >= least_rounds && result.seconds > job.seconds) continue;
            play(job, result, round == 0);
            if (!agreed && !result.contender->checksum) agreed = result.checksum;
            uint64_t right = result.contender->checksum ? *result.contender->checksum : *agreed;
            if (result.checksum == right) continue;
            fprintf(stderr, "%s %s: %s has checksum %" PRIu64 " in round %u, not %" PRIu64 "\n",
                    suite.c_str(), job.name.c_str(), label_of(*result.contender).c_str(),
                    result.checksum, round + 1, right);
            checksums_agree = false;
        }
    }
    keep_fastest_forms(results);
    if (!options.json && !cases_run) printf("Times on %s\n", processor().c_str());
    (options.json ? print_json : print_table)(suite, job, results);
    fflush(stdout);
    cases_run++;
}

Suite::Suite(const char *name, void (*run)(Runner &)) noexcept { all()[name] = run; }

std::map<std::string, void (*)(Runner &)> &Suite::all() {
    static std::map<std::string, void (*)(Runner &)> suites;
    return suites;
}

World new_world(evecs_world_desc desc) {
    desc.on_error = stop_on_error;
    return {evecs_world_new(&desc), evecs_world_free};
}

evecs_id declare(evecs_world *world, const std::string &name, const char *members) {
    evecs_component_desc desc{.name = name.c_str(), .declaration = members};
    return evecs_component(world, &desc);
}

void count_rows(evecs_ctx *ctx) { *static_cast<uint64_t *>(ctx->user) += ctx->count; }

uint64_t count_matches(evecs_world *world, const char *pattern) {
    uint64_t count = 0;
    evecs_each(world, pattern, count_rows, &count);
    return count;
}

Case growth_case(const std::string &name, size_t size, const std::function<Round(size_t)> &set_up) {
    Case job{.name = name, .operations = size};
    for (size_t count : {size, size * 10})
        job.contenders.push_back(
            {"evecs-" + std::to_string(count), [=] { return set_up(count); }, count, count});
    job.bounds = {{job.contenders[1].name, job.contenders[0].name, 0, most_growth}};
    return job;
}

} // namespace bench
