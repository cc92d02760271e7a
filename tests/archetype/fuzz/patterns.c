// The input is a pattern. It is refused with one error, or it can be queried, heard and explained.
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

    int refusals = evecs_each(world, match, read_fields, NULL) != EVECS_OK;
    refusals += !evecs_listen(world, &(evecs_listener_desc){.match = match, .run = read_fields});
    evecs_event event = {.target = last, .with = {values[0], {link, &last}}};
    uint32_t explained = 0;
    evecs_explain(world, &event, count_running, &explained);
    require(evecs_fire(world, &event).ran == explained);
    evecs_set(world, last, values[0].component, NULL);
    evecs_despawn(world, last);
    require(errors == refusals);
    evecs_world_free(world);
    free(match);
    return 0;
}
