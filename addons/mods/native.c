// The language of shared libraries.
#include "fingerprint.h"
#include "loader.h"

#include "addons/system/library.h"

typedef struct library {
    open_library *handle;
    void (*release)(void);
} library;

// Returns NULL after reporting why.
static open_library *open_entry(const evecs_mod *mod) {
    library_image image;
    const char *name = mod->entry + strlen(mod->folder) + 1;
    if (evecs_mod_read(mod, NULL, name, &image.bytes, &image.size) != EVECS_OK) return NULL;
    if (!evecs__library_is_whole(image)) {
        evecs_report(mod->world, EVECS_IO, "%s is half written, or is not a shared library",
                     mod->entry);
        return NULL;
    }
    char *why = NULL;
    open_library *handle = evecs__library_open(image, mod->name, mod->folder, &why);
    if (!handle) evecs_report(mod->world, EVECS_IO, "cannot load %s: %s", mod->entry, why);
    arrfree(why);
    return handle;
}

// Returns NULL after reporting why.
static const evecs_native_mod *entry_of(const evecs_mod *mod, open_library *handle) {
    const evecs_native_mod *entry = evecs__library_find(handle, "evecs_mod_entry");
    const char *misfit = entry ? evecs__first_misfit(entry) : NULL;
    if (misfit)
        evecs_report(mod->world, EVECS_LAYOUT,
                     "mod %s was built for evecs %s, but this host runs %s, in which %s differs: "
                     "build it again with this host's headers",
                     mod->name, entry->built_for, EVECS_VERSION, misfit);
    else if (!entry || !entry->load)
        evecs_report(mod->world, EVECS_INVALID, "%s has no entry: add EVECS_MOD(load, NULL);",
                     mod->entry);
    else if (evecs__library_has_own_engine(handle))
        evecs_report(mod->world, EVECS_INVALID,
                     "%s links its own copy of evecs: build it with the headers alone", mod->entry);
    else return entry;
    return NULL;
}

static bool load_library(const evecs_mod *mod, void **state, void *user) {
    (void)user;
    library *loaded = *state = evecs_zalloc(sizeof *loaded);
    loaded->handle = open_entry(mod);
    const evecs_native_mod *entry = loaded->handle ? entry_of(mod, loaded->handle) : NULL;
    if (!entry) return false;
    loaded->release = entry->release;
    return entry->load(mod->world, mod);
}

static void release_library(void *state) {
    library *loaded = state;
    if (loaded->release) loaded->release();
    if (loaded->handle) evecs__library_close(loaded->handle);
    evecs_free(loaded);
}

const evecs_language evecs__native_language = {.load = load_library, .release = release_library};
