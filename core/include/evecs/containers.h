// For add-ons: the engine's allocator, text building, and its copy of stb_ds. <evecs.h> leaves this
// out, since it needs stb_ds.h and takes that library's macros for itself.
#pragma once

#include <evecs/base.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// These abort with a message when memory runs out. Release with evecs_free().
EVECS_API void *evecs_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
EVECS_API void *evecs_zalloc(size_t size) __attribute__((returns_nonnull));
EVECS_API char *evecs_strdup(const char *text) __attribute__((returns_nonnull));

// Returns NULL instead, and leaves `memory` as it was.
EVECS_API void *evecs_try_realloc(void *memory, size_t size);

// As qsort, but equal items keep their order, and `items` may be NULL if there are none.
typedef int evecs_compare_fn(const void *a, const void *b);
EVECS_API void evecs_sort(void *items, size_t count, size_t size, evecs_compare_fn *compare);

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
#ifndef STB_DS_IMPLEMENTATION
#define stbds_hmput_key evecs__ds_hmput_key
#define stbds_shmode_func evecs__ds_shmode_func
#endif

#pragma GCC visibility push(default)
#if __has_include(<stb_ds.h>)
#include <stb_ds.h>
#else
#include <stb/stb_ds.h>
#endif
#pragma GCC visibility pop

// Its own is signed, which clang warns of at each use.
#undef STBDS_OFFSETOF
#define STBDS_OFFSETOF(var, field) offsetof(__typeof__(*(var)), field)

// Past the last item. Adding even 0 to NULL would be undefined.
#define arrend(array) ((array) ? (array) + arrlen(array) : (array))

// Both shorten the array and keep its memory.
#define arrclear(array) arrtrim(array, 0)
#define arrtrim(array, size) ((array) ? (void)(stbds_header(array)->length = (size)) : (void)0)

// stb_ds's arrins, which does not pass -Wconversion.
#define arrinsert(array, index, item)                                                              \
    (arrput(array, item),                                                                          \
     memmove((array) + (index) + 1, (array) + (index),                                             \
             (arrlenu(array) - 1 - (index)) * sizeof(__typeof__(*(array)))),                       \
     (array)[index] = (item))

// Lengthens the array with zeroed items until `index` is in it.
#define arrreach(array, index)                                                                     \
    do {                                                                                           \
        size_t missing_ = (size_t)(index) + 1 - arrlenu(array);                                    \
        if ((size_t)(index) >= arrlenu(array)) {                                                   \
            void *added_ = arraddnptr(array, missing_);                                            \
            memset(added_, 0, missing_ * sizeof(__typeof__(*(array))));                            \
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
