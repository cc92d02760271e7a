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

REMOTE_TEST(requests, each_kind_of_fault_has_its_code) {
    expect_eq(error_code(""), -32700);
    expect_eq(error_code("{'jsonrpc':"), -32700);
    expect_eq(error_code("{'id':1,'id':2}"), -32700);
    expect_eq(error_code("'\xff'"), -32700);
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
