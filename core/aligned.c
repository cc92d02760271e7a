// Memory for values of any alignment, from an allocator that promises only malloc's.
#include <evecs/containers.h>

// The byte before the memory says how far into its block that is.
void *evecs_aligned_new(size_t size) {
    unsigned char *block = evecs_realloc(NULL, size + EVECS_MAX_ALIGNMENT);
    size_t skipped = EVECS_MAX_ALIGNMENT - (uintptr_t)block % EVECS_MAX_ALIGNMENT;
    block[skipped - 1] = (unsigned char)skipped;
    return block + skipped;
}

void *evecs_aligned_block(void *memory) {
    unsigned char *start = memory;
    return start ? start - start[-1] : NULL;
}
