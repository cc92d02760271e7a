// Finding things: by name, by link, among the errors and among the saves.
#include "calls.h"

#include <stdlib.h>
#include <unistd.h>

static void load_nothing(void) {}

REMOTE_TEST(describe, only_gives_one_list) {
    LISTEN("burn", "Fire|Ice");
    load_mod("peace", load_nothing);
    json_t *found = call("describe_world", "{'only':'mods'}");
    expect_eq(number_at(found, "total"), 1);
    expect(!part(found, "listeners") && !part(found, "components"));
    expect_eq(number_at(found, "last_component"), evecs_last_component(world));
    expect_json(part(call("describe_world", "{'only':'listeners'}"), "listeners.0.types"),
                "['Fire','Ice']");
    expect_contains(refusal("describe_world", "{'only':'mod'}"), "did you mean 'mods'?");
}

static const char *names_with(const char *arguments) {
    return texts_in(part(call("query_entities", arguments), "entities"), "name");
}

REMOTE_TEST(entities, a_part_of_a_name_finds_them_in_either_case) {
    with_name(SPAWN(FIRE), "Old Rogue");
    with_name(SPAWN(FIRE), "rog");
    with_name(SPAWN(FIRE), "rrogue");
    with_name(SPAWN(ICE), "ROGUE");
    SPAWN(FIRE);
    expect_text(names_with("{'name':'roGue','pattern':'Fire'}"), "Old Rogue rrogue");
    expect_text(names_with("{'name':'rogue','pattern':'Ice'}"), "ROGUE");
    expect_text(names_with("{'name':'','pattern':'Fire'}"), "Old Rogue rog rrogue");
    expect_text(names_with("{'name':'rogues'}"), "");
}

REMOTE_TEST(entities, holders_are_listed_by_link_with_children_last) {
    evecs_id king = with_name(SPAWN(), "king");
    with_name(child_of(king), "prince");
    with_name(child_of(king), "princess");
    with_name(with_link(SPAWN(), OWNER, king), "dog");
    evecs_schedule(world, &(evecs_event){.target = king, .with = {{DAMAGE, &(Damage){4}}}},
                   &(evecs_timing){.after = 9});
    json_t *found = call("get_holders", "{'entity':'king','limit':3}");
    expect_json(part(found, "counts"), "{'target':1,'Owner':1,'parent':2}");
    expect_text(texts_in(part(found, "holders"), "link"), "target Owner parent");
    expect_eq(number_at(found, "holders.0.components.Scheduled.due"), 9);
    found = call("get_holders",
                 text_of("{'entity':'king','cursor':'%s'}", text_at(found, "next_cursor")));
    expect_text(texts_in(part(found, "holders"), "name"), "princess");
    found = call("get_holders", "{'entity':'king','link':'Owner'}");
    expect_text(texts_in(part(found, "holders"), "name"), "dog");
    expect_contains(refusal("get_holders", "{'entity':'king','link':'Fire'}"), "not a link");
}

REMOTE_TEST(entities, a_page_looks_at_only_so_many_of_a_crowd_of_holders) {
    enum { CHILDREN = 20500 };
    evecs_id king = with_name(SPAWN(), "king");
    with_name(with_link(SPAWN(), OWNER, king), "dog");
    for (int i = 0; i < CHILDREN; i++) child_of(king);
    json_t *found = call("get_holders", "{'entity':'king','link':'Owner'}");
    expect_eq(size_at(found, "holders"), 0);
    for (int page = 2; page <= 3; page++)
        found = call("get_holders", text_of("{'entity':'king','link':'Owner','cursor':'%s'}",
                                            text_at(found, "next_cursor")));
    expect_text(texts_in(part(found, "holders"), "name"), "dog");
    expect(!json_object_get(found, "next_cursor"));

    found = call("get_holders", "{'entity':'king','limit':1000}");
    expect_json(part(found, "counts"), "{'parent':10000}");
    expect(json_is_true(part(found, "partial")));
    for (;;) {
        for (size_t i = 0; i < size_at(found, "holders"); i++) {
            evecs_id holder = strtoull(text_at(found, text_of("holders.%zu.id", i)), NULL, 10);
            expect(!evecs_has(world, holder, FIRE));
            evecs_add(world, holder, FIRE);
        }
        if (!json_object_get(found, "next_cursor")) break;
        found = call("get_holders", text_of("{'entity':'king','limit':1000,'cursor':'%s'}",
                                            text_at(found, "next_cursor")));
    }
    expect_eq(size_at(call("query_entities", "{'pattern':'!Fire'}"), "entities"), 1); // the king
    expect_contains(refusal("get_holders", "{'entity':'king','cursor':'7'}"), "next_cursor");
}

static void fail_by_tick(evecs_ctx *ctx) {
    evecs_fail(ctx, text_of("it broke\nat %d", (int)evecs_clock_of(world).tick));
}

static void load_broken(void) { SYSTEM("grind", "", .run = fail_by_tick); }

REMOTE_TEST(errors, repeats_are_counted_and_the_oldest_go) {
    load_mod("broken", load_broken);
    evecs_report(world, EVECS_WARNING, "mind the gap");
    evecs_step(world, 3);
    refusal("get_entity", "{'entity':'nobody'}");
    expect_json(part(call("get_errors", "{}"), "errors"),
                "[{'tick':3,'times':3,'culprit':'broken:grind','message':'it broke\\nat 3'},"
                "{'tick':0,'times':1,'message':'mind the gap','warning':true}]");
    expect_eq(number_at(call("describe_world", "{}"), "error_count"), 4);
    for (int i = 120; i > 0; i--) evecs_report(world, EVECS_WARNING, "gap %d", i), forget_errors();
    json_t *found = call("get_errors", "{}");
    expect_eq(size_at(found, "errors"), 100);
    expect_text(text_at(found, "errors.0.message"), "gap 1");
    expect_text(text_at(found, "errors.99.message"), "gap 100");
}

REMOTE_TEST(saves, are_listed_by_the_names_that_load_them) {
    expect_contains(refusal("list_saves", "{}"), "no folder");
    evecs_remote_stop(remote);
    char top[] = "saves-XXXXXX";
    expect(mkdtemp(top));
    remote = evecs_remote_start(world, &(evecs_remote_desc){.save_folder = text_of("%s/a", top)});
    expect_json(part(call("list_saves", "{}"), "saves"), "[]");
    call("save_world", "{'name':'two.1'}");
    call("save_world", "{'name':'one'}");
    call("save_world", "{'name':'one.json.json'}");
    fclose(fopen(text_of("%s/a/notes.txt", top), "w"));
    expect_json(part(call("list_saves", "{}"), "saves"), "['one','one.json.json','two.1']");
    const char *const files[] = {
        "a/one.json", "a/one.json.json", "a/two.1.json", "a/notes.txt", "a", ""};
    for (size_t i = 0; i < COUNT(files); i++) expect_eq(remove(text_of("%s/%s", top, files[i])), 0);
}

GAME_TEST(links, each_is_new_and_needs_an_endpoint) {
    expect_none(evecs_remote_start(world, &(evecs_remote_desc){.inspect = true}), EVECS_INVALID,
                "endpoint_file");
    remote = evecs_remote_start(world, NULL);
    expect(!evecs_remote_link(remote));
    evecs_remote_stop(remote);
    remote = evecs_remote_start(world, &(evecs_remote_desc){.endpoint_file = "links.json"});
    const char *first = text_of("%s", evecs_remote_link(remote));
    expect_contains(first, text_of("%s/#code=", evecs_remote_url(remote)));
    expect(strcmp(first, evecs_remote_link(remote)) != 0);
    expect(access("links.json.inspector", F_OK) != 0);
}
