// Each line of the input is a message to one small world, first as JSON-RPC and then as MCP.
#define _GNU_SOURCE
#include <evecs/json.h>
#include <evecs/remote.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ignore(const evecs_error *error, void *user) { (void)error, (void)user; }

static void meddle(evecs_ctx *ctx) {
    evecs_world *world = ctx->world;
    evecs_add(world, ctx->event, evecs_lookup(world, "Critical"));
    evecs_send(world, evecs_lookup(world, "Loot"), NULL);
    evecs_fire(world, &(evecs_event){.with = {{evecs_lookup(world, "Item"), NULL}}});
    if (ctx->source) evecs_despawn_later(world, ctx->source);
    if (!ctx->target) evecs_cancel(ctx, "no target");
}

static void declare(evecs_world *world, const char *name, const char *members) {
    evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static evecs_world *new_world(void) {
    evecs_world *world = evecs_world_new(&(evecs_world_desc){.on_error = ignore});
    declare(world, "Damage", "amount: i32, kind: enum(fire, ice)");
    declare(world, "Item", "name: string, at: f32[2], owner: entity, big: u64, rare: bool");
    declare(world, "Loot", "drops: Item[], tags: string[][]");
    evecs_tag(world, "Critical");
    evecs_add(world, evecs_prefab(world, "Chest"), evecs_lookup(world, "Loot"));
    evecs_set_name(world, evecs_spawn(world), "knight");
    evecs_listen(world, &(evecs_listener_desc){.name = "meddle", .match = "Damage", .run = meddle});
    return world;
}

// Whatever was asked, an answer is one line of JSON.
static void check_answer(char *answer) {
    if (!answer) return;
    json_t *json = evecs_json_read_text(answer, strlen(answer), NULL);
    if (!json || strchr(answer, '\n')) abort();
    json_decref(json);
    evecs_free(answer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // A long run_ticks is slow by request.
    if (memmem(data, size, "run_ticks", 9) && !memmem(data, size, "\"timeout\":0.00", 14)) return 0;
    evecs_world *world = new_world();
    evecs_remote *remote = evecs_remote_start(world, NULL);
    for (const char *line = (const char *)data; size;) {
        const char *end = memchr(line, '\n', size);
        size_t length = end ? (size_t)(end - line) + 1 : size;
        check_answer(evecs_remote_answer(remote, EVECS_JSON_RPC, line, length));
        check_answer(evecs_remote_answer(remote, EVECS_MCP, line, length));
        line += length;
        size -= length;
    }
    evecs_world_free(world);
    return 0;
}
