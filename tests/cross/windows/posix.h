// What the tests use of POSIX, for Windows. It comes before each of their sources. Paths are UTF-8.
#pragma once

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifndef __cplusplus

FILE *test_fopen(const char *path, const char *mode);
int test_chdir(const char *path);
int test_mkdir(const char *path);
int test_rename(const char *from, const char *to);
int test_remove(const char *path);
int test_truncate(const char *path, long long size);
int test_fflush(FILE *file);
int test_fclose(FILE *file);

#define fopen test_fopen
#define chdir test_chdir
#define mkdir(path, mode) test_mkdir(path)
#define rename test_rename
#define remove test_remove
#define truncate test_truncate
#define fflush test_fflush
#define fclose test_fclose
#define pipe(ends) _pipe(ends, 4096, _O_BINARY)
#define setenv(name, value, overwrite) _putenv_s(name, value)

#define AT_FDCWD 0
int utimensat(int folder, const char *path, const struct timespec times[2], int flags);
int symlink(const char *target, const char *path); // fails, since few users may make links
char *mkdtemp(char *pattern);
char *stpcpy(char *to, const char *from);
ssize_t getdelim(char **text, size_t *size, int delimiter, FILE *file);
FILE *open_memstream(char **text, size_t *size); // one at a time

#endif
