// Files and folders. Paths are UTF-8, links are followed, and a call that fails sets errno.
#pragma once

#include <evecs/base.h>
#include <stdio.h>

typedef struct file_facts {
    enum { NO_FILE, PLAIN_FILE, FOLDER, OTHER_FILE } kind; // errno says why there is none
    uint64_t size;
    uint64_t identity; // the same by whatever path
    uint64_t stamp;    // never 0; changes with a file's bytes or a folder's names
    double settled_at; // until this time of day, a change may leave the stamp as it is
} file_facts;

EVECS_API file_facts evecs__disk_facts(const char *path);
EVECS_API bool evecs__disk_is_settled(file_facts facts);
EVECS_API bool evecs__disk_is_vacant(const char *path); // not even a broken link has the name
EVECS_API bool evecs__disk_may_write(const char *path);

// Absolute, with links resolved and forward slashes. To free; NULL if nothing is there.
EVECS_API char *evecs__disk_real_path(const char *path);

// As dirname and basename. To free.
EVECS_API char *evecs__disk_parent(const char *path);
EVECS_API char *evecs__disk_name(const char *path);
EVECS_API bool evecs__disk_is_slash(char character);

// As bytes, and not for child processes. TO_CREATE fails if the file is there.
typedef enum file_use { TO_READ, TO_OVERWRITE, TO_CREATE } file_use;
EVECS_API FILE *evecs__disk_open(const char *path, file_use use);

// Past the stream's buffer. Unlike fread, it takes what a pipe has so far. 0 at the end; or -1.
EVECS_API ptrdiff_t evecs__disk_read_some(FILE *file, char *bytes, unsigned size);

// Replaces the file with one that is its owner's alone from the start.
EVECS_API bool evecs__disk_write_private(const char *path, const char *text);
EVECS_API bool evecs__disk_is_private(const char *path); // this user's, and not a link

// Opens `draft`, empty, with the permissions of `path`. While another holds it, that is EBUSY.
// Committing puts it on the disk and in the place of `path`. Both that and discarding close it.
EVECS_API FILE *evecs__disk_draft(const char *draft, const char *path);
EVECS_API bool evecs__disk_commit(FILE *file, const char *draft, const char *path);
EVECS_API void evecs__disk_discard(FILE *file, const char *draft);
EVECS_API bool evecs__disk_sync_folder(const char *folder); // so that a commit outlasts a power cut

EVECS_API bool evecs__disk_make_folder(const char *path);
EVECS_API bool evecs__disk_remove(const char *path); // a file, a link or an empty folder

// The system's folder for temporary files, and a new folder in it for this user alone. To free.
EVECS_API char *evecs__disk_temporary(void);
EVECS_API char *evecs__disk_make_scratch(const char *purpose);

// The names in a folder, in no order.
typedef struct folder_listing folder_listing;
EVECS_API folder_listing *evecs__disk_list(const char *folder);
EVECS_API const char *evecs__disk_next(folder_listing *listing); // takes NULL; NULL after the last
EVECS_API void evecs__disk_close(folder_listing *listing);       // takes NULL

// Those with this ending that are not hidden, sorted: an stb_ds array of names to free. errno is 0
// unless the folder cannot be read.
EVECS_API char **evecs__disk_names(const char *folder, const char *ending);

// Up to 256 bytes that nobody can guess.
EVECS_API bool evecs__random_bytes(void *bytes, size_t count);
