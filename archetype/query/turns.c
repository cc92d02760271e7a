// Whose turn it is to hear the Entered or Leaving that is being announced.
#include "archetype/entities/entities.h"
#include "archetype/query/pattern.h"

INLINE bool holds_within(const Pattern *pattern, Bounds bounds) {
    for (const Term *term = pattern->terms;
         bounds.least && term < pattern->terms + pattern->term_count; term++) {
        const Path *path = &pattern->paths[term->path];
        if (term->path && !path->from && path->link == EVECS_TARGET &&
            !term_holds(term, term->demand == MUST_LACK ? bounds.most : bounds.least))
            return false;
    }
    return bounds.least;
}

bool evecs__holds_for_target(const Pattern *pattern, const Archetype *target) {
    return holds_within(pattern, (Bounds){(Archetype *)target, (Archetype *)target});
}

bool evecs__is_its_crossing(const Store *store, const Pattern *pattern) {
    const Crossings *crossings = &store->lifecycle->crossings;
    // An event that is only being explained.
    if (!crossings->telling) return true;
    const Crossing *crossing = &crossings->all[crossings->telling - 1];
    if (holds_within(pattern, crossing->outside) || !holds_within(pattern, crossing->inside))
        return false;
    for (size_t i = 0; crossing->overtaken && i < arrlenu(crossing->told); i++)
        if (crossing->told[i] == pattern) return false;
    if (!crossings->overtaker) return true;
    const Crossing *next = &crossings->all[crossings->overtaker - 1];
    if (crossing->kind == EVECS_ENTERED) return !holds_within(pattern, next->outside);
    return !next->component || evecs__names_component(pattern, next->component);
}

void evecs__note_told(Store *store, const Pattern *pattern) {
    Crossings *crossings = &store->lifecycle->crossings;
    if (crossings->telling) arrput(crossings->all[crossings->telling - 1].told, pattern);
}
