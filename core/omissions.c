// Finding the bytes of a struct that its list of members has forgotten, and that saves would lose.
#include "core/values.h"

typedef struct Span {
    size_t start, end, alignment;
    const char *name; // of a member that is listed, or NULL
} Span;

static int by_start_of_span(const void *a, const void *b) {
    size_t first = ((const Span *)a)->start, second = ((const Span *)b)->start;
    return (first > second) - (first < second);
}

// Those of the members in order, and an empty one at the end.
static Span *spans_of(const evecs_type *type, const evecs_component_desc *desc) {
    Span *spans = NULL;
    size_t strictest = type->alignment;
    for (const evecs_member *each = type->members; each < type->members + type->count; each++)
        arrput(spans, ((Span){each->offset, each->offset + each->type->size, each->type->alignment,
                              each->name}));
    for (const evecs_member_desc *each = desc->members; each->name; each++) {
        if (!is_unsaved(each) || !each->size || each->offset >= type->size) continue;
        size_t alignment =
            MIN(evecs_alignment_for(each->size), desc->alignment ? desc->alignment : 8);
        arrput(spans, ((Span){each->offset, each->offset + each->size, alignment, NULL}));
        strictest = MAX(strictest, alignment);
    }
    evecs_sort(spans, arrlenu(spans), sizeof *spans, by_start_of_span);
    arrput(spans, ((Span){type->size, type->size, strictest, NULL}));
    return spans;
}

// With no mask, data is what alignment cannot explain. If the struct's is stricter than any
// number's, then any member may have asked for it.
static bool gap_holds_data(const evecs_type *type, const char *mask, size_t at, const Span *next) {
    size_t alignment = type->alignment > sizeof(uint64_t) ? type->alignment : next->alignment;
    if (!mask) return next->start > round_up(at, alignment);
    while (at < next->start && !mask[at]) at++;
    return at < next->start;
}

void evecs__warn_of_omission(const Core *core, const evecs_type *type,
                             const evecs_component_desc *desc) {
    Span *spans = spans_of(type, desc);
    const char *before = NULL;
    size_t end = 0;
    for (const Span *next = spans; next < arrend(spans); next++) {
        if (gap_holds_data(type, desc->mask, end, next)) {
            evecs__error(core, EVECS_WARNING,
                         "%s has a member %s%s (within bytes %zu to %zu) that is not listed, so "
                         "saves would lose it: list it, or mark it with EVECS_UNSAVED (in C++, "
                         "evecs::unsaved)",
                         desc->name, before ? "after " : "near its start", before ? before : "",
                         end, next->start - 1);
            break;
        }
        end = MAX(end, next->end);
        if (next->name) before = next->name;
    }
    arrfree(spans);
}

void *evecs_mask_new(size_t size) { return memset(evecs_aligned_new(size), 0xff, size); }

evecs_id evecs_reflect(evecs_world *world, const char *name, size_t size, size_t alignment,
                       const evecs_member_desc *members, void *mask) {
    evecs_component_desc desc = {
        .name = name, .size = size, .alignment = alignment, .members = members, .mask = mask};
    evecs_id id = evecs_component(world, &desc);
    evecs_aligned_free(mask);
    return id;
}
