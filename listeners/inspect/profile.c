// Where the time goes: switching profiling, the totals of mods, and the report.
#include "listeners/world.h"

#include <inttypes.h>

enum { SHOWN_RULES = 5 }; // of each mod

evecs_status evecs_profile(evecs_world *world, bool on) {
    if (!may_register(&world->store.core))
        return evecs__refuse(&world->store.core, "switch profiling");
    Profile *profile = &world->inspection.profile;
    if (on) {
        for (size_t i = 0; i < hmlenu(world->rules.by_handle); i++)
            world->rules.by_handle[i].value->timing = (Timing){0};
        for (size_t i = 0; i < shlenu(profile->mods); i++) profile->mods[i].value = (Timing){0};
        profile->ticks = 0;
    }
    world->inspection.profiling = on;
    evecs__review_shortcuts(world);
    return EVECS_OK;
}

bool evecs_is_profiling(const evecs_world *world) { return world->inspection.profiling; }

void evecs__find_total(Profile *profile, Mod *mod) {
    if (shfind(profile->mods, mod->name) < 0) shput(profile->mods, mod->name, (Timing){0});
    mod->total = 1 + (uint32_t)shfind(profile->mods, mod->name);
}

typedef struct Line {
    const char *name;
    Timing timing;
} Line;

static int slowest_first(const void *left, const void *right) {
    const Line *a = left, *b = right;
    if (a->timing.own != b->timing.own) return a->timing.own > b->timing.own ? -1 : 1;
    return strcmp(a->name, b->name);
}

static Line *sorted(Line *lines) {
    evecs_sort(lines, arrlenu(lines), sizeof *lines, slowest_first);
    return lines;
}

static Line *mod_lines(const Profile *profile) {
    Line *lines = NULL;
    for (size_t i = 0; i < shlenu(profile->mods); i++) {
        Line line = {profile->mods[i].key, profile->mods[i].value};
        if (line.timing.calls) arrput(lines, line);
    }
    return sorted(lines);
}

static Line *rule_lines(const evecs_world *world, const char *mod_name) {
    const Mod *mod = evecs__mod_named(world, mod_name);
    if (!mod) return NULL;
    Line *lines = NULL;
    FOR_RULES(rule, &mod->rules) {
        if (rule->timing.calls) arrput(lines, ((Line){rule->name, rule->timing}));
    }
    return sorted(lines);
}

void evecs_list_mod_timings(evecs_world *world,
                            void (*each)(const evecs_mod_timing *mod, void *user), void *user) {
    const Core *core = &world->store.core;
    if (core->mode & MODE_PARALLEL) evecs__refuse(core, "list timings");
    else if (!each) evecs__error(core, EVECS_INVALID, "listing timings needs a callback");
    if (core->mode & MODE_PARALLEL || !each) return;
    Line *mods = mod_lines(&world->inspection.profile);
    Watch outer = evecs__watch_begin(world, NULL);
    for (size_t i = 0; i < arrlenu(mods); i++)
        each(&(evecs_mod_timing){mods[i].name, mods[i].timing.calls, mods[i].timing.own}, user);
    evecs__watch_end(world, outer);
    arrfree(mods);
}

typedef struct Report {
    FILE *file;
    double ticks, nanoseconds;
} Report;

static void print_line(const Report *report, const char *indent, Line line) {
    double own = (double)line.timing.own;
    fprintf(report->file, "%10.4f %6.1f%% %11" PRIu64 "  %s%s\n", own / 1e6 / report->ticks,
            100 * own / report->nanoseconds, line.timing.calls, indent, line.name);
}

static void print_mod(const evecs_world *world, const Report *report, Line mod) {
    print_line(report, "", mod);
    Line *rules = rule_lines(world, mod.name);
    Line rest = {"(other rules, and those removed or reloaded)", mod.timing};
    for (size_t i = 0; i < MIN(arrlenu(rules), SHOWN_RULES); i++) {
        print_line(report, "  ", rules[i]);
        rest.timing.calls -= rules[i].timing.calls;
        rest.timing.own -= rules[i].timing.own;
    }
    if (rest.timing.calls) print_line(report, "  ", rest);
    arrfree(rules);
}

void evecs_print_profile(const evecs_world *world, FILE *file) {
    const Profile *profile = &world->inspection.profile;
    Line *mods = mod_lines(profile);
    uint64_t total = 0;
    for (size_t i = 0; i < arrlenu(mods); i++) total += mods[i].timing.own;
    Report report = {file, (double)MAX(profile->ticks, 1), (double)MAX(total, 1)};
    fprintf(file, "In %" PRIu64 " tick%s, listeners and systems took %.4f ms%s.\n", profile->ticks,
            profile->ticks == 1 ? "" : "s", (double)total / 1e6 / report.ticks,
            profile->ticks ? " a tick" : "");
    if (mods)
        fprintf(file, "%10s %7s %11s  own time, without nested listeners, by mod and rule\n",
                profile->ticks ? "ms a tick" : "ms", "share", "calls");
    for (size_t i = 0; i < arrlenu(mods); i++) print_mod(world, &report, mods[i]);
    arrfree(mods);
}
