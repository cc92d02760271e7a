#include <evecs/containers.h>

#include "core/platform.h"

// stb_ds's code, two functions of which are wrapped below.
#undef stbds_hmput_key
#undef stbds_shmode_func
#define stbds_hmput_key evecs__ds_hmput_key_unlocked
#define stbds_shmode_func evecs__ds_shmode_func_unlocked
#define STB_DS_IMPLEMENTATION
void *stbds_hmput_key(void *a, size_t elemsize, void *key, size_t keysize, int mode);
void *stbds_shmode_func(size_t elemsize, int mode);
#include EVECS_STB_DS

// A map's first insert advances a seed that stb_ds keeps for the whole process.
void *evecs__ds_hmput_key(void *map, size_t entry_size, void *key, size_t key_size, int mode) {
    bool first = !map || !stbds_header((char *)map - entry_size)->hash_table;
    if (first) evecs__lock_process();
    map = stbds_hmput_key(map, entry_size, key, key_size, mode);
    if (first) evecs__unlock_process();
    return map;
}

void *evecs__ds_shmode_func(size_t entry_size, int mode) {
    evecs__lock_process();
    void *map = stbds_shmode_func(entry_size, mode);
    evecs__unlock_process();
    return map;
}
