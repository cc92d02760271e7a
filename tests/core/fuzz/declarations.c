// The input's first line declares a component's members, and each further line is a member path.
#include "tests/support/fuzzing.h"

static void check_layout(const evecs_type *type) {
    require(type->size && type->size <= EVECS_MAX_SIZE && type->size % type->alignment == 0);
    require(type->depth <= EVECS_MAX_TYPE_DEPTH);
    if (type->kind == EVECS_ARRAY) require(type->size == (uint64_t)type->count * type->item->size);
    if (type->kind == EVECS_ARRAY || type->kind == EVECS_LIST_OF) check_layout(type->item);
    for (uint32_t i = 0; type->kind == EVECS_STRUCT && i < type->count; i++) {
        const evecs_member *member = &type->members[i];
        require(member->offset % member->type->alignment == 0);
        require(member->offset + member->type->size <= type->size);
        check_layout(member->type);
    }
}

// Returns how many of the calls were refused.
static int edit(evecs_world *world, evecs_id entity, evecs_id component, const char *path) {
    int refusals = evecs_resize(world, entity, component, path, 2) != EVECS_OK;
    refusals += evecs_append(world, entity, component, path, NULL) != EVECS_OK;
    return refusals + (evecs_set_string(world, entity, component, path, path) != EVECS_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int errors = 0;
    char *text = as_text(data, size), *rest = text;
    evecs_world *world = evecs_world_new(
        &(evecs_world_desc){.on_error = check_message, .user = &errors, .threads = 1});
    evecs_component(
        world, &(evecs_component_desc){.name = "Item", .declaration = "name: string, ids: u16[]"});
    evecs_tag(world, "Tag");

    evecs_component_desc desc = {.name = "Fuzzed", .declaration = strsep(&rest, "\n")};
    evecs_id component = evecs_component(world, &desc);
    int refusals = !component;
    if (component) {
        const evecs_type *type = evecs_component_of(world, component)->type;
        if (type && type->count) check_layout(type);
        require(evecs_component(world, &desc) == component);
        evecs_id entity = evecs_spawn_with(world, &(evecs_value){component, NULL}, 1);
        for (int lines = 0; rest && lines < 8; lines++)
            refusals += edit(world, entity, component, strsep(&rest, "\n"));
        evecs_set(world, evecs_spawn(world), component, evecs_get(world, entity, component));
    }
    require(errors == refusals);
    evecs_world_free(world);
    free(text);
    return 0;
}
