// Whether a native mod was built for the layouts that this host has.
#include "fingerprint.h"

#include <evecs/containers.h>
#include <evecs/json.h>
#include <evecs/threads.h>

#undef EVECS_IF_LUA
#define EVECS_IF_LUA(...) __VA_ARGS__
#undef EVECS_IF_REMOTE
#define EVECS_IF_REMOTE(...) __VA_ARGS__

// A mod may call any function, so a static host has to link even those that it never calls.
#define ADDRESS_OF(function) (void (*)(void))(function),
extern void (*const evecs__whole_api[])(void);
void (*const evecs__whole_api[])(void) = {EVECS_FUNCTIONS(ADDRESS_OF)};

typedef struct fact_index {
    char *key;
    const evecs_fact *value;
} fact_index;

static fact_index *index_facts(const evecs_fact *fact) {
    fact_index *index = NULL;
    for (; fact->name; fact++) shput(index, (char *)fact->name, fact);
    return index;
}

static const evecs_fact *fact_named(const fact_index *index, const char *name) {
    ptrdiff_t found = shfind(index, name);
    return found < 0 ? NULL : index[found].value;
}

static bool agrees(const evecs_fact *mods, const evecs_fact *hosts) {
    if (!hosts || mods->kind != hosts->kind || mods->digest != hosts->digest) return false;
    if (mods->kind == EVECS_STRUCT_FACT)
        return hosts->size >= mods->size && hosts->size <= mods->number;
    return mods->number == hosts->number && mods->size == hosts->size;
}

// Where the mod has padding, the host would read whatever lies there.
static const char *member_in_padding(const evecs_fact *hosts, const fact_index *mods) {
    for (const evecs_fact *whole = NULL; hosts->name; hosts++) {
        if (hosts->kind == EVECS_STRUCT_FACT) whole = fact_named(mods, hosts->name);
        if (hosts->kind == EVECS_MEMBER_FACT && whole && hosts->number < whole->size &&
            !fact_named(mods, hosts->name))
            return hosts->name;
    }
    return NULL;
}

// The usual case, which needs no index.
static bool is_start_of(const evecs_fact *mods, const evecs_fact *hosts) {
    for (; mods->name; mods++, hosts++)
        if (!hosts->name || strcmp(mods->name, hosts->name) != 0 || !agrees(mods, hosts))
            return false;
    return !hosts->name || hosts->kind != EVECS_MEMBER_FACT;
}

static const char *misfit_among(const evecs_fact *fact, const evecs_fact *own) {
    if (is_start_of(fact, own)) return NULL;
    fact_index *hosts = index_facts(own), *mods = index_facts(fact);
    while (fact->name && agrees(fact, fact_named(hosts, fact->name))) fact++;
    const char *misfit = fact->name ? fact->name : member_in_padding(own, mods);
    shfree(hosts);
    shfree(mods);
    return misfit;
}

const char *evecs__first_misfit(const evecs_native_mod *entry) {
    static const evecs_fact own[] = EVECS_FINGERPRINT;
    if (entry->abi != EVECS_MOD_ABI) return "evecs_native_mod";
    const char *misfit = misfit_among(entry->facts, own);
    return misfit || entry->sample() == evecs_inline_sample() ? misfit : "an inline function";
}
