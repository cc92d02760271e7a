#include "addons/json/saving/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool evecs__replace_fail(Codec *job) {
    return evecs__json_fail(job, EVECS_IO, "%s", strerror(errno));
}

// The temporary file has one name, so that killed saves do not pile up, and a lock, so that two
// saves never share it. The lock's last holder may have renamed it since it was opened.
static bool claim(Codec *job, int descriptor, const char *temporary) {
    struct stat opened, named;
    bool locked = !flock(descriptor, LOCK_EX | LOCK_NB);
    if ((!locked && errno != EWOULDBLOCK) || fstat(descriptor, &opened))
        return evecs__replace_fail(job);
    if (locked && !stat(temporary, &named) && named.st_ino == opened.st_ino) return true;
    return evecs__json_fail(job, EVECS_IO, "another save to this file is under way");
}

bool evecs__replace_begin(Replacement *out, Codec *job, const char *path) {
    // Renaming over a symbolic link would replace the link and not the save.
    char real[PATH_MAX];
    *out = (Replacement){.path = evecs_strdup(realpath(path, real) ? real : path)};
    struct stat old;
    bool exists = !stat(out->path, &old);
    if (!*path || (exists && !S_ISREG(old.st_mode)))
        return evecs__json_fail(job, EVECS_IO, "it is not a regular file");
    if (exists && access(out->path, W_OK)) return evecs__replace_fail(job);

    evecs_printf(&out->temporary, "%s.saving", out->path);
    mode_t mode = exists ? old.st_mode & 0777 : 0666;
    int descriptor = open(out->temporary, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (descriptor < 0) return evecs__replace_fail(job);
    if (claim(job, descriptor, out->temporary) && !ftruncate(descriptor, 0))
        out->file = fdopen(descriptor, "wb");
    if (!out->file) {
        evecs__replace_fail(job);
        close(descriptor);
    } else if (exists) {
        fchmod(descriptor, mode); // some file systems have no modes, and that stops no save
    }
    return !job->status;
}

// The new file is in place either way, so a failure here is only a warning.
static void sync_folder(Codec *job, char *path) {
    const char *folder = dirname(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || (fsync(descriptor) && errno != EINVAL))
        evecs_report(job->world, EVECS_WARNING, "a power cut could undo the save in %s: %s", folder,
                     strerror(errno));
    if (descriptor >= 0) close(descriptor);
}

void evecs__replace_end(Replacement *out, Codec *job) {
    if (out->file) {
        if (!job->status &&
            (fflush(out->file) || fsync(fileno(out->file)) || rename(out->temporary, out->path)))
            evecs__replace_fail(job);
        if (job->status) unlink(out->temporary);
        else sync_folder(job, out->path);
        fclose(out->file);
    }
    evecs_free(out->path);
    arrfree(out->temporary);
}
