// A workload's rules as evecs listeners. Compiles as C and C++, so that a native mod can use it.
#pragma once

#include "bench/harness/workload.h"

#include <evecs.h>
#include <stdio.h>

typedef struct {
    char text[128];
} Pattern;

// Fields 0, 1 and 2 are the amount and the two values. `target` is the path to the target's traits.
static inline Pattern rule_pattern(const Rule *rule, const char *target) {
    Pattern pattern;
    char *end = pattern.text;
    end += sprintf(end, "Kind%d, source.Trait%d, %s.Trait%d", rule->kind, rule->source, target,
                   rule->target);
    if (rule->with != NONE) end += sprintf(end, ", %s.Trait%d", target, rule->with);
    if (rule->without != NONE) end += sprintf(end, ", !%s.Trait%d", target, rule->without);
    if (rule->tag != NONE) sprintf(end, ", Tag%d", rule->tag);
    return pattern;
}

static inline uint32_t mix_of_traits(const evecs_ctx *ctx) {
    return *evecs_field(ctx, uint32_t, 1) ^ *evecs_field(ctx, uint32_t, 2);
}

static inline void apply_rule(evecs_ctx *ctx) {
    uint32_t *amount = evecs_field(ctx, uint32_t, 0), traits = mix_of_traits(ctx);
    *amount += traits + (uint32_t)(uintptr_t)ctx->user;
}

static inline evecs_listener_desc rule_listener(const char *pattern, int number) {
    void *user = (void *)(uintptr_t)number; // NOLINT(performance-no-int-to-ptr)
    evecs_listener_desc desc = {.match = pattern, .run = apply_rule, .user = user};
    return desc;
}

static inline void listen_to_rules(evecs_world *world, const Workload *w, const char *target) {
    for (int i = 0; i < w->shape.listeners; i++) {
        Pattern pattern = rule_pattern(&w->rules[i], target);
        evecs_listener_desc desc = rule_listener(pattern.text, i);
        evecs_listen(world, &desc);
    }
}
