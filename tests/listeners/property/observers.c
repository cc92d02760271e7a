// The ways of watching the engine, none of which may change what it does.
#include "machine.h"

#include "tests/support/random.h"

static void count_trace(const evecs_trace *trace, void *calls) {
    ++*(int *)calls;
    for (size_t i = 0; i < trace->step_count; i++) expect_contains(trace->steps[i].listener, ":");
}

static bool every_third(const evecs_event *event, evecs_id type, void *calls) {
    (void)event, (void)type;
    return ++*(int *)calls % 3 == 0;
}

static void count_error(const evecs_error *error, void *calls) {
    ++*(int *)calls;
    expect(error->status != EVECS_OK);
}

static void count_fire(evecs_ctx *ctx) {
    ++*(int *)ctx->user;
    expect(evecs_alive(ctx->world, ctx->event) && !ctx->dry_run);
}

int observer_calls;

// To add a kind of observer, add a row.
static const struct {
    evecs_observer_desc desc;
    evecs_status (*turn)(evecs_world *world, bool on); // for one that evecs_observe does not add
} kinds[] = {
    {.desc = {.trace = count_trace, .user = &observer_calls}},
    {.desc = {.trace = count_trace,
              .wants = every_third,
              .unworded = true,
              .most_fires = 2,
              .user = &observer_calls}},
    {.desc = {.error = count_error, .user = &observer_calls}},
    {.desc = {.fired = count_fire, .match = "A|T, ?target.B", .user = &observer_calls}},
    {.desc = {.fired = count_fire,
              .match = "Spawned|Added(A)|Set(A)|Added(T)|Set(parent)",
              .user = &observer_calls}},
    {.desc = {.fired = count_fire,
              .match =
                  "Despawning|Removing(A)|Removing(B)|Removing(T)|Removing(Owner)|Removing(parent)",
              .user = &observer_calls}},
    {.desc = {.fired = count_fire,
              .match = "Original(B), !A(n < 3), ?target.A(n > 3)",
              .user = &observer_calls}},
    {.desc = {.fired = count_fire,
              .match = "Set(B), Original(B(n != 2))",
              .user = &observer_calls}},
    {.turn = evecs_profile},
};

static struct {
    bool on;
    evecs_observer handle;
} states[COUNT(kinds)];

static watching manner;
static uint64_t dice; // not the program's, whose choices must stay the same

static void turn(size_t kind, bool on) {
    if (states[kind].on == on) return;
    states[kind].on = on;
    if (kinds[kind].turn) expect_ok(kinds[kind].turn(world, on));
    else if (on) states[kind].handle = evecs_observe(world, &kinds[kind].desc);
    else expect_ok(evecs_unobserve(world, states[kind].handle));
}

void open_observers(watching how, uint64_t seed) {
    memset(states, 0, sizeof states);
    manner = how;
    dice = ~seed;
    for (size_t kind = 0; kind < COUNT(kinds); kind++) turn(kind, how != UNWATCHED);
}

void stir_observers(void) {
    // Another mod's observers would go when it is unloaded.
    if (manner != ON_AND_OFF || !one_in(12) || strcmp(evecs_current_mod(world), "host") != 0)
        return;
    // Often none at all, so that a fire may begin unwatched and end watched.
    bool any = !one_in(3);
    for (size_t kind = 0; kind < COUNT(kinds); kind++) turn(kind, any && one_in(2));
}
