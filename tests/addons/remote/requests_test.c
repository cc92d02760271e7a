// JSON-RPC's envelope, arguments, and starting a remote.
#include "calls.h"

#include <stdlib.h>

static int64_t error_code(const char *message) {
    return number_at(reply_to(EVECS_JSON_RPC, message), "error.code");
}

REMOTE_TEST(requests, the_id_comes_back_as_it_was_given) {
    const char *const ids[] = {"7", "'seven'", "null", "1.5", "9007199254740993"};
    for (size_t i = 0; i < COUNT(ids); i++) {
        const char *message = text_of("{'jsonrpc':'2.0','id':%s,'method':'pause'}", ids[i]);
        expect_json(part(reply_to(EVECS_JSON_RPC, message), "id"), ids[i]);
    }
}

// As text, since jansson could not read these replies.
static const char *answer_to(const char *message) {
    char *reply = evecs_remote_answer(remote, EVECS_JSON_RPC, message, strlen(message));
    const char *text = text_of("%s", reply);
    evecs_free(reply);
    return text;
}

REMOTE_TEST(requests, so_does_an_id_that_jansson_cannot_hold) {
    const char *const ids[] = {"18446744073709551615", "-100000000000000000001", "1e999",
                               "\"a\\u0000\\\"\"", "\"\\ud83d\""};
    for (size_t i = 0; i < COUNT(ids); i++) {
        const char *request = text_of(
            "{\"jsonrpc\":\"2.0\",\"method\":\"pause\",\"x\":{\"id\":5},\"id\" : %s}", ids[i]);
        const char *reply = answer_to(request);
        expect_contains(reply, text_of("{\"id\":%s,\"jsonrpc\":\"2.0\",\"result\":", ids[i]));
        expect_contains(answer_to(text_of("[7,%s,%s]", request, request)),
                        text_of("}},%s,%s]", reply, reply));
    }
}

static json_t *spawned_with(const char *value) {
    return part(call("spawn_entity", text_of("{'components':{'P':%s}}", value)), "components.P");
}

REMOTE_TEST(requests, any_valid_number_or_string_reaches_its_member) {
    component_with("P", "x: f64, y: f32, n: u64, i: i64, s: string");
    expect_json(part(spawned_with("{'n':18446744073709551615}"), "n"), "'18446744073709551615'");
    expect_json(part(spawned_with("{'n':9223372036854775809}"), "n"), "'9223372036854775809'");
    expect_json(part(spawned_with("{'i':-9223372036854775808,'x':1e-999}"), "i"),
                "'-9223372036854775808'");
    expect_json(part(spawned_with("{'x':100000000000000000000}"), "x"), "1e20");
    expect_json(part(spawned_with("{'x':10000000000000000000}"), "x"), "1e19");
    expect_json(part(spawned_with("{'x':-10000000000000000000}"), "x"), "-1e19");
    expect_json(part(spawned_with("{'y':9223372036854775808}"), "y"), "9223372036854775808.0");
    expect_text(text_at(spawned_with("{'s':'a\\u0000 \\ud83d \\ud83d\\ude00 // 1e999,]'}"), "s"),
                "a\ufffd \ufffd \U0001f600 // 1e999,]");
    const char *const unfit[] = {"'n':18446744073709551616", "'i':9223372036854775808",
                                 "'i':-9223372036854775809", "'x':1e999",
                                 text_of("'x':1%s", repeated("0", 400))};
    for (size_t i = 0; i < COUNT(unfit); i++)
        expect_contains(refusal("spawn_entity", text_of("{'components':{'P':{%s}}}", unfit[i])),
                        text_of("P.%c", unfit[i][1]));
    expect_contains(refusal("pause", "{'a\\u0000':1}"), "There is no argument");
}

REMOTE_TEST(requests, a_message_that_cannot_be_read_is_refused_under_its_id) {
    const char *const faults[] = {"{'a':1,'a':2}",
                                  "'\xff'",
                                  "[1,]",
                                  "/**/1",
                                  text_of("%s%s", repeated("[", 3000), repeated("]", 3000)),
                                  text_of("'%s'", repeated("x", EVECS_MAX_REQUEST))};
    for (size_t i = 0; i < COUNT(faults); i++) {
        const char *request = text_of("{'method':'pause','params':%s,'id':'mine'}", faults[i]);
        json_t *reply = reply_to(EVECS_MCP, request);
        expect(part(reply, "error"));
        expect_text(text_at(reply, "id"), "mine");
        reply = reply_to(EVECS_JSON_RPC, text_of("[{'id':'first'},{},%s]", request));
        expect_text(texts_in(reply, "id"), "first mine");
    }
}

REMOTE_TEST(requests, each_kind_of_fault_has_its_code) {
    expect_eq(error_code(""), -32700);
    expect_eq(error_code("{'jsonrpc':"), -32700);
    expect_eq(error_code("{'id':1,'id':2}"), -32700);
    expect_eq(error_code("'\xff'"), -32700);
    expect_eq(error_code("{'jsonrpc':'2.0','id':1e999-5,'method':'pause'}"), -32700);
    expect_eq(error_code("{'id':1} {'id':2}"), -32700);
    expect_eq(error_code("3"), -32600);
    expect_eq(error_code("[]"), -32600);
    expect_eq(error_code("{'id':1,'method':'pause'}"), -32600);
    expect_eq(error_code("{'jsonrpc':'2.0','id':{},'method':'pause'}"), -32600);
    expect_eq(error_code("{'jsonrpc':'2.0','id':1,'method':'nothing'}"), -32601);
    expect_eq(error_code("{'jsonrpc':'2.0','id':1,'method':'run_ticks','params':[1]}"), -32602);
    expect_eq(error_code("{'jsonrpc':'2.0','id':1,'method':'reload_mod','params':{'name':'x'}}"),
              -32000);
    expect(!evecs_clock_of(world).paused);
    expect_json(part(reply_to(EVECS_JSON_RPC, "{"), "id"), "null");
}

REMOTE_TEST(requests, a_notification_runs_and_gets_no_reply) {
    expect(!reply_to(EVECS_JSON_RPC, "{'jsonrpc':'2.0','method':'pause'}"));
    expect(evecs_clock_of(world).paused);
    expect(!reply_to(EVECS_JSON_RPC, "{'jsonrpc':'2.0','method':'nothing'}"));
}

REMOTE_TEST(requests, a_byte_order_mark_and_crlf_change_nothing) {
    reply_to(EVECS_JSON_RPC, "\xef\xbb\xbf{'jsonrpc':'2.0',\r\n'id':1,'method':'pause'}\r\n");
    expect(evecs_clock_of(world).paused);
}

REMOTE_TEST(requests, a_batch_runs_in_order_up_to_32_requests) {
    const char *tick = "{'jsonrpc':'2.0','id':1,'method':'run_ticks','params':{'count':1}},";
    json_t *replies = reply_to(EVECS_JSON_RPC, text_of("[%s5]", repeated(tick, 31)));
    expect_eq(number_at(replies, "0.result.tick"), 1);
    expect_eq(number_at(replies, "30.result.tick"), 31);
    expect_eq(number_at(replies, "31.error.code"), -32600);
    expect_eq(error_code(text_of("[%s5]", repeated(tick, 32))), -32600);
    expect_eq(evecs_clock_of(world).tick, 31);
}

REMOTE_TEST(requests, nesting_stops_at_2048_levels) {
    expect_eq(error_code(text_of("{'a':%s%s}", repeated("[", 2047), repeated("]", 2047))), -32600);
    expect_eq(error_code(text_of("{'a':%s%s}", repeated("[", 2048), repeated("]", 2048))), -32700);
}

REMOTE_TEST(requests, misspellings_come_back_with_the_right_word) {
    expect_contains(refusal("run_tick", "{}"), "did you mean 'run_ticks'?");
    expect_contains(refusal("help", "{}"), "describe_world, query_entities");
    expect_text(refusal("run_ticks", "{'cuont':1}"),
                "There is no argument \"cuont\". Did you mean \"count\"?\nrun_ticks takes: count "
                "(required: a whole number, from 0 to 1000000), timeout (a number, from 0 to 50).");
    expect_contains(refusal("pause", "{'on':true}"), "pause takes no arguments");
    expect_contains(refusal("query_entities", "{'pattern':'Helth'}"), "Health");
    expect_contains(refusal("subscribe_events", "{'types':['Damge']}"), "Damage");
    expect_contains(refusal("fire_event", "{'components':{'Damage':{'amuont':1}}}"), "amount");
}

REMOTE_TEST(requests, a_wrong_argument_is_named_with_what_it_should_be) {
    expect_contains(refusal("run_ticks", "{}"), "\"count\" is missing");
    const char *const counts[] = {"'3'", "1.5", "-1", "1000001", "1e300"};
    for (size_t i = 0; i < COUNT(counts); i++)
        expect_contains(refusal("run_ticks", text_of("{'count':%s}", counts[i])),
                        "\"count\" must be a whole number, from 0 to 1000000");
    expect_contains(refusal("subscribe_events", "{'types':'Damage'}"), "a list of strings");
    expect_contains(refusal("subscribe_events", "{'types':[1]}"), "a list of strings");
    expect_contains(refusal("get_entity", "{'entity':12}"), "as a string");
    expect_contains(refusal("fire_event", "{'components':{},'dry_run':'yes'}"), "true or false");
    expect_eq(evecs_clock_of(world).tick, 0);
    expect_eq(number_at(call("run_ticks", "{'count':2.0,'timeout':null}"), "tick"), 2);
    expect_eq(number_at(call("run_ticks", "{'count':1000000,'timeout':0}"), "ticks_run"), 1);
}

REMOTE_TEST(requests, a_long_mistake_gets_a_short_answer) {
    const char *pattern = text_of("{'pattern':'%s'}", repeated("\xc3\xa9", 100000));
    expect(strlen(refusal("query_entities", pattern)) < 1100);
}

REMOTE_TEST(requests, a_world_has_one_remote_at_a_time) {
    expect_none(evecs_remote_start(world, NULL), EVECS_TAKEN, "already");
    expect(!evecs_remote_url(remote));
    evecs_remote_stop(remote);
    expect_none(evecs_remote_start(world, &(evecs_remote_desc){.pump_seconds = -1}), EVECS_INVALID,
                "pump_seconds");
    expect_none(evecs_remote_start(world, &(evecs_remote_desc){.endpoint_file = "missing/file"}),
                EVECS_IO, "missing/file");
    expect(evecs_remote_start(world, NULL));
}

static void use_the_remote(evecs_ctx *ctx) {
    (void)ctx;
    expect(!reply_to(EVECS_JSON_RPC, "{'jsonrpc':'2.0','id':1,'method':'pause'}"));
    expect_error(EVECS_NOT_NOW, "evecs_remote_answer");
    evecs_remote_stop(remote);
    expect_error(EVECS_NOT_NOW, "evecs_remote_stop");
}

REMOTE_TEST(requests, none_is_answered_inside_a_callback) {
    in_system(use_the_remote);
    expect_json(part(call("describe_world", "{}"), "paused"), "false");
}
