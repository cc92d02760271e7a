// Refusing the patterns about lifecycle events that could not work as they read.
#include "archetype/query/parser.h"

// Only adding and removing announce anything, so nothing else may decide whether the target
// matches.
static bool check_crossing(const Parser *parser) {
    bool crosses = false;
    for (size_t i = 0; i < parser->term_count; i++) crosses |= parser->terms[i].crosses;
    for (size_t i = 0; crosses && i < parser->term_count; i++) {
        const Term *term = &parser->terms[i];
        const Path *path = &parser->paths[term->path];
        const char *fault = NULL;
        if (term->crosses && term->wanted == MAY_HAVE) fault = "no '?'";
        else if (term->test_count || term->original)
            fault = "no value terms, since a write through a pointer announces nothing";
        else if (term->path && (path->from || path->link != EVECS_TARGET))
            fault = "terms on the target itself, and follow no other link";
        if (fault)
            return evecs__misread(parser, parser->starts[i], EVECS_SYNTAX,
                                  "Entered and Leaving take %s", fault);
    }
    return true;
}

static bool is_lifecycle_term(const Parser *parser, const Term *term) {
    bool all = term->wanted == MUST_HAVE;
    for (size_t i = 0; all && i < term->components.count; i++)
        all = parser->store->core.components[term->components.ids[i]]->info.lifecycle;
    return all;
}

// The component or the link that the term seeks on the subject, if no lifecycle event can have it.
static const Component *foreign_to_lifecycle(const Parser *parser, const Term *term) {
    Component **components = parser->store->core.components;
    const Path *path = &parser->paths[term->path];
    while (path->from) path = &parser->paths[path->from];
    if (term->path)
        return path->link == EVECS_TARGET || path->link == EVECS_WORLD ? NULL
                                                                       : components[path->link];
    for (size_t i = 0; i < term->components.count; i++) {
        const evecs_component_info *info = &components[term->components.ids[i]]->info;
        if (info->lifecycle || info->id == EVECS_TARGET) return NULL;
    }
    return term->original ? NULL : components[term->components.first];
}

// "Spawned, Player" would never run, and "Spawned, !Player" always.
static bool check_lifecycle(const Parser *parser) {
    bool lifecycle = false;
    for (size_t i = 0; i < parser->term_count; i++)
        lifecycle |= is_lifecycle_term(parser, &parser->terms[i]);
    for (size_t i = 0; lifecycle && i < parser->term_count; i++) {
        const Component *foreign = foreign_to_lifecycle(parser, &parser->terms[i]);
        if (foreign && foreign->info.id != EVECS_SOURCE)
            return evecs__misread(parser, parser->starts[i], EVECS_SYNTAX,
                                  "a lifecycle event has no %s; for its entity's, write target.%s",
                                  foreign->info.name, foreign->info.name);
        if (foreign && parser->terms[i].wanted == MUST_HAVE)
            return evecs__misread(parser, parser->starts[i], EVECS_SYNTAX,
                                  "a lifecycle event has no source; its entity is the target");
    }
    return true;
}

bool evecs__check_lifecycle_terms(const Parser *parser) {
    return check_crossing(parser) && check_lifecycle(parser);
}
