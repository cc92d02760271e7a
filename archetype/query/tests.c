// Turning a test as it was written into bounds on a member.
#include "archetype/query/tests.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

EVECS_PRINTF(1, 2) static char *because(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&text, format, arguments);
    va_end(arguments);
    return text;
}

// The bounds are those of the relation or its opposite, whichever takes the value in.
static void bound_number(Test *test, uint64_t value, uint64_t lowest) {
    test->inverted =
        test->relation == UNEQUAL || test->relation == LESS || test->relation == GREATER;
    bool from_lowest = test->relation == AT_MOST || test->relation == GREATER;
    test->low = from_lowest ? lowest : value;
    test->span = test->relation <= UNEQUAL ? 0 : (from_lowest ? value : lowest - 1) - test->low;
}

static void bound_signed(Test *test, int64_t value) {
    bound_number(test, (uint64_t)value, (uint64_t)INT64_MIN);
}

static char *bind_integer(Test *test) {
    const char *digits = test->literal + (strchr("+-", *test->literal) != NULL);
    bool is_u64 = test->kind == EVECS_U64;
    char *end;
    errno = 0;
    int base = digits[0] == '0' && digits[1] == 'x' ? 16 : 10;
    uint64_t value =
        is_u64 ? strtoull(test->literal, &end, base) : (uint64_t)strtoll(test->literal, &end, base);
    if (test->quoted || *end || end == test->literal) return because("it takes a whole number");
    char room[sizeof value] = {0};
    uint32_t size = evecs__scalars[test->kind].size;
    if (size == 1) memcpy(room, &(uint8_t){(uint8_t)value}, size);
    else if (size == 2) memcpy(room, &(uint16_t){(uint16_t)value}, size);
    else if (size == 4) memcpy(room, &(uint32_t){(uint32_t)value}, size);
    else memcpy(room, &value, size);
    if (errno || (is_u64 && *test->literal == '-') ||
        (test->relation <= UNEQUAL && number_at(test->kind, room) != value))
        return because("it cannot hold %s", test->literal);
    bound_number(test, value, is_u64 ? 0 : (uint64_t)INT64_MIN);
    return NULL;
}

// strtod goes by the locale's decimal point, so it is given none.
static bool read_real(const char *literal, bool single, double *value) {
    const char *whole = literal + (strchr("+-", *literal) != NULL);
    size_t digits = strspn(whole, "0123456789");
    const char *fraction = whole + digits + (whole[digits] == '.');
    size_t places = strspn(fraction, "0123456789");
    char *end = (char *)fraction + places, *text = NULL;
    long exponent = 0;
    if ((*end == 'e' || *end == 'E') &&
        strchr("0123456789", end[1 + (end[1] == '-' || end[1] == '+')]) && end[1])
        exponent = strtol(end + 1, &end, 10);
    if (*end || !(digits + places)) return false;
    evecs_printf(&text, "%.*s%.*se%ld", (int)(whole + digits - literal), literal, (int)places,
                 fraction, MAX(exponent, -100000) - (long)places);
    *value = single ? (double)strtof(text, NULL) : strtod(text, NULL);
    arrfree(text);
    return isfinite(*value);
}

// NaN is within no bounds, and so is only unequal.
static char *bind_real(Test *test) {
    double value;
    if (test->quoted || !*test->literal ||
        !read_real(test->literal, test->kind == EVECS_F32, &value))
        return because("it takes a number that it can hold");
    Relation relation = test->relation;
    test->inverted = relation == UNEQUAL;
    test->least = relation == GREATER                       ? nextafter(value, HUGE_VAL)
                  : relation == LESS || relation == AT_MOST ? -HUGE_VAL
                                                            : value;
    test->most = relation == LESS      ? nextafter(value, -HUGE_VAL)
                 : relation >= GREATER ? HUGE_VAL
                                       : value;
    return NULL;
}

static char *bind_label(Test *test, const char *const *labels, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(labels[i], test->literal) != 0) continue;
        bound_signed(test, i);
        return NULL;
    }
    char *why = because("it is never '%s'", test->literal);
    const char *nearest = evecs_nearest_name(test->literal, labels, count);
    if (nearest) evecs_printf(&why, "; did you mean '%s'?", nearest);
    else
        evecs_printf(&why, ", but %s%s%s", labels[0],
                     count > 2   ? " to "
                     : count > 1 ? " or "
                                 : "",
                     count > 1 ? labels[count - 1] : "");
    return why;
}

static char *bind_entity(Test *test) {
    if (!test->named && strcmp(test->literal, "none") != 0)
        return because("it takes none, or the name of a prefab or a component, and '%s' is neither",
                       test->literal);
    bound_number(test, test->named, 0);
    return NULL;
}

static char *bind_literal(Test *test, const evecs_type *type) {
    if (evecs_is_compound(type)) return because("only a member with one value can be tested");
    if (test->relation > UNEQUAL && (type->kind == EVECS_BOOL || type->kind == EVECS_ENTITY))
        return because("it has no order; use = or !=");
    switch (type->kind) {
    case EVECS_BOOL: return bind_label(test, (const char *const[]){"false", "true"}, 2);
    case EVECS_ENUM: return bind_label(test, type->labels, type->count);
    case EVECS_ENTITY: return bind_entity(test);
    case EVECS_F32:
    case EVECS_F64: return bind_real(test);
    case EVECS_STRING:
        bound_signed(test, 0); // on what strcmp returns
        return test->quoted ? NULL
                            : because("it takes text in quotes, as in \"%s\"", test->literal);
    default: return bind_integer(test);
    }
}

char *evecs__bind_test(const Core *core, Test *test) {
    evecs_world *world = (evecs_world *)core;
    const Component *component = core->components[test->component];
    char *whole = (char *)component->info.default_value;
    const evecs_type *type;
    test->kind = UNBOUND;
    uint32_t begun = evecs_catch_begin(world);
    const char *member = evecs__member(core, component, whole, test->member, NULL, &type);
    evecs_catch_end(world, begun);
    if (!member) return because("%s", core->error.message);

    test->kind = (uint8_t)(type->kind == EVECS_ENUM ? EVECS_I32 : type->kind);
    test->type = type;
    test->of_entity = type->kind == EVECS_ENTITY;
    test->offset = (uint32_t)((uintptr_t)member - (uintptr_t)whole);
    char *cause = within(member, whole, component->info.size)
                      ? bind_literal(test, type)
                      : because("a list's items come and go");
    if (!cause) return NULL;
    test->kind = UNBOUND;
    char *why = because("cannot test %s.%s: %s", component->info.name, test->member, cause);
    arrfree(cause);
    return why;
}

uint32_t evecs__seek_row(const Test *test, const char *column, size_t stride, uint32_t row,
                         uint32_t end, bool answer) {
    const Test own = *test;
#define SEEK(kind)                                                                                 \
    while (row < end && passes_as(kind, &own, column + row * stride) != answer) row++;             \
    return row
    switch (own.kind) {
    case EVECS_BOOL: SEEK(EVECS_BOOL);
    case EVECS_I32: SEEK(EVECS_I32);
    case EVECS_F32: SEEK(EVECS_F32);
    default: SEEK(own.kind);
    }
#undef SEEK
}
