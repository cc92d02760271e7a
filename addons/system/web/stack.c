// JavaScript cannot measure its stack, but it can try calls and catch the overflow.
#include "addons/system/stack.h"

#include <emscripten.h>

// A try takes microseconds, so there is none until calls nest deep, and then one for each stride.
enum { SHALLOW = 16 << 10, STRIDE = 4 << 10, SPARE_CALLS = 2500 };

// clang-format off
EM_JS(bool, evecs__has_room_for_calls, (int count), {
    const descend = (left) => left ? descend(left - 1) + 1 : 0;
    try {
        return descend(count) == count;
    } catch (overflow) {
        return false;
    }
})
// clang-format on

bool evecs__hidden_stack_is_short(size_t depth) {
    static _Thread_local size_t tried; // a depth that the present calls have passed with room
    if (depth >= SHALLOW && depth >= tried + STRIDE) {
        if (!evecs__has_room_for_calls(SPARE_CALLS)) return true;
        tried = depth;
    }
    if (depth < tried) tried = depth;
    return false;
}
