#include "folder.h"

#include <stdio.h>

static void expect_bad_manifest(const char *text, evecs_status status, const char *message) {
    reopen();
    put("mods/odd/mod.json", text);
    put("mods/odd/init.txt", "");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(status, "mod odd failed to load: mods/odd/mod.json", message);
    expect_text(states(), "odd:failed");
    expect_contains(listing("odd").reason, message);
    expect_log("");
}

MODS_TEST(manifest, an_unknown_key_is_a_warning_with_its_file_and_line) {
    put_plain("odd", "/* two\nlines */ 'depnds': {}, '$schema': 'x',\n'homepage': [1]");
    expect_ok(load_mods());
    expect_error(EVECS_WARNING, "mod.json:3: unknown key \"depnds\"", "did you mean 'depends'?");
    expect_error(EVECS_WARNING, "mod.json:4: unknown key \"homepage\"",
                 "depends, optional_depends");
    expect_ok(evecs_mods_refresh(world));
    expect_log("odd");

    put("mods/odd/mod.json", "{'Name': 'odd'}");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_WARNING, "did you mean 'name'?");
    expect_error(EVECS_INVALID, "\"name\" is missing");
}

MODS_TEST(manifest, may_have_comments_last_commas_and_any_valid_json) {
    put_plain("odd", "");
    put("mods/odd/mod.json",
        "\xef\xbb\xbf// caf\xe9, 'quoted'\r\n{'name': 'odd', /* } */ 'version': '1',\r\n"
        "'settings': {'url': 'http://a/*b*/,]\\'//', 'list': [1, 2, /* 3 */], // last\n"
        "'big': 100000000000000000000, 'least': -9223372036854775808,"
        "'text': '\\u0000 \\ud83d \\ude00 \\ud83d\\ude00 \\\\u0000',},} // end");
    expect_ok(load_mods());
    expect_text(evecs_setting_text(latest, "url"), "http://a/*b*/,]\"//");
    expect_eq(evecs_setting_list(latest, "list")->count, 2);
    expect(evecs_setting_number(latest, "big") == 1e20);
    expect_eq(evecs_setting_integer(latest, "least"), INT64_MIN);
    expect_text(evecs_setting_text(latest, "text"), "\ufffd \ufffd \ufffd \U0001f600 \\u0000");
}

MODS_TEST(manifest, each_wrong_value_is_named) {
    static const char *const cases[][2] = {
        {"[]", "\"name\" is missing"},
        {"{'version': '1.0.0'}", "\"name\" is missing"},
        {"{'name': 'odd'}", "\"version\" is missing"},
        {"{'name': 3}", "a mod's name is"},
        {"{'name': ''}", "a mod's name is"},
        {"{'name': 'a:b'}", "a mod's name is"},
        {"{'name': '../up'}", "a mod's name is"},
        {"{'version': 1.0}", "\"version\" must be a version in quotes"},
        {"{'version': '1.x'}", "\"version\" must be a version"},
        {"{'version': '1..2'}", "\"version\" must be a version"},
        {"{'version': '1.2.3-'}", "\"version\" must be a version"},
        {"{'version': '99999999999999999999'}", "\"version\" must be a version"},
        {"{'depends': ['duel']}", "\"depends\" must give each mod's versions"},
        {"{'depends': {\n'duel': '=>1'}}", ":2: \"duel\" must be a version or a range"},
        {"{'conflicts': 'duel'}", "\"conflicts\" must give each mod's versions"},
        {"{'conflicts': ['duel', 1]}", "a mod's name is"},
        {"{'name': 'a\\u0000b'}", "a mod's name is"},
        {"{'optional_depends': {'a b': '1'}}", "a mod's name is"},
        {"{'formerly': 1}", "\"formerly\" must be a mod's name or a list of names"},
        {"{'formerly': ['a', ['b']]}", "\"formerly\" must be a mod's name or a list of names"},
        {"{\n'formerly': ['a:b']}", ":2: a mod's name is"},
        {"{'formerly': 'odd', 'name': 'odd'}", "cannot name \"odd\", which is its name now"},
        {"{'formerly': ['a'], 'depends': {'a': '1'}}", "cannot name \"a\", which it depends on"},
        {"{'description': 1}", "\"description\" must be text"},
        {"{'settings': []}", "\"settings\" must give each default"},
        {"{'settings': {'a': null}}", "setting \"a\" must be true, false, a number"},
        {"{'settings': {'a': {\n'b': null}}}", ":2: setting \"a.b\" must be true, false"},
        {"{'settings': {'a': [{'b': [null]}]}}", "item 1 of setting \"a[1].b\""},
        {"{'settings': {'a': [1, 'b']}}", "item 2 of setting \"a\" must be a number"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_bad_manifest(cases[i][0], EVECS_INVALID, cases[i][1]);
    expect_bad_manifest("{'name': 'host'}", EVECS_TAKEN, "other than \"host\"");
}

MODS_TEST(manifest, bad_json_is_refused_with_its_place) {
    expect_bad_manifest("{'name': 'odd',\n'version': '1',\n,}", EVECS_SYNTAX, "mod.json:3:1:");
    expect_bad_manifest("{,}", EVECS_SYNTAX, "mod.json:1:2:");
    expect_bad_manifest("/* a\n\né */ {'name' 1}", EVECS_SYNTAX, "mod.json:3:14:");
    expect_bad_manifest("{}\n/* open", EVECS_SYNTAX, "mod.json:2:1:");
    expect_bad_manifest("{'name': 'a', 'name': 'b'}", EVECS_SYNTAX, "mod.json:1:");
    expect_bad_manifest("", EVECS_SYNTAX, "mod.json:1:");
    expect_bad_manifest(repeated("[", 100000), EVECS_SYNTAX, "mod.json:1:");
}

MODS_TEST(manifest, one_saved_on_windows_under_an_unusual_path_loads_as_a_clean_one) {
    put_probe("probe", "", "");
    put("mods/probe/mod.json", "\xef\xbb\xbf{\r\n'name': 'probe',\r\n'version': '1.0.0',\r\n"
                               "'settings': {'act': ''}\r\n}\r\n");
    put("mes réglages.json", "\xef\xbb\xbf{\r\n'probe': {'act': 'read'}\r\n}\r\n");
    expect_eq(rename("mods/probe", "mods/sonde %s à l’essai"), 0);
    expect_eq(rename("mods", "Mes Mods préférés"), 0);
    expect_ok(evecs_mods_load(world, "Mes Mods préférés//", "mes réglages.json"));
    expect_text(listing("probe").folder, "Mes Mods préférés/sonde %s à l’essai");
    fire_hit();
    expect_ok(evecs_step(world, 1));
    expect_log("probe/1 read0");
}

MODS_TEST(manifest, names_versions_and_files_have_limits) {
    char name[EVECS_MAX_MOD_NAME + 1];
    snprintf(name, sizeof name, "%s", repeated("n", EVECS_MAX_MOD_NAME));
    expect_bad_manifest(text_of("{'name': '%sn'}", name), EVECS_LIMIT, "1 to 64 letters");
    expect_bad_manifest(text_of("{'version': '1-%s'}", name + 1), EVECS_LIMIT, "at most 64 bytes");
    const char *text = text_of("{'name': '%s', 'version': '1-%s'}", name, name + 2);
    text = text_of("%s%s", text, repeated(" ", EVECS_MAX_MOD_JSON - strlen(text)));
    expect_bad_manifest(text_of("%s ", text), EVECS_LIMIT, "1048576");

    reopen();
    put("mods/odd/mod.json", text);
    expect_ok(load_mods());
    expect_log(name);
}

MODS_TEST(folder, a_mod_has_exactly_one_entry_file) {
    put_plain("both", "");
    put_library("both", "probe1");
    put("mods/none/mod.json", "{'name': 'none', 'version': '1.0.0'}");
    put("mods/orphan/init.txt", "");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_INVALID, "mods/both has both " MOD_LIBRARY " and init.txt");
    expect_error(EVECS_INVALID, "mods/none has no " MOD_LIBRARY " or init.txt");
    expect_error(EVECS_IO, "mods/orphan/mod.json");
}

MODS_TEST(folder, what_is_no_mod_is_left_out_with_one_warning_per_folder) {
    put_plain("real", "");
    put("mods/README", "");
    put("mods/.git/mod.json", "");
    put("mods/notes/old/todo", "");
    expect_ok(load_mods());
    expect_error(EVECS_WARNING, "mods/notes has no mod.json");
    expect_ok(evecs_mods_refresh(world));
    expect_text(states(), "real:loaded");
}

MODS_TEST(folder, a_host_without_lua_is_told_what_a_script_needs) {
    put_plain("script", "");
    open_world(NULL);
    expect_eq(evecs_mods_load(world, "mods", NULL), EVECS_FAILED);
    expect_error(EVECS_INVALID, "mods/script has no ", "evecs_lua_enable");
}

MODS_TEST(folder, may_itself_be_the_one_mod) {
    put_plain("solo", "");
    expect_ok(evecs_mods_load(world, "mods/solo/", NULL));
    expect_text(states(), "solo:loaded");
    expect_text(latest->entry, "mods/solo/init.txt");
}

MODS_TEST(folder, wrong_calls_are_refused) {
    expect_text(states(), "");
    expect_refused(evecs_mods_poll(world), EVECS_NOT_NOW, "evecs_mods_load");
    expect_refused(evecs_mods_reload(world, "a"), EVECS_NOT_NOW, "evecs_mods_load");
    expect_refused(evecs_mods_load(world, NULL, NULL), EVECS_INVALID, "NULL");
    expect_refused(evecs_mods_load(world, "nowhere", NULL), EVECS_IO, "nowhere", "No such file");
    expect_refused(evecs_mods_add_language(world, NULL), EVECS_INVALID, "entry file");

    put_plain("armor", "");
    expect_ok(load_mods());
    expect_refused(load_mods(), EVECS_TAKEN, "already");
    expect_refused(evecs_mods_reload(world, "armour"), EVECS_UNKNOWN, "did you mean 'armor'?");
    expect_refused(evecs_mods_unload(world, NULL), EVECS_UNKNOWN, "no mod named");
}

static bool load_any(const evecs_mod *mod, void **state, void *user) {
    (void)state;
    note("%s:%s", mod->name, (const char *)user);
    return true;
}

MODS_TEST(folder, a_language_is_added_once_and_before_loading) {
    evecs_language language = {.entry = "init.txt", .load = load_any, .user = "forth"};
    expect_refused(evecs_mods_add_language(world, &language), EVECS_TAKEN, "init.txt");
    language.entry = "main.fs";
    expect_ok(evecs_mods_add_language(world, &language));
    put("mods/stack/mod.json", "{'name': 'stack', 'version': '1'}");
    put("mods/stack/main.fs", "");
    expect_ok(load_mods());
    expect_log("stack:forth");
    language.entry = "late.fs";
    expect_refused(evecs_mods_add_language(world, &language), EVECS_NOT_NOW, "before loading");
}
