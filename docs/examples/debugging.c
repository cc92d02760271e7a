// Finding out why a hit does no damage, with three mods loaded.
#include <evecs.h>
#include <stdio.h>

typedef struct Damage {
    int32_t amount;
} Damage;

static void backstab(evecs_ctx *ctx) {
    evecs_add(ctx->world, ctx->event, evecs_lookup(ctx->world, "Critical"));
}

static void double_it(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount *= 2; }
static void soak(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount -= 3; }

static void referee(evecs_ctx *ctx) {
    if (evecs_field(ctx, Damage, 0)->amount > 15) evecs_cancel(ctx, "no one-hit kills");
}

static bool load(evecs_world *world, void *user) {
    for (const evecs_listener_desc *desc = user; desc->run; desc++) evecs_listen(world, desc);
    return true;
}

static void load_mods(evecs_world *world) {
    evecs_listener_desc crits[3] = {
        {.name = "backstab", .match = "Damage, source.Sneaking", .run = backstab},
        {.name = "double", .match = "Damage, Critical", .run = double_it},
    };
    evecs_listener_desc armor[2] = {{.name = "soak", .match = "Damage, target.Armor", .run = soak}};
    evecs_listener_desc fair[2] = {{.name = "referee", .match = "Damage", .run = referee}};
    evecs_mod_load(world, &(evecs_mod_desc){"crits", "1.0.0", load, .user = crits});
    evecs_mod_load(world, &(evecs_mod_desc){"armor", "1.0.0", load, .user = armor});
    evecs_mod_load(world, &(evecs_mod_desc){"fair", "1.0.0", load, .user = fair});
}

static void print_calls(const evecs_rule_info *rule, void *file) {
    fprintf(file, "%s: %llu calls\n", rule->name, (unsigned long long)rule->calls);
}

static void count(evecs_ctx *ctx) { *(int *)ctx->user += evecs_verdict(ctx).cancelled; }

static bool is_at(const evecs_event *event, evecs_id type, void *victim) {
    (void)type;
    return event->target == *(evecs_id *)victim;
}

static void print_if_cancelled(const evecs_trace *trace, void *victim) {
    (void)victim;
    if (!trace->cancelled) return;
    evecs_word_trace(trace);
    printf("%s: %s\n\n", trace->event, trace->reason);
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id damage = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    evecs_id rogue = evecs_spawn(world), wizard = evecs_spawn(world);
    evecs_add(world, rogue, evecs_tag(world, "Sneaking"));
    evecs_set_name(world, rogue, "rogue");
    evecs_set_name(world, wizard, "wizard");
    evecs_tag(world, "Armor");
    evecs_tag(world, "Critical");
    load_mods(world);

    Damage hit = {10};
    evecs_event stab = {.source = rogue, .target = wizard, .with = {{damage, &hit}}};
    evecs_outcome outcome = evecs_fire(world, &stab);
    if (outcome.cancelled) printf("%s: %s\n\n", outcome.cancelled_by, outcome.reason);

    hit.amount = 10;
    evecs_observer_desc printing = {.trace = evecs_print_trace, .user = stdout};
    evecs_observer tracer = evecs_observe(world, &printing);
    evecs_fire(world, &stab);
    evecs_unobserve(world, tracer);
    puts("");

    evecs_observer_desc sampling = {
        .wants = is_at, .trace = print_if_cancelled, .unworded = true, .user = &wizard};
    evecs_observer sampler = evecs_observe(world, &sampling);
    hit.amount = 10;
    evecs_fire(world, &stab);
    evecs_unobserve(world, sampler);

    int refused = 0;
    evecs_observer_desc counting = {.fired = count, .match = "Damage, Critical", .user = &refused};
    evecs_observer counter = evecs_observe(world, &counting);
    hit.amount = 10;
    outcome = evecs_fire(world, &stab);
    evecs_unobserve(world, counter);
    printf("%d refused, %u listeners\n\n", refused, outcome.ran);

    evecs_disable(world, "fair:referee");
    evecs_explain(world, &stab, evecs_print_explanation, stdout);
    puts("");

    evecs_profile(world, true);
    for (int i = 0; i < 3; i++) evecs_fire(world, &stab);
    evecs_list_rules(world, print_calls, stdout);
    evecs_world_free(world);
}
