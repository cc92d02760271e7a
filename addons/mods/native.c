// The language of shared libraries.
//
// Each load maps a private copy under a new name. Opening the same path again could give the old
// code back, and a build that overwrote a mapped file would crash the game.
#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct library {
    void *handle;
    void (*release)(void);
} library;

typedef struct image {
    const char *bytes;
    size_t size;
} image;

static bool read_at(image file, void *to, size_t size, uint64_t offset) {
    if (offset > file.size || size > file.size - offset) return false;
    memcpy(to, file.bytes + offset, size);
    return true;
}

// dlopen maps what the headers promise, and touching a part that is not there raises SIGBUS.
// Linkers put the table of sections last, so a file that has it is written to its end.
static bool is_whole(image file) {
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    if (header.e_ehsize != sizeof header) return true; // for another machine, as dlopen will say
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
            segment.p_offset > file.size || segment.p_filesz > file.size - segment.p_offset)
            return false;
    }
    if (header.e_shnum == 0) return true;
    ElfW(Shdr) last;
    uint64_t at = header.e_shoff + (header.e_shnum - 1U) * sizeof last;
    return read_at(file, &last, sizeof last, at) && last.sh_type != SHT_NULL;
}

// Has no bytes after reporting why.
static image read_library(const evecs_mod *mod) {
    image file;
    if (evecs_mod_read(mod, NULL, evecs__native_language.entry, &file.bytes, &file.size) !=
        EVECS_OK)
        return file;
    if (is_whole(file)) return file;
    evecs_report(mod->world, EVECS_IO, "%s is half written, or is not a shared library",
                 mod->entry);
    return (image){0};
}

static bool copy_library(const evecs_mod *mod, int to, const char *copy) {
    image file = read_library(mod);
    for (size_t done = 0; done < file.size;) {
        ssize_t written = write(to, file.bytes + done, file.size - done);
        if (written < 0) {
            evecs_report(mod->world, EVECS_IO, "cannot copy %s to %s: %s", mod->entry, copy,
                         strerror(errno));
            return false;
        }
        done += (size_t)written;
    }
    return file.bytes;
}

static void report_dlopen(const evecs_mod *mod, const char *copy) {
    const char *why = dlerror(), *advice = "";
    size_t length = strlen(copy);
    if (strncmp(why, copy, length) == 0 && why[length] == ':') why += length + 2;
    if (strstr(why, "undefined symbol: evecs_"))
        advice = " (this host runs evecs " EVECS_VERSION "; was the mod built for another?)";
    else if (strstr(why, "failed to map segment"))
        advice = " (set TMPDIR to a folder that programs may run from)";
    evecs_report(mod->world, EVECS_IO, "cannot load %s: %s%s", mod->entry, why, advice);
}

static void *open_copy(const evecs_mod *mod) {
    static atomic_uint_fast64_t serial;
    const char *folder = secure_getenv("TMPDIR");
    if (!folder || !folder[0]) folder = "/tmp";
    char *copy = NULL;
    set_text(copy, "%s/evecs-%s-%" PRIuFAST64 "-XXXXXX", folder, mod->name, serial++);
    void *handle = NULL;
    int file = mkostemp(copy, O_CLOEXEC);
    if (file < 0) {
        evecs_report(mod->world, EVECS_IO, "cannot copy %s to %s (TMPDIR): %s", mod->entry, folder,
                     strerror(errno));
    } else {
        if (copy_library(mod, file, copy)) {
            handle = dlopen(copy, RTLD_NOW | RTLD_LOCAL);
            if (!handle) report_dlopen(mod, copy);
        }
        close(file);
        unlink(copy);
    }
    arrfree(copy);
    return handle;
}

// Returns NULL after reporting why.
static const evecs_native_mod *entry_of(const evecs_mod *mod, void *handle) {
    const evecs_native_mod *entry = dlsym(handle, "evecs_mod_entry");
    void *its_engine = dlsym(handle, "evecs_report");
    if (!entry || (entry->abi == EVECS_MOD_ABI && !entry->load))
        evecs_report(mod->world, EVECS_INVALID, "%s has no entry: add EVECS_MOD(load, NULL);",
                     mod->entry);
    else if (entry->abi != EVECS_MOD_ABI)
        evecs_report(mod->world, EVECS_LAYOUT,
                     "mod %s was built for evecs %s (ABI %" PRIu32 "), but this host runs %s "
                     "(ABI %d): build it again",
                     mod->name, entry->built_for, entry->abi, EVECS_VERSION, EVECS_MOD_ABI);
    else if (its_engine && its_engine != (void *)evecs_report)
        evecs_report(mod->world, EVECS_INVALID,
                     "%s links its own copy of evecs: build it with the headers alone", mod->entry);
    else return entry;
    return NULL;
}

static bool load_library(const evecs_mod *mod, void **state, void *user) {
    (void)user;
    library *loaded = *state = evecs_zalloc(sizeof *loaded);
    loaded->handle = open_copy(mod);
    const evecs_native_mod *entry = loaded->handle ? entry_of(mod, loaded->handle) : NULL;
    if (!entry) return false;
    loaded->release = entry->release;
    return entry->load(mod->world, mod);
}

static void release_library(void *state) {
    library *loaded = state;
    if (loaded->release) loaded->release();
    if (loaded->handle) dlclose(loaded->handle);
    evecs_free(loaded);
}

const evecs_language evecs__native_language = {
    .entry = "mod.so", .load = load_library, .release = release_library};
