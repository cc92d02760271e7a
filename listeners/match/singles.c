// Lists of listeners that are matched one by one. One that is removed stays until half have been,
// and one that is added is sorted in when a fire needs it, so neither costs a fire in flight much.
#include "listeners/world.h"

static void drop(Rule *rule) {
    as_listener(rule)->single = false;
    evecs__drop_listing(rule);
}

static void drop_gone(Singles *singles) {
    uint32_t kept = 0, sorted = 0;
    for (size_t i = 0; i < arrlenu(singles->rules); i++) {
        Rule *rule = singles->rules[i];
        if (rule->enrolled) singles->rules[kept++] = rule;
        else drop(rule);
        if (i < singles->sorted) sorted = kept;
    }
    arrtrim(singles->rules, kept);
    singles->sorted = sorted;
    singles->gone = 0;
}

void evecs__singles_add(Singles *singles, Listener *listener) {
    singles->beyond_target |= listener->role != EVECS_TARGET;
    singles->oldest_unsorted = MIN(singles->oldest_unsorted, listener->since);
    // It is back after a reload that failed.
    if (listener->single) {
        singles->gone--;
        singles->oldest_unsorted = singles->sorted = 0;
        return;
    }
    listener->single = true;
    listener->rule.listings++;
    arrput(singles->rules, &listener->rule);
}

void evecs__singles_remove(Singles *singles) {
    if (2 * (size_t)++singles->gone > arrlenu(singles->rules)) drop_gone(singles);
}

void evecs__singles_clear(Singles *singles) {
    while (arrlenu(singles->rules)) drop(arrpop(singles->rules));
    arrfree(singles->rules);
    *singles = (Singles){0};
}

void evecs__singles_sort(Singles *singles, uint64_t orderings) {
    drop_gone(singles);
    for (size_t i = 0; i < arrlenu(singles->rules); i++) evecs__update_position(singles->rules[i]);
    evecs__sort_rules(singles->rules);
    singles->sorted = (uint32_t)arrlenu(singles->rules);
    singles->oldest_unsorted = UINT64_MAX;
    singles->ordering = orderings;
}
