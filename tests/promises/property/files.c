#define _GNU_SOURCE
#include "files.h"

#include "story.h"

#include <evecs/containers.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>

char *read_file(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    require(file && fstat(fileno(file), &status) == 0, "cannot read %s", path);
    char *bytes = NULL;
    size_t size = (size_t)status.st_size;
    arrreach(bytes, size);
    require(fread(bytes, 1, size, file) == size && fclose(file) == 0, "cannot read %s", path);
    arrtrim(bytes, size);
    return bytes;
}

static void write_file(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
            path);
    // Two writes may fall in one tick of the file system's clock.
    static time_t writes;
    struct timespec when = {.tv_sec = ++writes};
    require(utimensat(AT_FDCWD, path, (struct timespec[]){when, when}, 0) == 0, "cannot touch %s",
            path);
}

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *where) {
    (void)file;
    (void)kind;
    (void)where;
    return remove(path);
}

void remove_tree(const char *path) { nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS); }

void make_empty_folder(const char *path) {
    remove_tree(path);
    require(mkdir(path, 0700) == 0, "cannot make %s", path);
}

void replace_mod(const char *folder, const Edition *old, const Edition *edition) {
    if (old) remove_tree(TEXT("%s/%s", folder, mod_name(old)));
    if (!edition) return;
    Text home = formatted("%s/%s", folder, mod_name(edition));
    make_empty_folder(home.chars);

    json_t *manifest = manifest_of(edition);
    char *text = json_dumps(manifest, JSON_INDENT(2));
    write_file(TEXT("%s/mod.json", home.chars), text,
               edition->fault == BAD_MANIFEST ? strlen(text) / 2 : strlen(text));
    free(text);
    json_decref(manifest);

    char *code = read_file(edition->native ? LIBRARY : SCRIPT);
    if (edition->fault == BAD_CODE) code[0] = '?';
    write_file(TEXT("%s/%s", home.chars, edition->native ? "mod.so" : "init.lua"), code,
               arrlenu(code));
    arrfree(code);
}

void drop_seen(const char *path) {
    char *text = read_file(path), *start = strstr(text, ",\n\"seen\": [");
    FILE *file = fopen(path, "wb");
    require(file, "cannot write %s", path);
    if (start) *start = '\0';
    fprintf(file, "%s%s", text, start ? strstr(start + 1, "\n]") + 2 : "");
    fclose(file);
    arrfree(text);
}

void require_same_files(const char *path, const char *other, const char *promise) {
    char *left = read_file(path), *right = read_file(other);
    require_same_text(left, right, TEXT("%s (%s, %s)", promise, path, other));
    arrfree(left);
    arrfree(right);
}
