// Compiling a pattern's text.
//
//   pattern = [term {"," term}]
//   term    = ["!" | "?"] {link ["*"] "."} name {"|" [the same links] name}
//   name    = component | ("Added" | "Set" | "Removing") "(" component ")"
#include "archetype/query/pattern.h"

enum { LONGEST_QUOTE = 160 };

typedef struct Steps {
    ComponentId links[EVECS_MAX_PATH];
    bool starred[EVECS_MAX_PATH];
    size_t count;
} Steps;

typedef struct Parser {
    Store *store;
    bool for_listener;
    const char *text, *at;
    Term terms[EVECS_MAX_TERMS];
    Path paths[EVECS_MAX_PATHS + 1];
    ComponentId ids[EVECS_MAX_TERMS * (EVECS_MAX_ALTERNATIVES + EVECS_MAX_PATH)];
    uint32_t term_count, path_count, id_count;
} Parser;

static int characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += (*from & 0xc0) != 0x80;
    return count;
}

EVECS_PRINTF(4, 5)
static bool fail(const Parser *parser, const char *where, evecs_status status, const char *format,
                 ...) {
    int column = characters(parser->text, where);
    char *message = NULL;
    evecs_printf(&message, "pattern, column %d: ", column + 1);
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&message, format, arguments);
    va_end(arguments);
    if (strnlen(parser->text, LONGEST_QUOTE + 1) <= LONGEST_QUOTE) {
        evecs_printf(&message, "\n    ");
        for (const char *c = parser->text; *c; c++)
            evecs_printf(&message, "%c", strchr("\t\r\n", *c) ? ' ' : *c);
        evecs_printf(&message, "\n    %*s^", column, "");
    }
    evecs__error(&parser->store->core, status, "%s", message);
    arrfree(message);
    return false;
}

static const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

static bool accept(Parser *parser, char expected) {
    if (*parser->at != expected) return false;
    parser->at = skip_space(parser->at + 1);
    return true;
}

static Component *read_component(Parser *parser) {
    const Core *core = &parser->store->core;
    const char *start = parser->at;
    size_t length = evecs__name_length(start);
    if (!length) return fail(parser, start, EVECS_SYNTAX, "expected a component's name"), NULL;
    parser->at = skip_space(start + length);

    char name[2 * EVECS_MAX_NAME + 3] = {0};
    memcpy(name, start, MIN(length, sizeof name - 1));
    Component *component = parser->store->hooks->named_in_pattern(parser->store, name);
    if (component) return component;
    char *message = NULL;
    evecs__explain_unknown_component(core, &message, name);
    fail(parser, start, EVECS_UNKNOWN, "%s", message);
    arrfree(message);
    return NULL;
}

// Returns CHANGE_COUNT, having read nothing, unless "Added(" or the like is next.
static Change read_change(Parser *parser) {
    size_t length = evecs__identifier_length(parser->at);
    const char *after = skip_space(parser->at + length);
    for (Change change = 0; *after == '(' && change < CHANGE_COUNT; change++) {
        const char *name = evecs__change_names[change];
        if (strlen(name) != length || memcmp(name, parser->at, length) != 0) continue;
        parser->at = skip_space(after + 1);
        return change;
    }
    return CHANGE_COUNT;
}

static Component *read_name(Parser *parser, bool on_subject) {
    Core *core = &parser->store->core;
    const char *start = parser->at;
    Change change = read_change(parser);
    if (change == CHANGE_COUNT && evecs__identifier_length(start) &&
        *skip_space(start + evecs__identifier_length(start)) == '(') {
        fail(parser, start, EVECS_SYNTAX, "only Added, Set and Removing can stand before '('");
        return NULL;
    }
    Component *component = read_component(parser);
    if (!component || (change == CHANGE_COUNT && !component->info.lifecycle)) return component;
    if (!parser->for_listener || !on_subject) {
        fail(parser, start, EVECS_SYNTAX, "a lifecycle event can only be a listener's own event");
        return NULL;
    }
    if (change == CHANGE_COUNT) return component;
    if (component->reserved) {
        fail(parser, start, EVECS_SYNTAX, "%s has no lifecycle events", component->info.name);
        return NULL;
    }
    if (!accept(parser, ')')) return fail(parser, parser->at, EVECS_SYNTAX, "expected ')'"), NULL;
    return component_at(core, evecs__event_about(core, component, change));
}

// Reads the links, and the name that they lead to.
static const Component *read_alternative(Parser *parser, Steps *steps, bool on_subject) {
    for (;;) {
        const char *start = parser->at;
        const Component *component = read_name(parser, on_subject && !steps->count);
        if (!component) return NULL;
        bool starred = accept(parser, '*');
        const char *fault = NULL;
        if (starred && component->info.id != EVECS_PARENT) fault = "only parent can take a '*'";
        else if (!accept(parser, '.')) fault = starred ? "parent* needs '.' and a component" : "";
        else if (!component->info.link && !component->dormant)
            fault = "only a link can stand before '.'";
        if (fault)
            return !*fault || fail(parser, start, EVECS_SYNTAX, "%s", fault) ? component : NULL;
        if (steps->count == EVECS_MAX_PATH) {
            fail(parser, start, EVECS_LIMIT, "a path has at most %d links", EVECS_MAX_PATH);
            return NULL;
        }
        steps->starred[steps->count] = starred;
        steps->links[steps->count++] = (ComponentId)component->info.id;
    }
}

static void add_alternative(Parser *parser, AnyOf *any, ComponentId id) {
    ComponentId *slot = &parser->ids[parser->id_count++];
    *slot = id;
    if (!any->count++) *any = (AnyOf){slot, id, 1};
}

static bool add_path(Parser *parser, const char *start, const Steps *steps, Term *term) {
    for (size_t i = 0; i < steps->count; i++) {
        Path path = {.link = steps->links[i], .from = term->path};
        if (steps->starred[i] && i + 1 == steps->count) path.nearest = term->components;
        else if (steps->starred[i]) add_alternative(parser, &path.nearest, steps->links[i + 1]);
        uint32_t at = 1;
        while (at < parser->path_count &&
               !(parser->paths[at].from == path.from && same_step(&parser->paths[at], &path)))
            at++;
        if (at > EVECS_MAX_PATHS)
            return fail(parser, start, EVECS_LIMIT, "a pattern names at most %d linked entities",
                        EVECS_MAX_PATHS);
        if (at == parser->path_count) parser->paths[parser->path_count++] = path;
        term->path = (uint8_t)at;
    }
    return true;
}

static bool same_steps(const Steps *a, const Steps *b) {
    return a->count == b->count && !memcmp(a->links, b->links, sizeof a->links) &&
           !memcmp(a->starred, b->starred, sizeof a->starred);
}

static bool read_term(Parser *parser) {
    const char *start = parser->at;
    if (parser->term_count == EVECS_MAX_TERMS)
        return fail(parser, start, EVECS_LIMIT, "a pattern has at most %d terms", EVECS_MAX_TERMS);
    Term *term = &parser->terms[parser->term_count++];
    *term = (Term){.demand = accept(parser, '!')   ? MUST_LACK
                             : accept(parser, '?') ? MAY_HAVE
                                                   : MUST_HAVE};
    Steps first = {0};
    do {
        const char *alternative = parser->at;
        if (term->components.count == EVECS_MAX_ALTERNATIVES)
            return fail(parser, alternative, EVECS_LIMIT, "a term has at most %d alternatives",
                        EVECS_MAX_ALTERNATIVES);
        Steps steps = {0};
        const Component *component = read_alternative(parser, &steps, !first.count);
        if (!component) return false;
        if (!term->components.count) first = steps;
        else if (steps.count && !same_steps(&steps, &first))
            return fail(parser, alternative, EVECS_SYNTAX,
                        "all alternatives of a term must be about one entity");
        add_alternative(parser, &term->components, (ComponentId)component->info.id);
    } while (accept(parser, '|'));
    return add_path(parser, start, &first, term);
}

static uint32_t field_size(const Core *core, const Term *term) {
    if (term->demand == MUST_LACK) return 0;
    uint32_t size = core->components[term->components.first]->info.size;
    for (size_t i = 1; i < term->components.count; i++)
        if (core->components[term->components.ids[i]]->info.size != size) return SIZE_VARIES;
    return size;
}

void evecs__measure_fields(const Core *core, Pattern *pattern) {
    for (size_t i = 0; i < pattern->term_count; i++) {
        uint32_t size = pattern->sizes[i] = field_size(core, &pattern->terms[i]);
        // A field that may be NULL takes the call, since adding even 0 to NULL is undefined.
        bool quick = size && size < EVECS_FETCH_SIZES && pattern->terms[i].demand == MUST_HAVE;
        if (i < EVECS_FETCHES) pattern->resolved[i] = quick ? fetch_from(RESOLVED, i, size) : 0;
    }
}

static void *append(char **end, const void *data, size_t size) {
    void *start = memcpy(*end, data, size);
    *end += size;
    return start;
}

// One block holds it all.
static Pattern *pack(const Parser *parser) {
    size_t terms = parser->term_count * sizeof(Term), paths = parser->path_count * sizeof(Path);
    size_t ids = parser->id_count * sizeof(ComponentId), text = strlen(parser->text) + 1;
    size_t sizes = parser->term_count * sizeof(uint32_t);
    Pattern *pattern = evecs_zalloc(sizeof *pattern + terms + paths + sizes + ids + text);
    char *end = (char *)(pattern + 1);
    pattern->term_count = parser->term_count;
    pattern->path_count = parser->path_count;
    pattern->terms = append(&end, parser->terms, terms);
    pattern->paths = append(&end, parser->paths, paths);
    pattern->sizes = (uint32_t *)(void *)end;
    end += sizes;
    const ComponentId *kept = append(&end, parser->ids, ids);
    pattern->text = append(&end, parser->text, text);

    for (size_t i = 0; i < parser->term_count; i++)
        pattern->terms[i].components.ids = kept + (parser->terms[i].components.ids - parser->ids);
    for (size_t i = 0; i < parser->path_count; i++)
        if (parser->paths[i].nearest.count)
            pattern->paths[i].nearest.ids = kept + (parser->paths[i].nearest.ids - parser->ids);
    evecs__measure_fields(&parser->store->core, pattern);
    return pattern;
}

Pattern *evecs__compile(Store *store, const char *text, bool for_listener) {
    Parser parser = {.store = store, .for_listener = for_listener, .path_count = 1};
    parser.text = text ? text : "";
    parser.at = skip_space(parser.text);
    if (!*parser.at) return pack(&parser);
    do {
        if (!read_term(&parser)) return NULL;
    } while (accept(&parser, ','));
    if (*parser.at) return fail(&parser, parser.at, EVECS_SYNTAX, "expected ',' or the end"), NULL;
    return pack(&parser);
}

void evecs__print_term(char **text, const Pattern *pattern, size_t term) {
    const char *start = pattern->text;
    while (term--) start += strcspn(start, ",") + 1;
    for (; *start && *start != ','; start++)
        if (skip_space(start) == start) evecs_printf(text, "%c", *start);
}
