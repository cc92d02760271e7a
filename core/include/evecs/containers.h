// For add-ons: the engine's allocator, text building, and its copy of stb_ds. <evecs.h> leaves this
// out, since it needs stb_ds.h and takes that library's macros for itself.
#pragma once

#include <evecs/base.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// These abort with a message when memory runs out. Release with evecs_free().
EVECS_API void *evecs_realloc(void *memory, size_t size) EVECS_NEVER_NULL;
EVECS_API void *evecs_zalloc(size_t size) EVECS_NEVER_NULL;
EVECS_API char *evecs_strdup(const char *text) EVECS_NEVER_NULL;

// Returns NULL instead, and leaves `memory` as it was.
EVECS_API void *evecs_try_realloc(void *memory, size_t size);

// As qsort, but equal items keep their order, and `items` may be NULL if there are none.
typedef int evecs_compare_fn(const void *a, const void *b);
EVECS_API void evecs_sort(void *items, size_t count, size_t size, evecs_compare_fn *compare);

// For an array of strings.
static inline int evecs_by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Whether it starts with the mod's name and a colon.
static inline bool evecs_has_prefix(const char *full_name, const char *mod) {
    size_t length = strlen(mod);
    return !strncmp(full_name, mod, length) && full_name[length] == ':';
}

// As POSIX's strnlen.
static inline size_t evecs_strnlen(const char *text, size_t most) {
    const char *end = (const char *)memchr(text, '\0', most);
    return end ? (size_t)(end - text) : most;
}

// Appends to an stb_ds array of char, which stays NUL-terminated past its length.
EVECS_API void evecs_printf(char **text, const char *format, ...) EVECS_PRINTF(2, 3);
EVECS_API void evecs_vprintf(char **text, const char *format, va_list arguments) EVECS_PRINTF(2, 0);

// Uncleared memory that is aligned for any component. It lies inside a block, which is what
// evecs_free() takes; NULL's block is NULL.
EVECS_API void *evecs_aligned_new(size_t size);
EVECS_API void *evecs_aligned_block(void *memory);
static inline void evecs_aligned_free(void *memory) { evecs_free(evecs_aligned_block(memory)); }

// Appends `raw` with its control characters and broken UTF-8 escaped, so that a terminal shows it
// as text. Newlines are kept if asked for.
EVECS_API void evecs_print_safely(char **text, const char *raw, bool keep_newlines);

// evecs_vprintf, escaped in that way.
EVECS_API void evecs_vprintf_safely(char **text, bool keep_newlines, const char *format,
                                    va_list arguments) EVECS_PRINTF(3, 0);

#define STBDS_REALLOC(context, memory, size) evecs_realloc(memory, size)
#define STBDS_FREE(context, memory) evecs_free(memory)

// A host may link its own copy of stb_ds.
#define stbds_arrfreef evecs__ds_arrfreef
#define stbds_arrgrowf evecs__ds_arrgrowf
#define stbds_hash_bytes evecs__ds_hash_bytes
#define stbds_hash_string evecs__ds_hash_string
#define stbds_hmdel_key evecs__ds_hmdel_key
#define stbds_hmfree_func evecs__ds_hmfree_func
#define stbds_hmget_key evecs__ds_hmget_key
#define stbds_hmget_key_ts evecs__ds_hmget_key_ts
#define stbds_hmput_default evecs__ds_hmput_default
#define stbds_rand_seed evecs__ds_rand_seed
#define stbds_stralloc evecs__ds_stralloc
#define stbds_strreset evecs__ds_strreset
#define stbds_unit_tests evecs__ds_unit_tests
#define stbds_hmput_key evecs__ds_hmput_key
#define stbds_shmode_func evecs__ds_shmode_func

// Declared here first, so that a shared engine exports them.
EVECS_API void stbds_arrfreef(void *array);
EVECS_API void *stbds_arrgrowf(void *array, size_t item_size, size_t more, size_t least);
EVECS_API size_t stbds_hash_bytes(void *bytes, size_t size, size_t seed);
EVECS_API size_t stbds_hash_string(char *text, size_t seed);
EVECS_API void *stbds_hmdel_key(void *map, size_t entry_size, void *key, size_t key_size,
                                size_t key_offset, int mode);
EVECS_API void stbds_hmfree_func(void *map, size_t entry_size);
EVECS_API void *stbds_hmget_key(void *map, size_t entry_size, void *key, size_t key_size, int mode);
EVECS_API void *stbds_hmget_key_ts(void *map, size_t entry_size, void *key, size_t key_size,
                                   ptrdiff_t *index, int mode);
EVECS_API void *stbds_hmput_default(void *map, size_t entry_size);
EVECS_API void *evecs__ds_hmput_key(void *map, size_t entry_size, void *key, size_t key_size,
                                    int mode);
EVECS_API void *evecs__ds_shmode_func(size_t entry_size, int mode);

// clang-format off
#if EVECS_HAS_INCLUDE(<stb/stb_ds.h>) && !EVECS_HAS_INCLUDE(<stb_ds.h>)
#define EVECS_STB_DS <stb/stb_ds.h>
#else
#define EVECS_STB_DS <stb_ds.h>
#endif
// clang-format on
#include EVECS_STB_DS

// Its own needs GNU C, or else takes nothing but a variable.
#undef STBDS_ADDRESSOF
#define STBDS_ADDRESSOF(like, value) ((EVECS_TYPEOF(like)[1]){value})

// Its own is signed, which clang warns of at each use.
#undef STBDS_OFFSETOF
#define STBDS_OFFSETOF(var, field) offsetof(EVECS_TYPEOF(*(var)), field)

// Past the last item. Adding even 0 to NULL would be undefined.
#define arrend(array) ((array) ? (array) + arrlen(array) : (array))

// Both shorten the array and keep its memory.
#define arrclear(array) arrtrim(array, 0)
#define arrtrim(array, size) ((array) ? (void)(stbds_header(array)->length = (size)) : (void)0)

// stb_ds's arrins, which does not pass -Wconversion.
#define arrinsert(array, index, item)                                                              \
    (arrput(array, item),                                                                          \
     memmove((array) + (index) + 1, (array) + (index),                                             \
             (arrlenu(array) - 1 - (index)) * sizeof(EVECS_TYPEOF(*(array)))),                     \
     (array)[index] = (item))

// Lengthens the array with zeroed items until `index` is in it.
#define arrreach(array, index)                                                                     \
    do {                                                                                           \
        size_t missing_ = (size_t)(index) + 1 - arrlenu(array);                                    \
        if ((size_t)(index) >= arrlenu(array)) {                                                   \
            void *added_ = arraddnptr(array, missing_);                                            \
            memset(added_, 0, missing_ * sizeof(EVECS_TYPEOF(*(array))));                          \
        }                                                                                          \
    } while (0)

// shgeti and hmgeti without their write to the map, for const maps and parallel readers.
#define shfind(map, key) evecs__find(map, sizeof *(map), key, sizeof(char *), STBDS_HM_STRING)
#define hmfind(map, id) evecs__find(map, sizeof *(map), &(uint64_t){id}, 8, STBDS_HM_BINARY)

static inline ptrdiff_t evecs__find(const void *map, size_t entry_size, const void *key,
                                    size_t key_size, int mode) {
    ptrdiff_t index = -1;
    if (map) stbds_hmget_key_ts((void *)map, entry_size, (void *)key, key_size, &index, mode);
    return index;
}
