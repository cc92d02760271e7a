// Copies of a world's state in memory, for rollbacks and for saves on another thread. Include
// <evecs.h> rather than this file.
#pragma once

#include <evecs/base.h>

typedef struct evecs_copy evecs_copy;

// Captures all that running on depends on. `*copy` is NULL, or an earlier copy, whose memory is
// used again once any save of it that is under way has ended. Not inside callbacks.
EVECS_API evecs_status evecs_capture(evecs_world *world, evecs_copy **copy);

// Makes the world what it was at the capture, and fires Restored. It restarts nothing and raises no
// lifecycle events. A copy that no longer fits is loaded as its save would be, by the json add-on,
// and without that is refused with EVECS_STALE. Not inside callbacks.
//
// Listeners that were bound since the capture go, and those that have gone come back. So their
// `user` must last until their `free_user` is called, which waits for the copies that have them.
// evecs_unregister is for good outside callbacks, or for one with a `user` and no `free_user`.
EVECS_API evecs_status evecs_restore(evecs_world *world, const evecs_copy *copy);

// Whether it is of this world, and since its capture no mod has come, gone or restarted, and no
// load or restore has taken away an unbound rule that a start system had added.
EVECS_API bool evecs_copy_fits(const evecs_world *world, const evecs_copy *copy);

EVECS_API uint64_t evecs_copy_tick(const evecs_copy *copy);

// On any thread, and also after its world has been freed. It waits for a save that is under way.
// Until then the copy may call the hooks of its values, and keeps the mods that they belong to from
// being released. The host's own hooks and their `user` must last as long. NULL is fine.
EVECS_API void evecs_copy_free(evecs_copy *copy);
