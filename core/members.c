// Reaching a value's members by name, and showing them as text.
#include "core/values.h"

#include <inttypes.h>
#include <stdio.h>

static evecs_part named_part(const Core *core, const Component *component, evecs_part whole,
                             const char *name, size_t length) {
    uint32_t count = whole.type->kind == EVECS_STRUCT ? whole.type->count : 0;
    const evecs_member *members = whole.type->members;
    for (uint32_t i = 0; i < count; i++)
        if (!strncmp(members[i].name, name, length) && !members[i].name[length])
            return evecs_part_at(whole.type, whole.value, i);

    const char **known = NULL;
    char *wanted = NULL, *message = NULL;
    for (uint32_t i = 0; i < count; i++) arrput(known, members[i].name);
    evecs_printf(&wanted, "%.*s", (int)MIN(length, EVECS_MAX_NAME), name);
    evecs_printf(&message, "%s has no member '%s'", component->info.name, wanted);
    evecs__suggest(&message, wanted, known, count);
    evecs__error(core, EVECS_UNKNOWN, "%s", message);
    arrfree(known);
    arrfree(wanted);
    arrfree(message);
    return (evecs_part){0};
}

void *evecs__member(const Core *core, const Component *component, void *value, const char *path,
                    Arena *arena, const evecs_type **type) {
    const char *name = component->info.name;
    if (!component->info.type || component->info.link)
        return evecs__error(core, EVECS_INVALID, "%s has no members", name), NULL;
    evecs_part part = {component->info.type, value};
    const char *at = path = path ? path : "";
    do {
        size_t digits = *at == '[' ? strspn(at + 1, "0123456789") : 0;
        bool named = at == path || *at == '.';
        at += named && at != path;
        size_t length = named ? evecs__identifier_length(at) : 0;
        if (length) {
            part = named_part(core, component, part, at, length);
            if (!part.type) return NULL;
            at += length;
        } else if (!named && digits && at[digits + 1] == ']' && part.type->item) {
            uint64_t index = strtoull(at + 1, NULL, 10);
            uint32_t count = evecs_part_count(part.type, part.value);
            if (index >= count) {
                evecs__error(core, EVECS_INVALID, "%s.%.*s has %u items, so no item %" PRIu64, name,
                             (int)(at - path), path, count, index);
                return NULL;
            }
            if (arena && part.type->kind == EVECS_LIST_OF &&
                !evecs__arena_holds(arena, evecs_list_at(part.value).items))
                evecs__copy(part.type, part.value, part.value, arena);
            part = evecs_part_at(part.type, part.value, (size_t)index);
            at += digits + 2;
        } else {
            evecs__error(core, EVECS_SYNTAX,
                         "member path '%.200s' of %s, column %td: expected a member's name, or "
                         "[index] after an array or a list",
                         path, name, at - path + 1);
            return NULL;
        }
    } while (*at);
    *type = part.type;
    return part.value;
}

// The fewest digits that read back as the same number.
static void print_real(char **text, double value, bool single) {
    char digits[40];
    for (int precision = single ? 6 : 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((single ? (double)strtof(digits, NULL) : strtod(digits, NULL)) == value) break;
    }
    // The host's locale may have another decimal point, of any length.
    size_t whole = strspn(digits, "-0123456789"), point = strcspn(digits + whole, "0123456789e");
    if (!point || !digits[whole + point]) evecs_printf(text, "%s", digits);
    else evecs_printf(text, "%.*s.%s", (int)whole, digits, digits + whole + point);
}

static void print_string(char **text, const evecs_type *type, const void *value) {
    const char *piece = evecs_text_at(type, value), *end = piece + evecs_length_at(type, value);
    evecs_printf(text, "\"%s", piece);
    while ((piece += strlen(piece)) < end) evecs_printf(text, "\\0%s", ++piece);
    evecs_printf(text, "\"");
}

static void print_parts(const Core *core, char **text, const evecs_type *type, const void *value) {
    evecs_printf(text, "%c", type->item ? '[' : '{');
    for (uint32_t i = 0, count = evecs_part_count(type, value); i < count; i++) {
        if (i) evecs_printf(text, ", ");
        if (!type->item) evecs_printf(text, "%s: ", type->members[i].name);
        evecs_part part = evecs_part_at(type, value, i);
        evecs__print_value(core, text, part.type, part.value);
    }
    evecs_printf(text, "%c", type->item ? ']' : '}');
}

void evecs__print_value(const Core *core, char **text, const evecs_type *type, const void *value) {
    switch (type->kind) {
    case EVECS_BOOL: evecs_printf(text, "%s", *(const uint8_t *)value ? "true" : "false"); break;
    case EVECS_I8: evecs_printf(text, "%d", *(const int8_t *)value); break;
    case EVECS_I16: evecs_printf(text, "%d", *(const int16_t *)value); break;
    case EVECS_I32: evecs_printf(text, "%" PRId32, *(const int32_t *)value); break;
    case EVECS_I64: evecs_printf(text, "%" PRId64, *(const int64_t *)value); break;
    case EVECS_U8: evecs_printf(text, "%d", *(const uint8_t *)value); break;
    case EVECS_U16: evecs_printf(text, "%d", *(const uint16_t *)value); break;
    case EVECS_U32: evecs_printf(text, "%" PRIu32, *(const uint32_t *)value); break;
    case EVECS_U64: evecs_printf(text, "%" PRIu64, *(const uint64_t *)value); break;
    case EVECS_F32: print_real(text, (double)*(const float *)value, true); break;
    case EVECS_F64: print_real(text, *(const double *)value, false); break;
    case EVECS_ENTITY: evecs__print_id(core, text, *(const evecs_id *)value); break;
    case EVECS_STRING: print_string(text, type, value); break;
    case EVECS_ENUM: {
        int32_t number = *(const int32_t *)value;
        if ((uint32_t)number < type->count) evecs_printf(text, "%s", type->labels[number]);
        else evecs_printf(text, "%" PRId32, number);
        break;
    }
    case EVECS_ARRAY:
    case EVECS_LIST_OF:
    case EVECS_STRUCT: print_parts(core, text, type, value); break;
    }
}
