// Indexing the listeners that ask for one value of an event's member, such as a command's name.
#include "listeners/world.h"

// With fewer values than this, testing each listener is quicker than a look-up.
enum { FEWEST_VALUES = 8 };

typedef struct Filing {
    uint64_t key;
    size_t turn;
    Rule *rule;
} Filing;

static Probe probe_of(const Test *test) {
    return (Probe){test->component, test->kind, test->offset, test->type};
}

static uint64_t member_of(const Test *test) { return index_key(probe_of(test), 0); }

static uint64_t key_of(const Test *test) {
    return index_key(probe_of(test),
                     test->kind == EVECS_STRING ? hash_of_text(test->literal) : test->low);
}

static bool is_equality(const Pattern *pattern, const Test *test) {
    const Term *term = &pattern->terms[test->term];
    return test->relation == EQUAL && test->kind != UNBOUND && !is_float(test->kind) &&
           !term->path && required_by(term) && !term->untested;
}

#define FOR_TESTS(test, pattern)                                                                   \
    for (const Test *(test) = (pattern)->tests; (test) < (pattern)->tests + (pattern)->test_count; \
         (test)++)

static bool is_like(const Pattern *pattern, const Test *test, const Test *model) {
    return test->term == model->term && is_equality(pattern, test) &&
           member_of(test) == member_of(model);
}

// Whether each alternative of its term asks that member for a value.
static bool covers_term(const Pattern *pattern, const Test *model) {
    uint32_t groups = 0, covered = 0;
    FOR_TESTS(test, pattern) {
        groups |= (uint32_t)(test->term == model->term) << test->group;
        covered |= (uint32_t)is_like(pattern, test, model) << test->group;
    }
    return groups == covered;
}

// By member, how many values are asked for.
static Memo count_values(Rule **rules) {
    Memo counts = {0}, seen = {0};
    evecs__memo_clear(&counts);
    evecs__memo_clear(&seen);
    for (size_t i = 0; i < arrlenu(rules); i++) {
        FOR_TESTS(test, rules[i]->pattern) {
            if (!is_equality(rules[i]->pattern, test) || memo_entry(&seen, key_of(test))->key)
                continue;
            evecs__memo_put(&seen, key_of(test), (Answer){0});
            evecs__memo_put(
                &counts, member_of(test),
                (Answer){.number = memo_entry(&counts, member_of(test))->answer.number + 1});
        }
    }
    evecs_free(seen.entries);
    return counts;
}

static const Test *most_telling(const Pattern *pattern, const Memo *counts) {
    const Test *best = NULL;
    uint64_t most = FEWEST_VALUES - 1;
    FOR_TESTS(test, pattern) {
        uint64_t count =
            is_equality(pattern, test) ? memo_entry(counts, member_of(test))->answer.number : 0;
        if (count > most && covers_term(pattern, test)) best = test, most = count;
    }
    return best;
}

static void add_probe(Index *index, Probe probe) {
    for (size_t i = 0; i < arrlenu(index->probes); i++)
        if (index_key(index->probes[i], 0) == index_key(probe, 0)) return;
    arrput(index->probes, probe);
}

static int by_key(const void *left, const void *right) {
    const Filing *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->turn > b->turn) - (a->turn < b->turn);
}

static Handler handler_for(const Listener *listener) {
    const Pattern *pattern = listener->rule.pattern;
    const Test *test = pattern->tests;
    Handler handler = {listener->alone, test->low, ""};
    if (pattern->term_count > 1 || pattern->test_count > 1 ||
        listener->alone.run == evecs__resolve_and_run || !hears(listener, false) ||
        strlen(test->literal) >= sizeof handler.text)
        return (Handler){0};
    memcpy(handler.text, test->literal, strlen(test->literal));
    handler.call.run =
        listener->rule.position.stage == EVECS_EDIT ? evecs__run_and_probe : listener->rule.run;
    return handler;
}

static void fill_buckets(Index *index, Filing *filings) {
    evecs_sort(filings, arrlenu(filings), sizeof *filings, by_key);
    index->buckets.sparseness =
        8; // a key that is not at its first choice costs a mispredicted branch
    evecs__memo_clear(&index->buckets);
    for (size_t i = 0; i < arrlenu(filings); i++) {
        const MemoEntry *bucket = memo_entry(&index->buckets, filings[i].key);
        uint64_t so_far = bucket->key ? bucket->answer.number : i;
        evecs__memo_put(&index->buckets, filings[i].key,
                        (Answer){.number = so_far + ((uint64_t)1 << 32)});
        arrput(index->rules, filings[i].rule);
        arrput(index->handlers, handler_for(as_listener(filings[i].rule)));
        filings[i].rule->listings++;
    }
}

Index *evecs__take_index(Rule **rules) {
    size_t tested = 0, kept = 0;
    for (size_t i = 0; i < arrlenu(rules); i++) tested += rules[i]->pattern->test_count;
    if (tested < FEWEST_VALUES) return NULL;
    Memo counts = count_values(rules);
    Index index = {0};
    Filing *filings = NULL;
    for (size_t i = 0; i < arrlenu(rules); i++) {
        const Pattern *pattern = rules[i]->pattern;
        const Test *model = most_telling(pattern, &counts);
        if (!model) {
            rules[kept++] = rules[i];
            continue;
        }
        add_probe(&index, probe_of(model));
        FOR_TESTS(test, pattern)
        if (is_like(pattern, test, model)) arrput(filings, ((Filing){key_of(test), i, rules[i]}));
    }
    arrtrim(rules, kept);
    evecs_free(counts.entries);
    if (!filings) return NULL;
    fill_buckets(&index, filings);
    arrfree(filings);
    return memcpy(evecs_zalloc(sizeof index), &index, sizeof index);
}

void evecs__free_index(evecs_world *world, Index *index) {
    if (!index) return;
    for (size_t i = 0; i < arrlenu(index->rules); i++) evecs__drop_listing(index->rules[i]);
    arrfree(index->rules);
    // A listener that is running reads its fields by its own.
    if (world->fires.current) free_when_settled(&world->store, stbds_header(index->handlers));
    else arrfree(index->handlers);
    arrfree(index->probes);
    evecs_free(index->buckets.entries);
    evecs_free(index);
}
