// The call that evecs_field falls back on. It judges the caller's type, and writes that type's key
// into the term's fetch, so that the next read by the same type makes no call.
#include "archetype/query/pattern.h"

INLINE void *field_of(const evecs_ctx *ctx, size_t term) {
    evecs_fetch fetch = term < EVECS_FETCHES ? ctx->fetches[term] : 0;
    if (!fetch) return ctx->fields[term];
    char *start = ctx->starts[base_of(fetch)][fetch & UINT16_MAX];
    return start ? start + ctx->rows[base_of(fetch)] * pattern_of(ctx)->sizes[term] : NULL;
}

NOINLINE bool fits_term(const evecs_ctx *ctx, size_t term, size_t size) {
    const Pattern *pattern = pattern_of(ctx);
    ComponentId id = pattern->sizes[term] == SIZE_VARIES ? ctx->components[term]
                                                         : pattern->terms[term].components.first;
    const evecs_component_info *info = id ? &core_of(ctx->world)->components[id]->info : NULL;
    if (!info || !info->size || info->size == size) return true;
    evecs__error(core_of(ctx->world), EVECS_LAYOUT,
                 "field %zu of pattern '%s' is %s, which has %u bytes, not %zu (fields are counted "
                 "from 0 over all terms)",
                 term, pattern->text, info->name, info->size, size);
    return false;
}

INLINE bool can_be_read(const evecs_ctx *ctx, size_t term, size_t size) {
    if (!has_term(ctx, term)) return false;
    uint32_t known = pattern_of(ctx)->sizes[term];
    return known && (!size || size == known || fits_term(ctx, term, size));
}

void *evecs_field_checked(const evecs_ctx *ctx, size_t term, size_t size) {
    return can_be_read(ctx, term, size) ? field_of(ctx, term) : NULL;
}

// "Health" from "const struct Health" or "game::Health const", and "" from a pointer or a template.
static void read_type_name(const char *type, char name[EVECS_MAX_NAME + 1]) {
    name[0] = '\0';
    if (strpbrk(type, "*<(")) return;
    for (size_t length; *type; type += MAX(length, 1)) {
        length = evecs__identifier_length(type);
        bool qualifier = (length == 5 && !strncmp(type, "const", length)) ||
                         (length == 8 && !strncmp(type, "volatile", length));
        if (!length || qualifier || length > EVECS_MAX_NAME) continue;
        memcpy(name, type, length);
        name[length] = '\0';
    }
}

static const Component *named_in(const Core *core, const Term *term, const char *name) {
    for (size_t i = 0; i < term->components.count; i++) {
        const Component *component = core->components[term->components.ids[i]];
        if (!strcmp(bare_name(component->info.full_name), name)) return component;
    }
    return NULL;
}

// A stranger's component is left out, unless the pattern names it: installing a mod that has a
// `Vec2` must not break the host's reads through its own type of that name.
NOINLINE bool may_stand_for_term(const evecs_ctx *ctx, size_t term, size_t size, const char *type) {
    const Core *core = core_of(ctx->world);
    const Pattern *pattern = pattern_of(ctx);
    char name[EVECS_MAX_NAME + 1];
    read_type_name(type, name);
    if (named_in(core, &pattern->terms[term], name)) return true;
    const Component *other = component_at(core, core->hooks->declared(core, name));
    for (size_t i = 0; !other && i < pattern->term_count; i++)
        other = named_in(core, &pattern->terms[i], name);
    if (!other || other->info.size != size) return true;
    evecs__error(
        core, EVECS_LAYOUT,
        "field %zu of pattern '%s' is %s, not %s (fields are counted from 0 over all terms)", term,
        pattern->text, core->components[pattern->terms[term].components.first]->info.name, name);
    return false;
}

// Keys are short. The likeliest mistake, another term's type, must not pass by having the same.
static bool is_key_of_another(const Core *core, const Pattern *pattern, size_t term,
                              uint32_t signature) {
    size_t key = evecs_fetch_key(signature);
    for (size_t i = 0; i < pattern->term_count; i++) {
        ComponentId id = pattern->terms[i].components.first;
        if (id == pattern->terms[term].components.first || !pattern->sizes[i]) continue;
        const evecs_component_info *info = &core->components[id]->info;
        char padded[EVECS_MAX_NAME + sizeof EVECS_TYPE_PADDING] = "";
        size_t length = strlen(bare_name(info->full_name));
        memcpy(padded, bare_name(info->full_name), MIN(length, EVECS_MAX_NAME));
        if (evecs_fetch_key(evecs_signature_of(padded, length, info->size)) == key) return true;
    }
    return false;
}

INLINE bool is_trusted(const Pattern *pattern, size_t term, uint32_t signature) {
    for (size_t i = 0; i < TRUSTED_TYPES; i++)
        if (atomic_load_explicit(&pattern->trusted[term][i], memory_order_relaxed) == signature)
            return true;
    return false;
}

// Threads that race here can only forget a type.
static void trust(const Pattern *pattern, size_t term, uint32_t signature) {
    for (size_t i = 0; i < TRUSTED_TYPES; i++)
        signature =
            atomic_exchange_explicit(&pattern->trusted[term][i], signature, memory_order_relaxed);
}

// No other thread has these fetches: each task of a parallel pass has a copy.
INLINE void *learn_and_read(const evecs_ctx *ctx, size_t term, uint32_t signature) {
    evecs_fetch *fetches = (evecs_fetch *)ctx->fetches;
    if (term < EVECS_FETCHES && key_in(fetches[term]) != NO_KEY)
        fetches[term] = with_key(fetches[term], evecs_fetch_key(signature));
    return field_of(ctx, term);
}

NOINLINE void *judge_and_read(const evecs_ctx *ctx, size_t term, size_t size, const char *type,
                              uint32_t signature) {
    if (!can_be_read(ctx, term, size)) return NULL;
    const Pattern *pattern = pattern_of(ctx);
    if (type && !is_trusted(pattern, term, signature)) {
        if (!may_stand_for_term(ctx, term, size, type)) return NULL;
        if (is_key_of_another(core_of(ctx->world), pattern, term, signature))
            return field_of(ctx, term);
        trust(pattern, term, signature);
    }
    return size ? learn_and_read(ctx, term, signature) : field_of(ctx, term);
}

void *evecs_field_seldom(const evecs_ctx *ctx, size_t term, size_t size, const char *type,
                         uint32_t signature) {
    const Pattern *pattern = pattern_of(ctx);
    if (LIKELY(term < pattern->term_count && size && size == pattern->sizes[term] &&
               (!type || is_trusted(pattern, term, signature))))
        return learn_and_read(ctx, term, signature);
    return judge_and_read(ctx, term, size, type, signature);
}
