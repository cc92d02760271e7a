#include <evecs.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static void *resize(void *memory, size_t size, void *blocks) {
    if (!memory) atomic_fetch_add((atomic_int *)blocks, 1);
    return realloc(memory, size);
}

static void release(void *memory, void *blocks) {
    atomic_fetch_sub((atomic_int *)blocks, 1);
    free(memory);
}

int main(void) {
    static atomic_int blocks;
    if (evecs_set_allocator(&(evecs_allocator){resize, release, &blocks}) != EVECS_OK) return 1;

    evecs_world *world = evecs_world_new(NULL);
    evecs_spawn(world);
    printf("in use: %s\n", blocks ? "some" : "none");
    evecs_world_free(world);
    printf("in use: %s\n", blocks ? "some" : "none");
}
