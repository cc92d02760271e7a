#include "folder.h"

// Whether a mod that asks for that range of base loads.
static bool suits(const char *version, const char *range, const char *key) {
    reopen();
    put_plain_in("base", "base", version, "");
    put_plain("top", text_of("'%s': {'base': '%s'}", key, range));
    if (load_mods() == EVECS_OK) return true;
    expect_error(EVECS_FAILED, text_of("top is skipped: it needs base %s", range),
                 text_of(", not %s", version));
    return false;
}

MODS_TEST(versions, are_ordered_as_semantic_versions) {
    static const char *const rising[] = {
        "0.9",           "1.0.0-2",       "1.0.0-11",         "1.0.0-3f2a",    "1.0.0-RC",
        "1.0.0-alpha",   "1.0.0-alpha.1", "1.0.0-alpha.beta", "1.0.0-alpha-1", "1.0.0-beta.2",
        "1.0.0-beta.11", "1.0.0-beta.3f", "1.0rc9",           "1.0rc10",       "1",
        "1.0.0.1",       "v1.2",          "1.2.3.4",          "1.2.3.10",      "1.5.2b1",
        "1.5.2",         "1.5.2a",        "1.5.2b",           "1.5.3",         "1.10.0+mc1.20",
        "2024.01.05",    "2024.1.10"};
    for (size_t i = 1; i < COUNT(rising); i++) {
        const char *key = i % 2 ? "depends" : "optional_depends";
        expect(suits(rising[i], rising[i - 1], key));
        expect(!suits(rising[i - 1], rising[i], key));
    }
}

MODS_TEST(versions, ranges_take_those_inside_and_no_others) {
    static const char *const cases[][3] = {
        // The range, a version inside, and one outside.
        {"1.0.0+b", "1.0.0+a", "1.0.0-a"},
        {">=1.0 <2", "1.99", "2.0.0"},
        {">= 1.0, < 2", "1", "0.9"},
        {"<2", "1.9-rc", "2.0.0-beta"},
        {"<2-rc", "2-beta", "2-rc"},
        {">1.2", "1.2.1", "1.2.0"},
        {"<=1.2", "1.2.0", "1.2.1"},
        {"=1.2", "V1.02.0", "1.2.1"},
        {"==1.2b", "1.2B", "1.2"},
        {"1 !=1.3", "1.4", "1.3"},
        {"^1.2", "1.9", "2.0.0-beta"},
        {"^1.2", "1.2", "1.1"},
        {"^0.2.3", "0.2.9", "0.3"},
        {"^0", "0.7", "1"},
        {"~1.2.3", "1.2.9", "1.3"},
        {"~1", "1.9", "2"},
        {"1.x", "1.9", "2"},
        {"1.2.*", "1.2.7", "1.3"},
        {"^1 || ^3", "3.1", "2"},
        {"^1||^3", "1.1", "4"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect(suits(cases[i][1], cases[i][0], "depends"));
        expect(!suits(cases[i][2], cases[i][0], "depends"));
    }
    expect(suits("0.0.0-a", "*", "depends"));
}

MODS_TEST(versions, a_range_that_makes_no_sense_is_refused) {
    static const char *const cases[] = {"",   "latest", ">=",     "1 ||",  "1 | 2",
                                        "1,", "1<2",    "^1.x.2", "1 - 2", "**"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        reopen();
        put_plain("top", text_of("'depends': {'base': '%s'}", cases[i]));
        expect_eq(load_mods(), EVECS_FAILED);
        expect_error(EVECS_INVALID, "mod.json:2: \"base\" must be a version or a range");
    }
}

MODS_TEST(versions, have_up_to_eight_numbers) {
    expect(suits("1.2.3.4.5.6.7.8", "1.2.3.4.5.6.7.8", "depends"));
    expect(!suits("1.2.3.4.5.6.7.8", "1.2.3.4.5.6.7.9", "depends"));
    reopen();
    put_plain_in("base", "base", "1.2.3.4.5.6.7.8.9", "");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_INVALID, "eight numbers");
    forget_errors();
}
