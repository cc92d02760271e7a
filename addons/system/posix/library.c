// The copy is made in a new folder that only this user can write to. A library that looks for
// others beside itself finds there a link to each thing in the mod's folder.
#define _GNU_SOURCE
#include "addons/system/posix/format.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <unistd.h>

struct open_library {
    void *handle;
    char **made; // paths, to remove from the last to the first
};

static const char *path_to_make(open_library *library, const char *folder, const char *name) {
    char *path = NULL;
    evecs_printf(&path, "%s/%s", folder, name);
    arrput(library->made, evecs_strdup(path));
    arrfree(path);
    return arrlast(library->made);
}

static void remove_made(open_library *library) {
    while (arrlenu(library->made)) {
        char *path = arrpop(library->made);
        evecs__disk_remove(path);
        evecs_free(path);
    }
    arrfree(library->made);
}

// Returns the folder of links. It lies as deep as the real one, so that no "../" in a library's
// search path leads out to where others can write.
static const char *mirror_folder(open_library *library, const char *scratch, const char *folder) {
    char *real = evecs__disk_real_path(folder), *target = NULL;
    const char *mirror = scratch;
    for (const char *slash = real; slash; slash = strchr(slash + 1, '/'))
        evecs__disk_make_folder(mirror = path_to_make(library, mirror, "_"));
    folder_listing *listing = real ? evecs__disk_list(real) : NULL;
    for (const char *name; (name = evecs__disk_next(listing));) {
        arrclear(target);
        evecs_printf(&target, "%s/%s", real, name);
        if (symlink(target, path_to_make(library, mirror, name))) break; // dlopen names the lack
    }
    evecs__disk_close(listing);
    arrfree(target);
    evecs_free(real);
    return mirror;
}

static void explain_dlopen(const char *copy, char **why) {
    const char *cause = dlerror(), *advice = "";
    size_t length = strlen(copy);
    if (strncmp(cause, copy, length) == 0 && cause[length] == ':') cause += length + 2;
    if (strstr(cause, "undefined symbol: evecs_"))
        advice = " (this host runs evecs " EVECS_VERSION "; was the mod built for another?)";
    else if (strstr(cause, "failed to map segment"))
        advice = " (set TMPDIR to a folder that programs may run from)";
    else if (strstr(cause, "cannot open shared object file"))
        advice = " (to find libraries in its own folder, link it with -Wl,-rpath,'$ORIGIN')";
    evecs_printf(why, "%s%s", cause, advice);
}

static void *open_copy(library_image image, const char *name, const char *folder, char **why) {
    char *copy = NULL, *bytes = memcpy(evecs_realloc(NULL, image.size), image.bytes, image.size);
    evecs_printf(&copy, "%s/%s-%" PRIu64, folder, name, evecs_nanoseconds());
    evecs__library_unshare(bytes, image.size);
    void *handle = NULL;
    if (image_write((library_image){bytes, image.size}, copy, why)) {
        handle = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
        if (!handle) explain_dlopen(copy, why);
    }
    unlink(copy);
    evecs_free(bytes);
    arrfree(copy);
    return handle;
}

open_library *evecs__library_open(library_image image, const char *name, const char *folder,
                                  char **why) {
    char *scratch = scratch_for_copy("TMPDIR", why);
    if (!scratch) return NULL;
    open_library *library = evecs_zalloc(sizeof *library);
    arrput(library->made, scratch);
    // Such a library may open another at any time, so its links stay for as long as it does.
    bool looks_around = memmem(image.bytes, image.size, OWN_FOLDER, strlen(OWN_FOLDER));
    library->handle = open_copy(
        image, name, looks_around ? mirror_folder(library, scratch, folder) : scratch, why);
    if (!looks_around) remove_made(library);
    if (library->handle) return library;
    evecs__library_close(library);
    return NULL;
}

void evecs__library_close(open_library *library) {
    if (library->handle) dlclose(library->handle);
    remove_made(library);
    evecs_free(library);
}

void *evecs__library_find(open_library *library, const char *symbol) {
    return dlsym(library->handle, symbol);
}

bool evecs__library_has_own_engine(open_library *library) {
    void *its = dlsym(library->handle, "evecs_report");
    return its && (uintptr_t)its != (uintptr_t)evecs_report;
}
