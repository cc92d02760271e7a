// Suite `variations`: `modpack` with one ordinary thing different, which should open no cliff.
#include "bench/dispatch/dispatch.h"

#include <cstring>
#include <utility>

namespace bench {
namespace {

using Dispatch = std::shared_ptr<DispatchWorld>;

// ---- Five components. Those that the listeners ask for come last, in `more`.

Round five_components(const Dispatch &dispatch) {
    evecs_world *world = dispatch->world.get();
    evecs_id first = declare(world, "Angle", "value: u32");
    evecs_id second = declare(world, "Force", "value: u32");
    evecs_id third = evecs_tag(world, "Loud");
    dispatch->tags[0] = evecs_tag(world, "Untagged");
    listen_in_host(*dispatch);
    return [=](Meter &) {
        uint32_t angle = 1, force = 2;
        evecs_value more[2];
        return dispatch->fire(0, EVENTS, [&](evecs_event &event, size_t) {
            more[0] = std::exchange(event.with[0], {first, &angle});
            more[1] = std::exchange(event.with[1], {second, &force});
            event.with[2] = {third};
            event.more = more;
            event.more_count = 2;
        });
    };
}

// ---- Two link roles. They share the rules' terms on the target with it, a third each.

constexpr const char *roles[] = {"target", "weapon", "shield"};

size_t role_of(const Workload &w, int rule) { return size_t(rule / w.shape.kinds) % 3; }

int entity_in_role(const Workload &w, size_t shot, size_t role) {
    return w.shots[(shot + role * (EVENTS / 3)) % EVENTS].target;
}

Round two_roles(const Dispatch &dispatch) {
    evecs_world *world = dispatch->world.get();
    const Workload &w = *dispatch->workload;
    evecs_id weapon_link = evecs_link(world, roles[1], EVECS_REMOVE_LINK);
    evecs_id shield_link = evecs_link(world, roles[2], EVECS_REMOVE_LINK);
    for (int i = 0; i < w.shape.listeners; i++)
        listen(world, rule_listener(rule_pattern(&w.rules[i], roles[role_of(w, i)]).text, i));
    return [=, &w](Meter &) {
        evecs_id weapon = 0, shield = 0;
        evecs_value more{shield_link, &shield};
        return dispatch->fire(0, EVENTS, [&](evecs_event &event, size_t shot) {
            weapon = dispatch->entities[size_t(entity_in_role(w, shot, 1))];
            shield = dispatch->entities[size_t(entity_in_role(w, shot, 2))];
            event.with[2] = {weapon_link, &weapon};
            event.more = &more;
            event.more_count = 1;
        });
    };
}

uint32_t two_roles_amount(const Workload &w, size_t number) {
    uint32_t amount = 0;
    for (size_t role = 0; role < std::size(roles); role++) {
        Shot shot = w.shots[number];
        shot.target = entity_in_role(w, number, role);
        for_matching_rules(w, shot, [&](int i) {
            if (role_of(w, i) == role) amount += rule_amount(w, i, shot.source, shot.target);
        });
    }
    return amount;
}

// ---- Fires from a system, at entities that it has just changed. Only the fires are timed.

// Few enough that most entities are fired at once for each change.
constexpr size_t shots_per_tick = 1024;

// change(entity's number) returns what to fire at in its place, and undo(that) follows the tick.
template <class Change, class Undo>
Round from_system(const Dispatch &dispatch, Change change, Undo undo) {
    auto body = std::make_shared<std::function<void()>>();
    auto run_body = [](evecs_ctx *ctx) { (*static_cast<std::function<void()> *>(ctx->user))(); };
    add_system(dispatch->world.get(), {.match = "", .run = run_body, .user = body.get()});
    return [=](Meter &meter) {
        uint64_t sum = 0;
        size_t first = 0;
        evecs_id targets[shots_per_tick];
        auto aim = [&](evecs_event &event, size_t shot) { event.target = targets[shot - first]; };
        *body = [&] {
            for (size_t i = 0; i < shots_per_tick; i++)
                targets[i] = change(dispatch->workload->shots[first + i].target);
            meter.time([&] { sum += dispatch->fire(first, shots_per_tick, aim); });
        };
        for (; first < EVENTS; first += shots_per_tick) {
            evecs_step(dispatch->world.get(), 1);
            for (evecs_id target : targets) undo(target);
        }
        return sum;
    };
}

// Adds the rules with `run`, and with `term` after their first three.
void listen_with_term(const DispatchWorld &dispatch, const char *term, evecs_callback *run) {
    const Workload &w = *dispatch.workload;
    for (int i = 0; i < w.shape.listeners; i++) {
        const Rule &rule = w.rules[i], bare{rule.kind, rule.source, rule.target, NONE, NONE, NONE};
        std::string pattern = rule_pattern(&rule, "target").text;
        pattern.insert(strlen(rule_pattern(&bare, "target").text), term);
        evecs_listener_desc desc = rule_listener(pattern.c_str(), i);
        desc.run = run;
        listen(dispatch.world.get(), desc);
    }
}

Round just_given(const Dispatch &dispatch, evecs_id fresh) {
    evecs_world *world = dispatch->world.get();
    listen_with_term(*dispatch, ", target.Fresh", apply_rule);
    auto give = [=](int entity) {
        evecs_id id = dispatch->entities[size_t(entity)];
        evecs_add(world, id, fresh);
        return id;
    };
    return from_system(dispatch, give, [=](evecs_id id) { evecs_remove(world, id, fresh); });
}

Round just_tagged(const Dispatch &dispatch) {
    return just_given(dispatch, evecs_tag(dispatch->world.get(), "Fresh"));
}

Round just_extended(const Dispatch &dispatch) {
    return just_given(dispatch, declare(dispatch->world.get(), "Fresh", "value: u32"));
}

Round just_spawned(const Dispatch &dispatch) {
    listen_in_host(*dispatch);
    return from_system(
        dispatch, [=](int entity) { return dispatch->spawn(entity); },
        [=](evecs_id id) { evecs_despawn(dispatch->world.get(), id); });
}

// ---- An optional term, whose value is added too where there is one.

Round optional_term(const Dispatch &dispatch) {
    listen_with_term(*dispatch, ", ?target.Trait0", [](evecs_ctx *ctx) {
        apply_rule(ctx);
        const uint32_t *bonus = evecs_field(ctx, uint32_t, 3);
        if (bonus) *evecs_field(ctx, uint32_t, 0) += *bonus;
    });
    return [=](Meter &) { return dispatch->fire(); };
}

uint32_t calls_of(const Workload &w, size_t shot) {
    uint32_t calls = 0;
    for_matching_rules(w, w.shots[shot], [&](int) { calls++; });
    return calls;
}

uint32_t optional_term_amount(const Workload &w, size_t shot) {
    int target = w.shots[shot].target;
    uint32_t bonus = has_trait(&w, target, 0) ? trait_value(target, 0) : 0;
    return right_amount(w, shot) + calls_of(w, shot) * bonus;
}

// ---- Dry runs and profiling.

Round dry_run(const Dispatch &dispatch) {
    listen_with_term(*dispatch, "", [](evecs_ctx *ctx) {
        if (ctx->dry_run) apply_rule(ctx);
    });
    return [=](Meter &) {
        return dispatch->fire(0, EVENTS, [](evecs_event &event, size_t) { event.dry_run = true; });
    };
}

// The calls that it counted join the checksum.
Round profiling(const Dispatch &dispatch) {
    listen_in_host(*dispatch);
    return [=](Meter &meter) {
        evecs_profile(dispatch->world.get(), true);
        uint64_t sum = 0;
        meter.time([&] { sum = dispatch->fire(); });
        auto add_calls = [](const evecs_rule_info *rule, void *total) {
            *static_cast<uint64_t *>(total) += rule->calls;
        };
        evecs_list_rules(dispatch->world.get(), add_calls, &sum);
        return sum;
    };
}

uint32_t profiling_amount(const Workload &w, size_t shot) {
    return right_amount(w, shot) + calls_of(w, shot);
}

struct Variation {
    const char *name;
    Round (*set_up)(const Dispatch &dispatch);
    Amount *amount = right_amount;
    double at_most = 2;
};

constexpr Variation variations[] = {
    {"five-components", five_components},
    {"two-roles", two_roles, two_roles_amount},
    {"just-tagged", just_tagged},
    {"just-extended", just_extended},
    {"just-spawned", just_spawned},
    {"optional-term", optional_term, optional_term_amount},
    {"dry-run", dry_run},
    {"profiling", profiling, profiling_amount, 4}, // reads the clock twice for each call
};

void run(Runner &runner) {
    for (const Variation &variation : variations) {
        auto contender = [&](const SharedWorkload &workload) -> Contender {
            auto set_up = [=] {
                return variation.set_up(std::make_shared<DispatchWorld>(workload));
            };
            return {.name = "evecs",
                    .set_up = set_up,
                    .checksum = right_checksum(*workload, EVENTS, variation.amount)};
        };
        run_beside_plain(runner, variation.name, modpack, variation.at_most, contender);
    }
}

const Suite suite{"variations", run};

} // namespace
} // namespace bench
