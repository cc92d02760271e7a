#include "versions.h"

static json_int_t member_of(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static json_t *to_cents(json_t *old) {
    return json_pack("{s:I}", "cents", member_of(old, "coins") * 100);
}

static json_t *add_one(json_t *old) {
    return json_pack("{s:I}", "cents", member_of(old, "cents") + 1);
}

static json_t *fail(json_t *old) {
    (void)old;
    evecs_report(world, EVECS_FAILED, "a typo");
    return NULL;
}

static void cents(void) { migrate("Data", "2", to_cents); }

static void cents_and_one(void) {
    migrate("Data", "2.10", add_one);
    cents();
}

static const Version first = {"1", NULL, "coins: i32", NULL},
                     second = {"2", NULL, "cents: i64", cents};

static void begin_with_coins(void) {
    expect_ok(reload(first));
    set_data("{'coins': 5}");
}

UPDATE_TEST(migrations, run_once_and_in_order_of_version) {
    begin_with_coins();
    for (int i = 0; i < 2; i++) {
        expect_ok(update((Version){"2.10", NULL, "cents: i64", cents_and_one}));
        expect_text(data_now(), "{'cents':501}");
    }
}

UPDATE_TEST(migrations, skip_what_is_new_enough) {
    expect_ok(reload(second));
    set_data("{'cents': 7}");
    expect_ok(update((Version){"2.10", NULL, "cents: i64", cents_and_one}));
    expect_text(data_now(), "{'cents':8}");
}

UPDATE_TEST(migrations, reach_queued_events_and_the_data_of_a_mod_that_was_away) {
    begin_with_coins();
    expect_ok(evecs_send(world, evecs_lookup(world, "Data"), &(int32_t){3}));
    expect_ok(evecs_mod_unload(world, "m"));
    expect_ok(evecs_step(world, 5));
    expect_ok(update(second));
    expect_text(data_now(), "{'cents':500}");
    evecs_events events = evecs_peek(world, evecs_lookup(world, "Data"));
    expect_eq(events.count, 1);
    expect_eq(*(const int64_t *)events.items, 300);
}

UPDATE_TEST(migrations, that_come_late_get_what_was_set_aside) {
    begin_with_coins();
    expect_ok(update((Version){"2", NULL, "cents: i64, title: string", NULL}));
    expect_error(EVECS_WARNING, "set aside 'coins'");
    set_data("{'title': 'sir'}");
    for (int i = 0; i < 2; i++) {
        expect_ok(update((Version){"2", NULL, "cents: i64, title: string", cents}));
        expect_text(data_now(), "{'cents':500,'title':'sir'}");
    }
    expect(!strstr(saved(), "coins"));
}

UPDATE_TEST(migrations, go_by_the_version_of_a_component_that_was_dropped) {
    begin_with_coins();
    expect_ok(update((Version){"2", NULL, NULL, NULL}));
    expect_error(EVECS_WARNING, "no longer has m:Data");
    expect_ok(update((Version){"3", NULL, "cents: i64", cents}));
    expect_text(data_now(), "{'cents':500}");
}

static json_t *rename_list(json_t *old) {
    return json_pack("{s:O}", "purses", json_object_get(old, "all"));
}

static void inner_and_outer(void) {
    migrate("Data", "2", rename_list);
    migrate("Thing", "2", to_cents);
}

UPDATE_TEST(migrations, take_inner_values_first) {
    expect_ok(reload((Version){"1", "coins: i32", "all: Thing[]", NULL}));
    set_data("{'all': [{'coins': 1}, {'coins': 2}]}");
    expect_ok(update((Version){"2", "cents: i32", "purses: Thing[]", inner_and_outer}));
    expect_text(data_now(), "{'purses':[{'cents':100},{'cents':200}]}");
}

static void load_chests(void) { declare("Chest2", "purses: m:Data[]"); }

UPDATE_TEST(migrations, reach_into_the_data_of_another_mod_that_is_away) {
    begin_with_coins();
    expect_ok(load_mod("chests", load_chests));
    evecs_id chest = SPAWN(evecs_lookup(world, "Chest2"));
    expect_ok(evecs_append(world, chest, evecs_lookup(world, "Chest2"), "purses", &(int32_t){4}));
    expect_ok(evecs_mod_unload(world, "chests"));
    expect_ok(update(second));
    expect_ok(update((Version){"3", NULL, "cents: i64", NULL}));
    expect_ok(load_mod("chests", load_chests));
    expect_text(saved_components(chest), "{'chests:Chest2':{'purses':[{'cents':400}]}}");
}

static json_t *check_ids(json_t *old) {
    expect_eq(member_of(old, "who"), evecs_find_entity(world, "it"));
    expect_eq(member_of(old, "what"), evecs_lookup(world, "Chest"));
    expect_eq(member_of(old, "big"), INT64_MIN);
    expect_eq(json_object_size(old), 3);
    return json_pack("{s:[OO], s:O}", "all", json_object_get(old, "who"),
                     json_object_get(old, "what"), "big", json_object_get(old, "big"));
}

static void ids(void) { migrate("Data", "2", check_ids); }

UPDATE_TEST(migrations, see_ids_and_long_integers_as_numbers) {
    expect_ok(reload((Version){"1", NULL, "who: entity, what: entity, big: i64", NULL}));
    set_data("{}");
    set_data("{'who': 'it', 'what': 'Chest', 'big': '-9223372036854775808'}");
    expect_ok(update((Version){"2", NULL, "all: entity[], big: i64", ids}));
    expect_text(saved_components(evecs_find_entity(world, "it")),
                "{'m:Data':{'all':['" FIRST "',['host:Chest']],'big':'-9223372036854775808'}}");
}

static void failing(void) {
    cents();
    migrate("Data", "3", fail);
}

static json_t *spend_and_fail(json_t *old) {
    set_data("{'cents': 0}");
    SPAWN(evecs_lookup(world, "Data"));
    return fail(old);
}

static void failing_at_last(void) {
    cents();
    migrate(NULL, "3", spend_and_fail);
}

UPDATE_TEST(migrations, that_fail_leave_the_data_as_it_was) {
    void (*const loads[])(void) = {failing, failing_at_last};
    for (size_t i = 0; i < COUNT(loads); i++) {
        new_game();
        begin_with_coins();
        expect_ok(evecs_send(world, evecs_lookup(world, "Data"), &(int32_t){3}));
        evecs_status status = update((Version){"3", NULL, "cents: i64", loads[i]});
        if (update == reload) {
            expect_eq(status, EVECS_FAILED);
            expect_contains(evecs_last_error(world).message, "a typo");
        }
        expect_error(EVECS_FAILED, i ? "of m below 3 failed: a typo"
                                     : "it: the migration of m:Data below 3 failed: a typo");
        expect_text(evecs_mod_named(world, "m").version, update == reload ? "1" : NULL);
        expect_eq(count_entities(), 1);
        expect_ok(update(first));
        expect_text(data_now(), "{'coins':5}");
        expect_eq(*(const int32_t *)evecs_peek(world, evecs_lookup(world, "Data")).items, 3);
    }
}

static json_t *note_run(json_t *old) {
    note("%s", data_now());
    return json_incref(old);
}

static void general(void) {
    migrate(NULL, "2", note_run);
    cents();
}

UPDATE_TEST(migrations, without_a_component_run_once_on_the_new_values) {
    begin_with_coins();
    for (int i = 0; i < 2; i++) expect_ok(update((Version){"2", NULL, "cents: i64", general}));
    expect_log("{'cents':500}");
    new_game();
    expect_ok(reload((Version){"2", NULL, "cents: i64", general}));
    expect_ok(evecs_step(world, 1));
    expect_log("");
}

UPDATE_TEST(migrations, keep_older_versions_from_starting) {
    begin_with_coins();
    expect_ok(update(second));
    expect_eq(update(first), EVECS_FAILED);
    expect_error(EVECS_FAILED, "m 1 cannot start", "migrated for 2");
    expect_ok(update(second));
    expect_text(data_now(), "{'cents':500}");
}

static void too_early(void) { migrate("Data", "2.1", to_cents); }

static void no_version(void) { migrate("Data", "two", to_cents); }

static void of_a_link(void) { migrate("Owner", "1", to_cents); }

static void of_the_hosts(void) { migrate("Health", "1", to_cents); }

static void from_a_system(evecs_ctx *ctx) {
    (void)ctx;
    cents();
}

static void later(void) { SYSTEM("late", "", .run = from_a_system); }

JSON_TEST(migrations, are_checked_when_they_are_registered) {
    expect_eq(reload((Version){"2", NULL, "x: i32", too_early}), EVECS_FAILED);
    expect_error(EVECS_INVALID, "raise the version of m");
    expect_eq(reload((Version){"2", NULL, "x: i32", no_version}), EVECS_FAILED);
    expect_error(EVECS_INVALID, "`below` must be a version");
    expect_eq(reload((Version){"2", NULL, "x: i32", of_a_link}), EVECS_FAILED);
    expect_error(EVECS_INVALID, "cannot migrate Owner");
    expect_eq(reload((Version){"2", NULL, "x: i32", of_the_hosts}), EVECS_FAILED);
    expect_error(EVECS_INVALID, "cannot migrate host:Health");
    migrate(NULL, "1", fail);
    expect_error(EVECS_NOT_NOW, "only a mod");
    expect_ok(reload((Version){"2", NULL, "x: i32", later}));
    expect_ok(evecs_step(world, 1));
    expect_log("late");
    expect_error(EVECS_NOT_NOW, "as it loads");
}

static void load_first(void) { declare("Data", "cents: i32"); }

static void load_second(void) {
    load_first();
    migrate("Data", "2", add_one);
}

JSON_TEST(migrations, need_no_earlier_call_of_the_add_on) {
    expect_ok(load_mod("m", load_first));
    set_data("{'cents': 5}");
    expect_ok(load_version("m", "2", load_second));
    expect_text(data_now(), "{'cents':6}");
    close_world();
    expect_log("released:2");
}
