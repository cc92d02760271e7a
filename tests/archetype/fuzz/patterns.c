// The input is a pattern. It is refused with one error, or it can be queried, heard and explained.
// With Changed, a reader gets no row twice, and a system goes back with a rollback.
#include "tests/support/fuzzing.h"

static void read_fields(evecs_ctx *ctx) {
    for (size_t i = 0; i < evecs_term_count(ctx); i++) {
        evecs_term_info term = evecs_term(ctx, i);
        if (term.original) continue;
        void *value = term.component ? evecs_get(ctx->world, term.entity, term.component) : NULL;
        require(evecs_field_checked(ctx, i, 0) == value);
    }
}

static void count_running(const evecs_explanation *about, void *user) {
    *(uint32_t *)user += about->why == EVECS_RUNS;
}

static void count_rows(evecs_ctx *ctx) {
    read_fields(ctx);
    *(size_t *)ctx->user += ctx->count;
}

// Returns the number of refusals.
static int read_twice(evecs_world *world, const char *match) {
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = match});
    if (!query) return 1;
    size_t first = 0, second = 0;
    evecs_query_each(query, count_rows, &first);
    evecs_query_each(query, count_rows, &second);
    require(second == first || (!second && strstr(match, "Changed")));
    return 0;
}

static size_t rows_of_a_tick(evecs_world *world, size_t *rows) {
    *rows = 0;
    evecs_step(world, 1);
    return *rows;
}

static int roll_back(evecs_world *world, const char *match, evecs_id entity, evecs_id component) {
    size_t rows;
    evecs_rule system =
        evecs_system(world, &(evecs_system_desc){.match = match, .run = count_rows, .user = &rows});
    if (!system) return 1;
    rows_of_a_tick(world, &rows);
    ++*(int32_t *)evecs_get(world, entity, component);
    evecs_copy *copy = NULL;
    evecs_capture(world, &copy);
    size_t expected = rows_of_a_tick(world, &rows);
    evecs_restore(world, copy);
    require(rows_of_a_tick(world, &rows) == expected);
    evecs_copy_free(copy);
    evecs_unregister(world, system);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int errors = 0;
    char *match = as_text(data, size);
    evecs_world *world = evecs_world_new(
        &(evecs_world_desc){.on_error = check_message, .user = &errors, .threads = 1});
    evecs_component_desc tested = {
        .name = "A",
        .declaration =
            "n: i32, b: bool, u: u8, f: f32, s: string, e: enum(x, y), id: entity, v: i64[2]"};
    evecs_value values[] = {{evecs_component(world, &tested), NULL},
                            {evecs_tag(world, "T"), NULL},
                            {evecs_struct(world, "B", 8, 8, NULL), NULL}};
    evecs_id link = evecs_link(world, "L", EVECS_REMOVE_LINK), last = 0;
    for (size_t i = 0; i < 4; i++) {
        evecs_id entity = evecs_spawn_with(world, values, 3 - i);
        evecs_set_link(world, entity, EVECS_PARENT, last);
        evecs_set_link(world, entity, link, i % 2 ? last : entity);
        last = entity;
    }

    evecs_add(world, EVECS_WORLD_ENTITY, values[0].component);
    evecs_schedule(world, &(evecs_event){.target = last, .with = {values[0]}},
                   &(evecs_timing){.every = 2});

    int refusals = read_twice(world, match);
    refusals += !evecs_listen(world, &(evecs_listener_desc){.match = match, .run = read_fields});
    evecs_event event = {.target = last, .with = {values[0], {link, &last}}};
    uint32_t explained = 0;
    evecs_explain(world, &event, count_running, &explained);
    require(evecs_fire(world, &event).ran == explained);
    evecs_set(world, last, values[0].component, NULL);
    refusals += roll_back(world, match, last, values[0].component);
    evecs_add(world, last, values[1].component);
    evecs_remove(world, last, values[0].component);
    evecs_despawn(world, last);
    require(errors == refusals);
    evecs_world_free(world);
    free(match);
    return 0;
}
