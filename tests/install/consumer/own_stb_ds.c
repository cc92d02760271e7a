// A host with its own stb_ds, whose allocator evecs must not end up calling.
#include <evecs.h>
#include <stdlib.h>

static int allocations;

#define STBDS_REALLOC(context, memory, size) (allocations++, realloc(memory, size))
#define STBDS_FREE(context, memory) free(memory)
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id *tags = NULL;
    arrput(tags, evecs_tag(world, "Mine"));
    bool right = tags[0] == evecs_lookup(world, "Mine") && allocations == 1;
    arrfree(tags);
    evecs_world_free(world);
    return !right;
}
