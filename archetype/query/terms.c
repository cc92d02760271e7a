// Reading a pattern's terms.
//
//   pattern = [term {"," term}]
//   term    = ["!" | "?"] {link ["*"] "."} name {"|" [the same links] name}
//   name    = value | "Original" "(" value ")" | word "(" component ")"
//   word    = "Added" | "Set" | "Removing" | "Changed"
//   value   = component ["(" tests]
#include "archetype/query/parser.h"

#define CHANGED_ON_A_PATH                                                                          \
    "Changed is for a component of the subject; for the world's own, write 'world, Changed(C)'"

typedef struct Steps {
    ComponentId links[EVECS_MAX_PATH];
    bool starred[EVECS_MAX_PATH];
    size_t count;
} Steps;

static const char *word_like(const char *name) {
    static const char *const words[] = {"Added", "Set", "Removing", "Original", "Changed"};
    if (!strcmp(name, "Removed")) return "Removing"; // as other engines call it
    return evecs_nearest_name(name, words, sizeof words / sizeof *words);
}

static Component *read_component(Parser *parser) {
    const Core *core = &parser->store->core;
    const char *start = parser->at;
    size_t length = evecs__name_length(start);
    if (!length)
        return evecs__misread(parser, start, EVECS_SYNTAX, "expected a component's name"), NULL;
    parser->at = skip_space(start + length);

    char name[2 * EVECS_MAX_NAME + 3] = {0};
    memcpy(name, start, MIN(length, sizeof name - 1));
    Component *component = parser->store->hooks->named_in_pattern(parser->store, name);
    if (component) return component;
    const char *word = *parser->at == '(' ? word_like(name) : NULL;
    if (word)
        return evecs__misread(parser, start, EVECS_SYNTAX, "expected a component, or %s(Component)",
                              word),
               NULL;
    char *message = NULL;
    evecs__explain_unknown_component(core, &message, name);
    evecs__misread(parser, start, EVECS_UNKNOWN, "%s", message);
    arrfree(message);
    return NULL;
}

// Reads "word(" if that is next. With a relation in the brackets, it is a user's own component.
static bool accept_word(Parser *parser, const char *word) {
    size_t length = strlen(word);
    if (strncmp(parser->at, word, length) != 0 || *skip_space(parser->at + length) != '(')
        return false;
    const char *inside = skip_space(skip_space(parser->at + length) + 1);
    if (strcspn(inside, "=!~<>") < strcspn(inside, "()")) return false;
    parser->at = inside;
    return true;
}

static Change read_change(Parser *parser) {
    Change change = 0;
    while (change < CHANGE_COUNT && !accept_word(parser, evecs__change_names[change])) change++;
    return change;
}

static Component *read_name(Parser *parser, bool on_subject) {
    Core *core = &parser->store->core;
    const char *start = parser->at;
    if (accept_word(parser, "Changed"))
        return evecs__misread(parser, start, EVECS_SYNTAX, CHANGED_ON_A_PATH), NULL;
    Change change = read_change(parser);
    Component *component = read_component(parser);
    if (!component || (change == CHANGE_COUNT && !component->info.lifecycle)) return component;
    if (!parser->for_listener || !on_subject) {
        evecs__misread(parser, start, EVECS_SYNTAX,
                       "a lifecycle event can only be a listener's own event");
        return NULL;
    }
    if (change == CHANGE_COUNT && *parser->at == '(') {
        evecs__misread(parser, start, EVECS_SYNTAX,
                       "%s takes no brackets; write '%s, target.Component'", component->info.name,
                       component->info.name);
        return NULL;
    }
    if (change == CHANGE_COUNT) return component;
    if (component->reserved) {
        evecs__misread(parser, start, EVECS_SYNTAX, "%s has no lifecycle events",
                       component->info.name);
        return NULL;
    }
    if (!accept(parser, ')'))
        return evecs__misread(parser, parser->at, EVECS_SYNTAX, "expected ')'"), NULL;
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
        else if (component->info.id == EVECS_WORLD)
            fault = steps->count ? "a path can only start at world" : NULL;
        else if (!component->info.link && !component->dormant)
            fault = "only a link can stand before '.'";
        if (fault)
            return !*fault || evecs__misread(parser, start, EVECS_SYNTAX, "%s", fault) ? component
                                                                                       : NULL;
        if (steps->count == EVECS_MAX_PATH) {
            evecs__misread(parser, start, EVECS_LIMIT, "a path has at most %d links",
                           EVECS_MAX_PATH);
            return NULL;
        }
        steps->starred[steps->count] = starred;
        steps->links[steps->count++] = (ComponentId)component->info.id;
    }
}

static void add_id(Parser *parser, AnyOf *any, ComponentId id) {
    ComponentId *slot = &parser->ids[parser->id_count++];
    *slot = id;
    if (!any->count++) *any = (AnyOf){slot, id, 1};
}

static bool add_path(Parser *parser, const char *start, const Steps *steps, Term *term) {
    for (size_t i = 0; i < steps->count; i++) {
        Path path = {.link = steps->links[i], .from = term->path};
        if (steps->starred[i] && i + 1 == steps->count) path.nearest = term->components;
        else if (steps->starred[i]) add_id(parser, &path.nearest, steps->links[i + 1]);
        uint32_t at = 1;
        while (at < parser->path_count &&
               !(parser->paths[at].from == path.from && same_step(&parser->paths[at], &path)))
            at++;
        if (at > EVECS_MAX_PATHS)
            return evecs__misread(parser, start, EVECS_LIMIT,
                                  "a pattern names at most %d linked entities", EVECS_MAX_PATHS);
        if (at == parser->path_count) parser->paths[parser->path_count++] = path;
        term->path = (uint8_t)at;
    }
    return true;
}

static bool same_steps(const Steps *a, const Steps *b) {
    return a->count == b->count && !memcmp(a->links, b->links, sizeof a->links) &&
           !memcmp(a->starred, b->starred, sizeof a->starred);
}

// One component may be several alternatives, each with tests of its own.
static bool add_alternative(Parser *parser, Term *term, const Component *component, uint8_t group) {
    size_t index = 0;
    while (index < term->components.count && term->components.ids[index] != component->info.id)
        index++;
    if (index == term->components.count)
        add_id(parser, &term->components, (ComponentId)component->info.id);
    if (accept(parser, '(')) return evecs__read_tests(parser, component, group);
    term->untested |= (uint16_t)(1U << index);
    return true;
}

static bool end_original(Parser *parser, const char *start, const Steps *steps,
                         const Component *component) {
    if (!parser->for_listener || steps->count || component->reserved)
        return evecs__misread(parser, start, EVECS_SYNTAX,
                              "Original is for a component of a listener's own event");
    return accept(parser, ')') || evecs__misread(parser, parser->at, EVECS_SYNTAX, "expected ')'");
}

static bool end_changed(Parser *parser, const char *start, const Term *term, const Steps *steps,
                        const Component *component) {
    const char *fault = NULL;
    if (parser->for_listener) fault = "Changed is for queries and systems; a listener can hear Set";
    else if (steps->count) fault = CHANGED_ON_A_PATH;
    else if (term->wanted != MUST_HAVE) fault = "Changed takes no '!' or '?'";
    else if (parser->test_count > term->first_test)
        fault = "Changed takes no tests; give them a term of their own";
    else if (component->reserved) fault = "Changed is not for the engine's own components";
    else if (component->info.has_hooks && !component->info.type && !component->info.hooks.equal)
        fault = "Changed needs a component with hooks to have members or an `equal` hook";
    if (fault) return evecs__misread(parser, start, EVECS_SYNTAX, "%s", fault);
    return accept(parser, ')') || evecs__misread(parser, parser->at, EVECS_SYNTAX, "expected ')'");
}

static bool read_alternatives(Parser *parser, Term *term, Steps *first) {
    for (uint8_t group = 0;; group++) {
        const char *start = parser->at;
        if (group == EVECS_MAX_ALTERNATIVES)
            return evecs__misread(parser, start, EVECS_LIMIT, "a term has at most %d alternatives",
                                  EVECS_MAX_ALTERNATIVES);
        Steps steps = {0};
        bool original = accept_word(parser, "Original");
        bool changed = !original && accept_word(parser, "Changed");
        const Component *component = read_alternative(parser, &steps, !first->count);
        if (!component) return false;
        term->crosses |= is_crossing_kind(component->info.id) && term->wanted != MUST_LACK;
        if (!group) *first = steps, term->original = original, term->changed = changed;
        else if (changed != term->changed)
            return evecs__misread(parser, start, EVECS_SYNTAX,
                                  "all alternatives of a term must be Changed, or none");
        else if ((steps.count && !same_steps(&steps, first)) || original != term->original)
            return evecs__misread(parser, start, EVECS_SYNTAX,
                                  "all alternatives of a term must be about one entity");
        if (!add_alternative(parser, term, component, group) ||
            (original && !end_original(parser, start, &steps, component)) ||
            (changed && !end_changed(parser, start, term, &steps, component)))
            return false;
        if (!accept(parser, '|')) return true;
    }
}

static bool read_term(Parser *parser) {
    const char *start = parser->at;
    if (parser->term_count == EVECS_MAX_TERMS)
        return evecs__misread(parser, start, EVECS_LIMIT, "a pattern has at most %d terms",
                              EVECS_MAX_TERMS);
    parser->starts[parser->term_count] = start;
    Term *term = &parser->terms[parser->term_count++];
    *term = (Term){.wanted = accept(parser, '!')   ? MUST_LACK
                             : accept(parser, '?') ? MAY_HAVE
                                                   : MUST_HAVE,
                   .first_test = (uint8_t)parser->test_count};
    Steps first = {0};
    if (!read_alternatives(parser, term, &first)) return false;
    term->test_count = (uint8_t)(parser->test_count - term->first_test);
    bool undecided = term->original || (term->test_count && term->wanted == MUST_LACK);
    term->demand = undecided ? MAY_HAVE : term->wanted;
    return add_path(parser, start, &first, term);
}

bool evecs__read_terms(Parser *parser) {
    if (!*parser->at) return true;
    do {
        if (!read_term(parser)) return false;
    } while (accept(parser, ','));
    return !*parser->at ||
           evecs__misread(parser, parser->at, EVECS_SYNTAX, "expected ',' or the end");
}
