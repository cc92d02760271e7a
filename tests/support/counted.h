// An allocator that counts. Its blocks start past a header, so giving one to free is a crash.
#pragma once

#include <evecs.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct counts {
    _Atomic int64_t allocations, bytes;
    size_t largest; // that it grants, or 0 for any
} counts;

typedef union counted_header {
    size_t size;
    max_align_t alignment;
} counted_header;

static _Thread_local volatile bool counting; // its own call of the C library is under way

static inline void *counted_resize(void *memory, size_t size, void *user) {
    counts *so_far = user;
    if (!size) abort();
    if (so_far->largest && size > so_far->largest) return NULL;
    counted_header *header = memory ? (counted_header *)memory - 1 : NULL;
    so_far->allocations++;
    so_far->bytes += (int64_t)size - (int64_t)(header ? header->size : 0);
    counting = true;
    header = realloc(header, sizeof *header + size);
    counting = false;
    if (!header) abort();
    header->size = size;
    return header + 1;
}

static inline void counted_release(void *memory, void *user) {
    counted_header *header = (counted_header *)memory - 1;
    ((counts *)user)->bytes -= (int64_t)header->size;
    free(header);
}

static inline evecs_status count_into(counts *so_far) {
    return evecs_set_allocator(&(evecs_allocator){counted_resize, counted_release, so_far});
}

// For tests with a main of their own.
#define CHECK(truth)                                                                               \
    ((truth) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #truth), exit(1)))
