// What the engine's fuzz targets share.
#pragma once

#include <evecs/containers.h>

#include <evecs.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool truth) {
    if (!truth) abort();
}

// Counts the error in the int at `user`.
static inline void check_message(const evecs_error *error, void *user) {
    require(error->status != EVECS_OK && error->message[0]);
    for (const char *at = error->message; *at; at++)
        require(*at == '\n' || (unsigned char)*at >= ' ');
    ++*(int *)user;
}

// Release with free().
static inline char *as_text(const uint8_t *data, size_t size) {
    char *text = evecs_zalloc(size + 1);
    return size ? memcpy(text, data, size) : text;
}
