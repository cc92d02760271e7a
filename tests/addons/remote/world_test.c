// Looking at the world and changing it.
#include "calls.h"

#include <stdlib.h>
#include <unistd.h>

static void load_peace(void) { evecs_disable(world, "host:late"); }

REMOTE_TEST(describe, lists_the_clock_mods_schemas_and_rules_in_order) {
    LISTEN("log", "Damage", .stage = EVECS_MONITOR);
    LISTEN("late", "Damage, target.Armor", .order = 5);
    LISTEN("early", "Damage");
    SYSTEM("heal", "Health", .every = 4, .offset = 1);
    load_mod("peace", load_peace);
    SPAWN(HEALTH);
    call("subscribe_events", "{'types':['Damage']}");
    json_t *found = call("describe_world", "{}");
    expect_eq(number_at(found, "entity_count"), 1);
    expect_json(part(found, "mods"), "[{'name':'peace','version':'1','state':'loaded'}]");
    expect_text(texts_in(part(found, "listeners"), "name"), "host:early host:late host:log");
    expect_json(part(found, "listeners.1"),
                "{'name':'host:late','match':'Damage, target.Armor','stage':'edit',"
                "'hears':'uncancelled','types':['Damage'],'order':5,'disabled_by':'peace'}");
    expect_json(part(found, "systems"), "[{'name':'host:heal','match':'Health',"
                                        "'phase':'simulation','every':4,'offset':1}]");
    found = call("describe_world", "{'filter':'Health'}");
    expect_eq(number_at(found, "total"), 2);
    expect_text(text_at(found, "components.0.schema.properties.points.type"), "integer");
}

REMOTE_TEST(describe, pages_through_100000_listeners) {
    for (int i = 0; i < 100000; i++)
        evecs_listen(world, &(evecs_listener_desc){.name = text_of("rule%d", i),
                                                   .match = "Damage",
                                                   .run = do_nothing});
    const char *const methods[] = {"describe_world", "explain_event"};
    const char *const given[] = {"'filter':'rule'", "'components':{'Damage':{}}"};
    for (size_t i = 0; i < COUNT(methods); i++) {
        json_t *page = call(methods[i], text_of("{%s,'limit':1000}", given[i]));
        expect_eq(size_at(page, "listeners"), 1000);
        expect_eq(number_at(page, "total"), 100000);
        page =
            call(methods[i], text_of("{%s,'cursor':'%s'}", given[i], text_at(page, "next_cursor")));
        expect_text(text_at(page, "listeners.0.name"), "host:rule1000");
        page = call(methods[i], text_of("{%s,'cursor':'99999'}", given[i]));
        expect_text(texts_in(part(page, "listeners"), "name"), "host:rule99999");
        expect(!part(page, "next_cursor"));
        expect_contains(refusal(methods[i], text_of("{%s,'limit':1001}", given[i])), "to 1000");
        expect_contains(refusal(methods[i], text_of("{%s,'cursor':'x'}", given[i])), "next_cursor");
    }
}

static void dawdle(evecs_ctx *ctx) {
    (void)ctx;
    usleep(1000);
}

REMOTE_TEST(describe, timings_count_calls_while_measuring) {
    SYSTEM("quick", "", .every = 3);
    SYSTEM("slow", "", .run = dawdle);
    expect_contains(text_at(call("get_timings", "{}"), "hint"), "measure");
    call("get_timings", "{'measure':true}");
    evecs_step(world, 6);
    json_t *found = call("get_timings", "{'measure':false}");
    expect_eq(size_at(found, "timings"), 2);
    expect(number_at(found, "timings.0.nanoseconds") >= number_at(found, "timings.1.nanoseconds"));
    evecs_step(world, 6);
    expect_eq(number_at(call("get_timings", "{'filter':'slow'}"), "timings.0.calls"), 6);
}

static void attack(evecs_ctx *ctx) { (void)ctx, hit(0, 0); }
static void load_slow(void) { LISTEN("hear", "Damage", .run = dawdle); }

REMOTE_TEST(describe, timings_give_own_time_and_totals_that_outlast_a_reload) {
    SYSTEM("attack", "", .run = attack);
    load_mod("slow", load_slow);
    call("get_timings", "{'measure':true}");
    evecs_step(world, 200);
    json_t *found = call("get_timings", "{}");
    expect_text(texts_in(part(found, "timings"), "name"), "slow:hear host:attack");
    int64_t slow = number_at(found, "timings.0.own_nanoseconds");
    expect_eq(number_at(found, "timings.1.own_nanoseconds"),
              number_at(found, "timings.1.nanoseconds") - slow);
    load_mod("slow", load_slow);
    found = call("get_timings", "{'filter':'slow'}");
    expect_eq(size_at(found, "timings"), 0);
    expect_text(texts_in(part(found, "mods"), "name"), "slow host");
    expect_eq(number_at(found, "mods.0.own_nanoseconds"), slow);
    expect_eq(number_at(found, "mods.0.calls"), 200);
}

// Follows a query to its end, and returns the number of pages.
static size_t walk(const char *arguments, size_t *entities, int64_t *points) {
    const char *cursor = "";
    size_t pages = 0;
    for (*entities = 0, *points = 0; cursor; pages++) {
        json_t *page = call("query_entities", text_of("{%s,'cursor':'%s'}", arguments, cursor));
        for (size_t i = 0; i < size_at(page, "entities"); i++, ++*entities)
            *points +=
                number_at(json_array_get(part(page, "entities"), i), "components.Health.points");
        cursor = text_at(page, "next_cursor");
    }
    return pages;
}

REMOTE_TEST(entities, pages_hold_each_match_once) {
    for (int i = 1; i <= 300; i++) with_number(SPAWN(i % 3 ? FIRE : ICE), HEALTH, i);
    SPAWN(FIRE);
    size_t entities;
    int64_t points;
    expect_eq(walk("'pattern':'Health'", &entities, &points), 3);
    expect_eq(entities, 300);
    expect_eq(points, 300 * 301 / 2);
    expect_eq(walk("'pattern':'Health, !Fire','limit':7", &entities, &points), 15);
    expect_eq(entities, 100);
    expect_eq(size_at(call("query_entities", "{'limit':1000}"), "entities"), 301);
    expect_contains(refusal("query_entities", "{'cursor':'12'}"), "next_cursor");
}

REMOTE_TEST(entities, a_page_looks_at_10000_rows) {
    evecs_id loner = SPAWN(), captain = SPAWN(TEAM);
    for (int i = 0; i < 25000; i++) with_link(SPAWN(HEALTH), OWNER, loner);
    with_number(with_link(SPAWN(HEALTH), OWNER, captain), HEALTH, 9);
    size_t entities;
    int64_t points;
    expect_eq(walk("'pattern':'Health, Owner.Team'", &entities, &points), 3);
    expect_eq(entities, 1);
    expect_eq(points, 9);
}

REMOTE_TEST(entities, large_values_end_a_page_early_and_huge_ones_are_left_out) {
    enum { ROOM = (256 << 10) - sizeof(Chat) - 1 };
    for (int i = 0; i < 10; i++)
        evecs_set(world, SPAWN(HEALTH), CHAT, &(Chat){repeated("a", 200000)});
    size_t entities;
    int64_t points;
    expect_eq(walk("'pattern':'Chat'", &entities, &points), 2);
    expect_eq(entities, 10);

    evecs_id bard = with_name(SPAWN(), "bard");
    evecs_set(world, bard, CHAT, &(Chat){repeated("a", ROOM)});
    expect_eq(strlen(text_at(call("get_entity", "{'entity':'bard'}"), "components.Chat.text")),
              ROOM);
    evecs_set(world, bard, CHAT, &(Chat){repeated("a", ROOM + 1)});
    expect_json(part(call("get_entity", "{'entity':'bard'}"), "components"),
                "{'Chat':{'omitted_bytes':262145}}");
}

REMOTE_TEST(entities, are_spawned_changed_and_despawned_by_id_or_name) {
    evecs_id castle = with_name(SPAWN(), "castle");
    json_t *made = call("spawn_entity", "{'name':'imp','components':{'Item':{'name':'fork'},"
                                        "'Fire':{},'parent':'castle'}}");
    evecs_id imp = evecs_lookup(world, "imp");
    expect_eq(strtoull(text_at(made, "id"), NULL, 10), imp);
    expect_json(part(made, "components.Item"), "{'name':'fork','count':1}");
    expect_eq(evecs_linked(world, imp, EVECS_PARENT), castle);

    const char *by_id =
        text_of("{'entity':'%s','component':'Item','value':{'count':3}}", text_at(made, "id"));
    expect_json(part(call("set_component", by_id), "components"),
                "{'Item':{'name':'fork','count':3}}");
    call("set_component", "{'entity':'imp','component':'Ice'}");
    call("set_component", "{'entity':'imp','component':'Owner','value':'castle'}");
    expect_eq(evecs_linked(world, imp, OWNER), castle);
    const char *fire = "{'entity':'imp','component':'Fire'}";
    expect_json(part(call("remove_component", fire), "removed"), "true");
    expect_json(part(call("remove_component", fire), "removed"), "false");
    expect_json(
        part(call("get_entity", "{'entity':'imp','components':['Ice','Fire']}"), "components"),
        "{'Ice':{}}");

    call("despawn_entity", "{'entity':'castle'}");
    expect_eq(count_entities(), 0);
    expect_contains(refusal("set_component", by_id), "not alive");
    expect_contains(refusal("get_entity", "{'entity':'imp'}"), "imp");
    expect_contains(refusal("get_entity", "{'entity':'Health'}"), "component");
}

REMOTE_TEST(entities, values_are_laid_over_a_prefab) {
    evecs_id sword = evecs_prefab(world, "Sword");
    evecs_set(world, sword, ITEM, &(Item){"sword", 1});
    evecs_add(world, sword, FIRE);
    json_t *made = call("spawn_entity", "{'prefab':'Sword','components':{'Item':{'count':2}}}");
    expect_json(part(made, "components"), "{'Item':{'name':'sword','count':2},'Fire':{}}");
}

REMOTE_TEST(entities, a_refused_spawn_leaves_nothing) {
    with_name(SPAWN(), "imp");
    expect_contains(refusal("spawn_entity", "{'name':'imp'}"), "taken");
    expect_contains(refusal("spawn_entity", text_of("{'name':'%s'}", repeated("n", 256))), "255");
    expect_contains(refusal("spawn_entity", "{'components':{'Health':{'points':'many'}}}"),
                    "points");
    expect_contains(refusal("spawn_entity", "{'prefab':'imp'}"), "prefab");
    expect_eq(count_entities(), 1);
}

REMOTE_TEST(entities, a_listener_may_despawn_what_was_just_spawned) {
    LISTEN("cull", "Spawned", .run = despawn_target);
    expect_json(part(call("spawn_entity", "{'name':'imp'}"), "despawned"), "true");
    expect_eq(count_entities(), 0);
}

REMOTE_TEST(clock, pauses_steps_and_changes_speed) {
    call("pause", "{}");
    evecs_frame(world, 0.1);
    expect_json(call("run_ticks", "{'count':5}"), "{'ticks_run':5,'tick':5}");
    call("set_speed", "{'speed':2}");
    expect_json(call("resume", "{}"), "{'tick':5,'paused':false,'speed':2.0,'tick_rate':60.0}");
    evecs_frame(world, 0.101);
    expect_eq(evecs_clock_of(world).tick, 17);
    expect_json(call("run_ticks", "{'count':9,'timeout':0}"),
                "{'ticks_run':1,'tick':18,'timed_out':true}");
}

static void stumble(evecs_ctx *ctx) { evecs_fail(ctx, "tripped"); }

REMOTE_TEST(clock, errors_of_rules_reach_both_the_caller_and_the_host) {
    SYSTEM("clumsy", "", .run = stumble, .every = 2);
    json_t *ran = call("run_ticks", "{'count':24}");
    expect_eq(size_at(ran, "errors"), 10);
    expect_eq(number_at(ran, "errors_omitted"), 2);
    expect_eq(number_at(ran, "errors.1.tick"), 4);
    expect_text(text_at(ran, "errors.1.culprit"), "host:clumsy");
    expect_contains(text_at(ran, "errors.1.message"), "tripped");
    expect_eq(errors_waiting(), 12);
    forget_errors();
}

REMOTE_TEST(saves, are_refused_without_a_folder) {
    expect_contains(refusal("save_world", "{'name':'a'}"), "no folder for saves");
}
