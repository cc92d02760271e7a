// Members of each C type, with a declaration that suits each and one of the same size that does
// not. It compiles as C and as C++.
#pragma once

#include <evecs.h>

typedef enum Mood { CALM, ANGRY } Mood;
typedef struct Pair {
    float x, y;
} Pair;

typedef struct Sample {
    bool flag;
    char letter;
    int8_t tiny;
    uint8_t byte;
    uint16_t small;
    int32_t whole;
    uint32_t natural;
    float real;
    Mood mood;
    int64_t big;
    double precise;
    evecs_id who;
    const char *text;
    char buffer[sizeof(char *)];
    float floats[2];
    Mood moods[2];
    const char *texts[2];
    Pair pair;
    Pair pairs[2];
    float grid[2][2];
    EVECS_LIST(int32_t) list;
} Sample;

#define BOTH(member, right, wrong)                                                                 \
    { EVECS_MEMBER(Sample, member, right), EVECS_MEMBER(Sample, member, wrong) }

static const evecs_member_desc right_and_wrong[][2] = {
    BOTH(flag, "bool", "u8"),
    BOTH(letter, "u8", "bool"),
    BOTH(letter, "i8", "i8[1]"),
    BOTH(tiny, "i8", "u8"),
    BOTH(byte, "u8", "bool"),
    BOTH(small, "u16", "i16"),
    BOTH(whole, "i32", "f32"),
    BOTH(whole, "enum(a, b)", "u32"),
    BOTH(natural, "u32", "i32"),
    BOTH(natural, "enum(a, b)", "u8[4]"),
    BOTH(real, "f32", "i32"),
    BOTH(mood, "enum(calm, angry)", "f32"),
    BOTH(mood, "i32", "i16[2]"),
    BOTH(big, "i64", "entity"),
    BOTH(precise, "f64", "Pair"),
    BOTH(who, "entity", "f64"),
    BOTH(who, "u64", "i64"),
    BOTH(text, "string", sizeof(char *) == 8 ? "u8[8]" : "u8[4]"),
    BOTH(buffer, sizeof(char *) == 8 ? "u8[8]" : "u8[4]", "string"),
    BOTH(floats, "f32[2]", "i32[2]"),
    BOTH(floats, "f32[2]", "f64"),
    BOTH(moods, "i32[2]", "f32[2]"),
    BOTH(texts, "string[2]", sizeof(char *) == 8 ? "u64[2]" : "u32[2]"),
    BOTH(pair, "Pair", "u64"),
    BOTH(pairs, "Pair[2]", "Pair"),
    BOTH(grid, "f32[2][2]", "f32[2]"),
    BOTH(list, "i32[]", "i32"),
};

// Counts the right ones that are refused and the wrong ones that are not.
static inline int misjudged_members(evecs_world *in) {
    const evecs_member_desc end = {NULL, NULL, 0, 0};
    const evecs_member_desc pair[] = {EVECS_MEMBER(Pair, x, "f32"), EVECS_MEMBER(Pair, y, "f32"),
                                      end};
    int misjudged = !evecs_struct(in, "Pair", sizeof(Pair), 0, pair);
    uint32_t catching = evecs_catch_begin(in);
    for (size_t i = 0; i < sizeof right_and_wrong / sizeof *right_and_wrong; i++) {
        const char name[] = {'S', (char)('a' + i / 10), (char)('0' + i % 10), '\0'};
        const evecs_member_desc right[] = {right_and_wrong[i][0], EVECS_REST_UNSAVED(Sample), end};
        const evecs_member_desc wrong[] = {right_and_wrong[i][1], end};
        misjudged += !evecs_struct(in, name, sizeof(Sample), 0, right);
        misjudged += evecs_struct(in, "Wrong", sizeof(Sample), 0, wrong) ||
                     evecs_last_error(in).status != EVECS_LAYOUT;
    }
    evecs_catch_end(in, catching);
    return misjudged;
}
