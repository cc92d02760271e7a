#include "support.h"

static json_t *read_back(const char *json) {
    write_json("a.json", json);
    return evecs_json_read_file(world, "a.json", 100000);
}

JSON_TEST(files, saved_on_windows_read_as_clean_ones) {
    expect_json(read_back("\xef\xbb\xbf{\r\n\t'name': 'é',\r\n\t'n': 1\r\n}\r\n\r\n"),
                "{'name':'é','n':1}");
    expect_json(read_back("12"), "12");
}

JSON_TEST(files, errors_give_file_line_and_column) {
    static const char *const cases[][2] = {
        {"{\r\n 'é': 1,\r\n 'é': 2}", "a.json:3:4: duplicate object key"},
        {"\xef\xbb\xbf[1,]", "a.json:1:4: "},
        {"{\n  'a': 1\n  'b': 2\n}", "a.json:3:5: '}' expected"},
        {"{\n  'a': ", "a.json:2:7: the file ends too soon"},
        {"{}\n{}", "a.json:2:1: end of file expected"},
        {"{'a': 'caf\xe9'}", "a.json:1:"},
        {"\xff\xfe{", "a.json:1:1: this is not JSON in UTF-8"},
        {"'\\u0000'", "a.json:1:8: a string cannot hold \\u0000"},
        {"", "a.json:1:1: the file ends too soon"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_none(read_back(cases[i][0]), EVECS_SYNTAX, cases[i][1]);
    write_bytes("a.json", "[1\0]", 4);
    expect_none(evecs_json_read_file(world, "a.json", 9), EVECS_SYNTAX, "a.json:1:");
}

JSON_TEST(files, that_cannot_be_read_say_why) {
    expect_none(evecs_json_read_file(world, "absent.json", 9), EVECS_IO,
                "cannot read absent.json: No such file");
    expect_none(evecs_json_read_file(world, ".", 1 << 20), EVECS_IO, "Is a directory");
}

JSON_TEST(files, a_keys_line_can_be_found) {
    write_json("a.json", "\xef\xbb\xbf{'other': {\r\n'speed': 1},\r\n'n': 2\n, 'settings': {\r\n"
                         "'a': ['speed'],\r\n'speed':\r\n3}}");
    expect_eq(evecs_json_line_of("a.json", EVECS_NAMES("n")), 3);
    expect_eq(evecs_json_line_of("a.json", EVECS_NAMES("settings")), 4);
    expect_eq(evecs_json_line_of("a.json", EVECS_NAMES("settings", "speed")), 6);
    expect_eq(evecs_json_line_of("a.json", EVECS_NAMES("speed")), 0);
    expect_eq(evecs_json_line_of("absent.json", EVECS_NAMES("n")), 0);
}
