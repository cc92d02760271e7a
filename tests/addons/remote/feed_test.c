// The live feed: its filters, its sampling, and its end when nobody takes from it.
#include "calls.h"

#include <time.h>

static json_t *take_from(const char *subscription) {
    return call("take_events", text_of("{'subscription':'%s'}", subscription));
}

static json_t *take(void) { return take_from("s1"); }

// With a budget that a slow machine cannot use up.
static void feed(const char *filters) {
    call("subscribe_traces", text_of("{'budget':1000%s%s}", *filters ? "," : "", filters));
}

static const char *types_in(const char *subscription) {
    return texts_in(part(take_from(subscription), "events"), "type");
}

static void fire_at(evecs_id tag, evecs_id target) {
    evecs_fire(world, &(evecs_event){.target = target, .with = {{tag, NULL}}});
}

static void send_chat(evecs_ctx *ctx) { evecs_send(ctx->world, CHAT, &(Chat){"ouch"}); }

REMOTE_TEST(feed, has_each_fire_as_it_was_fired_with_its_whole_trace) {
    LISTEN("double", "Damage", .run = double_it);
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("truce", "Damage", .run = cancel_it, .user = "at peace");
    LISTEN("burn", "Fire", .run = add_to_target, .user = &DEAD);
    LISTEN("cry", "Fire", .run = send_chat, .stage = EVECS_MONITOR);
    feed("");
    evecs_step(world, 3);
    evecs_id knight = with_name(SPAWN(), "knight");
    hit(0, knight);
    evecs_despawn(world, knight);
    call("fire_event", "{'components':{'Damage':{}},'dry_run':true}");
    unsigned long long id = knight;
    expect_json(
        take(),
        text_of("{'events':[{'tick':3,'type':'Damage','kind':'fired','by':'host',"
                "'data':{'amount':10},'source':null,'target':'%llu','target_name':'knight',"
                "'cancelled':true,'reason':'at peace','cancelled_by':'host:truce',"
                "'trace':{'event':'Damage {amount: 10}','target':'knight',"
                "'again':{'components':{'Damage':{'amount':10}},'target':'%llu'},"
                "'cancelled':true,'reason':'at peace','steps':["
                "{'listener':'host:double','stage':'edit',"
                "'changes':[{'what':'Damage.amount','before':'10','after':'20'}]},"
                "{'listener':'host:ignite','stage':'edit',"
                "'changes':[{'what':'target.Dead','before':null,'after':''}],"
                "'fires':[{'event':'Fire','target':'knight','cancelled':false,"
                "'again':{'components':{'Fire':{}},'target':'%llu'},'steps':["
                "{'listener':'host:burn','stage':'edit',"
                "'changes':[{'what':'target.Dead','before':null,'after':''}]},"
                "{'listener':'host:cry','stage':'monitor'}]}]},"
                "{'listener':'host:truce','stage':'edit','ruling':'cancelled',"
                "'reason':'at peace'}]}},"
                "{'tick':3,'type':'Chat','kind':'sent','by':'host:cry','data':{'text':'ouch'}}],"
                "'dropped':0,'remaining':0,'skipped':0,'skipped_by_type':{}}",
                id, id, id));
}

REMOTE_TEST(feed, again_repeats_the_fire) {
    LISTEN("double", "Damage, weapon.Armor", .run = double_it);
    evecs_id sword = SPAWN(ARMOR), rogue = SPAWN();
    Item gold = {"gold", 5};
    evecs_value more[] = {{CRITICAL, NULL}, {WEAPON, &sword}};
    feed("");
    evecs_fire(world,
               &(evecs_event){.source = rogue,
                              .with = {{LOOT, &(Loot){{&gold, 1, 0}}}, {DAMAGE, &(Damage){4}}},
                              .more = more,
                              .more_count = COUNT(more)});
    json_t *first = json_incref(part(take(), "events.0"));
    char *again = evecs_json_dump(part(first, "trace.again"));
    expect_eq(number_at(call("fire_event", again), "components.Damage.amount"), 8);
    expect(json_equal(part(take(), "events.0"), first));
    expect_text(text_at(first, "type"), "Loot");
    expect_text(text_at(first, "data.drops.0.name"), "gold");
    evecs_free(again);
    json_decref(first);
}

static bool negate(void *to, const void *from, void *user) {
    (void)user;
    *(int32_t *)to = -*(const int32_t *)from;
    return true;
}

static bool encode_negated(const void *value, void *encoded, evecs_scratch *scratch, void *user) {
    (void)scratch;
    return negate(encoded, value, user);
}

REMOTE_TEST(feed, shows_a_value_through_its_codec) {
    evecs_id debt = evecs_component(world, &(evecs_component_desc){.name = "Debt",
                                                                   .size = sizeof(int32_t),
                                                                   .encoded = "balance: i32",
                                                                   .encode = encode_negated,
                                                                   .decode = negate});
    feed("");
    evecs_fire(world, &(evecs_event){.with = {{debt, &(int32_t){7}}}});
    expect_json(part(take(), "events.0.trace.again"), "{'components':{'Debt':{'balance':-7}}}");
}

REMOTE_TEST(feed, filters_by_type_and_kind_inside_other_fires_too) {
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("cry", "Damage", .run = send_chat);
    feed("'types':['Fire','Critical']");
    feed("'kind':'sent'");
    feed("'kind':'fired'");
    feed("'types':['Chat','Damage']");
    evecs_fire(world, &(evecs_event){.with = {{DAMAGE, NULL}, {CRITICAL, NULL}}});
    hit(0, 0);
    expect_text(types_in("s1"), "Critical Fire");
    expect_text(types_in("s2"), "Chat Chat");
    expect_text(types_in("s3"), "Damage Damage");
    expect_text(types_in("s4"), "Damage Chat Damage Chat");
}

REMOTE_TEST(feed, filters_by_an_entity_wherever_the_event_names_it) {
    evecs_id died = component_with("Died", "who: entity[2]");
    evecs_id hero = with_name(SPAWN(), "hero"), other = SPAWN();
    feed("'entity':'hero'");
    for (int round = 0; round < 2; round++) {
        evecs_id one = round ? hero : other;
        hit(one, other);
        fire_at(FIRE, one);
        evecs_fire(world, &(evecs_event){.with = {{WEAPON, &one}, {ICE, NULL}}});
        evecs_send(world, died, (evecs_id[]){other, one});
    }
    expect_text(types_in("s1"), "Damage Fire Ice Died");
}

static void fail(evecs_ctx *ctx) { evecs_fail(ctx, "broke"); }

static void load_frost(void) {
    LISTEN("quench", "Fire", .run = cancel_it, .user = "cold");
    LISTEN("spread", "Player", .run = fire_tag, .user = &ICE);
    LISTEN("cry", "Player", .run = send_chat);
}

static void load_fro(void) { LISTEN("idle", "Dead"); }

REMOTE_TEST(feed, filters_by_mod_and_verdict_inside_other_fires_too) {
    expect_ok(load_mod("frost", load_frost));
    expect_ok(load_mod("fro", load_fro));
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("buggy", "Dead", .run = fail);
    feed("'mod':'frost'");
    feed("'mod':'fro'");
    feed("'verdict':'cancelled'");
    feed("'verdict':'allowed'");
    feed("'verdict':'failed'");
    feed("'mod':'frost','types':['Ice']");
    hit(0, 0);
    fire_at(PLAYER, 0);
    fire_at(DEAD, 0);
    fire_at(ICE, 0);
    expect_error(EVECS_FAILED);
    expect_text(types_in("s1"), "Fire Player Chat");
    expect_text(types_in("s2"), "Dead");
    expect_text(types_in("s3"), "Fire");
    expect_text(types_in("s4"), "Damage Player Dead Ice");
    expect_json(part(take_from("s5"), "events.0.failed"), "true");
    expect_text(texts_in(part(take_from("s6"), "events"), "by"), "frost:spread");
}

REMOTE_TEST(feed, has_refused_and_empty_fires) {
    feed("");
    expect_refused(hit(0, despawned_entity()).status, EVECS_STALE);
    evecs_fire(world, &(evecs_event){0});
    expect_refused(evecs_fire(world, &(evecs_event){.with = {{60000, NULL}}}).status,
                   EVECS_INVALID);
    json_t *events = part(take(), "events");
    expect_text(texts_in(events, "type"), "Damage  ");
    expect_contains(text_at(events, "0.reason"), "cannot fire");
    expect_json(part(events, "1.trace.again"), "{'components':{}}");
}

REMOTE_TEST(feed, has_the_lifecycle_events_that_are_heard_or_asked_for) {
    LISTEN("mourn", "Despawning");
    feed("");
    feed("'types':['Added(Health)','Despawning']");
    evecs_despawn(world, with_name(SPAWN(HEALTH), "imp"));
    expect_text(types_in("s1"), "Despawning");
    json_t *events = part(take_from("s2"), "events");
    expect_text(texts_in(events, "type"), "Added(Health) Despawning");
    expect_json(part(events, "0.trace.steps"), "[]");
    expect_json(part(events, "1.trace"), "{'event':'Despawning','target':'imp','cancelled':false,"
                                         "'steps':[{'listener':'host:mourn','stage':'edit'}]}");
}

REMOTE_TEST(feed, a_common_type_leaves_room_for_a_rare_one) {
    feed("'capacity':2");
    for (int i = 0; i < 50; i++) hit(0, 0);
    fire_at(ICE, 0);
    for (int i = 0; i < 5; i++) evecs_send(world, CHAT, NULL);
    json_t *taken = take();
    expect_text(texts_in(part(taken, "events"), "type"), "Damage Damage Ice Chat Chat");
    expect_eq(number_at(taken, "skipped"), 51);
    expect_json(part(taken, "skipped_by_type"), "{'Damage':48,'Chat':3}");
    hit(0, 0);
    taken = take();
    expect_eq(size_at(taken, "events"), 1);
    expect_eq(number_at(taken, "skipped"), 0);
}

static void count_call(evecs_ctx *ctx) {
    if (++*(int *)ctx->user == 19000) fire_tag(&(evecs_ctx){.world = world, .user = &ICE});
    evecs_field(ctx, Damage, 0)->amount++;
}

REMOTE_TEST(feed, a_common_type_leaves_time_for_a_rare_one_and_all_that_is_skipped_is_counted) {
    enum { FIRES = 20000 };
    int calls = 0;
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Damage", .run = count_call, .user = &calls});
    call("subscribe_traces", "{'budget':1,'capacity':100000}");
    for (int i = 0; i < FIRES; i++) {
        expect_eq(hit(0, 0).ran, 1);
        expect_eq(dealt.amount, 11);
    }
    fire_at(FIRE, 0);
    json_t *taken = take(), *events = part(taken, "events");
    size_t kept = json_array_size(events);
    expect(kept > 1 && kept < FIRES / 2);
    expect_text(text_at(json_array_get(events, kept - 1), "type"), "Fire");
    expect_eq(json_object_size(part(taken, "skipped_by_type")), 1);
    size_t ice = strstr(texts_in(events, "type"), "Ice") != NULL; // unless its Damage was traced
    expect_eq((size_t)number_at(taken, "skipped") + kept - 1 - ice, FIRES);
}

static int inner_fires;

static void fire_many(evecs_ctx *ctx) {
    for (int i = 0; i < inner_fires; i++) fire_tag(ctx);
}

REMOTE_TEST(feed, a_vast_fire_is_cut_short) {
    LISTEN("storm", "Damage", .run = fire_many, .user = &ICE);
    feed("");
    static const int counts[] = {499, 500, 2000};
    for (size_t i = 0; i < COUNT(counts); i++) {
        inner_fires = counts[i];
        hit(0, 0);
        json_t *step = part(take(), "events.0.trace.steps.0");
        expect_eq(size_at(step, "fires"), 499);
        expect_eq(json_integer_value(part(step, "omitted")), inner_fires - 499);
    }
}

static void chat_twice(evecs_ctx *ctx) {
    for (int i = 0; i < 2; i++) evecs_fire(ctx->world, &(evecs_event){.with = {{CHAT, ctx->user}}});
}

REMOTE_TEST(feed, a_trace_stops_giving_values_to_fire_again_at_256_kib) {
    Chat chat;
    LISTEN("echo", "Damage", .run = chat_twice, .user = &chat);
    feed("");
    for (size_t kib = 255; kib <= 256; kib++) {
        chat.text = repeated("a", kib << 10);
        hit(0, 0);
        json_t *step = part(take(), "events.0.trace.steps.0");
        expect(part(step, "fires.0.again") && part(step, "fires.1"));
        expect_eq(part(step, "fires.1.again") != NULL, kib < 256);
    }
}

REMOTE_TEST(feed, its_capacity_has_a_limit) {
    expect_contains(refusal("subscribe_traces", "{'capacity':100001}"), "100000");
    call("subscribe_traces", "{'capacity':100000}");
}

static void load_narrow(void) { component_with("Spell", "power: i32"); }
static void load_wide(void) { component_with("Spell", "name: string, power: f64"); }

REMOTE_TEST(feed, an_event_keeps_its_members_across_a_reload) {
    expect_ok(load_mod("magic", load_narrow));
    feed("");
    call("fire_event", "{'components':{'Spell':{'power':3}}}");
    expect_ok(load_mod("magic", load_wide));
    json_t *event = part(take(), "events.0");
    expect_json(part(event, "data"), "{'power':3}");
    expect_text(text_at(event, "trace.event"), "Spell {power: 3}");
}

REMOTE_TEST(feed, says_what_is_wrong_with_a_filter) {
    expect_contains(refusal("subscribe_traces", "{'verdict':'canceled'}"),
                    "must be \"allowed\", \"cancelled\" or \"failed\"");
    expect_contains(refusal("subscribe_traces", "{'types':['Damag']}"), "Damage");
    expect_contains(refusal("subscribe_traces", "{'types':['Added(Helth)']}"), "Health");
    expect_contains(refusal("subscribe_traces", "{'entity':'nobody'}"), "nobody");
    expect_text(text_at(call("subscribe_traces", "{}"), "subscription"), "s1");
}

static void wait_out_a_second(void) { nanosleep(&(struct timespec){1, 50000000}, NULL); }

REMOTE_TEST(feed, what_a_client_leaves_running_ends_by_itself) {
    call("subscribe_traces", "{'timeout':1}");
    call("subscribe_events", "{'types':['Damage'],'timeout':1}");
    call("subscribe_traces", "{'timeout':1}");
    call("subscribe_traces", "{}");
    expect_json(part(call("get_timings", "{'measure':true,'timeout':1}"), "measuring"), "true");
    wait_out_a_second();
    take_from("s3");
    evecs_remote_pump(remote);
    expect_contains(refusal("take_events", "{'subscription':'s1'}"),
                    "Open subscriptions: \"s3\", \"s4\".");
    expect(!evecs_is_profiling(world));
}

REMOTE_TEST(feed, measuring_goes_on_while_it_is_read_and_stops_with_the_remote) {
    call("get_timings", "{'measure':true,'timeout':1}");
    wait_out_a_second();
    call("get_timings", "{}");
    evecs_remote_pump(remote);
    expect(evecs_is_profiling(world));
    evecs_remote_stop(remote);
    expect(!evecs_is_profiling(world));
}

REMOTE_TEST(feed, the_hosts_own_profiling_has_no_timeout) {
    evecs_profile(world, true);
    call("get_timings", "{'measure':true,'timeout':1}");
    wait_out_a_second();
    evecs_remote_pump(remote);
    expect(evecs_is_profiling(world));
}
