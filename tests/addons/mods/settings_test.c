#include "folder.h"

static evecs_status load_with(const char *overrides) {
    reopen();
    put_plain("shop", "'settings': {'open': true, 'stock': 3, 'tax': 0.25, 'sign': 'Sale',"
                      "'goods': ['axe', 'rope'], 'extras': []}");
    put("settings.json", overrides);
    return evecs_mods_load(world, "mods", "settings.json");
}

MODS_TEST(settings, defaults_come_from_the_manifest_in_its_order) {
    expect_ok(load_with("{}"));
    expect_eq(latest->setting_count, 6);
    expect_text(latest->settings[2].name, "tax");
    expect_eq(latest->settings[2].kind, EVECS_SETTING_NUMBER);
    expect(evecs_setting_bool(latest, "open"));
    expect_eq(evecs_setting_integer(latest, "stock"), 3);
    expect(evecs_setting_number(latest, "stock") == 3);
    expect(evecs_setting_number(latest, "tax") == 0.25);
    expect_text(evecs_setting_text(latest, "sign"), "Sale");
    expect_eq(evecs_setting_list(latest, "goods")->count, 2);
    expect_text(evecs_setting_list(latest, "goods")->items[1].text, "rope");
}

MODS_TEST(settings, the_hosts_file_overrides_those_that_it_names) {
    expect_ok(load_with("{'shop': {'open': false, 'stock': 9007199254740993, 'tax': 1,"
                        "'goods': [], 'extras': [1, 2.5]}}"));
    expect(!evecs_setting_bool(latest, "open"));
    expect_eq(evecs_setting_integer(latest, "stock"), 9007199254740993);
    expect(evecs_setting_number(latest, "tax") == 1);
    expect_text(evecs_setting_text(latest, "sign"), "Sale");
    expect_eq(evecs_setting_list(latest, "goods")->count, 0);
    expect(evecs_setting_list(latest, "extras")->items[1].number == 2.5);

    expect_ok(load_with("{'shop': {'stock': 4.0}}"));
    expect_eq(evecs_setting_integer(latest, "stock"), 4);
}

MODS_TEST(settings, a_wrong_override_keeps_its_mod_from_loading) {
    static const char *const cases[][2] = {
        {"{'stock': '3'}", "setting \"stock\" must be a number"},
        {"{'open': 1}", "setting \"open\" must be true or false"},
        {"{'sign': null}", "setting \"sign\" must be text"},
        {"{'goods': 'axe'}", "setting \"goods\" must be a list"},
        {"{'goods': ['axe', 2]}", "item 2 of setting \"goods\" must be text"},
        {"{'extras': [{}, 1]}", "item 2 of setting \"extras\""},
        {"true", "\"shop\" must give that mod's settings"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_eq(load_with(text_of("{'shop': %s}", cases[i][0])), EVECS_FAILED);
        expect_error(EVECS_INVALID, "settings.json:1: ", cases[i][1]);
        expect_text(states(), "shop:failed");
    }
    expect_log("");
}

MODS_TEST(settings, that_nothing_takes_are_a_warning_and_the_others_apply) {
    expect_ok(load_with("{ // mine\n'shoop': {},\n'shop': {'tax': 2,\n'stok': null,},}"));
    expect_error(EVECS_WARNING, "settings.json:2: ", "\"shoop\"", "did you mean 'shop'?");
    expect_error(EVECS_WARNING, "settings.json:4: mod shop has no setting \"stok\"",
                 "did you mean 'stock'?");
    expect_eq(evecs_setting_integer(latest, "tax"), 2);
    expect_eq(latest->setting_count, 6);
}

static evecs_status load_tables_with(const char *overrides) {
    reopen();
    put_plain("shop",
              "'settings': {'prices': {'axe': 3, 'rope': 1, 'sale': {'share': 0.5, 'on': false}},"
              "'kits': [{'name': 'new', 'items': [['axe', 1]]}], 'a.b': 7}");
    put("settings.json", text_of("{'shop': %s}", overrides));
    return evecs_mods_load(world, "mods", "settings.json");
}

MODS_TEST(settings, tables_merge_by_key_and_lists_are_replaced) {
    expect_ok(load_tables_with("{}"));
    const evecs_setting *kit = evecs_setting_list(latest, "kits")->items;
    expect_eq(kit->kind, EVECS_SETTING_TABLE);
    expect_text(kit->items[1].name, "items");
    expect_eq(kit->items[1].items[0].items[1].integer, 1);
    expect_eq(evecs_setting_integer(latest, "a.b"), 7);

    expect_ok(load_tables_with("{'prices': {'rope': null, 'lantern': 9, 'sale': {'on': true}},"
                               "'kits': [{'name': 'old'}]}"));
    expect_eq(evecs_setting_table(latest, "prices")->count, 3);
    expect_eq(evecs_setting_integer(latest, "prices.axe"), 3);
    expect_eq(evecs_setting_integer(latest, "prices.lantern"), 9);
    expect(evecs_setting_number(latest, "prices.sale.share") == 0.5);
    expect(evecs_setting_bool(latest, "prices.sale.on"));
    expect_eq(evecs_setting_list(latest, "kits")->items->count, 1);
    expect_none(evecs_setting_integer(latest, "prices.ax"), EVECS_UNKNOWN, "\"prices.ax\"",
                "'axe'?");
    expect_none(evecs_setting_table(latest, "kits")->count, EVECS_INVALID, "must be a table");
}

MODS_TEST(settings, inside_tables_are_checked_against_their_defaults) {
    expect_ok(load_tables_with("{'prices': {'sale': {\n'shares': 1}}}"));
    expect_error(EVECS_WARNING, ":2: setting \"prices.sale.shares\" is new", "mean 'share'?");
    expect_eq(load_tables_with("{'prices': {'sale': {\n'on': 1}}}"), EVECS_FAILED);
    expect_error(EVECS_INVALID, ":2: setting \"prices.sale.on\" must be true or false");
    expect_eq(load_tables_with("{'prices': []}"), EVECS_FAILED);
    expect_error(EVECS_INVALID, "setting \"prices\" must be a table");
    expect_eq(load_tables_with("{'kits': ['new']}"), EVECS_FAILED);
    expect_error(EVECS_INVALID, "item 1 of setting \"kits\" must be a table");
    for (size_t depth = EVECS_MAX_SETTING_DEPTH - 1; depth <= EVECS_MAX_SETTING_DEPTH; depth++) {
        const char *lists = text_of("%s%s", repeated("[", depth), repeated("]", depth));
        evecs_status status = load_tables_with(text_of("{'prices': {'many': %s}}", lists));
        expect_eq(status, depth < EVECS_MAX_SETTING_DEPTH ? EVECS_OK : EVECS_FAILED);
    }
    expect_error(EVECS_LIMIT, "nested too deep");
}

MODS_TEST(settings, an_unusable_file_loads_nothing) {
    expect_refused(load_with("{'shop': "), EVECS_SYNTAX, "settings.json:1:");
    expect_refused(load_with("[]"), EVECS_INVALID, "settings go by mod");
    expect_refused(evecs_mods_load(world, "mods", "absent.json"), EVECS_IO, "absent.json");
    expect_refused(load_with(text_of("{}%s", repeated(" ", EVECS_MAX_MOD_JSON - 1))), EVECS_LIMIT,
                   "settings.json");
    expect_log("");
    expect_ok(load_with(text_of("{}%s", repeated(" ", EVECS_MAX_MOD_JSON - 2))));
}

MODS_TEST(settings, asking_for_the_wrong_name_or_kind_is_an_error) {
    expect_ok(load_with("{'shop': {'stock': 2.5}}"));
    expect_none(evecs_setting_integer(latest, "stock"), EVECS_INVALID,
                "setting \"stock\" of mod shop must be a whole number");
    expect_none(evecs_setting_bool(latest, "opn"), EVECS_UNKNOWN, "did you mean 'open'?");
    expect_text(evecs_setting_text(latest, "tax"), "");
    expect_error(EVECS_INVALID, "must be text");
    expect_none(evecs_setting_list(latest, "sign")->count, EVECS_INVALID, "must be a list");
}

MODS_TEST(settings, an_edit_reloads_only_the_mods_that_it_touches) {
    put_plain("bystander", "");
    expect_ok(load_with("{}"));
    forget_log();
    put("settings.json", "{'shop': {'stock': 8}}");
    expect_ok(evecs_mods_refresh(world));
    expect_log("shop");
    expect_eq(evecs_setting_integer(latest, "stock"), 8);

    put("settings.json", "{'shop': {'stock': ");
    expect_refused(evecs_mods_refresh(world), EVECS_SYNTAX, "settings.json");
    expect_ok(evecs_mods_refresh(world));
    put("settings.json", "{'shop': {'stock': true}}");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_INVALID, "mod shop was not reloaded");
    expect_eq(evecs_setting_integer(latest, "stock"), 8);

    put("settings.json", "{}");
    expect_ok(evecs_mods_refresh(world));
    expect_log("shop");
    expect_eq(evecs_setting_integer(latest, "stock"), 3);
}
