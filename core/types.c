// Reading member declarations into types.
#include "core/values.h"

#define SCALAR(name, T)                                                                            \
    [name] = {.kind = (name),                                                                      \
              .size = sizeof(T),                                                                   \
              .alignment = _Alignof(T),                                                            \
              .owns_memory = (name) == EVECS_STRING}

const evecs_type evecs__scalars[EVECS_STRING + 1] = {
    SCALAR(EVECS_BOOL, bool),           SCALAR(EVECS_I8, int8_t),    SCALAR(EVECS_I16, int16_t),
    SCALAR(EVECS_I32, int32_t),         SCALAR(EVECS_I64, int64_t),  SCALAR(EVECS_U8, uint8_t),
    SCALAR(EVECS_U16, uint16_t),        SCALAR(EVECS_U32, uint32_t), SCALAR(EVECS_U64, uint64_t),
    SCALAR(EVECS_F32, float),           SCALAR(EVECS_F64, double),   SCALAR(EVECS_ENTITY, evecs_id),
    SCALAR(EVECS_STRING, const char *),
};

static const char *const scalar_names[EVECS_STRING + 1] = {
    "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "entity", "string"};

const char *evecs_scalar_name(evecs_kind kind) {
    return kind <= EVECS_STRING ? scalar_names[kind] : NULL;
}

typedef struct Parser {
    const Core *core;
    Arena *arena;
    const char *component, *member; // for messages; `member` is NULL between members
    const char *text, *at;
    evecs_member *members;
    bool hooked;                      // the value has copy and drop hooks
    bool compiled;                    // a struct in somebody's code has its layout
    const evecs_container *container; // for the member's next string or list
} Parser;

EVECS_PRINTF(3, 4)
static void *fail(const Parser *parser, evecs_status status, const char *format, ...) {
    char *message = NULL;
    evecs_printf(&message, "component %s", parser->component);
    if (parser->member) evecs_printf(&message, ", member %s", parser->member);
    if (status == EVECS_SYNTAX)
        evecs_printf(&message, ", column %td", parser->at - parser->text + 1);
    evecs_printf(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&message, format, arguments);
    va_end(arguments);
    evecs__error(parser->core, status, "%s", message);
    arrfree(message);
    return NULL;
}

static void skip_space(Parser *parser) { parser->at += strspn(parser->at, " \t\r\n"); }

static bool accept(Parser *parser, char expected) {
    skip_space(parser);
    if (*parser->at != expected) return false;
    parser->at++;
    return true;
}

static const char *read_word(Parser *parser, const char *what, size_t (*measure)(const char *)) {
    skip_space(parser);
    size_t length = measure(parser->at);
    if (!length) return fail(parser, EVECS_SYNTAX, "expected %s", what);
    const char *name = evecs__arena_text(parser->arena, parser->at, length);
    parser->at += length;
    return evecs__check_name(parser->core, name, what) ? NULL : name;
}

static const char *read_name(Parser *parser, const char *what) {
    return read_word(parser, what, evecs__identifier_length);
}

static void *keep(Parser *parser, const void *data, size_t size) {
    void *copy = evecs__arena_take(parser->arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

static const evecs_type *read_enum(Parser *parser) {
    const char *labels[EVECS_MAX_MEMBERS];
    uint32_t count = 0;
    do {
        if (count == EVECS_MAX_MEMBERS)
            return fail(parser, EVECS_LIMIT, "an enum has at most %d labels", EVECS_MAX_MEMBERS);
        const char *label = read_name(parser, "a label");
        if (!label) return NULL;
        for (uint32_t i = 0; i < count; i++)
            if (!strcmp(labels[i], label))
                return fail(parser, EVECS_TAKEN, "label '%s' appears twice", label);
        labels[count++] = label;
    } while (accept(parser, ','));
    if (!accept(parser, ')')) return fail(parser, EVECS_SYNTAX, "expected ',' or ')'");
    evecs_type type = {.kind = EVECS_ENUM, .size = 4, .alignment = 4, .count = count};
    type.labels = keep(parser, labels, count * sizeof *labels);
    return keep(parser, &type, sizeof type);
}

static const evecs_type *unknown_type(const Parser *parser, const char *name) {
    char *message = NULL;
    parser->core->hooks->resolve(parser->core, name, &message);
    if (message) {
        fail(parser, EVECS_UNKNOWN, "%s", message);
        arrfree(message);
        return NULL;
    }
    const char **known = NULL;
    for (size_t i = 0; i <= EVECS_STRING; i++) arrput(known, scalar_names[i]);
    for (size_t id = 1; id < arrlenu(parser->core->components); id++) {
        const Component *component = component_at(parser->core, id);
        if (component && component->info.type && !component->kept)
            arrput(known, component->info.name);
    }
    evecs_printf(&message, "unknown type '%s'", name);
    size_t plain = arrlenu(message);
    evecs__suggest(&message, name, known, arrlenu(known));
    if (arrlenu(message) == plain)
        evecs_printf(&message, "; types are bool, i8 to i64, u8 to u64, f32, f64, entity, string, "
                               "enum(...) and components");
    fail(parser, EVECS_UNKNOWN, "%s", message);
    arrfree(message);
    arrfree(known);
    return NULL;
}

static const evecs_type *read_base_type(Parser *parser) {
    const char *name = read_word(parser, "a type", evecs__name_length);
    if (!name) return NULL;
    for (size_t kind = 0; kind <= EVECS_STRING; kind++)
        if (!strcmp(name, scalar_names[kind])) return &evecs__scalars[kind];
    if (!strcmp(name, "enum"))
        return accept(parser, '(') ? read_enum(parser) : fail(parser, EVECS_SYNTAX, "expected '('");

    const Component *nested =
        component_at(parser->core, evecs_lookup((const evecs_world *)parser->core, name));
    if (!nested) return unknown_type(parser, name);
    if (nested->info.link)
        return fail(parser, EVECS_INVALID, "%s is a link; the type of an id is 'entity'", name);
    bool flattened = nested->info.has_hooks && !parser->hooked;
    if (!nested->info.type || (flattened && (parser->compiled || !nested->info.type->flat)))
        return fail(parser, EVECS_INVALID, "%s cannot be a member: it has %s", name,
                    nested->info.type ? "hooks" : "no members");
    parser->core->hooks->nested((Core *)parser->core, nested);
    return flattened ? nested->info.type->flat : nested->info.type;
}

static const evecs_type *too_deep(const Parser *parser) {
    return fail(parser, EVECS_LIMIT, "types nest at most %d deep", EVECS_MAX_TYPE_DEPTH);
}

static bool suits(const Parser *parser, const evecs_container *container, const evecs_type *type) {
    if (container->size < type->size || container->size > EVECS_MAX_SIZE ||
        container->size % type->alignment)
        return false;
    if (!parser->hooked) return true; // a stand-in's is never called
    return type->kind == EVECS_STRING ? container->text && container->set_text
                                      : container->items && container->resize;
}

// `type` is a string, a list or an array in the C form, whose items may not be.
static const evecs_type *keep_in(Parser *parser, ListType type, const evecs_container *container) {
    bool is_string = type.type.kind == EVECS_STRING;
    type.type.counted = is_string && container->length;
    if (type.type.counted) type.type.size = sizeof(evecs_counted_text);
    if (container && !suits(parser, container, &type.type))
        return fail(parser, EVECS_INVALID, "its container does not suit a %s",
                    is_string ? "string" : "list");
    if (container) type.type.size = (uint32_t)container->size;
    if ((container && parser->hooked) || (type.type.item && type.type.item->flat)) {
        ListType flat = type;
        if (!is_string) flat.type.item = evecs_flat_type(type.type.item);
        type.type.flat = keep(parser, &flat, sizeof flat);
        type.type.container = container;
    }
    return keep(parser, &type, sizeof type);
}

static const evecs_container *next_container(Parser *parser) {
    const evecs_container *container = parser->container;
    if (container) parser->container = container->item;
    return container;
}

// A length of 0 makes a list.
static const evecs_type *sequence_of(Parser *parser, const evecs_type *item, uint64_t length,
                                     const evecs_container *container) {
    if (length * item->size > EVECS_MAX_SIZE)
        return fail(parser, EVECS_LIMIT, "a component has at most %d bytes", EVECS_MAX_SIZE);
    evecs_type type = {.kind = length ? EVECS_ARRAY : EVECS_LIST_OF,
                       .size = length ? (uint32_t)length * item->size : sizeof(evecs_list),
                       .alignment = length ? item->alignment : _Alignof(evecs_list),
                       .count = (uint32_t)length,
                       .depth = item->depth + 1,
                       .owns_memory = !length || item->owns_memory,
                       .item = item,
                       .padded = item->padded};
    ListType list = {type, evecs_is_compound(item) ? &((Core *)parser->core)->stored : NULL};
    return keep_in(parser, list, container);
}

static const evecs_type *read_type(Parser *parser) {
    const evecs_type *type = read_base_type(parser);
    if (!type) return NULL;
    uint64_t lengths[EVECS_MAX_TYPE_DEPTH];
    const evecs_container *containers[EVECS_MAX_TYPE_DEPTH];
    size_t count = 0;
    while (accept(parser, '[')) {
        if (count == EVECS_MAX_TYPE_DEPTH) return too_deep(parser);
        skip_space(parser);
        size_t digits = strspn(parser->at, "0123456789");
        uint64_t length = digits ? strtoull(parser->at, NULL, 10) : 0;
        if (digits && !length) return fail(parser, EVECS_SYNTAX, "an array cannot have length 0");
        containers[count] = length ? NULL : next_container(parser);
        lengths[count++] = MIN(length, (uint64_t)EVECS_MAX_SIZE + 1);
        parser->at += digits;
        if (!accept(parser, ']')) return fail(parser, EVECS_SYNTAX, "expected a length or ']'");
    }
    if (type->kind == EVECS_STRING && parser->container)
        type = keep_in(parser, (ListType){*type, NULL}, next_container(parser));
    for (; type && count; count--)
        type = sequence_of(parser, type, lengths[count - 1], containers[count - 1]);
    return type && type->depth >= EVECS_MAX_TYPE_DEPTH ? too_deep(parser) : type;
}

static bool add_member(Parser *parser, evecs_type *whole, const evecs_type *type, size_t offset) {
    if (arrlenu(parser->members) == EVECS_MAX_MEMBERS)
        return fail(parser, EVECS_LIMIT, "a component has at most %d members", EVECS_MAX_MEMBERS);
    for (size_t i = 0; i < arrlenu(parser->members); i++) {
        const evecs_member *other = &parser->members[i];
        if (!strcmp(other->name, parser->member))
            return fail(parser, EVECS_TAKEN, "the name appears twice");
        if (offset < other->offset + other->type->size && other->offset < offset + type->size)
            return fail(parser, EVECS_LAYOUT, "it overlaps %s", other->name);
    }
    arrput(parser->members, ((evecs_member){parser->member, type, (uint32_t)offset}));
    whole->alignment = MAX(whole->alignment, type->alignment);
    whole->depth = MAX(whole->depth, type->depth + 1);
    whole->owns_memory |= type->owns_memory;
    return true;
}

// "x: f32, y: f32", where a semicolon or a new line may stand for a comma.
static bool read_declaration(Parser *parser, evecs_type *whole, const evecs_component_desc *desc) {
    parser->text = parser->at = desc->declaration;
    size_t end = 0;
    for (skip_space(parser); *parser->at; skip_space(parser)) {
        if (!(parser->member = read_name(parser, "a member's name"))) return false;
        if (!accept(parser, ':')) return fail(parser, EVECS_SYNTAX, "expected ':' and a type");
        const evecs_type *type = read_type(parser);
        if (!type || !add_member(parser, whole, type, round_up(end, type->alignment))) return false;
        end = round_up(end, type->alignment) + type->size;
        if (end > EVECS_MAX_SIZE)
            return fail(parser, EVECS_LIMIT, "a component has at most %d bytes", EVECS_MAX_SIZE);

        const char *before = parser->at;
        while (before[-1] == ' ' || before[-1] == '\t') before--;
        if (!accept(parser, ',') && !accept(parser, ';') && *parser->at && before[-1] != '\n')
            return fail(parser, EVECS_SYNTAX, "expected ','");
        parser->member = NULL;
    }
    whole->size = (uint32_t)round_up(end, whole->alignment);
    if (!desc->size || desc->size == whole->size) return true;
    return fail(parser, EVECS_LAYOUT, "its declaration takes %u bytes, not %zu", whole->size,
                desc->size);
}

static bool fits_in_c(const Parser *parser, const evecs_member_desc *member,
                      const evecs_type *type) {
    size_t size = member->size, c_type = size >> EVECS_C_TYPE_SHIFT, item = c_type % EVECS_C_ARRAY;
    bool told = item && item <= EVECS_C_TEXT && c_type < (size_t)2 * EVECS_C_ARRAY;
    if (told) size -= c_type << EVECS_C_TYPE_SHIFT;
    if (parser->container)
        return fail(parser, EVECS_INVALID, "it has more containers than strings and lists");
    if (size != type->size)
        return fail(parser, EVECS_LAYOUT, "it has %zu bytes, but %s takes %u", size, member->type,
                    type->size);
    return !told || evecs__suits_c_type(type, c_type) ||
           fail(parser, EVECS_LAYOUT, "it is declared as %s, but in C %s %s", member->type,
                c_type == item ? "it is" : "it is an array whose item is",
                evecs__c_type_names[item]);
}

static bool read_member(Parser *parser, evecs_type *whole, const evecs_member_desc *member) {
    parser->member = NULL;
    parser->text = parser->at = member->name;
    if (!(parser->member = read_name(parser, "a member's name"))) return false;
    if (*parser->at) return fail(parser, EVECS_SYNTAX, "'%s' is not a plain name", member->name);
    parser->text = parser->at = member->type ? member->type : "";
    const evecs_type *type = read_type(parser);
    if (!type) return false;
    if (*parser->at) return fail(parser, EVECS_SYNTAX, "unexpected text after the type");
    if (!fits_in_c(parser, member, type)) return false;
    if (member->offset > whole->size || type->size > whole->size - member->offset)
        return fail(parser, EVECS_LAYOUT, "it ends past the component's %u bytes", whole->size);
    if (member->offset % type->alignment || whole->size % type->alignment)
        return fail(parser, EVECS_LAYOUT, "it is not aligned to %u bytes", type->alignment);
    return add_member(parser, whole, type, member->offset);
}

static const evecs_type *flat_struct(Parser *parser, evecs_type whole) {
    evecs_member *members = keep(parser, whole.members, whole.count * sizeof *members);
    for (uint32_t i = 0; i < whole.count; i++) members[i].type = evecs_flat_type(members[i].type);
    whole.members = members;
    return keep(parser, &whole, sizeof whole);
}

evecs_type *evecs__describe(const Core *core, Arena *arena, const evecs_component_desc *desc) {
    Parser parser = {.core = core,
                     .arena = arena,
                     .component = desc->name,
                     .hooked = desc->copy,
                     .compiled = desc->size};
    evecs_type whole = {.kind = EVECS_STRUCT,
                        .size = (uint32_t)desc->size,
                        .alignment = (uint32_t)MAX(desc->alignment, 1)};
    bool sound = !desc->declaration || read_declaration(&parser, &whole, desc);
    for (size_t i = 0; sound && desc->members && desc->members[i].name; i++) {
        if (is_unsaved(&desc->members[i])) continue;
        parser.container = desc->containers ? desc->containers[arrlenu(parser.members)] : NULL;
        sound = read_member(&parser, &whole, &desc->members[i]);
    }
    whole.count = (uint32_t)arrlenu(parser.members);
    size_t filled = 0;
    for (uint32_t i = 0; i < whole.count; i++)
        filled += parser.members[i].type->padded ? 0 : parser.members[i].type->size;
    whole.padded = filled != whole.size;
    whole.members = keep(&parser, parser.members, whole.count * sizeof *whole.members);
    arrfree(parser.members);
    if (parser.hooked) whole.flat = flat_struct(&parser, whole);
    return sound ? keep(&parser, &whole, sizeof whole) : NULL;
}

static bool types_match(const evecs_type *a, const evecs_type *b, bool of_any_load) {
    if (a == b) return true;
    if (a->kind != b->kind || a->size != b->size || a->count != b->count) return false;
    if (!a->container != !b->container || a->counted != b->counted) return false;
    if (a->component && b->component && !(of_any_load && a->component == b->component))
        return false;
    if (a->item) return types_match(a->item, b->item, of_any_load);
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->labels && strcmp(a->labels[i], b->labels[i]) != 0) return false;
        if (!a->members) continue;
        const evecs_member *x = &a->members[i], *y = &b->members[i];
        if (x->offset != y->offset || strcmp(x->name, y->name) != 0) return false;
        if (!types_match(x->type, y->type, of_any_load)) return false;
    }
    return true;
}

bool evecs__same_type(const evecs_type *a, const evecs_type *b) { return types_match(a, b, false); }

bool evecs__flat_alike(const evecs_type *a, const evecs_type *b) {
    return types_match(evecs_flat_type(a), evecs_flat_type(b), true);
}
