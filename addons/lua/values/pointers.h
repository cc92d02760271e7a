// A handle has 64 bits, and travels through Lua as a light userdata, which is a pointer.
#pragma once

#include "addons/lua/runtime/runtime.h"

#if UINTPTR_MAX == UINT64_MAX

static inline uintptr_t pointer_for(uint64_t handle) { return handle; }

static inline uint64_t handle_for(const script *self, uintptr_t pointer) {
    return (void)self, pointer;
}

#else

// A narrow pointer keeps the two top bits and as much of the rest as fits, and is matched against
// the handles that are alive. Of a serial, that is its low bits. Of a view it is the width of its
// index in sixes, the low bits of its stamp, and its index.
enum { KEPT_BITS = 30, VIEW_BITS = 28, WIDTH_STEP = 6 };

static inline uintptr_t low_bits(uint64_t word, unsigned count) {
    return (uintptr_t)word & ((1U << count) - 1);
}

static inline uintptr_t pointer_for(uint64_t handle) {
    uintptr_t mark = (uintptr_t)(handle >> 62) << KEPT_BITS;
    if (!(handle >> 62 & 1)) return mark | low_bits(handle, KEPT_BITS);
    uint32_t index = (uint32_t)handle, steps = evecs_highest_bit(index) / WIDTH_STEP;
    uint64_t stamp_and_index = handle >> 32 << (steps + 1) * WIDTH_STEP | index;
    return mark | steps << VIEW_BITS | low_bits(stamp_and_index, VIEW_BITS);
}

// One that has ended comes back as it is, and so is no live handle.
static inline uint64_t handle_for(const script *self, uintptr_t pointer) {
    if (pointer >> KEPT_BITS == 3) {
        uint32_t index = low_bits(pointer, (low_bits(pointer >> VIEW_BITS, 2) + 1) * WIDTH_STEP);
        uint64_t handle = index && index < self->views->count ? self->views->all[index].handle : 0;
        return pointer_for(handle) == pointer ? handle : pointer;
    }
    for (const invocation *each = self->invocation; each; each = each->outer) {
        uintptr_t term = pointer - pointer_for(each->serial);
        if (term < SERIAL_STEP) return each->serial + term;
    }
    return pointer;
}

#endif

// What does not fit is past the end of any list, however wide size_t is.
static inline size_t as_size(lua_Integer number) {
    return (lua_Unsigned)(size_t)number == (lua_Unsigned)number ? (size_t)number : SIZE_MAX;
}

static inline void push_handle(lua_State *L, uint64_t handle) {
    lua_pushlightuserdata(L, (void *)pointer_for(handle)); // NOLINT(performance-no-int-to-ptr)
}

static inline uint64_t handle_at(lua_State *L, int index) {
    return handle_for(script_of(L), (uintptr_t)lua_touserdata(L, index));
}
