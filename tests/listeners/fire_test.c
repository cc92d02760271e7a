// The event as an entity, what the firer lends, and the outcome.
#include "tests/support/game.h"

#define FIRE_EVENT(...) evecs_fire(world, &(evecs_event){__VA_ARGS__})

static evecs_id last_event;

static void check_context(evecs_ctx *ctx) {
    expect_eq(ctx->world, world);
    expect_eq(ctx->count, 1);
    expect_eq(ctx->entities[0], ctx->event);
    expect_eq(ctx->source, evecs_lookup(world, "rogue"));
    expect_eq(ctx->target, evecs_lookup(world, "knight"));
    expect_eq(evecs_field(ctx, Damage, 0), &dealt);
    expect_eq(evecs_field(ctx, int32_t, 1), evecs_get(world, ctx->target, ARMOR));
    expect_eq(*evecs_field(ctx, evecs_id, 2), ctx->source);
    expect_eq(evecs_field(ctx, int32_t, 3), NULL);
    expect_eq(evecs_term(ctx, 1).entity, ctx->target);
    expect(!ctx->dry_run);
}

GAME_TEST(fire, listeners_edit_the_firers_data_in_place) {
    LISTEN("check", "Damage, target.Armor, source, ?source.Armor", .run = check_context);
    LISTEN("double", "Damage", .run = double_it);
    evecs_outcome outcome = hit(with_name(SPAWN(), "rogue"), with_name(SPAWN(ARMOR), "knight"));
    expect_eq(dealt.amount, 20);
    expect_eq(outcome.ran, 2);
    expect(!outcome.cancelled && !outcome.failed && !outcome.participant_gone);
    expect(!outcome.status && !outcome.reason && !outcome.cancelled_by);
    expect_eq(outcome.attached_count + outcome.removed_count, 0);
}

static void use_as_entity(evecs_ctx *ctx) {
    expect(ctx->event > last_event && !evecs_alive(world, last_event));
    expect_eq(evecs_latest_event(world), ctx->event);
    last_event = ctx->event;
    expect(evecs_alive(world, ctx->event) && evecs_has(world, ctx->event, DAMAGE));
    expect_eq(evecs_get(world, ctx->event, DAMAGE), &dealt);
    expect_eq(evecs_linked(world, ctx->event, EVECS_TARGET), ctx->target);
    expect(!evecs_has(world, ctx->event, EVECS_SOURCE));
    expect_eq(evecs_components_of(world, ctx->event, NULL, 0), 2);
    with_number(with_number(ctx->event, DAMAGE, 3), ARMOR, 4);
    expect_eq(number_of(ctx->event, ARMOR), 4);
    expect_ok(evecs_remove(world, ctx->event, ARMOR));
    expect(!evecs_has(world, ctx->event, ARMOR));
}

GAME_TEST(fire, the_event_is_an_entity_until_the_fire_returns) {
    LISTEN("use", "Damage", .run = use_as_entity);
    for (int i = 0; i < 3; i++) {
        expect_eq(hit(0, SPAWN()).attached_count, 0);
        expect_eq(dealt.amount, 3);
        expect(!evecs_alive(world, last_event) && !evecs_get(world, last_event, DAMAGE));
        expect_refused(evecs_add(world, last_event, FIRE), EVECS_STALE);
    }
}

static void treat_as_ordinary(evecs_ctx *ctx) {
    expect_ok(evecs_add(world, ctx->event, FIRE));
    expect_eq(count_matches("Damage|Fire|target"), 0);
    expect_eq(evecs_holders(world, ctx->target, EVECS_TARGET, NULL, 0), 0);
    expect_refused(evecs_despawn(world, ctx->event), EVECS_INVALID, "event");
    expect_refused(evecs_despawn_later(world, ctx->event), EVECS_INVALID, "event");
    expect_refused(evecs_set_name(world, ctx->event, "hit"), EVECS_INVALID, "event");
    expect_refused(evecs_set_link(world, ctx->target, OWNER, ctx->event), EVECS_INVALID, "event");
    expect_refused(FIRE_EVENT(.source = ctx->event).status, EVECS_INVALID, "event");
}

GAME_TEST(fire, the_event_is_hidden_and_cannot_be_despawned_or_linked_to) {
    LISTEN("try", "Damage", .run = treat_as_ordinary);
    expect_eq(hit(0, SPAWN()).ran, 1);
}

GAME_TEST(fire, a_refused_one_runs_nothing_and_reads_as_cancelled) {
    LISTEN("monitor", "", .stage = EVECS_MONITOR);
    evecs_id stale = despawned_entity();
    const evecs_event events[] = {
        {.source = stale, .with = {{DAMAGE, &dealt}}},
        {.target = stale},
        {.with = {{WEAPON, &stale}}},
        {.with = {{9999, NULL}}},
        {.with = {{FIRE + (1ULL << 32), NULL}}},
        {.with = {{DAMAGE, &dealt}, {DAMAGE, &dealt}}},
        {.with = {{EVECS_SPAWNED, NULL}}},
        {.with = {{EVECS_PREFAB, NULL}}},
        {.with = {{WEAPON, NULL}}, .more_count = 1},
    };
    for (size_t i = 0; i < COUNT(events) * 2; i++) {
        evecs_outcome outcome = evecs_fire(world, &events[i / 2]);
        expect_refused(outcome.status, i / 2 < 3 ? EVECS_STALE : EVECS_INVALID);
        expect(outcome.cancelled && !outcome.ran && !outcome.cancelled_by);
        expect_text(outcome.reason, error_message());
    }
    expect_log("");
}

GAME_TEST(fire, a_stale_participant_is_refused_even_if_nobody_listens) {
    hit(SPAWN(), SPAWN());
    expect_refused(hit(0, despawned_entity()).status, EVECS_STALE);
}

GAME_TEST(fire, components_come_in_any_order_and_number) {
    int32_t numbers[40];
    evecs_value more[40];
    for (int32_t i = 0; i < 40; i++) {
        numbers[i] = 39 - i;
        more[i] =
            (evecs_value){evecs_struct(world, text_of("C%d", 39 - i), 4, 4, NULL), &numbers[i]};
    }
    LISTEN("wide", "Fire, C0, C39, C17", .run = note_last_number);
    LISTEN("pair", "C39, C38", .run = note_last_number);
    FIRE_EVENT(.with = {{0, NULL}, {FIRE, NULL}}, .more = more, .more_count = 40);
    FIRE_EVENT(.with = {more[0], more[1]});
    FIRE_EVENT(.with = {more[1], {0, NULL}, more[0]});
    expect_log("wide 17 pair 38 pair 38 pair 38");
}

GAME_TEST(fire, further_components_are_checked_and_lent_anew_each_time) {
    LISTEN("last", "Damage, Armor", .run = note_last_number);
    evecs_id sword = SPAWN();
    int32_t ratings[] = {1, 2, 3};
    evecs_value more[] = {{WEAPON, &sword}, {ARMOR, NULL}};
    evecs_event event = {.with = {{DAMAGE, &dealt}}, .more = more, .more_count = 2};
    for (size_t i = 0; i < COUNT(ratings); i++) {
        more[1].data = &ratings[i];
        evecs_fire(world, &event);
    }
    FIRE_EVENT(.with = {more[1], more[0]}, .more = event.with, .more_count = 1);
    evecs_fire(world, &event);
    more[1].data = NULL;
    evecs_fire(world, &event);
    expect_log("last 1 last 2 last 3 last 3 last 3 last 0");

    more[1].data = ratings;
    evecs_despawn(world, sword);
    expect_refused(evecs_fire(world, &event).status, EVECS_STALE);
    sword = 0;
    expect_refused(evecs_fire(world, &event).status, EVECS_INVALID);
    expect_log("");
}

static void count_up(evecs_ctx *ctx) { note("%d", evecs_field(ctx, Item, 0)->count++); }

GAME_TEST(fire, missing_data_is_a_fresh_default_each_time) {
    LISTEN("count", "Item", .run = count_up);
    FIRE_EVENT(.with = {{ITEM, NULL}});
    FIRE_EVENT(.with = {{ITEM, NULL}});
    expect_log("count 1 count 1");
}

static void attach_much(evecs_ctx *ctx) {
    with_number(ctx->event, ARMOR, 4);
    expect_ok(evecs_add(world, ctx->event, CRITICAL));
    expect_ok(evecs_set(world, ctx->event, CHAT, &(Chat){"ouch"}));
    expect_ok(evecs_set(world, ctx->event, HANDLE, &(Handle){&(int32_t){5}}));
    expect_ok(evecs_remove(world, ctx->event, DAMAGE));
}

static void read_attachments(evecs_ctx *ctx) {
    (void)ctx;
    evecs_outcome outcome = hit(0, 0);
    SPAWN(ARMOR, CHAT);
    expect_eq(outcome.attached_count, 4);
    expect_eq(*(int32_t *)evecs_attached(&outcome, ARMOR)->data, 4);
    expect_text(((Chat *)evecs_attached(&outcome, CHAT)->data)->text, "ouch");
    expect_eq(*((Handle *)evecs_attached(&outcome, HANDLE)->data)->cell, 5);
    expect(evecs_attached(&outcome, CRITICAL) && !evecs_attached(&outcome, FIRE));
    expect_eq(outcome.removed_count, 1);
    expect_eq(outcome.removed[0], DAMAGE);
}

GAME_TEST(fire, the_outcome_holds_what_was_attached_and_removed) {
    LISTEN("attach", "Damage", .run = attach_much);
    for (int i = 0; i < 3; i++) read_attachments(NULL);
    expect_eq(live_handles, 1);
    in_listener(read_attachments);
    in_query(read_attachments);
}

static void put_back(evecs_ctx *ctx) { with_number(ctx->event, DAMAGE, 4); }

GAME_TEST(fire, a_component_removed_and_set_again_reaches_the_firer) {
    LISTEN("remove", "Damage", .run = remove_from_event, .user = &DAMAGE);
    LISTEN("back", "!Damage", .run = put_back);
    evecs_outcome outcome = hit(0, 0);
    const evecs_value *attached = evecs_attached(&outcome, DAMAGE);
    expect_eq(attached ? ((Damage *)attached->data)->amount : dealt.amount, 4);
    expect_eq(outcome.removed_count, attached ? outcome.removed_count : 0);
}

static void drop_item(evecs_ctx *ctx) {
    expect_ok(evecs_append(world, ctx->event, LOOT, "drops", &(Item){ctx->user, 1}));
}

GAME_TEST(fire, two_listeners_each_append_to_a_lent_list) {
    LISTEN("gems", "Loot", .run = drop_item, .user = "gem");
    LISTEN("keys", "Loot", .run = drop_item, .user = "key");
    for (uint32_t lent = 0; lent < 4; lent++) {
        Item bones[] = {{"bone", 2}};
        Loot loot = {{lent % 2 ? bones : NULL, lent % 2, 0}};
        FIRE_EVENT(.with = {{LOOT, &loot}});
        expect_eq(loot.drops.count, lent % 2 + 2);
        expect_text(loot.drops.items[0].name, lent % 2 ? "bone" : "gem");
        expect_text(loot.drops.items[lent % 2 + 1].name, "key");
    }
}

static void lengthen(evecs_ctx *ctx) {
    const char *longer = text_of("%s%s", evecs_field(ctx, Chat, 0)->text, repeated("!", 5000));
    if (ctx->user) expect_ok(evecs_set(world, ctx->event, CHAT, &(Chat){longer}));
    else expect_ok(evecs_set_string(world, ctx->event, CHAT, "text", longer));
}

GAME_TEST(fire, filters_lengthen_a_lent_string) {
    LISTEN("by_member", "Chat", .run = lengthen);
    LISTEN("by_set", "Chat", .run = lengthen, .user = "whole");
    Chat chat = {"hello"};
    FIRE_EVENT(.with = {{CHAT, &chat}});
    expect_text(chat.text, text_of("hello%s", repeated("!", 10000)));
}

static void rename_first_drop(evecs_ctx *ctx) {
    expect_ok(evecs_set_string(world, ctx->event, LOOT, "drops[0].name", "skull"));
    expect_ok(evecs_resize(world, ctx->event, LOOT, "drops", 1));
}

GAME_TEST(fire, strings_inside_a_lent_list_can_be_replaced) {
    LISTEN("rename", "Loot", .run = rename_first_drop);
    Loot loot = {{(Item[]){{"bone", 2}, {"rag", 1}}, 2, 0}};
    FIRE_EVENT(.with = {{LOOT, &loot}});
    expect_eq(loot.drops.count, 1);
    expect_text(loot.drops.items[0].name, "skull");
}

GAME_TEST(fire, the_result_of_one_can_be_lent_to_the_next) {
    LISTEN("gems", "Loot", .run = drop_item, .user = "gem");
    LISTEN("shout", "Chat", .run = lengthen);
    Loot loot = {0};
    Chat chat = {"hello"};
    for (int i = 0; i < 20; i++) FIRE_EVENT(.with = {{LOOT, &loot}, {CHAT, &chat}});
    expect_eq(loot.drops.count, 20);
    expect_text(loot.drops.items[0].name, "gem");
    expect_eq(strlen(chat.text), 5 + 20 * 5000);
}

GAME_TEST(fire, an_entitys_own_value_can_be_lent_and_so_can_a_shallow_copy) {
    LISTEN("gems", "Loot", .run = drop_item, .user = "gem");
    evecs_id chest = SPAWN(LOOT);
    for (int i = 0; i < 2; i++) FIRE_EVENT(.with = {{LOOT, evecs_get(world, chest, LOOT)}});
    Loot copy = *(Loot *)evecs_get(world, chest, LOOT);
    FIRE_EVENT(.with = {{LOOT, &copy}});
    expect_eq(copy.drops.count, 3);
    hit(0, 0);
    const Loot *kept = evecs_get(world, chest, LOOT);
    expect_eq(kept->drops.count, 2);
    expect_text(kept->drops.items[1].name, "gem");
}

static void pass_on(evecs_ctx *ctx) {
    FIRE_EVENT(.with = {{LOOT, evecs_field(ctx, Loot, 0)}, {FIRE, NULL}});
    FIRE_EVENT(.with = {{LOOT, NULL}, {FIRE, NULL}});
    FIRE_EVENT(.with = {{LOOT, NULL}, {FIRE, NULL}});
}

GAME_TEST(fire, a_listener_can_lend_its_events_value_on) {
    LISTEN("pass", "Loot, !Fire", .run = pass_on);
    LISTEN("gems", "Loot, Fire", .run = drop_item, .user = "gem");
    Loot loot = {{(Item[]){{"bone", 2}}, 1, 0}};
    FIRE_EVENT(.with = {{LOOT, &loot}});
    expect_eq(loot.drops.count, 2);
    expect_text(loot.drops.items[0].name, "bone");
    expect_text(loot.drops.items[1].name, "gem");
}

static void replace_handle(evecs_ctx *ctx) {
    expect_ok(evecs_set(world, ctx->event, HANDLE, &(Handle){&(int32_t){6}}));
}

GAME_TEST(fire, a_hooked_value_is_only_borrowed) {
    evecs_id holder = SPAWN();
    expect_ok(evecs_set(world, holder, HANDLE, &(Handle){&(int32_t){5}}));
    Handle *owned = evecs_get(world, holder, HANDLE), mine = *owned;
    owned->cell = NULL;
    LISTEN("replace", "Handle, Fire", .run = replace_handle);
    LISTEN("remove", "Handle", .run = remove_from_event, .user = &HANDLE);
    FIRE_EVENT(.with = {{HANDLE, &mine}});
    expect_eq(*mine.cell, 5);
    FIRE_EVENT(.with = {{HANDLE, &mine}, {FIRE, NULL}});
    hit(0, 0);
    expect_eq(*mine.cell, 6);
    expect_eq(live_handles, 1);
    *(Handle *)evecs_get(world, holder, HANDLE) = mine;
}

static void kill_later(evecs_ctx *ctx) { expect_ok(evecs_despawn_later(world, ctx->target)); }

GAME_TEST(fire, the_remaining_listeners_see_the_victim_of_despawn_later) {
    LISTEN("kill", "target.Health", .run = kill_later, .stage = EVECS_EFFECT);
    LISTEN("log", "target.Health", .run = note_last_number, .stage = EVECS_MONITOR);
    LISTEN("gone", "Despawning");
    evecs_id victim = with_number(SPAWN(), HEALTH, 7);
    expect(hit(0, victim).participant_gone);
    expect_log("kill log 7 gone");
    expect(!evecs_alive(world, victim));
}

static void fire_tag_at_nobody(evecs_ctx *ctx) {
    (void)ctx;
    FIRE_EVENT(.with = {{ICE, NULL}});
}

static void kill_and_cancel(evecs_ctx *ctx) {
    kill_later(ctx);
    expect_ok(evecs_set(world, ctx->event, CHAT, &(Chat){"last words"}));
    cancel_it(ctx);
}

GAME_TEST(fire, the_outcome_survives_the_events_that_despawn_later_raises) {
    LISTEN("kill", "Damage", .run = kill_and_cancel, .user = "slain");
    LISTEN("gone", "Despawning", .run = fire_tag_at_nobody);
    LISTEN("other", "Ice", .run = cancel_it, .user = "something else");
    evecs_outcome outcome = hit(0, SPAWN());
    expect_log("kill gone other");
    expect_text(outcome.reason, "slain");
    expect_text(((Chat *)evecs_attached(&outcome, CHAT)->data)->text, "last words");
}
