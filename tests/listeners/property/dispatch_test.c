// Runs each random program on the bare engine, on the model, and on the engine with observers, and
// compares the transcripts.
#include "program.h"

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    expect(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static const char *next_line(const char *text) { return strchr(text, '\n') + 1; }

// `rival` names the run that wrote `other`.
static void expect_same(const char *bare, const char *other, const char *rival, uint64_t seed) {
    const char *got = bare, *want = other;
    for (;; got = next_line(got), want = next_line(want)) {
        while (run.on == &model && *got == UNPREDICTED) got = next_line(got);
        if (!*got && !*want) return;
        if (!*got || strncmp(got, want, (size_t)(next_line(got) - got)) != 0) break;
    }
    const char *name = text_of("%s-%d-%llu", criterion_current_test->name, run.shape.reach,
                               (unsigned long long)seed);
    write_file(text_of("%s.bare", name), bare);
    write_file(text_of("%s.%s", name, rival), other);
    fail_at(HERE("the bare engine"),
            "has, with seed %llu,\n%.200s\nwhere the %s run has\n%.200s\nCompare the files %s.*",
            (unsigned long long)seed, got, rival, want, name);
}

static void compare(uint64_t seeds, shape of) {
    bool heard = false;
    observer_calls = 0;
    uint64_t requests = of.requests ? REQUESTS : 0;
    for (uint64_t seed = 1; seed <= seed_count(seeds); seed++) {
        open_engine(UNWATCHED, seed, requests);
        char *bare = transcribe(&engine, of, seed);
        open_model(requests);
        char *predicted = transcribe(&model, of, seed);
        expect_same(bare, predicted, "model", seed);
        open_engine(seed % 2 ? ON_AND_OFF : WATCHED, seed, requests);
        char *observed = transcribe(&engine, of, seed);
        expect_same(bare, observed, "observed", seed);
        heard |= strstr(bare, "\nlistener ") != NULL;
        free(bare);
        free(predicted);
        free(observed);
    }
    expect(heard && observer_calls);
}

static void compare_each_reach(uint64_t seeds, shape of) {
    for (of.reach = PARTICIPANTS; of.reach <= ROLES; of.reach++) compare(seeds, of);
}

// The first three numbers of a shape are its listeners, its steps and its restraint.
#define SHAPE(count, length, calm, ...)                                                            \
    ((shape){.listeners = (count), .steps = (length), .restraint = (calm), __VA_ARGS__})

TEST(dispatch_property, few_busy_listeners) { compare(20, SHAPE(12, 80, 2, .bound = 2)); }
TEST(dispatch_property, many_kinds) { compare(5, SHAPE(50, 80, 3, .bound = 2, .mods = true)); }

TEST(dispatch_property, around_64_candidates) {
    compare(3, SHAPE(75, 80, 10, .kinds = ONE_KIND, .bound = 2));
}

TEST(dispatch_property, past_200_candidates) {
    compare(2, SHAPE(320, 30, 30, .kinds = ONE_KIND, .bound = 2));
}

TEST(dispatch_property, simple_patterns) {
    compare_each_reach(3, SHAPE(16, 80, 8, .kinds = ONE_KIND));
}

TEST(dispatch_property, simple_patterns_around_64_candidates) {
    compare_each_reach(1, SHAPE(75, 80, 30, .kinds = ONE_KIND));
}

TEST(dispatch_property, simple_patterns_past_200_candidates) {
    compare_each_reach(1, SHAPE(320, 16, 100, .kinds = ONE_KIND));
}

TEST(dispatch_property, simple_patterns_past_1000_candidates) {
    compare(1, SHAPE(1400, 16, 400, .kinds = ONE_KIND, .reach = PARTICIPANTS));
}

TEST(dispatch_property, one_link_as_role_and_on_participants) {
    compare(12, SHAPE(12, 40, 20, .mix = GAMEPLAY, .kinds = ONE_KIND, .reach = ONE_ROLE));
}

TEST(dispatch_property, gameplay) {
    compare_each_reach(3, SHAPE(12, 50, 3, .mix = GAMEPLAY, .kinds = ONE_KIND));
}

TEST(dispatch_property, gameplay_past_64_candidates) {
    compare_each_reach(1, SHAPE(110, 40, 12, .mix = GAMEPLAY, .kinds = ONE_KIND, .bound = 1));
}

TEST(dispatch_property, bound_twins) {
    compare(12, SHAPE(24, 40, 3, .mix = BINDING, .kinds = ONE_KIND, .reach = ONE_ROLE, .bound = 7));
}

TEST(dispatch_property, bound_twins_in_mods) {
    compare(8, SHAPE(24, 40, 3, .mix = BINDING, .kinds = ONE_KIND, .bound = 6, .mods = true));
}

TEST(dispatch_property, crowds_of_bound_twins) {
    compare(2, SHAPE(300, 30, 12, .mix = BINDING, .kinds = ONE_KIND, .reach = ROLES, .bound = 7));
}

// Here an observer may be the only one to hear of a despawn.
TEST(dispatch_property, unheard_teardowns) {
    compare(8, SHAPE(4, 150, 2, .mix = TEARDOWN, .kinds = ONE_KIND, .reach = PARTICIPANTS));
}

TEST(dispatch_property, teardowns) {
    compare(14, SHAPE(16, 80, 1, .mix = TEARDOWN, .kinds = REMOVALS, .reach = PARTICIPANTS,
                      .bound = 1));
}

TEST(dispatch_property, values) {
    compare(8, SHAPE(24, 60, 2, .bound = 2, .mods = true, .values = 6));
}

TEST(dispatch_property, values_in_simple_patterns) {
    compare_each_reach(2, SHAPE(16, 50, 3, .mix = GAMEPLAY, .kinds = ONE_KIND, .values = 6));
}

TEST(dispatch_property, values_among_commands) {
    compare_each_reach(2, SHAPE(30, 40, 1, .mix = GAMEPLAY, .kinds = COMMANDS, .values = 14));
}

TEST(dispatch_property, values_among_commands_that_come_and_go) {
    compare(8, SHAPE(36, 50, 1, .mix = BINDING, .kinds = COMMANDS, .reach = PARTICIPANTS,
                     .bound = 2, .mods = true, .values = 14));
}

TEST(dispatch_property, values_among_commands_that_go) {
    compare(8, SHAPE(30, 40, 6, .mix = PRUNING, .kinds = COMMANDS, .reach = PARTICIPANTS,
                     .values = 20));
}

TEST(dispatch_property, values_among_crowds_of_commands) {
    compare(2, SHAPE(330, 40, 4, .kinds = COMMANDS, .bound = 1, .values = 40, .originals = true));
}

TEST(dispatch_property, originals) {
    compare(8, SHAPE(20, 60, 2, .kinds = ONE_KIND, .bound = 2, .values = 6, .originals = true));
}

TEST(dispatch_property, originals_in_simple_patterns) {
    compare_each_reach(2, SHAPE(12, 40, 2, .mix = GAMEPLAY, .kinds = ONE_KIND, .originals = true));
}

TEST(dispatch_property, originals_of_sets) {
    compare(8, SHAPE(20, 80, 2, .kinds = SETS, .reach = PARTICIPANTS, .bound = 1, .values = 6,
                     .originals = true));
}

TEST(dispatch_property, requests) {
    compare(8, SHAPE(14, 60, 2, .kinds = ONE_KIND, .bound = 2, .mods = true, .values = 6,
                     .originals = true, .requests = true));
}

TEST(dispatch_property, requests_in_simple_patterns) {
    compare_each_reach(
        2, SHAPE(12, 40, 2, .mix = GAMEPLAY, .kinds = ONE_KIND, .values = 4, .requests = true));
}

TEST(dispatch_property, requests_whose_handlers_come_and_go) {
    compare(8, SHAPE(12, 50, 1, .mix = BINDING, .kinds = ONE_KIND, .reach = ONE_ROLE, .bound = 4,
                     .mods = true, .requests = true));
}

TEST(dispatch_property, requests_among_commands) {
    compare(8, SHAPE(36, 50, 1, .kinds = COMMANDS, .reach = PARTICIPANTS, .bound = 1, .mods = true,
                     .values = 14, .requests = true));
}

TEST(dispatch_property, requests_among_crowds_of_commands) {
    compare(2, SHAPE(400, 40, 6, .kinds = COMMANDS, .bound = 1, .values = 200, .requests = true));
}
