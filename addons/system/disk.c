// The part of disk.h that is the same on every system.
#include "addons/system/disk_parts.h"

#include "addons/common/words.h"

#include <evecs/containers.h>

typedef struct last_part {
    size_t start, end;
} last_part;

static last_part last_part_of(const char *path) {
    size_t end = strlen(path);
    while (end > 1 && evecs__disk_is_slash(path[end - 1])) end--;
    size_t start = end;
    while (start && !evecs__disk_is_slash(path[start - 1])) start--;
    return (last_part){start, end};
}

static char *copy_of_part(const char *text, size_t length) {
    return memcpy(evecs_zalloc(length + 1), text, length);
}

char *evecs__disk_name(const char *path) {
    last_part name = last_part_of(path);
    return copy_of_part(path + name.start, name.end - name.start);
}

char *evecs__disk_parent(const char *path) {
    size_t length = last_part_of(path).start;
    // A root keeps its slash, and so does a drive's.
    while (length > 1 && evecs__disk_is_slash(path[length - 1]) && path[length - 2] != ':')
        length--;
    return length ? copy_of_part(path, length) : evecs_strdup(".");
}

char **evecs__disk_names(const char *folder, const char *ending) {
    folder_listing *listing = evecs__disk_list(folder);
    if (!listing) return NULL;
    char **names = NULL;
    for (const char *name; (name = evecs__disk_next(listing));) {
        const char *dot = strrchr(name, '.');
        if (*name != '.' && dot && strcmp(dot, ending) == 0) arrput(names, evecs_strdup(name));
    }
    evecs__disk_close(listing);
    evecs_sort((void *)names, arrlenu(names), sizeof *names, evecs_by_text);
    errno = 0;
    return names;
}

bool evecs__disk_commit(FILE *file, const char *draft, const char *path) {
    if (fflush(file) || !evecs__disk_sync_and_move(file, draft, path)) {
        evecs__disk_discard(file, draft);
        return false;
    }
    fclose(file);
    return true;
}

void evecs__disk_discard(FILE *file, const char *draft) {
    int cause = errno;
    evecs__disk_remove(draft);
    fclose(file);
    errno = cause;
}

bool evecs__disk_is_settled(file_facts facts) { return evecs__time_of_day() > facts.settled_at; }
