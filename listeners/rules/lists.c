#include "listeners/rules/rules.h"

static void close_gaps(RuleList *list, Membership membership) {
    size_t count = 0;
    FOR_RULES(rule, list) {
        list->rules[count++] = rule;
        rule->slots[membership] = (uint32_t)count;
    }
    arrtrim(list->rules, count);
    list->gaps = 0;
}

void evecs__list_add(RuleList *list, Membership membership, Rule *rule) {
    if (2 * (size_t)list->gaps > arrlenu(list->rules) && !list->walking)
        close_gaps(list, membership);
    size_t last = arrlenu(list->rules);
    // Without a long search back through gaps, it is taken to be out of order.
    if (last) list->unsorted |= !list->rules[last - 1] || runs_before(rule, list->rules[last - 1]);
    arrput(list->rules, rule);
    rule->slots[membership] = (uint32_t)last + 1;
}

void evecs__list_remove(RuleList *list, Membership membership, Rule *rule) {
    if (!rule->slots[membership]) return;
    list->rules[rule->slots[membership] - 1] = NULL;
    rule->slots[membership] = 0;
    list->gaps++;
}

static int by_position(const void *a, const void *b) {
    return compare_positions(&(*(Rule *const *)a)->position, &(*(Rule *const *)b)->position);
}

void evecs__sort_rules(Rule **rules) {
    size_t sorted = 1, count = arrlenu(rules);
    while (sorted < count && runs_before(rules[sorted - 1], rules[sorted])) sorted++;
    if (sorted < count) evecs_sort(rules, count, sizeof(Rule *), by_position);
}

void evecs__list_tidy(RuleList *list) {
    if (list->gaps) close_gaps(list, IN_HOME);
    if (!list->unsorted) return;
    evecs__sort_rules(list->rules);
    close_gaps(list, IN_HOME);
    list->unsorted = false;
}

size_t evecs__count_through(const void *items, size_t stride, size_t count,
                            const Position *position) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const Rule *rule = *(Rule *const *)((const char *)items + middle * stride);
        if (compare_positions(position, &rule->position) < 0) high = middle;
        else low = middle + 1;
    }
    return low;
}
