// Values across changes to their component's members, on a reload and on a load alike.
#include "versions.h"

#define DATA(members) ((Version){.data = (members)})
#define BAG(members) ((Version){.item = (members), .data = "things: Thing[]"})

static void expect_set_aside(const char *members) {
    expect_error(EVECS_WARNING, text_of("m:Data: set aside %s of it, which", members));
}

// A load of the save must change nothing, and have nothing to report.
static void expect_settled(void) {
    const char *before = saved();
    expect_ok(evecs_load(world, "world.json"));
    expect_text(saved(), before);
}

UPDATE_TEST(members, match_by_name_and_new_ones_get_defaults) {
    expect_ok(reload(DATA("speed: i32, slots: i16[2], name: string")));
    set_data("{'speed': 2, 'slots': [1, 2], 'name': 'x'}");
    expect_ok(update(DATA("level: u8, name: string, slots: i64[3], speed: f64")));
    expect_text(data_now(), "{'level':0,'name':'x','slots':[1,2,0],'speed':2.0}");
    expect(!strchr(saved(), '@'));
}

UPDATE_TEST(members, that_no_longer_fit_take_defaults_and_come_back) {
    static const struct {
        const char *before, *value, *after, *meanwhile;
    } changes[] = {
        {"x: i32", "{'x':500}", "y: i32", "{'y':0}"},
        {"x: i32", "{'x':500}", "x: string", "{'x':''}"},
        {"x: i32", "{'x':500}", "x: u8", "{'x':0}"},
        {"x: f64", "{'x':0.5}", "x: i32", "{'x':0}"},
        {"x: bool", "{'x':true}", "x: i32[]", "{'x':[]}"},
        {"x: enum(a, b, c)", "{'x':'c'}", "x: enum(a, b)", "{'x':'a'}"},
        {"x: enum(a, b, c)[]", "{'x':['b','c']}", "x: enum(a, b)[]", "{'x':['b','a']}"},
        {"x: i32[3]", "{'x':[1,2,3]}", "x: i32[2]", "{'x':[0,0]}"},
        {"x: entity", "{'x':'" THIRD "'}", "x: string", "{'x':''}"},
        {"x: u64", "{'x':'18446744073709551615'}", "x: string", "{'x':''}"},
        {"x: Item", "{'x':{'name':'a','count':2}}", "x: i32", "{'x':0}"},
    };
    for (size_t i = 0; i < COUNT(changes); i++) {
        new_game();
        expect_ok(reload(DATA(changes[i].before)));
        set_data(changes[i].value);
        expect_ok(update(DATA(changes[i].after)));
        expect_set_aside("'x'");
        expect_text(data_now(), changes[i].meanwhile);
        expect_settled();
        expect_ok(update(DATA(changes[i].before)));
        if (!i) expect_set_aside("'y'");
        expect_text(data_now(), changes[i].value);
        expect(!i || !strstr(saved(), "@kept"));
    }
}

UPDATE_TEST(members, that_the_game_has_set_since_stay) {
    expect_ok(reload(DATA("hat: enum(cap, crown, fez)")));
    set_data("{'hat': 'fez'}");
    expect_ok(update(DATA("hat: enum(cap, crown)")));
    expect_set_aside("'hat'");
    set_data("{'hat': 'crown'}");
    expect_settled();
    expect_ok(update(DATA("hat: enum(cap, crown, fez)")));
    expect_text(data_now(), "{'hat':'crown'}");
}

UPDATE_TEST(members, keep_a_value_of_each_type_that_they_have_had) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update(DATA("x: string")));
    expect_set_aside("'x'");
    set_data("{'x': 'abc'}");
    expect_ok(update(DATA("x: bool")));
    expect_set_aside("'x'");
    expect_ok(update(DATA("x: i32")));
    expect_settled();
    expect_text(data_now(), "{'x':500}");
    expect_ok(update(DATA("x: string")));
    expect_set_aside("'x'");
    expect_text(data_now(), "{'x':'abc'}");
}

UPDATE_TEST(members, of_a_list_of_labels_follow_its_edits) {
    expect_ok(reload(DATA("x: enum(a, b, c)[]")));
    set_data("{'x': ['b', 'c']}");
    expect_ok(update(DATA("x: enum(a, b)[]")));
    expect_set_aside("'x'");
    set_data("{'x': ['a', 'b', 'b']}");
    expect_settled();
    expect_ok(update(DATA("x: enum(a, b, c)[]")));
    expect_text(data_now(), "{'x':['c','b','b']}");
}

static void fill_bag_and_drop_x(Update *update) {
    expect_ok(reload(BAG("name: string, n: i32, x: i32")));
    set_data("{'things': [{'name': 'a', 'x': 1}, {'name': 'b', 'x': 2}, {'name': 'b', 'x': 3}]}");
    expect_ok(update(BAG("name: string, n: i32")));
    expect_set_aside("'x'");
}

static const char *xs_after(Update *update, const char *things) {
    set_data(text_of("{'things': [%s]}", things));
    expect_settled();
    expect_ok(update(BAG("x: i32, name: string, n: i32")));
    const char *xs = "";
    for (const char *at = data_now(); (at = strstr(at, "'x':")); at++)
        xs = text_of("%s%c", xs, at[4]);
    return xs;
}

UPDATE_TEST(members, follow_their_list_item) {
    static const char *const edits[][2] = {
        {"{'name':'b'}, {'name':'new'}, {'name':'b'}, {'name':'b'}, {'name':'a'}", "20301"},
        {"{'name':'z','n':9}, {'name':'b'}, {'name':'b'}", "123"},
        {"{'name':'a','n':9}, {'name':'b','n':9}, {'name':'b'}, {'name':'c'}", "1230"},
        {"{'name':'a','n':9}, {'name':'b','n':9}, {'name':'b'}", "123"},
        {"{'name':'y','n':9}, {'name':'z','n':9}, {'name':'b'}", "003"},
    };
    for (size_t i = 0; i < COUNT(edits); i++) {
        new_game();
        fill_bag_and_drop_x(update);
        expect_text(xs_after(update, edits[i][0]), edits[i][1]);
    }
}

UPDATE_TEST(members, go_with_their_component) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update(DATA("y: i32")));
    expect_set_aside("'x'");
    expect_ok(evecs_remove(world, evecs_find_entity(world, "it"), evecs_lookup(world, "Data")));
    expect(!strstr(saved(), "500"));
}

UPDATE_TEST(members, do_not_pass_to_a_component_that_is_added_again) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update(DATA("y: i32")));
    expect_set_aside("'x'");
    evecs_id it = evecs_find_entity(world, "it"), data = evecs_lookup(world, "Data");
    expect_ok(evecs_remove(world, it, data));
    expect_ok(evecs_add(world, it, data));
    expect_ok(update(DATA("x: i32")));
    expect_set_aside("'y'");
    expect_text(data_now(), "{'x':0}");
}

static void as_link(void) { evecs_link(world, "Data", EVECS_REMOVE_LINK); }

UPDATE_TEST(members, wait_while_their_component_is_a_link) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update((Version){.more = as_link}));
    expect_set_aside("the value");
    evecs_id it = evecs_find_entity(world, "it");
    expect_eq(evecs_linked(world, it, evecs_lookup(world, "Data")), 0);
    expect_settled();
    expect_ok(update(DATA("x: i32")));
    expect_text(data_now(), "{'x':500}");
}

UPDATE_TEST(members, give_way_to_a_link_that_the_game_has_set) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update((Version){.more = as_link}));
    expect_set_aside("the value");
    evecs_id it = evecs_find_entity(world, "it");
    with_link(it, evecs_lookup(world, "Data"), it);
    expect_settled();
    expect_ok(update(DATA("x: i32")));
    expect_set_aside("the value");
    expect_ok(update((Version){.more = as_link}));
    expect_eq(evecs_linked(world, it, evecs_lookup(world, "Data")), it);
}

UPDATE_TEST(members, of_a_component_that_its_mod_drops_are_reported_and_kept) {
    expect_ok(reload(DATA("x: i32")));
    set_data("{'x': 500}");
    expect_ok(update((Version){0}));
    expect_error(EVECS_WARNING, "m no longer has m:Data");
    expect_settled();
    expect_ok(update(DATA("x: i32")));
    expect_text(data_now(), "{'x':500}");
}

static void as_heir(void) { evecs_formerly(world, evecs_lookup(world, "Data"), "Thing"); }

UPDATE_TEST(members, go_to_the_component_that_takes_over) {
    expect_ok(reload((Version){.item = "x: i32", .data = "x: i32"}));
    evecs_id thing = evecs_lookup(world, "Thing"), other = with_number(SPAWN(), thing, 3);
    set_data("{'x': 1}");
    with_number(evecs_find_entity(world, "it"), thing, 2);
    expect_ok(update((Version){.data = "x: i32", .more = as_heir}));
    expect_error(EVECS_WARNING,
                 "m:Data: set aside m:Thing of it, which has been given a newer value");
    expect_eq(number_of(other, evecs_lookup(world, "Data")), 3);
    expect_text(data_now(), "{'x':1}");
    expect_contains(saved(), "\"m:Thing\":{\"x\":2");
    expect_settled();
}

// Version 1 had Thing. Version 2 has Data, which it gives to all, and forgets to say `formerly`.
static void rename_without_a_word(Update *update) {
    expect_ok(reload((Version){.item = "x: i32"}));
    evecs_id thing = evecs_lookup(world, "Thing");
    evecs_id idle = with_number(with_name(SPAWN(), "idle"), thing, 500);
    with_number(with_name(SPAWN(), "it"), thing, 600);
    expect_ok(update((Version){.number = "2", .data = "x: i32"}));
    expect_error(EVECS_WARNING, "m no longer has m:Thing");
    expect_ok(evecs_add(world, idle, evecs_lookup(world, "Data")));
    set_data("{'x': 7}");
}

static void expect_the_unused_one_back(void) {
    expect_error(EVECS_WARNING, "set aside m:Thing of it, which has been given a newer value");
    expect_eq(number_of(evecs_find_entity(world, "idle"), evecs_lookup(world, "Data")), 500);
    expect_text(data_now(), "{'x':7}");
    expect_settled();
}

static json_t *add_up(json_t *old) {
    json_t *thing = json_object_get(old, "m:Thing");
    return json_pack("{sI}", "x",
                     json_integer_value(json_object_get(old, "x")) +
                         json_integer_value(json_object_get(thing, "x")));
}

static void as_heir_that_adds(void) {
    as_heir();
    migrate("Data", "4", add_up);
}

UPDATE_TEST(members, replace_a_default_when_formerly_comes_late) {
    rename_without_a_word(update);
    expect_ok(update((Version){.number = "3", .data = "x: i32", .more = as_heir}));
    expect_the_unused_one_back();
    expect_ok(update((Version){.number = "4", .data = "x: i32", .more = as_heir_that_adds}));
    expect_text(data_now(), "{'x':607}");
}

UPDATE_TEST(members, do_the_same_when_formerly_comes_after_an_absence) {
    rename_without_a_word(update);
    expect_ok(evecs_mod_unload(world, "m"));
    expect_ok(update((Version){.number = "3", .data = "x: i32", .more = as_heir}));
    expect_the_unused_one_back();
}

JSON_TEST(members, that_a_hand_has_spoilt_are_reported_and_kept) {
    expect_ok(load_entities("{'id': '" FIRST "', 'name': 'a', 'components': {'Dead': {'since': 4}, "
                            "'Health': {'points': 'many'}, 'Armor': null}}"));
    expect_error(EVECS_WARNING, "host:Dead: set aside 'since' of a,");
    expect_error(EVECS_WARNING, "host:Health: set aside 'points' of a,");
    expect_error(EVECS_WARNING, "host:Armor: set aside the value of a,");
    expect_contains(saved(), "\"was\":{\"points\":\"many\"}");
    expect_settled();
}
