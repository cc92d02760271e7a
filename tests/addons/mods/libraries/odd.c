// Libraries that are out of the ordinary, each in the one way that its build defines.
#include <evecs/mods.h>

// The test has a function of this name too.
bool odd_namesake(void) __attribute__((visibility("default"), noinline));
bool odd_namesake(void) { return true; }

EVECS_API void evecs_from_the_future(void);

__attribute__((unused)) static bool load(evecs_world *world, const evecs_mod *mod) {
    (void)mod;
#if defined(MISSING_FUNCTION) && !defined(_WIN32)
    evecs_from_the_future();
#endif
    return evecs_tag(world, "Odd") && odd_namesake();
}

#if defined(WRONG_ABI)
EVECS_API const evecs_native_mod evecs_mod_entry = {.abi = 1, .built_for = "9.8.7"};
#elif !defined(NO_ENTRY)
EVECS_MOD(load, NULL);
#endif
