// The one door through which evecs takes memory.
#include <evecs/containers.h>

#include <stdatomic.h>
#include <stdio.h>

// Where memory comes from. The first allocation settles it for good.
typedef enum MemorySource { UNDECIDED, FROM_LIBC, BEING_SET, FROM_HOST } MemorySource;

static _Atomic MemorySource memory_source;
static evecs_allocator host_allocator;

static MemorySource settle_source(void) {
    for (;;) {
        MemorySource source = UNDECIDED;
        if (atomic_compare_exchange_strong(&memory_source, &source, FROM_LIBC)) return FROM_LIBC;
        if (source != BEING_SET) return source;
    }
}

static inline bool is_from_libc(void) {
    MemorySource source = atomic_load_explicit(&memory_source, memory_order_acquire);
    return source == FROM_LIBC || (source != FROM_HOST && settle_source() == FROM_LIBC);
}

evecs_status evecs_set_allocator(const evecs_allocator *allocator) {
    if (!allocator || !allocator->resize || !allocator->release) return EVECS_INVALID;
    MemorySource source = UNDECIDED;
    if (!atomic_compare_exchange_strong(&memory_source, &source, BEING_SET)) return EVECS_NOT_NOW;
    host_allocator = *allocator;
    atomic_store(&memory_source, FROM_HOST);
    return EVECS_OK;
}

void *evecs_try_realloc(void *memory, size_t size) {
    size += !size;
    if (is_from_libc()) return realloc(memory, size);
    memory = host_allocator.resize(memory, size, host_allocator.user);
    if (size < _Alignof(max_align_t) || (uintptr_t)memory % _Alignof(max_align_t) == 0)
        return memory;
    fprintf(stderr, "evecs: the host's allocator must align memory to %zu bytes, as malloc does\n",
            _Alignof(max_align_t));
    abort();
}

void evecs_free(void *memory) {
    if (!memory) return;
    if (is_from_libc()) free(memory);
    else host_allocator.release(memory, host_allocator.user);
}

static void *or_abort(void *memory, size_t size) {
    if (memory) return memory;
    fprintf(stderr, "evecs: out of memory (asked for %zu bytes)\n", size);
    abort();
}

void *evecs_realloc(void *memory, size_t size) {
    return or_abort(evecs_try_realloc(memory, size), size);
}

void *evecs_malloc(size_t size) { return evecs_realloc(NULL, size); }

void *evecs_zalloc(size_t size) {
    // calloc need not touch fresh pages.
    if (is_from_libc()) return or_abort(calloc(1, size + !size), size);
    return memset(evecs_malloc(size), 0, size);
}

char *evecs_strdup(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(evecs_malloc(size), text, size);
}
