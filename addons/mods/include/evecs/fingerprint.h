// Private: all that a compiler builds into a native mod from evecs's headers, as a table that the
// loader compares with its own. Include <evecs/mods.h> rather than this file.
#pragma once

#include <evecs.h>
#include <evecs/facts.h> // the list, which the build reads from the headers

typedef enum evecs_fact_kind {
    EVECS_STRUCT_FACT, // the room behind it, and its size; its members follow
    EVECS_MEMBER_FACT, // its offset and its size
    EVECS_OTHER_FACT,  // a constant's value, or an enum's size
} evecs_fact_kind;

typedef struct evecs_fact {
    const char *name; // NULL ends a table
    uint32_t kind, number, size;
    uint32_t digest; // of the text of a member, a function or a macro
} evecs_fact;

#define EVECS_FACT(name, kind, number, size, digest)                                               \
    {name, kind, (uint32_t)(number), (uint32_t)(size), digest},
#define EVECS_FACT_FIXED(T) EVECS_FACT(#T, EVECS_STRUCT_FACT, sizeof(T), sizeof(T), 0)
#define EVECS_FACT_GROWING(T) EVECS_FACT(#T, EVECS_STRUCT_FACT, EVECS_ROOM_FOR(T), sizeof(T), 0)
#define EVECS_FACT_MEMBER(T, member, digest)                                                       \
    EVECS_FACT(#T "." #member, EVECS_MEMBER_FACT, offsetof(T, member),                             \
               sizeof(EVECS_TYPEOF(((T *)0)->member)), digest)
#define EVECS_FACT_ENUM(T) EVECS_FACT(#T, EVECS_OTHER_FACT, 0, sizeof(T), 0)
#define EVECS_FACT_CONSTANT(name) EVECS_FACT(#name, EVECS_OTHER_FACT, name, 0, 0)
#define EVECS_FACT_CODE(name, digest) EVECS_FACT(name, EVECS_OTHER_FACT, 0, 0, digest)

// Each add-on's header defines its own to keep its argument.
#ifndef EVECS_IF_JSON
#define EVECS_IF_JSON(...)
#endif
#ifndef EVECS_IF_LUA
#define EVECS_IF_LUA(...)
#endif
#ifndef EVECS_IF_REMOTE
#define EVECS_IF_REMOTE(...)
#endif

#define EVECS_FINGERPRINT                                                                          \
    {                                                                                              \
        EVECS_ENGINE_FACTS EVECS_MODS_FACTS EVECS_IF_JSON(EVECS_JSON_FACTS)                        \
            EVECS_IF_LUA(EVECS_LUA_FACTS) EVECS_IF_REMOTE(EVECS_REMOTE_FACTS) {                    \
            NULL, 0, 0, 0, 0                                                                       \
        }                                                                                          \
    }

// What the inline functions make of a sample, as this compiler has built them.
static inline uint64_t evecs_inline_sample(void) {
    evecs_event event;
    memset(&event, 0, sizeof event);
    event.target = 1;
    for (size_t i = 0; i < 3; i++) event.with[i].component = 100 + i;
    event.with[1].data = &event;
    return evecs_shape_of(&event) +
           evecs_fetch_key(evecs_signature_of("Sample" EVECS_TYPE_PADDING, 6, sizeof(int32_t)));
}
