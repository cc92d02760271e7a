// The web has no native mods. As no file can be one, nothing calls the rest.
#include "addons/system/library.h"

#include <stdlib.h>

const char *const evecs__library_names[] = {NULL};

bool evecs__library_is_whole(library_image image) { return (void)image, false; }

open_library *evecs__library_open(library_image image, const char *name, const char *folder,
                                  char **why) {
    (void)image, (void)name, (void)folder, (void)why;
    abort();
}

void evecs__library_close(open_library *library) { (void)library; }

void *evecs__library_find(open_library *library, const char *symbol) {
    return (void)library, (void)symbol, NULL;
}

bool evecs__library_has_own_engine(open_library *library) { return (void)library, false; }
