#define _GNU_SOURCE
#include "addons/system/disk_parts.h"

#include <evecs/containers.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define secure_getenv(name) (issetugid() ? NULL : getenv(name))
#elif defined(__EMSCRIPTEN__)
#define secure_getenv getenv
#endif

static double seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double evecs__time_of_day(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return seconds_of(now);
}

file_facts evecs__disk_facts(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0) return (file_facts){.kind = NO_FILE, .stamp = 1};
    if (!S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
        return (file_facts){.kind = OTHER_FILE, .stamp = 1};
    uint64_t facts[] = {(uint64_t)file.st_dev,          (uint64_t)file.st_ino,
                        (uint64_t)file.st_size,         (uint64_t)file.st_mtim.tv_sec,
                        (uint64_t)file.st_mtim.tv_nsec, (uint64_t)file.st_ctim.tv_sec,
                        (uint64_t)file.st_ctim.tv_nsec};
    return (file_facts){.kind = S_ISDIR(file.st_mode) ? FOLDER : PLAIN_FILE,
                        .size = (uint64_t)file.st_size,
                        .identity = hash_of_words(facts, 2),
                        .stamp = hash_of_words(facts, sizeof facts / sizeof *facts) | 2,
                        .settled_at =
                            seconds_of(file.st_ctim) + settling_time(file.st_ctim.tv_nsec)};
}

bool evecs__disk_is_vacant(const char *path) {
    struct stat file;
    return lstat(path, &file) != 0 && errno == ENOENT;
}

bool evecs__disk_may_write(const char *path) { return access(path, W_OK) == 0; }

char *evecs__disk_real_path(const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? evecs_strdup(real) : NULL;
}

bool evecs__disk_is_slash(char character) { return character == '/'; }

FILE *evecs__disk_open(const char *path, file_use use) {
    return fopen(path, use == TO_READ ? "rbe" : use == TO_CREATE ? "wbxe" : "wbe");
}

ptrdiff_t evecs__disk_read_some(FILE *file, char *bytes, unsigned size) {
    return read(fileno(file), bytes, size);
}

// Keeps errno.
static void give_up_file(int descriptor, const char *to_remove) {
    int cause = errno;
    if (to_remove) unlink(to_remove);
    close(descriptor);
    errno = cause;
}

bool evecs__disk_write_private(const char *path, const char *text) {
    char *draft = NULL;
    evecs_printf(&draft, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    bool written = descriptor >= 0 && dprintf(descriptor, "%s", text) >= 0 && !rename(draft, path);
    if (descriptor >= 0) give_up_file(descriptor, written ? NULL : draft);
    arrfree(draft);
    return written;
}

bool evecs__disk_is_private(const char *path) {
    struct stat file;
    return lstat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
           !(file.st_mode & (S_IRWXG | S_IRWXO));
}

// The lock's last holder may have renamed the file since it was opened.
static bool claim_draft(int descriptor, const char *draft) {
#ifdef __EMSCRIPTEN__ // which has one thread and no locks
    return (void)descriptor, (void)draft, true;
#else
    struct stat opened, named;
    bool locked = !flock(descriptor, LOCK_EX | LOCK_NB);
    if ((!locked && errno != EWOULDBLOCK) || fstat(descriptor, &opened)) return false;
    if (locked && !stat(draft, &named) && named.st_ino == opened.st_ino) return true;
    errno = EBUSY;
    return false;
#endif
}

FILE *evecs__disk_draft(const char *draft, const char *path) {
    struct stat old;
    bool exists = !stat(path, &old);
    mode_t mode = exists ? old.st_mode & 0777 : 0666;
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (descriptor < 0) return NULL;
    bool ours = claim_draft(descriptor, draft) && !ftruncate(descriptor, 0);
    FILE *file = ours ? fdopen(descriptor, "wb") : NULL;
    if (!file) give_up_file(descriptor, NULL);
    else if (exists) fchmod(descriptor, mode); // some file systems have none, which stops no save
    return file;
}

bool evecs__disk_sync_and_move(FILE *file, const char *from, const char *to) {
    return !fsync(fileno(file)) && !rename(from, to);
}

bool evecs__disk_sync_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool synced = !fsync(descriptor) || errno == EINVAL;
    give_up_file(descriptor, NULL);
    return synced;
}

bool evecs__disk_make_folder(const char *path) { return !mkdir(path, 0777); }

bool evecs__disk_remove(const char *path) { return !unlink(path) || !rmdir(path); }

char *evecs__disk_temporary(void) {
    const char *folder = secure_getenv("TMPDIR");
    return evecs_strdup(folder && *folder ? folder : "/tmp");
}

char *evecs__disk_make_scratch(const char *purpose) {
    char *parent = evecs__disk_temporary(), *pattern = NULL;
    evecs_printf(&pattern, "%s/evecs-%s-XXXXXX", parent, purpose);
    char *folder = mkdtemp(pattern) ? evecs_strdup(pattern) : NULL;
    arrfree(pattern);
    evecs_free(parent);
    return folder;
}

folder_listing *evecs__disk_list(const char *folder) { return (folder_listing *)opendir(folder); }

const char *evecs__disk_next(folder_listing *listing) {
    for (const struct dirent *entry; listing && (entry = readdir((DIR *)listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

void evecs__disk_close(folder_listing *listing) {
    if (listing) closedir((DIR *)listing);
}

bool evecs__random_bytes(void *bytes, size_t count) { return !getentropy(bytes, count); }
