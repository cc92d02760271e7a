#include "core/platform.h"

#include <evecs/containers.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

uint64_t evecs_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint32_t evecs__processors(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

void evecs__with_signal_stack(void (*body)(void *data), void *data) {
    enum { BYTES = 1 << 16 };
    void *spare = evecs_zalloc(BYTES);
    stack_t before;
    // A sanitizer brings its own.
    bool ours = !sigaltstack(NULL, &before) && before.ss_flags & SS_DISABLE &&
                !sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = BYTES}, NULL);
    body(data);
    if (ours) sigaltstack(&before, NULL);
    evecs_free(spare);
}
