#include "tests/support/game.h"

static evecs_id PAY;

static void declare_pay(void) {
    PAY = evecs_component(world, &(evecs_component_desc){
                                     .name = "Pay", .declaration = "amount: i32", .request = true});
}

static void load_bank(void) {
    declare_pay();
    LISTEN("debit", "Pay(amount > 0), source.Health", .stage = EVECS_EFFECT);
    LISTEN("audit", "source", .stage = EVECS_EFFECT, .order = 1);
}

static evecs_outcome pay(evecs_id payer, int32_t amount, bool dry_run) {
    return evecs_fire(
        world, &(evecs_event){.source = payer, .with = {{PAY, &amount}}, .dry_run = dry_run});
}

GAME_TEST(requests, are_cancelled_unless_their_owner_would_handle_them) {
    expect_ok(load_mod("bank", load_bank));
    LISTEN("quest", "Pay", .stage = EVECS_EFFECT, .order = -1);
    LISTEN("log", "Pay", .stage = EVECS_MONITOR);
    evecs_id rich = SPAWN(HEALTH), poor = SPAWN();
    for (int i = 0; i < 2; i++) {
        evecs_outcome paid = pay(rich, 5, false);
        expect(!paid.cancelled && paid.ran == 4);
        expect_log("quest debit audit log");
        paid = pay(poor, 5, false);
        expect(paid.cancelled && paid.ran == 1);
        expect_text(paid.reason, "nobody handles Pay");
        expect_text(paid.cancelled_by, "evecs:requests");
        expect(pay(rich, 0, false).cancelled);
        expect_log("log log");
        expect(!pay(rich, 5, true).cancelled);
        expect_text(pay(poor, 5, true).reason, "nobody handles Pay");
        expect_log("");
    }
    expect_ok(evecs_disable(world, "bank:debit"));
    expect(pay(rich, 5, false).cancelled);
    expect_log("log");
}

GAME_TEST(requests, are_judged_after_the_edits_and_keep_an_earlier_verdict) {
    expect_ok(load_mod("bank", load_bank));
    LISTEN("gift", "Pay(amount = 1)", .run = add_to_source, .user = &HEALTH, .order = INT32_MAX);
    LISTEN("veto", "Pay(amount = 2)", .run = cancel_it, .user = "no");
    expect_text(pay(SPAWN(), 2, false).reason, "no");
    expect(!pay(SPAWN(), 1, false).cancelled);
    expect_log("veto gift debit audit");
    LISTEN("toll", "Damage", .run = add_to_event, .user = &PAY);
    for (int i = 0; i < 2; i++) expect_text(hit(0, 0).reason, "nobody handles Pay");
    expect_log("toll toll");
}

GAME_TEST(requests, may_be_handled_by_a_listener_that_says_so) {
    expect_ok(load_mod("bank", declare_pay));
    evecs_id vip = SPAWN(PLAYER), other = SPAWN(), bound = SPAWN();
    LISTEN("credit", "Pay, source.Player", .stage = EVECS_EFFECT, .handles = true);
    LISTEN("small", "Pay(amount < 2)", .handles = true);
    LISTEN("own", "", .stage = EVECS_EFFECT, .handles = true, .entity = bound,
           .role = EVECS_SOURCE);
    expect(!pay(vip, 5, false).cancelled && !pay(other, 1, false).cancelled &&
           !pay(bound, 5, false).cancelled);
    expect(pay(other, 5, false).cancelled);
    expect_log("credit small own");
    expect_none(LISTEN("late", "Pay", .stage = EVECS_MONITOR, .handles = true), EVECS_INVALID,
                "monitor");
}

GAME_TEST(requests, are_not_handled_by_a_listener_of_another_request_or_event) {
    declare_pay();
    evecs_id ship =
        evecs_component(world, &(evecs_component_desc){.name = "Ship", .request = true});
    LISTEN("ship", "Ship", .handles = true);
    LISTEN("hurt", "Damage", .handles = true);
    LISTEN("free", "!Pay(amount = 0)", .stage = EVECS_EFFECT);
    evecs_event both = {.with = {{ship, NULL}, {PAY, &(int32_t){5}}}};
    for (int i = 0; i < 2; i++) {
        expect_text(evecs_fire(world, &both).reason, "nobody handles Pay");
        hit(0, 0);
        expect_text(pay(0, 5, false).reason, "nobody handles Pay");
        expect_log("ship hurt free");
    }
}

static void reorder(evecs_ctx *ctx) {
    (void)ctx;
    LISTEN("prior", "Chat", .order = 9, .before = EVECS_NAMES("check"));
    LISTEN("early", "Chat", .stage = EVECS_EFFECT, .order = 9, .before = EVECS_NAMES("debit"));
}

GAME_TEST(requests, are_judged_alike_when_listeners_move_during_the_fire) {
    for (int handled = 0; handled < 2; handled++) {
        open_game(NULL);
        declare_pay();
        LISTEN("reorder", "Pay", .run = reorder);
        LISTEN("check", "Pay");
        LISTEN("debit", handled ? "Pay" : "", .stage = EVECS_EFFECT);
        expect_eq(pay(0, 5, false).cancelled, !handled);
        expect_log(handled ? "reorder check debit" : "reorder check");
    }
}

GAME_TEST(requests, find_their_handler_among_many_values) {
    declare_pay();
    for (int i = 0; i < 200; i++)
        LISTEN(text_of("p%d", i), text_of("Pay(amount = %d)", i), .stage = EVECS_EFFECT);
    expect(!pay(0, 150, false).cancelled && pay(0, 200, false).cancelled);
    expect_log("p150");
}

static void note_ruling(const evecs_trace *trace, void *user) {
    (void)user;
    for (size_t i = 0; i < trace->step_count; i++)
        note("%s=%s", trace->steps[i].listener,
             trace->steps[i].reason ? trace->steps[i].reason : "");
}

static void note_why(const evecs_explanation *about, void *user) {
    (void)user;
    if (about->why == EVECS_RUNS) note("%s %s", about->listener.name, about->text);
}

GAME_TEST(requests, show_in_traces_and_explanations) {
    expect_ok(load_mod("bank", load_bank));
    evecs_observe(world, &(evecs_observer_desc){.trace = note_ruling});
    pay(SPAWN(HEALTH), 5, false);
    expect_log("debit audit bank:debit= bank:audit=");
    pay(SPAWN(), 5, false);
    expect_log("evecs:requests=nobody handles Pay");
    expect_ok(evecs_explain(world, &(evecs_event){.source = SPAWN(), .with = {{PAY, NULL}}},
                            note_why, NULL));
    expect_log("evecs:requests cancels it: nobody handles Pay");
}

static void declare_plain_pay(void) {
    PAY = evecs_component(world,
                          &(evecs_component_desc){.name = "Pay", .declaration = "amount: i32"});
}

GAME_TEST(requests, start_and_stop_being_so_with_a_reload) {
    for (int version = 0; version < 3; version++) {
        expect_ok(load_mod("bank", version == 1 ? declare_pay : declare_plain_pay));
        for (int i = 0; i < 2; i++) expect_eq(pay(0, 5, false).cancelled, version == 1);
    }
}
