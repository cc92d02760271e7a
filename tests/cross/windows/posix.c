#include "tests/cross/windows/posix.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/utime.h>
#include <windows.h>

#undef fflush
#undef fclose

typedef struct wide_text {
    wchar_t units[1024];
} wide_text;

static wide_text wide(const char *text) {
    wide_text made = {0};
    MultiByteToWideChar(CP_UTF8, 0, text, -1, made.units, sizeof made.units / sizeof(wchar_t));
    return made;
}

FILE *test_fopen(const char *path, const char *mode) {
    FILE *file = _wfopen(wide(path).units, wide(mode).units);
    if (file) _setmode(_fileno(file), _O_BINARY);
    return file;
}

int test_chdir(const char *path) { return _wchdir(wide(path).units); }
int test_mkdir(const char *path) { return _wmkdir(wide(path).units); }

int test_rename(const char *from, const char *to) {
    return MoveFileExW(wide(from).units, wide(to).units, MOVEFILE_REPLACE_EXISTING) ? 0 : -1;
}

int test_remove(const char *path) {
    return _wremove(wide(path).units) ? _wrmdir(wide(path).units) : 0;
}

int test_truncate(const char *path, long long size) {
    FILE *file = test_fopen(path, "r+");
    HANDLE handle = file ? (HANDLE)_get_osfhandle(_fileno(file)) : NULL;
    bool done = file &&
                SetFilePointerEx(handle, (LARGE_INTEGER){.QuadPart = size}, NULL, FILE_BEGIN) &&
                SetEndOfFile(handle);
    return file && !fclose(file) && done ? 0 : -1;
}

int utimensat(int folder, const char *path, const struct timespec times[2], int flags) {
    (void)folder, (void)flags;
    return _wutime(wide(path).units, &(struct _utimbuf){times[0].tv_sec, times[1].tv_sec});
}

int symlink(const char *target, const char *path) {
    (void)target, (void)path;
    errno = EPERM;
    return -1;
}

char *mkdtemp(char *pattern) {
    for (unsigned long number = GetCurrentProcessId();; number++) {
        sprintf(pattern + strlen(pattern) - 6, "%06lx", number % 0x1000000);
        if (!test_mkdir(pattern)) return pattern;
        if (errno != EEXIST) return NULL;
    }
}

char *stpcpy(char *to, const char *from) { return strcpy(to, from) + strlen(from); }

ssize_t getdelim(char **text, size_t *size, int delimiter, FILE *file) {
    size_t length = 0;
    for (int byte = EOF; byte != delimiter && (byte = getc(file)) != EOF;) {
        if (length + 2 > *size) *text = realloc(*text, *size = 2 * length + 64);
        (*text)[length++] = (char)byte;
        (*text)[length] = '\0';
    }
    return length ? (ssize_t)length : -1;
}

static struct {
    FILE *file;
    char **text;
    size_t *size;
} in_memory;

FILE *open_memstream(char **text, size_t *size) {
    *text = NULL;
    in_memory.text = text;
    in_memory.size = size;
    return in_memory.file = tmpfile();
}

int test_fflush(FILE *file) {
    if (!file || file != in_memory.file) return fflush(file);
    size_t size = *in_memory.size = (size_t)ftell(file);
    char *text = *in_memory.text = realloc(*in_memory.text, size + 1);
    rewind(file);
    text[fread(text, 1, size, file)] = '\0';
    return fseek(file, 0, SEEK_END);
}

int test_fclose(FILE *file) {
    if (file == in_memory.file) {
        test_fflush(file);
        in_memory.file = NULL;
    }
    return fclose(file);
}
