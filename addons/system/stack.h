// On the web, calls also take the browser's own stack, at a rate that the C stack does not tell.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `depth` is how many bytes of the C stack the nested calls have taken. Ask at each level.
#ifdef __EMSCRIPTEN__
bool evecs__hidden_stack_is_short(size_t depth);
#else
static inline bool evecs__hidden_stack_is_short(size_t depth) { return (void)depth, false; }
#endif
