#include "disk.h"

#include <evecs/containers.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

static double seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

file_facts evecs__disk_facts(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) return (file_facts){.kind = NO_FILE, .stamp = 1};
    if (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
        return (file_facts){.kind = OTHER_FILE, .stamp = 1};
    int64_t facts[] = {(int64_t)file.st_dev, (int64_t)file.st_ino, file.st_size,
                       file.st_mtim.tv_sec,  file.st_mtim.tv_nsec, file.st_ctim.tv_sec,
                       file.st_ctim.tv_nsec};
    // A file system's clock ticks in milliseconds, or else in up to two seconds.
    double tick = file.st_ctim.tv_nsec ? 0.05 : 2.05;
    return (file_facts){.kind = S_ISDIR(file.st_mode) ? FOLDER : PLAIN_FILE,
                        .size = (uint64_t)file.st_size,
                        .identity = stbds_hash_bytes(facts, 2 * sizeof *facts, 0),
                        .stamp = stbds_hash_bytes(facts, sizeof facts, 0) | 2,
                        .settled_at = seconds_of(file.st_ctim) + tick};
}

bool evecs__disk_is_settled(file_facts facts) {
    struct timespec now;
    return timespec_get(&now, TIME_UTC) && seconds_of(now) > facts.settled_at;
}

bool evecs__disk_is_inside(const char *folder, const char *path) {
    char real_folder[PATH_MAX], real_path[PATH_MAX];
    const char *outer = realpath(folder, real_folder), *inner = realpath(path, real_path);
    bool inside =
        outer && inner && strncmp(inner, outer, strlen(outer)) == 0 && inner[strlen(outer)] == '/';
    return inside;
}

char *evecs__disk_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file) return NULL;
    char *bytes = evecs_zalloc(*size + 1);
    *size = fread(bytes, 1, *size, file);
    bool failed = ferror(file);
    fclose(file);
    if (failed) evecs_free(bytes);
    return failed ? NULL : bytes;
}

static bool is_ignored(const char *name) {
    static const char *const litter[] = {"__MACOSX",     "Thumbs.db",  "desktop.ini",
                                         "$RECYCLE.BIN", "lost+found", "System Volume Information",
                                         "@eaDir"};
    for (size_t i = 0; i < sizeof litter / sizeof *litter; i++)
        if (*name == *litter[i] && strcmp(name, litter[i]) == 0) return true;
    return name[0] == '.' || name[0] == '#' || name[strlen(name) - 1] == '~';
}

folder_listing *evecs__disk_list(const char *folder) { return (folder_listing *)opendir(folder); }

const char *evecs__disk_next(folder_listing *listing) {
    for (const struct dirent *entry; listing && (entry = readdir((DIR *)listing));)
        if (!is_ignored(entry->d_name)) return entry->d_name;
    return NULL;
}

void evecs__disk_close(folder_listing *listing) {
    if (listing) closedir((DIR *)listing);
}
