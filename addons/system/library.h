// Shared libraries. Each is opened as a private copy under a new name: opening the same path again
// could give the old code back, and a build could not safely overwrite a file that is in use.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#if defined(__x86_64__) || defined(_M_X64)
#define PROCESSOR_NAME "x86_64"
#elif defined(__aarch64__) || defined(_M_ARM64)
#define PROCESSOR_NAME "aarch64"
#elif defined(__i386__) || defined(_M_IX86)
#define PROCESSOR_NAME "x86"
#elif defined(__arm__)
#define PROCESSOR_NAME "arm"
#else
#define PROCESSOR_NAME "other"
#endif

// What a native mod's file may be called here, the best first. Ends with NULL.
extern const char *const evecs__library_names[];

typedef struct library_image {
    const char *bytes;
    size_t size;
} library_image;

// Whether it is a library, and written to its end.
bool evecs__library_is_whole(library_image image);

// It starts with fresh statics, and finds libraries of its own in `folder`. `name` goes into the
// copy's, for debuggers. On failure, this appends the cause to the stb_ds array `*why`.
typedef struct open_library open_library;
open_library *evecs__library_open(library_image image, const char *name, const char *folder,
                                  char **why);
void evecs__library_close(open_library *library);

void *evecs__library_find(open_library *library, const char *symbol);
bool evecs__library_has_own_engine(open_library *library);
