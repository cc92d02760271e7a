// What each system's library.c reads and copies a library with.
#pragma once

#include "addons/system/disk.h"
#include "addons/system/library.h"

#include <evecs/containers.h>

#include <errno.h>

static inline bool image_has(library_image image, uint64_t offset, uint64_t size) {
    return offset <= image.size && size <= image.size - offset;
}

static inline bool image_read(library_image image, uint64_t offset, void *to, size_t size) {
    return image_has(image, offset, size) && memcpy(to, image.bytes + offset, size);
}

static inline bool image_write(library_image image, const char *path, char **why) {
    FILE *file = evecs__disk_open(path, TO_CREATE);
    bool written = file && fwrite(image.bytes, 1, image.size, file) == image.size;
    if (file && fclose(file)) written = false;
    if (!written) evecs_printf(why, "cannot copy it to %s: %s", path, strerror(errno));
    return written;
}

// `variable` is the one of the environment that moves it.
static inline char *scratch_for_copy(const char *variable, char **why) {
    char *scratch = evecs__disk_make_scratch("mod");
    if (scratch) return scratch;
    const char *cause = strerror(errno);
    char *parent = evecs__disk_temporary();
    evecs_printf(why, "cannot copy it to %s (%s): %s", parent, variable, cause);
    evecs_free(parent);
    return NULL;
}
