// Stands in for libFuzzer: feeds each file of one folder to the fuzz target.
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(int ok, const char *path) {
    if (ok) return;
    perror(path);
    abort();
}

static void replay(int folder, const char *name) {
    struct stat about;
    int file = openat(folder, name, O_RDONLY);
    require(file >= 0 && fstat(file, &about) == 0, name);
    // No slack after the data, so that AddressSanitizer sees a read past its end.
    size_t size = (size_t)about.st_size;
    uint8_t *data = malloc(size ? size : 1);
    require(data && read(file, data, size) == about.st_size, name);
    close(file);
    fprintf(stderr, "%s\n", name);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv) {
    if (argc != 2) return EXIT_FAILURE;
    DIR *folder = opendir(argv[1]);
    require(folder != NULL, argv[1]);
    size_t replayed = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.') continue;
        replay(dirfd(folder), entry->d_name);
        replayed++;
    }
    closedir(folder);
    printf("replayed %zu inputs\n", replayed);
    return replayed ? EXIT_SUCCESS : EXIT_FAILURE;
}
