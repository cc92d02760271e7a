// Compiling a pattern: its text is read and checked, and then packed into one block.
#include "archetype/query/parser.h"

static uint32_t field_size(const Core *core, const Term *term) {
    if (term->wanted == MUST_LACK) return 0;
    uint32_t size = core->components[term->components.first]->info.size;
    for (size_t i = 1; i < term->components.count; i++)
        if (core->components[term->components.ids[i]]->info.size != size) return SIZE_VARIES;
    return size;
}

static void measure_fields(const Core *core, Pattern *pattern) {
    for (size_t i = 0; i < pattern->term_count; i++) {
        uint32_t size = pattern->sizes[i] = field_size(core, &pattern->terms[i]);
        // A field that may be NULL takes the call, since adding even 0 to NULL is undefined.
        bool quick = size && size < EVECS_FETCH_SIZES && pattern->terms[i].wanted == MUST_HAVE;
        if (i < EVECS_FETCHES) pattern->resolved[i] = quick ? fetch_from(RESOLVED, i, size) : 0;
    }
}

void evecs__measure_fields(const Core *core, Pattern *pattern) {
    measure_fields(core, pattern);
    for (size_t i = 0; i < pattern->test_count; i++) {
        char *why = evecs__bind_test(core, &pattern->tests[i]);
        arrfree(why);
    }
}

static void *append(char **end, const void *data, size_t size) {
    void *start = memcpy(*end, data, size);
    *end += size;
    return start;
}

static Pattern *pack(const Parser *parser) {
    size_t terms = parser->term_count * sizeof(Term), paths = parser->path_count * sizeof(Path);
    size_t ids = parser->id_count * sizeof(ComponentId), text = strlen(parser->text) + 1;
    size_t sizes = parser->term_count * (sizeof(uint32_t) + sizeof(Trusted));
    size_t tests = parser->test_count * sizeof(Test), words = arrlenu(parser->words);
    Pattern *pattern =
        evecs_zalloc(sizeof *pattern + terms + paths + tests + sizes + ids + text + words);
    char *end = (char *)(pattern + 1);
    pattern->term_count = parser->term_count;
    pattern->path_count = parser->path_count;
    pattern->terms = append(&end, parser->terms, terms);
    pattern->paths = append(&end, parser->paths, paths);
    pattern->test_count = parser->test_count;
    pattern->tests = append(&end, parser->tests, tests);
    pattern->sizes = (uint32_t *)(void *)end;
    pattern->trusted = (Trusted *)(pattern->sizes + parser->term_count);
    end += sizes;
    const ComponentId *kept = append(&end, parser->ids, ids);
    pattern->text = append(&end, parser->text, text);

    if (words) memcpy(end, parser->words, words);
    for (Test *test = pattern->tests; test < pattern->tests + pattern->test_count; test++) {
        test->member = end + (test->member - parser->words);
        test->literal = end + (test->literal - parser->words);
    }
    for (size_t i = 0; i < parser->term_count; i++) {
        pattern->terms[i].components.ids = kept + (parser->terms[i].components.ids - parser->ids);
        pattern->judged |= (uint32_t)is_judged(&pattern->terms[i]) << i;
        pattern->changes |= (uint32_t)pattern->terms[i].changed << i;
        pattern->crosses |= pattern->terms[i].crosses;
        pattern->originals |= (uint32_t)pattern->terms[i].original << i;
    }
    for (size_t i = 0; i < parser->path_count; i++)
        if (parser->paths[i].nearest.count)
            pattern->paths[i].nearest.ids = kept + (parser->paths[i].nearest.ids - parser->ids);
    measure_fields(&parser->store->core, pattern);
    return pattern;
}

Pattern *evecs__compile(Store *store, const char *text, bool for_listener) {
    Parser parser = {.store = store, .for_listener = for_listener, .path_count = 1};
    parser.text = text ? text : "";
    parser.at = skip_space(parser.text);
    bool sound = evecs__read_terms(&parser) && evecs__check_lifecycle_terms(&parser);
    Pattern *pattern = sound ? pack(&parser) : NULL;
    arrfree(parser.words);
    return pattern;
}

// White space stays only inside brackets that hold tests.
void evecs__print_term(char **text, const Pattern *pattern, size_t term) {
    size_t index = 0, depth = 0;
    for (const char *at = pattern->text, *next; *at; at = next) {
        next = *at == '"' || *at == '\'' ? evecs__end_of_quote(at) : at + 1;
        depth += (size_t)((*at == '(') - (*at == ')'));
        if (*at == ',' && !depth) index++;
        else if (index == term && skip_space(at) == at)
            evecs_printf(text, "%.*s", (int)(next - at), at);
        else if (index == term && depth && pattern->terms[term].test_count) evecs_printf(text, " ");
    }
}
