// All that the loader asks of the file system. Links are followed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct file_facts {
    enum { NO_FILE, PLAIN_FILE, FOLDER, OTHER_FILE } kind;
    uint64_t size;
    uint64_t identity; // the same by whatever path
    uint64_t stamp;    // never 0; changes with a file's bytes or a folder's names
    double settled_at; // until this time of day, a change may leave the stamp as it is
} file_facts;

file_facts evecs__disk_facts(const char *path);
bool evecs__disk_is_settled(file_facts facts);

// Whether both are there, and `path` is under `folder` once links are resolved.
bool evecs__disk_is_inside(const char *folder, const char *path);

// Up to `*size` bytes and then a zero, to free. NULL on failure, with errno.
char *evecs__disk_read(const char *path, size_t *size);

// The names in a folder, less those of hidden files, editors' backups and systems' litter.
typedef struct folder_listing folder_listing;
folder_listing *evecs__disk_list(const char *folder);  // NULL on failure, with errno
const char *evecs__disk_next(folder_listing *listing); // NULL after the last
void evecs__disk_close(folder_listing *listing);       // takes NULL
