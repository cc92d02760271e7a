// Windows' own text and errors. Each result that is a pointer is to free.
#pragma once

#include <evecs/containers.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <wchar.h>

static inline wchar_t *widened(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = evecs_zalloc((size_t)(count + 1) * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static inline char *narrowed(const wchar_t *wide) {
    int count = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = evecs_zalloc((size_t)count + 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, count, NULL, NULL);
    return text;
}

// Absolute, and with the prefix that lifts the limit on its length if it is near that.
static inline wchar_t *wide_path(const char *path) {
    enum { PREFIX = 8, LONGEST_PLAIN = MAX_PATH - 20 };
    wchar_t *given = widened(path);
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    if (!size) return given;
    wchar_t *whole = evecs_zalloc((size + PREFIX) * sizeof *whole);
    GetFullPathNameW(given, size, whole, NULL);
    evecs_free(given);
    bool on_share = whole[0] == '\\';
    if (size <= LONGEST_PLAIN || (on_share && (whole[2] == '?' || whole[2] == '.'))) return whole;
    const wchar_t *prefix = on_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    wmemmove(whole + wcslen(prefix), whole + on_share, wcslen(whole + on_share) + 1);
    wmemcpy(whole, prefix, wcslen(prefix));
    return whole;
}

static inline int errno_for(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    default: return EIO;
    }
}

// Wraps a call to Windows, and sets errno if it failed.
static inline bool worked(BOOL result) {
    if (!result) errno = errno_for(GetLastError());
    return result;
}
