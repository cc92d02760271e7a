// Private: lets descriptors grow. Include <evecs.h> rather than this file.
//
// A caller hands over its descriptor with as many zeros again behind it. A later engine reads those
// as the members that it has gained, and zero is each member's default.
#pragma once

#include <evecs/events.h>
#include <evecs/hosting.h>
#include <evecs/insight.h>
#include <evecs/systems.h>

#define EVECS_ROOM_FOR(T) (2 * sizeof(T))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EVECS_WITH_ROOM(result, function, T)                                                       \
    static inline result function##_with_room(evecs_world *evecs_in, const T *evecs_desc) {        \
        T evecs_room[EVECS_ROOM_FOR(T) / sizeof(T)];                                               \
        memset(evecs_room + 1, 0, sizeof evecs_room - sizeof(T));                                  \
        return function(evecs_in, evecs_desc                                                       \
                                      ? (const T *)memcpy(evecs_room, evecs_desc, sizeof(T))       \
                                      : evecs_desc);                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

#ifndef EVECS_BUILDING
EVECS_WITH_ROOM(evecs_id, evecs_component, evecs_component_desc)
EVECS_WITH_ROOM(evecs_id, evecs_spawn_as, evecs_spawn_desc)
EVECS_WITH_ROOM(evecs_query *, evecs_query_new, evecs_query_desc)
EVECS_WITH_ROOM(evecs_rule, evecs_listen, evecs_listener_desc)
EVECS_WITH_ROOM(evecs_rule, evecs_system, evecs_system_desc)
EVECS_WITH_ROOM(evecs_observer, evecs_observe, evecs_observer_desc)
EVECS_WITH_ROOM(evecs_status, evecs_mod_load, evecs_mod_desc)
#define evecs_component evecs_component_with_room
#define evecs_spawn_as evecs_spawn_as_with_room
#define evecs_query_new evecs_query_new_with_room
#define evecs_listen evecs_listen_with_room
#define evecs_system evecs_system_with_room
#define evecs_observe evecs_observe_with_room
#define evecs_mod_load evecs_mod_load_with_room
#endif
