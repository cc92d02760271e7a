#include "tests/core/c_types.h"
#include "tests/support/fixture.h"

TEST(c_types, a_member_must_be_declared_as_what_it_is) {
    expect_eq(misjudged_members(world), 0);
    expect_none(EVECS_REFLECT(world, Sample, EVECS_MEMBER(Sample, real, "i32")), EVECS_LAYOUT,
                "Sample, member real: it is declared as i32, but in C it is floating point");
    expect_none(EVECS_REFLECT(world, Sample, EVECS_MEMBER(Sample, buffer, "string")), EVECS_LAYOUT,
                "an array whose item is char");
    expect_none(EVECS_REFLECT(world, Sample, EVECS_MEMBER(Sample, real, "f64")), EVECS_LAYOUT,
                "it has 4 bytes, but f64 takes 8");
}

TEST(c_types, a_member_that_is_described_by_hand_is_taken_at_its_word) {
    const evecs_member_desc bits[] = {
        {"bits", "u32", offsetof(Sample, real), sizeof(float)}, EVECS_REST_UNSAVED(Sample), {0}};
    expect(evecs_struct(world, "Sample", sizeof(Sample), 0, bits));
}
