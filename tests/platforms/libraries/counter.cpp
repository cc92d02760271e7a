// Counts its loads in each kind of static that C++ shares between a library's sources.
#include "tests/addons/mods/libraries/probe.h"

inline int &in_function() {
    static int loads;
    return loads;
}

template <typename T> struct Counted { static int loads; };
template <typename T> int Counted<T>::loads;

static bool load(evecs_world *world, const evecs_mod * /*mod*/) {
    const auto *host = static_cast<const probe_host *>(evecs_addon_get(world, "probe"));
    host->note("%d,%d", ++in_function(), ++Counted<char>::loads);
    return true;
}

EVECS_MOD(load, nullptr);
