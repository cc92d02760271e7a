// Usage: soak MODS TICKS. Fails if memory grows while entities, archetypes, queued events and the
// versions of two mods come and go.
#include <evecs/lua.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { ENTITIES = 256, TAGS = 24, RELOAD_EVERY = 500, PARTS = 10 };

static evecs_id entities[ENTITIES], tags[TAGS], hit_id, note_id;
static uint64_t right_hits, notes_read;

// AddressSanitizer brings its own allocator.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_bytes(void) {
    if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// Of files, such as a mod's library. The others are the heap, or what a sanitizer holds back of it.
static size_t mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t lines = 0;
    for (char line[8192]; maps && fgets(line, sizeof line, maps);) lines += !!strchr(line, '/');
    if (maps) fclose(maps);
    return lines;
}

static uint32_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

// With 24 tags, hardly an archetype comes back.
static void churn(evecs_ctx *ctx) {
    evecs_world *world = ctx->world;
    evecs_id *slot = &entities[next_random() % ENTITIES];
    if (evecs_alive(world, *slot)) evecs_despawn(world, *slot);
    evecs_value values[TAGS];
    size_t count = 0;
    for (uint32_t bits = next_random(), i = 0; i < TAGS; i++)
        if (bits >> i & 1) values[count++] = (evecs_value){tags[i], NULL};
    *slot = evecs_spawn_with(world, values, count);

    evecs_id other = entities[next_random() % ENTITIES];
    if (!evecs_alive(world, other)) other = *slot;
    if (other != *slot && next_random() % 8 == 0) evecs_set_link(world, *slot, EVECS_PARENT, other);

    int32_t amount = 10;
    evecs_fire(world,
               &(evecs_event){.source = other, .target = *slot, .with = {{hit_id, &amount}}});
    right_hits += amount == 21;
}

static void read_notes(evecs_ctx *ctx) { notes_read += evecs_read(ctx, note_id).count; }

static evecs_world *open_world(void) {
    evecs_world *world = evecs_world_new(NULL);
    for (int i = 0; i < TAGS; i++) tags[i] = evecs_tag(world, (char[]){(char)('A' + i), '\0'});
    hit_id = evecs_component(world,
                             &(evecs_component_desc){.name = "Hit", .declaration = "amount: i32"});
    note_id = evecs_component(
        world, &(evecs_component_desc){.name = "Note", .declaration = "text: string"});
    evecs_system(world, &(evecs_system_desc){.run = churn});
    evecs_system(world, &(evecs_system_desc){.run = read_notes, .every = 4});
    evecs_lua_enable(world, NULL);
    return world;
}

int main(int argc, char **argv) {
    uint64_t rounds = argc == 3 ? strtoull(argv[2], NULL, 10) / RELOAD_EVERY / PARTS : 0;
    if (rounds == 0) return 2;
    evecs_world *world = open_world();
    evecs_mods_load(world, argv[1], NULL);

    // Memory rises and falls between clean-ups, so it is the peaks that are compared.
    size_t early = 0, late = 0, early_mappings = 0;
    for (int part = 0; part < PARTS; part++) {
        size_t peak = 0;
        for (uint64_t round = 0; round < rounds; round++) {
            evecs_step(world, RELOAD_EVERY);
            size_t bytes = heap_bytes();
            if (bytes > peak) peak = bytes;
            evecs_mods_reload(world, "native");
            evecs_mods_reload(world, "script");
        }
        size_t *half = part < PARTS / 2 ? &early : &late;
        if (peak > *half) *half = peak;
        if (part < PARTS / 2) early_mappings = mappings();
        printf("tick %" PRIu64 ": heap at most %zu KiB, %zu archetypes, %zu mappings\n",
               evecs_clock_of(world).tick, peak / 1024, evecs_stats_of(world).archetypes,
               mappings());
    }

    uint64_t ticks = evecs_clock_of(world).tick;
    printf("%" PRIu64 " right hits and %" PRIu64 " notes\n", right_hits, notes_read);
    bool flat = late <= early + early / 10 && mappings() <= early_mappings;
    bool right = right_hits == ticks && notes_read == ticks && !evecs_last_error(world).status;
    evecs_world_free(world);
    return !(flat && right);
}
