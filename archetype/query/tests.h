// The tests in a value term, such as `points < 10` in `Health(points < 10)`.
#pragma once

#include "core/values.h"

typedef enum Relation { EQUAL, UNEQUAL, LESS, AT_MOST, GREATER, AT_LEAST } Relation;

// As a Test's kind, when its member is not there: its component's mod is absent, or has changed.
enum { UNBOUND = EVECS_STRUCT };

typedef struct Test {
    // It holds for a number within these bounds, or if it is `inverted` for one outside them.
    uint8_t kind; // evecs_kind, with an enum as an i32
    bool inverted;
    uint32_t offset;
    union {
        struct {
            uint64_t low, span;
        };
        struct {
            double least, most;
        };
    };

    ComponentId component;
    uint8_t term;
    uint8_t group; // the alternative that it is in, counted as written

    // As it was written.
    uint8_t relation;
    bool quoted;
    bool of_entity; // as the last binding found
    const char *member, *literal;
    const evecs_type *type; // of the member, as the last binding found
    evecs_id named;         // the prefab or the component that the literal named then, or 0
} Test;

// Works out the first part from the rest. Returns NULL, or else why it cannot, as text to arrfree.
char *evecs__bind_test(const Core *core, Test *test);

static inline bool is_float(uint8_t kind) { return kind == EVECS_F32 || kind == EVECS_F64; }

#define MEMBER_AS(T) (*(T *)memcpy(&(T){0}, member, sizeof(T)))

// A member of any kind but a float or a string. Signed ones are extended.
INLINE uint64_t number_at(uint8_t kind, const void *member) {
    switch (kind) {
    case EVECS_BOOL: return MEMBER_AS(uint8_t) != 0;
    case EVECS_I8: return (uint64_t)MEMBER_AS(int8_t);
    case EVECS_I16: return (uint64_t)MEMBER_AS(int16_t);
    case EVECS_I32: return (uint64_t)MEMBER_AS(int32_t);
    case EVECS_U8: return MEMBER_AS(uint8_t);
    case EVECS_U16: return MEMBER_AS(uint16_t);
    case EVECS_U32: return MEMBER_AS(uint32_t);
    default: return MEMBER_AS(uint64_t);
    }
}

// `kind` is the test's own, apart so that a loop can be compiled for one.
INLINE bool passes_as(uint8_t kind, const Test *test, const void *value) {
    if (kind == UNBOUND) return false;
    ASSUME(value); // a component with members has one
    const char *member = (const char *)value + test->offset;
    if (is_float(kind)) {
        double real = kind == EVECS_F32 ? (double)MEMBER_AS(float) : MEMBER_AS(double);
        return (real >= test->least && real <= test->most) != test->inverted;
    }
    uint64_t number = kind == EVECS_STRING
                          ? (uint64_t)compare_with_text(test->type, member, test->literal)
                          : number_at(kind, member);
    return (number - test->low <= test->span) != test->inverted;
}

INLINE bool passes(const Test *test, const void *value) {
    if (LIKELY(test->kind == EVECS_I32)) return passes_as(EVECS_I32, test, value);
    return passes_as(test->kind, test, value);
}

// The first row from `row` on, or else `end`, whose value's answer to the test is `answer`.
uint32_t evecs__seek_row(const Test *test, const char *column, size_t stride, uint32_t row,
                         uint32_t end, bool answer);
