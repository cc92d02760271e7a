// Checking a callback's parameters against its pattern.
#include "archetype/query/pattern.h"

#include <evecs/parameters.h>

static bool is_field_of(const Term *term, evecs_id component) {
    return term->wanted != MUST_LACK && term->components.count == 1 &&
           term->components.first == component;
}

static size_t count_fields(const Pattern *pattern, evecs_id component) {
    size_t count = 0;
    for (size_t i = 0; i < pattern->term_count; i++)
        count += is_field_of(&pattern->terms[i], component);
    return count;
}

static size_t count_takers(const evecs_signature *signature, evecs_id component) {
    size_t count = 0;
    for (size_t i = 0; i < signature->count; i++)
        count += signature->parameters[i].component == component;
    return count;
}

static const char *why_read_only(const evecs_signature *signature, const Component *component,
                                 const Term *term) {
    if (component->info.link) return "must be const: a link changes only when it is set";
    if (component->reserved) return "must be const: only the engine changes it";
    if (term->original) return "must be const: an Original is read-only";
    if (signature->after_edits && !term->path)
        return "must be const: an effect or a monitor cannot change the event";
    if (signature->parallel && term->path)
        return "must be const: a parallel callback may write only its own rows";
    return NULL;
}

// Returns what is wrong with it, or NULL. `next` is the first term that it may have.
static const char *match_parameter(const Core *core, const evecs_signature *signature,
                                   const Pattern *pattern, evecs_parameter *parameter,
                                   size_t next) {
    const Component *component = core->components[parameter->component];
    size_t fields = count_fields(pattern, parameter->component);
    size_t takers = count_takers(signature, parameter->component);
    if (!component->info.size) return "is a tag, which has no data to pass";
    if (!fields) return "has no term of its own";
    if (takers > fields) return "is taken more often than the pattern has it";
    if (takers < fields) return "could be any of several terms, so take each of them";
    while (next < pattern->term_count && !is_field_of(&pattern->terms[next], parameter->component))
        next++;
    if (next == pattern->term_count) return "is out of the order of the terms";
    const Term *term = &pattern->terms[next];
    parameter->term = (uint8_t)next;
    parameter->on_subject = !term->path;
    if (term->wanted == MAY_HAVE && !parameter->optional) return "may be absent, so take a pointer";
    return parameter->writes ? why_read_only(signature, component, term) : NULL;
}

evecs_status evecs_match_parameters(evecs_world *world, const evecs_signature *signature) {
    const Core *core = core_of(world);
    for (size_t i = 0; i < signature->count; i++)
        if (!evecs__component(core, signature->parameters[i].component, "take a parameter"))
            return EVECS_INVALID;
    if (!signature->count) return EVECS_OK;
    if (core->mode & MODE_PARALLEL) return evecs__refuse(core, "read a pattern");
    Pattern *pattern = evecs__compile(store_of(world), signature->match, signature->listener);
    if (!pattern) return core->error.status;
    evecs_status status = EVECS_OK;
    for (size_t i = 0; !status && i < signature->count; i++) {
        evecs_parameter *parameter = &signature->parameters[i];
        const char *fault =
            match_parameter(core, signature, pattern, parameter, i ? parameter[-1].term + 1U : 0);
        if (fault)
            status = evecs__error(core, EVECS_LAYOUT, "%s does not fit '%s': its parameter %s %s",
                                  signature->name ? signature->name : "a callback", pattern->text,
                                  core->components[parameter->component]->info.name, fault);
    }
    evecs_free(pattern);
    return status;
}
