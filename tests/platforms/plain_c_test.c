// What compilers without GNU C get in place of its built-ins.
#include "tests/support/fixture.h"

TEST(plain_c, finds_the_lowest_and_the_highest_bit) {
    for (unsigned low = 0; low < 64; low++) {
        for (unsigned high = low; high < 64; high++) {
            uint64_t ends = UINT64_C(1) << low | UINT64_C(1) << high;
            uint64_t filled = (UINT64_MAX << low) & (UINT64_MAX >> (63 - high));
            expect(evecs_lowest_bit(ends) == low && evecs_lowest_bit(filled) == low);
            expect(evecs_highest_bit(ends) == high && evecs_highest_bit(filled) == high);
        }
    }
}
