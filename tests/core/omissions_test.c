// Members that a description forgets.
#include "tests/support/fixture.h"

typedef struct Unit {
    int32_t health, mana, armor;
    bool alive, stunned;
    void *cache;
} Unit;

#define HEALTH EVECS_MEMBER(Unit, health, "i32")
#define MANA EVECS_MEMBER(Unit, mana, "i32")
#define ARMOR EVECS_MEMBER(Unit, armor, "i32")
#define ALIVE EVECS_MEMBER(Unit, alive, "bool")
#define STUNNED EVECS_MEMBER(Unit, stunned, "bool")
#define CACHE EVECS_UNSAVED(Unit, cache)

#define LISTED(title, T, ...)                                                                      \
    evecs_struct(world, title, sizeof(T), _Alignof(T),                                             \
                 (const evecs_member_desc[]){__VA_ARGS__, {0}})

TEST(omissions, a_hole_is_warned_of_and_the_component_stands) {
    expect(LISTED("First", Unit, MANA, ARMOR, ALIVE, STUNNED, CACHE));
    expect_error(EVECS_WARNING, "First has a member near its start (within bytes 0 to 3)");
    expect(LISTED("Middle", Unit, STUNNED, ALIVE, ARMOR, HEALTH, CACHE));
    expect_error(EVECS_WARNING, "after health (within bytes 4 to 7)", "EVECS_UNSAVED");
    expect(EVECS_REFLECT(world, Unit, HEALTH, MANA, ARMOR, ALIVE, STUNNED));
    expect_error(EVECS_WARNING, "Unit has a member after stunned");
}

TEST(omissions, a_member_in_padding_is_found_where_the_compiler_tells) {
    expect(EVECS_REFLECT(world, Unit, HEALTH, MANA, ARMOR, ALIVE, CACHE));
    if (EVECS_WITHOUT_PADDING(&(Unit){0}))
        expect_error(EVECS_WARNING, "after alive (within bytes 13 to 15)");
}

TEST(omissions, what_is_left_out_on_purpose_is_no_member_and_no_warning) {
    evecs_id unit = EVECS_REFLECT(world, Unit, CACHE, HEALTH, MANA, ARMOR, ALIVE, STUNNED);
    expect_eq(evecs_component_of(world, unit)->type->count, 5);
    expect(LISTED("Some", Unit, MANA, EVECS_REST_UNSAVED(Unit)));
    expect(evecs_component(
        world, &(evecs_component_desc){.name = "Passing",
                                       .size = sizeof(Unit),
                                       .members = (const evecs_member_desc[]){MANA, {0}},
                                       .transient = true}));
}

TEST(omissions, padding_is_no_member) {
    typedef struct Padded {
        bool flag;
        double real;
        _Alignas(32) float lanes[2];
    } Padded;
#define ALL_OF_PADDED                                                                              \
    EVECS_MEMBER(Padded, flag, "bool"), EVECS_MEMBER(Padded, real, "f64"),                         \
        EVECS_MEMBER(Padded, lanes, "f32[2]")
    expect(LISTED("Listed", Padded, ALL_OF_PADDED));
    expect(EVECS_REFLECT(world, Padded, ALL_OF_PADDED));
    expect(LISTED("Whole", Unit, HEALTH, MANA, ARMOR, ALIVE, STUNNED, CACHE));
}
