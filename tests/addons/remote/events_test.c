// Subscriptions, and firing, sending and explaining.
#include "calls.h"

static json_t *take(void) { return call("take_events", "{'subscription':'s1'}"); }

static void send_damage(int32_t amount) { expect_ok(evecs_send(world, DAMAGE, &(Damage){amount})); }

static void send_chat(evecs_ctx *ctx) { evecs_send(ctx->world, CHAT, &(Chat){"ouch"}); }

REMOTE_TEST(subscriptions, keep_the_order_in_which_nested_events_began) {
    LISTEN("cry", "Damage", .run = send_chat);
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("quench", "Fire", .run = fire_tag, .user = &ICE);
    LISTEN("hiss", "Fire", .run = send_chat, .stage = EVECS_MONITOR);
    call("subscribe_events", "{'types':['Ice','Chat','Fire','Damage']}");
    evecs_send(world, CHAT, NULL);
    hit(0, 0);
    evecs_send(world, CHAT, NULL);
    hit(0, 0);
    expect_text(texts_in(part(take(), "events"), "type"),
                "Chat Damage Chat Fire Ice Chat Chat Damage Chat Fire Ice Chat");
    expect_json(take(), "{'events':[],'dropped':0,'remaining':0}");
}

REMOTE_TEST(subscriptions, a_fired_event_is_final_and_has_its_verdict) {
    LISTEN("double", "Damage", .run = double_it);
    LISTEN("crit", "Damage", .run = add_to_event, .user = &CRITICAL);
    LISTEN("truce", "Damage", .run = cancel_it, .user = "at peace");
    call("subscribe_events", "{'types':['Damage','Critical','Damage']}");
    evecs_step(world, 3);
    evecs_id knight = with_name(SPAWN(), "knight");
    hit(0, knight);
    call("fire_event", "{'components':{'Damage':{}},'dry_run':true}");
    send_damage(4);
    evecs_despawn(world, knight);
    expect_json(part(take(), "events"),
                text_of("[{'tick':3,'type':'Damage','kind':'fired','data':{'amount':20},"
                        "'with':{'Critical':{}},'source':null,'target':'%llu',"
                        "'target_name':'knight','cancelled':true,'reason':'at peace',"
                        "'cancelled_by':'host:truce'},"
                        "{'tick':3,'type':'Damage','kind':'sent','data':{'amount':4}}]",
                        (unsigned long long)knight));
}

REMOTE_TEST(subscriptions, copy_strings_and_lists) {
    call("subscribe_events", "{'types':['Loot']}");
    char name[] = "gold";
    Item drops[] = {{name, 5}, {NULL, 1}};
    evecs_fire(world, &(evecs_event){.with = {{LOOT, &(Loot){{drops, 2, 0}}}}});
    name[0] = 'm';
    drops[0].count = 0;
    expect_json(part(take(), "events.0.data"),
                "{'drops':[{'name':'gold','count':5},{'name':'','count':1}]}");
}

REMOTE_TEST(subscriptions, hear_lifecycle_events_and_writers) {
    evecs_writer *writer = evecs_writer_for(world, DAMAGE);
    evecs_write(writer, Damage, {1});
    call("subscribe_events", "{'types':['Added(Health)','Despawning','Damage']}");
    evecs_write(writer, Damage, {2});
    evecs_despawn(world, with_name(SPAWN(HEALTH), "imp"));
    json_t *events = part(take(), "events");
    expect_text(texts_in(events, "type"), "Damage Added(Health) Despawning");
    expect_eq(number_at(events, "0.data.amount"), 2);
    expect_text(text_at(events, "2.target_name"), "imp");
}

static void pay_out(evecs_ctx *ctx) {
    *(int32_t *)ctx->user += *evecs_field(ctx, int32_t, 1);
    expect_ok(evecs_remove(world, ctx->target, ARMOR));
}

REMOTE_TEST(subscriptions, change_no_result_of_a_despawn) {
    int32_t paid = 0;
    LISTEN("a", "Removing(Health), target.Armor", .run = pay_out, .user = &paid);
    LISTEN("b", "Removing(Health), target.Armor", .run = pay_out, .user = &paid);
    expect_ok(evecs_despawn(world, with_number(SPAWN(HEALTH), ARMOR, 10)));
    expect_eq(paid, 10);
    call("subscribe_events", "{'types':['Removing(Armor)']}");
    expect_ok(evecs_despawn(world, with_number(SPAWN(HEALTH), ARMOR, 10)));
    expect_eq(paid, 20);
    expect_text(texts_in(part(take(), "events"), "type"), "Removing(Armor)");
}

REMOTE_TEST(subscriptions, are_not_among_the_listeners_or_those_that_ran) {
    call("subscribe_events", "{'types':['Damage']}");
    expect_eq(hit(0, 0).ran, 0);
    LISTEN("double", "Damage", .run = double_it);
    expect_eq(hit(0, 0).ran, 1);
    expect_text(rule_names(), "host:double");
    expect_eq(size_at(take(), "events"), 2);
}

REMOTE_TEST(subscriptions, keep_lifecycle_events_that_no_listener_hears_in_order) {
    LISTEN("heal", "Damage", .run = add_to_target, .user = &HEALTH);
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("strip", "Damage", .run = remove_from_target, .user = &HEALTH);
    LISTEN("cry", "Despawning", .run = send_chat);
    call("subscribe_events", "{'types':['Spawned','Added(Health)','Removing(Health)','Despawning',"
                             "'Damage','Fire','Chat']}");
    evecs_id imp = SPAWN();
    hit(0, imp);
    expect_ok(evecs_add(world, imp, HEALTH));
    expect_ok(evecs_despawn(world, imp));
    hit(0, SPAWN());
    expect_text(texts_in(part(take(), "events"), "type"),
                "Spawned Damage Added(Health) Fire Removing(Health) Added(Health) Despawning Chat "
                "Removing(Health) Spawned Damage Added(Health) Fire Removing(Health)");
}

REMOTE_TEST(subscriptions, are_independent_and_drop_their_oldest) {
    call("subscribe_events", "{'types':['Damage']}");
    call("subscribe_events", "{'types':['Damage'],'capacity':2}");
    for (int i = 1; i <= 1001; i++) send_damage(i);
    json_t *taken = call("take_events", "{'subscription':'s2'}");
    expect_eq(number_at(taken, "dropped"), 999);
    expect_eq(number_at(taken, "events.0.data.amount"), 1000);
    taken = call("take_events", "{'subscription':'s1','limit':10}");
    expect_eq(number_at(taken, "dropped"), 1);
    expect_eq(number_at(taken, "remaining"), 990);
    expect_eq(number_at(taken, "events.0.data.amount"), 2);
    taken = take();
    expect_eq(number_at(taken, "dropped"), 0);
    expect_eq(number_at(taken, "events.989.data.amount"), 1001);
    expect_eq(evecs_peek(world, DAMAGE).count, 1001);
}

REMOTE_TEST(subscriptions, hold_100000_events) {
    expect_contains(refusal("subscribe_events", "{'types':['Damage'],'capacity':100001}"),
                    "100000");
    call("subscribe_events", "{'types':['Damage'],'capacity':100000}");
    evecs_id knight = with_name(SPAWN(), "knight");
    for (int i = 0; i <= 100000; i++) hit(knight, knight);
    json_t *taken = take();
    expect_eq(number_at(taken, "dropped"), 1);
    expect_eq(number_at(taken, "remaining"), 99000);
}

REMOTE_TEST(subscriptions, hold_32_mib) {
    call("subscribe_events", "{'types':['Chat']}");
    Chat chat = {repeated("a", 1 << 20)};
    for (int i = 0; i < 40; i++) evecs_fire(world, &(evecs_event){.with = {{CHAT, &chat}}});
    json_t *taken = take();
    expect_eq(size_at(taken, "events"), 31);
    expect_eq(number_at(taken, "dropped"), 9);
    expect(number_at(taken, "events.0.data.omitted_bytes") > 1 << 20);
}

REMOTE_TEST(subscriptions, number_32_at_most_and_leave_nothing_behind) {
    for (int i = 0; i < 32; i++) call("subscribe_events", "{'types':['Damage']}");
    expect_contains(refusal("subscribe_events", "{'types':['Damage']}"), "unsubscribe_events");
    hit(0, 0);
    for (int i = 1; i <= 32; i++)
        expect_json(call("unsubscribe_events", text_of("{'subscription':'s%d'}", i)),
                    "{'discarded':1}");
    expect_contains(refusal("take_events", "{'subscription':'s1'}"), "no such subscription");
    refusal("subscribe_events", "{'types':['Damage','Fire, Ice']}");
    refusal("subscribe_events", "{'types':['']}");
    expect_eq(evecs_stats_of(world).listeners, 0);
    expect_eq(hit(0, 0).ran, 0);
}

REMOTE_TEST(subscriptions, take_16_types) {
    const char *types = "'Damage'";
    for (int i = 1; i < 16; i++) {
        evecs_tag(world, text_of("Tag%d", i));
        types = text_of("%s,'Tag%d'", types, i);
    }
    expect_contains(refusal("subscribe_events", text_of("{'types':[%s,'Ice']}", types)), "1 to 16");
    call("subscribe_events", text_of("{'types':[%s]}", types));
    call("fire_event", "{'components':{'Tag15':{}}}");
    expect_text(texts_in(part(take(), "events"), "type"), "Tag15");
}

REMOTE_TEST(firing, returns_the_outcome_and_who_did_what) {
    with_name(SPAWN(), "knight");
    LISTEN("double", "Damage", .run = double_it);
    LISTEN("thaw", "Ice", .run = remove_from_event, .user = &ICE);
    LISTEN("crit", "Damage", .run = add_to_event, .user = &CRITICAL);
    LISTEN("ignite", "Damage", .run = fire_tag, .user = &FIRE);
    LISTEN("truce", "Damage", .run = cancel_it, .user = "at peace");
    call("subscribe_events", "{'types':['Damage','Fire']}");
    json_t *fired =
        call("fire_event", "{'components':{'Damage':{'amount':4},'Ice':{}},'target':'knight'}");
    expect_json(part(fired, "components"), "{'Damage':{'amount':8},'Critical':{}}");
    expect_json(part(fired, "cancelled"), "true");
    expect_text(text_at(fired, "cancelled_by"), "host:truce");
    expect_eq(number_at(fired, "ran"), 5);
    json_t *steps = part(fired, "trace.steps");
    expect_text(texts_in(steps, "listener"),
                "host:double host:thaw host:crit host:ignite host:truce");
    expect_json(part(steps, "0.changes"), "[{'what':'Damage.amount','before':'4','after':'8'}]");
    expect_json(part(steps, "2.changes"), "[{'what':'Critical','before':null,'after':''}]");
    expect_json(part(steps, "3.fires"),
                "[{'event':'Fire','target':'knight','cancelled':false,'steps':[]}]");
    expect_json(
        part(steps, "4"),
        "{'listener':'host:truce','stage':'edit','ruling':'cancelled','reason':'at peace'}");
}

REMOTE_TEST(firing, a_dry_run_changes_nothing) {
    evecs_id knight = with_name(SPAWN(), "knight");
    LISTEN("slay", "Damage", .run = despawn_target);
    LISTEN("after", "Damage", .stage = EVECS_EFFECT);
    call("fire_event", "{'components':{'Damage':{}},'target':'knight','dry_run':true}");
    expect_log("slay");
    expect(evecs_alive(world, knight));
    json_t *fired = call("fire_event", "{'components':{'Damage':{}},'target':'knight'}");
    expect_json(part(fired, "participant_gone"), "true");
}

static void doom_target(evecs_ctx *ctx) { evecs_despawn_later(ctx->world, ctx->target); }

REMOTE_TEST(firing, the_trace_is_of_the_event_and_not_of_its_aftermath) {
    with_name(SPAWN(), "knight");
    LISTEN("slay", "Damage", .run = doom_target);
    LISTEN("mourn", "Despawning");
    json_t *fired = call("fire_event", "{'components':{'Damage':{}},'target':'knight'}");
    expect_log("slay mourn");
    expect_text(text_at(fired, "trace.event"), "Damage {amount: 0}");
    expect_eq(number_at(fired, "ran"), 1);
}

REMOTE_TEST(firing, a_trace_stops_at_1000_items_and_16_levels) {
    for (int i = 0; i < 1001; i++)
        evecs_listen(world, &(evecs_listener_desc){.match = "Damage", .run = do_nothing});
    json_t *fired = call("fire_event", "{'components':{'Damage':{}}}");
    expect_eq(size_at(fired, "trace.steps"), 1000);
    expect_eq(number_at(fired, "trace.omitted"), 1);

    LISTEN("spread", "Fire", .run = fire_tag, .user = &FIRE);
    fired = call("fire_event", "{'components':{'Fire':{}}}");
    expect_eq(
        number_at(fired, text_of("trace.%ssteps.0.omitted", repeated("steps.0.fires.0.", 15))), 1);
    expect_contains(text_at(fired, "errors.0.message"), "host:spread");
    expect_error(EVECS_TOO_DEEP);
}

REMOTE_TEST(firing, a_refused_fire_is_an_error) {
    expect_contains(refusal("fire_event", "{'components':{'Spawned':{}}}"), "Spawned");
    expect_contains(refusal("fire_event", "{'components':{'Fire':{}},'source':'nobody'}"),
                    "source");
}

REMOTE_TEST(sending, queues_the_value) {
    expect_json(call("send_event", "{'type':'Item','data':{'name':'gem'}}"),
                "{'sent':{'Item':{'name':'gem','count':1}}}");
    evecs_events sent = evecs_peek(world, ITEM);
    expect_eq(sent.count, 1);
    expect_text(((const Item *)sent.items)->name, "gem");
}

REMOTE_TEST(explaining, says_why_and_counts_unrelated_listeners) {
    with_name(SPAWN(), "knight");
    LISTEN("soak", "Damage, target.Armor");
    LISTEN("double", "Critical, Damage");
    LISTEN("wound", "Damage");
    LISTEN("filter", "Chat");
    json_t *told = call("explain_event", "{'components':{'Damage':{}},'target':'knight'}");
    expect_text(texts_in(part(told, "listeners"), "name"), "host:soak host:double host:wound");
    expect_contains(text_at(told, "listeners.0.why"), "target.Armor");
    expect_json(part(told, "listeners.2.runs"), "true");
    expect_eq(number_at(told, "would_run"), 1);
    expect_eq(number_at(told, "unrelated"), 1);
    told = call("explain_event", "{'components':{'Damage':{}},'filter':'Chat'}");
    expect_text(texts_in(part(told, "listeners"), "name"), "host:filter");
    expect_log("");
}
