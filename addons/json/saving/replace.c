#include "addons/json/saving/replace.h"

#include "addons/system/disk.h"

#include <errno.h>

bool evecs__replace_fail(Codec *job) {
    return evecs__json_fail(job, EVECS_IO, "%s", strerror(errno));
}

bool evecs__replace_begin(Replacement *out, Codec *job, const char *path) {
    // Renaming over a symbolic link would replace the link and not the save.
    *out = (Replacement){.path = evecs__disk_real_path(path)};
    if (!out->path) out->path = evecs_strdup(path);
    file_facts old = evecs__disk_facts(out->path);
    if (!*path || (old.kind != NO_FILE && old.kind != PLAIN_FILE))
        return evecs__json_fail(job, EVECS_IO, "it is not a regular file");
    if (old.kind == PLAIN_FILE && !evecs__disk_may_write(out->path))
        return evecs__replace_fail(job);

    // It has one name, so that killed saves do not pile up.
    evecs_printf(&out->temporary, "%s.saving", out->path);
    out->file = evecs__disk_draft(out->temporary, out->path);
    if (out->file) return !job->status;
    if (errno != EBUSY) return evecs__replace_fail(job);
    return evecs__json_fail(job, EVECS_IO, "another save to this file is under way");
}

// The new file is in place either way, so a failure here is only a warning.
static void sync_folder(Replacement *out) {
    char *folder = evecs__disk_parent(out->path);
    if (!evecs__disk_sync_folder(folder))
        evecs_printf(&out->warning, "a power cut could undo the save in %s: %s", folder,
                     strerror(errno));
    evecs_free(folder);
}

void evecs__replace_end(Replacement *out, Codec *job) {
    if (out->file) {
        if (job->status) evecs__disk_discard(out->file, out->temporary);
        else if (evecs__disk_commit(out->file, out->temporary, out->path)) sync_folder(out);
        else evecs__replace_fail(job);
    }
    evecs_free(out->path);
    arrfree(out->temporary);
}
