#define _GNU_SOURCE
#include "folder.h"

#include "addons/system/disk.h"
#include "libraries/probe.h"
#include <evecs/containers.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int mapped;
const evecs_mod *latest;
static char *scratch;

static char *read_bytes(const char *path) {
    char *bytes = NULL;
    FILE *file = fopen(path, "rb");
    expect(file);
    for (int byte; (byte = getc(file)) != EOF;) arrput(bytes, (char)byte);
    fclose(file);
    return bytes;
}

static bool read_library(const evecs_mod *mod, const char *owner) {
    const char *text;
    if (evecs_mod_read(mod, owner, "lib/part.txt", &text, NULL) != EVECS_OK) return false;
    note("(%s)", text ? text : "absent");
    return !text || strcmp(text, "fail") != 0;
}

static bool load_plain(const evecs_mod *mod, void **state, void *user) {
    (void)state;
    (void)user;
    mapped++;
    latest = mod;
    note("%s", mod->name);
    const char *text;
    if (evecs_mod_read(mod, NULL, "init.txt", &text, NULL) != EVECS_OK || !text) return false;
    if (strncmp(text, "read ", 5) == 0) return read_library(mod, text + 5);
    bool fails = strcmp(text, "fail") == 0;
    if (fails) evecs_report(mod->world, EVECS_SYNTAX, "%s says fail", mod->entry);
    return !fails;
}

static void release_plain(void *state) {
    (void)state;
    mapped--;
}

void reopen(void) {
    static probe_host host = {note, &mapped};
    open_world(NULL);
    evecs_tag(world, "Hit");
    evecs_addon_set(world, "probe", &host, NULL);
    evecs_language plain = {.entry = "init.txt", .load = load_plain, .release = release_plain};
    expect_ok(evecs_mods_add_language(world, &plain));
}

void enter_scratch(void) {
    scratch = evecs__disk_make_scratch("test");
    expect(scratch && chdir(scratch) == 0 && mkdir("mods", 0700) == 0);
    reopen();
}

void leave_scratch(void) {
    close_world();
    expect_eq(chdir(".."), 0);
    remove_all(scratch);
    evecs_free(scratch);
    expect_eq(mapped, 0);
}

void put_bytes(const char *path, const void *bytes, size_t size) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(text_of("%.*s", (int)(slash - path), path), 0700);
    FILE *file = fopen(path, "wb");
    expect(file && (size == 0 || fwrite(bytes, size, 1, file) == 1) && fclose(file) == 0);
    // Two writes may fall in one tick of the file system's clock.
    static time_t writes;
    struct timespec when = {.tv_sec = ++writes};
    expect_eq(utimensat(AT_FDCWD, path, (struct timespec[]){when, when}, 0), 0);
}

void put(const char *path, const char *text) {
    char *quoted = evecs_strdup(text);
    for (char *at = quoted; (at = strchr(at, '\''));) *at = '"';
    put_bytes(path, quoted, strlen(quoted));
    free(quoted);
}

// Tries before it looks inside, so that no link is followed.
void remove_all(const char *path) {
    if (evecs__disk_remove(path)) return;
    folder_listing *inside = evecs__disk_list(path);
    for (const char *name; (name = evecs__disk_next(inside));) {
        char *inner = NULL;
        evecs_printf(&inner, "%s/%s", path, name);
        remove_all(inner);
        arrfree(inner);
    }
    evecs__disk_close(inside);
    expect(evecs__disk_remove(path));
}

char *library_bytes(const char *library) {
#ifdef __EMSCRIPTEN__
    cr_skip_test("the web has no native mods");
#endif
    return read_bytes(text_of("%s/mods_%s" LIBRARY_ENDING, LIBRARIES, library));
}

void put_library(const char *mod, const char *library) {
    char *bytes = library_bytes(library);
    put_bytes(text_of("mods/%s/" MOD_LIBRARY, mod), bytes, arrlenu(bytes));
    arrfree(bytes);
}

static void put_manifest(const char *folder, const char *name, const char *version,
                         const char *more) {
    put(text_of("mods/%s/mod.json", folder),
        text_of("{'name': '%s', 'version': '%s'%s%s}", name, version, more[0] ? ",\n" : "", more));
}

void put_plain_in(const char *folder, const char *name, const char *version, const char *more) {
    put_manifest(folder, name, version, more);
    put(text_of("mods/%s/init.txt", folder), "");
}

void put_plain(const char *name, const char *more) { put_plain_in(name, name, "1.0.0", more); }

void put_probe(const char *name, const char *act, const char *other) {
    put_manifest(name, name, "1.0.0",
                 text_of("'settings': {'act': '%s', 'other': '%s'}", act, other));
    put_library(name, "probe1");
}

void put_bank(const char *name, const char *version, const char *more, const char *settings) {
    put(text_of("mods/%s/mod.json", name),
        text_of("{'name': '%s', 'version': '%s', %s%s'settings': {%s}}", name, version, more,
                more[0] ? ", " : "", settings));
    put_library(name, "bank");
}

const char *running(void) {
    const char *names = "", *name;
    for (size_t i = 0; (name = evecs_mod_at(world, i).name); i++)
        names = text_of("%s%s%s", names, i ? " " : "", name);
    return names;
}

void note_change(const char *name, const char *version, void *user) {
    (void)user;
    note("[%s %s]", name, version ? version : "gone");
}

static void add_state(const evecs_mod_listing *mod, void *text) {
    evecs_printf(text, " %s:%s", mod->name, evecs_mod_state_text(mod->state));
}

const char *states(void) {
    char *text = NULL;
    evecs_mods_list(world, add_state, &text);
    const char *kept = text_of("%s", text ? text + 1 : "");
    arrfree(text);
    return kept;
}

static void keep_if_named(const evecs_mod_listing *mod, void *user) {
    evecs_mod_listing *kept = user;
    if (strcmp(mod->name, kept->name) != 0 || kept->folder) return;
    *kept = (evecs_mod_listing){.name = kept->name,
                                .version = text_of("%s", mod->version),
                                .folder = text_of("%s", mod->folder),
                                .state = mod->state,
                                .reason = mod->reason ? text_of("%s", mod->reason) : NULL,
                                .loads = mod->loads};
}

evecs_mod_listing listing(const char *name) {
    evecs_mod_listing kept = {.name = name};
    evecs_mods_list(world, keep_if_named, &kept);
    expect(kept.folder);
    return kept;
}

evecs_outcome fire_hit(void) {
    return evecs_fire(world, &(evecs_event){.with = {{evecs_lookup(world, "Hit"), NULL}}});
}
